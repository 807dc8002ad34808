//! The lines that a change of the page may have made stale. Each stays listed until it is mended,
//! accepted or dismissed.

use serde::{Deserialize, Serialize};

use super::affected::Affected;
use super::compare::{Comparison, quotes};
use super::lists::lists;
use super::mentions::{find, is_of_its_time, template_of};
use super::passages::{Passage, place};
use super::repeats::{commands, subcommands};
use crate::engine::document::{Document, Line, Zone};
use crate::engine::external::date_signal;
use crate::engine::plan::{Action, Edit};
use crate::engine::text::{Span, find_whole, squeeze};

/// A line that is this much like a listed one is that line, reworded.
const LEAST_LIKENESS: f64 = 0.6;
/// So many of the names that a list lacks are enough to have it read, where none can be added for its owner.
const MOST_LACKED: usize = 3;
/// So many lines may be on the same subject as one change of a page, whatever found them.
pub(super) const MOST_HINTS: usize = 10;
/// Opens the reason of a line that is listed for its likeness to a passage.
pub(super) const RESEMBLES: &str = "it resembles a passage that";
/// In the reasons of hints: for a line, and for a list as a whole.
pub(super) const SAME_SUBJECT: &str = "a passage that may be on the same subject";
pub(super) const PARALLEL: &str = "may go with a part of the page where";
/// Opens the clause of a reason which says that a mention may be right as it is.
pub(super) const DOUBT: &str = ", but this may be";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Touch {
    pub file: String,
    pub line: usize,
    /// The line is found by this. Its number only tells equal lines apart.
    pub text: String,
    pub reason: String,
    /// The page's passage before the change, and after it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub now: Option<String>,
    /// What accepting would make of the line, or add below it.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) mend: Option<Mend>,
    /// While the line has this word, rewording it mends nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) word: Option<String>,
    /// The higher, the likelier it is stale.
    #[serde(skip)]
    pub(super) rank: f64,
    /// It shares only ordinary words with the passage.
    #[serde(skip)]
    pub(super) is_faint: bool,
    /// Its number and its text once the planned edits are written.
    #[serde(skip)]
    pub line_after: usize,
    #[serde(skip)]
    pub text_after: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Mend {
    Swap {
        old: String,
        new: String,
    },
    /// `text` goes into the line behind `after`, or else below the line.
    Add {
        name: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        after: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        text: Option<String>,
    },
    /// A person has to add these words: to the line itself, or to one of its block, table or list.
    Lack {
        name: String,
        in_line: bool,
    },
}

/// What a person says of listed lines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Decision {
    pub accepts: bool,
    pub target: Target,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Target {
    Line(String, usize),
    /// A line by its file and its text, wherever it has moved to. Its number tells equal lines apart.
    Text(String, String, usize),
    /// Every line of the source with this id.
    Source(String),
}

impl Target {
    /// `FILE:LINE`, or else an id.
    pub(crate) fn parse(typed: &str) -> Self {
        let place = typed.trim_end_matches(':').rsplit_once(':');
        match place.and_then(|(file, line)| Some((file, line.parse().ok()?))) {
            Some((file, line)) => Self::Line(file.to_owned(), line),
            None => Self::Source(typed.to_owned()),
        }
    }

    pub(super) fn names(&self, id: &str, touch: &Touch, affected: &Affected) -> bool {
        match self {
            Self::Line(file, line) => *file == touch.file && *line == touch.line,
            Self::Text(file, text, number) if *file == touch.file && *text == touch.text => {
                let is_equal = |it: &(&Document, &Line)| {
                    it.0.path == *file && squeeze(it.0.line_text(it.1)) == *text
                };
                let equal = affected.lines().filter(is_equal).map(|it| it.1.number);
                equal.min_by_key(|it| it.abs_diff(*number)) == Some(touch.line)
            }
            Self::Text(..) => false,
            Self::Source(own) => own == id,
        }
    }
}

impl Mend {
    pub(super) fn edits(&self, document: &Document, line: &Line) -> Vec<Edit> {
        match self {
            Self::Swap { old, new } => {
                // "1.5, with meetings since 1.5" has one mention that moves.
                let mut spans = find(document, line, old);
                let stays = |span: &Span| is_of_its_time(document, line, span);
                if !spans.iter().all(stays) {
                    spans.retain(|span| !stays(span));
                }
                let edit =
                    |span| Edit::within(document, span, new.clone(), format!("{old} -> {new}"));
                spans.into_iter().map(edit).collect()
            }
            Self::Add { text: None, .. } | Self::Lack { .. } => Vec::new(),
            Self::Add {
                name,
                after,
                text: Some(text),
            } => {
                let place = match after {
                    Some(after) => (document.line_text(line).rfind(after))
                        .map(|at| (line.span.start + at + after.len(), text.clone())),
                    None => Some((
                        end_of(document, line),
                        format!("{}{text}", document.text.newline()),
                    )),
                };
                let edit =
                    |(at, text)| Edit::within(document, at..at, text, format!("list {name}"));
                place.map(edit).into_iter().collect()
            }
        }
    }
}

/// Whether two edits are the same, or replace some of the same words.
pub(super) fn collide(one: &Edit, other: &Edit) -> bool {
    match (&one.action, &other.action) {
        (Action::Replace { span: a, .. }, Action::Replace { span: b, .. }) => {
            one.file == other.file
                && (one.action == other.action || (a.start < b.end && b.start < a.end))
        }
        _ => false,
    }
}

fn lacks(document: &Document, line: &Line, name: &str, in_line: bool) -> bool {
    let name = name.to_lowercase();
    let is_beside = |it: &&Line| match template_of(document, line) {
        _ if in_line => it.number == line.number,
        Some(own) => template_of(document, it) == Some(own),
        None => place(document, it) == place(document, line),
    };
    !document.lines.iter().filter(is_beside).any(|it| {
        let text = document.line_text(it).to_lowercase();
        name.split(' ').all(|word| has(&text, word))
    })
}

/// Where the table or the list item that holds this line ends.
fn end_of(document: &Document, line: &Line) -> usize {
    let lines = match line.item.filter(|_| line.zone == Zone::Prose) {
        Some(item) => document.items[item].lines.clone(),
        None => line.block.clone(),
    };
    let mut lines = document.lines[lines].iter().rev();
    let last = lines.find(|line| !document.line_text(line).trim().is_empty());
    last.unwrap_or(line).span.end
}

/// The line, and any that are added below it, after those edits that fall in it.
fn edited<'e>(document: &Document, line: &Line, edits: impl Iterator<Item = &'e Edit>) -> String {
    let mut changes: Vec<(&Span, &str)> = edits
        .filter(|edit| edit.file == document.path)
        .filter_map(|edit| match &edit.action {
            Action::Replace {
                span, replacement, ..
            } => Some((span, replacement.as_str())),
            _ => None,
        })
        .filter(|(span, _)| line.span.start <= span.start && span.end <= line.span.end)
        .collect();
    changes.sort_by_key(|(span, _)| span.start);
    let (mut text, mut done) = (String::new(), line.span.start);
    for (span, replacement) in changes {
        if done <= span.start {
            text.extend([document.slice(&(done..span.start)), replacement]);
            done = span.end;
        }
    }
    squeeze(
        (text + document.slice(&(done..line.span.end)))
            .lines()
            .next()
            .unwrap_or_default(),
    )
}

