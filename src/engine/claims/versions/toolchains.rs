//! Versions of languages and runtimes, against pin files and manifests.

use super::{Context, Judged};
use crate::engine::claims::Verdict;
use crate::engine::facts::Facts;
use crate::engine::facts::{Number, Pin, Range, Toolchain};
use crate::engine::grading::{Binding, Cue};

/// One alternative of one pin.
struct Demand {
    range: Range,
    pin: Pin,
}

pub(super) fn judge(context: &Context) -> Option<Judged> {
    let toolchain = subject(context)?;
    let facts = context.facts;
    let demands_in = |folders: &mut dyn Iterator<Item = &str>| -> Vec<Demand> {
        let pins = folders.flat_map(|folder| facts.pins_of(toolchain, folder));
        let demands = |pin: Pin| {
            Range::parse(&pin.requirement)
                .into_iter()
                .map(move |range| Demand {
                    range,
                    pin: pin.clone(),
                })
        };
        pins.flat_map(demands).collect()
    };
    let everywhere = || {
        let mut folders: Vec<&str> = facts
            .manifests_of(toolchain.ecosystem())
            .map(|manifest| manifest.folder())
            .collect();
        folders.dedup();
        demands_in(
            &mut folders
                .into_iter()
                .filter(|folder| !folder.contains("example")),
        )
    };
    let mut demands = demands_in(&mut context.folders().iter().map(String::as_str));
    if demands.is_empty() {
        demands = everywhere();
    }
    let number = &context.mention.number;
    let verdict = match compare(context, toolchain, &demands) {
        holds @ Verdict::Holds(_) => holds,
        other => context
            .unreadable(toolchain.ecosystem())
            .unwrap_or_else(|| {
                let agreeing = everywhere()
                    .into_iter()
                    .find(|demand| demand.range.floor.agrees(number));
                match agreeing.filter(|_| context.cx.file.home.is_empty()) {
                    Some(demand) => Verdict::Unverifiable(format!(
                        "the packages differ: {}",
                        cite(context, &demand)
                    )),
                    None => other,
                }
            }),
    };
    let folder = demands
        .first()
        .map_or("", |demand| crate::engine::path::parent(&demand.pin.file));
    let subject = if folder.is_empty() {
        toolchain.name().to_owned()
    } else {
        format!("{} in {folder}", toolchain.name())
    };
    Some(Judged { subject, verdict })
}

/// The toolchain that labels the number, if it has or could have a release of that number.
fn subject(context: &Context) -> Option<Toolchain> {
    let mention = context.mention;
    let label = *mention.labels.last()?;
    let major = *mention.number.0.first()?;
    let is_edition = label.eq_ignore_ascii_case("edition") || label.eq_ignore_ascii_case("rust");
    if is_edition && mention.number.0.len() == 1 && (2015..2040).contains(&major) && major % 3 == 2
    {
        return Some(Toolchain::RustEdition);
    }
    let toolchain = Toolchain::named(label)?;
    let is_dotted = mention.number.0.len() > 1;
    let is_release = match toolchain {
        Toolchain::Node => (8..60).contains(&major),
        Toolchain::Python => (2..=3).contains(&major) && is_dotted,
        Toolchain::Go | Toolchain::Rust | Toolchain::Elixir => major == 1 && is_dotted,
        Toolchain::Java => (6..60).contains(&major),
        Toolchain::Erlang => (20..60).contains(&major),
        _ => major < 30,
    };
    // "node 12" may be one of a graph.
    let is_name = label.starts_with(|c: char| !c.is_lowercase())
        || label.ends_with("npm")
        || mention.looks_like_version();
    (is_release && is_name).then_some(toolchain)
}

fn cite(context: &Context, demand: &Demand) -> String {
    let Pin {
        toolchain,
        requirement,
        file,
    } = &demand.pin;
    context.cite(file, toolchain.name(), requirement)
}

