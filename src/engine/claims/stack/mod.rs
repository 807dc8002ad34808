//! Claims that the project is built with a well-known library or tool.

mod usage;

use usage::Usage;

use super::{Claim, FileContext, Verdict};
use crate::engine::document::{Document, Line};
use crate::engine::facts::{Package, Product};
use crate::engine::finding::Pattern;
use crate::engine::grading::{Binding, Cue, Falsehood, Words, mentions};

/// Further into a sentence than this, a name is no longer an entry of a list.
const MAX_ENTRY_BYTES: usize = 80;
const DEPENDENCIES_IN_EVIDENCE: usize = 6;
/// A longer sentence about a product that was never here is mostly about something else.
const MAX_STATEMENT_BYTES: usize = 100;

pub(super) fn check(cx: &FileContext) -> Vec<Claim> {
    let document = cx.document;
    let stack_headings: Vec<bool> = document
        .headings
        .iter()
        .map(|heading| mentions(&heading.title, Cue::StackTitle))
        .collect();
    let (mut claims, mut usage) = (Vec::new(), Usage::default());
    for line in document.lines.iter().filter(|line| line.is_text()) {
        let parent = line
            .heading
            .and_then(|heading| document.headings[heading].parent)
            .filter(|&parent| document.headings[parent].level > 1);
        let in_stack_section = line
            .heading
            .into_iter()
            .chain(parent)
            .any(|heading| stack_headings[heading]);
        for (name, products) in products_on(document, line) {
            let span = document.span_of(name);
            let verdict = judge(cx, &mut usage, name, products, in_stack_section);
            claims
                .extend(verdict.map(|verdict| {
                    Claim::new(span, Pattern::Stack, "it is a dependency", verdict)
                }));
        }
    }
    claims
}

/// Each product that is named as people spell it, outside code.
fn products_on<'d>(document: &'d Document, line: &Line) -> Vec<(&'d str, &'static [Product])> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || ".-_@".contains(c);
    let pieces = document.line_text(line).split(|c| !is_word(c));
    let words: Vec<&str> = pieces
        .map(|word| word.trim_end_matches('.'))
        .filter(|word| !word.is_empty())
        .collect();
    let mut found = Vec::new();
    let mut index = 0;
    while index < words.len() {
        let start = document.span_of(words[index]).start;
        let longest = (1..=Product::longest_name_from(words[index]))
            .rev()
            .find_map(|count| {
                let name =
                    document.slice(&(start..document.span_of(words.get(index + count - 1)?).end));
                let products = Product::named(name);
                let is_spelled = products
                    .iter()
                    .any(|product| product.spelling == name && !product.is_everyday_word);
                is_spelled.then_some((count, name, products))
            });
        let in_address = || {
            document
                .link_at(start)
                .is_some_and(|link| link.target.contains(&start))
        };
        if let Some((_, name, products)) =
            longest.filter(|_| !document.in_code_span(start) && !in_address())
        {
            found.push((name, products));
        }
        if longest.is_none() || document.in_code_span(start) {
            found.extend(loosely_named(document, line, words[index]));
        }
        index += longest.map_or(1, |(count, ..)| count);
    }
    found
}

/// Right after "uses", a product is known as code, in lower case, or by an everyday word with a capital.
fn loosely_named<'d>(
    document: &Document,
    line: &Line,
    word: &'d str,
) -> Option<(&'d str, &'static [Product])> {
    let span = document.span_of(word);
    let before = document
        .slice(&(line.span.start..span.start))
        .trim_end_matches('`');
    let verbs = [
        "uses ",
        "Uses ",
        "we use ",
        "We use ",
        "built with ",
        "Built with ",
    ];
    if !verbs.iter().any(|verb| before.ends_with(verb)) {
        return None;
    }
    let products = Product::named(word);
    let after = document
        .slice(&(span.end..line.span.end))
        .trim_start_matches('`');
    let stands_alone = after.is_empty()
        || [".", ",", ";", " for ", " and ", " with ", " as "]
            .iter()
            .any(|end| after.starts_with(end));
    let is_meant = |product: &Product| !product.is_everyday_word || product.spelling == word;
    (stands_alone && products.iter().any(is_meant)).then_some((word, products))
}

