//! How a job can fail. Each message may be shown to the repository's people.

use crate::git::GitError;
use crate::git::remote::FetchError;
use crate::store::{LeasedJob, now};
use crate::{delivery, github, run, store};

/// In seconds. Reports from GitHub's users speak of a few.
const LONGEST_LAG: i64 = 40;

pub(crate) type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{0}")]
    Retry(String),
    #[error("{0}")]
    GiveUp(String),
    #[error("GitHub's rate limit is reached")]
    RateLimited { until: i64 },
    #[error("{reason}")]
    Postpone { until: i64, reason: String },
    /// Suspended, uninstalled or removed: there is nothing to do and nobody to tell.
    #[error("{0}")]
    NoAccess(String),
    /// The same, unless GitHub is only slow to learn of a new installation.
    #[error("{0}")]
    NotInstalled(String),
    /// The repository needs more than this server gives one. Trying again would not help.
    #[error("{0}")]
    PastBound(String),
    /// The same where a change is the cause, which therefore must not pass.
    #[error("{0}")]
    ChangePastBound(String),
}

impl Failure {
    /// A short wait, while the job is so new that GitHub's API may still be behind its event.
    pub(crate) fn lagging(leased: &LeasedJob) -> Option<Self> {
        let age = now() - leased.queued_at;
        (age < LONGEST_LAG).then(|| Self::Postpone {
            until: now() + (age / 3).clamp(1, 5),
            reason: "waiting for GitHub to show what its event announced".to_owned(),
        })
    }

    pub(crate) fn capped(until: i64) -> Self {
        let reason = "waiting for room under the hourly cap on pull requests".to_owned();
        Self::Postpone { until, reason }
    }

    /// A variable of the server cannot be used.
    pub(crate) fn misconfigured(error: impl std::fmt::Display) -> Self {
        Self::GiveUp(format!("on the server, {error}"))
    }

    pub(crate) fn internal() -> Self {
        Self::GiveUp("an internal error; the server's log has the details".to_owned())
    }
}

impl From<github::Error> for Failure {
    fn from(error: github::Error) -> Self {
        use github::Error::{NoAccess, NotInstalled, Observing, RateLimited, Refused, Unavailable};

        match error {
            RateLimited { until } => Self::RateLimited { until },
            NoAccess(cause) => Self::NoAccess(cause),
            NotInstalled(cause) => Self::NotInstalled(cause),
            Refused { .. } if error.says("suspended") => Self::NoAccess(error.to_string()),
            // What was just created, a token included, can take a moment to exist everywhere.
            Unavailable { .. }
            | Refused {
                status: 401 | 404 | 408 | 409,
                ..
            }
            | Refused {
                status: 403,
                needs: None,
                ..
            } => Self::Retry(error.to_string()),
            Refused { .. } if error.is_lag() => Self::Retry(error.to_string()),
            Refused { .. } | Observing(_) => Self::GiveUp(error.to_string()),
        }
    }
}

impl From<store::Error> for Failure {
    fn from(error: store::Error) -> Self {
        tracing::error!(%error, "the database failed");
        Self::Retry("the server's database failed".to_owned())
    }
}

impl From<FetchError> for Failure {
    fn from(error: FetchError) -> Self {
        use FetchError::{Auth, Damaged, Empty, Missing, Other, Sha256, TooLarge, TooSlow};

        match error {
            TooLarge { .. } | Sha256 => Self::PastBound(error.to_string()),
            TooSlow { .. } => Self::GiveUp(error.to_string()),
            Auth | Damaged(_) | Empty | Missing(_) | Other(_) => Self::Retry(error.to_string()),
        }
    }
}

impl From<delivery::Error> for Failure {
    fn from(error: delivery::Error) -> Self {
        match error {
            delivery::Error::GitHub(error) => error.into(),
            delivery::Error::Store(error) => error.into(),
            delivery::Error::Checkout(cause) => Self::GiveUp(cause),
        }
    }
}

impl From<GitError> for Failure {
    fn from(error: GitError) -> Self {
        if matches!(error, GitError::TooLarge | GitError::Sha256) {
            return Self::PastBound(error.to_string());
        }
        // The message names this server's folders.
        tracing::warn!(%error, "cannot read the clone");
        Self::Retry("the server cannot read its clone".to_owned())
    }
}

impl From<run::Error> for Failure {
    fn from(error: run::Error) -> Self {
        match error {
            run::Error::Git(error) => error.into(),
            other if other.is_change_too_large() => Self::ChangePastBound(other.to_string()),
            other if other.is_too_large() => Self::PastBound(other.to_string()),
            other => Self::GiveUp(other.to_string()),
        }
    }
}

impl From<tokio::task::JoinError> for Failure {
    fn from(_: tokio::task::JoinError) -> Self {
        Self::internal()
    }
}
