//! Sections that a log gives word for word, in any context file.

use super::*;

const AGENTS: &str = "AGENTS.md";
const RECORDS: &str = ".github/acs-sections.json";
const FIRST: &str = "Report a leak at once.\n\nRotate keys monthly.\n\nNever log tokens.\n";

fn offer(repo: &TestRepo, version: &str, text: &str) {
    repo.commit_files(&[(LOG, &given("secrets", AGENTS, version, text))]);
}

fn offered(content: &str) -> TestRepo {
    let repo = TestRepo::with(&[(AGENTS, content)]);
    offer(&repo, "1.0.0", FIRST);
    repo
}

#[track_caller]
fn apply(repo: &TestRepo, args: &[&str], code: i32) -> Run {
    let run = patch(repo, args);
    assert_eq!(run.code, code, "{run:#?}");
    run
}

fn state(repo: &TestRepo) -> String {
    states(&patch(repo, &["--dry-run", "--format", "json"])).join(", ")
}

#[test]
fn a_missing_section_is_added_and_committed_without_a_judge() {
    let repo = offered(KILN);
    assert_eq!(state(&repo), "secrets pending");
    assert_has(&apply(&repo, &["--check"], 1).stdout, &["+## Security"]);
    assert_eq!(repo.read(AGENTS), KILN);
    apply(&repo, &[], 0);
    assert_eq!(repo.read(AGENTS), format!("{KILN}\n## Security\n\n{FIRST}"));
    assert_eq!(
        repo.git(&["show", "--format=%s", "--name-only"]),
        format!("docs: apply secrets 1.0.0\n\n{RECORDS}\n{AGENTS}")
    );
    let head = repo.git(&["rev-parse", "HEAD"]);
    apply(&repo, &[], 0);
    apply(&repo, &["--check"], 0);
    assert_eq!(repo.git(&["rev-parse", "HEAD"]), head);
    assert_eq!(state(&repo), "secrets applied");
}

#[test]
fn a_file_keeps_its_encoding_and_line_ends() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for save in [&windows as &dyn Fn(&str) -> Vec<u8>, &utf16] {
        let repo = offered("");
        repo.write(AGENTS, save(KILN.trim_end()));
        apply(&repo, &["--no-commit"], 0);
        let second = FIRST.replace("monthly", "weekly, é");
        offer(&repo, "1.1.0", &second);
        apply(&repo, &[], 0);
        let wanted = save(&format!("{KILN}\n## Security\n\n{second}"));
        assert_eq!(std::fs::read(repo.path().join(AGENTS)).unwrap(), wanted);
    }
}

#[test]
fn a_file_in_an_unknown_character_set_gets_only_ascii() {
    let repo = offered("");
    repo.write(AGENTS, b"# Caf\xe9\n");
    offer(&repo, "1.0.0", "Signalez une fuite immédiatement.\n");
    assert_has(&apply(&repo, &[], 1).stdout, &["save it as UTF-8"]);
    offer(&repo, "1.0.0", FIRST);
    apply(&repo, &[], 0);
    let stored = std::fs::read(repo.path().join(AGENTS)).unwrap();
    assert!(stored.starts_with(b"# Caf\xe9\n\n## Security\n"));
}

#[test]
fn a_section_of_the_repositorys_own_loses_no_line() {
    let page = |body: &str| format!("## Security\n\n{body}\n## End\n");
    for (own, wanted) in [
        (FIRST.to_owned(), FIRST.to_owned()),
        ("Never log tokens.\n".to_owned(), FIRST.to_owned()),
        (
            "Ask Ops.\n\n### Ports\n\nOnly 443.\n".to_owned(),
            format!("Ask Ops.\n\n{FIRST}\n### Ports\n\nOnly 443.\n"),
        ),
    ] {
        let repo = offered(&page(&own));
        apply(&repo, &[], 0);
        assert_eq!(repo.read(AGENTS), page(&wanted));
        assert_eq!(state(&repo), "secrets applied");
    }
    let repo = offered(&page("Report any leak at once!\n"));
    assert_eq!(state(&repo), "secrets conflict");
    apply(&repo, &["secrets", "--take", "log"], 0);
    assert_eq!(repo.read(AGENTS), page(FIRST));
    assert_eq!(state(&offered("## SECURITY\n")), "secrets anchor-missing");
}

#[test]
fn a_later_version_merges_with_what_the_repository_changed() {
    for (old, new) in [
        ("at once", "to Ops"),
        ("tokens.\n", "tokens.\nNor cookies.\n"),
    ] {
        for id in ["secrets", "secrets-again"] {
            let repo = offered(KILN);
            apply(&repo, &[], 0);
            let own = repo.read(AGENTS).replace(old, new);
            let second = given(id, AGENTS, "1.1.0", &FIRST.replace("Never", "Do not"));
            let log = given("secrets", AGENTS, "1.0.0", FIRST) + &second;
            repo.commit_files(&[(AGENTS, &own), (LOG, &log)]);
            assert!(state(&repo).ends_with(&format!("{id} pending")));
            apply(&repo, &[], 0);
            assert_eq!(repo.read(AGENTS), own.replace("Never", "Do not"));
            apply(&repo, &["--check"], 0);
            offer(&repo, "1.0.0", FIRST);
            assert_eq!(
                state(&repo),
                "secrets applied",
                "an old log takes nothing back"
            );
        }
    }
}

