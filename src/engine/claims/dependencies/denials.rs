//! Text that says the project has no tests, CI, linter, formatter, script or file, after it has got one.

use crate::engine::claims::{Claim, FileContext};
use crate::engine::document::Line;
use crate::engine::facts::{Facts, Job, TOOLS};
use crate::engine::finding::{DENIAL_CHECK, Pattern};
use crate::engine::grading::{Binding, Cue, Falsehood, cues_in, mentions};
use crate::engine::known::files::{is_code, is_foreign_folder, is_test, test_pattern};
use crate::engine::path;
use crate::engine::repo::Entry;
use crate::engine::source;
use crate::engine::text::{Span, is_one_of};

const DENIALS: [Cue; 5] = [
    Cue::Denied,
    Cue::NoTests,
    Cue::NoCi,
    Cue::NoLinter,
    Cue::NoFormatter,
];
const CI: [&str; 6] = [
    ".github/workflows",
    ".gitlab-ci.yml",
    ".circleci",
    "Jenkinsfile",
    "azure-pipelines.yml",
    ".buildkite",
];
/// A workflow that has none of these words may only deploy, or answer comments.
const CHECKS: [&str; 4] = ["test", "lint", "check", "build"];
/// A project template comes with so many tests, and its owner may still say that there are none.
const SAMPLE_TESTS: usize = 2;
/// No more denials of one file are followed up.
const MAX_DENIALS: usize = 20;

/// What has come since the text was written: the step, and its name.
type Arrival = (usize, String);

pub(super) fn check(cx: &FileContext) -> Vec<Claim> {
    let document = cx.document;
    let lines = document.lines.iter().filter(|line| line.is_text());
    let (denying, said): (Vec<_>, Vec<_>) = lines
        .flat_map(|line| {
            let cues = cues_in(document.line_text(line), &DENIALS).into_iter();
            cues.map(move |cue| (cue, line))
        })
        .partition(|(cue, _)| *cue == Cue::Denied);
    let said = said
        .into_iter()
        .filter_map(|(cue, line)| Some((cue, sentence_with(cx, line, cue)?)));
    let general = said.take(MAX_DENIALS).filter_map(|(cue, span)| {
        let folder = subject_folder(cx, &span);
        let arrival = match cue {
            Cue::NoTests => tests(cx, &span, &folder),
            Cue::NoCi => workflow(cx, &span),
            Cue::NoLinter => tool(cx, &span, &folder, Job::Lint),
            _ => tool(cx, &span, &folder, Job::Format),
        };
        Some((span, arrival?))
    });
    let names = denying
        .iter()
        .flat_map(|(_, line)| document.code_spans_in(&line.span));
    let names = names.filter(|span| is_denied(cx, span));
    let named = names.take(MAX_DENIALS).filter_map(|name| {
        let line = document.line_at(name.start);
        let span = sentences(cx, line).find(|span| span.contains(&name.start))?;
        let arrival = named(cx, &span, document.slice(name))?;
        Some((span, arrival))
    });
    let mut found: Vec<(Span, Arrival)> = general.chain(named).collect();
    found.sort_by_key(|(span, _)| span.start);
    found.dedup_by_key(|(span, _)| span.start);
    let claim = |(span, (step, subject)): (Span, Arrival)| {
        let evidence = format!("{subject} was added in {}", cx.history.label(step));
        let falsehood = Falsehood::since(step, &subject, evidence).bound(Binding::Untried);
        Claim::new(span, Pattern::Dependency, DENIAL_CHECK, falsehood)
    };
    found.into_iter().map(claim).collect()
}

/// The sentences of a line, without its marker.
fn sentences<'c>(cx: &'c FileContext, line: &Line) -> impl Iterator<Item = Span> + use<'c> {
    let text = cx.document.line_text(line);
    let pieces = text.split(". ").flat_map(|it| it.split([';', '。', '；']));
    pieces.map(|piece| {
        let piece = piece.trim_start_matches(['-', '#', '>', '|', ' ', '\t']);
        let piece = piece.strip_prefix("* ").unwrap_or(piece);
        cx.document.span_of(piece.trim_end_matches(['.', '|', ' ']))
    })
}

/// "If there are no tests" denies nothing.
fn sentence_with(cx: &FileContext, line: &Line, cue: Cue) -> Option<Span> {
    sentences(cx, line).find(|span| {
        let mut clauses = cx.document.slice(span).split([',', '，', '—', '(']);
        let decisive = clauses.find(|it| mentions(it, cue) || mentions(it, Cue::Condition));
        decisive.is_some_and(|clause| !mentions(clause, Cue::Condition))
    })
}

fn is_denied(cx: &FileContext, name: &Span) -> bool {
    let wording = cx.wording(name);
    wording.says(Cue::Denied) && !wording.says(Cue::Condition)
}