/// `None` for a product that is merely talked about.
fn judge(
    cx: &FileContext,
    usage: &mut Usage,
    name: &str,
    products: &[Product],
    in_stack_section: bool,
) -> Option<Verdict> {
    let (document, facts) = (cx.document, &cx.facts);
    let span = document.span_of(name);
    let (text_before, text_after) = document.sentence(&span);
    let wording = cx.wording(&span);
    let label = text_before
        .rsplit('\n')
        .next()
        .and_then(|start| start.split_once([':', '：']));
    let is_listed = (in_stack_section && text_before.len() < MAX_ENTRY_BYTES)
        || label.is_some_and(|(label, _)| {
            label.len() < MAX_ENTRY_BYTES / 2 && mentions(label, Cue::StackTitle)
        });
    let is_labelled =
        label.is_some_and(|(label, rest)| label.len() + rest.len() < MAX_ENTRY_BYTES / 2);
    let is_stated = wording.says(Cue::Stack);
    if !is_listed && !is_stated && !wording.says(Cue::InUse) && !is_labelled {
        return None;
    }
    let declares = |package: &Package| {
        let mut of_its_kind = products
            .iter()
            .filter(|product| product.ecosystem == package.ecosystem);
        of_its_kind.any(|product| {
            package
                .dependencies
                .iter()
                .any(|dependency| product.is(&dependency.name))
        })
    };
    let own_folders = cx.own_folders();
    let near = own_folders
        .iter()
        .flat_map(|folder| facts.manifests_in(folder));
    let is_of_its_kind = |ecosystem| {
        products
            .iter()
            .any(|product| product.ecosystem == ecosystem)
    };
    let mut packages: Vec<&Package> = Vec::new();
    let mut broken = None;
    for manifest in near
        .chain(facts.manifests())
        .filter(|manifest| is_of_its_kind(manifest.ecosystem))
    {
        match facts.read(manifest) {
            Some(package)
                if declares(package)
                    || package
                        .name
                        .as_deref()
                        .is_some_and(|own| products.iter().any(|product| product.is(own))) =>
            {
                return Some(Verdict::Holds(format!(
                    "{} depends on it",
                    package.manifest
                )));
            }
            Some(package) if manifest.is_own() => packages.push(package),
            None if manifest.is_own() => broken = Some(&manifest.path),
            _ => {}
        }
    }
    let is_alternative = text_before.ends_with('/') || text_after.starts_with('/');
    let alternative = is_alternative.then_some("it does not say that this project uses it");
    if let Some(reason) = alternative.or_else(|| cx.excuse(&span, Pattern::Stack)) {
        return Some(Verdict::NotAClaim(reason));
    }
    if let Some(file) = broken {
        return Some(Verdict::Unverifiable(format!("{file} could not be read")));
    }
    // A folder's own file is not about the packages beside that folder.
    let home = &cx.file.home;
    packages.retain(|package| {
        !package.dependencies.is_empty()
            && (home.is_empty() || own_folders.contains(&package.folder))
    });
    let Some(nearest) = packages.first() else {
        return (is_listed || is_stated)
            .then(|| Verdict::Unverifiable(format!("no manifest here could name {name}")));
    };

    let removal = packages.iter().take(3).find_map(|package| {
        Some((
            *package,
            cx.outdating_step(&span, &package.manifest, &declares)?,
        ))
    });
    let is_brought_along = || {
        let names = products.iter().flat_map(|product| &product.dependencies);
        names
            .into_iter()
            .any(|name| facts.lock_names(nearest, name))
    };
    if removal.is_none() && (!(is_listed || is_stated) || is_brought_along()) {
        return (is_listed || is_stated)
            .then(|| Verdict::Unverifiable(format!("{name} comes only with another dependency")));
    }
    // Words before it in an entry may deny it, in any language.
    let lead = label.map_or(text_before, |(_, rest)| rest);
    let is_plain = is_stated || Words::without_names(lead).len() == 0;
    if removal.is_none()
        && (!is_plain || text_before.len() + text_after.len() > MAX_STATEMENT_BYTES)
    {
        return Some(Verdict::NotAClaim(
            "it does not say that this project uses it",
        ));
    }
    if let Some(verdict) = usage.find(cx, products, removal.is_some()) {
        return Some(verdict);
    }
    let mut falsehood = match removal {
        Some((package, step)) => {
            let evidence = format!(
                "{name} was removed from {} in {}",
                package.manifest,
                cx.history.label(step)
            );
            // A dependency often lingers unused, so the text may have been false before it went.
            let binding = if is_listed || is_stated {
                Binding::Untried
            } else {
                Binding::Loose
            };
            Falsehood::since(step, name, evidence).bound(binding)
        }
        None => Falsehood::contradicted(format!("no manifest or source file names {name}"))
            .bound(Binding::Unbound),
    };
    let listed = nearest.dependencies.iter().take(DEPENDENCIES_IN_EVIDENCE);
    let listed: Vec<&str> = listed.map(|dependency| dependency.name.as_str()).collect();
    falsehood.evidence += &format!(
        "; the dependencies in {} start with {}",
        nearest.manifest,
        listed.join(", ")
    );
    Some(falsehood.into())
}
