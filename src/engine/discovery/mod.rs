//! Finds and reads a repository's context files.

pub(crate) mod config;
mod imports;
pub(crate) mod managed;

use std::cell::LazyCell;
use std::collections::BTreeMap;

pub(crate) use super::known::tools::{FileKind, classify, home};
pub(crate) use imports::imports;
pub(crate) use managed::Managed;

use super::crash::Crashes;
use super::document::{Document, MAX_LINE_BYTES, Zone};
use super::history::History;
use super::known::files::is_markdown;
use super::known::tools::Format;
use super::path;
use super::repo::{Repo, Resolved};
use super::text::{NOT_UNICODE, Text, is_one_of};

/// The files at the root that can be canonical, in the order in which they are reported.
pub(crate) const ROOT_FILES: [&str; 4] = [
    "CLAUDE.md",
    "AGENTS.md",
    ".cursorrules",
    ".github/copilot-instructions.md",
];
pub(crate) const MAX_CONTEXT_BYTES: usize = 2 << 20;
pub(crate) const MAX_CONTEXT_FILES: usize = 2_000;
/// Of all context files and agent config together. Dense claims take fifty times their size in memory.
pub(crate) const MAX_TOTAL_BYTES: usize = 32 << 20;
const MAX_IMPORT_HOPS: usize = 5;
const MAX_POINTER_WORDS: usize = 25;

#[derive(Clone, Debug)]
pub(crate) struct ContextFile {
    pub document: Document,
    pub kind: FileKind,
    /// The folder whose work it guides.
    pub home: String,
    /// The symlinks that lead to it.
    pub aliases: Vec<String>,
    /// The file that this one only imports or links to, and so stands for.
    pub points_to: Option<String>,
    pub managed: Vec<Managed>,
}

impl ContextFile {
    pub(crate) fn path(&self) -> &str {
        &self.document.path
    }

    /// Its own path, then those of its symlinks.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path()).chain(self.aliases.iter().map(String::as_str))
    }

    /// `None` for a context file proper.
    pub(crate) fn config_format(&self) -> Option<Format> {
        match self.kind {
            FileKind::Config(format) => Some(format),
            _ => None,
        }
    }

    /// The generator or upstream that owns the text at this offset.
    pub(crate) fn managed_by(&self, offset: usize) -> Option<&str> {
        let region = self
            .managed
            .iter()
            .find(|region| region.span.contains(&offset))?;
        Some(&region.source)
    }

    /// Whether it was written for this repository. Rules, skills and subagents are often copied, and an
    /// imported document was written for another purpose.
    pub(crate) fn is_guide(&self) -> bool {
        matches!(self.kind, FileKind::Instructions | FileKind::Config(_))
    }

    /// Every agent in the repository obeys it, wherever it came from.
    pub(crate) fn is_root_guide(&self) -> bool {
        self.is_guide() && self.home.is_empty()
    }

    /// Skills, subagents and the files that a tool ships to its users often describe other projects,
    /// so less can be proved of them.
    pub(crate) fn may_describe_other_projects(&self) -> bool {
        matches!(
            self.kind,
            FileKind::Skill | FileKind::Subagent | FileKind::Config(_)
        ) || (self.kind == FileKind::Instructions && is_inside_skill(self.path()))
            || self
                .home
                .split('/')
                .any(|folder| matches!(folder, "assets" | "resources"))
            || self.lies_among_plans_or_records()
    }

    /// What guides `docs/future/` or `docs/archive/` tells of another time.
    fn lies_among_plans_or_records(&self) -> bool {
        let mut folders = self.home.split('/');
        let holds_documents = |top: &str| top.starts_with(['_', '.']) || is_one_of(top, "doc docs");
        folders.next().is_some_and(holds_documents)
            && folders.any(|it| {
                is_one_of(
                    it,
                    "future plans proposals rfcs drafts archive archived legacy old",
                )
            })
    }
}

