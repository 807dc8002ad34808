//! Runs a request about copies under a repository's config.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::config::Config;
use crate::delivery::{last_sync::LastSync, refresh::Proposal, work_tree};
use crate::engine::{repo::Repo, text::Text};
use crate::git::{Git, View};
use crate::report::copies::{TITLE, pull_request_body};
use crate::workflows::copies::{self, link};
pub(crate) use crate::workflows::copies::{Error, Options, Outcome};

/// Plans a sync of `view` under its own config, and with `writes` changes the work tree.
pub(crate) fn sync(
    git: &Git,
    view: &View,
    options: Options,
    writes: bool,
) -> anyhow::Result<Outcome> {
    let is_committed = view.commit(0).is_some_and(|it| it.id.is_some());
    let mut last = match is_committed && !writes {
        true => LastSync::default(),
        false => LastSync::read(git, view),
    };
    let mut options = configured(view, options)?;
    let decoded = |(file, text): (&String, &String)| {
        (
            file.clone(),
            Arc::new(Text::decode(text.clone().into_bytes())),
        )
    };
    options.synced = last.texts.iter().map(decoded).collect();
    let outcome = copies::sync(view, &options)?;
    if writes && !outcome.changes.writes.is_empty() {
        for file in outcome.copies_of_written() {
            last.note(&file, view.stored(&file).ok(), false);
        }
        for write in &outcome.changes.writes {
            last.note(&write.path, write.after.clone(), true);
        }
        work_tree::apply(git.work_dir()?, &outcome.changes.writes)?;
        work_tree::remove_emptied(git.work_dir()?, &outcome.changes.writes);
        last.save(git);
    }
    Ok(outcome)
}

/// The same for links. `to` is the file or folder that holds the originals.
pub(crate) fn make_links(
    git: &Git,
    options: Options,
    to: Option<&str>,
    writes: bool,
) -> anyhow::Result<link::Outcome> {
    let (view, root) = (git.work_tree()?, git.work_dir()?);
    let unlisted =
        |folder: &str| work_tree::files_in(root, folder).find(|it| !view.tree().contains(it));
    let outcome = link::link(&view, &configured(&view, options)?, to, &unlisted)?;
    if writes {
        for link in &outcome.links {
            let own = outcome
                .changes
                .writes
                .iter()
                .filter(|write| link.covers(&write.path));
            let own: Vec<_> = own.cloned().collect();
            match link.form {
                link::Form::Import => work_tree::apply(root, &own)?,
                link::Form::Symlink => work_tree::link(root, &link.path, &link.target, &own)?,
            }
        }
    }
    Ok(outcome)
}

fn configured(view: &View, options: Options) -> anyhow::Result<Options> {
    Ok(Options {
        ignores: Config::load(view, None)?.ignore_rules(),
        ..options
    })
}

/// What a pull request would hold.
pub(crate) fn refresh(
    repo: &dyn Repo,
    config: &Config,
    refused: BTreeSet<String>,
) -> Result<(Outcome, Proposal), Error> {
    let options = Options {
        ignores: config.ignore_rules(),
        refused,
        ..Options::default()
    };
    let outcome = copies::sync(repo, &options)?;
    let proposal = Proposal {
        changes: outcome.changes.clone(),
        title: TITLE.to_owned(),
        commit_message: TITLE.to_owned(),
        body: pull_request_body(&outcome),
        // What could not be read may hide the edits that an open pull request holds.
        complete: !outcome.changes.edits.is_empty()
            || (outcome.notes.is_empty() && !outcome.history_ran_out),
        ..Proposal::default()
    };
    Ok((outcome, proposal))
}
