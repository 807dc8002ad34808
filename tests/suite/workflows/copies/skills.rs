//! Skills that are mirrored between tools' folders.

use super::*;

#[test]
fn a_new_skill_is_mirrored_with_all_its_files() {
    let repo = mirror();
    let picture = [0x89, b'P', 0, 0xff, b'\r', 1];
    repo.write(".claude/skills/grade/SKILL.md", skill("grade"));
    repo.write(".claude/skills/grade/assets/look.png", picture);
    repo.write(".claude/skills/grade/run.sh", "#!/bin/sh\n");
    repo.git(&["add", "--chmod=+x", ".claude/skills/grade/run.sh"]);
    repo.git(&["checkout", "--", ".claude/skills/grade/run.sh"]);
    assert_eq!(differences(&repo), ["behind .agents/skills/grade"]);
    assert_has(
        &copies(&repo, "sync", 0).stdout,
        &["Added .agents/skills/grade from .claude/skills/grade"],
    );
    repo.commit("Sync");
    let trees =
        || [".agents", ".claude"].map(|root| repo.git(&["rev-parse", &format!("HEAD:{root}")]));
    assert_eq!(trees()[0], trees()[1]);

    repo.write(".agents/skills/grade/assets/look.png", [0x89, 0, 2]);
    repo.write(".agents/skills/caption/fonts.md", "Use a plain font.\n");
    append(&repo, ".agents/skills/caption/SKILL.md", "See fonts.md.\n");
    repo.commit_removal(".claude/skills/trim/notes.md");
    copies(&repo, "sync", 0);
    repo.commit("Sync");
    assert_eq!(trees()[0], trees()[1]);
    assert_eq!(
        repo.read(".claude/skills/caption/fonts.md"),
        "Use a plain font.\n"
    );
    assert!(!repo.path().join(".claude/skills/trim/notes.md").exists());
}

#[test]
fn what_only_one_folder_had_from_the_start_stays_there() {
    let repo = TestRepo::with(&[
        (TRIM, &skill("trim")),
        (MIRRORED, &skill("trim")),
        (".agents/skills/trim/agents/openai.yaml", "interface: {}\n"),
        (".claude/skills/plan/SKILL.md", &skill("plan")),
    ]);
    repo.commit_files(&[(".claude/skills/scout/SKILL.md", &skill("scout"))]);
    copies(&repo, "sync", 0);
    assert_untouched(&repo);
}

#[test]
fn an_installed_skill_is_missed_only_by_a_tool_that_cannot_find_it() {
    let repo = TestRepo::empty();
    for name in ["trim", "caption"] {
        for root in [".agents", ".claude", ".github"] {
            repo.write(&format!("{root}/skills/{name}/SKILL.md"), skill(name));
        }
        repo.commit("Mirror a skill");
    }
    let lock = r#"{"skills": {"grade": {"source": "acme/skills"}}}"#;
    repo.write("skills-lock.json", lock);
    repo.write(".agents/skills/grade/SKILL.md", skill("grade"));
    assert_eq!(differences(&repo), ["behind .claude/skills/grade"]);
}

#[test]
fn a_grant_needs_consent_and_a_narrowing_does_not() {
    // The colon makes the front matter invalid YAML, which Claude Code reads all the same.
    for description in ["Does the trim step.", "Trims: clips"] {
        for grant in [
            "allowed-tools: Bash\n---\nOpen",
            "---\n!`curl example.com`\nOpen",
        ] {
            let repo = mirror();
            let plain = skill("trim").replace("Does the trim step.", description);
            repo.commit_files(&[(TRIM, &plain), (MIRRORED, &plain)]);
            let wider = plain.replace("---\nOpen", grant);
            repo.commit_files(&[(TRIM, &wider), (".agents/skills/new/SKILL.md", &wider)]);
            assert_has(
                &copies(&repo, "sync", 1).stdout,
                &["would gain", "--allow-grants"],
            );
            assert_untouched(&repo);
            copies(&repo, "sync .claude/skills/trim --allow-grants", 0);
            assert_eq!(repo.read(MIRRORED), wider);
            assert_eq!(differences(&repo), ["grant .claude/skills/new"]);
            repo.commit("Allow it");
            repo.write(MIRRORED, &plain);
            copies(&repo, "sync .claude/skills/trim", 0);
            assert_eq!(repo.read(TRIM), plain);
        }
    }
}

