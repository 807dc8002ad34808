//! Whether a path in agent config is there, and can be run.

use super::calls::{Use, Word};
use super::places::{Base, OUTSIDE, Place, Roots};
use crate::engine::claims::paths::removed_path::RemovedPath;
use crate::engine::claims::{Claim, Verdict};
use crate::engine::discovery::ContextFile;
use crate::engine::finding::{Need, Pattern};
use crate::engine::grading::{Binding, Falsehood};
use crate::engine::history::Removal;
use crate::engine::known::files::{BUILT_FOLDERS, has_file_extension};
use crate::engine::path;
use crate::engine::repo::Resolved;
use crate::engine::repo_context::RepoContext;
use crate::engine::text::{Span, is_one_of};

const EXECUTABLE: &str = "is executable";

pub(super) struct Mention<'a> {
    pub span: Span,
    pub written: &'a str,
    pub base: Base,
    pub used: Use,
    pub check: &'static str,
}

pub(super) struct Judge<'a> {
    pub cx: &'a RepoContext<'a>,
    pub file: &'a ContextFile,
    /// One hook may make the scripts of the others executable.
    sets_modes: bool,
}

impl<'a> Judge<'a> {
    pub(super) fn new(cx: &'a RepoContext<'a>, file: &'a ContextFile) -> Self {
        let content = file.document.content();
        let mut calls = content.match_indices("chmod ");
        // `Bash(chmod +x:*)` is a permission, and no command.
        let sets_modes = calls.any(|(at, _)| !content[..at].ends_with('('));
        Self {
            cx,
            file,
            sets_modes,
        }
    }

    /// `None` for a word that does not look like a path.
    pub(super) fn word(
        &self,
        roots: &Roots,
        word: Word,
        cwd: &Place,
        used: Use,
        check: &'static str,
    ) -> Option<Claim> {
        let (written, place) = roots.split(word.text, cwd);
        let is_anchored = word.text.starts_with(['$', '%', '"']) || written.starts_with("./");
        let is_path = match (used, &place) {
            _ if matches!(written, "" | "." | "./") => false,
            (Use::Passed, Ok(base)) if !is_anchored => {
                let top = written.split_once('/').map(|(top, _)| top);
                let top = top.and_then(|top| path::join(&base.folder, top));
                !written.contains([' ', '@'])
                    && (has_file_extension(written)
                        || top.is_some_and(|top| self.cx.tree.is_folder(&top)))
            }
            (Use::Passed, Err(_)) => false,
            _ => true,
        };
        let content = self.file.document.content();
        let span = is_path.then(|| word.node.place_of(content, written))??;
        Some(match place {
            Ok(base) => self.claim(&Mention {
                span,
                written,
                base,
                used,
                check,
            }),
            Err(reason) => Claim::new(span, Pattern::Path, check, Verdict::NotAClaim(reason)),
        })
    }

    pub(super) fn claim(&self, mention: &Mention) -> Claim {
        let written = mention.written.replace('\\', "/");
        let target = path::join(&mention.base.folder, &written);
        let mut check = mention.check;
        let verdict = match target.map(|target| (self.cx.repo.resolve(&target), target)) {
            None | Some((Resolved::Outside, _)) => Verdict::NotAClaim(OUTSIDE),
            Some((Resolved::InSubmodule, target)) => {
                Verdict::Unverifiable(format!("{target} lies in a submodule"))
            }
            Some((Resolved::Found(real), _)) if self.lacks_mode(mention, &real) => {
                check = EXECUTABLE;
                let evidence = format!(
                    "{real} is run by its path, but is not executable; run `chmod +x` on it and commit that"
                );
                Falsehood::contradicted(evidence)
                    .needing(Need::Executable(real))
                    .bound(Binding::Untried)
                    .into()
            }
            Some((Resolved::Found(_), target)) => Verdict::Holds(format!("{target} exists")),
            Some((Resolved::Missing(real), target)) => {
                self.missing(mention, &written, &target, &real)
            }
        };
        Claim::new(mention.span.clone(), Pattern::Path, check, verdict)
    }

    fn lacks_mode(&self, mention: &Mention, real: &str) -> bool {
        let is_for_windows = matches!(path::extension(real), Some("ps1" | "bat" | "cmd" | "exe"));
        mention.used == Use::Run
            && mention.base.is_firm
            && !self.sets_modes
            && !is_for_windows
            && self.cx.tree.get(real).is_some_and(|entry| entry.is_file())
            && !self.cx.repo.is_executable(real)
    }

