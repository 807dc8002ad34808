//! Chooses what finishes a false claim: the edit that takes all that is false, and nothing that is true.

use super::extent::{self, Lines};
use super::{Mend, PLACEHOLDER, Part, cut, drawing, settings, wording};
use crate::engine::document::diagram::{self, Diagram};
use crate::engine::document::{Document, Zone};
use crate::engine::finding::{Finding, LeadKind, Need, Pattern, Proof, Sequel};
use crate::engine::known::files::stem;
use crate::engine::known::tools::config_format;
use crate::engine::text::{Span, is_one_of};

/// So many words may stand before the thing that a paragraph is about.
const OPENING_WORDS: usize = 2;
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

/// One way to finish a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub how: Mend,
    /// The numbers of the first and the last line that it deletes, where those are more than one.
    pub lines: Option<(usize, usize)>,
}

impl From<Mend> for Step {
    fn from(how: Mend) -> Self {
        Self { how, lines: None }
    }
}

/// One file, with what is known to be true and false in it.
pub(crate) struct Steps<'d> {
    document: &'d Document,
    drawn: Vec<Diagram>,
    /// Each in order.
    truths: Vec<(Span, Pattern)>,
    falsehoods: Vec<Span>,
}

impl<'d> Steps<'d> {
    pub(crate) fn new(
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

    /// Best first. None where the text may not be edited, or is not what is wrong.
    pub(crate) fn of(&self, finding: &Finding) -> Vec<Step> {
        let own_words = |how: fn(String) -> Mend| Step::from(how(PLACEHOLDER.to_owned()));
        let is_suggested = !finding.replacements().is_empty();
        let mut steps = Vec::from_iter(is_suggested.then(|| Step::from(Mend::Suggestion(1))));
        let is_figure = matches!(
            finding.pattern,
            Pattern::Version | Pattern::Count | Pattern::Value | Pattern::Signature
        );
        match &finding.need {
            Some(Need::Executable(_) | Need::Entries) => return Vec::new(),
            _ if finding.managed_by.is_some() => return Vec::new(),
            Some(Need::Members(_)) if is_suggested => {}
            Some(Need::Members(lines)) if lines.is_empty() => steps.push(own_words(Mend::Line)),
            Some(Need::Members(lines)) => steps.push(Mend::AddLines(lines.clone()).into()),
            // What was only renamed is still there to be told of.
            None if is_suggested && (is_figure || finding.moved_to.is_some()) => {}
            None if finding.proposed_fix.is_some() => {}
            None if is_figure || finding.pattern == Pattern::Anchor && !is_suggested => {
                steps.push(own_words(Mend::Text));
            }
            None if self.can_move(finding) => steps.push(Mend::Move(None).into()),
            None => steps = self.for_lost_thing(finding),
        }
        if !is_figure && finding.proposed_fix.is_none() && finding.need.is_none() {
            self.avoid_twin(finding, &mut steps);
        }
        // Another name alone would leave the rest of the line false.
        if finding.leads.iter().any(|it| it.kind == LeadKind::Caution) {
            let swaps = |it: &Step| matches!(it.how, Mend::Suggestion(_) | Mend::Text(_));
            let rewrite = own_words(Mend::Line);
            if let Some(at) = steps
                .iter()
                .position(swaps)
                .filter(|_| !steps.contains(&rewrite))
            {
                steps.insert(at, rewrite);
            }
        }
        steps
    }

    /// For a thing that is gone: a replacement where something may do its job now, and else a deletion.
    fn for_lost_thing(&self, finding: &Finding) -> Vec<Step> {
        let own_words = |how: fn(String) -> Mend| Step::from(how(PLACEHOLDER.to_owned()));
        let (harmless, costly) = self.deletions(finding);
        let deletion = harmless.first().or(costly.first()).cloned();
        if !finding.replacements().is_empty() {
            let suggestion = Step::from(Mend::Suggestion(1));
            return match deletion {
                // A suggestion that its list has already would stand there twice.
                Some(deletion) if self.has_already(finding, &finding.replacements()[0]) => {
                    vec![deletion, suggestion]
                }
                Some(deletion) if finding.proof != Some(Proof::History) => {
                    vec![suggestion, deletion]
                }
                _ => vec![suggestion],
            };
        }
        let is_drawn = drawing::shares_line(self.document, &self.drawn, &finding.span).is_some();
        let has_candidates = !finding.heirs.is_empty()
            || finding.pattern == Pattern::Command
            || (finding.leads.iter()).any(|it| it.kind == LeadKind::Candidates);
        let is_place = matches!(
            finding.pattern,
            Pattern::Path | Pattern::Link | Pattern::Import
        );
        // A diagram's entry and a list's describe their file, so those words go with the name.
        let rewrite = own_words(match is_drawn || self.is_subject(&finding.span) {
            true => Mend::Line,
            false => Mend::Text,
        });
        let edit = match &finding.sequel {
            Some(Sequel::Edit(Mend::Move(Some(new)))) if !self.can_move_to(finding, new) => None,
            Some(Sequel::Edit(how)) => Some(Step::from(how.clone())),
            _ => None,
        };
        let ways = match &harmless[..] {
            _ if edit.is_some() => [edit, deletion.or(Some(own_words(Mend::Line)))],
            _ if finding.sequel.is_some() => {
                [Some(rewrite), deletion.or(Some(own_words(Mend::Line)))]
            }
            _ if finding.heirs.len() > 1 && is_place && !is_drawn => {
                [Some(own_words(Mend::Text)), deletion]
            }
            [] => [Some(own_words(Mend::Line)), deletion],
            // The list's other members stand in the same brackets.
            [best, ..]
                if finding.pattern == Pattern::List && best.how == Mend::Delete(Part::Aside) =>
            {
                [Some(own_words(Mend::Line)), deletion]
            }
            [_, ..] if has_candidates => [deletion, Some(rewrite)],
            [best, others @ ..] => {
                let other = others.iter().chain(&costly).find(|it| it.how != best.how);
                [deletion, other.cloned()]
            }
        };
        let mut ways: Vec<Step> = ways.into_iter().flatten().collect();
        ways.dedup();
        ways
    }

    /// Takes out a swap that would give its series, list or diagram the same entry twice.
    fn avoid_twin(&self, finding: &Finding, steps: &mut Vec<Step>) {
        let doubles = |step: &Step| match &step.how {
            Mend::Suggestion(_) => self.is_listed(finding, &finding.replacements()[0]),
            Mend::Text(new) => !step.how.is_unfilled() && self.is_listed(finding, new),
            _ => false,
        };
        if steps.iter().any(doubles) {
            let (mut harmless, _) = self.deletions(finding);
            // The thing lives on, and so does what is said around it.
            harmless.retain(|it| !matches!(it.how, Mend::Delete(Part::Block | Part::Section)));
            let rewrite = Step::from(Mend::Line(PLACEHOLDER.to_owned()));
            *steps = harmless.into_iter().take(1).chain([rewrite]).collect();
        }
    }

    fn is_listed(&self, finding: &Finding, new: &str) -> bool {
        let (document, span) = (self.document, &finding.span);
        if let Some(siblings) = drawing::siblings(document, &self.drawn, span) {
            return siblings.contains(&new.trim_end_matches('/'));
        }
        let line = document.line_at(span.start);
        if !line.is_text() {
            // The label of a flow chart's node.
            let block = document.slice(&document.whole_lines(line.block.clone()));
            return document.content()[..span.start].ends_with('[')
                && block.contains(&format!("[{new}]"));
        }
        let mut quoted = document.code_spans_in(&line.span).iter();
        let is_beside = quoted.any(|it| document.slice(it).trim_matches('`') == new);
        (is_beside && self.is_one_of_several(finding, false))
            || (self.is_subject(span) && self.has_already(finding, new))
    }

    fn has_already(&self, finding: &Finding, new: &str) -> bool {
        let document = self.document;
        let index = document.line_index(finding.span.start);
        let head = document.slice(&(document.lines[index].span.start..finding.span.start));
        let twin = format!("{head}{new}");
        let mut others = extent::block(document, index).filter(|it| *it != index);
        others.any(|it| {
            let rest = extent::text(document, it).strip_prefix(&twin);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '`', '*']))
        })
    }

    fn can_move(&self, finding: &Finding) -> bool {
        (finding.moved_to.as_ref()).is_some_and(|new| self.can_move_to(finding, new))
    }

    fn can_move_to(&self, finding: &Finding, new: &str) -> bool {
        let old = finding.subject.as_deref();
        drawing::moved(self.document, &self.drawn, &finding.span, old, new).is_some()
    }

    /// Those that take nothing known to be true, and those that do but are about the claim as a whole.
    fn deletions(&self, finding: &Finding) -> (Vec<Step>, Vec<Step>) {
        let (document, span) = (self.document, &finding.span);
        let index = document.line_index(span.start);
        let line = &document.lines[index];
        let inline = |part| Step::from(Mend::Delete(part));
        if config_format(&finding.file).is_some() && !finding.file.ends_with(".md") {
            let has_entry =
                settings::is_json(document) && settings::entry(document, span).is_some();
            return (
                Vec::from_iter(has_entry.then(|| inline(Part::Entry))),
                Vec::new(),
            );
        }
        let (mut harmless, mut costly) = (Vec::new(), Vec::new());
        // A command is no better than its worst word, unless that is only a flag.
        let command = match line.zone {
            _ if finding.claim.starts_with('-') => None,
            Zone::Code(_) => Some(&line.span).filter(|_| finding.pattern == Pattern::Command),
            _ => (document.code_spans_in(span).first())
                .filter(|it| !document.slice(it).contains('(')),
        };
        let command = command.map(|whole| own_command(document, whole, span));
        let mut offer = |part: Part, lines: Lines, is_about_it: bool| {
            let is_one = lines.len() == 1;
            let step = Step {
                how: Mend::Delete(if is_one { Part::Line } else { part }),
                lines: (!is_one).then_some((lines.start + 1, lines.end)),
            };
            // What is said below a thing names others in passing, and goes with it.
            let is_in_passing = |(it, pattern): &(Span, Pattern)| {
                let is_name = matches!(
                    pattern,
                    Pattern::Name | Pattern::Symbol | Pattern::Dependency | Pattern::Stack
                );
                let is_beside = line.zone == Zone::Prose && line.span.contains(&it.start);
                (is_about_it && is_name && !is_beside)
                    || command.as_ref().is_some_and(|own| own.contains(&it.start))
            };
            if self
                .truths_in(document.whole_lines(lines))
                .all(is_in_passing)
            {
                harmless.push(step);
            } else if is_about_it {
                costly.push(step);
            }
        };
        let entry = extent::entry(document, &self.drawn, index);
        let as_node = drawing::shares_line(document, &self.drawn, span);
        if self.is_one_of_several(finding, as_node == Some(true)) {
            return (vec![inline(Part::Name)], costly);
        } else if as_node.is_some() {
            offer(Part::Entry, entry, true);
            // Its note may name what still exists, and is about the entry all the same.
            harmless.append(&mut costly);
            return (harmless, costly);
        }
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
            offer(Part::Section, section, true);
        }
        let is_whole = is_subject || wording::is_only_sentence(document, span);
        let stands_alone =
            is_subject && smaller.is_some() && wording::opens_own_sentence(document, span);
        match line.zone {
            Zone::Prose if stands_alone => {}
            Zone::Prose if is_subject || (is_whole && smaller.is_none()) => {
                offer(Part::Entry, entry, is_subject);
            }
            Zone::TableRow if index > line.block.start && (is_subject || smaller.is_none()) => {
                let is_key = is_subject || self.fills_cell(span);
                if is_key {
                    offer(Part::Line, entry, true);
                }
            }
            Zone::FrontMatter if extent::text(document, index).trim_start().starts_with("- ") => {
                offer(Part::Line, entry, false);
            }
            Zone::Code(fence) if smaller.is_none() => {
                let text = document.line_text(line);
                let is_script = SHELLS.contains(&document.fences[fence].language.as_str());
                let is_listed = finding.pattern == Pattern::List || extent::is_comment(text);
                let is_closed = entry
                    .clone()
                    .map(|it| extent::opened(extent::text(document, it)));
                let is_drawn = self.drawn.iter().any(|it| it.lines.contains(&index));
                if !is_script && !is_listed {
                    // The rest of a sample builds on any of its lines.
                    offer(Part::Block, extent::block(document, index), true);
                } else if is_closed.sum::<isize>() == 0 && !is_drawn {
                    offer(Part::Entry, entry, true);
                }
            }
            _ => {}
        }
        harmless.extend(smaller);
        if harmless.is_empty() && brackets.is_some() && line.zone == Zone::Prose {
            harmless.push(inline(Part::Aside));
        }
        // What a sentence says of several things still holds for the others.
        let is_bracketed = |it: &Step| it.how == Mend::Delete(Part::Aside);
        if line.zone == Zone::Prose
            && !is_subject
            && !harmless.iter().any(is_bracketed)
            && (self.is_joined_to_other(span) || self.follows_other_clauses(span))
        {
            costly.splice(..0, std::mem::take(&mut harmless));
        }
        (harmless, costly)
    }

    /// Whether its sentence has made other statements before it comes to this one.
    fn follows_other_clauses(&self, span: &Span) -> bool {
        let (before, _) = self.document.sentence(span);
        let earlier = span.start - before.len()..span.start;
        before.matches(", ").count() > 1
            && !self.falsehoods.iter().any(|it| earlier.contains(&it.start))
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
    fn is_one_of_several(&self, finding: &Finding, is_known_series: bool) -> bool {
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
            && wording::aside(document, &finding.span).is_none();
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
    fn is_subject(&self, span: &Span) -> bool {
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
