//! The passages of the repository's documentation and of earlier jobs that bear on a task.

use std::cell::LazyCell;
use std::sync::LazyLock;

use regex::Regex;

use super::files::{self, Role};
use super::found::{CodeFile, Quote, RelatedJob};
use super::index::{self, Counted, bm25, mean_words};
use super::passages::{self, Rater};
use super::search::{HIGH, MEDIUM};
use super::setting::Outline;
use super::topics::has_any;
use super::{Request, Search, best, dialects, is_one_of, pattern};
use crate::engine::discovery;
use crate::engine::document::Document;
use crate::engine::path;
use crate::engine::text::Text;

const PAGES_READ: usize = 15;
const MAX_PAGES: usize = 4;
const PASSAGES_PER_PAGE: usize = 4;
const MAX_PASSAGES: usize = 8;
const MAX_JOBS: usize = 3;
const PASSAGES_PER_JOB: usize = 3;
/// A page or a passage is quoted if it has this share of the best one's score.
const SHARE_OF_BEST: f64 = 0.6;
/// The score of a passage that has all the task's weightiest words, and names its code.
const WHOLE: f64 = 1.0 + MEDIUM;
/// A shorter text, such as "For example:", says too little to be a repeat without its code.
const LONG_ENOUGH_TO_TELL: usize = 40;
const RECORDS: &str = "changelog changes history news releases release-notes whats-new whatsnew license code_of_conduct";
const PLANS: &str = "todo backlog roadmap";
const RECORD_FOLDERS: &str = ".changeset changelog changelogs releases release-notes release_notes announce whatsnew archive archived";
/// Pages on other times than today's, or in a second language. They count only for a task that names them.
const ASIDE_PAGES: &str = "migration migrating upgrade upgrading";
const ASIDE_FOLDERS: &str = "rfc rfcs proposals i18n l10n translations locales";
/// Folders whose pages are about their own code alone.
const SAMPLE_FOLDERS: &str = "bench benches benchmark benchmarks evals examples samples";
/// Folders whose pages the program itself reads.
const PROGRAM_FOLDERS: &str = "src lib prompt prompts templates";
const BOOKS: &str = "book guide manual";
const MAX_NEAREST: usize = 3;
const DOCS_PACKAGES: &str = "doc docs documentation site website www";
const JOB_FILES: [&str; 5] = [
    "README.md",
    "ai/analysis.md",
    "man/analysis.md",
    "ai/context.md",
    "man/context.md",
];
/// The rest of an earlier context document is collected afresh, so it would only be repeated.
const JOB_SECTIONS: [&str; 3] = ["Task Overview", "Key Decisions", "Known Issues"];

/// The quotes, and if there is none, the pages that come nearest.
pub(crate) fn passages(
    search: &Search,
    request: &Request,
    rule_files: &[&str],
    leading: &[CodeFile],
    names: &[String],
) -> (Vec<Quote>, Vec<String>) {
    let is_page = |file: &&Counted| {
        file.role == Role::Doc
            && !is_one_of(&files::stem(file.path).to_lowercase(), RECORDS)
            && !has_any(files::stem(file.path), PLANS)
            && !is_dated(file.path)
            && !is_aside(search, file.path, leading)
            && !is_program_text(file.path)
            && discovery::classify(file.path).is_none()
            && !is_part_of_skill(search, file.path, leading)
            && !path::parent(file.path)
                .split('/')
                .any(|it| is_one_of(it, RECORD_FOLDERS))
            && !rule_files.contains(&file.path)
            && request
                .analysis
                .as_ref()
                .is_none_or(|analysis| analysis.path.as_deref() != Some(file.path))
    };
    let pages: Vec<&Counted> = search.files.iter().filter(is_page).collect();
    let mean = mean_words(&pages);
    let promise = |page: &&Counted| {
        let text = bm25(
            &page.terms,
            &search.weights,
            index::half_way(f64::from(page.words) / mean, 0.75),
        );
        text + search.weigh(page.in_path) / 2.0
    };
    let promising = pages.iter().map(|page| (promise(page), page.path));
    let mut rater = Rater::new(search, names.to_vec());
    let mut rated = Vec::new();
    let promising = promising.filter(|(score, _)| *score > 0.0);
    let promising = best(promising.collect(), PAGES_READ);
    for &page in &promising {
        let Some(text) = index::read(search.context.repo, page) else {
            continue;
        };
        let page_text = dialects::parse(page, text);
        let quotes = relevant(search, &mut rater, &page_text, &|rater, it| {
            rater.is_on_topic(it)
        });
        let score = top_score(&quotes);
        if score >= HIGH || !is_about_other_package(search, page, leading) {
            rated.push((score, quotes));
        }
    }
    let least = top_score(&rated).min(WHOLE) * SHARE_OF_BEST;
    let mut near: Vec<_> = best(rated, MAX_PAGES).into_iter().flatten().collect();
    near.retain(|it| it.0 >= least);
    let near = near.into_iter().enumerate();
    let near = near.map(|(place, (score, quote))| (score, (place, quote)));
    let mut near = best(near.collect(), MAX_PASSAGES);
    near.sort_by_key(|it| it.0);
    let mut quotes = from_analysis(search, request, &mut rater);
    quotes.extend(near.into_iter().map(|it| it.1));
    let room = if quotes.is_empty() { MAX_NEAREST } else { 0 };
    let nearest = promising.into_iter().take(room).map(str::to_owned);
    (without_repeats(quotes), nearest.collect())
}

