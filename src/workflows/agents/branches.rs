//! What git's merges and pulls leave behind: a conflict in every copy, and ignored copies that lag.

use std::collections::BTreeSet;

use super::agent::{Agent, Field, TEXT_FIELDS};
use super::files::Files;
use super::team::{Roster, Team, read_copy};
use super::{canonical, markers, renames};
use crate::engine::capabilities::SubagentTool;
use crate::engine::error::FileError;
use crate::engine::merge::merge;
use crate::engine::text::Text;

/// The fields that one resolved file decides for all. None is a capability.
const RESOLVED: [Field; 4] = [Field::Name, Field::Description, Field::Body, Field::Core];

impl<'a> Team<'a> {
    /// The canonical files, under `None`, and each tool's copies.
    pub(crate) fn rosters(&self) -> impl Iterator<Item = (Option<SubagentTool>, &Roster)> {
        let tools = self.tools.iter().map(|it| (Some(it.tool), &it.copies));
        std::iter::once((None, &self.canonical)).chain(tools)
    }

    /// The files, with each conflict put back to our side that a person has resolved in another copy.
    /// The resolution is then an edit like any other. `None` if there is no such conflict.
    pub(crate) fn without_echoes(&self) -> Result<Option<Files<'a>>, FileError> {
        let marked = self.rosters().flat_map(|(_, roster)| roster.marked.keys());
        let mut files = None;
        for slug in marked.collect::<BTreeSet<_>>() {
            let Some(echoes) = self.echoes(slug) else {
                continue;
            };
            let files = files.get_or_insert_with(|| self.files.clone());
            let baselines = self.store.files_in_conflict(slug).into_iter();
            let echoes = echoes.into_iter().map(|file| (file, Some(slug.as_str())));
            for (file, owner) in echoes.chain(baselines.map(|file| (file, None))) {
                let sides = files.read(&file)?.and_then(|it| markers::sides(&it));
                if let Some([ours, _]) = sides {
                    files.write(&file, owner, Some(ours))?;
                }
            }
        }
        Ok(files)
    }

    /// The agent's files with markers, if each only repeats the baseline's conflict, and so holds no
    /// words of its own between them, and if a file that had that conflict too is now free of it.
    pub(crate) fn echoes(&self, slug: &str) -> Option<Vec<String>> {
        let is_resolved = |field: Field| {
            self.rosters().any(|(tool, roster)| {
                let sides = self.store.sides(slug, tool);
                roster.get(slug).is_some()
                    && sides.is_some_and(|[ours, theirs]| ours.text(field) != theirs.text(field))
            })
        };
        let mut echoes = Vec::new();
        for (tool, roster) in self.rosters() {
            let Some(file) = roster.marked.get(slug) else {
                continue;
            };
            let read = |content: String| match tool {
                Some(tool) => read_copy(tool, file, file, &content).ok()?,
                None => canonical::read_agent(file, &content).ok(),
            };
            let [ours, theirs] = markers::sides(&self.files.read(file).ok()??)?.map(read);
            let (mut ours, theirs, known) = (ours?, theirs?, self.store.sides(slug, tool)?);
            let is_echo = |field: Field| {
                let own = [&ours, &theirs].map(|side| side.text(field));
                let [was_ours, was_theirs] = known.map(|it| it.text(field));
                // An edit outside the markers is on both sides.
                let is_repeated = own == [was_ours, was_theirs]
                    || merge(was_ours, own[0], was_theirs).is_ok_and(|it| it == own[1]);
                own[0] == own[1] || (is_repeated && is_resolved(field))
            };
            let are_echoes = RESOLVED.into_iter().all(is_echo);
            ours.take_fields(&theirs, &RESOLVED);
            if !are_echoes || ours != theirs {
                return None;
            }
            echoes.push(file.clone());
        }
        Some(echoes).filter(|echoes| !echoes.is_empty())
    }

    /// Where a merge left two baselines for a field that differs now, neither can say which side moved.
    pub(crate) fn drop_doubtful_baselines(&mut self) {
        for (tool, slug, field) in std::mem::take(&mut self.store.doubts) {
            let Some(index) = self.index_of(tool) else {
                continue;
            };
            let tracked = &self.tools[index];
            if let (Some(agent), Some(_)) = (self.canonical.get(&slug), tracked.copies.get(&slug))
                && !self.matches(agent, tracked, field)
            {
                self.tools[index].baseline.agents.remove(&slug);
            }
        }
    }

    /// A pull moves the baseline of a copy that git ignores, and not the copy, which would then seem to
    /// undo a teammate's edit. Its true baseline is the committed text that it is nearest to.
    pub(crate) fn rewind_ignored_copies(&mut self) {
        let (repo, canonical) = (self.files.repo, &self.canonical);
        for tracked in &mut self.tools {
            for (slug, copy) in &tracked.copies.agents {
                let (Some(known), Some(own)) = (
                    tracked.baseline.agents.get_mut(slug),
                    canonical.agents.get(slug),
                ) else {
                    continue;
                };
                let mut moved = TEXT_FIELDS.to_vec();
                moved.push(Field::Name);
                moved.retain(|field| known.text(*field) != copy.agent.text(*field));
                if moved.is_empty() || repo.tree().get(&copy.file).is_some() {
                    continue;
                }
                let ages = (1..).take_while(|age| repo.commit(*age).is_some());
                let mut ids: Vec<_> = ages.map_while(|age| repo.id_at(age, &own.file)).collect();
                ids.dedup();
                let read = |id| {
                    let text = Text::decode(repo.blob(id).ok()?);
                    canonical::read_agent(&own.file, text.as_str()).ok()
                };
                let versions: Vec<Agent> = ids.into_iter().filter_map(read).collect();
                for field in moved {
                    let likeness = |other: &Agent| match other.text(field) {
                        same if same == copy.agent.text(field) => f64::INFINITY,
                        other => renames::likeness(other, copy.agent.text(field)),
                    };
                    for version in &versions {
                        if likeness(version) > likeness(known) {
                            known.take_fields(version, &[field]);
                        }
                    }
                }
            }
        }
    }
}