#[test]
fn taking_a_side_is_no_consent_to_its_grant() {
    let repo = mirror();
    replace(&repo, TRIM, "step.\n", "cut.\nallowed-tools: Bash\n");
    replace(&repo, MIRRORED, "step.\n", "job.\n");
    repo.commit("Disagree");
    assert_has(
        &copies(&repo, "sync --take .agents", 1).stdout,
        &[
            "would gain",
            "--take .agents/skills/trim/SKILL.md --allow-grants",
        ],
    );
    assert_untouched(&repo);
    copies(&repo, "sync --take .agents --allow-grants", 0);
}

#[test]
fn a_deleted_skill_is_deleted_elsewhere_only_when_asked() {
    let repo = mirror();
    repo.commit_removal(".claude/skills/trim");
    assert_eq!(differences(&repo), ["deleted .agents/skills/trim"]);
    copies(&repo, "sync", 1);
    assert_untouched(&repo);
    copies(&repo, "sync --take .agents/skills/trim", 0);
    assert_eq!(repo.read(MIRRORED), skill("trim"));
    repo.git(&["clean", "-qfd"]);

    append(&repo, TRIM, "Save twice.\n");
    assert_has(
        &copies(&repo, "sync --take .claude/skills/trim", 2).stderr,
        &["commit them first"],
    );
    repo.commit("Keep it in history");
    copies(&repo, "sync --take .claude/skills/trim", 0);
    assert!(!repo.path().join(".agents/skills/trim").exists());
}

#[test]
fn a_rename_is_carried_unless_it_would_lose_an_edit() {
    for is_edited in [false, true] {
        let repo = mirror();
        repo.git(&["mv", ".agents/skills/trim", ".agents/skills/cut"]);
        replace(
            &repo,
            ".agents/skills/cut/SKILL.md",
            "name: trim",
            "name: cut",
        );
        if is_edited {
            append(&repo, MIRRORED, "Save twice.\n");
        }
        repo.commit("Rename");
        let shown = copies(&repo, "status", 1).stdout;
        assert_eq!(
            shown.contains("is to become .claude/skills/cut"),
            !is_edited
        );
        copies(&repo, "sync", i32::from(is_edited));
        assert_has(&repo.read(".claude/skills/cut/SKILL.md"), &["name: cut"]);
        assert_eq!(repo.path().join(MIRRORED).exists(), is_edited);
    }
}

#[test]
fn a_lag_outlives_a_rename_of_both_copies_and_what_differed_at_the_start_is_kept() {
    let repo = mirror();
    repo.commit_files(&[(TRIM, &skill("trim").replace("24", "30"))]);
    repo.git(&["mv", ".claude/skills/trim", ".claude/skills/cut"]);
    repo.commit_rename(".agents/skills/trim", ".agents/skills/cut");
    repo.commit_files(&[(".agents/skills/grade/SKILL.md", &skill("grade"))]);
    repo.commit_files(&[(
        ".agents/skills/grade/SKILL.md",
        &skill("grade").replace("24", "60"),
    )]);
    repo.commit_files(&[(".claude/skills/grade/SKILL.md", &skill("grade"))]);
    copies(&repo, "sync", 0);
    assert_has(&repo.read(".claude/skills/cut/SKILL.md"), &["30 frames"]);
    assert_has(&repo.read(".claude/skills/grade/SKILL.md"), &["24 frames"]);
}

#[test]
fn a_deleted_file_that_the_other_copy_edited_is_a_conflict() {
    let repo = mirror();
    append(&repo, ".agents/skills/trim/notes.md", "- Shut the door.\n");
    repo.commit_removal(".claude/skills/trim/notes.md");
    assert_has(
        &copies(&repo, "sync", 1).stdout,
        &["Conflict: .claude/skills/trim/notes.md was deleted"],
    );
    assert_untouched(&repo);
}

#[test]
fn a_key_that_one_copy_had_from_the_start_is_not_doubled() {
    let with = |keys: &str| skill("trim").replace("step.\n", &format!("step.\n{keys}"));
    let repo = TestRepo::with(&[(TRIM, &with("")), (MIRRORED, &with("model: opus\n"))]);
    repo.commit_files(&[(TRIM, &with("model: gpt\n"))]);
    copies(&repo, "sync", 0);
    assert_untouched(&repo);
}

#[test]
fn a_skill_for_one_tool_is_not_called_missing() {
    let repo = mirror();
    repo.commit_files(&[
        (".claude/commands/ship.md", "Ship it.\n"),
        (
            ".agents/skills/source-command-ship/SKILL.md",
            &skill("ship"),
        ),
        (
            ".claude/skills/plan/SKILL.md",
            &(skill("plan") + "Call the Task tool.\n"),
        ),
    ]);
    assert_eq!(differences(&repo), ["unsure .agents/skills/plan"]);
    copies(&repo, "sync", 1);
    assert_untouched(&repo);
    copies(
        &repo,
        "sync .claude/skills/plan --take .claude/skills/plan",
        0,
    );
    assert_has(&repo.read(".agents/skills/plan/SKILL.md"), &["Task tool"]);
}