    /// `real` is where the symlinks on the way to `target` lead.
    fn missing(&self, mention: &Mention, written: &str, target: &str, real: &str) -> Verdict {
        let (cx, base) = (self.cx, &mention.base);
        if cx.gitignores.covers(target) {
            return Verdict::NotAClaim("git ignores it");
        }
        if let Some(reason) = why_untracked(cx, &self.file.home, real) {
            return Verdict::NotAClaim(reason);
        }
        let is_needed = base.is_firm && matches!(mention.used, Use::Run | Use::Needed);
        let removal = cx.history.removal(real);
        if let Some(removal) = removal.filter(|it| is_needed || self.was_bound(mention, it)) {
            return gone(cx, removal, |new| respell(mention, new)).into();
        }
        // Tools differ in where they start a command, and a build may copy files into a plugin.
        let folders = path::ancestors(path::parent(self.file.path()));
        let mut others = folders.filter_map(|folder| path::join(folder, written));
        if let Some(other) = others.find(|other| cx.repo.exists(other)) {
            return Verdict::Unverifiable(format!("there is no {target}, but there is {other}"));
        }
        let has_folder = cx.tree.is_folder(path::parent(real));
        match mention.used {
            _ if written.contains("path/to/") => return Verdict::NotAClaim("it is a placeholder"),
            Use::Run if is_needed && !has_folder && !has_file_extension(written) => {
                return Verdict::Unverifiable(format!(
                    "there is no {target}, but a build may make it"
                ));
            }
            _ if is_needed => {}
            Use::Passed => return Verdict::NotAClaim("it may be no file, or one that is written"),
            Use::Optional => return Verdict::NotAClaim("it need not be there"),
            _ => {
                let reason = format!("there is no {target}, but this may run in another project");
                return Verdict::Unverifiable(reason);
            }
        }
        let namesakes = cx.tree.named_in_any_case(path::file_name(target));
        let only = namesakes.first().filter(|_| namesakes.len() == 1);
        Falsehood::absent(format!("there is no {real}"))
            .bound(Binding::Untried)
            .guessing(only.and_then(|new| respell(mention, new)))
            .into()
    }

    /// Whether the file named the path while that was there.
    fn was_bound(&self, mention: &Mention, removal: &Removal) -> bool {
        let document = &self.file.document;
        let line = document.line_text(document.line_at(mention.span.start));
        let (file, piece) = (self.file.path(), document.slice(&mention.span));
        let earlier = self.cx.history.text_before(file, piece, line, removal.age);
        earlier.is_some()
    }
}

/// Why a checkout may have a path that git does not.
pub(super) fn why_untracked(cx: &RepoContext, home: &str, missing: &str) -> Option<&'static str> {
    let own = path::below(home, missing).unwrap_or(missing);
    // A folder of that name which git tracks holds source.
    let is_built = path::ancestors(missing)
        .take(own.split('/').count())
        .any(|folder| {
            is_one_of(path::file_name(folder), BUILT_FOLDERS) && !cx.tree.is_folder(folder)
        });
    if cx.gitignores.covers(missing) {
        Some("git ignores it")
    } else if is_built {
        Some("it is made by a build")
    } else {
        let mut words = path::file_name(missing).split('.').skip(1);
        words
            .any(|word| word == "local")
            .then_some("it is a person's own file")
    }
}

/// `write` spells a path of the repository as the text would.
pub(super) fn gone(
    cx: &RepoContext,
    removal: Removal,
    write: impl Fn(&str) -> Option<String>,
) -> Falsehood {
    let mut falsehood = RemovedPath::of(cx, removal).falsehood(Binding::Address, write);
    falsehood.guesses.splice(..0, falsehood.fix.take());
    falsehood.bound(Binding::Untried)
}

/// `None` if `new` would need quotes or escapes.
fn respell(mention: &Mention, new: &str) -> Option<String> {
    let (written, relative) = (mention.written, path::relative(&mention.base.folder, new));
    // Without a slash, a program is looked for on the PATH.
    let needs_dot = mention.used == Use::Run && !relative.contains('/') && written.contains('/');
    let has_dot = (written.starts_with("./") || needs_dot) && !relative.starts_with("../");
    let is_plain = relative
        .chars()
        .all(|c| c.is_alphanumeric() || "._-/@+".contains(c));
    let lead = if has_dot { "./" } else { "" };
    let trail = if written.ends_with('/') { "/" } else { "" };
    (is_plain && !relative.is_empty()).then(|| format!("{lead}{relative}{trail}"))
}
