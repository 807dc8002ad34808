//! Versions of libraries, against requirements and lock files.

use super::{Context, Judged};
use crate::engine::claims::Verdict;
use crate::engine::document::Zone;
use crate::engine::facts::Facts;
use crate::engine::facts::{Dependency, Ecosystem, Number, Package, Product, Range};
use crate::engine::grading::Binding;
use crate::engine::{path, source};

/// Libraries that are named after a service or a standard, which has versions of its own.
pub(super) const NAMESAKES: [&str; 22] = [
    "redis",
    "postgres",
    "postgresql",
    "mysql",
    "mariadb",
    "mongodb",
    "sqlite",
    "elasticsearch",
    "docker",
    "kubernetes",
    "neo4j",
    "duckdb",
    "graphql",
    "openapi",
    "oauth",
    "yaml",
    "toml",
    "semver",
    "uuid",
    "http",
    "protobuf",
    "ffmpeg",
];

/// A lone number this high is a port or a year. A lone 0 counts errors.
const LOWEST_PORT: u64 = 1_000;

struct Declared<'c> {
    package: &'c Package,
    dependency: &'c Dependency,
    ranges: Vec<Range>,
}

pub(super) fn judge(context: &Context) -> Option<Judged> {
    if matches!(context.mention.number.0[..], [lone] if lone == 0 || lone >= LOWEST_PORT) {
        return None;
    }
    context
        .mention
        .labels
        .iter()
        .find_map(|label| judge_label(context, label))
}

fn judge_label(context: &Context, label: &str) -> Option<Judged> {
    let (mention, facts) = (context.mention, context.facts);
    let products = Product::named(label);
    let is_product = products
        .iter()
        .any(|product| mention.looks_like_version() || product.spelling == label);
    if !is_product && !mention.looks_like_version() {
        return None;
    }
    let is_it = |package: &Package, dependency: &Dependency| match products {
        [] => is_called(package.ecosystem, &dependency.name, label),
        _ => products
            .iter()
            .any(|product| product.ecosystem == package.ecosystem && product.is(&dependency.name)),
    };
    let near = declarations(context.near_packages(), &is_it);
    let in_each_package = || {
        let manifests = products
            .iter()
            .flat_map(|product| facts.manifests_of(product.ecosystem));
        let few = products.is_empty().then(|| context.few_packages());
        manifests
            .filter_map(|manifest| facts.read(manifest))
            .chain(few.into_iter().flatten())
            .filter(|package| !package.folder.contains("example"))
            .flat_map(|package| declarations(vec![package], &is_it))
    };
    let everywhere = || in_each_package().collect::<Vec<_>>();
    let mut declared = near;
    if declared.is_empty() {
        // Where the first package agrees, the others need not be read.
        declared = match in_each_package().next() {
            Some(first) if support(context, &first).is_some() => vec![first],
            _ => everywhere(),
        };
    }
    let name = products.first().map_or(label, |product| product.name);
    let Some(nearest) = declared.first().map(|first| first.package) else {
        let verdict = Verdict::Unverifiable(format!("no manifest gives a version of {name}"));
        let is_claim = products
            .iter()
            .any(|product| !product.is_everyday_word && product.spelling == label);
        return is_claim.then(|| Judged {
            subject: name.to_owned(),
            verdict,
        });
    };
    let home = &context.cx.file.home;
    let is_local = !home.is_empty() && nearest.folder == *home;
    if is_local {
        declared.retain(|found| found.package.folder == *home);
    }
    let holding = |declared: &[Declared]| declared.iter().find_map(|found| support(context, found));
    // A Gradle plugin goes by the end of its id, which another group's library may have for a name.
    let is_plugin = |package: &Package, dependency: &Dependency| {
        let end = dependency.name.rsplit('.').next().unwrap_or_default();
        package.ecosystem == Ecosystem::Jvm && super::own::is_same_name(end, label)
    };
    let verdict = match holding(&declared)
        .or_else(|| holding(&declarations(context.near_packages(), &is_plugin)))
        .or_else(|| holding(&if is_local { Vec::new() } else { everywhere() }))
    {
        Some(evidence) => Verdict::Holds(evidence),
        None => context.unreadable(nearest.ecosystem).unwrap_or_else(|| {
            // "Caching with DashMap (v0.4.0)" dates the section by the project's own release.
            let dates_a_section =
                mention.line.zone == Zone::Heading && mention.phrase.contains("(v");
            let is_certain = !dates_a_section
                && match products.first() {
                    Some(product) => !product.is_everyday_word || mention.looks_like_version(),
                    None => is_surely_the_library(context, label, &declared[0].dependency.name),
                };
            refute(context, &declared, is_certain, &is_it)
        }),
    };
    let place = if nearest.folder.is_empty() {
        String::new()
    } else {
        format!(" in {}", nearest.folder)
    };
    Some(Judged {
        subject: format!("{name}{place}"),
        verdict,
    })
}

type Matcher<'m> = dyn Fn(&Package, &Dependency) -> bool + 'm;

