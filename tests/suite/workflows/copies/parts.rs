//! What travels only with something else: a part of a paragraph, a bundled file, and two additions at one place.

use super::*;

#[test]
fn half_a_sentence_is_never_carried() {
    let text = |middle: &str| {
        format!(
            "{}\nThe tests cover the oven,\n{middle}\nwithout any hardware.\n",
            rules()
        )
    };
    let repo = TestRepo::with(&[
        (AGENTS, &text("the timer, and they all run")),
        (
            CLAUDE,
            &text("the timer and the\nheat watchdog with its cap, and they all run"),
        ),
    ]);
    replace(
        &repo,
        CLAUDE,
        "cap, and they all run",
        "cap, and the door sensor\n(open, shut or jammed), which run",
    );
    assert_eq!(differences(&repo), ["unsure AGENTS.md"]);
    repo.commit("Cover the door");
    copies(&repo, "sync", 1);
    copies(&repo, "sync --take CLAUDE.md", 2);
    assert_untouched(&repo);
}

#[test]
fn a_part_of_a_paragraph_is_carried_only_if_the_rest_agrees() {
    for (ours, theirs, state) in [
        ("Ask the scout.\n", "", "unsure"),
        ("", "Ask the scout.\n", "unsure"),
        ("\nAsk the scout.\n", "", "behind"),
        (
            "Claude shuts the door.\n",
            "Codex shuts the door.\n",
            "behind",
        ),
    ] {
        let text = |end: &str| format!("{}\nHeat it slowly.\nWait an hour.\n{end}", rules());
        let repo = TestRepo::with(&[(CLAUDE, &text(ours)), (AGENTS, &text(theirs))]);
        replace(&repo, CLAUDE, "slowly.\n", "slowly.\nWatch the dial.\n");
        assert_eq!(differences(&repo), [format!("{state} {AGENTS}")], "{ours}");
        if state == "unsure" {
            assert_has(
                &copies(&repo, "sync", 1).stdout,
                &["paragraph that also differs at"],
            );
            assert_eq!(paste(&repo, "To carry").code, 0);
            assert_has(&repo.read(AGENTS), &["Watch the dial"]);
        }
    }
}

#[test]
fn a_file_is_missing_only_if_the_skill_leads_to_it() {
    for (line, file, state) in [
        ("See [fonts](refs/fonts.md).", "refs/fonts.md", "behind"),
        ("Run ${SKILL_DIR}/bin/cut now.", "bin/cut", "behind"),
        ("Run python -m lib.cut now.", "lib/cut.py", "behind"),
        ("Run run.py.", "lib/helper.py", "behind"),
        ("Nothing runs.", "lib/helper.py", "unsure"),
        ("See the folder refs/.", "refs/fonts.md", "unsure"),
        ("See docs/fonts.md and old-fonts.md.", "fonts.md", "unsure"),
        ("Update README.md.", "README.md", "unsure"),
        ("Build it.", "a.out", "unsure"),
        ("See notes.md.", "notes.md.txt", "unsure"),
    ] {
        let repo = mirror();
        for root in [".agents", ".claude"] {
            append(
                &repo,
                &format!("{root}/skills/trim/SKILL.md"),
                &format!("{line}\n"),
            );
            repo.write(
                &format!("{root}/skills/trim/run.py"),
                "from lib import helper\n",
            );
        }
        repo.commit_files(&[("README.md", "# Reel\n")]);
        repo.commit_files(&[(&format!(".agents/skills/trim/{file}"), "text\n")]);
        assert_eq!(
            differences(&repo),
            [format!("{state} .claude/skills/trim/{file}")],
            "{line}"
        );
    }
}

#[test]
fn a_file_that_nothing_names_holds_no_edit_back_but_a_deletion() {
    let repo = mirror();
    append(&repo, TRIM, "See fonts.md.\n");
    repo.commit_files(&[
        (".agents/skills/trim/fonts.md", "See sizes.md.\n"),
        (".agents/skills/trim/sizes.md", "Use 12 points.\n"),
        (".agents/skills/trim/a.out", "\0"),
    ]);
    copies(&repo, "sync", 1);
    repo.commit("Sync");
    assert_eq!(differences(&repo), ["unsure .claude/skills/trim/a.out"]);
    assert_eq!(
        repo.read(".claude/skills/trim/sizes.md"),
        "Use 12 points.\n"
    );

    repo.commit_rename(
        ".agents/skills/trim/notes.md",
        ".agents/skills/trim/hints.md",
    );
    copies(&repo, "sync", 1);
    assert_untouched(&repo);
    copies(&repo, "sync --take .agents/skills/trim", 0);
    assert_eq!(repo.read(".claude/skills/trim/hints.md"), rules());
}

