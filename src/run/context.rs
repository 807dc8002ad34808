//! Runs the main job on a commit, a change or a checkout.

use std::collections::{BTreeMap, BTreeSet};

use super::Error;
use crate::config::{CONFIG_PATH, Config};
use crate::engine::capabilities::review;
use crate::engine::finding::Confidence;
use crate::engine::loads;
use crate::engine::near_miss::{did_you_mean, nearest};
use crate::engine::plan::Plan;
use crate::engine::repo::{Overlay, Repo};
use crate::git::{Git, View};
use crate::report::advice;
use crate::workflows::context::explain::Explanation;
use crate::workflows::context::{self, Options};

/// What the caller asks for, beyond the config. Paths start at the repository's root.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Check these files and no others.
    pub files: Vec<String>,
    pub canonical: Option<String>,
    /// The fingerprints of edits that a person has turned down.
    pub refused: BTreeSet<String>,
    /// Change at most a fifth of each file, as a refresh pull request does.
    pub budget: bool,
    /// Also find what a change lets a subagent, a skill or agent config do that it could not.
    pub widenings: bool,
    /// The result will not be shown to someone who mends it by hand.
    pub without_hints: bool,
    /// By path: bytes to read in place of a file's own.
    pub unsaved: BTreeMap<String, Option<Vec<u8>>>,
}

/// Which state of a local repository to check.
#[derive(Clone, Debug, Default)]
pub struct Target {
    /// A commit, in place of the work tree.
    pub rev: Option<String>,
    /// Mark what is introduced since the merge base with this.
    pub base: Option<String>,
    /// The index, and what it introduces.
    pub staged: bool,
    /// Look for missing coverage since this commit.
    pub since: Option<String>,
    /// The least confidence that fails the check, in place of the config's.
    pub fail_on: Option<Confidence>,
    /// The process ends after this check, so nothing need be freed.
    pub is_last: bool,
}

/// Checks a local repository under its own config.
pub fn check(git: &Git, target: &Target, request: &Request) -> Result<Plan, Error> {
    at_target(git, target, request, |repo, config, options| {
        let mut plan = judge(repo, config, options, target)?;
        if let Some(base) = options.base.filter(|_| request.widenings) {
            plan.widenings = review::widenings(base, repo);
        }
        Ok(plan)
    })
}

pub(super) fn judge(
    repo: &dyn Repo,
    config: &Config,
    options: &Options,
    target: &Target,
) -> Result<Plan, Error> {
    let mut plan = context::check(repo, options)?;
    let misnamed = CONFIG_PATH.replace(".yml", ".yaml");
    if repo.tree().contains(&misnamed) {
        plan.notes
            .push(format!("{misnamed} is not read; name it {CONFIG_PATH}"));
    }
    // Not an error, since the config may be written for a later release too.
    let lints = advice::names();
    let named = options.ignores.iter().flat_map(|rule| &rule.patterns);
    for name in named.filter(|name| name.starts_with("lint:") && !lints.contains(name)) {
        let hint = did_you_mean(nearest(name, lints.iter().map(String::as_str)));
        plan.notes.push(format!(
            "{CONFIG_PATH} ignores `{name}`, which is no lint{hint}"
        ));
    }
    if target.base.is_some() && !config.enforce {
        plan.findings
            .iter_mut()
            .for_each(|finding| finding.fails_check = false);
    }
    Ok(plan)
}

/// The candidates behind what `check` reports for the same target.
pub fn explain_all(git: &Git, target: &Target) -> Result<Vec<Explanation>, Error> {
    at_target(git, target, &Request::default(), |view, _, options| {
        Ok(context::explain::explain_all(view, options)?)
    })
}

