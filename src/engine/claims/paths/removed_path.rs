//! What history says of a path that is gone, and how to write its replacement.

use super::{lookup, shape};
use crate::engine::grading::{self, Binding, Falsehood};
use crate::engine::history::{Fate, Removal};
use crate::engine::known::files::is_markdown;
use crate::engine::path;
use crate::engine::repo::{ChangeKind, sorted_under};
use crate::engine::repo_context::RepoContext;
use crate::engine::text::{find_whole, is_one_of};

pub(crate) const SCRATCH: &str = "it is a scratch file or folder that comes and goes";
/// What was removed this often is a scratch file or area.
const REMOVALS_OF_SCRATCH: usize = 3;
/// Among more files in one folder, nothing shows that none took over the job of a deleted one.
const MAX_HEIRS: usize = 500;
const MAX_WORKFLOWS: usize = 100;
/// Names that people give to working notes, which are deleted when the work is done.
const NOTES: [&str; 10] = [
    "wip", "todo", "scratch", "tmp", "temp", "plan", "plans", "notes", "progress", "handoff",
];

pub(crate) struct RemovedPath {
    removal: Removal,
    /// Where it is now, when that is proven.
    pub successor: Option<String>,
    /// What may have taken its place.
    like: Option<String>,
    evidence: String,
    /// It was deleted, and nothing like it took its place.
    pub left_no_trace: bool,
    comes_and_goes: bool,
    /// A folder that was left over, with nothing but its guide.
    was_empty: bool,
}

impl RemovedPath {
    pub(crate) fn of(cx: &RepoContext, removal: Removal) -> Self {
        let (old, step) = (&removal.path, cx.history.label(removal.age));
        let fate = cx.history.fate(&removal);
        let renamed = |new: &String| {
            let what = match cx.repo.entries_at(removal.age, new) {
                Some(files) if files.is_empty() => {
                    format!("was renamed in {step}, and is now {new}")
                }
                _ => format!("was renamed to {new} in {step}"),
            };
            (Some(new.clone()), None, what)
        };
        let (successor, like, what) = match (&fate, same_module(cx, &removal)) {
            // Instructions that sent a reader to the live file must not send one to the archive.
            (Fate::Renamed(new) | Fate::Resembles(new), None) if grading::is_put_away(old, new) => {
                (None, None, format!("was put away as {new} in {step}"))
            }
            (Fate::Renamed(new), None) => renamed(new),
            (Fate::Renamed(new), Some(module)) if !is_one_piece(old, new, &module) => renamed(new),
            (_, Some(new)) => (Some(new.clone()), None, format!("became {new} in {step}")),
            // Neither a weak rename nor a similar name is proof, but both in one step are.
            (Fate::Resembles(new), _)
                if path::parent(new) == path::parent(old)
                    && shape::is_near_miss(path::file_name(old), path::file_name(new)) =>
            {
                renamed(new)
            }
            (Fate::Resembles(like), _) => (
                None,
                Some(like.clone()),
                format!("was removed in {step}; {like} resembles it"),
            ),
            (Fate::Deleted, _) => (None, None, format!("was deleted in {step}")),
            (Fate::Unknown, _) => (
                None,
                None,
                format!("was removed in {step}; where it went is unknown"),
            ),
            _ => (None, None, format!("was removed in {step}")),
        };
        let stem = path::file_name(path::without_extension(old)).trim_start_matches(['.', '_']);
        let is_note = (removal.was_folder || old.ends_with(".md"))
            && NOTES.contains(&stem.to_lowercase().as_str());
        // Tools keep their state in dot folders, and make them again.
        let is_state = removal.was_folder && path::file_name(old).starts_with('.');
        Self {
            evidence: format!("{old} {what}"),
            left_no_trace: fate == Fate::Deleted && successor.is_none() && !has_heir(cx, &removal),
            comes_and_goes: match &successor {
                Some(new) => is_emptied_tray(cx, &removal) && is_another_tray(cx, &removal, new),
                None => {
                    is_note
                        || is_state
                        || is_emptied_tray(cx, &removal)
                        || is_awaited(cx, old)
                        || cx.history.times_removed(&removal, 2) > 1
                }
            },
            was_empty: held_only(cx, &removal, |file| {
                is_one_of(path::file_name(file), "CLAUDE.md AGENTS.md") && !old.starts_with('.')
            }),
            successor,
            like,
            removal,
        }
    }

    /// `write` spells a path of the repository as the text would.
    pub(crate) fn falsehood(
        &self,
        binding: Binding,
        write: impl Fn(&str) -> Option<String>,
    ) -> Falsehood {
        let binding = match binding {
            Binding::Address => binding,
            _ if self.comes_and_goes => Binding::Kind,
            _ if self.was_empty => Binding::Loose,
            _ => binding,
        };
        Falsehood::since(self.removal.age, &self.removal.path, self.evidence.clone())
            .bound(binding)
            .fixed(self.successor.as_deref().and_then(&write))
            .guessing(self.like.as_deref().and_then(&write))
    }
}

