//! What a check of pinned sources found.

use jiff::civil::Date;
use serde::Serialize;

use super::listed::{Decision, Touch};
use crate::engine::plan::{Changes, Edit};

#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub sources: Vec<Checked>,
    pub changes: Changes,
    /// The decisions that were carried out, each for one line.
    pub decided: Vec<Decision>,
    /// Those that name no listed line, or accept one that has no suggestion.
    pub unheeded: Vec<Decision>,
}

impl Outcome {
    pub(crate) fn has(&self, state: State) -> bool {
        self.sources.iter().any(|source| source.state == state)
    }

    /// Gives the listed lines the numbers and the text that they have once the changes are written.
    pub(crate) fn renumber(&mut self) {
        for source in &mut self.sources {
            let touches = source.changes.iter_mut().flat_map(|it| &mut it.touches);
            for touch in touches.chain(&mut source.lines) {
                touch.line = touch.line_after;
                touch.text.clone_from(&touch.text_after);
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum State {
    #[default]
    NotDue,
    /// Only when nothing is fetched.
    Due,
    FirstSeen,
    Unchanged,
    Changed,
    Failed,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Checked {
    pub id: String,
    pub state: State,
    /// The sources file that pins it.
    pub file: String,
    pub url: String,
    pub due_on: Option<Date>,
    pub old_signal: Option<String>,
    pub new_signal: Option<String>,
    /// A high-risk change waits for approval.
    pub pending: bool,
    pub changes: Vec<Change>,
    /// The lines that this change or an earlier one may have made stale, likeliest first.
    pub lines: Vec<Touch>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<Touch>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dismissed: Vec<Touch>,
    /// From the last snapshot to the page, in unified form.
    pub diff: Option<String>,
    /// What passages of the page tried to make an agent do.
    pub instructions: Vec<&'static str>,
    pub error: Option<String>,
    pub notes: Vec<String>,
    /// The approval was for an earlier state of the page.
    pub approval_outdated: bool,
    /// Names the source together with its recorded signal.
    #[serde(skip)]
    pub key: String,
    /// Names the state of the page that a high-risk change was found in.
    #[serde(skip)]
    pub token: Option<String>,
    #[serde(skip)]
    pub newly_proposed: bool,
    /// Why the change that waited does so no longer, although nobody approved it.
    #[serde(skip)]
    pub withdrawal: Option<&'static str>,
    /// The summaries of what the page has taken back since it was last seen.
    #[serde(skip)]
    pub taken_back: Vec<String>,
    /// The page's text, if this run accepts a new one.
    #[serde(skip)]
    pub accepted_text: Option<String>,
    #[serde(skip)]
    pub has_edits: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Risk {
    Low,
    High,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Category {
    Url,
    Version,
    Date,
    OptionalField,
    RequiredField,
    RemovedField,
    RemovedSection,
    RenamedSection,
    Structure,
    Instructions,
    Unclear,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Change {
    pub kind: Category,
    pub risk: Risk,
    /// It quotes names, versions, dates and addresses from the page, and never its prose.
    pub summary: String,
    /// Whether `edits` are part of the plan. Otherwise they are a proposal.
    pub applied: bool,
    pub edits: Vec<Edit>,
    /// Lines of affected files that a person should read.
    pub touches: Vec<Touch>,
    /// What the page says of a field, with the words that introduce it.
    #[serde(skip)]
    pub quote: Option<String>,
}

impl Change {
    pub(super) fn new(kind: Category, risk: Risk, summary: String) -> Self {
        Self {
            kind,
            risk,
            summary,
            applied: false,
            edits: Vec::new(),
            touches: Vec::new(),
            quote: None,
        }
    }
}
