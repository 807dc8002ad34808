//! A report shows all that took a thing's place, and all that went along with it.

use super::hints::{command_after, run};
use super::steps::assert_finished;
use crate::support::repo::TestRepo;
use crate::support::shop::{assert_has, project, source};

#[test]
fn a_file_of_a_like_name_that_its_commit_added_goes_before_a_deletion() {
    let repo = project(
        "Always start with `scripts/seed_shop.sh`.\n",
        &["scripts/seed_shop.sh"],
    );
    repo.git(&["rm", "-q", "scripts/seed_shop.sh"]);
    repo.commit_files(&[("src/shop/tools/seed.py", "def fill_tables():\n    pass\n")]);
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "with a like name: src/shop/tools/seed.py");
    assert!(
        command_after(&report, "help: to ").ends_with("--with TEXT"),
        "{report}"
    );
}

#[test]
fn a_folder_that_became_two_is_shown_both() {
    let repo = project(
        "Always read test/receipts first.\n",
        &["test/receipts/a.txt", "test/b.py"],
    );
    repo.write("harness-v4/receipts/c.txt", source("other"));
    repo.git(&["add", "."]);
    repo.commit_rename("test/receipts/a.txt", "harness-v3/receipts/a.txt");
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "that commit also made: harness-v4/receipts");
    assert_finished(
        &repo,
        "CLAUDE.md",
        "Always read harness-v*/receipts first.\n",
    );
}

#[test]
fn the_rest_of_a_moved_folder_is_listed_with_its_new_place() {
    let text = "- `relay/src/log.py`\n\nBe brief.\n\n- `relay/src/bot.py`\n- `relay/src/cron.py`\n";
    let repo = project(text, &["relay/src/log.py"]);
    repo.commit_rename("relay/src/log.py", "chat-relay/src/log.py");
    repo.commit_files(&[("chat-relay/src/bot.py", &source("bot"))]);
    let report = repo.acs(&["check"]).stdout;
    run(&repo, command_after(&report, "CLAUDE.md:5: "));
    assert_has(&repo.read("CLAUDE.md"), "- `chat-relay/src/bot.py`\n");
    assert!(
        command_after(&report, "CLAUDE.md:6: ").ends_with("TEXT"),
        "{report}"
    );
}

#[test]
fn a_program_that_became_a_subcommand_is_called_as_the_readme_does() {
    let manifest = |name: &str| {
        format!("[project]\nname = \"shop\"\n\n[project.scripts]\n{name} = \"shop.{name}:app\"\n")
    };
    let text = "Always run `uv run pricegen all`.\n";
    let repo = TestRepo::with(&[
        ("CLAUDE.md", text),
        ("pyproject.toml", &manifest("pricegen")),
    ]);
    repo.commit_files(&[
        ("pyproject.toml", &manifest("shop")),
        ("README.md", "Run `shop pricegen`.\n"),
    ]);
    assert_finished(
        &repo,
        "CLAUDE.md",
        &text.replace("run price", "run shop price"),
    );
}

#[test]
fn a_mended_list_lacks_no_member_that_is_also_a_word() {
    let text =
        |more: &str| format!("Keep it short. The locales in `i18n.js`: `en`, `de`, `fr`{more}.\n");
    let code = |more: &str| format!("export const locales = ['en', 'de', 'fr'{more}];\n");
    let repo = TestRepo::with(&[("CLAUDE.md", &text("")), ("i18n.js", &code(""))]);
    repo.commit_files(&[("i18n.js", &code(", 'es', 'it'"))]);
    assert_finished(&repo, "CLAUDE.md", &text(", `es`, `it`"));
}

#[test]
fn a_complete_table_lacks_no_row_for_what_another_column_names() {
    let repo = TestRepo::empty();
    let mut text =
        "The types in `src/data/`, from `src/services/`:\n\n| Type | Service |\n|---|---|\n"
            .to_owned();
    for (data, service) in [
        ("Order", "Cart"),
        ("Receipt", "Billing"),
        ("Parcel", "Shipping"),
    ] {
        repo.write(&format!("src/data/{data}.py"), source(data));
        repo.write(&format!("src/services/{service}.py"), source(service));
        text += &format!("| `{data}` | `{service}` |\n");
    }
    repo.commit_files(&[("CLAUDE.md", &text)]);
    repo.commit_files(&[("src/services/Refund.py", &source("refund"))]);
    assert_eq!(repo.false_claims(), [""; 0]);
    repo.commit_files(&[("src/data/Credit.py", &source("credit"))]);
    assert_ne!(repo.false_claims(), [""; 0]);
}

#[test]
fn the_line_that_says_what_writes_a_path_is_quoted_and_kept() {
    let text = "Always read `docs/audit/summary.md`.\n\nThe audit generates `docs/audit/`.\n";
    let repo = project(text, &["docs/audit/summary.md", "docs/guide.md"]);
    repo.commit_removal("docs/audit");
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "a workflow writes it, says CLAUDE.md:3");
    assert!(!report.contains("accept CLAUDE.md:3"), "{report}");
}

#[test]
fn a_file_whose_name_is_spelt_anew_is_suggested() {
    let text = "Always read `src/priceList.py`.\n";
    let repo = project(text, &["src/priceList.py"]);
    repo.git(&["rm", "-q", "src/priceList.py"]);
    repo.commit_files(&[("src/price_list.py", "def other():\n    pass\n")]);
    assert_finished(&repo, "CLAUDE.md", &text.replace("priceList", "price_list"));
}

#[test]
fn a_rule_follows_the_files_of_its_extension() {
    let rule = |glob: &str| format!("---\npaths:\n  - \"{glob}\"\n---\n\nBe brief.\n");
    let repo = project("Be kind.\n", &["app/api/Cart.cs", "app/Tax.cs"]);
    let file = ".claude/rules/csharp.md";
    repo.commit_files(&[(file, &rule("src/**/*.cs"))]);
    assert_finished(&repo, file, &rule("app/**/*.cs"));
}

#[test]
fn a_task_that_another_runner_took_over_is_not_first_deleted() {
    let text = "Always run `make bundle`.\n";
    let repo = TestRepo::with(&[("CLAUDE.md", text), ("Makefile", "bundle:\n\tvite\nall:\n")]);
    repo.commit_files(&[
        ("Makefile", "all:\n"),
        ("package.json", r#"{"scripts": {"bundle": "vite build"}}"#),
    ]);
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "has it today, in package.json: bundle: vite build");
    assert_has(&report, "help: to rewrite the line");
}

#[test]
fn a_script_that_never_was_is_first_replaced_where_another_has_a_word_of_it() {
    let scripts = r#"{"scripts": {"build:client": "vite build", "test": "vitest"}}"#;
    let text = "```sh\nnpm run build:frontend\n```\n";
    let repo = TestRepo::with(&[("CLAUDE.md", text), ("package.json", scripts)]);
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "help: to replace the claim");
}
