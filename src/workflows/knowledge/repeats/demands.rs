//! Lines that ask for something else than a new passage does: another version of a thing, or a thing
//! that the page now does without.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::super::listed::Touch;
use super::super::passages::{Kind, Passage};
use super::super::terms::Terms;
use super::super::tokens::words;
use super::statements::Statement;
use super::{MOST_ALIKE, Repeats};
use crate::engine::text::is_one_of;

/// For one thing whose need has changed.
const MOST_NEEDING: usize = 3;

impl Repeats<'_> {
    /// The lines with "Node.js 20", once the page first has "Node.js 24".
    pub(super) fn on_another_version(&self, new: &Passage) -> Vec<Touch> {
        let stated = versions(&new.text);
        let mut touches = Vec::new();
        for &[whole, name, _] in stated
            .iter()
            .filter(|_| !matches!(new.kind, Kind::Code | Kind::Heading))
        {
            let mut own = Vec::new();
            for it in self.holding(&name.to_lowercase()) {
                let all = versions(it.document.line_text(it.line)).into_iter();
                own.extend(all.filter(|it| it[1] == name).map(|version| (it, version)));
            }
            // "Step 1" and "Step 2" are no versions.
            let is_one = own.iter().all(|it| it.1[2] == own[0].1[2]);
            own.retain(|it| is_one && stated.iter().all(|theirs| theirs[1..] != it.1[1..]));
            // Each mention of a version that the page replaces is edited or listed as that.
            own.retain(|it| self.comparison.swaps().all(|swap| swap.old != it.1[2]));
            if own.is_empty() || self.comparison.old.iter().any(|it| it.text.contains(whole)) {
                continue;
            }
            touches.extend(own.into_iter().take(MOST_ALIKE).map(|(it, [written, ..])| {
                let reason = format!("the page now says `{whole}`, and this line `{written}`");
                Touch {
                    rank: 0.97,
                    word: Some(written.to_lowercase()),
                    ..Touch::new(it.document, it.line, reason)
                }
            }));
        }
        touches
    }

    /// The lines that need what this revision waives, or waive what it needs.
    pub(super) fn of_another_need(&self, old: Option<&Passage>, new: &Passage) -> Vec<Touch> {
        let (before, after) = (needs(old.map_or("", |it| &it.text)), needs(&new.text));
        let mut touches = Vec::new();
        for (is_needed, word) in after.difference(&before) {
            // What a comment needs, it needs for that one command.
            if *is_needed && new.kind == Kind::Code {
                continue;
            }
            let opposite = (!is_needed, word.clone());
            let differs =
                |it: &&Statement| needs(it.document.line_text(it.line)).contains(&opposite);
            let stems = Terms::of(word).all;
            let lines = stems.iter().take(1).flat_map(|it| self.holding(it));
            let (theirs, own) = if *is_needed {
                ("", " not")
            } else {
                (" not", "")
            };
            let reason = format!(
                "the page now says that in some case \"{word}\" is{theirs} needed, and this line says that it is{own}"
            );
            touches.extend(lines.filter(differs).take(MOST_NEEDING).map(|it| Touch {
                rank: 0.7,
                ..Touch::new(it.document, it.line, reason.clone())
            }));
        }
        touches
    }
}

/// Each "Node.js 24" as the whole, the name and the number.
fn versions(text: &str) -> Vec<[&str; 3]> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b([A-Z][A-Za-z.]{0,30}[A-Za-z]) (?:>=? ?|v)?([0-9]+(?:\.[0-9]+)*)(?-u:\b)")
            .expect("a valid pattern")
    });
    let all = NAMED.captures_iter(text).map(|it| it.extract());
    all.map(|(whole, [name, number])| [whole, name, number])
        .collect()
}

/// The words for what a text calls needed, with `true`, and for what it calls not needed.
fn needs(text: &str) -> BTreeSet<(bool, String)> {
    static FORMS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            r"\b(?:no|without) ((?:WORD ){1,3}?)(?:is |are )?NEEDED|(?:not|n't|no longer|never) (?:need|require)s? (?:an? |the )?(WORD)|(WORD) (?:is|are) (?:now )?(?:optional|(?:not|no longer) NEEDED)",
            r"((?:WORD or )?WORD) (?:is|are) (?:now )?NEEDED|\b(?:requires|needs) (?:an? |the )?(WORD)",
        ]
        .map(|form| {
            let form = form.replace("WORD", "[`a-z0-9_-]{1,40}");
            Regex::new(&form.replace("NEEDED", "(?:required|needed|mandatory|necessary)")).expect("a valid pattern")
        })
    });
    let text = text.to_lowercase();
    let [waived, needed] = FORMS.each_ref().map(|form| {
        let found = form.captures_iter(&text);
        let things = found.filter_map(|it| it.iter().skip(1).flatten().next());
        let names_one = |it: &&str| !Terms::of(it).all.is_empty() && !is_one_of(it, "no longer");
        BTreeSet::from_iter(things.flat_map(|it| words(it.as_str())).filter(names_one))
    });
    // "No token is required" has the form of both.
    let all = waived.union(&needed);
    all.map(|&word| (!waived.contains(word), word.to_owned()))
        .collect()
}
