//! The rules that apply to a task: by their globs, by their folder, or by their topic.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::duties::{Duty, is_stressed};
use super::files::Role;
use super::found::{CodeFile, FalseClaim, Found, Quote, Rule, Subject};
use super::passages::{self, Passage, Rater};
use super::query::{code_spans, lowercase_words, members, stem};
use super::rank::Ranked;
use super::reach::{self, Reach};
use super::search::MEDIUM;
use super::setting::Outline;
use super::topics::{
    ARCHITECTURE_WORDS, FOREIGN_RULE_WORDS, PAGE_WORDS, PROCESS_WORDS, RULE_WORDS, STYLE_WORDS,
    TESTING_WORDS, has_any, is_for_other_language, is_general, suits_language,
};
use super::{Request, Search, best, files, is_one_of};
use crate::engine::discovery::{self, ContextFile};
use crate::engine::document::Document;
use crate::engine::finding::{Confidence, Finding};
use crate::engine::known::files::is_markdown;
use crate::engine::repo::Repo;
use crate::engine::source::Source;
use crate::engine::suppressions::IgnoreComments;
use crate::engine::{claims, path, source};

/// In a shorter rule, one other word makes another rule.
const PARAGRAPH_BYTES: usize = 160;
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

    /// Above 0 if what a passage names is in or around the files, and below 0 if all of it is elsewhere.
    fn nearness(&self, search: &Search, document: &Document, passage: &Passage) -> f64 {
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
                let size = |place: &str| tree.under(place).len();
                return Some(match places.iter().filter(holds).map(|it| size(it)).min() {
                    Some(..SMALL_FOLDER) if places.len() == 1 => MEDIUM,
                    Some(_) => 0.1,
                    None => -1.0,
                });
            }
            let mut names = source::words(code)
                .filter(|name| lowercase_words(name).len() > 1)
                .peekable();
            names.peek()?;
            Some(if names.any(|name| self.identifiers.contains(name)) {
                0.3
            } else {
                -1.0
            })
        });
        let mut signs: Vec<f64> = signs.collect();
        if signs.iter().filter(|it| **it > 0.0).count() * NAMES_FOR_ONE < signs.len() {
            signs.retain(|it| *it == MEDIUM || *it < 0.0);
        }
        let own = lowercase_words(&passage.quote.heading);
        // A rule of style names code only as an example.
        if has_any(&passage.quote.heading, STYLE_WORDS) && own.iter().all(|it| is_general(it)) {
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
            [word] if passage.quote.headings.len() > 1 => self.layers.get(&stem(word)),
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
        match signs.into_iter().reduce(f64::max) {
            Some(MEDIUM) => MEDIUM,
            _ if is_other_language || area == Some(-1.0) => -1.0,
            sign => sign.or(area).unwrap_or(0.0),
        }
    }
}

