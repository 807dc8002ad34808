//! Links and imports, which can only be about this repository.

use percent_encoding::{percent_decode_str, percent_encode_byte};

use super::lookup::{self, NearMiss, Reading};
use super::removed_path::RemovedPath;
use super::{EXISTS, removed_path, shape};
use crate::engine::claims::{Claim, FileContext, Verdict};
use crate::engine::discovery::{FileKind, imports};
use crate::engine::document::Link;
use crate::engine::finding::{Pattern, Proof};
use crate::engine::grading::{Binding, Cue, Falsehood, Words, mentions};
use crate::engine::path;
use crate::engine::text::Span;

const MENTION: &str = "it is a mention, a package or an alias";

/// A link's or import's path, and the folders that it may start from, likeliest first.
struct Target<'a> {
    text: &'a str,
    span: Span,
    bases: Vec<String>,
    /// A link is a URL. An import is a plain path, which ends at a space.
    is_link: bool,
}

/// The file part of a link to this repository, as a slice of its destination.
pub(crate) fn local_file(destination: &str) -> Option<&str> {
    let destination = destination.strip_prefix("mdc:").unwrap_or(destination);
    let file = destination.split(['#', '?']).next().unwrap_or_default();
    // Editors accept `file.rs:12`.
    let file = file
        .rsplit_once(':')
        .filter(|(_, line)| line.starts_with(|c: char| c.is_ascii_digit()))
        .map_or(file, |(file, _)| file);
    (!file.contains(':') && !file.starts_with("//")).then_some(file)
}

pub(crate) fn decoded(file: &str) -> String {
    percent_decode_str(file).decode_utf8_lossy().into_owned()
}

/// `new` as a link's destination, encoded as `old` was.
fn encoded(old: &str, new: &str) -> String {
    let plain = decoded(old);
    let encodes_letters = old.is_ascii() && !plain.is_ascii();
    let encode = |c: char| {
        let was_plain = c != '%' && old.contains(c);
        let is_needed =
            " ()%#?\"".contains(c) || plain.contains(c) || (encodes_letters && !c.is_ascii());
        match is_needed && !was_plain {
            true => c.to_string().bytes().map(percent_encode_byte).collect(),
            false => c.to_string(),
        }
    };
    let segment = |name: &str| match old.split('/').find(|written| decoded(written) == name) {
        Some(written) => written.to_owned(),
        None => name.chars().map(encode).collect(),
    };
    new.split('/').map(segment).collect::<Vec<_>>().join("/")
}

/// Agents follow a link from the file, and failing that from the root.
pub(crate) fn link_bases(cx: &FileContext, destination: &str) -> Vec<String> {
    let beside = cx
        .file
        .names()
        .map(|name| path::parent(name).to_owned())
        .collect();
    let rooted = cx.own_folders();
    if destination.starts_with("mdc:") || destination.starts_with('/') {
        [rooted, beside].concat()
    } else {
        [beside, rooted].concat()
    }
}

pub(crate) fn in_links(cx: &FileContext) -> Vec<Claim> {
    let document = cx.document;
    let mut claims = Vec::new();
    for link in &document.links {
        let destination = document.slice(&link.target);
        let Some(text) = local_file(destination).filter(|file| !file.is_empty()) else {
            continue;
        };
        let target = Target {
            text,
            span: document.span_of(text),
            bases: link_bases(cx, destination),
            is_link: true,
        };
        let verdict = verify(cx, &target);
        claims.extend(label_claim(cx, link, text, &verdict));
        claims.push(Claim::new(target.span, Pattern::Link, EXISTS, verdict));
    }
    claims
}

