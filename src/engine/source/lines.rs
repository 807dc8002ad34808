//! The words and lines of source, in any language and without a parser.

use memchr::{memchr, memmem, memrchr};

use crate::engine::path;
use crate::engine::text::Span;

pub(crate) fn is_name_part(byte: u8) -> bool {
    // Without branches, so that many bytes are classed at once.
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_')
}

/// For each 64 bytes, a bit for each byte that passes the test, which spares a branch for each.
/// A space follows the last byte.
pub(super) fn masks(text: &[u8], passes: impl Fn(u8) -> bool) -> impl Iterator<Item = u64> {
    let (blocks, rest) = text.as_chunks::<64>();
    let mut last = [b' '; 64];
    last[..rest.len()].copy_from_slice(rest);
    (0..=blocks.len()).map(move |index| {
        let block = blocks.get(index).unwrap_or(&last);
        let classes: [u8; 64] = std::array::from_fn(|at| u8::from(passes(block[at])));
        let eights = classes.as_chunks::<8>().0.iter().rev();
        // The product gathers the lowest bit of each byte in the highest byte.
        eights.fold(0, |bits, eight| {
            bits << 8 | u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56
        })
    })
}

/// Lines of source are so short that a call of `memchr` for each costs more than the search.
fn line_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut masks = masks(text, |byte| byte == b'\n').enumerate();
    let (mut index, mut bits, mut last) = (0, 0, Some(text.len()));
    std::iter::from_fn(move || {
        while bits == 0 {
            let Some(next) = masks.next() else {
                return last.take();
            };
            (index, bits) = next;
        }
        let end = index * 64 + bits.trailing_zeros() as usize;
        bits &= bits - 1;
        Some(end)
    })
}

/// The runs of ASCII letters, digits and underscores.
pub(crate) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !u8::try_from(c).is_ok_and(is_name_part))
        .filter(|word| !word.is_empty())
}

/// Whether the line holds only a comment. One after code counts as code, which errs towards silence.
fn is_comment(line: &[u8], is_styles: bool) -> bool {
    match line.trim_ascii_start() {
        [b'/', b'/' | b'*', ..] | [b'<', b'!', b'-', ..] | [b'-', b'-', b' ', ..] => true,
        // C indents a nested directive after its `#`.
        [b'#', b' ', rest @ ..] if rest.trim_ascii_start().starts_with(b"define ") => false,
        [b'#' | b'*', b' ', ..] | [b'#', b'#', ..] => !is_styles,
        _ => false,
    }
}

/// The lines that are more than a comment, or the documentation that Python and Elixir keep in strings.
pub(crate) fn code_lines<'t>(
    file: &str,
    content: &'t [u8],
) -> impl Iterator<Item = &'t [u8]> + use<'t> {
    const MARK: &[u8] = b"\"\"\"";
    let extension = path::extension(file);
    let is_styles = matches!(extension, Some("css" | "scss" | "less"));
    let has_docstrings = matches!(extension, Some("py" | "ex" | "exs"));
    let marks = has_docstrings.then(|| memmem::find_iter(content, MARK));
    let mut marks = marks.into_iter().flatten().peekable();
    // Inside a long string, whether it is documentation.
    let (mut start, mut in_string, mut is_first) = (0, None, true);
    let mut is_documentation = move |line: &[u8], end: usize| {
        let line = line.trim_ascii();
        let marks = std::iter::from_fn(|| marks.next_if(|&at| at < end)).count();
        let opens = (is_first && line.starts_with(MARK))
            || line.starts_with(b"@doc ")
            || line.starts_with(b"@moduledoc ");
        let is_inside = in_string.unwrap_or(opens);
        if marks % 2 == 1 {
            in_string = in_string.is_none().then_some(opens);
        }
        if !line.is_empty() && line[0] != b'#' {
            is_first = line.ends_with(b":");
        }
        is_inside
    };
    line_ends(content).filter_map(move |end| {
        let line = &content[std::mem::replace(&mut start, end + 1)..end];
        let is_prose =
            (has_docstrings && is_documentation(line, end)) || is_comment(line, is_styles);
        (!is_prose).then_some(line)
    })
}

/// Each place where `piece` stands outside comments and is no part of a longer word: its offset, and
/// the span of its line. A long line, as in generated code, is cut.
pub(crate) fn lines_with<'t>(
    text: &'t str,
    piece: &'t str,
) -> impl Iterator<Item = (usize, Span)> + 't {
    const REACH: usize = 400;
    let bytes = text.as_bytes();
    let joins = |edge: Option<&u8>, next: Option<&u8>| {
        [edge, next]
            .iter()
            .all(|byte| byte.is_some_and(|&byte| is_name_part(byte)))
    };
    memmem::find_iter(bytes, piece).filter_map(move |start| {
        let end = start + piece.len();
        if piece.is_empty()
            || joins(piece.as_bytes().first(), bytes[..start].last())
            || joins(piece.as_bytes().last(), bytes.get(end))
        {
            return None;
        }
        let from = text.ceil_char_boundary(start.saturating_sub(REACH));
        let to = text.floor_char_boundary(end + REACH);
        let from = memrchr(b'\n', &bytes[from..start]).map_or(from, |at| from + at + 1);
        let to = memchr(b'\n', &bytes[end..to]).map_or(to, |at| end + at);
        (!is_comment(&bytes[from..to], false)).then_some((start, from..to))
    })
}
