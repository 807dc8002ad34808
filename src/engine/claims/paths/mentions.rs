//! Finds the words that may be paths in prose, inline code, commands and code samples.

use rustc_hash::FxHashMap;

use super::{shape, skills};
use crate::engine::claims::FileContext;
use crate::engine::document::shell::Invocation;
use crate::engine::document::{Document, Line, Zone};
use crate::engine::path;
use crate::engine::text::Span;

const MAX_LENGTH: usize = 300;
/// Programs whose first path is a file that must already be there.
const RUNNERS: [&str; 24] = [
    "bash", "sh", "zsh", "source", "python", "python3", "node", "tsx", "ts-node", "deno", "bun",
    "ruby", "php", "perl", "pwsh", "pytest", "phpunit", "rspec", "vitest", "jest", "go", "mix",
    "uv", "cd",
];
const MAKERS: [&str; 9] = [
    "mkdir", "touch", "rm", "tee", "ln", "mv", "curl", "wget", "git",
];
const INSTALLERS: [&str; 6] = ["npm", "pnpm", "yarn", "bun", "pip", "brew"];

#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    /// All of a code span.
    Code,
    Prose,
    /// The program of a command, or what it runs or reads.
    Operand(&'a Invocation<'a>),
    /// Any other word of a command.
    Argument(&'a Invocation<'a>),
    /// What a command makes, installs or removes.
    Product,
    /// A word in source code or other sample text.
    Sample,
}

/// What shows that a word is meant as a path, apart from backticks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Setting {
    None,
    Bold,
    /// It opens a list item or a line, and at most a description follows.
    Entry,
    /// A variable for the skill's own folder stands before it.
    InSkillFolder,
}

pub(crate) struct Mention<'a> {
    /// A slice of the document, without `:12`, `#L3` or `::name`.
    pub text: &'a str,
    pub span: Span,
    pub source: Source<'a>,
    /// The last name of a `file::Class::test` address.
    pub member: Option<&'a str>,
    pub setting: Setting,
}

/// `taken` says whether another kind of claim has the text at an offset.
pub(crate) fn mentions<'a>(cx: &'a FileContext, taken: impl Fn(usize) -> bool) -> Vec<Mention<'a>> {
    let document = cx.document;
    let roles = command_roles(cx);
    let mut found = Vec::new();
    for line in document
        .lines
        .iter()
        .filter(|line| line.is_text() || matches!(line.zone, Zone::Code(_)))
    {
        for word in words(cx, line) {
            if line.is_text()
                && !word.contains(['/', '.'])
                && !word.ends_with("file")
                && !document.in_code_span(document.span_of(word).start)
            {
                continue;
            }
            let role = roles.get(&document.span_of(word).start).copied();
            let is_cd_target =
                matches!(role, Some(Source::Operand(invocation)) if invocation.words[0] == "cd");
            let (text, member) = split_address(trim(word));
            let in_skill = skills::after_own_folder(cx, text);
            let text = in_skill.unwrap_or(text);
            if !(shape::may_be_path(text) || (is_cd_target && text.contains(char::is_alphabetic)))
                || text.len() > MAX_LENGTH
            {
                continue;
            }
            let span = document.span_of(text);
            if !taken(span.start) {
                found.push(Mention {
                    text,
                    source: role.unwrap_or_else(|| source(document, line, word)),
                    setting: in_skill.map_or_else(
                        || setting(document, line, &span),
                        |_| Setting::InSkillFolder,
                    ),
                    span,
                    member,
                });
            }
        }
    }
    found
}

fn source<'a>(document: &Document, line: &Line, word: &str) -> Source<'a> {
    let span = document.span_of(word);
    match document.code_spans_in(&span) {
        [code] if *code == span => Source::Code,
        [] if line.is_text() => Source::Prose,
        _ => Source::Sample,
    }
}

fn setting(document: &Document, line: &Line, span: &Span) -> Setting {
    let before = document.slice(&(line.span.start..span.start));
    let after = document.slice(&(span.end..line.span.end));
    let is_marker = |c: char| c.is_ascii_digit() || " \t-*+.)•".contains(c);
    let is_described = after
        .trim_start()
        .chars()
        .next()
        .is_none_or(|c| "-–—:：(→".contains(c));
    if !line.is_text() || document.in_code_span(span.start) {
        Setting::None
    } else if before.ends_with("**") && after.trim_start_matches(':').starts_with("**") {
        Setting::Bold
    } else if line.zone == Zone::Prose && before.chars().all(is_marker) && is_described {
        Setting::Entry
    } else {
        Setting::None
    }
}

/// The part that each word of each command plays, by its offset.
fn command_roles<'a>(cx: &'a FileContext) -> FxHashMap<usize, Source<'a>> {
    let mut roles = FxHashMap::default();
    for invocation in cx
        .invocations
        .iter()
        .filter(|invocation| invocation.in_fence || invocation.words.len() > 1)
    {
        let words = &invocation.words;
        let runner = words
            .iter()
            .position(|word| RUNNERS.contains(&path::file_name(word)));
        let first_path = |from: usize| {
            (from..words.len()).find(|&index| {
                words[0] == "cd"
                    || (shape::may_be_path(words[index]) && !words[index].starts_with('-'))
            })
        };
        let operand = runner.and_then(|runner| first_path(runner + 1));
        let installs = INSTALLERS.contains(&words[0])
            && matches!(words.get(1), Some(&("i" | "install" | "add")));
        for (index, word) in words.iter().enumerate() {
            let is_package = installs
                && index > 1
                && !word.contains('/')
                && !matches!(words[index - 1], "-r" | "-c");
            let follows_output_flag = index > 0
                && ["-o", "--out", "--dest"]
                    .iter()
                    .any(|flag| words[index - 1].starts_with(flag));
            let is_environment = index > 0 && matches!(words[index - 1], "venv" | "virtualenv");
            let is_copy = words[0] == "cp" && index + 1 == words.len();
            let role = if follows_output_flag
                || is_copy
                || is_environment
                || is_package
                || word.starts_with("--out")
                || MAKERS.contains(&words[0])
            {
                Source::Product
            } else if index == 0 || operand == Some(index) {
                Source::Operand(invocation)
            } else {
                Source::Argument(invocation)
            };
            roles.insert(cx.document.span_of(word).start, role);
        }
    }
    roles
}

