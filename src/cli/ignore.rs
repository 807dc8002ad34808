use std::path::Path;
use std::process::ExitCode;

use super::output;
use super::place::{Place, distinct};
use super::selection::{Scope, check};
use crate::config::CONFIG_PATH;
use crate::git::Git;
use crate::report::terminal::{self, Done};
use crate::run;

/// Dismiss findings, by adding entries to `ignore` in .github/acs.yml
#[derive(clap::Args)]
#[command(
    override_usage = "acs ignore [OPTIONS] <FILE:LINE>... [REASON]\n       acs ignore [OPTIONS] --all [REASON]",
    after_help = "Examples:
  acs ignore CLAUDE.md:12 'made by the build'
  acs ignore CLAUDE.md:12:src/cart.py       Choose one claim of several on the line
  acs ignore CLAUDE.md:1:lint:thin          Choose a piece of advice
  acs ignore --all 'older than the check'   Start clean, and fail only for new drift"
)]
pub(crate) struct Args {
    /// The places, and then why their text may stay
    #[arg(value_name = "FILE:LINE", required_unless_present = "all")]
    words: Vec<String>,
    /// Every false claim; with --base or --staged, every one that the change introduces
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    scope: Scope,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let git = Git::open(Path::new("."))?;
    let (places, reason) = match Place::leading(&git, &args.words) {
        Ok((places, _)) if args.all && places.iter().any(|it| exists(&git, it)) => {
            anyhow::bail!("give either --all or places")
        }
        _ if args.all => (Vec::new(), &args.words[..]),
        parsed => parsed?,
    };
    let mut repair = args.scope.repair(&git)?;
    let plan = check(&mut repair)?;
    let mut chosen: Vec<_> = terminal::current(&plan).filter(|_| args.all).collect();
    for place in &places {
        let (file, line) = (&place.file, place.line);
        let is_ignored = || {
            let explanation = run::explain(&git, &args.scope.target(), file, line);
            explanation.is_ok_and(|explanation| explanation.is_all_ignored())
        };
        match place.findings(&plan) {
            Ok(found) => chosen.extend(found),
            Err(_) if is_ignored() => {
                output::log(&format!("note: {file}:{line} is ignored already"))
            }
            Err(_) if place.is_finished(&plan) => {}
            Err(error) => return Err(error),
        }
    }
    distinct(&mut chosen);
    repair.dismiss(&chosen, &plan, Some(&reason.join(" ")))?;
    let mut done = Done::default();
    done.dismiss(&chosen);
    let mut left = check(&mut repair)?;
    let others = left.ignored.saturating_sub(plan.ignored + chosen.len());
    if others > 0 {
        output::log(&format!(
            "note: {CONFIG_PATH} cannot tell equal lines apart, so this hides {others} more"
        ));
    }
    (args.scope).report(&git, &repair, done, &mut left, terminal::decided)?;
    Ok(super::done(&left))
}

fn exists(git: &Git, place: &Place) -> bool {
    git.work_dir()
        .is_ok_and(|root| root.join(&place.file).exists())
}
