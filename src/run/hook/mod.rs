//! Follows a coding agent's session, and finds what the agent itself has made false.

mod session;

use std::collections::BTreeSet;

use anyhow::Context;

use super::Request;
use super::context::options;
use crate::config::Config;
use crate::engine::finding::{Finding, Proof, fingerprint};
use crate::engine::plan::Plan;
use crate::engine::repo::{Entry, ObjectId, Repo};
use crate::git::Git;
use crate::report::hook as words;
use crate::workflows::context::{self, Options};
use session::{Memory, Session};

/// With more files whose time has changed, checking is quicker than comparing them.
const MAX_HASHED: usize = 2_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    /// A session starts, or its context was compacted, which may happen in the middle of a turn.
    Start { is_compaction: bool },
    /// The person has sent a prompt.
    Prompt,
    /// The agent stops. It may not be held if it was held before in this turn, or was interrupted.
    Stop { may_hold: bool },
}

/// What to tell the agent at this moment of the session `id`, if anything.
pub(crate) fn answer(git: &Git, id: &str, moment: Moment) -> anyhow::Result<Option<String>> {
    let folder = git.private_dir().context("git's own folder is unknown")?;
    let cannot_keep = || format!("cannot keep the session's notes in {}", folder.display());
    let mut session = Session::open(&folder, id).with_context(cannot_keep)?;
    let (memory, message) = match (moment, session.memory.take()) {
        (Moment::Start { is_compaction }, memory) => {
            let kept = memory.filter(|_| is_compaction);
            let memory = kept.map_or_else(|| baseline(git, false), Ok)?;
            // The whole check may outlast the tool's patience, and the baseline must not go with it.
            session.save(&memory).with_context(cannot_keep)?;
            session.forget_old_ones();
            drop(session);
            let view = git.work_tree()?;
            view.read_ahead();
            return Ok(words::at_start(&check(&view, None, false)?));
        }
        // The last turn never came to its end, so its work is still the agent's.
        (Moment::Prompt, Some(memory)) if memory.is_working => return Ok(None),
        (Moment::Prompt, _) => (baseline(git, true)?, None),
        (Moment::Stop { .. }, _) if git.is_merging() => return Ok(None),
        (Moment::Stop { may_hold }, memory) => stop(git, memory, may_hold)?,
    };
    // Saved first: an agent is only held if it is sure not to be held again for the same claims.
    session.save(&memory).with_context(cannot_keep)?;
    Ok(message)
}

/// Notes what the person's own uncommitted work has made false.
fn baseline(git: &Git, is_working: bool) -> anyhow::Result<Memory> {
    let head = git.resolve("HEAD").ok();
    Ok(Memory {
        base: head.map(|id| id.to_string()),
        known: keys(&introduced(git, head, false)?),
        is_working,
    })
}

fn stop(
    git: &Git,
    memory: Option<Memory>,
    may_hold: bool,
) -> anyhow::Result<(Memory, Option<String>)> {
    let head = git.resolve("HEAD").ok();
    let base = match memory.as_ref().map(|memory| memory.base.as_deref()) {
        Some(None) => git.start_of_own_work(None),
        Some(Some(base)) => {
            (git.resolve(base).ok()).map_or(head, |id| git.start_of_own_work(Some(id)))
        }
        None => head,
    };
    let known = memory.map(|memory| memory.known).unwrap_or_default();
    let findings = introduced(git, base, may_hold)?;
    let is_news = |finding: &&Finding| is_worth_a_turn(finding) && !known.contains(&key(finding));
    let news: Vec<&Finding> = findings.iter().filter(is_news).collect();
    let base = base.map(|id| id.to_string());
    if !news.is_empty() && !may_hold {
        // They are told at the end of the next turn.
        let memory = Memory {
            base,
            known,
            is_working: true,
        };
        return Ok((memory, None));
    }
    let memory = Memory {
        base: head.map(|id| id.to_string()),
        known: keys(&findings),
        is_working: false,
    };
    Ok((memory, words::at_stop(news, base.as_deref())))
}

/// Generated text fails no check, and a guess from absence alone is wrong too often to hold an agent.
fn is_worth_a_turn(finding: &Finding) -> bool {
    finding.managed_by.is_none() && !(finding.is_likely() && finding.proof == Some(Proof::Absence))
}

/// The claims that are false in the work tree and were not at `base`.
fn introduced(git: &Git, base: Option<ObjectId>, with_hints: bool) -> anyhow::Result<Vec<Finding>> {
    let base = git.snapshot(base)?;
    let view = git.work_tree()?.into_change_from(&base);
    if is_unchanged(&view) {
        return Ok(Vec::new());
    }
    let mut findings = check(&view, Some(&base), with_hints)?.findings;
    findings.retain(|finding| finding.introduced && finding.is_false());
    Ok(findings)
}

/// Whether a change is surely empty, as in a turn that only answers a question.
fn is_unchanged(change: &dyn Repo) -> bool {
    let is_same = |old: &Entry| change.id_at(0, &old.path) == old.id;
    let are_same = |touched: Vec<Entry>| touched.len() <= MAX_HASHED && touched.iter().all(is_same);
    change.changes(0).is_some_and(<[_]>::is_empty) && change.outdated(1).is_some_and(are_same)
}

/// Unlike a pull request, a work tree is judged by its own config, so a dismissal holds at once.
fn check(repo: &dyn Repo, base: Option<&dyn Repo>, with_hints: bool) -> anyhow::Result<Plan> {
    let options = Options {
        base,
        without_advice: true,
        without_hints: !with_hints,
        ..options(repo, &Config::load(repo, None)?, &Request::default())
    };
    Ok(context::check(repo, &options)?)
}

/// Unlike a finding's fingerprint, it stays the same when the replacement changes.
fn key(finding: &Finding) -> String {
    fingerprint(&[&finding.file, &finding.pattern.to_string(), &finding.claim])
}

fn keys(findings: &[Finding]) -> BTreeSet<String> {
    findings.iter().map(key).collect()
}
