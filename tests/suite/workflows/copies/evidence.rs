//! What history must show before a copy is called behind.

use super::*;

const DOOR: &str = "- Shut the door.\n";

fn laws(count: usize) -> String {
    let law = |number| format!("- Law {number} guards gate {number}.\n");
    (1..=count).map(law).collect()
}

fn edit_all(repo: &TestRepo, files: &[&str], old: &str, new: &str) {
    for file in files {
        replace(repo, file, old, new);
    }
    repo.commit("Edit all");
}

fn parent(repo: &TestRepo, age: usize) -> String {
    repo.git(&["rev-parse", &format!("HEAD~{age}")])[..7].to_owned()
}

/// A sync writes nothing and gives this reason.
#[track_caller]
fn assert_held(repo: &TestRepo, reason: &str) {
    let shown = copies(repo, "sync", 1).stdout;
    assert_has(&shown, &[reason, "--take"]);
    assert!(!shown.contains("is behind"), "{shown}");
    assert_untouched(repo);
}

#[test]
fn an_edit_that_was_left_out_twice_is_for_a_person_and_a_new_one_is_not() {
    let repo = twins();
    repo.commit_files(&[(AGENTS, &(rules() + DOOR))]);
    edit_all(&repo, &[AGENTS, CLAUDE], "zone 2 cool", "zone 2 warm");
    assert_eq!(differences(&repo), ["behind CLAUDE.md"]);
    edit_all(&repo, &[AGENTS, CLAUDE], "zone 4 cool", "zone 4 warm");
    assert_held(&repo, "twice or more");
    replace(&repo, AGENTS, "zone 6 cool", "zone 6 warm");
    copies(&repo, "sync", 1);
    assert_eq!(repo.read(CLAUDE) + DOOR, repo.read(AGENTS));
    copies(&repo, "sync --take AGENTS.md", 0);
    assert_eq!(repo.read(CLAUDE), repo.read(AGENTS));
}

#[test]
fn what_is_held_for_a_copy_does_not_reach_it_through_a_third() {
    let repo = TestRepo::with(&[(AGENTS, &rules()), (CLAUDE, &rules()), (GEMINI, &rules())]);
    repo.commit_files(&[(AGENTS, &(rules() + DOOR))]);
    edit_all(&repo, &[AGENTS, CLAUDE], "zone 2 cool", "zone 2 warm");
    edit_all(&repo, &[AGENTS, CLAUDE], "zone 4 cool", "zone 4 warm");
    copies(&repo, "sync", 1);
    assert_eq!(repo.read(GEMINI), repo.read(AGENTS));
    assert_eq!(repo.read(CLAUDE) + DOOR, repo.read(AGENTS));
}

#[test]
fn copies_that_began_far_from_equal_must_have_shared_an_edit() {
    for has_precedent in [false, true] {
        let repo = TestRepo::with(&[(AGENTS, &rules()), (CLAUDE, &(laws(8) + &rules()))]);
        if has_precedent {
            edit_all(&repo, &[AGENTS, CLAUDE], "zone 2 cool", "zone 2 warm");
        }
        edit_all(&repo, &[CLAUDE], "zone 6 cool", "zone 6 warm");
        match has_precedent {
            true => assert_eq!(differences(&repo), ["behind AGENTS.md"]),
            false => assert_held(
                &repo,
                &format!("equal at {}, and no new line", parent(&repo, 1)),
            ),
        }
    }
}

#[test]
fn an_edit_of_an_unusual_sort_is_carried_only_when_asked() {
    let long = rules() + &laws(40);
    for (old, new, reason) in [
        (rules(), rules() + &laws(21), "adds more text"),
        (long.clone(), rules() + &laws(19), "cuts much text"),
        (
            rules(),
            rules() + "\n<memo>\nIt rained.\n</memo>\n",
            "a tag",
        ),
        (
            rules(),
            rules() + "\n<!-- kiln v2 -->\nFire it.\n",
            "a comment",
        ),
        (rules(), rules() + "\n@docs/kiln.md\n", "an import"),
    ] {
        let repo = TestRepo::with(&[(AGENTS, &old), (CLAUDE, &old)]);
        repo.commit_files(&[(CLAUDE, &new)]);
        assert_held(&repo, reason);
        copies(&repo, "sync --take CLAUDE.md", 0);
        assert_eq!(repo.read(AGENTS), new);
    }
    let repo = TestRepo::with(&[(AGENTS, &long), (CLAUDE, &long)]);
    append(&repo, CLAUDE, "\n```html\n<!-- a -->\n<br>\n```\n");
    assert_eq!(differences(&repo), ["behind AGENTS.md"]);
}

