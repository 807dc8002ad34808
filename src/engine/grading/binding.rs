//! What a false claim's text matched when it was written.

use super::standing::Standing;
use crate::engine::finding::{Lead, Need, Proof};

use crate::engine::text::Span;

/// How the text is tied to a thing in the repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    /// It named the thing in full.
    Exact,
    /// It was a short form, too particular to match by chance, of the only such thing.
    Unique,
    /// It matched, but may have done so by chance.
    Loose,
    /// It names a kind of file: history has it in several folders, or coming and going.
    Kind,
    /// It named the thing in full, and may now be meant from the package that this moved into.
    Relative,
    /// It matched from within sample code or config.
    Sample,
    /// It matched an entry of a list that plugins add to.
    Open,
    /// A link or an import, which has only one reading.
    Address,
    /// It differs from a real path in letter case alone.
    LetterCase,
    /// It states what a manifest or listing gives, and nothing else.
    Statement,
    /// It matched, in a way that no blind draw has yet shown to be beyond doubt.
    Untried,
    /// It never matched the pin of a toolchain, which has other versions to build with and to run on.
    Toolchain,
    /// It never matched anything.
    Unbound,
}

/// A claim that is false today, as its kind reports it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Falsehood {
    pub proof: Proof,
    pub evidence: String,
    pub binding: Binding,
    /// The thing that it is bound to.
    pub subject: Option<String>,
    /// The age of the step that made it false.
    pub step: Option<usize>,
    /// The one replacement that is beyond doubt, if the claim is.
    pub fix: Option<String>,
    /// Replacements that are only likely, best first.
    pub guesses: Vec<String>,
    /// The text that states the claim, where that is more than the part which is wrong.
    pub phrase: Option<Span>,
    pub need: Option<Need>,
    /// What its kind knows of the subject today.
    pub leads: Vec<Lead>,
}

impl Falsehood {
    pub(crate) fn new(proof: Proof, binding: Binding, evidence: String) -> Self {
        Self {
            proof,
            evidence,
            binding,
            subject: None,
            step: None,
            fix: None,
            guesses: Vec::new(),
            phrase: None,
            need: None,
            leads: Vec::new(),
        }
    }

    /// Nothing is there, and nothing ever was.
    pub(crate) fn absent(evidence: String) -> Self {
        Self::new(Proof::Absence, Binding::Unbound, evidence)
    }

    /// A manifest or listing says otherwise.
    pub(crate) fn contradicted(evidence: String) -> Self {
        Self::new(Proof::Contradiction, Binding::Statement, evidence)
    }

    /// The step of this age changed or removed `subject`.
    pub(crate) fn since(step: usize, subject: &str, evidence: String) -> Self {
        Self {
            subject: Some(subject.to_owned()),
            step: Some(step),
            ..Self::new(Proof::History, Binding::Exact, evidence)
        }
    }

    pub(crate) fn bound(self, binding: Binding) -> Self {
        Self { binding, ..self }
    }

    pub(crate) fn fixed(self, fix: Option<String>) -> Self {
        Self { fix, ..self }
    }

    pub(crate) fn needing(mut self, need: Need) -> Self {
        self.need = Some(need);
        self
    }

    pub(crate) fn guessing(mut self, guesses: impl IntoIterator<Item = String>) -> Self {
        self.guesses.extend(guesses);
        self
    }

    /// Makes the fix the best guess.
    pub(crate) fn withdraw_fix(&mut self) {
        self.guesses.splice(..0, self.fix.take());
    }

    /// The binding, as `acs explain` gives it.
    pub(crate) fn describe_binding(&self, standing: Standing) -> String {
        let subject = self.subject.as_deref().unwrap_or("it");
        let tie = match self.binding {
            Binding::Exact => format!("{subject}, named in full"),
            Binding::Unique => format!("{subject}, the only thing that the text matched"),
            Binding::Loose => format!("{subject}, which the text may have matched by chance"),
            Binding::Kind => format!("{subject}, one of several with that name"),
            Binding::Relative => format!("{subject}, or the same path in a package"),
            Binding::Sample => format!("{subject}, from within a sample"),
            Binding::Open => "a list that plugins add to".to_owned(),
            Binding::Address => self.subject.clone().unwrap_or("an address".to_owned()),
            Binding::LetterCase => "a real path in other letter case".to_owned(),
            Binding::Statement => "what a manifest or listing gives".to_owned(),
            Binding::Untried => subject.to_owned(),
            Binding::Toolchain | Binding::Unbound => "nothing".to_owned(),
        };
        let since = match standing {
            _ if self.step.is_none() => "",
            Standing::Afterwards => "; the text was written after the change, or with it",
            Standing::Rewritten | Standing::Recast => "; its sentence has been rewritten since",
            Standing::Reworded => "; its sentence has been reworded since",
            Standing::Unchanged => "; its sentence has not changed since",
        };
        tie + since
    }

    /// Every replacement, best first.
    pub(crate) fn replacements(&self) -> impl Iterator<Item = &String> {
        self.fix.iter().chain(&self.guesses)
    }
}
