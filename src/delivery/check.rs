//! The check run.
//!
//! A run is created with its conclusion, so a crash cannot leave it in progress. Only two are
//! open, and both are remembered: one with more annotations than a request holds, for a moment, and
//! that of a pull request which waits for its turn.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Value, json};

use super::publisher::cut;
use super::{Publisher, Result, digest};
use crate::github::types::{CheckRun, Pull};

pub(crate) const CHECK_NAME: &str = "agent-context-sync";
pub(crate) const FIX_ACTION: &str = "fix";
const BATCH: usize = 50;
const MOST_ANNOTATIONS: usize = 1000;
const OPEN_RUN: &str = "open-check/1";
/// With the number of a pull request.
const WAITING_RUN: &str = "waiting-check/1";
const WAITING: &str = "waiting";

/// What a run checked. It starts the run's `external_id`, which is all that a re-run of a fork's
/// check has to go by.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Subject {
    Branch,
    Pull(u64),
    MergeGroup { base: String },
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Branch => f.write_str("branch"),
            Self::Pull(number) => write!(f, "pull/{number}"),
            Self::MergeGroup { base } => write!(f, "queue/{base}"),
        }
    }
}

impl Subject {
    pub(crate) fn parse(external_id: &str) -> Option<Self> {
        let subject = external_id.split(':').next()?;
        match subject.split_once('/') {
            Some(("pull", number)) => number.parse().ok().map(Self::Pull),
            Some(("queue", base)) => Some(Self::MergeGroup {
                base: base.to_owned(),
            }),
            _ => (subject == "branch").then_some(Self::Branch),
        }
    }

    pub(crate) fn of(run: &CheckRun) -> Option<Self> {
        Self::parse(run.external_id.as_deref()?)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Conclusion {
    Success,
    Neutral,
    Failure,
    /// Blames nothing, and unlike `Neutral` does not satisfy a required check.
    Cancelled,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Failure,
    Warning,
}

/// GitHub shows an annotation as plain text, so nothing in it needs escaping.
#[derive(Debug, Clone)]
pub struct Annotation {
    pub path: String,
    pub line: usize,
    pub level: Level,
    pub title: String,
    pub message: String,
}

#[derive(Debug, Clone)]
pub struct Check {
    pub conclusion: Conclusion,
    pub title: String,
    /// Markdown.
    pub summary: String,
    pub annotations: Vec<Annotation>,
    pub fix_button: bool,
}

impl Check {
    /// A check that has nothing to say about any line.
    pub(crate) fn plain(conclusion: Conclusion, title: &str, summary: String) -> Self {
        Self {
            conclusion,
            title: title.to_owned(),
            summary,
            annotations: Vec::new(),
            fix_button: false,
        }
    }

    pub(crate) fn conclusion(&self) -> &'static str {
        match self.conclusion {
            Conclusion::Success => "success",
            Conclusion::Neutral => "neutral",
            Conclusion::Failure => "failure",
            Conclusion::Cancelled => "cancelled",
        }
    }

    fn annotations(&self) -> Vec<Value> {
        let mut gravest_first: Vec<&Annotation> = self.annotations.iter().collect();
        gravest_first.sort_by_key(|annotation| annotation.level);
        gravest_first
            .into_iter()
            .take(MOST_ANNOTATIONS)
            .map(Annotation::json)
            .collect()
    }
}

impl Annotation {
    fn json(&self) -> Value {
        let start = |text: &str, bytes| text[..text.floor_char_boundary(bytes)].to_owned();
        json!({
            "path": self.path,
            "start_line": self.line.max(1),
            "end_line": self.line.max(1),
            "annotation_level": match self.level {
                Level::Failure => "failure",
                Level::Warning => "warning",
            },
            "title": start(&self.title, 255),
            "message": start(&self.message, 4000),
        })
    }
}

/// Whether a run with this conclusion satisfies a required check.
fn passes(conclusion: Option<&str>) -> bool {
    matches!(conclusion, Some("success" | "neutral"))
}

fn newest<'a>(runs: &'a [CheckRun], subject: &Subject) -> Option<&'a CheckRun> {
    runs.iter()
        .rfind(|run| Subject::of(run).as_ref() == Some(subject))
}

