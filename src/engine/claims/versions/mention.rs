//! Finds the numbers in prose that may be versions, with the words that label them.

use crate::engine::claims::counts::COUNTERS;
use crate::engine::document::{Document, Line, Zone};
use crate::engine::facts::Number;
use crate::engine::text::Span;

/// A label is looked for no further back, in bytes.
const REACH: usize = 100;
/// What may stand between a label and its number.
const FILLERS: &str = "version versions ver is at to fixed pinned set requires required require requirement minimum min \
    least currently current runtime toolchain sdk target targets";
const MAX_FILLERS: usize = 4;
/// What a version in parentheses describes, where it is the one in use.
const PARTS: &str = "backend frontend server client api app application service cli web ui sdk library workspace core \
    runtime language toolchain stack requirements prerequisites project codebase dashboard worker desktop mobile monorepo";
/// After any other word the number only describes that word, as in "Java 8 streams".
const FOLLOWERS: &str = "and or with for is as on in via using plus required minimum only installed exactly app \
    application project backend frontend server service module library codebase workspace runtime toolchain compiler \
    sdk lts through to everywhere throughout";
const MINIMUM_ENDINGS: [&str; 12] = [
    "+",
    "or later",
    "or newer",
    "or higher",
    "or above",
    "or greater",
    "and later",
    "and newer",
    "and above",
    "and up",
    "minimum",
    "以上",
];

pub(super) struct Mention<'d> {
    /// The number with its `v` and its suffix, but without `+` or `.x`.
    pub span: Span,
    pub number: Number,
    /// `v` or nothing.
    pub prefix: &'d str,
    /// The names that it may belong to, longest first: "Tailwind CSS", then "CSS".
    pub labels: Vec<&'d str>,
    /// The words between the label and the number, in lower case.
    pub fillers: Vec<String>,
    /// From the label to the end of the number.
    pub phrase: &'d str,
    pub line: &'d Line,
    /// "3.10+", ">= 3.10", or the start of a range or a list.
    pub is_minimum: bool,
    /// "Minimum version: 3.10", which a lower minimum contradicts too.
    pub is_the_minimum: bool,
    /// The first of "3.10, 3.11" or of "3.10 to 3.13".
    pub is_one_of_several: bool,
    /// False if it describes the word after it, or dates a feature.
    pub stands_alone: bool,
}

impl Mention<'_> {
    /// Whether its form alone marks it as a version.
    pub(crate) fn looks_like_version(&self) -> bool {
        self.number.0.len() > 1
            || !self.prefix.is_empty()
            || self.says("version")
            || self
                .phrase
                .trim_end_matches(|c: char| c.is_ascii_digit())
                .ends_with('@')
    }

    pub(crate) fn says(&self, filler: &str) -> bool {
        self.fillers.iter().any(|word| word.starts_with(filler))
    }
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ')
        .any(|known| known.eq_ignore_ascii_case(word))
}

pub(super) fn mentions(document: &Document) -> Vec<Mention<'_>> {
    let mut found = Vec::new();
    for line in document.lines.iter().filter(|line| line.is_text()) {
        let text = document.line_text(line);
        let mut from = 0;
        while let Some(start) = text[from..]
            .find(|c: char| c.is_ascii_digit())
            .map(|at| from + at)
        {
            let length = text[start..]
                .find(|c: char| !c.is_ascii_digit() && c != '.')
                .unwrap_or(text.len() - start);
            from = start + length;
            let digits = text[start..from].trim_end_matches('.');
            found.extend(read(document, line, start..start + digits.len()));
        }
    }
    found
}

