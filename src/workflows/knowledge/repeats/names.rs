//! The lines that have a name or a title of the page.

use super::super::listed::Touch;
use super::super::passages::fields::{Need, leading_name, titled};
use super::super::passages::{Kind, Passage};
use super::super::terms::{Terms, is_code};
use super::super::tokens::{tokens, words};
use super::statements::Statement;
use super::{MOST_ALIKE, MOST_NAMED, Repeats};
use crate::engine::document::{Document, Line, Zone};
use crate::engine::text::{find_whole, is_one_of};

impl<'a> Repeats<'a> {
    /// The lines that use this name as a name, and not as a word.
    pub(crate) fn naming(&self, name: &str) -> Vec<(&'a Document, &'a Line)> {
        let name = name.to_lowercase();
        let holders = self.holding(&name);
        let is_lost = !self.after.written.contains(&name);
        let mut named: Vec<_> = holders.filter(|it| is_lost || it.names(&name)).collect();
        // The page has a namesake, and every sample may have a `type`.
        if !is_lost && named.len() > MOST_NAMED {
            named.retain(|it| !it.is_code);
        }
        named.into_iter().map(|it| (it.document, it.line)).collect()
    }

    /// The lines that use this field and not a namesake, each with the word that it has for it.
    pub(crate) fn using(&self, field: &Passage) -> Vec<(&'a Document, &'a Line, String)> {
        let name = field.name().unwrap_or_default().to_lowercase();
        let is_among =
            |key: &String, it: &Passage| it.under.iter().any(|own| own.eq_ignore_ascii_case(key));
        let namesakes = self.comparison.new.iter();
        let namesakes: Vec<&Passage> = namesakes.filter(|it| it.name() == field.name()).collect();
        let is_its_own = |&(document, line): &(&Document, &Line)| {
            let owners = owners(document, line, &name);
            let is_of_another = |key| namesakes.iter().any(|it| is_among(key, it));
            let nearest = owners
                .iter()
                .find(|it| is_among(it, field) || is_of_another(*it));
            nearest.is_none_or(|it| is_among(it, field))
        };
        let bare = self.naming(&name).into_iter().filter(is_its_own);
        let mut found: Vec<_> = bare.map(|it| (it.0, it.1, name.clone())).collect();
        let dotted = match field.under.last() {
            Some(owner) => format!(".{}.{name}.", owner.to_lowercase()),
            None => return found,
        };
        for it in &self.statements {
            let mut names = it.terms.names.iter();
            let own = names.find(|own| own.contains('.') && format!(".{own}.").contains(&dotted));
            found.extend(own.map(|own| (it.document, it.line, own.clone())));
        }
        found
    }

    /// The prose that says something of the field which this passage defines.
    pub(crate) fn describing(&self, passage: &Passage) -> Vec<(&'a Document, &'a Line)> {
        let (name, terms) = (
            passage.name().map(str::to_lowercase),
            Terms::of(&passage.text),
        );
        let describes = |it: &&Statement| {
            let shares = || it.terms.names.intersection(&terms.names).count() > 1;
            name.is_some()
                && !it.is_code
                && (it.subject == name || (it.section == name && shares()))
                && !only_restates(it.document, it.line, passage)
        };
        let lines = self.statements.iter().filter(describes).take(MOST_ALIKE);
        lines.map(|it| (it.document, it.line)).collect()
    }

