//! The rules that apply to a task: by their globs, by their folder, or by their topic.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::duties::{Duty, is_stressed};
use super::files::Role;
use super::found::{CodeFile, Found, Quote, Rule, Subject};
use super::passages::{self, Passage, Rater};
use super::query::{code_spans, lowercase_words, members, stem};
use super::rank::Ranked;
use super::reach::{self, Reach};
use super::search::MEDIUM;
use super::setting::Outline;
use super::topics::{
    ARCHITECTURE_WORDS, FOREIGN_RULE_WORDS, PAGE_WORDS, PROCESS_WORDS, RULE_WORDS, STYLE_WORDS,
    TESTING_WORDS, has_any, is_all_general, is_for_other_language, is_for_other_side, is_general,
    is_mostly_general, is_on_conduct, suits_language,
};
use super::{Request, Search, best, files, is_one_of};
use crate::engine::discovery::{self, ContextFile};
use crate::engine::document::Document;
use crate::engine::known::files::{is_markdown, is_source};
use crate::engine::repo::Repo;
use crate::engine::text::Span;
use crate::engine::{path, source};

/// In a shorter rule, one other word makes another rule.
const PARAGRAPH_BYTES: usize = 160;
/// A lead-in this short is a title.
const LABEL_BYTES: usize = 40;
/// A file of so few passages is quoted whole.
const BRIEF: usize = 12;
/// In files. A rule about a larger folder is about most tasks.
const SMALL_FOLDER: usize = 60;
/// Of the things that a passage names, one in so many must be in the files. One of many is there by chance.
const NAMES_FOR_ONE: usize = 3;
/// Any repository has folders of these names.
const PLAIN_FOLDERS: &str = "src app core test tests api lib pkg spec internal main";

/// Context files, the configured ones, and those of a `rules` folder.
pub(crate) fn files(repo: &dyn Repo, request: &Request) -> Vec<ContextFile> {
    let loose = repo.tree().under("rules").iter().map(|entry| &entry.path);
    let loose = loose.filter(|file| {
        path::extension(file) == Some("mdc")
            || (file.starts_with("rules/core/") && file.ends_with(".md"))
    });
    let extra: Vec<String> = loose.chain(&request.extra_rules).cloned().collect();
    discovery::discover(repo, &extra).files
}

/// The leading files, and what a rule may call them and their parts.
pub(crate) struct Work<'a> {
    touched: Vec<&'a str>,
    identifiers: FxHashSet<&'a str>,
    /// The names of the repository's parts, and whether a touched file lies in one of that name.
    areas: FxHashMap<String, bool>,
    /// The same for the stems of the names of all folders of code, such as `migrat` and `model`.
    layers: FxHashMap<String, bool>,
}

impl<'a> Work<'a> {
    pub(crate) fn new(search: &Search, ranked: &'a [Ranked], leading: &'a [CodeFile]) -> Self {
        let touched = leading
            .iter()
            .flat_map(|file| std::iter::once(&file.path).chain(file.tests.first()));
        let touched: Vec<&str> = touched.map(String::as_str).collect();
        let packages = search
            .context
            .facts
            .manifests()
            .iter()
            .filter(|it| it.is_own());
        let parts = packages.map(|it| path::file_name(it.folder()).to_lowercase());
        let parts = parts.filter(|name| !name.is_empty() && !is_one_of(name, PLAIN_FOLDERS));
        let holds = |name: &str| {
            touched
                .iter()
                .any(|file| file.to_lowercase().split('/').any(|it| it == name))
        };
        let folders: FxHashSet<&str> = search.with_role(Role::Source).map(path::parent).collect();
        let folders: FxHashSet<&str> = folders.iter().flat_map(|it| it.split('/')).collect();
        let mut layers = FxHashMap::default();
        for name in folders.into_iter().map(str::to_lowercase) {
            if !is_one_of(&name, PLAIN_FOLDERS) && !is_general(&name) {
                *layers.entry(stem(&name)).or_default() |= holds(&name);
            }
        }
        Self {
            layers,
            areas: parts.map(|name| (name.clone(), holds(&name))).collect(),
            identifiers: ranked
                .iter()
                .flat_map(|it| source::words(&it.reading.content))
                .collect(),
            touched,
        }
    }

    pub(crate) fn lies_in(&self, folder: &str) -> bool {
        (self.touched.iter()).any(|file| path::below(folder, file).is_some())
    }