/// Fills in the rules, the files that they come from, and the false ones that are not quoted.
pub(crate) fn add_applicable(
    search: &Search,
    request: &Request,
    files: &[ContextFile],
    work: &Work,
    names: &[String],
    found: &mut Found,
) {
    let mut rater = Rater::new(search, names.to_vec());
    let mut reached = reach::reaching(search, files, &work.touched);
    reached.sort_by_key(|(reach, _)| *reach);
    let documents = reached.iter().map(|(_, file)| &file.document);
    let source = Source::new(search.context.repo, documents.collect());
    let mut seen = BTreeSet::new();
    for group in reached.chunk_by(|a, b| a.0 == b.0) {
        let reach = group[0].0;
        let (mut on_topic, mut general, mut duties) = (Vec::new(), Vec::new(), Vec::new());
        for (_, file) in group {
            let (all, outline) = (
                passages::split(&file.document),
                Outline::new(&file.document),
            );
            let is_brief = reach == Reach::Glob || (all.len() <= BRIEF && reach != Reach::Topic);
            if !is_brief && reach < Reach::Described {
                found.rule_files.push(file.path().to_owned());
            }
            let mut findings = None;
            for passage in all {
                let mut score = rater.score(&passage);
                if score < MEDIUM && reach == Reach::Topic {
                    continue;
                }
                let mut passage = passage.in_setting(&outline);
                let nearness = work.nearness(search, &file.document, &passage);
                match nearness {
                    MEDIUM.. if passage.is_directive() => score += MEDIUM,
                    // What is for other code must be wholly on the topic.
                    ..0.0 if reach != Reach::Glob => score -= MEDIUM / 2.0,
                    _ if is_aside(search, &passage.quote.heading) => score -= MEDIUM / 2.0,
                    _ => {}
                }
                let is_near = nearness >= 0.0
                    || reach == Reach::Glob
                    || (is_brief && !is_for_other_language(&passage.quote.heading, &work.touched));
                let weight = work
                    .general_weight(search, &passage, reach, is_brief, nearness)
                    .filter(|_| is_near);
                let may_bind = reach < Reach::Described && !is_brief && nearness >= 0.0;
                let duty = may_bind.then(|| Duty::of(&passage.quote)).flatten();
                let is_wanted = score >= MEDIUM || weight.is_some() || duty.is_some();
                if !is_wanted || !seen.insert(passage.quote.wording()) {
                    continue;
                }
                let findings =
                    findings.get_or_insert_with(|| false_findings(search, request, &source, file));
                let false_claims = false_claims(findings, &passage);
                // A rule that is a whole sentence needs no example where it is off the topic.
                if score < MEDIUM
                    && !is_brief
                    && duty.is_none()
                    && passage.quote.text.ends_with('.')
                {
                    passage.quote.code = None;
                }
                if false_claims
                    .iter()
                    .any(|it| it.confidence == Confidence::Certain)
                {
                    found.rules_left_out.extend(passage.quote.place.clone());
                }
                let rule = Rule {
                    subject: subject(file, &passage),
                    quote: passage.rated(score),
                    applies_by: reach.name(),
                    false_claims,
                };
                match (duty, weight) {
                    (Some(duty), _) if score < MEDIUM => duties.push((duty, rule)),
                    (_, Some(weight)) if score < MEDIUM => general.push((weight + score, rule)),
                    _ => on_topic.push((score, rule)),
                }
            }
        }
        let mut chosen = best(on_topic, reach.room().0);
        chosen.extend(best(general, reach.room().1));
        for duty in [Duty::Stated, Duty::Implied] {
            let own = duties.extract_if(.., |it| it.0 == duty);
            chosen.extend(own.take(duty.room()).map(|it| it.1));
        }
        chosen.sort_by_cached_key(|rule| {
            rule.quote
                .place
                .clone()
                .map(|place| (place.file, place.line))
        });
        for rule in chosen {
            if !found
                .rules
                .iter()
                .any(|known| restates(&rule.quote, &known.quote))
            {
                found
                    .rules_left_out
                    .retain(|place| Some(place) != rule.quote.place.as_ref());
                found.rules.push(rule);
            }
        }
    }
    // Those that always apply stand between those for these files and those on request.
    found.rules.sort_by_key(|rule| match rule.applies_by {
        "always" => (1, Some(rule.subject)),
        "topic" => (2, None),
        _ => (0, None),
    });
}

