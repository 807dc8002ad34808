//! Entries for CHANGELOG.md and lessons.md.

use std::collections::{BTreeMap, BTreeSet};

use super::lessons::{lesson, outdated};
use super::tokens::{tokens, words};
use super::{Category, Change, Checked, Options, Risk, snapshots_folder};
use crate::engine::document::{Document, Zone};
use crate::engine::external::sources::SourcesFile;
use crate::engine::known::tools::plugin_manifests;
use crate::engine::path;
use crate::engine::plan::Edit;
use crate::engine::repo::{Repo, Resolved};
use crate::engine::text::count;

pub(crate) struct Logs {
    pub changelog: String,
    pub lessons: String,
}

impl Logs {
    /// A plugin's changelog is at its root. Elsewhere that file is for the project's releases.
    pub(crate) fn of(repo: &dyn Repo, file: &SourcesFile, options: &Options) -> Self {
        let inside = |folder: &str, name: &str| path::join(folder, name).unwrap_or_default();
        let at_root = inside(file.root(), "CHANGELOG.md");
        let has = |name: &str| repo.exists(&inside(file.root(), name));
        let is_plugin = plugin_manifests().chain(["plugin.json"]).any(has)
            || (!file.root().is_empty() && has("skills"));
        let is_ours = || {
            repo.text(&at_root)
                .is_ok_and(|log| is_own_log(log.as_str()))
        };
        Self {
            changelog: match &options.changelog {
                Some(named) => named.clone(),
                None if options.read_only || is_plugin || is_ours() => at_root,
                None => inside(&snapshots_folder(file), "CHANGELOG.md"),
            },
            lessons: inside(path::parent(&file.path), "lessons.md"),
        }
    }
}

/// Whether a changelog has bullets of ours, and no release.
fn is_own_log(log: &str) -> bool {
    let mut headings = log.lines().filter(|line| line.starts_with('#'));
    let is_release = |title: &str| {
        title.to_lowercase().contains("unreleased")
            || tokens(title).iter().any(|it| it.kind == Category::Version)
    };
    log.contains("(source: ") && !headings.any(is_release)
}

/// `checked` has the sources of all the files, in order.
pub(crate) fn entries(
    repo: &dyn Repo,
    files: &[SourcesFile],
    checked: &[Checked],
    options: &Options,
) -> Vec<Edit> {
    let (today, read_only) = (options.today.to_string(), options.read_only);
    // By log, since several sources files may share one.
    let (mut bullets, mut lessons): (BTreeMap<_, Vec<_>>, BTreeMap<_, Vec<_>>) = Default::default();
    let read = |log: &str| repo.text(log).ok().map(|text| Document::parse(log, text));
    let mut edits = Vec::new();
    let mut checked = checked.iter();
    for file in files {
        let logs = Logs::of(repo, file, options);
        let [changelog, lessons_file] =
            [logs.changelog, logs.lessons].map(|log| match repo.resolve(&log) {
                Resolved::Found(real) => real,
                _ => log,
            });
        let bullets = bullets.entry(changelog).or_default();
        let lessons = lessons.entry(lessons_file.clone()).or_default();
        for (source, checked) in file.sources.iter().zip(checked.by_ref()) {
            let (id, url) = (&source.id, &source.url);
            let mut log = |what: &str, effect: String, tag: &str| {
                let bullet = format!("- [{id}] {what} -> {effect}. (source: {url}) [{tag}]");
                bullets.extend((!bullets.contains(&bullet)).then_some(bullet));
            };
            for change in &checked.changes {
                // A source that waits shows its dealt-with changes again, but logs them once.
                let is_repeat = checked.pending && !checked.newly_proposed;
                if is_repeat || !(change.applied || checked.newly_proposed || read_only) {
                    continue;
                }
                let is_auto = change.applied && change.risk == Risk::Low;
                let tag = if is_auto { "auto" } else { "review" };
                log(&change.summary, effect(change, file, read_only), tag);
                if let Some(lesson) = lesson(change).filter(|_| change.applied || read_only) {
                    let surface: Vec<&str> = words(source.surface.as_ref().unwrap_or(id)).collect();
                    lessons.push(match surface.join("-") {
                        surface if surface == *id => format!("- {today} — [{id}] {lesson}."),
                        surface => format!("- {today} — [{surface}] in {id}, {lesson}."),
                    });
                }
            }
            if let Some(cause) = checked.withdrawal.filter(|_| checked.has_edits) {
                for summary in &checked.taken_back {
                    let lines = checked
                        .lines
                        .iter()
                        .filter(|it| it.reason.starts_with(summary));
                    let effect = match lines.count() {
                        0 => "nothing edited".into(),
                        listed => format!("listed {}", count(listed, "line")),
                    };
                    log(summary, effect, "review");
                }
                log(cause, "proposal withdrawn".into(), "review");
            }
            if let Some(known) = checked
                .accepted_text
                .as_ref()
                .and_then(|_| read(&lessons_file))
            {
                edits.extend(outdated(&known, checked, &today));
            }
            for touch in &checked.accepted {
                let what = touch.reason.split(", but ").next().unwrap_or_default();
                let edited = path::relative(file.root(), &touch.file);
                // A reason that speaks of "it" says nothing away from its line.
                let what = match touch.recounted() {
                    Some((old, new)) => format!(
                        "a passage that {edited}:{} repeats has {new} in place of {old}",
                        touch.line
                    ),
                    None => what.to_owned(),
                };
                log(&what, format!("accepted, and edited {edited}"), "review");
            }
        }
    }
    for (changelog, mut bullets) in bullets {
        let logged = read(&changelog);
        if let Some(logged) = logged.as_ref().filter(|_| read_only) {
            // A consumer cannot follow a move, so it would report that on every check.
            bullets.retain(|bullet| !logged.content().contains(bullet));
        }
        let bullets = bullets.join("\n");
        edits.extend((!bullets.is_empty()).then(|| match logged {
            Some(logged) => newest_first(&logged, &today, &bullets),
            None => create(
                &changelog,
                format!("# Changelog\n\n## {today}\n{bullets}\n"),
            ),
        }));
    }
    for (log, lessons) in lessons.into_iter().filter(|it| !it.1.is_empty()) {
        let lessons = lessons.join("\n");
        edits.push(match read(&log) {
            Some(known) => under_entries(&known, &lessons),
            None => create(
                &log,
                format!("# Lessons learned\n\n## Entries\n\n{lessons}\n"),
            ),
        });
    }
    edits
}

