//! CLAUDE.md beside AGENTS.md.

use super::*;

#[test]
fn edits_go_both_ways_even_on_neighbouring_lines() {
    let repo = twins();
    assert_eq!(
        copies(&repo, "status", 0).stdout,
        "In step: 2 instruction files.\n"
    );
    replace(&repo, AGENTS, "zone 3 cool", "zone 3 warm");
    repo.commit("Warm");
    replace(&repo, CLAUDE, "zone 4 cool", "zone 4 dry");
    replace(&repo, CLAUDE, "- Rule 9 keeps zone 9 cool.\n", "");
    assert_eq!(differences(&repo), ["behind AGENTS.md", "behind CLAUDE.md"]);
    let before = repo.read(CLAUDE);
    assert_has(
        &copies(&repo, "sync --dry-run", 0).stdout,
        &["+- Rule 3 keeps zone 3 warm."],
    );
    assert_eq!(repo.read(CLAUDE), before);
    copies(&repo, "sync", 0);
    let merged = before.replace("zone 3 cool", "zone 3 warm");
    assert_eq!(
        [repo.read(AGENTS), repo.read(CLAUDE)],
        [merged.clone(), merged]
    );
}

#[test]
fn a_conflict_touches_no_copy_until_a_side_is_taken() {
    let repo = TestRepo::with(&[(AGENTS, &rules()), (CLAUDE, &rules()), (GEMINI, &rules())]);
    replace(&repo, AGENTS, "zone 3 cool", "zone 3 warm");
    replace(&repo, CLAUDE, "zone 3 cool", "zone 3 dry");
    repo.commit("Disagree");
    append(&repo, CLAUDE, "- Shut the door.\n");
    repo.commit("Add a rule");
    let shown = copies(&repo, "sync", 1).stdout;
    assert_has(
        &shown,
        &[
            "Conflict",
            "AGENTS.md:3",
            "zone 3 warm",
            "zone 3 dry",
            "sync AGENTS.md --take AGENTS.md",
        ],
    );
    assert_untouched(&repo);
    assert_has(
        &copies(&repo, "sync --take AGENTS.md --take CLAUDE.md", 2).stderr,
        &["names both"],
    );
    assert_has(
        &copies(&repo, "sync --take GEMINI.md", 2).stderr,
        &["no side"],
    );
    copies(&repo, "sync AGENTS.md --take AGENTS.md", 0);
    let merged = rules().replace("zone 3 cool", "zone 3 warm") + "- Shut the door.\n";
    for file in [AGENTS, CLAUDE, GEMINI] {
        assert_eq!(repo.read(file), merged, "{file}");
    }
}

#[test]
fn a_long_conflict_shows_where_its_sides_part() {
    let repo = twins();
    let (shared, long) = (rules().replace("Rule", "Law"), "Mind the heat. ".repeat(40));
    for (file, word) in [(AGENTS, "gloves"), (CLAUDE, "mitts")] {
        let own = format!("- Wear {word}.\n").repeat(50);
        append(&repo, file, &format!("{shared}{long}Buy {word}.\n{own}"));
    }
    let shown = copies(&repo, "status", 1).stdout;
    assert_has(&shown, &["heat. Buy gloves.", "heat. Buy mitts."]);
    assert!(!shown.contains("Law") && !shown.contains(&long), "{shown}");
    let shown = copies(&repo, "status -v", 1).stdout;
    assert!(!shown.contains("Law") && shown.contains(&long), "{shown}");
}

