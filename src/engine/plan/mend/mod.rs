//! Edits that a person asks for, where none is certain.

mod cut;
mod draft;
mod drawing;
mod extent;
mod leftovers;
mod link;
mod reach;
mod sample;
mod settings;
mod steps;
mod twins;
mod wording;

use serde::{Deserialize, Serialize};

pub(crate) use leftovers::widen_removals;
pub(crate) use link::relink;
pub(crate) use steps::{Step, Steps};
pub(crate) use twins::{drawn_twin, has_twin};

use super::{Changes, Edit, Hold, Rules, admit};
use crate::engine::document::diagram::diagrams;
use crate::engine::document::{Document, Zone};
use crate::engine::finding::{Finding, Need, Pattern, Placing};
use crate::engine::repo::Repo;
use crate::engine::text::{Span, count, find_whole};
use draft::Draft;

/// Stands in a printed command where the reader's own words go.
pub(crate) const PLACEHOLDER: &str = "TEXT";

/// A span of a document, and what takes its place.
type Splice = (Span, String);

/// What to do about one false claim. Refresh pull requests store it, so it is only added to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mend {
    /// One of [`Finding::replacements`], from 1.
    Suggestion(usize),
    /// This text in place of the claim.
    Text(String),
    /// This text in place of the claim's line.
    Line(String),
    /// These lines after the claim's entry.
    AddLines(Vec<String>),
    /// It also takes what would be left empty, such as a code block's markers or a heading.
    Delete(Part),
    /// Draws a diagram's entry at this path, or else where its file went.
    Move(Option<String>),
}

/// A piece of text that holds a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    /// The claim, with its marks and one separator.
    Name,
    /// The brackets around it, or the comment that ends its line of code.
    Aside,
    Sentence,
    Line,
    /// Its list item, paragraph, statement, setting or branch of a diagram, with all that belongs to that.
    Entry,
    /// Its code block, table or list.
    Block,
    Section,
}

impl Part {
    pub const ALL: [Self; 7] = [
        Self::Name,
        Self::Aside,
        Self::Sentence,
        Self::Line,
        Self::Entry,
        Self::Block,
        Self::Section,
    ];

    /// It follows `--delete-`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Aside => "aside",
            Self::Sentence => "sentence",
            Self::Line => "line",
            Self::Entry => "entry",
            Self::Block => "block",
            Self::Section => "section",
        }
    }
}

impl Mend {
    /// Whether it is about whole lines, whichever of their claims was named.
    pub(crate) fn is_for_line(&self) -> bool {
        match self {
            Self::Suggestion(_) | Self::Text(_) => false,
            Self::Delete(part) => !matches!(part, Part::Name | Part::Aside | Part::Sentence),
            Self::Line(_) | Self::AddLines(_) | Self::Move(_) => true,
        }
    }

    /// Whether a person still has to put words into it.
    pub(crate) fn is_unfilled(&self) -> bool {
        match self {
            Self::Text(text) | Self::Line(text) => text == PLACEHOLDER,
            Self::AddLines(lines) => lines.iter().any(|line| has_placeholder(line)),
            _ => false,
        }
    }
}

/// As a cell of a row, or as the description that ends a bullet.
fn has_placeholder(line: &str) -> bool {
    let last = line.rsplit([' ', '：']).next();
    last == Some(PLACEHOLDER) || line.split('|').any(|cell| cell.trim() == PLACEHOLDER)
}

/// It may quote the repository: escape it wherever it is rendered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CannotMend {
    #[error("it has no suggestion")]
    NoSuggestion,
    #[error("it has {}, so there is no number {asked}", count(*known, "suggestion"))]
    NoSuchSuggestion { asked: usize, known: usize },
    #[error("its text comes from {0}, so it must be fixed there")]
    Managed(String),
    #[error("a replacement is one line of text, not empty and without control characters")]
    NotALine,
    #[error("`{PLACEHOLDER}` stands for your own words, so write them in its place")]
    Unfilled,
    #[error("this entry is true, and its list lacks another")]
    TrueEntry,
    #[error(
        "other lines belong to it, and would be left without it; `--delete-{}` takes them too",
        .0.name()
    )]
    LeadsOthers(Part),
    #[error("it stands in no {} that can be deleted alone", .0.name())]
    NoSuchPart(Part),
    #[error("it is no entry of a diagram that has a place for where its file is now")]
    NowhereToMove,
    #[error(
        "its diagram has that place on line {0} already, so a move would only delete this entry"
    )]
    DrawnAlready(usize),
    #[error(
        "it is a symlink, which `acs accept` in a checkout points elsewhere (`--with TARGET`) or deletes (`--delete-entry`)"
    )]
    Symlink,
    #[error("{0} leads nowhere either; a target is read from the symlink's own folder")]
    NoSuchTarget(String),
    #[error(transparent)]
    Held(#[from] Hold),
}