    /// The names in a sentence that the page did not have, each with the words that follow it.
    pub(crate) fn introduced<'p>(&self, passage: &'p Passage) -> Vec<(&'p str, Terms)> {
        let all: Vec<&str> = passage.text.split(' ').collect();
        let bare = |word: &'p str| word.trim_matches(|c: char| !c.is_alphanumeric() && c != '-');
        let is_name = |word: &'p str| {
            // `.nvmrc` is a file, and no key.
            !word.trim_start_matches('`').starts_with(['.', '/'])
                && (word.matches('`').count() == 2 || is_code(bare(word)))
                && leading_name(bare(word)).is_some_and(|it| it.1 == bare(word))
        };
        let names = all.iter().enumerate().filter(|(_, word)| {
            matches!(passage.kind, Kind::Prose | Kind::Item)
                && is_name(word)
                && !self.before.written.contains(&bare(word).to_lowercase())
        });
        let kind = |at: usize| {
            let after = all[at..]
                .iter()
                .skip_while(|it| is_name(it) || is_one_of(it, "and or"));
            // In "added `x` to the session", nothing says what kind of thing it is.
            let kind = after.take(2).take_while(|it| !Terms::of(it).all.is_empty());
            Terms::of(&kind.copied().collect::<Vec<_>>().join(" "))
        };
        names.map(|(at, word)| (bare(word), kind(at))).collect()
    }

    /// The lines that name a section: by its whole title, or by a name in it that the page has lost.
    pub(crate) fn citing(&self, title: &str) -> Vec<(&'a Document, &'a Line)> {
        let terms = Terms::of(title);
        let is_lost = |term: &String| !self.after.all.contains(term);
        let cites = |it: &&Statement| {
            let has_title = terms.all.is_subset(&it.terms.all) && terms.all.iter().any(is_lost);
            let mut lost = terms.names.difference(&self.after.written);
            has_title || lost.any(|name| it.names(name))
        };
        let citing = self.statements.iter().filter(cites);
        citing.map(|it| (it.document, it.line)).collect()
    }

    /// The lines that used a name before the page did, and may mean something else by it.
    pub(super) fn foretelling(&self, passage: &Passage) -> Vec<Touch> {
        let is_name = |it: &&str| {
            let is_variable = it.len() > 1 && it.starts_with('$');
            let is_value = it.contains(' ') || !tokens(it).is_empty();
            passage.kind != Kind::Code && !is_value && (is_variable || is_code(it))
        };
        let is_new = |name: &&str| {
            let is_known = self.before.written.contains(&name.to_lowercase());
            !is_known && !self.comparison.old.iter().any(|it| it.text.contains(name))
        };
        let mut touches = Vec::new();
        let spans = passage.text.split('`').skip(1).step_by(2);
        // An HTML page's text has no backticks.
        let bare = passage
            .text
            .split(' ')
            .map(|it| it.trim_end_matches(['.', ',', ':', ';']));
        let bare = bare.filter(|it| it.starts_with('$') || it.starts_with("--"));
        for name in spans.chain(bare).filter(is_name).filter(is_new) {
            let mut lines: Vec<_> = (self.statements.iter())
                .filter(|it| find_whole(it.document.line_text(it.line), name).count() > 0)
                .collect();
            lines.dedup_by_key(|it| (&it.document.path, it.line.number));
            let reason = format!("the page speaks of `{name}` for the first time");
            touches.extend(lines.into_iter().take(MOST_ALIKE).map(|it| Touch {
                rank: 0.3,
                ..Touch::new(it.document, it.line, reason.clone())
            }));
        }
        touches
    }
}

/// The keys that a name stands below, the nearest first: before it with dots, or around it in a sample.
fn owners(document: &Document, line: &Line, name: &str) -> Vec<String> {
    let text = document.line_text(line).to_lowercase();
    let before = text.split_once(&format!(".{name}")).map_or("", |it| it.0);
    let dotted = before.rsplit([' ', '`', '"']).next().unwrap_or_default();
    let mut keys: Vec<String> = dotted.rsplit('.').map(str::to_owned).collect();
    let margin = |text: &str| text.len() - text.trim_start().len();
    let mut inner = margin(&text);
    let sample = document.lines[..line.number - 1].iter().rev();
    for above in sample.take_while(|it| it.zone == line.zone && matches!(it.zone, Zone::Code(_))) {
        let text = document.line_text(above);
        if let Some((key, _)) = text.split_once(':').filter(|_| margin(text) < inner) {
            inner = margin(text);
            keys.push(key.trim().trim_matches(['"', '\'']).to_owned());
        }
    }
    keys
}

/// Whether the line says nothing of a field but what the page does.
fn only_restates(document: &Document, line: &Line, passage: &Passage) -> bool {
    let agreeing = match passage.need() {
        Some(Need::Optional) => "optional no",
        Some(Need::Required) => "required yes",
        _ => return false,
    };
    let above = document
        .above(line.span.start)
        .filter(|it| it.0.is_near() && it.0.is_outline());
    let title = above.filter_map(|it| titled(it.1)).next();
    let (own, theirs) = (
        document.line_text(line).to_lowercase(),
        passage.text.to_lowercase(),
    );
    let agrees = |word: &str| match is_one_of(word, "optional required yes no") {
        true => is_one_of(word, agreeing),
        false => words(&theirs).any(|it| it == word),
    };
    (title.is_none() || title == passage.need()) && words(&own).all(agrees)
}