/// The folder that the sentence or a title above it names, if only by a plain word, or else the file's own.
fn subject_folder(cx: &FileContext, span: &Span) -> String {
    let document = cx.document;
    let folders = super::folders(cx);
    let titles = document
        .above(span.start)
        .filter(|(role, _)| role.is_title());
    let texts = [document.slice(span)]
        .into_iter()
        .chain(titles.map(|(_, text)| text));
    let mut words = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '-'));
    let package = words.find_map(|word| {
        let mut below = folders.iter().filter(|it| it.len() > cx.file.home.len());
        below.find(|folder| path::file_name(folder).eq_ignore_ascii_case(word))
    });
    (cx.named_folders(span.end).into_iter().next())
        .or_else(|| package.cloned())
        .unwrap_or_else(|| cx.file.home.clone())
}

fn file_arrival(cx: &FileContext, written: usize, file: &str) -> Arrival {
    let step = cx.ending_step(written, &|facts| !facts.has_file(file));
    (step, file.to_owned())
}

/// `None` for text that the last step wrote.
fn written(cx: &FileContext, span: &Span) -> Option<usize> {
    Some(cx.written(span)).filter(|&age| age > 0 && cx.repo.commit(age).is_some())
}

fn tests(cx: &FileContext, span: &Span, folder: &str) -> Option<Arrival> {
    let is_own_test = |entry: &&Entry| {
        let file = entry.path.as_str();
        is_code(file) && is_test(file) && !path::parent(file).split('/').any(is_foreign_folder)
    };
    let today: Vec<&Entry> = cx.tree.under(folder).iter().filter(is_own_test).collect();
    today.first()?;
    let age = written(cx, span)?;
    let earlier = cx.repo.entries_at(age, folder)?;
    let samples = earlier.iter().filter(is_own_test).count();
    if samples > SAMPLE_TESTS {
        return None;
    }
    let new = today
        .iter()
        .find(|it| cx.repo.id_at(age, &it.path).is_none())?;
    // A text that says "no test framework" may live with a few scripts that check something.
    let is_suite =
        today.len() > samples + SAMPLE_TESTS || (samples == 0 && test_pattern(&new.path).is_some());
    (is_suite || tool(cx, span, folder, Job::Test).is_some())
        .then(|| file_arrival(cx, age, &new.path))
}

fn workflow(cx: &FileContext, span: &Span) -> Option<Arrival> {
    let is_check = |age: usize, entry: &Entry| {
        let text = cx.source.text(age, &entry.path).unwrap_or_default();
        let mut lines = text.lines().filter(|line| !line.contains("uses:"));
        lines.any(|line| source::words(line).any(|word| CHECKS.contains(&word)))
    };
    let mut today = CI.iter().flat_map(|place| cx.tree.at_or_under(place));
    let new = today.find(|entry| is_check(0, entry))?;
    let age = written(cx, span)?;
    let mut earlier = CI
        .iter()
        .filter_map(|it| cx.repo.entries_at(age, it))
        .flatten();
    (cx.repo.id_at(age, &new.path).is_none() && !earlier.any(|entry| is_check(age, &entry)))
        .then(|| file_arrival(cx, age, &new.path))
}

fn tool(cx: &FileContext, span: &Span, folder: &str, job: Job) -> Option<Arrival> {
    let mut folders = super::folders(cx);
    folders.retain(|other| other == folder || path::below(folder, other).is_some());
    let find = |facts: &Facts| {
        let mut tools = TOOLS.iter().filter(|tool| tool.does(job));
        tools.find_map(|tool| {
            let file = folders.iter().find_map(|it| facts.sign_of(tool, it))?;
            Some(format!("{} ({file})", tool.name))
        })
    };
    arrival(cx, span, &find)
}

/// What `find` finds today, if it found nothing when the text was written.
fn arrival(
    cx: &FileContext,
    span: &Span,
    find: &dyn Fn(&Facts) -> Option<String>,
) -> Option<Arrival> {
    let subject = find(&cx.facts)?;
    let age = written(cx, span)?;
    let is_lacking = |facts: &Facts| find(facts).is_none();
    is_lacking(&Facts::at(cx.repo, age)).then(|| (cx.ending_step(age, &is_lacking), subject))
}

/// `name` is a script's, or a command that runs one.
fn script_in(facts: &Facts, folder: &str, name: &str) -> Option<String> {
    let mut words = name
        .split(' ')
        .skip_while(|it| is_one_of(it, "npm pnpm yarn bun run"));
    let name = words.next().filter(|_| words.next().is_none())?;
    let mut manifests = facts.manifests_in(folder).iter();
    let manifest = manifests.find(|manifest| {
        let scripts = facts.read(manifest).map(|package| &package.scripts);
        scripts.is_some_and(|scripts| scripts.iter().any(|script| script.name == name))
    })?;
    Some(format!("the script `{name}` of {}", manifest.path))
}

fn named(cx: &FileContext, span: &Span, name: &str) -> Option<Arrival> {
    let folder = subject_folder(
        cx,
        &(span.start..cx.document.span_of(name).start.max(span.start)),
    );
    if let Some(arrival) = arrival(cx, span, &|facts| script_in(facts, &folder, name)) {
        return Some(arrival);
    }
    let place = path::join(&folder, name).filter(|place| place.len() > folder.len())?;
    let new = cx.tree.at_or_under(&place).first()?;
    let age = written(cx, span)?;
    let earlier = cx.repo.entries_at(age, &place).unwrap_or_default();
    earlier.is_empty().then(|| file_arrival(cx, age, &new.path))
}
