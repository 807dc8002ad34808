//! Each difference as a finding, which `acs check` reports and an `ignore` entry can name.

use rustc_hash::FxHashSet;

use super::likeness::{has_lines, is_blank};
use super::past::Past;
use super::{Agreement, Difference, Hold, Lag, Mend, blocks, skills};
use crate::engine::discovery::{Managed, managed};
use crate::engine::document::{Document, Zone};
use crate::engine::finding::{Finding, Pattern};
use crate::engine::merge::has_words;
use crate::engine::repo::Repo;
use crate::engine::suppressions::IgnoreComments;
use crate::engine::text::{Span, Text, count, line_number, span_of};

pub(crate) const CHECK: &str = "is in step with its copies";
const QUOTED_CHARACTERS: usize = 100;

/// A copy as it is today.
pub(super) struct Source<'t> {
    /// What the lines of a hunk are slices of.
    content: &'t str,
    document: Document,
    managed: Vec<Managed>,
}

impl<'t> Source<'t> {
    pub(super) fn read(repo: &dyn Repo, path: &str, text: Option<&'t Text>) -> Self {
        let text = text.filter(|text| has_lines(text));
        let document = Document::parse(path, text.cloned().unwrap_or_else(|| "".into()));
        let (content, mut managed) = (
            text.map_or("", Text::as_str),
            managed::regions(repo, &document),
        );
        managed.extend(blocks::tagged(content));
        Self {
            content,
            managed,
            document,
        }
    }

    /// The notice of whoever owns some of this text, or the place of an empty span.
    pub(super) fn generator(&self, span: &Span) -> Option<String> {
        let owns = |it: &&Managed| {
            it.span == (0..self.content.len())
                || (it.span.start < span.end && span.start < it.span.end)
        };
        Some(self.managed.iter().find(owns)?.source.clone())
    }

    /// `line` is a slice of this text.
    pub(super) fn is_generated(&self, line: &str) -> bool {
        !self.managed.is_empty() && self.generator(&span_of(self.content, line)).is_some()
    }

    /// The same for a line that is addressed to a program, and is no example of one.
    /// A label that the other copy has too opens a shared block.
    pub(super) fn is_marker(&self, line: &str, other: &Source) -> bool {
        let is_own = |name| !(other.content.lines()).any(|it| blocks::label(it) == Some(name));
        (blocks::is_marker(line) || blocks::label(line).is_some_and(is_own))
            && !self.is_literal(&span_of(self.content, line))
    }

    /// Whether spacing has a meaning in some of this text.
    pub(super) fn is_literal(&self, span: &Span) -> bool {
        let [first, last] = [span.start, span.end.saturating_sub(1).max(span.start)]
            .map(|at| self.document.line_index(at));
        let mut lines = self.document.lines.iter().take(last + 1).skip(first);
        lines.any(|line| matches!(line.zone, Zone::Code(_) | Zone::FrontMatter))
    }

    pub(super) fn ignores(&self, finding: &Finding) -> bool {
        finding.file == self.document.path && IgnoreComments::read(&self.document).matches(finding)
    }

    fn finding(&self, span: Span, fact: String, hold: Option<&Hold>) -> Finding {
        let evidence = fact + &remedy(hold);
        Finding::advisory(&self.document, span, Pattern::Divergence, CHECK, evidence)
    }
}

/// How evidence ends. A check may see less history than a sync, so it does not say what a sync would do.
fn remedy(hold: Option<&Hold>) -> String {
    match hold {
        None => "; `acs copies status` shows how to settle it".to_owned(),
        Some(Hold::Generated(notice)) => format!("; another program writes this text ({notice})"),
        Some(Hold::Unsure(sign)) => {
            format!("; that may be meant, since {sign}; see `acs copies status`")
        }
        Some(_) => "; see `acs copies status`".to_owned(),
    }
}

impl Difference {
    pub(super) fn hold_for(&mut self, hold: Hold) {
        let evidence = &mut self.finding.evidence;
        evidence.truncate(evidence.len() - remedy(self.hold.as_ref()).len());
        *evidence += &remedy(Some(&hold));
        self.hold = Some(hold);
    }
}

