//! The main job: discover context files, verify their claims, lint them, and plan the proven edits.

mod comparison;
pub(crate) mod explain;
pub(crate) mod first_file;
mod hints;

use std::cell::{Cell, LazyCell};
use std::collections::{BTreeMap, BTreeSet};
use std::iter::once;

use rayon::prelude::*;

use crate::engine::check_results::{CheckResults, CheckedFile};
use crate::engine::claims::{self, Claim};
use crate::engine::crash::{Crash, Crashes};
use crate::engine::discovery::{self, ContextFile, Discovered};
use crate::engine::finding::{Confidence, Finding, Status};
use crate::engine::near_miss::{did_you_mean, nearest_in_tree};
use crate::engine::plan::{self, Edit, FileSummary, Plan, Purpose, Rules, Steps};
use crate::engine::repo::Repo;
use crate::engine::repo_context::RepoContext;
use crate::engine::source::Source;
use crate::engine::suppressions::{IgnoreComments, IgnoreRule};
use crate::engine::text::count;
use crate::engine::{coverage, lints, loads, skeleton};

/// The search for one false claim's leads may read a whole file or folder, so a file gets so many.
const MOST_SEARCHES: usize = 200;

#[derive(Default)]
pub struct Options<'a> {
    /// Check these files and no others.
    pub files: Vec<String>,
    /// Check these as well as the discovered ones.
    pub extra_files: Vec<String>,
    pub canonical: Option<String>,
    /// Look for missing coverage since this state.
    pub since: Option<&'a dyn Repo>,
    /// Mark what is false now and was not in this state.
    pub base: Option<&'a dyn Repo>,
    pub ignores: Vec<IgnoreRule>,
    /// The fingerprints of edits that a person has turned down.
    pub refused: BTreeSet<String>,
    /// Change at most a fifth of each file.
    pub budget: bool,
    /// The least confidence that fails a check.
    pub fail_on: Confidence,
    /// Report the warnings that are wrong about as often as right, too.
    pub all_warnings: bool,
    /// Spend no time on lints and coverage.
    pub without_advice: bool,
    /// Spend no time on what only helps a reader to mend a claim.
    pub without_hints: bool,
    /// The process ends next, so what was read is not worth the time to free it.
    pub is_last: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{file} is not a file in this repository, or git ignores it{}", did_you_mean(meant.as_deref()))]
    NoSuchFile { file: String, meant: Option<String> },
    #[error(
        "this repository has {file} already, and nothing is overwritten; `acs check` verifies it"
    )]
    HasInstructions { file: String },
    #[error("{file} has {}, so there is no line {line}", count(*lines, "line"))]
    NoSuchLine {
        file: String,
        line: usize,
        lines: usize,
    },
    #[error("{0}")]
    Skipped(String),
    #[error(
        "the context files hold more than the limit of {} MiB of text in all, so none was checked; `acs check --files` checks some of them",
        discovery::MAX_TOTAL_BYTES >> 20
    )]
    TooMuchText {
        /// The change's base is within the limit.
        is_introduced: bool,
    },
}

impl Error {
    fn no_such_file(repo: &dyn Repo, file: &str) -> Self {
        Self::NoSuchFile {
            file: file.to_owned(),
            meant: nearest_in_tree(file, repo.tree()).map(str::to_owned),
        }
    }
}