/// Whether a title is about talking to people or writing pages, and the task is not.
fn is_aside(search: &Search, title: &str) -> bool {
    let is_only_there = |words| has_any(title, words) && !has_any(&search.headlines, words);
    is_only_there(PROCESS_WORDS) || is_only_there(PAGE_WORDS)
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
    /// How much a passage that is not about the task still deserves its place. `None` if it does not.
    fn general_weight(
        &self,
        search: &Search,
        passage: &Passage,
        reach: Reach,
        is_brief: bool,
        nearness: f64,
    ) -> Option<f64> {
        let Quote {
            heading, headings, ..
        } = &passage.quote;
        let titles = &headings[usize::from(headings.len() > 1)..];
        let lowercase = titles.join(" ").to_lowercase();
        let is_foreign_rule = FOREIGN_RULE_WORDS
            .split_whitespace()
            .any(|word| lowercase.contains(word));
        let is_for_any_code = is_foreign_rule
            || has_any(heading, STYLE_WORDS)
            || (has_any(heading, TESTING_WORDS)
                || has_any(heading, RULE_WORDS)
                || suits_language(heading, &self.touched) == Some(true))
                && lowercase_words(&heading.to_lowercase())
                    .iter()
                    .all(|it| is_general(it));
        // Each item of a list of rules is one, whatever its words. Tests and commands are also just listed.
        let lists_rules = (is_for_any_code
            && !has_any(heading, "test tests testing commands error errors"))
            || reach == Reach::Glob;
        // So is the place where they are kept: "See the coding-standards skill".
        let points = || {
            let text = &passage.quote.text;
            code_spans(text).any(is_markdown) && !has_any(text, PROCESS_WORDS)
        };
        let is_directive = passage.is_directive() || (lists_rules && (passage.is_item || points()));
        // What its writers stress needs only one of the task's words, or to stand before every section.
        let is_stressed = is_stressed(&passage.quote) && {
            let own = format!("{heading} {}", passage.quote.text);
            let terms = search.query.matcher().terms_in(&own) & search.telling;
            passage.headings.lines().count() < 2
                || members(terms).any(|term| search.query.terms[term].in_headline())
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
            _ if has_any(&lowercase, PROCESS_WORDS) => false,
            _ if reach != Reach::Glob && is_aside(search, heading) => false,
            _ if is_directive && is_stressed => true,
            Reach::Always => is_directive && (is_for_any_code || nearness > 0.0),
            Reach::Language => {
                let is_general = is_for_any_code
                    || has_any(heading, TESTING_WORDS)
                    || passage.headings.lines().count() < 2;
                is_directive && (is_general || nearness > 0.0 || is_in_layer())
            }
            Reach::Folder => {
                is_directive
                    && (is_for_any_code || nearness > 0.0 || passage.headings.lines().count() < 2)
            }
            _ => is_directive,
        };
        is_wanted.then(|| {
            0.2 * f64::from(passage.is_binding())
                + 0.3 * f64::from(is_for_any_code)
                + nearness.max(0.0)
                + 0.1 * f64::from(passage.is_directive())
        })
    }
}

/// The claims that `acs check` reports as false.
fn false_findings(
    search: &Search,
    request: &Request,
    source: &Source,
    file: &ContextFile,
) -> Vec<Finding> {
    let comments = IgnoreComments::read(&file.document);
    let claims = claims::claims(search.context, source, file);
    let findings = claims
        .iter()
        .filter_map(|claim| claim.finding(search.context.repo, file));
    findings
        .filter(|finding| finding.is_false() && !comments.matches(finding))
        .filter(|finding| !request.ignores.iter().any(|rule| rule.matches(finding)))
        .collect()
}

/// Those in a passage, or in what is quoted with it.
fn false_claims(findings: &[Finding], passage: &Passage) -> Vec<FalseClaim> {
    let Quote {
        headings,
        lead_ins,
        notes,
        ..
    } = &passage.quote;
    let around = headings
        .iter()
        .chain(lead_ins)
        .chain(notes.iter().map(|note| &note.text));
    let is_quoted = |finding: &&Finding| {
        let line = finding
            .source_line
            .trim()
            .trim_start_matches(['-', '*', '>', '#', ' ']);
        passage.span.contains(&finding.span.start)
            || (!line.is_empty() && around.clone().any(|it| it.contains(line)))
    };
    let claim = |finding: &Finding| FalseClaim {
        claim: finding.claim.clone(),
        confidence: finding.confidence.unwrap_or(Confidence::Likely),
        evidence: finding.evidence.clone(),
    };
    findings.iter().filter(is_quoted).map(claim).collect()
}

fn subject(file: &ContextFile, passage: &Passage) -> Subject {
    let subjects = [
        (TESTING_WORDS, Subject::Testing),
        (ARCHITECTURE_WORDS, Subject::Architecture),
        (STYLE_WORDS, Subject::Style),
    ];
    let clues = passage
        .headings
        .lines()
        .take(2)
        .chain([files::stem(file.path())])
        .chain(
            passage
                .is_directive()
                .then_some(passage.quote.text.as_str()),
        );
    let mut told = clues.filter_map(|clue| subjects.iter().find(|(words, _)| has_any(clue, words)));
    told.next().map_or(Subject::Other, |(_, subject)| *subject)
}