/// A label that repeats the path must move with it.
fn label_claim(cx: &FileContext, link: &Link, target: &str, verdict: &Verdict) -> Option<Claim> {
    let (label, _) = cx.document.slice(&link.span).split_once("](")?;
    let label = label.trim_matches(['[', '`', '*']);
    if !shape::may_be_path(label)
        || !path::ends_with(target.trim_end_matches('/'), label.trim_end_matches('/'))
    {
        return None;
    }
    let verdict = match verdict {
        Verdict::Holds(_) => verdict.clone(),
        Verdict::False(falsehood) => {
            let new = falsehood
                .fix
                .as_ref()
                .filter(|new| !path::ends_with(new, label))?;
            let left_out =
                &target[..target.trim_end_matches('/').len() - label.trim_end_matches('/').len()];
            let new_label = if label.trim_end_matches('/').contains('/') {
                new.strip_prefix(left_out).unwrap_or(new)
            } else {
                new.split_inclusive('/').next_back()?
            };
            let phrase = Some(cx.document.span_of(target));
            let fix = Some(decoded(new_label));
            Falsehood {
                phrase,
                fix,
                ..*falsehood.clone()
            }
            .into()
        }
        _ => return None,
    };
    Some(Claim::new(
        cx.document.span_of(label),
        Pattern::Path,
        EXISTS,
        verdict,
    ))
}

pub(crate) fn in_imports(cx: &FileContext) -> Vec<Claim> {
    let file = cx.file;
    // Claude and Gemini expand an import from the importing file, and from nowhere else.
    let is_expanded = matches!(
        path::file_name(file.path()),
        "CLAUDE.md" | "CLAUDE.local.md" | "GEMINI.md"
    );
    let mut bases = link_bases(cx, "");
    bases.truncate(if is_expanded {
        file.names().count()
    } else {
        bases.len()
    });
    let claim = |written: &str| {
        let text = written.split('#').next().unwrap_or(written);
        let target = Target {
            text,
            span: cx.document.span_of(text),
            bases: bases.clone(),
            is_link: false,
        };
        let is_file =
            shape::has_file_extension(text) || text.starts_with("./") || text.starts_with("../");
        let is_shortened = !is_expanded && !cx.tree.ending_in(text.trim_matches('/')).is_empty();
        let verdict = match verify(cx, &target) {
            verdict if verdict.holds() => verdict,
            _ if !is_file || text.starts_with('/') => Verdict::NotAClaim(MENTION),
            _ if is_shortened => lookup::exists(text),
            Verdict::False(falsehood) if falsehood.proof == Proof::Absence => {
                let is_loose = file.kind != FileKind::Instructions && !text.contains('/');
                // `@solana/web3.js` and `@Vue.js` start in no folder of this repository.
                let is_here = |base: &String| {
                    let first = text
                        .split('/')
                        .next()
                        .and_then(|first| path::join(base, first));
                    first.is_some_and(|first| cx.repo.exists(&first))
                };
                let is_package = text.ends_with(".js")
                    && text.split('/').count() <= 2
                    && falsehood.replacements().next().is_none()
                    && !bases.iter().any(is_here);
                let is_pointer = || cx.wording(&target.span).says(Cue::Pointing);
                match falsehood.binding {
                    _ if is_package => Verdict::NotAClaim(MENTION),
                    _ if is_loose || file.may_describe_other_projects() => {
                        Verdict::Unverifiable(falsehood.evidence)
                    }
                    // Where no tool expands it, an `@` may mark a package.
                    Binding::Address if !is_expanded => falsehood.bound(Binding::Unbound).into(),
                    // It does not load, but a reader that is sent to it finds it from the root.
                    Binding::Address if cx.repo.exists(text) && is_pointer() => {
                        falsehood.bound(Binding::Unbound).into()
                    }
                    _ => Verdict::False(falsehood),
                }
            }
            verdict => verdict,
        };
        Claim::new(target.span, Pattern::Import, EXISTS, verdict)
    };
    imports(cx.document)
        .into_iter()
        .filter(|written| !written.starts_with('#'))
        .map(claim)
        .collect()
}

