//! What a change teaches, and when the page has made an earlier lesson false.

use std::sync::LazyLock;

use regex::Regex;

use super::passages::fields::Need;
use super::passages::{self, Kind, Passage, quoted, under};
use super::tokens::words;
use super::{Category, Change, Checked};
use crate::engine::document::{Document, Line};
use crate::engine::plan::Edit;
use crate::engine::text::find_whole;

/// By kind of change: the verb that brings in the page's words, and the advice.
#[rustfmt::skip]
const REMEDIES: [(Category, &str, &str); 4] = [
    (Category::RequiredField, "says", "include it there, as the page says"),
    (Category::RemovedField, "said", "check each use of it against the page"),
    (Category::RemovedSection, "", "check what was taken from it against the page"),
    (Category::RenamedSection, "", "look for it under the new name"),
];

/// Only a change of shape teaches something. The page's words stand in it, so that no condition
/// of theirs is lost.
pub(super) fn lesson(change: &Change) -> Option<String> {
    let (_, verb, remedy) = REMEDIES.iter().find(|it| it.0 == change.kind)?;
    let quote = change.quote.as_ref().map_or(String::new(), |quote| {
        format!(" (the page {verb}: `{}`)", quote.replace('`', ""))
    });
    Some(format!("{}{quote} → {remedy}", change.summary))
}

/// Takes the advice out of each of the source's lessons that its newly accepted page contradicts.
/// The rest of the line stays, since a person may have added to it.
pub(super) fn outdated(log: &Document, checked: &Checked, today: &str) -> Vec<Edit> {
    let Some(text) = &checked.accepted_text else {
        return Vec::new();
    };
    let page = passages::read(&checked.url, text);
    let openings = [
        format!("] in {}, ", checked.id),
        format!("— [{}] ", checked.id),
    ];
    let retire = |line: &Line| {
        let text = log.line_text(line);
        let (_, lesson) = openings.iter().find_map(|it| text.split_once(it))?;
        let (kind, at, remedy) = REMEDIES.iter().find_map(|&(kind, _, remedy)| {
            Some((
                kind,
                text.rfind(&format!("→ {remedy}"))? + "→ ".len(),
                remedy,
            ))
        })?;
        let start = line.span.start + at;
        is_contradicted(kind, lesson, &page, &checked.changes)?.then(|| {
            let advice = format!("this no longer holds, as of {today}");
            Edit::within(
                log,
                start..start + remedy.len(),
                advice,
                "retire a lesson".into(),
            )
            .recording(Vec::new())
        })
    };
    log.lines.iter().filter_map(retire).collect()
}

/// A stored lesson may have a title without its punctuation.
fn reads_as(text: &str, stored: &str) -> bool {
    words(text).eq(words(stored))
}

/// `None` for a lesson in other words than ours.
fn is_contradicted(
    kind: Category,
    lesson: &str,
    page: &[Passage],
    changes: &[Change],
) -> Option<bool> {
    static FORMS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            r#"^the section ("[^"]*") is (?:gone|now ("[^"]*"))"#,
            r"^(under [^`]*, )?(?:the (?:field|entry) |there is a new (?:required )?field )?`([^`]+)`(?: is |, | \()",
        ]
        .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
    });
    if let Some(titles) = FORMS[0].captures(lesson) {
        let has = |title: &str| {
            page.iter()
                .any(|it| it.kind == Kind::Heading && reads_as(&quoted(&it.text), title))
        };
        return Some(
            titles
                .get(2)
                .map_or_else(|| has(&titles[1]), |new| !has(new.as_str())),
        );
    }
    let field = FORMS[1].captures(lesson)?;
    let (place, name) = (field.get(1).map_or("", |it| it.as_str()), &field[2]);
    let mut entries = page
        .iter()
        .filter(|it| it.name() == Some(name) && reads_as(&under(it), place))
        .peekable();
    if kind == Category::RemovedField {
        return Some(entries.peek().is_some());
    }
    let removal = format!("{place}the entry `{name}` is gone");
    Some(match entries.peek() {
        Some(_) => entries.all(|it| it.need() == Some(Need::Optional)),
        None => {
            changes.iter().any(|it| reads_as(&it.summary, &removal))
                || page
                    .iter()
                    .all(|it| find_whole(&it.text, name).next().is_none())
        }
    })
}
