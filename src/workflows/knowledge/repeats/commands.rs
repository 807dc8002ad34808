//! Code blocks that list a page's commands or flags, and lack one that the page has gained.

use std::collections::{BTreeMap, BTreeSet};

use super::super::affected::Affected;
use super::super::compare::Comparison;
use super::super::listed::{Mend, Touch};
use super::super::passages::{Kind, Passage};
use crate::engine::document::{Document, Line, MAX_LINE_BYTES, Zone};

/// A line of code without the values that it passes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Command<'a> {
    words: Vec<&'a str>,
    flags: Vec<&'a str>,
}

impl<'a> Command<'a> {
    fn read(line: &'a str) -> Option<Self> {
        let code = line.trim().trim_start_matches("$ ").split(" #").next()?;
        let (words, flags) = (leading_words(code), flags(code));
        let is_command = match words.len() {
            0 => code.starts_with('-') && !flags.is_empty(),
            1 => !flags.is_empty(),
            _ => true,
        };
        is_command.then_some(Self { words, flags })
    }

    /// Whether this line is a use of the other.
    fn shows(&self, other: &Self) -> bool {
        self.words.starts_with(&other.words) && other.flags.iter().all(|it| self.flags.contains(it))
    }

    /// How many words both start with.
    fn kinship(&self, other: &Self) -> usize {
        let pairs = self.words.iter().zip(&other.words);
        pairs.take_while(|(one, other)| one == other).count()
    }
}

#[derive(Default)]
pub(super) struct Commands<'a> {
    old: BTreeSet<Command<'a>>,
    /// By code block, those of the new page that the old one had too.
    kept: BTreeMap<usize, BTreeSet<Command<'a>>>,
    files: Vec<(&'a Document, Vec<(&'a Line, Command<'a>)>)>,
}

impl<'a> Commands<'a> {
    pub(super) fn new(affected: &'a Affected, comparison: &'a Comparison) -> Self {
        let old: BTreeSet<_> = comparison.old.iter().filter_map(command_of).collect();
        let mut kept: BTreeMap<usize, BTreeSet<_>> = BTreeMap::new();
        for passage in &comparison.new {
            if let Some(command) = command_of(passage).filter(|it| old.contains(it)) {
                kept.entry(passage.group).or_default().insert(command);
            }
        }
        let files = affected.documents.iter().map(|it| (it, commands(it)));
        Self {
            old,
            kept,
            files: files.collect(),
        }
    }

    /// In each file that does not show this new command, the block that lists most of its kin.
    pub(super) fn lacking(&self, passage: &Passage, is_rewritten: bool) -> Vec<Touch> {
        let is_new = |it: &Command| !self.old.iter().any(|old| old.shows(it));
        let command = command_of(passage).filter(is_new);
        let Some((command, beside)) = command.zip(self.kept.get(&passage.group)) else {
            return Vec::new();
        };
        let nearest = beside.iter().map(|it| it.kinship(&command)).max();
        // Commands that share only their program are a list only if they are many, and a recipe if few.
        let is_loose = nearest == Some(1) && command.words.len() > 1;
        if is_loose && is_rewritten {
            return Vec::new();
        }
        let is_kin = |it: &&Command| Some(it.kinship(&command)) == nearest;
        let kin: Vec<&Command> = beside.iter().filter(is_kin).collect();
        let touch = |(document, all): &(&Document, Vec<(&Line, Command)>), news: &Command| {
            if all.iter().any(|it| it.1.shows(news)) {
                return None;
            }
            let blocks = all.chunk_by(|one, next| one.0.block == next.0.block);
            let lists = blocks.filter_map(|block| {
                let count = |wanted: &[&Command]| {
                    let is_shown = |it: &&&Command| block.iter().any(|own| own.1.shows(it));
                    wanted.iter().filter(is_shown).count()
                };
                let is_of =
                    |own: &Command, wanted: &[&Command]| wanted.iter().any(|it| own.shows(it));
                let beside: Vec<&Command> = beside.iter().collect();
                let shared = block.iter().filter(|it| is_of(&it.1, &beside)).count();
                // A pipeline is a recipe, and so is a block that shows one flag throughout.
                let is_entry = |line: &Line| !is_chain(document.line_text(line));
                let last = block
                    .iter()
                    .rfind(|it| is_of(&it.1, &kin) && is_entry(it.0))?;
                let is_common = |flag| block.iter().all(|it| it.1.flags.contains(flag));
                if !news.flags.is_empty() && last.1.flags.iter().any(is_common) {
                    return None;
                }
                let known = count(&kin);
                let is_list = count(&beside) > 1 + usize::from(is_loose) && known * 2 >= kin.len();
                // A flag belongs beside its command, and a command at the end of the block.
                let line = if news.flags.is_empty() {
                    block.last()?.0
                } else {
                    last.0
                };
                (is_list && (shared * 2 >= block.len() || known > 2)).then_some((known, line))
            });
            let (_, line) = lists.max_by_key(|(known, _)| *known)?;
            let name = [&news.words[..], &news.flags].concat().join(" ");
            let what = match news.flags.first() {
                Some(flag) if !news.words.is_empty() => {
                    format!(
                        "`{flag}` for `{}`",
                        self.without_value(&news.words).join(" ")
                    )
                }
                _ => format!("`{name}`"),
            };
            let reason = format!("the page now shows {what}, and this line's code block does not");
            Some(Touch {
                rank: 0.9,
                mend: Some(Mend::Add {
                    name,
                    after: None,
                    text: None,
                }),
                ..Touch::new(document, line, reason)
            })
        };
        let mut touches = Vec::new();
        for news in self.news(&command) {
            touches.extend(self.files.iter().filter_map(|file| touch(file, &news)));
        }
        touches
    }

