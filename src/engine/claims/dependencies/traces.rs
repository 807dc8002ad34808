//! Signs that a library or a tool is in use although no manifest names it.

use rustc_hash::FxHashSet;

use crate::engine::claims::FileContext;
use crate::engine::known::files::{self, FileType};
use crate::engine::path;
use crate::engine::source::{Scope, code_lines, words};

/// A name that more files may have is not followed up.
const MAX_FILES: usize = 400;

/// The first file of each kind that has the name.
#[derive(Clone, Default)]
pub(in crate::engine::claims) struct Traces {
    pub import: Option<String>,
    /// A script or a settings file, which may run it.
    pub setup: Option<String>,
    /// Any other use in code.
    pub code: Option<String>,
    /// A file or folder that is named after it, as its config is.
    pub path: Option<String>,
    /// Why the search proves nothing.
    pub gap: Option<String>,
}

impl Traces {
    /// `is_left_over` tells the files that belong to something else which is gone.
    pub(in crate::engine::claims) fn of(
        cx: &FileContext,
        names: &[&str],
        is_left_over: &dyn Fn(&str) -> bool,
    ) -> Self {
        let mut traces = Self::default();
        let lower: Vec<String> = names.iter().map(|name| name.to_lowercase()).collect();
        let forms: Vec<String> = (lower.iter())
            .flat_map(|name| [name.replace('-', "_"), import_name(name)])
            .collect();
        let forms: Vec<&str> = lower.iter().chain(&forms).map(String::as_str).collect();
        let mut files: Vec<&str> = (names.iter().chain(&forms))
            .flat_map(|name| holders(cx, name))
            .collect();
        for file in cx.tree.entries().iter().map(|entry| entry.path.as_str()) {
            if file.ends_with(".txt") && file.contains("requirements") {
                files.push(file);
            }
            if traces.path.is_none() && files::file_type(file) != Some(FileType::Doc) {
                let lower = file.to_lowercase();
                let is_named = forms
                    .iter()
                    .any(|name| places(&lower, name).next().is_some());
                traces.path = is_named.then(|| file.to_owned());
            }
        }
        files.sort_unstable();
        files.dedup();
        files.retain(|file| !is_left_over(file));
        for file in files.iter().take(MAX_FILES) {
            traces.read(cx, file, &forms);
            if traces.import.is_some() {
                return traces;
            }
        }
        let too_many = (files.len() > MAX_FILES).then_some("too many files may have the name");
        traces.gap = cx.source.gap().or(too_many).map(str::to_owned);
        traces
    }

    fn read(&mut self, cx: &FileContext, file: &str, names: &[&str]) {
        let text = cx.source.text(0, file).unwrap_or_default().to_lowercase();
        let is_code = files::is_code(file) || files::file_type(file) == Some(FileType::Markup);
        let lines = code_lines(file, text.as_bytes()).filter_map(|line| str::from_utf8(line).ok());
        for line in lines {
            let mut uses = names.iter().flat_map(|name| places(line, name));
            // A list of files to skip may keep the name of a config file for ever.
            let is_file_name = |(before, after): (&str, &str)| {
                let ending = after.strip_prefix('.').and_then(|rest| words(rest).next());
                let is_file = |end| files::has_file_extension(&format!("a.{end}"));
                !is_code && (before.ends_with('.') || ending.is_some_and(is_file))
            };
            if uses.all(is_file_name) {
                continue;
            }
            let trace = match is_code {
                true if is_import(line) => &mut self.import,
                true if !path::file_name(file).contains(".config.") => &mut self.code,
                _ => &mut self.setup,
            };
            trace.get_or_insert_with(|| file.to_owned());
        }
    }
}

/// A Python package is imported with underscores, and without the name of what it is for.
fn import_name(package: &str) -> String {
    let own = ["django-", "python-"]
        .iter()
        .find_map(|it| package.strip_prefix(it));
    own.unwrap_or(package).replace('-', "_")
}

/// The project's files and tests that have every word of the name.
fn holders<'a>(cx: &FileContext<'a>, name: &str) -> Vec<&'a str> {
    let mut common: Option<FxHashSet<&str>> = None;
    for word in words(name) {
        let scopes = [Scope::Own, Scope::Test].into_iter();
        let files = scopes.flat_map(|scope| cx.source.holders_in(scope, word));
        let kept = files.filter(|file| common.as_ref().is_none_or(|it| it.contains(file)));
        let kept: FxHashSet<&str> = kept.collect();
        if kept.is_empty() {
            return Vec::new();
        }
        common = Some(kept);
    }
    common.into_iter().flatten().collect()
}

pub(super) fn is_import(line: &str) -> bool {
    let first = line.split_whitespace().next().unwrap_or_default();
    // Go lists its imports in a block, each with perhaps a name.
    let is_listed = line.trim_end().ends_with('"')
        && line.contains('/')
        && !line.contains([':', '=', '(', ','])
        && line.split_whitespace().count() <= 2;
    ["import", "@import", "from", "use", "using", "require"].contains(&first)
        || ["require(", "import(", "} from "]
            .iter()
            .any(|mark| line.contains(mark))
        || is_listed
}

/// The text before and after each whole use of the name.
fn places<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = (&'t str, &'t str)> {
    let is_part = |c: char| c.is_alphanumeric() || c == '-';
    let sides = text.match_indices(name);
    sides
        .map(move |(start, _)| (&text[..start], &text[start + name.len()..]))
        .filter(move |(before, after)| !before.ends_with(is_part) && !after.starts_with(is_part))
}
