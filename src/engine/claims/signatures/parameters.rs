//! A list of parameters, as a document or any language writes it.

use crate::engine::source::words;
use crate::engine::text::is_one_of;

const MAX_BYTES: usize = 2_000;

pub(super) struct Parameters<'t> {
    pub named: Vec<Parameter<'t>>,
    /// Whether it has more than names: a literal, `...`, or a parameter that takes any others.
    is_open: bool,
    /// Whether it has a parameter such as `*rest`.
    takes_any: bool,
    /// With its parentheses, in bytes.
    pub length: usize,
}

pub(super) struct Parameter<'t> {
    text: &'t str,
    /// Its name, and its type where no colon sets that off.
    words: Vec<&'t str>,
    is_optional: bool,
}

impl Parameter<'_> {
    fn is(&self, other: &Self) -> bool {
        let same = |a: &str, b: &str| {
            a.trim_matches('_')
                .eq_ignore_ascii_case(b.trim_matches('_'))
        };
        self.words
            .iter()
            .any(|own| other.words.iter().any(|it| same(own, it)))
    }

    fn name(&self) -> String {
        self.words.join(" ")
    }
}

impl<'t> Parameters<'t> {
    /// `text` follows the name of what is defined, perhaps with generics or an `=` first.
    pub(super) fn of_definition(text: &'t str) -> Option<Self> {
        let text = text.trim_start_matches([' ', '=']);
        let text = text.strip_prefix("async ").unwrap_or(text);
        let generics = text
            .strip_prefix('<')
            .and_then(|it| it.lines().next()?.find(">("));
        Self::read(generics.map_or(text, |end| &text[end + 2..]))
    }

    /// `text` starts at the opening parenthesis.
    pub(super) fn read(text: &'t str) -> Option<Self> {
        let inner = text.strip_prefix('(')?;
        let (mut depth, mut start, mut previous) = (0_usize, 0, ' ');
        // Where the last comment ends, and where the parameter does if a comment follows it.
        let (mut comment_end, mut end) = (0, None);
        let mut list = Self {
            named: Vec::new(),
            is_open: false,
            takes_any: false,
            length: 0,
        };
        for (at, c) in inner.char_indices().take(MAX_BYTES) {
            if at < comment_end {
                continue;
            }
            if let Some(length) =
                comment_length(&inner[at..]).filter(|_| previous.is_whitespace() || at == 0)
            {
                comment_end = at + length;
                match inner[start..at].trim() {
                    "" => start = comment_end,
                    _ => end = end.or(Some(at)),
                }
                continue;
            }
            match c {
                '(' | '[' | '{' | '<' => depth += 1,
                '>' if matches!(previous, '=' | '-') => {}
                ',' | ')' if depth == 0 => {
                    list.add(inner[start..end.take().unwrap_or(at)].trim());
                    start = at + 1;
                    if c == ')' {
                        list.length = at + 2;
                        return Some(list);
                    }
                }
                ')' | ']' | '}' | '>' => depth = depth.checked_sub(1)?,
                _ => {}
            }
            previous = c;
        }
        None
    }

    fn add(&mut self, text: &'t str) {
        let head = text.split([':', '=', '\\']).next().unwrap_or_default();
        let is_receiver = words(head)
            .last()
            .is_some_and(|it| is_one_of(it, "self cls this"));
        if matches!(text, "" | "*" | "/") || is_receiver {
            return;
        }
        self.takes_any |= head.starts_with('*') && !head.starts_with("**");
        let is_named = head.starts_with(|c: char| c.is_ascii_alphabetic() || "_&$".contains(c))
            && !head.contains(['"', '\'', '(', '{', '#', '/'])
            && !head.contains("...");
        match is_named {
            true => self.named.push(Parameter {
                text,
                words: words(head)
                    .filter(|it| !is_one_of(it, "mut final const val"))
                    .collect(),
                is_optional: text.replace("=>", "").contains(['=', '?', '\\'])
                    || has_keyword_default(text),
            }),
            false => self.is_open = true,
        }
    }

    /// How the real parameters make these stated ones wrong. One more that is optional does not.
    pub(super) fn differs_from(&self, real: &Self) -> Option<String> {
        let lacks =
            |list: &Self, parameter: &Parameter| !list.named.iter().any(|it| it.is(parameter));
        // A parameter that takes any others takes that one too.
        let gone = self
            .named
            .iter()
            .find(|it| lacks(real, it) && !real.takes_any);
        let mut needed = real
            .named
            .iter()
            .filter(|it| !it.is_optional && !self.is_open);
        match gone {
            Some(gone) => Some(format!("has no parameter {}", gone.name())),
            None => Some(format!(
                "also needs {}",
                needed.find(|it| lacks(self, it))?.name()
            )),
        }
    }

    pub(super) fn list(&self) -> String {
        let names = self.named.iter().map(Parameter::name);
        let names: Vec<String> = names.chain(self.is_open.then(|| "…".to_owned())).collect();
        format!("({})", names.join(", "))
    }

    /// These parameters as they would be written today, if some only went, or all are plain names.
    pub(super) fn mended(&self, real: &Self) -> Option<String> {
        let has = |list: &Self, parameter: &Parameter| list.named.iter().any(|it| it.is(parameter));
        // Where some only went, the others stay as they were written.
        if !self.is_open && real.named.iter().all(|it| has(self, it)) {
            let kept = self.named.iter().filter(|it| has(real, it));
            return Some(format!(
                "({})",
                Vec::from_iter(kept.map(|it| it.text.trim())).join(", ")
            ));
        }
        let is_plain =
            |list: &Self| !list.is_open && list.named.iter().all(|it| it.words.len() == 1);
        let is_bare = self.named.iter().all(|it| it.text == it.name());
        let is_kept = |it: &&Parameter| !it.is_optional || self.named.iter().any(|own| own.is(it));
        let names: Vec<String> = real
            .named
            .iter()
            .filter(is_kept)
            .map(Parameter::name)
            .collect();
        (is_plain(self) && is_plain(real) && is_bare).then(|| format!("({})", names.join(", ")))
    }
}

/// Ruby puts a keyword's default where other languages put a type.
fn has_keyword_default(parameter: &str) -> bool {
    parameter.split_once(": ").is_some_and(|(_, value)| {
        is_one_of(value, "nil true false [] {}")
            || value.starts_with(|c: char| c.is_ascii_digit() || "\"':".contains(c))
    })
}

/// The length of the comment that `text` starts with.
fn comment_length(text: &str) -> Option<usize> {
    match text.get(..2)? {
        "/*" => Some(text.find("*/")? + 2),
        "//" | "# " => text.find('\n'),
        _ => None,
    }
}
