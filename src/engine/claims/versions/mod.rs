//! Claims about the version of a toolchain, a dependency or one of the repository's own packages.

mod dependencies;
mod mention;
mod own;

mod toolchains;

use mention::Mention;

use super::{Claim, Fact, FileContext, Verdict};
use crate::engine::document::Zone;
use crate::engine::facts::{Ecosystem, Facts, Number, Package};
use crate::engine::finding::{Pattern, Proof};
use crate::engine::grading::{Binding, Cue, Falsehood, Words, mentions};
use crate::engine::repo::Past;
use crate::engine::text::{Span, find_whole};
use crate::engine::{path, source};

/// In a repository with no more manifests than this, any name is looked for in all of them.
const FEW_MANIFESTS: usize = 24;
/// So many words after a version only say what it is for.
const MAX_DESCRIPTION: usize = 5;
/// So many words before a bracket only name the part that the version is of.
const MAX_LABEL: usize = 3;
/// A sentence of more words, whose number was never the project's, is mostly about something else.
const MAX_STATEMENT: usize = 8;
/// A longer line is a note on some release, and no entry of a stack.
const MAX_ENTRY_BYTES: usize = 500;
/// A longer line has a subject of its own, whose needs the number may give.
const MAX_UNBOUND_BYTES: usize = 200;

pub(super) fn check(cx: &FileContext) -> Vec<Claim> {
    let mut claims = Vec::new();
    for mention in mention::mentions(cx.document) {
        let context = Context {
            cx,
            facts: &cx.facts,
            mention: &mention,
        };
        let judged = toolchains::judge(&context)
            .or_else(|| own::judge_named(&context))
            .or_else(|| dependencies::judge(&context))
            .or_else(|| own::judge_unnamed(&context))
            .or_else(|| own::judge_titled(&context));
        claims.extend(judged.map(|judged| context.claim(judged)));
    }
    claims
}

struct Context<'c> {
    cx: &'c FileContext<'c>,
    facts: &'c Facts<'c>,
    mention: &'c Mention<'c>,
}

struct Judged {
    /// Whose version it is, such as "Node" or "react in web/package.json".
    subject: String,
    verdict: Verdict,
}

impl<'c> Context<'c> {
    fn claim(&self, Judged { subject, verdict }: Judged) -> Claim {
        let Mention {
            span, is_minimum, ..
        } = self.mention;
        let verdict = match verdict {
            Verdict::Unverifiable(_) => self.hedge().unwrap_or(verdict),
            Verdict::False(mut falsehood) if self.is_paired() || self.is_explained() => {
                falsehood.withdraw_fix();
                Verdict::False(falsehood)
            }
            other => other,
        };
        let is_comparable = !matches!(verdict, Verdict::NotAClaim(_))
            && !self.mention.is_one_of_several
            && self.mention.stands_alone;
        Claim {
            fact: is_comparable.then(|| Fact {
                label: format!(
                    "{}version of {subject}",
                    if *is_minimum { "minimum " } else { "" }
                ),
                value: self.mention.number.to_string(),
            }),
            ..Claim::new(
                span.clone(),
                Pattern::Version,
                "agrees with the manifest",
                verdict,
            )
        }
    }

    fn hedge(&self) -> Option<Verdict> {
        self.cx
            .excuse(&self.mention.span, Pattern::Version)
            .map(Verdict::NotAClaim)
    }

    /// Whether it is an entry that gives a name and a version, or says in so many words that the
    /// project is on this version. Text that `has_agreed` with the manifest may say a little more.
    fn is_plain(&self, has_agreed: bool) -> bool {
        let named = self.named();
        let (before, after) = self.cx.document.sentence(&named);
        let is_break = |c: char| ",:|+(/—–、，：（\n".contains(c);
        let length = |clause: &str| Words::of(&clause.replace('`', "")).len();
        let opening = before.rsplit(is_break).next().unwrap_or_default();
        let rest = length(
            after
                .trim_start_matches(".x")
                .trim_start_matches('+')
                .split(is_break)
                .next()
                .unwrap_or_default(),
        );
        let wording = self.cx.wording(&named);
        // Without a label, "React 19 Compiler does this" is about that version, whichever is in use.
        let (label, _) = self.cx.document.sentence(&self.mention.span);
        let is_described =
            label.contains([':', '|', '：']) || (has_agreed && wording.goes_on_with_common_word());
        let most = if is_described {
            MAX_DESCRIPTION
        } else {
            usize::from(has_agreed)
        };
        // A name may have two words, as "Spring Boot" has.
        let may_open = has_agreed || is_described || Words::without_names(opening).len() == 0;
        let is_entry = length(opening) <= usize::from(may_open) && rest <= most;
        let name = path::file_name(self.cx.repo.name()).to_lowercase();
        let is_own = wording.says(Cue::Project)
            || find_whole(&before.to_lowercase(), &name).next().is_some();
        let states_it = |cue| wording.is_whole(cue, opening) || (is_own && wording.says(cue));
        is_entry || states_it(Cue::Stack) || states_it(Cue::InUse)
    }

