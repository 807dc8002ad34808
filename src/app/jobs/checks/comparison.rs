//! Judges a change: a pull request or a merge group against its base.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{config_annotation, turned_off};
use crate::app::failure::{Failure, Result};
use crate::app::repository_job::{Checkout, OwnerLayer, RepositoryJob, Revision};
use crate::app::workflows::{agents, copies};
use crate::config::{CONFIG_PATH, Config, Ignore, Workflow};
use crate::delivery::check::{Annotation, Check, Conclusion};
use crate::delivery::findings::{self, Audience, Venue};
use crate::delivery::review::LineComment;
use crate::engine::error::FileError;
use crate::engine::finding::Finding;
use crate::engine::plan::{Changes, Plan};
use crate::engine::repo::Repo;
use crate::github::{self, types::Pull};
use crate::report::escape;
use crate::run::{self, Request, change};

pub(crate) type Configured<T> = Result<T, FileError>;

/// A change, judged by its base's config.
pub(crate) struct Comparison {
    pub plan: Plan,
    /// The edits for what the change introduces.
    pub own_edits: Changes,
    /// With all that has been dismissed for this change.
    pub config: Config,
    pub audience: Audience,
    pub head: Revision,
    /// The merge base. `None` where nothing had to be read.
    pub fork_point: Option<Revision>,
    /// Warnings from other workflows, and about a config that the change breaks.
    warnings: Vec<Annotation>,
}

/// All that is said of a change.
pub(super) struct Texts {
    pub check: Check,
    pub comments: Comments,
}

pub(super) struct Comments {
    pub on_lines: Vec<LineComment>,
    pub on_pull: Option<String>,
    /// Every context file was checked, so an earlier comment that is not among these is outdated.
    pub are_all: bool,
}

pub(super) struct Change {
    pub head: Revision,
    pub base: Revision,
    pub merge_base: Option<String>,
    pub venue: Venue,
    /// What `/acs ignore` has dismissed.
    pub ignored: Vec<Ignore>,
}

async fn shared(job: &RepositoryJob, one: &str, other: &str) -> Result<Option<String>> {
    match job.client().merge_base(one, other).await {
        Err(error @ github::Error::RateLimited { .. }) => Err(error.into()),
        // A comparison of very many commits times out; git can still find the answer.
        found => Ok(found.ok().flatten()),
    }
}

/// `head` is the pull request's, or a newer commit of its branch.
pub(crate) async fn compare_pull(
    job: &RepositoryJob,
    pull: &Pull,
    head: Revision,
    ignored: Vec<Ignore>,
) -> Result<Configured<Comparison>> {
    let base_and_fork_point = async {
        // The pull request's own `base.sha` is neither the base's tip nor the merge base.
        let base = job.branch(&pull.base.branch).await?;
        let base = base.unwrap_or_else(|| Revision::on_branch(&pull.base.branch, &pull.base.sha));
        let merge_base = shared(job, &base.commit, &head.commit).await?;
        // A tip from before the last push would lay that push at the pull request's door.
        if merge_base.as_ref() == Some(&base.commit)
            && base.commit != pull.base.sha
            && let Some(wait) = Failure::lagging(&job.leased)
            && shared(job, &base.commit, &pull.base.sha).await? == merge_base
        {
            return Err(wait);
        }
        Ok((base, merge_base))
    };
    let (owner, (base, merge_base)) = tokio::try_join!(job.owner_layer(), base_and_fork_point)?;
    let venue = match pull.comes_from(job.publisher.repository.id) {
        true => Venue::Pull,
        false => Venue::Fork,
    };
    let change = Change {
        head,
        base,
        merge_base,
        venue,
        ignored,
    };
    let mut compared = compare(job, owner, change).await?;
    if let Ok(comparison) = &mut compared {
        match comparison.name_commits(job, pull.number).await {
            Err(limited @ Failure::RateLimited { .. }) => return Err(limited),
            // Or the next event for this head would find other words, and post a second run.
            Err(passing @ Failure::Retry(_)) if !job.is_last_attempt() => return Err(passing),
            // The verdict stands without them.
            Err(error) => tracing::info!(%error, "cannot name the commits"),
            Ok(()) => {}
        }
    }
    Ok(compared)
}

pub(super) async fn compare(
    job: &RepositoryJob,
    owner: OwnerLayer,
    change: Change,
) -> Result<Configured<Comparison>> {
    let Change {
        head,
        base,
        merge_base,
        venue,
        ignored,
    } = change;
    let mut audience = Audience {
        venue,
        links: job.publisher.links(&head.commit),
        ..Audience::default()
    };
    if let Some(config) = job.lacks_context(&head.commit, &owner).await? {
        return Ok(Ok(Comparison {
            plan: Plan::default(),
            own_edits: Changes::default(),
            config,
            audience,
            head,
            fork_point: None,
            warnings: Vec::new(),
        }));
    }
    let is_enforced = Arc::new(AtomicBool::new(false));
    let learnt = is_enforced.clone();
    let work = move |checkout: &Checkout| {
        let fork_point = Revision {
            commit: merge_base.map_or_else(|| checkout.merge_base(&base, &head), Ok)?,
            reference: head.reference.clone(),
        };
        let at_base = checkout.snapshot(&base)?;
        let base_config = owner.under(&at_base);
        learnt.store(base_config.as_ref().is_ok_and(enforces), Relaxed);
        audience.has_own_config = base_config.is_err();
        audience.has_config = has_config(&at_base);
        let before = match fork_point.commit == base.commit {
            true => at_base,
            false => checkout.snapshot(&fork_point)?,
        };
        let after = checkout.snapshot(&head)?;
        audience.has_config |= has_config(&after);
        let (config, mut warnings) = match (base_config, owner.under(&after)) {
            (Ok(config), Err(error)) if owner.under(&before).is_ok() => {
                (config, Vec::from_iter(config_annotation(&error)))
            }
            // A broken config cannot judge the change that fixes it.
            (Ok(config), _) | (Err(_), Ok(config)) => (config, Vec::new()),
            (Err(_), Err(error)) => return Ok(Err(error)),
        };
        let mut config = config.ignoring(&ignored);
        // Only somebody with write access can have pushed anywhere but to a fork.
        if venue != Venue::Fork {
            config = config.with_dismissals_of(&after);
        }
        if config.runs(Workflow::Agents) {
            warnings.extend(agents::annotations(&after, &before));
        }
        let after = after.into_change_from(&before);
        let plan = match config.runs(Workflow::Context) {
            true => run::check_change(&after, &before, &config)?,
            false => Plan::default(),
        };
        warnings.extend(copies::annotations(&plan));
        Ok(Ok(Comparison {
            own_edits: change::own_edits(&after, &plan),
            plan,
            config,
            audience,
            head,
            fork_point: Some(fork_point),
            warnings,
        }))
    };
    let compared = job.in_clone(work).await;
    compared.map_err(|failure| blame(job, failure, is_enforced.load(Relaxed)))
}

