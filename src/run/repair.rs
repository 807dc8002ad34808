//! Mends and dismisses findings in a checkout.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{anyhow, bail};

use super::change::edits_for;
use super::context::{at_target, judge};
use super::{Error, Request, Target};
use crate::config::{CONFIG_PATH, ignore};
use crate::delivery::work_tree;
use crate::engine::finding::Finding;
use crate::engine::plan::{self, CannotMend, Changes, Edit, FileWrite, Mend, Plan, Rules, admit};
use crate::engine::repo::{Overlay, Repo};
use crate::engine::text::squeeze;
use crate::git::Git;
use crate::report::remedy::Remedies;
use crate::workflows::context;

/// One fix can uncover another, as when a fixed import brings in a file with drift of its own.
pub(crate) const MOST_ROUNDS: usize = 10;

/// A series of writes to one work tree, each planned on what the earlier ones left.
pub(crate) struct Repair<'a> {
    git: &'a Git,
    root: &'a Path,
    target: Target,
    request: Request,
    is_dry_run: bool,
    /// By path: each file as it was at the start, and as it is now.
    written: BTreeMap<String, FileWrite>,
    /// By path. Such a line may speak of other work that is not staged, so the index cannot prove it wrong.
    unstaged_lines: BTreeMap<String, BTreeSet<String>>,
    /// What the index alone gives, where files on disk stand in for some of it.
    of_index: Option<Plan>,
    /// By path: how many lines were changed only to keep the layout.
    pub adjusted: BTreeMap<String, usize>,
    /// The other lines that name what `fix` has mended.
    pub mentions: Vec<Finding>,
}

impl<'a> Repair<'a> {
    pub(crate) fn new(
        git: &'a Git,
        target: Target,
        request: Request,
        is_dry_run: bool,
    ) -> Result<Self, Error> {
        Ok(Self {
            git,
            root: git.work_dir()?,
            target,
            request,
            is_dry_run,
            written: BTreeMap::new(),
            unstaged_lines: BTreeMap::new(),
            of_index: None,
            adjusted: BTreeMap::new(),
            mentions: Vec::new(),
        })
    }

    /// The findings as things stand. With a base, it has edits only for what the change introduces.
    pub(crate) fn plan(&mut self) -> Result<Plan, Error> {
        loop {
            let plan = at_target(
                self.git,
                &self.target,
                &self.request,
                |repo, config, options| {
                    let mut plan = judge(repo, config, options, &self.target)?;
                    if plan.compared {
                        plan.changes = admit(repo, self.own_edits(&plan), &Rules::OPEN);
                    }
                    Ok(plan)
                },
            )?;
            if !(self.target.staged && self.read_unstaged(&plan)?) {
                return Ok(plan);
            }
            self.of_index.get_or_insert(plan);
        }
    }

    fn own_edits(&self, plan: &Plan) -> Vec<Edit> {
        let remedies = Remedies::of(plan);
        let is_own = |finding: &&Finding| {
            let unstaged = self.unstaged_lines.get(&finding.file);
            finding.introduced
                && unstaged.is_none_or(|lines| !lines.contains(&squeeze(&finding.source_line)))
        };
        let own = plan.findings.iter().filter(is_own);
        own.filter_map(|finding| remedies.get(finding).filter(|it| it.held.is_none()))
            .map(|remedy| remedy.edit.clone())
            .collect()
    }

