//! Verifies the paths that stand in prose, inline code and commands.

mod absent;
mod binding;
mod neighbours;
mod removed;

use super::lookup::{self, Reading};
use super::mentions::{Mention, Setting, Source};
use super::{EXISTS, shape, skills, wildcards};
use crate::engine::claims::names::mentions::METHODS;
use crate::engine::claims::{Claim, FileContext, Verdict};
use crate::engine::discovery::classify;
use crate::engine::document::Zone;
use crate::engine::finding::Pattern;
use crate::engine::grading::{Binding, Cue, Falsehood};
use crate::engine::path;
use crate::engine::text::is_one_of;

const PRODUCT_FOLDER: &str = "it is where this product looks in its users' projects";
/// So many code spans of a line are compared with a path.
const MAX_SPANS: usize = 24;

/// How firmly a missing path is tied to this repository.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Anchoring {
    /// Only a name: it takes real entries on both sides to tie it here.
    Name,
    /// It starts in a real folder.
    Folder,
    /// Two real folders deep, or run by a command.
    Deep,
}

enum Lookup {
    Settled(Claim),
    /// Never there, as far as history goes. Its neighbours decide whether that proves anything.
    Missing {
        claim: Claim,
        anchoring: Anchoring,
        proven: Verdict,
    },
}

impl Lookup {
    fn with_backslashes(mut self) -> Self {
        let (Self::Settled(Claim { verdict, .. })
        | Self::Missing {
            proven: verdict, ..
        }) = &mut self;
        if let Verdict::False(falsehood) = verdict {
            for new in falsehood.fix.iter_mut().chain(&mut falsehood.guesses) {
                *new = new.replace('/', "\\");
            }
        }
        self
    }
}

struct PathCheck<'a> {
    cx: &'a FileContext<'a>,
    mention: &'a Mention<'a>,
    bases: Vec<String>,
    readings: Vec<Reading>,
    /// The path without its outer slashes and leading dots.
    suffix: &'a str,
}

/// `stated_bases` are the folders that the file says all of its paths start from.
pub(crate) fn check(cx: &FileContext, mentions: &[Mention], stated_bases: &[String]) -> Vec<Claim> {
    let outcomes = mentions
        .iter()
        .map(|mention| match shape::from_windows(mention.text) {
            Some(plain) => {
                let mention = Mention {
                    text: &plain,
                    span: mention.span.clone(),
                    ..*mention
                };
                judge(cx, &mention, stated_bases).with_backslashes()
            }
            None => judge(cx, mention, stated_bases),
        });
    neighbours::settle(cx.document, outcomes.collect())
}

fn judge(cx: &FileContext, mention: &Mention, stated_bases: &[String]) -> Lookup {
    let text = mention.text;
    let mut bases = match mention.source {
        Source::Operand(invocation) | Source::Argument(invocation) => {
            cx.working_folders(invocation)
        }
        _ => Vec::new(),
    };
    bases.extend(cx.own_folders());
    if mention.setting == Setting::InSkillFolder {
        bases = skills::folder(cx).into_iter().map(str::to_owned).collect();
    }
    let suffix = text
        .trim_start_matches("../")
        .trim_start_matches("./")
        .trim_matches('/');
    let mut judge = PathCheck {
        cx,
        mention,
        readings: lookup::readings(&bases, text),
        bases,
        suffix,
    };
    let is_slash_command =
        text.starts_with('/') && judge.is_one_word() && !shape::is_clearly_path(text);
    if is_slash_command || suffix.is_empty() {
        return judge.settled(Verdict::NotAClaim("it is a route or a command"));
    }
    if let Some(claim) = judge.found() {
        return Lookup::Settled(claim);
    }
    if let Some(reason) = judge.lookalike() {
        return judge.settled(Verdict::NotAClaim(reason));
    }
    judge.bases.extend(cx.named_folders(mention.span.start));
    judge.bases.extend_from_slice(stated_bases);
    judge.readings = lookup::readings(&judge.bases, text);
    judge
        .found()
        .map_or_else(|| judge.not_found(), Lookup::Settled)
}

