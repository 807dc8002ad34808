//! Replaces a copy by an import or a symlink, where every tool then loads what it did before.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Error, Options, holds, meets, with_writes};
use crate::engine::copies::{self, Copies, Kind, differ_in_tool, is_litter_in, is_same, quote};
use crate::engine::discovery;
use crate::engine::known::tools;
use crate::engine::loads::{self, File, ToolLoads};
use crate::engine::path;
use crate::engine::plan::{self, Changes, Edit, Rules};
use crate::engine::repo::{Entry, Repo};
use crate::engine::text::{Text, count};

/// The original, unless a person names one. Most tools read these, and some of those follow no import.
const ORIGINALS: [&str; 4] = ["AGENTS.md", "CLAUDE.md", ".agents/skills", ".claude/skills"];
const MOST_QUOTED: usize = 5;

#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub links: Vec<Link>,
    pub refusals: Vec<Refusal>,
    /// What each tool gets afterwards, in each folder that has a link.
    pub loads: Vec<Loaded>,
    /// The imports, and the deletion of what the symlinks replace.
    pub changes: Changes,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Link {
    pub path: String,
    pub original: String,
    pub form: Form,
    /// The original's path as it is written.
    pub target: String,
    /// The original's lines that name a tool, where the copy named another.
    pub renamed: Vec<Renamed>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Renamed {
    pub own: String,
    pub original: String,
    /// Whether the copy's own line stays beside the import.
    pub is_kept: bool,
}

impl Link {
    pub(crate) fn covers(&self, file: &str) -> bool {
        holds(&self.path, file)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Form {
    Import,
    Symlink,
}

#[derive(Debug, Serialize)]
pub(crate) struct Refusal {
    pub path: String,
    pub original: String,
    pub cause: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct Loaded {
    /// Empty for the root.
    pub folder: String,
    pub tool: &'static str,
    pub name: &'static str,
    pub files: Vec<String>,
    /// How many distinct lines of instructions and distinct skills it gets.
    pub lines: usize,
    pub skills: usize,
}

/// What reaches one tool.
struct Seen {
    loads: ToolLoads,
    lines: BTreeSet<String>,
    /// By the path at which the tool finds it.
    skills: BTreeMap<String, Vec<String>>,
}

struct Linker<'a> {
    repo: &'a dyn Repo,
    /// The first file on disk below a folder that the repository does not list.
    unlisted: &'a dyn Fn(&str) -> Option<String>,
    /// Skills are tried all at once, at the end. Trying one reads them all, and one seldom fails.
    is_hopeful: bool,
    reword: bool,
    links: Vec<Link>,
    edits: Vec<Edit>,
    /// Imports, titles and lines that name their tool, which may come and go.
    exempt: BTreeSet<String>,
}

/// `to` is the file or folder that holds the originals.
pub(crate) fn link(
    repo: &dyn Repo,
    options: &Options,
    to: Option<&str>,
    unlisted: &dyn Fn(&str) -> Option<String>,
) -> Result<Outcome, Error> {
    let survey = options.survey(repo);
    options.verify(repo, &survey)?;
    let sets = survey.copies.iter();
    let sets: Vec<_> = sets
        .filter_map(|set| Some((set, original(set, to)?)))
        .collect();
    if let Some(path) = to.filter(|_| sets.is_empty()).map(str::to_owned) {
        return Err(Error::NoCopy { path, meant: None });
    }
    let mut before = BTreeMap::new();
    let mut link_all = |is_hopeful: bool| {
        let mut linker = Linker {
            repo,
            unlisted,
            is_hopeful,
            reword: options.reword,
            links: Vec::new(),
            edits: Vec::new(),
            exempt: BTreeSet::new(),
        };
        let mut refusals = Vec::new();
        for &(set, original) in &sets {
            let is_wanted = |it: &&String| *it != original && options.selects([*it, original]);
            for copy in set.paths.iter().filter(is_wanted) {
                let home = copies::home(copy);
                let before = before.entry(home).or_insert_with(|| seen(repo, home));
                let is_own = |path: &String| meets(path, copy) || meets(path, original);
                let linked = match survey.lags.iter().any(|lag| lag.paths.iter().all(is_own)) {
                    true => Err("they are out of step; run `acs copies sync` first".to_owned()),
                    false if set.kind == Kind::Skill => linker.skill(copy, original, before),
                    false => linker.file(copy, original, before),
                };
                refusals.extend(linked.err().map(|cause| Refusal {
                    path: copy.clone(),
                    original: original.clone(),
                    cause,
                }));
            }
        }
        let is_kept = |(home, before): (&&str, &Vec<Seen>)| {
            linker.fault(before, &linker.seen(home)).is_none()
        };
        let is_sound = !is_hopeful || before.iter().all(is_kept);
        (is_sound, linker, refusals)
    };
    let (_, linker, refusals) = match link_all(true) {
        (false, ..) => link_all(false),
        sound => sound,
    };
    let homes: BTreeSet<&str> = linker
        .links
        .iter()
        .map(|it| copies::home(&it.path))
        .collect();
    let loaded = |home: &str| -> Vec<Loaded> {
        let tools = linker.seen(home).into_iter();
        let summary = |seen: Seen| Loaded {
            folder: home.to_owned(),
            tool: seen.loads.tool,
            name: seen.loads.name,
            files: seen.loads.loaded.into_iter().map(|it| it.path).collect(),
            lines: seen.lines.difference(&linker.exempt).count(),
            skills: BTreeSet::from_iter(seen.skills.values()).len(),
        };
        tools
            .map(summary)
            .filter(|it| it.lines + it.skills > 0)
            .collect()
    };
    Ok(Outcome {
        loads: homes.into_iter().flat_map(loaded).collect(),
        changes: plan::admit(repo, linker.edits, &Rules::OPEN),
        links: linker.links,
        refusals,
    })
}

fn original<'a>(set: &'a Copies, to: Option<&str>) -> Option<&'a String> {
    let rank = |place: &&String| {
        let inner = path::below(copies::home(place), place).unwrap_or(place);
        let rank = ORIGINALS.iter().position(|it| holds(it, inner));
        rank.unwrap_or(ORIGINALS.len())
    };
    let allowed = |place: &&String| to.is_none_or(|to| holds(to, place));
    set.paths.iter().filter(allowed).min_by_key(rank)
}

impl Linker<'_> {
    fn file(&mut self, copy: &str, original: &str, before: &[Seen]) -> Result<(), String> {
        let read = |path| discovery::read_one(self.repo, path).ok_or(format!("{path} is not text"));
        let (own, theirs) = (read(copy)?, read(original)?);
        if let Some(notice) = own
            .managed_by(0)
            .filter(|_| own.managed[0].span.end == own.document.content().len())
        {
            return Err(format!("another program writes it ({notice})"));
        }
        let (text, target) = (
            &own.document.text,
            path::relative(path::parent(copy), original),
        );
        let (ours, body) = (filled(text), filled(&theirs.document.text));
        let is_title = |lines: &[&str]| lines.first().is_some_and(|it| it.starts_with("# "));
        // A shared title is passed over too where the line below it names each copy's tool.
        let is_named_below =
            (ours.get(1).zip(body.get(1))).is_some_and(|(own, line)| differ_in_tool(own, line));
        let skipped =
            usize::from(is_title(&body) && (ours.first() != body.first() || is_named_below));
        let titles = [&ours, &body]
            .into_iter()
            .filter(|it| skipped == 1 && is_title(it));
        let titles: Vec<String> = titles.map(|lines| lines[0].to_owned()).collect();
        let mut body = &body[skipped..];
        let twin = |line: &str| {
            let mut own = ours.iter().filter(|own| differ_in_tool(own, line));
            own.next().copied().filter(|_| !ours.contains(&line))
        };
        let twins: Vec<(&str, &str)> = (body.iter())
            .filter_map(|line| Some((twin(line)?, *line)))
            .collect();
        while body.first().is_some_and(|line| twin(line).is_some()) {
            body = &body[1..];
        }
        while body.last().is_some_and(|line| twin(line).is_some()) {
            body = &body[..body.len() - 1];
        }
        let inner = Vec::from_iter(twins.iter().copied().filter(|it| body.contains(&it.1)));
        let is_body = |window: &[&str]| {
            let mut pairs = window.iter().zip(body);
            !body.is_empty() && pairs.all(|(own, line)| own == line || twin(line) == Some(*own))
        };
        // Its own lines before and after the shared text stay around the import.
        let start = (ours.windows(body.len().max(1))).position(is_body);
        let Some(start) = start else {
            let lacking = body
                .iter()
                .filter(|it| !ours.contains(it) && twin(it).is_none());
            return Err(match &Vec::from_iter(lacking.copied())[..] {
                [] => "it has lines of its own in the midst of the shared text; move them to its start or end".to_owned(),
                lines => format!("only {original} says {}; word that alike in both, or delete it there, and link again", quoted(lines)),
            });
        };
        if !inner.is_empty() && !self.reword {
            return Err(names_its_tool(&inner));
        }
        let (first, last) = (ours[start], ours[start + body.len() - 1]);
        let span = own.document.span_of(first).start..own.document.span_of(last).end;
        let import = format!("@{target}");
        let edit = Edit::replace(
            copy,
            text,
            span,
            import.clone(),
            format!("import {original}"),
        );
        let deletion = Edit::delete(copy, text, format!("link to {original}"));
        self.exempt.extend(titles.into_iter().chain([import]));
        for &(own, line) in &twins {
            self.exempt.insert(line.to_owned());
            self.exempt.extend(self.reword.then(|| own.to_owned()));
        }
        let link = |form| Link {
            renamed: renamed(&twins, &|line| {
                form == Form::Import && !body.contains(&line)
            }),
            path: copy.to_owned(),
            original: original.to_owned(),
            form,
            target: target.clone(),
        };
        let imported = self.attempt(link(Form::Import), vec![edit], before);
        imported.or_else(|_| match twins.is_empty() || self.reword {
            true => self.attempt(link(Form::Symlink), vec![deletion], before),
            false => Err(names_its_tool(&twins)),
        })
    }

    /// The folder is linked, since Codex passes over a SKILL.md that is a link itself.
    fn skill(&mut self, copy: &str, original: &str, before: &[Seen]) -> Result<(), String> {
        let (repo, tree) = (self.repo, self.repo.tree());
        if tools::skill_readers(&format!("{copy}/SKILL.md"))
            .next()
            .is_none()
        {
            return Err(
                "it is not known how the tool that reads this folder treats a link".to_owned(),
            );
        }
        let text = |path: &str| {
            tree.get(path)
                .filter(|it| it.is_file())
                .and_then(|_| repo.text(path).ok())
        };
        let mut twins: Vec<(String, String)> = Vec::new();
        for (folder, other) in [(copy, original), (original, copy)] {
            for Entry { path, .. } in tree.under(folder) {
                let twin = format!("{other}{}", &path[folder.len()..]);
                match text(path).zip(text(&twin)) {
                    Some((one, other)) if is_same(&one, &other) => {}
                    Some((one, other)) if tool_lines(&one, &other).is_some() => {
                        twins.extend(
                            tool_lines(&one, &other)
                                .filter(|_| folder == copy)
                                .into_iter()
                                .flatten(),
                        );
                    }
                    // The original stays, so nothing of its litter is lost.
                    _ if folder == original && is_litter_in(folder, path) => {}
                    _ if tree.contains(&twin) => return Err(format!("{path} differs from {twin}")),
                    _ => return Err(format!("there is no {twin}")),
                }
            }
        }
        if let Some(file) = (self.unlisted)(copy) {
            return Err(format!("git ignores {file}, which would be lost"));
        }
        let twins = Vec::from_iter(twins.iter().map(|(own, line)| (&**own, &**line)));
        if !twins.is_empty() && !self.reword {
            return Err(names_its_tool(&twins));
        }
        (self.exempt).extend(
            twins
                .iter()
                .flat_map(|it| [it.0.to_owned(), it.1.to_owned()]),
        );
        let delete = |it: &Entry| {
            Some(Edit::delete(
                &it.path,
                &text(&it.path)?,
                format!("link to {original}"),
            ))
        };
        let link = Link {
            path: copy.to_owned(),
            original: original.to_owned(),
            form: Form::Symlink,
            renamed: renamed(&twins, &|_| false),
            target: path::relative(path::parent(copy), original),
        };
        let edits = tree.under(copy).iter().filter_map(delete);
        if !self.is_hopeful {
            return self.attempt(link, edits.collect(), before);
        }
        self.edits.extend(edits);
        self.links.push(link);
        Ok(())
    }

    /// Keeps the link if every tool then gets what it got before.
    fn attempt(&mut self, link: Link, edits: Vec<Edit>, before: &[Seen]) -> Result<(), String> {
        let known = self.edits.len();
        self.edits.extend(edits);
        self.links.push(link.clone());
        let after = self.seen(copies::home(&link.path));
        let mut files = after.iter().flat_map(|seen| &seen.loads.loaded);
        let is_followed = link.form == Form::Symlink
            || files.any(|file| file.imported_by.as_ref() == Some(&link.path));
        let fault = self.fault(before, &after);
        let Some(fault) = fault.or((!is_followed).then(|| "no tool follows the import".to_owned()))
        else {
            return Ok(());
        };
        self.edits.truncate(known);
        self.links.pop();
        Err(fault)
    }

    fn fault(&self, before: &[Seen], after: &[Seen]) -> Option<String> {
        let mut tools = before.iter().zip(after);
        tools.find_map(|(before, after)| self.difference(before, after))
    }

    fn difference(&self, before: &Seen, after: &Seen) -> Option<String> {
        let name = before.loads.name;
        let only = |one: &Seen, other: &Seen| {
            let mut lines = one.lines.difference(&other.lines);
            lines
                .find(|it| !self.exempt.contains(*it))
                .map(|it| quote(it))
        };
        let skills = |seen: &Seen| {
            let mut skills = seen.skills.clone();
            (skills.values_mut()).for_each(|lines| lines.retain(|it| !self.exempt.contains(it)));
            skills
        };
        let lost = only(before, after).map(|line| format!("{name} would lose {line}"));
        lost.or_else(|| Some(format!("{name} would also get {}", only(after, before)?)))
            .or_else(|| {
                (skills(before) != skills(after)).then(|| format!("{name} would get other skills"))
            })
    }

    /// With the links so far.
    fn seen(&self, home: &str) -> Vec<Seen> {
        let changes = plan::admit(self.repo, self.edits.clone(), &Rules::OPEN);
        let symlinks = self.links.iter().filter(|link| link.form == Form::Symlink);
        let symlinks = symlinks.map(|link| (link.path.clone(), link.target.clone()));
        seen(
            &with_writes(self.repo, &changes.writes).with_links(symlinks),
            home,
        )
    }
}

