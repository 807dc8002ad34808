//! Webhook payloads, reduced to what tells us where to look.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::types::{Id, User, or_default};

/// The events that the App must subscribe to. Those about installations always arrive.
pub const SUBSCRIBED: &[&str] = &[
    "check_run",
    "check_suite",
    "issue_comment",
    "merge_group",
    "pull_request",
    "push",
    "repository",
];

#[derive(Debug, Clone, Deserialize)]
pub struct RepositoryName {
    pub id: u64,
    pub full_name: String,
    pub default_branch: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct InstallationName {
    pub id: u64,
    /// Only in events about the installation itself.
    pub account: Option<Account>,
}

#[derive(Debug, Deserialize)]
pub struct Account {
    /// An enterprise has none.
    pub login: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Push {
    #[serde(rename = "ref")]
    pub reference: String,
    pub after: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub deleted: bool,
}

#[derive(Debug, Deserialize)]
pub struct PullRequest {
    pub pull_request: PullName,
    pub changes: Option<PullChanges>,
}

#[derive(Debug, Deserialize)]
pub struct PullName {
    pub number: u64,
    pub head: Option<PullEnd>,
    pub base: Option<PullEnd>,
}

#[derive(Debug, Deserialize)]
pub struct PullEnd {
    #[serde(rename = "ref")]
    pub branch: Option<String>,
    pub sha: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct PullChanges {
    pub base: Option<IgnoredAny>,
}

#[derive(Debug, Deserialize)]
pub struct IssueComment {
    pub issue: IssueName,
    pub comment: super::types::Comment,
}

#[derive(Debug, Deserialize)]
pub struct IssueName {
    pub number: u64,
    pub pull_request: Option<IgnoredAny>,
}

#[derive(Debug, Deserialize)]
pub struct CheckRun {
    pub check_run: Check,
    pub requested_action: Option<RequestedAction>,
}

#[derive(Debug, Deserialize)]
pub struct CheckSuite {
    pub check_suite: Check,
}

#[derive(Debug, Deserialize)]
pub struct Check {
    pub head_sha: String,
    pub external_id: Option<String>,
    pub app: Option<Id>,
    /// Empty for a pull request from a fork.
    #[serde(default, deserialize_with = "or_default")]
    pub pull_requests: Vec<PullName>,
}

#[derive(Debug, Deserialize)]
pub struct RequestedAction {
    pub identifier: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct MergeGroup {
    pub merge_group: MergeGroupCommits,
}

#[derive(Debug, Deserialize)]
pub struct MergeGroupCommits {
    pub head_sha: String,
    pub head_ref: Option<String>,
    pub base_sha: String,
    pub base_ref: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct InstallationRepositories {
    #[serde(default, deserialize_with = "or_default")]
    pub repositories_added: Vec<RepositoryName>,
    #[serde(default, deserialize_with = "or_default")]
    pub repositories_removed: Vec<RepositoryName>,
}

#[derive(Debug, Deserialize)]
pub struct RepositoryChange {
    pub changes: Option<RepositoryChanges>,
}

#[derive(Debug, Deserialize)]
pub struct RepositoryChanges {
    pub default_branch: Option<IgnoredAny>,
}

#[derive(Debug)]
pub enum EventKind {
    Push(Push),
    PullRequest(PullRequest),
    IssueComment(IssueComment),
    CheckRun(CheckRun),
    CheckSuite(CheckSuite),
    MergeGroup(MergeGroup),
    Repository(RepositoryChange),
    Installation,
    InstallationRepositories(InstallationRepositories),
    /// Not GitHub's: an outside cron asks for a sweep.
    Schedule,
}

/// The fields that all events share.
#[derive(Debug, Deserialize)]
pub struct Envelope {
    #[serde(default, deserialize_with = "or_default")]
    pub action: String,
    pub installation: Option<InstallationName>,
    pub repository: Option<RepositoryName>,
    pub sender: Option<User>,
}

#[derive(Debug)]
pub struct Event {
    pub envelope: Envelope,
    pub kind: EventKind,
}

impl Event {
    /// Returns `None` for an event that we do not handle, provided that it is JSON at all.
    pub fn parse(name: &str, body: &[u8]) -> serde_json::Result<Option<Self>> {
        use serde_json::from_slice;

        let kind = match name {
            "push" => EventKind::Push(from_slice(body)?),
            "pull_request" => EventKind::PullRequest(from_slice(body)?),
            "issue_comment" => EventKind::IssueComment(from_slice(body)?),
            "check_run" => EventKind::CheckRun(from_slice(body)?),
            "check_suite" => EventKind::CheckSuite(from_slice(body)?),
            "merge_group" => EventKind::MergeGroup(from_slice(body)?),
            "repository" => EventKind::Repository(from_slice(body)?),
            "installation" => EventKind::Installation,
            "installation_repositories" => EventKind::InstallationRepositories(from_slice(body)?),
            "schedule" => EventKind::Schedule,
            _ => return from_slice::<IgnoredAny>(body).map(|_| None),
        };
        let envelope: Envelope = from_slice(body)?;
        let missing = match kind {
            EventKind::Schedule => envelope.action.is_empty().then_some("action"),
            EventKind::Installation | EventKind::InstallationRepositories(_) => {
                envelope.installation.is_none().then_some("installation")
            }
            _ => envelope.repository.is_none().then_some("repository"),
        };
        match missing {
            Some(field) => Err(serde::de::Error::missing_field(field)),
            None => Ok(Some(Self { envelope, kind })),
        }
    }
}