/// A page that is named for a day tells how things were then.
fn is_dated(page: &str) -> bool {
    static DAY: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"20[0-9]{2}[-_][01][0-9][-_][0-3][0-9]"));
    DAY.is_match(page)
}

fn is_aside(search: &Search, page: &str, leading: &[CodeFile]) -> bool {
    // A decision about some migration is no guide to one.
    let opening = files::stem(page)
        .split(['-', '_'])
        .next()
        .unwrap_or_default();
    let is_guide = has_any(opening, ASIDE_PAGES) && !has_any(&search.headlines, ASIDE_PAGES);
    let is_off = |folder: &str| {
        let name = path::file_name(folder).to_lowercase();
        let is_kind = is_one_of(&name, ASIDE_FOLDERS) || is_one_of(&name, SAMPLE_FOLDERS);
        is_kind
            && !passages::has_word(&search.headlines.to_lowercase(), &name)
            && (leading.iter()).all(|file| path::below(folder, &file.path).is_none())
    };
    is_guide || path::ancestors(path::parent(page)).any(is_off)
}

/// A prompt or a template among the code speaks to the product's model or users, and not to who changes it.
fn is_program_text(page: &str) -> bool {
    let (folder, name) = (path::parent(page), files::stem(page));
    // As `README` and `DESIGN` are.
    let is_for_people = !name.contains(char::is_lowercase) || name.eq_ignore_ascii_case("readme");
    let is_in_manual = has_any(folder, DOCS_PACKAGES) || has_any(folder, BOOKS);
    !is_for_people
        && !is_in_manual
        && (folder.split('/').any(|it| is_one_of(it, PROGRAM_FOLDERS)) || has_any(name, "prompt"))
}

/// Such pages tell an agent how to do the skill's job. They bind only work on the skill itself.
fn is_part_of_skill(search: &Search, page: &str, leading: &[CodeFile]) -> bool {
    let is_worked_on = |folder: &str| {
        let mut files = leading.iter();
        folder.is_empty() || files.any(|it| path::below(folder, &it.path).is_some())
    };
    path::ancestors(path::parent(page))
        .filter(|folder| !is_worked_on(folder))
        .map(|folder| format!("{folder}/SKILL.md"))
        .any(|skill| search.context.tree.get(&skill).is_some())
}

/// Whether the page lies in a package that holds none of the leading files, and is no documentation site.
fn is_about_other_package(search: &Search, page: &str, leading: &[CodeFile]) -> bool {
    let mut folders = path::ancestors(path::parent(page));
    let package = folders.find(|folder| !search.context.facts.manifests_in(folder).is_empty());
    package.is_some_and(|package| {
        !package
            .split(['/', '-', '_'])
            .any(|it| is_one_of(it, DOCS_PACKAGES))
            && leading
                .iter()
                .all(|file| path::below(package, &file.path).is_none())
            && !leading.is_empty()
    })
}