#[test]
fn two_additions_at_one_place_can_both_be_kept() {
    for end in ["\n", ""] {
        let repo = twins();
        append(&repo, AGENTS, &format!("- Shut the door.{end}"));
        append(&repo, CLAUDE, &format!("- Wear gloves.{end}"));
        repo.commit("Add a rule to each");
        assert_eq!(paste(&repo, "keep both").code, 0);
        let both = format!("{}- Shut the door.\n- Wear gloves.{end}", rules());
        assert_eq!([repo.read(AGENTS), repo.read(CLAUDE)], [&*both; 2]);
    }
    let (repo, section) = (twins(), "\n## Doors\n\nShut them.\n");
    append(&repo, AGENTS, section);
    append(&repo, CLAUDE, "- Wear gloves.\n");
    assert_eq!(paste(&repo, "keep both").code, 0);
    assert_eq!(repo.read(AGENTS), rules() + "- Wear gloves.\n" + section);

    let repo = twins();
    replace(&repo, AGENTS, "2 cool", "2 warm");
    replace(&repo, CLAUDE, "2 cool", "2 dry");
    repo.commit("Disagree");
    assert!(!copies(&repo, "status", 1).stdout.contains("keep both"));
    assert_has(
        &copies(&repo, "sync --take AGENTS.md --both", 2).stderr,
        &["nothing to keep"],
    );
    assert_untouched(&repo);
}

#[test]
fn a_passage_that_the_copy_has_already_is_carried_only_when_asked() {
    let old = "\n* Store what you learn here.\n* Recall it before each task.\n";
    let fresh = "\n## Doors\n\n+ Shut the door each time.\n+ Oil the hinge once a year.\n+ Store what you learn here.\n";
    for (new, state) in [(&*old.replace('*', "+"), "unsure"), (fresh, "behind")] {
        let text = format!("{old}\n{}", rules());
        let repo = TestRepo::with(&[(AGENTS, &text), (CLAUDE, &text)]);
        repo.commit_files(&[(AGENTS, &format!("{text}{new}"))]);
        assert_eq!(differences(&repo), [format!("{state} {CLAUDE}")]);
        if state == "unsure" {
            assert_has(&copies(&repo, "sync", 1).stdout, &["repeats lines"]);
            assert_untouched(&repo);
            assert_eq!(paste(&repo, "To carry").code, 0);
            assert_eq!(repo.read(CLAUDE), repo.read(AGENTS));
        }
    }
}

#[test]
fn a_server_or_a_marker_is_shared_only_if_both_copies_name_it() {
    for (new, state) in [
        ("Ask the Rover MCP server first.", "unsure"),
        ("Ask the MCP server `rover` first.", "unsure"),
        ("Install mcp-server-rover.", "unsure"),
        ("Call `mcp__rover__ask`.", "unsure"),
        ("[rover]\n\nAsk first.", "unsure"),
        ("\\[rover\\]\n\nAsk first.", "unsure"),
        ("Call `mcp__kiln__heat`.", "behind"),
        ("Restart the MCP server after a change.", "behind"),
        ("```toml\n[rover]\n```", "behind"),
    ] {
        let text = format!("We build the Kiln MCP server.\n\n{}", rules());
        let repo = TestRepo::with(&[(AGENTS, &text), (CLAUDE, &text)]);
        append(&repo, CLAUDE, &format!("\n{new}\n"));
        assert_eq!(differences(&repo), [format!("{state} {AGENTS}")], "{new}");
    }
}

#[test]
fn an_edit_waits_with_the_folder_that_it_names() {
    for name in ["`forms/`", "./forms", "forms/*.md", "the forms folder"] {
        let repo = mirror();
        append(&repo, TRIM, &format!("\nFill in one of {name}.\n"));
        repo.commit_files(&[(".agents/skills/trim/forms/bug.md", "One\n")]);
        copies(&repo, "sync", 1);
        assert_untouched(&repo);
        assert_eq!(paste(&repo, "To carry").code, 0);
        assert_eq!(repo.read(MIRRORED), repo.read(TRIM));
        assert_eq!(repo.read(".claude/skills/trim/forms/bug.md"), "One\n");
    }
}

#[test]
fn a_title_may_do_without_the_name_of_a_tool() {
    let text = |title: &str| format!("# {title}\n\n{}", rules());
    for start in ["CLAUDE Notes", "Notes", "Hints"] {
        let repo = TestRepo::with(&[(AGENTS, &text(start)), (CLAUDE, &text(start))]);
        repo.commit_files(&[(AGENTS, &text("Notes")), (CLAUDE, &text("CLAUDE Notes"))]);
        copies(&repo, "status", 0);
        replace(&repo, AGENTS, "2 cool", "2 warm");
        copies(&repo, "sync", 0);
        assert_eq!(
            repo.read(CLAUDE),
            text("CLAUDE Notes").replacen("2 cool", "2 warm", 1)
        );
    }
}

#[test]
fn a_new_skill_takes_built_files_only_if_it_names_them_and_is_asked_to() {
    for (line, code, expected) in [
        ("", 0, &["SKILL.md"][..]),
        (
            "Run dist/cut.js.\n",
            1,
            &["SKILL.md", "dist/cut.js", "dist/part.js"],
        ),
    ] {
        let repo = mirror();
        repo.write(".agents/skills/grade/SKILL.md", skill("grade") + line);
        for file in [
            "SKILL.md.bak",
            "target/debug/x",
            "dist/cut.js",
            "dist/part.js",
            "run.log",
        ] {
            repo.write(&format!(".agents/skills/grade/{file}"), "1\n");
        }
        repo.commit("Add a skill");
        copies(&repo, "sync", code);
        if code == 1 {
            assert_untouched(&repo);
            assert_eq!(paste(&repo, "To carry").code, 0);
        }
        copies(&repo, "status", 0);
        repo.commit("Sync");
        copies(&repo, "status", 0);
        let files = repo.git(&["-C", ".claude/skills/grade", "ls-files"]);
        assert_eq!(Vec::from_iter(files.lines()), expected);
    }
}