impl PathCheck<'_> {
    fn claim(&self, verdict: impl Into<Verdict>) -> Claim {
        Claim::new(self.mention.span.clone(), Pattern::Path, EXISTS, verdict)
    }

    fn settled(&self, verdict: Verdict) -> Lookup {
        Lookup::Settled(self.claim(verdict))
    }

    fn found(&self) -> Option<Claim> {
        let cx = self.cx;
        let (place, verdict) = self
            .readings
            .iter()
            .find_map(|reading| Some((&reading.path, lookup::presence(cx, &reading.path)?)))?;
        Some(
            self.missing_member(place)
                .or_else(|| self.empty_location(place))
                .unwrap_or_else(|| self.claim(verdict)),
        )
    }

    fn lookalike(&self) -> Option<&'static str> {
        let text = self.mention.text;
        let is_word = !text.contains('/')
            && !shape::is_clearly_path(text)
            && !matches!(self.mention.source, Source::Operand(_));
        // A command that copies `.env.example` needs it, whereas `.env` may never be committed.
        let is_model = matches!(path::extension(text), Some("example" | "sample"));
        let is_dot_file =
            text.starts_with('.') && (is_model || matches!(self.mention.source, Source::Code));
        shape::lookalike(text).or(match self.mention.source {
            Source::Product => Some("the command makes, installs or removes it"),
            Source::Operand(invocation) | Source::Argument(invocation) if invocation.elsewhere => {
                Some("the command runs in another project")
            }
            _ if is_word && !is_dot_file => Some("it is a word with a dot in it"),
            _ if self.follows_method() => Some("it is a route"),
            _ if self.is_own_title() => Some("it is the title of this file"),
            _ => None,
        })
    }

    /// As in `POST /api/orders`.
    fn follows_method(&self) -> bool {
        let (before, _) = self.cx.document.sentence(&self.mention.span);
        let word = before
            .trim_end_matches([' ', '`'])
            .rsplit([' ', '`'])
            .next();
        self.mention.text.starts_with('/') && word.is_some_and(|it| is_one_of(it, METHODS))
    }

    /// A file keeps the title "# AGENTS.md" when it is renamed or copied for another tool.
    fn is_own_title(&self) -> bool {
        let document = self.cx.document;
        let line = document.line_at(self.mention.span.start);
        line.zone == Zone::Heading
            && document.slice(&(line.span.start..self.mention.span.start)) == "# "
            && self.is_one_word()
            && classify(self.suffix).is_some()
    }

    /// `file.py::test_name`, where the file has lost that name.
    fn missing_member(&self, file: &str) -> Option<Claim> {
        let member = self
            .mention
            .member
            .filter(|member| !shape::is_placeholder(member))
            .filter(|_| !matches!(self.mention.source, Source::Sample))?;
        let span = self.cx.document.span_of(member);
        let text = self.cx.repo.text(file).ok()?;
        // How to run one test is often shown with a made-up name.
        let was_there = || {
            let then = self.cx.source.text(self.cx.written(&span), file);
            then.is_some_and(|then| then.contains(member))
        };
        let lacks_it = !text.as_str().contains(member) && was_there();
        let absent = Falsehood::absent(format!("{file} has no {member}"));
        (lacks_it && self.cx.excuse(&span, Pattern::Path).is_none())
            .then(|| Claim::new(span, Pattern::Path, "is in the file", absent))
    }

    /// "The handlers live in `x/`", where `x/` holds only a marker.
    fn empty_location(&self, folder: &str) -> Option<Claim> {
        let cx = self.cx;
        let [only] = cx.tree.under(folder) else {
            return None;
        };
        let is_empty = matches!(path::file_name(&only.path), ".gitkeep" | ".keep")
            && !cx.gitignores.covers(&format!("{folder}/any"));
        let is_claimed_full = is_empty
            && self.is_located()
            && !cx.wording(&self.mention.span).says(Cue::Placing)
            && self.cx.excuse(&self.mention.span, Pattern::Path).is_none();
        let verdict = Falsehood::absent(format!("{folder}/ is empty"));
        is_claimed_full.then(|| Claim {
            check: "holds files",
            ..self.claim(verdict)
        })
    }

    /// Whether the sentence says that something lives there.
    fn is_located(&self) -> bool {
        matches!(self.mention.source, Source::Code)
            && self.cx.wording(&self.mention.span).says(Cue::Location)
    }

    fn not_found(&self) -> Lookup {
        let (cx, text) = (self.cx, self.mention.text);
        if text.contains(['*', '?', '{']) {
            let mut verdict = wildcards::in_text(self.cx, self.mention, &self.bases);
            if let (Verdict::False(falsehood), Source::Sample) = (&mut verdict, self.mention.source)
            {
                falsehood.binding = Binding::Sample;
            }
            return self.settled(verdict);
        }
        let mut shortened = self.readings.iter().filter(|_| !text.ends_with('/'));
        if let Some(file) = shortened.find_map(|reading| lookup::with_extension(cx, &reading.path))
        {
            return self.settled(lookup::exists(file));
        }
        if self.is_one_of_its_spellings() {
            return self.settled(Verdict::NotAClaim(
                "its line lists names that such a file may have",
            ));
        }
        let namesake = (!self.is_anchored()).then(|| self.by_suffix()).flatten();
        let removed = self.removed_path(namesake.is_some());
        let is_local = |reading: &Reading| lookup::is_supplied_locally(cx, &reading.path);
        let has_namesake = namesake.is_some();
        match (removed, namesake) {
            (None, Some(place)) => self.settled(lookup::exists(&place)),
            (Some(meant), _) if self.has_moved_whole(&meant) => {
                Lookup::Settled(self.lost(meant, has_namesake))
            }
            _ if self.readings.iter().any(is_local) => {
                self.settled(Verdict::NotAClaim(lookup::SUPPLIED_LOCALLY))
            }
            (Some(meant), _) => Lookup::Settled(self.lost(meant, has_namesake)),
            (None, None) => self.never_there(),
        }
    }

    /// A tool called `till` reads `.till/` in its users' projects, whether or not it has one itself.
    fn is_in_product_folder(&self) -> bool {
        let cx = self.cx;
        let Some((folder, _)) = self
            .suffix
            .strip_prefix('.')
            .and_then(|rest| rest.split_once('/'))
        else {
            return false;
        };
        let packages = cx.facts.packages_in("");
        let names = packages
            .iter()
            .filter_map(|package| package.name.as_deref());
        names
            .chain([cx.repo.name()])
            .any(|name| path::file_name(name).eq_ignore_ascii_case(folder))
    }

    /// Whether it stands out from the prose as a path in backticks does.
    fn is_set_off(&self) -> bool {
        matches!(self.mention.setting, Setting::Bold | Setting::Entry)
            && shape::is_clearly_path(self.mention.text)
    }

    /// Whether words come before it on its line, so that it is no entry of an inventory.
    fn is_in_sentence(&self) -> bool {
        let (document, span) = (self.cx.document, &self.mention.span);
        let lead = document.slice(&(document.line_at(span.start).span.start..span.start));
        matches!(self.mention.source, Source::Code | Source::Prose)
            && lead.contains(char::is_alphabetic)
    }

    /// As in "`tool.yml` or `tool.yaml`": a program looks for each of them.
    fn is_one_of_its_spellings(&self) -> bool {
        let (document, text) = (self.cx.document, self.mention.text);
        let on_line = document.code_spans_in(&document.line_at(self.mention.span.start).span);
        let is_variant = |other: &str| {
            other != text
                && path::without_extension(other) == path::without_extension(text)
                && shape::related_extensions(text).any(|end| path::extension(other) == Some(end))
        };
        let mut others = on_line.iter().take(MAX_SPANS).map(|it| document.slice(it));
        self.is_one_word() && others.any(is_variant)
    }

    fn is_one_word(&self) -> bool {
        !self.suffix.contains('/')
    }

    /// Whether the text says where it starts.
    fn is_anchored(&self) -> bool {
        let text = self.mention.text;
        text.starts_with('/') || (text.starts_with("../") && !self.readings.is_empty())
    }

    /// People shorten a path from the left, or start it with the repository's name.
    fn by_suffix(&self) -> Option<String> {
        let cx = self.cx;
        let places = cx.tree.ending_in(self.suffix);
        let nearest = places
            .iter()
            .find(|place| path::below(&self.cx.file.home, place).is_some())
            .or(places.first());
        let own_name = path::file_name(cx.repo.name());
        nearest.map(|place| (*place).to_owned()).or_else(|| {
            path::below(own_name, self.suffix)
                .filter(|rest| cx.repo.exists(rest))
                .map(str::to_owned)
        })
    }
}
