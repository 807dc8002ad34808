//! The versions of the repository's own packages and plugins.

use super::dependencies::NAMESAKES;
use super::{Context, Judged};
use crate::engine::claims::Verdict;
use crate::engine::discovery::FileKind;
use crate::engine::facts::Facts;
use crate::engine::facts::{Ecosystem, Number, Package};
use crate::engine::grading::{Binding, Cue, mentions};
use crate::engine::path;

/// Package names that are as often said of something else.
const GENERIC_NAMES: [&str; 12] = [
    "api", "app", "cli", "client", "core", "docs", "protocol", "schema", "server", "spec", "ui",
    "web",
];
/// What tools write into a new manifest.
const FIRST_VERSIONS: [&str; 3] = ["0.0.1", "0.1.0", "1.0.0"];
/// A title or an opening line lies within so many lines.
const OPENING_LINES: usize = 5;
const MAX_TITLE_BYTES: usize = 80;
/// The next entry of a list of releases lies within so many lines.
const LOG_LINES: usize = 100;

/// Whether two names differ only in letter case and in what separates their words.
pub(super) fn is_same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes()
            .filter(|byte| !b" -_.".contains(byte))
            .map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

/// A number that a package's name labels.
pub(super) fn judge_named(context: &Context) -> Option<Judged> {
    let (mention, facts) = (context.mention, context.facts);
    if mention.number.0.len() < 2 || mention.labels.is_empty() {
        return None;
    }
    let is_namesake = |folder: &str| {
        mention
            .labels
            .iter()
            .any(|label| is_same_name(path::file_name(label), path::file_name(folder)))
    };
    let namesakes = facts
        .manifests()
        .iter()
        .filter(|manifest| is_namesake(manifest.folder()) && manifest.is_own());
    let mut packages = context.near_packages();
    packages.extend(
        namesakes
            .filter_map(|manifest| facts.read(manifest))
            .chain(context.few_packages()),
    );
    mention.labels.iter().find_map(|label| {
        let is_marketplace = |package: &Package| {
            package.ecosystem == Ecosystem::ClaudeMarketplace
                && label.eq_ignore_ascii_case("marketplace")
        };
        let is_named = |package: &&Package| {
            is_marketplace(package)
                || package
                    .name
                    .as_deref()
                    .is_some_and(|name| is_same_name(name, label))
        };
        let named: Vec<&Package> = packages.iter().copied().filter(is_named).collect();
        let lower = label.to_lowercase();
        let is_distinct =
            !GENERIC_NAMES.contains(&lower.as_str()) && !NAMESAKES.contains(&lower.as_str());
        compare(
            context,
            &named,
            is_distinct && mention.stands_alone && !mention.is_one_of_several,
        )
    })
}

/// "Shop API Server v1.2.3": a whole version after a title that holds the package's name.
pub(super) fn judge_titled(context: &Context) -> Option<Judged> {
    let (mention, document) = (context.mention, context.cx.document);
    let title = document.slice(&(mention.line.span.start..mention.span.start));
    if mention.number.0.len() < 3 || mention.is_minimum || title.len() > MAX_TITLE_BYTES {
        return None;
    }
    let words: Vec<&str> = title
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    // A word or two may say what kind of thing it is.
    let names = [1, 2].map(|kind| words[..words.len().saturating_sub(kind)].concat());
    let mut packages = context.near_packages();
    packages.retain(|package| {
        let own = package.name.as_deref().map(path::file_name);
        own.is_some_and(|own| names.iter().any(|name| is_same_name(own, name)))
    });
    compare(context, &packages, false)
}

/// "Version: 1.2.3", "the current version is 1.2.3", or a version in the file's title.
pub(super) fn judge_unnamed(context: &Context) -> Option<Judged> {
    let (mention, document) = (context.mention, context.cx.document);
    let parts = mention.number.0.len();
    let label = mention
        .labels
        .last()
        .map(|label| label.to_lowercase())
        .unwrap_or_default();
    let is_project = ["project", "package", "plugin", "crate", "library", "app"]
        .contains(&label.as_str())
        || (label == "this" && mention.fillers == ["version", "is"] && parts == 3);
    let is_unlabelled = ["", "the"].contains(&label.as_str())
        && mention
            .fillers
            .iter()
            .all(|word| !word.starts_with(['m', 'r', 't']));
    // In "Python (3.10, currently 3.13)" the words before say whose it is.
    let has_no_other_owner = mention.says("version") || starts_its_line(context);
    let is_current =
        mention.says("current") && (is_project || (is_unlabelled && has_no_other_owner));
    let is_field =
        mention.says("version") && (is_project || (is_unlabelled && starts_its_line(context)));
    // The title of a rule, a decision or a note dates it instead.
    let is_in_title = context.cx.file.kind == FileKind::Instructions
        && mention.line.number <= OPENING_LINES
        && parts == 3
        && !mention.prefix.is_empty();
    if parts < 2
        || mention.is_minimum
        || !(is_current || is_field || is_in_title)
        || (is_field && is_entry_of_a_log(context))
    {
        return None;
    }
    let folders = context.folders();
    let mut candidates = folders
        .iter()
        .map(|folder| context.facts.packages_in(folder));
    let packages = candidates.find(|packages| !packages.is_empty())?;
    let neighbours =
        document.whole_lines(mention.line.number.saturating_sub(3)..mention.line.number + 2);
    let may_date_the_document = || {
        mentions(document.slice(&neighbours), Cue::DocumentDetails)
            || packages[0].folder != context.cx.file.home
            || context.cx.file.kind != FileKind::Instructions
    };
    let is_certain =
        is_current || (is_field && (is_project || (parts == 3 && !may_date_the_document())));
    compare(context, &packages, is_certain)
}

