//! Finds front matter, fences and comments before Markdown is parsed.
//!
//! A strict parser lets one unclosed fence, or one `<tag>` line, swallow the text after it. Agents
//! read that text all the same, so these are recognised here, leniently, and hidden from the parser.

use super::{Document, Fence, MAX_LINE_BYTES, Zone};
use crate::engine::text::Span;

const ESCAPED_BACKTICK: &str = r"\`";
const ESCAPED_FENCE: &str = r"\`\`\`";

/// Marks those lines, and returns the text with them blanked out and every offset kept.
pub(super) fn set_aside(document: &mut Document) -> String {
    let mut prose = document.content().as_bytes().to_vec();
    let mut blank = |span: Span| {
        prose[span]
            .iter_mut()
            .filter(|byte| !matches!(byte, b'\n' | b'\r'))
            .for_each(|byte| *byte = b' ');
    };
    let mut index = 0;
    if let Some(front_matter) = &document.front_matter {
        index = document.line_index(front_matter.span.end - 1) + 1;
        blank(front_matter.span.clone());
        document.lines[..index]
            .iter_mut()
            .for_each(|line| line.zone = Zone::FrontMatter);
    }
    let last_comment_end = document.content().rfind("-->").unwrap_or(0);
    while index < document.lines.len() {
        let span = document.lines[index].span.clone();
        if span.len() > MAX_LINE_BYTES {
            document.lines[index].zone = Zone::Comment;
            blank(span);
            index += 1;
            continue;
        }
        let commented_to = document.comments.last().map_or(0, |comment| comment.end);
        if commented_to <= span.start
            && let Some(opener) = Marker::read(document.slice(&span))
        {
            let language = opener.language();
            let (end, closed) = fence_end(document, index, &opener);
            let body = index + 1..end;
            let after = end + usize::from(closed);
            blank(document.whole_lines(index..after));
            for line in &mut document.lines[index..after] {
                let inside = body.contains(&(line.number - 1));
                line.zone = if inside {
                    Zone::Code(document.fences.len())
                } else {
                    Zone::FenceMarker
                };
                line.block = body.clone();
            }
            document.fences.push(Fence {
                language,
                lines: body,
            });
            index = after;
            continue;
        }
        let mut from = commented_to.max(span.start);
        while let Some(comment) = next_comment(document.content(), from..span.end, last_comment_end)
        {
            from = comment.end;
            blank(comment.clone());
            document.comments.push(comment);
        }
        let text = document.slice(&span).trim();
        let start = document.span_of(text).start.max(span.start);
        // A line with every backtick escaped came out of a shell or a template, and still means code.
        if text.contains(ESCAPED_BACKTICK)
            && text.matches(ESCAPED_BACKTICK).count() == text.matches('`').count()
        {
            for (offset, _) in text.match_indices(ESCAPED_BACKTICK) {
                blank(start + offset..start + offset + 1);
            }
        }
        if document.in_comment(start)
            && (text.is_empty() || document.in_comment(start + text.len() - 1))
        {
            document.lines[index].zone = Zone::Comment;
        } else if text.starts_with('<') && !document.in_comment(start) {
            let is_lone_tag = text.ends_with('>') && text.matches('<').count() == 1;
            blank(if is_lone_tag { span } else { start..start + 1 });
        }
        index += 1;
    }
    // Only whole characters were replaced, each byte by a space.
    String::from_utf8(prose).unwrap_or_default()
}

/// The first comment that opens within `line`, outside backticks, and is closed somewhere.
fn next_comment(content: &str, line: Span, last_end: usize) -> Option<Span> {
    let text = content.get(line.clone())?;
    let (mut scanned, mut backticks) = (0, 0);
    let (offset, _) = text.match_indices("<!--").find(|&(offset, _)| {
        backticks += text[scanned..offset].matches('`').count();
        scanned = offset;
        backticks % 2 == 0
    })?;
    let start = line.start + offset;
    let length = content.get(start..last_end + 3)?.find("-->")?;
    Some(start..start + length + 3)
}

struct Marker<'a> {
    run: &'a str,
    info: &'a str,
}

impl<'a> Marker<'a> {
    fn read(line: &'a str) -> Option<Self> {
        let line = line.trim_start_matches([' ', '\t', '>']);
        let line = line.strip_prefix("- ").unwrap_or(line);
        if let Some(info) = line.strip_prefix(ESCAPED_FENCE) {
            return (!info.contains('`')).then(|| Self {
                run: ESCAPED_FENCE,
                info: info.trim(),
            });
        }
        let mark = line
            .chars()
            .next()
            .filter(|mark| matches!(mark, '`' | '~'))?;
        let (run, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
        (run.len() >= 3 && !info.contains(mark)).then(|| Self {
            run,
            info: info.trim(),
        })
    }

    fn language(&self) -> String {
        let is_name = |c: char| c.is_alphanumeric() || matches!(c, '-' | '+' | '#');
        self.info
            .split(|c| !is_name(c))
            .next()
            .unwrap_or_default()
            .to_lowercase()
    }
}

/// The index of the line after a fence's body, and whether that line closes the fence.
fn fence_end(document: &Document, start: usize, opener: &Marker) -> (usize, bool) {
    let quotes_markdown = matches!(opener.language().as_str(), "markdown" | "md" | "mdx");
    let mut nested = 0;
    let (mut first_blank, mut first_closer) = (None, None);
    let mut limit = document.lines.len();
    for (index, line) in document.lines.iter().enumerate().skip(start + 1) {
        let text = document.line_text(line);
        if text.trim().is_empty() {
            first_blank.get_or_insert(index);
        }
        let Some(marker) = Marker::read(text).filter(|marker| marker.run.starts_with(opener.run))
        else {
            continue;
        };
        if marker.info.is_empty() {
            if nested == 0 {
                return (index, true);
            }
            nested -= 1;
            first_closer.get_or_insert(index);
        } else if quotes_markdown && nested == 0 {
            nested += 1;
        } else {
            // Another block opens, so this one was never closed.
            limit = index;
            break;
        }
    }
    first_closer.map_or((first_blank.unwrap_or(limit), false), |closer| {
        (closer, true)
    })
}
