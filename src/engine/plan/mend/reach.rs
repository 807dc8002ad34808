//! How far a deletion reaches: over all that is said of a lost thing, and over nothing else.

use unicode_width::UnicodeWidthChar;

use super::extent::{self, Lines};
use super::{Mend, Part, Step, cut, drawing, sample, settings, wording};
use crate::engine::document::diagram::{self, Diagram};
use crate::engine::document::{Document, Zone};
use crate::engine::finding::{Finding, Pattern, Proof};
use crate::engine::known::files::stem;
use crate::engine::known::tools::config_format;
use crate::engine::text::{Span, is_one_of};

/// So many words may stand before the thing that a paragraph is about.
const OPENING_WORDS: usize = 2;
/// A sentence that only points at a thing has no more words before it, and after it.
const WORDS_BEFORE: usize = 7;
const WORDS_AFTER: usize = 2;
/// A section names what it is about within so many lines of its heading.
const OPENING_LINES: usize = 4;
/// In lines. A section that is no longer has little to lose.
const SHORT_SECTION: usize = 6;
/// A shorter name is in a heading by chance.
const TELLING_LENGTH: usize = 5;
const SHELLS: [&str; 11] = [
    "",
    "sh",
    "bash",
    "shell",
    "zsh",
    "console",
    "text",
    "txt",
    "powershell",
    "cmd",
    "env",
];

/// The deletions that fit a claim, each best first.
#[derive(Default)]
pub(super) struct Deletions {
    /// They take only what is said of the thing.
    pub safe: Vec<Step>,
    /// They are about the thing, and may take more. None is ever the first step.
    pub risky: Vec<Step>,
}

impl Deletions {
    pub(super) fn all(&self) -> impl Iterator<Item = &Step> {
        self.safe.iter().chain(&self.risky)
    }

    fn distrust(&mut self) {
        self.risky.splice(..0, self.safe.drain(..));
    }
}

/// One file, with what is known to be true and false in it.
pub(super) struct Reach<'d> {
    pub document: &'d Document,
    pub drawn: Vec<Diagram>,
    /// Each in order.
    truths: Vec<(Span, Pattern)>,
    falsehoods: Vec<Span>,
}

impl<'d> Reach<'d> {
    pub(super) fn new(
        document: &'d Document,
        truths: Vec<(Span, Pattern)>,
        mut falsehoods: Vec<Span>,
    ) -> Self {
        falsehoods.sort_by_key(|span| span.start);
        Self {
            document,
            drawn: diagram::diagrams(document),
            truths,
            falsehoods,
        }
    }

    pub(super) fn deletions(&self, finding: &Finding) -> Deletions {
        let (document, span) = (self.document, &finding.span);
        let index = document.line_index(span.start);
        let mut found = Deletions::default();
        if config_format(&finding.file).is_some() && !finding.file.ends_with(".md") {
            let has_entry =
                settings::is_json(document) && settings::entry(document, span).is_some();
            found.safe.extend(has_entry.then(|| inline(Part::Entry)));
            return found;
        }
        let as_node = drawing::shares_line(document, &self.drawn, span);
        if self.is_one_of_several(finding, as_node == Some(true)) {
            found.safe.push(inline(Part::Name));
        } else if as_node.is_some() {
            // Its note may name what still exists, and is about the entry all the same.
            let branch = extent::entry(document, &self.drawn, index);
            found.safe.push(whole(Part::Entry, branch));
        } else {
            self.in_text(finding, &mut found);
        }
        found
    }

