//! One run: each pending delta is judged, drafted, approved, written and tested again.

use serde::{Deserialize, Serialize};

use super::section::normal;
use super::{
    Delta, DeltaOutcome, Error, Project, Side, Standing, State, Summary, concerns, status,
};
use crate::engine::external::{Judge, JudgeError, Question};
use crate::engine::plan::FileWrite;
use crate::engine::repo::Repo;

/// What a judge proposes for one delta.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Offer {
    /// The section passes the test as it is, for this reason.
    Stamp(String),
    Draft(String),
}

pub(crate) enum Decision {
    Accept,
    /// The reader's own text for the section, which is shown again before it is written.
    Revise(String),
}

/// The person who approves. Skipping is an error of its own kind.
pub(crate) trait Reader {
    /// With a `fault`, the draft cannot be accepted as it is.
    fn review(
        &self,
        question: &Question,
        offer: &Offer,
        fault: Option<&str>,
    ) -> Result<Decision, JudgeError>;
}

/// Tests first, so that a section that is right already gets no draft.
pub(crate) fn prepare(judge: &dyn Judge, question: &Question) -> Result<Offer, JudgeError> {
    let result = judge.test(question)?;
    Ok(match result.satisfied {
        true => Offer::Stamp(result.reason),
        false => Offer::Draft(normal(&judge.draft(question)?)),
    })
}

pub(crate) struct Session<'a> {
    pub repo: &'a dyn Repo,
    /// Without them, every delta that needs a judge stays pending.
    pub people: Option<(&'a dyn Judge, &'a dyn Reader)>,
    /// Who wins where a given text conflicts with the repository's.
    pub take: Option<Side>,
    /// Called after each step, so that an interruption loses no approved edit.
    pub save: &'a mut dyn FnMut(&[FileWrite]) -> Result<(), String>,
}

impl Session<'_> {
    pub(crate) fn run(&mut self, start: &Project, deltas: &[Delta]) -> Result<Summary, Error> {
        let mut summary = status(start, deltas);
        let mut project = start.clone();
        let mut bootstrapped = start.clone();
        bootstrapped.bootstrap()?;
        // A block that cannot take a stamp must show now, and not after all the questions.
        let mut trial = bootstrapped.clone();
        let mut pending = deltas
            .iter()
            .filter(|delta| start.standing(delta).state == State::Pending);
        pending.try_for_each(|delta| trial.stamp(delta))?;
        self.advance(&mut project, bootstrapped)?;

        let mut is_attended = true;
        for (delta, standing) in deltas.iter().zip(&mut summary.deltas) {
            // An earlier edit may have added or doubled this anchor.
            *standing = project.standing(delta);
            let is_restored =
                standing.amiss && standing.state == State::Applied && self.take == Some(Side::Log);
            if delta.is_literal() && (standing.remains() || is_restored) {
                if let Some(revised) = project.apply_text(delta, self.take, standing) {
                    self.advance(&mut project, revised)?;
                }
                continue;
            }
            if standing.state != State::Pending {
                continue;
            }
            let result = match self.people.filter(|_| is_attended) {
                Some((judge, reader)) => self.apply(&mut project, delta, judge, reader, standing),
                None => Err(JudgeError::Gone),
            };
            is_attended &= result != Err(JudgeError::Gone);
            match result {
                Ok(outcome) => {
                    (standing.state, standing.outcome, standing.written) =
                        (State::Applied, Some(outcome), None)
                }
                Err(JudgeError::Skipped) => standing.outcome = Some(DeltaOutcome::Skipped),
                Err(error) => {
                    (standing.outcome, standing.reason) =
                        (Some(DeltaOutcome::Failed), Some(error.to_string()))
                }
            }
        }

        let (mut stamped, ids) = (project.clone(), summary.stamped());
        let mut verified = deltas
            .iter()
            .filter(|delta| ids.contains(&delta.id.as_str()));
        verified.try_for_each(|delta| stamped.stamp(delta))?;
        self.advance(&mut project, stamped)?;
        let judge = self.people.filter(|_| is_attended).map(|(judge, _)| judge);
        summary.concerns = concerns(start, &project, deltas, judge);
        Ok(summary)
    }

    fn apply(
        &mut self,
        project: &mut Project,
        delta: &Delta,
        judge: &dyn Judge,
        reader: &dyn Reader,
        standing: &mut Standing,
    ) -> Result<DeltaOutcome, JudgeError> {
        let gone = |_| JudgeError::Failed("the section is gone".to_owned());
        let section = project.section(delta).map_err(gone)?;
        let question = section.question(delta);
        let mut offer = prepare(judge, &question)?;
        let revised = loop {
            let revised = match &offer {
                Offer::Stamp(_) => Ok(None),
                Offer::Draft(draft) if *draft == section.text => {
                    Err("the draft changes nothing".to_owned())
                }
                Offer::Draft(draft) => project.with_section(delta, draft).map(Some),
            };
            let fault = revised.as_ref().err().map(String::as_str);
            match reader.review(&question, &offer, fault)? {
                Decision::Accept => break revised.map_err(JudgeError::Failed)?,
                Decision::Revise(text) => offer = Offer::Draft(normal(&text)),
            }
        };
        let Some(revised) = revised else {
            if let Offer::Stamp(reason) = offer {
                standing.reason = Some(reason).filter(|reason| !reason.is_empty());
            }
            return Ok(DeltaOutcome::AlreadySatisfied);
        };
        self.advance(project, revised)
            .map_err(|error| JudgeError::Failed(error.to_string()))?;
        let section = project.section(delta).map_err(gone)?;
        standing.written = Some(section.text.clone());
        let cause = match judge.test(&section.question(delta)) {
            Ok(result) if result.satisfied => return Ok(DeltaOutcome::Edited),
            Ok(result) => format!("the edit does not pass the test. {}", result.reason),
            Err(JudgeError::Gone) => return Err(JudgeError::Gone),
            Err(error) => format!("the edit was not tested: {error}"),
        };
        Err(JudgeError::Failed(cause.trim_end().to_owned()))
    }

    fn advance(&mut self, project: &mut Project, next: Project) -> Result<(), Error> {
        let changes = next.changes_since(project, self.repo)?;
        (self.save)(&changes.writes).map_err(Error::NotSaved)?;
        *project = next;
        Ok(())
    }
}
