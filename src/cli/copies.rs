use std::path::Path;
use std::process::ExitCode;

use super::output::{self, Format};
use super::repository_path;
use crate::git::Git;
use crate::report::copies as report;
use crate::run::copies::{self as run, Options};

/// Keep instructions and skills that exist twice in step, such as CLAUDE.md beside AGENTS.md
#[derive(clap::Args)]
#[command(after_help = "Example:\n  acs copies status\n  acs copies sync")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
    #[arg(long, value_enum, default_value = "text", global = true)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show what each copy lacks; exits 1 when any is out of step
    #[command(after_help = "Example:\n  acs copies status .claude/skills")]
    Status {
        /// Only the copies of these files, or of what is in these folders
        paths: Vec<String>,
        /// Also list the copies that are in step, and every line that differs
        #[arg(long, short)]
        verbose: bool,
        /// Read this commit in place of the work tree
        #[arg(long)]
        rev: Option<String>,
    },
    /// Carry edits both ways; exits 1 when something is left for you to decide
    #[command(
        after_help = "Example:\n  acs copies sync --dry-run\n  acs copies sync --take AGENTS.md"
    )]
    Sync {
        /// Only the copies of these files, or of what is in these folders
        paths: Vec<String>,
        /// The file or folder that is right in a conflict, after a rewrite or a skill's deletion, or whose edit is meant for every tool
        #[arg(long, value_name = "PATH")]
        take: Vec<String>,
        /// Where a taken file's edit cannot be carried by itself, replace its copy whole, own lines too
        #[arg(long, requires = "take")]
        overwrite: bool,
        /// Where each copy added lines at one place, keep them all, those of the taken file first
        #[arg(long, requires = "take", conflicts_with = "overwrite")]
        both: bool,
        /// Also carry what lets a skill do more, such as another allowed tool or a hook
        #[arg(long)]
        allow_grants: bool,
        /// Print a diff, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Replace copies by imports or symlinks, where each tool then loads the same text; exits 1 when one must stay
    #[command(after_help = "Example:\n  acs copies link CLAUDE.md --dry-run")]
    Link {
        /// Only the copies of these files, or of what is in these folders
        paths: Vec<String>,
        /// The file or folder of the originals, in place of AGENTS.md and .agents/skills
        #[arg(long, value_name = "PATH")]
        to: Option<String>,
        /// Also where a line names the copy's own tool, which then reads the original's wording
        #[arg(long)]
        reword: bool,
        /// Show what would be linked, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
}

pub(crate) fn run(Args { command, format }: Args) -> anyhow::Result<ExitCode> {
    let git = Git::open(Path::new("."))?;
    let places = |typed: &[String]| -> anyhow::Result<Vec<String>> {
        typed.iter().map(|it| repository_path(&git, it)).collect()
    };
    let (Command::Status { paths, .. } | Command::Sync { paths, .. } | Command::Link { paths, .. }) =
        &command;
    let mut options = Options {
        only: places(paths)?,
        ..Options::default()
    };
    let is_settled = match command {
        Command::Status { verbose, rev, .. } => {
            let outcome = run::sync(&git, &git.view(rev.as_deref())?, options, false)?;
            report::caveats(&outcome).for_each(|it| output::log(&format!("note: {it}")));
            match format {
                Format::Json => output::print_json(&report::json(&outcome, &outcome.before))?,
                Format::Text => output::print(&report::status(&outcome, verbose))?,
            }
            outcome.before.is_empty()
        }
        Command::Sync {
            take,
            overwrite,
            both,
            allow_grants,
            dry_run,
            ..
        } => {
            (options.take, options.allow_grants) = (places(&take)?, allow_grants);
            (options.overwrite, options.both) = (overwrite, both);
            let outcome = run::sync(&git, &git.work_tree()?, options, !dry_run)?;
            report::caveats(&outcome).for_each(|it| output::log(&format!("note: {it}")));
            match format {
                Format::Json => output::print_json(&report::json(&outcome, &outcome.after))?,
                Format::Text if dry_run => {
                    output::print_diff(&outcome.changes.writes)?;
                    output::say(&report::synced(&outcome, true));
                }
                Format::Text => output::print(&report::synced(&outcome, false))?,
            }
            outcome.after.is_empty()
        }
        Command::Link {
            to,
            reword,
            dry_run,
            ..
        } => {
            options.reword = reword;
            let to = to.map(|it| repository_path(&git, &it)).transpose()?;
            let outcome = run::make_links(&git, options, to.as_deref(), !dry_run)?;
            match format {
                Format::Json => output::print_json(&report::links_json(&outcome))?,
                Format::Text => output::print(&report::linked(&outcome, dry_run))?,
            }
            outcome.refusals.is_empty()
        }
    };
    Ok(ExitCode::from(u8::from(!is_settled)))
}
