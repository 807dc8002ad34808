//! What a job is for, in words.

use crate::app::command::Verb;
use crate::app::job::{Job, Task};
use crate::store::JobRow;

pub(super) fn purpose(job: &JobRow) -> String {
    let installation = match serde_json::from_str(&job.payload) {
        Ok(Job::SweepInstallation {
            owner: Some(owner), ..
        }) if !owner.is_empty() => owner,
        _ => format!("installation {}", job.installation),
    };
    match (Task::of(job), &*job.kind) {
        (Some(Task::CheckPull { number, .. }), _) => format!("Check pull request #{number}"),
        (Some(Task::Command(request)), _)
            if request.command.verb == Verb::Help && !request.command.arguments.is_empty() =>
        {
            format!("Answer an unknown command on #{}", request.issue)
        }
        (Some(Task::Command(request)), _) => {
            format!(
                "Answer /acs {} on #{}",
                request.command.verb.name(),
                request.issue
            )
        }
        (_, "sweep-installation") => {
            format!("List the repositories of {installation}")
        }
        (_, "uninstall") => format!("Delete the data of {installation}"),
        (_, "check-branch") => "Check the default branch".into(),
        (_, "check-merge-group") => "Check a merge group".into(),
        (_, "rerun") => "Run a check again".into(),
        (_, "sweep-repository") => "Sweep the repository".into(),
        (_, "repository-schedule") => "Sweep on the repository's schedule".into(),
        (_, "rename") => "Note the new name".into(),
        (_, "leave") => "Delete the repository's data".into(),
        (_, "sweep") => "Start a sweep".into(),
        (_, "redeliver") => "Ask for missed deliveries".into(),
        (_, kind) => kind.into(),
    }
}
