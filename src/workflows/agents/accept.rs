//! What only a person decides: which side is right, and which tools have an agent.

use std::collections::BTreeSet;

use super::Error;
use super::agent::Field;
use super::classifier::{Action, Classification, FieldResult};
use super::hints;
use super::renames::Rename;
use super::settle::{Direction, Step};
use super::team::Team;
use crate::engine::capabilities::SubagentTool;
use crate::engine::near_miss::{did_you_mean, nearest};

#[derive(Clone, Debug)]
pub struct Accept {
    pub slug: String,
    pub field: Option<Field>,
    /// `None` takes the canonical side.
    pub take: Option<SubagentTool>,
    /// Give the canonical side to these tools only.
    pub only: Vec<SubagentTool>,
    /// Go on to give the result to the other tools.
    pub everywhere: bool,
}

impl Team<'_> {
    pub(crate) fn ensure_known(&self, slug: &str) -> Result<(), Error> {
        if self.rosters().any(|(_, roster)| roster.has(slug)) {
            return Ok(());
        }
        let slugs = self.rosters().flat_map(|(_, it)| it.agents.keys());
        let hint = did_you_mean(nearest(slug, slugs.map(String::as_str)));
        Err(Error::NoSuchAgent(slug.to_owned(), hint))
    }

    fn tracked(&self, tool: SubagentTool) -> Result<usize, Error> {
        let home = self.setup.source;
        self.index_of(tool).ok_or(Error::NotTracked { tool, home })
    }

    /// The rename that the request means, since it takes the side on which one was begun.
    pub(crate) fn rename_meant_by(&self, request: &Accept) -> Result<Option<Rename>, Error> {
        let slug = &request.slug;
        for candidate in self.rename_candidates() {
            let Rename { old, new } = &candidate.rename;
            if candidate.side != request.take || request.field.is_some_and(|it| it != Field::Agent)
            {
                continue;
            }
            if candidate.is_clear && (slug == old || slug == new) {
                return Ok(Some(candidate.rename));
            }
            // As a new agent, it would have only the restrictions that this tool can express.
            if let Some(tool) = request.take.filter(|_| slug == new) {
                let Rename { old, new } = candidate.rename;
                return Err(Error::MayBeRename { old, new, tool });
            }
        }
        Ok(None)
    }

    pub(crate) fn accept(&mut self, request: &Accept) -> Result<Vec<Step>, Error> {
        let Accept { slug, only, .. } = request;
        only.iter()
            .try_for_each(|tool| self.tracked(*tool).map(drop))?;
        self.ensure_known(slug)?;
        let mut steps = match request.take {
            Some(tool) => self.take_tool(request, tool)?,
            None => self.take_canonical(request)?,
        };
        if request.everywhere {
            steps.extend(self.sync(&|own| own == slug));
        }
        Ok(steps)
    }

    fn take_canonical(&mut self, request: &Accept) -> Result<Vec<Step>, Error> {
        let Accept { slug, field, .. } = request;
        let is_given = |tool| request.only.is_empty() || request.only.contains(&tool);
        let mut holders = self.tools.iter().filter(|it| it.copies.get(slug).is_some());
        if !self.canonical.has(slug)
            && field.is_none_or(|field| field == Field::Agent)
            && holders.clone().next().is_some()
            && holders.all(|tracked| is_given(tracked.tool))
        {
            let command = hints::removal(self, slug);
            let slug = slug.clone();
            return Err(Error::OnlyCopy { slug, command });
        }
        Ok(self.settle(Direction::ToTool, &|agent, tool, result| {
            // An edit that `sync` would keep is overwritten only if its field is named.
            let is_field = field.map_or(result.action != Action::Apply, |it| it == result.field);
            agent == slug && is_field && is_given(tool)
        }))
    }

    fn take_tool(&mut self, request: &Accept, tool: SubagentTool) -> Result<Vec<Step>, Error> {
        let Accept { slug, field, .. } = request;
        let tracked = &self.tools[self.tracked(tool)?];
        if !tracked.copies.has(slug) && !tracked.baseline.agents.contains_key(slug) {
            let slug = slug.clone();
            return Err(Error::NeverHad { tool, slug });
        }
        let before = self.status();
        let waiting = before.results().filter(|(it, _)| it.agent_slug == *slug);
        let waiting: BTreeSet<(SubagentTool, Field)> = waiting
            .filter(|(_, result)| result.differs())
            .map(|(agent, result)| (agent.tool, result.field))
            .collect();
        // An edit that `sync` would carry is undone only if it is named, or is all that differs.
        let mut own = before
            .results()
            .filter(|(it, _)| it.agent_slug == *slug && it.tool == tool);
        let spares = field.is_none() && own.any(|(_, it)| it.differs() && !it.is_ordinary_lag());
        let mut steps = self.settle(Direction::ToCanonical, &|agent, own, result| {
            let is_field = field.is_none_or(|field| field == result.field);
            agent == slug && own == tool && is_field && !(spares && result.is_ordinary_lag())
        });
        let taken: Vec<Field> = steps.iter().flat_map(|it| it.fields.clone()).collect();
        let follows = |agent: &str, own: SubagentTool, result: &FieldResult| {
            let is_taken = taken.contains(&result.field);
            agent == slug
                && match result.classification {
                    // A merge has kept the canonical side's other edits, which the tool now gets.
                    Classification::CanonicalMoved if !request.everywhere => {
                        own == tool && result.is_ordinary_lag() && (is_taken || spares)
                    }
                    Classification::CanonicalMoved if result.field == Field::Agent => {
                        is_taken && result.baseline_value.is_null()
                    }
                    Classification::CanonicalMoved => {
                        is_taken || !waiting.contains(&(own, result.field))
                    }
                    Classification::BothMovedConflict => {
                        request.everywhere && is_taken && !result.is_capability()
                    }
                    _ => false,
                }
        };
        steps.extend(self.settle(Direction::ToTool, &follows));
        Ok(steps)
    }

    /// Takes a tool from an agent and deletes its copy, or gives it back.
    pub(crate) fn set_excluded(
        &mut self,
        slug: &str,
        tool: SubagentTool,
        is_excluded: bool,
    ) -> Result<Vec<Step>, Error> {
        self.tracked(tool)?;
        self.ensure_known(slug)?;
        if self.rosters().any(|(_, it)| it.unreadable.contains(slug)) {
            return Err(Error::Unreadable(slug.to_owned()));
        }
        let Some(agent) = self.canonical.get(slug) else {
            return Err(Error::NotInTeam(slug.to_owned()));
        };
        self.write_canonical(&agent.excluding(tool, is_excluded))?;
        self.included = (!is_excluded).then(|| (slug.to_owned(), tool));
        let known = self.problems.len();
        let steps = self.settle(Direction::ToTool, &|agent, own, result| {
            agent == slug && own == tool && result.field == Field::Agent
        });
        match self.problems.get(known) {
            Some(problem) => Err(problem.clone().into()),
            None => Ok(steps),
        }
    }
}