/// The lines in which two texts differ, if each pair differs only in the tool that it names.
fn tool_lines(one: &Text, other: &Text) -> Option<Vec<(String, String)>> {
    let [one, other] = [one, other].map(filled);
    let differing = one.iter().zip(&other).filter(|(own, line)| own != line);
    let pair = |(own, line): (&&str, &&str)| {
        differ_in_tool(own, line).then(|| ((*own).to_owned(), (*line).to_owned()))
    };
    let pairs: Vec<_> = differing.map(pair).collect::<Option<_>>()?;
    (one.len() == other.len() && !pairs.is_empty()).then_some(pairs)
}

/// `twins` are lines of the copy, each with the original's.
fn renamed(twins: &[(&str, &str)], is_kept: &dyn Fn(&str) -> bool) -> Vec<Renamed> {
    let one = |&(own, original): &(&str, &str)| Renamed {
        own: own.to_owned(),
        original: original.to_owned(),
        is_kept: is_kept(original),
    };
    twins.iter().map(one).collect()
}

fn names_its_tool(twins: &[(&str, &str)]) -> String {
    let own = Vec::from_iter(twins.iter().map(|it| it.0));
    format!(
        "a link would put the name of another tool in {}; word that alike in both, or accept it with `acs copies link --reword`",
        quoted(&own)
    )
}

