//! What a row, an item or a sentence says of a field: its name, its type and whether it is needed.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::super::terms::is_code;
use super::super::tokens::words;
use crate::engine::text::is_one_of;

const TYPES: &str = "string number integer int float boolean bool object array list map enum";
/// A sentence with one of these says more than that a field is there.
const CAVEATS: &str =
    "must replaces replace instead removed deprecated renamed no not unless but if when will";
/// After one of these, a sentence may say which object the field belongs to.
const PLACES: &str = "of in to for on under inside within";
const CALLOUTS: &str = "note tip warning important caution example optional required";
const NAME: &str = r"-{0,2}[A-Za-z_$][A-Za-z0-9_.$-]{0,47}";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Optional,
    Required,
    /// Required in some cases.
    Conditional,
}

/// Only the name, a known type and the need are ever copied into a file: never a description.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub name: String,
    pub type_name: Option<&'static str>,
    /// `None` where the page does not say.
    pub need: Option<Need>,
}

impl Member {
    /// A heading or a value that is one name.
    pub(crate) fn of_title(title: &str) -> Option<Self> {
        let name = title.trim_matches('`');
        leading_name(name)
            .filter(|(_, own)| *own == name)
            .map(|_| Self {
                name: name.to_owned(),
                type_name: None,
                need: None,
            })
    }

    /// A row that starts with a label and has its name next: "| Run a query | `run_query` |".
    pub(super) fn of_labelled_row(row: &str) -> Option<Self> {
        let second = row.trim_start_matches('|').split('|').nth(1)?.trim();
        let name = second.trim_start_matches('`').split('`').next()?;
        Self::of_title(name).filter(|_| is_code(name))
    }

    /// `titles` are the lead-in and the heading, which may say what all their fields are.
    pub(super) fn read(text: &str, header: Option<&str>, titles: [&str; 2]) -> Option<Self> {
        let (lead, name) = leading_name(text)?;
        let in_column = header.and_then(|header| {
            let mut columns = cells(header).into_iter().zip(cells(text));
            let (asks, answer) = columns.find_map(|(title, cell)| Some((titled(&title)?, cell)))?;
            let is_yes = match answer.as_str() {
                "yes" | "true" | "y" | "✓" | "✔" | "✔️" | "✅" => true,
                "no" | "false" | "n" | "" | "-" => false,
                "required" | "optional" => return stated(&answer),
                // Such as "if remote".
                _ => return Some(Need::Conditional),
            };
            Some(match is_yes == (asks == Need::Required) {
                true => Need::Required,
                false => Need::Optional,
            })
        });
        let need = match (in_column, stated(text)) {
            // "Security: required for all calls" is a label, and no field.
            _ if header.is_none()
                && !lead.contains('`')
                && name.starts_with(char::is_uppercase)
                && !is_code(name) =>
            {
                None
            }
            (Some(one), Some(other)) if one != other => Some(Need::Conditional),
            (one, other) => one
                .or(other)
                .or_else(|| titles.into_iter().find_map(titled)),
        };
        let opening = text.split([':', '—', '–']).next()?.to_lowercase();
        let type_name = match header {
            Some(_) => cells(text)[1..].iter().find_map(|cell| known_type(cell)),
            None => words(&opening).skip(1).take(3).find_map(known_type),
        };
        Some(Self {
            name: name.to_owned(),
            type_name,
            need,
        })
    }
}

pub(super) fn known_type(word: &str) -> Option<&'static str> {
    TYPES.split(' ').find(|known| *known == word)
}

/// The name that a table row, a list item or a definition starts with, and the markup before it.
pub(crate) fn leading_name(line: &str) -> Option<(&str, &str)> {
    static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
        let lead = r"^(\s*(?:\|\s*|[-*+] +|[0-9]+[.)] +)?[`*]*)";
        let end = r"(?:\[\]| [<\[][^`]*`)?[`*]*\s*(?:[|(:]|[-–—] |$)";
        Regex::new(&format!("{lead}({NAME}){end}")).expect("a valid pattern")
    });
    let (_, [lead, name]) = ENTRY.captures(line)?.extract();
    let is_callout = !lead.contains('`') && is_one_of(&name.to_ascii_lowercase(), CALLOUTS);
    let is_address = line[lead.len() + name.len()..].starts_with("://");
    (!is_callout && !is_address && !name.ends_with('.')).then_some((lead, name))
}

