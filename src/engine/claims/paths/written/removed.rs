//! A written path that history once had.

use std::cmp::Reverse;

use super::{PRODUCT_FOLDER, PathCheck};
use crate::engine::claims::paths::mentions::{Setting, Source};
use crate::engine::claims::paths::removed_path::{self, RemovedPath};
use crate::engine::claims::paths::{inventory, lookup, shape};
use crate::engine::claims::{Claim, Verdict};
use crate::engine::finding::Pattern;
use crate::engine::grading::{Binding, Standing};
use crate::engine::history::{Fate, Removal};
use crate::engine::known::files::{is_foreign_folder, is_markdown};
use crate::engine::path;

/// GitHub shows an owner's copy of these in each repository that has none of its own.
const OWNER_DEFAULTS: [&str; 3] = ["SECURITY.md", "CODE_OF_CONDUCT.md", "SUPPORT.md"];
pub(super) const MAX_NAMESAKES: usize = 4;
const DISTINCTIVE_LENGTH: usize = 10;

/// The removed path that the text meant.
pub(super) struct Meant {
    pub removal: Removal,
    /// The folder that the text was written from.
    pub base: String,
    /// Whether the text suggests that folder, and is not just the end of the path.
    pub is_exact: bool,
}

impl PathCheck<'_> {
    /// `has_namesake` says that the text is also the end of a path which exists.
    pub(super) fn removed_path(&self, has_namesake: bool) -> Option<Meant> {
        let exact = self.readings.iter().find_map(|reading| {
            let removal = self.cx.history.removal(&reading.path)?;
            Some(Meant {
                removal,
                base: reading.base.clone(),
                is_exact: true,
            })
        });
        let is_meant = |meant: &Meant| {
            (!has_namesake || self.outranks_namesakes(meant)) && self.means(meant, has_namesake)
        };
        exact
            .filter(is_meant)
            .or_else(|| self.removed_by_suffix().into_iter().find(is_meant))
    }

    /// Nearest first.
    fn removed_by_suffix(&self) -> Vec<Meant> {
        let is_loose = (matches!(self.mention.source, Source::Prose | Source::Sample)
            && !self.is_set_off())
            || !shape::is_clearly_path(self.mention.text);
        let leaves_repository = self.readings.is_empty();
        if self.is_anchored() || leaves_repository || (self.is_one_word() && is_loose) {
            return Vec::new();
        }
        let home = &self.cx.file.home;
        // A bare name in a nested file is about that part of the repository.
        let area = home.split('/').next().filter(|_| self.is_one_word());
        let mut removals = self.cx.history.removals_ending_in(self.suffix);
        removals.retain(|removal| {
            path::below(area.unwrap_or_default(), &removal.path).is_some()
                && !removal.path.split('/').any(is_foreign_folder)
        });
        let nearness = |place: &str| {
            place
                .bytes()
                .zip(home.bytes())
                .take_while(|(a, b)| a == b)
                .count()
        };
        removals.sort_by_key(|removal| Reverse(nearness(&removal.path)));
        let meant = |removal: Removal| {
            let base = &removal.path[..removal.path.len() - self.suffix.len()];
            Meant {
                base: base.trim_end_matches('/').to_owned(),
                removal,
                is_exact: false,
            }
        };
        removals
            .into_iter()
            .take(MAX_NAMESAKES)
            .map(meant)
            .collect()
    }

    /// Whether the text meant the removed path, and not one of today's that end the same way.
    fn outranks_namesakes(&self, meant: &Meant) -> bool {
        let (cx, text) = (self.cx, self.mention.text);
        if self.is_still_short_for(meant) || self.is_spelt_out_elsewhere() {
            return false;
        }
        if meant.is_exact && (!self.is_one_word() || text.ends_with('/') || text.starts_with("./"))
        {
            return true;
        }
        let (namesakes, age) = (cx.tree.ending_in(self.suffix), meant.removal.age);
        let was_there = |age, place: &str| {
            cx.repo
                .entries_at(age, place)
                .is_none_or(|files| !files.is_empty())
        };
        // A folder's guide means that folder's file, and not one that another folder had.
        let is_at_home = |place: &str| path::below(&cx.file.home, place).is_some();
        if !is_at_home(&meant.removal.path) && namesakes.iter().any(|place| is_at_home(place)) {
            return false;
        }
        if namesakes.len() > 1 || cx.standing(&self.mention.span, age) == Standing::Afterwards {
            return false;
        }
        let is_newer = |place: &&str| !was_there(cx.written(&self.mention.span), place);
        let was_alone = || meant.is_exact || namesakes.iter().all(is_newer);
        match cx.history.fate(&meant.removal) {
            Fate::Renamed(new) => !path::ends_with(&new, self.suffix) && was_alone(),
            // A namesake that came no sooner than the other went may well be its heir.
            Fate::Deleted => namesakes.iter().all(|place| was_there(age + 1, place)) && was_alone(),
            _ => false,
        }
    }

    /// Whether it is a bare name, and the file also gives the whole path of the one that bears it today.
    fn is_spelt_out_elsewhere(&self) -> bool {
        let is_named = matches!(self.mention.source, Source::Code | Source::Prose)
            && self.is_one_word()
            && !self.mention.text.starts_with("./");
        matches!(self.cx.tree.ending_in(self.suffix)[..], [only]
            if is_named && only != self.suffix && self.cx.document.content().contains(only))
    }

    /// Whether a nested file cut the path short from the left, so that it fits the new place too.
    fn is_still_short_for(&self, meant: &Meant) -> bool {
        let (cx, home) = (self.cx, &self.cx.file.home);
        let is_above = meant.base != *home && path::below(&meant.base, home).is_some();
        let (before, _) = cx.document.sentence(&self.mention.span);
        let is_in_passing = self.is_one_word() && before.contains(char::is_alphabetic);
        !meant.base.is_empty()
            && !self.mention.text.starts_with('.')
            && !matches!(
                self.mention.source,
                Source::Operand(_) | Source::Argument(_)
            )
            && (is_above || (meant.base == *home && is_in_passing))
            && matches!(cx.history.fate(&meant.removal), Fate::Renamed(new)
                if path::ends_with(&new, self.suffix) && path::below(&meant.base, &new).is_some())
    }

    /// The later the text was written, the plainer it must be that it meant this path.
    fn means(&self, meant: &Meant, has_namesake: bool) -> bool {
        let (cx, text, span) = (self.cx, self.mention.text, &self.mention.span);
        let is_own = !cx.file.may_describe_other_projects();
        let is_sample = matches!(self.mention.source, Source::Sample);
        if (text.ends_with('/') && !meant.removal.was_folder)
            || (is_sample && !is_own && !meant.is_exact)
        {
            return false;
        }
        let is_deliberate = is_own
            && matches!(
                self.mention.source,
                Source::Code | Source::Operand(_) | Source::Prose
            );
        let is_specific = !self.is_one_word() || !shape::is_common_name(self.suffix);
        // A short folder name such as `ui/` could be anywhere.
        let is_placed = meant.is_exact
            || !self.is_one_word()
            || shape::has_file_extension(text)
            || self.suffix.len() >= DISTINCTIVE_LENGTH;
        match cx.standing(span, meant.removal.age) {
            _ if has_namesake && self.is_one_word() && !is_specific && !text.contains('/') => false,
            Standing::Unchanged => {
                let is_renamed =
                    || !has_namesake && matches!(cx.history.fate(&meant.removal), Fate::Renamed(_));
                is_specific || is_deliberate || (meant.is_exact && (is_own || is_renamed()))
            }
            // Text that is newer than the removal is tied to that file by nothing but its name.
            Standing::Afterwards | Standing::Rewritten
                if !meant.is_exact
                    && self.is_one_word()
                    && (self.words() < 2 || self.has_others(meant)) =>
            {
                false
            }
            Standing::Afterwards => {
                let is_plain = shape::is_clearly_path(text) && !shape::is_placeholder(text);
                !has_namesake
                    && is_deliberate
                    && is_specific
                    && is_plain
                    && is_placed
                    && cx.excuse(span, Pattern::Path).is_none()
            }
            _ if has_namesake && self.is_one_word() => false,
            _ => is_placed && (is_specific || (meant.is_exact && is_deliberate)),
        }
    }

    pub(super) fn lost(&self, meant: Meant, has_namesake: bool) -> Claim {
        let (cx, document) = (self.cx, self.cx.document);
        if let Some(reason) = self.why_it_may_be_gone(&meant) {
            return self.claim(Verdict::NotAClaim(reason));
        }
        let binding = self.binding(&meant, has_namesake);
        if self.mention.text.starts_with('/')
            && !meant.base.is_empty()
            && meant.removal.was_folder
            && !self.mention.text.ends_with('/')
        {
            return self.claim(Verdict::NotAClaim(
                "it is a route, which may outlive its folder",
            ));
        }
        if let Some(heir) = self
            .heir(&meant)
            .filter(|_| has_namesake && binding != Binding::Exact)
        {
            return self.claim(lookup::exists(heir));
        }
        // Each plan or change has a `design.md` for a while.
        let is_one_of_many = self.is_one_word()
            && is_markdown(self.suffix)
            && !meant.is_exact
            && self.has_others(&meant);
        let age = meant.removal.age;
        let removed = RemovedPath::of(cx, meant.removal);
        if let Some(new) = &removed.successor
            && path::ends_with(new, self.suffix)
        {
            if self.is_test_filter() {
                return self.claim(lookup::exists(new));
            } else if binding == Binding::Sample && cx.file.may_describe_other_projects() {
                return self.claim(Verdict::NotAClaim("it stands in sample code"));
            }
        }
        if removed.successor.is_none() && is_one_of_many {
            return self.claim(Verdict::NotAClaim("it names a kind of file"));
        }
        if removed.successor.is_none() && self.is_in_product_folder() {
            return self.claim(Verdict::NotAClaim(PRODUCT_FOLDER));
        }
        if removed.successor.is_none()
            && cx.file.may_describe_other_projects()
            && self.is_generic(binding, has_namesake)
        {
            return self.claim(Verdict::NotAClaim("it may be a file of any project"));
        }
        let (text, home) = (self.mention.text, &cx.file.home);
        let respell = |new: &str| {
            if self.mention.setting == Setting::InSkillFolder {
                path::below(&meant.base, new)?;
            }
            // The file may have moved into a package together with the code that it names.
            let starts_alike = |rest: &str| rest.split('/').next() == text.split('/').next();
            let has_left_base = meant.base.is_empty() || path::below(&meant.base, new).is_none();
            let moved_along = has_left_base && path::below(home, new).is_some_and(starts_alike);
            removed_path::respell(cx, text, if moved_along { home } else { &meant.base }, new)
        };
        let is_relative =
            (removed.successor.as_deref()).is_some_and(|new| self.may_start_in_package(new, age));
        let binding = if is_relative {
            Binding::Relative
        } else {
            binding
        };
        let mut falsehood = removed.falsehood(binding, respell);
        // A command that runs in a package cannot reach what left it by a path from the root.
        let is_run = matches!(
            self.mention.source,
            Source::Operand(_) | Source::Argument(_)
        );
        let has_left = |new: &String| path::below(&meant.base, new).is_none();
        // Nor is it any longer one of the files that a folder's guide lists by name.
        let is_listed = self.is_one_word() && !meant.base.is_empty() && meant.base == cx.file.home;
        let is_out_of_reach = ((is_run && !text.starts_with("../")) || is_listed)
            && removed.successor.as_ref().is_some_and(has_left);
        if self.may_be_output() || is_out_of_reach {
            falsehood.withdraw_fix();
        }
        let mut claim = self.claim(falsehood);
        if removed.left_no_trace && meant.is_exact && !cx.file.may_describe_other_projects() {
            claim.removal = inventory::entry(document, &self.mention.span);
        }
        claim
    }

    /// Whether it moved whole into a package, and the file's writer has named that since. Any folder
    /// will do for a sentence that was recast meanwhile.
    fn may_start_in_package(&self, new: &str, age: usize) -> bool {
        let cx = self.cx;
        let Some(package) = new
            .strip_suffix(self.suffix)
            .and_then(|it| it.strip_suffix('/'))
        else {
            return false;
        };
        let names_it = |text: &str| {
            text.contains(&format!("{package}/")) || text.contains(&format!("cd {package}"))
        };
        let is_recast =
            || !self.is_one_word() && cx.standing(&self.mention.span, age) <= Standing::Recast;
        (!cx.facts.manifests_in(package).is_empty() || is_recast())
            && names_it(cx.document.content())
            && (cx.history.text_at(age + 1, cx.file.path())).is_none_or(|then| !names_it(&then))
    }

    /// Whether it is given to a test runner that takes any part of a path.
    fn is_test_filter(&self) -> bool {
        let (Source::Operand(call) | Source::Argument(call)) = self.mention.source else {
            return false;
        };
        let is_runner = |pair: &[&str]| {
            matches!(
                pair,
                ["jest" | "vitest", _] | ["bun" | "playwright", "test"]
            )
        };
        !self.mention.text.starts_with('.') && call.words.windows(2).any(is_runner)
    }

    /// What a bare name may as well mean: a namesake below the same folder, or any folder of that
    /// name if the text gave no place.
    fn heir(&self, meant: &Meant) -> Option<&str> {
        let folder = path::parent(&meant.removal.path);
        let is_near = |place: &&str| match meant.removal.was_folder {
            true => !meant.is_exact,
            false => !folder.is_empty() && path::below(folder, place).is_some(),
        };
        let namesakes = self.cx.tree.ending_in(self.suffix).into_iter();
        namesakes.filter(|_| self.is_one_word()).find(is_near)
    }

    fn why_it_may_be_gone(&self, meant: &Meant) -> Option<&'static str> {
        let removal = &meant.removal;
        if OWNER_DEFAULTS.contains(&self.mention.text) {
            Some("the owner's .github repository may supply it")
        } else if lookup::is_supplied_locally(self.cx, &removal.path)
            && !self.has_moved_whole(meant)
        {
            Some(lookup::SUPPLIED_LOCALLY)
        } else {
            removed_path::is_scratch(self.cx, removal).then_some(removed_path::SCRATCH)
        }
    }
}