/// Only where the default branch has been checked within the bounds is the change to blame for passing one.
fn blame(job: &RepositoryJob, failure: Failure, is_enforced: bool) -> Failure {
    let has_been_checked = job.record(|record| record.commit.is_some());
    match (failure, is_enforced) {
        (Failure::PastBound(cause), true) if has_been_checked => Failure::ChangePastBound(cause),
        (Failure::ChangePastBound(cause), false) => Failure::PastBound(cause),
        (other, _) => other,
    }
}

fn enforces(config: &Config) -> bool {
    config.enforce && config.runs(Workflow::Context)
}

fn has_config(state: &dyn Repo) -> bool {
    state.exists(CONFIG_PATH)
}

impl Comparison {
    /// Two trees cannot show which commit broke a claim, so this reads those of the pull request.
    async fn name_commits(&mut self, job: &RepositoryJob, pull: u64) -> Result<()> {
        let is_unnamed = |finding: &Finding| finding.introduced && finding.commit.is_none();
        // It checks everything once more, which a heavy job cannot afford.
        if job.meter.is_heavy() || !self.plan.false_claims().any(is_unnamed) {
            return Ok(());
        }
        let commits = match job.client().pull_commits(pull).await {
            Err(error) if error.is_denial() => return Ok(()),
            listed => listed?,
        };
        let commits: Vec<String> = commits.into_iter().map(|commit| commit.sha).collect();
        // The merge base, and a commit of ours that GitHub does not list yet.
        let depth = commits.len() + 2;
        let (head, config) = (self.head.clone(), self.config.clone());
        let mut plan = self.plan.clone();
        let named = job.in_clone(move |checkout| {
            let view = checkout.with_depth(&head, depth)?;
            let past = run::check_view(&view, &config, &Request::default())?;
            change::name_commits(&view, &mut plan, &past, &commits);
            Ok(plan)
        });
        self.plan = named.await?;
        Ok(())
    }

    /// Its plan, with all the older drift that history proves.
    pub(crate) async fn with_older_drift(&self, job: &RepositoryJob) -> Result<Plan> {
        if self.fork_point.is_none() || !self.config.runs(Workflow::Context) {
            return Ok(self.plan.clone());
        }
        let (head, config, own) = (self.head.clone(), self.config.clone(), self.plan.clone());
        let whole = job.in_clone(move |checkout| {
            checkout.with_history(&head, |view| {
                let past = run::check_view(view, &config, &Request::default())?;
                Ok(change::with_older_drift(view, &own, past))
            })
        });
        whole.await
    }

    /// Wording very many findings takes long, so that too is done within the job's bounds.
    pub(super) async fn texts(self, job: &RepositoryJob) -> Result<Texts> {
        let is_enforced = enforces(&self.config);
        let worded = job.meter.run(move |_| {
            let (plan, audience) = (&self.plan, &self.audience);
            let comments = Comments {
                on_lines: findings::line_comments(plan, audience),
                on_pull: findings::pull_comment(plan, &self.own_edits, &self.config, audience),
                are_all: plan.has_read_all(),
            };
            let check = self.check();
            Ok(Texts { check, comments })
        });
        (worded.await).map_err(|failure| blame(job, failure, is_enforced))
    }

    fn check(&self) -> Check {
        let mut check = match self.config.runs(Workflow::Context) {
            true => findings::change_check(&self.plan, &self.config, &self.audience),
            false => turned_off(&self.config),
        };
        let breaks_config = self.warnings.iter().any(|it| it.path == CONFIG_PATH);
        if breaks_config && check.conclusion == Conclusion::Success {
            check.conclusion = Conclusion::Neutral;
            check.title = "This change breaks the config".to_owned();
        }
        let paragraph = |warning: &Annotation| {
            let place = self.audience.links.line(&warning.path, warning.line);
            format!("Warning: {place}: {}\n\n", escape::prose(&warning.message))
        };
        let warnings: String = self.warnings.iter().map(paragraph).collect();
        // The first screen of a red check is for what makes it red.
        check.summary = match check.conclusion {
            Conclusion::Failure if !warnings.is_empty() => format!("{}\n{warnings}", check.summary),
            _ => warnings + &check.summary,
        };
        check.annotations.extend(self.warnings.iter().cloned());
        check
    }
}
