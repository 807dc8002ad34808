//! What a fetched page means for one source: its state, its changes and its new records.

mod classify;

use jiff::civil::Date;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::compare::{self, Comparison, Ground, Swap};
use super::layout::Layout;
use super::listed::Touch;
use super::mentions::{Binder, Past, vocabulary};
use super::passages::Passage;
use super::snapshot::Snapshot;
use super::tokens::{bump_between, numbers, without_fragment};
use super::{Category, Change, Options, Risk, State, Subject};
use crate::engine::external::sources::Signal;
use crate::engine::external::{FetchError, Fetcher, Page, date_signal, injection};
use crate::engine::finding::fingerprint;
use crate::engine::plan::Edit;
use crate::engine::repo::Repo;
use classify::Classifier;

#[derive(Default)]
pub(super) struct Assessment {
    pub state: State,
    pub signal: Option<String>,
    /// Names this state of the page, so that an approval covers what was shown and no more.
    pub token: String,
    /// If the source moves, that is the first one.
    pub changes: Vec<Change>,
    pub diff: Option<String>,
    pub instructions: Vec<&'static str>,
    pub notes: Vec<String>,
    /// The page's last step, and the lines that it touches.
    pub step: Comparison,
    pub lines: Vec<Touch>,
    /// The page has gained orders to an agent, so nothing on it is taken on trust.
    pub is_suspect: bool,
    /// The summaries of the lowered versions and lost fields of the page's last step.
    pub taken_back: Vec<String>,
    new_url: Option<String>,
    /// The address that `text` came from.
    seen_at: String,
    /// The snapshot to keep once nothing waits.
    pub text: Option<String>,
}

/// An error is the cause for which the source's state stays as it was.
pub(super) fn assess(
    repo: &dyn Repo,
    subject: &Subject,
    fetched: Result<Page, FetchError>,
    fetcher: &dyn Fetcher,
    options: &Options,
) -> Result<Assessment, String> {
    let source = subject.source;
    let mut seen = Assessment {
        seen_at: source.url.clone(),
        ..Assessment::default()
    };
    let mut page = match fetched {
        Ok(page) => page,
        Err(FetchError::Elsewhere { url, for_good }) => {
            let url = writable(&url)?;
            let how = if for_good { "for good" } else { "for now" };
            seen.move_to(
                subject,
                &url,
                Risk::High,
                format!("the page redirects {how} to another host, {url}"),
            );
            seen.token = fingerprint(&[&subject.file.path, &source.id, &url]);
            seen.state = State::Changed;
            return Ok(seen);
        }
        Err(error) => return Err(error.to_string()),
    };
    seen.follow(subject, &mut page, fetcher, options)?;
    let hash = format!("sha256:{}", hex::encode(Sha256::digest(&page.text)));
    let signal = match source.change_signal {
        Signal::ContentHash => hash.clone(),
        Signal::LearnDate => page.updated.clone().ok_or(
            "the page has no updated_at, ms.date or git_commit_id; its change_signal could be content-hash",
        )?,
    };
    let url = seen.new_url.as_ref().unwrap_or(&source.url);
    seen.token = fingerprint(&[&subject.file.path, &source.id, url, &hash]);
    let known = subject
        .signal()
        .map(|known| date_signal(known).unwrap_or_else(|| known.to_owned()));
    let snapshot = subject.kept.snapshot.as_ref();
    let differs = known.as_ref().is_some_and(|known| *known != signal);
    // A date says nothing about another address, or about a change that is still waiting.
    let must_compare = known.is_some()
        && (differs
            || subject.kept.proposal.is_some()
            || snapshot.is_some_and(|old| old.url != seen.seen_at));
    let is_dated = differs && source.change_signal == Signal::LearnDate;
    let date = known.as_deref().filter(|_| is_dated);
    let date = date.map(|known| Swap::new(Category::Date, known, &signal, Ground::Own));
    let moved_to = seen.new_url.clone();
    let binder = Binder {
        subject,
        past: Past::new(repo, subject),
        moved_to: moved_to.as_deref(),
        vocabulary: vocabulary(&[&page.text, &page.title, &source.url, &source.id, "doc page"]),
        title: vocabulary(&[&page.title, heading(&page.text), &source.url]),
    };
    let old = snapshot.filter(|_| must_compare);
    seen.compare(&binder, old, &page, date);
    if differs && old.is_none() {
        let summary = "the page changed, and there is no earlier snapshot to compare it with";
        let lines = subject.affected.lines();
        let citing =
            lines.filter(|it| it.0.line_text(it.1).contains(without_fragment(&source.url)));
        let touches: Vec<Touch> = citing
            .map(|it| Touch::new(it.0, it.1, summary.into()))
            .collect();
        if !subject.has_listed(&seen.token) {
            seen.lines.extend(touches.clone());
        }
        seen.changes.push(Change {
            touches,
            ..Change::new(Category::Unclear, Risk::High, summary.into())
        });
    } else if differs && seen.changes.is_empty() {
        seen.changes.push(Change::new(
            Category::Unclear,
            Risk::Low,
            "the hash changed, and the words did not".into(),
        ));
    }
    seen.state = match (
        seen.changes.is_empty() && seen.taken_back.is_empty(),
        &known,
    ) {
        (false, _) => State::Changed,
        (true, None) => State::FirstSeen,
        (true, Some(_)) => State::Unchanged,
    };
    // While the date stands still the snapshot does too, so that the next diff shows everything.
    seen.text = (must_compare || snapshot.is_none() || known.is_none()).then_some(page.text);
    seen.instructions = page.instructions;
    seen.signal = Some(signal);
    Ok(seen)
}

