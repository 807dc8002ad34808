//! What a report tells of the sequel of a loss: in the commit, in other files, and in the rest of the text.

use crate::support::repo::TestRepo;
use crate::support::shop::assert_has;

/// A repository whose last commit removes `gone` and writes `after`.
fn changed(before: &[(&str, &str)], gone: &[&str], after: &[(&str, &str)]) -> TestRepo {
    let repo = TestRepo::with(before);
    for file in gone {
        repo.git(&["rm", "-q", file]);
    }
    for (file, text) in after {
        repo.write(file, text);
    }
    repo.git(&["add", "."]);
    repo.git(&["commit", "-m", "Rework the shop"]);
    repo
}

fn report(before: &[(&str, &str)], gone: &[&str], after: &[(&str, &str)]) -> String {
    changed(before, gone, after).acs(&["check"]).stdout
}

#[test]
fn a_rewritten_passage_and_a_file_of_another_kind_are_shown() {
    let report = report(
        &[
            ("CLAUDE.md", "- Ship a release with `tools/publish.sh`\n"),
            (
                "README.md",
                "# Shop\n\nFor a release, run tools/publish.sh by hand.\n",
            ),
            (".claude/notes/ship.md", "Then call publish.sh again.\n"),
            ("tools/publish.sh", "echo up\n"),
            ("tools/lint.sh", "echo lint\n"),
        ],
        &["tools/publish.sh"],
        &[
            (
                "README.md",
                "# Shop\n\nPush a tag.\nThe publish workflow then makes the release.\n",
            ),
            (".github/workflows/publish-tag.yml", "name: Publish\n"),
        ],
    );
    assert_has(&report, "+ The publish workflow then makes the release.");
    assert_has(
        &report,
        "of a like name elsewhere: .github/workflows/publish-tag.yml",
    );
    assert_has(&report, "name it too: .claude/notes/ship.md:1: Then call");
}

#[test]
fn a_licence_makes_no_successor() {
    let licence = "\"\"\"\nLicensed under the Shop Licence, version two.\nYou may not use this file except in compliance.\nUnless required by law, it comes as it is.\n\"\"\"\n";
    let report = report(
        &[
            ("CLAUDE.md", "- `shop/stamp.py` has the number\n"),
            ("shop/stamp.py", &format!("{licence}n = 1\n")),
            ("shop/cart.py", &format!("{licence}c = 2\n")),
        ],
        &["shop/stamp.py"],
        &[("STAMP", "1\n")],
    );
    assert!(!report.contains("of its lines"), "{report}");
    assert_has(&report, "of a like name elsewhere: STAMP");
}

#[test]
fn a_renamed_command_loses_a_prefix_that_it_does_not_have() {
    let report = report(
        &[
            ("CLAUDE.md", "Start with `/shop:plan` today.\n"),
            (".claude/commands/plan.md", "Plan the work.\n"),
        ],
        &[".claude/commands/plan.md"],
        &[(".claude/commands/make-plan.md", "Plan the work.\n")],
    );
    assert_has(&report, "--line 'Start with `/make-plan` today.'");
    assert!(!report.contains("perhaps"), "{report}");
}

#[test]
fn code_that_still_names_a_lost_file_is_shown() {
    let report = report(
        &[
            ("CLAUDE.md", "The fallback is `img/plain_cover.png`.\n"),
            ("img/plain_cover.png", "png"),
            ("src/view.js", "show(cover || 'plain_cover.png');\n"),
        ],
        &["img/plain_cover.png"],
        &[("img/plain_cover.webp", "other")],
    );
    assert_has(&report, "the code still has the old name: src/view.js:1:");
}

#[test]
fn names_that_went_along_get_their_likes() {
    let report = report(
        &[
            (
                "CLAUDE.md",
                "Run `tools/upload.sh`.\n\nIt needs `SHOP_PORTAL_TOKEN`.\n",
            ),
            ("tools/upload.sh", "echo up\n"),
            ("tools/lint.sh", "echo lint\n"),
        ],
        &["tools/upload.sh"],
        &[(
            "tools/send.py",
            "a = env.STORE_PORTAL_TOKEN\nb = env.STORE_PORTAL_USER\n",
        )],
    );
    assert_has(&report, "names like those today, in tools/send.py:");
    assert_has(&report, "b = env.STORE_PORTAL_USER");
}

