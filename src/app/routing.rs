//! Decides which jobs an event calls for, from its payload alone.

use super::command::{self, Command, Verb};
use super::job::{Announced, CommandRequest, Job, MergeGroup, Rerun, Task};
use crate::delivery::check::{FIX_ACTION, Subject};
use crate::github::events::{
    Check, Envelope, Event, EventKind, IssueComment, PullName, RepositoryName,
};

pub(crate) fn jobs_for(Event { envelope, kind }: Event, app: u64) -> Vec<Job> {
    let action = envelope.action.as_str();
    let Some(installation) = envelope
        .installation
        .as_ref()
        .map(|installation| installation.id)
    else {
        return match (kind, action) {
            (EventKind::Schedule, "sweep") => vec![Job::Sweep],
            _ => Vec::new(),
        };
    };
    let job = |repository: &RepositoryName, task| {
        Job::in_repository(installation, repository.id, &repository.full_name, task)
    };
    let sweep = |afresh| {
        vec![Job::SweepInstallation {
            installation,
            afresh,
            owner: (envelope.installation.as_ref())
                .and_then(|it| it.account.as_ref()?.login.clone()),
        }]
    };
    match (&kind, action, &envelope.repository) {
        (EventKind::Schedule, "sweep", _)
        | (EventKind::Installation, "created" | "new_permissions_accepted", _) => sweep(false),
        // The sweep is refused, and that marks the installation.
        (EventKind::Installation, "suspend", _) => sweep(false),
        (EventKind::Installation, "unsuspend", _) => sweep(true),
        // The event's name is not signed, and every other kind of deletion names a repository.
        (EventKind::Installation, "deleted", None) => vec![Job::Uninstall { installation }],
        // Choosing "all repositories" lists none of them.
        (EventKind::InstallationRepositories(change), ..)
            if change.repositories_added.is_empty() && change.repositories_removed.is_empty() =>
        {
            sweep(false)
        }
        (EventKind::InstallationRepositories(change), ..) => {
            let added = change.repositories_added.iter();
            let removed = change.repositories_removed.iter();
            let added = added.map(|repository| job(repository, Task::Sweep { listed: None }));
            added
                .chain(removed.map(|repository| job(repository, Task::Leave)))
                .collect()
        }
        (_, _, Some(repository)) => {
            let tasks = tasks_for(kind, &envelope, repository, app);
            tasks
                .into_iter()
                .map(|task| job(repository, task))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn tasks_for(
    kind: EventKind,
    envelope: &Envelope,
    repository: &RepositoryName,
    app: u64,
) -> Vec<Task> {
    let is_ours = |check: &Check| check.app.as_ref().is_none_or(|owner| owner.id == app);
    let sweep = Task::Sweep { listed: None };
    let task = match (kind, envelope.action.as_str()) {
        (EventKind::Push(push), _) => {
            let zeros = |id: &String| id.bytes().all(|digit| digit == b'0');
            let deleted = push.deleted || push.after.as_ref().is_some_and(zeros);
            let default = repository.default_branch.as_deref();
            let branch = push.reference.strip_prefix("refs/heads/");
            let on_default = branch.is_some_and(|branch| default.is_none_or(|name| name == branch));
            let pushed = push.after.filter(|_| default.is_some());
            (on_default && !deleted).then_some(Task::CheckDefaultBranch { pushed })
        }
        (EventKind::PullRequest(event), action) => {
            let matters = match action {
                "opened" | "synchronize" | "reopened" | "ready_for_review" | "closed" => true,
                "edited" => event.changes.is_some_and(|changes| changes.base.is_some()),
                _ => false,
            };
            let PullName { number, head, base } = event.pull_request;
            let announced = match action {
                "synchronize" => head.and_then(|head| head.sha).map(Announced::Head),
                "edited" => base.and_then(|base| base.branch).map(Announced::Base),
                "reopened" => Some(Announced::Open),
                "closed" => Some(Announced::Closed),
                // A new pull request has no earlier state, and readiness changes nothing that is read.
                _ => None,
            };
            matters.then_some(Task::CheckPull { number, announced })
        }
        (EventKind::IssueComment(event), "created") => return commands(event, envelope),
        (EventKind::IssueComment(event), "deleted") => withdrawal(event),
        (EventKind::CheckRun(event), "rerequested") if is_ours(&event.check_run) => {
            Some(rerun(event.check_run))
        }
        (EventKind::CheckSuite(event), "rerequested") if is_ours(&event.check_suite) => {
            Some(rerun(event.check_suite))
        }
        (EventKind::CheckRun(event), "requested_action") if is_ours(&event.check_run) => {
            let button = event.requested_action.and_then(|action| action.identifier);
            fix_button(&event.check_run, envelope).filter(|_| button.as_deref() == Some(FIX_ACTION))
        }
        (EventKind::MergeGroup(event), "checks_requested") => {
            Some(Task::CheckMergeGroup(MergeGroup {
                head: event.merge_group.head_sha,
                head_ref: event.merge_group.head_ref,
                base: event.merge_group.base_sha,
                base_ref: event.merge_group.base_ref,
            }))
        }
        (EventKind::Repository(event), "edited")
            if event
                .changes
                .as_ref()
                .is_some_and(|changes| changes.default_branch.is_some()) =>
        {
            return vec![Task::CheckDefaultBranch { pushed: None }, sweep];
        }
        (EventKind::Repository(_), "transferred" | "unarchived") => Some(sweep),
        (EventKind::Repository(_), "renamed") => Some(Task::Rename),
        (EventKind::Repository(_), "archived" | "deleted") => Some(Task::Leave),
        _ => None,
    };
    task.into_iter().collect()
}

fn commands(IssueComment { issue, comment }: IssueComment, envelope: &Envelope) -> Vec<Task> {
    let author = comment.user.as_ref().or(envelope.sender.as_ref());
    let Some(author) = author.filter(|user| !user.is_bot()) else {
        return Vec::new();
    };
    let (batches, left_out) = command::batches(comment.body.as_deref().unwrap_or_default());
    let task = |(index, (command, more))| {
        Task::Command(CommandRequest {
            command,
            more,
            left_out: if index == 0 { left_out } else { 0 },
            author: author.login.clone(),
            issue: issue.number,
            on_pull: issue.pull_request.is_some(),
            comment: Some(comment.id),
            key: format!("reply-{}-{index}", comment.id),
        })
    };
    batches.into_iter().enumerate().map(task).collect()
}

/// Deleting an `/acs ignore` takes it back.
fn withdrawal(IssueComment { issue, comment }: IssueComment) -> Option<Task> {
    let commands = command::parse(comment.body.as_deref()?);
    let ignores = commands.iter().any(|command| command.verb == Verb::Ignore);
    let (number, announced) = (issue.number, None);
    (ignores && issue.pull_request.is_some()).then_some(Task::CheckPull { number, announced })
}

fn rerun(check: Check) -> Task {
    Task::Rerun(Rerun {
        commit: check.head_sha,
        external_id: check.external_id,
        pulls: check.pull_requests.iter().map(|pull| pull.number).collect(),
    })
}

fn fix_button(check: &Check, envelope: &Envelope) -> Option<Task> {
    let number = match check.external_id.as_deref().and_then(Subject::parse) {
        Some(Subject::Pull(number)) => number,
        _ => check.pull_requests.first()?.number,
    };
    Some(Task::Command(CommandRequest {
        command: Command {
            verb: Verb::Fix,
            arguments: String::new(),
        },
        more: Vec::new(),
        left_out: 0,
        author: envelope
            .sender
            .as_ref()
            .filter(|user| !user.is_bot())?
            .login
            .clone(),
        issue: number,
        on_pull: true,
        comment: None,
        key: format!("fix-{}", crate::delivery::digest(&[&check.head_sha])),
    }))
}