fn heading(page: &str) -> &str {
    let title = page.lines().find_map(|line| line.strip_prefix("# "));
    title.unwrap_or_default()
}

impl Assessment {
    /// What is risky is measured from the accepted snapshot. All else is measured from the text
    /// that was last seen, since it was dealt with up to there.
    fn compare(
        &mut self,
        binder: &Binder,
        old: Option<&Snapshot>,
        page: &Page,
        date: Option<Swap>,
    ) {
        let (subject, url) = (binder.subject, &binder.subject.source.url);
        let is_back = old.is_some_and(|old| old.text == page.text);
        let since = |old: Option<&Snapshot>, date: Option<Swap>, accepted: &[Passage]| {
            let mut found = old.map_or_else(Comparison::default, |old| {
                compare::compare(url, &old.text, &page.text)
            });
            found.recall(accepted);
            let bump = binder.moved_to.and_then(|new| bump_between(url, new));
            let bump = bump.map(|(old, new)| Swap::new(Category::Version, old, new, Ground::Own));
            bump.into_iter()
                .chain(date)
                .for_each(|swap| found.add(swap));
            (Classifier::new(binder, &found).changes(is_back), found)
        };
        let (mut changes, mut step) = since(old, date.clone(), &[]);
        self.is_suspect = changes.iter().any(|it| it.kind == Category::Instructions);
        let touches = |all: &[Change]| all.iter().flat_map(|it| it.touches.clone()).collect();
        self.lines = touches(&changes);
        if let Some(meanwhile) = &subject.kept.meanwhile {
            let (mut recent, found) = since(Some(meanwhile), date, &step.old);
            (self.lines, step) = (touches(&recent), found);
            let lost = recent.iter().filter(|it| {
                it.risk == Risk::High
                    && matches!(it.kind, Category::Version | Category::RemovedField)
            });
            self.taken_back = lost.map(|it| it.summary.clone()).collect();
            // A line may repeat the text that was last seen, and not the accepted one.
            for change in &mut changes {
                let same = recent.iter().filter(|it| it.summary == change.summary);
                change
                    .touches
                    .extend(same.flat_map(|it| it.touches.clone()));
            }
            recent.retain(|change| change.risk == Risk::Low);
            changes.retain(|change| change.risk == Risk::High);
            changes.splice(..0, recent);
        }
        // A suspect page is not kept meanwhile, and nor are its lines.
        if subject.has_listed(&self.token) && !self.is_suspect {
            self.lines.clear();
        }
        self.changes.append(&mut changes);
        if self.is_suspect {
            self.changes.iter_mut().for_each(|it| it.risk = Risk::High);
        }
        self.step = step;
        let old = old.filter(|old| old.text != page.text);
        self.diff = old.map(|old| compare::unified(&old.text, &page.text));
    }

    /// Moves the pin after a permanent redirect, or to a newer version that the page links to.
    fn follow(
        &mut self,
        subject: &Subject,
        page: &mut Page,
        fetcher: &dyn Fetcher,
        options: &Options,
    ) -> Result<(), String> {
        let source = subject.source;
        if let Some(url) = page.moved_to.as_deref().filter(|url| *url != source.url) {
            let url = writable(url)?;
            let is_bump = bump_between(&source.url, &url).is_some();
            let risk = if is_bump {
                subject.version_risk()
            } else {
                Risk::Low
            };
            self.move_to(
                subject,
                &url,
                risk,
                format!("the page moved for good to {url}"),
            );
            self.seen_at = url;
            return Ok(());
        }
        let versions = page
            .links
            .iter()
            .filter_map(|link| Some((numbers(bump_between(&source.url, link)?.1), link)));
        let Some((_, url)) = versions
            .max()
            .filter(|_| source.follow_versions != Some(false))
        else {
            return Ok(());
        };
        let (url, risk) = (url.clone(), subject.version_risk());
        if subject.signal().is_none() {
            self.notes.push(format!(
                "the page links to a newer version, which the next check takes up: {url}"
            ));
            return Ok(());
        }
        // Only an address that this run pins is fetched.
        if risk == Risk::Low && options.fetch_newer {
            match fetcher.fetch(&url) {
                Ok(newer) if without_fragment(&newer.url) != without_fragment(&page.url) => {
                    *page = newer;
                    self.seen_at.clone_from(&url);
                }
                other => {
                    let cause = other
                        .map_or_else(|error| error.to_string(), |_| "it leads back here".into());
                    self.notes.push(format!(
                        "the pin stays, although the page links to {url}: {cause}"
                    ));
                    return Ok(());
                }
            }
        }
        self.move_to(
            subject,
            &url,
            risk,
            format!("a newer version of the page is at {url}"),
        );
        Ok(())
    }

