//! Quotes, citations and code as Markdown that keeps them text.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::report::escape;
use crate::workflows::collect::found::{Code, Excerpt, Place, Quote};
use crate::workflows::collect::{shorten, split_task};

const MAX_CODE_WIDTH: usize = 160;
const MAX_REPEATED_NOTE: usize = 120;

/// A code span, a link, or bold text.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"``(.+?)``|`([^`]+)`|!?\[([^\[\]]*)\]\([^()\s]*\)|\*\*([^*\s/][^*]*)\*\*|^__([^_\s][^_]*[ :][^_]*)__")
        .expect("a valid pattern")
});

/// Somebody's Markdown as text. Code stays code; links and bold keep only their words.
pub(crate) fn inline(text: &str) -> String {
    let (mut rendered, mut prose) = (String::new(), String::new());
    flatten(text, &mut rendered, &mut prose);
    rendered + &escaped(&prose)
}

/// An agent reads the source, so `a & b` and `a -> b` stay as they are: they are no markup.
fn escaped(prose: &str) -> String {
    static HARMLESS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\S |[=-])&gt;").expect("a valid pattern"));
    let text = escape::markdown(prose);
    HARMLESS.replace_all(&text, "$1>").replace("&amp; ", "& ")
}

/// Without the invisible characters that keep a comment from mentioning or linking.
/// A file notifies nobody, and a name or address that is copied from it must work.
pub(crate) fn as_spelt(markdown: &str) -> String {
    static BREAK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"([@#:]|www\.|GH-|gh-)\u{200b}").expect("a valid pattern"));
    BREAK.replace_all(markdown, "$1").into_owned()
}

/// Prose is escaped in one piece, so that markup cannot be assembled from its parts.
fn flatten(text: &str, rendered: &mut String, prose: &mut String) {
    let mut done = 0;
    for captures in MARKUP.captures_iter(text) {
        let whole = captures.get_match();
        prose.push_str(&text[done..whole.start()]);
        done = whole.end();
        if let Some(code) = captures.get(1).or(captures.get(2)) {
            let gap = if prose.is_empty() && rendered.ends_with('`') {
                " "
            } else {
                ""
            };
            rendered.extend([
                &escaped(&std::mem::take(prose)),
                gap,
                &escape::code(code.as_str().trim()),
            ]);
        } else if let Some(words) = captures.iter().skip(3).flatten().next() {
            flatten(words.as_str(), rendered, prose);
        }
    }
    prose.push_str(&text[done..]);
}

/// For a heading or a table cell, where a bar ends even code.
pub(crate) fn title(task: &str) -> String {
    let title = shorten(split_task(task).0, 120);
    if title.contains('|') {
        escape::markdown(&title)
    } else {
        inline(&title)
    }
}

pub(crate) fn cite(place: &Place) -> String {
    escape::code(&format!("{}:{}", place.file, place.line))
}

pub(crate) fn codes(names: &[String]) -> String {
    names
        .iter()
        .map(|name| escape::code(name))
        .collect::<Vec<_>>()
        .join(", ")
}

/// A code block on the lines below a list item.
fn block(code: &Code, indent: &str) -> String {
    let language: String = code
        .language
        .chars()
        .take_while(char::is_ascii_alphanumeric)
        .collect();
    let lines = code.text.lines().map(|line| {
        let line = escape::plain(&line.replace('\t', "    ")).replace("<!--", "<\u{200b}!--");
        match line.char_indices().nth(MAX_CODE_WIDTH) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line,
        }
    });
    let lines: Vec<String> = lines.filter(|line| !line.trim().is_empty()).collect();
    let fenced = escape::fenced(&language, &lines.join("\n"));
    fenced
        .lines()
        .flat_map(|line| ["\n", indent, line])
        .collect()
}

pub(crate) fn excerpt(label: &str, excerpt: &Excerpt) -> String {
    format!("- {label} ({})", cite(&excerpt.place)) + &block(&excerpt.code, "  ")
}

/// Writes the quotes of one section. No word of ours stands before theirs.
#[derive(Default)]
pub(crate) struct Quoter {
    /// The notes that a reader has seen by now, each by its file and its text.
    given: BTreeSet<(String, String)>,
    /// The text of each quote, by its file and line.
    quotes: BTreeMap<(String, usize), String>,
}

impl Quoter {
    /// A remark that is one of these quotes is not given as a note too.
    pub(crate) fn of<'q>(quotes: impl Iterator<Item = &'q Quote>) -> Self {
        let placed = quotes.filter_map(|it| {
            let place = it.place.as_ref()?;
            Some(((place.file.clone(), place.line), it.text.clone()))
        });
        let quotes: BTreeMap<_, _> = placed.collect();
        let given = quotes
            .iter()
            .map(|((file, _), text)| (file.clone(), text.clone()));
        Self {
            given: given.collect(),
            quotes,
        }
    }

    /// A list item: the headings, the lead-ins and the text. Its code and its notes follow.
    pub(crate) fn quoted(&mut self, quote: &Quote, indent: &str) -> String {
        let file = quote.place.as_ref().map_or("", |place| &place.file);
        let mut parts = vec![format!("{indent}-")];
        let headings = quote.headings.join(" › ");
        parts.extend(
            (!headings.is_empty())
                .then(|| format!("*{}:*", escaped(headings.trim_end_matches([':', '：'])))),
        );
        let texts = quote
            .lead_ins
            .iter()
            .chain([&quote.text])
            .filter(|text| !text.is_empty());
        let texts: Vec<String> = texts.map(|text| inline(text)).collect();
        parts.extend((!texts.is_empty()).then(|| texts.join(" › ")));
        parts.extend(
            quote
                .place
                .as_ref()
                .map(|place| format!("({})", cite(place))),
        );
        let mut item = parts.join(" ");
        item.extend(
            quote
                .code
                .as_ref()
                .map(|code| block(code, &format!("{indent}  "))),
        );
        for text in quote.lead_ins.iter().chain([&quote.text]) {
            self.given.insert((file.to_owned(), text.clone()));
        }
        for note in &quote.notes {
            let is_new = self.given.insert((file.to_owned(), note.text.clone()));
            // A note and a quote of the same line may be cut at different places.
            let quoted = self.quotes.get(&(file.to_owned(), note.line));
            let is_quoted =
                quoted.is_some_and(|it| it.starts_with(note.text.trim_end_matches([' ', '…'])));
            let rest = quoted.and_then(|it| note.text.strip_prefix(it.as_str()));
            // A warning stays with every quote, since an update may part them.
            let text = match (is_new && !is_quoted, note.is_warning) {
                (true, is_warning) => match rest.filter(|_| !is_warning) {
                    Some(rest) => format!("… {}", rest.trim_start_matches([';', ' '])),
                    None => note.text.clone(),
                },
                (false, true) if is_quoted => stressed_opening(&note.text),
                (false, true) => shorten(&note.text, MAX_REPEATED_NOTE),
                (false, false) => continue,
            };
            let place = match quote.place {
                Some(_) if text.starts_with('…') => format!("From line {}", note.line),
                Some(_) => format!("Line {}", note.line),
                None => "Near it".to_owned(),
            };
            item += &format!("\n{indent}  - {place}: {}", inline(&text));
        }
        item
    }
}

/// Enough of a warning to find it where it is quoted in its own right.
fn stressed_opening(warning: &str) -> String {
    match warning
        .strip_prefix("**")
        .and_then(|it| it.split_once("**"))
    {
        Some((opening, rest)) if !rest.is_empty() => format!("**{opening}** …"),
        _ => shorten(warning, MAX_REPEATED_NOTE),
    }
}
