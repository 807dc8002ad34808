use std::path::PathBuf;
use std::process::ExitCode;

use super::{output, repository_path};
use crate::git::Git;
use crate::report;
use crate::run::{self, Request, Target};

/// Report the false claims in a repository's agent instructions
#[derive(clap::Args)]
pub struct Args {
    #[arg(default_value = ".")]
    dir: PathBuf,
    #[arg(long)]
    rev: Option<String>,
    #[arg(long)]
    base: Option<String>,
    #[arg(long, conflicts_with = "rev")]
    staged: bool,
    #[arg(long, value_delimiter = ',')]
    files: Vec<String>,
    #[arg(long)]
    format: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let git = Git::open(&args.dir)?;
    let files = args
        .files
        .iter()
        .map(|file| repository_path(&git, file))
        .collect::<Result<_, _>>()?;
    let target = Target {
        rev: args.rev,
        base: args.base,
        staged: args.staged,
        since: None,
    };
    let plan = run::check(
        &git,
        &target,
        &Request {
            files,
            ..Request::default()
        },
    )?;
    output::print_json(&report::json::render(&plan))?;
    Ok(ExitCode::from(u8::from(plan.fails_check())))
}