#[test]
fn what_people_write_after_a_block_is_carried_whole_and_the_block_is_not() {
    for [start, end] in [
        ["<!-- TASKS START -->", "<!-- TASKS END -->"],
        ["# === TASKS START ===", "# === TASKS END ==="],
        ["<claude-mem-context>", "</claude-mem-context>"],
    ] {
        let repo = twins();
        let block = format!("\n{start}\nList the tasks.\n{end}\n");
        repo.commit_files(&[(AGENTS, &(rules() + &block))]);
        assert_eq!(differences(&repo), ["generated CLAUDE.md"]);
        assert!(!copies(&repo, "status", 1).stdout.contains("behind"));
        let section = format!("\n## Doors\n\n{DOOR}");
        append(&repo, AGENTS, &section);
        copies(&repo, "sync", 1);
        assert_eq!(repo.read(CLAUDE), rules() + &section, "{start}");
    }
}

#[test]
fn an_edit_that_came_with_a_block_is_not_carried_without_it() {
    let repo = twins();
    let rest = rules().replace("- Rule 1 keeps zone 1 cool.\n", "");
    let block = "<!-- TASKS START -->\nKeep the first zone cool.\n<!-- TASKS END -->\n";
    repo.commit_files(&[(AGENTS, &(rest + block))]);
    assert_held(&repo, "came with a change of generated text");
}

#[test]
fn each_held_edit_has_its_own_reason() {
    let repo = twins();
    repo.commit_files(&[(CLAUDE, &(rules() + "- Search with Sonnet.\n"))]);
    edit_all(
        &repo,
        &[CLAUDE],
        "- Rule 2 keeps zone 2 cool.",
        "@docs/zones.md",
    );
    let again =
        "zone 6 cool.\n- Rule 9 keeps zone 9 cool.\n- Shut the door now.\n- Oil the hinge too.";
    edit_all(&repo, &[CLAUDE], "zone 6 cool.", again);
    let status = copies(&repo, "status --format json", 1).json();
    let found = status["differences"].as_array().unwrap().iter();
    let found = Vec::from_iter(found.map(|it| format!("{} {}", it["detail"], it["places"])));
    assert_eq!(found.len(), 3, "{found:?}");
    assert_has(&found[0], &["null", "Rule 9"]);
    assert_has(&found[1], &["an import", "zones.md"]);
    assert_has(&found[2], &["names", "Search with"]);
    let shown = copies(&repo, "status", 1).stdout;
    assert_eq!(shown.matches("--take").count(), 1, "{shown}");
    assert_has(&shown, &["may be meant too", "1 copy is out of step. `acs"]);
}

#[test]
fn status_names_a_copy_that_a_sync_reaches_through_another() {
    let (short, long) = (rules(), rules() + &laws(14));
    let repo = TestRepo::with(&[
        (AGENTS, &short),
        (CLAUDE, &(rules() + &laws(8))),
        (GEMINI, &long),
    ]);
    edit_all(
        &repo,
        &[AGENTS, CLAUDE, GEMINI],
        "zone 2 cool",
        "zone 2 warm",
    );
    edit_all(&repo, &[AGENTS], "zone 6 cool", "zone 6 warm");
    for words in ["status", "status --rev HEAD"] {
        let shown = copies(&repo, words, 1).stdout;
        assert_has(&shown, &["also write GEMINI.md", "would write 2 files"]);
    }
}

#[test]
fn files_in_different_folders_of_a_tool_are_no_copies() {
    let [plans, hooks] = [".claude/plans/CLAUDE.md", ".claude/hooks/CLAUDE.md"];
    let repo = TestRepo::with(&[(plans, &rules()), (hooks, &rules())]);
    append(&repo, plans, DOOR);
    assert_has(&copies(&repo, "status", 0).stdout, &["No instructions"]);
}

