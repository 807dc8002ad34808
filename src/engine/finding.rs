//! What a check says about one piece of one file.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use sha2::{Digest, Sha256};

use super::document::Document;
use super::grading::{doubts_wording, shows_intent};
use super::plan::{Mend, Step};
use super::repo::Commit;
use super::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pattern {
    Path,
    Link,
    Import,
    Glob,
    Anchor,
    Command,
    Version,
    Count,
    Stack,
    Symbol,
    Name,
    Dependency,
    List,
    Value,
    Signature,
    Lint(&'static str),
    Divergence,
    MissingCoverage,
}

impl Pattern {
    /// Every pattern but the lints, which are named `lint:NAME`.
    pub(crate) const NAMED: [Self; 17] = [
        Self::Path,
        Self::Link,
        Self::Import,
        Self::Glob,
        Self::Anchor,
        Self::Command,
        Self::Version,
        Self::Count,
        Self::Stack,
        Self::Symbol,
        Self::Name,
        Self::Dependency,
        Self::List,
        Self::Value,
        Self::Signature,
        Self::Divergence,
        Self::MissingCoverage,
    ];
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Path => "path",
            Self::Link => "link",
            Self::Import => "import",
            Self::Glob => "glob",
            Self::Anchor => "anchor",
            Self::Command => "command",
            Self::Version => "version",
            Self::Count => "count",
            Self::Stack => "stack",
            Self::Symbol => "symbol",
            Self::Name => "name",
            Self::Dependency => "dependency",
            Self::List => "list",
            Self::Value => "value",
            Self::Signature => "signature",
            Self::Lint(name) => return write!(formatter, "lint:{name}"),
            Self::Divergence => "divergence",
            Self::MissingCoverage => "missing-coverage",
        })
    }
}

impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// False, with one clear replacement.
    Wrong,
    /// False with none, or only likely to be false.
    Stale,
    Unverifiable,
    Advisory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Proof {
    /// It was true, and a named step made it false.
    History,
    /// The manifest or listing that it speaks of says otherwise.
    Contradiction,
    /// It can only be about this repository, and nothing is there.
    Absence,
}

/// How sure a false claim is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// It may fail a check, and be edited.
    #[default]
    Certain,
    /// It is a warning.
    Likely,
}

impl fmt::Display for Confidence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Certain => "certain",
            Self::Likely => "likely",
        })
    }
}

/// The commit that made a claim false.
#[derive(Clone, Debug, Serialize)]
pub struct ProvingCommit {
    pub id: String,
    /// The committer's time, as in `2026-03-01T10:00:00Z`.
    pub date: String,
    pub subject: String,
    /// What a reader is shown: the subject, or the title of the pull request that it merges.
    #[serde(skip)]
    pub title: String,
    /// It wrote the claim, and is not known to have changed what the claim is about.
    #[serde(skip)]
    pub wrote_claim: bool,
}

impl ProvingCommit {
    /// `None` for changes that are not one commit.
    pub(crate) fn of(commit: &Commit) -> Option<Self> {
        Some(Self {
            id: commit.id.filter(|_| !commit.is_range)?.to_string(),
            date: jiff::Timestamp::from_second(commit.time)
                .unwrap_or_default()
                .to_string(),
            subject: commit.subject.clone(),
            title: commit.title().to_owned(),
            wrote_claim: false,
        })
    }

    pub(crate) fn writing(commit: &Commit) -> Option<Self> {
        Some(Self {
            wrote_claim: true,
            ..Self::of(commit)?
        })
    }
}

/// What a false claim needs, where no other words would mend it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Need {
    /// More members. If each has a row or a bullet, these are the new ones in the list's form,
    /// and the places of those that do not go last.
    Members(Vec<String>, Vec<Placing>),
    /// The executable bit of this file.
    Executable(String),
    /// A diagram's folder was renamed, but most entries below it went elsewhere. They are mended first.
    Entries,
}

/// Where the source's order puts a new member of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placing {
    pub name: String,
    /// The whole line of the member that follows it.
    pub above: String,
}

/// Something that the repository has today, for which whoever mends a claim would have to search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lead {
    /// It reads on into `place`.
    pub label: &'static str,
    pub place: Option<String>,
    pub texts: Vec<String>,
    pub kind: LeadKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeadKind {
    /// A few names, of which one may have taken the place of the thing.
    Candidates,
    /// All the names that a place has.
    Contents,
    /// Lines of a file or a message, for whoever has to write new text.
    Source,
    /// Sentences or lines that may tell what became of the thing.
    Remarks,
    /// What shows that another name alone would leave the rest of the claim's line false.
    Caution,
    /// Lines near the claim that its mend may leave false or out of place.
    Nearby,
}

/// What shows that a lost thing lives on. It only chooses among a finding's steps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sequel {
    /// Something else does its job.
    Replaced,
    /// This edit names the one thing that does.
    Edit(Mend),
}

const MAX_CANDIDATES: usize = 8;
pub(crate) const DENIAL_CHECK: &str = "the project still lacks it";
pub(crate) const SYMLINK_CHECK: &str = "the symlink leads somewhere";