#[test]
fn status_gives_the_commands_that_keep_a_difference() {
    let repo = mirror();
    repo.commit_files(&[(AGENTS, &rules()), (CLAUDE, &rules())]);
    replace(&repo, CLAUDE, "zone 2 cool", "zone 2 warm");
    replace(&repo, CLAUDE, "- Rule 9 keeps zone 9 cool.\n", "");
    append(&repo, ".agents/skills/trim/notes.md", "- Shut the door.\n");
    repo.write(".agents/skills/trim/run.sh", "echo\n");
    repo.write(".claude/skills/grade/SKILL.md", skill("grade"));
    repo.commit("Differ");
    let shown = copies(&repo, "status -v", 1).stdout;
    let commands = shown.lines().filter_map(|it| it.split_once("meant: acs "));
    let commands: Vec<&str> = commands.map(|(_, words)| words).collect();
    assert_eq!(commands.len(), 5, "{shown}");
    for (done, words) in commands.into_iter().enumerate() {
        copies(&repo, "status", 1);
        let run = repo.acs(&Vec::from_iter(words.split(' ')));
        assert_eq!(run.code, 0, "{done}: {words}\n{}", run.stderr);
    }
    copies(&repo, "status", 0);
}

#[test]
fn what_differed_from_the_start_is_kept_and_may_grow() {
    let own = "\n## Subagents\n\n- Search with the scout.\n";
    let repo = TestRepo::with(&[
        (AGENTS, &format!("# AGENTS.md\n{}", rules())),
        (CLAUDE, &format!("# CLAUDE.md\n{}{own}", rules())),
    ]);
    append(&repo, CLAUDE, "- Plan with the planner.\n");
    repo.commit("More for one tool");
    copies(&repo, "status", 0);
    replace(&repo, AGENTS, "zone 1 cool", "zone 1 warm");
    append(&repo, AGENTS, "- Shut the door.\n");
    let agents = repo.read(AGENTS);
    copies(&repo, "sync", 0);
    assert_eq!(repo.read(AGENTS), agents);
    let claude = agents.replace("AGENTS", "CLAUDE") + own + "- Plan with the planner.\n";
    assert_eq!(repo.read(CLAUDE), claude);
}

#[test]
fn a_line_that_names_each_copys_tool_is_no_conflict() {
    let repo = twins();
    append(&repo, AGENTS, "Codex asks before it pushes.\n");
    append(&repo, CLAUDE, "Claude Code asks before it pushes.\n");
    copies(&repo, "status", 0);
}

#[test]
fn a_copy_may_put_its_own_tool_in_a_line_but_no_other() {
    for (folder, code) in [(".claude", 0), (".gemini", 1)] {
        let text = rules() + "Skills are in `.kiln/skills`.\n";
        let repo = TestRepo::with(&[(AGENTS, &text), (CLAUDE, &text)]);
        replace(&repo, CLAUDE, ".kiln", folder);
        copies(&repo, "status", code);
    }
}

#[test]
fn each_place_has_its_own_last_agreement() {
    let repo = twins();
    replace(&repo, AGENTS, "zone 1 cool", "zone 1 warm");
    repo.commit("Forget the copy");
    for file in [AGENTS, CLAUDE] {
        replace(&repo, file, "zone 8 cool", "zone 8 dry");
    }
    repo.commit("Edit both");
    replace(&repo, AGENTS, "zone 8 dry", "zone 8 wet");
    replace(&repo, AGENTS, "zone 1 warm", "zone 1 hot");
    repo.commit("Go on");
    replace(&repo, CLAUDE, "zone 1 cool", "zone 1 warm");
    repo.commit("Catch up with an old edit");
    let agents = repo.read(AGENTS);
    copies(&repo, "sync", 0);
    assert_eq!(
        [repo.read(AGENTS), repo.read(CLAUDE)],
        [agents.clone(), agents]
    );
}

#[test]
fn more_can_be_added_after_a_sync_that_is_not_committed() {
    let repo = twins();
    for line in ["- Shut the door.\n", "- Dim the light.\n"] {
        append(&repo, AGENTS, line);
        copies(&repo, "sync", 0);
    }
    assert_eq!(
        repo.read(CLAUDE),
        rules() + "- Shut the door.\n- Dim the light.\n"
    );
}

