//! No printed command takes lines that nothing has shown to be false.

use super::hints::{command_after, run};
use super::steps::assert_finished;
use crate::support::repo::TestRepo;
use crate::support::shop::{assert_has, project};

const FILES: [&str; 4] = ["src/cart.py", "src/tax.py", "src/main.py", "src/old/fax.py"];

#[test]
fn lines_below_a_sentence_that_only_uses_the_thing_are_never_offered() {
    for text in [
        "Always list a sender in `src/old/fax.py`:\n\n- by its name\n- in order\n",
        "1. Summary: `src/old/fax.py`\n   - Orders are paid first\n   - Nothing is sent twice\n",
        "- `src/old/fax.py` - always sends\n  - Totals are in `src/cart.py`\n",
        "# Shop\n\n## `src/old/fax.py`\n\nIt sends.\n\nTotals are in `src/cart.py`.\n",
    ] {
        let repo = project(text, &FILES);
        repo.commit_removal("src/old");
        let report = repo.acs(&["check"]).stdout;
        assert!(
            command_after(&report, "help: to ").ends_with("TEXT"),
            "{report}"
        );
        assert!(!report.contains("to delete the"), "{report}");
    }
}

#[test]
fn a_sample_loses_only_the_statements_that_need_the_name() {
    let post = "export function sendPost() {}\nexport const rate = 1;\n";
    for (sample, left) in [
        (
            "sendByFax(order);\nsendPost(order);\n",
            Some("```ts\nsendPost(order);\n```\n"),
        ),
        ("const job = sendByFax(order);\njob.wait();\n", Some("")),
        (
            "const job = sendByFax(order);\nsendPost(order);\njob.wait();\n",
            None,
        ),
    ] {
        let text = format!(
            "Always call `sendByFax` for each paid order.\n\nBe brief.\n\n```ts\n{sample}```\n"
        );
        let both = format!("{post}export function sendByFax() {{}}\n");
        let repo = TestRepo::with(&[("CLAUDE.md", &text), ("src/send.ts", &both)]);
        repo.commit_files(&[("src/send.ts", post)]);
        let report = repo.acs(&["check"]).stdout;
        let mut commands = report.lines().filter(|it| it.contains("acs accept"));
        let command = commands.find(|it| it.contains("CLAUDE.md:6"));
        let command = command_after(command.expect(&report), "to ");
        match left {
            None => assert!(command.ends_with("TEXT"), "{report}"),
            Some(left) => {
                run(&repo, command);
                let after =
                    format!("Always call `sendByFax` for each paid order.\n\nBe brief.\n\n{left}");
                assert_eq!(repo.read("CLAUDE.md").trim_end(), after.trim_end());
            }
        }
    }
}

#[test]
fn a_move_to_a_place_that_is_drawn_already_is_no_deletion_in_disguise() {
    let text = |old: &str| {
        format!("```\nsrc/\n├── cart.py\n├── fax.py  # A stub\n├── tax.py\n{old}└── main.py\n```\n")
    };
    let before =
        text("├── old/\n│   └── fax.py  # Sends\n").replace("│   └", "│   ├── a.py\n│   └");
    let repo = project(&before, &[&FILES[..], &["src/old/a.py"]].concat());
    repo.commit_rename("src/old/fax.py", "src/fax.py");
    let report = repo.acs(&["check"]).stdout;
    assert!(!report.contains("--move"), "{report}");
    assert_has(&report, "CLAUDE.md:4: ├── fax.py");
    let moved = repo.acs(&["accept", "CLAUDE.md:8", "--move"]);
    assert_has(&moved.stderr, "has that place on line 4 already");
    assert_finished(&repo, "CLAUDE.md", &text("├── old/\n│   └── a.py\n"));
}

#[test]
fn a_sentence_that_does_more_than_point_is_first_to_be_rewritten() {
    for text in [
        "- Always send with `src/old/fax.py`、pack with care\n",
        "Always pass `--now` to `src/old/fax.py`.\n",
        "[The sender](src/old/fax.py) shows why we always test first.\n",
        "Always check `src/old/fax.py` against the order before you ship.\n",
    ] {
        let repo = project(text, &FILES);
        repo.commit_removal("src/old");
        let report = repo.acs(&["check"]).stdout;
        assert_has(&report, "help: to rewrite the line");
        assert_has(&report, "help: or to delete the line");
    }
}

#[test]
fn a_link_can_lose_only_its_anchor() {
    let repo = project("Read [it](GUIDE.md#speed) first.\n", &FILES);
    repo.commit_files(&[("GUIDE.md", "# Guide\n\n## Layers\n")]);
    run(
        &repo,
        command_after(&repo.acs(&["check"]).stdout, "help: or to "),
    );
    assert_eq!(repo.read("CLAUDE.md"), "Read [it](GUIDE.md) first.\n");
}
