//! How firmly a written path was tied to the one that history has removed.

use super::PathCheck;
use super::removed::{MAX_NAMESAKES, Meant};
use crate::engine::claims::paths::mentions::{Setting, Source};
use crate::engine::claims::paths::{lookup, shape};
use crate::engine::document::shell::Invocation;
use crate::engine::grading::{self, Binding, Cue, Words};
use crate::engine::history::{Fate, Removal};
use crate::engine::known::files;
use crate::engine::path;
use crate::engine::text::is_one_of;

/// After so many words of its sentence, a name is no entry and has no mere label.
const RUNNING_PROSE: usize = 4;

impl PathCheck<'_> {
    /// Whether it is a bare name in running prose, which neither places anything nor sends the reader there.
    fn is_named_in_passing(&self) -> bool {
        let (before, _) = self.cx.document.sentence(&self.mention.span);
        let outside_code = before.split('`').step_by(2);
        let words: usize = outside_code.map(|text| Words::of(text).len()).sum();
        self.is_one_word() && words >= RUNNING_PROSE && self.is_only_mentioned()
    }

    fn is_only_mentioned(&self) -> bool {
        let wording = self.cx.wording(&self.mention.span);
        self.is_in_sentence() && !wording.says(Cue::Location) && !wording.says(Cue::Pointing)
    }

    /// How many words its name has.
    pub(super) fn words(&self) -> usize {
        shape::name_words(files::stem(self.suffix)).count()
    }

    /// Whether history has other paths that end the same way.
    pub(super) fn has_others(&self, meant: &Meant) -> bool {
        let history = &self.cx.history;
        // One file that was moved about under the same name is still one file.
        let is_other = |other: &Removal| {
            let kept_name = matches!(history.fate(other), Fate::Renamed(new) if path::ends_with(&new, self.suffix));
            other.path != meant.removal.path && !kept_name && !self.led_to(other, &meant.removal)
        };
        let others = history.removals_ending_in(self.suffix);
        others.len() > MAX_NAMESAKES || others.iter().any(is_other)
    }

    /// Whether it is a folder that went into another one, and is still tracked there. Projects then
    /// ignore the old place, to keep stray files out.
    pub(super) fn has_moved_whole(&self, meant: &Meant) -> bool {
        let (cx, old) = (self.cx, &meant.removal);
        old.was_folder
            && !self.is_one_word()
            && matches!(cx.history.fate(old), Fate::Renamed(new)
                if path::ends_with(&new, &old.path) && !lookup::is_supplied_locally(cx, &new))
    }

    /// How surely the text was about the removed path, and about no other.
    pub(super) fn binding(&self, meant: &Meant, has_namesake: bool) -> Binding {
        let (cx, text, words) = (self.cx, self.mention.text, self.words());
        let is_rare = !shape::is_common_name(self.suffix);
        let is_particular = !self.is_one_word()
            || words > 1
            || (is_rare && files::is_source(self.suffix))
            || (is_rare && meant.is_exact && shape::has_file_extension(text));
        let is_deleted = || !matches!(cx.history.fate(&meant.removal), Fate::Renamed(_));
        let is_passing = || self.may_come_and_go() && is_deleted();
        match self.mention.source {
            Source::Sample => Binding::Sample,
            // `./shop` is as often a program that a build makes, and that was once committed by mistake.
            _ if self.is_one_word()
                && !meant.removal.was_folder
                && !shape::is_clearly_path(self.suffix)
                && !self.suffix.starts_with('.') =>
            {
                Binding::Loose
            }
            // A block of plain text, such as a sample of a commit message, is read as commands too.
            Source::Argument(call)
                if call.in_fence
                    && !call.words[0]
                        .starts_with(|c: char| c.is_ascii_lowercase() || "./$".contains(c)) =>
            {
                Binding::Sample
            }
            Source::Argument(call) if is_one_of(call.words[0], "import from require") => {
                Binding::Sample
            }
            Source::Operand(_) | Source::Argument(_) if is_deleted() && self.is_sample_input() => {
                Binding::Sample
            }
            Source::Prose if !shape::is_clearly_path(text) => Binding::Loose,
            Source::Prose if self.is_one_word() && !meant.is_exact => Binding::Loose,
            _ if self.may_be_output() => Binding::Sample,
            _ if self.mention.setting == Setting::InSkillFolder
                || lookup::is_supplied_locally(cx, &meant.removal.path) =>
            {
                Binding::Untried
            }
            _ if has_namesake && cx.file.may_describe_other_projects() => Binding::Loose,
            _ if has_namesake && self.may_start_deeper(meant) => Binding::Loose,
            _ if meant.is_exact && (!self.is_one_word() || text.starts_with("./")) => {
                Binding::Exact
            }
            Source::Operand(_) if meant.is_exact => Binding::Exact,
            // A command that did not reach its script may have been broken before that went.
            Source::Operand(_) if self.is_one_word() && is_deleted() => Binding::Loose,
            _ if cx.file.may_describe_other_projects()
                && !shape::is_title(files::stem(self.suffix)) =>
            {
                Binding::Loose
            }
            Source::Prose | Source::Argument(_) if !is_particular => Binding::Loose,
            // A nested file need not mean the root's file of that name.
            _ if self.is_one_word()
                && meant.base.is_empty()
                && !cx.file.home.is_empty()
                && is_deleted() =>
            {
                Binding::Loose
            }
            // It was put away once, and the text did not follow it there.
            _ if !meant.is_exact
                && !self.is_one_word()
                && grading::is_put_away(self.suffix, &meant.removal.path) =>
            {
                Binding::Loose
            }
            // Tests follow the layout of the source, and may keep a folder that it has lost.
            _ if !meant.is_exact
                && meant.removal.was_folder
                && meant.base.split('/').any(files::is_test_folder) =>
            {
                Binding::Loose
            }
            // Deep in a sentence, a short name is as often a convention that one thing followed.
            _ if (!meant.is_exact || meant.removal.was_folder)
                && !has_namesake
                && !self.has_others(meant)
                && self.is_named_in_passing()
                && cx.history.fate(&meant.removal) == Fate::Deleted =>
            {
                Binding::Loose
            }
            _ if meant.is_exact && !has_namesake && !is_passing() => Binding::Unique,
            _ if has_namesake || self.has_others(meant) => Binding::Kind,
            // A folder's name alone shows a habit of naming as often as one folder.
            _ if self.is_one_word() && meant.removal.was_folder && is_deleted() => Binding::Loose,
            _ if is_particular && !is_passing() => Binding::Unique,
            _ => Binding::Loose,
        }
    }

    /// A sentence names a marker or a note by what it is called whenever it is there,
    /// unless it sends the reader to it.
    fn may_come_and_go(&self) -> bool {
        let is_marker = self.suffix.starts_with('.') && path::extension(self.suffix).is_none();
        (is_marker || shape::is_kind_of_document(self.suffix)) && self.is_only_mentioned()
    }

    /// Whether only a heading or a lead-in suggested its folder, and that still has such a path further down.
    fn may_start_deeper(&self, meant: &Meant) -> bool {
        let mut namesakes = self.cx.tree.ending_in(self.suffix).into_iter();
        matches!(self.mention.source, Source::Code | Source::Prose)
            && !self.cx.own_folders().contains(&meant.base)
            && namesakes.any(|place| path::below(&meant.base, place).is_some())
    }

    /// Whether it stands for any input: a framework's sample, the file of a made-up test, an argument
    /// beside a blank to fill in, or what one of the project's scripts is fed.
    fn is_sample_input(&self) -> bool {
        let mut words = shape::name_words(path::file_name(self.suffix));
        let is_script = |word: &&str| word.starts_with("./") || files::is_code(word);
        let is_fed = |call: &Invocation| {
            let is_before =
                |word: &&&str| self.cx.document.span_of(word).end < self.mention.span.start;
            call.words.iter().take_while(is_before).any(is_script)
        };
        let is_made_up = |test: &str| {
            shape::is_placeholder(test)
                || (shape::name_words(test).last()).is_some_and(|word| word.len() == 1)
        };
        let is_form = |call: &Invocation| {
            let is_blank = |word: &&str| {
                (word.contains('<') && word.contains('>'))
                    || (word.ends_with("_name") && shape::is_placeholder(word))
            };
            call.words.iter().any(is_blank)
        };
        words.next().is_some_and(|first| first == "example")
            || matches!(self.mention.source, Source::Argument(call) if is_form(call))
            || self.mention.member.is_some_and(is_made_up)
            || matches!(self.mention.source, Source::Argument(call) if is_fed(call))
    }

    /// A skill or a command shows the answer that it wants as plain lines or in quotes, with any
    /// file's name in them.
    pub(super) fn may_be_output(&self) -> bool {
        let document = self.cx.document;
        let line = document.line_text(document.line_at(self.mention.span.start));
        let body = line.trim_start_matches([' ', '-', '*', '>']).trim_end();
        let is_quoted = body.starts_with(['"', '“']) && body.ends_with(['"', '”']);
        let is_quoted = is_quoted && matches!(self.mention.source, Source::Code | Source::Prose);
        (self.mention.setting == Setting::Entry || is_quoted)
            && self.cx.file.may_describe_other_projects()
    }

    /// Whether any project may have such a path, so that a skill need not have meant this one's.
    pub(super) fn is_generic(&self, binding: Binding, has_namesake: bool) -> bool {
        let is_common = shape::is_common_name(path::file_name(self.suffix))
            || shape::starts_in_source_folder(self.mention.text) && self.is_one_word()
            || self.suffix.split(['.', '-']).any(|part| part == "lock");
        match binding {
            Binding::Sample => !self.may_be_output(),
            _ => is_common && (has_namesake || self.is_one_word()),
        }
    }

    /// Whether `later` arrived in the step that removed `earlier`.
    fn led_to(&self, earlier: &Removal, later: &Removal) -> bool {
        let is_there = |age| {
            self.cx
                .repo
                .entries_at(age, &later.path)
                .is_some_and(|files| !files.is_empty())
        };
        is_there(earlier.age) && !is_there(earlier.age + 1)
    }
}