fn words<'a>(cx: &'a FileContext, line: &Line) -> Vec<&'a str> {
    let document = cx.document;
    let in_code = |c: char| {
        c.is_whitespace()
            || matches!(c, '`' | '"' | '\'' | '|' | ';')
            || (!c.is_ascii() && !c.is_alphanumeric() && c != '…')
    };
    // Chinese and Japanese prose puts no spaces around a path.
    let in_prose = |c: char| in_code(c) || c >= '\u{2e80}';
    // Quotes keep the words of one name together.
    let split = |code: &'a str| {
        code.split(['"', '\''])
            .enumerate()
            .flat_map(move |(index, piece)| {
                let is_name =
                    index % 2 == 1 && piece.contains(' ') && is_name_with_spaces(cx, piece);
                piece.split(move |c| !is_name && in_code(c))
            })
    };
    if !line.is_text() {
        return split(document.line_text(line)).collect();
    }
    let mut words = Vec::new();
    let mut from = line.span.start;
    for code in document.code_spans_in(&line.span) {
        let code = code.start.max(from)..code.end.min(line.span.end);
        words.extend(document.content()[from..code.start].split(in_prose));
        let text = &document.content()[code.clone()];
        if text.contains(' ') && (is_spaced_set(text) || is_name_with_spaces(cx, text)) {
            words.push(text);
        } else {
            words.extend(split(text));
        }
        from = code.end;
    }
    words.extend(document.content()[from..line.span.end].split(in_prose));
    words
}

/// `src/{a, b}.ts`, whose only spaces follow the commas between its braces.
fn is_spaced_set(text: &str) -> bool {
    let parts = text
        .split_once('{')
        .and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
    parts.is_some_and(|(head, (members, tail))| {
        head.contains('/')
            && ![head, tail, &members.replace(", ", ",")]
                .concat()
                .contains(' ')
    })
}

/// Words with spaces are one path only if the repository has it, or had it.
fn is_name_with_spaces(cx: &FileContext, text: &str) -> bool {
    let name = text.trim_start_matches("./").trim_matches('/');
    let first = text.split(' ').next().unwrap_or_default();
    let may_be_one = shape::is_clearly_path(text)
        && !shape::has_file_extension(first)
        && !RUNNERS.contains(&first);
    may_be_one
        && (!cx.tree.ending_in(name).is_empty()
            || (first.contains('/') && cx.history.removal(name).is_some()))
}

/// Takes off the punctuation and emphasis around a word, and a leading `--flag=`.
fn trim(word: &str) -> &str {
    let mut word = word.rsplit_once('=').map_or(word, |(_, value)| value);
    for _ in 0..8 {
        if word.starts_with(char::is_alphanumeric) && word.ends_with(char::is_alphanumeric) {
            break;
        }
        let unbalanced =
            |open: char, close: char| word.matches(open).count().cmp(&word.matches(close).count());
        let wrapped = [("**", "**"), ("*", "*"), ("(", ")")]
            .into_iter()
            .find_map(|(open, close)| word.strip_prefix(open)?.strip_suffix(close));
        word = match word.as_bytes() {
            [.., b'/', b'.', b'.', b'.'] => return &word[..word.len() - 4],
            [.., b'.', b'.'] => return word,
            [.., b'.' | b',' | b':' | b'!' | b'?'] => &word[..word.len() - 1],
            [.., b')'] if unbalanced('(', ')').is_lt() => &word[..word.len() - 1],
            [.., b']'] if unbalanced('[', ']').is_lt() => &word[..word.len() - 1],
            [b'(', ..] if unbalanced('(', ')').is_gt() => &word[1..],
            [b'[', ..] if unbalanced('[', ']').is_gt() => &word[1..],
            _ => match wrapped
                // `**/x/**` and `*.test.*` are globs, and `**../x.sh**` is in bold.
                .filter(|inner| {
                    let is_bold = word.starts_with("**") && !inner.ends_with(['/', '.']);
                    !inner.starts_with(['/', '.']) || word.starts_with('(') || is_bold
                }) {
                Some(inner) => inner,
                None => word
                    .strip_suffix("**")
                    .filter(|rest| shape::has_file_extension(rest))
                    .unwrap_or(word),
            },
        };
    }
    word
}

/// Separates a file from the place in it: a line, a range, a heading or a member.
fn split_address(word: &str) -> (&str, Option<&str>) {
    match word.find([':', '#']).map(|offset| word.split_at(offset)) {
        Some((file, place)) if shape::has_file_extension(file) => {
            let member = place
                .rsplit_once("::")
                .map(|(_, name)| name.split(['[', '(']).next().unwrap_or(name));
            (
                file,
                member.filter(|name| {
                    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_')
                }),
            )
        }
        _ => (word, None),
    }
}
