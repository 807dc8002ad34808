//! What the commit that removed a thing says about it.

use crate::engine::finding::{Lead, LeadKind};
use crate::engine::repo_context::RepoContext;
use crate::engine::text::{find_whole, squeeze};

const MAX_REMARKS: usize = 2;
const REMARK_CHARACTERS: usize = 400;
/// A shorter paragraph is a heading, a trailer or a detail.
const OPENING_WORDS: usize = 15;
const OPENING_PARAGRAPHS: usize = 3;
/// A shorter name is in a message by chance.
const TELLING_LENGTH: usize = 5;
/// How words start that say that something else does a thing's job now.
const REPLACING: &str =
    "replac migrat switch swap merg consolidat inlin supersed renam favo instead";

/// The paragraphs and bullets of its body that have `name`, or else the first.
pub(super) fn remarks(cx: &RepoContext, age: usize, name: &str) -> Option<Lead> {
    let message = cx.repo.message(age)?.replace('\r', "");
    let (subject, body) = message.split_once('\n')?;
    let paragraphs = body.split("\n\n").map(|it| format!("\n{it}"));
    let bullets = paragraphs.flat_map(|it| {
        let marked = it.replace("\n* ", "\n- ");
        Vec::from_iter(marked.split("\n- ").map(squeeze))
    });
    // A squashed commit repeats its subject, and a merge has the title that is shown already.
    let title = cx.repo.commit(age)?.merged_title.as_deref();
    let all = bullets.filter(|it| !title.unwrap_or(subject).starts_with(it.as_str()));
    let cut = |remark: String| match remark.char_indices().nth(REMARK_CHARACTERS) {
        Some((end, _)) => format!("{}…", &remark[..end]),
        None => remark,
    };
    let is_telling = name.len() >= TELLING_LENGTH && !name.chars().all(|c| c.is_ascii_lowercase());
    let own = all
        .clone()
        .filter(|it| is_telling && find_whole(it, name).next().is_some());
    let own = own.take(MAX_REMARKS).map(cut).collect();
    Lead::new(LeadKind::Remarks, "That commit says", None, own).or_else(|| {
        // Further down, a squashed commit tells of its other changes.
        let first = all
            .take(OPENING_PARAGRAPHS)
            .find(|it| it.split(' ').count() >= OPENING_WORDS && !it.contains("-by: "))
            .map(cut);
        Lead::new(
            LeadKind::Source,
            "That commit begins",
            None,
            Vec::from_iter(first),
        )
    })
}

/// The line of its message that has one of `names`, and says that something took its place.
pub(super) fn replacement(cx: &RepoContext, age: usize, names: &[&str]) -> Option<String> {
    let says_so = |sentence: &&str| {
        let text = sentence.to_ascii_lowercase();
        let is_verb = |word: &str| REPLACING.split(' ').any(|it| word.starts_with(it));
        let has_name = |name: &&str| {
            find_whole(&text, &name.to_ascii_lowercase())
                .next()
                .is_some()
        };
        text.split_whitespace().any(is_verb) && names.iter().any(has_name)
    };
    let message = cx.repo.message(age)?;
    let mut sentences = message.lines().flat_map(|it| it.split(". "));
    let said = sentences.find(says_so)?.trim_start_matches(['-', '*', ' ']);
    Some(squeeze(said).chars().take(REMARK_CHARACTERS).collect())
}
