//! Verifies the paths that stand in prose, inline code and commands.

use super::lookup::{self, NearMiss, Reading};
use super::loss::{self, Loss, Written};
use super::mentions::{Mention, Source};
use super::{EXISTS, inventory, shape, wildcards};
use crate::engine::claims::{Claim, Scope, Verdict, wording};
use crate::engine::discovery::is_foreign_folder;
use crate::engine::finding::{Pattern, Proof};
use crate::engine::history::Removal;
use crate::engine::path;

const LOCATION_PHRASES: &str = "live in|lives in|live at|lives at|live under|lives under|located in|located at|located under|found in|found at|found under|defined in|under";

/// GitHub shows an owner's copy of these in each repository that has none of its own.
const OWNER_DEFAULTS: [&str; 3] = ["SECURITY.md", "CODE_OF_CONDUCT.md", "SUPPORT.md"];
const MAX_NAMESAKES: usize = 4;
const DISTINCTIVE_LENGTH: usize = 10;

/// How firmly a missing path is tied to this repository.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Footing {
    /// Only a name: it takes real entries on both sides to tie it here.
    Name,
    /// It starts in a real folder.
    Folder,
    /// Two real folders deep, or run by a command.
    Deep,
}

pub enum Outcome {
    Settled(Claim),
    /// Never there, as far as history goes. Its neighbours decide whether that proves anything.
    Missing {
        claim: Claim,
        footing: Footing,
        proven: Verdict,
    },
}

pub struct Judge<'a> {
    scope: &'a Scope<'a>,
    mention: &'a Mention<'a>,
    bases: Vec<String>,
    readings: Vec<Reading>,
    /// The path without its outer slashes and leading dots.
    suffix: &'a str,
}

pub fn judge(scope: &Scope, mention: &Mention, stated_bases: &[String]) -> Outcome {
    let text = mention.text;
    let mut bases = match mention.source {
        Source::Operand(invocation) | Source::Argument(invocation) => {
            scope.working_folders(invocation)
        }
        _ => Vec::new(),
    };
    bases.extend(scope.own_folders());
    let suffix = text
        .trim_start_matches("../")
        .trim_start_matches("./")
        .trim_matches('/');
    let mut judge = Judge {
        scope,
        mention,
        readings: lookup::readings(&bases, text),
        bases,
        suffix,
    };
    if let Some(claim) = judge.found() {
        return Outcome::Settled(claim);
    }
    if let Some(reason) = judge.lookalike() {
        return judge.settled(Verdict::NotAClaim(reason));
    }
    judge.bases.extend(scope.named_folders(mention.span.start));
    judge.bases.extend_from_slice(stated_bases);
    judge.readings = lookup::readings(&judge.bases, text);
    judge
        .found()
        .map_or_else(|| judge.not_found(), Outcome::Settled)
}