impl Finding {
    /// What may be accepted in place of the claim: the proven fix, or else the suggestions.
    pub(crate) fn replacements(&self) -> &[String] {
        match &self.proposed_fix {
            Some(fix) => std::slice::from_ref(fix),
            None => &self.suggestions,
        }
    }

    /// The rows, bullets or fields that its list lacks.
    pub(crate) fn missing_lines(&self) -> &[String] {
        match &self.need {
            Some(Need::Members(lines, _)) => lines,
            _ => &[],
        }
    }

    /// Itself, and the other places that only its evidence reports.
    pub(crate) fn with_repeats(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.repeats)
    }

    /// Itself, and the repeats that the same answer fits. Each gets its own first suggestion.
    pub(crate) fn mended_by(&self, how: &Mend) -> Vec<(&Self, Mend)> {
        let own = match how {
            Mend::Suggestion(number) => self.suggestion(*number).ok(),
            Mend::Text(text) => Some(text.as_str()),
            _ => None,
        };
        let is_first = own.is_some() && own == self.suggestion(1).ok();
        let repeats = self.repeats.iter().filter_map(|repeat| {
            let text = match repeat.suggestion(1) {
                _ if repeat.claim == self.claim => own?,
                Ok(first) if is_first => first,
                _ => return None,
            };
            let how = Mend::Text(text.to_owned());
            repeat.can_be_mended(&how).is_ok().then_some((repeat, how))
        });
        [(self, how.clone())].into_iter().chain(repeats).collect()
    }

    pub(crate) fn can_be_mended(&self, how: &Mend) -> Result<(), CannotMend> {
        if let Some(source) = &self.managed_by {
            return Err(CannotMend::Managed(source.clone()));
        }
        // An arrow key at a prompt types such characters.
        let is_text = |new: &str| !new.trim().is_empty() && !new.contains(char::is_control);
        let is_line = |new: &String| is_text(&new.replace('\t', " "));
        let is_as_offered = |new: &String| {
            new == PLACEHOLDER || (has_placeholder(new) && self.missing_lines().contains(new))
        };
        match how {
            // In a line of their own, the word may be meant: it is also a type in SQL.
            Mend::AddLines(new) if new.iter().any(is_as_offered) => Err(CannotMend::Unfilled),
            Mend::Text(_) | Mend::Line(_) if how.is_unfilled() => Err(CannotMend::Unfilled),
            Mend::Suggestion(number) => self.suggestion(*number).map(drop),
            Mend::Text(new) | Mend::Move(Some(new)) if !is_text(new) => Err(CannotMend::NotALine),
            Mend::Line(new) if !is_line(new) => Err(CannotMend::NotALine),
            Mend::AddLines(new) if !new.iter().all(is_line) => Err(CannotMend::NotALine),
            Mend::Delete(Part::Name | Part::Line | Part::Entry)
                if !self.missing_lines().is_empty() =>
            {
                Err(CannotMend::TrueEntry)
            }
            _ => Ok(()),
        }
    }

    fn suggestion(&self, asked: usize) -> Result<&str, CannotMend> {
        let all = self.replacements();
        match (asked.checked_sub(1).and_then(|it| all.get(it)), all.len()) {
            (Some(new), _) => Ok(new),
            (None, 0) => Err(CannotMend::NoSuggestion),
            (None, known) => Err(CannotMend::NoSuchSuggestion { asked, known }),
        }
    }
}

/// The edits for findings of `repo` as it is now, through the gate: all of them, or none.
///
/// Each is made on what the earlier ones left, so neighbours never clash, and the last entry of a
/// table takes the table with it.
pub fn mend(
    repo: &dyn Repo,
    asked: &[(&Finding, Mend)],
    rules: &Rules,
) -> Result<Changes, CannotMend> {
    let mut asked: Vec<&(&Finding, Mend)> = asked.iter().collect();
    asked.sort_by_key(|(finding, _)| &finding.file);
    let mut all = Vec::new();
    for own in asked.chunk_by(|a, b| a.0.file == b.0.file) {
        all.extend(in_file(repo, own)?);
    }
    let changes = admit(repo, all, rules);
    match changes.held.first() {
        Some(held) => Err(held.reason.into()),
        None => Ok(changes),
    }
}

