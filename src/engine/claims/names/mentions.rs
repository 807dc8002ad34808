//! The names that a document uses.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::programs;
use super::roles::{self, Role};
use crate::engine::claims::FileContext;
use crate::engine::document::{Document, Zone};
use crate::engine::finding::Pattern;
use crate::engine::known::files::{has_file_extension, is_markdown};
use crate::engine::source::words;
use crate::engine::text::{is_one_of, span_of};

const MIN_LENGTH: usize = 4;
const MAX_LENGTH: usize = 120;
pub(in crate::engine::claims) const METHODS: &str = "GET POST PUT PATCH DELETE HEAD OPTIONS WS";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form<'a> {
    /// One word, such as `add_tax` or `KILN_MAX_HEAT`.
    Symbol,
    /// `owner.name` or `owner::name`, taken whole.
    Member {
        owner: &'a str,
        name: &'a str,
    },
    Flag,
    Subcommand,
    /// With the last segment that is no parameter.
    Route {
        last: &'a str,
    },
    /// Any other text without spaces, such as a key, a job or a file that the program writes.
    Literal,
}

#[derive(Debug)]
pub(super) struct Mention<'a> {
    /// A slice of the document.
    pub text: &'a str,
    pub form: Form<'a>,
    /// Whether it is set off as code in a sentence, or is a word of the project's own command.
    pub is_marked: bool,
}

impl<'a> Mention<'a> {
    pub(super) fn pattern(&self) -> Pattern {
        match self.form {
            Form::Symbol | Form::Member { .. } => Pattern::Symbol,
            _ => Pattern::Name,
        }
    }

    pub(super) fn key(&self) -> (&'a str, Form<'a>) {
        (self.text, self.form.clone())
    }

    /// The firmest role that a file gives to one spelling of it.
    pub(super) fn role_in(
        &self,
        cx: &FileContext,
        file: &str,
        text: &Arc<str>,
        spelling: &str,
    ) -> Option<Role> {
        let text = match self.form {
            Form::Symbol => cx.source.around(text, spelling),
            _ => text,
        };
        roles::role(file, text, spelling, &self.form)
    }

    /// The part that a line of source must have.
    pub(super) fn piece(&self) -> &'a str {
        match self.form {
            Form::Member { name, .. } => name,
            Form::Route { last } => last,
            Form::Flag => self.text.trim_start_matches('-'),
            _ => self.text,
        }
    }
}

pub(super) fn all<'a>(cx: &FileContext<'a>) -> Vec<Mention<'a>> {
    let document = cx.document;
    let mut found = programs::mentions(cx);
    for span in &document.code_spans {
        in_code_span(document.slice(span), &mut found);
    }
    for line in document.lines.iter().filter(|line| line.is_text()) {
        let mut start = line.span.start;
        for code in document.code_spans_in(&line.span) {
            in_text(document.slice(&(start..code.start)), false, &mut found);
            start = code.end;
        }
        in_text(document.slice(&(start..line.span.end)), false, &mut found);
    }
    for fence in document.fences.iter().filter(|it| it.language != "diff") {
        let (code, first) = (document.whole_lines(fence.lines.clone()), found.len());
        in_text(document.slice(&code), false, &mut found);
        let mut used = found.split_off(first);
        let own: FxHashSet<&str> = (used.iter().map(Mention::piece))
            .filter(|name| is_declared_here(document, name))
            .collect();
        used.retain(|mention| !own.contains(mention.piece()));
        found.append(&mut used);
    }
    found.retain(|mention| {
        let start = document.span_of(mention.text).start;
        let in_address = document
            .link_at(start)
            .is_some_and(|it| it.target.contains(&start));
        document.is_read(start) && !in_address && document.line_at(start).zone != Zone::FrontMatter
    });
    found
}

/// What a sample declares is its own, even if the project once had a namesake.
fn is_declared_here(document: &Document, name: &str) -> bool {
    let span = document.span_of(name);
    let line = &document.line_at(span.start).span;
    let before = document.slice(&(line.start..span.start));
    let after = document.slice(&(span.end..line.end)).trim();
    let is_assigned = after.starts_with("= ") || after.starts_with(":=");
    roles::defines(before.trim_start(), after) || (is_assigned && !before.ends_with('.'))
}

