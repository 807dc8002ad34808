//! `.github/acs.yml`: a repository's own, over its owner's.

mod agents;
mod collect;
mod copies;
pub(crate) mod ignore;
mod knowledge;
mod list;
mod parse;
mod patch;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use agents::*;
pub(crate) use collect::*;
pub(crate) use copies::*;
pub(crate) use knowledge::*;
pub use parse::Source;
pub(crate) use patch::*;

use crate::engine::error::FileError;
use crate::engine::finding::Confidence;
use crate::engine::glob::Glob;
use crate::engine::repo::{Repo, Unreadable};
use crate::engine::suppressions::IgnoreRule;
use crate::engine::text::{Text, squeeze};

pub(crate) const CONFIG_PATH: &str = ".github/acs.yml";

/// Settings for agent-context-sync. Every key is optional.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "acs.yml")]
pub struct Config {
    /// More files to check, as globs from the repository's root.
    #[serde(deserialize_with = "list::one_or_many")]
    pub files: Vec<parse::GlobText>,
    /// The file that others are compared with, and that new packages are added to.
    pub canonical: Option<String>,
    /// Findings to leave out.
    #[serde(deserialize_with = "list::one_or_many")]
    pub ignore: Vec<Ignore>,
    /// With `false`, a pull request that breaks a claim gets a neutral check, not a failing one.
    pub enforce: bool,
    /// With `likely`, claims that are only likely to be false fail a check too.
    pub fail_on: Confidence,
    /// Also warn on faint signs, which are wrong about as often as right.
    pub all_warnings: bool,
    /// When to refresh this repository: a cron expression in UTC, or `off`.
    pub schedule: Option<parse::ScheduleText>,
    /// The workflows that the App runs.
    pub workflows: Vec<Workflow>,
    /// The branch that refresh pull requests go to. By default, the default branch.
    pub base_branch: Option<String>,
    /// The title of the pull request that refreshes context files.
    pub title: Option<String>,
    /// The subject of its commit.
    pub commit_message: Option<String>,
    /// Add a `Signed-off-by` line to commits, for the Developer Certificate of Origin.
    pub sign_off: bool,
    /// Labels for new refresh pull requests.
    #[serde(deserialize_with = "list::one_or_many")]
    pub labels: Vec<String>,
    /// Logins, or teams as `org/team`, to ask for a review.
    #[serde(deserialize_with = "list::one_or_many")]
    pub reviewers: Vec<String>,
    /// Open refresh pull requests as drafts.
    pub draft: bool,
    /// Keep an issue with the false claims that have no certain edit.
    pub tracking_issue: bool,
    pub agents: AgentsConfig,
    pub collect: CollectConfig,
    pub copies: CopiesConfig,
    pub knowledge: KnowledgeConfig,
    pub patch: PatchConfig,
    /// The names of the files that these settings came from, weakest first.
    #[serde(skip)]
    pub sources: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Workflow {
    Context,
    Knowledge,
    Patch,
    Agents,
    Collect,
    Copies,
}

/// Leaves out the findings that match every key that is given.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ignore {
    /// Globs for the context files.
    #[serde(deserialize_with = "list::one_or_many")]
    pub files: Vec<parse::GlobText>,
    /// Such as `path`, `version`, `lint` or `lint:length`.
    #[serde(deserialize_with = "list::one_or_many")]
    pub patterns: Vec<parse::PatternName>,
    /// The exact text of claims.
    #[serde(deserialize_with = "list::one_or_many")]
    pub claims: Vec<String>,
    /// Words that the line must hold, where a claim is made on several lines.
    pub near: Option<String>,
    /// Why these findings are left out.
    pub reason: Option<String>,
}

impl Ignore {
    /// Whether it names single findings and says why, as `acs ignore` does. Such an entry can hide
    /// no more than a comment in the file could.
    fn is_dismissal(&self) -> bool {
        let is_named = !(self.files.is_empty() || self.claims.is_empty());
        is_named && self.reason.is_some()
    }
}

