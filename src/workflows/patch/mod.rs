//! Carries a template's fixes into the skills that a project generated from it and then made its own,
//! and an organisation's shared sections into context files.

mod coherence;
mod draft;
mod literal;
mod log;
mod project;
mod records;
mod section;
mod session;
mod stamps;

use serde::Serialize;

pub(crate) use coherence::{Concern, concerns, twins};
pub(crate) use draft::Draft;
pub(crate) use literal::Side;
pub(crate) use log::Delta;
pub use log::read_log;
pub(crate) use project::CONFIG_NAME;
pub use project::Project;
pub(crate) use session::{Decision, Offer, Reader, Session, prepare};

use crate::engine::error::FileError;
use crate::engine::yaml::Malformed;
use literal::{Change, Clash};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Invalid(#[from] FileError),
    #[error("the delta log {0} has no entries")]
    EmptyLog(String),
    #[error(
        "no delta with that id exists: `{0}`; if the id comes from a newer version, update the plugin"
    )]
    UnknownId(String),
    #[error("{file} cannot be changed: {cause}")]
    Unwritable { file: String, cause: String },
    #[error("{0}")]
    NotSaved(String),
}

impl Error {
    /// `lines_above` is how far into the file the YAML starts.
    fn yaml(file: &str, lines_above: usize, error: &serde_saphyr::Error) -> Self {
        let Malformed { line, cause } = error.into();
        let cause = cause.split(" at line ").next().unwrap_or_default();
        FileError::at(file, lines_above + line, cause).into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Applied,
    Pending,
    AnchorMissing,
    AnchorAmbiguous,
    OutOfScope,
    /// Its text cannot be merged with what the repository has there.
    Conflict,
    /// A later delta gives the same section word for word.
    Superseded,
}

/// What this run did with a pending delta.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum DeltaOutcome {
    Edited,
    AlreadySatisfied,
    /// The version is on record, and the section has the repository's words in place of some of its own.
    Kept,
    Skipped,
    Failed,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Standing {
    pub id: String,
    pub state: State,
    /// The path of the file that is changed, or the log's word for one that is missing.
    pub file: String,
    pub anchor: String,
    pub version: String,
    pub outcome: Option<DeltaOutcome>,
    pub reason: Option<String>,
    /// An approved section that is in the file, although it failed the test.
    pub written: Option<String>,
    /// Whether the log gives the section word for word. Only then can the next fields hold anything.
    pub literal: bool,
    pub applied_version: Option<String>,
    pub change: Option<Change>,
    pub conflicts: Vec<Clash>,
    /// It is on record or out of scope, but not as the log means it. That fails only `--check`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub amiss: bool,
    #[serde(skip)]
    pub rationale: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Summary {
    /// Whether the `generated:` block was added, or would be.
    pub bootstrapped: bool,
    pub deltas: Vec<Standing>,
    /// The ids that remain among the deltas that this run did not look at.
    pub others_remaining: Vec<String>,
    pub concerns: Vec<Concern>,
}

impl Standing {
    /// Whether there is still something to do about it.
    pub(crate) fn remains(&self) -> bool {
        !matches!(
            self.state,
            State::Applied | State::OutOfScope | State::Superseded
        )
    }

    fn is_done_now(&self) -> bool {
        self.state == State::Applied && self.outcome.is_some()
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.outcome == Some(DeltaOutcome::Failed)
            || matches!(
                self.state,
                State::AnchorMissing | State::AnchorAmbiguous | State::Conflict
            )
    }
}

impl Summary {
    /// A run for one delta must not read as if nothing else were pending.
    pub(crate) fn note_others(&mut self, project: &Project, log: &[Delta]) {
        let others = log
            .iter()
            .filter(|delta| self.deltas.iter().all(|own| own.id != delta.id));
        let remaining = others.filter(|delta| project.standing(delta).remains());
        self.others_remaining = remaining.map(|delta| delta.id.clone()).collect();
    }

    pub(crate) fn fails_check(&self) -> bool {
        self.deltas.iter().any(|it| it.remains() || it.amiss)
    }

    pub(crate) fn needs_a_judge(&self) -> bool {
        (self.deltas.iter()).any(|it| it.state == State::Pending && !it.literal)
    }

    /// The ids of the judged deltas that this run stamped.
    pub(crate) fn stamped(&self) -> Vec<&str> {
        let stamped = self
            .deltas
            .iter()
            .filter(|delta| delta.is_done_now() && !delta.literal);
        stamped.map(|delta| delta.id.as_str()).collect()
    }

    /// The sections that this run took word for word.
    pub(crate) fn given(&self) -> Vec<&Standing> {
        let all = self.deltas.iter();
        all.filter(|it| it.is_done_now() && it.literal).collect()
    }
}

/// The whole log, or the one delta that was named. An id is looked for among all, pending or not.
pub(crate) fn select<'a>(log: &'a [Delta], id: Option<&str>) -> Result<&'a [Delta], Error> {
    let Some(id) = id else { return Ok(log) };
    let found = log.iter().find(|delta| delta.id == id);
    found
        .map(std::slice::from_ref)
        .ok_or_else(|| Error::UnknownId(id.to_owned()))
}

/// Where each delta stands. It needs no judge.
pub(crate) fn status(project: &Project, deltas: &[Delta]) -> Summary {
    Summary {
        bootstrapped: project.needs_bootstrap(),
        deltas: deltas.iter().map(|delta| project.standing(delta)).collect(),
        ..Summary::default()
    }
}