/// Whether a label such as "Example:" stands right before the link.
fn shows_a_form(cx: &FileContext, span: &Span) -> bool {
    let link = cx
        .document
        .link_at(span.start)
        .map_or(span, |link| &link.span);
    let (before, _) = cx.document.sentence(link);
    let label = before
        .trim_end_matches([' ', '*'])
        .strip_suffix([':', '：']);
    label.is_some_and(|label| Words::of(label).len() == 1 && mentions(label, Cue::Illustration))
}

fn verify(cx: &FileContext, target: &Target) -> Verdict {
    let file = decoded(target.text);
    let readings = lookup::readings(&target.bases, &file);
    if let Some(verdict) = readings
        .iter()
        .find_map(|reading| lookup::presence(cx, &reading.path))
    {
        return verdict;
    }
    let Some(first) = readings.first() else {
        return Verdict::NotAClaim("it lies outside the repository");
    };
    let is_local = || {
        readings
            .iter()
            .any(|reading| lookup::is_supplied_locally(cx, &reading.path))
            .then_some(lookup::SUPPLIED_LOCALLY)
    };
    if let Some(reason) = shape::lookalike(&file).or_else(is_local) {
        return Verdict::NotAClaim(reason);
    }
    let respell = |reading: &Reading, new: &str| {
        let relative = match path::relative(&reading.base, new) {
            plain if target.is_link => encoded(target.text, &plain),
            plain => Some(plain).filter(|plain| !plain.contains(' '))?,
        };
        removed_path::with_slashes_of(cx, target.text, &relative, new)
    };
    let removed = readings
        .iter()
        .find_map(|reading| Some((reading, cx.history.removal(&reading.path)?)));
    let mut shortened = readings.iter().filter(|_| !file.ends_with('/'));
    if let Some(real) = shortened.find_map(|reading| lookup::with_extension(cx, &reading.path)) {
        return lookup::exists(real);
    } else if let Some((reading, removal)) = removed {
        return RemovedPath::of(cx, removal)
            .falsehood(Binding::Address, |new| respell(reading, new))
            .into();
    }
    let is_route = !shape::is_clearly_path(&file)
        || (file.starts_with('/') && lookup::real_part(cx, &first.path).is_empty());
    let leaves_skill = cx.file.may_describe_other_projects()
        && (cx.file.kind != FileKind::Skill
            || !cx.file.path().ends_with("/SKILL.md")
            || file.starts_with(['/', '.']) && !file.starts_with("./"));
    if is_route || shape::is_placeholder(&file) {
        return Verdict::NotAClaim("it is a route or a made-up name");
    } else if let Some(reason) = cx.excuse(&target.span, Pattern::Link) {
        return Verdict::NotAClaim(reason);
    }
    if shows_a_form(cx, &target.span) {
        return Verdict::NotAClaim("it is an example");
    }
    let evidence = lookup::absence_evidence(cx, &first.path);
    if leaves_skill {
        return Verdict::Unverifiable(format!(
            "{evidence}, but this file may describe another project"
        ));
    }
    let from_root = path::join("", file.trim_start_matches("../"))
        .filter(|place| place.contains('/') && cx.repo.exists(place));
    let write = |real: &str| respell(first, real);
    let elsewhere = |real| Falsehood::absent(format!("{evidence}; it is at {real}"));
    let namesake = lookup::only_namesake(cx, &first.path);
    let falsehood = match (
        lookup::near_miss(cx, &first.path),
        from_root.as_deref(),
        namesake,
    ) {
        (Some(miss @ NearMiss::Spelling(_)), ..) | (Some(miss), None, None) => {
            miss.falsehood(cx, &first.path, write)
        }
        (_, Some(real), _) => elsewhere(real).fixed(write(real)),
        (_, _, Some(real)) => elsewhere(real).guessing(write(real)),
        (None, None, None) => Falsehood::absent(evidence.clone()),
    };
    // A skill may show its reader what a link should look like.
    match falsehood.binding {
        Binding::Unbound if !cx.file.may_describe_other_projects() => {
            falsehood.bound(Binding::Address).into()
        }
        _ => falsehood.into(),
    }
}
