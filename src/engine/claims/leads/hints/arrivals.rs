//! What the project has today of a thing that the text denies.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Hints;
use crate::engine::claims::leads::source::capped;
use crate::engine::finding::{Finding, Lead, LeadKind, ProvingCommit, Sequel};
use crate::engine::known::files::{is_foreign_folder, is_test, is_test_folder, test_pattern};
use crate::engine::path;

const MAX_FOLDERS: usize = 6;
/// Tests with such a word in their path are no unit tests.
const OTHER_TESTS: [&str; 5] = ["androidtest", "e2e", "integration", "instrument", "uitest"];

impl Hints<'_> {
    pub(super) fn arrivals(&self, finding: &mut Finding) {
        let tree = self.cx.tree;
        if finding.subject.as_deref().is_some_and(is_test) {
            let files = tree.entries().iter().map(|it| it.path.as_str());
            let tests = files.filter(|it| is_test(it) && !it.split('/').any(is_foreign_folder));
            let tests = Vec::from_iter(tests);
            self.cite_unit_test(&tests, finding);
            finding.leads.extend(by_folder(&tests));
        }
        if let Some(file) = finding.subject.as_deref().filter(|it| tree.contains(it)) {
            let leads = [self.preview(path::parent(file)), self.preview(file)];
            finding.leads.extend(leads.into_iter().flatten());
        }
        finding.sequel = Some(Sequel::Replaced);
    }

    /// A test of another kind agrees with "no unit tests", and would invite a wrong dismissal.
    fn cite_unit_test(&self, tests: &[&str], finding: &mut Finding) -> Option<()> {
        let (cx, cited) = (self.cx, finding.subject.as_deref()?);
        let is_unit = |file: &str| {
            !OTHER_TESTS
                .iter()
                .any(|it| file.to_lowercase().contains(it))
        };
        if is_unit(cited) || !finding.claim.to_lowercase().contains("unit") {
            return None;
        }
        let units = tests.iter().rev().filter(|it| is_unit(it));
        let unit =
            *units.max_by_key(|it| (test_pattern(it).is_some(), super::nearness(it, cited)))?;
        let age = (cx.repo).oldest_where(0, &mut |age| cx.repo.id_at(age, unit).is_some());
        let evidence = finding.evidence.replace(cited, unit);
        finding.evidence = evidence.replace(cx.history.label(finding.age?), cx.history.label(age));
        finding.commit = cx.repo.commit(age).and_then(ProvingCommit::of);
        (finding.subject, finding.age) = (Some(unit.to_owned()), Some(age));
        Some(())
    }
}

fn by_folder(tests: &[&str]) -> Option<Lead> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for file in tests {
        let folders = path::ancestors(path::parent(file));
        let root = folders
            .filter(|it| is_test_folder(path::file_name(it)))
            .last();
        *counts
            .entry(root.unwrap_or(path::parent(file)))
            .or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|it| Reverse(it.1));
    let place = |folder: &'_ str| format!("{}/", if folder.is_empty() { "." } else { folder });
    let counts = counts
        .iter()
        .map(|(folder, count)| format!("{count} in {}", place(folder)));
    let counts = vec![capped(counts.collect(), MAX_FOLDERS).join(", ")];
    Lead::new(LeadKind::Remarks, "Files of tests today", None, counts)
}
