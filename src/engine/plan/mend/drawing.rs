//! A diagram's entry with all that is drawn below it, and its move to another folder.

use unicode_width::UnicodeWidthStr;

use super::extent::{Lines, text};
use super::{Splice, newline};
use crate::engine::document::Document;
use crate::engine::document::diagram::{Diagram, Node};
use crate::engine::path;
use crate::engine::text::Span;

fn is_drawing(c: char) -> bool {
    c.is_whitespace() || "│┃|├┣└┗─━┬-+\\".contains(c)
}

/// The bars and the branch mark that a line starts with.
fn stem(line: &str) -> &str {
    let length = |rest: &str| line.len() - rest.len();
    let rest = line.trim_start_matches(is_drawing);
    let past_corner = rest.strip_prefix("`--");
    &line[..length(past_corner.map_or(rest, |it| it.trim_start_matches(is_drawing)))]
}

fn is_branched(stem: &str) -> bool {
    stem.contains(['├', '┣', '└', '┗']) || stem.contains("--")
}

/// What stands before the lines below an entry with this stem.
fn under(stem: &str) -> String {
    let bar = |c| match c {
        '├' | '│' => '│',
        '┣' | '┃' => '┃',
        '|' | '+' => '|',
        '\t' => '\t',
        _ => ' ',
    };
    stem.chars().map(bar).collect()
}

fn opened(stem: &str) -> String {
    let stem = stem.replace('└', "├").replace('┗', "┣");
    stem.replace("`--", "|--").replace("\\--", "+--")
}

/// The diagram that has an entry on this line, and the index of the line's last.
fn find<'d>(
    document: &Document,
    drawn: &'d [Diagram],
    line: usize,
) -> Option<(&'d Diagram, usize)> {
    let diagram = drawn.iter().find(|it| it.lines.contains(&line))?;
    let line_of = |node: &Node| document.line_index(node.name.start);
    let last = diagram.nodes.partition_point(|it| line_of(it) <= line);
    let last = last.checked_sub(1)?;
    (line_of(&diagram.nodes[last]) == line).then_some((diagram, last))
}

/// Whether `span` is an entry's name, and if so whether its line has others.
pub(super) fn shares_line(document: &Document, drawn: &[Diagram], span: &Span) -> Option<bool> {
    let line = document.line_index(span.start);
    let (diagram, last) = find(document, drawn, line)?;
    let earlier = diagram.nodes[..=last].iter().rev();
    let mut own = earlier.take_while(|it| document.line_index(it.name.start) == line);
    let count = own.clone().count();
    own.any(|it| it.name.contains(&span.start))
        .then_some(count > 1)
}

/// The names in the folder of the entry at `span`, without their slashes.
pub(super) fn siblings<'d>(
    document: &'d Document,
    drawn: &[Diagram],
    span: &Span,
) -> Option<Vec<&'d str>> {
    shares_line(document, drawn, span)?;
    let (diagram, own) = find(document, drawn, document.line_index(span.start))?;
    let others = diagram
        .nodes
        .iter()
        .filter(|it| it.parent == diagram.nodes[own].parent);
    Some(
        others
            .map(|it| document.slice(&it.name).trim_end_matches('/'))
            .collect(),
    )
}

/// The lines of the entry on this line, of its note, and of what it holds.
pub(super) fn branch(document: &Document, drawn: &[Diagram], line: usize) -> Option<Lines> {
    let (diagram, own) = find(document, drawn, line)?;
    let later = diagram.nodes[own + 1..].iter();
    let held = later.take_while(|it| it.parent.is_some_and(|parent| parent >= own));
    let last = own + held.count();
    let line_of = |node: &Node| document.line_index(node.name.start);
    let next = diagram
        .nodes
        .get(last + 1)
        .map_or(diagram.lines.end, line_of);
    let depth = |index| stem(text(document, index)).chars().count();
    let goes_on = |index: &usize| {
        let words = text(document, *index);
        words.len() > stem(words).len() && depth(*index) > depth(line)
    };
    let end = line_of(&diagram.nodes[last]) + 1;
    Some(line..end + (end..next).take_while(goes_on).count())
}

/// `new` as the diagram would name it, given that it calls `old` by the name `drawn`.
fn as_drawn(drawn: &str, old: &str, new: &str) -> Option<String> {
    let (mut drawn, mut old) = (drawn, old);
    while !drawn.is_empty() && !old.is_empty() && path::file_name(drawn) == path::file_name(old) {
        (drawn, old) = (path::parent(drawn), path::parent(old));
    }
    let rest = path::below(old, new.trim_matches('/'))?;
    Some(match drawn {
        "" => rest.to_owned(),
        root => format!("{root}/{rest}"),
    })
}

/// The name of the entry that draws `new`, in the diagram whose entry at `span` stood for `old`.
pub(super) fn drawn_at(
    document: &Document,
    drawn: &[Diagram],
    span: &Span,
    old: Option<&str>,
    new: &str,
) -> Option<Span> {
    shares_line(document, drawn, span)?;
    let (diagram, own) = find(document, drawn, document.line_index(span.start))?;
    let own = &diagram.nodes[own].path;
    let target = as_drawn(own, old.unwrap_or(own), new)?;
    let twin = (diagram.nodes.iter()).find(|it| it.path == target && it.path != *own)?;
    Some(twin.name.clone())
}

