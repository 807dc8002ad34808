//! A whole check of any context file.

use std::cell::Cell;

use acs::for_tests::engine::{Action, Text};
use acs::for_tests::git::Git;
use proptest::prelude::*;

use super::markdown::{drifted, files};
use super::{check_with, for_all};

const SECOND_FILES: [&str; 5] = [
    "AGENTS.md",
    "src/CLAUDE.md",
    ".cursor/rules/all.mdc",
    ".claude/agents/clerk.md",
    ".claude/skills/till/SKILL.md",
];

#[test]
fn no_text_panics_and_a_fix_changes_only_its_span_and_padding() {
    let repo = drifted();
    let view = Git::open(repo.path()).unwrap().commit("HEAD").unwrap();
    let (cases, fixed) = (Cell::new(0), Cell::new(0));
    let second = prop::sample::select(&SECOND_FILES[..]);
    for_all(300, (files(), second), |(bytes, second)| {
        let plan = check_with(&view, &[("CLAUDE.md", &bytes), (second, &bytes)]);
        for write in &plan.changes.writes {
            let edits = plan.changes.edits.iter();
            let mut spans: Vec<_> = edits
                .filter(|edit| edit.file == write.path)
                .map(|edit| match &edit.action {
                    Action::Replace {
                        span, replacement, ..
                    } => (span.clone(), replacement),
                    other => panic!("a context file is only ever edited in place: {other:?}"),
                })
                .collect();
            spans.sort_by_key(|(span, _)| std::cmp::Reverse((span.start, span.end)));
            let mut expected = Text::decode(bytes.clone()).into_string();
            for (span, replacement) in spans {
                expected.replace_range(span, replacement);
            }
            // Columns are kept aligned, so a run of spaces or of a table's dashes may change its length.
            // The entry that becomes a tree's last gets its corner.
            let lines = |text: &str| {
                let text = text.replace("`--", "|--");
                let mut chars: Vec<char> = text.replace('\r', "\n").chars().collect();
                chars.dedup_by(|a, b| a == b && matches!(a, ' ' | '-'));
                String::from_iter(chars)
            };
            prop_assert_eq!(
                lines(Text::decode(write.after.clone().unwrap()).as_str()),
                lines(&expected)
            );
        }
        cases.update(|cases| cases + 1);
        fixed.update(|fixed| fixed + usize::from(!plan.changes.writes.is_empty()));
        Ok(())
    });
    assert!(
        fixed.get() * 15 > cases.get(),
        "too few had anything to fix"
    );
}

#[test]
fn fixing_twice_equals_fixing_once() {
    let repo = drifted();
    let fix = || {
        assert_eq!(repo.acs(&["fix"]).code, 0);
        std::fs::read(repo.path().join("CLAUDE.md")).unwrap()
    };
    for_all(15, files(), |bytes| {
        repo.write(
            "CLAUDE.md",
            [b"See `src/invoice.py`.\n\n", &bytes[..]].concat(),
        );
        prop_assert_eq!(fix(), fix());
        Ok(())
    });
}
