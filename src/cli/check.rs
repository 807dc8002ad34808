use std::path::PathBuf;
use std::process::ExitCode;

use super::output;
use super::selection::Selection;
use crate::engine::finding::Confidence;
use crate::engine::plan::Plan;
use crate::git::Git;
use crate::report::markdown::{self, Mode};
use crate::report::{brief, github, json, sarif, terminal};
use crate::run::{Request, Target};

/// Report the false claims in a repository's agent instructions
#[derive(clap::Args)]
#[command(after_help = "Examples:
  acs check                      Check the work tree
  acs check --base origin/main   Fail only for what this branch breaks
  acs check --format prompt      Print a brief from which a coding agent can mend them

Exit code: 1 with a claim that is certainly false, 0 without one, 2 on an error.")]
pub(crate) struct Args {
    /// Any folder of the repository
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Read this commit in place of the work tree
    #[arg(long)]
    rev: Option<String>,
    /// Fail only for what is introduced since the merge base with this commit
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Read the index, and fail only for what it introduces
    #[arg(long, conflicts_with = "rev")]
    staged: bool,
    #[command(flatten)]
    selection: Selection,
    /// The least confidence that fails [default: the config's `fail_on`, else certain]
    #[arg(long, value_enum, value_name = "CONFIDENCE")]
    fail_on: Option<FailOn>,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// List all advice, and the unverifiable claims
    #[arg(long, short)]
    verbose: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
    Sarif,
    Github,
    Prompt,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    Certain,
    Likely,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    // An agent edits the work tree, so that is what the brief has it check.
    let base = (args.base.clone()).or_else(|| args.staged.then(|| "HEAD".to_owned()));
    let target = Target {
        rev: args.rev,
        base: args.base,
        staged: args.staged,
        fail_on: args.fail_on.map(|least| match least {
            FailOn::Certain => Confidence::Certain,
            FailOn::Likely => Confidence::Likely,
        }),
        is_last: true,
        ..Target::default()
    };
    // The process ends next, and freeing what was read takes longer than printing.
    let git = std::mem::ManuallyDrop::new(Git::open(&args.dir)?);
    let commands = args.selection.commands(&git, &target)?;
    let request = Request {
        widenings: matches!(args.format, Format::Text | Format::Github)
            && !args.selection.is_partial(),
        without_hints: !matches!(args.format, Format::Text | Format::Prompt),
        ..Request::default()
    };
    let plan = args.selection.plan_for(&git, target, request)?;
    if !matches!(args.format, Format::Json | Format::Sarif) {
        output::caveats(&plan);
    }
    match args.format {
        Format::Text => output::print(&terminal::render(&plan, args.verbose, &commands)),
        Format::Markdown => output::print(&markdown::render(&plan, Mode::DryRun)),
        Format::Json => output::print_json(&json::render(&plan)),
        Format::Sarif => output::print_json(&sarif::render(&plan)),
        Format::Github => output::print(&github::render(&plan, args.verbose)),
        Format::Prompt => output::print(&brief::of_plan(&plan, base.as_deref())),
    }?;
    Ok(ExitCode::from(exit_code(&plan)))
}

/// A crash is an error, but no reason to hold up a change.
pub fn exit_code(plan: &Plan) -> u8 {
    if plan.fails_check() {
        1
    } else if plan.is_complete() || plan.compared {
        0
    } else {
        super::ERROR
    }
}
