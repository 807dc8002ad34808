//! The lines of a source file that start inside a long string or comment, and so are no code.

use std::sync::LazyLock;

use regex::Regex;

use super::found::Sign;
use super::{pattern, shorten};
use crate::engine::path;
use crate::engine::source::code_lines;
use crate::engine::text::line_number;

const MAX_SIGN: usize = 160;

/// What opens and closes text that can span lines, and whether a backslash escapes in it.
type Form = (&'static str, &'static str, bool);

const TRIPLE: Form = ("\"\"\"", "\"\"\"", true);
const COMMENT: Form = ("/*", "*/", false);

static MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r#"["'`]|/\*|\*/|<<"#));
static HEREDOC: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^<<[<~-]?['"]?([A-Z][A-Z_]+)\b"#));

/// For each line, whether it is code: no comment, and not inside a long string.
pub(crate) fn code(file: &str, content: &str) -> Vec<bool> {
    let mut code = code_lines(file, content.as_bytes()).peekable();
    let lines = content.split('\n').zip(inside(file, content));
    let is_code = |(line, is_inside): (&str, bool)| {
        let next = code.next_if(|next| next.as_ptr() == line.as_ptr());
        next.is_some() && !is_inside
    };
    lines.map(is_code).collect()
}

/// The line that holds this offset, to be quoted.
pub(crate) fn sign(content: &str, at: usize) -> Sign {
    let start = content[..at].rfind('\n').map_or(0, |end| end + 1);
    let text = content[start..].lines().next().unwrap_or_default();
    Sign {
        line: line_number(content, at),
        text: shorten(text, MAX_SIGN),
    }
}

/// Whether this offset may be in a string or a comment that starts on its own line.
pub(crate) fn is_aside(content: &str, at: usize) -> bool {
    let before = content[..at].rsplit('\n').next().unwrap_or_default();
    let is_open = |mark: char| before.matches(mark).count() % 2 == 1;
    ['"', '\'', '`'].into_iter().any(is_open)
        || ["// ", "# ", "/*"].iter().any(|mark| before.contains(mark))
}

/// For each line, whether it starts inside one.
fn inside(file: &str, content: &str) -> Vec<bool> {
    let extension = path::extension(file).unwrap_or_default();
    let (forms, remark): (&[Form], &str) = match extension {
        "py" | "pyi" | "ex" | "exs" => (&[TRIPLE, ("'''", "'''", true)], "#"),
        "rb" | "sh" | "bash" | "zsh" | "pl" => (&[], "#"),
        "go" => (&[("`", "`", false), COMMENT], "//"),
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "vue" | "svelte" => {
            (&[("`", "`", true)], "//")
        }
        "rs" => (
            &[
                ("r##\"", "\"##", false),
                ("r#\"", "\"#", false),
                ("r\"", "\"", false),
                ("\"", "\"", true),
                COMMENT,
            ],
            "//",
        ),
        _ => (&[TRIPLE, COMMENT], "//"),
    };
    let has_heredocs = forms.is_empty() || extension == "php";
    let (mut open, mut heredoc): (Option<Form>, Option<&str>) = (None, None);
    let mut inside = Vec::new();
    for line in content.split('\n') {
        inside.push(open.is_some() || heredoc.is_some());
        if let Some(end) = heredoc {
            heredoc = heredoc.filter(|_| !line.trim_start().starts_with(end));
            continue;
        }
        // A comment in JavaScript is known by its start, since `/*` is also in globs and patterns.
        let is_remark = open.is_none()
            && ["/*", "* "]
                .iter()
                .any(|it| line.trim_start().starts_with(it));
        if is_remark && !forms.contains(&COMMENT) {
            continue;
        }
        // Most lines open and close nothing.
        if !MARK.is_match(line) {
            continue;
        }
        let (bytes, mut at) = (line.as_bytes(), 0);
        while let Some(&byte) = bytes.get(at) {
            let starts = |mark: &str| bytes[at..].starts_with(mark.as_bytes());
            at += match open {
                Some((_, _, true)) if byte == b'\\' => 2,
                Some((_, end, _)) if starts(end) => {
                    open = None;
                    end.len()
                }
                Some(_) => 1,
                None if !matches!(
                    byte,
                    b'"' | b'\'' | b'`' | b'/' | b'#' | b'<' | b'r' | b'\\'
                ) =>
                {
                    1
                }
                None if starts(remark) => break,
                None => {
                    open = forms.iter().copied().find(|it| starts(it.0));
                    if has_heredocs && starts("<<") {
                        let found = HEREDOC.captures(&line[at..]).and_then(|it| it.get(1));
                        heredoc = heredoc.or(found.map(|it| it.as_str()));
                    }
                    match (open, byte) {
                        (Some((start, ..)), _) => start.len(),
                        (_, b'\\') => 2,
                        (_, b'"' | b'\'') => short_string(&bytes[at..], extension == "rs"),
                        _ => 1,
                    }
                }
            };
        }
    }
    inside
}

/// The length of the string that opens here and ends on its line, or 1 if the quote opens none.
fn short_string(bytes: &[u8], has_lifetimes: bool) -> usize {
    let reach = if has_lifetimes {
        3 + usize::from(bytes.get(1) == Some(&b'\\'))
    } else {
        bytes.len()
    };
    let mut at = 1;
    while let Some(&byte) = bytes.get(at).filter(|_| at < reach) {
        if byte == bytes[0] {
            return at + 1;
        }
        at += 1 + usize::from(byte == b'\\');
    }
    1
}