fn is_waiting(run: &CheckRun) -> bool {
    !run.is_completed() && run.external_id.iter().any(|id| id.ends_with(WAITING))
}

impl Publisher {
    pub(crate) async fn check_runs(&self, commit: &str) -> Result<Vec<CheckRun>> {
        let mut runs = self.client.check_runs(commit, self.app_id).await?;
        runs.retain(|run| run.name.iter().all(|name| name.starts_with(CHECK_NAME)));
        Ok(runs)
    }

    /// Whether the newest run is finished, and came from an event: not from a re-run, nor from giving up.
    pub(crate) async fn has_verdict(&self, commit: &str, subject: &Subject) -> Result<bool> {
        let runs = self.check_runs(commit).await?;
        let finished = newest(&runs, subject).filter(|run| run.is_completed());
        Ok(finished.is_some_and(|run| run.external_id.iter().any(|id| id.ends_with(':'))))
    }

    /// Of the runs that share a name on a commit, GitHub counts the newest. So a run that would
    /// let another open pull request pass, whose own does not, gets a name of its own.
    async fn name_for(
        &self,
        commit: &str,
        subject: &Subject,
        check: &Check,
        runs: &[CheckRun],
    ) -> Result<String> {
        let mut newest = BTreeMap::new();
        for run in runs.iter().filter(|_| passes(Some(check.conclusion()))) {
            if let Some(Subject::Pull(number)) = Subject::of(run).filter(|other| other != subject) {
                newest.insert(number, run.conclusion.as_deref());
            }
        }
        newest.retain(|_, conclusion| !passes(*conclusion));
        for number in newest.into_keys() {
            let pull = self.client.pull(number).await?.filter(Pull::is_open);
            if pull.is_some_and(|pull| pull.head.sha == commit) {
                return Ok(match subject {
                    Subject::Branch => format!("{CHECK_NAME} (default branch)"),
                    Subject::Pull(number) => format!("{CHECK_NAME} (#{number})"),
                    Subject::MergeGroup { .. } => format!("{CHECK_NAME} (merge queue)"),
                });
            }
        }
        Ok(CHECK_NAME.to_owned())
    }

    /// Posts the check unless the newest run says the same. With `rerun`, a token that is the same
    /// for each attempt of one request, a new run is posted even then.
    pub(crate) async fn publish_check(
        &self,
        commit: &str,
        subject: &Subject,
        check: &Check,
        rerun: Option<&str>,
    ) -> Result<()> {
        let (summary, annotations) = (cut(&check.summary, 0), check.annotations());
        if self.observing {
            let short = commit.get(..7).unwrap_or(commit);
            let action = format!(
                "Check {subject} at {short}: {}, {}",
                check.conclusion(),
                check.title
            );
            return self.observe(action, summary).await;
        }
        let content = digest(&[
            check.conclusion(),
            &check.title,
            &summary,
            &json!(annotations).to_string(),
        ]);
        let external_id = format!("{subject}:{content}:{}", rerun.unwrap_or_default());
        let runs = self.check_runs(commit).await?;
        let newest = newest(&runs, subject);
        let same = newest.filter(|run| {
            run.external_id
                .as_ref()
                .is_some_and(|id| id.starts_with(&external_id))
        });
        if same.is_some_and(CheckRun::is_completed) {
            return Ok(());
        }
        // Annotations are appended, so an interrupted run goes on from GitHub's own count.
        let resumed = same.and_then(|run| Some((run.id, run.output.as_ref()?.annotations_count?)));
        let (mut run, mut sent) = resumed.map_or((None, 0), |(id, count)| (Some(id), count));
        if run.is_none() && annotations.len() > BATCH {
            self.cancel_abandoned_check().await?;
            self.values().set(OPEN_RUN, commit).await?;
        }
        let waiting = newest.filter(|run| is_waiting(run)).map(|run| run.id);
        loop {
            let rest = annotations.get(sent..).unwrap_or_default();
            let batch = &rest[..rest.len().min(BATCH)];
            let is_last = batch.len() == rest.len();
            let mut body = json!({
                "status": if is_last { "completed" } else { "in_progress" },
                "output": {"title": check.title, "summary": summary, "annotations": batch},
            });
            if is_last {
                body["conclusion"] = check.conclusion().into();
            }
            if is_last && check.fix_button {
                let description = "Commit the proven fixes to this branch";
                body["actions"] =
                    json!([{"label": "Fix", "description": description, "identifier": FIX_ACTION}]);
            }
            match run {
                Some(id) => self.client.update_check_run(id, &body).await?,
                None => {
                    body["name"] = self.name_for(commit, subject, check, &runs).await?.into();
                    body["external_id"] = external_id.as_str().into();
                    run = Some(match waiting {
                        Some(id) => self.client.update_check_run(id, &body).await.map(|()| id)?,
                        None => {
                            body["head_sha"] = commit.into();
                            self.client.create_check_run(&body).await?
                        }
                    });
                }
            }
            if is_last {
                return Ok(());
            }
            sent += batch.len();
        }
    }