impl Default for Config {
    fn default() -> Self {
        use Workflow::{Agents, Collect, Context, Copies, Knowledge, Patch};
        Self {
            files: Vec::new(),
            canonical: None,
            ignore: Vec::new(),
            enforce: true,
            fail_on: Confidence::Certain,
            all_warnings: false,
            schedule: None,
            workflows: vec![Context, Knowledge, Patch, Agents, Collect, Copies],
            base_branch: None,
            title: None,
            commit_message: None,
            sign_off: false,
            labels: Vec::new(),
            reviewers: Vec::new(),
            draft: false,
            tracking_issue: true,
            agents: AgentsConfig::default(),
            collect: CollectConfig::default(),
            copies: CopiesConfig::default(),
            knowledge: KnowledgeConfig::default(),
            patch: PatchConfig::default(),
            sources: Vec::new(),
        }
    }
}

impl Config {
    /// A key that the repository sets replaces the owner's whole value for it.
    pub fn load(repo: &dyn Repo, owner: Option<Source>) -> Result<Self, FileError> {
        let own = own_text(repo)?.map(|text| Source {
            name: CONFIG_PATH.to_owned(),
            text: text.into_string(),
        });
        Self::from_sources(owner.into_iter().chain(own).collect())
    }

    /// This config, which judges a change, with the findings that the change dismisses.
    pub(crate) fn with_dismissals_of(&self, head: &dyn Repo) -> Self {
        let own = Self::load(head, None).map_or(Vec::new(), |own| own.ignore);
        let mut config = self.clone();
        let is_new = |entry: &Ignore| entry.is_dismissal() && !self.ignore.contains(entry);
        config.ignore.extend(own.into_iter().filter(is_new));
        config
    }

    /// This config, with more entries.
    pub(crate) fn ignoring(&self, entries: &[Ignore]) -> Self {
        let mut config = self.clone();
        config.ignore.extend_from_slice(entries);
        config
    }

    /// Whether it has this entry, for whatever reason.
    pub(crate) fn holds(&self, entry: &Ignore) -> bool {
        let unexplained = |entry: &Ignore| Ignore {
            reason: None,
            ..entry.clone()
        };
        let entry = unexplained(entry);
        self.ignore.iter().any(|own| unexplained(own) == entry)
    }

    pub(crate) fn json_schema() -> serde_json::Value {
        schemars::schema_for!(Config).to_value()
    }

    pub fn runs(&self, workflow: Workflow) -> bool {
        self.workflows.contains(&workflow)
    }

    pub(crate) fn ignore_rules(&self) -> Vec<IgnoreRule> {
        let rule = |ignore: &Ignore| IgnoreRule {
            files: globs(&ignore.files),
            patterns: ignore.patterns.iter().map(|name| name.0.clone()).collect(),
            claims: ignore.claims.clone(),
            reason: ignore.reason.clone(),
            near: ignore.near.as_deref().map(squeeze),
        };
        // An entry whose values are commented out must not silence everything.
        let says_something = |ignore: &&Ignore| {
            !(ignore.files.is_empty() && ignore.patterns.is_empty() && ignore.claims.is_empty())
        };
        self.ignore
            .iter()
            .filter(says_something)
            .map(rule)
            .collect()
    }

    /// The files that `files` selects.
    pub(crate) fn extra_files(&self, repo: &dyn Repo) -> Vec<String> {
        let globs = globs(&self.files);
        globs
            .iter()
            .flat_map(|glob| glob.files(repo.tree(), ""))
            .map(|entry| entry.path.clone())
            .collect()
    }
}

fn own_text(repo: &dyn Repo) -> Result<Option<Text>, FileError> {
    match repo.text(CONFIG_PATH) {
        Ok(text) => Ok(Some(text)),
        Err(Unreadable::Missing) => Ok(None),
        Err(cause) => Err(FileError::new(
            CONFIG_PATH,
            format!("it cannot be read: {cause}"),
        )),
    }
}

fn globs(texts: &[parse::GlobText]) -> Vec<Glob> {
    texts
        .iter()
        .filter_map(|text| Glob::new(text.0.trim_end_matches('/')).ok())
        .collect()
}
