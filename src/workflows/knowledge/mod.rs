//! Compares pinned documentation pages with their last snapshot, and plans what follows from it.

mod affected;
mod assess;
mod compare;
mod layout;
mod lessons;
mod listed;
mod lists;
mod logs;
mod mentions;
mod outcome;
mod passages;
pub(crate) mod pin;
mod repeats;
mod review;
mod snapshot;
mod terms;
mod tokens;

use std::collections::{BTreeMap, BTreeSet};

use jiff::ToSpan;
use jiff::civil::Date;
use serde_json::json;

pub(crate) use compare::compare;
pub(crate) use layout::with_state_from;
pub(crate) use listed::{Decision, Target, Touch};
pub(crate) use logs::Logs;
pub(crate) use outcome::{Category, Change, Checked, Outcome, Risk, State};
pub(crate) use snapshot::snapshots_folder;

use crate::engine::external::Fetcher;
use crate::engine::external::sources::{Signal, Source, SourcesFile};
use crate::engine::finding::fingerprint;
use crate::engine::plan::{Edit, Purpose, Rules, admit};
use crate::engine::repo::Repo;
use affected::Affected;
use assess::Assessment;
use layout::Layout;
use review::Review;
use snapshot::Kept;

const FETCHES_AT_ONCE: usize = 4;

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub today: Date,
    /// The copy is read-only: changes are recorded, and no affected file is edited.
    pub read_only: bool,
    pub force: bool,
    /// Whether to fetch the newer version that a page links to. Only a run that pins it should.
    pub fetch_newer: bool,
    /// By sources file and id, the token of the proposal that was approved. Without a token, the
    /// approval is for the proposal that the repository records.
    pub approved: BTreeMap<(String, String), Option<String>>,
    /// By [`Checked::key`], check dates that the file lacks. `None` makes a source due.
    /// Where the dates are kept like this, none is worth an edit by itself.
    pub checked_elsewhere: Option<BTreeMap<String, Option<Date>>>,
    /// The fingerprints of edits that a person has turned down.
    pub refused: BTreeSet<String>,
    pub decisions: Vec<Decision>,
    /// The changelog that the config names.
    pub changelog: Option<String>,
}

/// Without a fetcher, this only says which sources are due.
pub(crate) fn check(
    repo: &dyn Repo,
    files: &[SourcesFile],
    fetcher: Option<&dyn Fetcher>,
    options: &Options,
) -> Outcome {
    let mut run = Run {
        repo,
        options,
        edits: Vec::new(),
        sources: Vec::new(),
        heeded: BTreeSet::new(),
        decided: Vec::new(),
    };
    let mut subjects = Vec::new();
    for file in files {
        subjects.extend(run.check_file(file, fetcher));
    }
    let affected: Vec<_> = subjects.iter().map(|(it, _)| it).collect();
    for (place, note) in mentions::idle_marks(&affected) {
        run.sources[place].notes.push(note);
    }
    for (place, (subject, review)) in subjects.iter_mut().enumerate() {
        run.decide(place, subject, review);
    }
    for (place, (subject, review)) in subjects.into_iter().enumerate() {
        run.keep_lines(place, &subject, review);
    }
    run.edits
        .extend(logs::entries(repo, files, &run.sources, options));
    let decisions = options.decisions.iter().enumerate();
    let unheeded = decisions.filter(|(index, _)| !run.heeded.contains(index));
    // Each path was either made here or resolved from an `affects` list.
    Outcome {
        unheeded: unheeded.map(|(_, decision)| decision.clone()).collect(),
        changes: admit(repo, run.edits, &Rules::OPEN),
        sources: run.sources,
        decided: run.decided,
    }
}

struct Run<'a> {
    repo: &'a dyn Repo,
    options: &'a Options,
    edits: Vec<Edit>,
    sources: Vec<Checked>,
    /// The indexes of the decisions that named a line.
    heeded: BTreeSet<usize>,
    decided: Vec<Decision>,
}

/// One source, with what the repository holds about it.
struct Subject<'a> {
    index: usize,
    file: &'a SourcesFile,
    source: &'a Source,
    kept: Kept,
    affected: Affected,
}