    /// Ends a run that an interrupted job left open, and that no later one has finished.
    pub(crate) async fn cancel_abandoned_check(&self) -> Result<()> {
        let values = self.values();
        let Some(commit) = values
            .get::<String>(OPEN_RUN)
            .await?
            .filter(|_| !self.observing)
        else {
            return Ok(());
        };
        for run in self.check_runs(&commit).await? {
            if !run.is_completed() && !is_waiting(&run) {
                self.cancel(&run, "A newer run takes the place of this one.")
                    .await?;
            }
        }
        Ok(values.remove(OPEN_RUN).await?)
    }

    /// Shows that a pull request's check waits for its turn. `publish_check` finishes this run.
    pub(crate) async fn announce_check(&self, commit: &str, pull: u64) -> Result<()> {
        let subject = Subject::Pull(pull);
        let is_open = |run: &CheckRun| !run.is_completed();
        if self.observing || newest(&self.check_runs(commit).await?, &subject).is_some_and(is_open)
        {
            return Ok(());
        }
        let name = format!("{WAITING_RUN}/{pull}");
        self.values().set(&name, commit).await?;
        let summary = "This change takes long to check, so it waits for other checks to finish.";
        let body = json!({
            "name": CHECK_NAME,
            "head_sha": commit,
            "external_id": format!("{subject}:{WAITING}"),
            "status": "queued",
            "output": {"title": "Waiting for its turn", "summary": summary},
        });
        Ok(self.client.create_check_run(&body).await.map(drop)?)
    }

    /// Ends such a run once its pull request is closed, or has another head.
    pub(crate) async fn withdraw_announcement(&self, pull: &Pull) -> Result<()> {
        let (values, name) = (self.values(), format!("{WAITING_RUN}/{}", pull.number));
        let is_left = |commit: &String| !pull.is_open() || *commit != pull.head.sha;
        let left = values.get::<String>(&name).await?.filter(is_left);
        let Some(commit) = left.filter(|_| !self.observing) else {
            return Ok(());
        };
        let runs = self.check_runs(&commit).await?;
        if let Some(run) = newest(&runs, &Subject::Pull(pull.number)).filter(|it| is_waiting(it)) {
            self.cancel(run, "The pull request was closed, or has a newer commit.")
                .await?;
        }
        Ok(values.remove(&name).await?)
    }

    async fn cancel(&self, run: &CheckRun, summary: &str) -> Result<()> {
        let Some(subject) = Subject::of(run) else {
            return Ok(());
        };
        let body = json!({
            "status": "completed",
            "conclusion": "cancelled",
            "external_id": format!("{subject}:abandoned"),
            "output": {"title": "Interrupted", "summary": summary},
        });
        Ok(self.client.update_check_run(run.id, &body).await?)
    }
}
