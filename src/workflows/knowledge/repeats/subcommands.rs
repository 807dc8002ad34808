//! Lists of a command's subcommands, in any form, of which the page has gained or lost one.
//!
//! The page's commands are one tree, wherever on it each stands.

use std::collections::{BTreeMap, BTreeSet};

use super::super::affected::Affected;
use super::super::compare::Comparison;
use super::super::listed::{Mend, Touch};
use super::super::lists::runs_of_names;
use super::super::passages::{Kind, Passage, place};
use super::commands::{is_chain, leading_words};
use crate::engine::document::{Document, Line, MAX_LINE_BYTES, Zone};

/// In one file, for one new subcommand.
const MOST_LISTS: usize = 2;

/// By command, the words that follow it.
type Tree<'a> = BTreeMap<Vec<&'a str>, BTreeSet<&'a str>>;

/// The lines of a code block, a list or a table, or sibling headings, or the names of a sentence, each with its opening words.
struct Run<'a> {
    document: &'a Document,
    entries: Vec<(&'a Line, Vec<&'a str>)>,
    /// It is all the code blocks below the subheadings of one section.
    is_spread: bool,
}

#[derive(Default)]
pub(super) struct Subcommands<'a> {
    old: Tree<'a>,
    new: Tree<'a>,
    page: &'a [Passage],
    files: Vec<Vec<Run<'a>>>,
}

impl<'a> Subcommands<'a> {
    pub(super) fn new(affected: &'a Affected, comparison: &'a Comparison) -> Self {
        let [old, new] = [&comparison.old, &comparison.new]
            .map(|page| page.iter().flat_map(commands).collect::<Vec<_>>());
        let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
        for command in &old {
            *uses.entry(command[0]).or_default() += 1;
        }
        // A page shows `git` or `npm` only in passing.
        let most = uses.values().max().copied().unwrap_or_default();
        let is_own = |it: &&Vec<&str>| uses.get(it[0]).is_some_and(|count| count * 4 >= most);
        let [old, new] = [old, new].map(|all| {
            let mut tree = Tree::new();
            for command in all.iter().filter(is_own) {
                for (depth, word) in command.iter().enumerate().skip(1) {
                    let parent = command[..depth].to_vec();
                    tree.entry(parent).or_default().insert(word);
                }
            }
            tree
        });
        let files = affected.documents.iter().map(runs).collect();
        Self {
            old,
            new,
            page: &comparison.new,
            files,
        }
    }

    /// The fullest lists that lack a subcommand which this passage brings in.
    pub(super) fn lacking(&self, passage: &'a Passage) -> Vec<Touch> {
        let mut touches = Vec::new();
        for (parent, member) in self.unknown_to(&self.old, passage) {
            let name = format!("{} {member}", parent.join(" "));
            let earlier = self
                .page
                .iter()
                .take_while(|it| !std::ptr::eq(*it, passage));
            let earlier: Vec<_> = earlier.flat_map(commands).collect();
            let earlier = earlier.iter().rev().filter(|it| it.starts_with(&parent));
            let earlier = earlier.filter_map(|it| it.get(parent.len()));
            for runs in &self.files {
                let lists = runs.iter().filter_map(|run| {
                    let members = run.members(&parent, &self.old[&parent]);
                    let size = BTreeSet::from_iter(members.iter().map(|it| it.1)).len();
                    // Of several blocks, it belongs in the one with the command that it follows on the page.
                    let mut earlier = earlier.clone().filter(|_| run.is_spread);
                    let neighbour = earlier.find_map(|own| members.iter().rfind(|it| it.1 == *own));
                    let (last, _) = *neighbour.or(members.last())?;
                    (!has(runs, last, &name)).then_some((size, run, last))
                });
                let mut lists: Vec<_> = lists.collect();
                let whole = lists
                    .iter()
                    .filter(|it| !it.1.is_spread)
                    .map(|it| it.0)
                    .max();
                lists.retain(|it| !it.1.is_spread || whole.unwrap_or(0) * 3 < it.0 * 2);
                lists.sort_by_key(|it| std::cmp::Reverse(it.0));
                // Beside a full list, a few commands are a first lesson.
                let fullest = lists.first().map_or(0, |it| it.0);
                lists.retain(|it| it.0 * 3 >= fullest * 2);
                let lists = lists.into_iter().take(MOST_LISTS);
                touches.extend(lists.map(|(_, run, line)| Touch {
                    rank: 0.8,
                    mend: Some(Mend::Add {
                        name: name.clone(),
                        after: None,
                        text: None,
                    }),
                    ..Touch::new(run.document, line, run.lacks(&name))
                }));
            }
        }
        touches
    }

    /// The entries for a subcommand that this passage showed, and that the page no longer does.
    pub(super) fn lost(&self, passage: &'a Passage) -> Vec<Touch> {
        let mut touches = Vec::new();
        for (parent, member) in self.unknown_to(&self.new, passage) {
            let reason = format!("the page no longer shows `{} {member}`", parent.join(" "));
            for run in self.files.iter().flatten() {
                let members = run.members(&parent, &self.old[&parent]).into_iter();
                touches.extend(members.filter(|it| it.1 == member).map(|it| Touch {
                    rank: 0.95,
                    word: Some(member.to_owned()),
                    ..Touch::new(run.document, it.0, reason.clone())
                }));
            }
        }
        touches
    }

    /// For each command of a passage, its first word that the tree lacks, after those that it has.
    fn unknown_to(
        &self,
        tree: &Tree<'a>,
        passage: &'a Passage,
    ) -> BTreeSet<(Vec<&'a str>, &'a str)> {
        let parting = |command: Vec<&'a str>| {
            let is_unknown = |depth: &usize| {
                let members = tree.get(&command[..*depth]);
                members.is_none_or(|all| !all.contains(command[*depth]))
            };
            let depth = (1..command.len()).find(is_unknown)?;
            let parent = &command[..depth];
            // What follows a command that had no subcommands is a value.
            (self.old.get(parent)?.len() > 1).then(|| (parent.to_vec(), command[depth]))
        };
        commands(passage).into_iter().filter_map(parting).collect()
    }
}