impl Subject<'_> {
    fn name(&self) -> (String, String) {
        (self.file.path.clone(), self.source.id.clone())
    }

    fn signal(&self) -> Option<&str> {
        match self.source.change_signal {
            Signal::LearnDate => self.source.last_known_updated.as_deref(),
            Signal::ContentHash => self.source.hash.as_deref(),
        }
        .filter(|signal| !signal.is_empty())
    }
}

impl Run<'_> {
    fn check_file<'f>(
        &mut self,
        file: &'f SourcesFile,
        fetcher: Option<&dyn Fetcher>,
    ) -> Vec<(Subject<'f>, Review)> {
        let (layout, logs) = (Layout::of(file), Logs::of(self.repo, file, self.options));
        let (first_source, first_edit) = (self.sources.len(), self.edits.len());
        let mut subjects = Vec::new();
        for (index, source) in file.sources.iter().enumerate() {
            let subject = Subject {
                index,
                file,
                source,
                kept: Kept::read(self.repo, file, source),
                affected: Affected::read(self.repo, file, source, &logs),
            };
            let (mut checked, mut review) = (self.select(&subject), Review::default());
            match subject.kept.lines() {
                // They are the maintainer's to mend.
                _ if self.options.read_only => {}
                Ok(stored) => review.lines = listed::open(&stored, &subject.affected),
                Err(cause) => (checked.state, checked.error) = (State::Failed, Some(cause)),
            }
            self.sources.push(checked);
            subjects.push((subject, review));
        }
        let Some(fetcher) = fetcher else {
            return subjects;
        };
        let mut due: Vec<_> = (subjects.iter_mut())
            .filter(|(subject, _)| self.sources[first_source + subject.index].state == State::Due)
            .collect();
        for batch in due.chunks_mut(FETCHES_AT_ONCE) {
            let pages = fetcher.fetch_all(batch.iter().map(|(subject, _)| &*subject.source.url));
            for ((subject, review), page) in batch.iter_mut().zip(pages) {
                let place = first_source + subject.index;
                let mut checked = std::mem::take(&mut self.sources[place]);
                let settled = assess::assess(self.repo, subject, page, fetcher, self.options)
                    .and_then(|seen| self.settle(subject, &layout, seen, &mut checked, review));
                if let Err(cause) = settled {
                    (checked.state, checked.error) = (State::Failed, Some(cause));
                }
                self.sources[place] = checked;
            }
        }
        let checked = &self.sources[first_source..];
        let is_checked = |source: &Checked| !matches!(source.state, State::NotDue | State::Failed);
        if self.edits.len() > first_edit && checked.iter().all(is_checked) {
            let stamp = layout.set_at_top("last_full_check", &json!(self.options.today));
            self.edits.extend(stamp);
        }
        subjects
    }

    fn select(&self, subject: &Subject) -> Checked {
        let (options, source, file) = (self.options, subject.source, subject.file);
        let signal = subject.signal();
        let key = fingerprint(&[&file.path, &source.id, &source.url, signal.unwrap_or("")]);
        let dates = options.checked_elsewhere.as_ref();
        let last = match dates.and_then(|dates| dates.get(&key)) {
            Some(None) => None,
            Some(&elsewhere) => elsewhere.max(source.last_checked),
            None => source.last_checked,
        };
        let due_on = last.map(|last| next_due(last, file));
        let pending = subject.kept.proposal.is_some();
        let is_due = options.force
            || pending
            || options.approved.contains_key(&subject.name())
            || due_on.is_none_or(|day| day <= options.today);
        let escape = subject.affected.escape.as_ref();
        let error = escape.map(|entry| {
            format!("it was not fetched, since {entry}, which is outside the repository")
        });
        Checked {
            id: source.id.clone(),
            state: match (&error, is_due) {
                (Some(_), _) => State::Failed,
                (None, true) => State::Due,
                (None, false) => State::NotDue,
            },
            file: file.path.clone(),
            url: source.url.clone(),
            due_on,
            old_signal: signal.map(str::to_owned),
            pending,
            error,
            notes: subject.affected.notes.clone(),
            key,
            ..Checked::default()
        }
    }

    /// Decides which changes go ahead, and plans their edits and the source's new state.
    fn settle(
        &mut self,
        subject: &Subject,
        layout: &Layout,
        mut seen: Assessment,
        checked: &mut Checked,
        review: &mut Review,
    ) -> Result<(), String> {
        let (options, kept) = (self.options, &subject.kept);
        let (read_only, records_dates) = (options.read_only, options.checked_elsewhere.is_none());
        let is_risky = seen.changes.iter().any(|change| change.risk == Risk::High);
        let approval = options.approved.get(&subject.name()).filter(|_| is_risky);
        let shown = approval.map(|token| token.as_ref().or(kept.proposal.as_ref()));
        let approved = shown.is_some_and(|token| token.is_none_or(|token| *token == seen.token));
        let waits = is_risky && !approved && !read_only;
        let identity = fingerprint(&[&seen.token, if waits { "proposed" } else { "taken" }]);
        let declined = options.refused.contains(&identity);
        for change in &mut seen.changes {
            change.applied = !read_only && !declined && (approved || change.risk == Risk::Low);
        }
        let is_quiet = !records_dates && seen.state == State::Unchanged && kept.proposal.is_none();
        if !declined && !is_quiet {
            let mut edits = Vec::new();
            for change in seen.changes.iter().filter(|change| change.applied) {
                for edit in &change.edits {
                    if self.is_new(&edits, edit)? {
                        edits.push(edit.clone());
                    }
                }
            }
            edits.extend(seen.records(subject, layout, waits, options.today));
            if !records_dates
                && edits
                    .iter()
                    .all(|edit| edit.purpose == Purpose::Bookkeeping)
            {
                edits.clear();
            }
            checked.has_edits = !edits.is_empty();
            self.edits.extend(edits.into_iter().map(|edit| {
                if edit.purpose == Purpose::Bookkeeping {
                    edit
                } else {
                    edit.identified_by(identity.clone())
                }
            }));
        }
        let lines = std::mem::take(&mut seen.lines);
        if read_only || declined || (waits && seen.is_suspect) {
            listed::merge(&mut review.passing, lines, &Default::default());
        } else {
            listed::merge(&mut review.lines, lines, &seen.step);
            review.cause = (records_dates || checked.has_edits).then_some(identity);
        }
        if declined {
            seen.notes.push(
                "this change was turned down, and is left until the page changes again".into(),
            );
        }
        let is_back =
            seen.state == State::Unchanged || (kept.snapshot.is_some() && seen.diff.is_none());
        let withdrawal =
            (kept.proposal.is_some() && !is_risky && !declined).then_some(match is_back {
                true => "the page is back at its last accepted state",
                false => "the page no longer has a high-risk change",
            });
        seen.notes.extend(
            withdrawal.map(|cause| format!("{cause}, so nothing waits for approval any more")),
        );
        let taken_back = seen.taken_back.iter().filter(|_| withdrawal.is_some());
        seen.notes
            .extend(taken_back.map(|it| format!("since the last check, {it}")));
        if kept.proposal.is_none()
            && !is_risky
            && options.approved.get(&subject.name()) == Some(&None)
        {
            seen.notes.push("there was nothing to approve".into());
        }
        checked.notes.append(&mut seen.notes);
        *checked = Checked {
            state: seen.state,
            due_on: Some(next_due(options.today, subject.file)),
            new_signal: seen.signal,
            pending: waits && !declined,
            newly_proposed: waits && !declined && kept.proposal.as_ref() != Some(&seen.token),
            withdrawal,
            taken_back: seen.taken_back,
            accepted_text: seen
                .text
                .filter(|_| !waits && checked.has_edits && seen.state == State::Changed),
            approval_outdated: approval.is_some() && !approved,
            token: is_risky.then_some(seen.token),
            changes: seen.changes,
            diff: seen.diff,
            instructions: seen.instructions,
            ..std::mem::take(checked)
        };
        Ok(())
    }

    /// Two sources may ask for the same edit. If they disagree about a place, the later one waits.
    fn is_new(&self, own: &[Edit], edit: &Edit) -> Result<bool, String> {
        let mut planned = self.edits.iter().chain(own);
        match planned.find(|other| listed::collide(other, edit)) {
            None => Ok(true),
            Some(other) if other.action == edit.action => Ok(false),
            Some(_) => Err(format!(
                "another change edits the same words of {} line {}; check again once that is in",
                edit.file, edit.line
            )),
        }
    }
}

/// A source is due once its last check is older than the interval.
fn next_due(last: Date, file: &SourcesFile) -> Date {
    const LONGEST_INTERVAL: u32 = 100 * 365;
    last.saturating_add((i64::from(file.interval_days.min(LONGEST_INTERVAL)) + 1).days())
}
