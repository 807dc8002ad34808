//! Keeps subagent definitions in step across tools, by comparing each with a canonical form and a baseline.

mod accept;
mod adapters;
mod agent;
mod baseline;
mod body;
mod branches;
mod canonical;
pub(crate) mod classifier;
mod files;
mod grants;
mod hints;
mod layout;
mod markers;
mod native;
mod renames;
mod rivals;
mod settle;
mod setup;
mod status;
mod team;
mod translate;

use std::collections::BTreeSet;

pub use accept::Accept;
pub(crate) use agent::AGENT_FIELDS;
pub use agent::Field;
pub(crate) use canonical::TEAM_FILE;
pub use renames::Rename;
pub(crate) use settle::Direction;
pub(crate) use settle::Step;
pub use setup::Init;
pub(crate) use status::Loss;
pub use status::Status;

use crate::engine::capabilities::SubagentTool;
use crate::engine::error::FileError;
use crate::engine::path;
use crate::engine::plan::{self, Changes, Rules};
use crate::engine::repo::Repo;
use files::Files;
use team::Team;

#[derive(Clone, Debug)]
pub enum Request {
    Init(Init),
    /// Carries every ordinary edit to every copy.
    Sync,
    Accept(Accept),
    /// Carries out to the tools every canonical change that is neither a capability nor a conflict.
    AcceptOrdinary,
    Untrack(SubagentTool),
    Rename(Rename),
    /// Takes a tool from an agent.
    Exclude(String, SubagentTool),
    Include(String, SubagentTool),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// Tools to track besides those that the team names.
    pub targets: Vec<SubagentTool>,
    /// The `created_at` of new files.
    pub now: String,
    /// The fingerprints of edits that a person has turned down.
    pub refused: BTreeSet<String>,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub before: Status,
    pub steps: Vec<Step>,
    pub after: Status,
    /// Baselines come last, so that an interrupted run never records what was not written.
    pub changes: Changes,
    /// The agents that were left alone, because an edit to them was turned down.
    pub refused: BTreeSet<String>,
    pub renamed: Option<Rename>,
    /// The files that still name the renamed agent by its old slug.
    pub mentions: Vec<String>,
    /// The files that lose an edit which git does not have.
    pub overruled: BTreeSet<String>,
    /// The agents and tools that got no copy, since it would have been unrestricted.
    pub withheld: Vec<(String, SubagentTool)>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no {TEAM_FILE}; start with `acs agents init --from FRAMEWORK`")]
    NoTeam,
    #[error(
        "{0} holds no agents that git tracks or would track; name another folder with --source-dir"
    )]
    NoAgents(String),
    #[error(
        "{0} cannot be a source: its path must pass through a folder named agents, agent, subagents or recipes"
    )]
    NotAgentsFolder(String),
    #[error("{TEAM_FILE} exists, and its source is {tool} in {folder}; nothing was changed")]
    OtherSource { tool: SubagentTool, folder: String },
    #[error("there is no agent `{0}`{1}")]
    NoSuchAgent(String, String),
    #[error("`{0}` has no canonical file; `acs agents status` shows how to give it one")]
    NotInTeam(String),
    #[error("a file of `{0}` cannot be read, so nothing was changed; `acs agents status` names it")]
    Unreadable(String),
    #[error("`{0}` cannot be an agent's file name; use letters, digits, `.`, `_` and `-`")]
    BadSlug(String),
    #[error("there is an agent `{0}` already")]
    Taken(String),
    #[error(
        "that would delete the last copy of `{slug}`, so nothing was changed; to retire the agent, run `{command}`"
    )]
    OnlyCopy { slug: String, command: String },
    #[error(
        "{tool} has gained `{new}` and lost `{old}`. If that is one agent, keep its restrictions with `acs agents rename {old} {new}`; if not, first run `acs agents exclude {old} {tool}`"
    )]
    MayBeRename {
        old: String,
        new: String,
        tool: SubagentTool,
    },
    #[error("{tool} is not tracked; add it with `acs agents init --from {home} --to {tool}`")]
    NotTracked {
        tool: SubagentTool,
        home: SubagentTool,
    },
    #[error("{tool} never had the agent `{slug}`, so there is nothing to take from it")]
    NeverHad { tool: SubagentTool, slug: String },
    #[error("{0} cannot be untracked: {1}")]
    StillNeeded(SubagentTool, &'static str),
    #[error(transparent)]
    File(#[from] FileError),
}

pub(crate) fn run(repo: &dyn Repo, request: &Request, options: &Options) -> Result<Outcome, Error> {
    let (outcome, refused) = plan(repo, request, options, BTreeSet::new())?;
    // An agent's edits and its part of the baselines stand or fall together.
    Ok(if refused.is_empty() {
        outcome
    } else {
        plan(repo, request, options, refused)?.0
    })
}

/// Also returns the agents that have a refused edit.
fn plan(
    repo: &dyn Repo,
    request: &Request,
    options: &Options,
    left_alone: BTreeSet<String>,
) -> Result<(Outcome, BTreeSet<String>), Error> {
    let files = Files::new(repo);
    let (mut team, mut steps) = match request {
        Request::Init(init) => setup::init(files, init, options)?,
        _ => (Team::load(files, options)?, Vec::new()),
    };
    let before = team.status();
    if matches!(request, Request::Sync)
        && let Some(files) = team.without_echoes()?
    {
        team = Team::load(files, options)?;
    }
    // What agrees now is recorded first, or the steps below would leave it without a baseline.
    team.advance_baselines();
    let renamed = match request {
        Request::Rename(rename) => Some(rename.clone()),
        Request::Accept(request) => team.rename_meant_by(request)?,
        _ => None,
    };
    match (request, &renamed) {
        (_, Some(rename)) => steps = team.rename(rename)?,
        (Request::Sync, _) => steps = team.sync(&|slug| !left_alone.contains(slug)),
        (Request::AcceptOrdinary, _) => {
            steps = team.settle(Direction::ToTool, &|_, _, result| result.is_ordinary_lag())
        }
        (Request::Accept(request), _) => steps = team.accept(request)?,
        (Request::Exclude(slug, tool), _) => steps = team.set_excluded(slug, *tool, true)?,
        (Request::Include(slug, tool), _) => steps = team.set_excluded(slug, *tool, false)?,
        (Request::Untrack(tool), _) => setup::untrack(&mut team, *tool, options)?,
        (Request::Init(_) | Request::Rename(_), _) => {}
    }
    team.advance_baselines();
    setup::save_baselines(&mut team, options)?;

    let (mut edits, mut records, mut refused) = (Vec::new(), Vec::new(), BTreeSet::new());
    for (edit, slug) in team.files.edits()? {
        refused.extend(
            slug.clone()
                .filter(|_| options.refused.contains(&edit.fingerprint)),
        );
        if slug.is_some() {
            edits.push(edit)
        } else {
            records.push(edit)
        }
    }
    let recorded: Vec<String> = edits.iter().map(|edit| edit.fingerprint.clone()).collect();
    edits.extend(
        records
            .into_iter()
            .map(|edit| edit.recording(recorded.clone())),
    );
    let folders: Vec<&str> = team
        .tools
        .iter()
        .map(|tracked| tracked.folder.as_str())
        .chain([canonical::FOLDER])
        .collect();
    let rules = Rules {
        may_write: &|file| {
            folders
                .iter()
                .any(|folder| path::below(folder, file).is_some())
        },
        refused: &BTreeSet::new(),
        budget: false,
    };
    let mut changes = plan::admit(repo, edits, &rules);
    if let Some(held) = changes.held.first() {
        return Err(FileError::new(
            &held.edit.file,
            format!("it cannot be written: {}", held.reason),
        )
        .into());
    }
    // A file that moves is written before it is deleted.
    changes.writes.sort_by_key(|write| {
        let file = write.path.as_str();
        (is_baseline(file), file == TEAM_FILE, write.after.is_none())
    });
    Ok((
        Outcome {
            before,
            steps,
            after: team.status(),
            changes,
            refused: left_alone,
            mentions: (renamed.as_ref()).map_or(Vec::new(), |rename| team.mentions(&rename.old)),
            renamed,
            overruled: team.overruled,
            withheld: team.withheld,
        },
        refused,
    ))
}

pub(crate) fn is_baseline(file: &str) -> bool {
    path::below(baseline::FOLDER, file).is_some()
}
