//! What a report prints so that its reader need not search: successors, what they hold, and other mentions.

use super::next_steps::shell;
use crate::support::repo::TestRepo;
use crate::support::shop::{assert_has, project, source};

/// The first command after `words`.
#[track_caller]
pub(super) fn command_after<'r>(report: &'r str, words: &str) -> &'r str {
    assert_has(report, words);
    let rest = &report[report.find(words).unwrap()..];
    rest[rest.find("acs ").unwrap()..].lines().next().unwrap()
}

#[track_caller]
pub(super) fn run(repo: &TestRepo, command: &str) {
    let run = shell(repo.path(), command);
    assert_eq!(run.code, 0, "{command}\n{run:#?}");
}

const FAX: &str = "def send_fax(order):\n    pass\n\ndef fax_status(order):\n    pass\n";

#[test]
fn the_file_that_took_over_the_definitions_is_offered_first() {
    let repo = TestRepo::with(&[
        ("CLAUDE.md", "Always send orders with `src/fax.py`.\n"),
        ("src/fax.py", FAX),
        ("src/post.py", &source("post")),
    ]);
    repo.git(&["rm", "-q", "src/fax.py"]);
    repo.commit_files(&[("src/post.py", &(source("post") + FAX))]);

    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "src/post.py defines send_fax, fax_status");
    let brief = repo.acs(&["check", "--format", "prompt"]).stdout;
    assert_has(&brief, "src/post.py defines send_fax, fax_status");
    // It is a hint for a reader, and no suggestion.
    let findings = repo.findings(&[]);
    let lost = findings.iter().find(|it| it["claim"] == "src/fax.py");
    assert_eq!(lost.unwrap()["suggestions"], serde_json::json!([]));

    run(&repo, command_after(&report, "help: to "));
    assert_eq!(
        repo.read("CLAUDE.md"),
        "Always send orders with `src/post.py`.\n"
    );
}

#[test]
fn a_replacement_that_the_commit_names_goes_before_a_deletion() {
    for (message, option) in [
        ("Replace telex_link.py by the post", "--line TEXT"),
        ("Drop telex_link.py", "--delete-line"),
    ] {
        let text = "- `src/telex_link.py` must always be used for orders\n- Be brief.\n";
        let repo = project(text, &["src/telex_link.py", "src/post.py"]);
        repo.git(&["rm", "-q", "src/telex_link.py"]);
        repo.commit(message);
        let report = repo.acs(&["check"]).stdout;
        assert!(
            command_after(&report, "help: to ").ends_with(option),
            "{report}"
        );
    }
}

#[test]
fn what_the_commit_made_of_a_caller_is_shown() {
    let caller = |module: &str| format!("from shop.senders.{module} import deliver\n");
    let repo = project("Always use `src/telex_link.py`.\n", &["src/telex_link.py"]);
    repo.commit_files(&[("src/main.py", &caller("telex_link"))]);
    repo.git(&["rm", "-q", "src/telex_link.py"]);
    repo.commit_files(&[("src/main.py", &caller("post"))]);
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "- from shop.senders.telex_link import deliver");
    assert_has(&report, "+ from shop.senders.post import deliver");
}

#[test]
fn a_successor_of_which_the_sentence_is_false_asks_for_a_new_line() {
    let jobs: String = (0..6)
        .map(|job| format!("  build_number_{job}: run the step {job} of the release\n"))
        .collect();
    let workflow = |trigger: &str| format!("name: Release\non: {trigger}\njobs:\n{jobs}");
    let repo = TestRepo::with(&[
        (
            "CLAUDE.md",
            "Never start `ci/signed.yml` by hand: it runs on `published`.\n",
        ),
        ("ci/signed.yml", &workflow("published")),
        ("ci/release.yml", "name: Release\n"),
    ]);
    repo.git(&["rm", "-q", "ci/signed.yml"]);
    repo.commit_files(&[("ci/release.yml", &workflow("push"))]);
    let report = repo.acs(&["check"]).stdout;
    assert_has(
        &report,
        "about ci/release.yml: begins name: Release ⏎ on: push",
    );
    assert_has(&report, "what is not in ci/release.yml: published");
    assert!(
        command_after(&report, "help: to ").ends_with("--line TEXT"),
        "{report}"
    );
}

#[test]
fn a_lost_script_comes_with_what_the_others_run() {
    let scripts = r#"{"scripts": {"build": "vite build && tsx copy.ts", "test": "vitest"}}"#;
    let text = "```sh\nnpm run copy\n```\n";
    let repo = TestRepo::with(&[("CLAUDE.md", text), ("package.json", scripts)]);
    assert_has(
        &repo.acs(&["check"]).stdout,
        "build: vite build && tsx copy.ts",
    );
}

#[test]
fn a_true_command_in_a_chain_is_not_deleted_with_a_false_one() {
    let text = "1. Edit.\n2. `make build && make test`\n";
    let repo = TestRepo::with(&[("CLAUDE.md", text), ("Makefile", "build:\n\tcc shop.c\n")]);
    let report = repo.acs(&["check"]).stdout;
    assert!(
        command_after(&report, "help: to ").ends_with("TEXT"),
        "{report}"
    );
}

const MENTIONS: &str = "Always read `conf/shop.ini` first.\n\n\
    ```sh\nshop --dry-run\nshop file:conf/shop.ini\n```\n\n\
    The file conf/shop.ini was removed from the image.\n";

