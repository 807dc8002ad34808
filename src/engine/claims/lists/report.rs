//! Says which member went and which came.

use rustc_hash::FxHashSet;

use super::compare::Difference;
use super::newcomers::{self, Profile};
use super::written::Layout;
use super::{Bound, CHECK, Mirror, mend};
use crate::engine::claims::counts::named::places_around;
use crate::engine::claims::names::mentions::METHODS;
use crate::engine::claims::{Claim, leads};
use crate::engine::finding::{Lead, LeadKind, Need, Pattern};
use crate::engine::grading::{Binding, Falsehood};
use crate::engine::known::files::{has_file_extension, stem};
use crate::engine::path;
use crate::engine::runs::{Form, GUIDES, Member, spelling};
use crate::engine::source::{lines_with, words};
use crate::engine::text::{Span, is_one_of};

/// Evidence names no more members.
const MAX_SHOWN: usize = 8;
/// The source of no more new members is quoted.
const MAX_QUOTED: usize = 20;
/// So much text on each side of a list is searched for a member that it lacks, in bytes.
const REACH: usize = 2_000;

impl Mirror<'_> {
    pub(super) fn report(&self, birth: usize, bound: Bound) -> Vec<Claim> {
        let Bound {
            place,
            run,
            mut difference,
        } = bound;
        let (cx, names) = (self.cx, &self.names);
        if run.form == Form::Table {
            self.see_through_constants(place, &mut difference);
        }
        let lacks = |known: &FxHashSet<spelling::Key>, member: &Member| {
            !known.contains(&member.key) && !known.contains(&member.core_key)
        };
        let beside = self.words_beside();
        let forgotten = difference.added.iter().filter(|it| lacks(&beside, it));
        // A word nearby may excuse a list. But one that is mended gets all that it lacks, since no
        // later check would tell of the rest.
        let known = match (forgotten.count(), difference.lost.len()) {
            (0, _) | (1, 1) => beside,
            _ => self.named_beside(),
        };
        difference.added.retain(|it| lacks(&known, it));
        if run.form == Form::Folder && !self.is_inventory(place) {
            difference.added.clear();
        }
        // Whole paths point at files one by one, and a single newcomer need not belong among them.
        let are_pointers = names
            .written
            .iter()
            .all(|it| it.trim_end_matches('/').contains('/'));
        if run.form == Form::Folder
            && are_pointers
            && difference.lost.is_empty()
            && difference.added.len() == 1
            && !places_around(cx, self.list.span.start)
                .iter()
                .any(|it| it == place)
        {
            difference.added.clear();
        }
        // A list of folders lacks no file.
        if run.form == Form::Folder && names.written.iter().all(|it| it.ends_with('/')) {
            let is_folder = |it: &&Member| {
                newcomers::child(cx, place, it).is_some_and(|(_, is_folder)| is_folder)
            };
            difference.added.retain(is_folder);
        }
        let mut added = mend::respell(names, &difference);
        // Among words, a number is a field's tag or a value that was misread as a member.
        let is_word = |name: &str| name.contains(char::is_alphabetic);
        let are_alike =
            added.iter().all(|it| is_word(it)) || !names.written.iter().all(|it| is_word(it));
        let are_real = self.spell_as_files(place, run.form, &mut added) && are_alike;
        let title = run.title(place);
        let profile = |member: &Member| newcomers::profile(cx, place, run.form, member);
        let profiles: Vec<Profile> = difference.added.iter().map(|it| profile(it)).collect();
        for (name, profile) in added.iter_mut().zip(&profiles) {
            correct_method(name, profile);
        }
        let is_guide = |it: &Member| it.is_minor && is_one_of(&it.name.to_lowercase(), GUIDES);
        let members = run.members.iter().filter(|it| !is_guide(it));
        let members = members.map(|member| member.name.clone());
        let today = Lead::new(
            LeadKind::Contents,
            "Today's members in",
            Some(place.to_owned()),
            members.collect(),
        );
        let declared = profiles
            .iter()
            .take(MAX_QUOTED)
            .filter_map(|it| it.lead.clone());
        let mut leads: Vec<Lead> = declared.chain(today).collect();
        leads.dedup();
        // The step since which the run has been as `is_so` says.
        let falsehood = |evidence: &dyn Fn(&str) -> String, is_so: &dyn Fn(&Difference) -> bool| {
            let step = cx.repo.bisect(&mut |age| {
                let runs = (age < birth)
                    .then(|| cx.runs.at(age, place))
                    .flatten()
                    .unwrap_or_default();
                let then = self.nearest(runs.iter().filter(|old| old.is_like(run)));
                then.is_some_and(|(_, difference)| is_so(&difference))
            });
            Falsehood {
                leads: leads.clone(),
                ..Falsehood::since(step, place, evidence(cx.history.label(step)))
                    .bound(Binding::Untried)
            }
        };
        let is_swap = difference.lost.len() == 1 && added.len() == 1;
        let mut claims = Vec::new();
        for &position in &difference.lost {
            let name = names.written[position];
            // A path that is gone is reported as one.
            if run.form == Form::Folder && (name.contains('/') || name != names.wholes[position]) {
                continue;
            }
            let gained = if added.is_empty() {
                String::new()
            } else {
                format!(", and has gained {}", shown(&difference.added))
            };
            let lost = falsehood(
                &|step| format!("{title} lost `{name}` in {step}{gained}"),
                &|then| then.lost.contains(&position),
            );
            let lost = lost.guessing(added.iter().filter(|_| is_swap && are_real).cloned());
            claims.push(Claim::new(
                self.list.members[position].name.clone(),
                Pattern::List,
                CHECK,
                lost,
            ));
        }
        if !added.is_empty() && !is_swap {
            let span = self.last_line();
            let evidence = |_: &str| {
                let then = cx.history.label(birth);
                format!(
                    "{title} matched this list at {then}, and has gained {}",
                    shown(&difference.added)
                )
            };
            let mut grown = falsehood(&evidence, &|then| !then.added.is_empty());
            // Plain words in a row, on a line that does not name the folder, may list something else.
            let line = cx.document.line_text(cx.document.line_at(span.start));
            let is_gloss = self.list.layout == Layout::Inline
                && !cx.document.slice(&self.list.span).contains('`')
                && !line.contains(&format!("{}/", path::file_name(place)));
            if run.form == Form::Folder && is_gloss && difference.lost.is_empty() {
                grown.binding = Binding::Loose;
            }
            let mut placings = Vec::new();
            match run.form {
                Form::Folder => {
                    let picked = self.selection(place, &difference);
                    // What a folder uses is told by its own files.
                    let is_told = picked.as_ref().is_some_and(|it| it.place.is_some());
                    let uses = [picked, (!is_told).then(|| self.uses(&difference)).flatten()];
                    grown.leads.splice(..0, uses.into_iter().flatten());
                }
                _ => placings = self.placings(run, &difference, &added),
            }
            let order = placings
                .iter()
                .map(|it| format!("{} above {}", it.name, leads::excerpt(&it.above)));
            let label = "In the source's order, which `--add-line` keeps";
            grown
                .leads
                .extend(Lead::new(LeadKind::Remarks, label, None, order.collect()));
            let mended = mend::extended(cx.document, self.list, &span, &added);
            let grown = grown.guessing(mended.filter(|_| difference.lost.is_empty() && are_real));
            let known = difference.shared.iter().take(MAX_SHOWN);
            let known = known.map(|(position, member)| (*position, profile(member).names));
            let new = added.iter().map(String::as_str).zip(&profiles);
            let new: Vec<_> = new.filter(|_| are_real).collect();
            let lines = mend::lines(cx.document, self.list, &new, &known.collect::<Vec<_>>());
            let grown = grown.needing(Need::Members(lines, placings));
            claims.push(Claim::new(span, Pattern::List, CHECK, grown));
        }
        claims
    }

    /// In a list of files, gives each new member its own file's name. False if one has no file.
    fn spell_as_files(&self, place: &str, form: Form, added: &mut [String]) -> bool {
        let (tree, written) = (self.cx.tree, &self.names.written);
        let home = match form {
            Form::Folder => Some(place),
            _ => leads::home_of(tree, written.iter().copied()),
        };
        let key = |file: &str| spelling::key(path::without_extension(file));
        let Some(home) = home else { return true };
        let is_folder = |name: &str| path::join(home, name).is_some_and(|it| tree.is_folder(&it));
        let mut folders = written.iter().filter(|it| is_folder(it)).peekable();
        let has_slashes = folders.peek().is_some() && folders.all(|it| it.ends_with('/'));
        let are_real = added.iter_mut().all(|name| {
            let own = path::file_name(name).to_owned();
            if !has_file_extension(&own) {
                return true;
            }
            let alike = tree
                .each_child(home)
                .map(|it| it.name)
                .filter(|it| key(it) == key(&own));
            let real =
                alike.min_by_key(|it| (*it != own, path::extension(it) != path::extension(&own)));
            match real {
                Some(real) => name.replace_range(name.len() - own.len().., real),
                None => {
                    return !tree
                        .ending_in(name.trim_start_matches(['.', '/']))
                        .is_empty();
                }
            }
            true
        });
        for name in added
            .iter_mut()
            .filter(|_| form == Form::Folder && has_slashes)
        {
            name.extend((!name.ends_with('/') && is_folder(name)).then_some('/'));
        }
        are_real
    }

    /// A string that gave way to a constant of the same value is still a member.
    fn see_through_constants(&self, place: &str, difference: &mut Difference) {
        let Some(text) = self.cx.source.text(0, place) else {
            return;
        };
        let Difference { lost, added, .. } = difference;
        added.retain(|member| {
            let value = lines_with(&text, &member.name).find_map(|(_, line)| {
                let (head, value) = text[line].split_once('=')?;
                let mut parts = value
                    .trim_start()
                    .strip_prefix(['"', '\''])?
                    .split(['"', '\'']);
                parts
                    .next()
                    .filter(|_| words(head).any(|it| it == member.name))
            });
            let own = lost
                .iter()
                .position(|it| Some(self.names.written[*it]) == value);
            own.map(|it| lost.remove(it)).is_none()
        });
    }

    /// Whether the list is there to say what a folder holds. A sentence that only makes use of some
    /// names stays true when they get a sibling.
    fn is_inventory(&self, folder: &str) -> bool {
        let (before, after) = self.cx.document.sentence(&self.list.span);
        let is_set_apart = !before
            .trim_end_matches([' ', '*'])
            .ends_with(char::is_alphanumeric);
        let is_closed = !after
            .trim_start_matches([' ', '*', ')'])
            .starts_with(char::is_alphanumeric);
        let is_named = self.hints.named.iter().any(|named| named == folder);
        self.list.layout != Layout::Inline || (is_closed && (is_set_apart || is_named))
    }

    /// The keys of the words in the list's own paragraphs, and of the code near them. What they
    /// mention has not been forgotten.
    fn words_beside(&self) -> FxHashSet<spelling::Key> {
        let (document, span) = (self.cx.document, &self.list.span);
        let lines = document.line_at(span.start).block.start..document.line_at(span.end).block.end;
        let (block, content) = (document.whole_lines(lines), document.content());
        let start = content.ceil_char_boundary(span.start.saturating_sub(REACH));
        let end = content.floor_char_boundary(span.end + REACH);
        let text = document.slice(&(start.max(block.start)..end.min(block.end)));
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-'));
        let heading = document.line_at(span.start).heading;
        let code = document.code_spans_in(&(start..end)).iter();
        let code = code.filter(|code| document.line_at(code.start).heading == heading);
        let names = code.map(|code| stem(document.slice(code).trim_end_matches('/')));
        words.chain(names).map(spelling::key).collect()
    }

    /// The keys of the code on an inline list's own lines, or else in its section.
    fn named_beside(&self) -> FxHashSet<spelling::Key> {
        let (document, span) = (self.cx.document, &self.list.span);
        let (first, last) = (document.line_at(span.start), document.line_at(span.end));
        let near = match self.list.layout {
            Layout::Inline => first.span.start..last.span.end,
            _ => span.start.saturating_sub(REACH)..span.end + REACH,
        };
        let code = document.code_spans_in(&near).iter();
        let code = code.filter(|code| document.line_at(code.start).heading == first.heading);
        let names = code.map(|code| stem(document.slice(code).trim_end_matches('/')));
        // "a, b, c, and d for tests" has not forgotten the last.
        let rest = document.slice(&(span.end..last.span.end.max(span.end)));
        let rest = words(rest).filter(|_| self.list.layout == Layout::Inline);
        names.chain(rest).map(spelling::key).collect()
    }

    /// The members on the list's last line, with the full stop that closes it.
    pub(super) fn last_line(&self) -> Span {
        let (document, list) = (self.cx.document, self.list);
        let line = &document.line_at(list.span.end.saturating_sub(1)).span;
        let mut starts = list.members.iter().map(|item| item.marked.start);
        let start = match line.start <= list.span.start {
            true => list.span.start,
            false => starts
                .find(|&start| start >= line.start)
                .unwrap_or(line.start),
        };
        let is_closed = document.slice(&(list.span.end..line.end)).trim_end() == ".";
        start..list.span.end + usize::from(is_closed)
    }
}

fn shown(members: &[&Member]) -> String {
    let mut shown: Vec<String> = members
        .iter()
        .take(MAX_SHOWN)
        .map(|member| format!("`{}`", member.name))
        .collect();
    shown.extend(
        (members.len() > MAX_SHOWN).then(|| format!("and {} more", members.len() - MAX_SHOWN)),
    );
    shown.join(", ")
}

/// A new route need not have the method of those in the list.
fn correct_method(name: &mut String, profile: &Profile) {
    let Some((_, route)) = name
        .split_once(' ')
        .filter(|(it, _)| is_one_of(it, METHODS))
    else {
        return;
    };
    let declaration = profile.declaration.as_deref().unwrap_or_default();
    if declaration.contains(name.as_str()) {
        return;
    }
    let call = declaration
        .split(['"', '\'', '`'])
        .next()
        .unwrap_or_default();
    let mut words = spelling::words(call).into_iter().map(str::to_uppercase);
    *name = match words.find(|it| is_one_of(it, METHODS)) {
        Some(method) => format!("{method} {route}"),
        None => route.to_owned(),
    };
}
