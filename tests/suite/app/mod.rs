//! The GitHub App, through the real binary and the fake GitHub.

mod bounds;
mod clients;
mod commands;
mod config;
mod decisions;
mod doctor;
mod durability;
mod ignoring;
mod intake;
mod lag;
mod lifecycle;
mod load;
mod manners;
mod other_servers;
mod outages;
mod own_edits;
pub mod pages;
mod pull_requests;
mod quirks;
mod replies;
mod safety;
mod storage;
mod story;
mod sweeps;
mod tracking_issue;
mod transcript;
mod whole;

use serde_json::Value;

use crate::support::driver::Scene;
use crate::support::github::{Change, Repo, Write};

const CONTEXT: &str = "# Shop\n\nA small billing service.\n\n## Layout\n\n\
    Invoices are built in `src/invoice.py`.\n\nTaxes are computed in `src/tax.py`.\n";
const INVOICE: &str = "def invoice(order):\n    return sum(line.price for line in order.lines)\n";
const TAX: &str = "RATE = 0.2\n\n\ndef tax(amount):\n    return round(amount * RATE, 2)\n";
const RENAME_INVOICE: &[Change] = &[Change::Rename("src/invoice.py", "src/bill.py")];
const RENAME_TAX: &[Change] = &[Change::Rename("src/tax.py", "src/vat.py")];

const CHECK: &[Write] = &[Write::CheckRun];
const CHECK_AND_COMMENT: &[Write] = &[Write::CheckRun, Write::Comment];
const REPLY: &[Write] = &[Write::Reaction, Write::Comment];
/// A refresh pull request, and the check that it gets like any other.
const REFRESH: &[Write] = &[Write::Commit, Write::Branch, Write::Pull, Write::CheckRun];

/// A repository whose instructions are true.
fn healthy(scene: &Scene, name: &str) -> Repo {
    let files = [
        ("CLAUDE.md", CONTEXT),
        ("src/invoice.py", INVOICE),
        ("src/tax.py", TAX),
    ];
    scene.github.repo(name, &files)
}

/// One whose line 7 names a file that has been renamed. No event is queued.
fn drifted(scene: &Scene, name: &str) -> Repo {
    let repo = healthy(scene, name);
    repo.quietly(|| repo.push_changes("main", RENAME_INVOICE));
    repo
}

/// A pull request that renames a file which the instructions name.
fn breaking_pull(repo: &Repo) -> u64 {
    repo.push_changes("rename", RENAME_INVOICE);
    repo.open_pull("rename")
}

/// The number and the branch of the App's one open pull request.
fn open_refresh(repo: &Repo) -> (u64, String) {
    let mut open = repo.bot_pulls();
    open.retain(|pull| pull["state"] == "open");
    assert_eq!(open.len(), 1, "{open:#?}");
    (
        open[0]["number"].as_u64().unwrap(),
        text(&open[0]["head"]["ref"]).to_owned(),
    )
}

fn text(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is no text"))
}

/// The App's only comment in a conversation.
fn only_comment(repo: &Repo, number: u64) -> String {
    let mut comments = repo.bot_comments(number);
    assert_eq!(comments.len(), 1, "{comments:#?}");
    comments.remove(0)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
