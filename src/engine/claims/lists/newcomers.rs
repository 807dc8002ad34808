//! What the repository says of a member that a list lacks.

use crate::engine::claims::names::roles::{defines, definitions};
use crate::engine::claims::{FileContext, leads};
use crate::engine::document::{Document, Zone};
use crate::engine::finding::Lead;
use crate::engine::known::files::{is_code, is_markdown, stem};
use crate::engine::runs::{Form, Member};
use crate::engine::source::words;
use crate::engine::text::{Text, is_one_of, line_number, span_of};
use crate::engine::yaml::{self, FrontMatter};
use crate::engine::{coverage, path};

/// So many lines of a member's source are quoted, and twice as many of its own file.
const QUOTED_LINES: usize = 3;
const MAX_NAMES: usize = 100;
/// These speak for their folder.
const FRONT_FILES: [&str; 6] = [
    "SKILL.md",
    "README.md",
    "__init__.py",
    "mod.rs",
    "doc.go",
    "index.ts",
];
const MAX_SEARCHED: usize = 30;
const LEGEND_LINES: usize = 60;
const STYLE_SHEETS: &str = "css scss sass less";
const LABEL: &str = "New, at";

#[derive(Default)]
pub(super) struct Profile {
    /// The line of source that declares it.
    pub declaration: Option<String>,
    pub description: Option<String>,
    /// What its file defines, or its folder holds.
    pub names: Vec<String>,
    pub lead: Option<Lead>,
}

/// `place` is the file or the folder that has the run.
pub(super) fn profile(cx: &FileContext, place: &str, form: Form, member: &Member) -> Profile {
    let known = match form {
        Form::Folder => of_child(cx, place, member),
        _ => of_line(cx, place, member),
    };
    known.unwrap_or_default()
}

fn of_line(cx: &FileContext, file: &str, member: &Member) -> Option<Profile> {
    let text = cx.source.text(0, file)?;
    let index = line_number(text.get(..member.offset)?, member.offset) - 1;
    let declaration = text.lines().nth(index).map(str::to_owned);
    // A list of exports says nothing of a member, but its definition nearby may.
    let is_bare = declaration
        .as_deref()
        .is_some_and(|it| words(it).count() == 1);
    let siblings = cx
        .tree
        .each_child(path::parent(file))
        .filter(|it| is_code(it.name));
    let mut siblings = siblings.take(if is_bare { MAX_SEARCHED } else { 0 });
    let defined = siblings.find_map(|it| {
        let text = cx.source.text(0, it.path)?;
        let offset = definitions(&text, &member.name).next()?;
        Some((it.path, text, offset))
    });
    let own = leads::description(&text, member.offset);
    let (file, text, offset) = defined.unwrap_or((file, text, member.offset));
    let index = line_number(&text, offset) - 1;
    // The lines after a whole declaration are about other members.
    let first = text.lines().nth(index).unwrap_or_default().trim();
    let goes_on =
        first.ends_with(['{', '(', '[', ':', '=', '>']) || first.starts_with(['@', '#', '[']);
    let count = if goes_on { QUOTED_LINES } else { 1 };
    let above = leads::description(&text, offset);
    let description = own
        .or(above)
        .or_else(|| legend(&text[..offset], &member.name));
    let mut lead = leads::quote(LABEL, file, &text, index, count);
    if let Some((lead, words)) = lead.as_mut().zip(description.as_ref())
        && !lead.texts.iter().any(|it| it.contains(words))
    {
        lead.texts.insert(0, words.clone());
    }
    Some(Profile {
        declaration,
        description,
        names: Vec::new(),
        lead,
    })
}

/// What a comment above the whole type says of one member, as in `// paid - the money has come`.
fn legend(above: &str, name: &str) -> Option<String> {
    above.lines().rev().take(LEGEND_LINES).find_map(|line| {
        let comment = line.trim_start().strip_prefix(['/', '*', '#'])?;
        let rest = comment
            .trim_start_matches(['/', '*', '-', ' ', '`', '\'', '"'])
            .strip_prefix(name)?;
        let rest = rest.trim_start_matches([' ', '`', '\'', '"']);
        leads::first_sentence(rest.strip_prefix([':', '-', '—', '–'])?)
    })
}

/// The file or the folder that a member of a folder stands for.
pub(super) fn child<'a>(
    cx: &FileContext<'a>,
    folder: &str,
    member: &Member,
) -> Option<(&'a str, bool)> {
    let children = cx.tree.children(folder).into_iter();
    let own = children.filter(|it| [&*member.name, stem(&member.name)].contains(&stem(it.name)));
    let own = own.min_by_key(|it| (!it.name.starts_with(&member.name), it.name.len()))?;
    Some((own.path, own.is_folder))
}