    /// Edits go to the files on disk, so those stand in for the staged ones. Returns whether one is new.
    fn read_unstaged(&mut self, plan: &Plan) -> Result<bool, Error> {
        let (index, disk) = (self.git.staged()?, self.git.work_tree()?);
        let (index, disk): (&dyn Repo, &dyn Repo) = (&index, &disk);
        let checked = plan.files.iter().map(|file| file.path.as_str());
        let others = plan.config_files.iter().map(String::as_str);
        let known = self.request.unsaved.len();
        for file in checked.chain(others).chain([CONFIG_PATH]) {
            let (Ok(text), staged) = (disk.text(file), index.text(file).ok()) else {
                continue;
            };
            let is_staged = staged.as_ref().is_some_and(|it| it.bytes() == text.bytes());
            if is_staged || self.request.unsaved.contains_key(file) {
                continue;
            }
            let lines = |text: &str| text.lines().map(squeeze).collect::<BTreeSet<_>>();
            let staged = lines(staged.as_ref().map_or("", |text| text.as_str()));
            (self.unstaged_lines).insert(file.to_owned(), &lines(text.as_str()) - &staged);
            (self.request.unsaved).insert(file.to_owned(), Some(text.bytes().to_vec()));
        }
        Ok(self.request.unsaved.len() > known)
    }

    /// Makes the proven edits until there are none. Returns them, and the last plan.
    pub(crate) fn fix(&mut self) -> anyhow::Result<(Vec<Edit>, Plan)> {
        let mut plan = self.plan()?;
        let mut applied = Vec::new();
        let remedies = Remedies::of(&plan);
        let proven = plan.false_claims().filter(|it| remedies.get(it).is_some());
        self.mentions = proven.flat_map(|it| it.mentions.clone()).collect();
        // All of a rename's places are mended together, since the certain ones vouch for the others.
        if let Some(changes) = self.with_history(&plan)? {
            applied.extend(self.write(changes)?);
            plan = self.plan()?;
        }
        for _ in 0..MOST_ROUNDS {
            if plan.changes.writes.is_empty() {
                break;
            }
            applied.extend(self.write(plan.changes)?);
            plan = self.plan()?;
        }
        // A finding that is left tells of its own.
        let told = plan.false_claims().flat_map(|it| &it.mentions);
        let told: BTreeSet<_> = told.map(|it| (&it.file, &it.source_line)).collect();
        self.mentions
            .retain(|it| !told.contains(&(&it.file, &it.source_line)));
        Ok((applied, plan))
    }

    /// A change's edits, with those that only its commits prove. Its two ends alone do not show the
    /// rename of a file that was then rewritten, and the check after the merge would.
    fn with_history(&self, change: &Plan) -> Result<Option<Changes>, Error> {
        let Some(base) = self.target.base.as_ref().filter(|_| !self.target.staged) else {
            return Ok(None);
        };
        let whole = Target {
            base: None,
            ..self.target.clone()
        };
        let is_own = |finding: &Finding| {
            let commit = finding.commit.as_ref().filter(|it| !it.wrote_claim);
            commit.is_some_and(|commit| {
                let shared = self.git.merge_base(base, &commit.id);
                shared.is_ok_and(|shared| shared.to_string() != commit.id)
            })
        };
        at_target(self.git, &whole, &self.request, |repo, config, options| {
            let past = judge(repo, config, options, &whole)?;
            let edits = [edits_for(&past, is_own), change.changes.edits.clone()].concat();
            Ok(Some(admit(repo, edits, &Rules::OPEN)))
        })
    }

