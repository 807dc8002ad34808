//! What was collected. Every string may hold a repository's or a page's own words.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::engine::external::Reviews;
use crate::engine::finding::Confidence;

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Found {
    /// The files most likely to change, the likeliest first.
    pub code: Vec<CodeFile>,
    pub excerpt: Option<Excerpt>,
    pub conventions: Vec<Convention>,
    pub docs: Vec<Quote>,
    /// Where no passage is quoted, the pages that have most of the task's words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nearest_pages: Vec<String>,
    pub rules: Vec<Rule>,
    /// The files that apply as a whole, and are too long to quote as a whole.
    pub rule_files: Vec<String>,
    /// Rules that apply and hold a claim that is proven false, for which there was no room.
    pub rules_left_out: Vec<Place>,
    pub tests: Vec<TestSetup>,
    pub libraries: Vec<Library>,
    pub practices: Vec<Practice>,
    pub references: Vec<Reference>,
    pub related_jobs: Vec<RelatedJob>,
    pub related_commits: Vec<RelatedCommit>,
    pub greptile: Option<Reviews>,
    /// Files that could not be used, each with the cause.
    pub problems: Vec<String>,
}

impl Found {
    pub(crate) fn has_external_docs(&self) -> bool {
        self.references
            .iter()
            .any(|source| source.relevance.is_some())
    }

    pub(crate) fn unavailable(&self) -> impl Iterator<Item = &Reference> {
        self.references
            .iter()
            .filter(|source| source.unavailable.is_some())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Place {
    pub file: String,
    pub line: usize,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct CodeFile {
    pub path: String,
    /// Names of code stand between backticks.
    pub why: String,
    pub definitions: Vec<Definition>,
    pub tests: Vec<String>,
    /// For each of those, the fact that ties it to the file.
    pub test_ties: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Definition {
    pub name: String,
    pub line: usize,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Excerpt {
    #[serde(flatten)]
    pub place: Place,
    pub code: Code,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Code {
    pub language: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Convention {
    pub habit: String,
    /// A file that shows it.
    pub file: String,
    pub line: Option<usize>,
    /// What that line says.
    pub text: Option<String>,
    /// How many files show it, of how many that were looked at.
    pub files: [usize; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Relevance {
    Medium,
    High,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Stance {
    Do,
    Dont,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Quote {
    /// Markdown, on one line.
    pub text: String,
    /// The heading that it stands under.
    pub heading: String,
    /// That heading and those above it, the outermost first.
    pub headings: Vec<String>,
    /// The labels, sentences and list items that introduce it, the outermost first.
    pub lead_ins: Vec<String>,
    pub notes: Vec<Note>,
    /// Its words as the first release quoted them, since saved documents know it by those.
    #[serde(skip)]
    pub bare_text: String,
    /// The code block that it introduces.
    pub code: Option<Code>,
    /// `None` outside the repository.
    pub place: Option<Place>,
    /// `None` wherever the text around it could turn its sense.
    pub stance: Option<Stance>,
    /// `None` for a rule that applies by its scope alone.
    pub relevance: Option<Relevance>,
}

/// A remark that opens or closes a quote's section or page, and may limit it.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Note {
    pub text: String,
    pub line: usize,
    /// Whether the page makes it stand out.
    pub is_warning: bool,
}

/// A claim that `acs check` reports as false.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct FalseClaim {
    pub claim: String,
    pub confidence: Confidence,
    pub evidence: String,
}

impl Quote {
    /// The same for two quotes that say the same.
    pub(crate) fn wording(&self) -> String {
        let code = self.code.as_ref().map_or("", |code| &code.text);
        format!("{}\n{code}", self.bare_text.to_lowercase())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Subject {
    Style,
    Architecture,
    Testing,
    Other,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Rule {
    #[serde(flatten)]
    pub quote: Quote,
    pub subject: Subject,
    /// `glob`, `folder`, `always`, `topic` or `contributing`.
    pub applies_by: &'static str,
    pub false_claims: Vec<FalseClaim>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct TestSetup {
    pub ecosystem: &'static str,
    pub framework: &'static str,
    pub import_style: Option<&'static str>,
    pub file_pattern: Option<String>,
    pub file_location: Option<String>,
    pub mock_library: Option<&'static str>,
    pub assertion_style: Option<&'static str>,
    pub fixtures: Option<&'static str>,
    /// By the name of its field, the line of the example's file that each habit is guessed from.
    pub signs: BTreeMap<&'static str, Sign>,
    /// It runs the example too.
    pub run_command: String,
    /// It runs the example, and as little else as may be.
    pub example_command: Option<String>,
    pub example_test_file: Option<String>,
    pub example: Option<Excerpt>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Sign {
    pub line: usize,
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Library {
    pub name: String,
    /// The locked, installed or exactly required version.
    pub version: Option<String>,
    /// What the manifest asks for.
    pub requirement: Option<String>,
    pub imported_at: Option<Place>,
    /// What the ranked files take from it.
    pub apis: Vec<String>,
    /// Whether its name is kept from documentation sites.
    pub private: bool,
    /// Whether the task or an option names it.
    pub named: bool,
    /// Where its manual would be fetched from.
    pub manual: Option<String>,
    pub patterns: Vec<Quote>,
    pub gotchas: Vec<Quote>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Practice {
    pub topic: String,
    pub quotes: Vec<Quote>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Reference {
    pub source: String,
    /// An address, or the path of an installed copy.
    pub url: String,
    pub relevance: Option<Relevance>,
    /// Why it could not be read.
    pub unavailable: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct RelatedJob {
    pub name: String,
    pub findings: Vec<Quote>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct RelatedCommit {
    pub id: String,
    pub subject: String,
    /// The ranked files that it changed.
    pub files: Vec<String>,
}
