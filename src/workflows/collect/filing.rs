//! Where a document goes, and the edits that put it there within its length limit.

use std::collections::BTreeSet;

use super::draft::Draft;
use super::outline::{Entry, Section};
use super::readme::{self, Row};
use super::update::Scope;
use super::{pattern, split_task};
use crate::engine::finding::fingerprint;
use crate::engine::path;
use crate::engine::plan::{self, Changes, Edit, Rules};
use crate::engine::repo::{Repo, Unreadable};
use crate::engine::text::{Span, Text};

pub const MAX_LINES: usize = 500;
const MAX_NAME: usize = 60;
const MAX_JOB_NAME: usize = 100;
const AGENT: &str = "context-collector";
const DETAILS: &str = "context-details.md";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "`{0}` is not a job name: use at most {MAX_JOB_NAME} lower-case letters, digits and hyphens, starting with a letter or digit"
    )]
    JobName(String),
    #[error("there is no {0} to update; collect it first, without --update")]
    NothingToUpdate(String),
    #[error("cannot read {0}: {1}")]
    Unreadable(String, Unreadable),
    #[error("cannot write {0}: it is a link or a folder, or lies behind a link or a file")]
    Unwritable(String),
}

pub struct Destination {
    /// The copy for agents.
    pub main: String,
    details: String,
    /// A job's name and folder.
    job: Option<(String, String)>,
}

impl Destination {
    pub fn job(jobs_root: &str, name: &str) -> Result<Self, Error> {
        let is_allowed =
            |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        if name.is_empty()
            || name.starts_with('-')
            || name.len() > MAX_JOB_NAME
            || !name.bytes().all(is_allowed)
        {
            return Err(Error::JobName(name.to_owned()));
        }
        let folder = format!("{jobs_root}/{name}");
        Ok(Self {
            main: format!("{folder}/ai/context.md"),
            details: format!("{folder}/ai/{DETAILS}"),
            job: Some((name.to_owned(), folder)),
        })
    }

    pub fn standalone(docs_root: &str, task: &str) -> Self {
        let slug = slug(split_task(task).0);
        Self {
            main: format!("{docs_root}/context/{slug}.md"),
            details: format!("{docs_root}/context/{slug}.{DETAILS}"),
            job: None,
        }
    }
}

/// A title that is cut short gets a digest, so that two tasks never share a file.
fn slug(title: &str) -> String {
    let lowercase = title.to_lowercase();
    let words: Vec<&str> = lowercase
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let whole = words.join("-");
    // Agents would load a file with one of these names as their instructions.
    let is_reserved = matches!(&*whole, "" | "claude" | "agents" | "agent" | "gemini");
    if whole.len() <= MAX_NAME && !is_reserved {
        return whole;
    }
    let head = &whole[..whole.floor_char_boundary(MAX_NAME - 7)];
    let head = head.rsplit_once('-').map_or(head, |(head, _)| head);
    let digest = fingerprint(&[title]);
    format!("{head}-{}", &digest[digest.len() - 6..])
        .trim_start_matches('-')
        .to_owned()
}

/// A document's new content. Its texts are Markdown.
pub struct Content {
    pub title: String,
    pub entries: Vec<Entry>,
    pub scope: Scope,
    /// Why it is updated. Without one it is collected anew, and stays as it is if nothing differs.
    pub reason: Option<String>,
    /// ISO 8601.
    pub now: String,
}

#[derive(Debug)]
pub struct Filed {
    pub changes: Changes,
    pub document: String,
    pub version: String,
    pub details_path: Option<String>,
    pub concerns: Vec<String>,
}

