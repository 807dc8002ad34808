//! `acs hook`: answers a coding agent's hook. Tools hold their agent on exit code 2, so no answer exits with it.

mod install;
mod tools;

use std::io::{IsTerminal, Read};
use std::mem::ManuallyDrop;
use std::panic::catch_unwind;
use std::process::ExitCode;

use anyhow::Context;
use clap::ValueEnum;
use serde_json::Value;

use super::{output, panics};
use crate::git::{Git, GitError};
use crate::report::escape::plain;
use crate::run;
use tools::{Event, Tool};

/// Tell a coding agent which instructions are false, and which its work broke
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    arg_required_else_help = true,
    after_help = "Examples:
  acs hook install claude    Have Claude Code call acs when it starts and stops
  acs hook claude            Answer one such call, given as JSON on standard input"
)]
pub(crate) struct Args {
    /// The tool that calls: claude, codex, copilot, cursor or gemini
    tool: Option<String>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    Install(install::Args),
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    if let Some(Command::Install(args)) = args.command {
        return install::run(args);
    }
    let name = args.tool.unwrap_or_default();
    let Ok(tool) = Tool::from_str(&name, true) else {
        let known: Vec<&str> = Tool::value_variants().iter().map(|it| it.id()).collect();
        output::log(&format!(
            "error: `{name}` is not one of {}",
            known.join(", ")
        ));
        return Ok(ExitCode::FAILURE);
    };
    if std::io::stdin().is_terminal() {
        output::log(&format!(
            "error: this reads a hook's JSON on standard input; to set it up, run: acs hook install {name}"
        ));
        return Ok(ExitCode::FAILURE);
    }
    let answered = catch_unwind(|| answer(tool)).unwrap_or_else(|_| Err(panics::internal_error()));
    let answer = answered.unwrap_or_else(|error| {
        let warning = plain(&format!(
            "acs could not check the agent instructions: {error:#}"
        ));
        output::log(&warning);
        tool.warning(&warning)
    });
    // A tool that no longer listens has nothing to be told.
    let _ = answer.map(|answer| output::print(&format!("{answer}\n")));
    Ok(ExitCode::SUCCESS)
}

fn answer(named: Tool) -> anyhow::Result<Option<Value>> {
    let event = read_event().context("the hook's input cannot be read")?;
    let tool = event.sender(named);
    let Some(moment) = event.moment(tool) else {
        return Ok(None);
    };
    // A hook in a person's own settings also runs where there is nothing to check.
    let message = match Git::open(&event.folder()) {
        Err(GitError::NotARepository(_)) => None,
        Ok(git) if git.work_dir().is_err() => None,
        // The process ends next, and freeing what was read takes longer than answering.
        git => run::hook::answer(&ManuallyDrop::new(git?), event.session(), moment)?,
    };
    Ok(tool.answer(moment, message))
}

fn read_event() -> anyhow::Result<Event> {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    Ok(serde_json::from_slice(&input)?)
}
