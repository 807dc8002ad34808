//! The check run of a commit that could not be checked.

use std::iter::repeat;

use super::checks;
use crate::app::failure::{Failure, Result};
use crate::app::job::Task;
use crate::app::repository_job::RepositoryJob;
use crate::delivery::check::{Check, Conclusion, Subject};
use crate::github::types::Pull;
use crate::report::escape;

/// `comes_back` says that the job will be tried again without anybody's asking.
pub(super) async fn publish(
    job: &RepositoryJob,
    task: &Task,
    failure: &Failure,
    comes_back: bool,
) -> Result<()> {
    let checks = match task {
        Task::CheckDefaultBranch { .. } => {
            let head = job.default_branch().await?;
            Vec::from_iter(head.map(|head| (head.commit, Subject::Branch)))
        }
        Task::CheckPull { number, .. } => {
            let open = job.client().pull(*number).await?.filter(Pull::is_open);
            Vec::from_iter(open.map(|pull| (pull.head.sha, Subject::Pull(*number))))
        }
        Task::CheckMergeGroup(group) => {
            let base = group.base.clone();
            vec![(group.head.clone(), Subject::MergeGroup { base })]
        }
        Task::Rerun(rerun) => {
            let subjects = checks::rerun_subjects(job, rerun).await?;
            repeat(rerun.commit.clone()).zip(subjects).collect()
        }
        _ => Vec::new(),
    };
    for (commit, subject) in checks {
        let check = check(&subject, failure, comes_back);
        job.publish_check(&commit, &subject, &check, Some(&job.leased.id))
            .await?;
    }
    Ok(())
}

/// GitHub counts `neutral` as passed. A change gets it only in a repository that is beyond this
/// server, where no change could ever pass otherwise.
fn check(subject: &Subject, failure: &Failure, comes_back: bool) -> Check {
    let cause = escape::prose(&failure.to_string());
    let (conclusion, effect) = match (subject, failure) {
        (Subject::Branch, _) | (_, Failure::PastBound(_)) => (Conclusion::Neutral, ""),
        (_, Failure::ChangePastBound(_)) => {
            let summary = format!(
                "This change takes the check past a limit: {cause}.\n\nNothing was checked, so it does not pass. \
                 Make the change smaller, or use **Re-run** if the server was busy.\n"
            );
            return Check::plain(Conclusion::Failure, "Too large to check", summary);
        }
        _ => (Conclusion::Cancelled, ", but it does not pass unchecked"),
    };
    let next = match comes_back {
        true => "The App tries again by itself for a day, and **Re-run** tries at once.",
        false => "Use **Re-run** to try again.",
    };
    let summary = format!(
        "The check gave up: {cause}\n\nThis says nothing about the commit{effect}. {next}\n"
    );
    Check::plain(conclusion, "Could not check", summary)
}
