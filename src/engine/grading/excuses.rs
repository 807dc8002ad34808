//! What each cue does to a claim. Wording can excuse a claim or lower its grade, and nothing else.

use super::lexicon::Cue;
use super::signs;
use super::standing::Standing;
use super::wording::Wording;
use crate::engine::finding::Pattern::{self, *};
use crate::engine::known::files::{is_markdown, is_source};

use Effect::*;

/// What a cue does to a claim.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    /// It is no claim, whatever history shows.
    Excuses,
    /// It is no claim if it was never true. Otherwise it is only likely, unless the thing was
    /// renamed and the sentence at most reworded.
    Doubts,
    /// It is only likely, unless the thing was renamed and the sentence left as it was.
    Lowers,
    /// It is no claim if it was never true. Otherwise as `LowersIfChanged`.
    DoubtsIfChanged,
    /// It is only likely, unless the sentence stood as it does while the thing was there.
    LowersIfChanged,
    /// It is no claim if it was never true. Otherwise it is only likely.
    Illustrates,
    /// It is only likely, whatever history shows.
    Warns,
}

const NAMES: &[Pattern] = &[Path, Glob, Symbol, Name];
const NAMES_AND_COMMANDS: &[Pattern] = &[Path, Glob, Symbol, Name, Signature, Command];
const ADDRESSES: &[Pattern] = &[Link, Import, Anchor];
const REFERENCES: &[Pattern] = &[Path, Glob, Symbol, Name, Command, Link, Import, Anchor];
const VERSIONS: &[Pattern] = &[Version, Stack];

const LOGGED: &str = "it stands in a log of changes";
const OUTPUT: &str = "it stands in sample output";
const GONE: &str = "it is described as gone or absent";
pub(super) const OPTIONAL: &str = "it is described as optional, temporary or untracked";
const EXAMPLE: &str = "it is an example";
const PLAN: &str = "it stands in a plan";
const FOREIGN: &str = "it may belong to another project";
const OTHER_TIME: &str = "it speaks of another time, of a condition or of an example";

/// The first row that applies gives the reason.
#[rustfmt::skip]
const CUES: &[(Cue, &[Pattern], Effect, &str)] = &[
    (Cue::Gone, NAMES_AND_COMMANDS, Excuses, GONE),
    (Cue::Gone, &[Dependency, List, Value], Excuses, GONE),
    (Cue::Forbidden, NAMES_AND_COMMANDS, Excuses, "it is named as something not to use"),
    (Cue::Forbidden, &[Dependency, Stack], Excuses, "it is named as something not to use"),
    (Cue::Illustration, &[Dependency, Value], Excuses, EXAMPLE),
    (Cue::Optional, NAMES_AND_COMMANDS, Excuses, OPTIONAL),
    (Cue::Scratch, NAMES, Excuses, "it is a scratch file, or a place for them"),
    (Cue::SampleOutput, REFERENCES, Excuses, OUTPUT),
    (Cue::Branch, &[Path], Excuses, "it is the name of a branch"),
    (Cue::Naming, &[Path], Excuses, "it names a kind of file"),
    (Cue::OtherVersion, VERSIONS, Excuses, OTHER_TIME),
    (Cue::Illustration, VERSIONS, Excuses, OTHER_TIME),
    (Cue::Offered, &[Stack], Excuses, "it does not say that this project uses it"),
    (Cue::Partial, &[List, Stack], Excuses, "it names only some members"),
    (Cue::Limit, &[Count], Excuses, "it is a limit or a range"),
    (Cue::Part, &[Count], Excuses, "it counts a part"),
    (Cue::Instruction, &[Count], Excuses, "it is an instruction, a condition or an example"),
    (Cue::Ordinal, &[Count], Excuses, "the number is part of a name"),
    (Cue::OtherCount, &[Count], Excuses, "it tells of another time"),
    (Cue::Casing, &[Path, Symbol, Name], Warns, "it shows how names are spelt"),
    (Cue::Illustration, REFERENCES, Illustrates, EXAMPLE),
    (Cue::Plan, NAMES_AND_COMMANDS, Doubts, PLAN),
    (Cue::Plan, VERSIONS, Illustrates, PLAN),
    (Cue::Empty, &[Path], DoubtsIfChanged, "it is called empty, and git keeps no empty folder"),
    (Cue::Example, NAMES, Doubts, EXAMPLE),
    (Cue::Planned, NAMES, Doubts, "it is yet to be made"),
    (Cue::Produced, NAMES, Doubts, "it is made by a build or at run time"),
    (Cue::Foreign, NAMES_AND_COMMANDS, Doubts, FOREIGN),
    (Cue::Elsewhere, NAMES, DoubtsIfChanged, FOREIGN),
    (Cue::Negated, NAMES, DoubtsIfChanged, "it is named in a negation or a condition"),
    (Cue::Gone, ADDRESSES, Lowers, GONE),
    (Cue::Optional, ADDRESSES, Lowers, OPTIONAL),
    (Cue::Example, ADDRESSES, Lowers, EXAMPLE),
    (Cue::Placing, &[Path, Glob], Lowers, "it is where new files go"),
    (Cue::Elsewhere, &[Command], LowersIfChanged, FOREIGN),
    (Cue::Negated, &[Command], LowersIfChanged, "it is named in a negation or a condition"),
    (Cue::Past, REFERENCES, LowersIfChanged, "the sentence may tell of the past"),
];

