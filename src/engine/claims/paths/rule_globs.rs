//! The globs that attach a rule to files.

use super::wildcards::{any_match, last_match, literal_folder};
use super::{lookup, shape};
use crate::engine::claims::{Claim, FileContext, Verdict};
use crate::engine::discovery::FileKind;
use crate::engine::finding::Pattern;
use crate::engine::glob::has_wildcard;
use crate::engine::grading::Falsehood;
use crate::engine::known::{files, tools};
use crate::engine::path;

/// Files that belong in a home folder, as they are and as dotfile managers name them.
const HOME_FILES: [&str; 9] = [
    ".zshrc",
    ".bashrc",
    ".vimrc",
    ".tmux.conf",
    "zshrc",
    "dot_zshrc",
    "dot_config",
    ".chezmoiignore",
    ".chezmoiroot",
];

pub(super) fn check(cx: &FileContext) -> Vec<Claim> {
    let (document, content) = (cx.document, cx.document.content());
    let Some(front_matter) = document
        .front_matter
        .as_ref()
        .filter(|_| cx.file.kind != FileKind::Subagent)
    else {
        return Vec::new();
    };
    let always_applies = tools::always_applies(front_matter, content);
    let globs = tools::rule_globs(front_matter, content);
    let matches: Vec<Option<Verdict>> = globs
        .iter()
        .map(|glob| any_match(cx, glob, &cx.own_folders()))
        .collect();
    let attaches = matches.iter().flatten().any(Verdict::holds);
    let claim = |(glob, found): (&&str, Option<Verdict>)| {
        let verdict = found.unwrap_or_else(|| match literal_folder(glob) {
            _ if always_applies || glob.starts_with('!') => {
                Verdict::NotAClaim("it does not decide whether the rule applies")
            }
            // Lists such as `*.js, *.jsx` name kinds of file that may come one day.
            "" if attaches && has_wildcard(glob) => Verdict::Unverifiable(
                "no file matches it yet, and the rule has other globs".to_owned(),
            ),
            _ => dead_rule_glob(cx, glob, attaches, globs.len() == 1),
        });
        Claim::new(
            document.span_of(glob),
            Pattern::Glob,
            "matches a file",
            verdict,
        )
    };
    globs.iter().zip(matches).map(claim).collect()
}

fn dead_rule_glob(cx: &FileContext, glob: &str, rule_attaches: bool, is_only: bool) -> Verdict {
    let place = path::join(&cx.file.home, glob).unwrap_or_default();
    if lookup::is_supplied_locally(cx, &place.replace('*', "x")) {
        return Verdict::NotAClaim("git ignores the files that it matches");
    }
    // A rule for all files of a language is not false while the project has none.
    let is_for_language = glob.trim_start_matches("**/").starts_with("*.")
        && glob.matches('.').count() == 1
        && !has_its_kind(cx, glob);
    last_match(cx, glob, &cx.own_folders(), |_| !is_for_language).unwrap_or_else(|| {
        let evidence = format!("no file matches {glob}");
        let folder = literal_folder(&place);
        let has_folder = !literal_folder(glob).is_empty() && cx.repo.exists(folder);
        let is_slip = || !cx.repo.exists(folder) && lookup::near_miss(cx, folder).is_some();
        if rule_attaches && !is_slip() {
            Verdict::Unverifiable(format!("{evidence} yet, and the rule has other globs"))
        } else if has_folder && !has_other_extension(cx, folder, glob) {
            Verdict::Unverifiable(format!("{evidence} yet, though its folder is there"))
        } else if serves_other_projects(cx) {
            Verdict::Unverifiable(format!(
                "{evidence}, but the rule may be for other projects"
            ))
        } else if !(is_slip()
            || has_its_kind(cx, glob)
            || (is_only && !literal_folder(glob).is_empty()))
        {
            Verdict::Unverifiable(format!("{evidence}, and the rule may wait for such files"))
        } else {
            Falsehood::absent(evidence).into()
        }
    })
}

/// Whether the project has such files in another place, so that the rule misses them. Packs of rules
/// cover languages and tools that it never had.
fn has_its_kind(cx: &FileContext, glob: &str) -> bool {
    let name = path::file_name(glob);
    let is_there = |name: &str| any_match(cx, name, &[]).is_some_and(|verdict| verdict.holds());
    let mut related = shape::related_extensions(name)
        .map(|end| format!("{}.{end}", path::without_extension(name)));
    name.contains('.') && (is_there(name) || related.any(|name| is_there(&name)))
}

/// Whether the folder has `.ts` files where the glob asks for `.js`, or the like.
fn has_other_extension(cx: &FileContext, folder: &str, glob: &str) -> bool {
    shape::related_extensions(glob).any(|end| {
        let other = format!("{}.{end}", path::without_extension(glob));
        any_match(cx, &other, &[folder.to_owned()]).is_some_and(|verdict| verdict.holds())
    })
}

/// Whether the rule travels to other projects: with a person's dotfiles, or from a folder without code.
fn serves_other_projects(cx: &FileContext) -> bool {
    let is_at_home = |name: &&str| {
        cx.tree
            .ending_in(name)
            .iter()
            .any(|file| file.split('/').count() <= 3)
    };
    let mut own = cx.tree.under(&cx.file.home).iter();
    cx.repo.name().to_lowercase().contains("dotfiles")
        || HOME_FILES.iter().any(is_at_home)
        || cx.file.home.contains("template")
        || !own.any(|entry| {
            files::is_source(&entry.path) && tools::in_tool_folder(&entry.path).is_none()
        })
}