    /// Above 0 if what a passage names is in or around the files, and below 0 if all of it is elsewhere.
    pub(crate) fn nearness(&self, search: &Search, document: &Document, passage: &Passage) -> f64 {
        if self.touched.is_empty() {
            return 0.0;
        }
        let tree = search.context.tree;
        let heading = document.headings_above(document.line_at(passage.span.start));
        let spans = heading
            .filter(|it| it.level > 1)
            .map(|it| document.lines[it.line].span.clone());
        let spans: Vec<_> = spans.chain([passage.span.clone()]).collect();
        let code = spans
            .iter()
            .flat_map(|span| document.code_spans_in(span))
            .map(|span| document.slice(span));
        // A command is for all the work, and a page is something to read.
        let code = code.filter(|code| !code.contains(' ') && !is_markdown(code));
        let heading = &passage.quote.heading;
        let is_by_example = (has_any(heading, TESTING_WORDS) || has_any(heading, "handling"))
            && is_mostly_general(heading);
        let signs = code.filter_map(|code| {
            let written = code
                .split('*')
                .next()
                .unwrap_or_default()
                .trim_start_matches("./")
                .trim_end_matches('/');
            let places = tree.ending_in(written);
            if !places.is_empty() && code.contains(['/', '.']) {
                let holds = |place: &&&str| {
                    self.touched
                        .iter()
                        .any(|it| it == *place || path::below(place, it).is_some())
                };
                let is_shared = |place: &&str| {
                    (!place.contains('/') && !tree.is_folder(place) && !is_source(place))
                        || (is_by_example && place.split('/').any(files::is_test_folder))
                };
                let size = |place: &str| tree.under(place).len();
                return Some(match places.iter().filter(holds).map(|it| size(it)).min() {
                    Some(..SMALL_FOLDER) if places.len() == 1 => MEDIUM,
                    Some(_) => 0.1,
                    // The root's settings, and the places for tests, serve all code.
                    None if places.iter().any(is_shared) => 0.0,
                    None => -1.0,
                });
            }
            let mut names = source::words(code)
                .filter(|name| lowercase_words(name).len() > 1)
                .peekable();
            names.peek()?;
            match names.any(|name| self.identifiers.contains(name)) {
                true => Some(0.3),
                false => (!is_by_example).then_some(-1.0),
            }
        });
        let mut signs: Vec<f64> = signs.filter(|it| *it != 0.0).collect();
        if signs.iter().filter(|it| **it > 0.0).count() * NAMES_FOR_ONE < signs.len() {
            signs.retain(|it| *it == MEDIUM || *it < 0.0);
        }
        let own = lowercase_words(&passage.quote.heading);
        // A rule of style names code only as an example, and one on conduct what a change must keep away from.
        let is_plain = |title: &str, words| has_any(title, words) && is_all_general(title);
        let mut above = passage.quote.headings.iter().rev().take(2).chain([heading]);
        if above.any(|it| is_plain(it, STYLE_WORDS))
            || is_plain(heading, "not don")
            || is_on_conduct(heading)
        {
            signs.retain(|it| *it > 0.0);
        }
        let titles = passage
            .quote
            .headings
            .iter()
            .skip(usize::from(passage.quote.headings.len() > 1));
        let words: Vec<String> = titles.flat_map(|title| lowercase_words(title)).collect();
        let areas = words.iter().filter_map(|word| self.areas.get(word));
        // A title such as "Migrations" or "Model rules" is for one folder.
        let layer = match &own.iter().filter(|it| !is_general(it)).collect::<Vec<_>>()[..] {
            [word] if passage.quote.headings.len() > 1 && !is_on_conduct(heading) => {
                self.layers.get(&stem(word))
            }
            _ => None,
        };
        let area = areas
            .chain(layer)
            .map(|is_own| if *is_own { 0.2 } else { -1.0 })
            .reduce(f64::max);
        let is_other_language = passage
            .quote
            .headings
            .iter()
            .any(|it| is_for_other_language(it, &self.touched));
        let labels = passage
            .quote
            .lead_ins
            .iter()
            .filter(|it| it.len() <= LABEL_BYTES);
        let mut titles = labels
            .chain([heading])
            .map(String::as_str)
            .chain([files::stem(&document.path)]);
        let is_other_side = titles.any(|it| is_for_other_side(it, &self.touched));
        match signs.into_iter().reduce(f64::max) {
            Some(MEDIUM) => MEDIUM,
            _ if is_other_language || is_other_side || area == Some(-1.0) => -1.0,
            sign => sign.or(area).unwrap_or(0.0),
        }
    }
}