fn declarations<'c>(packages: Vec<&'c Package>, is_it: &Matcher) -> Vec<Declared<'c>> {
    let mut declared = Vec::new();
    for package in packages {
        for dependency in package
            .dependencies
            .iter()
            .filter(|dependency| is_it(package, dependency))
        {
            let ranges = Range::parse(&dependency.requirement);
            declared.push(Declared {
                package,
                dependency,
                ranges,
            });
        }
    }
    declared
}

fn is_called(ecosystem: Ecosystem, dependency: &str, label: &str) -> bool {
    let short = match ecosystem {
        Ecosystem::Go => {
            let is_major = |segment: &&str| {
                segment
                    .strip_prefix('v')
                    .is_some_and(|digits| digits.parse::<u32>().is_ok())
            };
            dependency
                .rsplit('/')
                .find(|segment| !is_major(segment))
                .unwrap_or(dependency)
        }
        Ecosystem::Jvm => dependency.rsplit(':').next().unwrap_or(dependency),
        Ecosystem::Php => path::file_name(dependency),
        _ => dependency,
    };
    super::own::is_same_name(dependency, label) || super::own::is_same_name(short, label)
}

/// For a name that is not well known: written as code, or exactly as in the manifest with a dotted number.
fn is_surely_the_library(context: &Context, label: &str, dependency: &str) -> bool {
    let document = context.cx.document;
    let parts = context.mention.number.0.len();
    let is_exact = document.in_code_span(document.span_of(label).start)
        || parts == 3
        || (parts == 2 && label == dependency);
    is_exact && !NAMESAKES.contains(&label.to_lowercase().as_str())
}

/// The evidence that the claim holds for this declaration.
fn support(context: &Context, found: &Declared) -> Option<String> {
    let (
        mention,
        Declared {
            package,
            dependency,
            ranges,
        },
    ) = (context.mention, found);
    let number = &mention.number;
    let fits = |version: &Number| {
        version.agrees(number) || (mention.is_minimum && version.compare(number).is_gt())
    };
    let cited = || context.cite(&package.manifest, &dependency.name, &dependency.requirement);
    // A generation of a product may be a package of its own, with numbers of its own.
    let generation = format!("v{number}");
    if source::words(&dependency.name).any(|word| word == generation) {
        return Some(format!(
            "{} depends on {}",
            package.manifest, dependency.name
        ));
    }
    if ranges.iter().any(|range| fits(&range.floor)) {
        return Some(cited());
    }
    match context.facts.locked(package, dependency) {
        Some(locked) => Number::parse(&locked.version)
            .filter(fits)
            .map(|_| format!("{} locks {}", locked.file, locked.version)),
        None => ranges.iter().any(|range| range.admits(number)).then(cited),
    }
}

fn refute(context: &Context, declared: &[Declared], is_certain: bool, is_it: &Matcher) -> Verdict {
    let number = &context.mention.number;
    let mut truths = Vec::new();
    for Declared {
        package,
        dependency,
        ranges,
    } in declared
    {
        let required =
            || context.cite(&package.manifest, &dependency.name, &dependency.requirement);
        let locked = context
            .facts
            .locked(package, dependency)
            .and_then(|locked| Some((Number::parse(&locked.version)?, locked)));
        let is_admitted = ranges.is_empty() || ranges.iter().any(|range| range.admits(number));
        match (&ranges[..], locked) {
            (_, Some((version, locked)))
                if is_admitted || ranges.iter().any(|range| range.ceiling.is_none()) =>
            {
                let evidence = format!("{} locks {}", locked.file, locked.version);
                if is_admitted && !ranges.is_empty() && version.with_parts(1).agrees(number) {
                    return Verdict::Unverifiable(format!("{evidence}, but {}", required()));
                }
                truths.push((version, evidence, package));
            }
            _ => truths.extend(
                ranges
                    .iter()
                    .map(|range| (range.floor.clone(), required(), package)),
            ),
        }
    }
    let Some((_, evidence, package)) = truths.first() else {
        return Verdict::Unverifiable(format!("{} gives no version", declared[0].package.manifest));
    };
    let versions: Vec<&Number> = truths.iter().map(|(version, ..)| version).collect();
    let (evidence, fix) = (evidence.clone(), context.replacement(&versions));
    if context.mention.is_one_of_several {
        return Verdict::Unverifiable(format!("{evidence}, but the text names several versions"));
    }

    let agrees = |earlier: &Package| {
        let declared = declarations(vec![earlier], is_it);
        declared
            .iter()
            .flat_map(|found| &found.ranges)
            .any(|range| range.floor.agrees(number))
    };
    if is_certain && context.mention.stands_alone {
        let agreed = |facts: &Facts| {
            facts
                .package_at(&package.manifest)
                .is_some_and(|package| agrees(&package))
        };
        return context.contradicted(&package.manifest, evidence, fix, &agreed);
    }
    // A major version may agree with a client library of that name by chance. Three parts do not.
    let binding = if number.0.len() > 2 {
        Binding::Unique
    } else {
        Binding::Loose
    };
    context.if_outdated(&package.manifest, evidence, fix, binding, &agrees)
}
