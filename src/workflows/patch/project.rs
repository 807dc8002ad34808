//! The files that a patch may change, as they stand at one moment of a run.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use super::records::{RECORDS_PATH, Records};
use super::section::line_edits;
use super::stamps::Stamps;
use super::{Delta, Error, Standing, State};
use crate::engine::discovery::{self, ContextFile};
use crate::engine::document::Document;
use crate::engine::known::files::is_markdown;
use crate::engine::near_miss::{did_you_mean, nearest_file};
use crate::engine::path;
use crate::engine::plan::{Changes, Edit, Rules, admit};
use crate::engine::repo::{Overlay, Repo, Resolved};
use crate::engine::text::Text;

pub(crate) const CONFIG_NAME: &str = ".commons.yml";
/// The names by which a delta means one of a knowledge graph's generated skills.
pub(super) const SKILLS: [&str; 2] = ["process", "knowledge-graph"];
const NO_FILE: &str = "this project has no such file";

#[derive(Clone, Debug, Default)]
pub struct Project {
    root: String,
    stamps: Option<Stamps>,
    pub(super) records: Records,
    /// By the log's word for each.
    pub(super) files: BTreeMap<String, Document>,
    /// By id, why a delta is out of scope.
    barred: BTreeMap<String, String>,
    /// The ids among those whose file is probably misspelt, or has lost what it was given.
    misplaced: BTreeSet<String>,
}

fn skill_path(root: &str, name: &str) -> String {
    path::join(root, &format!(".claude/skills/{name}/SKILL.md")).unwrap_or_default()
}

/// With its real path.
fn read_file(repo: &dyn Repo, file: String) -> Result<Option<(String, Text)>, Error> {
    let real = match repo.resolve(&file) {
        Resolved::Missing(_) => return Ok(None),
        Resolved::Found(real) => real,
        Resolved::InSubmodule | Resolved::Outside => file.clone(),
    };
    match repo.text(&real) {
        Ok(text) => Ok(Some((real, text))),
        Err(cause) => Err(Error::Unwritable {
            file,
            cause: cause.to_string(),
        }),
    }
}

impl Project {
    /// A knowledge graph. `None` if the folder `root` has no `.commons.yml`.
    pub fn read(repo: &dyn Repo, root: &str) -> Result<Option<Self>, Error> {
        let config = path::join(root, CONFIG_NAME).unwrap_or_default();
        let Some((file, text)) = read_file(repo, config)? else {
            return Ok(None);
        };
        let mut project = Self {
            root: root.to_owned(),
            stamps: Some(Stamps::parse(&file, text)?),
            ..Self::default()
        };
        for name in SKILLS {
            if let Some((file, text)) = read_file(repo, skill_path(root, name))? {
                (project.files).insert(name.to_owned(), Document::parse(&file, text));
            }
        }
        Ok(Some(project))
    }

