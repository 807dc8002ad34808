use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{anyhow, bail, ensure};

use super::output;
use super::place::{Place, distinct, exact_name};
use super::selection::{Scope, check};
use crate::engine::claims::leads::mentions;
use crate::engine::discovery;
use crate::engine::document::Zone;
use crate::engine::finding::{Finding, Need};
use crate::engine::plan::{CannotMend, Mend, Part, Plan};
use crate::git::Git;
use crate::report::offers::options;
use crate::report::terminal::{self, Done};

/// Mend a false claim with one of its suggestions, or with your own text
#[derive(clap::Args)]
#[command(
    override_usage = "acs accept [OPTIONS] <FILE:LINE>... [N]",
    after_help = "Examples:
  acs accept CLAUDE.md:12                      Take the first suggestion
  acs accept CLAUDE.md:12 2                    Take the second
  acs accept CLAUDE.md:12 --with src/bill.py   Write this in place of the claim
  acs accept CLAUDE.md:12 --delete-sentence    Delete the sentence that makes it
  acs accept CLAUDE.md:12 --add-line '- tax'   Add what a list lacks
  acs accept CLAUDE.md:12 --also 'Two files' 'One file'
                                               Mend a heading or a line nearby too
  acs accept CLAUDE.md:12:src/cart.py          Choose this claim, even if its line has moved"
)]
pub(crate) struct Args {
    /// The places, and then the number of the suggestion [default: 1]
    #[arg(value_name = "FILE:LINE", required = true)]
    words: Vec<String>,
    /// Write this in place of the claim. An empty text removes it, with one separator
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, group = "how")]
    with: Option<String>,
    /// Write this in place of the whole line
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, group = "how")]
    line: Option<String>,
    /// Add this after the line. May be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, group = "how")]
    add_line: Vec<String>,
    /// Take the claim out of its line, with its marks and one separator
    #[arg(long, group = "how")]
    delete_name: bool,
    /// Delete the brackets around the claim, or the comment that holds it
    #[arg(long, group = "how")]
    delete_aside: bool,
    /// Delete the claim's sentence
    #[arg(long, group = "how")]
    delete_sentence: bool,
    /// Delete the whole line
    #[arg(long, group = "how")]
    delete_line: bool,
    /// Delete its list item, paragraph, statement, setting or branch of a diagram
    #[arg(long, group = "how")]
    delete_entry: bool,
    /// Delete its code block, table or list
    #[arg(long, group = "how")]
    delete_block: bool,
    /// Delete its heading, and all below that
    #[arg(long, group = "how")]
    delete_section: bool,
    /// Draw a diagram's entry where its file is now
    #[arg(long = "move", group = "how")]
    redraw: bool,
    /// Draw a diagram's entry at this path of the repository
    #[arg(long, value_name = "PATH", group = "how")]
    move_to: Option<String>,
    /// In the same step, write NEW for the OLD that is nearest to the claim. An empty NEW deletes it. May be repeated
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], allow_hyphen_values = true)]
    also: Vec<String>,
    /// In the same step, delete the nearest item, row or paragraph that has TEXT. A heading takes its section. May be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    also_delete: Vec<String>,
    /// Edit generated or vendored text too. Its source will overwrite the edit, unless it is mended as well
    #[arg(long)]
    anyway: bool,
    #[command(flatten)]
    scope: Scope,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let git = Git::open(Path::new("."))?;
    let (places, rest) = Place::leading(&git, &args.words)?;
    let deletions = [
        (args.delete_name, Part::Name),
        (args.delete_aside, Part::Aside),
        (args.delete_sentence, Part::Sentence),
        (args.delete_line, Part::Line),
        (args.delete_entry, Part::Entry),
        (args.delete_block, Part::Block),
        (args.delete_section, Part::Section),
    ];
    let option = match (args.with, args.line) {
        (Some(text), _) if text.is_empty() => Some(Mend::Delete(Part::Name)),
        (Some(text), _) => Some(Mend::Text(text)),
        (_, Some(text)) => Some(Mend::Line(text)),
        _ if !args.add_line.is_empty() => Some(Mend::AddLines(args.add_line)),
        _ if args.redraw || args.move_to.is_some() => Some(Mend::Move(args.move_to)),
        _ => deletions
            .iter()
            .find(|it| it.0)
            .map(|it| Mend::Delete(it.1)),
    };
    let how = match (rest, option) {
        ([], how) => how.unwrap_or(Mend::Suggestion(1)),
        ([word], None) => Mend::Suggestion(word.parse().map_err(|_| {
            anyhow!("`{word}` is neither FILE:LINE nor a suggestion's number; did you mean `--with {word}`?")
        })?),
        _ => bail!("after the places, give either a number or one option that says how to mend them"),
    };
    let mut repair = args.scope.repair(&git)?;
    let mut plan = check(&mut repair)?;
    // By place, the source of each claim that only `--anyway` edits.
    let mut sources = BTreeMap::new();
    let mut release = |finding: &mut Finding| {
        let source = finding.managed_by.take_if(|_| args.anyway);
        sources.extend(source.map(|it| ((finding.file.clone(), finding.line), it)));
    };
    for finding in &mut plan.findings {
        release(finding);
        finding.repeats.iter_mut().for_each(&mut release);
    }
    let (mut chosen, mut mentions) = (Vec::new(), Vec::new());
    for place in &places {
        match place.mentions(&plan)? {
            Some(found) => mentions.extend(found),
            None if place.is_finished(&plan) => {}
            None => chosen.extend(choose(place, &plan, &how)?),
        }
    }
    chosen.extend(&mentions);
    distinct(&mut chosen);
    if how.is_for_line() {
        chosen.sort_by_key(|finding| (&finding.file, finding.line));
        chosen.dedup_by_key(|finding| (&finding.file, finding.line));
    }
    let mut nearby = nearby(&git, &chosen, &args.also, &args.also_delete)?;
    nearby.iter_mut().for_each(|(it, _)| release(it));
    let mut asked: Vec<_> = chosen.iter().map(|it| (*it, how.clone())).collect();
    asked.extend(nearby.iter().map(|(it, how)| (it, how.clone())));
    // A section that is deleted may take with it the emptied heading around it, so the wider goes first.
    asked.sort_by_key(|(it, how)| match how {
        Mend::Delete(Part::Section) => it.span.start,
        _ => usize::MAX,
    });
    let edits = repair.mend(&asked)?;
    let done = Done {
        edits: edits.map_err(|cause| anyhow!("nothing was changed: {cause}"))?,
        ..Done::default()
    };
    let overwritten = asked
        .iter()
        .filter_map(|(it, _)| Some((&it.file, sources.get(&(it.file.clone(), it.line))?)));
    for (file, source) in BTreeSet::from_iter(overwritten) {
        output::log(&format!(
            "warning: the text in {file} comes from {source}; mend it there too, or the next update will undo this edit"
        ));
    }
    let mut left = check(&mut repair)?;
    (args.scope).report(&git, &repair, done, &mut left, terminal::decided)?;
    Ok(super::done(&left))
}