#[test]
fn files_that_were_always_different_or_only_point_are_no_copies() {
    let stub = "@AGENTS.md\n";
    let block = &*format!(
        "<!-- TASKS:START -->\n{}<!-- TASKS:END -->\n",
        rules().replace("Rule", "Task")
    );
    for (claude, gemini) in [
        ("Build with make.\n", "Test with tox.\n"),
        (stub, stub),
        (block, block),
    ] {
        let repo = TestRepo::with(&[(AGENTS, &rules()), (CLAUDE, claude), (GEMINI, gemini)]);
        append(&repo, CLAUDE, "Search with the scout.\n");
        assert_has(
            &copies(&repo, "sync", 0).stdout,
            &["No instructions or skills exist twice"],
        );
    }
}

#[test]
fn a_copy_that_is_ended_takes_nothing_from_the_other() {
    let few = "- Rule 1 keeps zone 1 cool.\n";
    for (left, code) in [
        ("@AGENTS.md\n", 0),
        ("See AGENTS.md.\n", 0),
        ("Read docs/agents.md.\n", 0),
        (&format!("@AGENTS.md\n{few}"), 0),
        ("", 1),
        (few, 1),
    ] {
        let repo = twins();
        repo.commit_files(&[(CLAUDE, left)]);
        copies(&repo, "sync", code);
        assert_untouched(&repo);
        if code == 1 {
            assert_eq!(differences(&repo), ["rewritten AGENTS.md"]);
            copies(&repo, "sync --take AGENTS.md", 0);
            assert_eq!(repo.read(CLAUDE), rules());
        }
    }
}

#[test]
fn each_copy_keeps_its_encoding_and_line_ends() {
    let utf16 = |text: &str| -> Vec<u8> {
        let units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
        units.flat_map(u16::to_le_bytes).collect()
    };
    type Save<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let forms: [Save; 3] = [
        &|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        &|text| text.replace('\n', "\r").into(),
        &utf16,
    ];
    for saved in forms {
        let repo = twins();
        repo.write(CLAUDE, saved(rules().trim_end()));
        repo.commit("Save it elsewhere");
        copies(&repo, "status", 0);
        replace(&repo, AGENTS, "zone 2 cool", "zone 2 kühl");
        append(&repo, AGENTS, "- Shut the door.\n");
        copies(&repo, "sync", 0);
        assert_eq!(
            std::fs::read(repo.path().join(CLAUDE)).unwrap(),
            saved(&repo.read(AGENTS))
        );
    }
}

#[test]
fn generated_text_is_named_and_never_written() {
    let generated = format!(
        "<!-- Generated by scripts/agents.sh. Do not edit. -->\n{}",
        rules()
    );
    let repo = TestRepo::with(&[(AGENTS, &generated), (CLAUDE, &rules())]);
    repo.commit_files(&[(CLAUDE, &(rules() + "- Shut the door.\n"))]);
    assert_has(
        &copies(&repo, "sync", 1).stdout,
        &["Generated by scripts/agents.sh"],
    );
    assert_untouched(&repo);
}

#[test]
fn a_new_difference_can_be_declared_meant() {
    let repo = twins();
    let own =
        "<!-- acs-ignore-start divergence -->\n- Search with the scout.\n<!-- acs-ignore-end -->\n";
    append(&repo, CLAUDE, &format!("{own}- Shut the door.\n"));
    copies(&repo, "sync", 0);
    assert_eq!(repo.read(AGENTS), rules() + "- Shut the door.\n");
    repo.commit("Sync");
    replace(&repo, AGENTS, "zone 2 cool", "zone 2 warm");
    assert_eq!(repo.acs(&["ignore", "AGENTS.md:2", "meant"]).code, 0);
    repo.commit("Differ on purpose");
    copies(&repo, "sync", 0);
    assert_untouched(&repo);
}