fn from_analysis(search: &Search, request: &Request, rater: &mut Rater) -> Vec<Quote> {
    let Some(analysis) = &request.analysis else {
        return Vec::new();
    };
    let name = analysis.path.as_deref().unwrap_or_default();
    let document = Document::parse(name, Text::from(analysis.text.as_str()));
    let rated = relevant(search, rater, &document, &|_, _| true);
    let mut quotes: Vec<Quote> = rated.into_iter().map(|it| it.1).collect();
    for quote in quotes.iter_mut().filter(|_| analysis.path.is_none()) {
        quote.headings.insert(0, "From the analysis".to_owned());
        (quote.place, quote.heading) = (None, "From the analysis".to_owned());
    }
    quotes
}

fn top_score<T>(rated: &[(f64, T)]) -> f64 {
    rated.iter().map(|it| it.0).fold(0.0, f64::max)
}

/// The best passages in their own order, each with its score.
fn relevant(
    search: &Search,
    rater: &mut Rater,
    document: &Document,
    is_wanted: &dyn Fn(&mut Rater, &passages::Passage) -> bool,
) -> Vec<(f64, Quote)> {
    let mut rated = Vec::new();
    let outline = LazyCell::new(|| Outline::new(document));
    for passage in passages::split(document) {
        let score = rater.score(&passage);
        if score >= MEDIUM
            && is_wanted(rater, &passage)
            && !passages::names_missing_file(search, document, &passage)
        {
            let preference = if passage.is_binding() { 0.1 } else { 0.0 };
            rated.push((
                score + preference,
                passage.in_setting(&outline).rated(score),
            ));
        }
    }
    let least = top_score(&rated).min(1.0) * SHARE_OF_BEST;
    rated.retain(|it| it.0 >= least);
    rated.sort_by(|a, b| b.0.total_cmp(&a.0));
    rated.truncate(PASSAGES_PER_PAGE);
    rated.sort_by_key(|it| it.1.place.as_ref().map(|place| place.line));
    rated
}

/// Translations and copies say the same thing twice.
pub(crate) fn without_repeats(quotes: Vec<Quote>) -> Vec<Quote> {
    let mut seen = std::collections::BTreeSet::new();
    let is_new = |quote: &Quote| match quote.text.len() {
        ..LONG_ENOUGH_TO_TELL => seen.insert(quote.wording()),
        _ => seen.insert(quote.text.to_lowercase()),
    };
    quotes.into_iter().filter(is_new).collect()
}

pub(crate) fn related_jobs(
    search: &Search,
    request: &Request,
    names: &[String],
) -> Vec<RelatedJob> {
    let mut rater = Rater::new(search, names.to_vec());
    let mut related = Vec::new();
    for name in request
        .jobs
        .iter()
        .filter(|name| Some(*name) != request.job.as_ref())
    {
        let (mut top, mut findings) = (0.0, Vec::new());
        for file in JOB_FILES {
            let place = format!("{}/{name}/{file}", request.jobs_root);
            let Some(text) = index::read(search.context.repo, &place) else {
                continue;
            };
            let is_own_text = |_: &mut Rater, passage: &passages::Passage| {
                let is_in = |section: &&str| passage.headings.contains(section);
                let is_bookkeeping = passage.headings.contains("Documents\n")
                    || passage.quote.heading == "Update Log";
                !is_bookkeeping && (!file.ends_with("context.md") || JOB_SECTIONS.iter().any(is_in))
            };
            let quotes = relevant(
                search,
                &mut rater,
                &Document::parse(&place, text),
                &is_own_text,
            );
            top = f64::max(top, top_score(&quotes));
            findings.extend(quotes.into_iter().map(|it| it.1));
        }
        let mut findings = without_repeats(findings);
        findings.truncate(PASSAGES_PER_JOB);
        if !findings.is_empty() {
            related.push((
                top,
                RelatedJob {
                    name: name.clone(),
                    findings,
                },
            ));
        }
    }
    best(related, MAX_JOBS)
}