fn in_file(repo: &dyn Repo, asked: &[&(&Finding, Mend)]) -> Result<Vec<Edit>, CannotMend> {
    let file = &asked[0].0.file;
    if asked[0].0.is_symlink() {
        return Err(CannotMend::Symlink);
    }
    let original = Document::parse(file, repo.text(file).map_err(|_| Hold::Changed)?);
    for (finding, how) in asked {
        finding.can_be_mended(how)?;
        let line = original.line_text(original.line_at(finding.span.start));
        if original.slice(&finding.span) != finding.claim || line != &*finding.source_line {
            return Err(Hold::Changed.into());
        }
    }
    let writes = |index: usize| match asked[index] {
        (finding, Mend::Suggestion(number)) => finding.suggestion(*number).ok(),
        (_, Mend::Text(text) | Mend::Line(text)) => Some(text.as_str()),
        _ => None,
    };
    let mut draft = Draft::new(&original, asked.iter().map(|(it, _)| it.span.clone()));
    for (index, (finding, how)) in asked.iter().enumerate() {
        let span = match draft.place(index) {
            Ok(span) => span,
            Err(earlier) if writes(earlier) == writes(index) => continue,
            Err(_) => return Err(Hold::Overlap.into()),
        };
        let claim = &finding.claim;
        let (splices, summary) = match (how, writes(index)) {
            (Mend::Line(new), _) => {
                let line = draft.document().line_at(span.start).span.clone();
                let summary = format!("rewrite the line with {claim}");
                (vec![(line, new.clone())], summary)
            }
            (Mend::AddLines(new), _) => {
                let summary = format!("add to the list after {claim}");
                let placings = match &finding.need {
                    Some(Need::Members(_, placings)) => &placings[..],
                    _ => &[],
                };
                (placed(&draft.document(), &span, new, placings), summary)
            }
            (Mend::Delete(part), _) => {
                let summary = match part {
                    Part::Name => format!("remove {claim}"),
                    part => format!("remove the {} with {claim}", part.name()),
                };
                (deletion(&draft.document(), &span, *part)?, summary)
            }
            (Mend::Move(to), _) => {
                let (document, old) = (draft.document(), finding.subject.as_deref());
                let new = to.as_ref().or(finding.moved_to.as_ref());
                let new = new.ok_or(CannotMend::NowhereToMove)?;
                let drawn = diagrams(&document);
                if let Some(twin) = drawing::drawn_at(&document, &drawn, &span, old, new) {
                    return Err(CannotMend::DrawnAlready(
                        document.line_at(twin.start).number,
                    ));
                }
                let moved = drawing::moved(&document, &drawn, &span, old, new);
                let summary = format!("draw {claim} at {new}");
                (moved.ok_or(CannotMend::NowhereToMove)?, summary)
            }
            (_, new) => {
                let new = new.unwrap_or_default();
                let summary = format!("replace {claim} with {new}");
                let is_link = finding.pattern == Pattern::Link;
                let label = is_link
                    .then(|| relabelled(&draft.document(), &span, new))
                    .flatten();
                let label = label.filter(|(label, _)| !draft.has_claim_in(label));
                let is_typed = matches!(how, Mend::Text(_)) && finding.pattern != Pattern::Command;
                let bare = is_typed.then(|| wording::unquoted(&draft.document(), &span, new));
                let own = (bare.flatten().unwrap_or(span), new.to_owned());
                (label.into_iter().chain([own]).collect(), summary)
            }
        };
        // Outside a table, the spaces of a typed line stay as they were typed.
        let keeps_columns = !matches!(how, Mend::Line(_))
            || original.line_at(finding.span.start).zone == Zone::TableRow;
        draft.apply(
            index,
            splices,
            &summary,
            &finding.fingerprint,
            keeps_columns,
        );
        let is_undone = |earlier| writes(earlier).is_some() && draft.was_overwritten(earlier);
        if (0..index).any(is_undone) {
            return Err(Hold::Overlap.into());
        }
    }
    Ok(draft.into_edits())
}

/// A link's words that only repeat its path follow it.
fn relabelled(document: &Document, span: &Span, new: &str) -> Option<Splice> {
    let (words, _) = document
        .slice(&document.link_at(span.start)?.span)
        .split_once("](")?;
    let words = Some(words.trim_matches(['[', '`', '*'])).filter(|it| !it.is_empty())?;
    let old = document.slice(span);
    let new = match old.strip_suffix(words)? {
        left_out if !left_out.is_empty() && !left_out.ends_with('/') => return None,
        "" | "./" => new
            .strip_prefix(&old[..old.len() - words.len()])
            .unwrap_or(new),
        _ => new.split_inclusive('/').next_back()?,
    };
    (new != words).then(|| (document.span_of(words), new.to_owned()))
}