/// Runs `work` on the state that `target` names, under the config that judges it.
pub(super) fn at_target<T>(
    git: &Git,
    target: &Target,
    request: &Request,
    work: impl FnOnce(&dyn Repo, &Config, &Options) -> Result<T, Error>,
) -> Result<T, Error> {
    let mut view = if target.staged {
        git.staged()?
    } else if target.base.is_some() {
        git.view(target.rev.as_deref())?
    } else {
        git.view_reading_ahead(target.rev.as_deref())?
    };
    let base = match &target.base {
        Some(base) => Some(git.snapshot(Some(
            git.merge_base(base, target.rev.as_deref().unwrap_or("HEAD"))?,
        ))?),
        None if target.staged => Some(git.snapshot(git.resolve("HEAD").ok())?),
        None => None,
    };
    if let Some(base) = &base {
        view = view.into_change_from(base);
    }
    let overlay =
        (!request.unsaved.is_empty()).then(|| Overlay::new(&view, request.unsaved.clone()));
    let repo = overlay
        .as_ref()
        .map_or(&view as &dyn Repo, |overlay| overlay);
    let since = target
        .since
        .as_deref()
        .map(|since| git.snapshot(Some(git.resolve(since)?)))
        .transpose()?;
    // A pull request is judged by its base's config, unless that is the broken file which it fixes.
    let of_base = base
        .as_ref()
        .filter(|_| target.base.is_some())
        .and_then(|base| Config::load(base, None).ok());
    let config = match of_base {
        Some(config) => config.with_dismissals_of(repo),
        None => Config::load(repo, None)?,
    };
    let options = Options {
        base: base.as_ref().map(|base| base as &dyn Repo),
        since: since.as_ref().map(|since| since as &dyn Repo),
        fail_on: target.fail_on.unwrap_or(config.fail_on),
        is_last: target.is_last,
        ..options(repo, &config, request)
    };
    let result = work(repo, &config, &options);
    drop(overlay);
    if target.is_last {
        std::mem::forget(view);
    }
    result
}

/// Checks one state, with as much history as it has.
pub fn check_view(repo: &dyn Repo, config: &Config, request: &Request) -> Result<Plan, Error> {
    Ok(context::check(repo, &options(repo, config, request))?)
}

/// Checks `head`, a view of the change from `base`, their merge base, and marks what it introduces.
pub(crate) fn check_change(head: &View, base: &View, config: &Config) -> Result<Plan, Error> {
    let mut options = options(head, config, &Request::default());
    options.base = Some(base);
    Ok(context::check(head, &options)?)
}

/// Explains one line of a state under the config that judges it.
pub(crate) fn explain_under(
    view: &View,
    config: &Config,
    file: &str,
    line: usize,
) -> Result<Explanation, Error> {
    let options = options(view, config, &Request::default());
    Ok(context::explain::explain(view, file, line, &options)?)
}

pub(crate) fn explain(
    git: &Git,
    target: &Target,
    file: &str,
    line: usize,
) -> Result<Explanation, Error> {
    at_target(git, target, &Request::default(), |repo, config, options| {
        let mut explanation = context::explain::explain(repo, file, line, options)?;
        let findings = explanation
            .candidates
            .iter_mut()
            .flat_map(|it| &mut it.finding);
        findings.for_each(|it| it.fails_check &= target.base.is_none() || config.enforce);
        Ok(explanation)
    })
}

pub(super) fn options<'a>(repo: &dyn Repo, config: &Config, request: &Request) -> Options<'a> {
    // An owner's config may name a canonical file that only some repositories have.
    let configured = config
        .canonical
        .clone()
        .filter(|file| request.files.is_empty() && repo.tree().get(file).is_some());
    Options {
        files: request.files.clone(),
        extra_files: [config.extra_files(repo), loads::configured_files(repo)].concat(),
        canonical: request.canonical.clone().or(configured),
        ignores: config.ignore_rules(),
        refused: request.refused.clone(),
        budget: request.budget,
        fail_on: config.fail_on,
        all_warnings: config.all_warnings,
        without_advice: false,
        without_hints: request.without_hints,
        is_last: false,
        since: None,
        base: None,
    }
}