/// A rule that applies, and where it is from.
pub(crate) struct Candidate<'f> {
    pub rule: Rule,
    pub file: &'f ContextFile,
    pub span: Span,
    score: f64,
    /// Its claim to a place besides the task's topic.
    weight: Option<f64>,
    duty: Option<Duty>,
}

#[derive(Default)]
pub(crate) struct Chosen<'f> {
    pub quoted: Vec<Candidate<'f>>,
    /// Those for which there was no room.
    pub left_out: Vec<Candidate<'f>>,
    /// The files that apply as a whole, and are quoted in part.
    abridged: Vec<String>,
}

impl Chosen<'_> {
    pub(crate) fn add_to(self, found: &mut Found) {
        let left_out = self.left_out.into_iter();
        found.rules_left_out = left_out.filter_map(|it| it.rule.quote.place).collect();
        found.rule_files = self.abridged;
        found.rules = self.quoted.into_iter().map(|it| it.rule).collect();
        // Those that always apply stand between those for these files and those on request.
        found.rules.sort_by_key(|rule| match rule.applies_by {
            "always" => (1, Some(rule.subject)),
            "topic" => (2, None),
            _ => (0, None),
        });
    }
}

pub(crate) fn choose<'f>(
    search: &Search,
    files: &'f [ContextFile],
    work: &Work,
    names: &[String],
) -> Chosen<'f> {
    let mut rater = Rater::new(search, names.to_vec());
    let mut reached = reach::reaching(search, files, &work.touched);
    reached.sort_by_key(|(reach, _)| *reach);
    let (mut chosen, mut seen) = (Chosen::default(), BTreeSet::new());
    let mut given = BTreeSet::new();
    for group in reached.chunk_by(|a, b| a.0 == b.0) {
        let reach = group[0].0;
        let (mut waiting, mut wordings) = (Vec::new(), Vec::new());
        for (_, file) in group {
            let all = passages::split(&file.document);
            let own: Vec<String> = all.iter().map(|it| it.quote.wording()).collect();
            wordings.push((file.path(), own));
            waiting.extend(work.candidates(search, &mut rater, file, reach, all));
        }
        waiting.retain(|it| seen.insert(it.rule.quote.wording()));
        let mut own = take_best(&mut waiting, reach.room().0, |it| {
            (it.score >= MEDIUM).then_some(it.score)
        });
        for duty in [Duty::Stated, Duty::Implied] {
            own.extend(take_best(&mut waiting, duty.room(), |it| {
                (it.duty == Some(duty)).then_some(0.0)
            }));
        }
        own.extend(take_best(&mut waiting, reach.room().1, |it| {
            Some(it.weight? + it.score)
        }));
        own.sort_by_key(|it| (it.file.path(), it.span.start));
        given.extend(own.iter().map(|it| it.rule.quote.wording()));
        let heads: Vec<bool> = own.iter().map(|it| only_leads_in(it, &own)).collect();
        for (it, _) in own.into_iter().zip(heads).filter(|(_, is_head)| !is_head) {
            let mut known = chosen.quoted.iter();
            if !known.any(|known| restates(&it.rule.quote, &known.rule.quote)) {
                chosen.quoted.push(it);
            }
        }
        chosen.left_out.extend(waiting);
        wordings.retain(|(_, own)| {
            reach < Reach::Described && own.iter().any(|it| !given.contains(it))
        });
        let abridged = wordings.into_iter().map(|(file, _)| file.to_owned());
        chosen.abridged.extend(abridged);
    }
    chosen
}

/// What is known of a file before one of its passages is weighed.
struct RuleFile {
    reach: Reach,
    is_brief: bool,
    is_guide: bool,
    ordering: FxHashSet<String>,
}

/// The headings of the sections in which at least half of the items, and two, tell the reader what to do.
fn ordering_sections(all: &[Passage]) -> FxHashSet<String> {
    let is_ordering = |section: &&[Passage]| {
        let items = section.iter().filter(|it| it.is_item);
        let orders = items.clone().filter(|it| it.is_directive()).count();
        orders >= 2 && 2 * orders >= items.count()
    };
    let sections = all.chunk_by(|a, b| a.headings == b.headings);
    sections
        .filter(is_ordering)
        .map(|it| it[0].headings.clone())
        .collect()
}

/// Takes out those that are rated highest. Ties keep their order.
fn take_best<T>(all: &mut Vec<T>, most: usize, rate: impl Fn(&T) -> Option<f64>) -> Vec<T> {
    let rated = all.iter().enumerate();
    let rated = rated.filter_map(|(at, it)| Some((rate(it)?, at)));
    let places: FxHashSet<usize> = best(rated.collect(), most).into_iter().collect();
    let mut at = 0..;
    let is_taken = |_: &mut T| at.next().is_some_and(|at| places.contains(&at));
    all.extract_if(.., is_taken).collect()
}