/// `digits` lies in the line's text.
fn read<'d>(document: &'d Document, line: &'d Line, digits: Span) -> Option<Mention<'d>> {
    let text = document.line_text(line);
    let number = Number::parse(&text[digits.clone()]).filter(|number| number.0.len() <= 3)?;
    let before = text[..digits.start]
        .strip_suffix(['v', 'V'])
        .unwrap_or(&text[..digits.start]);
    if before.ends_with(|c: char| c.is_ascii_alphanumeric() || "./-_#$<".contains(c)) {
        return None;
    }
    let rest = &text[digits.end..];
    let suffix = if number.0.len() == 3 {
        prerelease(rest)
    } else {
        0
    };
    let after = rest[suffix..]
        .trim_start_matches(".x")
        .trim_start_matches(".*");
    let is_compound = after
        .strip_prefix('-')
        .is_some_and(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()));
    let is_count = number.0.len() == 1 && after.starts_with(COUNTERS);
    if is_compound
        || is_count
        || after.starts_with(|c: char| c.is_ascii_alphanumeric() || "%_".contains(c))
    {
        return None;
    }
    let span = line.span.start + before.len()..line.span.start + digits.end + suffix;
    let code = document
        .code_spans_in(&span)
        .first()
        .map(|code| document.slice(code));
    let in_command = code.is_some_and(|code| {
        code.len() > REACH || code.split(' ').count() > 3 || code.contains("--")
    });
    if in_command
        || document
            .link_at(span.start)
            .is_some_and(|link| link.target.contains(&span.start))
    {
        return None;
    }
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(REACH))..];
    let (mut labels, mut fillers) = label(near);
    if line.zone == Zone::TableRow
        && near
            .trim_end_matches([' ', '`', '*', '^', '~', '>', '='])
            .ends_with('|')
    {
        // A number alone in a cell is a version only under such a heading, and belongs to its row.
        if is_in_version_column(document, span.start) {
            fillers.push("version".to_owned());
            labels.extend(
                text.split('|')
                    .map(|cell| cell.trim_matches([' ', '`', '*']))
                    .find(|cell| !cell.is_empty()),
            );
        } else if number.0.len() == 1 && before.len() == digits.start {
            return None;
        }
    }
    let after = after[..after.floor_char_boundary(REACH)].trim_start_matches(['`', '*']);
    let is_one_of_several = continues_with_number(after);
    let wording = after.trim_start_matches([' ', '(']);
    let ending = MINIMUM_ENDINGS.iter().find(|ending| {
        wording.starts_with(**ending) && (**ending != "+" || after.starts_with('+'))
    });
    let is_the_minimum = fillers.iter().any(|word| is_among(word, "minimum min"))
        || labels
            .iter()
            .any(|label| label.to_lowercase().starts_with("minimum ") || label.ends_with("MSRV"));
    let operator = near.trim_end_matches([' ', '`']);
    let says_minimum = is_the_minimum
        || near.contains("inimum")
        || near.contains("t least")
        || operator.ends_with(">=")
        || (operator.ends_with(['≥', '>']) && !operator.ends_with("->") && !labels.is_empty());
    let start = labels
        .iter()
        .map(|label| document.span_of(label).start)
        .min()
        .unwrap_or(document.span_of(near).start);
    let is_dating = labels.last().is_some_and(|name| {
        let lead = document.span_of(near).start..document.span_of(name).start;
        lead.start <= lead.end && dates_a_feature(document.slice(&lead), after)
    });
    Some(Mention {
        prefix: &text[before.len()..digits.start],
        phrase: document.slice(&(start.min(span.start)..span.end)),
        is_minimum: says_minimum || ending.is_some() || is_one_of_several,
        stands_alone: !is_dating
            && stands_alone(
                ending.map_or(after, |ending| &wording[ending.len()..]),
                ending.is_some(),
            ),
        span,
        number,
        labels,
        fillers,
        line,
        is_the_minimum,
        is_one_of_several,
    })
}

/// The length of a suffix such as `-rc.1`.
fn prerelease(rest: &str) -> usize {
    let Some(suffix) = rest.strip_prefix('-').filter(|suffix| {
        ["alpha", "beta", "rc", "dev", "next", "pre", "canary"]
            .iter()
            .any(|stage| suffix.starts_with(stage))
    }) else {
        return 0;
    };
    let mut words = suffix.split(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c));
    1 + words.next().unwrap_or_default().trim_end_matches('.').len()
}

