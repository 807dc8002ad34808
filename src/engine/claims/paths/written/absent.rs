//! A written path that history never had.

use super::{Anchoring, Lookup, PRODUCT_FOLDER, PathCheck};
use crate::engine::claims::Verdict;
use crate::engine::claims::paths::lookup::{self, NearMiss, Reading};
use crate::engine::claims::paths::mentions::{Setting, Source};
use crate::engine::claims::paths::{removed_path, shape, skills};
use crate::engine::finding::Pattern;
use crate::engine::grading::{Cue, Falsehood};
use crate::engine::known::files;
use crate::engine::path;

/// Variants of one command stand within so many lines.
const NEAR_LINES: usize = 3;

impl PathCheck<'_> {
    pub(super) fn never_there(&self) -> Lookup {
        let (cx, text) = (self.cx, self.mention.text);
        let Some(best) = self
            .readings
            .iter()
            .rev()
            .max_by_key(|reading| self.depth(reading))
        else {
            return self.settled(Verdict::NotAClaim("it lies outside the repository"));
        };
        if let Some(reason) = self.why_no_claim(best) {
            return self.settled(Verdict::NotAClaim(reason));
        }
        let evidence = lookup::absence_evidence(cx, &best.path);
        let unproven = lookup::unproven(&evidence);
        if !self.must_be_there() {
            return self.settled(unproven);
        }
        if let Some(verdict) = self.missing_resource().or_else(|| self.typo()) {
            return self.settled(verdict);
        }
        let Some(anchoring) = self.anchoring(best) else {
            return self.settled(unproven);
        };
        let namesake = lookup::only_namesake(cx, &best.path);
        if namesake.is_none() && self.may_be_elsewhere(best) {
            return self.settled(unproven);
        }
        let proven = match namesake {
            Some(real) => Falsehood::absent(format!(
                "{evidence}; the only {} is {real}",
                path::file_name(real)
            ))
            .fixed(removed_path::respell(cx, text, &best.base, real)),
            None if self.is_one_word() => Falsehood::absent(format!("no folder has {text}")),
            None => Falsehood::absent(evidence),
        };
        let proven = Verdict::from(proven);
        let is_misplaced_file = namesake.is_some() && shape::has_file_extension(text);

        if anchoring > Anchoring::Name
            && (is_misplaced_file || self.is_located() || self.is_gap_in_folder(best))
        {
            return self.settled(proven);
        }
        Lookup::Missing {
            claim: self.claim(unproven),
            anchoring,
            proven,
        }
    }

    /// A file of the skill's own that is not there.
    fn missing_resource(&self) -> Option<Verdict> {
        let (cx, text) = (self.cx, self.mention.text);
        let place = skills::resource(cx, text, self.mention.setting == Setting::InSkillFolder)?;
        if self.is_placed_or_past() {
            return None;
        }
        let write = |real: &str| removed_path::respell(cx, text, skills::folder(cx)?, real);
        let similar = lookup::near_miss(cx, &place);
        let similar =
            similar.and_then(|(NearMiss::Spelling(real) | NearMiss::Similar(real))| write(&real));
        let mut falsehood =
            Falsehood::absent(lookup::absence_evidence(cx, &place)).guessing(similar);
        falsehood.subject = Some(place);
        Some(falsehood.into())
    }

    /// Whether it may be an address on a server, a file of the project that a template makes, or
    /// one of another time.
    fn may_be_elsewhere(&self, best: &Reading) -> bool {
        let is_address = self.mention.text.starts_with('/') && self.depth(best) < 2;
        let is_template = shape::name_words(&self.cx.file.home).any(|word| word == "template");
        is_address
            || is_template
            || self.is_placed_or_past()
            || self.may_be_empty_folder()
            || self.shows_syntax()
    }

    /// Git keeps no empty folder, so one that a sentence names in passing may be there at run time.
    fn may_be_empty_folder(&self) -> bool {
        self.is_in_sentence()
            && !shape::has_file_extension(self.mention.text)
            && (!self.is_located() || self.cx.wording(&self.mention.span).says(Cue::Placing))
    }

    /// How to run one test is mostly shown with a made-up file of a short name.
    fn shows_syntax(&self) -> bool {
        let (document, span) = (self.cx.document, &self.mention.span);
        let line = document.line_index(span.start);
        let near = document
            .lines
            .iter()
            .skip(line.saturating_sub(NEAR_LINES))
            .take(2 * NEAR_LINES + 1);
        let picking = format!("{}::", self.mention.text);
        matches!(self.mention.source, Source::Operand(_))
            && !shape::is_title(files::stem(self.suffix))
            && near
                .map(|it| document.line_text(it))
                .any(|it| it.contains(&picking))
    }

    /// Whether the sentence says where something is to go, or may tell of the past.
    fn is_placed_or_past(&self) -> bool {
        let wording = self.cx.wording(&self.mention.span);
        // "Add a method to the client (`src/client.go`)" takes the file for granted.
        let (before, _) = self.cx.document.sentence(&self.mention.span);
        !matches!(self.mention.source, Source::Operand(_))
            && !before.trim_end_matches('`').ends_with(['(', '（'])
            && (wording.says(Cue::Placing) || wording.says(Cue::Past))
            && !wording.says(Cue::Pointing)
    }

    /// The leading folders of the text that exist.
    fn real_start<'a>(&self, reading: &'a Reading) -> &'a str {
        path::below(&reading.base, lookup::real_part(self.cx, &reading.path)).unwrap_or_default()
    }

    fn depth(&self, reading: &Reading) -> usize {
        self.real_start(reading).split_terminator('/').count()
    }

    fn why_no_claim(&self, best: &Reading) -> Option<&'static str> {
        let (text, source) = (self.mention.text, self.mention.source);
        let (is_tied, has_extension) = (self.depth(best) > 0, shape::has_file_extension(text));
        let is_path = match text.starts_with('/') {
            true => has_extension || (is_tied && shape::is_clearly_path(text)),
            false => {
                shape::is_clearly_path(text)
                    || (is_tied && matches!(source, Source::Code | Source::Operand(_)))
            }
        };
        match source {
            _ if !is_path => Some("it is a route, a package, a branch or plain words"),
            _ if self.is_in_product_folder() => Some(PRODUCT_FOLDER),
            Source::Sample => Some("it stands in sample code"),
            _ if self.is_beside_its_folder() => Some("its line gives a folder in its place"),
            _ if self.is_exported(best) => Some("it is a subpath that a package exports"),
            _ if self.is_asked_about() => Some("it stands in a question"),
            _ if shape::is_shorthand(text)
                || (is_tied
                    && !text.ends_with('/')
                    && lookup::starts_a_name(self.cx, &best.path)) =>
            {
                Some(lookup::SHORTHAND)
            }
            Source::Prose if !is_tied && (self.is_one_word() || !has_extension) => {
                Some("it is a name in prose, tied to no folder here")
            }
            _ if shape::is_placeholder(
                text.strip_prefix(self.real_start(best)).unwrap_or(text),
            ) =>
            {
                Some("it is a made-up name")
            }
            _ => self.cx.excuse(&self.mention.span, Pattern::Path),
        }
    }

    /// As in "`types/api.ts` or `types/api/`", and in "not `docs/design.md` but `docs/design/`".
    fn is_beside_its_folder(&self) -> bool {
        let (document, span) = (self.cx.document, &self.mention.span);
        let folder = format!("{}/", files::stem(self.suffix));
        let line = &document.line_at(span.start).span;
        let later = document.code_spans_in(&(span.end..line.end.max(span.end)));
        shape::has_file_extension(self.suffix)
            && (later.iter().take(2)).any(|code| document.slice(code).ends_with(&folder))
    }

    /// As `packages/core/schemas`, where that package's manifest has `"./schemas"`.
    fn is_exported(&self, best: &Reading) -> bool {
        let package = lookup::real_part(self.cx, &best.path);
        let exports = || {
            let manifest = self.cx.facts.text(&path::join(package, "package.json")?)?;
            Some(manifest.contains(&format!("\"./{}\":", path::below(package, &best.path)?)))
        };
        exports().unwrap_or_default()
    }

    fn is_asked_about(&self) -> bool {
        let (document, span) = (self.cx.document, &self.mention.span);
        let rest = document.slice(&(span.end..document.line_at(span.end).span.end));
        let end = rest.chars().find(|c| ".。?？|".contains(*c));
        matches!(self.mention.source, Source::Code) && matches!(end, Some('?' | '？'))
    }

    /// A command may make its other arguments, and may run in a folder that is not known.
    fn must_be_there(&self) -> bool {
        match self.mention.source {
            Source::Argument(_) => false,
            Source::Operand(invocation) => !self.cx.working_folders(invocation).is_empty(),
            _ => true,
        }
    }

    /// The verdict on a near miss of a real path.
    fn typo(&self) -> Option<Verdict> {
        let (cx, text) = (self.cx, self.mention.text);
        let mut readings = self.readings.iter();
        let (reading, miss) =
            readings.find_map(|reading| Some((reading, lookup::near_miss(cx, &reading.path)?)))?;
        // TypeScript imports name the `.js` that a `.ts` file compiles to.
        let line = cx.document.line_at(self.mention.span.start);
        let is_import = ((text.starts_with('.') && text.contains("./"))
            || cx
                .document
                .line_text(line)
                .to_lowercase()
                .contains("import"))
            && text.ends_with(".js")
            && !matches!(self.mention.source, Source::Operand(_));
        // `OrderItems/` is the namespace whose folder is `order_items/`.
        let is_namespace = |real: &str| {
            self.is_one_word()
                && text.starts_with(char::is_uppercase)
                && cx.tree.is_folder(real)
                && shape::name_words(text).eq(shape::name_words(path::file_name(real)))
        };
        let is_telling = match &miss {
            NearMiss::Spelling(real) | NearMiss::Similar(real) if is_namespace(real) => {
                return Some(lookup::exists(real));
            }
            NearMiss::Spelling(real) if is_import => return Some(lookup::exists(real)),
            NearMiss::Spelling(_) => !self.is_one_word() || !shape::is_common_name(text),
            NearMiss::Similar(_) => !self.is_one_word() || text.ends_with('/'),
        };
        let write = |real: &str| removed_path::respell(cx, text, &reading.base, real);
        is_telling.then(|| miss.falsehood(cx, &reading.path, write).into())
    }

    /// Whether its folder is real and holds others of its kind, so that the tree supplies the siblings.
    /// A data file is left out, since programs write those as they run.
    fn is_gap_in_folder(&self, best: &Reading) -> bool {
        let (text, tree) = (self.mention.text, self.cx.tree);
        let wording = self.cx.wording(&self.mention.span);
        let is_state = matches!(
            path::extension(text),
            Some("json" | "jsonl" | "csv" | "txt" | "lock")
        );
        let is_definite = match self.mention.source {
            // "How to run a single test" is often shown with a made-up name.
            Source::Operand(_) if wording.says(Cue::Picking) => false,
            Source::Operand(invocation) if invocation.words[0] == "go" => {
                return self.depth(best) > 0 && !matches!(path::file_name(text), "package" | "pkg");
            }
            _ => shape::has_file_extension(text) && !is_state && !wording.says(Cue::Placing),
        };
        let mut siblings = tree.each_child(path::parent(&best.path));
        let is_of_its_kind = |name| path::extension(name) == path::extension(&best.path);
        is_definite && siblings.any(|sibling| is_of_its_kind(sibling.name))
    }

    fn anchoring(&self, best: &Reading) -> Option<Anchoring> {
        let text = self.mention.text;
        let source = match self.mention.source {
            Source::Prose if self.is_set_off() && !self.is_one_word() => Source::Code,
            source => source,
        };
        match (source, self.depth(best)) {
            _ if shape::is_member_of_package(text) => None,
            (Source::Code, 0 | 1) if shape::starts_in_source_folder(text) && self.is_located() => {
                Some(Anchoring::Folder)
            }
            (Source::Operand(_), 0) if text.starts_with("./") && text.ends_with(".sh") => {
                Some(Anchoring::Deep)
            }
            (Source::Code, 0) if self.is_one_word() && shape::has_file_extension(text) => {
                Some(Anchoring::Name)
            }
            // Methods such as `tools/call` often start with the name of a folder.
            (Source::Code, 1) if shape::is_clearly_path(text) => Some(Anchoring::Folder),
            (Source::Code, 2..) | (Source::Operand(_), 1..) => Some(Anchoring::Deep),
            _ => None,
        }
    }
}