#[test]
fn a_shallow_clone_and_a_mistyped_path_are_named() {
    let repo = twins();
    repo.commit_files(&[(AGENTS, &(rules() + "- Shut the door.\n"))]);
    assert_has(
        &copies(&repo, "status AGENT.md", 2).stderr,
        &["not a copy", "AGENTS.md"],
    );
    let url = format!("file://{}", repo.path().display());
    repo.git(&["clone", "-q", "--depth=1", &url, "../shallow"]);
    assert_has(
        &copies(&repo, "status -C ../shallow", 0).stderr,
        &["git fetch --unshallow"],
    );
}

#[test]
fn the_blank_lines_of_own_text_are_not_shared() {
    let own = |word: &str| format!("\n## {word}\n\n{word} one.\n\n{word} two.\n");
    let wide = rules() + &rules().replace("Rule", "Law");
    let repo = TestRepo::with(&[
        (AGENTS, &(wide.clone() + &own("Sandbox"))),
        (CLAUDE, &(wide.clone() + &own("Hooks"))),
    ]);
    replace(&repo, CLAUDE, "Hooks one.\n\nHooks two.\n", "Hooks one.\n");
    append(&repo, CLAUDE, "\n## Doors\n\nShut them.\n");
    copies(&repo, "sync", 0);
    assert_eq!(
        repo.read(AGENTS),
        wide + &own("Sandbox") + "\n## Doors\n\nShut them.\n"
    );
}

#[test]
fn an_own_preamble_may_gain_sections_and_shared_text_still_travels() {
    let shared = format!("# Guide\n\n{}", rules());
    let preamble = "# Notes\n\nSearch with the scout.\n\n";
    let repo = TestRepo::with(&[(AGENTS, &shared), (CLAUDE, &format!("{preamble}{shared}"))]);
    replace(
        &repo,
        CLAUDE,
        "# Guide",
        "## Hooks\n\nThey run on save.\n\n# Guide",
    );
    append(&repo, CLAUDE, "- Shut the door.\n");
    copies(&repo, "sync", 0);
    assert_eq!(repo.read(AGENTS), shared + "- Shut the door.\n");
}

#[test]
fn a_heading_that_is_put_on_own_text_is_own() {
    let own = "\nDrop a fragment in the folder of changes.\nName it after the task.\n";
    let repo = TestRepo::with(&[(AGENTS, &rules()), (CLAUDE, &(rules() + own))]);
    replace(&repo, CLAUDE, "Drop a", "## Changes\n\nAlways: Drop a");
    append(&repo, CLAUDE, "They are joined at a release.\n");
    repo.commit("Give it a heading");
    copies(&repo, "sync", 0);
    assert_untouched(&repo);
}

#[test]
fn a_shared_line_between_own_ones_is_reworded_and_not_deleted() {
    let line = "- Rule 5 keeps zone 5 cool.\n";
    let claude = rules().replace(
        line,
        &format!("- Ask the scout.\n{line}- Tell the planner.\n"),
    );
    let repo = TestRepo::with(&[(AGENTS, &rules()), (CLAUDE, &claude)]);
    replace(&repo, CLAUDE, "zone 5 cool", "zone 5 warm");
    copies(&repo, "sync", 0);
    assert_eq!(
        repo.read(AGENTS),
        rules().replace("zone 5 cool", "zone 5 warm")
    );
}

