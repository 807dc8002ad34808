//! The steps that bring a field into agreement, and the baselines after them.

use super::agent::{AGENT_FIELDS, Agent, Field, TEXT_FIELDS};
use super::canonical::{self, AGENTS_FOLDER};
use super::classifier::{Action, Classification, FieldResult};
use super::team::{Stored, Team, read_copy};
use super::{native, translate};
use crate::engine::capabilities::SubagentTool;
use crate::engine::error::FileError;
use crate::engine::merge::{merge_preferring_theirs, with_line_feeds};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    ToCanonical,
    ToTool,
}

/// Some fields of one agent, taken from one side to the other.
#[derive(Clone, Debug)]
pub struct Step {
    pub agent: String,
    pub tool: SubagentTool,
    pub fields: Vec<Field>,
    pub direction: Direction,
}

/// Chooses by an agent's slug, its tool and a field that differs.
pub(crate) type Choice<'a> = &'a dyn Fn(&str, SubagentTool, &FieldResult) -> bool;

impl Team<'_> {
    /// Takes these agents' ordinary edits into the canonical files, and from there to every tool.
    pub(crate) fn sync(&mut self, is_chosen: &dyn Fn(&str) -> bool) -> Vec<Step> {
        let mut steps = Vec::new();
        // One tool's edit can end another's conflict.
        for _ in SubagentTool::ALL {
            self.advance_baselines();
            let taken = self.settle(Direction::ToCanonical, &|slug, _, result| {
                result.action == Action::Apply && is_chosen(slug)
            });
            if taken.is_empty() {
                break;
            }
            steps.extend(taken);
        }
        steps.extend(self.settle(Direction::ToTool, &|slug, _, result| {
            result.is_ordinary_lag() && is_chosen(slug)
        }));
        self.advance_baselines();
        steps
    }

    /// Takes each chosen field across. A file that resists becomes a problem, and the others go on.
    pub(crate) fn settle(&mut self, direction: Direction, is_chosen: Choice) -> Vec<Step> {
        let mut steps = Vec::new();
        for (index, report) in self.classify().into_iter().enumerate() {
            for agent in report.agent_reports {
                let (slug, tool, mut chosen) = (agent.agent_slug, agent.tool, agent.field_results);
                chosen.retain(|result| {
                    // Edits that merge in pairs need not merge all together.
                    let has_clashed = direction == Direction::ToCanonical
                        && result.action == Action::Apply
                        && matches!(self.merged(index, &slug, result.field), Some(Err(_)));
                    result.differs() && is_chosen(&slug, tool, result) && !has_clashed
                });
                if chosen.is_empty() {
                    continue;
                }
                if direction == Direction::ToTool && self.withhold(index, &slug) {
                    continue;
                }
                let fields: Vec<Field> = chosen.iter().map(|result| result.field).collect();
                let at_risk = self.at_risk(direction, index, &slug, &chosen);
                let taken = match direction {
                    Direction::ToCanonical => self.take_from_tool(index, &slug, &fields),
                    Direction::ToTool => self.give_to_tool(index, &slug, &fields),
                };
                match taken {
                    Ok(()) => {
                        self.overruled.extend(at_risk);
                        steps.push(Step {
                            agent: slug,
                            tool,
                            fields,
                            direction,
                        })
                    }
                    Err(problem) if self.problems.contains(&problem) => {}
                    Err(problem) => self.problems.push(problem),
                }
            }
        }
        steps
    }

    /// Excludes a tool whose first copy would drop the agent's denylist. Returns whether it has none to get.
    fn withhold(&mut self, index: usize, slug: &str) -> bool {
        let tracked = &self.tools[index];
        let (tool, copy) = (tracked.tool, (slug.to_owned(), tracked.tool));
        let is_first = !tracked.copies.has(slug) && !tracked.baseline.agents.contains_key(slug);
        let Some(agent) = self.canonical.get(slug).filter(|agent| {
            is_first
                && self.included.as_ref() != Some(&copy)
                && translate::loses_denylist(agent, self.setup.source, tool)
        }) else {
            return false;
        };
        match self.write_canonical(&agent.excluding(tool, true)) {
            Ok(()) => self.withheld.push(copy),
            Err(problem) => self.problems.push(problem),
        }
        true
    }

    /// The file that is about to lose an edit of its own, unless git has that.
    fn at_risk(
        &self,
        direction: Direction,
        index: usize,
        slug: &str,
        results: &[FieldResult],
    ) -> Option<String> {
        let roster = match direction {
            Direction::ToCanonical => &self.canonical,
            Direction::ToTool => &self.tools[index].copies,
        };
        let is_overruled = |result: &FieldResult| match (direction, result.classification) {
            _ if result.field == Field::Agent => false,
            (Direction::ToTool, Classification::CanonicalMoved) => false,
            (Direction::ToCanonical, Classification::NativeMoved) => false,
            (Direction::ToCanonical, Classification::BothMovedMerge) => false,
            _ => true,
        };
        let file = &roster.agents.get(slug)?.file;
        (results.iter().any(is_overruled) && !self.files.is_in_git(file)).then(|| file.clone())
    }

    pub(crate) fn write_canonical(&mut self, agent: &Agent) -> Result<(), FileError> {
        let slug = &agent.slug;
        let stored = self.canonical.agents.get(slug);
        let file = stored.map_or_else(
            || format!("{AGENTS_FOLDER}/{slug}.md"),
            |stored| stored.file.clone(),
        );
        let content = match (stored, self.files.read(&file)?) {
            (None, Some(_)) => return Err(in_the_way(&file, slug)),
            (_, content) => content.unwrap_or_default(),
        };
        let edited = canonical::edit_agent(&file, &content, agent).map_err(FileError::of(&file))?;
        let agent = canonical::read_agent(&file, &edited).map_err(FileError::of(&file))?;
        self.files.write(&file, Some(slug), Some(edited))?;
        (self.canonical.agents).insert(slug.clone(), Stored { file, agent });
        Ok(())
    }

    fn take_from_tool(
        &mut self,
        index: usize,
        slug: &str,
        fields: &[Field],
    ) -> Result<(), FileError> {
        let (home, tracked) = (self.setup.source, &self.tools[index]);
        let (tool, known) = (tracked.tool, tracked.baseline.agents.get(slug));
        let (canonical, copy) = (self.canonical.get(slug), tracked.copies.get(slug).cloned());
        // One tool's going without an agent says nothing of the others.
        if let (Some(agent), [Field::Agent]) = (canonical, fields) {
            return self.write_canonical(&agent.excluding(tool, copy.is_none()));
        }
        let Some(copy) = copy else { return Ok(()) };
        let is_new = canonical.is_none();
        // A canonical file that was deleted comes back with what this tool cannot express.
        let agent = match canonical.or(known.and(self.store.shared(slug))) {
            Some(agent) => {
                let mut incoming = copy.clone();
                for field in TEXT_FIELDS {
                    let [ours, theirs] = [agent, &copy].map(|side| side.text(field));
                    let base = known.map(|known| known.text(field));
                    if let Some(base) = base.filter(|base| ![ours, theirs].contains(base)) {
                        incoming.set_text(field, merge_preferring_theirs(base, ours, theirs));
                    }
                }
                let mut open = if is_new { &AGENT_FIELDS } else { fields }.to_vec();
                // Another tool may just have made the same change, in more exact words.
                open.retain(|field| !self.matches(agent, tracked, *field));
                translate::absorb(agent, home, tool, &incoming, &open)
            }
            None => translate::adopt(&copy, home, tool),
        };
        self.write_canonical(&agent)?;
        match is_new {
            true => self.tools[index].baseline.record(&copy),
            false => self.tools[index].baseline.advance(&copy, fields),
        }
        Ok(())
    }

    fn give_to_tool(
        &mut self,
        index: usize,
        slug: &str,
        fields: &[Field],
    ) -> Result<(), FileError> {
        let (home, tool) = (self.setup.source, self.tools[index].tool);
        let canonical = self.canonical.get(slug);
        let Some(canonical) = canonical.filter(|_| !self.is_excluded(slug, tool)) else {
            return self.delete_copy(index, slug);
        };
        let (mut agent, given) = (canonical.clone(), translate::project(canonical, home, tool));
        let conflicts = fields.iter().copied();
        let conflicts: Vec<Field> = conflicts
            .filter(|field| matches!(self.merged(index, slug, *field), Some(Err(_))))
            .collect();
        let tracked = &mut self.tools[index];
        let old = tracked.copies.agents.get(slug);
        if let (Some(old), Some(known)) = (old, tracked.baseline.agents.get(slug)) {
            // The copy keeps its edits of other lines.
            for &field in &conflicts {
                let [base, ours, theirs] = [known, &old.agent, canonical].map(|it| it.text(field));
                agent.set_text(field, merge_preferring_theirs(base, ours, theirs));
            }
        }
        let inner = match old {
            Some(old) if !fields.contains(&Field::SourcePath) => old.agent.source_path.clone(),
            _ => translate::source_path(&agent, home, tool),
        };
        let file = format!("{}/{inner}", tracked.folder);
        let moved_from = old.map(|old| old.file.as_str()).filter(|old| *old != file);
        if (old.is_none() || moved_from.is_some()) && self.files.read(&file)?.is_some() {
            return Err(in_the_way(&file, slug));
        }
        let wanted = translate::render(&agent, home, tool);
        let edited = match old {
            Some(old) => native::edit(
                tool,
                &self.files.read(&old.file)?.unwrap_or_default(),
                &wanted,
                fields,
            ),
            None => native::create(tool, &wanted),
        };
        let edited = edited.map_err(FileError::of(&file))?;
        let copy = read_copy(tool, &file, &inner, &edited)?
            .ok_or_else(|| FileError::new(&file, "it would define no agent"))?;
        for file in moved_from.into_iter().chain([file.as_str()]) {
            self.files.check_writable(file)?;
        }
        moved_from.map_or(Ok(()), |old| self.files.write(old, Some(slug), None))?;
        self.files.write(&file, Some(slug), Some(edited))?;
        tracked.baseline.advance(&given, &conflicts);
        (tracked.copies.agents).insert(slug.to_owned(), Stored { file, agent: copy });
        Ok(())
    }

    /// Only a copy that can be had again: it has no edit of its own, and git has it or we wrote it.
    fn delete_copy(&mut self, index: usize, slug: &str) -> Result<(), FileError> {
        let (home, tracked) = (self.setup.source, &self.tools[index]);
        let (tool, Some(Stored { file, agent })) = (tracked.tool, tracked.copies.agents.get(slug))
        else {
            return Ok(());
        };
        let canonical = self.canonical.get(slug);
        let known = tracked.baseline.agents.get(slug);
        let is_unedited = |field: &Field| {
            known.is_some_and(|it| !translate::differences(it, agent, tool, home).contains(field))
                || canonical.is_some_and(|it| self.matches(it, tracked, *field))
        };
        if !AGENT_FIELDS.iter().all(is_unedited) {
            let cause = "it holds edits that the canonical file does not, so it is not deleted";
            return Err(FileError::new(file, cause));
        }
        let generated = canonical.or(self.store.shared(slug));
        let generated =
            generated.map(|it| native::create(tool, &translate::render(it, home, tool)));
        let content = self.files.read(file)?.map(|it| with_line_feeds(&it));
        if !self.files.is_in_git(file) && generated.and_then(Result::ok) != content {
            let cause = "git does not have it as it is, so it is not deleted; commit it first";
            return Err(FileError::new(file, cause));
        }
        self.files.write(file, Some(slug), None)?;
        self.tools[index].copies.agents.remove(slug);
        Ok(())
    }

    /// Records every field on which the two sides agree, and no other.
    pub(crate) fn advance_baselines(&mut self) {
        let reports = self.classify();
        let (home, canonical) = (self.setup.source, &self.canonical);
        for (tracked, report) in self.tools.iter_mut().zip(reports) {
            let (tool, copies, baseline) = (tracked.tool, &tracked.copies, &mut tracked.baseline);
            let is_wanted = |slug: &str| canonical.has(slug) && !canonical.excludes(slug, tool);
            for agent in &report.agent_reports {
                let slug = &agent.agent_slug;
                let Some(copy) = copies.get(slug).filter(|_| is_wanted(slug)) else {
                    continue;
                };
                let Some(known) = baseline.agents.get(slug) else {
                    if !agent.differs() {
                        baseline.record(copy);
                    }
                    continue;
                };
                let is_open = |field: &Field| {
                    let mut results = agent.field_results.iter();
                    results.any(|result| result.field == *field && result.differs())
                };
                let mut agreed = translate::differences(known, copy, tool, home);
                agreed.retain(|field| !is_open(field));
                baseline.advance(copy, &agreed);
            }
            (baseline.agents).retain(|slug, _| is_wanted(slug) || copies.has(slug));
        }
    }
}

pub(crate) fn in_the_way(file: &str, slug: &str) -> FileError {
    FileError::new(file, format!("it is in the way of the agent `{slug}`"))
}
