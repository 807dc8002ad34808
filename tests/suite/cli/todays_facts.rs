//! What a report quotes of today's repository, for whoever has to write the true line.

use crate::support::repo::TestRepo;
use crate::support::shop::assert_has;

/// The report once a commit has written `after` over `before`.
fn report(before: &[(&str, &str)], after: &[(&str, &str)]) -> String {
    let repo = TestRepo::with(before);
    for (file, text) in after {
        repo.write(file, text);
    }
    repo.git(&["add", "."]);
    repo.git(&["commit", "-m", "Change"]);
    repo.acs(&["check"]).stdout
}

fn first_help(report: &str) -> &str {
    let mut lines = report.lines();
    lines.find(|it| it.contains("= help: ")).expect(report)
}

#[test]
fn an_heir_is_quoted_with_what_still_holds() {
    let report = report(
        &[
            ("CLAUDE.md", "- `send_order()` gives up after 250ms\n"),
            ("src/mail.py", "def send_order():\n    pass\n"),
        ],
        &[(
            "src/mail.py",
            "# Waits 250ms.\ndef send_order_once(order):\n    pass\n\ndef send_order_again(order):\n    pass\n",
        )],
    );
    assert_has(&report, "today's definition, at src/mail.py:2:");
    assert_has(&report, "250ms at src/mail.py:1: # Waits 250ms.");
}

#[test]
fn a_command_on_the_line_is_shown_with_its_script() {
    let report = report(
        &[
            ("CLAUDE.md", "- `npm run check` - runs `tools/check.js`\n"),
            (
                "package.json",
                r#"{"scripts": {"check": "node tools/check.js"}}"#,
            ),
            ("tools/check.js", "check();\n"),
        ],
        &[
            ("CLAUDE.md", "- `npm run check` - runs `tools/lint.js`\n"),
            ("package.json", r#"{"scripts": {"check": "tsc --noEmit"}}"#),
        ],
    );
    assert_has(&report, "runs today, in package.json: check: tsc --noEmit");
}

#[test]
fn a_value_is_shown_with_its_comment() {
    let report = report(
        &[
            (
                "CLAUDE.md",
                "`MAX_POOL_SIZE` is 64, so split a batch into 64 parts.\n",
            ),
            ("src/pool.py", "MAX_POOL_SIZE = 64\n"),
        ],
        &[("src/pool.py", "# For each worker.\nMAX_POOL_SIZE = 16\n")],
    );
    assert_has(&report, "today's setting, at src/pool.py:2:");
    assert_has(&report, "# For each worker.");
    assert_has(&report, "or to rewrite the line");
}

#[test]
fn a_lost_folder_is_shown_with_those_that_came_as_it_went() {
    let repo = TestRepo::with(&[
        ("CLAUDE.md", "Always register tools in `pkg/toolsets/`.\n"),
        ("pkg/toolsets/sets.go", "package toolsets\n"),
        ("pkg/log/log.go", "package log\n"),
    ]);
    repo.git(&["rm", "-r", "pkg/toolsets"]);
    repo.commit_files(&[("pkg/inventory/builder.go", "func Build() {}\n")]);
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "that commit made pkg/inventory/: builder.go");
    assert!(!report.contains("made pkg/log"), "{report}");
}

#[test]
fn a_denial_is_shown_with_what_came_and_with_the_plans_below_it() {
    let report = report(
        &[
            (
                "CLAUDE.md",
                "# Shop\n\nNo tests yet.\n\nThey will mirror the source.\n",
            ),
            ("src/cart.py", "total = 0\n"),
        ],
        &[("tests/test_cart.py", "def test_total():\n    pass\n")],
    );
    assert_has(&report, "about tests/: test_cart.py");
    assert_has(&report, "still a plan, at CLAUDE.md:5: They will mirror");
    assert_has(first_help(&report), "--line TEXT");
}

#[test]
fn a_limit_of_nought_is_not_written_unread() {
    let report = report(
        &[
            ("CLAUDE.md", "A pool fails above `MAX_POOL_SIZE` (64).\n"),
            ("src/pool.py", "MAX_POOL_SIZE = 64\n"),
        ],
        &[("src/pool.py", "MAX_POOL_SIZE = 0\n")],
    );
    assert_has(&report, "may turn the setting off");
    assert_has(first_help(&report), "--line TEXT");
}