    fn move_to(&mut self, subject: &Subject, url: &str, risk: Risk, summary: String) {
        let old = without_fragment(&subject.source.url);
        // The old version's page is still there, so each link to it is a mention of that version.
        let edits = match bump_between(old, url) {
            Some(_) => Vec::new(),
            None => subject.affected.relink(old, without_fragment(url)),
        };
        self.changes.push(Change {
            edits,
            ..Change::new(Category::Url, risk, summary)
        });
        self.new_url = Some(url.to_owned());
    }

    /// The edits to the sources file and the snapshot. While a change `waits`, the signal stays.
    pub(crate) fn records(
        &self,
        subject: &Subject,
        layout: &Layout,
        waits: bool,
        today: Date,
    ) -> Vec<Edit> {
        let set = |key: &str, value: Value| layout.set(subject.index, key, &value);
        let new_url = self.new_url.as_ref().filter(|_| self.changes[0].applied);
        let url = if new_url.is_some() {
            &self.seen_at
        } else {
            &subject.source.url
        };
        let mut edits = Vec::from_iter(new_url.and_then(|url| set("url", json!(url))));
        // A pin that was not fetched yet is due at once.
        let is_unseen = new_url.is_some_and(|url| *url != self.seen_at);
        let checked = set("last_checked", json!((!is_unseen).then_some(today)));
        edits.extend(checked.map(|edit| edit.recording(Vec::new())));
        if let Some(signal) = self
            .signal
            .as_ref()
            .filter(|_| !waits && self.state != State::Unchanged)
        {
            let key = match subject.source.change_signal {
                Signal::LearnDate => "last_known_updated",
                Signal::ContentHash => "hash",
            };
            edits.extend(set(key, json!(signal)));
        }
        let (kept, text) = (&subject.kept, self.text.as_deref());
        let accepted = kept.snapshot.as_ref().map(|old| old.text.as_str());
        let snapshot = if waits { accepted } else { text };
        edits.extend(snapshot.and_then(|text| kept.keep_snapshot(url, text)));
        // A second text is kept only where comparing again would edit or list something twice.
        let has_dealt = !self.lines.is_empty() || self.changes.iter().any(|it| it.applied);
        let earlier = kept.meanwhile.as_ref().map(|it| it.text.as_str());
        let meanwhile = text.filter(|_| !self.is_suspect && (has_dealt || earlier.is_some()));
        let meanwhile = meanwhile.or(earlier).map(|text| (url.as_str(), text));
        edits.extend(kept.keep_proposal(waits.then_some(&self.token), meanwhile));
        edits
    }
}

impl Subject<'_> {
    /// Whether the lines of this state of the page were listed when it was proposed.
    fn has_listed(&self, token: &String) -> bool {
        let meanwhile = self.kept.meanwhile.as_ref();
        meanwhile.is_some() && self.kept.proposal.as_ref() == Some(token)
    }

    /// A source's notes can ask for a review of every new version.
    fn version_risk(&self) -> Risk {
        let notes = self
            .source
            .notes
            .as_deref()
            .unwrap_or_default()
            .to_lowercase();
        match notes.replace('-', " ").contains("high risk") {
            true => Risk::High,
            false => Risk::Low,
        }
    }
}

/// An address from the server, in a form that cannot end a link or a string that it is put in.
fn writable(url: &str) -> Result<String, String> {
    let decoded = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
    let is_web = url.starts_with("https://") || url.starts_with("http://");
    if !is_web
        || url.len() > 500
        || injection::aim(&decoded.replace(['-', '_', '+', '/'], " ")).is_some()
    {
        return Err("it redirects to something that is not a page's address".to_owned());
    }
    let encode = |c: char| match c {
        '(' | ')' | '\'' | '\\' | '`' | '|' => format!("%{:02X}", u32::from(c)),
        c => c.to_string(),
    };
    Ok(url.chars().map(encode).collect())
}