/// Reads backwards from a number, past the filler words, to the one to three words of its label.
fn label(before: &str) -> (Vec<&str>, Vec<String>) {
    let is_word = |c: char| c.is_ascii_alphanumeric() || ".-_/@#".contains(c);
    let is_decoration = |c: char| " \t*`:|([]=^~>≥\"'：（—–".contains(c);
    let last_word = |text: &'_ str| text.trim_end_matches(is_word).len();
    let (mut rest, mut fillers) = (before, Vec::new());
    loop {
        rest = rest.trim_end_matches(is_decoration).trim_end_matches('@');
        rest = rest
            .strip_suffix(" -")
            .map_or(rest, |rest| rest.trim_end_matches(is_decoration));
        let start = last_word(rest);
        if fillers.len() == MAX_FILLERS || !is_among(&rest[start..], FILLERS) || start == rest.len()
        {
            break;
        }
        fillers.push(rest[start..].to_lowercase());
        rest = &rest[..start];
    }
    let mut labels = Vec::new();
    let mut head = rest;
    while labels.len() < 3 && head.ends_with(|c: char| c.is_ascii_alphanumeric()) {
        let start = last_word(head);
        labels.insert(0, &rest[start..]);
        head = head[..start].strip_suffix(' ').unwrap_or_default();
    }
    (labels, fillers)
}

fn is_in_version_column(document: &Document, offset: usize) -> bool {
    let title = document
        .column_title(offset)
        .unwrap_or_default()
        .trim_matches([' ', '*'])
        .to_lowercase();
    [
        "version",
        "current version",
        "required version",
        "版本",
        "バージョン",
        "버전",
    ]
    .contains(&title.as_str())
}

fn continues_with_number(after: &str) -> bool {
    let after = after.trim_start_matches(['+', ' ']);
    let joints = [
        ",", "/", "-", "–", "~", "or ", "and ", "to ", "through ", "&",
    ];
    let mut rests = joints.iter().filter_map(|joint| after.strip_prefix(joint));
    rests.any(|rest| {
        let next = rest.trim_start_matches([' ', '`', 'v']);
        let tail = next.trim_start_matches(|c: char| c.is_ascii_digit());
        // "v2.1 - 40 tools" is a version and a count.
        let is_count = tail.starts_with(|c: char| c.is_alphabetic())
            || (tail.starts_with(' ') && !stands_alone(tail, false));
        let is_marked = rest.trim_start_matches([' ', '`']).starts_with('v');
        tail.len() < next.len() && (is_marked || !is_count)
    })
}

fn stands_alone(after: &str, is_minimum: bool) -> bool {
    // "Go 1.22+: loop variables are copied" says since when something is so.
    if is_minimum && after.trim_start_matches('*').starts_with(':') {
        return false;
    }
    let Some(next) = after.trim_start_matches(['`', '*']).strip_prefix(' ') else {
        return true;
    };
    let word = next
        .split(|c: char| !c.is_ascii_alphabetic())
        .next()
        .unwrap_or_default();
    let describes_other_script =
        is_minimum && next.starts_with(|c: char| c.is_alphabetic() && !c.is_ascii());
    !describes_other_script
        && !next.starts_with('`')
        && (word.is_empty() || is_among(word, FOLLOWERS))
}

/// Whether a name and its number say since when a feature exists, as in "use `clear` (Go 1.21+)".
/// `before` and `after` are the text around both.
fn dates_a_feature(before: &str, after: &str) -> bool {
    fn last_words(text: &str) -> impl Iterator<Item = &str> {
        text.rsplit(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
    }
    let Some(subject) = before.trim_end_matches('*').strip_suffix('(') else {
        let mut words = last_words(before);
        return after.starts_with('+')
            && words.next().is_some_and(|word| is_among(word, "in"))
            && !words
                .next()
                .is_some_and(|word| is_among(word, "written built implemented developed"));
    };
    let subject = subject.trim_end_matches([' ', '*']);
    let is_part = subject.trim_end_matches('`').ends_with('/')
        || (!subject.contains('`')
            && last_words(subject)
                .next()
                .is_some_and(|word| is_among(word, PARTS)));
    after.trim_start_matches(['+', '*']).starts_with(')') && !is_part
}