#[test]
fn an_edit_that_names_its_own_tool_is_not_called_a_lag_or_carried_in_part() {
    let repo = twins();
    replace(&repo, CLAUDE, "zone 2 cool", "zone 2 warm");
    repo.commit("For all");
    replace(
        &repo,
        CLAUDE,
        "zone 6 cool",
        "zone 6 cool, as the scout says",
    );
    append(
        &repo,
        CLAUDE,
        "- The scout is in `.claude/agents/scout.md`.\n",
    );
    repo.commit("For one tool");
    assert_eq!(differences(&repo), ["behind AGENTS.md", "unsure AGENTS.md"]);
    let claude = repo.read(CLAUDE);
    assert_has(
        &copies(&repo, "sync", 1).stdout,
        &["may be meant", "\".claude/agents\"", "--take CLAUDE.md"],
    );
    assert_eq!(
        repo.read(AGENTS),
        rules().replace("zone 2 cool", "zone 2 warm")
    );
    copies(&repo, "sync --take AGENTS.md", 1);
    assert_eq!(repo.read(CLAUDE), claude);
    copies(&repo, "sync --take CLAUDE.md", 0);
    assert_eq!(repo.read(AGENTS), claude);
    repo.commit("For all after all");
    append(&repo, CLAUDE, "- Claude and Codex share `.claude/hooks`.\n");
    assert_eq!(differences(&repo), ["behind AGENTS.md"]);
}

#[test]
fn an_edit_can_be_reworded_or_undone_after_a_sync_that_is_not_committed() {
    let repo = TestRepo::with(&[(AGENTS, &rules()), (CLAUDE, &rules()), (GEMINI, &rules())]);
    for line in ["- Shut the door.\n", "- Open a window.\n", ""] {
        repo.write(AGENTS, rules() + line);
        copies(&repo, "sync", 0);
        for file in [AGENTS, CLAUDE, GEMINI] {
            assert_eq!(repo.read(file), rules() + line, "{file}");
        }
    }
}

#[test]
fn a_sync_that_is_discarded_takes_nothing_from_its_source() {
    let repo = twins();
    append(&repo, AGENTS, "- Shut the door.\n");
    copies(&repo, "sync", 0);
    repo.git(&["checkout", CLAUDE]);
    replace(&repo, CLAUDE, "zone 2 cool", "zone 2 warm");
    copies(&repo, "sync", 0);
    assert_has(&repo.read(AGENTS), &["Shut the door", "zone 2 warm"]);
}

#[test]
fn a_shallow_clone_names_no_agreement_that_it_has_not_seen() {
    let repo = twins();
    replace(&repo, AGENTS, "zone 2 cool", "zone 2 warm");
    repo.commit("Lag");
    repo.commit_files(&[("a.txt", "a")]);
    repo.commit_files(&[("b.txt", "b")]);
    append(&repo, AGENTS, "- Shut the door.\n");
    repo.commit("Lag more");
    let url = format!("file://{}", repo.path().display());
    repo.git(&["clone", "-q", "--depth=3", &url, "../shallow"]);
    let agreed = |words| copies(&repo, words, 1).json()["differences"][0]["agreed_at"].clone();
    assert!(agreed("status --format json -C ../shallow").is_null());
    let first = repo.git(&["rev-parse", "HEAD~4"]);
    assert_eq!(agreed("status --format json"), first[..7]);
}

#[test]
fn an_agreement_beside_own_lines_is_called_so() {
    let repo = TestRepo::with(&[
        (AGENTS, &rules()),
        (CLAUDE, &(rules() + "Ask the scout.\n")),
    ]);
    replace(&repo, AGENTS, "zone 2 cool", "zone 2 warm");
    replace(&repo, CLAUDE, "zone 8 cool", "zone 8 dry");
    assert_has(
        &copies(&repo, "status", 1).stdout,
        &[
            "apart from their own lines, they last agreed",
            "2 copies are out of step",
        ],
    );
}

#[test]
fn what_each_copy_got_in_its_own_words_is_not_doubled() {
    let repo = twins();
    let first = "The kiln follows a layered design, with ports and adapters.\n";
    repo.write(AGENTS, first.to_owned() + &rules());
    append(
        &repo,
        CLAUDE,
        "This kiln follows a layered design: ports and adapters.\n",
    );
    repo.commit("Describe the design");
    assert_eq!(differences(&repo), ["unsure AGENTS.md", "unsure CLAUDE.md"]);
    assert_has(&copies(&repo, "sync", 1).stdout, &["in its own words"]);
    assert_untouched(&repo);
}
