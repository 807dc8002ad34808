use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::output::{self, Format};
use super::prompt::Terminal;
use crate::engine::external::Judge;
use crate::report::outline::Style;
use crate::report::patch as report;
use crate::run::patch::{Commit, Patch, Reader, Side, Standing, State, Summary};
use crate::run::place::{Place, current_folder};
use crate::web::Model;

/// Apply a log of deltas: an organisation's shared sections, or a template's fixes to edited skills
#[derive(clap::Args)]
#[command(after_help = "Examples:
  acs patch --deltas ../plugin/references/deltas.md --dry-run   List what is pending
  acs patch --deltas ../plugin/references/deltas.md             Go through them one by one
  acs patch --deltas ../.github/deltas.md --check               Fail if one is pending

Exit code: 0 when the run is done, 1 if a delta failed or conflicts, 2 on an error.")]
pub(crate) struct Args {
    /// Work on this delta only
    id: Option<String>,
    /// The delta log [default: $CLAUDE_PLUGIN_ROOT/references/deltas.md]
    #[arg(long, value_name = "FILE")]
    deltas: Option<PathBuf>,
    /// Say where each delta stands; ask nothing and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Like --dry-run, but exit 1 if a delta is pending, its text is gone, or its file is misnamed
    #[arg(long)]
    check: bool,
    /// Whose lines win where this delta's `text` conflicts with the section
    #[arg(long, value_enum, requires = "id", conflicts_with_all = ["dry_run", "check"])]
    take: Option<Take>,
    /// Write the files, and leave committing to you
    #[arg(long)]
    no_commit: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Take {
    Log,
    Repository,
}

pub(crate) fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    args.dry_run |= args.check;
    let place = Place::around(&current_folder()?)?;
    // A check without a log could never fail.
    let found = Patch::find(&place, args.deltas.clone(), args.id.as_deref(), args.check)?;
    let Some(patch) = found else {
        match args.format {
            Format::Text => output::print(&format!("{}\n", report::NO_PROJECT))?,
            Format::Json => {
                output::log(report::NO_PROJECT);
                output::print_json(&report::json(&Summary::default(), args.dry_run, None))?;
            }
        }
        if args.deltas.is_none() {
            output::log(&format!("To name a log, {}.", report::HOW_TO_NAME_A_LOG));
        }
        return Ok(ExitCode::SUCCESS);
    };
    let (summary, commit) = match args.dry_run {
        true => (patch.status(), Ok(None)),
        false => apply(&patch, &args)?,
    };
    let id = commit.as_ref().ok().and_then(Option::as_deref);
    let text = || match (&summary.deltas[..], &args.id) {
        ([only], Some(id))
            if only.state == State::Applied && only.outcome.is_none() && !only.amiss =>
        {
            format!("`{id}` is already applied, so there is nothing to do.\n")
        }
        _ => report::render(&summary, Style::Terminal, args.dry_run),
    };
    match args.format {
        Format::Json => output::print_json(&report::json(&summary, args.dry_run, id))?,
        Format::Text => {
            let closing = id
                .map(|id| format!("Committed {id:.7}. It is not pushed: that is your decision.\n"));
            output::print(
                &(text()
                    + &report::remedies(&summary, args.deltas.as_deref())
                    + &closing.unwrap_or_default()),
            )?;
        }
    }
    commit.context("the files are written, but not committed")?;
    let has_failed = match args.check {
        true => summary.fails_check(),
        false => !args.dry_run && summary.deltas.iter().any(Standing::has_failed),
    };
    Ok(ExitCode::from(u8::from(has_failed)))
}

fn apply(patch: &Patch, args: &Args) -> anyhow::Result<(Summary, Commit)> {
    let model = Model::from_environment()?;
    let terminal = Terminal::new(model.is_none());
    let judge = model
        .as_ref()
        .map_or(&terminal as &dyn Judge, |model| model);
    // Answers from a pipe would be an approve-all.
    let is_attended = std::io::stdin().is_terminal();
    if !is_attended && patch.status().needs_a_judge() {
        output::log(
            "Each delta without a `text` needs an answer at a terminal. To list them without one, pass --dry-run.",
        );
    }
    let people = is_attended.then_some((judge, &terminal as &dyn Reader));
    let take = args.take.map(|take| match take {
        Take::Log => Side::Log,
        Take::Repository => Side::Repository,
    });
    patch.apply(people, take, !args.no_commit, &output::log)
}
