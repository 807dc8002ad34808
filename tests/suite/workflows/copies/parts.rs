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
        ("See notes.md.", "notes.md.bak", "unsure"),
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
