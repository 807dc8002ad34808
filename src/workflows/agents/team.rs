//! Loads the canonical agents, each tool's copies and the baselines.

use std::collections::{BTreeMap, BTreeSet};

use super::agent::{Agent, is_slug};
use super::baseline::{Baseline, Store};
use super::canonical::{self, AGENTS_FOLDER, Setup, TEAM_FILE};
use super::files::Files;
use super::{Error, Options, markers, native, translate};
use crate::engine::capabilities::SubagentTool;
use crate::engine::error::FileError;

pub(crate) struct Stored {
    pub file: String,
    pub agent: Agent,
}

/// The agents of one folder, by slug.
#[derive(Default)]
pub(crate) struct Roster {
    pub agents: BTreeMap<String, Stored>,
    /// Nothing is known of these, so they are neither compared nor taken for missing.
    pub unreadable: BTreeSet<String>,
    /// The files of those among them that hold git's conflict markers.
    pub marked: BTreeMap<String, String>,
}

impl Roster {
    fn add(
        &mut self,
        slug: &str,
        file: String,
        read: Result<Agent, FileError>,
        problems: &mut Vec<FileError>,
    ) {
        let checked = read.and_then(|agent| match self.agents.get(slug) {
            _ if !is_slug(slug) => Err(FileError::new(
                &file,
                "an agent's file name may hold only letters, digits, `.`, `_` and `-`",
            )),
            Some(first) => Err(FileError::new(
                &file,
                format!("{} is the agent `{slug}` too", first.file),
            )),
            None => Ok(agent),
        });
        match checked {
            Ok(agent) if !self.unreadable.contains(slug) => {
                drop(self.agents.insert(slug.to_owned(), Stored { file, agent }))
            }
            Ok(_) => {}
            Err(problem) => {
                self.agents.remove(slug);
                self.unreadable.insert(slug.to_owned());
                problems.push(problem);
            }
        }
    }

    pub(crate) fn get(&self, slug: &str) -> Option<&Agent> {
        Some(&self.agents.get(slug)?.agent)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Agent> {
        self.agents.values().map(|stored| &stored.agent)
    }

    pub(crate) fn excludes(&self, slug: &str, tool: SubagentTool) -> bool {
        (self.get(slug)).is_some_and(|agent| agent.excluded_frameworks.contains(&tool))
    }

    pub(crate) fn has(&self, slug: &str) -> bool {
        self.agents.contains_key(slug) || self.unreadable.contains(slug)
    }
}

/// A tool whose copies the team keeps in step.
pub(crate) struct Tracked {
    pub tool: SubagentTool,
    pub folder: String,
    pub copies: Roster,
    pub baseline: Baseline,
}

pub(crate) struct Team<'a> {
    pub files: Files<'a>,
    pub setup: Setup,
    /// The team file does not say which tools are tracked, so their files do.
    pub is_inferred: bool,
    pub canonical: Roster,
    /// The source first.
    pub tools: Vec<Tracked>,
    pub store: Store,
    pub problems: Vec<FileError>,
    /// Files that have lost an edit of their own, which git does not have.
    pub overruled: BTreeSet<String>,
    /// A person has asked for this copy by name, though it may be unrestricted.
    pub included: Option<(String, SubagentTool)>,
    /// The copies that were not created, since they would have been unrestricted.
    pub withheld: Vec<(String, SubagentTool)>,
}

/// The first of the tool's folders that holds anything.
pub(crate) fn usual_folder(files: &Files, tool: SubagentTool) -> &'static str {
    let folders = tool.folders;
    folders
        .iter()
        .find(|folder| files.repo.exists(folder))
        .unwrap_or(&folders[0])
}

