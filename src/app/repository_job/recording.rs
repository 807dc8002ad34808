//! What a job leaves for the dashboard.

use std::collections::{HashMap, HashSet};

use super::{RepositoryJob, Revision};
use crate::app::failure::Result;
use crate::delivery::refresh::{Proposal, Refreshed};
use crate::delivery::tracking_issue::Tracked;
use crate::engine::finding::{Finding, Status};
use crate::engine::plan::Plan;
use crate::report::commands::Places;
use crate::report::offers;
use crate::report::remedy::{Fate, Remedies};
use crate::store::{
    CommitRecord, DriftPoint, FindingRecord, Progress, RepositoryRecord, RunRecord, now,
};

const MOST_FINDINGS_KEPT: usize = 10_000;
/// Every list of repositories loads these.
const MOST_NOTES_KEPT: usize = 10;

impl RepositoryJob {
    /// Puts the branch's state on the dashboard.
    pub(crate) async fn record_plan(
        &self,
        trigger: &str,
        revision: &Revision,
        plan: &Plan,
    ) -> Result<()> {
        let before = self.record(|record| record.clone());
        let mut earlier = self.app.store.findings(before.id).await?;
        // The first release kept no such time. It had found the claim by its last run.
        let last_run = before.last_run.as_ref().map(|run| run.at);
        for finding in &mut earlier {
            finding.reported_at = finding.reported_at.or(last_run);
        }
        let mut findings = finding_records(plan);
        let false_claims = plan.false_claims().count();
        let gone = carry_over(earlier, &mut findings);
        // A claim also vanishes from a check that saw less, or another branch, or with a new release.
        let has_moved_on = plan.has_read_all()
            && before.commit.as_ref() != Some(&revision.commit)
            && (before.reference.is_none() || before.reference == revision.reference);
        let mended = gone.iter().filter(|_| has_moved_on);
        let mended = mended.filter_map(|finding| finding.reported_at).collect();

        let result = match false_claims {
            0 if !plan.has_read_all() => RunRecord::INCOMPLETE,
            0 if plan.files.is_empty() => "no context file",
            0 => "healthy",
            _ => "drift",
        };
        let record = RepositoryRecord {
            commit: Some(revision.commit.clone()),
            reference: revision.reference.clone(),
            not_read: None,
            read_failure: None,
            notes: notes(plan),
            findings_left_out: findings.len().saturating_sub(MOST_FINDINGS_KEPT) as u64,
            false_claims: false_claims as u64,
            context_files: plan.files.len() as u64,
            context_bytes: plan.files.iter().map(|file| file.bytes as u64).sum(),
            last_run: Some(run(trigger, result)),
            ..before
        };
        findings.truncate(MOST_FINDINGS_KEPT);
        self.save_check(record, &findings, mended).await
    }

    pub(crate) async fn record_empty(&self, trigger: &str) -> Result<()> {
        let cause = "it has no commit on its default branch";
        self.record_unread(run(trigger, "empty"), cause).await
    }

    pub(crate) async fn record_turned_off(&self, trigger: &str) -> Result<()> {
        let cause = "`workflows` in its config does not list `context`";
        self.record_unread(run(trigger, "turned off"), cause).await
    }

    /// Earlier figures go, since nothing would keep them true.
    async fn record_unread(&self, run: RunRecord, cause: &str) -> Result<()> {
        let record = RepositoryRecord {
            commit: None,
            not_read: Some(cause.to_owned()),
            read_failure: None,
            notes: Vec::new(),
            findings_left_out: 0,
            false_claims: 0,
            context_files: 0,
            context_bytes: 0,
            last_run: Some(run),
            ..self.record(|record| record.clone())
        };
        self.save_check(record, &[], Vec::new()).await
    }

    async fn save_check(
        &self,
        record: RepositoryRecord,
        findings: &[FindingRecord],
        mended: Vec<i64>,
    ) -> Result<()> {
        let figures =
            |it: &RepositoryRecord| (it.false_claims, it.context_bytes, it.commit.is_some());
        let before = self.record(|before| figures(before));
        let store = &self.app.store;
        if before == figures(&record) && mended.is_empty() {
            store.save_repository(&record, Some(findings)).await?;
        } else {
            let point = DriftPoint {
                at: now(),
                commit: record.commit.clone().unwrap_or_default(),
                false_claims: record.false_claims,
                context_bytes: record.context_bytes,
            };
            let growth = record.false_claims.cast_signed() - before.0.cast_signed();
            let progress = Progress { growth, mended };
            (store.save_progress(&record, findings, &point, &progress)).await?;
        }
        // Only now, or the job's end would save the figures without their change.
        self.record(|saved| *saved = record);
        Ok(())
    }

    pub(crate) fn record_problem(&self, problem: String) {
        tracing::warn!(problem, "needs attention");
        self.record(|record| record.problem = Some(problem));
    }

    pub(crate) fn record_issue(&self, tracked: &Tracked) {
        self.record(|record| match tracked {
            Tracked::Open { number, .. } => record.issue = Some(*number),
            Tracked::Capped(_) => {}
            _ => record.issue = None,
        });
    }

