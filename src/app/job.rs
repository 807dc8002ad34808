//! The work that can be queued. This is a stored format: add variants and optional fields only.

use serde::{Deserialize, Serialize};

use super::command::Command;
use crate::github::types::Repository;
use crate::store::{JobRow, NewJob, Urgency};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "job", rename_all = "kebab-case")]
pub(crate) enum Job {
    Sweep,
    SweepInstallation {
        installation: u64,
        /// Events were withheld, so a repository may have changed although no branch has moved.
        #[serde(default)]
        afresh: bool,
        /// The account's name, for the queue's page.
        owner: Option<String>,
    },
    Uninstall {
        installation: u64,
    },
    Redeliver,
    Repository {
        target: Target,
        task: Task,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Target {
    pub installation: u64,
    pub id: u64,
    /// The name when the job was queued.
    pub full_name: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "task", rename_all = "kebab-case")]
pub(crate) enum Task {
    /// `pushed` is the commit that the event named.
    CheckDefaultBranch {
        pushed: Option<String>,
    },
    CheckPull {
        number: u64,
        announced: Option<Announced>,
    },
    CheckMergeGroup(MergeGroup),
    Rerun(Rerun),
    Command(CommandRequest),
    /// `listed` is the repository as the installation's sweep saw it.
    Sweep {
        listed: Option<Box<Listed>>,
    },
    /// A tick of the repository's own schedule.
    Tick {
        time: i64,
    },
    Rename,
    /// The repository was archived or deleted, or left the installation.
    Leave,
}

/// What an event said that a pull request now is. GitHub's API may show that only later.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Announced {
    Head(String),
    Base(String),
    Open,
    Closed,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct MergeGroup {
    pub head: String,
    pub head_ref: Option<String>,
    pub base: String,
    pub base_ref: Option<String>,
}

/// `external_id` says what a single run had checked. For a suite, `pulls` is a hint.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Rerun {
    pub commit: String,
    pub external_id: Option<String>,
    pub pulls: Vec<u64>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Listed {
    pub repository: Repository,
    /// A digest of the owner's config, read once for the whole installation.
    pub owner_config: String,
}

/// A command from a comment, or from the Fix button, which has no comment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CommandRequest {
    pub command: Command,
    /// Later commands of the comment that share its commit and its reply.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub more: Vec<Command>,
    /// How many commands of the comment are past the limit, which this reply is to say.
    #[serde(default)]
    pub left_out: usize,
    pub author: String,
    pub issue: u64,
    pub on_pull: bool,
    pub comment: Option<u64>,
    /// The same for every delivery of this request, and marks its reply.
    pub key: String,
}

impl Task {
    /// `None` for a job that is about no one repository, or that only a newer release can read.
    pub(crate) fn of(row: &JobRow) -> Option<Self> {
        match serde_json::from_str(&row.payload).ok()? {
            Job::Repository { task, .. } => Some(task),
            _ => None,
        }
    }

    /// Whether it is one of those that give the dashboard its figures.
    pub(crate) fn reads_branch(&self) -> bool {
        matches!(
            self,
            Self::CheckDefaultBranch { .. } | Self::Sweep { .. } | Self::Tick { .. }
        )
    }
}

impl CommandRequest {
    pub(crate) fn commands(&self) -> impl Iterator<Item = &Command> {
        std::iter::once(&self.command).chain(&self.more)
    }
}

impl Job {
    pub(crate) fn in_repository(installation: u64, id: u64, full_name: &str, task: Task) -> Self {
        let target = Target {
            installation,
            id,
            full_name: full_name.to_owned(),
        };
        Self::Repository { target, task }
    }

    pub(crate) fn installation(&self) -> u64 {
        match self {
            Self::Sweep | Self::Redeliver => 0,
            Self::SweepInstallation { installation, .. } | Self::Uninstall { installation } => {
                *installation
            }
            Self::Repository { target, .. } => target.installation,
        }
    }

    /// Whether its work is still wanted hours later. A command may not be, and a merge group is gone.
    pub(crate) fn keeps(&self) -> bool {
        !matches!(
            self,
            Self::Repository {
                task: Task::Command(_) | Task::CheckMergeGroup(_),
                ..
            }
        )
    }

    pub(crate) fn target(&self) -> Option<&Target> {
        match self {
            Self::Repository { target, .. } => Some(target),
            _ => None,
        }
    }

    /// Its name, its urgency, and what tells it from other jobs of that name.
    fn traits(&self) -> (&'static str, Urgency, String) {
        use Urgency::{Background, Interactive, Normal};

        let none = String::new();
        match self {
            Self::Sweep => ("sweep", Normal, none),
            Self::SweepInstallation { afresh, .. } => {
                ("sweep-installation", Normal, afresh.to_string())
            }
            Self::Uninstall { .. } => ("uninstall", Normal, none),
            Self::Redeliver => ("redeliver", Normal, none),
            Self::Repository { task, .. } => match task {
                Task::CheckDefaultBranch { pushed } => {
                    ("check-branch", Normal, pushed.clone().unwrap_or_default())
                }
                Task::CheckPull { number, announced } => {
                    let state = announced.as_ref().map_or(none, |it| format!("/{it:?}"));
                    ("check-pull", Interactive, format!("{number}{state}"))
                }
                Task::CheckMergeGroup(group) => {
                    ("check-merge-group", Interactive, group.head.clone())
                }
                Task::Rerun(rerun) => {
                    let run = rerun.external_id.as_deref().unwrap_or("");
                    ("rerun", Interactive, format!("{}/{run}", rerun.commit))
                }
                Task::Command(request) => ("command", Interactive, request.key.clone()),
                Task::Sweep { listed } => {
                    let config = listed.as_ref().map(|listed| listed.owner_config.clone());
                    ("sweep-repository", Background, config.unwrap_or_default())
                }
                Task::Tick { time } => ("repository-schedule", Background, time.to_string()),
                Task::Rename => ("rename", Normal, none),
                Task::Leave => ("leave", Normal, none),
            },
        }
    }

    pub(crate) fn kind(&self) -> &'static str {
        self.traits().0
    }

    pub(crate) fn queued(&self) -> NewJob {
        let (kind, urgency, detail) = self.traits();
        let (installation, repository) = (
            self.installation(),
            self.target().map_or(0, |target| target.id),
        );
        NewJob {
            kind,
            payload: serde_json::json!(self).to_string(),
            installation,
            repository: self
                .target()
                .map(|target| (target.id, target.full_name.clone())),
            // A job reads the current state when it starts, so one stands for all events that say the same.
            subject: Some(format!("{kind}/{installation}/{repository}/{detail}")),
            urgency,
        }
    }
}
