//! The lines that copy a passage word for word, once the page no longer has it.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::super::affected::Affected;
use super::super::compare::{Comparison, Revision, quotes};
use super::super::listed::Touch;
use super::super::mentions::template_of;
use super::super::passages::{Kind, plain, sentences};
use super::super::tokens::words;
use crate::engine::document::{Document, Line, MAX_LINE_BYTES, Zone};
use crate::engine::text::squeeze;

/// Each with the revision of its passage. Those in `told` have a reason already.
pub(crate) fn copies(
    affected: &Affected,
    comparison: &Comparison,
    told: &BTreeSet<(String, usize)>,
) -> Vec<(Revision, Touch)> {
    let mut lost: HashMap<String, Revision> = HashMap::new();
    for &revision in &comparison.revisions {
        let old = comparison.sides(revision).0;
        for old in old
            .iter()
            .filter(|it| !matches!(it.kind, Kind::Data | Kind::Heading))
        {
            for form in forms(&old.text, old.kind == Kind::Code) {
                lost.entry(form).or_insert(revision);
            }
        }
    }
    let kept = comparison.new.iter();
    let kept: HashSet<String> = kept
        .flat_map(|it| forms(&it.text, it.kind == Kind::Code))
        .collect();
    // One word, such as `EOF` or `fi`, is no copy of anything.
    lost.retain(|form, _| !kept.contains(form) && words(form).count() > 1);
    let mut found = Vec::new();
    for (document, line) in affected.lines().filter(|_| !lost.is_empty()) {
        let own = starting_on(document, line);
        let Some(&revision) = own.iter().find_map(|it| lost.get(it)) else {
            continue;
        };
        if !told.contains(&(document.path.clone(), line.number)) {
            let (old, new) = comparison.sides(revision);
            let fate = new.map_or("is gone", |_| "has changed");
            let reason = format!("it repeats a passage that {fate}");
            let touch = Touch::new(document, line, reason).quoting(quotes(old, new));
            found.push((revision, touch));
        }
    }
    found
}

/// A passage without its markup. Code counts with its comment and without, and prose by the sentence too.
fn forms(text: &str, is_code: bool) -> Vec<String> {
    let text = squeeze(&text.replace('`', ""));
    let whole = text.trim_start_matches("$ ");
    let mut forms = vec![whole];
    match is_code {
        true => forms.extend(whole.split(" # ").take(1)),
        false => forms.extend(sentences(whole)),
    }
    forms.into_iter().map(str::to_owned).collect()
}

/// The forms of a line, and the sentences of its paragraph that start on it and are wrapped.
fn starting_on(document: &Document, line: &Line) -> Vec<String> {
    let raw = document.line_text(line);
    if template_of(document, line).is_some() {
        return forms(raw, true);
    }
    let mut own = forms(&plain(raw), false);
    if line.zone == Zone::Prose && line.number < line.block.end {
        let rest = document.whole_lines(line.number - 1..line.block.end);
        let rest = document.slice(&rest);
        let rest = plain(&rest[..rest.floor_char_boundary(MAX_LINE_BYTES)]);
        let starts = own.len();
        own.extend(forms(&rest, false).into_iter().take(starts));
    }
    own
}