    /// Mends the repeats of each finding too. The inner error leaves every file as it was.
    pub(crate) fn mend(
        &mut self,
        asked: &[(&Finding, Mend)],
    ) -> anyhow::Result<Result<Vec<Edit>, CannotMend>> {
        let all = asked
            .iter()
            .flat_map(|(finding, how)| finding.mended_by(how));
        let mut all: Vec<_> = all.collect();
        // A repeat that was named too gets what was asked for it.
        let mut seen = BTreeSet::new();
        all.splice(..0, asked.iter().cloned());
        all.retain(|(it, _)| seen.insert((&it.file, it.span.start, it.span.end, it.pattern)));
        let (links, texts): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| it.0.is_symlink());
        let planned = self.on_files(|repo| -> Result<_, CannotMend> {
            let links = links.iter().map(|(it, how)| plan::relink(repo, it, how));
            let links = links.collect::<Result<Vec<_>, _>>()?;
            Ok((links, plan::mend(repo, &texts, &Rules::OPEN)?))
        })?;
        let (links, changes) = match planned {
            Ok(planned) => planned,
            Err(cause) => return Ok(Err(cause)),
        };
        let mut edits = self.write(changes)?;
        for (edit, write) in links {
            if !self.is_dry_run {
                work_tree::relink(self.root, &write)?;
            }
            self.record(write);
            edits.push(edit);
        }
        Ok(Ok(edits))
    }

    pub(crate) fn dismiss(
        &mut self,
        chosen: &[&Finding],
        plan: &Plan,
        reason: Option<&str>,
    ) -> anyhow::Result<()> {
        let changes =
            self.on_files(|repo| ignore::dismiss(repo, chosen, &plan.findings, reason))??;
        self.write(changes).map(drop)
    }

    /// Writes a first context file, and returns its text.
    pub(crate) fn init(&mut self, file: &str) -> anyhow::Result<String> {
        let text = at_target(self.git, &self.target, &self.request, |repo, _, options| {
            Ok(context::first_file::draft(repo, file, options)?)
        })?;
        if self.root.join(file).symlink_metadata().is_ok() {
            bail!("{file} is there already, and is never overwritten");
        }
        let edit = Edit::create(file, text.clone(), "write a first context file".to_owned());
        let changes = self.on_files(|repo| admit(repo, vec![edit], &Rules::OPEN))?;
        match changes.held.first() {
            Some(held) => Err(anyhow!("cannot write {file}: {}", held.reason)),
            None => self.write(changes).map(|_| text),
        }
    }

    /// All that has been written, or in a dry run would have been.
    pub(crate) fn writes(&self) -> Vec<FileWrite> {
        self.written.values().cloned().collect()
    }

    /// The files that a check of the index needs in order to agree with `left`, also from an earlier run.
    pub(crate) fn to_stage(&self, left: &Plan) -> Vec<String> {
        let mut files: BTreeSet<&str> = self.written.keys().map(String::as_str).collect();
        if let Some(staged) = &self.of_index {
            let still: BTreeSet<_> = left.false_claims().map(|it| &it.fingerprint).collect();
            let own = staged.false_claims().filter(|it| it.introduced);
            let mended = own.filter(|it| !still.contains(&it.fingerprint));
            let config = (left.ignored > staged.ignored).then_some(CONFIG_PATH);
            let changed = mended.map(|it| it.file.as_str()).chain(config);
            files.extend(changed.filter(|file| self.unstaged_lines.contains_key(*file)));
        }
        let files = files.into_iter().filter(|_| self.target.staged);
        files.map(str::to_owned).collect()
    }

    fn on_files<T>(&self, work: impl FnOnce(&dyn Repo) -> T) -> Result<T, Error> {
        let disk = self.git.work_tree()?;
        Ok(match self.is_dry_run {
            true => work(&Overlay::new(&disk, self.request.unsaved.clone())),
            false => work(&disk),
        })
    }

    /// Returns the edits in the order of their places.
    fn write(&mut self, mut changes: Changes) -> anyhow::Result<Vec<Edit>> {
        if !self.is_dry_run {
            work_tree::apply(self.root, &changes.writes)?;
        }
        for write in changes.writes {
            *self.adjusted.entry(write.path.clone()).or_default() +=
                plan::adjusted_lines(&write, &changes.edits);
            self.record(write);
        }
        (changes.edits).sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        Ok(changes.edits)
    }

    fn record(&mut self, write: FileWrite) {
        let after = write.after.clone();
        if self.is_dry_run || self.target.staged {
            (self.request.unsaved).insert(write.path.clone(), after.clone());
        }
        let first = self.written.entry(write.path.clone()).or_insert(write);
        first.after = after;
    }
}