#[test]
fn a_conflict_is_shown_and_either_side_can_win_it() {
    for (side, word) in [("log", "weekly"), ("repository", "yearly")] {
        let repo = offered(KILN);
        apply(&repo, &[], 0);
        let own = repo.read(AGENTS).replace("monthly", "yearly");
        let own = own.replace("at once", "to Ops");
        repo.commit_files(&[(AGENTS, &own)]);
        let second = FIRST
            .replace("monthly", "weekly")
            .replace("Never", "Do not");
        offer(&repo, "2.0.0", &second);
        let command = format!("acs patch secrets --deltas deltas.md --take {side}");
        assert_has(
            &apply(&repo, &[], 1).stdout,
            &["yearly", "weekly", &command],
        );
        assert_eq!(repo.git(&["status", "--porcelain"]), "");
        assert_eq!(repo.read(AGENTS), own);
        apply(&repo, &["secrets", "--take", side], 0);
        assert_eq!(
            repo.read(AGENTS),
            own.replace("yearly", word).replace("Never", "Do not")
        );
        assert_eq!(state(&repo), "secrets applied");
    }
}

#[test]
fn a_removed_section_does_not_come_back_unasked_and_a_heading_can_be_reworded() {
    let repo = offered(KILN);
    apply(&repo, &[], 0);
    let reworded = given("secrets", AGENTS, "1.1.0", FIRST).replace("Security", "Secrets");
    repo.commit_files(&[(LOG, &reworded)]);
    apply(&repo, &[], 0);
    assert_eq!(repo.read(AGENTS), format!("{KILN}\n## Secrets\n\n{FIRST}"));
    repo.commit_files(&[(AGENTS, KILN)]);
    assert_eq!(state(&repo), "secrets applied");
    offer(&repo, "1.2.0", FIRST);
    assert_eq!(state(&repo), "secrets conflict");
}

#[test]
fn only_a_context_file_that_people_write_is_patched() {
    let files = [
        ("CLAUDE.md", "@AGENTS.md\n", "pending"),
        (
            ".cursor/rules/all.mdc",
            "---\nalwaysApply: true\n---\n",
            "pending",
        ),
        ("docs/guide.md", "Named in the config.\n", "pending"),
        ("GEMINI.md", "<!-- Generated by ruler -->\n", "out-of-scope"),
        ("README.md", "# Kiln\n", "out-of-scope"),
        (".codex/agents/a.toml", "name = 'a'\n", "out-of-scope"),
        (".github/workflows/ci.yml", "on: push\n", "out-of-scope"),
    ];
    let repo = offered(KILN);
    repo.write(".github/acs.yml", "files: [docs/guide.md]\n");
    repo.commit_files(&files.map(|(file, text, _)| (file, text)));
    let absent = ["../AGENTS.md", "web/AGENTS.md"].map(|file| (file, "", "out-of-scope"));
    for (file, _, wanted) in files.into_iter().chain(absent) {
        repo.commit_files(&[(LOG, &given("it", file, "1.0.0", FIRST))]);
        assert_eq!(state(&repo), format!("it {wanted}"), "{file}");
        apply(&repo, &[], 0);
    }
    assert_eq!(repo.read("CLAUDE.md"), "@AGENTS.md\n");
    assert_has(&repo.read(AGENTS), &[FIRST]);
}

#[test]
fn a_text_that_would_leave_its_section_is_an_error_of_the_log() {
    for (text, cause) in [
        ("A.\n\n## Other\n", "would end the section"),
        ("```\nopen\n", "leaves a code block"),
        ("\n", "empty text"),
    ] {
        let repo = offered(KILN);
        offer(&repo, "1.0.0", text);
        assert_has(&apply(&repo, &[], 2).stderr, &["deltas.md line", cause]);
    }
    let repo = offered(KILN);
    repo.write(RECORDS, "{");
    assert_has(&apply(&repo, &[], 2).stderr, &[RECORDS]);
}

#[test]
fn a_check_without_a_log_and_a_heading_without_quotes_are_named() {
    let repo = offered(KILN);
    let run = repo.acs(&["patch", "--check"]);
    assert_eq!(run.code, 2);
    assert_has(&run.stderr, &["no delta log", "--deltas"]);
    repo.write(
        LOG,
        repo.read(LOG).replace("\"## Security\"", "## Security"),
    );
    assert_has(&apply(&repo, &[], 2).stderr, &["in quotes"]);
}