#[test]
fn a_rewrite_is_reported_though_it_names_its_copy() {
    let long = rules() + &laws(90);
    let repo = TestRepo::with(&[(AGENTS, &long), (CLAUDE, &long)]);
    replace(&repo, AGENTS, "gate 60.", "door 60.");
    replace(&repo, CLAUDE, "gate 60.", "porch 60.");
    repo.commit("Disagree");
    let short = "Make each change in AGENTS.md too.\n".to_owned() + &laws(35);
    repo.commit_files(&[(CLAUDE, &short)]);
    assert_eq!(differences(&repo), ["rewritten AGENTS.md"]);
}

#[test]
fn a_passage_that_the_copy_has_among_its_own_lines_is_not_doubled() {
    let own = "\n## Subagents\n\n- Search with the scout.\n";
    let repo = TestRepo::with(&[(AGENTS, &rules()), (CLAUDE, &(rules() + own))]);
    repo.commit_files(&[(AGENTS, &(DOOR.to_owned() + &rules()))]);
    repo.commit_files(&[(CLAUDE, &(rules() + own + DOOR))]);
    copies(&repo, "sync", 0);
    assert_untouched(&repo);
}

#[test]
fn a_line_that_the_edited_copy_never_had_is_not_replaced_unasked() {
    let repo = twins();
    replace(&repo, AGENTS, "zone 3 cool", "zone 3 warm");
    edit_all(
        &repo,
        &[CLAUDE],
        "3 keeps zone 3 cool",
        "3 always keeps zone 3 warm",
    );
    assert_held(&repo, "its own version of a line");
}

#[test]
fn a_path_that_only_one_copy_can_follow_is_not_carried_unasked() {
    let repo = mirror();
    repo.commit_files(&[(".claude/notes/plan.md", "Plan first.\n")]);
    append(&repo, MIRRORED, "See [captions](../caption/SKILL.md).\n");
    assert_eq!(differences(&repo), [format!("behind {TRIM}")]);
    append(&repo, MIRRORED, "See [the plan](../../notes/plan.md).\n");
    repo.commit("Link the plan");
    assert_held(&repo, "leads nowhere");
}

#[test]
fn the_old_name_of_a_skill_waits_for_a_new_one_that_is_held() {
    let repo = mirror();
    repo.commit_rename(".claude/skills/trim", ".claude/skills/claude-trim");
    assert_eq!(
        differences(&repo),
        [
            "waiting .agents/skills/trim",
            "unsure .agents/skills/claude-trim"
        ]
    );
}

#[test]
fn a_skill_is_missed_only_where_own_skills_are_mirrored_as_a_habit() {
    let grade = ".claude/skills/grade/SKILL.md";
    let once = TestRepo::with(&[(TRIM, &skill("trim")), (MIRRORED, &skill("trim"))]);
    let installed = mirror();
    let lock = r#"{"skills": {"caption": {"source": "acme/skills"}}}"#;
    installed.commit_files(&[("skills-lock.json", lock)]);
    let generated = mirror();
    edit_all(
        &generated,
        &[TRIM, MIRRORED],
        "step.\n",
        "step.\nmetadata:\n  generatedBy: kiln\n",
    );
    for repo in [once, installed, generated] {
        repo.commit_files(&[(grade, &skill("grade"))]);
        assert_held(&repo, "every skill goes to both");
    }
    let repo = mirror();
    repo.commit_files(&[(
        grade,
        &(skill("grade") + "Run .claude/skills/grade/go.sh.\n"),
    )]);
    assert_held(&repo, "names its own folder");
}

#[test]
fn a_copy_that_refers_to_the_other_must_have_shared_an_edit() {
    for (line, state) in [
        ("Read AGENTS.md first.\n", "unsure"),
        ("Keep this in sync with AGENTS.md.\n", "behind"),
    ] {
        let text = rules() + line;
        let repo = TestRepo::with(&[(AGENTS, &text), (CLAUDE, &text)]);
        edit_all(&repo, &[AGENTS], "zone 2 cool", "zone 2 warm");
        assert_eq!(differences(&repo), [format!("{state} CLAUDE.md")]);
        edit_all(&repo, &[CLAUDE], "zone 2 cool", "zone 2 warm");
        edit_all(&repo, &[AGENTS], "zone 6 cool", "zone 6 warm");
        assert_eq!(differences(&repo), ["behind CLAUDE.md"]);
    }
}