/// Whether it is an item that heads a list, and is quoted before each item of that anyway.
fn only_leads_in(head: &Candidate, quoted: &[Candidate]) -> bool {
    let document = &head.file.document;
    let Some(item) = document.line_at(head.span.start).item else {
        return false;
    };
    let is_quoted = |line: usize| {
        quoted.iter().any(|it| {
            it.span.start == document.lines[line].span.start
                && it.file.path() == head.file.path()
                && it.rule.quote.lead_ins.contains(&head.rule.quote.text)
        })
    };
    let after = document.items[item + 1..].iter();
    let below = after.take_while(|it| it.lines.start < document.items[item].lines.end);
    let mut children = below.filter(|it| it.parent == Some(item)).peekable();
    head.rule.quote.code.is_none()
        && children.peek().is_some()
        && children.all(|it| is_quoted(it.lines.start))
}

/// Whether a title is about talking to people or writing pages, and the task is not.
fn is_aside(search: &Search, title: &str) -> bool {
    let is_only_there = |words| has_any(title, words) && !has_any(&search.headlines, words);
    (is_only_there(PROCESS_WORDS) || is_only_there(PAGE_WORDS)) && !is_on_conduct(title)
}

/// Each tool's file often has its own slightly different copy of a paragraph.
fn restates(quote: &Quote, known: &Quote) -> bool {
    fn file(quote: &Quote) -> Option<&str> {
        quote.place.as_ref().map(|place| place.file.as_str())
    }
    let negations = |quote: &Quote| has_any(&quote.text, "not never no avoid t");
    if file(quote) == file(known)
        || quote.lead_ins != known.lead_ins
        || negations(quote) != negations(known)
        || quote.text.len() < PARAGRAPH_BYTES
    {
        return false;
    }
    let [words, known] = [quote, known].map(|it| BTreeSet::from_iter(lowercase_words(&it.text)));
    5 * words.intersection(&known).count() >= 4 * words.len()
}