fn compare(context: &Context, toolchain: Toolchain, demands: &[Demand]) -> Verdict {
    let mention = context.mention;
    let number = &mention.number;
    if demands.is_empty() {
        return Verdict::Unverifiable(format!(
            "no manifest or pin file gives a version of {}",
            toolchain.name()
        ));
    }
    let (exact, open): (Vec<&Demand>, Vec<&Demand>) =
        demands.iter().partition(|demand| demand.range.is_exact);
    let holds = |demand: &Demand| Verdict::Holds(cite(context, demand));
    // A minimum answers to a declared minimum, and to a pin only where there is none.
    let deciding = if exact.is_empty() || (mention.is_minimum && !open.is_empty()) {
        &open
    } else {
        &exact
    };
    if let Some(demand) = deciding
        .iter()
        .copied()
        .chain(demands)
        .find(|demand| demand.range.floor.agrees(number))
    {
        return holds(demand);
    }
    let admitting = open.iter().find(|demand| demand.range.admits(number));
    let satisfied = if mention.is_minimum {
        let pinned_above = exact
            .iter()
            .find(|demand| demand.range.floor.compare(number).is_gt());
        pinned_above
            .filter(|_| open.is_empty())
            .or(admitting.filter(|_| !mention.is_the_minimum || toolchain == Toolchain::Java))
    } else {
        // The `go` line is the language's version as well as a minimum.
        let is_other_go = toolchain == Toolchain::Go
            && !open
                .iter()
                .any(|demand| demand.range.floor.with_parts(2).agrees(number));
        let says_support = || context.cx.wording(&mention.span).says(Cue::Supported);
        admitting.filter(|_| (exact.is_empty() && !is_other_go) || says_support())
    };
    if let Some(demand) = satisfied {
        return holds(demand);
    }
    let evidence = cite(context, deciding[0]);
    if !mention.stands_alone && toolchain != Toolchain::RustEdition {
        return Verdict::NotAClaim("it dates a feature, and is not the version in use");
    }
    if let Some(file) = admitting.and_then(|_| used_in_automation(context, toolchain, number)) {
        return Verdict::Unverifiable(format!("{evidence}, but {file} uses this version"));
    }
    let mut floors: Vec<&Number> = deciding.iter().map(|demand| &demand.range.floor).collect();
    if mention.is_minimum
        && deciding
            .iter()
            .all(|demand| demand.pin.file == deciding[0].pin.file)
    {
        floors.sort();
        floors.truncate(1);
    }
    // A pin of `24` does not say that it is 24.0.0.
    let is_too_short =
        deciding[0].range.is_exact && deciding[0].range.floor.0.len() < number.0.len();
    let fix = context.replacement(&floors).filter(|_| !is_too_short);
    // `>=18` does not say which version is in use.
    let is_guess = exact.is_empty() && !mention.is_minimum && toolchain == Toolchain::Node;
    let file = &deciding[0].pin.file;
    let agreed = |facts: &Facts| {
        let pins = facts.pins_of(toolchain, crate::engine::path::parent(file));
        let mut ranges = pins.iter().flat_map(|pin| Range::parse(&pin.requirement));
        ranges.any(|range| range.floor.agrees(number))
    };
    let mut verdict = context.contradicted(file, evidence, fix, &agreed);
    if let Verdict::False(falsehood) = &mut verdict {
        if is_guess {
            falsehood.withdraw_fix();
        }
        if falsehood.binding == Binding::Unbound && !mention.is_minimum {
            falsehood.binding = Binding::Toolchain;
        }
    }
    verdict
}

/// The workflow or container file that sets up this version, which the manifest allows too.
fn used_in_automation(context: &Context, toolchain: Toolchain, number: &Number) -> Option<String> {
    let tree = context.cx.tree;
    let workflows = tree
        .under(".github/workflows")
        .iter()
        .map(|entry| entry.path.as_str());
    let name = toolchain.name().trim_start_matches('.').to_lowercase();
    let sets_up = |line: &str| {
        line.split_once(&name).is_some_and(|(_, rest)| {
            rest.split(',')
                .filter_map(Number::parse)
                .any(|used| used.agrees(number))
        })
    };
    let mut files = workflows.chain(tree.ending_in("Dockerfile")).take(60);
    files
        .find(|file| {
            context
                .facts
                .text(file)
                .is_some_and(|text| text.lines().any(sets_up))
        })
        .map(str::to_owned)
}