#[test]
fn an_edit_of_a_line_that_differs_by_tool_is_offered_in_the_other_tools_words() {
    let text =
        |tool: &str, more: &str| format!("{}See `.{tool}/rules/` for glazes{more}.\n", rules());
    let repo = TestRepo::with(&[(CLAUDE, &text("claude", "")), (GEMINI, &text("gemini", ""))]);
    repo.commit_files(&[(CLAUDE, &text("claude", " and clays"))]);
    assert_held(&repo, "for its own tool");
    copies(&repo, "sync --take CLAUDE.md", 0);
    assert_eq!(repo.read(GEMINI), text("gemini", " and clays"));
    copies(&repo, "status", 0);
}

#[test]
fn a_moved_line_is_as_new_as_its_move() {
    let repo = TestRepo::with(&[(AGENTS, &(rules() + "# AGENTS.md\n")), (CLAUDE, &rules())]);
    let both = [AGENTS, CLAUDE];
    edit_all(&repo, &both, "- Rule 2 ", &format!("{DOOR}- Rule 2 "));
    edit_all(&repo, &both, "zone 4 cool", "zone 4 warm");
    edit_all(&repo, &both, "zone 6 cool", "zone 6 warm");
    replace(&repo, CLAUDE, DOOR, "- Open a window.\n");
    edit_all(&repo, &[CLAUDE], "- Rule 9 ", &format!("{DOOR}- Rule 9 "));
    assert_eq!(differences(&repo), ["behind AGENTS.md"]);
}

#[test]
fn an_edit_of_both_makes_copies_of_files_that_are_nearly_alike() {
    let own = laws(4).replace("gate", "porch");
    let repo = TestRepo::with(&[(AGENTS, &(laws(4) + &rules())), (CLAUDE, &(own + &rules()))]);
    assert_has(&copies(&repo, "status", 0).stdout, &["No instructions"]);
    edit_all(&repo, &[AGENTS, CLAUDE], "zone 5 cool", "zone 5 warm");
    edit_all(&repo, &[AGENTS], "zone 8 cool", "zone 8 warm");
    assert_eq!(differences(&repo), ["behind CLAUDE.md"]);
}

#[test]
fn a_folder_that_both_copies_name_is_no_sign_of_one_tool() {
    let text = "Plans are in `.claude/plans`.\n".to_owned() + &rules();
    let repo = TestRepo::with(&[(AGENTS, &text), (CLAUDE, &text)]);
    append(&repo, CLAUDE, "Do not lint `.claude/worktrees`.\n");
    assert_eq!(differences(&repo), ["behind AGENTS.md"]);
    append(&repo, CLAUDE, "Ask the scout in `.claude/agents`.\n");
    assert_eq!(differences(&repo), ["unsure AGENTS.md"]);
}

#[cfg(unix)]
#[test]
fn a_symlink_is_no_version_of_a_copy() {
    let repo = twins();
    let link = repo.path().join(CLAUDE);
    std::fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink(AGENTS, &link).unwrap();
    repo.commit("Link");
    edit_all(&repo, &[AGENTS], "zone 2 cool", "zone 2 warm");
    std::fs::remove_file(&link).unwrap();
    repo.commit_files(&[(CLAUDE, &repo.read(AGENTS))]);
    edit_all(&repo, &[AGENTS], "zone 6 cool", "zone 6 warm");
    assert_eq!(differences(&repo), ["behind CLAUDE.md"]);
    repo.git(&["reset", "--hard", "HEAD~2"]);
    std::fs::remove_file(&link).unwrap();
    repo.commit_files(&[(CLAUDE, &(rules().replace("2 cool", "2 hot") + DOOR))]);
    copies(&repo, "status", 0);
}

#[test]
fn an_overwrite_reaches_each_of_two_other_copies() {
    let (claude, gemini) = ("- Glaze thinly.\n", "- Stack loosely.\n");
    let repo = TestRepo::with(&[
        (AGENTS, &rules()),
        (CLAUDE, &(rules() + claude)),
        (GEMINI, &(rules() + gemini)),
    ]);
    replace(
        &repo,
        CLAUDE,
        &format!("zone 12 cool.\n{claude}"),
        "zone 12 cool. Glaze thinly.\n",
    );
    repo.commit("Join two lines");
    assert_has(&copies(&repo, "status", 1).stdout, &["--overwrite"]);
    copies(&repo, "sync CLAUDE.md --take CLAUDE.md --overwrite", 0);
    for file in [AGENTS, GEMINI] {
        assert_eq!(repo.read(file), repo.read(CLAUDE));
    }
}

