//! The places that give all the flags of one command, when the page shows a new one for it.

use std::collections::{BTreeMap, BTreeSet};

use super::super::affected::Affected;
use super::super::compare::Comparison;
use super::super::listed::Touch;
use super::super::passages::{Kind, Passage, place};
use super::commands::{flags, leading_words};
use super::families::{Family, opening};
use crate::engine::document::{Document, Line, MAX_LINE_BYTES, Zone};

/// A command's words, without its program.
type Command<'a> = Vec<&'a str>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// `box read <id> [--json]`
    Synopsis,
    /// A row or an item that is one flag, below a title that names the command.
    Option,
    /// A row or an item that is the command with some flags.
    Variant,
    Example,
}

struct Use<'a> {
    command: Command<'a>,
    flags: Vec<&'a str>,
    form: Form,
}

#[derive(Default)]
pub(super) struct Flags<'a> {
    /// The one that the old page runs most.
    program: &'a str,
    old: BTreeMap<Command<'a>, BTreeSet<&'a str>>,
    files: Vec<(&'a Document, Vec<(&'a Line, Use<'a>)>)>,
}

impl<'a> Flags<'a> {
    pub(super) fn new(affected: &'a Affected, comparison: &'a Comparison) -> Self {
        let mut runs: BTreeMap<&str, usize> = BTreeMap::new();
        for passage in &comparison.old {
            let all = code(passage.kind, &passage.text).into_iter();
            for words in all.map(leading_words).filter(|it| it.len() > 1) {
                *runs.entry(words[0]).or_default() += 1;
            }
        }
        let mut found = Self {
            program: runs.into_iter().max_by_key(|it| it.1).map_or("", |it| it.0),
            ..Self::default()
        };
        for passage in &comparison.old {
            for it in found.uses_in(passage) {
                found.old.entry(it.command).or_default().extend(it.flags);
            }
        }
        for document in &affected.documents {
            let mut uses = Vec::new();
            let lines = document.lines.iter();
            for line in
                lines.filter(|it| it.zone != Zone::FenceMarker && it.span.len() <= MAX_LINE_BYTES)
            {
                let titles = [
                    document
                        .lead_in(line)
                        .map_or("", |it| document.line_text(it)),
                    document
                        .headings_above(line)
                        .next()
                        .map_or("", |it| &it.title),
                ];
                let own = found.uses(place(document, line).0, document.line_text(line), titles);
                uses.extend(own.into_iter().map(|it| (line, it)));
            }
            found.files.push((document, uses));
        }
        found
    }

    /// In each file that has no such use, the command's synopsis and the end of its list of flags.
    pub(super) fn lacking(&self, passage: &'a Passage) -> Vec<Touch> {
        let mut touches = Vec::new();
        for news in self.uses_in(passage) {
            let Some(known) = self.old.get(&news.command) else {
                continue;
            };
            let command = news.command.join(" ");
            for flag in news.flags.iter().filter(|it| !known.contains(**it)) {
                for (document, uses) in &self.files {
                    let own = || uses.iter().filter(|it| it.1.command == news.command);
                    if own().any(|it| it.1.flags.contains(flag)) {
                        continue;
                    }
                    let of = |form: Form| own().filter(move |it| it.1.form == form).map(|it| it.0);
                    let variant = of(Form::Variant).skip(1).last();
                    for (line, name, what) in [
                        (of(Form::Synopsis).next(), flag.to_string(), "synopsis"),
                        (of(Form::Option).next_back(), flag.to_string(), "list"),
                        (variant, format!("{command} {flag}"), "list"),
                    ] {
                        let reason = format!(
                            "the page now shows `{flag}` for `{command}`, and this {what} does not"
                        );
                        let is_line = what == "synopsis";
                        touches.extend(
                            line.and_then(|it| {
                                Touch::lacking(document, it, &name, is_line, reason)
                            }),
                        );
                    }
                }
            }
        }
        touches
    }

    fn uses_in(&self, passage: &'a Passage) -> Vec<Use<'a>> {
        let title = passage.under.last().map_or("", String::as_str);
        self.uses(passage.kind, &passage.text, [&passage.lead, title])
    }

    /// `titles` are the lead-in and the heading.
    fn uses(&self, kind: Kind, text: &'a str, [lead, heading]: [&'a str; 2]) -> Vec<Use<'a>> {
        let titled = || {
            let all = code(Kind::Prose, lead)
                .into_iter()
                .chain([heading.trim_matches('`')]);
            all.map(|it| self.command(it)).find(|it| !it.is_empty())
        };
        if let Some((flag, Family::Flag)) = opening(kind, text) {
            // In code, it may only go on from the line above.
            let form = if kind == Kind::Code {
                Form::Example
            } else {
                Form::Option
            };
            let flags = vec![flag];
            return Vec::from_iter(titled().map(|command| Use {
                command,
                flags,
                form,
            }));
        }
        let read = |(index, code): (usize, &'a str)| {
            let command = self.command(code);
            let is_entry = index == 0
                && text
                    .trim_start_matches([' ', '|', '-', '*', '`'])
                    .starts_with(code);
            // The other cells of a row may give its command's flags.
            let flags = flags(if is_entry && kind == Kind::Row {
                text
            } else {
                code
            });
            let has_slot = code.contains(" <") || code.contains(" [");
            let is_titled = || flags.is_empty() && has_slot && titled().as_ref() == Some(&command);
            let form = match kind {
                Kind::Code if leading_words(code).first() != Some(&self.program) => return None,
                Kind::Code if code.contains(" [-") || is_titled() => Form::Synopsis,
                Kind::Row | Kind::Item if is_entry && !flags.is_empty() => Form::Variant,
                _ => Form::Example,
            };
            (!command.is_empty()).then_some(Use {
                command,
                flags,
                form,
            })
        };
        code(kind, text)
            .into_iter()
            .enumerate()
            .filter_map(read)
            .collect()
    }

    fn command(&self, code: &'a str) -> Command<'a> {
        let words = leading_words(code);
        words
            .strip_prefix(&[self.program])
            .unwrap_or(&words)
            .to_vec()
    }
}

/// A line of code up to its comment or its pipe, or else the code spans of the text.
fn code(kind: Kind, text: &str) -> Vec<&str> {
    match kind {
        Kind::Code => {
            let line = text.trim().trim_start_matches("$ ").split(" #").take(1);
            line.flat_map(|it| it.split(" | ").take(1)).collect()
        }
        _ => text.split('`').skip(1).step_by(2).collect(),
    }
}
