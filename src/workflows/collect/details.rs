//! What a task says after its first line.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;
use crate::engine::document::{Document, Zone};
use crate::engine::text::Text;

/// What a use in a sample of code counts for, beside one in a sentence.
pub(crate) const SAMPLE_SHARE: f64 = 0.5;

/// The head of a traceback, a template's question, or a line of a list of installed versions.
static BOILERPLATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"Traceback \(most recent call last\)|^\s*\*\*[^*]+\*\*:?\s*$|^[-*| \t]*(?:[\w.-]+ ?){1,3}[\s:=|*`\[\x22']+(?:v?\d+\.\d+\S*|None)[\s|`\]]*$",
    )
});

/// A description or an analysis, without what its template and its list of versions add.
#[derive(Default)]
pub(crate) struct Details {
    pub prose: String,
    /// Code, and what a program printed.
    pub samples: String,
}

impl Details {
    pub(crate) fn read(texts: &[&str]) -> Self {
        let mut details = Self::default();
        for text in texts {
            let document = Document::parse("", Text::from(*text));
            // One heading may be all that a description says. Several are a form.
            let is_form = document.headings.len() > 1;
            for line in &document.lines {
                let text = document.line_text(line);
                let is_sample = ["    ", "\t", ">>>", "  File", "In [", "Out["]
                    .iter()
                    .any(|start| text.starts_with(start));
                let part = match line.zone {
                    Zone::Comment | Zone::FenceMarker => continue,
                    Zone::Heading if is_form && text.starts_with('#') => continue,
                    _ if document.lines.len() > 1 && BOILERPLATE.is_match(text) => continue,
                    Zone::Code(_) => &mut details.samples,
                    _ if is_sample => &mut details.samples,
                    _ => &mut details.prose,
                };
                part.extend([text, "\n"]);
            }
        }
        details
    }
}

/// From 0 to 1. The second use of a word says less than the first.
pub(crate) fn saturated(uses: f64) -> f64 {
    uses / (uses + 2.0)
}