#[test]
fn own_lines_do_not_reach_a_third_copy_through_one_that_was_replaced() {
    let own = rules() + DOOR;
    let repo = TestRepo::with(&[(AGENTS, &rules()), (CLAUDE, &own), (GEMINI, &rules())]);
    repo.write(GEMINI, &own);
    copies(&repo, "status", 0);
    repo.commit("Copy the file");
    copies(&repo, "status --rev HEAD", 0);
}

#[test]
fn text_that_is_saved_oddly_is_not_called_gone_or_in_step() {
    let repo = TestRepo::with(&[(AGENTS, &(DOOR.to_owned() + &rules())), (CLAUDE, &rules())]);
    let edited = rules().replace("2 cool", "2 warm");
    repo.write(CLAUDE, edited.replace('\n', " \n"));
    assert_eq!(differences(&repo), ["behind AGENTS.md"]);
    repo.write(CLAUDE, edited + "\0");
    let run = copies(&repo, "status", 0);
    assert_has(&(run.stdout + &run.stderr), &["not compared", "NUL"]);
}

#[test]
fn an_edit_that_brings_back_an_earlier_difference_is_for_a_person() {
    let with_door = rules() + DOOR;
    let warm = rules().replace("zone 2 cool", "zone 2 warm");
    for (own, theirs, again) in [
        (rules(), with_door.clone(), rules()),
        (rules(), with_door.clone(), rules() + "- Wear gloves.\n"),
        (with_door.clone(), rules(), with_door.clone()),
        (rules(), warm, rules()),
    ] {
        let repo = TestRepo::with(&[(AGENTS, &own), (CLAUDE, &theirs)]);
        repo.commit_files(&[(AGENTS, &theirs)]);
        repo.commit_files(&[(AGENTS, &again)]);
        assert_held(&repo, &format!("had at {}, where only", parent(&repo, 2)));
        copies(&repo, "sync --take AGENTS.md", 0);
        assert_eq!(repo.read(CLAUDE), again);
    }
    let repo = TestRepo::with(&[(AGENTS, &rules()), (CLAUDE, &with_door)]);
    repo.commit_files(&[(AGENTS, &with_door)]);
    replace(&repo, AGENTS, "Shut the door", "Shut the door now");
    assert_eq!(differences(&repo), ["behind CLAUDE.md"]);
}

#[test]
fn a_line_that_both_added_with_other_spacing_is_never_doubled() {
    let [narrow, wide] = [
        "Gate: run all the checks\n",
        "Gate:    run all the checks\n",
    ];
    let last = "- Rule 12 keeps zone 12 cool.\n";
    let ours = rules().replace(last, &format!("{narrow}{last}"));
    let beside = rules().replace(last, &format!("{wide}{}", laws(2)));
    let apart = rules().replacen("- Rule 3", &format!("{wide}- Rule 3"), 1);
    for (theirs, state) in [(beside, "conflict"), (apart, "unsure")] {
        for taken in [AGENTS, CLAUDE] {
            let repo = twins();
            repo.commit_files(&[(AGENTS, &ours), (CLAUDE, &theirs)]);
            let found = differences(&repo);
            assert!(found[0].starts_with(state), "{found:?}");
            let shown = copies(&repo, "status --verbose", 1).stdout;
            repo.acs(&["copies", "sync", "--take", taken]);
            for (file, before) in [(AGENTS, &ours), (CLAUDE, &theirs)] {
                let after = repo.read(file);
                assert_eq!(after.matches("Gate:").count(), 1, "{after}");
                let gone = before.lines().filter(|it| !after.contains(it));
                assert_has(&shown, &Vec::from_iter(gone));
            }
        }
    }
}

#[test]
fn take_does_not_settle_a_conflict_that_its_own_write_makes() {
    let repo = twins();
    let last = "- Rule 12 keeps zone 12 cool.\n";
    replace(&repo, AGENTS, last, &format!("- Ask Codex first.\n{last}"));
    replace(
        &repo,
        CLAUDE,
        last,
        "- Ask Haiku about it.\n- Wear gloves.\n",
    );
    repo.commit("Edit both");
    assert_eq!(differences(&repo), ["unsure AGENTS.md", "unsure CLAUDE.md"]);
    copies(&repo, "sync --take AGENTS.md", 1);
    assert_has(
        &repo.read(CLAUDE),
        &["Ask Codex", "Ask Haiku", "Wear gloves"],
    );
}