/// Draws the entry at `span`, which stood for `old`, in the deepest folder of the diagram that holds `new`.
/// `None` if that is drawn already.
pub(super) fn moved(
    document: &Document,
    drawn: &[Diagram],
    span: &Span,
    old: Option<&str>,
    new: &str,
) -> Option<Vec<Splice>> {
    shares_line(document, drawn, span).filter(|is_shared| !is_shared)?;
    let line = document.line_index(span.start);
    let (diagram, own) = find(document, drawn, line)?;
    let (nodes, lines) = (&diagram.nodes, branch(document, drawn, line)?);
    let whole = document.whole_lines(lines.clone());
    // Bytes that could not be decoded cannot be written again.
    if document.slice(&whole).contains(char::REPLACEMENT_CHARACTER) {
        return None;
    }
    let node = &nodes[own];
    let target = as_drawn(&node.path, old.unwrap_or(&node.path), new)?;
    // A folder that was drawn only to hold it goes too.
    let mut outer = node;
    while let Some(folder) = outer.parent.map(|it| &nodes[it]) {
        let first = document.line_index(folder.name.start);
        let has_note = document.slice(&folder.note).contains(char::is_alphanumeric);
        let is_needed = has_note
            || nodes.iter().filter(|it| it.parent == outer.parent).count() > 1
            || nodes
                .iter()
                .filter(|it| it.parent.is_none())
                .all(|it| it.name == folder.name)
            || path::below(&folder.path, &target).is_some()
            || first + 1 != document.line_index(outer.name.start)
            || shares_line(document, drawn, &folder.name) != Some(false);
        if is_needed {
            break;
        }
        outer = folder;
    }
    let whole = document.whole_lines(document.line_index(outer.name.start)..lines.end);
    let stays = |it: &&Node| !whole.contains(&it.name.start);
    let removal = (whole.clone(), String::new());
    if nodes.iter().filter(stays).any(|it| it.path == target) {
        return None;
    }
    let holds = |index: &usize| {
        stays(&&nodes[*index]) && path::below(&nodes[*index].path, &target).is_some()
    };
    let parent = (0..nodes.len()).filter(holds);
    let parent = parent.max_by_key(|&index| nodes[index].path.len());
    let name = path::below(parent.map_or("", |it| &nodes[it].path), &target)?;
    let line_of = |node: &Node| document.line_index(node.name.start);
    let stem_of = |node: &Node| stem(text(document, line_of(node)));
    let end_of = |node: &Node| Some(branch(document, drawn, line_of(node))?.end);
    let siblings = nodes.iter().filter(stays).filter(|it| it.parent == parent);
    let own_stem = stem_of(node);
    let corner = match own_stem {
        _ if !is_branched(own_stem) => "  ",
        _ if own_stem.is_ascii() => "`-- ",
        _ => "└── ",
    };
    let (at, mut new_stem) = match (siblings.clone().next_back(), parent) {
        (Some(last), _) if !is_branched(stem_of(last)) => (end_of(last)?, stem_of(last).to_owned()),
        // Before a sibling, so that no other line has to be drawn again.
        (Some(last), _) => {
            let is_folder = |it: &Node| document.slice(&it.name).ends_with('/');
            let is_alike = |it: &&Node| is_folder(it) == (name.contains('/') || is_folder(node));
            let mut later = siblings
                .filter(is_alike)
                .filter(|it| it.path.to_lowercase() > target.to_lowercase());
            let next = later.next().unwrap_or(last);
            (line_of(next), opened(stem_of(next)))
        }
        (None, Some(parent)) => {
            let parent = &nodes[parent];
            (end_of(parent)?, under(stem_of(parent)) + corner)
        }
        (None, None) => (lines.end, own_stem.to_owned()),
    };
    // A folder that is not drawn yet gets a line of its own, which later moves share.
    let mut drawing = Vec::new();
    if let Some((folder, _)) = name.rsplit_once('/').filter(|_| parent.is_some()) {
        drawing.push(format!("{new_stem}{folder}/"));
        new_stem = under(&new_stem) + corner;
    }
    let name = if drawing.is_empty() {
        name
    } else {
        path::file_name(name)
    };
    let first = &document.lines[line].span;
    let icon = document.slice(&(first.start + own_stem.len()..node.name.start));
    let slash = if document.slice(&node.name).ends_with('/') {
        "/"
    } else {
        ""
    };
    let head = format!("{new_stem}{icon}{name}{slash}");
    let note = document.slice(&(node.name.end..first.end));
    let gap = note.len() - note.trim_start_matches(' ').len();
    let column = document.slice(&(first.start..node.name.end)).width() + gap;
    let new_gap = match gap {
        0 | 1 => gap,
        _ => column.saturating_sub(head.width()).max(2),
    };
    drawing.push(head + &" ".repeat(new_gap) + &note[gap..]);
    let depth = own_stem.chars().count();
    for index in lines.start + 1..lines.end {
        let rest: String = text(document, index).chars().skip(depth).collect();
        drawing.push((under(&new_stem) + &rest).trim_end().to_owned());
    }
    let (newline, start) = (newline(document), document.whole_lines(0..at).end);
    let drawing = match document.content()[..start].ends_with('\n') || start == 0 {
        true => drawing.join(newline) + newline,
        false => newline.to_owned() + &drawing.join(newline),
    };
    Some(vec![removal, (start..start, drawing)])
}