pub(crate) fn cells(row: &str) -> Vec<String> {
    let row = row.trim().trim_start_matches('|');
    let cell = |cell: &str| cell.trim_matches([' ', '`', '*']).to_lowercase();
    row.strip_suffix('|')
        .unwrap_or(row)
        .split('|')
        .map(cell)
        .collect()
}

/// What a heading, a lead-in or a column's title says of the fields below it.
pub(crate) fn titled(text: &str) -> Option<Need> {
    let text = text.to_lowercase().replace("not required", "optional");
    let says = |wanted| words(&text).any(|word| is_one_of(word, wanted));
    match (says("required mandatory"), says("optional")) {
        (true, false) if says("if when unless") => Some(Need::Conditional),
        (true, false) => Some(Need::Required),
        (false, true) => Some(Need::Optional),
        _ => None,
    }
}

/// What a field's own text says. "Lists the required scopes" says nothing.
fn stated(text: &str) -> Option<Need> {
    static SAID: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\b(not required|required|mandatory|optional)\b(?:,? (if|when|whenever|unless|for|only|with|in|on|except)\b|\s*(?:[^\w\s]|$|(?:string|number|integer|boolean|object|array)\b))")
            .expect("a valid pattern")
    });
    // In "a token is required" and "`name` required", it is something else that is.
    let is_own = |said: &Captures| {
        let before = text[..said.get(0).map_or(0, |it| it.start())].trim_end();
        let word = words(before).next_back().unwrap_or_default().to_lowercase();
        !before.ends_with(|c: char| c.is_alphanumeric() || c == '`')
            || known_type(&word).is_some()
            || words(before).count() == 1
    };
    if !SAID.captures_iter(text).any(|said| is_own(&said)) {
        return None;
    }
    let mut needs = SAID.captures_iter(text).map(|said| match said.get(2) {
        Some(_) => Need::Conditional,
        None => titled(&said[1]).unwrap_or(Need::Conditional),
    });
    let first = needs.next()?;
    Some(match needs.all(|need| need == first) {
        true => first,
        false => Need::Conditional,
    })
}

/// The field that a sentence announces, as in "New optional field: color.", and whether the
/// sentence may place it in some other object than its section's.
pub(crate) fn announced(sentence: &str) -> Option<(Member, bool)> {
    static FORMS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r"(?:(?:added|there is) )?(?:an? |the )?(?:new )?NEED KIND[:,]? NAME(?:[,:]? [^.]*)?",
            r"(?:added )?(?:an? |the )(?:new )?NEED NAME KIND(?: [^.]*)?",
            r"(?:the )?NAME (?:KIND is |is an? (?:new )?)NEED(?: KIND)?",
        ]
        .map(|form| {
            let form = form
                .replace("NEED", "(?:optional|required)")
                .replace("KIND", "(?:field|property|key|parameter)")
                .replace("NAME", "`?([A-Za-z_$][A-Za-z0-9_$-]{0,47})`?");
            Regex::new(&format!(r"(?i)^{form}\.?$")).expect("a valid pattern")
        })
    });
    let name = FORMS
        .iter()
        .find_map(|form| form.captures(sentence)?.get(1))?;
    let says = |wanted| words(&sentence.to_lowercase()).any(|word| is_one_of(word, wanted));
    let member = Member {
        need: titled(sentence),
        ..Member::of_title(name.as_str())?
    };
    (!says(CAVEATS) && member.need.is_some()).then(|| (member, says(PLACES)))
}

/// The lead and the names of a sentence such as "Optional fields: a, b and c."
pub(crate) fn enumerated(sentence: &str) -> Option<(&str, Vec<&str>)> {
    let (lead, list) = sentence.split_once(": ")?;
    let items = list
        .trim_end_matches('.')
        .split(',')
        .flat_map(|item| item.split(" and "));
    let names: Vec<&str> = items
        .map(|item| item.trim_matches([' ', '`']))
        .filter(|item| !item.is_empty())
        .collect();
    let is_name = |item: &&str| Member::of_title(item).is_some();
    names.iter().all(is_name).then_some((lead, names))
}
