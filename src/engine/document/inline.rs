//! Reads headings, lists, tables, links and code spans with a CommonMark parser.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{Document, Heading, Item, Link, Zone};
use crate::engine::text::{Span, span_of};

/// Lists are read no deeper, which keeps the time linear.
const MAX_NESTING: usize = 32;

pub(super) fn read(document: &mut Document, prose: &str) {
    let parser = Parser::new_ext(
        prose,
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH,
    );
    for (_, definition) in parser.reference_definitions().iter() {
        document
            .links
            .extend(link(prose, definition.span.clone(), "]:", &definition.dest));
    }
    // The first item of each open list, and each open item.
    let (mut lists, mut open_items): (Vec<usize>, Vec<usize>) = (Vec::new(), Vec::new());
    let mut in_heading = false;
    for (event, span) in parser.into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                in_heading = true;
                start_heading(document, level as usize, span.start);
            }
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            Event::Start(Tag::List(_)) => lists.push(document.items.len()),
            Event::End(TagEnd::List(_)) => drop(lists.pop()),
            Event::Start(Tag::Item) if lists.len() <= MAX_NESTING => {
                let (index, lines) = (document.items.len(), lines_of(document, prose, &span));
                document.lines[lines.clone()]
                    .iter_mut()
                    .for_each(|line| line.item = Some(index));
                let first_sibling = lists.last().copied().unwrap_or(index);
                document.items.push(Item {
                    lines,
                    parent: open_items.last().copied(),
                    first_sibling,
                });
                open_items.push(index);
            }
            Event::End(TagEnd::Item) if lists.len() <= MAX_NESTING => drop(open_items.pop()),
            Event::Start(Tag::Table(_)) => {
                let lines = lines_of(document, prose, &span);
                for line in document.lines[lines.clone()]
                    .iter_mut()
                    .filter(|line| line.zone == Zone::Prose)
                {
                    (line.zone, line.block) = (Zone::TableRow, lines.clone());
                }
            }
            // Indentation is more often a stray list or a tab than code.
            Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) => {
                for line in prose[span].lines() {
                    let quoted = line
                        .split('`')
                        .skip(1)
                        .step_by(2)
                        .take(line.matches('`').count() / 2);
                    document.code_spans.extend(
                        quoted
                            .filter(|code| !code.is_empty())
                            .map(|code| span_of(prose, code)),
                    );
                }
            }
            Event::Start(
                Tag::Link {
                    link_type: LinkType::Inline,
                    dest_url,
                    ..
                }
                | Tag::Image {
                    link_type: LinkType::Inline,
                    dest_url,
                    ..
                },
            ) => {
                document.links.extend(link(prose, span, "](", &dest_url));
            }
            Event::Code(ref text) | Event::Text(ref text) => {
                if let (true, Some(heading)) = (in_heading, document.headings.last_mut()) {
                    heading.title.push_str(text);
                }
                if matches!(event, Event::Code(_)) {
                    let code = prose[span].trim_matches('`').trim();
                    document
                        .code_spans
                        .extend((!code.is_empty()).then(|| span_of(prose, code)));
                }
            }
            _ => {}
        }
    }
    document.links.sort_by_key(|link| link.span.start);
    place_lines(document, prose);
}

fn lines_of(document: &Document, prose: &str, span: &Span) -> Range<usize> {
    let text = prose[span.clone()].trim();
    let Span { start, end } = span_of(prose, text);
    let first = document.line_index(if text.is_empty() { span.start } else { start });
    first..document.line_index(end.saturating_sub(1)).max(first) + 1
}

fn link(prose: &str, span: Span, separator: &str, destination: &str) -> Option<Link> {
    let source = &prose[span.clone()];
    let after = source.rfind(separator)?;
    let start = span.start + after + source[after..].find(destination)?;
    (!destination.is_empty()).then(|| Link {
        target: start..start + destination.len(),
        span,
    })
}

fn start_heading(document: &mut Document, level: usize, offset: usize) {
    let line = document.line_index(offset);
    let mut parent = document.headings.len().checked_sub(1);
    while let Some(above) = parent
        .map(|index| &document.headings[index])
        .filter(|above| above.level >= level)
    {
        parent = above.parent;
    }
    document.lines[line].zone = Zone::Heading;
    document.headings.push(Heading {
        level,
        title: String::new(),
        line,
        parent,
    });
}

/// Gives each line its heading, and each line of prose its paragraph.
fn place_lines(document: &mut Document, prose: &str) {
    let mut passed = 0;
    for (index, line) in document.lines.iter_mut().enumerate() {
        passed += document.headings[passed..]
            .iter()
            .take_while(|heading| heading.line <= index)
            .count();
        line.heading = passed.checked_sub(1);
    }
    let is_prose = |line: &super::Line| {
        line.zone == Zone::Prose && !prose[line.span.clone()].trim().is_empty()
    };
    for paragraph in document
        .lines
        .chunk_by_mut(|a, b| is_prose(a) && is_prose(b) && a.item == b.item)
    {
        if let [first, .., last] = paragraph {
            let block = first.number - 1..last.number;
            paragraph
                .iter_mut()
                .for_each(|line| line.block = block.clone());
        }
    }
}