    fn in_text(&self, finding: &Finding, found: &mut Deletions) {
        let (document, span) = (self.document, &finding.span);
        let index = document.line_index(span.start);
        let line = &document.lines[index];
        let entry = extent::entry(document, &self.drawn, index);
        let is_subject = self.is_subject(span);
        let section = extent::section(document, index).filter(|it| self.is_topic(finding, it));
        let brackets = wording::aside(document, span).filter(|it| !self.has_truth(it));
        let aside = brackets.clone().filter(|_| !is_subject);
        let sentence = wording::sentence(document, span);
        let sentence = sentence.filter(|cuts| !cuts.iter().any(|(it, _)| self.has_truth(it)));
        let smaller = match (aside, sentence) {
            (Some(_), _) => Some(inline(Part::Aside)),
            (_, Some(_)) => Some(inline(Part::Sentence)),
            _ => None,
        };
        // A place that never existed was a slip or a plan, and says little of a long text around it.
        let is_passing = (line.zone == Zone::Heading && brackets.is_some())
            || finding.proof == Some(Proof::Absence);
        if let Some(section) = section.filter(|it| !is_passing || it.len() <= SHORT_SECTION) {
            self.offer_wide(finding, Part::Section, section, found);
        }
        let is_whole = is_subject || wording::is_only_sentence(document, span);
        let stands_alone =
            is_subject && smaller.is_some() && wording::opens_own_sentence(document, span);
        match line.zone {
            Zone::Prose if stands_alone => {}
            Zone::Prose if is_subject || (is_whole && smaller.is_none()) => {
                if entry == wording::paragraph(document, index) {
                    self.offer_own(finding, entry, is_subject, found);
                } else if self.opens_line(span) {
                    // Under a label or a sentence that only uses the thing, the lines are about that.
                    self.offer_wide(finding, Part::Entry, entry, found);
                }
            }
            Zone::TableRow
                if index > line.block.start
                    && (is_subject || (smaller.is_none() && self.fills_cell(span))) =>
            {
                self.offer_own(finding, entry, true, found);
            }
            Zone::FrontMatter if extent::text(document, index).trim_start().starts_with("- ") => {
                self.offer_own(finding, entry, false, found);
            }
            Zone::Code(fence) if smaller.is_none() => {
                let is_script = SHELLS.contains(&document.fences[fence].language.as_str());
                let is_listed = finding.pattern == Pattern::List
                    || extent::is_comment(document.line_text(line));
                let opened = (entry.clone()).map(|it| extent::opened(extent::text(document, it)));
                let is_closed = opened.sum::<isize>() == 0;
                let is_drawn = self.drawn.iter().any(|it| it.lines.contains(&index));
                if is_script || is_listed {
                    if is_closed && !is_drawn {
                        self.offer_own(finding, entry, true, found);
                    }
                } else if sample::is_all_about(document, index, &finding.claim) {
                    self.offer_wide(finding, Part::Block, extent::block(document, index), found);
                } else if is_closed && sample::can_spare(document, &entry, &finding.claim) {
                    self.offer_own(finding, entry, false, found);
                }
            }
            _ => {}
        }
        found.safe.extend(smaller);
        if found.safe.is_empty() && brackets.is_some() && line.zone == Zone::Prose {
            found.safe.push(inline(Part::Aside));
        }
        // What is said of a place that never existed may only have the place wrong.
        let may_be_misplaced =
            finding.proof == Some(Proof::Absence) && finding.pattern == Pattern::Path;
        // A paragraph that opens with a link cites a page, and is seldom about it.
        let is_cited = finding.pattern == Pattern::Link && line.item.is_none();
        let has_guidance = line.zone == Zone::Prose
            && match is_subject && !is_cited {
                true => self.quotes_other(&line.span, span),
                false => self.is_joined_to_other(span) || self.says_more(span),
            };
        if (may_be_misplaced || has_guidance) && !found.safe.contains(&inline(Part::Aside)) {
            found.distrust();
        }
    }

    /// Offers the claim's own paragraph, row or statement.
    fn offer_own(&self, finding: &Finding, lines: Lines, is_about_it: bool, found: &mut Deletions) {
        let may_go = |it| is_about_it && self.is_in_passing(finding, it);
        if self.other_truths(finding, &lines).all(may_go) {
            found.safe.push(whole(Part::Entry, lines));
        } else if is_about_it {
            found.risky.push(whole(Part::Entry, lines));
        }
    }