/// The work tree has these differences, before and after they are committed.
#[track_caller]
fn assert_committed_or_not(repo: &TestRepo, expected: &[&str]) {
    assert_eq!(differences(repo), expected);
    repo.commit("Edit");
    assert_eq!(differences(repo), expected);
}

#[test]
fn what_else_a_change_holds_does_not_hide_its_lag() {
    let repo = twins();
    repo.write(AGENTS, rules().replace("2 cool", "2 warm"));
    repo.write(CLAUDE, repo.read(AGENTS) + DOOR);
    repo.write(".claude/commands/ship.md", "Ship it.\n");
    assert_committed_or_not(&repo, &["behind AGENTS.md"]);
}

#[test]
fn a_folder_that_was_copied_and_then_left_may_have_been_replaced() {
    let repo = TestRepo::with(&[(TRIM, &skill("trim"))]);
    repo.commit_files(&[(MIRRORED, &skill("trim"))]);
    append(&repo, MIRRORED, "Save twice.\n");
    assert_committed_or_not(&repo, &[&format!("unsure {TRIM}")]);
    assert_held(&repo, "may have replaced it");
    for file in [TRIM, MIRRORED] {
        replace(&repo, file, "Open the", "Show the");
    }
    assert_committed_or_not(&repo, &[&format!("behind {TRIM}")]);
}

#[test]
fn a_copy_that_the_instructions_call_legacy_is_not_behind() {
    for (text, state) in [
        ("`.agents/skills/caption` is a legacy alias.\n", "behind"),
        (
            "- `.agents/skills/` and the like,\n  which are legacy.\n",
            "unsure",
        ),
        (
            "Skills are in `.agents/skills`. The kiln is legacy.\n",
            "behind",
        ),
    ] {
        let repo = mirror();
        repo.commit_files(&[(CLAUDE, text)]);
        append(&repo, MIRRORED, "Save twice.\n");
        assert_committed_or_not(&repo, &[&format!("{state} {TRIM}")]);
    }
}

#[test]
fn a_cut_is_a_lag_unless_the_text_moved_to_one_tools_folder() {
    for (file, state) in [
        ("notes.txt", "behind"),
        (".claude/rules/gates.md", "unsure"),
    ] {
        let long = rules() + &laws(8);
        let repo = TestRepo::with(&[(AGENTS, &long), (CLAUDE, &long)]);
        repo.write(CLAUDE, rules());
        repo.write(file, laws(8));
        assert_committed_or_not(&repo, &[&format!("{state} AGENTS.md")]);
    }
}

#[test]
fn a_new_rule_is_a_lag_though_a_block_changed_with_it() {
    let block =
        |word: &str| format!("<!-- TASKS START -->\nList the {word}.\n<!-- TASKS END -->\n");
    let text = rules() + &block("tasks");
    let repo = TestRepo::with(&[(AGENTS, &text), (CLAUDE, &text)]);
    repo.write(AGENTS, DOOR.to_owned() + &rules() + &block("jobs"));
    assert_committed_or_not(&repo, &["behind CLAUDE.md", "generated CLAUDE.md"]);
}

#[test]
fn a_rule_that_each_copy_words_for_its_tool_is_no_conflict() {
    let repo = twins();
    append(&repo, AGENTS, "- Sign as Codex.\n");
    append(
        &repo,
        CLAUDE,
        "- End each message with\n  the name Claude.\n",
    );
    replace(&repo, CLAUDE, "zone 2 cool", "zone 2 warm");
    assert_committed_or_not(&repo, &["behind AGENTS.md"]);
    copies(&repo, "sync", 0);
    assert_eq!(
        repo.read(AGENTS),
        rules().replace("zone 2 cool", "zone 2 warm") + "- Sign as Codex.\n"
    );
}

#[test]
fn what_each_tool_sets_up_is_shared_only_where_both_speak_of_it() {
    for (word, line) in [
        ("MCP servers", "Keep notes with `mcp__memory__store`.\n"),
        ("subagents", "Search with a sub-agent.\n"),
    ] {
        let repo = twins();
        repo.commit_files(&[(CLAUDE, &(rules() + line))]);
        assert_held(&repo, word);
        let known = format!("We build {word} for memory.\n{}", rules());
        let repo = TestRepo::with(&[(AGENTS, &known), (CLAUDE, &known)]);
        append(&repo, CLAUDE, line);
        assert_eq!(differences(&repo), ["behind AGENTS.md"]);
    }
}

