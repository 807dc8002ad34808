//! What part a file may play in a task.

use std::cmp::Reverse;

use crate::engine::known::files::{self, FileType, is_foreign_folder};
pub(super) use crate::engine::known::files::{
    ecosystem, is_test_folder, stem, test_pattern, tested_name,
};
use crate::engine::path;
use crate::engine::text::is_one_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Source,
    Test,
    Settings,
    Doc,
}

/// `None` for what no task is about: vendored or built code, fixtures, lock files and data.
pub(crate) fn role(file: &str) -> Option<Role> {
    let is_elsewhere = |folder: &str| {
        folder == "dist" || (is_foreign_folder(folder) && !folder.contains("emplate"))
    };
    let name = path::file_name(file);
    let role = match files::file_type(file) {
        _ if files::is_test(file) => Role::Test,
        _ if files::is_source(file) => Role::Source,
        Some(FileType::Doc) => Role::Doc,
        Some(FileType::Settings) => Role::Settings,
        _ if files::is_build_file(name) || matches!(name, "Dockerfile" | "Gemfile" | "pom.xml") => {
            Role::Settings
        }
        _ => return None,
    };
    // As in `jquery-3.5.1.js`.
    let release = path::without_extension(name)
        .rsplit_once('-')
        .map(|it| it.1);
    let is_release = release.is_some_and(|it| {
        role == Role::Source && it.contains('.') && it.split('.').all(|n| n.parse::<u32>().is_ok())
    });
    // A tool's pages about the code have all of its words.
    let is_manual = path::extension(name) == Some("html")
        && file
            .split_once('/')
            .is_some_and(|(top, _)| is_one_of(top, "doc docs"));
    let is_built = is_manual || name.contains(".min.") || name.contains("-lock.") || is_release;
    (!is_built && !path::parent(file).split('/').any(is_elsewhere)).then_some(role)
}

/// A numbered or dated step of a database's history. It has been applied, so a change adds another.
pub(crate) fn is_migration(file: &str) -> bool {
    let mut parts = file.split('/');
    let is_home = |folder: &str| {
        let folder = folder.to_ascii_lowercase();
        folder.contains("migrat") || is_one_of(&folder, "alembic drizzle changesets")
    };
    let is_step = |name: &str| {
        name == "versions"
            || name
                .trim_start_matches(['V', 'v', 'm'])
                .starts_with(|c: char| c.is_ascii_digit())
    };
    parts.any(is_home) && parts.any(is_step)
}

/// Code that shows or measures the product, and is no part of it.
pub(crate) fn is_sample(file: &str) -> bool {
    let is_aside = |folder| {
        is_one_of(
            folder,
            "example examples sample samples demo doc docs bench benchmarks",
        )
    };
    // A JVM package may be called `com.example`.
    path::parent(file)
        .split('/')
        .take_while(|folder| *folder != "src")
        .any(is_aside)
}

/// The name by which other code knows a file.
pub(crate) fn module_name(file: &str) -> &str {
    match stem(file) {
        "index" | "mod" | "__init__" if file.contains('/') => path::file_name(path::parent(file)),
        stem => stem,
    }
}

/// How near two files are: their common leading folders, then the folder names that they share,
/// then the fewest that only the first has.
pub(crate) fn nearness(one: &str, other: &str) -> (usize, usize, Reverse<usize>) {
    let (one, other) = (path::parent(one).split('/'), path::parent(other).split('/'));
    let leading = one.clone().zip(other.clone()).take_while(|(a, b)| a == b);
    let shared = one
        .clone()
        .filter(|name| other.clone().any(|folder| folder == *name))
        .count();
    (leading.count(), shared, Reverse(one.count() - shared))
}