    /// Offers lines that make no false claim themselves. They are false only if the thing is gone for good.
    fn offer_wide(&self, finding: &Finding, part: Part, lines: Lines, found: &mut Deletions) {
        let truths = Vec::from_iter(self.other_truths(finding, &lines));
        if finding.lives_on() || !truths.iter().all(|it| self.is_in_passing(finding, it)) {
            return;
        }
        match truths.is_empty() && finding.proof == Some(Proof::History) {
            true => found.safe.push(whole(part, lines)),
            false => found.risky.push(whole(part, lines)),
        }
    }

    /// The true claims of these lines. A command is no better than its worst word, unless that is only a flag.
    fn other_truths(
        &self,
        finding: &Finding,
        lines: &Lines,
    ) -> impl Iterator<Item = &(Span, Pattern)> {
        let (document, span) = (self.document, &finding.span);
        let line = document.line_at(span.start);
        let command = match line.zone {
            _ if finding.claim.starts_with('-') => None,
            Zone::Code(_) => Some(&line.span).filter(|_| finding.pattern == Pattern::Command),
            _ => (document.code_spans_in(span).first())
                .filter(|it| !document.slice(it).contains('(')),
        };
        let command = command.map_or(0..0, |whole| own_command(document, whole, span));
        let truths = self.truths_in(document.whole_lines(lines.clone()));
        truths.filter(move |(it, _)| !command.contains(&it.start))
    }

    /// What is said below a thing names others in passing.
    fn is_in_passing(&self, finding: &Finding, (span, pattern): &(Span, Pattern)) -> bool {
        let line = self.document.line_at(finding.span.start);
        let is_beside = line.zone == Zone::Prose && line.span.contains(&span.start);
        let is_name = matches!(
            pattern,
            Pattern::Name | Pattern::Symbol | Pattern::Dependency | Pattern::Stack
        );
        is_name && !is_beside
    }

    /// Whether its line has more words than point at it.
    pub(super) fn is_described(&self, span: &Span) -> bool {
        let line = self.document.line_text(self.document.line_at(span.start));
        let prose = line.split('`').step_by(2).flat_map(str::split_whitespace);
        prose.filter(|it| it.contains(char::is_alphabetic)).count() > WORDS_BEFORE
    }

    /// Whether no word stands before it, past its bullet or number.
    fn opens_line(&self, span: &Span) -> bool {
        let document = self.document;
        let link = document.link_at(span.start);
        let start = link.map_or(span.start, |it| it.span.start);
        let line = document.line_at(span.start).span.start;
        !extent::without_marker(document.slice(&(line..start.max(line))))
            .contains(char::is_alphanumeric)
    }

    /// Whether its sentence does more than point at it, and so may hold of other things or of a successor.
    fn says_more(&self, span: &Span) -> bool {
        let document = self.document;
        let own = document.link_at(span.start).map(|it| &it.span);
        let own = own.or(document.code_spans_in(span).first()).unwrap_or(span);
        let (before, after) = document.sentence(own);
        let whole = own.start - before.len()..own.end + after.len();
        let mut others = self.falsehoods.iter().filter(|it| !own.contains(&it.start));
        // Where words are not parted by spaces, two characters count as one.
        let length = |text: &str| {
            let words = text
                .split_whitespace()
                .filter(|it| it.contains(char::is_alphanumeric));
            let characters = |word: &str| word.chars().filter(|c| c.width() == Some(2)).count();
            words.map(|it| (characters(it) / 2).max(1)).sum::<usize>()
        };
        if self.quotes_other(&whole, span) {
            return true;
        }
        // What stands between two false claims may be all that it says.
        if others.any(|it| whole.contains(&it.start)) {
            return length(before) + length(after) > 2 * WORDS_BEFORE;
        }
        length(extent::without_marker(before)) > WORDS_BEFORE
            || length(after) > WORDS_AFTER
            || [before, after]
                .iter()
                .any(|it| it.contains([',', '、', '，']))
    }

    /// Whether `text` has code apart from the claim at `span`, and not known to be false.
    fn quotes_other(&self, text: &Span, span: &Span) -> bool {
        self.document.code_spans_in(text).iter().any(|code| {
            let mut all = self.falsehoods.iter();
            !code.contains(&span.start) && !all.any(|it| it.start < code.end && code.start < it.end)
        })
    }

