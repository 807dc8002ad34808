//! The rules that bind every change, whatever it is about. They are known only in English.

use std::sync::LazyLock;

use regex::Regex;

use super::found::Quote;
use super::pattern;
use super::query::code_spans;
use super::topics::has_any;

/// Headings under which a linter's command is one to run.
const CHECK_WORDS: &str = "lint linting linter linters check checks checklist quality formatting \
    validation verification verify commands quick";

static STRESSED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[^\w]*(?i:important|critical)\**[:!]|\b(?:IMPORTANT|CRITICAL)\b"));
/// Tools and scripts that judge a change, as a command names them.
static CHECKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:\w*lint\w*|fmt|format|check|typecheck|clippy|vet|mypy|pyright|tsc|ruff|rubocop|standardrb|prettier|biome|pre-?(?:commit|merge|push)|verify|validate)\b",
    )
});
/// The moment at which a change is done.
static FINISHING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:before|prior to) (?:\w+ ){0,2}(?:commit|push|finish|submit|merg|complet|handing|opening|PR\b)|\bafter (?:\w+ ){0,3}(?:change|edit|modif)|\bdefinition of done",
    )
});
/// The entry that a change must bring for the next release, or for the README.
static RECORD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:add|create|update|include|write|needs?|requires?) (?:an? |the )?[`*]*(?:changeset|changelog|news fragment|release note)|^update (?:the )?`?readme",
    )
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Duty {
    /// It says what to run when a change is done, or what to add to it.
    Stated,
    /// It only gives a linter's command.
    Implied,
}

impl Duty {
    pub(crate) fn of(quote: &Quote) -> Option<Self> {
        let spans = code_spans(&quote.text).filter(|it| it.contains(' '));
        let block = quote.code.iter().map(|it| it.text.as_str());
        let commands: Vec<&str> = spans.chain(block).collect();
        let checks = commands.iter().any(|it| CHECKER.is_match(it));
        let mut said = quote.lead_ins.iter().chain([&quote.text]);
        let runs = checks || (!commands.is_empty() && said.any(|it| has_any(it, "run")));
        let around = [&quote.text, &quote.heading].into_iter();
        let mut around = around.chain(&quote.lead_ins);
        if (runs && around.any(|it| FINISHING.is_match(it))) || RECORD.is_match(&quote.text) {
            return Some(Self::Stated);
        }
        (checks && has_any(&quote.heading, CHECK_WORDS)).then_some(Self::Implied)
    }

    /// How many of them the files of the folder may give, and again those of the root.
    pub(crate) fn room(self) -> usize {
        match self {
            Self::Stated => 10,
            Self::Implied => 2,
        }
    }
}

pub(crate) fn is_stressed(quote: &Quote) -> bool {
    STRESSED.is_match(&quote.text)
}
