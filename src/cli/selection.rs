//! The options that say what to check, which several commands share.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::{output, progress, repository_path};
use crate::engine::plan::Plan;
use crate::git::Git;
use crate::report::commands::Commands;
use crate::report::terminal::Done;
use crate::run::{self, Repair, Request, Target};

/// The folder of the user's shell. It must be read before `-C` leaves it.
pub(super) static START: LazyLock<PathBuf> =
    LazyLock::new(|| Path::new(".").canonicalize().unwrap_or_default());

#[derive(clap::Args)]
pub(crate) struct Selection {
    /// Check these files, separated by commas, and no others
    #[arg(long, value_delimiter = ',', value_name = "PATHS")]
    files: Vec<String>,
    /// The file that others are compared with [default: CLAUDE.md, else the one changed last]
    #[arg(long, value_name = "FILE")]
    canonical: Option<String>,
    /// Look for missing coverage since this commit [default: the canonical file's last]
    #[arg(long, value_name = "REV")]
    since: Option<String>,
}

impl Selection {
    pub(crate) fn is_partial(&self) -> bool {
        self.files.iter().any(|file| !file.trim().is_empty())
    }

    /// The selected files take the place of the request's.
    pub(crate) fn plan_for(
        &self,
        git: &Git,
        target: Target,
        request: Request,
    ) -> anyhow::Result<Plan> {
        let Request {
            files, canonical, ..
        } = self.request(git)?;
        let request = Request {
            files,
            canonical,
            ..request
        };
        let target = Target {
            since: self.since.clone(),
            ..target
        };
        let mut plan = progress::during("Checking claims", || run::check(git, &target, &request))?;
        note_shallow(git, &mut plan);
        Ok(plan)
    }

    /// How to write further commands on the same findings.
    pub(crate) fn commands(&self, git: &Git, target: &Target) -> anyhow::Result<Commands> {
        let Request {
            files, canonical, ..
        } = self.request(git)?;
        let option = |name: &str, value: Option<String>| value.map(|it| [name.to_owned(), it]);
        let selection = [
            option("--files", Some(files.join(",")).filter(|it| !it.is_empty())),
            option("--canonical", canonical),
            option("--since", self.since.clone()),
        ];
        let base = option("--base", target.base.clone()).into_iter().flatten();
        let change = base.chain(target.staged.then(|| "--staged".to_owned()));
        Ok(Commands {
            root: git.work_dir().ok().and_then(way_to),
            change: change.collect(),
            selection: selection.into_iter().flatten().flatten().collect(),
            rev: target.rev.clone(),
        })
    }

    fn request(&self, git: &Git) -> anyhow::Result<Request> {
        let located = |typed: &str| repository_path(git, typed);
        let files = self.files.iter().map(|file| file.trim());
        let files = files.filter(|file| !file.is_empty()).map(located);
        Ok(Request {
            files: files.collect::<Result<_, _>>()?,
            canonical: self.canonical.as_deref().map(located).transpose()?,
            ..Request::default()
        })
    }
}

/// The App deepens its clone by itself. Here only the user can, so the user is always told.
fn note_shallow(git: &Git, plan: &mut Plan) {
    plan.history_ran_out |= !plan.compared && git.is_shallow();
}

/// Reports give paths from the root, and in another folder the same path may name another file.
fn way_to(root: &Path) -> Option<String> {
    match START.strip_prefix(root).map(|below| below.iter().count()) {
        Ok(0) => None,
        Ok(depth) => Some(vec![".."; depth].join("/")),
        Err(_) => Some(root.display().to_string()),
    }
}

/// The options of the commands that write.
#[derive(clap::Args)]
pub(crate) struct Scope {
    /// Keep to what is introduced since the merge base with this commit
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Keep to what the staged changes introduce. The result is not staged
    #[arg(long)]
    staged: bool,
    /// Print a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    selection: Selection,
}

impl Scope {
    pub(crate) fn target(&self) -> Target {
        Target {
            base: self.base.clone(),
            staged: self.staged,
            since: self.selection.since.clone(),
            ..Target::default()
        }
    }

    pub(crate) fn repair<'a>(&self, git: &'a Git) -> anyhow::Result<Repair<'a>> {
        let request = self.selection.request(git)?;
        Ok(Repair::new(git, self.target(), request, self.dry_run)?)
    }

    /// Prints what was done and what is left. A dry run keeps standard output for its diff.
    pub(crate) fn report(
        &self,
        git: &Git,
        repair: &Repair,
        done: Done,
        left: &mut Plan,
        render: fn(&Done, &Plan, &Commands) -> String,
    ) -> anyhow::Result<()> {
        let writes = repair.writes();
        let done = Done {
            to_stage: repair.to_stage(left),
            adjusted: repair.adjusted.clone(),
            mentions: repair.mentions.clone(),
            is_dry_run: self.dry_run,
            ..done
        };
        note_shallow(git, left);
        output::caveats(left);
        let text = render(&done, left, &self.selection.commands(git, &self.target())?);
        if !self.dry_run {
            return output::print(&text);
        }
        output::print_diff(&writes)?;
        output::say(&text);
        Ok(())
    }
}

/// `repair`'s findings as things stand.
pub(crate) fn check(repair: &mut Repair) -> anyhow::Result<Plan> {
    Ok(progress::during("Checking claims", || repair.plan())?)
}
