//! What `acs check` says of copies.

use super::*;

/// Each as `file:line evidence`.
fn warnings(repo: &TestRepo, args: &[&str]) -> Vec<String> {
    let findings = repo.findings(args).into_iter();
    let own = findings.filter(|it| it["check"] == "is in step with its copies");
    own.map(|it| {
        format!(
            "{}:{} {}",
            it["file"].as_str().unwrap(),
            it["line"],
            it["evidence"].as_str().unwrap()
        )
    })
    .collect()
}

#[test]
fn a_change_is_warned_of_the_copy_that_it_leaves_and_of_no_older_lag() {
    let repo = twins();
    replace(&repo, AGENTS, "zone 2 cool", "zone 2 warm");
    let base = repo.commit("Lag");
    append(&repo, AGENTS, "- Shut the door.\n");
    repo.git(&["add", "-A"]);
    for args in [&["--base", &base][..], &["--staged"]] {
        let found = warnings(&repo, args);
        assert_eq!(found.len(), 1, "{found:?}");
        assert_has(
            &found[0],
            &[
                "AGENTS.md:13 CLAUDE.md",
                "lacks this line",
                "acs copies status",
            ],
        );
        let run = repo.acs(&[&["check"], args].concat());
        assert_eq!(run.code, 0);
        assert_has(&run.stdout, &["Copies that this change leaves behind"]);
    }
    let annotations = repo
        .acs(&["check", "--staged", "--format", "github"])
        .stdout;
    assert_has(&annotations, &["::warning file=AGENTS.md,line=13"]);
    assert_has(
        &warnings(&repo, &[])[0],
        &["AGENTS.md:2", "still says \"- Rule 2 keeps zone 2 cool.\""],
    );

    copies(&repo, "sync", 0);
    assert_eq!(warnings(&repo, &["--base", &base]), [""; 0]);
}

#[test]
fn a_mirror_that_lags_or_lacks_a_skill_is_reported() {
    let repo = mirror();
    assert_eq!(warnings(&repo, &[]), [""; 0]);
    repo.commit_files(&[
        (TRIM, &skill("trim").replace("24", "30")),
        (".agents/skills/grade/SKILL.md", &skill("grade")),
    ]);
    let found = warnings(&repo, &[]);
    assert_eq!(found.len(), 2, "{found:?}");
    assert_has(&found[0], &["there is no .claude/skills/grade"]);
    assert_has(&found[1], &[MIRRORED, "24 frames"]);
    assert_eq!(warnings(&repo, &["--files", TRIM]), found[1..]);
}

#[test]
fn a_base_at_which_a_copy_lagged_is_not_called_an_agreement() {
    let repo = twins();
    replace(&repo, AGENTS, "zone 2 cool", "zone 2 warm");
    let base = repo.commit("Lag");
    append(&repo, AGENTS, "- Shut the door.\n");
    repo.commit("Lag more");
    assert_has(
        &warnings(&repo, &["--base", &base])[0],
        &["CLAUDE.md, its copy, lacks this line"],
    );
    assert_has(&warnings(&repo, &[])[0], &["last agreed"]);
}

#[test]
fn the_check_of_a_change_warns_of_a_new_skill_and_says_what_it_has_not_read() {
    let repo = TestRepo::with(&[
        (TRIM, &skill("trim")),
        (MIRRORED, &skill("trim")),
        (".claude/commands/ship.md", "Ship it.\n"),
        (
            ".agents/skills/source-command-ship/SKILL.md",
            &skill("ship"),
        ),
    ]);
    repo.commit_files(&[(".agents/skills/grade/SKILL.md", &skill("grade"))]);
    assert_has(
        &warnings(&repo, &["--base", "HEAD^"]).concat(),
        &["no .claude/skills/grade", "one change does not read"],
    );
    assert_has(&warnings(&repo, &[]).concat(), &["history does not show"]);
}