#[derive(Debug, Default)]
pub(crate) struct Discovered {
    /// The root files first, then by kind and path.
    pub files: Vec<ContextFile>,
    /// Agent config, by path. Its claims are checked, but it is no context file.
    pub config: Vec<ContextFile>,
    /// Each file that was passed over, with the cause.
    pub notes: Vec<String>,
    /// The context files among those. A link to nothing is none.
    pub skipped: Vec<String>,
    /// Reading stopped at `MAX_TOTAL_BYTES`.
    pub has_too_much_text: bool,
    pub crashes: Crashes,
}

/// Every context file, with what it imports. `extra` names files that no tool loads by itself.
pub(crate) fn discover(repo: &dyn Repo, extra: &[String]) -> Discovered {
    let mut wanted: Vec<(String, FileKind)> = Vec::new();
    for entry in repo.tree().entries() {
        wanted.extend(classify(&entry.path).map(|kind| (entry.path.clone(), kind)));
        // A folder of rules or skills is often a link to one that several tools share.
        for file in repo.linked(&entry.path, entry.kind) {
            let kind = classify(&file).filter(|kind| *kind != FileKind::Instructions);
            wanted.extend(kind.map(|kind| (file, kind)));
        }
    }
    wanted.extend(extra.iter().map(|file| (file.clone(), FileKind::Rule)));
    wanted.sort_by_cached_key(|(file, kind)| (rank(file), *kind, file.contains('/'), file.clone()));
    let mut reader = Reader::new(repo);
    for (file, kind) in wanted {
        reader.add(&file, kind, home(&file));
    }
    reader.follow_imports();
    let config = reader
        .found
        .crashes
        .contain_across_files(|| config::all(repo));
    config
        .iter()
        .flatten()
        .for_each(|file| reader.add_config(file));
    reader.note_miscased();
    reader.found
}

/// The name under which agents would read this file at the root, if only its letter case is wrong.
/// Further down, `agents.md` is most often a page about agents.
pub(crate) fn in_right_case(file: &str) -> Option<String> {
    let stem = path::without_extension(file);
    let is_near = !file.contains('/') && file[stem.len()..].eq_ignore_ascii_case(".md");
    let right = is_near.then(|| stem.to_ascii_uppercase() + ".md")?;
    (classify(file).is_none() && classify(&right).is_some()).then_some(right)
}

/// Exactly these files.
pub(crate) fn read_only(repo: &dyn Repo, files: &[String]) -> Discovered {
    let mut reader = Reader::new(repo);
    let config = LazyCell::new(|| config::all(repo));
    for file in files {
        let may_be_named = file.ends_with(".json") || config::locate(repo, file).is_some();
        let own = may_be_named
            .then(|| config.iter().find(|it| it.path == *file))
            .flatten();
        own.into_iter().for_each(|own| reader.add_config(own));
        if own.is_none_or(|own| own.format == Format::MisnamedRule) {
            reader.add(file, kind_of(file), home(file));
        }
    }
    reader.found
}

/// One file, for a caller that must not take a crash for a missing file: a panic passes through.
pub(crate) fn read_one(repo: &dyn Repo, file: &str) -> Option<ContextFile> {
    if let Some(own) = config::locate(repo, file).filter(|own| own.format.is_data()) {
        return config::read(repo, &own).ok();
    }
    let mut reader = Reader::new(repo);
    reader.try_add(file, kind_of(file), home(file)).ok()?;
    reader.found.files.pop()
}

fn kind_of(named: &str) -> FileKind {
    classify(named).unwrap_or(FileKind::Instructions)
}

/// An `AGENTS.md` that comes with a skill is part of that skill.
fn is_inside_skill(file: &str) -> bool {
    // Tools that are not known yet keep their skills in a dot folder too.
    let mut folders = path::ancestors(path::parent(file)).skip(1);
    folders.any(|folder| {
        path::file_name(folder) == "skills"
            && path::file_name(path::parent(folder)).starts_with('.')
    })
}

fn rank(file: &str) -> usize {
    ROOT_FILES
        .iter()
        .position(|root| *root == file)
        .unwrap_or(ROOT_FILES.len())
}