    /// Whether "and" or "or" ties it to something that is not known to be false.
    fn is_joined_to_other(&self, span: &Span) -> bool {
        let (before, after) = self.document.sentence(span);
        let is_joint = |word: &str| is_one_of(word.trim_matches([',', '`', '*']), "and or");
        let mut earlier = before
            .split_whitespace()
            .rev()
            .filter(|it| it.contains(char::is_alphanumeric));
        let mut later = after
            .split_whitespace()
            .filter(|it| it.contains(char::is_alphanumeric));
        let whole = span.start - before.len()..span.end + after.len();
        let falsehoods = self
            .falsehoods
            .iter()
            .filter(|it| whole.contains(&it.start));
        (earlier.next().is_some_and(is_joint) || later.next().is_some_and(is_joint))
            && falsehoods.count() < 2
    }

    fn truths_in(&self, span: Span) -> impl Iterator<Item = &(Span, Pattern)> {
        let later = &self.truths[self.truths.partition_point(|(it, _)| it.start < span.start)..];
        let within = later.iter().take_while(move |(it, _)| it.start < span.end);
        within.filter(|(it, _)| !self.is_false_at(it.start) && !self.is_false_at(it.end.max(1) - 1))
    }

    fn has_truth(&self, span: &Span) -> bool {
        self.truths_in(span.clone()).next().is_some()
    }

    fn is_false_at(&self, offset: usize) -> bool {
        let started = self.falsehoods.partition_point(|it| it.start <= offset);
        let mut nearest = self.falsehoods[..started].iter().rev().take(2);
        nearest.any(|it| it.contains(&offset))
    }

    /// Whether it is a name in a series of which some other stays.
    pub(super) fn is_one_of_several(&self, finding: &Finding, is_known_series: bool) -> bool {
        let document = self.document;
        let first = cut::name(document, &finding.span);
        let is_plain_series = matches!(
            finding.pattern,
            Pattern::List | Pattern::Dependency | Pattern::Stack
        ) || !document.line_at(finding.span.start).is_text()
            && finding.pattern != Pattern::Command;
        let is_alike = |at: &usize| {
            let started = self.truths.partition_point(|(it, _)| it.start <= *at);
            let mut nearest = self.truths[..started].iter().rev().take(2);
            nearest.any(|(it, pattern)| it.contains(at) && *pattern == finding.pattern)
        };
        let is_plain_series = is_plain_series || first.neighbours.iter().any(is_alike);
        let is_in_sample = matches!(document.line_at(finding.span.start).zone, Zone::Code(_))
            && matches!(finding.pattern, Pattern::Name | Pattern::Symbol)
            && wording::aside(document, &finding.span).is_none()
            && drawing::branch(
                document,
                &self.drawn,
                document.line_index(finding.span.start),
            )
            .is_none();
        if is_in_sample
            || !(first.is_like_neighbour
                || is_known_series
                || (is_plain_series && first.is_bounded))
        {
            return false;
        }
        let (mut open, mut seen) = (first.neighbours, vec![finding.span.clone()]);
        while let Some(at) = open.pop() {
            let code = document.code_spans_in(&(at..at + 1)).first().cloned();
            let near = code.unwrap_or(at..at + 1);
            let overlaps = |it: &&Span| it.start < near.end && near.start < it.end;
            let later = self.falsehoods.partition_point(|it| it.start < near.end);
            match self.falsehoods[..later].last().filter(overlaps) {
                None => return true,
                Some(other) if !seen.contains(other) => {
                    seen.push(other.clone());
                    open.extend(cut::name(document, other).neighbours);
                }
                Some(_) => {}
            }
        }
        false
    }

