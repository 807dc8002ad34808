//! Where the affected files hold a value that the page has moved on from, and which of those places
//! are known to follow the page. That a value equals the old one shows nothing.

mod history;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::affected::{addresses, is_template};
use super::compare::{Ground, Swap};
use super::terms::parts;
use super::tokens::{is_bound_in_time, stands_alone, tokens, version_between, without_fragment};
use super::{Category, Subject};
use crate::engine::document::{Document, Line, Zone};
use crate::engine::grading::{Cue, Wording};
use crate::engine::suppressions::marked;
use crate::engine::text::{Span, is_one_of};
pub(super) use history::Past;

const MARK: &str = "acs-follow";
/// Words that stand between a name and its version or date, as in "Stripe API version 2.4".
const QUALIFIERS: &str = "v version versions schema spec format release api manifest date";
/// Words that join a version or date to the rest of its sentence.
const LINKS: &str = "current currently latest newest now is are be must should the a an to at of on \
    in as for with from since until by and or we our it this use uses using set target targets pin \
    pinned need needs require requires required supported last updated dated published reviewed \
    checked against always only also still stay stays keep follow follows write written declare \
    declares specify expect expects assume assumes install upgrade run";
/// What the label of a link may say besides the page's title.
const LABELS: &str = "v version reference docs documentation page current latest";

/// Why a mention may be right as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Doubt {
    /// "Added in 1.5", "1.5 or later".
    Time,
    /// "Python 1.5".
    Foreign,
}

pub(super) struct Mention<'a> {
    pub document: &'a Document,
    pub line: &'a Line,
    pub span: Span,
    pub doubt: Option<Doubt>,
}

/// The mentions in one template, code block or paragraph. They are edited together, or not at all.
pub(super) struct Unit<'a> {
    pub mentions: Vec<Mention<'a>>,
    /// Why all of them follow the page.
    pub binding: Option<&'static str>,
}

/// Each whole `value` in a line, in an address too.
pub(super) fn find(document: &Document, line: &Line, value: &str) -> Vec<Span> {
    if value.starts_with("http") {
        return addresses(document, line, value);
    }
    let text = document.line_text(line);
    let is_digit = |c: char| c.is_ascii_digit();
    let is_whole = |span: &Span| {
        let (before, after) = (&text[..span.start], &text[span.end..]);
        let goes_on = before
            .strip_suffix('.')
            .is_some_and(|it| it.ends_with(is_digit))
            || after
                .strip_prefix('.')
                .is_some_and(|it| it.starts_with(is_digit));
        // A bare number is a version only after a `v`.
        let is_bare = value.chars().all(is_digit) && !before.ends_with(['v', 'V']);
        !goes_on && !is_bare && stands_alone(text, span, Category::Version)
    };
    let spans = text
        .match_indices(value)
        .map(|(at, _)| at..at + value.len());
    let spans = spans.filter(is_whole);
    spans.map(|span| document.span_of(&text[span])).collect()
}

pub(super) fn is_of_its_time(document: &Document, line: &Line, span: &Span) -> bool {
    let within = span.start - line.span.start..span.end - line.span.start;
    is_bound_in_time(document.line_text(line), &within)
}

/// The first line of the template or code block that holds this line.
pub(super) fn template_of(document: &Document, line: &Line) -> Option<usize> {
    match line.zone {
        _ if is_template(&document.path) => Some(0),
        Zone::FrontMatter => Some(0),
        Zone::Code(_) => Some(line.block.start),
        _ => None,
    }
}

pub(super) struct Binder<'a> {
    pub subject: &'a Subject<'a>,
    pub past: Past<'a>,
    /// The address that the pin moves to.
    pub moved_to: Option<&'a str>,
    /// The words of the page, and those of its title and address.
    pub vocabulary: HashSet<String>,
    pub title: HashSet<String>,
}

