//! Redraws a diagram's branch after one of its lines was removed.

use super::{Move, Padding};
use crate::engine::document::{Document, Line};

const OPEN: [&str; 4] = ["├", "┣", "|--", "+--"];
const CLOSED: [&str; 4] = ["└", "┗", "`--", "\\--"];
const BARS: [&str; 3] = ["│", "┃", "|"];

fn opening(text: &str, marks: &[&'static str]) -> Option<&'static str> {
    marks.iter().copied().find(|it| text.starts_with(it))
}

pub(super) fn close(removal: &Move, new: &Document) -> Option<Vec<Padding>> {
    let marks = OPEN.iter().chain(&CLOSED);
    let stem = &removal.old[..marks.filter_map(|it| removal.old.find(it)).min()?];
    if !removal.new.is_empty() || !stem.trim_matches([' ', '\u{a0}', '│', '┃', '|']).is_empty()
    {
        return None;
    }
    let number = new.line_at(removal.start.checked_sub(1)?).number;
    let (above, below) = new.lines.split_at(number);
    let branch = |line: &Line| new.line_text(line).strip_prefix(stem).unwrap_or_default();
    let is_spacer = |line: &&Line| BARS.contains(&branch(line).trim_end());
    let spacers = above.iter().rev().take_while(is_spacer).count();
    let without_spacers = (new.whole_lines(number - spacers..number), String::new());
    let mut paddings = Vec::from_iter((spacers > 0).then_some(without_spacers));
    let Some(corner) = opening(&removal.old[stem.len()..], &CLOSED) else {
        return below.first().filter(is_spacer).map(|_| paddings);
    };
    // What stood under the removed entry is still there.
    let goes_on = |line: &Line| {
        let all: [&[&str]; 4] = [&[" "], &BARS, &OPEN, &CLOSED];
        all.iter().any(|it| opening(branch(line), it).is_some())
    };
    if below.first().is_some_and(goes_on) {
        return None;
    }
    // The sibling above now ends the branch, so no bar runs past what it holds.
    for line in above.iter().rev().skip(spacers) {
        let start = line.span.start + stem.len();
        if let Some(tee) = opening(branch(line), &OPEN) {
            paddings.push((start..start + tee.len(), corner.to_owned()));
            return Some(paddings).filter(|_| tee.is_ascii() == corner.is_ascii());
        }
        let bar = opening(branch(line), &BARS)?;
        paddings.push((start..start + bar.len(), " ".to_owned()));
    }
    None
}