impl Judge<'_> {
    fn claim(&self, verdict: Verdict) -> Claim {
        Claim::new(self.mention.span.clone(), Pattern::Path, EXISTS, verdict)
    }

    fn settled(&self, verdict: Verdict) -> Outcome {
        Outcome::Settled(self.claim(verdict))
    }

    fn found(&self) -> Option<Claim> {
        let survey = self.scope.survey;
        let (place, verdict) = self
            .readings
            .iter()
            .find_map(|reading| Some((&reading.path, lookup::presence(survey, &reading.path)?)))?;
        let is_slash_command = self.mention.text.starts_with('/')
            && !self.suffix.contains('/')
            && !shape::is_clearly_path(self.mention.text);
        if is_slash_command || self.suffix.is_empty() {
            return Some(self.claim(Verdict::NotAClaim("it is a route or a command")));
        }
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
        let is_dot_file = text.starts_with('.') && matches!(self.mention.source, Source::Code);
        shape::lookalike(text).or(match self.mention.source {
            Source::Product => Some("the command makes or removes it"),
            Source::Operand(invocation) | Source::Argument(invocation) if invocation.elsewhere => {
                Some("the command runs in another project")
            }
            _ if is_word && !is_dot_file => Some("it is a word with a dot in it"),
            _ => None,
        })
    }

    /// `file.py::test_name`, where the file has no such name.
    fn missing_member(&self, file: &str) -> Option<Claim> {
        let member = self
            .mention
            .member
            .filter(|member| !shape::is_stand_in(member))?;
        let span = self.scope.document.span_of(member);
        let lacks_it = !self
            .scope
            .survey
            .repo
            .text(file)
            .ok()?
            .as_str()
            .contains(member);
        let verdict = Verdict::False {
            proof: Proof::Absence,
            evidence: format!("{file} has no {member}"),
            fix: None,
        };
        (lacks_it && wording::excuse(self.scope.document, &span).is_none())
            .then(|| Claim::new(span, Pattern::Path, "is in the file", verdict))
    }

    /// "The handlers live in `x/`", where `x/` holds only a marker.
    fn empty_location(&self, folder: &str) -> Option<Claim> {
        let survey = self.scope.survey;
        let [only] = survey.tree.under(folder) else {
            return None;
        };
        let is_empty = matches!(path::file_name(&only.path), ".gitkeep" | ".keep")
            && !survey.gitignores.covers(&format!("{folder}/any"));
        let is_claimed_full = is_empty
            && self.has_location_phrase()
            && wording::excuse(self.scope.document, &self.mention.span).is_none();
        let verdict = Verdict::False {
            proof: Proof::Absence,
            evidence: format!("{folder}/ is empty"),
            fix: None,
        };
        is_claimed_full.then(|| Claim {
            check: "holds files",
            ..self.claim(verdict)
        })
    }

    fn has_location_phrase(&self) -> bool {
        let (before, _) = wording::words_around(self.scope.document, &self.mention.span);
        matches!(self.mention.source, Source::Code)
            && before.without_last("the").ends_with(LOCATION_PHRASES)
    }

    fn not_found(&self) -> Outcome {
        let (survey, text) = (self.scope.survey, self.mention.text);
        if text.contains(['*', '?', '{']) {
            return self.settled(wildcards::in_text(
                self.scope,
                &self.mention.span,
                &self.bases,
            ));
        }
        // A path that starts with a dot or a slash says where it starts.
        let is_anchored =
            text.starts_with('/') || (text.starts_with("../") && !self.readings.is_empty());
        let elsewhere = if is_anchored { None } else { self.by_suffix() };
        if let Some(place) = elsewhere.as_ref().filter(|_| {
            !self.suffix.contains('/') && !text.ends_with('/') && !text.starts_with("./")
        }) {
            return self.settled(lookup::exists(place));
        }
        let is_local = || {
            self.readings
                .iter()
                .any(|reading| lookup::is_supplied_locally(survey, &reading.path))
        };
        let loss = self.loss(elsewhere.is_some(), is_anchored);
        match (loss, elsewhere) {
            (None, Some(place)) => self.settled(lookup::exists(&place)),
            _ if is_local() => self.settled(Verdict::NotAClaim(
                "git ignores it, or it is supplied locally",
            )),
            (Some((base, removal)), _) => self.lost(&base, removal),
            (None, None) => self.never_there(),
        }
    }

    /// People shorten a path from the left, or start it with the repository's name.
    fn by_suffix(&self) -> Option<String> {
        let survey = self.scope.survey;
        let places = survey.tree.ending_in(self.suffix);
        let nearest = places
            .iter()
            .find(|place| path::below(&self.scope.file.home, place).is_some())
            .or(places.first());
        let own_name = path::file_name(survey.repo.name());
        nearest.map(|place| (*place).to_owned()).or_else(|| {
            path::below(own_name, self.suffix)
                .filter(|rest| survey.repo.exists(rest))
                .map(str::to_owned)
        })
    }

    /// The removed path that the text meant, and the folder that it was written from.
    fn loss(&self, resolves_elsewhere: bool, is_anchored: bool) -> Option<(String, Removal)> {
        let (history, text) = (&self.scope.survey.history, self.mention.text);
        let is_one_word = !self.suffix.contains('/');
        let is_bare_word = is_one_word && !shape::is_clearly_path(text);
        if is_bare_word && text.starts_with('/') {
            return None;
        }
        let fits = |removal: &Removal| removal.was_folder || !text.ends_with('/');
        let exact = self.readings.iter().find_map(|reading| {
            Some((
                reading.base.clone(),
                history.removal(&reading.path).filter(fits)?,
            ))
        });
        exact
            .filter(|(_, removal)| self.means(removal, true, resolves_elsewhere))
            .or_else(|| {
                let is_loose =
                    is_one_word && matches!(self.mention.source, Source::Prose | Source::Sample);
                if resolves_elsewhere || is_anchored || is_loose || is_bare_word {
                    return None;
                }
                let mut removals = history.removals_ending_in(self.suffix);
                removals.retain(|removal| {
                    fits(removal) && !removal.path.split('/').any(is_foreign_folder)
                });
                let home = &self.scope.file.home;
                let nearness = |removal: &Removal| {
                    removal
                        .path
                        .bytes()
                        .zip(home.bytes())
                        .take_while(|(a, b)| a == b)
                        .count()
                };
                // A bare name in a nested file is about that part of the repository.
                let area = home
                    .split('/')
                    .next()
                    .filter(|_| is_one_word)
                    .unwrap_or_default();
                removals.retain(|removal| path::below(area, &removal.path).is_some());
                removals.sort_by_key(|removal| std::cmp::Reverse(nearness(removal)));
                let removal = removals
                    .into_iter()
                    .take(MAX_NAMESAKES)
                    .find(|removal| self.means(removal, false, false))?;
                let base =
                    removal.path[..removal.path.len() - self.suffix.len()].trim_end_matches('/');
                Some((base.to_owned(), removal))
            })
    }

    /// Whether the text meant this removed path. The later it was written, the plainer that must be.
    fn means(&self, removal: &Removal, is_exact: bool, resolves_elsewhere: bool) -> bool {
        let (
            scope,
            Mention {
                text, span, source, ..
            },
        ) = (self.scope, self.mention);
        let is_deliberate = matches!(source, Source::Code | Source::Operand(_) | Source::Prose)
            && !scope.file.may_describe_other_projects();
        let is_specific = self.suffix.contains('/') || !shape::is_common_name(self.suffix);
        // A short folder name such as `ui/` could be anywhere.
        let is_placed = is_exact
            || self.suffix.contains('/')
            || shape::has_file_extension(text)
            || self.suffix.len() >= DISTINCTIVE_LENGTH;
        let is_beyond_doubt = || is_placed && wording::doubt(scope.document, span).is_none();
        match loss::when_written(scope, removal, span) {
            Written::Before => {
                is_specific
                    || is_deliberate
                    || (is_exact && !scope.file.may_describe_other_projects())
            }
            Written::Reworded if resolves_elsewhere && !self.suffix.contains('/') => false,
            Written::Reworded => (is_specific || (is_exact && is_deliberate)) && is_beyond_doubt(),
            Written::Afterwards => {
                !resolves_elsewhere
                    && is_deliberate
                    && is_specific
                    && shape::is_clearly_path(text)
                    && !shape::is_stand_in(text)
                    && is_beyond_doubt()
            }
        }
    }

    fn lost(&self, base: &str, removal: Removal) -> Outcome {
        let (survey, document, text) = (self.scope.survey, self.scope.document, self.mention.text);
        let is_untracked_now = || {
            lookup::is_supplied_locally(survey, &removal.path)
                .then_some("git ignores it, or it is supplied locally")
        };
        let is_scratch = || {
            loss::is_scratch(survey, &removal)
                .then_some("it is a scratch folder that comes and goes")
        };
        let is_inherited = || {
            OWNER_DEFAULTS
                .contains(&text)
                .then_some("the owner's .github repository may supply it")
        };
        if let Some(reason) = wording::denial(document, &self.mention.span)
            .or_else(is_inherited)
            .or_else(is_untracked_now)
            .or_else(is_scratch)
        {
            return self.settled(Verdict::NotAClaim(reason));
        }
        let loss = Loss::of(survey, removal);
        let fix = loss
            .successor
            .as_deref()
            .and_then(|new| loss::respell(survey, text, base, new));
        let is_exact = self.bases.iter().any(|own| own == base);
        let removal = (loss.left_no_trace && is_exact)
            .then(|| inventory::entry(document, &self.mention.span))
            .flatten();
        Outcome::Settled(Claim {
            removal,
            ..self.claim(loss.verdict(fix))
        })
    }

    fn never_there(&self) -> Outcome {
        let (survey, text) = (self.scope.survey, self.mention.text);
        let not_a_claim = |reason| self.settled(Verdict::NotAClaim(reason));
        let depth = |reading: &Reading| {
            path::below(&reading.base, lookup::real_part(survey, &reading.path))
                .filter(|real| !real.is_empty())
                .map_or(0, |real| real.split('/').count())
        };
        let Some(best) = self
            .readings
            .iter()
            .rev()
            .max_by_key(|reading| depth(reading))
        else {
            return not_a_claim("it lies outside the repository");
        };
        let (is_code, is_operand) = (
            matches!(self.mention.source, Source::Code),
            matches!(self.mention.source, Source::Operand(_)),
        );
        let is_path = shape::is_clearly_path(text)
            || (depth(best) > 0 && (is_code || is_operand) && !text.starts_with('/'));
        if !is_path
            || (text.starts_with('/') && depth(best) == 0 && !shape::has_file_extension(text))
        {
            return not_a_claim("it is a route, a package, a branch or plain words");
        } else if matches!(self.mention.source, Source::Sample) {
            return not_a_claim("it stands in sample code");
        } else if matches!(self.mention.source, Source::Prose)
            && depth(best) == 0
            && !(self.suffix.contains('/') && shape::has_file_extension(text))
        {
            return not_a_claim("it is a name in prose, tied to no folder here");
        } else if shape::is_stand_in(
            text.strip_prefix(
                path::below(&best.base, lookup::real_part(survey, &best.path)).unwrap_or_default(),
            )
            .unwrap_or(text),
        ) {
            return not_a_claim("it is a made-up name");
        } else if let Some(reason) = wording::excuse(self.scope.document, &self.mention.span) {
            return not_a_claim(reason);
        }
        let evidence = lookup::absence_evidence(survey, &best.path);
        let absent = |evidence: String, fix| Verdict::False {
            proof: Proof::Absence,
            evidence,
            fix,
        };
        let unproven = self.claim(Verdict::Unverifiable(format!(
            "{evidence}, and nothing shows that it is meant to be there"
        )));
        let cannot_tell =
            matches!(self.mention.source, Source::Argument(_)) || self.follows_unknown_cd();
        if let Some((reading, miss)) = self
            .readings
            .iter()
            .filter(|_| !cannot_tell)
            .find_map(|reading| Some((reading, lookup::near_miss(survey, &reading.path)?)))
        {
            let evidence = lookup::absence_evidence(survey, &reading.path);
            match miss {
                // TypeScript imports name the `.js` that a `.ts` file compiles to.
                NearMiss::Spelling(real)
                    if text.starts_with('.')
                        && text.contains("./")
                        && text.ends_with(".js")
                        && !is_operand =>
                {
                    return self.settled(lookup::exists(&real));
                }
                NearMiss::Spelling(real)
                    if self.suffix.contains('/') || !shape::is_common_name(text) =>
                {
                    return self.settled(absent(
                        format!("{evidence}; it is spelt {real}"),
                        loss::respell(survey, text, &reading.base, &real),
                    ));
                }
                NearMiss::Similar(real)
                    if self.suffix.contains('/') || reading.base != "" || text.ends_with('/') =>
                {
                    return self.settled(absent(format!("{evidence}; {real} is similar"), None));
                }
                _ => {}
            }
        }
        let footing = match depth(best) {
            _ if cannot_tell || !(is_code || is_operand) => return Outcome::Settled(unproven),
            0 if is_code && shape::has_file_extension(text) && !self.suffix.contains('/') => {
                Footing::Name
            }
            0 => return Outcome::Settled(unproven),
            // Methods such as `tools/call` often start with the name of a folder.
            1 if !is_operand && !shape::is_clearly_path(text) => return Outcome::Settled(unproven),
            1 if !is_operand => Footing::Folder,
            _ => Footing::Deep,
        };
        let namesake = lookup::only_namesake(survey, &best.path);
        let proven = match namesake {
            Some(real) => absent(
                format!("{evidence}; the only {} is {real}", path::file_name(real)),
                loss::respell(survey, text, &best.base, real),
            ),
            None => absent(evidence, None),
        };
        if footing > Footing::Name
            && ((namesake.is_some() && shape::has_file_extension(text))
                || self.has_location_phrase())
        {
            return self.settled(proven);
        }
        Outcome::Missing {
            claim: unproven,
            footing,
            proven,
        }
    }

    fn follows_unknown_cd(&self) -> bool {
        matches!(self.mention.source, Source::Operand(invocation) if self.scope.working_folders(invocation).is_empty())
    }
}