/// It stands on the first new line, which is in the diff of a change, or else on the first that is left behind.
pub(super) fn lines(
    sources: &[Source; 2],
    lines: &[Vec<&str>; 2],
    leader: Option<usize>,
    agreed: (Agreement, &str),
    hold: Option<&Hold>,
) -> Finding {
    let only = |side: usize| -> Vec<&str> {
        let others: FxHashSet<&str> = lines[1 - side].iter().copied().collect();
        let filled = || lines[side].iter().copied().filter(|line| !is_blank(line));
        let only: Vec<&str> = filled().filter(|line| !others.contains(line)).collect();
        if only.is_empty() {
            filled().collect()
        } else {
            only
        }
    };
    let only = [only(0), only(1)];
    let first = leader.unwrap_or(0);
    let side = if only[first].is_empty() {
        1 - first
    } else {
        first
    };
    let telling = |side: usize| {
        let mut lines = only[side].iter().copied();
        let found = lines.find(|line| has_words(line) && !line.starts_with("<!--"));
        found.or(only[side].first().copied())
    };
    let (own, other) = (&sources[side], &sources[1 - side]);
    let line = telling(side).unwrap_or(&own.content[..0]).trim();
    let these = match only[side].len() {
        0 | 1 => "this line".to_owned(),
        number => format!("this and {}", count(number - 1, "more line")),
    };
    let path = &other.document.path;
    let copy = match agreed {
        (Agreement::Whole, at) => format!("{path}, which last agreed with it at {at},"),
        (Agreement::SharedText, at) => format!("{path}, whose shared text last agreed at {at},"),
        (Agreement::Unseen, _) => format!("{path}, its copy,"),
    };
    let fact = match (leader, telling(1 - side)) {
        (None, _) => format!("{copy} has changed here too, in another way"),
        (Some(leader), _) if leader != side => format!("{copy} no longer has {these}"),
        (_, None) => format!("{copy} lacks {these}"),
        (_, Some(old)) => {
            let number = line_number(other.content, span_of(other.content, old).start);
            let (_, old) = quote_difference(line, old.trim());
            format!("{copy} still says {old} at its line {number}")
        }
    };
    own.finding(span_of(own.content, line), fact, hold)
}

/// For a file or a skill that one side lacks, or that has no lines to compare.
pub(super) fn whole(
    past: &Past,
    paths: [&str; 2],
    agreed: usize,
    leader: Option<usize>,
    hold: Option<Hold>,
) -> Lag {
    let (tree, agreed) = (past.repo.tree(), past.moment(agreed));
    let first = leader.unwrap_or(0);
    let side = if tree.contains(paths[first]) {
        first
    } else {
        1 - first
    };
    let (file, noun) = match tree.is_folder(paths[side]) {
        true => (skills::manifest(paths[side]), "skill"),
        false => (paths[side].to_owned(), "file"),
    };
    let (other, at) = (paths[1 - side], &agreed.1);
    let fact = match (leader, tree.contains(other)) {
        (None, true) => format!("{other}, which last agreed with it at {at}, has changed too"),
        (None, false) => {
            format!("its copy {other} was deleted after {at}, and this one differs from it")
        }
        (Some(_), true) => format!("{other}, which last agreed with it at {at}, is out of date"),
        (Some(leader), _) if leader != side => format!("its copy {other} was deleted after {at}"),
        _ => format!("the mirror lacks this {noun}: there is no {other}"),
    };
    let text = past.text(0, &file);
    let source = Source::read(past.repo, &file, text.as_deref());
    let finding = source.finding(0..0, fact, hold.as_ref());
    let difference = (!source.ignores(&finding)).then_some(Difference {
        finding,
        leader,
        hold,
        excerpts: None,
        mends: [Mend::Whole, Mend::Whole],
        can_join: false,
        successor: None,
        needs: Vec::new(),
    });
    Lag {
        paths: paths.map(str::to_owned),
        agreed,
        agreement: Agreement::Whole,
        differences: Vec::from_iter(difference),
        spacing: Vec::new(),
    }
}

/// Long lines are quoted from a few words before they part.
pub(crate) fn quote_difference(one: &str, other: &str) -> (String, String) {
    let pairs = one.chars().zip(other.chars());
    let same: usize = pairs
        .map_while(|(a, b)| (a == b).then(|| a.len_utf8()))
        .sum();
    let start = one[..same].rmatch_indices(' ').nth(2);
    match start.filter(|_| same > QUOTED_CHARACTERS / 2) {
        Some((start, _)) => (
            quote(&format!("…{}", &one[start..])),
            quote(&format!("…{}", &other[start..])),
        ),
        None => (quote(one), quote(other)),
    }
}

pub(crate) fn quote(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARACTERS) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
