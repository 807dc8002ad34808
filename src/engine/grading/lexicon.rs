//! The phrases of each language, by what they say about a name and where they stand.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::words::Phrase;

const SOURCES: [(&str, &str); 9] = [
    ("en", include_str!("lexicon/en.toml")),
    ("zh", include_str!("lexicon/zh.toml")),
    ("ja", include_str!("lexicon/ja.toml")),
    ("ko", include_str!("lexicon/ko.toml")),
    ("es", include_str!("lexicon/es.toml")),
    ("pt", include_str!("lexicon/pt.toml")),
    ("de", include_str!("lexicon/de.toml")),
    ("fr", include_str!("lexicon/fr.toml")),
    ("ru", include_str!("lexicon/ru.toml")),
];

/// What wording can say about the name or number beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    /// It was removed, renamed or replaced, or is said not to exist.
    Gone,
    /// It must not, or need not, be used, made or changed.
    Forbidden,
    /// It is not always there, or git does not have it.
    Optional,
    /// A folder is said to hold nothing.
    Empty,
    /// It is made for one task and then thrown away.
    Scratch,
    /// The section is a log of changes.
    Log,
    /// The section shows what a tool or a report would print.
    SampleOutput,
    /// A command is said to run in the root of the repository.
    AtRoot,
    /// It is a git branch.
    Branch,
    /// It shows how files are named, or is a file that each of many things has.
    Naming,
    /// The sentence is about how names are spelt, so another name may not fit it.
    Casing,
    /// It may be an example.
    Example,
    /// It is announced as an example in so many words.
    Illustration,
    /// It is yet to be made.
    Planned,
    /// The section is a plan, a proposal or a target.
    Plan,
    /// A build or a program makes it.
    Produced,
    /// It is where new things are to go.
    Placing,
    /// A command shows how to pick one test or file.
    Picking,
    /// It may lie outside this repository.
    Elsewhere,
    /// It belongs to a user's project, or to another code base.
    Foreign,
    /// The sentence negates, disapproves or sets a condition.
    Negated,
    /// The sentence has some hint of the past.
    Past,
    /// A version is a former, future, rejected, tested or conditional one.
    OtherVersion,
    /// A version is one that works, and need not be the one in use.
    Supported,
    /// A product is offered, served or compared, and need not be in use.
    Offered,
    /// A list names only some members.
    Partial,
    /// A number is a limit.
    Limit,
    /// A number counts some of the things.
    Part,
    /// A number stands in an instruction or a condition.
    Instruction,
    /// A number names a step or a level.
    Ordinal,
    /// A number is of another time.
    OtherCount,
    /// The line tells the reader what to do, so it is never deleted.
    Guidance,
    /// A word of a folder's or file's name that marks it as put away.
    Archive,
    /// The reader is sent to it, which takes for granted that it is there.
    Pointing,
    /// It is to be run.
    Running,
    /// Something is said to live there.
    Location,
    /// The project is said to be built with it.
    Stack,
    /// A version is said to be the one in use, or the one needed.
    InUse,
    /// The sentence is about this project, and not about a runtime, a customer or a workflow.
    Project,
    /// The project is said to have no tests.
    NoTests,
    /// The same of CI.
    NoCi,
    /// The same of a linter.
    NoLinter,
    /// The same of a formatter.
    NoFormatter,
    /// It is said not to exist, and nothing is said of its past.
    Denied,
    /// The sentence sets a condition.
    Condition,
    /// It is the value of a setting that nobody has set.
    Default,
    /// The sentence is about the package manager.
    Manager,
    /// A heading or label over the project's technologies.
    StackTitle,
    /// A date, an author or the like, beside which "Version" may be that of the document.
    DocumentDetails,
}

/// Where a phrase stands. `lexicon/README.md` has the distances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Position {
    JustBefore,
    JustAfter,
    Before,
    Near,
    After,
    Earlier,
    Later,
    Sentence,
    Label,
    Above,
    Column,
    Title,
}

#[derive(Default, Deserialize)]
pub(super) struct Lexicon {
    pub common: Vec<Phrase>,
    pub pivots: Vec<Phrase>,
    /// Phrases of other lexicons that mean something else in this language.
    #[serde(default)]
    pub false_friends: Vec<String>,
    #[serde(flatten)]
    cues: BTreeMap<Cue, BTreeMap<Position, Vec<Phrase>>>,
}

/// The files are part of the program, and a test reads every phrase of each.
pub(super) static LEXICONS: LazyLock<[Lexicon; 9]> =
    LazyLock::new(|| SOURCES.map(|(_, source)| toml::from_str(source).unwrap_or_default()));

impl Lexicon {
    /// Whether any of its phrases has this word.
    pub(super) fn knows(&self, word: &str) -> bool {
        let cued = self.cues.values().flat_map(BTreeMap::values).flatten();
        let mut all = cued.chain(&self.common).chain(&self.pivots);
        all.any(|phrase| phrase.written.split(' ').any(|own| own == word))
    }

    pub(super) fn phrases(&self, cue: Cue) -> impl Iterator<Item = (Position, &Phrase)> {
        let placed = self.cues.get(&cue).into_iter().flatten();
        placed.flat_map(|(&position, phrases)| phrases.iter().map(move |phrase| (position, phrase)))
    }
}

/// Every phrase of one language, for the test that wants a sentence for each.
pub fn phrases(language: &str) -> Result<Vec<(Cue, Position, String)>, String> {
    let source = SOURCES.iter().find(|(code, _)| *code == language);
    let (_, source) = source.ok_or("there is no such lexicon")?;
    let lexicon: Lexicon = toml::from_str(source).map_err(|error| error.to_string())?;
    let of_cue = |&cue| {
        let phrases = lexicon.phrases(cue);
        phrases.map(move |(position, phrase)| (cue, position, phrase.written.clone()))
    };
    Ok(lexicon.cues.keys().flat_map(of_cue).collect())
}