#[test]
fn a_module_is_shown_as_other_pages_call_its_successor() {
    let before = "Run `python -m speed.run` to time the shop.\n";
    let report = report(
        &[
            (
                "CLAUDE.md",
                "Check the accuracy:\n\n```sh\npython -m speed.run\n```\n",
            ),
            ("README.md", before),
            ("speed/__init__.py", ""),
            ("speed/run.py", "print(1)\n"),
        ],
        &["speed/run.py"],
        &[
            ("README.md", &before.replace("speed.run", "bench.start")),
            ("docs/bench.md", "python -m bench.start --mode accuracy\n"),
            ("bench/start.py", "import sys\n"),
        ],
    );
    assert_has(
        &report,
        "docs/bench.md:1: python -m bench.start --mode accuracy",
    );
}

#[test]
fn a_diagram_gets_its_corner_in_any_style() {
    for (tee, corner) in [("|--", "`--"), ("+--", "\\--"), ("┣━━", "┗━━")] {
        let tree = |entries: &str| format!("```\nsrc/\n{tee} cart.py\n{entries}```\n");
        let text = tree(&format!("{tee} bill.py\n{corner} stamp.py\n"));
        let repo = TestRepo::with(&[
            ("CLAUDE.md", &text),
            ("src/cart.py", "a\n"),
            ("src/bill.py", "b\n"),
            ("src/stamp.py", "c\n"),
        ]);
        repo.commit_removal("src/stamp.py");
        repo.acs(&["accept", "CLAUDE.md:5", "--delete-line"]);
        assert_eq!(repo.read("CLAUDE.md"), tree(&format!("{corner} bill.py\n")));
    }
}

#[test]
fn a_member_that_is_added_under_a_condition_is_not_simply_dropped() {
    let table = |names: &str| format!("ENCODERS = [{names}]\n");
    let report = report(
        &[
            (
                "CLAUDE.md",
                "Encoders: `jpeg`, `heic`, `avif`, `jxl`, `webp`.\n",
            ),
            (
                "src/encode.py",
                &table("'jpeg', 'heic', 'avif', 'jxl', 'webp'"),
            ),
        ],
        &[],
        &[(
            "src/encode.py",
            &(table("'jpeg', 'heic', 'avif', 'tiff', 'webp'")
                + "if extra:\n    ENCODERS.append(Format.jxl)\n"),
        )],
    );
    assert_has(
        &report,
        "may still be a member, by src/encode.py:3: if extra:",
    );
}

#[test]
fn an_empty_command_is_followed_by_its_longer_name() {
    let report = report(
        &[
            ("CLAUDE.md", "End with `/review` today.\n"),
            (".claude/commands/review.md", ""),
        ],
        &[".claude/commands/review.md"],
        &[(".claude/commands/code-review.md", "")],
    );
    assert_has(&report, "perhaps code-review");
}

#[test]
fn a_glob_keeps_its_end_under_a_folder_of_a_like_name() {
    let repo = TestRepo::with(&[
        (
            ".claude/rules/tests.md",
            "---\npaths:\n  - \"apps/**/tests/**/*.py\"\n---\nUse fakes.\n",
        ),
        ("app/cart/tests/test_cart.py", "a\n"),
        ("tools/tests/test_lint.py", "b\n"),
    ]);
    assert_has(
        &repo.acs(&["check"]).stdout,
        "--with 'app/**/tests/**/*.py'",
    );
}

#[test]
fn a_list_is_not_extended_from_a_type_that_its_line_does_not_name() {
    let source = |more: &str| {
        format!(
            "pub enum PayError {{\n    Declined,\n    Expired,\n    Blocked,\n    Offline,\n{more}}}\n\n\
        pub enum PayErrorKind {{\n    Soft,\n    Hard,\n}}\n"
        )
    };
    let before = source("").split("\n\n").next().unwrap().to_owned();
    let report = report(
        &[
            (
                "CLAUDE.md",
                "- `PayErrorKind`: `Declined`, `Expired`, `Blocked`, `Offline`\n",
            ),
            ("src/pay.rs", &before),
        ],
        &[],
        &[("src/pay.rs", &source("    Stolen,\n"))],
    );
    assert_has(&report, "these are the members of PayErrorKind: Soft");
    assert_has(&report, "help: to rewrite the line");
}

#[test]
fn a_replacement_that_the_check_would_not_confirm_is_withdrawn() {
    let repo = TestRepo::with(&[
        (
            ".claude/rules/pages.md",
            "---\npaths:\n  - \"pages/**/*.vue\"\n---\nBe brief.\n",
        ),
        ("web/{en,de}/home.vue", "a\n"),
        ("src/main.py", "b\n"),
    ]);
    let report = repo.acs(&["check"]).stdout;
    assert_has(
        &report,
        "not offered, since it would be false here too: web/{en,de}/",
    );
    assert!(!report.contains("--with 'web/"), "{report}");
}
