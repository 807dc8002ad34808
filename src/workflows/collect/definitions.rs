//! The functions and types that a source file defines, found line by line in any language.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::found::Definition;
use super::{is_one_of, pattern, strings};
use crate::engine::path;
use crate::engine::source::code_lines;

const MAX_LINE_BYTES: usize = 300;
const NOT_NAMES: &str = "if for foreach while switch catch return else match new await throw \
    function func fn super this using lock when yield case defer go assert in of is not and or unquote";
/// Languages in which every definition has a keyword, so that the shape of one is a call.
const WITH_KEYWORDS: &str = "rs go py rb ex exs kt kts";

static BY_KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*(?:(?:pub(?:\(\w+\))?|export|default|async|public|private|protected|static|final|abstract|internal|override|suspend|data|open|sealed|partial|unsafe|const) )*(?:fn|def|defp|defmacro|defmodule|class|func|fun|function\*?|struct|enum|trait|interface|type|module|object|record|protocol) +(?:\([^)]*\) )?(?:self\.)?([A-Za-z_][\w.]*(?:::\w+)*[?!]?)(?:\s*$|\s*[^\w\s,.]| (?:do|struct|interface|extends|implements|func|string|int)\b)",
    )
});
static BY_BINDING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:export const (\w+)|\s{0,2}const (\w+) = (?:async )?\(.*=>)"));
/// Methods in languages that have no keyword for them.
static BY_SHAPE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*(?:[\w<>\[\],*&:?]+ +)*[*&]?([A-Za-z_][\w:]*)\([^;\x22'=]*\)[^;()=]*\{$|^(?:\s*(?:public|private|protected|internal) |[a-z]\w* )(?:[\w<>\[\],*&:?]+ +)*[*&]?([A-Za-z_][\w:]*)\([^;]*$",
    )
});

pub(crate) fn find(file: &str, content: &str) -> Vec<Definition> {
    // A selector is no definition.
    if matches!(path::extension(file), Some("css" | "scss" | "less")) {
        return Vec::new();
    }
    let has_keywords = path::extension(file).is_some_and(|it| is_one_of(it, WITH_KEYWORDS));
    let define = |(index, line): (usize, &str)| {
        let line = Some(line.trim_end()).filter(|line| line.len() <= MAX_LINE_BYTES)?;
        let first_word = line.trim_start().split([' ', '(']).next()?;
        let is_statement = is_one_of(first_word, NOT_NAMES);
        // A block that opens within the brackets is an argument.
        let is_call = |found: &Captures| {
            found.get(1).is_some() && line.matches('(').count() > line.matches(')').count()
        };
        let captures = BY_KEYWORD
            .captures(line)
            .or_else(|| BY_BINDING.captures(line))
            .or_else(|| {
                BY_SHAPE
                    .captures(line)
                    .filter(|it| !is_statement && !has_keywords && !is_call(it))
            })?;
        let name = captures.iter().skip(1).flatten().next()?.as_str();
        (name == "new" || !is_one_of(name, NOT_NAMES)).then(|| Definition {
            name: name.to_owned(),
            line: index + 1,
        })
    };
    // A sample in a comment or a string defines nothing.
    let in_string = strings::inside(file, content);
    let mut code = code_lines(file, content.as_bytes()).peekable();
    let lines = content.split('\n').enumerate();
    let lines = lines.filter(|(_, line)| {
        code.next_if(|next| next.as_ptr() == line.as_ptr())
            .is_some()
    });
    let lines = lines.filter(|(index, _)| !in_string[*index]);
    lines.filter_map(define).collect()
}
