//! Carries edits from copy to copy until all agree, and turns the result into edits.

use std::collections::{BTreeMap, BTreeSet};

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Barred, Carried, Deed, Error, Options, is_entangled, meets, with_writes};
use crate::engine::copies::{self, Lag, Mend, is_same};
use crate::engine::finding::fingerprint;
use crate::engine::plan::{Edit, FileWrite};
use crate::engine::repo::{Entry, Overlay, Repo};
use crate::engine::text::{Span, Text};

/// An edit reaches every copy in a few rounds. This only bounds what a fault of ours could cost.
const MOST_ROUNDS: usize = 40;

pub(super) struct Carrier<'a> {
    repo: &'a dyn Repo,
    options: &'a Options,
    barred: &'a Barred,
    /// `None` for a file that is deleted.
    files: BTreeMap<String, Option<Vec<u8>>>,
    /// For each of them, the copy that its change came from, and whether it was taken whole.
    sources: BTreeMap<String, (String, bool)>,
    /// The pairs between which something was carried. What is held between them after that is our
    /// own doing and was never shown, so `--take` does not settle it.
    mended: BTreeSet<[String; 2]>,
    /// What could not be copied, with the cause.
    pub notes: BTreeSet<String>,
}

impl<'a> Carrier<'a> {
    pub(super) fn new(repo: &'a dyn Repo, options: &'a Options, barred: &'a Barred) -> Self {
        Self {
            repo,
            options,
            barred,
            files: BTreeMap::new(),
            sources: BTreeMap::new(),
            mended: BTreeSet::new(),
            notes: BTreeSet::new(),
        }
    }

    /// Returns the paths between which there was a choice on the way.
    pub(super) fn settle(&mut self, found: &[Lag]) -> Result<BTreeSet<String>, Error> {
        let (mut lags, mut sides) = (found.to_vec(), BTreeSet::new());
        for _ in 0..MOST_ROUNDS {
            let open = lags.iter().filter(|lag| self.options.has_a_choice(lag));
            sides.extend(open.flat_map(|lag| lag.paths.clone()));
            // Copies that agreed lately know best what is new, so a third one hears it from them.
            lags.sort_by_key(|lag| lag.agreed.0);
            let state = Overlay::new(self.repo, self.files.clone());
            let mut written: Vec<&str> = Vec::new();
            for lag in &lags {
                let is_outdated = |path: &String| written.iter().any(|it| meets(it, path));
                if !lag.paths.iter().any(is_outdated) {
                    let is_first = !self.mended.contains(&lag.paths);
                    for side in 0..2 {
                        if self.mend(&state, lag, side, is_first)? {
                            self.mended.insert(lag.paths.clone());
                            written.push(&lag.paths[side]);
                        }
                    }
                }
            }
            if written.is_empty() {
                break;
            }
            let state = Overlay::new(self.repo, self.files.clone());
            lags = self.options.lags_after(&state, &lags, &written);
        }
        Ok(sides)
    }

    /// Gives this side what the other has for it. Returns whether there was anything.
    fn mend(
        &mut self,
        state: &dyn Repo,
        lag: &Lag,
        side: usize,
        is_first: bool,
    ) -> Result<bool, Error> {
        let (path, source) = (&lag.paths[side], &lag.paths[1 - side]);
        let taken = self.options.taken(lag);
        let due = lag.differences.iter().filter(|it| {
            let is_ready = (it.successor.as_ref()).is_none_or(|new| state.tree().contains(new));
            match it.hold {
                None => it.leader == Some(1 - side) && is_ready,
                Some(_) => {
                    let chosen = self.options.chosen(lag, it).filter(|_| is_first);
                    chosen.is_some_and(|it| it != side || self.options.both)
                }
            }
        });
        let (joins, due): (Vec<_>, Vec<_>) = due.partition(|it| self.options.both && it.can_join);
        let joins = Vec::from_iter(joins.iter().filter_map(|it| {
            Some(joined(
                &it.mends[side],
                &state.text(path).ok()?,
                taken == Some(side),
            ))
        }));
        let mends = due.into_iter().map(|it| match is_entangled(it) {
            true => &Mend::Whole,
            false => &it.mends[side],
        });
        let mut mends: Vec<&Mend> = mends.chain(&joins).collect();
        if mends.is_empty() || self.barred.has(path) || self.options.is_aside(lag) {
            return Ok(false);
        }
        if lag.differences.iter().all(|it| it.hold.is_none()) {
            let spacing = lag.spacing.iter().filter(|(leader, _)| *leader != side);
            mends.extend(spacing.map(|(_, mends)| &mends[side]));
        }
        let mut splices: Vec<(Span, &str)> = Vec::new();
        for mend in mends {
            match mend {
                Mend::Whole => return self.replace(state, path, source, taken.is_some()),
                Mend::Splice(own) => {
                    splices.extend(own.iter().map(|(at, new)| (at.clone(), &**new)))
                }
            }
        }
        let Ok(text) = state.text(path) else {
            return Ok(false);
        };
        self.files.insert(path.clone(), Some(text.splice(&splices)));
        (self.sources.entry(path.clone())).or_insert((source.clone(), false));
        Ok(true)
    }