impl Touch {
    pub(super) fn new(document: &Document, line: &Line, reason: String) -> Self {
        Self {
            file: document.path.clone(),
            line: line.number,
            line_after: line.number,
            text: squeeze(document.line_text(line)),
            reason,
            rank: 2.0,
            ..Self::default()
        }
    }

    /// `None` if the words are there already.
    pub(super) fn lacking(
        document: &Document,
        line: &Line,
        name: &str,
        in_line: bool,
        reason: String,
    ) -> Option<Self> {
        lacks(document, line, name, in_line).then(|| Self {
            rank: 0.92,
            mend: Some(Mend::Lack {
                name: name.to_owned(),
                in_line,
            }),
            ..Self::new(document, line, reason)
        })
    }

    /// The name that it lacks, without the command that this belongs to.
    fn lacked(&self) -> Option<&str> {
        match self.mend.as_ref()? {
            Mend::Add { name, .. } | Mend::Lack { name, .. } => name.rsplit(' ').next(),
            Mend::Swap { .. } => None,
        }
    }

    pub(crate) fn is_doubtful(&self) -> bool {
        self.reason.contains(DOUBT)
    }

    /// Whether no rule lists it, so that it is most likely right as it is.
    pub(crate) fn is_hint(&self) -> bool {
        self.reason.starts_with(SAME_SUBJECT) || self.reason.contains(PARALLEL)
    }