pub fn file(repo: &dyn Repo, to: &Destination, content: &Content) -> Result<Filed, Error> {
    let old = read(repo, &to.main)?;
    if old.is_none() && content.reason.is_some() {
        return Err(Error::NothingToUpdate(to.main.clone()));
    }
    let (empty, old_details) = (Text::from(""), read(repo, &to.details)?);
    let (main_text, details_text) = (
        old.as_ref().unwrap_or(&empty),
        old_details.as_ref().unwrap_or(&empty),
    );
    let old_version = Draft::read(main_text)
        .metadata("Version")
        .map(str::to_owned);
    let version = old
        .as_ref()
        .map_or("1.0".to_owned(), |_| next_version(old_version.as_deref()));
    let mut details = Draft::read(details_text);

    let mut keys = BTreeSet::new();
    let entries = content
        .entries
        .iter()
        .filter(|entry| keys.insert(&entry.key));
    let (mut moved, mut kept): (Vec<&Entry>, Vec<&Entry>) =
        entries.partition(|entry| details.knows(&entry.key));
    let mut pointer = pointer(to);
    let pointer_text = std::mem::take(&mut pointer.text);
    let (main, has_details) = loop {
        details = Draft::read(details_text);
        content.scope.merge(&moved, &mut details);
        let has_details = !moved.is_empty() || details.own_entries().count() > 1;
        pointer.text = if has_details {
            pointer_text.clone()
        } else {
            String::new()
        };
        let entries = [&kept[..], &[&pointer]].concat();
        let main = revise(main_text, to, content, &entries, &version);
        let excess = main.lines().saturating_sub(MAX_LINES);
        if excess == 0 || !move_overflow(&mut kept, &mut moved, excess) {
            break (main, has_details);
        }
    };

    let mut edits = edits_of(&to.main, old.as_ref(), &main);
    let is_changed = !edits.is_empty();
    let version = if is_changed {
        version
    } else {
        old_version.unwrap_or(version)
    };
    if has_details || old_details.is_some() {
        moved.sort_by_key(|moved| {
            content
                .entries
                .iter()
                .position(|entry| entry.key == moved.key)
        });
        let mut details = Draft::read(details_text);
        details.set_title(&format!("Context details: {}", content.title));
        content.scope.merge(&moved, &mut details);
        details.write_record();
        edits.extend(edits_of(&to.details, old_details.as_ref(), &details));
    }
    if let Some((_, folder)) = &to.job {
        let copy = format!("{folder}/man/context.md");
        edits.extend(match read(repo, &copy)? {
            Some(text) => {
                let entries = [&kept[..], &[&pointer]].concat();
                edits_of(
                    &copy,
                    Some(&text),
                    &revise(&text, to, content, &entries, &version),
                )
            }
            None => edits_of(&copy, None, &main),
        });
        edits.extend(readme_edits(repo, folder, content, has_details)?);
    }
    let is_ours = |file: &str| match &to.job {
        Some((_, folder)) => path::below(folder, file).is_some(),
        None => file == to.main || file == to.details,
    };
    let changes = plan::admit(
        repo,
        edits,
        &Rules {
            may_write: &is_ours,
            refused: &BTreeSet::new(),
            budget: false,
        },
    );
    if let Some(held) = changes.held.first() {
        return Err(Error::Unwritable(held.edit.file.clone()));
    }
    let mut concerns = content
        .reason
        .as_ref()
        .map(|_| dead_citations(repo, &main))
        .unwrap_or_default();
    if main.lines() > MAX_LINES {
        concerns.push(format!(
            "the text that was kept is longer than {MAX_LINES} lines"
        ));
    }
    Ok(Filed {
        changes,
        document: main.text(),
        version,
        details_path: has_details.then(|| to.details.clone()),
        concerns,
    })
}

/// A document on its own, with no metadata, for a reader that does not keep it.
pub fn preview(title: &str, entries: &[Entry]) -> String {
    let (mut keys, mut moved) = (BTreeSet::new(), Vec::new());
    let mut kept: Vec<&Entry> = entries
        .iter()
        .filter(|entry| keys.insert(&entry.key))
        .collect();
    let empty = Text::from("");
    loop {
        let mut draft = Draft::read(&empty);
        draft.set_title(&format!("Context: {title}"));
        draft.merge(&kept, &|_, _| false);
        let excess = (draft.lines() + 2).saturating_sub(MAX_LINES);
        if excess == 0 || !move_overflow(&mut kept, &mut moved, excess) {
            return match moved.len() {
                0 => draft.text(),
                more => format!(
                    "{}\nEntries that did not fit: {more}. A saved document has them in {DETAILS}.\n",
                    draft.text()
                ),
            };
        }
    }
}

fn read(repo: &dyn Repo, file: &str) -> Result<Option<Text>, Error> {
    match repo.stored(file) {
        Ok(bytes) => Ok(Some(Text::decode(bytes))),
        Err(Unreadable::Missing) => Ok(None),
        Err(Unreadable::Outside) => Err(Error::Unwritable(file.to_owned())),
        Err(cause) => Err(Error::Unreadable(file.to_owned(), cause)),
    }
}

fn next_version(old: Option<&str>) -> String {
    let numbers = old.and_then(|old| {
        let (major, minor) = old
            .trim_start_matches('v')
            .split_once('.')
            .unwrap_or((old, "0"));
        Some((major.parse::<u32>().ok()?, minor.parse::<u32>().ok()?))
    });
    let (major, minor) = numbers.unwrap_or((1, 0));
    format!("{major}.{}", u64::from(minor) + 1)
}

fn pointer(to: &Destination) -> Entry {
    let name = path::file_name(&to.details);
    // The same link must work from both of a job's copies.
    let folder = if to.job.is_some() { "../ai/" } else { "" };
    Entry {
        section: Section::Overview,
        topic: String::new(),
        key: "details".to_owned(),
        text: format!("- What did not fit here is in [{name}]({folder}{name})."),
    }
}

