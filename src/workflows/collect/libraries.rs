//! The libraries that the likeliest files import or that the task names, and their installed manuals.

use std::collections::BTreeMap;

use super::files::Role;
use super::found::{Library, Place};
use super::imports::{self, Reader, plain_name};
use super::rank::Ranked;
use super::{Request, Search, best, code, files, test_files};
use crate::engine::facts::{Dependency, Ecosystem, Package};
use crate::engine::path;
use crate::engine::repo::Repo;
use crate::engine::text::Text;

const FILES_READ: usize = 5;
/// Besides those that were asked for.
const MAX_IMPORTED: usize = 5;
const MAX_APIS: usize = 8;
const READMES: [&str; 4] = ["README.md", "readme.md", "Readme.md", "README.rst"];

pub(crate) struct Used<'a> {
    pub library: Library,
    pub ecosystem: Option<Ecosystem>,
    /// The package that declares it.
    pub package: Option<&'a Package>,
    weight: f64,
}

/// Those that were asked for, then the imported ones that are nearest to the task.
pub(crate) fn used<'a>(search: &'a Search, request: &Request, likely: &[Ranked]) -> Vec<Used<'a>> {
    let mut imported = imported(search, likely);
    let main_file = likely
        .iter()
        .map(|it| it.file.path)
        .find(|file| files::ecosystem(file).is_some());
    let main_ecosystem = main_file.and_then(files::ecosystem);
    let mut packages = Option::zip(main_file, main_ecosystem)
        .map(|(file, ecosystem)| search.packages_of(file, ecosystem))
        .unwrap_or_default();
    packages.extend(search.context.facts.packages_in(""));
    let is_separator = |c: char| c.is_whitespace() || ",;()`'\"".contains(c);
    let written = search
        .headlines
        .split(is_separator)
        .map(|word| word.trim_end_matches(['.', ':']));
    let asked = request.libraries.iter().map(|name| (name.as_str(), true));
    let mut chosen: Vec<Used> = Vec::new();
    for (name, is_asked) in asked.chain(
        written
            .filter(|word| word.len() > 2)
            .map(|word| (word, false)),
    ) {
        let is_it = |other: &str| {
            other.eq_ignore_ascii_case(name)
                || (is_asked
                    && other.rsplit([':', '/']).next().map(plain_name) == Some(plain_name(name)))
        };
        if chosen.iter().any(|it| is_it(&it.library.name)) {
            continue;
        }
        let declared_in = |package: &'a Package| {
            let dependency = package.dependencies.iter().find(|it| is_it(&it.name))?;
            Some(declared(search, package, dependency))
        };
        let found = imported.extract_if(.., |it| is_it(&it.library.name)).next();
        let found = found.or_else(|| packages.iter().copied().find_map(declared_in));
        chosen.extend(match found {
            None if is_asked => search
                .context
                .facts
                .packages()
                .find_map(declared_in)
                .or_else(|| {
                    let ecosystem =
                        main_ecosystem.or(packages.first().map(|package| package.ecosystem));
                    Some(undeclared(name, ecosystem))
                }),
            found => found.filter(|it| is_asked || !is_sibling(search, it)),
        });
    }
    chosen.iter_mut().for_each(|it| it.library.named = true);
    imported.retain(|it| !is_sibling(search, it));
    chosen.extend(best(
        imported.into_iter().map(|it| (it.weight, it)).collect(),
        MAX_IMPORTED,
    ));
    let mut matcher = search.query.matcher();
    for it in &mut chosen {
        let apis = it
            .library
            .apis
            .drain(..)
            .map(|api| (search.weigh(matcher.terms_in(&api)), api));
        it.library.apis = best(apis.collect(), MAX_APIS);
    }
    chosen
}

/// Another package of this repository is code to rank, not a library to look up.
fn is_sibling(search: &Search, used: &Used) -> bool {
    let facts = &search.context.facts;
    let ecosystem = used.ecosystem.into_iter();
    ecosystem
        .flat_map(|ecosystem| facts.manifests_of(ecosystem))
        .filter_map(|it| facts.read(it))
        .any(|package| package.name.as_ref() == Some(&used.library.name))
}

fn imported<'a>(search: &'a Search, likely: &[Ranked]) -> Vec<Used<'a>> {
    let mut readers = BTreeMap::new();
    let mut matcher = search.query.matcher();
    let mut all: Vec<Used> = Vec::new();
    for (place, it) in likely.iter().take(FILES_READ).enumerate() {
        let Some(ecosystem) = files::ecosystem(it.file.path) else {
            continue;
        };
        // What only tests need belongs to the test framework, unless the task is about them.
        let is_leading = place < code::leading(likely);
        if it.file.role == Role::Test && !is_leading {
            continue;
        }
        let own_lines = it.reading.content.split_inclusive('\n');
        let content: String = own_lines
            .take(test_files::inline_tests(it).unwrap_or(usize::MAX))
            .collect();
        let packages = search.packages_of(it.file.path, ecosystem);
        let provider = |module: &str| {
            packages.iter().find_map(|package| {
                let fitting = package.dependencies.iter().filter_map(|dependency| {
                    Some((
                        imports::fit(ecosystem, module, &dependency.name)?,
                        dependency,
                    ))
                });
                fitting
                    .max_by_key(|(fit, _)| *fit)
                    .map(|(_, dependency)| (*package, dependency))
            })
        };
        let reader = readers
            .entry(ecosystem)
            .or_insert_with(|| Reader::new(ecosystem));
        let mut counted = Vec::new();
        for ((package, dependency), import) in reader.read(&content, &provider) {
            if !it.reading.is_code[import.line - 1] {
                continue;
            }
            let index = all
                .iter()
                .position(|known| known.library.name == dependency.name);
            let index = index.unwrap_or_else(|| {
                all.push(declared(search, package, dependency));
                all.len() - 1
            });
            let used = &mut all[index];
            let file = it.file.path.to_owned();
            used.library.imported_at.get_or_insert(Place {
                file,
                line: import.line,
            });
            if !counted.contains(&index) {
                counted.push(index);
                used.weight +=
                    1.0 / (place + 1) as f64 + search.share(matcher.terms_in(&import.module));
            }
            for name in import.names {
                if !used.library.apis.contains(&name) {
                    used.weight += search.share(matcher.terms_in(&name)) / 2.0;
                    used.library.apis.push(name);
                }
            }
        }
    }
    all
}