impl Work<'_> {
    fn candidates<'f>(
        &self,
        search: &Search,
        rater: &mut Rater,
        file: &'f ContextFile,
        reach: Reach,
        all: Vec<Passage>,
    ) -> Vec<Candidate<'f>> {
        let outline = Outline::new(&file.document);
        let is_brief = reach == Reach::Glob || (all.len() <= BRIEF && reach != Reach::Topic);
        let whole = RuleFile {
            reach,
            is_brief,
            is_guide: file.is_guide(),
            ordering: ordering_sections(&all),
        };
        let candidate = |passage: Passage| {
            let mut score = rater.score(&passage);
            if score < MEDIUM && reach == Reach::Topic {
                return None;
            }
            let mut passage = passage.in_setting(&outline);
            let nearness = self.nearness(search, &file.document, &passage);
            match nearness {
                MEDIUM.. if passage.is_directive() => score += MEDIUM,
                // What is for other code must be wholly on the topic.
                ..0.0 if reach != Reach::Glob => score -= MEDIUM / 2.0,
                _ if is_aside(search, &passage.quote.heading) => score -= MEDIUM / 2.0,
                _ => {}
            }
            let is_near = nearness >= 0.0
                || reach == Reach::Glob
                || (is_brief && !is_for_other_language(&passage.quote.heading, &self.touched));
            let weight = self
                .general_weight(search, &passage, &whole, nearness)
                .filter(|_| is_near);
            let may_bind = reach < Reach::Described && !is_brief && nearness >= 0.0;
            let duty = may_bind.then(|| Duty::of(&passage.quote)).flatten();
            let is_general = score < MEDIUM && duty.is_none();
            if is_general && weight.is_none() {
                return None;
            }
            // A rule that is a whole sentence needs no example where it is off the topic.
            if is_general && !is_brief && passage.quote.text.ends_with('.') {
                passage.quote.code = None;
            }
            Some(Candidate {
                file,
                span: passage.span.clone(),
                rule: Rule {
                    subject: subject(file.path(), &passage),
                    quote: passage.rated(score),
                    applies_by: reach.name(),
                    false_claims: Vec::new(),
                },
                score,
                weight,
                duty,
            })
        };
        all.into_iter().filter_map(candidate).collect()
    }

    /// How much a passage that is not about the task still deserves its place. `None` if it does not.
    fn general_weight(
        &self,
        search: &Search,
        passage: &Passage,
        file: &RuleFile,
        nearness: f64,
    ) -> Option<f64> {
        let RuleFile {
            reach,
            is_brief,
            is_guide,
            ..
        } = *file;
        let Quote {
            heading, headings, ..
        } = &passage.quote;
        let titles = &headings[usize::from(headings.len() > 1)..];
        let lowercase = titles.join(" ").to_lowercase();
        let is_foreign_rule = FOREIGN_RULE_WORDS
            .split_whitespace()
            .any(|word| lowercase.contains(word));
        let is_conduct = is_on_conduct(heading);
        let is_for_any_code = is_foreign_rule
            || is_conduct
            || has_any(heading, STYLE_WORDS)
            || (has_any(heading, TESTING_WORDS)
                || has_any(heading, RULE_WORDS)
                || has_any(heading, "not")
                || suits_language(heading, &self.touched) == Some(true))
                && is_mostly_general(heading);
        // A part of "General rules" or "Code style" is one too.
        let is_in_rules = titles.iter().any(|title| {
            (has_any(title, RULE_WORDS) || has_any(title, STYLE_WORDS)) && is_all_general(title)
        });
        // No list of words has every title, so a guide's orders bind all work unless their title names other code.
        let named = titles.iter().flat_map(|it| lowercase_words(it));
        let named = named.filter(|word| !is_general(word));
        let named = named.filter_map(|word| self.layers.get(&stem(&word)).copied());
        let is_unscoped = is_guide && named.max() != Some(false);
        let is_list_of_rules =
            is_unscoped && (is_in_rules || file.ordering.contains(&passage.headings));
        // Each item of a list of rules is one, whatever its words. Commands and errors are also just listed.
        let lists_rules = (is_for_any_code
            && (!has_any(heading, "commands error errors") || has_any(heading, "handling")))
            || is_list_of_rules
            || reach == Reach::Glob;
        // So is the place where they are kept: "See the coding-standards skill".
        let points = || {
            let text = &passage.quote.text;
            code_spans(text).any(is_markdown) && !has_any(text, PROCESS_WORDS)
        };
        let is_directive = passage.is_directive()
            || (lists_rules && (passage.is_item || points()))
            || (is_conduct && !passage.quote.text.is_empty());
        let opens_file = passage.headings.lines().count() < 2;
        // A file of rules may be on any subject, and often has no heading at all.
        let opens_guide = opens_file && (is_guide || reach == Reach::Folder);
        // What its writers stress needs only one of the task's words, or to stand before every section.
        let is_stressed = is_stressed(&passage.quote) && {
            let own = format!("{heading} {}", passage.quote.text);
            let terms = search.query.matcher().terms_in(&own) & search.telling;
            opens_file || members(terms).any(|term| search.query.terms[term].in_headline())
        };
        let is_in_layer = || {
            let words = lowercase_words(&passage.quote.text);
            words
                .iter()
                .any(|it| self.layers.get(&stem(it)) == Some(&true))
        };
        let is_wanted = match reach {
            Reach::Topic => false,
            _ if is_brief => true,
            _ if has_any(&lowercase, PROCESS_WORDS) && !is_conduct => false,
            _ if reach != Reach::Glob && is_aside(search, heading) && !is_in_rules => false,
            _ if is_directive && is_stressed => true,
            Reach::Always | Reach::Folder => {
                is_directive
                    && (is_for_any_code
                        || is_in_rules
                        || is_unscoped
                        || opens_guide
                        || nearness > 0.0)
            }
            Reach::Language => {
                let is_general = is_for_any_code || has_any(heading, TESTING_WORDS) || opens_file;
                is_directive && (is_general || nearness > 0.0 || is_in_layer())
            }
            _ => is_directive,
        };
        is_wanted.then(|| {
            0.2 * f64::from(passage.is_binding())
                + 0.3 * f64::from(is_for_any_code || opens_guide)
                + 0.3 * f64::from(is_conduct)
                + 0.2 * f64::from(is_guide)
                + nearness.max(0.0)
                + 0.1 * f64::from(passage.is_directive())
        })
    }
}

pub(crate) fn subject(file: &str, passage: &Passage) -> Subject {
    let subjects = [
        (TESTING_WORDS, Subject::Testing),
        (ARCHITECTURE_WORDS, Subject::Architecture),
        (STYLE_WORDS, Subject::Style),
    ];
    let clues = passage.headings.lines().take(2).chain([files::stem(file)]);
    let mut told = clues.filter_map(|clue| subjects.iter().find(|(words, _)| has_any(clue, words)));
    told.next().map_or(Subject::Other, |(_, subject)| *subject)
}
