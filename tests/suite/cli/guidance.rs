//! A printed step invents no name, loses no guidance unasked, and tells what it leaves false.

use super::hints::command_after;
use crate::support::repo::TestRepo;
use crate::support::shop::{assert_has, project, source};

fn report(repo: &TestRepo) -> String {
    repo.acs(&["check"]).stdout
}

#[track_caller]
fn assert_rewrite_is_first(report: &str) {
    assert!(
        command_after(report, "help: to ").ends_with("--line TEXT"),
        "{report}"
    );
}

#[test]
fn a_list_of_files_gains_only_files_that_exist() {
    let kinds = |more: &str| {
        format!(
            "pub enum Table {{\n    WorkItem,\n    AuditLog,\n    GitHubApp,\n    SyncCursor,\n{more}}}\n"
        )
    };
    let repo = TestRepo::with(&[("src/tables.rs", &kinds(""))]);
    // With one file more, the folder is not what the list mirrors.
    repo.write("schema/shared_types.sql", source("types"));
    let mut text = "The tables of `src/tables.rs`:\n\n".to_owned();
    for name in ["work_item", "audit_log", "github_app", "sync_cursor"] {
        repo.write(&format!("schema/{name}.sql"), source(name));
        text += &format!("- `{name}.sql`\n");
    }
    repo.commit_files(&[("CLAUDE.md", &text)]);
    repo.commit_files(&[("src/tables.rs", &kinds("    StarCount,\n"))]);
    assert_rewrite_is_first(&report(&repo));
    repo.commit_files(&[("schema/star_count.sql", "select 1;\n")]);
    assert_has(&report(&repo), "--add-line '- `star_count.sql`'");
}

#[test]
fn a_bare_name_is_looked_for_among_the_files_of_its_section() {
    let text = "## Parts\n\n- `decay.py` - Scores\n- `association_discovery.py` - Finds links\n- `forgetting.py` - Archives\n";
    let repo = project(
        text,
        &[
            "src/memory/decay.py",
            "src/memory/associations.py",
            "src/memory/forgetting.py",
        ],
    );
    let report = report(&repo);
    assert_has(&report, "of a like name today: src/memory/associations.py");
    assert_rewrite_is_first(&report);
}

#[test]
fn a_line_with_guidance_is_first_to_be_rewritten() {
    for text in [
        "- `src/fax.py` - always pass `--now`\n",
        "- `src/deploy.py` - never edit it\n",
        "```sh\npython src/deploy.py\n```\n",
    ] {
        let repo = project(text, &["src/fax.py", "src/cart.py"]);
        repo.commit_removal("src/fax.py");
        let report = report(&repo);
        assert_rewrite_is_first(&report);
        assert_has(&report, "help: or to delete the line");
    }
}

#[test]
fn a_value_that_came_back_cites_the_commit_that_ended_it() {
    let config = |value: u32| format!("RETRY_AFTER = {value}\n");
    let text = "`RETRY_AFTER` is 1800 in `src/queue.py`.\n";
    let repo = TestRepo::with(&[("CLAUDE.md", text), ("src/queue.py", &config(1800))]);
    let set = |value, title| {
        repo.write("src/queue.py", config(value));
        repo.git(&["commit", "-am", title]);
    };
    set(7200, "Try longer");
    set(1800, "Revert");
    set(300, "Retry sooner");
    repo.commit_files(&[("src/cart.py", &source("cart"))]);
    let report = report(&repo);
    assert_has(&report, "is \"Retry sooner\"");
}

#[test]
fn the_lines_next_to_a_lost_thing_are_listed() {
    let text = "```kotlin\n// src/CopyToTest.kt\nclass CopyToTest {}\n```\n";
    let repo = project(text, &["src/CopyToTest.kt", "src/Main.kt"]);
    repo.commit_rename("src/CopyToTest.kt", "src/BasicTest.kt");
    assert_has(&report(&repo), "CLAUDE.md:3: class CopyToTest");

    let text =
        "The senders are in `src/senders/`:\n\n- `fax-sender` - Sends\n- `cart.py` - Adds up\n";
    let repo = project(text, &["src/senders/a.py", "src/cart.py"]);
    repo.commit_removal("src/senders");
    let report = report(&repo);
    assert_has(&report, "CLAUDE.md:3: - `fax-sender`");
    assert!(!report.contains("CLAUDE.md:4"), "{report}");
}

#[test]
fn a_series_with_another_lost_name_is_first_to_be_rewritten() {
    let text = "Tests are in `test/ksp/`: `options/`, `diagnostic/`, `snapshot/`.\n";
    let files = [
        "test/ksp/options/a.py",
        "test/ksp/diagnostic/b.py",
        "test/ksp/snapshot/c.py",
        "test/ksp/options/snapshot/d.py",
    ];
    let repo = project(text, &files);
    repo.git(&["rm", "-qr", "test/ksp/snapshot"]);
    repo.commit_removal("test/ksp/diagnostic");
    let report = report(&repo);
    assert_has(&report, "no longer in test/ksp/: snapshot/");
    assert_rewrite_is_first(&report);
}

#[test]
fn a_name_from_a_library_is_swapped_in_only_as_the_second_step() {
    let call = |name: &str| format!("export const options = register(new {name}());\n");
    let repo = TestRepo::with(&[
        ("CLAUDE.md", "- Our own converter: `CustomEnumConverter`\n"),
        ("src/convert.ts", "export class CustomEnumConverter {}\n"),
        ("src/json.ts", &call("CustomEnumConverter")),
    ]);
    repo.git(&["rm", "-q", "src/convert.ts"]);
    repo.commit_files(&[("src/json.ts", &call("EnumConverter"))]);
    let report = report(&repo);
    assert_rewrite_is_first(&report);
    assert_has(&report, "--with EnumConverter");
}