    pub(crate) fn adds_a_line(&self) -> bool {
        matches!(self.mend, Some(Mend::Add { after: None, .. }))
    }

    pub(super) fn quoting(self, [was, now]: [Option<String>; 2]) -> Self {
        Self { was, now, ..self }
    }

    pub(super) fn place<'a>(&self, affected: &'a Affected) -> Option<(&'a Document, &'a Line)> {
        let document = affected.documents.iter().find(|it| it.path == self.file)?;
        Some((document, document.lines.get(self.line.checked_sub(1)?)?))
    }

    pub(super) fn edits(&self, affected: &Affected) -> Vec<Edit> {
        match (self.place(affected), &self.mend) {
            (Some((document, line)), Some(mend)) => mend.edits(document, line),
            (Some((document, line)), None) => Vec::from_iter(self.recount(document, line)),
            (None, _) => Vec::new(),
        }
    }

    /// The number of its evidence before and after, if nothing else has changed there.
    pub(super) fn recounted(&self) -> Option<(&str, &str)> {
        let (was, now) = (self.was.as_ref()?, self.now.as_ref()?);
        let is_digit = |c: char| c.is_ascii_digit();
        let [before, after] =
            [was, now].map(|it| it.split(|c| !is_digit(c)).filter(|it| !it.is_empty()));
        let (old, new) = before.zip(after).find(|(one, other)| one != other)?;
        let start = old.as_ptr().addr() - was.as_ptr().addr();
        let is_all = *now == [&was[..start], new, &was[start + old.len()..]].concat();
        (is_all && self.mend.is_none() && was.contains(char::is_alphabetic)).then_some((old, new))
    }

    /// If the line has the page's old passage word for word, and only a number in that has changed.
    fn recount(&self, document: &Document, line: &Line) -> Option<Edit> {
        let (was, (old, new)) = (self.was.as_ref()?, self.recounted()?);
        let start = old.as_ptr().addr() - was.as_ptr().addr();
        let at = line.span.start + find_whole(document.line_text(line), was).next()? + start;
        let summary = format!("{old} -> {new}");
        Some(Edit::within(
            document,
            at..at + old.len(),
            new.to_owned(),
            summary,
        ))
    }

    /// Whether both are the same value in one template, of which no half may be edited.
    pub(super) fn goes_with(&self, other: &Self, affected: &Affected) -> bool {
        let template = |it: &Self| {
            it.place(affected)
                .and_then(|(own, line)| template_of(own, line))
        };
        self.file == other.file
            && self.mend.is_some()
            && self.mend == other.mend
            && template(self).is_some_and(|own| template(other) == Some(own))
    }

    /// Whether this line still has what it was listed for.
    fn is_stale(&self, document: &Document, line: &Line) -> Option<bool> {
        let text = squeeze(document.line_text(line)).to_lowercase();
        Some(match (&self.mend, &self.word) {
            (Some(Mend::Swap { old, new }), _) => {
                let is_as_listed = squeeze(document.line_text(line)) == self.text;
                !find(document, line, old).is_empty()
                    && (is_as_listed || find(document, line, new).is_empty())
            }
            (Some(Mend::Add { name, .. }), _) => {
                let all = lists(document);
                !all.iter().any(|list| list.holds(line) && list.has(name))
                    && !commands::shows(document, name)
                    && !subcommands::is_listed(document, line, name)
            }
            (Some(Mend::Lack { name, in_line }), _) => lacks(document, line, name, *in_line),
            (None, Some(word)) => has(&text, word),
            (None, None) => return None,
        })
    }

    /// Brings its evidence and its suggestion up to a step of the page. False if that undoes its cause.
    fn keep_up(&mut self, step: &Comparison) -> bool {
        let is = |passage: Option<&Passage>, quote: &Option<String>| match (passage, quote) {
            (Some(passage), Some(quote)) => passage.is_quoted_as(quote),
            (passage, quote) => passage.is_none() && quote.is_none(),
        };
        let sides = || step.revisions.iter().map(|&it| step.sides(it));
        let mut is_undone = sides().any(|(old, new)| is(old, &self.now) && is(new, &self.was));
        let revised = sides().find(|(old, _)| old.is_some() && is(*old, &self.now));
        if let Some((old, new)) = revised {
            [_, self.now] = quotes(old, new);
            // What it quoted may no longer be what the passage says.
            if self.reason.starts_with(RESEMBLES) || self.reason.starts_with("the page now says") {
                let fate = match (self.recounted(), new) {
                    (Some((old, new)), _) => format!("has {new} in place of {old}"),
                    (_, Some(_)) => "has changed".to_owned(),
                    (_, None) => "is gone".to_owned(),
                };
                self.reason = format!("{RESEMBLES} {fate}");
            }
        }
        let is_on =
            |page: &[Passage], word: &str| page.iter().any(|it| has(&it.text.to_lowercase(), word));
        match (&mut self.mend, &self.word) {
            (Some(Mend::Swap { old, new }), _) => {
                if let Some(swap) = step.swaps().find(|swap| swap.old == *new) {
                    let doubt = self.reason.find(DOUBT).map_or("", |at| &self.reason[at..]);
                    self.reason = format!("{}, and the line has {old}{doubt}", swap.summary());
                    [self.was, self.now] = swap.quotes.clone();
                    new.clone_from(&swap.new);
                }
                is_undone = old == new;
            }
            (Some(Mend::Lack { name, .. }), _) => {
                let word = name.rsplit(' ').next().unwrap_or(name).to_lowercase();
                is_undone |= is_on(&step.old, &word) && !is_on(&step.new, &word);
            }
            (None, Some(word)) => is_undone |= !is_on(&step.old, word) && is_on(&step.new, word),
            _ => {}
        }
        !is_undone
    }

    /// The same in today's files, or `None` if it is mended. `taken` are the lines of other entries.
    fn found(&self, affected: &Affected, taken: &[Self]) -> Option<Self> {
        // A file that is gone may have been renamed.
        let is_there = affected.documents.iter().any(|it| it.path == self.file);
        let is_taken = |document: &Document, line: &Line| {
            let is_alike = |it: &&Self| it.reason == self.reason && it.mend == self.mend;
            (taken.iter().filter(is_alike))
                .any(|it| it.file == document.path && it.line == line.number)
        };
        let lines = || {
            affected
                .lines()
                .filter(|it| !is_there || it.0.path == self.file)
        };
        let text = |(document, line): (&Document, &Line)| squeeze(document.line_text(line));
        let same = lines().filter(|&it| text(it) == self.text && !is_taken(it.0, it.1));
        let (document, line) = match same.min_by_key(|it| it.1.number.abs_diff(self.line)) {
            Some(it) => Some(it).filter(|it| self.is_stale(it.0, it.1) != Some(false))?,
            None => {
                let rated = lines().map(|it| (strsim::sorensen_dice(&text(it), &self.text), it));
                let (likeness, it) = rated.max_by(|one, other| one.0.total_cmp(&other.0))?;
                let is_it = likeness >= LEAST_LIKENESS && !is_taken(it.0, it.1);
                Some(it).filter(|it| is_it && self.is_stale(it.0, it.1) == Some(true))?
            }
        };
        Some(Self {
            file: document.path.clone(),
            line: line.number,
            text: text((document, line)),
            ..self.clone()
        })
    }

    /// Fills in the suggestion, and gives the entry to keep once `planned` is written, if it is
    /// still stale then.
    pub(super) fn settle(&mut self, affected: &Affected, planned: &[Edit]) -> Option<Self> {
        let (document, line) = self.place(affected)?;
        let edits = self.edits(affected);
        // Once other words replace those that it was listed for, no later run would find it.
        let is_overtaken = |edit: &Edit| planned.iter().any(|it| collide(it, edit));
        if edits.iter().any(is_overtaken) {
            return None;
        }
        let added = planned
            .iter()
            .filter(|it| it.file == self.file)
            .map(|it| match &it.action {
                Action::Replace {
                    span, replacement, ..
                } if span.end <= line.span.start => {
                    replacement.matches(document.text.newline()).count()
                }
                _ => 0,
            });
        self.line_after = self.line + added.sum::<usize>();
        self.text_after = edited(document, line, planned.iter());
        let kept = Self {
            line: self.line_after,
            text: self.text_after.clone(),
            ..self.clone()
        };
        self.suggestion = match &self.mend {
            Some(Mend::Add {
                after: None, text, ..
            }) => text.as_deref().map(squeeze),
            _ => (!edits.is_empty()).then(|| edited(document, line, edits.iter().chain(planned))),
        };
        Some(kept)
    }
}