/// Whether another line starts the same way with another version, as in a list of releases.
fn is_entry_of_a_log(context: &Context) -> bool {
    let (mention, document) = (context.mention, context.cx.document);
    let start = document.slice(&(mention.line.span.start..mention.span.start));
    let own = document.slice(&mention.span);
    let nearby = document
        .lines
        .iter()
        .skip(mention.line.number.saturating_sub(LOG_LINES))
        .take(2 * LOG_LINES);
    let mut rests = nearby.filter_map(|line| document.line_text(line).strip_prefix(start));
    rests.any(|rest| !rest.starts_with(own))
}

fn starts_its_line(context: &Context) -> bool {
    let (mention, document) = (context.mention, context.cx.document);
    let before = document.slice(&(mention.line.span.start..mention.span.start));
    before.len() < 40
        && before
            .split(|c: char| !c.is_alphabetic())
            .filter(|word| !word.is_empty())
            .count()
            == mention.fillers.len()
}

fn compare(context: &Context, packages: &[&Package], is_certain: bool) -> Option<Judged> {
    let mention = context.mention;
    let versioned = packages.iter().filter_map(|package| {
        let written = package.version.as_deref()?;
        Some((*package, written, Number::parse(written)?))
    });
    let mut versioned: Vec<(&Package, &str, Number)> = versioned.collect();
    let (package, _, first) = versioned.first()?.clone();
    let subject = package
        .name
        .clone()
        .unwrap_or_else(|| package.manifest.clone());
    let fits = |version: &Number| {
        version.agrees(&mention.number)
            || (mention.is_minimum && version.compare(&mention.number).is_gt())
    };
    if let Some((package, written, _)) = versioned.iter().find(|(.., version)| fits(version)) {
        let verdict = Verdict::Holds(context.cite(&package.manifest, "version", written));
        return Some(Judged { subject, verdict });
    }
    let agrees = |earlier: &Package| {
        earlier
            .version
            .as_deref()
            .and_then(Number::parse)
            .is_some_and(|version| version.agrees(&mention.number))
    };
    // Where a folder's manifests differ, the text means the one that it agreed with.
    if versioned.iter().any(|(.., version)| *version != first) {
        let was_meant = |(package, ..): &(&Package, &str, Number)| {
            context
                .cx
                .outdating_step(&context.named(), &package.manifest, &agrees)
                .is_some()
        };
        if let Some(meant) = versioned.iter().position(was_meant) {
            versioned = vec![versioned.swap_remove(meant)];
        }
    }
    let (package, written, _) = versioned.first()?;
    let evidence = context.cite(&package.manifest, "version", written);
    let versions: Vec<&Number> = versioned.iter().map(|(.., version)| version).collect();
    let fix = context
        .replacement(&versions)
        .map(|short| match mention.number.0.len() {
            3 if written.contains('-') => {
                format!("{}{}", mention.prefix, written.trim_start_matches('v'))
            }
            _ => short,
        });
    // Where releases are numbered by a tag or a tool, the manifest keeps the number that it began with.
    let is_unkept =
        written.starts_with("0.0.0") || (package.private && FIRST_VERSIONS.contains(written));
    // Elsewhere, it is as often the version of the text, or of what that was written for.
    let is_central = context.cx.file.is_root_guide();
    let verdict = if is_certain && is_central && !is_unkept {
        let agreed = |facts: &Facts| {
            facts
                .package_at(&package.manifest)
                .is_some_and(|package| agrees(&package))
        };
        match context.contradicted(&package.manifest, evidence, fix, &agreed) {
            // So the text, which never followed that manifest, may have the true number.
            Verdict::False(falsehood)
                if falsehood.step.is_none() && FIRST_VERSIONS.contains(written) =>
            {
                falsehood.bound(Binding::Unbound).into()
            }
            verdict => verdict,
        }
    } else {
        // A whole version at the top of the file, which was the package's, is no chance.
        let is_title = mention.number.0.len() == 3 && mention.line.number <= OPENING_LINES;
        let binding = if is_title && is_central {
            Binding::Exact
        } else {
            Binding::Loose
        };
        context.if_outdated(&package.manifest, evidence, fix, binding, &agrees)
    };
    Some(Judged { subject, verdict })
}