    /// Whether a toolchain's name only ends that of a dependency, as in "Pest PHP 3".
    fn follows_another_name(&self) -> bool {
        let (before, _) = self.cx.document.sentence(&self.named());
        let word = before
            .strip_suffix(' ')
            .and_then(|it| it.rsplit(' ').next());
        let (Some(word), Some(label)) = (word, self.mention.labels.last()) else {
            return false;
        };
        let packages = self.near_packages();
        let mut names = packages
            .iter()
            .flat_map(|it| &it.dependencies)
            .map(|it| it.name.as_str());
        let has =
            |name: &str, word: &str| source::words(name).any(|it| it.eq_ignore_ascii_case(word));
        names.any(|name| has(name, word) && !has(name, label))
            && word.starts_with(char::is_uppercase)
    }

    fn is_in_title(&self) -> bool {
        let line = self.cx.document.line_text(self.mention.line);
        self.mention.line.is_text() && line.starts_with('#')
    }

    /// Whether its sentence ties it to another release, which a fix would leave as it is.
    fn is_paired(&self) -> bool {
        let (before, after) = self.cx.document.sentence(&self.named());
        let is_release =
            |word: &str| word.matches('.').count() == 2 && Number::parse(word).is_some();
        let words = [before, after]
            .into_iter()
            .flat_map(|it| it.split(|c: char| !c.is_ascii_digit() && c != '.'));
        !self.is_plain(true) && words.map(|it| it.trim_matches('.')).any(is_release)
    }

    /// Whether its sentence goes on to a reason, a time or a condition, which may not hold for another number.
    fn is_explained(&self) -> bool {
        let (_, after) = self.cx.document.sentence(&self.named());
        mentions(after, Cue::OtherVersion)
    }

    /// Whether its clause or its section opens by naming a line of releases, such as `v1` or `1.x`.
    fn is_about_a_release(&self) -> bool {
        let document = self.cx.document;
        let (before, _) = document.sentence(&self.named());
        let clause = before.rsplit([',', '|', '+', '·', '/']).next();
        let mut titles = document.headings_above(self.mention.line);
        let title = titles.next().filter(|it| it.level > 1);
        let is_release = |word: &str| {
            let major = word.strip_prefix('v').or(word.strip_suffix(".x"));
            major.is_some_and(|it| it.parse::<u8>().is_ok())
        };
        let mut texts = clause.into_iter().chain(title.map(|it| it.title.as_str()));
        texts.any(|text| text.split_whitespace().any(is_release))
    }

    fn is_in_note(&self) -> bool {
        self.mention.line.span.len() > MAX_ENTRY_BYTES
    }

    fn is_in_long_sentence(&self) -> bool {
        let (before, after) = self.cx.document.sentence(&self.named());
        Words::of(before).len() + Words::of(after).len() > MAX_STATEMENT
    }

    /// Whether it stands in brackets after other words, as in "(with the router, Go 1.22+)".
    fn is_in_remark(&self) -> bool {
        let (before, _) = self.cx.document.sentence(&self.named());
        let open = before.rsplit_once(['(', '（']);
        open.is_some_and(|(lead, inside)| {
            !inside.contains([')', '）']) && Words::of(lead).len() > MAX_LABEL
        })
    }