fn effect(change: &Change, file: &SourcesFile, read_only: bool) -> String {
    let mut files: Vec<String> = change
        .edits
        .iter()
        .map(|edit| path::relative(file.root(), &edit.file))
        .collect();
    files.dedup();
    let lines: BTreeSet<_> = change
        .touches
        .iter()
        .map(|it| (&it.file, it.line))
        .collect();
    let (files, listed) = (files.join(", "), lines.len());
    match (change.applied, change.risk, files.is_empty()) {
        (false, _, true) if read_only => "nothing edited in this read-only copy".into(),
        (false, ..) if read_only => format!("would edit {files}"),
        (false, ..) if listed > 0 => format!("proposed, and listed {}", count(listed, "line")),
        (false, ..) => "proposed, with nothing edited".into(),
        (true, Risk::Low, true) if listed > 0 => format!("listed {}", count(listed, "line")),
        (true, Risk::Low, true) => "nothing edited".into(),
        (true, Risk::Low, false) if listed > 0 => {
            format!("edited {files}, and listed {}", count(listed, "line"))
        }
        (true, Risk::Low, false) => format!("edited {files}"),
        (true, Risk::High, true) => "approved, with nothing edited".into(),
        (true, Risk::High, false) => format!("approved, and edited {files}"),
    }
}

/// Under today's heading, or under a new one above the first release. A sample in a fence is no heading.
fn newest_first(log: &Document, today: &str, bullets: &str) -> Edit {
    let dated = log
        .headings
        .iter()
        .position(|heading| heading.level > 1 && !tokens(&heading.title).is_empty());
    let Some(index) = dated else {
        return append(log, log.lines.len(), format!("\n## {today}\n{bullets}"));
    };
    let heading = &log.headings[index];
    if heading.title == today {
        return append(log, log.section(index).end, bullets.to_owned());
    }
    let start = log.lines[heading.line].span.start;
    insert(
        log,
        start,
        format!("{} {today}\n{bullets}\n\n", "#".repeat(heading.level)),
    )
}

fn under_entries(log: &Document, lessons: &str) -> Edit {
    let Some(index) = log
        .headings
        .iter()
        .position(|heading| heading.title.eq_ignore_ascii_case("entries"))
    else {
        return append(log, log.lines.len(), format!("\n## Entries\n\n{lessons}"));
    };
    let section = log.section(index);
    let is_empty = log.lines[section.clone()]
        .iter()
        .all(|line| line.item.is_none() || line.zone == Zone::Comment);
    append(
        log,
        section.end,
        format!("{}{lessons}", if is_empty { "\n" } else { "" }),
    )
}

/// After the last line with text before the line at `end`.
fn append(log: &Document, end: usize, text: String) -> Edit {
    let mut lines = log.lines[..end].iter().rev();
    match lines.find(|line| !log.line_text(line).trim().is_empty()) {
        Some(last) => insert(log, last.span.end, format!("\n{text}")),
        None => insert(log, 0, format!("{}\n", text.trim_start())),
    }
}

fn insert(log: &Document, at: usize, text: String) -> Edit {
    let text = text.replace('\n', log.text.newline());
    Edit::within(log, at..at, text, "add to the log".into()).recording(Vec::new())
}

fn create(log: &str, content: String) -> Edit {
    Edit::create(log, content, "start the log".into()).recording(Vec::new())
}
