//! How a skill, subagent or slash command is called, now that its file has another name.

use super::places::{contents, name_words};
use crate::engine::document::Document;
use crate::engine::finding::{Finding, Sequel};
use crate::engine::history::{Fate, definition_name};
use crate::engine::known::files::is_markdown;
use crate::engine::path;
use crate::engine::plan::Mend;
use crate::engine::repo::ChangeKind;
use crate::engine::repo_context::RepoContext;

const COMMANDS: &str = ".claude/commands/";

pub(super) fn is_call(cx: &RepoContext, finding: &Finding) -> bool {
    finding.subject.as_deref().is_some_and(|file| {
        is_markdown(file)
            && !cx.tree.contains(file)
            && definition_name(file) == Some(&finding.claim)
    })
}

pub(super) fn add(cx: &RepoContext, document: &Document, finding: &mut Finding) {
    let old = finding.subject.clone().unwrap_or_default();
    let Some(new) = successor(cx, &old, &finding.claim) else {
        let collection = path::ancestors(path::parent(&old)).find(|it| cx.tree.is_folder(it));
        let collection = collection.filter(|it| !it.is_empty());
        return finding
            .leads
            .extend(collection.and_then(|it| contents(cx, it)));
    };
    let name = definition_name(&new).unwrap_or_default();
    let line = &document.line_at(finding.span.start).span;
    let before = document.slice(&(line.start..finding.span.start));
    let head = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "-_:".contains(c));
    let written = &before[head.len()..];
    // The folders of a project's command are its prefix. Any other prefix is a plugin's name.
    let prefix = match new.split_once(COMMANDS) {
        Some((_, inside)) if !written.is_empty() => {
            inside[..inside.len() - path::file_name(inside).len()].replace('/', ":")
        }
        _ if written.is_empty() || path::parent(&new) == path::parent(&old) => written.to_owned(),
        _ => return,
    };
    finding.suggestions = Vec::from_iter((prefix == written).then(|| name.to_owned()));
    if prefix != written {
        let after = document.slice(&(finding.span.end..line.end));
        let mended = format!("{head}{prefix}{name}{after}");
        finding.sequel = Some(Sequel::Edit(Mend::Line(mended)));
    }
}

/// Git pairs no files whose texts are alike or empty, so a name that only gained words counts too.
fn successor(cx: &RepoContext, old: &str, name: &str) -> Option<String> {
    let removal = cx.history.removal(old)?;
    if let Fate::Renamed(new) | Fate::Resembles(new) = cx.history.fate(&removal) {
        return Some(new).filter(|it| definition_name(it).is_some() && cx.tree.contains(it));
    }
    let own = name_words(name);
    let changes = cx.repo.changes(removal.age)?.iter();
    let added = changes.filter(|it| it.kind == ChangeKind::Added);
    let mut longer = added.map(|it| it.path.as_str()).filter(|file| {
        let words = definition_name(file).map(name_words).unwrap_or_default();
        path::parent(file) == path::parent(old)
            && cx.tree.contains(file)
            && !words.is_empty()
            && own.iter().all(|it| words.contains(it))
    });
    let only = longer.next().filter(|_| longer.next().is_none())?;
    Some(only.to_owned())
}