    /// Whether the number may be true as it is meant, though the manifest gives `truth`.
    fn may_be_loose(&self, truth: Option<&str>) -> bool {
        let named = self.named();
        let (before, after) = self.cx.document.sentence(&named);
        let parts = &self.mention.number.0;
        // "Tailwind 4.0" names the whole line of releases.
        let major = truth.and_then(|truth| Number::parse(truth.trim_start_matches('v')));
        let is_same_major = major.is_some_and(|truth| truth.0.first() == parts.first());
        let names_line = is_same_major && matches!(parts[..], [_, 0]);
        // "(kordoc 3.0 parser)" says which release brought something.
        let is_remark =
            before.ends_with(['(', '（']) && after.trim_start().starts_with(char::is_alphabetic);
        // A project that is on 1.27 does use "1.25+".
        let is_open = self.mention.is_minimum && self.cx.wording(&named).says(Cue::Stack);
        // `^16.0.0` still admits 16.3.
        let lead = self.cx.document.content()[..self.mention.span.start].ends_with('^');
        let is_admitted = lead && is_same_major && parts.first() != Some(&0);
        names_line
            || is_remark
            || is_open
            || is_admitted
            || self.is_in_note()
            || !self.is_plain(true)
    }

    /// Whether it was committed when `file` already gave a lower version. It may then be a goal, or
    /// the version that people really run.
    fn was_written_ahead(&self, file: &str, truth: Option<&str>) -> bool {
        let (cx, number) = (self.cx, &self.mention.number);
        let truth = truth.and_then(|truth| Number::parse(truth.trim_start_matches('v')));
        cx.repo.past() == Past::Commits
            && truth.is_some_and(|truth| number.compare(&truth).is_gt())
            && {
                let born = cx.written(&self.named());
                cx.repo.commit(born).is_some_and(|it| it.id.is_some())
                    && cx.repo.id_at(born + 1, file).is_some()
            }
    }

    /// Whether its row also gives the true version under the same name, or its line names a file that has
    /// this one. It is then a goal, or that file's setting.
    fn has_other_source(&self, file: &str, truth: Option<&str>) -> bool {
        let (document, mention) = (self.cx.document, self.mention);
        let label = document.slice(&(self.named().start..mention.span.start));
        let line = document.line_text(mention.line);
        let has_it = |span: &Span| {
            let mut places = self.folders().into_iter();
            let place = places.find_map(|it| {
                path::join(&it, document.slice(span)).filter(|it| self.cx.tree.get(it).is_some())
            });
            let text = place
                .filter(|it| it != file)
                .and_then(|it| self.facts.text(&it));
            text.is_some_and(|it| {
                find_whole(&it, document.slice(&mention.span))
                    .next()
                    .is_some()
            })
        };
        let is_row = mention.line.zone == Zone::TableRow && !label.is_empty();
        truth.is_some_and(|it| is_row && line.contains(&format!("{label}{it}")))
            || (mention.number.0.len() > 1
                && document
                    .code_spans_in(&mention.line.span)
                    .iter()
                    .any(has_it))
    }

    /// The verdict on a number that can only be the version which `file` gives.
    fn contradicted(
        &self,
        file: &str,
        evidence: String,
        fix: Option<String>,
        agrees: &dyn Fn(&Facts) -> bool,
    ) -> Verdict {
        if let Some(hedge) = self.hedge() {
            return hedge;
        }
        let mut falsehood = match self.cx.last_agreed(file, agrees) {
            Some(step) => Falsehood {
                proof: Proof::Contradiction,
                ..Falsehood::since(step, file, evidence)
            },
            None if self.mention.is_minimum && (self.is_in_remark() || self.is_in_title()) => {
                return Verdict::NotAClaim("it says which release brought something");
            }
            None if self.follows_another_name() => {
                return Verdict::NotAClaim("it is the version of another product");
            }
            None if self.is_about_a_release() => {
                return Verdict::Unverifiable(format!(
                    "{evidence}, but the text speaks of a line of releases"
                ));
            }
            None if self.is_in_note() => {
                return Verdict::Unverifiable(format!(
                    "{evidence}, but the note may be about that release"
                ));
            }
            None if self.is_plain(false) && !self.is_in_remark() && !self.is_in_title() => {
                // One module may differ from the project, or be a sample.
                let is_near = self.folders().iter().any(|it| it == path::parent(file));
                let binding = match !is_near
                    || self.mention.line.span.len() > MAX_UNBOUND_BYTES
                    || self.was_written_ahead(file, fix.as_deref())
                    || self.has_other_source(file, fix.as_deref())
                {
                    true => Binding::Unbound,
                    false => Binding::Statement,
                };
                Falsehood::contradicted(evidence).bound(binding)
            }
            None if self.is_in_long_sentence() => {
                return Verdict::Unverifiable(format!(
                    "{evidence}, but the number may be about something else"
                ));
            }
            None => Falsehood::contradicted(evidence).bound(Binding::Unbound),
        };
        if falsehood.binding != Binding::Unbound && self.may_be_loose(fix.as_deref()) {
            falsehood.binding = Binding::Loose;
        }
        Falsehood {
            phrase: Some(self.named()),
            ..falsehood.fixed(fix)
        }
        .into()
    }