#[test]
fn another_mention_can_be_mended_before_or_after_its_finding() {
    let repo = project(MENTIONS, &["conf/shop.ini", "conf/main.py"]);
    repo.commit_removal("conf/shop.ini");
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "CLAUDE.md:5: shop file:conf/shop.ini");
    assert!(!report.contains("CLAUDE.md:8"), "{report}");
    assert_eq!(repo.false_claims().len(), 1);
    let brief = repo.acs(&["check", "--format", "prompt"]).stdout;
    assert_has(&brief, "Also named at `CLAUDE.md:5`");

    let own = command_after(&report, "help: to ");
    let other = command_after(&report, "name it too");
    for commands in [[own, other, other], [other, own, other]] {
        repo.git(&["restore", "."]);
        for command in commands {
            run(&repo, command);
        }
        let left =
            "```sh\nshop --dry-run\n```\n\nThe file conf/shop.ini was removed from the image.\n";
        assert_eq!(repo.read("CLAUDE.md"), left);
    }
}

#[test]
fn a_fix_tells_of_the_mentions_that_it_leaves() {
    let repo = project(MENTIONS, &["conf/shop.ini"]);
    repo.commit_rename("conf/shop.ini", "conf/store.ini");
    let report = repo.acs(&["fix"]).stdout;
    run(&repo, command_after(&report, "name it too"));
    assert_has(&repo.read("CLAUDE.md"), "shop file:conf/store.ini");
}

#[test]
fn advice_on_the_same_words_does_not_stop_a_command() {
    let repo = TestRepo::with(&[
        ("CLAUDE.md", "- Go 1.25\n"),
        ("AGENTS.md", "- Go 1.22\n"),
        ("go.mod", "module shop\n\ngo 1.25\n"),
    ]);
    assert_has(&repo.acs(&["check"]).stdout, "[divergence]");
    run(&repo, "acs accept AGENTS.md:1:1.22");
    assert_eq!(repo.read("AGENTS.md"), "- Go 1.25\n");
}

#[test]
fn a_mention_is_found_after_its_line_and_its_neighbours_have_changed() {
    let text = "Always read `conf/shop.ini` first.\n\n\
        ```sh\nshop --dry-run\nshop --fast --loud file:conf/shop.ini\n```\n";
    let repo = project(text, &["conf/shop.ini", "conf/main.py"]);
    repo.commit_removal("conf/shop.ini");
    let report = repo.acs(&["check"]).stdout;
    let command = command_after(&report, "name it too");
    repo.write(
        "CLAUDE.md",
        "```sh\nshop -n\nshop --fast file:conf/shop.ini\n```\n",
    );
    run(&repo, command);
    assert_eq!(repo.read("CLAUDE.md"), "```sh\nshop -n\n```\n");

    let other = "```sh\nshop -n\ncp backup.ini file:conf/shop.ini\n```\n";
    repo.write("CLAUDE.md", other);
    assert_has(
        &shell(repo.path(), command).stderr,
        "lines that still have conf/shop.ini: 3",
    );
    assert_eq!(repo.read("CLAUDE.md"), other);
}

#[test]
fn a_like_line_elsewhere_in_the_file_is_not_what_a_line_became() {
    let repo = project("Always use `src/telex_link.py`.\n", &["src/telex_link.py"]);
    let (import, rest) = ("from shop.senders.", "import os\nimport re\nimport sys\n");
    repo.commit_files(&[(
        "src/main.py",
        &format!("{import}telex_link import deliver\n{rest}"),
    )]);
    repo.git(&["rm", "-q", "src/telex_link.py"]);
    repo.commit_files(&[(
        "src/main.py",
        &format!("{rest}{import}audit import deliver\n"),
    )]);
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "src/telex_link.py");
    assert!(!report.contains("before and after"), "{report}");
}

#[test]
fn a_swap_that_would_double_an_entry_is_not_offered() {
    let text = "- `post.py`: always use it for letters\n- `fax.py`: always use it for orders\n\n\
        ```mermaid\ngraph TD\n  A[post.py]\n  B[fax.py]\n```\n";
    let repo = TestRepo::with(&[
        ("CLAUDE.md", text),
        ("fax.py", FAX),
        ("post.py", &source("post")),
    ]);
    repo.git(&["rm", "-q", "fax.py"]);
    repo.commit_files(&[("post.py", &(source("post") + FAX))]);
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "to rewrite the line");
    assert!(!report.contains("--with post.py"), "{report}");
    assert!(!report.contains("--delete-block"), "{report}");
}

#[test]
fn dismissal_comes_first_only_for_what_an_open_task_is_to_make() {
    let repo = project("Always read `src/llm/prompts.ts`.\n", &["src/llm/model.ts"]);
    repo.commit_files(&[(".gitignore", "cache/prompts.ts\n")]);
    let report = repo.acs(&["check"]).stdout;
    assert_has(
        &report,
        "ignored by git: no, but .gitignore has cache/prompts.ts",
    );
    assert!(
        command_after(&report, "help: ").ends_with("--line TEXT"),
        "{report}"
    );
    repo.commit_files(&[("ROADMAP.md", "- [ ] Write `llm/prompts.ts`\n")]);
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "an open task names it, at ROADMAP.md:1");
    let first = command_after(&report, "help: ");
    assert!(first.starts_with("acs ignore "), "{report}");
    assert_has(
        &shell(repo.path(), first).stdout,
        ".github/acs.yml: written",
    );
}

#[test]
fn a_section_on_generated_files_does_not_own_the_others() {
    let text = "# Shop\n\n## Auto-generated Files — DO NOT EDIT\n\n- The schema\n\n\
        ## Code\n\nTotals are in `src/cart.py`.\n";
    let repo = project(text, &["src/cart.py"]);
    repo.commit_rename("src/cart.py", "src/basket.py");
    run(&repo, "acs fix");
    assert_eq!(repo.read("CLAUDE.md"), text.replace("cart", "basket"));
}
