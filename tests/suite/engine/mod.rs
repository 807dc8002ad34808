//! The engine, through the real binary on real repositories.

mod anchors;
mod changes;
mod control;
mod diagrams;
mod discovery;
mod encodings;
mod gate;
mod links;
mod lookalikes;
mod paths;
mod properties;

use serde_json::Value;

use crate::support::repo::TestRepo;

/// Source that is long and particular enough for git to tell it from any other.
fn source(name: &str) -> String {
    (0..12)
        .map(|line| format!("def {name}_step_{line}(order):\n    return order.{name} + {line}\n"))
        .collect()
}

/// A repository with this CLAUDE.md and these files, each with content of its own.
fn project(claude: &str, files: &[&str]) -> TestRepo {
    let repo = TestRepo::empty();
    for file in files {
        repo.write(
            file,
            source(&file.replace(|c: char| !c.is_alphanumeric(), "_")),
        );
    }
    repo.commit_files(&[("CLAUDE.md", claude)]);
    repo
}

fn finding(repo: &TestRepo, claim: &str) -> Value {
    let findings = repo.findings(&[]);
    let found = findings.iter().find(|finding| finding["claim"] == claim);
    found
        .unwrap_or_else(|| panic!("no finding for {claim} in {findings:#?}"))
        .clone()
}

const NONE: [&str; 0] = [];
