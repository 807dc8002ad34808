//! `FILE:LINE` on the command line, and the findings that it names.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, bail};

use super::{output, repository_path};
use crate::engine::claims::leads::mentions;
use crate::engine::discovery;
use crate::engine::finding::{Finding, Need, Status};
use crate::engine::near_miss::{did_you_mean, nearest_file};
use crate::engine::plan::Plan;
use crate::engine::repo::Repo;
use crate::engine::source::words;
use crate::engine::text::find_whole;
use crate::git::Git;
use crate::report::commands::mark_fit;
use crate::report::escape::plain;

pub(crate) struct Place<'g> {
    git: &'g Git,
    /// From the repository's root.
    pub file: String,
    pub line: usize,
    /// A claim, a pattern, a column or a line's mark, to choose among the findings of the line.
    choice: Option<String>,
    /// In order, the lines at which the command names this choice in this file.
    named_lines: Vec<usize>,
}

fn split(typed: &str) -> Option<(&str, usize, Option<&str>)> {
    typed.match_indices(':').find_map(|(at, _)| {
        let rest = &typed[at + 1..];
        let (line, choice) = rest.split_once(':').unwrap_or((rest, ""));
        // Reports put a colon after the line, and people paste that.
        let choice = Some(choice).filter(|choice| !choice.is_empty());
        Some((&typed[..at], line.parse().ok()?, choice))
    })
}

impl<'g> Place<'g> {
    pub(crate) fn parse(git: &'g Git, typed: &str) -> anyhow::Result<Self> {
        let (file, line, choice) = split(typed)
            .filter(|(file, ..)| !file.is_empty())
            .with_context(|| format!("`{typed}` is not FILE:LINE, such as CLAUDE.md:12"))?;
        Ok(Self {
            git,
            file: repository_path(git, file)?,
            line,
            choice: choice.map(str::to_owned),
            named_lines: vec![line],
        })
    }