/// The rows that the wording gives, each with its phrase.
fn said<'a>(
    wording: &'a Wording,
    pattern: Pattern,
    was_true: bool,
    is_wanted: impl Fn(Effect) -> bool + 'a,
) -> impl Iterator<Item = (&'static str, &'static str)> + 'a {
    let name = wording.name();
    let fits = move |cue| match cue {
        Cue::Branch => !name.contains('.'),
        // A pattern is a kind of file in any case, and history has shown that there were such files.
        Cue::Naming if was_true && name.contains('*') => false,
        Cue::Naming => !name.trim_end_matches('/').contains('/'),
        Cue::Empty => name.ends_with('/'),
        Cue::Placing => {
            name.ends_with('/') || name.contains('*') || (!was_true && !name.contains('.'))
        }
        // Source that was committed, and that git does not ignore, is no passing output.
        Cue::Produced if was_true && is_source(name) => false,
        // "See `x`, which the build writes" takes for granted that it is there.
        Cue::Plan | Cue::Planned | Cue::Produced => !wording.says(Cue::Pointing),
        _ => true,
    };
    CUES.iter()
        .filter(move |(_, patterns, effect, _)| patterns.contains(&pattern) && is_wanted(*effect))
        .filter_map(move |&(cue, .., reason)| {
            Some((reason, wording.phrase(cue).filter(|_| fits(cue))?))
        })
}

/// Why the text claims nothing about today's tree. `was_true` says that history has bound it.
pub(crate) fn excuse(wording: &Wording, pattern: Pattern, was_true: bool) -> Option<&'static str> {
    let (document, span) = (wording.document, &wording.span);
    if signs::is_logged(document, span) || wording.says(Cue::Log) {
        Some(LOGGED)
    } else if pattern == Path && signs::is_in_diffstat(document, span) {
        Some(OUTPUT)
    } else if !was_true && ADDRESSES.contains(&pattern) && signs::is_quoted(document, span) {
        Some("it stands in a quoted sample of prose")
    } else if pattern == Stack && signs::is_called_planned(document, span) {
        Some(PLAN)
    } else if signs::is_crossed_out(document, span) {
        Some("it is struck out, or marked as wrong")
    } else if (VERSIONS.contains(&pattern) && signs::is_beside_arrow(document, span))
        || (pattern == Count && signs::is_dated(document, span))
    {
        Some("it tells of another time")
    } else {
        let excuses = |effect| {
            effect == Excuses
                || (!was_true && matches!(effect, Doubts | DoubtsIfChanged | Illustrates))
        };
        said(wording, pattern, was_true, excuses)
            .next()
            .map(|(reason, _)| reason)
    }
}

/// Whether it is said to be a document, or a folder of them, that a build or a workflow writes.
pub(crate) fn is_output(wording: &Wording) -> bool {
    let name = wording.name();
    let is_document = is_markdown(name) || (name.starts_with("docs/") && name.ends_with('/'));
    is_document && wording.says(Cue::Produced) && !wording.says(Cue::Pointing)
}

/// Why the wording makes a claim less than certain, with the phrase that does it.
pub(crate) fn doubt(
    wording: &Wording,
    pattern: Pattern,
    standing: Standing,
    was_renamed: bool,
) -> Option<String> {
    let is_unchanged = standing == Standing::Unchanged;
    let lowers = |effect| match effect {
        Excuses => false,
        Warns | Illustrates => true,
        Doubts => !(standing >= Standing::Recast && was_renamed),
        Lowers => !(is_unchanged && was_renamed),
        DoubtsIfChanged | LowersIfChanged => !is_unchanged,
    };
    let (reason, phrase) =
        said(wording, pattern, standing > Standing::Afterwards, lowers).next()?;
    Some(format!("{reason} (\"{phrase}\")"))
}