fn undeclared<'a>(name: &str, ecosystem: Option<Ecosystem>) -> Used<'a> {
    let library = Library {
        name: name.to_owned(),
        ..Library::default()
    };
    Used {
        library,
        ecosystem,
        package: None,
        weight: 0.0,
    }
}

fn declared<'a>(search: &Search, package: &'a Package, dependency: &Dependency) -> Used<'a> {
    let mut used = undeclared(&dependency.name, Some(package.ecosystem));
    used.package = Some(package);
    let locked = search
        .context
        .facts
        .locked_by_workspace(package, dependency)
        .map(|locked| locked.whole);
    let exact = dependency.requirement.trim_start_matches(['=', 'v', ' ']);
    // To Cargo, a bare version means that or any later one that is compatible.
    let is_exact = (package.ecosystem != Ecosystem::Rust
        || dependency.requirement.starts_with('='))
        && exact.starts_with(|c: char| c.is_ascii_digit())
        && exact.contains('.')
        && !exact.ends_with(".x")
        && exact
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || ".-+".contains(c));
    used.library.version = locked
        .or_else(|| is_exact.then(|| exact.to_owned()))
        .or_else(|| {
            Some(
                installed_manifest(search.context.repo, &used)?["version"]
                    .as_str()?
                    .to_owned(),
            )
        });
    // An address may hold a token.
    let is_range = |text: &String| !text.is_empty() && !text.contains(['/', '@']);
    used.library.requirement = Some(dependency.requirement.clone()).filter(is_range);
    used
}

/// The folders where package managers put this library, inside the repository.
fn installed_folders(used: &Used) -> Vec<String> {
    let (name, version) = (
        &used.library.name,
        used.library.version.as_deref().unwrap_or_default(),
    );
    let places = match used.ecosystem {
        Some(Ecosystem::JavaScript) | None => vec![
            format!("node_modules/{name}"),
            format!(
                "node_modules/.pnpm/{}@{version}/node_modules/{name}",
                name.replace('/', "+")
            ),
        ],
        Some(Ecosystem::Python) => {
            let info = format!(
                "site-packages/{}-{version}.dist-info",
                name.to_lowercase().replace(['-', '.'], "_")
            );
            let libs: Vec<String> = (8..=16)
                .map(|minor| format!("lib/python3.{minor}"))
                .chain(["Lib".to_owned()])
                .collect();
            let info = &info;
            [".venv", "venv"]
                .iter()
                .flat_map(|home| libs.iter().map(move |lib| format!("{home}/{lib}/{info}")))
                .collect()
        }
        Some(Ecosystem::Ruby) => (30..=42)
            .map(|ruby| {
                format!(
                    "vendor/bundle/ruby/{}.{}.0/gems/{name}-{version}",
                    ruby / 10,
                    ruby % 10
                )
            })
            .collect(),
        Some(Ecosystem::Elixir) => vec![format!("deps/{name}")],
        Some(_) => vec![format!("vendor/{name}-{version}"), format!("vendor/{name}")],
    };
    let homes = path::ancestors(used.package.map_or("", |package| &package.folder));
    let folders = homes.flat_map(|home| {
        places
            .iter()
            .filter_map(move |place| path::join(home, place))
    });
    folders.filter(|_| path::is_plain(name)).collect()
}

fn installed_file(repo: &dyn Repo, used: &Used, names: &[&str]) -> Option<(String, Text)> {
    installed_folders(used).iter().find_map(|folder| {
        let mut files = names.iter().map(|name| format!("{folder}/{name}"));
        files.find_map(|file| {
            repo.stored(&file)
                .ok()
                .map(|bytes| (file, Text::decode(bytes)))
        })
    })
}

pub(crate) fn installed_manifest(repo: &dyn Repo, used: &Used) -> Option<serde_json::Value> {
    let (_, text) = installed_file(repo, used, &["package.json"])?;
    serde_json::from_str(text.as_str()).ok()
}

/// The path and text of the manual that came with the installed copy.
pub(crate) fn installed_manual(repo: &dyn Repo, used: &Used) -> Option<(String, Text)> {
    match used.ecosystem {
        Some(Ecosystem::Python) => installed_file(repo, used, &["METADATA"]),
        _ => installed_file(repo, used, &READMES),
    }
}