pub fn check(repo: &dyn Repo, options: &Options) -> Result<Plan, Error> {
    let Discovered {
        files,
        config,
        mut notes,
        mut skipped,
        crashes,
        ..
    } = discover(repo, options)?;
    let context = RepoContext {
        crashes,
        ..RepoContext::new(repo)
    };
    let crashes = &context.crashes;
    let source = claims::source_for(&context, &files);
    let with_advice = !options.without_advice;
    let beside = || {
        let lagging = || crashes.contain_across_files(|| lints::left_behind(repo, &files));
        (
            with_advice.then(lagging),
            claims::check_all(&context, &config),
        )
    };
    let (checked, (lagging, checked_config)) =
        rayon::join(|| check_claims(&context, &source, &files, options), beside);
    let canonical = discovery::canonical(&files, options.canonical.as_deref(), &context.history);
    let so_far = CheckResults {
        context: &context,
        files: &checked,
        canonical,
        since: options.since,
    };

    let base = options
        .base
        .map(|base| comparison::Base::new(&context, base));
    let mut results: Vec<(Finding, Option<Edit>)> = checked
        .iter()
        .chain(&checked_config)
        .filter_map(|own| {
            crashes.contain(own.file.path(), || {
                claim_results(&context, own, base.as_ref(), options.fail_on)
            })
        })
        .flatten()
        .collect();
    if let Some(lagging) = lagging {
        results.extend(advice(&so_far, lagging.unwrap_or_default()));
    }
    let misnamed = crashes.contain_across_files(|| loads::misnamed_rules(repo, &config, &files));
    results.extend(
        misnamed
            .into_iter()
            .flatten()
            .map(|finding| (finding, None)),
    );
    let ignored = drop_ignored(
        &mut results,
        files.iter().chain(&config),
        &options.ignores,
        crashes,
    );
    if !options.without_hints {
        let shown = results.iter_mut().map(|(finding, _)| finding);
        let shown = shown.filter(|it| it.is_false() && (it.introduced || base.is_none()));
        hints::add(
            &context,
            &source,
            [&checked, &checked_config],
            shown.collect(),
            &options.ignores,
        );
    }
    let is_config_named = !options.files.is_empty() && !config.is_empty();
    let has_none = files.is_empty() && !is_config_named && crashes.list().is_empty();
    let skeleton = (has_none && skipped.is_empty()).then(|| skeleton::draft(&context));
    // No agent is sure to read a file that is misnamed or lies outside, so nothing is missed there.
    skipped.retain(|file| repo.exists(file) && discovery::in_right_case(file).is_none());
    let crashes = crashes.list();
    let crashed = |file: &str| crashes.iter().any(|it| it.file.as_deref() == Some(file));

    let order: BTreeMap<&str, usize> = files
        .iter()
        .enumerate()
        .map(|(index, file)| (file.path(), index))
        .collect();
    let position = |file: &str| order.get(file).copied().unwrap_or(usize::MAX);
    results.sort_by_key(|(finding, _)| {
        (
            position(&finding.file),
            finding.file.clone(),
            finding.span.start,
        )
    });
    let is_managed = |finding: &Finding| {
        files
            .get(position(&finding.file))
            .is_some_and(|file| file.managed_by(finding.span.start).is_some())
    };
    let mut edits: Vec<Edit> = results
        .iter_mut()
        .filter(|(finding, _)| !is_managed(finding))
        .filter_map(|(_, edit)| edit.take())
        .filter(|edit| !crashed(&edit.file))
        .collect();
    for own in edits.chunk_by_mut(|a, b| a.file == b.file) {
        if let Some(file) = files.get(position(&own[0].file)) {
            plan::widen_removals(&file.document, own);
        }
    }
    // Corrections come first, so that they get the budget.
    edits.sort_by_key(|edit| edit.purpose as u8);
    let rules = Rules {
        may_write: &|file| order.contains_key(file),
        refused: &options.refused,
        budget: options.budget,
    };

    notes.extend(context.facts.problems());
    notes.extend(crashes.iter().map(Crash::to_string));
    let plan = Plan {
        repository: repo.name().to_owned(),
        canonical: canonical.map(|file| file.path().to_owned()),
        files: files.iter().map(summary).collect(),
        config_files: config.iter().map(|file| file.path().to_owned()).collect(),
        findings: results.into_iter().map(|(finding, _)| finding).collect(),
        changes: plan::admit(repo, edits, &rules),
        ignored,
        notes,
        unread: skipped,
        crashes,
        skeleton,
        compared: options.base.is_some(),
        widenings: Vec::new(),
        history_ran_out: repo.history_ran_out(),
    };
    drop((base, source));
    if options.is_last {
        std::mem::forget((checked, checked_config));
        std::mem::forget((context, files));
    }
    Ok(plan)
}

fn check_claims<'a>(
    context: &RepoContext,
    source: &Source,
    files: &'a [ContextFile],
    options: &Options,
) -> Vec<CheckedFile<'a>> {
    let mut checked = claims::check_all_in(context, source, files);
    if !options.all_warnings {
        (checked.par_iter_mut()).for_each(|it| claims::faint::set_aside(context, it));
    }
    checked
}

fn discover(repo: &dyn Repo, options: &Options) -> Result<Discovered, Error> {
    let mut named = options.files.iter().chain(&options.canonical);
    if let Some(file) = named.find(|file| repo.tree().get(file).is_none()) {
        return Err(Error::no_such_file(repo, file));
    }
    let with_canonical = |files: &[String]| [files, options.canonical.as_slice()].concat();
    let read = |state: &dyn Repo| match options.files.is_empty() {
        true => discovery::discover(state, &with_canonical(&options.extra_files)),
        false => discovery::read_only(state, &with_canonical(&options.files)),
    };
    let found = read(repo);
    if found.has_too_much_text {
        drop(found);
        let is_introduced = (options.base).is_some_and(|base| !read(base).has_too_much_text);
        return Err(Error::TooMuchText { is_introduced });
    }
    Ok(found)
}

fn advice(so_far: &CheckResults, lagging: lints::Lagging) -> Vec<(Finding, Option<Edit>)> {
    let crashes = &so_far.context.crashes;
    // What seems to be missing may stand in the file that crashed.
    let gaps = crashes
        .list()
        .is_empty()
        .then(|| crashes.contain_across_files(|| coverage::run(so_far)));
    let unloaded = crashes.contain_across_files(|| loads::lints(so_far));
    let lints = lints::run(so_far, lagging)
        .into_iter()
        .chain(unloaded.unwrap_or_default());
    lints
        .map(|finding| (finding, None))
        .chain(gaps.flatten().unwrap_or_default())
        .collect()
}