/// A piece with a mark in it, such as `:*`, need not stand apart.
fn has(text: &str, word: &str) -> bool {
    match word.contains(|c: char| c.is_ascii_punctuation() && !"-_./@".contains(c)) {
        true => text.contains(word),
        false => find_whole(text, word).next().is_some(),
    }
}

/// The stored entries that are still stale, at their places of today.
pub(super) fn open(stored: &[Touch], affected: &Affected) -> Vec<Touch> {
    let mut open = Vec::new();
    for touch in stored {
        let found = touch.found(affected, &open);
        open.extend(found);
    }
    open
}

/// Brings the open entries up to the page after one more step, and adds that step's own.
pub(super) fn merge(open: &mut Vec<Touch>, mut fresh: Vec<Touch>, step: &Comparison) {
    let undone: Vec<Touch> = open.extract_if(.., |touch| !touch.keep_up(step)).collect();
    // A passage that comes back is no news to the line that was listed for its loss.
    fresh.retain(|it| {
        let is_back = |old: &Touch| (&old.file, old.line, &old.was) == (&it.file, it.line, &it.now);
        it.mend.is_some() || it.now.is_none() || !undone.iter().any(is_back)
    });
    let is_rival = |one: &Touch, other: &Touch| match (&one.mend, &other.mend) {
        (Some(Mend::Swap { old, .. }), Some(Mend::Swap { old: from, .. })) => {
            (&one.file, one.line, old) == (&other.file, other.line, from)
        }
        _ => false,
    };
    // While a change waits, the page's date moves on from the same stored one. A version does not.
    let is_date =
        |it: &Touch| matches!(&it.mend, Some(Mend::Swap { old, .. }) if date_signal(old).is_some());
    open.retain(|it| !(is_date(it) && fresh.iter().any(|other| is_rival(it, other))));
    fresh.retain(|it| !open.iter().any(|other| is_rival(it, other)));
    fresh.sort_by(|one, other| other.rank.total_cmp(&one.rank));
    let mut hints = 0;
    for touch in fresh {
        let is_lack = matches!(touch.mend, Some(Mend::Lack { .. }));
        // One reason to read a line is enough, but each way to mend it is kept.
        let covers = |it: &Touch| {
            let lacks_the_same = is_lack && it.lacked() == touch.lacked();
            (&it.file, it.line) == (&touch.file, touch.line)
                && (it.mend == touch.mend
                    || lacks_the_same
                    || (touch.mend.is_none() && touch.rank < 1.0))
        };
        let is_hint = |it: &Touch| {
            matches!(
                it.mend,
                Some(Mend::Add { text: None, .. } | Mend::Lack { .. })
            )
        };
        let is_beside =
            |it: &&Touch| is_hint(it) && (&it.file, it.line) == (&touch.file, touch.line);
        let is_one_more = is_hint(&touch) && open.iter().filter(is_beside).count() >= MOST_LACKED;
        let is_near = touch.reason.starts_with(SAME_SUBJECT);
        let has_room = !is_near || hints < MOST_HINTS;
        if !open.iter().any(covers) && !is_one_more && has_room {
            hints += usize::from(is_near);
            open.push(touch);
        }
    }
}
