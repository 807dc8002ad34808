//! Whether a test in Python or JavaScript imports one particular file.

use std::sync::LazyLock;

use regex::Regex;

use super::files;
use super::{Search, pattern, strings};
use crate::engine::facts::Ecosystem;
use crate::engine::{path, source};

/// A module as a path without an extension: from the root if the import is relative, else only its end.
pub(crate) struct Module {
    path: String,
    is_whole: bool,
    /// As the test writes it.
    written: String,
    /// What is taken from it.
    names: Vec<String>,
}

pub(crate) fn modules(test: &str, content: &str) -> Vec<Module> {
    let read = match files::ecosystem(test) {
        Some(Ecosystem::Python) => python,
        Some(Ecosystem::JavaScript) => javascript,
        _ => return Vec::new(),
    };
    // A test's samples have imports too.
    let lines = content.split('\n').zip(strings::code(test, content));
    let code: Vec<&str> = lines.filter(|it| it.1).map(|it| it.0).collect();
    read(path::parent(test), &code.join("\n"))
}

/// The names in a list of imports, without those that the test gives them.
fn identifiers(list: &str) -> Vec<String> {
    let items = list.lines().filter_map(|line| line.split('#').next());
    let items = items.flat_map(|line| line.split(','));
    let names = items.filter_map(|item| source::words(item).find(|it| *it != "type"));
    names.map(str::to_owned).collect()
}

fn python(folder: &str, content: &str) -> Vec<Module> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)^[ \t]*(?:from (\.*)([\w.]*) import (\([^)]*\)|[^#\n]*)|import ([\w.]+))")
    });
    let mut modules = Vec::new();
    for found in IMPORT.captures_iter(content) {
        let part = |index| found.get(index).map_or("", |it| it.as_str());
        let own = [part(2), part(4)].concat().replace('.', "/");
        let base = match part(1).len() {
            0 => Some(own),
            dots => path::join(folder, &format!("{}{own}", "../".repeat(dots - 1))),
        };
        let Some(base) = base else { continue };
        let (is_whole, names) = (!part(1).is_empty(), identifiers(part(3)));
        let written = [part(1), part(2), part(4)].concat();
        // What is taken from a package may be a module.
        modules.extend(names.iter().filter_map(|name| {
            Some(Module {
                path: path::join(&base, name)?,
                is_whole,
                written: format!("`{name}` from `{written}`"),
                names: Vec::new(),
            })
        }));
        modules.push(Module {
            path: base,
            is_whole,
            written: format!("`{written}`"),
            names,
        });
    }
    modules
}

fn javascript(folder: &str, content: &str) -> Vec<Module> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(?:(\{[\w\s,$]*\})\s*from|\bfrom|\bimport|\brequire)\s*\(?['"]([^'"\n]+)['"]"#)
    });
    let read = |found: regex::Captures| {
        if strings::is_aside(content, found.get_match().start()) {
            return None;
        }
        let written = match files::ecosystem(&found[2]) {
            Some(Ecosystem::JavaScript) => path::without_extension(&found[2]),
            _ => &found[2],
        };
        let is_whole = written.starts_with('.');
        let own = match is_whole {
            true => path::join(folder, written)?,
            // An alias, as in `@/cart`, stands for some folder.
            false if written.starts_with(['@', '~', '#', '$']) => {
                written.split_once('/')?.1.to_owned()
            }
            // One word is a package.
            false => written.contains('/').then(|| written.to_owned())?,
        };
        Some(Module {
            path: own.strip_suffix("/index").unwrap_or(&own).to_owned(),
            is_whole,
            written: format!("`{}`", &found[2]),
            names: identifiers(found.get(1).map_or("", |it| it.as_str())),
        })
    };
    IMPORT.captures_iter(content).filter_map(read).collect()
}

impl Module {
    fn is(&self, search: &Search, place: &str) -> bool {
        if self.is_whole || self.path == place {
            return self.path == place;
        }
        let root = place.strip_suffix(&self.path);
        // A Python path starts above its outermost package.
        root.is_some_and(|root| {
            let marker = format!("{root}__init__.py");
            root.ends_with('/') && search.context.tree.get(&marker).is_none()
        })
    }
}

/// How the imports reach the file: by its path, or by one of its `definitions` from a package around it.
pub(crate) fn tie(
    search: &Search,
    modules: &[Module],
    file: &str,
    definitions: &[&str],
) -> Option<String> {
    let place = match files::stem(file) {
        "index" | "__init__" => path::parent(file),
        _ => path::without_extension(file),
    };
    if let Some(module) = modules.iter().find(|it| it.is(search, place)) {
        return Some(format!("imports {}", module.written));
    }
    let is_around =
        |it: &&Module| path::ancestors(path::parent(file)).any(|folder| it.is(search, folder));
    modules.iter().filter(is_around).find_map(|module| {
        let mut names = module.names.iter();
        let name = names.find(|it| definitions.contains(&it.as_str()))?;
        Some(format!("imports `{name}` from {}", module.written))
    })
}