fn of_child(cx: &FileContext, folder: &str, member: &Member) -> Option<Profile> {
    let (own, is_folder) = child(cx, folder, member)?;
    if is_folder {
        let inside = cx.tree.each_child(own).take(MAX_NAMES);
        let names = inside.filter(|it| it.is_folder || is_code(it.name));
        let names = names.map(|it| stem(it.name).to_owned());
        let packages = cx.facts.packages_in(own);
        let package = packages.into_iter().find_map(coverage::summary);
        let of_file = |name: &&str| {
            let file = format!("{own}/{name}");
            about(&file, cx.repo.text(&file).ok()?.as_str())
        };
        return Some(Profile {
            description: (package.and_then(|it| leads::first_sentence(&it)))
                .or_else(|| FRONT_FILES.iter().find_map(of_file)),
            names: names
                .filter(|it| !it.is_empty() && !is_one_of(it, "index mod __init__"))
                .collect(),
            lead: leads::contents(cx, own),
            declaration: None,
        });
    }
    // A component's source says more than its style sheet.
    let is_style = |file: &str| path::extension(file).is_some_and(|it| is_one_of(it, STYLE_SHEETS));
    let first = |file| path::file_name(file).split('.').next();
    let beside = cx.tree.each_child(folder).map(|it| it.path);
    let source = beside
        .filter(|it| is_style(own) && first(it) == first(own) && is_code(it) && !is_style(it));
    let own = source.min_by_key(|it| it.len()).unwrap_or(own);
    let text = cx.repo.text(own).ok()?;
    let text = text.as_str();
    let is_preamble = |line: &str| {
        let first = line.split([' ', '\t']).next().unwrap_or_default();
        first.is_empty()
            || first.starts_with("#!")
            || is_one_of(
                first,
                "import from use using package #include <?php namespace }",
            )
    };
    let start = text.lines().position(|line| !is_preamble(line))?;
    let defined = text
        .lines()
        .filter(|it| !it.starts_with([' ', '\t']))
        .filter_map(|line| {
            let is_defined = |word: &&str| {
                let at = span_of(line, word);
                defines(&line[..at.start], line[at.end..].trim())
            };
            let is_exported = line.starts_with("export ") || line.starts_with("pub");
            Some((words(line).find(is_defined)?, is_exported))
        });
    let mut defined: Vec<(&str, bool)> = defined.filter(|(it, _)| !it.starts_with('_')).collect();
    if defined.iter().any(|(_, is_exported)| *is_exported) {
        defined.retain(|(_, is_exported)| *is_exported);
    }
    Some(Profile {
        description: about(own, text),
        names: defined
            .into_iter()
            .take(MAX_NAMES)
            .map(|(it, _)| it.to_owned())
            .collect(),
        lead: (is_code(own)
            .then(|| leads::outline(LABEL, own, text))
            .flatten())
        .or_else(|| leads::quote(LABEL, own, text, start, 2 * QUOTED_LINES)),
        declaration: None,
    })
}

/// What a file says that it is: in its front matter, its first paragraph, its `name` or its opening comment.
fn about(file: &str, text: &str) -> Option<String> {
    if is_markdown(file) {
        let stated = FrontMatter::find(text).map(|it| it.scalar("description", text));
        let document = Document::parse(file, Text::from(text));
        let first = document
            .lines
            .iter()
            .find(|line| line.zone == Zone::Prose && !document.line_text(line).trim().is_empty());
        // Under a second heading, a paragraph is about that part.
        let first = first.filter(|line| line.heading.unwrap_or(0) == 0);
        let opening = first.map(|line| document.slice(&document.whole_lines(line.block.clone())));
        let opening = opening.filter(|it| !it.trim_end().ends_with(':'));
        let title = document.headings.first().map(|it| it.title.as_str());
        let mut all = [
            stated.as_deref(),
            opening,
            title.filter(|it| it.contains(' ')),
        ]
        .into_iter();
        return all.find_map(|it| leads::first_sentence(it?));
    }
    let is_yaml = matches!(path::extension(file), Some("yml" | "yaml"));
    let keys = is_yaml
        .then(|| yaml::mapping(text, 0..text.len()).ok())
        .flatten();
    let stated = keys.and_then(|it| {
        let mut values = ["description", "name"]
            .iter()
            .filter_map(|key| it.keys.get(*key)?.as_str());
        leads::first_sentence(values.find(|it| it.contains(' '))?)
    });
    stated.or_else(|| leads::opening_comment(text))
}
