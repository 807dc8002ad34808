//! The rules in a guide for contributors. No agent loads one, but its reviewers hold every change to it.

use super::duties::Duty;
use super::found::{Found, Rule};
use super::passages::{self, Passage, Rater};
use super::rules::{self, Work};
use super::search::MEDIUM;
use super::setting::Outline;
use super::topics::{PAGE_WORDS, STYLE_WORDS, TESTING_WORDS, has_any, is_on_conduct};
use super::{Search, best, dialects, files, index, is_one_of};
use crate::engine::discovery::ContextFile;
use crate::engine::path;

pub(crate) const APPLIES_BY: &str = "contributing";
const MAX_RULES: usize = 40;
/// In a folder of documentation, these may be about using the product.
const OTHER_NAMES: &str = "development developing hacking styleguide style_guide";
/// Headings about setting up, and about all else that people do for a project.
const OTHER_WORK: &str = "setup setting install installing installation prerequisites environment virtualenv building clone cloning fork forking \
    release releases releasing publishing deploying deployment triage triaging labels report reports reporting issue issues \
    conduct license licence debug debugging troubleshooting ide editor windows translation translations translating \
    maintainers help questions answers community sponsor sponsoring benchmarks benchmarking profiling updating upgrading";
/// Headings about what a change is held to, beside those on style, tests and conduct.
const DEMANDS: &str =
    "workflow submitting standards guidelines expectations sign signing dco cla ai llm";

pub(crate) fn is_guide(file: &str) -> bool {
    let name = files::stem(file).to_ascii_lowercase();
    let is_named = name == "contributing"
        || (is_one_of(&name, OTHER_NAMES) && matches!(path::parent(file), "" | ".github"));
    is_named && path::extension(file).is_some_and(|it| is_one_of(it, "md rst adoc"))
}

/// Those of the repository and of the folders around the work, unless an agent loads them anyway.
pub(crate) fn guides<'a>(search: &Search<'a>, work: &Work, loaded: &[ContextFile]) -> Vec<&'a str> {
    let covers = |guide: &str| {
        let folder = path::parent(guide);
        matches!(folder, "" | ".github" | "doc" | "docs") || work.lies_in(folder)
    };
    let all = search.with_role(files::Role::Doc);
    all.filter(|file| is_guide(file) && covers(file))
        .filter(|file| loaded.iter().all(|it| it.path() != *file))
        .filter(|file| search.context.tree.get(file).is_some_and(|it| it.is_file()))
        .collect()
}

/// Adds to the rules that are there, and repeats none.
pub(crate) fn add_rules(
    search: &Search,
    guides: &[&str],
    work: &Work,
    names: &[String],
    found: &mut Found,
) {
    let mut rater = Rater::new(search, names.to_vec());
    let mut seen: Vec<String> = found.rules.iter().map(|it| it.quote.wording()).collect();
    let mut rated = Vec::new();
    for guide in guides {
        let Some(text) = index::read(search.context.repo, guide) else {
            continue;
        };
        let document = dialects::parse(guide, text);
        let outline = Outline::new(&document);
        found.rule_files.push((*guide).to_owned());
        for passage in passages::split(&document) {
            let score = rater.score(&passage);
            let is_on_topic = score >= MEDIUM && rater.is_on_topic(&passage);
            let passage = passage.in_setting(&outline);
            let is_near = || work.nearness(search, &document, &passage) >= 0.0;
            let weight = match is_on_topic {
                true => Some(1.0 + score),
                false => demand(search, &passage, is_near),
            };
            let wording = passage.quote.wording();
            if let Some(weight) = weight.filter(|_| !seen.contains(&wording)) {
                seen.push(wording);
                let rule = Rule {
                    subject: rules::subject(guide, &passage),
                    quote: passage.rated(score),
                    applies_by: APPLIES_BY,
                    false_claims: Vec::new(),
                };
                rated.push((weight, (rated.len(), rule)));
            }
        }
    }
    let mut chosen = best(rated, MAX_RULES);
    chosen.sort_by_key(|(place, _)| *place);
    found.rules.extend(chosen.into_iter().map(|(_, rule)| rule));
}

/// How firmly it binds any change. `None` if it does not.
fn demand(search: &Search, passage: &Passage, is_near: impl Fn() -> bool) -> Option<f64> {
    let quote = &passage.quote;
    // The page's own title says that all of it is on contributing.
    let titles = quote
        .headings
        .iter()
        .filter(|it| !has_any(it, "contributing contribute"));
    let binds = |title: &str| {
        is_on_conduct(title)
            || [STYLE_WORDS, TESTING_WORDS, DEMANDS, "pull"]
                .iter()
                .any(|words| has_any(title, words))
    };
    // The nearest title that tells either way decides.
    let is_binding = titles.rev().find_map(|title| {
        let is_on_pages = has_any(title, PAGE_WORDS) && !has_any(&search.headlines, PAGE_WORDS);
        let is_other = (has_any(title, OTHER_WORK) && !has_any(title, "pull pr")) || is_on_pages;
        (is_other || binds(title)).then_some(!is_other)
    });
    let tells = passage.is_directive() || has_any(&quote.text, "please");
    let is_wanted = match is_binding {
        Some(false) => false,
        _ if Duty::of(quote).is_some() => return Some(1.0),
        Some(true) => tells || passage.is_item || quote.code.is_some(),
        None => tells,
    };
    let weight = 0.4 * f64::from(is_binding.is_some())
        + 0.3 * f64::from(tells)
        + 0.2 * f64::from(passage.is_binding());
    (is_wanted && is_near()).then_some(weight)
}