/// The chosen file, else CLAUDE.md, else the root file changed last. A pointer stands for its target.
pub(crate) fn canonical<'a>(
    files: &'a [ContextFile],
    chosen: Option<&str>,
    history: &History,
) -> Option<&'a ContextFile> {
    let named = |name: &str| {
        files
            .iter()
            .find(|file| file.names().any(|own| own == name))
    };
    let file = chosen.or(Some(ROOT_FILES[0])).and_then(named).or_else(|| {
        let roots: Vec<&ContextFile> = ROOT_FILES.iter().filter_map(|name| named(name)).collect();
        let age = |file: &&&ContextFile| {
            history
                .last_commit(file.path())
                .map_or(usize::MAX, |(age, _)| age)
        };
        if roots.len() > 1 {
            roots.iter().min_by_key(age).copied()
        } else {
            roots.first().copied().or(files.first())
        }
    })?;
    Some(file.points_to.as_deref().and_then(named).unwrap_or(file))
}

struct Reader<'a> {
    repo: &'a dyn Repo,
    found: Discovered,
    index_of: BTreeMap<String, usize>,
    is_full: bool,
    bytes_read: usize,
}

impl<'a> Reader<'a> {
    fn new(repo: &'a dyn Repo) -> Self {
        Self {
            repo,
            found: Discovered::default(),
            index_of: BTreeMap::new(),
            is_full: false,
            bytes_read: 0,
        }
    }

    fn add(&mut self, name: &str, kind: FileKind, home: &str) {
        if self.found.has_too_much_text {
            return;
        }
        let crashes = std::mem::take(&mut self.found.crashes);
        let added = crashes.contain(name, || self.try_add(name, kind, home));
        self.found.crashes = crashes;
        if let Some(Err(cause)) = added {
            self.found
                .notes
                .push(format!("{name} was skipped: {cause}"));
            if !matches!(self.repo.resolve(name), Resolved::Missing(_)) {
                self.found.skipped.push(name.to_owned());
            }
        }
    }

    fn add_config(&mut self, file: &config::Located) {
        if self.found.has_too_much_text {
            return;
        }
        let read = || config::read(self.repo, file);
        let Some(read) = self.found.crashes.contain(&file.path, read) else {
            return;
        };
        match read.and_then(|read| self.admit(&file.path, &read.document.text).map(|()| read)) {
            Ok(read) => self.found.config.push(read),
            Err(cause) => {
                let note = format!("{} was skipped: {cause}", file.path);
                self.found.notes.push(note);
            }
        }
    }

    /// Counts a file towards the total, and notes what of it cannot be checked.
    fn admit(&mut self, file: &str, text: &Text) -> Result<(), String> {
        self.bytes_read += text.bytes().len();
        if self.bytes_read > MAX_TOTAL_BYTES {
            self.found.has_too_much_text = true;
            let limit = MAX_TOTAL_BYTES >> 20;
            return Err(format!(
                "it and all after it are past the limit of {limit} MiB of text"
            ));
        }
        if !text.is_unicode() {
            self.found.notes.push(format!(
                "{file} {NOT_UNICODE}. Until then only its ASCII claims are checked, and only ASCII is written to it"
            ));
        }
        Ok(())
    }

    fn note_miscased(&mut self) {
        let tree = self.repo.tree();
        for file in tree.each_child("").filter(|child| !child.is_folder) {
            let right = in_right_case(file.path).filter(|right| !tree.contains(right));
            if let Some(right) = right.filter(|_| !self.index_of.contains_key(file.path)) {
                self.found.notes.push(format!(
                    "{} was skipped: agents look for {right}, and on Linux letter case matters; rename it",
                    file.path
                ));
                self.found.skipped.push(file.path.to_owned());
            }
        }
    }