impl<'a> Run<'a> {
    fn lacks(&self, name: &str) -> String {
        match self.is_spread {
            true => {
                format!("the page now shows `{name}`, and the code blocks of this section do not")
            }
            false => format!("the page now shows `{name}`, and this list does not"),
        }
    }

    /// The subcommand of each entry, if this is a list of the parent's. The page had those in `known`.
    fn members(&self, parent: &[&str], known: &BTreeSet<&str>) -> Vec<(&'a Line, &'a str)> {
        // An entry may leave out the program, or the whole parent.
        let written = [parent, &parent[1..], &[]].into_iter().map(|lead| {
            let members = self.entries.iter().filter_map(|(line, words)| {
                let member = words.get(lead.len()).filter(|_| words.starts_with(lead));
                Some((*line, *member?))
            });
            (lead.is_empty(), members.collect::<Vec<_>>())
        });
        let mut lists = written.filter(|(is_bare, members)| {
            let own = BTreeSet::from_iter(members.iter().map(|it| it.1));
            let shared = own.iter().filter(|it| known.contains(**it)).count();
            let is_list = match is_bare {
                true => shared > 2 && shared * 5 >= own.len() * 2,
                // A recipe has other commands between them.
                false => own.len() > 3 || members.len() * 2 > self.entries.len(),
            };
            is_list && shared > 1 && shared * 3 >= known.len() && own.len() >= known.len().min(3)
        });
        lists.next().map(|it| it.1).unwrap_or_default()
    }
}

/// Whether the file has an entry for this command, or the list of this line one for its last words.
pub(crate) fn is_listed(document: &Document, line: &Line, command: &str) -> bool {
    command.contains(' ') && has(&runs(document), line, command)
}

fn has(runs: &[Run], line: &Line, command: &str) -> bool {
    let command: Vec<&str> = command.split(' ').collect();
    runs.iter().any(|run| {
        let is_own = run.entries.iter().any(|it| it.0.number == line.number);
        let starts = if is_own { command.len() } else { 1 };
        let shows = |words: &[&str]| (0..starts).any(|at| words.starts_with(&command[at..]));
        run.entries.iter().any(|it| shows(&it.1))
    })
}

/// Those of a line of code, or of the code spans in prose.
fn commands(passage: &Passage) -> Vec<Vec<&str>> {
    let code: Vec<&str> = match passage.kind {
        Kind::Code => vec![&passage.text],
        _ => passage.text.split('`').skip(1).step_by(2).collect(),
    };
    code.into_iter()
        .flat_map(pipeline)
        .filter(|it| it.len() > 1)
        .collect()
}

/// The opening words of each command in a line.
fn pipeline(line: &str) -> impl Iterator<Item = Vec<&str>> {
    let code = line.split(" #").take(1).filter(|it| !it.starts_with('#'));
    let commands = code
        .flat_map(|it| it.split(" | "))
        .flat_map(|it| it.split(" && "));
    commands.map(|it| leading_words(it.trim().trim_start_matches("$ ")))
}

fn runs(document: &Document) -> Vec<Run<'_>> {
    let mut runs: BTreeMap<(usize, Kind), Vec<_>> = BTreeMap::new();
    for line in document
        .lines
        .iter()
        .filter(|it| it.span.len() <= MAX_LINE_BYTES)
    {
        let (text, (kind, start)) = (document.line_text(line).trim(), place(document, line));
        let all: Vec<Vec<&str>> = match kind {
            _ if line.zone == Zone::FenceMarker => continue,
            Kind::Data => continue,
            // A sentence of names is a list by itself.
            Kind::Prose => {
                let names = runs_of_names(text).into_iter().flatten();
                let names = names.filter(|it| it.0 == "`").map(|it| (line, vec![it.1]));
                runs.insert((line.number, kind), names.collect());
                continue;
            }
            // In a program's help, two spaces part a name from what it does.
            Kind::Code => pipeline(text.split("  ").next().unwrap_or(text)).collect(),
            Kind::Item | Kind::Row | Kind::Heading => {
                let opening = text.trim_start_matches(|c: char| !c.is_alphabetic());
                let name = opening.split(['`', ']', '*', '|', ':']).take(1);
                name.map(leading_words).collect()
            }
        };
        let entries = all.into_iter().filter(|words| !words.is_empty());
        let run = runs.entry((start, kind)).or_default();
        run.extend(entries.map(|words| (line, words)));
    }
    // A block that is half pipelines shows recipes.
    runs.retain(|&(_, kind), entries| {
        let lines = BTreeMap::from_iter(entries.iter().map(|it| (it.0.number, it.0)));
        let chains = lines.values().filter(|it| is_chain(document.line_text(it)));
        kind != Kind::Code || chains.count() * 2 < lines.len()
    });
    let mut sections: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    let blocks = runs.iter().filter(|it| it.0.1 == Kind::Code);
    for entry in blocks.flat_map(|it| it.1) {
        let section = document.headings_above(entry.0).nth(1);
        if let Some(section) = section.filter(|it| it.level > 1) {
            sections
                .entry(section.line)
                .or_default()
                .push(entry.clone());
        }
    }
    let spread = sections.into_values().map(|it| (it, true));
    let all = runs.into_values().map(|it| (it, false)).chain(spread);
    let run = |(entries, is_spread)| Run {
        document,
        entries,
        is_spread,
    };
    all.map(run).collect()
}