#[test]
fn judged_and_given_deltas_share_a_log() {
    let judged = log(&[
        ("reread", "process", "## 1. Read", "0.2.0"),
        ("test", AGENTS, "## Commands", "0.2.0"),
    ]);
    let repo = project(&(judged + &given("secrets", AGENTS, "1.0.0", FIRST)));
    repo.commit_files(&[(AGENTS, KILN)]);
    assert_has(&apply(&repo, &[], 1).stderr, &["needs an answer"]);
    assert_eq!(
        state(&repo),
        "reread pending, test pending, secrets applied"
    );
    assert_eq!(repo.read(CONFIG), stamped("0.1.8", ""));
    repo.commit_removal(CONFIG);
    assert_eq!(
        state(&repo),
        "reread out-of-scope, test pending, secrets applied"
    );
}

#[test]
fn lines_that_both_appended_are_kept_whoever_wins_a_conflict() {
    for (words, side, wanted) in [
        (
            ["tokens", "tokens"],
            None,
            "tokens.\nUse MFA.\nAsk Bob first.\n",
        ),
        (
            ["any tokens", "API tokens"],
            Some("log"),
            "API tokens.\nUse MFA.\nAsk Bob first.\n",
        ),
        (
            ["any tokens", "API tokens"],
            Some("repository"),
            "any tokens.\nAsk Bob first.\nUse MFA.\n",
        ),
    ] {
        let repo = offered(KILN);
        apply(&repo, &[], 0);
        let own = repo.read(AGENTS).replace("at once", "to Ops");
        repo.commit_files(&[(
            AGENTS,
            &(own.replace("tokens", words[0]) + "Ask Bob first.\n"),
        )]);
        offer(
            &repo,
            "1.1.0",
            &(FIRST.replace("tokens", words[1]) + "Use MFA.\n"),
        );
        apply(&repo, &[], i32::from(side.is_some()));
        if let Some(side) = side {
            apply(&repo, &["secrets", "--take", side], 0);
        }
        assert_eq!(repo.read(AGENTS), own.replace("tokens.\n", wanted));
    }
}

#[test]
fn a_version_that_is_overruled_is_not_called_satisfied() {
    let repo = offered(KILN);
    apply(&repo, &[], 0);
    repo.commit_files(&[(AGENTS, &repo.read(AGENTS).replace("monthly", "yearly"))]);
    offer(&repo, "1.1.0", &FIRST.replace("monthly", "weekly"));
    let shown = apply(&repo, &["secrets", "--take", "repository"], 0).stdout;
    assert_has(&shown, &["own words kept"]);
    assert!(!shown.contains("satisfied"), "{shown}");
    apply(&repo, &["--check"], 0);
}

#[test]
fn a_check_fails_for_a_section_that_is_gone_until_it_is_put_back() {
    for left in ["", "\n## Security\n", "\n## Security\n\nAsk Bob.\n"] {
        let repo = offered(KILN);
        apply(&repo, &[], 0);
        repo.commit_files(&[(AGENTS, &format!("{KILN}{left}"))]);
        assert_has(
            &apply(&repo, &["--check"], 1).stdout,
            &["not in the file", "--take log"],
        );
        apply(&repo, &[], 0);
        assert_eq!(repo.read(AGENTS), format!("{KILN}{left}"));
        apply(&repo, &["secrets", "--take", "log"], 0);
        assert_has(&repo.read(AGENTS), &[left, FIRST]);
        apply(&repo, &["--check"], 0);
        offer(&repo, "1.0.0", &FIRST.replace("monthly", "weekly"));
        assert_has(
            &apply(&repo, &["--check"], 1).stdout,
            &["but not its version"],
        );
    }
}

#[test]
fn a_check_fails_for_a_misspelt_file_and_not_for_one_of_another_layout() {
    let repo = offered(KILN);
    apply(&repo, &[], 0);
    let first = repo.read(LOG);
    for (file, code) in [
        ("AGENT.md", 1),
        ("README.md", 1),
        ("GEMINI.md", 0),
        ("web/AGENTS.md", 0),
    ] {
        let second = given("more", file, "1.0.0", FIRST);
        repo.write(LOG, format!("{first}{second}"));
        let shown = apply(&repo, &["--check"], code).stdout;
        assert_eq!(shown.contains("did you mean"), file == "AGENT.md");
        apply(&repo, &[], 0);
        repo.write(LOG, second);
        apply(&repo, &["--check"], 1);
    }
}

#[test]
fn a_copy_that_a_section_does_not_reach_is_named() {
    let repo = offered(KILN);
    repo.commit_files(&[("CLAUDE.md", KILN)]);
    assert_has(
        &apply(&repo, &[], 0).stdout,
        &["its copy", "CLAUDE.md", "acs copies sync"],
    );
}