    /// The places that `words` start with, at least one, and the words after them.
    pub(crate) fn leading<'w>(
        git: &'g Git,
        words: &'w [String],
    ) -> anyhow::Result<(Vec<Self>, &'w [String])> {
        // "see ticket:12" is a reason.
        let is_place = |word: &&String| {
            split(word).is_some_and(|(file, ..)| {
                let found = git.work_dir().ok().zip(repository_path(git, file).ok());
                found.is_some_and(|(root, file)| root.join(file).exists())
                    || (file.contains('.') && !file.contains([' ', ':']))
            })
        };
        let others = words.iter().skip(1).take_while(is_place).count();
        let (places, rest) = words.split_at(words.len().min(others + 1));
        let places = places.iter().map(|typed| Self::parse(git, typed));
        let mut places: Vec<Self> = places.collect::<Result<_, _>>()?;
        let mut lines: BTreeMap<_, BTreeSet<usize>> = BTreeMap::new();
        let key = |place: &Self| (place.file.clone(), place.choice.clone());
        for place in &places {
            lines.entry(key(place)).or_default().insert(place.line);
        }
        for place in &mut places {
            place.named_lines = lines[&key(place)].iter().copied().collect();
        }
        Ok((places, rest))
    }

    /// Never empty: the false claims here, or if there are none the advice.
    pub(crate) fn findings<'p>(&self, plan: &'p Plan) -> anyhow::Result<Vec<&'p Finding>> {
        let (file, line) = (self.checked_file(plan)?, self.line);
        let is_reported = |it: &&Finding| it.is_false() || it.status == Status::Advisory;
        let own = plan.findings.iter().filter(|finding| finding.file == file);
        let own: Vec<&Finding> = own
            .filter(is_reported)
            .flat_map(Finding::with_repeats)
            .collect();
        let those = |is_meant: &dyn Fn(&Finding) -> bool| -> Vec<&Finding> {
            own.iter().copied().filter(|it| is_meant(it)).collect()
        };
        let choice = self.choice.as_deref();
        let is_choice = |text: &str| choice == Some(text);
        // Lines keep their order when they move, so a command that names all of a claim's finds each.
        let lines = those(&|it| it.is_false() && is_choice(&it.claim)).into_iter();
        let lines: BTreeSet<usize> = lines.map(|it| it.line).collect();
        let named = &self.named_lines;
        let is_now = |now: usize| match lines.len().cmp(&named.len()) {
            Ordering::Equal => named.iter().zip(&lines).any(|it| it == (&line, &now)),
            // Another command has finished the rest.
            Ordering::Less => true,
            Ordering::Greater => false,
        };
        let fit = |it: &Finding| {
            let mark = choice.filter(|choice| choice.starts_with('@') && it.is_false())?;
            Some((mark_fit(mark, it)?, Reverse(it.line.abs_diff(line))))
        };
        let best = own.iter().filter_map(|it| fit(it)).max();
        let readings = [
            those(&|it| best.is_some() && fit(it) == best),
            those(&|it| it.is_false() && is_choice(&it.claim) && is_now(it.line)),
            those(&|it| it.line == line && choice.is_none() && it.is_false()),
            those(&|it| it.line == line && (choice.is_none() || is_choice(&it.claim))),
            // Another command has taken a member out of the list.
            those(&|it| {
                it.line == line
                    && matches!(it.need, Some(Need::Members(..)))
                    && choice.is_some_and(|list| is_shortened(list, &it.claim))
            }),
            those(&|it| it.line == line && is_choice(&it.pattern.to_string())),
            those(&|it| it.line == line && is_choice(&it.column.to_string())),
        ];
        let remains = || {
            let mark = choice.filter(|it| is_mark(it))?;
            let mut found = those(&Finding::is_false);
            let is_remainder = self.is_remainder(file, mark);
            found.retain(|it| is_remainder(it));
            Some(found).filter(|it| !it.is_empty())
        };
        let found = readings.into_iter().find(|found| !found.is_empty());
        if let Some(mut found) = found.or_else(remains) {
            // Advice may quote the very words of a false claim.
            if found.iter().any(|it| it.is_false()) {
                found.retain(|it| it.is_false());
            }
            return Ok(found);
        }
        let likeness = |it: &Finding| strsim::jaro_winkler(choice.unwrap_or_default(), &it.claim);
        let distance = |it: &Finding| (!it.is_false() && it.line != line, it.line.abs_diff(line));
        let nearest = own.iter().min_by(|a, b| {
            (distance(a).cmp(&distance(b))).then(likeness(b).total_cmp(&likeness(a)))
        });
        let Some(nearest) = nearest else {
            bail!("nothing is reported in {file}");
        };
        let (place, meant) = match choice {
            None => (format!("{file}:{line}"), format!("{file}:{}", nearest.line)),
            Some(choice) => (format!("{file}:{line}:{choice}"), exact_name(nearest)),
        };
        bail!(
            "nothing is reported at {place}{}",
            did_you_mean(Some(&meant))
        )
    }

    /// For `FILE:LINE:@MARK:NAME`, the uses of that name in that line. A note says if there are none.
    pub(crate) fn mentions(&self, plan: &Plan) -> anyhow::Result<Option<Vec<Finding>>> {
        let choice = self.choice.as_deref().and_then(|it| it.split_once(':'));
        let Some((mark, name)) = choice.filter(|(mark, _)| is_mark(mark)) else {
            return Ok(None);
        };
        let path = self.checked_file(plan)?;
        let file = discovery::read_one(&self.git.work_tree()?, path);
        let mut uses = file.map_or_else(Vec::new, |file| mentions::uses(&file, name));
        let fit = |it: &Finding| {
            Some((
                mark_fit(mark, it)?,
                Reverse(it.line.abs_diff(self.line)),
                it.line,
            ))
        };
        let best = uses.iter().filter_map(fit).max();
        let lines: BTreeSet<usize> = uses.iter().map(|it| it.line).collect();
        match best {
            Some(_) => uses.retain(|it| fit(it) == best),
            None => uses.retain(self.is_remainder(path, mark)),
        }
        if uses.is_empty() {
            let (place, name) = (plain(&format!("{}:{}", self.file, self.line)), plain(name));
            let lines = Vec::from_iter(lines.iter().map(usize::to_string)).join(", ");
            output::log(&match lines.is_empty() {
                true => format!("note: {place} no longer has {name}, so it is passed over"),
                false => format!(
                    "note: the line that was {place} is gone or has changed, so it is passed over; lines that still have {name}: {lines}"
                ),
            });
        }
        Ok(Some(uses))
    }

    /// Tells whether a claim stands in what is left of the marked line, once other commands have changed
    /// both that and its neighbours: of the committed lines with the claim, the marked one is most like its own.
    fn is_remainder(&self, file: &str, mark: &str) -> impl Fn(&Finding) -> bool {
        let head = self.git.view(Some("HEAD")).ok();
        let committed = head.and_then(|it| discovery::read_one(&it, file));
        move |now| {
            let own: BTreeSet<&str> = words(&now.source_line).collect();
            let likeness = |then: &Finding| {
                let other: BTreeSet<&str> = words(&then.source_line).collect();
                (own.intersection(&other).count(), Reverse(other.len()))
            };
            let earlier = committed
                .iter()
                .flat_map(|it| mentions::uses(it, &now.claim));
            earlier.max_by_key(likeness).is_some_and(|then| {
                4 * likeness(&then).0 >= 3 * own.len()
                    && mark_fit(mark, &then).is_some_and(|(is_line, _)| is_line)
            })
        }
    }

    /// Whether it names a claim that is no longer false, as after another command of the same report.
    /// If so, a note says that.
    pub(crate) fn is_finished(&self, plan: &Plan) -> bool {
        let git = self.git;
        let (Some(choice), Ok(file)) = (&self.choice, self.checked_file(plan)) else {
            return false;
        };
        let has_it = |repo: &dyn Repo| {
            let text = repo.text(file);
            text.is_ok_and(|text| find_whole(text.as_str(), choice).next().is_some())
        };
        let mut reported = plan.false_claims().flat_map(Finding::with_repeats);
        let is_finished = self.findings(plan).is_err()
            && !reported.any(|it| it.file == file && it.claim == *choice)
            && (is_mark(choice)
                || git.view(Some("HEAD")).is_ok_and(|it| has_it(&it))
                || git.work_tree().is_ok_and(|it| has_it(&it)));
        if is_finished {
            let place = plain(&format!("{file}:{}:{choice}", self.line));
            output::log(&format!(
                "note: {place} is no longer reported, so it is passed over"
            ));
        }
        is_finished
    }

    /// The file that findings are reported in, which a symlink stands for.
    fn checked_file<'p>(&self, plan: &'p Plan) -> anyhow::Result<&'p str> {
        let mut files = plan.files.iter();
        if let Some(target) = files.find(|file| file.aliases.contains(&self.file)) {
            return Ok(&target.path);
        }
        let checked = plan.files.iter().map(|file| &file.path);
        let reported = plan.findings.iter().map(|finding| &finding.file);
        let known = checked.chain(&plan.config_files).chain(reported);
        let mut known: Vec<&str> = known.map(String::as_str).collect();
        known.dedup();
        let file = &self.file;
        known
            .iter()
            .copied()
            .find(|it| it == file)
            .with_context(|| {
                let meant = nearest_file(file, &known).map(|file| format!("{file}:{}", self.line));
                let hint = did_you_mean(meant.as_deref());
                format!("{file} is not one of the files that are checked{hint}")
            })
    }
}

fn is_mark(choice: &str) -> bool {
    choice
        .strip_prefix('@')
        .is_some_and(|it| hex::decode(it).is_ok())
}

fn is_shortened(list: &str, now: &str) -> bool {
    words(now).next().is_some() && words(now).all(|word| words(list).any(|it| it == word))
}

/// The place of this finding alone.
pub(crate) fn exact_name(finding: &Finding) -> String {
    let choice = match finding.is_false() {
        true => finding.claim.clone(),
        false => finding.pattern.to_string(),
    };
    format!("{}:{}:{choice}", finding.file, finding.line)
}

/// Leaves each finding once, however many places named it.
pub(crate) fn distinct(findings: &mut Vec<&Finding>) {
    let mut seen = std::collections::HashSet::new();
    findings.retain(|finding| seen.insert(std::ptr::from_ref(*finding)));
}