    fn try_add(&mut self, name: &str, kind: FileKind, home: &str) -> Result<(), String> {
        let real = match self.repo.resolve(name) {
            Resolved::Found(real) if self.repo.tree().get(&real).is_some() => real,
            Resolved::Found(_) => return Ok(()),
            Resolved::Missing(target) => return Err(format!("there is no {target}")),
            Resolved::InSubmodule | Resolved::Outside => {
                return Err("it is a link that leaves the repository".into());
            }
        };
        let aliases = (real != name).then(|| name.to_owned());
        if let Some(&index) = self.index_of.get(&real) {
            let known = &mut self.found.files[index].aliases;
            let unseen = aliases.filter(|alias| !known.contains(alias));
            known.extend(unseen);
            return Ok(());
        }
        if self.found.files.len() >= MAX_CONTEXT_FILES {
            let is_first = !std::mem::replace(&mut self.is_full, true);
            return if is_first {
                Err(format!(
                    "it and all after it are past the limit of {MAX_CONTEXT_FILES} context files"
                ))
            } else {
                Ok(())
            };
        }
        let bytes = self.repo.stored(&real).map_err(|error| error.to_string())?;
        if bytes.len() > MAX_CONTEXT_BYTES {
            return Err(format!("it is larger than {} MiB", MAX_CONTEXT_BYTES >> 20));
        }
        let text = Text::decode(bytes);
        if text.as_str().contains('\0') {
            return Err("it is not text".into());
        }
        self.admit(&real, &text)?;
        let document = Document::parse(&real, text);
        let overlong = document
            .lines
            .iter()
            .filter(|line| line.span.len() > MAX_LINE_BYTES);
        let limit = MAX_LINE_BYTES >> 10;
        self.found.notes.extend(overlong.map(|line| {
            format!(
                "{real} line {} was skipped: it is longer than {limit} KiB",
                line.number
            )
        }));
        self.found.files.push(ContextFile {
            points_to: pointer_target(self.repo, &document),
            managed: managed::regions(self.repo, &document),
            document,
            kind,
            home: home.to_owned(),
            aliases: aliases.into_iter().collect(),
        });
        self.index_of.insert(real, self.found.files.len() - 1);
        Ok(())
    }

    fn follow_imports(&mut self) {
        let mut start = 0;
        for _ in 0..MAX_IMPORT_HOPS {
            let importers = self.found.files[start..]
                .iter()
                .filter(|file| !file.may_describe_other_projects());
            let mut imported = Vec::new();
            for file in importers {
                let written = imports(&file.document)
                    .into_iter()
                    .filter_map(|target| path::join(path::parent(file.path()), target));
                let targets = written
                    .chain(file.points_to.clone())
                    .filter(|target| is_markdown(target) && self.repo.exists(target));
                imported.extend(targets.map(|target| (target, file.home.clone())));
            }
            start = self.found.files.len();
            for (target, home) in imported {
                self.add(&target, FileKind::Imported, &home);
            }
        }
    }
}

/// The one Markdown file that a file of a few words imports, links to or names.
fn pointer_target(repo: &dyn Repo, document: &Document) -> Option<String> {
    let body = document
        .lines
        .iter()
        .filter(|line| !matches!(line.zone, Zone::Heading | Zone::Comment | Zone::FrontMatter));
    let words: Vec<&str> = body
        .flat_map(|line| document.line_text(line).split_whitespace())
        .take(MAX_POINTER_WORDS + 1)
        .collect();
    let mut targets = imports(document);
    targets.extend(
        document
            .links
            .iter()
            .map(|link| document.slice(&link.target)),
    );
    // Where git cannot make symlinks, it checks one out as a file that holds the target.
    targets.extend(words.first().filter(|_| words.len() == 1));
    let mut files: Vec<String> = targets
        .iter()
        .filter_map(|target| path::join(path::parent(&document.path), target))
        .collect();
    files.retain(|file| is_markdown(file) && *file != document.path && repo.exists(file));
    files.dedup();
    // A file that names code has something of its own to say.
    let has_code = document
        .code_spans
        .iter()
        .any(|code| !is_markdown(document.slice(code)));
    files
        .pop()
        .filter(|_| files.is_empty() && words.len() <= MAX_POINTER_WORDS && !has_code)
}
