//! Comment commands and the Fix button. Each request gets exactly one reply.

mod branch;
mod choices;
mod lookup;
mod pull;
mod reports;
mod work;

use super::checks::{describe_broken, find_pull};
use crate::app::command::{self, Verb};
use crate::app::failure::Result;
use crate::app::job::CommandRequest;
use crate::app::repository_job::RepositoryJob;
use crate::app::workflows::{Start, agents, collect, copies, knowledge, patch, refresh};
use crate::config::Workflow;
use crate::github::types::Pull;
use crate::report::escape;

const CLOSED: &str = "This pull request is closed. For the default branch, comment on an issue.";
const NO_COMMIT: &str = "This repository has no commit yet, so there is nothing to check.";

/// Paragraphs of Markdown.
#[derive(Clone, Default)]
struct Reply(Vec<String>);

impl Reply {
    fn push(&mut self, paragraph: String) {
        if !paragraph.is_empty() {
            self.0.push(paragraph.trim_end().to_owned());
        }
    }

    fn extend(&mut self, paragraphs: impl IntoIterator<Item = String>) {
        paragraphs.into_iter().for_each(|it| self.push(it));
    }
}

impl From<Reply> for String {
    fn from(reply: Reply) -> Self {
        reply.0.join("\n\n")
    }
}

pub(crate) async fn run(job: &RepositoryJob, request: &CommandRequest) -> Result<()> {
    let publisher = &job.publisher;
    // Strangers get no answer, or anyone could make the App write.
    if !publisher.client.can_write(&request.author).await? {
        tracing::info!(author = request.author, "no write access; command ignored");
        return Ok(());
    }
    if publisher.has_comment(request.issue, &request.key).await? {
        return Ok(());
    }
    if let Some(comment) = request.comment {
        publisher.react(comment, "eyes").await;
    }
    let mut answer = answer(job, request).await?;
    if request.left_out > 0 {
        answer = format!("{}\n\n{}", command::too_many(request.left_out), answer);
    }
    if !answer.is_empty() {
        publisher
            .upsert_comment(request.issue, &request.key, &answer)
            .await?;
    }
    for memo in pull::memos(request) {
        publisher.values().remove(&memo).await?;
    }
    Ok(())
}

pub(crate) async fn tell_failure(
    job: &RepositoryJob,
    request: &CommandRequest,
    error: &str,
) -> Result<()> {
    if job.client().can_write(&request.author).await? {
        let text = format!(
            "`/acs {}` failed: {}\n\nComment it again to retry. If that fails too, tell whoever runs this App: its dashboard names the cure.",
            request.command.verb.name(),
            escape::prose(error)
        );
        // A key of its own, so that a retry from the dashboard still finds the command unanswered.
        job.publisher
            .upsert_comment(request.issue, &format!("{}-failed", request.key), &text)
            .await?;
    }
    Ok(())
}

async fn answer(job: &RepositoryJob, request: &CommandRequest) -> Result<String> {
    let arguments = request.command.arguments.as_str();
    let workflow = match request.command.verb {
        Verb::Help => return Ok(command::help(arguments)),
        Verb::DryRun => return reports::dry_run(job, request).await,
        Verb::Explain => return reports::explain(job, request).await,
        Verb::Fix | Verb::Accept | Verb::Ignore => match requested_pull(job, request).await? {
            Some(pull) if !pull.is_open() => return Ok(CLOSED.to_owned()),
            Some(pull) if !is_about_base(job, request, &pull) => {
                return pull::change(job, request, &pull).await;
            }
            _ => Workflow::Context,
        },
        Verb::Sync => Workflow::Context,
        Verb::Knowledge => Workflow::Knowledge,
        Verb::Patch => Workflow::Patch,
        Verb::Agents => Workflow::Agents,
        Verb::Copies => Workflow::Copies,
        Verb::Collect => Workflow::Collect,
    };
    let Some(head) = job.default_branch().await? else {
        return Ok(NO_COMMIT.to_owned());
    };
    let start = match Start::at(job, head, job.owner_layer().await?).await? {
        Ok(start) if start.config.runs(workflow) => start,
        Ok(_) => {
            return Ok(format!(
                "The config's `workflows` does not list `{}`.",
                workflow.name()
            ));
        }
        Err(error) => return Ok(describe_broken(&error)),
    };
    let context = start.context(job, workflow, Some(request));
    match workflow {
        Workflow::Context if request.command.verb != Verb::Sync => branch::change(&context, request).await,
        // `acs sync --dry-run` writes nothing, so neither may this.
        Workflow::Context if arguments.starts_with('-') => {
            Ok("`/acs sync` takes no options. For a report without a pull request, comment `/acs dry-run`.".to_owned())
        }
        Workflow::Context => refresh::command(&context).await,
        Workflow::Knowledge => knowledge::command(&context, arguments).await,
        Workflow::Patch => patch::command(&context, arguments).await,
        Workflow::Agents => agents::command(&context).await,
        Workflow::Copies => copies::command(&context, arguments).await,
        Workflow::Collect => collect::command(&context, request.issue, arguments).await,
    }
}

async fn requested_pull(job: &RepositoryJob, request: &CommandRequest) -> Result<Option<Pull>> {
    match request.on_pull {
        true => Ok(Some(find_pull(job, request.issue).await?)),
        false => Ok(None),
    }
}

/// The refresh pull request lists its base's lines, and its branch is rewritten by each refresh.
fn is_about_base(job: &RepositoryJob, request: &CommandRequest, pull: &Pull) -> bool {
    job.publisher.workflow_of(pull) == Some(Workflow::Context)
        && request.commands().any(|command| command.verb != Verb::Fix)
}