fn claim_results(
    context: &RepoContext,
    checked: &CheckedFile,
    base: Option<&comparison::Base>,
    fail_on: Confidence,
) -> Vec<(Finding, Option<Edit>)> {
    let document = &checked.file.document;
    let steps = LazyCell::new(|| steps(checked));
    let searches = Cell::new(0);
    let describe = |claim: &Claim, finding: &mut Finding| {
        finding.passage = document.passage(&claim.span);
        finding.neighbours = document.neighbours(&claim.span);
        if claim.fix().is_some() || searches.replace(searches.get() + 1) < MOST_SEARCHES {
            claims::leads::add(context, document, claim, finding);
        } else {
            finding.subject = claim.verdict.falsehood().and_then(|it| it.subject.clone());
        }
        finding.steps = steps.of(finding);
    };
    let result = |claim: &Claim| {
        let mut finding = finding(context.repo, checked.file, claim, fail_on)?;
        if finding.is_false() {
            describe(claim, &mut finding);
            let repeats = claim.repeats.iter().zip(&mut finding.repeats);
            repeats.for_each(|(claim, finding)| describe(claim, finding));
        }
        let edit = edit_for(checked.file, claim, &finding);
        Some((finding, edit))
    };
    let mut results: Vec<_> = checked.claims.iter().filter_map(result).collect();
    if let Some(base) = base {
        let false_claims = results
            .iter_mut()
            .map(|(finding, _)| finding)
            .filter(|finding| finding.is_false());
        base.mark_introduced(checked.file, false_claims.collect());
    }
    results
}

fn steps<'a>(checked: &CheckedFile<'a>) -> Steps<'a> {
    let all = checked.claims.iter();
    let all = all.flat_map(|it| once(it).chain(&it.repeats));
    let truths = all.clone().filter(|it| it.verdict.holds());
    let truths = truths.map(|it| (it.span.clone(), it.pattern));
    let falsehoods = all.filter(|it| it.verdict.is_false());
    let falsehoods = falsehoods.map(|it| it.span.clone());
    Steps::new(checked.file, truths.collect(), falsehoods.collect())
}

fn finding(
    repo: &dyn Repo,
    file: &ContextFile,
    claim: &Claim,
    fail_on: Confidence,
) -> Option<Finding> {
    let mut finding = claim.finding(repo, file)?;
    finding.fails_check &= claim.is_certain() || fail_on == Confidence::Likely;
    Some(finding)
}

fn edit_for(file: &ContextFile, claim: &Claim, finding: &Finding) -> Option<Edit> {
    let replace =
        |span, text: &str, summary| Edit::within(&file.document, span, text.to_owned(), summary);
    let edit = match (claim.fix(), &claim.removal) {
        (Some(fix), _) => replace(
            claim.span.clone(),
            fix,
            format!("replace {} with {fix}", finding.claim),
        ),
        (None, Some((lines, rest))) if claim.is_certain() => Edit {
            purpose: Purpose::Removal,
            ..replace(
                lines.clone(),
                rest,
                format!("remove the entry for {}", finding.claim),
            )
        },
        _ => return None,
    };
    Some(edit.identified_by(finding.fingerprint.clone()))
}

/// Returns how many of the dropped findings would have been shown to a reader.
fn drop_ignored<'a>(
    results: &mut Vec<(Finding, Option<Edit>)>,
    files: impl Iterator<Item = &'a ContextFile>,
    rules: &[IgnoreRule],
    crashes: &Crashes,
) -> usize {
    let read =
        |file: &ContextFile| crashes.contain(file.path(), || IgnoreComments::read(&file.document));
    let comments: BTreeMap<&str, Option<IgnoreComments>> =
        files.map(|file| (file.path(), read(file))).collect();
    let is_ignored = |finding: &Finding| {
        // Comments that could not be read may have silenced anything.
        comments.get(finding.file.as_str()).is_some_and(|read| {
            read.as_ref()
                .is_none_or(|comments| comments.matches(finding))
        }) || rules.iter().any(|rule| rule.matches(finding))
    };
    for (finding, _) in results.iter_mut() {
        finding.repeats.retain(|repeat| !is_ignored(repeat));
    }
    let dropped = results.extract_if(.., |(finding, _)| is_ignored(finding));
    dropped
        .filter(|(finding, _)| finding.is_false() || finding.status == Status::Advisory)
        .count()
}

fn summary(file: &ContextFile) -> FileSummary {
    FileSummary {
        path: file.path().to_owned(),
        kind: file.kind,
        bytes: file.document.text.bytes().len(),
        lines: file.document.content().lines().count(),
        aliases: file.aliases.clone(),
    }
}
