//! `acs patch` in a folder on this machine, and the delta log for either front.

pub(crate) mod ledger;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::place::Place;
use crate::config::Config;
use crate::delivery::{local_git, work_tree};
use crate::engine::error::FileError;
use crate::engine::{external::Judge, path, plan::FileWrite, repo::Repo, text::Text};
use crate::report::patch::{HOW_TO_NAME_A_LOG, commit_message};
use crate::workflows::patch::{self, Concern, Error, Session, read_log};
pub(crate) use crate::workflows::patch::{
    Decision, Delta, Offer, Project, Reader, Side, Standing, State, Summary,
};

/// The id of the commit, if one was made. A commit that fails must not cost the report.
pub(crate) type Commit = anyhow::Result<Option<String>>;

pub(crate) struct Patch<'a> {
    place: &'a Place,
    project: Project,
    log: Vec<Delta>,
    selected: Vec<Delta>,
}

impl<'a> Patch<'a> {
    /// For the nearest project at or above the current folder, and the delta `id` or all.
    /// `None` if there is no log and none is `required`, or one for a knowledge graph only, and no such graph.
    pub(crate) fn find(
        place: &'a Place,
        log: Option<PathBuf>,
        id: Option<&str>,
        required: bool,
    ) -> anyhow::Result<Option<Self>> {
        let folder = place.path_of(Path::new("."))?;
        let mut projects = path::ancestors(&folder).map(|root| graph(&*place.repo, root));
        let graph = projects.find_map(Result::transpose).transpose()?;
        let config = Config::load(&*place.repo, None);
        let Some(log) = find_log(place, log, &config)? else {
            ensure!(
                graph.is_none() && !required,
                "there is no delta log: {HOW_TO_NAME_A_LOG}"
            );
            return Ok(None);
        };
        let Some(project) = project(&*place.repo, graph, &log, &config.unwrap_or_default())? else {
            return Ok(None);
        };
        Ok(Some(Self {
            selected: patch::select(&log, id)?.to_vec(),
            place,
            project,
            log,
        }))
    }

    pub(crate) fn status(&self) -> Summary {
        let mut summary = patch::status(&self.project, &self.selected);
        summary.note_others(&self.project, &self.log);
        summary
    }

    /// Writes each approved edit at once, and commits them unless that would take a person's own along.
    pub(crate) fn apply(
        &self,
        people: Option<(&dyn Judge, &dyn Reader)>,
        take: Option<Side>,
        commits: bool,
        note: &dyn Fn(&str),
    ) -> anyhow::Result<(Summary, Commit)> {
        let (place, root) = (self.place, self.place.writable_root()?);
        let commits = commits && place.in_git;
        let (mut dirty, mut touched) = (BTreeSet::new(), BTreeSet::new());
        for file in self.project.paths().into_iter().filter(|_| commits) {
            dirty.extend(local_git::is_dirty(root, &file)?.then_some(file));
        }
        let twins = patch::twins(&*place.repo, &self.project);
        let mut session = Session {
            repo: &*place.repo,
            people: people.map(|(judge, reader)| (judge as _, reader as _)),
            take,
            save: &mut |writes: &[FileWrite]| {
                work_tree::apply(root, writes).map_err(|error| error.to_string())?;
                touched.extend(writes.iter().map(|write| write.path.clone()));
                Ok(())
            },
        };
        let mut summary = session.run(&self.project, &self.selected)?;
        summary.note_others(&self.project, &self.log);
        for (file, copy) in twins {
            if touched.contains(&file) && !touched.contains(&copy) {
                let text =
                    format!("its copy `{copy}` did not get this edit; run `acs copies sync`");
                summary.concerns.push(Concern { file, text });
            }
        }
        if let Some(file) = touched.intersection(&dirty).next() {
            note(&format!(
                "Nothing was committed, since {file} had uncommitted changes before this run."
            ));
            return Ok((summary, Ok(None)));
        }
        let paths: Vec<&str> = touched.iter().map(String::as_str).collect();
        let commit = (commits && !paths.is_empty())
            .then(|| local_git::commit(root, &paths, &commit_message(&summary)));
        Ok((summary, commit.transpose().map_err(Into::into)))
    }
}

pub(crate) fn graph(repo: &dyn Repo, root: &str) -> Result<Option<Project>, Error> {
    Project::read(repo, root)
}

pub(crate) fn project(
    repo: &dyn Repo,
    graph: Option<Project>,
    log: &[Delta],
    config: &Config,
) -> Result<Option<Project>, Error> {
    Project::for_log(repo, graph, log, &config.extra_files(repo))
}

fn find_log(
    place: &Place,
    named: Option<PathBuf>,
    config: &Result<Config, FileError>,
) -> anyhow::Result<Option<Vec<Delta>>> {
    let plugin = std::env::var_os("CLAUDE_PLUGIN_ROOT").filter(|root| !root.is_empty());
    let of_plugin = plugin.map(|root| Path::new(&root).join("references/deltas.md"));
    // Every plugin sets that variable for its own commands.
    if let Some(file) = named.or(of_plugin.filter(|file| file.exists())) {
        let name = file.display().to_string();
        let bytes =
            std::fs::read(&file).with_context(|| format!("cannot read the delta log {name}"))?;
        return Ok(Some(log_from(&name, bytes)?));
    }
    let settings = config.clone()?.patch;
    match (settings.deltas, settings.repository) {
        (Some(file), None) => Ok(Some(log_in(&*place.repo, &file)?)),
        (Some(file), Some(other)) => bail!(
            "the config names a delta log in {other}, which only the App reads; check that out, and pass its {file} to --deltas"
        ),
        (None, _) => Ok(None),
    }
}

pub(crate) fn log_from(name: &str, bytes: Vec<u8>) -> Result<Vec<Delta>, Error> {
    read_log(name, Text::decode(bytes))
}

pub(crate) fn log_in(repo: &dyn Repo, file: &str) -> Result<Vec<Delta>, Error> {
    let text = repo
        .text(&path::join("", file).unwrap_or_default())
        .map_err(|cause| FileError::new(file, format!("the delta log cannot be read: {cause}")))?;
    read_log(file, text)
}
