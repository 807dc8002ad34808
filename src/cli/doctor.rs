use std::process::ExitCode;

use super::output;
use crate::app::Settings;
use crate::app::doctor::{self, Diagnosis, Health};
use crate::engine::text::count;
use crate::report::escape::plain;

/// Try the GitHub App's set-up from end to end, and name the cure for each fault
#[derive(clap::Args)]
#[command(after_help = "\
Run it as the server's user, with the server's variables; the server may be running. It tries the key, the \
App, its permissions and events, the webhook, recent deliveries, the installations, a clone, the database \
and the disk, and changes none of them. The exit code is 1 if one of them fails.

Example:
  ACS_DATA_DIR=/var/lib/acs acs doctor")]
pub(crate) struct Args {
    /// The repository to clone [default: the first one that has a commit]
    #[arg(long, value_name = "OWNER/NAME")]
    repository: Option<String>,
}

fn line(diagnosis: &Diagnosis) -> String {
    let word = match diagnosis.health {
        Health::Sound => "ok",
        Health::Doubtful => "warning",
        Health::Broken => "FAILED",
        Health::NotTried => "skipped",
    };
    let mut text = format!(
        "{word:<8} {:<14} {}\n",
        diagnosis.part,
        plain(&diagnosis.found)
    );
    if let Some(cure) = &diagnosis.cure {
        text += &format!("{:<23} Cure: {}\n", "", plain(cure));
    }
    text
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let settings = Settings::from_environment()?;
    crate::web::WebFetcher::for_server()?;
    crate::web::Model::from_environment()?;
    let (mut failures, mut warnings, mut printed) = (0, 0, Ok(()));
    let mut report = |diagnosis: Diagnosis| {
        failures += usize::from(diagnosis.health == Health::Broken);
        warnings += usize::from(diagnosis.health == Health::Doubtful);
        if printed.is_ok() {
            printed = output::print(&line(&diagnosis));
        }
    };
    let examination = doctor::examine(&settings, args.repository.as_deref(), &mut report);
    tokio::runtime::Runtime::new()?.block_on(examination);
    printed?;
    let (failed, warned) = (count(failures, "failure"), count(warnings, "warning"));
    output::print(&format!("\n{failed}, {warned}.\n"))?;
    Ok(ExitCode::from(u8::from(failures > 0)))
}