fn quoted(lines: &[&str]) -> String {
    let shown = Vec::from_iter(lines.iter().take(MOST_QUOTED).map(|it| quote(it))).join(", ");
    match lines.len().saturating_sub(MOST_QUOTED) {
        0 => shown,
        more => format!("{shown} and {}", count(more, "more line")),
    }
}

/// The lines that are not blank, as slices of the text.
fn filled(text: &Text) -> Vec<&str> {
    let lines = text.as_str().lines();
    lines.filter(|line| !line.trim().is_empty()).collect()
}

/// What `acs loads` shows for each tool, as text.
fn seen(repo: &dyn Repo, home: &str) -> Vec<Seen> {
    let lines = |file: &File| -> Vec<String> {
        let text = repo
            .text(&file.path)
            .map(Text::into_string)
            .unwrap_or_default();
        let kept = text
            .lines()
            .take(file.first_lost_line.map_or(usize::MAX, |line| line - 1));
        kept.filter(|line| !line.trim().is_empty())
            .map(str::to_owned)
            .collect()
    };
    let seen = |loads: ToolLoads| {
        let skills = loads.on_demand.iter().filter(|file| file.reason == "skill");
        Seen {
            lines: loads.loaded.iter().flat_map(lines).collect(),
            skills: skills
                .map(|file| (file.path.clone(), lines(file)))
                .collect(),
            loads,
        }
    };
    loads::loads(repo, home, &[])
        .tools
        .into_iter()
        .map(seen)
        .collect()
}