    /// The number with the last word of its label. The words before that may be changed at will.
    fn named(&self) -> Span {
        let (phrase, label) = (
            self.cx.document.span_of(self.mention.phrase),
            self.mention.labels.last(),
        );
        label.map_or(phrase.start, |label| {
            self.cx
                .document
                .span_of(label)
                .start
                .min(self.mention.span.start)
        })..phrase.end
    }

    /// The folders that the text is about, nearest first.
    fn folders(&self) -> Vec<String> {
        let mut folders = self.cx.named_folders(self.mention.span.start);
        if self.mention.line.zone == Zone::TableRow {
            folders.extend(self.cx.named_folders(self.mention.line.span.end));
        }
        for folder in self.cx.own_folders() {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        folders
    }

    fn near_packages(&self) -> Vec<&'c Package> {
        let folders = self.folders();
        folders
            .iter()
            .flat_map(|folder| self.facts.packages_in(folder))
            .collect()
    }

    /// Every own package where that costs little, and none otherwise.
    fn few_packages(&self) -> Vec<&'c Package> {
        let own = self
            .facts
            .manifests()
            .iter()
            .filter(|manifest| manifest.is_own());
        if own.count() > FEW_MANIFESTS {
            Vec::new()
        } else {
            self.facts.packages().collect()
        }
    }

    /// Why nothing can be proved, if a manifest or pin file that the text may mean is broken.
    fn unreadable(&self, ecosystem: Ecosystem) -> Option<Verdict> {
        let folders = self.folders();
        let near = folders
            .iter()
            .flat_map(|folder| self.facts.manifests_in(folder));
        let mut broken = near.filter(|manifest| {
            manifest.ecosystem == ecosystem && self.facts.read(manifest).is_none()
        });
        Some(Verdict::Unverifiable(format!(
            "{} could not be read",
            broken.next()?.path
        )))
    }

    /// "go.mod line 3 says 1.25". The line is the one with `value`, and with `key` if there are several.
    fn cite(&self, file: &str, key: &str, value: &str) -> String {
        let text = self.facts.text(file).unwrap_or_default();
        let bare = value.trim_start_matches(['>', '=', '^']);
        let lines: Vec<(usize, &str)> = text
            .lines()
            .enumerate()
            .filter(|(_, line)| line.contains(bare))
            .collect();
        let key = key.to_lowercase();
        let keyed = lines
            .iter()
            .find(|(_, line)| line.to_lowercase().contains(&key));
        match keyed.or(lines.first().filter(|_| lines.len() == 1)) {
            Some((index, line)) => format!(
                "{file} line {} says {}",
                index + 1,
                if line.contains(value) { value } else { bare }
            ),
            None => format!("{file} says {value}"),
        }
    }

    /// The claim's text with the one true version. It keeps the `v`, and has no more parts than the claim.
    fn replacement(&self, truths: &[&Number]) -> Option<String> {
        let parts = self.mention.number.0.len();
        let (first, others) = truths.split_first()?;
        let cut = first.with_parts(parts);
        let is_clear = others.iter().all(|other| other.with_parts(parts) == cut)
            && !self.mention.is_one_of_several;
        is_clear.then(|| format!("{}{cut}", self.mention.prefix))
    }

    /// For a number that may be about something else: it is false only if it once followed `manifest`.
    fn if_outdated(
        &self,
        manifest: &str,
        evidence: String,
        fix: Option<String>,
        binding: Binding,
        agrees: &dyn Fn(&Package) -> bool,
    ) -> Verdict {
        if let Some(hedge) = self.hedge() {
            return hedge;
        }
        match self.cx.outdating_step(&self.named(), manifest, agrees) {
            Some(step) => {
                let evidence = format!("{evidence} since {}", self.cx.history.label(step));
                let falsehood = Falsehood::since(step, manifest, evidence)
                    .bound(binding)
                    .fixed(fix);
                Falsehood {
                    phrase: Some(self.named()),
                    ..falsehood
                }
                .into()
            }
            None => Verdict::Unverifiable(format!(
                "{evidence}, but the number may be about something else"
            )),
        }
    }
}