impl Lead {
    /// `None` if there is nothing to show.
    pub(crate) fn new(
        kind: LeadKind,
        label: &'static str,
        place: Option<String>,
        texts: Vec<String>,
    ) -> Option<Self> {
        // So many are no hint.
        let kind = match kind {
            LeadKind::Candidates if texts.len() > MAX_CANDIDATES => LeadKind::Contents,
            kind => kind,
        };
        (!texts.is_empty()).then_some(Self {
            label,
            place,
            texts,
            kind,
        })
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub file: String,
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    pub claim: String,
    pub pattern: Pattern,
    pub check: String,
    pub status: Status,
    pub proof: Option<Proof>,
    /// Plain text that may hold the repository's own words: escape it wherever it is rendered.
    pub evidence: String,
    pub proposed_fix: Option<String>,
    /// False at the head, and true or not yet written at the base.
    pub introduced: bool,
    /// Whether this finding makes the run exit 1, or fails a pull request's check.
    pub fails_check: bool,
    /// The generator or upstream that owns the text. Such text is never edited and fails nothing.
    pub managed_by: Option<String>,
    pub fingerprint: String,
    /// `None` unless the claim is false.
    pub confidence: Option<Confidence>,
    /// The id of the rule that graded it.
    pub rule: Option<&'static str>,
    /// Replacements that are not certain, best first. They are never applied unasked.
    pub suggestions: Vec<String>,
    pub commit: Option<ProvingCommit>,
    /// For a false claim, the lines that hold its whole sentence, each with its number.
    #[serde(skip)]
    pub passage: Vec<(usize, String)>,
    /// For a false claim, the nearest lines above and below its own that are not blank.
    #[serde(skip)]
    pub neighbours: String,
    /// For a false claim, the edits that would finish it, best first.
    #[serde(skip)]
    pub(crate) steps: Vec<Step>,
    /// The thing that it is bound to.
    #[serde(skip)]
    pub subject: Option<String>,
    /// The age of the step that made it false.
    #[serde(skip)]
    pub age: Option<usize>,
    #[serde(skip)]
    pub sequel: Option<Sequel>,
    /// Another line says that it is yet to be made, or gets written.
    #[serde(skip)]
    pub is_expected: bool,
    /// Its text reads as a record of a past stage.
    #[serde(skip)]
    pub is_record: bool,
    /// Other lines that name the same lost thing, and that make no claim which could be checked.
    #[serde(skip)]
    pub mentions: Vec<Finding>,
    /// Where a path with no certain replacement is now.
    #[serde(skip)]
    pub moved_to: Option<String>,
    #[serde(skip)]
    pub leads: Vec<Lead>,
    /// What a path with no certain replacement was split into, or may have become.
    #[serde(skip)]
    pub heirs: Vec<String>,
    #[serde(skip)]
    pub need: Option<Need>,
    /// The other places of the same falsehood, which only its evidence reports.
    #[serde(skip)]
    pub repeats: Vec<Finding>,
    /// Where `claim` lies in the file's decoded text.
    #[serde(skip)]
    pub span: Span,
    /// The whole line, without its line end.
    #[serde(rename = "text", serialize_with = "as_text")]
    pub source_line: Arc<str>,
}

impl Finding {
    /// Advice about `span`, cut to its first line. An empty span at 0 speaks of the whole file.
    pub fn advisory(
        document: &Document,
        span: Span,
        pattern: Pattern,
        check: &str,
        evidence: String,
    ) -> Self {
        let line = document.line_at(span.start);
        let start = span.start.min(line.span.end);
        let span = start..span.end.clamp(start, line.span.end);
        let claim = document.slice(&span);
        Self {
            file: document.path.clone(),
            line: line.number,
            column: document.slice(&(line.span.start..start)).chars().count() + 1,
            claim: claim.to_owned(),
            pattern,
            check: check.to_owned(),
            status: Status::Advisory,
            proof: None,
            fingerprint: fingerprint(&[&document.path, &pattern.to_string(), claim, check]),
            evidence,
            proposed_fix: None,
            introduced: false,
            fails_check: false,
            managed_by: None,
            confidence: None,
            rule: None,
            suggestions: Vec::new(),
            commit: None,
            passage: Vec::new(),
            neighbours: String::new(),
            steps: Vec::new(),
            subject: None,
            age: None,
            sequel: None,
            is_expected: false,
            is_record: false,
            mentions: Vec::new(),
            moved_to: None,
            leads: Vec::new(),
            heirs: Vec::new(),
            need: None,
            repeats: Vec::new(),
            span,
            source_line: document.shared_text(line),
        }
    }

    pub fn is_false(&self) -> bool {
        matches!(self.status, Status::Wrong | Status::Stale)
    }

    /// Advice that one copy was changed and another was not. It is shown even where other advice is not.
    pub(crate) fn is_lagging_copy(&self) -> bool {
        self.check == super::copies::CHECK
    }

    /// Whether history does not prove it false, or its wording casts doubt.
    pub(crate) fn may_be_meant(&self) -> bool {
        let is_unproven = self.proof != Some(Proof::History) && self.age.is_none();
        let is_doubted = is_unproven || self.is_expected || self.rule.is_some_and(doubts_wording);
        (self.is_record || (self.is_likely() && is_doubted))
            && !matches!(self.need, Some(Need::Executable(_)))
    }

    /// Whether something in the repository shows that it is meant as it stands. Its dismissal is offered first.
    pub(crate) fn is_probably_meant(&self) -> bool {
        self.may_be_meant()
            && (self.is_expected || self.is_record || self.rule.is_some_and(shows_intent))
    }

    /// Whether its file is a symlink, and its claim the target.
    pub(crate) fn is_symlink(&self) -> bool {
        self.check == SYMLINK_CHECK
    }

    /// Whether something is known or thought to do the job of the lost thing.
    pub(crate) fn lives_on(&self) -> bool {
        self.sequel.is_some() || self.moved_to.is_some() || !self.replacements().is_empty()
    }

    pub(crate) fn is_likely(&self) -> bool {
        self.confidence == Some(Confidence::Likely)
    }
}

fn as_text<S: Serializer>(text: &Arc<str>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(text)
}

/// A stable name for a finding or an edit. Pull requests store these, so `v1` must never change.
pub fn fingerprint(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_be_bytes());
        hasher.update(part);
    }
    format!("v1:{}", hex::encode(&hasher.finalize()[..8]))
}