    /// Whether its item, paragraph or row opens with it, and so is about it.
    pub(super) fn is_subject(&self, span: &Span) -> bool {
        let document = self.document;
        let line = document.line_at(span.start);
        let Some(field) = wording::field(document, span) else {
            return false;
        };
        if line.zone == Zone::TableRow {
            return !(document.slice(&(line.span.start..field.start)))
                .contains(char::is_alphanumeric);
        }
        let start = document
            .link_at(span.start)
            .map_or(span.start, |it| it.span.start);
        let code = document.code_spans_in(span).first();
        let before = document.slice(&(field.start..code.map_or(start, |it| it.start.min(start))));
        let opening = wording::after_label(before);
        let is_parameter =
            code.is_some_and(|it| document.slice(&(it.start..span.start)).contains('('));
        // What a name in brackets belongs to is the subject only of an entry, and not of a sentence.
        let closed = document
            .slice(&(span.end..field.end))
            .split_once([')', '）']);
        let goes_on = closed.is_some_and(|(_, rest)| {
            let rest = rest.trim_start_matches([' ', '*']);
            rest.starts_with(|c: char| c.is_alphanumeric() || c == ',')
        });
        if is_parameter || (opening.contains(['(', '（']) && goes_on) {
            return false;
        }
        let is_titled = opening
            .trim_end_matches(['`', '(', '（', ' '])
            .ends_with("**");
        let words = opening.split_whitespace();
        let words = words.filter(|word| word.contains(char::is_alphanumeric));
        // Where words are not parted by spaces, one may be a whole clause.
        let is_short = opening.is_ascii() || opening.chars().count() <= 4 * OPENING_WORDS;
        let is_sentence =
            opening.contains(char::is_alphabetic) && !opening.contains([':', '：', '(']);
        (is_titled && opening.starts_with("**") && opening.matches("**").count() == 2)
            || (words.count() <= OPENING_WORDS && is_short && !is_sentence)
    }

    fn fills_cell(&self, span: &Span) -> bool {
        let document = self.document;
        let own = document.link_at(span.start).map(|it| &it.span);
        let own = own.or(document.code_spans_in(span).first()).unwrap_or(span);
        wording::field(document, span).is_some_and(|cell| {
            let around = [cell.start..own.start, own.end..cell.end];
            !(around.iter()).any(|it| document.slice(it).contains(char::is_alphanumeric))
        })
    }

    /// Whether the section is about the thing: its heading names it, or its first lines give its place.
    fn is_topic(&self, finding: &Finding, section: &Lines) -> bool {
        let (document, span) = (self.document, &finding.span);
        let index = document.line_index(span.start);
        let key = |text: &str| {
            text.to_lowercase()
                .replace(|c: char| !c.is_alphanumeric(), "")
        };
        let name = key(stem(finding.claim.trim_end_matches('/')));
        let title = key(extent::text(document, section.start));
        let is_near = index <= section.start + OPENING_LINES;
        let is_labelled = wording::field(document, span).is_some_and(|field| {
            let label = document.slice(&(field.start..span.start)).to_lowercase();
            ["file", "location", "path", "source", "module"].contains(&key(&label).as_str())
        });
        index == section.start
            || (is_near && is_labelled)
            || (name.len() >= TELLING_LENGTH && title.contains(&name) && (is_near || title == name))
    }
}

/// The one of several chained commands that holds `span`.
fn own_command(document: &Document, whole: &Span, span: &Span) -> Span {
    let joints = document.slice(whole).match_indices(['&', ';']);
    let mut joints = joints.map(|(at, _)| whole.start + at);
    // A `cd` only serves the command after it.
    let is_served = document
        .slice(whole)
        .trim_start_matches(['`', ' '])
        .starts_with("cd ");
    let start = joints.clone().rfind(|at| *at < span.start && !is_served);
    start.unwrap_or(whole.start)..joints.find(|at| *at >= span.end).unwrap_or(whole.end)
}

fn inline(part: Part) -> Step {
    Mend::Delete(part).into()
}

fn whole(part: Part, lines: Lines) -> Step {
    let is_one = lines.len() == 1;
    Step {
        how: Mend::Delete(if is_one { Part::Line } else { part }),
        lines: (!is_one).then_some((lines.start + 1, lines.end)),
    }
}