impl<'a> Team<'a> {
    pub(crate) fn load(files: Files<'a>, options: &Options) -> Result<Self, Error> {
        let content = files.read(TEAM_FILE)?.ok_or(Error::NoTeam)?;
        let (setup, is_inferred) =
            canonical::read_team(&content).map_err(FileError::of(TEAM_FILE))?;
        let mut team = Self {
            files,
            store: Store::new(setup.source),
            overruled: BTreeSet::new(),
            included: None,
            withheld: Vec::new(),
            setup,
            is_inferred,
            canonical: Roster::default(),
            tools: Vec::new(),
            problems: Vec::new(),
        };
        for tool in SubagentTool::ALL {
            team.track(tool, options)?;
        }
        team.read_baselines()?;
        let home = team.setup.source;
        team.tools
            .sort_by_key(|tracked| (tracked.tool != home, tracked.tool.id()));
        for inner in team
            .files
            .list(AGENTS_FOLDER)
            .iter()
            .filter(|inner| !inner.contains('/'))
        {
            if native::may_be_agent(SubagentTool::Claude, inner) {
                team.read_canonical(inner.trim_end_matches(".md"));
            }
        }
        // Files that git ignores are not listed, so each agent that is known is also looked for by name.
        let mut known: BTreeSet<String> = team.canonical.agents.keys().cloned().collect();
        known.extend(
            team.tools
                .iter()
                .flat_map(|tracked| tracked.baseline.agents.keys().cloned())
                .filter(|slug| is_slug(slug)),
        );
        for slug in &known {
            if team
                .files
                .repo
                .tree()
                .get(&format!("{AGENTS_FOLDER}/{slug}.md"))
                .is_none()
            {
                team.read_canonical(slug);
            }
        }
        (0..team.tools.len()).for_each(|tracked| team.read_copies(tracked, &known));
        if team.setup.adopted {
            team.share_settings();
        }
        team.drop_doubtful_baselines();
        team.rewind_ignored_copies();
        Ok(team)
    }

    pub(crate) fn index_of(&self, tool: SubagentTool) -> Option<usize> {
        self.tools.iter().position(|tracked| tracked.tool == tool)
    }

    pub(crate) fn is_excluded(&self, slug: &str, tool: SubagentTool) -> bool {
        self.canonical.excludes(slug, tool)
    }

    fn read_baselines(&mut self) -> Result<(), FileError> {
        let mut slugs = BTreeSet::new();
        let tools = self.tools.iter().map(|it| (it.tool, it.folder.as_str()));
        for (tool, folder) in tools.chain([(SubagentTool::Claude, AGENTS_FOLDER)]) {
            let listed = self.files.list(folder);
            slugs.extend((listed.iter().filter_map(|it| tool.slug_of(it))).map(str::to_owned));
        }
        self.store.read_lines(&self.files, slugs)?;
        for tracked in &mut self.tools {
            tracked.baseline = self.store.baseline(tracked.tool);
        }
        Ok(())
    }

    /// Markers must not travel as if they were instructions.
    fn conflict_in(&self, slug: &str, file: &str, content: &str) -> Option<FileError> {
        let known = self.tools.iter();
        let known = known.filter_map(|tracked| tracked.baseline.agents.get(slug));
        let shown = known.map(|agent| markers::openings(&agent.instructions()).count());
        let is_merging = self.store.is_in_conflict(slug);
        let line = markers::conflict(content, shown.max().unwrap_or(0), is_merging)?;
        Some(FileError::at(file, line, markers::CAUSE))
    }

    fn track(&mut self, tool: SubagentTool, options: &Options) -> Result<(), FileError> {
        let is_source = tool == self.setup.source;
        let folder = self
            .setup
            .source_dir
            .as_deref()
            .filter(|_| is_source)
            .unwrap_or(usual_folder(&self.files, tool));
        let has_json = self.store.read_json(&self.files, tool)?;
        let is_in_team = match self.is_inferred {
            true => self.has_copies(tool, folder),
            false => is_source || self.setup.targets.contains(&tool),
        };
        if is_in_team || has_json || options.targets.contains(&tool) {
            self.tools.push(Tracked {
                tool,
                folder: folder.to_owned(),
                copies: Roster::default(),
                baseline: Baseline::default(),
            });
        }
        Ok(())
    }