/// What `--also` and `--also-delete` ask for, in each file that has a chosen claim.
fn nearby(
    git: &Git,
    chosen: &[&Finding],
    also: &[String],
    deleted: &[String],
) -> anyhow::Result<Vec<(Finding, Mend)>> {
    let mut found = Vec::new();
    let pairs = also
        .as_chunks::<2>()
        .0
        .iter()
        .map(|[old, new]| (old, Some(new)));
    for (old, new) in pairs.chain(deleted.iter().map(|old| (old, None))) {
        let mut seen = BTreeSet::new();
        for claim in chosen.iter().filter(|it| seen.insert(&it.file)) {
            let file = discovery::read_one(&git.work_tree()?, &claim.file);
            let text = file
                .as_ref()
                .and_then(|file| mentions::nearest(file, old, chosen));
            let text = text.ok_or_else(|| {
                anyhow!(
                    "nothing was changed: no line of {} has `{old}` beside the claim",
                    claim.file
                )
            })?;
            let is_line = text.source_line.trim() == old.trim();
            let zone = file.map(|it| it.document.line_at(text.span.start).zone);
            let how = match new {
                None if zone == Some(Zone::Heading) => Mend::Delete(Part::Section),
                None => Mend::Delete(Part::Entry),
                Some(new) if !new.is_empty() => Mend::Text(new.clone()),
                Some(_) if is_line => Mend::Delete(Part::Line),
                Some(_) => Mend::Delete(Part::Name),
            };
            found.push((text, how));
        }
    }
    Ok(found)
}

/// The claims at `place` to mend in this way.
fn choose<'p>(place: &Place, plan: &'p Plan, how: &Mend) -> anyhow::Result<Vec<&'p Finding>> {
    let (mut found, name) = (
        place.findings(plan)?,
        format!("{}:{}", place.file, place.line),
    );
    ensure!(
        found[0].is_false(),
        "{name} has only advice, which no replacement settles; `acs explain {name}` says what to do"
    );
    if matches!(how, Mend::Suggestion(_)) && found.iter().any(|it| !it.replacements().is_empty()) {
        found.retain(|finding| !finding.replacements().is_empty());
    }
    if how.is_for_line() && found.iter().any(|it| it.can_be_mended(how).is_ok()) {
        found.retain(|finding| finding.can_be_mended(how).is_ok());
    }
    let is_for_all = how.is_for_line()
        || matches!(how, Mend::Delete(Part::Sentence | Part::Aside))
        || *how == Mend::Suggestion(1);
    if !is_for_all && found.iter().any(|it| it.claim != found[0].claim) {
        let names: Vec<String> = found
            .iter()
            .map(|it| format!("`{}`", exact_name(it)))
            .collect();
        bail!(
            "{name} has several false claims; did you mean {}?",
            names.join(" or ")
        );
    }
    for finding in &found {
        match finding.can_be_mended(how) {
            Ok(()) => {}
            Err(cause @ (CannotMend::NoSuggestion | CannotMend::TrueEntry)) => {
                let way_out = match &finding.need {
                    Some(Need::Executable(file)) => format!("run `chmod +x` on {file}"),
                    Some(Need::Entries) => {
                        "mend the entries below it, and run `acs fix`".to_owned()
                    }
                    Some(Need::Members(..)) => "give --add-line TEXT or --line TEXT".to_owned(),
                    None => {
                        let ways = finding.steps.iter().map(|it| options(&it.how).join(" "));
                        let ways = ways.filter(|it| !it.starts_with("--with"));
                        ways.fold("give --with TEXT".to_owned(), |all, it| {
                            format!("{all} or {it}")
                        })
                    }
                };
                bail!("{name}: {cause}; {way_out}")
            }
            Err(cause @ CannotMend::Managed(_)) => {
                bail!("{name}: {cause}; `--anyway` edits it here")
            }
            Err(cause) => bail!("{name}: {cause}"),
        }
    }
    Ok(found)
}