impl<'a> Binder<'a> {
    pub(super) fn units(&self, swap: &Swap) -> Vec<Unit<'a>> {
        let mut units: BTreeMap<(&str, usize), Vec<Mention>> = BTreeMap::new();
        for (document, line) in self.subject.affected.lines() {
            let start = template_of(document, line).unwrap_or(match line.zone {
                Zone::Prose => line.block.start,
                _ => line.number - 1,
            });
            for span in find(document, line, &swap.old) {
                let doubt = self.doubt(document, line, &span);
                units
                    .entry((&document.path, start))
                    .or_default()
                    .push(Mention {
                        document,
                        line,
                        span,
                        doubt,
                    });
            }
        }
        let unit = |mentions: Vec<Mention<'a>>| {
            let bindings = mentions.iter().map(|it| self.binding(it, &mentions, swap));
            let binding = bindings.collect::<Option<Vec<_>>>().map(|all| all[0]);
            Unit { mentions, binding }
        };
        units.into_values().map(unit).collect()
    }

    fn doubt(&self, document: &Document, line: &Line, span: &Span) -> Option<Doubt> {
        let is_prose = template_of(document, line).is_none();
        let before = document.slice(&(line.span.start..span.start));
        let after = document.slice(&(span.end..line.span.end));
        let is_in_address = before
            .rsplit(' ')
            .next()
            .is_some_and(|it| it.contains("://"));
        let is_early = after
            .strip_prefix('-')
            .is_some_and(|it| it.starts_with(char::is_alphanumeric));
        let is_foreign = |word: String| !self.vocabulary.contains(word.trim_end_matches('s'));
        if is_of_its_time(document, line, span)
            || (is_prose && Wording::at(document, span).says(Cue::OtherVersion))
        {
            Some(Doubt::Time)
        } else if !is_in_address && (is_early || owner(before).is_some_and(is_foreign)) {
            Some(Doubt::Foreign)
        } else {
            None
        }
    }

    /// What a sentence of the page gives this version to, if that is not the page's own subject:
    /// `python` in "requires Python 3.12".
    pub(super) fn bystander(&self, swap: &Swap) -> Option<String> {
        let quote = swap.quotes[1].as_ref()?;
        let token = tokens(quote).into_iter().find(|it| it.text == swap.new)?;
        let name = owner(&quote[..token.span.start])?;
        let name = name.trim_end_matches('s');
        (swap.ground == Ground::Text && !self.title.contains(name)).then(|| name.to_owned())
    }

    /// Whether a version after these words belongs to something that neither the page's title nor
    /// the passage of this swap names.
    pub(super) fn has_other_owner(&self, before: &str, swap: &Swap) -> bool {
        let said = vocabulary(&[swap.quotes[1].as_deref().unwrap_or_default()]);
        owner(before).is_some_and(|name| {
            let name = name.trim_end_matches('s');
            !said.contains(name) && !self.title.contains(name)
        })
    }

    fn binding(&self, mention: &Mention, unit: &[Mention], swap: &Swap) -> Option<&'static str> {
        let &Mention {
            document,
            line,
            doubt,
            ..
        } = mention;
        // A mark on its own line outweighs the wording, unless that sets two mentions apart.
        let is_marked = self.reach_of_mark(document, line).is_some_and(|reach| {
            let mut beside = unit.iter().filter(|it| it.line.number == line.number);
            doubt.is_none() || (reach <= 2 && beside.all(|it| it.doubt.is_some()))
        });
        if is_marked {
            Some("it is marked to follow the page")
        } else if doubt == Some(Doubt::Time) {
            None
        } else if self.is_link_entry(document, line, swap) {
            Some("it only names the pinned page")
        } else {
            let has_moved = self.past.has_moved(document, line, swap);
            has_moved.then_some("it moved with the page before")
        }
    }

    /// How many lines the nearest mark that covers this line does.
    pub(super) fn reach_of_mark(&self, document: &Document, line: &Line) -> Option<usize> {
        let source = self.subject.source;
        let marks = marked(document, MARK, |_| true).into_iter();
        let own = marks.filter(|(lines, words)| {
            lines.contains(&(line.number - 1)) && words.first().is_none_or(|id| *id == source.id)
        });
        let is_follower = self.subject.affected.followers.contains(&document.path);
        let reach = own.map(|(lines, _)| lines.len()).min();
        reach.or(is_follower.then_some(usize::MAX))
    }

    /// Whether the line is the pinned address with the page's title, and no more. That says the same
    /// of the new page once both have the new version. A file that links other versions keeps each.
    fn is_link_entry(&self, document: &Document, line: &Line, swap: &Swap) -> bool {
        let url = without_fragment(&self.subject.source.url);
        let text = document.line_text(line);
        let is_other = |address: &str| version_between(url, address).is_some();
        let label = text.replace(url, " ").replace(&swap.old, " ");
        let is_title = |word: &String| {
            is_one_of(word, LABELS) || self.title.contains(word.trim_end_matches('s'))
        };
        self.moved_to.and_then(|new| version_between(url, new)) == Some((&swap.old, &swap.new))
            && template_of(document, line).is_none()
            && tokens(text).iter().any(|token| token.text == url)
            && parts(&label).iter().all(is_title)
            && !tokens(document.content())
                .iter()
                .any(|it| is_other(it.text))
    }
}

/// A note for each mark whose id is that of no source which affects its file, with the place of the
/// first source that does affect it.
pub(super) fn idle_marks(subjects: &[&Subject]) -> Vec<(usize, String)> {
    let mut files: BTreeMap<&str, (usize, &Document, Vec<&str>)> = BTreeMap::new();
    for (place, subject) in subjects.iter().enumerate() {
        for document in &subject.affected.documents {
            let file = files.entry(&document.path);
            let (.., ids) = file.or_insert((place, document, Vec::new()));
            ids.push(&subject.source.id);
        }
    }
    let mut notes = Vec::new();
    for (file, (place, document, ids)) in files {
        let marks = marked(document, MARK, |_| true).into_iter();
        let named: BTreeSet<String> = marks.filter_map(|it| it.1.into_iter().next()).collect();
        for id in named.iter().filter(|id| !ids.contains(&id.as_str())) {
            let own = ids.join("`, `");
            let note = format!(
                "`{MARK} {id}` in {file} does nothing: that file is affected only by `{own}`"
            );
            notes.push((place, note));
        }
    }
    notes
}

/// A text's words as a [`Binder`] looks them up.
pub(super) fn vocabulary(texts: &[&str]) -> HashSet<String> {
    let all = texts.iter().flat_map(|text| parts(text));
    all.map(|word| word.trim_end_matches('s').to_owned())
        .collect()
}

/// The name that a version or date at the end of `before` belongs to: one that stands right before
/// it, or one with a capital further back, as in "Python is pinned to".
fn owner(before: &str) -> Option<String> {
    let clause = before
        .rsplit(['|', ';'])
        .find(|clause| clause.contains(char::is_alphabetic))?;
    let mut is_next_to_it = true;
    for word in parts(clause).into_iter().rev() {
        if is_one_of(&word, LINKS) {
            is_next_to_it = false;
        } else if !is_one_of(&word, QUALIFIERS)
            && word.trim_start_matches('v').contains(char::is_alphabetic)
        {
            return (is_next_to_it || !clause.contains(&word)).then_some(word);
        }
    }
    None
}