    /// Any agent counts for the source. Another tool may have agents that are not the team's.
    fn has_copies(&self, tool: SubagentTool, folder: &str) -> bool {
        let is_copy = |inner: &String| {
            let is_known = |slug| {
                self.files
                    .repo
                    .exists(&format!("{AGENTS_FOLDER}/{slug}.md"))
            };
            tool == self.setup.source || tool.slug_of(inner).is_some_and(is_known)
        };
        self.files.list(folder).iter().any(is_copy)
    }

    fn read_canonical(&mut self, stem: &str) {
        let file = format!("{AGENTS_FOLDER}/{stem}.md");
        let Some(content) = self.files.read(&file).transpose() else {
            return;
        };
        let read = content.and_then(|content| {
            if let Some(conflict) = self.conflict_in(stem, &file, &content) {
                self.canonical.marked.insert(stem.to_owned(), file.clone());
                return Err(conflict);
            }
            canonical::read_agent(&file, &content).map_err(FileError::of(&file))
        });
        let slug = read.as_ref().map_or(stem, |agent| &agent.slug).to_owned();
        self.canonical.add(&slug, file, read, &mut self.problems);
    }

    fn read_copies(&mut self, index: usize, known: &BTreeSet<String>) {
        let (home, tracked) = (self.setup.source, &self.tools[index]);
        let tool = tracked.tool;
        let mut names: BTreeSet<String> = self
            .files
            .list(&tracked.folder)
            .into_iter()
            .filter(|inner| native::may_be_agent(tool, inner))
            .collect();
        let canonical = self.canonical.iter();
        names.extend(canonical.map(|agent| translate::source_path(agent, home, tool)));
        names.extend(
            tracked
                .baseline
                .agents
                .values()
                .filter(|agent| known.contains(&agent.slug))
                .map(|agent| translate::source_path(agent, tool, tool)),
        );
        for inner in names {
            let (file, slug) = (
                format!("{}/{inner}", self.tools[index].folder),
                tool.slug_of(&inner).unwrap_or_default(),
            );
            let Some(content) = self.files.read(&file).transpose() else {
                continue;
            };
            let read = content.and_then(|content| match self.conflict_in(slug, &file, &content) {
                Some(conflict) => {
                    let marked = &mut self.tools[index].copies.marked;
                    marked.insert(slug.to_owned(), file.clone());
                    Err(conflict)
                }
                None => read_copy(tool, &file, &inner, &content),
            });
            let read = match read {
                Ok(Some(agent)) => Ok(agent),
                Ok(None) if known.contains(slug) => Err(FileError::new(
                    &file,
                    "it has no front matter or keys, so it defines no agent",
                )),
                Ok(None) => continue,
                Err(problem) => Err(problem),
            };
            (self.tools[index].copies).add(slug, file, read, &mut self.problems);
        }
    }

    /// Another program copies `raw_front_matter` into every tool, as their baselines show.
    fn share_settings(&mut self) {
        for tracked in self
            .tools
            .iter()
            .filter(|tracked| tracked.tool != self.setup.source)
        {
            for (slug, Stored { agent, .. }) in &mut self.canonical.agents {
                let mut shared = agent.raw_front_matter.clone();
                shared.retain(|key, _| {
                    tracked
                        .baseline
                        .agents
                        .get(slug)
                        .is_some_and(|known| known.raw_front_matter.contains_key(key))
                });
                if !shared.is_empty() {
                    agent
                        .native_front_matter
                        .entry(tracked.tool)
                        .or_insert(shared);
                }
            }
        }
    }
}

pub(crate) fn read_copy(
    tool: SubagentTool,
    file: &str,
    inner: &str,
    content: &str,
) -> Result<Option<Agent>, FileError> {
    let slug = tool.slug_of(inner).unwrap_or_default();
    let read = |native| {
        translate::read(tool, slug, inner, &native).map_err(|cause| {
            let index = content
                .lines()
                .position(|line| line.starts_with("handoffs"));
            FileError::at(file, index.unwrap_or(0) + 1, cause)
        })
    };
    native::parse(tool, content)
        .map_err(FileError::of(file))?
        .map(read)
        .transpose()
}
