//! The functions and types that a source file defines, found line by line in any language.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::found::Definition;
use super::{is_one_of, pattern};
use crate::engine::path;
use crate::engine::source::is_name_part;

const MAX_LINE_BYTES: usize = 300;
const NOT_NAMES: &str = "if for foreach while switch catch return else match new await throw \
    function func fn super this using lock when yield case defer go assert in of is not and or unquote \
    synchronized try with fixed checked unchecked sizeof typeof";
const SCRIPTS: &str = "js jsx mjs cjs ts tsx mts cts vue svelte astro";
const C_FAMILY: &str = "c h cc cpp cxx hpp ino m mm";

/// Extensions, the keywords that define something there, and whether a function may have none.
/// Another language's keyword is a plain word, as in Go's field `module string`.
const LANGUAGES: [(&str, &str, bool); 13] = [
    ("py pyi", "def class", false),
    ("rs", "fn struct enum trait type", false),
    ("go", "func type", false),
    ("rb", "def class module", false),
    ("ex exs", "def defp defmacro defmodule", false),
    (
        "kt kts scala",
        "fun def class interface object trait enum",
        false,
    ),
    ("swift", "func class struct enum protocol", false),
    ("php", "function class interface trait enum", false),
    ("lua jl zig sol", "function fn", false),
    (
        SCRIPTS,
        "function function* class interface type enum",
        true,
    ),
    (C_FAMILY, "class struct enum", true),
    (
        "java cs dart groovy",
        "class interface struct enum record",
        true,
    ),
    ("sh bash zsh", "function", true),
];

static BY_KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*(?:(?:pub(?:\(\w+\))?|export|default|async|public|private|protected|static|final|abstract|internal|override|suspend|data|open|sealed|partial|unsafe|const) )*(fn|def|defp|defmacro|defmodule|class|func|fun|function\*?|struct|enum(?: class)?|trait|interface|type|module|object|record|protocol) +(?:\([^)]*\) )?(?:self\.)?([A-Za-z_][\w.]*(?:::\w+)*[?!]?)(?:\s*$|\s*[^\w\s,.]| (?:do|struct|interface|extends|implements|func|string|int)\b)",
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

/// `is_code` is for each line: a sample in a comment or a string defines nothing.
pub(crate) fn find(file: &str, content: &str, is_code: &[bool]) -> Vec<Definition> {
    let extension = path::extension(file).unwrap_or_default();
    let mut languages = LANGUAGES.iter();
    let Some(&(family, keywords, has_shapes)) = languages.find(|it| is_one_of(extension, it.0))
    else {
        return Vec::new();
    };
    let define = |(index, line): (usize, &str)| {
        let line = Some(line.trim_end()).filter(|line| line.len() <= MAX_LINE_BYTES)?;
        let name = by_keyword(line, family, keywords)
            .or_else(|| (family == SCRIPTS).then(|| name_in(&BY_BINDING.captures(line)?))?)
            .or_else(|| has_shapes.then(|| by_shape(line, family))?)?;
        (name == "new" || !is_one_of(name, NOT_NAMES)).then(|| Definition {
            name: name.to_owned(),
            line: index + 1,
        })
    };
    let lines = content.split('\n').enumerate();
    lines
        .filter(|(index, _)| is_code[*index])
        .filter_map(define)
        .collect()
}

fn name_in<'t>(found: &Captures<'t>) -> Option<&'t str> {
    Some(found.iter().skip(1).flatten().next()?.as_str())
}

fn by_keyword<'t>(line: &'t str, family: &str, keywords: &str) -> Option<&'t str> {
    // Finding the groups is slow, and most lines have no keyword.
    if !BY_KEYWORD.is_match(line) {
        return None;
    }
    let found = BY_KEYWORD.captures(line)?;
    let (keyword, name) = (found[1].split(' ').next()?, found.get(2)?);
    let rest = line[name.end()..].trim_start();
    if keyword == "fun" && is_one_of(keyword, keywords) {
        // In `fun List<T>?.total()`, the type is only what it extends.
        let (head, _) = line[name.start()..].split_once('(')?;
        let own = head.rsplit('.').next()?;
        let is_name = !own.is_empty() && own.bytes().all(is_name_part);
        return is_name.then_some(own);
    }
    let is_use = match family {
        // As in `struct stat *info;`.
        C_FAMILY => rest.starts_with(['*', '&', ';', ')']),
        // As in a list of imports.
        SCRIPTS => keyword == "type" && !rest.starts_with(['=', '<']),
        _ => false,
    };
    (is_one_of(keyword, keywords) && !is_use).then_some(name.as_str())
}

fn by_shape<'t>(line: &'t str, family: &str) -> Option<&'t str> {
    let first_word = line.trim_start().split([' ', '(']).next()?;
    if is_one_of(first_word, NOT_NAMES) || first_word == "export" || !BY_SHAPE.is_match(line) {
        return None;
    }
    let found = BY_SHAPE.captures(line)?;
    let name = name_in(&found)?;
    let is_call = match found.get(1) {
        // A block that opens within the brackets is an argument.
        Some(_) => line.matches('(').count() > line.matches(')').count(),
        None => family == SCRIPTS && !is_one_of(first_word, "public private protected"),
    };
    let is_macro = !name.contains(char::is_lowercase);
    (!is_call && !is_macro).then_some(name)
}
