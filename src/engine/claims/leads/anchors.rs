//! What a dead anchor may point at instead.

use crate::engine::document::Document;
use crate::engine::finding::LeadKind::Contents;
use crate::engine::finding::{Finding, Lead};
use crate::engine::path;
use crate::engine::repo_context::RepoContext;

const MAX_NAMES: usize = 200;

/// The headings of the file that a dead anchor points into.
pub(super) fn headings(cx: &RepoContext, document: &Document, finding: &mut Finding) {
    let link = document.link_at(finding.span.start);
    let target = link.and_then(|it| document.slice(&it.target).split('#').next());
    let file = match target {
        None => return,
        Some("") => Some(finding.file.clone()),
        Some(file) => path::join(path::parent(&finding.file), file),
    };
    let Some((text, file)) = file.and_then(|it| Some((cx.repo.text(&it).ok()?, it))) else {
        return;
    };
    let headings = Document::parse(&file, text).headings.into_iter();
    let titles = headings.take(MAX_NAMES).map(|it| it.title).collect();
    finding.leads.extend(Lead::new(
        Contents,
        "Today's headings of",
        Some(file),
        titles,
    ));
}