    /// A last word is a sample's value if its command is given no other, and another command is given it too.
    fn without_value<'w>(&self, words: &'w [&'w str]) -> &'w [&'w str] {
        let Some((last, command)) = words.split_last().filter(|it| it.1.len() > 1) else {
            return words;
        };
        let peers = self.old.iter().filter(|it| it.words.len() == words.len());
        let (own, others): (Vec<_>, Vec<_>) = peers.partition(|it| it.words.starts_with(command));
        let is_given = |it: &&Command| it.words[command.len()] == *last;
        match own.iter().all(is_given) && others.iter().any(is_given) {
            true => command,
            false => words,
        }
    }

    /// What the old page lacked of a line: the command itself, or else some of its flags.
    fn news<'c>(&self, command: &Command<'c>) -> Vec<Command<'c>> {
        let with = |flags: Vec<&'c str>| {
            let part = Command {
                words: command.words.clone(),
                flags,
            };
            (!self.old.iter().any(|old| old.shows(&part))).then_some(part)
        };
        match with(Vec::new()).filter(|it| it.words.len() > 1) {
            Some(bare) => vec![bare],
            None => command
                .flags
                .iter()
                .filter_map(|&flag| with(vec![flag]))
                .collect(),
        }
    }
}

/// Whether a line of code joins several commands.
pub(super) fn is_chain(line: &str) -> bool {
    let code = line.split(" #").next().unwrap_or(line);
    !code.contains(" [") && (code.contains(" | ") || code.contains(" && "))
}

fn is_word(piece: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_lowercase();
    piece.starts_with(is_letter)
        && piece.ends_with(is_letter)
        && piece.chars().all(|c| is_letter(c) || "-_:".contains(c))
}

pub(super) fn flags(code: &str) -> Vec<&str> {
    let pieces = code.split(|c: char| c.is_whitespace() || "[],=`|".contains(c));
    pieces
        .filter(|it| it.strip_prefix("--").is_some_and(is_word))
        .collect()
}

/// A command's program and subcommands: all before its first flag or plain value.
pub(super) fn leading_words(code: &str) -> Vec<&str> {
    code.split_whitespace()
        .take_while(|it| is_word(it))
        .collect()
}

/// Whether a code block of the file uses this command.
pub(crate) fn shows(document: &Document, command: &str) -> bool {
    Command::read(command).is_some_and(|it| commands(document).iter().any(|own| own.1.shows(&it)))
}

fn command_of(passage: &Passage) -> Option<Command<'_>> {
    Command::read(&passage.text).filter(|_| passage.kind == Kind::Code)
}

fn commands(document: &Document) -> Vec<(&Line, Command<'_>)> {
    let lines = document.lines.iter();
    let code =
        lines.filter(|it| matches!(it.zone, Zone::Code(_)) && it.span.len() <= MAX_LINE_BYTES);
    code.filter_map(|line| Some((line, Command::read(document.line_text(line))?)))
        .collect()
}