/// Moves the last entries of the longest sections. False if there is none left to move.
fn move_overflow<'e>(
    kept: &mut Vec<&'e Entry>,
    moved: &mut Vec<&'e Entry>,
    mut excess: usize,
) -> bool {
    let before = kept.len();
    while excess > 0 {
        let length = |section: &Section| -> usize {
            let own = kept.iter().filter(|entry| entry.section == *section);
            own.map(|entry| entry.text.lines().count()).sum()
        };
        let longest = Section::ALL[1..]
            .iter()
            .max_by_key(|section| length(section));
        let Some(last) = kept
            .iter()
            .rposition(|entry| Some(&entry.section) == longest)
        else {
            break;
        };
        excess = excess.saturating_sub(kept[last].text.lines().count());
        moved.push(kept.remove(last));
    }
    kept.len() < before
}

fn revise<'t>(
    text: &'t Text,
    to: &Destination,
    content: &Content,
    entries: &[&Entry],
    version: &str,
) -> Draft<'t> {
    let mut draft = Draft::read(text);
    let Content {
        title, reason, now, ..
    } = content;
    let is_new = text.as_str().is_empty();
    if reason.is_none() || is_new {
        draft.set_title(&format!("Context: {title}"));
    }
    content.scope.merge(entries, &mut draft);
    if reason.is_none() && draft.replacements().is_empty() {
        return draft;
    }
    let rows = [
        ("Created", now.as_str()),
        ("Updated", now),
        ("Agent", AGENT),
        ("Task", title),
        ("Job", to.job.as_ref().map_or("none", |(name, _)| name)),
        ("Version", version),
        ("Status", if is_new { "final" } else { "updated" }),
    ];
    let (note, changing): (&str, &[&str]) = match reason {
        Some(reason) => (
            reason.trim_end_matches('.'),
            &["Updated", "Version", "Status"],
        ),
        None if is_new => ("Initial context", &[]),
        None => ("Collected again", &["Updated", "Task", "Version", "Status"]),
    };
    draft.set_metadata(&rows, changing);
    draft.log(&format!("- v{version} ({now}): {note}. Agent: {AGENT}."));
    draft.write_record();
    draft
}

fn edits_of(file: &str, old: Option<&Text>, draft: &Draft) -> Vec<Edit> {
    match old {
        Some(old) => replace(file, old, draft.replacements()),
        None => vec![Edit::create(file, draft.text(), format!("Write {file}"))],
    }
}

fn replace(file: &str, old: &Text, replacements: Vec<(Span, String)>) -> Vec<Edit> {
    let edit = |(span, text)| Edit::replace(file, old, span, text, format!("Update {file}"));
    replacements.into_iter().map(edit).collect()
}

fn readme_edits(
    repo: &dyn Repo,
    folder: &str,
    content: &Content,
    has_details: bool,
) -> Result<Vec<Edit>, Error> {
    let file = format!("{folder}/README.md");
    let row = |folder, name, kind: &str| Row {
        folder,
        name,
        description: format!("{kind} — {}", content.title),
    };
    let mut rows = vec![
        row("man", "context.md", "Context"),
        row("ai", "context.md", "Context"),
    ];
    rows.extend(has_details.then(|| row("ai", DETAILS, "Context details")));
    if let Some(old) = read(repo, &file)? {
        return Ok(replace(&file, &old, readme::add_rows(&old, &rows)));
    }
    let mut text = readme::new(&content.title, &content.now);
    for (span, lines) in readme::add_rows(&Text::from(text.as_str()), &rows)
        .into_iter()
        .rev()
    {
        text.replace_range(span, &lines);
    }
    Ok(vec![Edit::create(&file, text, format!("Write {file}"))])
}

/// An update keeps what its reason does not touch, even if that points at something that has gone.
fn dead_citations(repo: &dyn Repo, draft: &Draft) -> Vec<String> {
    let citation = pattern(r"(?m)`([^`\s]+\.\w+):(\d+)`\)?:?$|^- `([^`\s]+)`: ");
    let mut dead = BTreeSet::new();
    for captures in draft
        .own_entries()
        .flat_map(|text| citation.captures_iter(text.trim_end()))
    {
        let Some(file) = captures.get(1).or(captures.get(3)) else {
            continue;
        };
        let line: usize = captures
            .get(2)
            .and_then(|line| line.as_str().parse().ok())
            .unwrap_or(0);
        let text = repo.stored(file.as_str()).map(Text::decode);
        if text.map_or_else(
            |cause| cause == Unreadable::Missing,
            |text| text.as_str().lines().count() < line,
        ) {
            dead.insert(file.as_str());
        }
    }
    let describe = |file| {
        format!("a kept entry cites a part of {file} that is gone; --update refresh mends that")
    };
    dead.into_iter().map(describe).collect()
}
