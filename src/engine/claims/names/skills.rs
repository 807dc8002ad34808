//! Skills, subagents and slash commands that are named, and whose file is gone.

use crate::engine::claims::{Claim, FileContext};
use crate::engine::document::Zone;
use crate::engine::finding::Pattern;
use crate::engine::grading::{Binding, Falsehood};
use crate::engine::history::{Fate, definition_name};
use crate::engine::known::files::{has_file_extension, is_code};
use crate::engine::{path, source};

/// In the order of the document.
pub(super) fn check(cx: &FileContext) -> Vec<Claim> {
    let document = cx.document;
    let removed = cx.history.removed_definitions();
    if removed.is_empty() {
        return Vec::new();
    }
    let is_part = |c: char| c.is_ascii_alphanumeric() || "-_./:".contains(c);
    let claim = |token: &str| {
        let token = token.trim_end_matches(['.', ':']);
        let (is_slashed, rest) = token
            .strip_prefix('/')
            .map_or((false, token), |it| (true, it));
        // As in `plugin:name`.
        let name = rest.rsplit(':').next()?;
        let &(age, ref file) = removed
            .get(name)
            .filter(|_| !rest.contains('/') && !has_file_extension(rest))?;
        let span = document.span_of(name);
        let line = document.line_at(span.start);
        let (before, after) = document.sentence(&span);
        let is_set_off = document.code_spans_in(&span) == [document.span_of(token)]
            || (before.ends_with("**") && after.starts_with("**"))
            || (line.zone == Zone::TableRow
                && before.trim() == "|"
                && after.trim_start().starts_with('|'));
        let is_called_one = || {
            let above = document
                .above(span.start)
                .filter(|(role, _)| role.is_near());
            let mut texts = [before, after]
                .into_iter()
                .chain(above.map(|(_, text)| text));
            let kind = if file.contains("agents/") {
                "agent"
            } else {
                "skill"
            };
            texts.any(|text| text.to_ascii_lowercase().contains(kind))
        };
        let is_meant = match name.contains('-') {
            true => is_slashed || is_set_off || is_called_one(),
            false => is_slashed || (is_set_off && is_called_one()),
        };
        // The product may have a command of the same name, and a plugin may supply one.
        let is_in_source = || {
            let word = source::words(name).max_by_key(|it| it.len());
            let holders = cx.source.holders_anywhere(word.unwrap_or_default());
            let holders = (holders.into_iter())
                .filter(|it| is_code(it) || path::file_name(it) == "marketplace.json");
            let mut texts = holders.filter_map(|file| cx.source.text(0, file));
            let spelt = ["\"", "'", "\"/", "'/"].map(|open| format!("{open}{name}{}", &open[..1]));
            is_slashed && texts.any(|text| spelt.iter().any(|it| text.contains(it)))
        };
        // What git ignores now is generated or installed.
        if !is_meant
            || cx.gitignores.covers(file)
            || cx.written_in_clone(&span) <= age
            || is_in_source()
        {
            return None;
        }
        let fate = cx
            .history
            .removal(file)
            .map(|removal| cx.history.fate(&removal));
        let new = match &fate {
            // A command's folder is its prefix, which another folder does not keep.
            Some(Fate::Renamed(new) | Fate::Resembles(new))
                if !rest.contains(':')
                    || !file.contains("commands/")
                    || path::parent(new) == path::parent(file) =>
            {
                definition_name(new)
            }
            _ => None,
        };
        let evidence = format!(
            "it was defined by {file}, which went in {}",
            cx.history.label(age)
        );
        let falsehood = Falsehood::since(age, file, evidence).bound(Binding::Untried);
        let falsehood = falsehood.guessing(new.map(str::to_owned));
        Some(Claim::new(
            span,
            Pattern::Name,
            "is a skill, subagent or command here",
            falsehood,
        ))
    };
    document
        .content()
        .split(|c| !is_part(c))
        .filter_map(claim)
        .collect()
}