/// The same module in another form: a file that became a folder, the reverse, or `.js` that became `.ts`.
fn same_module(cx: &RepoContext, removal: &Removal) -> Option<String> {
    let (tree, old) = (cx.tree, removal.path.as_str());
    let stem = path::without_extension(old);
    let extension = path::extension(old).filter(|_| !removal.was_folder)?;
    if let Some(new) = lookup::other_spelling(cx, old) {
        return Some(new);
    }
    if matches!(path::file_name(stem), "mod" | "index" | "__init__") {
        return Some(format!("{}.{extension}", path::parent(old)))
            .filter(|file| tree.get(file).is_some());
    }
    let added = sorted_under(cx.repo.changes(removal.age)?, stem, |change| &change.path);
    let was_split = added.iter().any(|change| {
        change.kind == ChangeKind::Added && path::extension(&change.path) == Some(extension)
    });
    // Its `mod.rs` or `index.ts` is only one of the pieces.
    (was_split && tree.is_folder(stem)).then(|| stem.to_owned())
}

/// Whether it is a document that CI still looks for, as it does for the note that each release uses up.
/// A pull request has no history in which to see it come and go.
fn is_awaited(cx: &RepoContext, old: &str) -> bool {
    let names_it = |file: &str| {
        let text = cx.facts.text(file);
        text.is_some_and(|text| find_whole(&text, old).next().is_some())
    };
    let workflows = cx.tree.under(".github/workflows").iter();
    is_markdown(old) && workflows.take(MAX_WORKFLOWS).any(|it| names_it(&it.path))
}

/// Whether `new` is only one piece of the package that `old` became, and not the way into it.
fn is_one_piece(old: &str, new: &str, package: &str) -> bool {
    let name = path::file_name(new);
    name == "__init__.py"
        || (path::below(package, new).is_some_and(|rest| !rest.is_empty())
            && name != path::file_name(old)
            && !matches!(path::without_extension(name), "mod" | "index"))
}

/// Whether its job may have passed to something with a similar name, or to a newcomer beside it.
fn has_heir(cx: &RepoContext, removal: &Removal) -> bool {
    let (folder, name) = (path::parent(&removal.path), path::file_name(&removal.path));
    let words = |name: &str| -> Vec<String> {
        shape::name_words(path::without_extension(name))
            .filter(|word| word.len() > 2)
            .collect()
    };
    let own = words(name);
    let is_similar = |other: &str| {
        shape::is_near_miss(name, other) || words(other).iter().any(|word| own.contains(word))
    };
    let siblings = || cx.tree.each_child(folder);
    cx.tree.ending_in_any_case(name).next().is_some()
        || siblings().nth(MAX_HEIRS).is_some()
        || siblings().any(|sibling| is_similar(sibling.name))
        || cx
            .history
            .newcomers(removal.age)
            .any(|file| path::below(folder, file).is_some() || file.split('/').any(is_similar))
}

/// Whether it is a subfolder of documents that left, which may still be where the next one goes. Git
/// keeps no empty folder.
fn is_emptied_tray(cx: &RepoContext, removal: &Removal) -> bool {
    removal.path.contains('/')
        && cx.tree.is_folder(path::parent(&removal.path))
        && held_only_documents(cx, removal)
}

/// Whether its documents were filed elsewhere, as from `todo/` to `done/`, and the folder was not renamed.
fn is_another_tray(cx: &RepoContext, removal: &Removal, new: &str) -> bool {
    let beside = path::parent(&removal.path);
    let sibling = path::ancestors(new).find(|it| path::parent(it) == beside);
    let files = sibling.and_then(|it| cx.repo.entries_at(removal.age + 1, it));
    path::file_name(new) != path::file_name(&removal.path) && files.is_some_and(|it| !it.is_empty())
}

pub(super) fn held_only_documents(cx: &RepoContext, removal: &Removal) -> bool {
    held_only(cx, removal, |it| {
        it.ends_with(".md") || it.ends_with("keep")
    })
}

fn held_only(cx: &RepoContext, removal: &Removal, is_such: impl Fn(&str) -> bool) -> bool {
    let changes = cx.repo.changes(removal.age).unwrap_or_default();
    let files = sorted_under(changes, &removal.path, |change| &change.path);
    removal.was_folder && files.iter().all(|file| is_such(&file.path))
}

/// Whether it keeps coming and going.
pub(crate) fn is_scratch(cx: &RepoContext, removal: &Removal) -> bool {
    cx.history.times_removed(removal, REMOVALS_OF_SCRATCH) == REMOVALS_OF_SCRATCH
}

/// `new`, written as `written` was: from the same folder where it can be, with the same slashes.
pub(crate) fn respell(cx: &RepoContext, written: &str, base: &str, new: &str) -> Option<String> {
    let relative = match path::below(base, new) {
        Some(rest) => rest.to_owned(),
        None if written.starts_with('.') && written.contains("./") => path::relative(base, new),
        None => new.to_owned(),
    };
    with_slashes_of(cx, written, &relative, new)
}

/// `None` if the new name holds characters that would break the text around it.
pub(crate) fn with_slashes_of(
    cx: &RepoContext,
    written: &str,
    relative: &str,
    new: &str,
) -> Option<String> {
    let lead = ["./", "/"]
        .into_iter()
        .find(|lead| written.starts_with(lead) && !relative.starts_with("../"))
        .unwrap_or_default();
    let became_folder = shape::has_file_extension(written) && cx.tree.is_folder(new);
    let trail = if written.ends_with('/') || became_folder {
        "/"
    } else {
        ""
    };
    let is_safe =
        !relative.contains(|c: char| c.is_control() || matches!(c, '`' | '|' | '<' | '>'));
    is_safe.then(|| format!("{lead}{relative}{trail}"))
}