#[test]
fn a_mirror_that_nobody_keeps_up_is_one_report_and_not_behind() {
    let repo = mirror();
    let files = [MIRRORED, ".claude/skills/caption/SKILL.md"];
    for (number, file) in files.iter().cycle().take(10).enumerate() {
        if number == 9 {
            assert!(differences(&repo).iter().all(|it| it.starts_with("behind")));
        }
        append(&repo, file, &format!("Check pass {number}.\n"));
        let found = differences(&repo);
        repo.commit("Edit one side");
        assert_eq!(differences(&repo), found);
    }
    assert_held(
        &repo,
        "2 paths changed in .claude/skills, and not in .agents/skills",
    );
    paste(&repo, "To carry them over");
    copies(&repo, "status", 0);
}

#[test]
fn text_that_both_have_is_no_part_of_a_conflict() {
    let repo = twins();
    let (laws, more) = (laws(8), laws(8).replace("Law", "Note"));
    let agents = rules().replace("- Rule 6 ", &format!("{laws}Bake it.\n{more}- Rule 6 "));
    repo.commit_files(&[(AGENTS, &agents)]);
    repo.commit_files(&[(CLAUDE, &agents.replace("Bake", "Fire"))]);
    let status = copies(&repo, "status --format json", 1).json();
    let places = &status["differences"][0]["places"];
    let sides = [0, 1].map(|side| places[0][side]["lines"].to_string());
    assert_eq!(sides, [r#"["Bake it."]"#, r#"["Fire it."]"#]);
    copies(&repo, "sync --take AGENTS.md", 0);
    assert_eq!(repo.read(CLAUDE), agents);
}

#[test]
fn no_edit_is_a_lag_between_copies_that_conflict_in_many_places() {
    let repo = twins();
    for (file, word) in [(AGENTS, "warm"), (CLAUDE, "dry")] {
        for zone in [2, 5, 8] {
            replace(
                &repo,
                file,
                &format!("{zone} cool"),
                &format!("{zone} {word}"),
            );
        }
        repo.commit("Reword it");
    }
    append(&repo, CLAUDE, DOOR);
    assert_eq!(
        differences(&repo),
        ["conflict AGENTS.md", "unsure AGENTS.md"]
    );
}

#[test]
fn a_skill_that_the_instructions_give_to_one_tool_is_not_missed() {
    for (note, state) in [("Claude Code only", "unsure"), ("for films only", "behind")] {
        let repo = mirror();
        repo.write(
            CLAUDE,
            format!("- `grade` ({note})\n- `trim` (Codex-only)\n"),
        );
        repo.write(".claude/skills/grade/SKILL.md", skill("grade"));
        assert_committed_or_not(&repo, &[&format!("{state} .agents/skills/grade")]);
    }
}

#[test]
fn a_reason_gives_the_line_that_may_send_the_reader_on() {
    let text = rules() + "## Read this first\n- Update CLAUDE.md after a fault.\n";
    let repo = TestRepo::with(&[(AGENTS, &text), (CLAUDE, &text)]);
    edit_all(&repo, &[CLAUDE], "zone 2 cool", "zone 2 warm");
    assert_held(&repo, "line 14 of the other copy names this one");
    assert_held(&repo, &format!("between {} and", parent(&repo, 1)));
}

#[test]
fn edits_that_their_skill_holds_are_one_report_that_names_the_cause() {
    let repo = mirror();
    append(&repo, TRIM, "Ask a subagent.\n");
    append(&repo, ".agents/skills/trim/notes.md", DOOR);
    append(&repo, TRIM, "See gates.md.\n");
    repo.commit_files(&[(".agents/skills/trim/gates.md", &laws(3))]);
    let cause = format!("the edit at {TRIM}:9 is held: it speaks of subagents");
    let shown = copies(&repo, "status", 1).stdout;
    assert_eq!(shown.matches(&cause).count(), 1, "{shown}");
    assert_eq!(paste(&repo, "To carry them over").code, 0);
    copies(&repo, "status", 0);
}

#[test]
fn litter_is_no_part_of_a_skill_though_git_tracks_it() {
    let litter = [
        "scripts/__pycache__/cut.cpython-314.pyc",
        "cut.pyc",
        ".DS_Store",
        "assets/Thumbs.db",
        "._SKILL.md",
        ".SKILL.md.swp",
        "notes.md~",
        "SKILL.md.orig",
        "SKILL.md.bak",
        "coverage/lcov.info",
        ".pytest_cache/README.md",
        "scripts/cut.egg-info/PKG-INFO",
    ];
    let repo = mirror();
    let strew = |folder: &str, text: &str| {
        for file in litter {
            repo.write(&format!("{folder}/{file}"), text);
        }
        repo.git(&["add", "--force", "."]);
        repo.commit("Run the skill");
    };
    for (root, text) in [(".agents", "1\n"), (".claude", "1\n"), (".agents", "2\n")] {
        strew(&format!("{root}/skills/trim"), text);
        copies(&repo, "status", 0);
    }
    repo.write(".agents/skills/grade/SKILL.md", skill("grade"));
    strew(".agents/skills/grade", "1\n");
    copies(&repo, "sync", 0);
    repo.git(&["add", "--force", "."]);
    let added = repo.git(&["diff", "--cached", "--name-only"]);
    assert_eq!(added.trim(), ".claude/skills/grade/SKILL.md");
    repo.commit("Sync");
    copies(&repo, "link .claude/skills/grade", 0);
}

#[test]
fn what_a_build_may_have_written_is_carried_only_when_asked() {
    for (file, state) in [
        ("dist/cut.js", "unsure"),
        ("run.log", "unsure"),
        ("build/steps.md", "behind"),
        ("scripts/build.sh", "behind"),
    ] {
        let repo = mirror();
        for manifest in [TRIM, MIRRORED] {
            append(&repo, manifest, &format!("See {file}.\n"));
        }
        repo.commit_files(&[(&format!(".agents/skills/trim/{file}"), DOOR)]);
        let copy = format!(".claude/skills/trim/{file}");
        assert_eq!(differences(&repo), [format!("{state} {copy}")]);
        copies(&repo, "sync", i32::from(state == "unsure"));
        if state == "unsure" {
            assert_untouched(&repo);
            copies(&repo, "sync --take .agents/skills/trim", 0);
        }
        assert_eq!(repo.read(&copy), DOOR);
    }
}

#[test]
fn an_item_between_a_copys_own_is_offered_unless_it_is_plainly_its_own() {
    let own = "- Ask the scout.\n- Tell the planner.\n";
    let after_five = |text: &str| rules().replace("5 cool.\n", &format!("5 cool.\n{text}"));
    for (new, is_offered) in [
        (DOOR, true),
        ("- Let Haiku read the logs.\n", false),
        ("  It knows the way.\n", false),
    ] {
        let repo = TestRepo::with(&[(AGENTS, &rules()), (CLAUDE, &after_five(own))]);
        replace(&repo, CLAUDE, "- Tell", &format!("{new}- Tell"));
        if !is_offered {
            copies(&repo, "status", 0);
            continue;
        }
        assert_committed_or_not(&repo, &["unsure AGENTS.md"]);
        assert_held(&repo, "between lines that only this copy has");
        replace(&repo, CLAUDE, "the door", "the doors");
        repo.commit("Reword it");
        replace(&repo, CLAUDE, "zone 6 cool", "zone 6 warm");
        assert_eq!(differences(&repo), ["behind AGENTS.md", "unsure AGENTS.md"]);
        paste(&repo, "To carry its edits over");
        assert_eq!(
            repo.read(AGENTS),
            after_five("- Shut the doors.\n").replace("6 cool", "6 warm")
        );
        copies(&repo, "status", 0);
        repo.commit("Sync");
        copies(&repo, "status", 0);
    }
}

#[test]
fn a_skill_that_sends_its_reader_to_the_other_is_no_copy_however_long() {
    let pointer = format!("Read and follow `{MIRRORED}`.\n");
    let long = skill("trim") + &rules();
    for (text, code) in [
        (pointer.clone() + &laws(40), 0),
        (long.clone() + &pointer, 1),
    ] {
        let repo = mirror();
        repo.commit_files(&[(TRIM, &long), (MIRRORED, &long)]);
        repo.commit_files(&[(TRIM, &text), (MIRRORED, &long.replace("24", "30"))]);
        copies(&repo, "status", code);
    }
}
