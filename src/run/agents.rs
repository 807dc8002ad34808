//! Runs a request about subagents under a repository's config.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::config::Config;
use crate::engine::repo::Repo;
use crate::workflows::agents::{self, Error, Options, Outcome, Request};

/// `refused` holds the fingerprints of edits that a person has turned down.
pub fn plan(
    repo: &dyn Repo,
    config: &Config,
    request: &Request,
    now: Timestamp,
    refused: BTreeSet<String>,
) -> Result<Outcome, Error> {
    let options = Options {
        targets: config.agents.targets.clone(),
        now: now.strftime("%Y-%m-%dT%H:%M:%S+00:00").to_string(),
        refused,
    };
    agents::run(repo, request, &options)
}