    /// What `log` can change: in the `graph`, if there is one, and in context files. `extra` names more of those.
    /// `None` if there is no graph and the log is for nothing else.
    pub(crate) fn for_log(
        repo: &dyn Repo,
        graph: Option<Self>,
        log: &[Delta],
        extra: &[String],
    ) -> Result<Option<Self>, Error> {
        if log.iter().all(Delta::is_for_graph) {
            return Ok(graph);
        }
        let mut project = graph.unwrap_or_default();
        if !log.iter().any(Delta::is_for_graph) {
            project.stamps = None;
        }
        if let Some((_, text)) = read_file(repo, RECORDS_PATH.to_owned())? {
            project.records = Records::parse(text)?;
        }
        let discovered = LazyCell::new(|| discovery::discover(repo, extra).files);
        let is_context = |file: &str| {
            let is_named = |known: &ContextFile| known.names().any(|name| name == file);
            let is_data = matches!(
                path::extension(file),
                Some("toml" | "yaml" | "yml" | "json")
            );
            path::is_plain(file)
                && !is_data
                && (discovery::classify(file).is_some()
                    || ((is_markdown(file) || repo.exists(file))
                        && discovered.iter().any(is_named)))
        };
        for delta in log {
            let file = project.path_of(delta);
            let bar = match delta.is_for_graph() {
                true => (project.stamps.is_none()).then(|| format!("there is no `{CONFIG_NAME}`")),
                false if !is_context(&file) => Some("it is no context file".to_owned()),
                false => project.load(repo, delta, &file).err(),
            };
            let Some(mut bar) = bar else { continue };
            if !(delta.is_for_graph() || (is_context(&file) && repo.exists(&file))) {
                // A namesake in another folder is no slip: a log may serve repositories of several layouts.
                let known = discovered.iter().map(ContextFile::path);
                let known =
                    Vec::from_iter(known.filter(|it| path::parent(it) == path::parent(&file)));
                let meant = nearest_file(&file, &known).filter(|_| !repo.exists(&file));
                if meant.is_some() || !is_context(&file) || project.records.find(delta).is_some() {
                    project.misplaced.insert(delta.id.clone());
                }
                bar += &did_you_mean(meant);
            }
            project.barred.insert(delta.id.clone(), bar);
        }
        // A check of a log that reaches no file could never fail.
        if log.iter().all(|it| project.barred.contains_key(&it.id)) {
            let paths = log.iter().filter(|it| !it.is_for_graph());
            project.misplaced.extend(paths.map(|it| it.id.clone()));
        }
        Ok(Some(project))
    }

    /// A file that only imports another stands for that one.
    fn load(&mut self, repo: &dyn Repo, delta: &Delta, file: &str) -> Result<(), String> {
        let read = |file: &str| {
            let mut found = discovery::read_only(repo, &[file.to_owned()]);
            let cause = found.notes.pop().filter(|_| repo.exists(file));
            (found.files.pop()).ok_or_else(|| cause.unwrap_or(NO_FILE.to_owned()))
        };
        let mut found = read(file)?;
        if let Some(target) = found.points_to.as_deref()
            && discovery::classify(target).is_some()
        {
            found = read(target)?;
        }
        let end = found.document.content().len();
        (self.files).insert(delta.file.clone(), found.document.clone());
        let source = match self.section(delta) {
            Ok(section) => found.managed_by(section.span.start),
            Err(_) => (found.managed.iter().find(|it| it.span == (0..end))).map(|it| &*it.source),
        };
        source.map_or(Ok(()), |source| Err(format!("it is generated: {source}")))
    }

    pub(super) fn file_of(&self, delta: &Delta) -> Option<&Document> {
        let is_barred = self.barred.contains_key(&delta.id);
        self.files.get(&delta.file).filter(|_| !is_barred)
    }

    fn path_of(&self, delta: &Delta) -> String {
        match self.files.get(&delta.file) {
            Some(file) => file.path.clone(),
            None if SKILLS.contains(&&*delta.file) => skill_path(&self.root, &delta.file),
            None => delta.file.clone(),
        }
    }

    pub(crate) fn needs_bootstrap(&self) -> bool {
        self.stamps.as_ref().is_some_and(|it| !it.has_block())
    }

    pub fn bootstrap(&mut self) -> Result<(), Error> {
        let mut present = SKILLS.to_vec();
        present.retain(|name| self.files.contains_key(*name));
        match self.stamps.as_mut().filter(|it| !it.has_block()) {
            Some(stamps) => stamps.bootstrap(&present),
            None => Ok(()),
        }
    }

    pub fn stamp(&mut self, delta: &Delta) -> Result<(), Error> {
        match self.stamps.as_mut().filter(|_| delta.is_for_graph()) {
            Some(stamps) => stamps.stamp(delta)?,
            None => self.records.put(delta),
        }
        Ok(())
    }

    fn is_stamped(&self, delta: &Delta) -> bool {
        match self.stamps.as_ref().filter(|_| delta.is_for_graph()) {
            Some(stamps) => stamps.has(delta),
            None => self.records.has(delta),
        }
    }