    /// Makes the file or folder at `path` what `source` is: all of it, or nothing.
    fn replace(
        &mut self,
        state: &dyn Repo,
        path: &str,
        source: &str,
        is_chosen: bool,
    ) -> Result<bool, Error> {
        let mut files = BTreeMap::new();
        for entry in state.tree().at_or_under(path) {
            if is_chosen && !self.is_committed(entry) {
                return Err(Error::Uncommitted(entry.path.clone()));
            }
            files.insert(entry.path.clone(), (None, source.to_owned()));
        }
        let output = BTreeSet::from_iter(copies::built(state, source).1);
        for entry in state.tree().at_or_under(source) {
            let own = format!("{path}{}", &entry.path[source.len()..]);
            if copies::is_left_behind(self.repo, path, &own) || output.contains(entry.path.as_str())
            {
                continue;
            }
            let cause = match state.stored(&entry.path) {
                Ok(bytes) if entry.is_file() => {
                    files.insert(own, (Some(bytes), entry.path.clone()));
                    continue;
                }
                Ok(_) => "it is a link".to_owned(),
                Err(cause) => cause.to_string(),
            };
            (self.notes).insert(format!("{} cannot be copied: {cause}", entry.path));
            return Ok(false);
        }
        for (file, (bytes, from)) in files {
            // Only a file that exists has a mode to pass on.
            let first = self.sources.get(&from).filter(|(_, is_whole)| *is_whole);
            let from = first.map_or(from.clone(), |(first, _)| first.clone());
            self.sources.insert(file.clone(), (from, true));
            self.files.insert(file, bytes);
        }
        Ok(true)
    }

    fn is_committed(&self, entry: &Entry) -> bool {
        let [now, then] = [0, 1].map(|age| self.repo.text_at(age, &entry.path));
        self.repo.commit(0).is_some_and(|it| it.id.is_some())
            || now.is_none_or(|now| then.is_some_and(|then| is_same(&now, &then)))
    }

    pub(super) fn edits(&self) -> Vec<Edit> {
        let after = Overlay::new(self.repo, self.files.clone());
        let mut edits = Vec::new();
        let mut new_skills: BTreeMap<&str, Vec<Edit>> = BTreeMap::new();
        for (file, bytes) in &self.files {
            let (source, is_whole) = &self.sources[file];
            let old = self
                .repo
                .tree()
                .get(file)
                .and_then(|_| self.repo.text(file).ok());
            match (old, bytes.clone()) {
                (None, None) => {}
                (Some(old), None) => edits.push(Edit::delete(
                    file,
                    &old,
                    format!("delete it, like {source}"),
                )),
                (Some(old), Some(new)) if !is_whole => {
                    edits.extend(by_lines(file, &old, &Text::decode(new), source));
                }
                (_, Some(new)) => {
                    let edit = Edit::copy(file, source, new, format!("copy {source}"));
                    match copies::skill_of(&after, file).filter(|it| !self.repo.tree().contains(it))
                    {
                        Some(skill) => new_skills.entry(skill).or_default().push(edit),
                        None => edits.push(edit),
                    }
                }
            }
        }
        // A new skill has one fingerprint, so that a refusal never leaves half of it.
        for files in new_skills.into_values() {
            let whole = fingerprint(&Vec::from_iter(files.iter().map(|it| &*it.fingerprint)));
            edits.extend(files.into_iter().map(|it| it.identified_by(whole.clone())));
        }
        edits
    }

    /// `writes` are what the gate made of the edits.
    pub(super) fn carried(&self, writes: &[FileWrite]) -> Vec<Carried> {
        let (after, mut carried) = (with_writes(self.repo, writes), BTreeMap::new());
        for FileWrite {
            path,
            before,
            after: content,
            ..
        } in writes
        {
            let only_in = |one: &dyn Repo, other: &dyn Repo| {
                copies::skill_of(one, path).filter(|skill| !other.tree().contains(skill))
            };
            let (deed, skill) = match (before, content) {
                (None, _) => (Deed::Added, only_in(&after, self.repo)),
                (_, None) => (Deed::Deleted, only_in(self.repo, &after)),
                _ => (Deed::Updated, None),
            };
            let (place, source) = (skill.unwrap_or(path), &self.sources[path].0);
            let source = source.strip_suffix(&path[place.len()..]).unwrap_or(source);
            carried.entry(place).or_insert_with(|| Carried {
                path: place.to_owned(),
                source: source.to_owned(),
                deed,
            });
        }
        carried.into_values().collect()
    }
}

/// The lines of `mend` beside those of `text` that it would replace.
fn joined(mend: &Mend, text: &Text, is_first: bool) -> Mend {
    let Mend::Splice(splices) = mend else {
        return Mend::Splice(Vec::new());
    };
    let join = |(span, new): &(Span, String)| {
        let own = &text.as_str()[span.clone()];
        let first = if is_first { own } else { new.as_str() };
        let gap = if first.ends_with(['\n', '\r']) {
            ""
        } else {
            text.newline()
        };
        match is_first {
            true => (span.end..span.end, format!("{gap}{new}")),
            false => (span.start..span.start, format!("{new}{gap}")),
        }
    };
    Mend::Splice(splices.iter().map(join).collect())
}

/// An edit for each place, so that one that was turned down is known again beside new ones.
fn by_lines(file: &str, old: &Text, new: &Text, source: &str) -> Vec<Edit> {
    let [before, after] = [old, new].map(|it| Vec::from_iter(it.as_str().split_inclusive('\n')));
    let (mut edits, mut start) = (Vec::new(), 0);
    for op in capture_diff_slices(Algorithm::Myers, &before, &after) {
        let length: usize = before[op.old_range()].iter().map(|line| line.len()).sum();
        if op.tag() != DiffTag::Equal {
            let (span, lines) = (start..start + length, after[op.new_range()].concat());
            let edit = Edit::replace(
                file,
                old,
                span,
                lines,
                format!("take the lines of {source}"),
            );
            edits.push(edit.with_line_ends_of(old));
        }
        start += length;
    }
    edits
}