    /// Notes which findings the refresh pull request now mends.
    pub(crate) async fn record_proposal(
        &self,
        refreshed: &Refreshed,
        proposal: &Proposal,
    ) -> Result<()> {
        let number = match refreshed {
            Refreshed::Opened(pull) | Refreshed::Updated(pull) => pull.number,
            Refreshed::Unchanged { pull, .. } if proposal.complete => pull.number,
            _ => return Ok(()),
        };
        let edits = proposal.changes.edits.iter();
        let mut edited: HashSet<&str> = edits.map(|edit| &*edit.fingerprint).collect();
        edited.extend(proposal.decisions.iter().map(|it| it.fingerprint()));
        let amend = |finding: &mut FindingRecord| match edited.contains(&*finding.fingerprint) {
            true => finding.proposed_in = Some(number),
            false => finding.proposed_in = finding.proposed_in.filter(|other| *other != number),
        };
        self.amend_findings(amend).await
    }

    /// `plan` was made with the refusals of closed pull requests.
    pub(crate) async fn record_refusals(&self, plan: &Plan) -> Result<()> {
        let refused = Remedies::of(plan).with_fate(plan, Fate::TurnedDown);
        let refused: HashSet<&str> = refused.iter().map(|it| &*it.fingerprint).collect();
        self.amend_findings(|it| it.turned_down = refused.contains(&*it.fingerprint))
            .await
    }

    async fn amend_findings(&self, amend: impl FnMut(&mut FindingRecord)) -> Result<()> {
        let (store, record) = (&self.app.store, self.record(|record| record.clone()));
        if record.false_claims == 0 {
            return Ok(());
        }
        let stored = store.findings(record.id).await?;
        let mut amended = stored.clone();
        amended.iter_mut().for_each(amend);
        if amended != stored {
            store.save_repository(&record, Some(&amended)).await?;
        }
        Ok(())
    }
}

fn run(trigger: &str, result: &str) -> RunRecord {
    RunRecord {
        at: now(),
        trigger: trigger.to_owned(),
        result: result.to_owned(),
    }
}

fn notes(plan: &Plan) -> Vec<String> {
    let kept = plan.notes.iter().take(MOST_NOTES_KEPT).cloned();
    let more = plan.notes.len().saturating_sub(MOST_NOTES_KEPT);
    let rest = (more > 0).then(|| format!("{more} more, which acs check lists in a clone"));
    kept.chain(rest).collect()
}

/// False claims, and then advice.
fn finding_records(plan: &Plan) -> Vec<FindingRecord> {
    let (remedies, places) = (Remedies::of(plan), Places::of(plan));
    let record = |finding: &Finding| FindingRecord {
        file: finding.file.clone(),
        line: finding.line as u64,
        claim: finding.claim.clone(),
        pattern: finding.pattern.to_string(),
        status: (serde_json::json!(finding.status)
            .as_str()
            .unwrap_or_default())
        .to_owned(),
        evidence: finding.evidence.clone(),
        proposed_fix: finding.proposed_fix.clone(),
        fingerprint: finding.fingerprint.clone(),
        confidence: finding.confidence.map(|it| it.to_string()),
        managed_by: finding.managed_by.clone(),
        commit: finding.commit.as_ref().and_then(|commit| {
            Some(CommitRecord {
                id: commit.id.clone(),
                at: commit.date.parse::<jiff::Timestamp>().ok()?.as_second(),
                subject: commit.subject.clone(),
                wrote_claim: commit.wrote_claim,
            })
        }),
        reported_at: Some(now()),
        proposed_in: None,
        turned_down: false,
        offers: match remedies.fate(finding) {
            Some(Fate::NeedsPerson) => offers::comments(finding, &places.in_comment(finding)),
            _ => Vec::new(),
        },
    };
    let advice = (plan.findings.iter()).filter(|finding| finding.status == Status::Advisory);
    plan.false_claims().chain(advice).map(record).collect()
}

/// Hands what is known of each earlier finding on to the same one of today, and returns the false
/// claims that have no such heir. A claim whose line or file has moved is the same claim.
fn carry_over(mut earlier: Vec<FindingRecord>, today: &mut [FindingRecord]) -> Vec<FindingRecord> {
    let mut unmatched: Vec<&mut FindingRecord> = today.iter_mut().collect();
    for in_same_file in [true, false] {
        let key = |it: &FindingRecord| {
            let file = in_same_file.then(|| it.file.clone());
            (file, it.pattern.clone(), it.claim.clone())
        };
        let mut waiting: HashMap<_, Vec<FindingRecord>> = HashMap::new();
        for finding in earlier.into_iter().rev() {
            waiting.entry(key(&finding)).or_default().push(finding);
        }
        unmatched.retain_mut(|finding| {
            let Some(same) = waiting.get_mut(&key(finding)).and_then(Vec::pop) else {
                return true;
            };
            finding.reported_at = same.reported_at.or(finding.reported_at);
            if same.fingerprint == finding.fingerprint {
                (finding.proposed_in, finding.turned_down) = (same.proposed_in, same.turned_down);
            }
            false
        });
        earlier = waiting.into_values().flatten().collect();
    }
    earlier.retain(|finding| !finding.is_advice());
    earlier
}