    pub(super) fn reason(&self, delta: &Delta, state: State) -> &str {
        match state {
            State::OutOfScope => self.barred.get(&delta.id).map_or(NO_FILE, String::as_str),
            State::AnchorMissing => "the file has no heading with exactly that text",
            State::AnchorAmbiguous => "the file has that heading more than once",
            State::Superseded => "a later delta gives this section",
            State::Applied | State::Pending | State::Conflict => "",
        }
    }

    pub(crate) fn standing(&self, delta: &Delta) -> Standing {
        let state = match self.section(delta) {
            _ if delta.is_superseded => State::Superseded,
            Err(State::OutOfScope) => State::OutOfScope,
            _ if self.is_stamped(delta) => State::Applied,
            _ if delta.is_literal() => State::Pending,
            found => found.err().unwrap_or(State::Pending),
        };
        let record = self.records.find(delta).filter(|_| delta.is_literal());
        let mut standing = Standing {
            id: delta.id.clone(),
            state,
            file: self.path_of(delta),
            anchor: delta.anchor.clone(),
            version: delta.version.clone(),
            outcome: None,
            reason: Some(self.reason(delta, state).to_owned()).filter(|it| !it.is_empty()),
            written: None,
            literal: delta.is_literal(),
            applied_version: record.map(|record| record.version.clone()),
            rationale: delta.rationale.trim().to_owned(),
            amiss: state == State::OutOfScope && self.misplaced.contains(&delta.id),
            change: None,
            conflicts: Vec::new(),
        };
        match record {
            _ if delta.is_literal() && state == State::Pending => {
                self.try_text(delta, None, &mut standing);
            }
            Some(own) if state == State::Applied && own.version == delta.version => {
                let reason = "the log's text has changed since, but not its version";
                let reason = (own.text() != delta.text).then_some(reason);
                standing.reason = self.absence(delta, own).or(reason).map(str::to_owned);
                standing.amiss = standing.reason.is_some();
            }
            _ => {}
        }
        standing
    }

    /// By path, since two of the log's words can lead to one file.
    fn texts(&self) -> BTreeMap<&str, Option<&Text>> {
        let files = self.files.values().map(|it| (&*it.path, Some(&it.text)));
        let stamps = self.stamps.iter().map(|it| (&*it.path, Some(&it.text)));
        let records = (RECORDS_PATH, self.records.text.as_ref());
        files.chain(stamps).chain([records]).collect()
    }

    pub fn paths(&self) -> Vec<String> {
        self.texts().into_keys().map(str::to_owned).collect()
    }

    /// The writes that turn `earlier` into this. Lines that are the same keep their bytes.
    pub fn changes_since(&self, earlier: &Self, repo: &dyn Repo) -> Result<Changes, Error> {
        let (mut edits, mut stored) = (Vec::new(), BTreeMap::new());
        for ((file, old), new) in earlier.texts().into_iter().zip(self.texts().into_values()) {
            match (old, new.map(Text::as_str)) {
                (Some(old), Some(new)) => {
                    let own = line_edits(file, old, 0..old.as_str().len(), new);
                    edits.extend(own.into_iter().map(|edit| edit.with_line_ends_of(old)));
                    stored.insert(file.to_owned(), Some(old.bytes().to_vec()));
                }
                (None, Some(new)) => {
                    edits.push(Edit::create(file, new.to_owned(), "record deltas".into()))
                }
                (_, None) => {}
            }
        }
        let paths = self.paths();
        let rules = Rules {
            may_write: &|file| paths.iter().any(|own| own == file),
            ..Rules::OPEN
        };
        let mut changes = admit(&Overlay::new(repo, stored), edits, &rules);
        // An interrupted run must not record what it has not written.
        (changes.writes).sort_by_key(|write| write.path == RECORDS_PATH);
        match changes.held.first() {
            Some(held) => Err(Error::Unwritable {
                file: held.edit.file.clone(),
                cause: held.reason.to_string(),
            }),
            None => Ok(changes),
        }
    }
}