fn in_code_span<'a>(code: &'a str, found: &mut Vec<Mention<'a>>) {
    let marked = |text, form| Mention {
        text,
        form,
        is_marked: true,
    };
    let code = code.trim();
    if code.len() > MAX_LENGTH || code.len() < MIN_LENGTH {
        return;
    }
    let bare = code.trim_matches(['"', '\'']);
    let address = match code.split_once(' ') {
        Some((method, rest)) if method.split(['/', '|']).all(|it| is_one_of(it, METHODS)) => {
            rest.trim()
        }
        _ => bare,
    };
    let is_part = |c: char| c.is_ascii_alphanumeric() || "_-./:@~".contains(c);
    let is_literal = bare.chars().all(is_part)
        && bare.contains(char::is_alphabetic)
        && (bare.contains(['-', '/']) || has_file_extension(bare) || is_namespaced(bare));
    if let Some((route, last)) = route(address) {
        found.push(marked(route, Form::Route { last }));
    } else if code.starts_with('-') {
        let flags = code
            .split([' ', '=', ',', '/', '|'])
            .filter(|it| is_flag(it));
        found.extend(flags.map(|flag| marked(flag, Form::Flag)));
    } else if is_literal {
        let is_class = bare.starts_with('.') && !bare[1..].contains(['.', '/']);
        if words(bare).count() > 1
            && !bare.contains("://")
            && !bare.starts_with(['@', '/'])
            && !is_class
            // A script may name any document, so a document is known by the tree alone.
            && !is_markdown(bare)
        {
            found.push(marked(bare, Form::Literal));
        }
    } else {
        let first = found.len();
        in_text(bare, true, found);
        let word = bare
            .trim_start_matches(['<', '@'])
            .trim_end_matches(['>', '/', ' ']);
        let is_type = word.starts_with(|c: char| c.is_ascii_uppercase())
            && word.contains(|c: char| c.is_ascii_lowercase())
            && word.chars().all(|c| c.is_ascii_alphanumeric());
        if found.len() == first && is_type && word.len() >= MIN_LENGTH {
            found.push(marked(word, Form::Symbol));
        }
    }
}

/// Such as `order:paid`.
fn is_namespaced(text: &str) -> bool {
    text.trim_matches(':').contains(':') && !text.contains("::")
}

pub(super) fn is_flag(word: &str) -> bool {
    word.strip_prefix("--").is_some_and(|name| {
        name.len() >= 3
            && name.starts_with(|c: char| c.is_ascii_lowercase())
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    })
}

/// The path of a URL without its query, and the last segment of it that is a plain word.
fn route(text: &str) -> Option<(&str, &str)> {
    let route = text.split('?').next()?;
    let is_word = |segment: &&str| {
        segment.starts_with(|c: char| c.is_ascii_lowercase())
            && segment
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    let last = route.strip_prefix('/')?.rsplit('/').find(is_word)?;
    (last.len() >= MIN_LENGTH && !route.contains([' ', '.'])).then_some((route, last))
}

/// Whether it is made of several words, and so is unlikely to match by chance.
pub(crate) fn is_compound(name: &str) -> bool {
    let has_hump = |pair: &[u8]| pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase();
    let rest = name.as_bytes().get(1..).unwrap_or_default();
    name.trim_matches('_').contains('_')
        || rest.windows(2).any(has_hump)
        || (name.starts_with(|c: char| c.is_ascii_lowercase())
            && rest.iter().any(u8::is_ascii_uppercase))
}

/// Identifiers, alone or in a chain. Outside code spans only those of several words count.
fn in_text<'a>(text: &'a str, is_marked: bool, found: &mut Vec<Mention<'a>>) {
    let is_part = |c: char| c.is_ascii_alphanumeric() || "_./\\:-*{}".contains(c);
    for token in text.split(|c| !is_part(c)) {
        let rest = &text[span_of(text, token).end..];
        let token = token.trim_matches(['.', ':', '{', '}']);
        // Bold marks, but not the star of `APP_*`.
        let token = token
            .strip_prefix("**")
            .map_or(token, |bold| bold.trim_end_matches(['*', ':']));
        let is_open_ended = token.ends_with('_') || token.starts_with('_') && !is_marked;
        if token.len() > MAX_LENGTH
            || token.contains(['/', '\\', '-', '*', '{', '}'])
            || is_open_ended && !token.ends_with("__")
            || has_file_extension(token)
        {
            continue;
        }
        let parts: Vec<&str> = words(token).collect();
        let is_name = |part: &str| {
            part.len() >= MIN_LENGTH && !part.starts_with(|c: char| c.is_ascii_digit())
        };
        let mut push = |text, form| {
            found.push(Mention {
                text,
                form,
                is_marked,
            })
        };
        for &part in &parts {
            let is_called = is_marked && parts.len() == 1 && rest.starts_with('(');
            if is_name(part) && (is_compound(part) || is_called) {
                push(part, Form::Symbol);
            }
        }
        if let [.., owner, name] = parts[..]
            && is_name(name)
            && owner.len() > 2
            && (is_marked || token.contains("::"))
        {
            let start = span_of(token, owner).start;
            push(&token[start..], Form::Member { owner, name });
        }
    }
}