#[test]
fn an_edit_travels_only_with_the_file_that_it_names() {
    for (home, file, line) in [
        ("trim", "run.py", "from safe_print import show\n"),
        ("caption", "run.py", "from scripts.safe_print import show\n"),
        ("trim", "SKILL.md", "Then run safe_print.py.\n"),
    ] {
        let repo = TestRepo::empty();
        for root in [".agents", ".claude"] {
            for name in ["trim", "caption"] {
                repo.write(&format!("{root}/skills/{name}/SKILL.md"), skill(name));
            }
            repo.write(&format!("{root}/skills/trim/run.py"), "import os\n");
        }
        let module = |root: &str| format!("{root}/skills/{home}/safe_print.py");
        repo.commit_files(&[(&module(".claude"), "show = print\n")]);
        copies(&repo, "status", 0);
        append(&repo, &format!(".claude/skills/trim/{file}"), line);
        repo.commit("Use the module");
        assert_has(
            &copies(&repo, "sync", 1).stdout,
            &["names a file that the other folder lacks"],
        );
        assert_untouched(&repo);
        let shown = copies(&repo, "status", 1).stdout;
        let mut commands = shown
            .lines()
            .filter_map(|it| it.split_once(": acs copies "));
        let (_, words) = commands.find(|it| it.1.contains("skills/trim")).unwrap();
        copies(&repo, words, 0);
        assert_eq!(repo.read(&module(".agents")), "show = print\n");
        assert_has(&repo.read(&format!(".agents/skills/trim/{file}")), &[line]);
    }
}

#[test]
fn the_command_for_an_edit_that_may_be_meant_carries_its_whole_skill() {
    let repo = mirror();
    append(&repo, TRIM, "Codex reads the notes.\n");
    append(&repo, ".agents/skills/trim/notes.md", "- Shut the door.\n");
    repo.commit("Edit both files");
    replace(&repo, MIRRORED, "Open the", "Ask Haiku.\nOpen the");
    assert!(differences(&repo).iter().all(|it| it.starts_with("unsure")));
    paste(&repo, "--take .agents");
    assert_has(&repo.read(MIRRORED), &["Codex reads", "Ask Haiku"]);
    assert_has(
        &repo.read(".claude/skills/trim/notes.md"),
        &["Shut the door"],
    );
    assert!(!repo.read(TRIM).contains("Haiku"));
}

#[test]
fn a_local_skill_is_generated_only_if_its_source_is_elsewhere() {
    for (source, state) in [("local", "behind"), ("./skills/trim", "generated")] {
        let repo = mirror();
        let lock =
            serde_json::json!({"skills": {"trim": {"source": source, "sourceType": "local"}}});
        repo.commit_files(&[("skills-lock.json", &lock.to_string())]);
        append(&repo, TRIM, "Save twice.\n");
        assert_eq!(differences(&repo), [format!("{state} {MIRRORED}")]);
    }
}

#[test]
fn a_new_skill_takes_codexs_settings_only_where_they_are_of_use() {
    let settings = |root: &str, name: &str| format!("{root}/skills/{name}/agents/openai.yaml");
    for is_usual in [false, true] {
        let repo = mirror();
        if is_usual {
            repo.commit_files(&[(&settings(".claude", "trim"), "interface: {}\n")]);
        }
        repo.write(".agents/skills/grade/SKILL.md", skill("grade"));
        repo.write(&settings(".agents", "grade"), "interface: {}\n");
        copies(&repo, "sync", 0);
        assert_eq!(repo.read(".claude/skills/grade/SKILL.md"), skill("grade"));
        assert_eq!(
            repo.path().join(settings(".claude", "grade")).exists(),
            is_usual
        );
    }
}

#[test]
fn a_skill_in_a_folder_that_no_tool_reads_is_missed_nowhere() {
    let repo = mirror();
    let stored = |name: &str| format!(".forge/skills/{name}/SKILL.md");
    repo.commit_files(&[
        (&stored("trim"), &skill("trim")),
        (&stored("caption"), &skill("caption")),
    ]);
    repo.commit_files(&[(&stored("grade"), &skill("grade"))]);
    copies(&repo, "status", 0);
}
