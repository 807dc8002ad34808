//! The line that calls a lost path something which a workflow writes.

use super::{MAX_USES, Mentions, lost_path};
use crate::engine::claims::leads::source::excerpt;
use crate::engine::finding::{Finding, Lead, LeadKind, Pattern};
use crate::engine::grading::{self, Cue, Wording};
use crate::engine::known::files::has_file_extension;
use crate::engine::path;
use crate::engine::text::find_whole;

impl Mentions<'_> {
    /// The next run brings such a path back, and a suggestion would send its readers to an old result.
    pub(crate) fn note_output(&self, gone: &mut Finding) {
        if gone.pattern != Pattern::Path || gone.proposed_fix.is_some() {
            return;
        }
        let old = lost_path(gone).to_owned();
        let lost = path::ancestors(&old);
        let mut lost = lost.take_while(|it| !it.is_empty() && !self.tree.contains(it));
        let said = lost.find_map(|place| {
            let slash = if has_file_extension(place) { "" } else { "/" };
            let name = format!("{place}{slash}");
            self.files.iter().find_map(|checked| {
                let document = &checked.file.document;
                let start = find_whole(document.content(), &name)
                    .take(MAX_USES)
                    .find(|&at| {
                        let line = document.line_text(document.line_at(at));
                        grading::mentions(line, Cue::Produced)
                            && !document.content()[..at].ends_with('/')
                            && grading::is_output(&Wording::at(document, &(at..at + name.len())))
                    })?;
                let line = document.line_at(start);
                let place = format!("{}:{}", document.path, line.number);
                let quoted = vec![excerpt(document.line_text(line))];
                Lead::new(
                    LeadKind::Remarks,
                    "A workflow writes it, says",
                    Some(place),
                    quoted,
                )
            })
        });
        gone.is_expected |= said.is_some() && gone.is_likely();
        gone.leads.splice(..0, said);
    }
}
