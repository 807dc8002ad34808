//! The open task that is to make a file which never was.

use super::Hints;
use crate::engine::claims::leads::source::excerpt;
use crate::engine::finding::{Finding, Lead, LeadKind};
use crate::engine::known::files::{has_file_extension, is_markdown};
use crate::engine::path;

/// So many pages are read, of those in the root and then of those in `docs/`.
const MAX_PAGES: usize = 40;

impl Hints<'_> {
    pub(super) fn planned(&self, place: &str, finding: &mut Finding) {
        let tree = self.cx.tree;
        let tail = place.rmatch_indices('/').nth(1);
        let tail = tail.map_or(place, |(at, _)| &place[at + 1..]);
        let name = match has_file_extension(place) {
            true => path::file_name(place).to_owned(),
            false => format!("{tail}/"),
        };
        let is_task = |line: &str| {
            let mut starts = line.match_indices(&name).map(|(at, _)| at);
            line.trim_start().starts_with("- [ ]")
                && starts.any(|at| line[..at].ends_with(['/', '`', ' ']))
        };
        let pages = tree.each_child("").map(|it| it.path);
        let pages = pages.chain(tree.under("docs").iter().map(|it| it.path.as_str()));
        let pages = pages.filter(|it| is_markdown(it) && *it != finding.file);
        let task = pages.take(MAX_PAGES).find_map(|page| {
            let text = self.text(0, page)?;
            let (number, line) = (1..).zip(text.lines()).find(|(_, it)| is_task(it))?;
            let place = Some(format!("{page}:{number}"));
            Lead::new(
                LeadKind::Remarks,
                "An open task names it, at",
                place,
                vec![excerpt(line)],
            )
        });
        finding.is_expected |= task.is_some();
        finding.leads.splice(..0, task);
    }
}
