//! The ways to count what a folder or a file holds.

use std::collections::BTreeSet;

use super::contents;
use super::nouns::is_among;
use crate::engine::known::ecosystems::declares_package;
use crate::engine::known::files::{is_foreign_folder, is_test};
use crate::engine::path;
use crate::engine::repo::{Entry, Repo};
use crate::engine::runs::{GLUE, GUIDES};

const ASSETS: &str = "png jpg jpeg gif svg ico snap lock";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    Direct,
    Any,
}

impl Depth {
    /// `levels` is how many folders lie between the place and a file that counts directly.
    fn reaches(self, file: &str, levels: usize) -> bool {
        self == Self::Any || file.bytes().filter(|&byte| byte == b'/').count() == levels
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Measure {
    Files(Depth),
    /// Files apart from a README and its like.
    Contents(Depth),
    /// Distinct names, apart from tests, images and glue such as `index.ts`.
    Members(Depth),
    Folders,
    /// Folders apart from `fixtures`, `shared` and their like.
    MemberFolders,
    /// Files and folders together.
    Children,
    Skills(Depth),
    /// Markdown files, each of which defines an agent or a command.
    Definitions(Depth),
    /// The same, in every folder of this name.
    DefinitionsIn(&'static str),
    Plugins,
    Packages(Depth),
    /// The length of a list or an object at the top of a JSON file.
    Key(&'static str),
    Tables,
    Routes,
}

impl Measure {
    pub(crate) fn unit(self) -> &'static str {
        match self {
            Self::Files(_) | Self::Contents(_) => "files",
            Self::Members(_) => "files apart from supporting ones",
            Self::Folders => "folders",
            Self::MemberFolders => "folders apart from supporting ones",
            Self::Children => "files and folders",
            Self::Skills(_) => "folders with a SKILL.md",
            Self::Definitions(_) | Self::DefinitionsIn(_) => "Markdown definitions",
            Self::Plugins => "plugin manifests",
            Self::Packages(_) => "package manifests",
            Self::Key(key) => key,
            Self::Tables => "tables",
            Self::Routes => "route registrations",
        }
    }

    /// Whether each thing counted declares what it is, so that a difference of one is no stray file.
    pub(crate) fn is_declared(self) -> bool {
        !matches!(
            self,
            Self::Files(_)
                | Self::Contents(_)
                | Self::Members(_)
                | Self::Folders
                | Self::MemberFolders
                | Self::Children
                | Self::Routes
        )
    }

    /// Whether it counts a helper, or a file that breaks the numbering of all the others.
    pub(crate) fn has_odd_ones(self, place: &str, entries: &[Entry]) -> bool {
        let inner = entries.iter().filter_map(|it| path::below(place, &it.path));
        let files = inner.filter(|file| !file.contains('/') && !file.starts_with('.'));
        let files = Vec::from_iter(files.filter(|file| !is_guide(file)));
        let is_numbered = |file: &&&str| stem(file).contains(|c: char| c.is_ascii_digit());
        let numbered = files.iter().filter(is_numbered).count();
        let breaks_numbering = numbered < files.len() && numbered * 5 >= files.len() * 4;
        match self {
            Self::Files(_) | Self::Contents(_) | Self::Children => {
                breaks_numbering || members(&files) < files.len()
            }
            Self::Members(_) => breaks_numbering && members(&files) > numbered,
            _ => false,
        }
    }

    /// `entries` is all that lies at or below `place`. `None` if it holds none, or cannot be read.
    pub(crate) fn apply(self, repo: &dyn Repo, place: &str, entries: &[Entry]) -> Option<usize> {
        let inner = entries
            .iter()
            .filter_map(|entry| path::below(place, &entry.path));
        let visible = inner
            .clone()
            .filter(|file| !file.split('/').any(|name| name.starts_with('.')));
        let own = |is_wanted: &dyn Fn(&str) -> bool| -> Vec<&str> {
            let is_own = |file: &str| !path::parent(file).split('/').any(is_foreign_folder);
            inner
                .clone()
                .filter(|file| is_wanted(file) && is_own(file))
                .collect()
        };

        let contents = visible.clone().filter(|file| !is_guide(file));
        let count = match self {
            Self::Files(depth) => visible.filter(|file| depth.reaches(file, 0)).count(),
            Self::Contents(depth) => contents.filter(|file| depth.reaches(file, 0)).count(),
            Self::Members(depth) => members(
                &contents
                    .filter(|file| depth.reaches(file, 0))
                    .collect::<Vec<_>>(),
            ),
            Self::Folders => distinct(
                visible
                    .filter_map(|file| Some(file.split_once('/')?.0))
                    .filter(|name| !name.starts_with("__")),
            ),
            Self::MemberFolders => distinct(
                visible
                    .filter_map(|file| Some(file.split_once('/')?.0))
                    .filter(|name| !is_supporting_folder(name)),
            ),
            Self::Children => distinct(
                contents
                    .filter_map(|file| file.split('/').next())
                    .filter(|name| !name.starts_with("__")),
            ),
            Self::Skills(depth) => {
                own(&|file| path::ends_with(file, "SKILL.md") && depth.reaches(file, 1)).len()
            }
            Self::Definitions(depth) => {
                own(&|file| is_definition(file) && depth.reaches(file, 0)).len()
            }
            Self::DefinitionsIn(name) => {
                own(&|file| file.split('/').any(|folder| folder == name) && is_definition(file))
                    .len()
            }
            Self::Plugins => distinct(
                own(&|file| file.ends_with("/plugin.json"))
                    .iter()
                    .filter_map(|file| file.split('/').next()),
            ),
            Self::Packages(depth) => {
                let manifests = own(&|file| {
                    file.contains('/') && depth.reaches(file, 1) && declares_package(file)
                });
                let folders: BTreeSet<&str> = manifests.into_iter().map(path::parent).collect();
                // A package inside another is a part of that one.
                let is_inner = |folder: &str| {
                    path::ancestors(folder)
                        .skip(1)
                        .any(|outer| folders.contains(outer))
                };
                folders.iter().filter(|folder| !is_inner(folder)).count()
            }
            Self::Key(key) => contents::key_length(repo, entries.first()?, key)?,
            Self::Tables => contents::tables(repo, entries)?,
            Self::Routes => contents::routes(repo, entries)?,
        };
        (count > 0).then_some(count)
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> usize {
    names.collect::<BTreeSet<_>>().len()
}

/// `api/user` for `api/user.test.ts`.
fn stem(file: &str) -> &str {
    let name = path::file_name(file);
    &file[..file.len() - name.len() + name.find('.').unwrap_or(name.len())]
}

fn is_guide(file: &str) -> bool {
    let name = path::file_name(stem(file));
    name.eq_ignore_ascii_case("readme")
        || (!name.contains(char::is_lowercase) && is_among(GUIDES, &name.to_ascii_lowercase()))
}

fn is_supporting_folder(name: &str) -> bool {
    name.starts_with('_')
        || is_among(GLUE, name)
        || is_among("support test tests", name)
        || is_foreign_folder(name)
}

fn is_definition(file: &str) -> bool {
    let name = path::file_name(file);
    name.ends_with(".md")
        && !name.starts_with('_')
        && !name.eq_ignore_ascii_case("template.md")
        && !is_guide(file)
}

fn members(files: &[&str]) -> usize {
    let is_member = |file: &&str| {
        let name = path::file_name(stem(file));
        !name.starts_with('_')
            && !is_among(GLUE, name)
            && !path::extension(file).is_some_and(|end| is_among(ASSETS, end))
    };
    let (tests, others): (Vec<&str>, Vec<&str>) =
        files.iter().copied().filter(is_member).partition(|file| {
            is_test(file)
                || stem(file)
                    .split('/')
                    .any(|name| is_among("test tests", name))
        });
    // In a folder of tests, they are the members.
    let members = if tests.len() > 3 * others.len() {
        tests
    } else {
        others
    };
    distinct(members.into_iter().map(stem))
}

/// Whether the files and folders that only one of two listings has are of one kind with all the
/// others, and none is named as a helper is.
pub(crate) fn are_alike(place: &str, then: &[Entry], today: &[Entry]) -> bool {
    fn children<'a>(place: &str, entries: &'a [Entry]) -> BTreeSet<&'a str> {
        let inner = entries
            .iter()
            .filter_map(|entry| path::below(place, &entry.path));
        inner
            .filter_map(|file| file.split_inclusive('/').next())
            .collect()
    }
    let (then, today) = (children(place, then), children(place, today));
    let kind = |name: &&str| {
        (!name.ends_with('/')).then(|| name.split_once('.').map(|(_, ending)| ending.to_owned()))
    };
    let is_helper = |name: &&str| {
        let mut words = name.split(['.', '-', '_', '/']);
        words.any(|word| is_among(GLUE, word) || is_among("util helper test tests", word))
            || name.starts_with(['_', '.'])
    };
    let others = then
        .iter()
        .filter(|name| !is_guide(name) && !is_helper(name));
    let kinds: BTreeSet<_> = others.map(kind).collect();
    let mut changed = then.symmetric_difference(&today);
    kinds.len() == 1 && changed.all(|name| kinds.contains(&kind(name)) && !is_helper(name))
}