fn deletion(document: &Document, span: &Span, part: Part) -> Result<Vec<Splice>, CannotMend> {
    let missing = CannotMend::NoSuchPart(part);
    if part == Part::Entry && settings::is_json(document) {
        return Ok(vec![settings::entry(document, span).ok_or(missing)?]);
    }
    let (index, drawn) = (document.line_index(span.start), diagrams(document));
    let within_line = |splices: Vec<Splice>| {
        let line = &document.lines[index].span;
        let is_left = |&(at, c): &(usize, char)| {
            // A bracket may close what another line opens.
            (c.is_alphanumeric() || "()[]{}".contains(c))
                && !splices
                    .iter()
                    .any(|(cut, _)| cut.contains(&(line.start + at)))
        };
        let text = document.slice(line);
        let mut characters = text.char_indices();
        let marker = text.len() - extent::without_marker(text).len();
        let is_emptied = splices
            .iter()
            .all(|(cut, new)| new.is_empty() && line.start <= cut.start && cut.end <= line.end)
            && !characters.any(|it| it.0 >= marker && is_left(&it));
        match is_emptied {
            true => deletion(document, span, Part::Line),
            false => Ok(splices),
        }
    };
    let lines = match part {
        Part::Name => return within_line(cut::name(document, span).splices),
        Part::Aside => {
            let aside = wording::aside(document, span).ok_or(missing)?;
            return within_line(vec![(aside, String::new())]);
        }
        Part::Sentence => match wording::sentence(document, span) {
            Some(splices) => return within_line(splices),
            // The others of its paragraph may have gone since the command was printed.
            None if wording::is_only_sentence(document, span) => {
                extent::entry(document, &drawn, index)
            }
            None => return Err(missing),
        },
        Part::Line => match extent::followers(document, &drawn, index) {
            Some(wider) => return Err(CannotMend::LeadsOthers(wider)),
            None => index..index + 1,
        },
        Part::Entry => extent::entry(document, &drawn, index),
        Part::Block => extent::block(document, index),
        Part::Section => extent::section(document, index).ok_or(missing)?,
    };
    Ok(leftovers::delete(document, lines))
}

/// Puts each new line above the member that follows its own in the source, or else after the claim's.
fn placed(document: &Document, span: &Span, new: &[String], placings: &[Placing]) -> Vec<Splice> {
    let earlier = &document.lines[..=document.line_index(span.start)];
    let (mut splices, mut last, mut at) = (Vec::new(), Vec::new(), None);
    let indent = |text: &str| text.len() - text.trim_start().len();
    for line in new {
        // A description may name another member, so only the first cell or words count.
        let head = line
            .split(['|', '—', '–'])
            .find(|it| it.contains(char::is_alphanumeric));
        let head = head
            .and_then(|it| it.split(": ").next())
            .unwrap_or_default();
        let own = placings
            .iter()
            .find(|it| find_whole(head, &it.name).next().is_some());
        let next = own.and_then(|own| {
            earlier
                .iter()
                .rfind(|it| document.line_text(it) == own.above)
        });
        // An indented line goes on from the one before it.
        if indent(line) <= indent(&new[0]) {
            at = next.map(|it| it.span.start);
        }
        match at {
            Some(at) => splices.push((at..at, format!("{line}{}", newline(document)))),
            None => last.push(line.clone()),
        }
    }
    splices.extend(additions(document, span, &last));
    splices
}

fn additions(document: &Document, span: &Span, new: &[String]) -> Vec<Splice> {
    let index = document.line_index(span.start);
    let line = &document.lines[index];
    let indent = |text: &str| text.len() - text.trim_start().len();
    // A new sibling must not part the last one from the rest of its text.
    let is_sibling = new.first().map(|it| indent(it)) == Some(indent(document.line_text(line)));
    let last = match is_sibling && (line.item.is_some() || !line.is_text()) {
        true => &document.lines[extent::entry(document, &diagrams(document), index).end - 1],
        false => line,
    };
    let (end, newline) = (document.whole_lines(0..last.number).end, newline(document));
    let mut splices = Vec::new();
    let code_end = |text: &str| extent::code_of(text).trim_end().len();
    let has_comma = |text: &str| text[..code_end(text)].ends_with(',');
    let own = document.line_text(last);
    if !last.is_text() && new.first().is_some_and(|it| has_comma(it)) && !has_comma(own) {
        let at = last.span.start + code_end(own);
        splices.push((at..at, ",".to_owned()));
    }
    splices.extend(new.iter().map(|new| match end == last.span.end {
        true => (end..end, format!("{newline}{new}")),
        false => (end..end, format!("{new}{newline}")),
    }));
    splices
}

/// The line end as it stands in the decoded text.
fn newline(document: &Document) -> &'static str {
    match document.text.newline() {
        "\r" => "\n",
        other => other,
    }
}
