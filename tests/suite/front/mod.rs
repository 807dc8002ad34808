//! The main commands, their formats, and the advisory checks.

mod action;
mod checkouts;
mod coverage;
mod fix;
mod formats;
mod lints;
mod spellings;
mod sync;
mod terminal;

use serde_json::Value;

use crate::support::repo::TestRepo;

/// Long enough, and with every section, so that no lint has anything to say. Line 7 names `src/cart.py`.
fn guide() -> String {
    let rules: String = (1..=22)
        .map(|number| format!("- Rounding rule {number} is settled with the accountant.\n"))
        .collect();
    format!(
        "# Guide\n\nShop sells tea by the gram.\n\n## Architecture\n\n\
         Totals are computed in `src/cart.py`.\nPrices never leave the server.\nOrders are immutable.\n\n\
         ## Commands\n\nStart the server, then the worker.\n\n## Conventions\n\n{rules}"
    )
}

const CART: (&str, &str) = ("src/cart.py", "def total(lines):\n    return sum(lines)\n");

fn healthy() -> TestRepo {
    TestRepo::with(&[("CLAUDE.md", &guide()), CART])
}

/// `src/cart.py` has become `src/basket.py`.
fn drifted() -> TestRepo {
    let repo = healthy();
    repo.commit_rename("src/cart.py", "src/basket.py");
    repo
}

fn with_pattern(repo: &TestRepo, args: &[&str], pattern: &str) -> Vec<Value> {
    let mut findings = repo.findings(args);
    findings.retain(|finding| finding["pattern"] == pattern);
    findings
}

fn text<'a>(finding: &'a Value, field: &str) -> &'a str {
    finding[field].as_str().unwrap()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
