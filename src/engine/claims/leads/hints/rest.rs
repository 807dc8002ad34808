//! Today's facts for the rest of a claim's line, so that whoever rewrites it can keep what is true.

use std::cmp::Reverse;

use super::Hints;
use crate::engine::claims::leads::source::{capped, excerpt, name_and_file, with_comment};
use crate::engine::document::Document;
use crate::engine::facts::listings::{JUST, MAKE, SCRIPTS, TASK};
use crate::engine::finding::LeadKind::{Caution, Remarks};
use crate::engine::finding::{Finding, Lead, Pattern};
use crate::engine::known::files::is_code;
use crate::engine::path;
use crate::engine::source::{lines_with, words};
use crate::engine::text::{find_whole, is_one_of};

const MAX_PIECES: usize = 6;
const MAX_FILES: usize = 4;
/// A shorter word is in a file by chance.
const TELLING_LENGTH: usize = 4;
/// So many lines above a nested setting show what it belongs to.
const ABOVE: usize = 3;

impl Hints<'_> {
    pub(super) fn rest_of_line(&self, document: &Document, finding: &mut Finding) {
        let line = document.line_at(finding.span.start);
        if !line.is_text() {
            return;
        }
        let is_figure = matches!(
            finding.pattern,
            Pattern::Count | Pattern::Value | Pattern::Version
        );
        if is_figure {
            return finding.leads.extend(repeated(document, finding));
        }
        let quoted = document.code_spans_in(&line.span).iter();
        let quoted =
            quoted.filter(|it| it.end <= finding.span.start || finding.span.end <= it.start);
        let mut pieces = Vec::from_iter(quoted.take(MAX_PIECES).map(|it| document.slice(it)));
        let scripts = Vec::from_iter(pieces.iter().filter_map(|it| self.script(document, it)));
        finding.leads.extend(scripts);
        let moved = Vec::from_iter(pieces.iter().filter_map(|it| self.elsewhere(it, finding)));
        finding.leads.extend(moved);
        finding.leads.extend(self.assignment(document, finding));
        if finding.replacements().is_empty() {
            let prose = document.line_text(line).split('`').step_by(2);
            // A figure with its unit, such as `250ms`.
            let is_amount = |it: &&str| {
                it.starts_with(|c: char| c.is_ascii_digit()) && it.ends_with(char::is_alphabetic)
            };
            let all = prose.flat_map(|it| it.split(|c: char| !c.is_ascii_alphanumeric()));
            pieces.extend(all.filter(is_amount).take(MAX_PIECES));
            finding.leads.extend(self.still_there(&pieces, finding));
        }
    }

    /// The namesakes of another path on the line, which the evidence calls missing.
    fn elsewhere(&self, piece: &str, finding: &Finding) -> Option<Lead> {
        let (_, doubt) = finding.evidence.split_once("; ")?;
        let (tree, place) = (self.cx.tree, piece.trim_end_matches('/'));
        if !place.contains('/') || !doubt.contains(place) || !tree.ending_in(place).is_empty() {
            return None;
        }
        let mut namesakes = tree.ending_in(path::file_name(place));
        namesakes.sort_by_key(|it| Reverse(super::nearness(it, place)));
        let namesakes = capped(
            namesakes.into_iter().map(str::to_owned).collect(),
            MAX_FILES,
        );
        Lead::new(
            Remarks,
            "Today's namesakes of",
            Some(piece.to_owned()),
            namesakes,
        )
    }

    /// For a claim that is quoted as `key = value`: what the nearest manifest gives that key today.
    fn assignment(&self, document: &Document, finding: &Finding) -> Option<Lead> {
        let line = document.line_at(finding.span.start);
        let mut spans = document.code_spans_in(&line.span).iter();
        let code = spans.find(|it| it.contains(&finding.span.start))?;
        let key_of = |text: &'_ str| {
            Some(
                text.split_once(['=', ':'])?
                    .0
                    .trim_matches([' ', '"'])
                    .to_owned(),
            )
        };
        let key = key_of(document.slice(&(code.start..finding.span.start)))
            .filter(|it| !it.is_empty())?;
        let folders = path::ancestors(path::parent(&document.path));
        let mut manifests = folders.flat_map(|it| self.cx.facts.manifests_in(it));
        manifests.find_map(|manifest| {
            let text = self.text(0, &manifest.path)?;
            let own = text.lines().filter(|it| key_of(it).as_ref() == Some(&key));
            let own = own.take(MAX_FILES).map(excerpt).collect();
            Lead::new(
                Remarks,
                "Today's setting, in",
                Some(manifest.path.clone()),
                own,
            )
        })
    }

    /// What a quoted command runs today, by the nearest build file that defines it.
    fn script(&self, document: &Document, command: &str) -> Option<Lead> {
        let mut words = command.split_whitespace();
        let listing = match words.next()? {
            "npm" | "pnpm" | "yarn" | "bun" => &SCRIPTS,
            "make" => &MAKE,
            "just" => &JUST,
            "task" => &TASK,
            _ => return None,
        };
        let name = words.find(|it| *it != "run")?;
        let folders = path::ancestors(path::parent(&document.path));
        let mut files = folders.flat_map(|it| {
            listing
                .files
                .iter()
                .filter_map(move |name| path::join(it, name))
        });
        files.find_map(|file| {
            self.cx.tree.get(&file)?;
            let names = self.cx.facts.names(listing, &file, 0)?;
            let line = excerpt(&format!(
                "{name}: {}",
                super::scripts::work(names.get(name)?)
            ));
            Lead::new(
                Remarks,
                "The line's command runs today, in",
                Some(file),
                vec![line],
            )
        })
    }

    /// Where the lost thing's file, or one that took over from it, has these pieces today.
    fn still_there(&self, pieces: &[&str], finding: &Finding) -> Option<Lead> {
        let home = name_and_file(self.cx, finding).1;
        let places = finding.leads.iter().filter_map(|it| it.place.as_deref());
        let places = places.map(|it| it.split(':').next().unwrap_or(it));
        let heirs = finding
            .heirs
            .iter()
            .chain(&finding.moved_to)
            .map(String::as_str);
        let mut files = Vec::from_iter(home.into_iter().chain(heirs).chain(places));
        files.retain(|it| is_code(it) && self.cx.tree.contains(it));
        files.dedup();
        let find = |piece: &&str| {
            let wanted = match piece.contains(|c: char| !c.is_ascii_alphanumeric()) {
                true => Vec::from_iter(words(piece)),
                false => vec![*piece],
            };
            if piece.len() < TELLING_LENGTH || wanted.is_empty() || self.cx.tree.contains(piece) {
                return None;
            }
            files.iter().take(MAX_FILES).find_map(|file| {
                let text = self.text(0, file)?;
                let has_all = |line: &&str| {
                    // A comment may only say that a name is gone.
                    let is_code = || lines_with(line, wanted[0]).next().is_some();
                    wanted
                        .iter()
                        .all(|it| find_whole(line, it).next().is_some())
                        && (piece.starts_with(|c: char| c.is_ascii_digit()) || is_code())
                };
                let (line, number) = text.lines().zip(1_usize..).find(|it| has_all(&it.0))?;
                Some(format!("{piece} at {file}:{number}: {}", excerpt(line)))
            })
        };
        let found = pieces.iter().filter_map(find).collect();
        Lead::new(
            Remarks,
            "The rest of the line, in today's code",
            None,
            found,
        )
    }

    /// The line that sets a value today, with those around it.
    pub(super) fn setting(&self, finding: &mut Finding) {
        let (name, file) = name_and_file(self.cx, finding);
        let quoted = file
            .zip(finding.suggestions.first())
            .and_then(|(file, value)| {
                let (text, key) = (self.text(0, file)?, words(name).next_back()?);
                let lines = text.lines().enumerate();
                let setting =
                    lines.filter(|(_, it)| it.contains(key) && it.contains(value.as_str()));
                // The last word of a name may be on other lines too.
                let lacks = |line: &str| words(name).filter(|it| !line.contains(it)).count();
                let (index, _) = setting.min_by_key(|(_, it)| lacks(it))?;
                let is_nested = is_one_of(path::extension(file)?, "yml yaml json");
                let lines = match index.checked_sub(ABOVE).filter(|_| is_nested) {
                    Some(first) => with_comment(&text, first, ABOVE + 1),
                    None => with_comment(&text, index, 1),
                };
                let place = Some(format!("{file}:{}", index + 1));
                Lead::new(Remarks, "Today's setting, at", place, lines)
            });
        let off = self.turned_off(finding);
        finding.leads.extend(quoted.into_iter().chain(off));
    }

    /// Where a limit has become nought, "at most 0" is seldom what it means.
    fn turned_off(&self, finding: &Finding) -> Option<Lead> {
        let new = finding.suggestions.first();
        let new = new.filter(|it| is_one_of(it, "0 -1"))?;
        let (name, file) = name_and_file(self.cx, finding);
        let (text, key) = (self.text(0, file?)?, words(name).next_back()?);
        let uses = text.lines().filter(|it| it.contains(key));
        let mut lines = Vec::from_iter(uses.take(MAX_FILES).map(excerpt));
        lines.insert(0, new.clone());
        let label = "This value may turn the setting off, so see its uses";
        Lead::new(Caution, label, None, vec![lines.join(" ⏎ ")])
    }
}

/// The same figure elsewhere on the line, which no claim has judged.
fn repeated(document: &Document, finding: &Finding) -> Option<Lead> {
    let line = document.line_at(finding.span.start);
    let text = document.line_text(line);
    let uses = find_whole(text, &finding.claim).count();
    let judged = finding.with_repeats().filter(|it| it.line == line.number);
    let label = "The line has this figure more than once";
    let is_repeated = uses > judged.count() && finding.claim.len() > 1;
    Lead::new(
        Caution,
        label,
        None,
        Vec::from_iter(is_repeated.then(|| finding.claim.clone())),
    )
}
