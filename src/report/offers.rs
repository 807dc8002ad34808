//! The commands that finish one false claim, each with what it does. Only those that will work.

use super::escape::{code, plain};
use crate::engine::finding::Finding;
use crate::engine::plan::{Mend, PLACEHOLDER, Part, Step};

/// What follows the places of `accept`, in a terminal or in a comment.
pub(crate) fn options(how: &Mend) -> Vec<String> {
    let with = |option: &str, text: &String| vec![option.to_owned(), text.clone()];
    match how {
        Mend::Suggestion(1) => Vec::new(),
        Mend::Suggestion(number) => vec![number.to_string()],
        Mend::Text(text) => with("--with", text),
        Mend::Line(text) => with("--line", text),
        Mend::AddLines(lines) => lines.iter().flat_map(|it| with("--add-line", it)).collect(),
        Mend::Delete(part) => vec![format!("--delete-{}", part.name())],
        Mend::Move(None) => vec!["--move".to_owned()],
        Mend::Move(Some(path)) => with("--move-to", path),
    }
}

/// What it does: a verb, and what follows that.
pub(crate) fn deed(step: &Step) -> (&'static str, String) {
    let (verb, object) = match &step.how {
        Mend::Suggestion(_) => ("take", "the suggestion"),
        Mend::Text(_) => ("replace", "the claim"),
        Mend::Line(_) => ("rewrite", "the line"),
        Mend::AddLines(_) => ("add", "to the list"),
        Mend::Move(_) => ("move", "the entry to where its file is now"),
        Mend::Delete(Part::Name) => ("drop", "the name"),
        Mend::Delete(Part::Aside) => ("delete", "the brackets or comment"),
        Mend::Delete(part) => {
            let lines = step
                .lines
                .map(|(first, last)| format!(" (lines {first}-{last})"));
            return (
                "delete",
                format!("the {}{}", part.name(), lines.unwrap_or_default()),
            );
        }
    };
    (verb, object.to_owned())
}

/// What was done to `claim`, which is Markdown, for a reply or a pull request.
pub(crate) fn done(claim: &str, how: &Mend) -> String {
    match how {
        Mend::Suggestion(number) => format!("{claim} becomes its suggestion {number}"),
        Mend::Text(new) => format!("{claim} becomes {}", code(new)),
        Mend::Line(new) => format!("the line with {claim} becomes {}", code(new)),
        Mend::AddLines(new) => {
            let new: Vec<String> = new.iter().map(|line| code(line.trim())).collect();
            format!("the list with {claim} gains {}", new.join(", "))
        }
        Mend::Move(_) => format!("{claim} is drawn where it is now"),
        Mend::Delete(Part::Name) => format!("{claim} is taken out of its line"),
        Mend::Delete(part) => format!("the {} with {claim} is deleted", part.name()),
    }
}

/// Its steps apart from a suggestion, and a replacement of the claim.
fn own_steps(finding: &Finding) -> Vec<Step> {
    let with = Step::from(Mend::Text(PLACEHOLDER.to_owned()));
    let mut steps = Vec::from_iter(finding.need.is_none().then(|| with.clone()));
    let others = finding.steps.iter().filter(|it| **it != with);
    steps.extend(others.filter(|it| it.how != Mend::Suggestion(1)).cloned());
    steps
}

/// `command` writes a verb, the claim's place, and the words after that.
pub(super) fn lines(finding: &Finding, command: impl Fn(&str, &[&str]) -> String) -> Vec<String> {
    let accept = |words: &[&str]| code(&command("accept", words));
    let mut lines = Vec::new();
    if finding.is_symlink() {
        let place = format!("{}:{}", finding.file, finding.line);
        let command = |option: &str| code(&format!("acs accept {place} {option}"));
        lines.push(format!(
            "in a checkout, {} points the symlink elsewhere, and {} deletes it",
            command("--with TARGET"),
            command("--delete-entry")
        ));
    } else if finding.managed_by.is_none() {
        for (text, number) in finding.replacements().iter().zip(1_usize..) {
            let accept = match finding.replacements() {
                [_] => accept(&[]),
                _ => accept(&[&number.to_string()]),
            };
            lines.push(format!("{accept} writes {}", code(text)));
        }
        for step in own_steps(finding) {
            let (options, (verb, object)) = (options(&step.how), deed(&step));
            let accept = accept(&Vec::from_iter(options.iter().map(String::as_str)));
            lines.push(match step.how {
                Mend::Text(ref new) if !step.how.is_unfilled() => {
                    format!("{accept} writes {}", code(new))
                }
                Mend::Text(_) => format!("{accept} writes your text in place of the claim"),
                _ => format!("{accept} {verb}s {object}"),
            });
        }
    }
    let ignore = code(&command("ignore", &["REASON"]));
    let at = if finding.is_probably_meant() {
        0
    } else {
        lines.len()
    };
    lines.insert(at, format!("{ignore} keeps this claim as it is"));
    lines
}

fn comment(verb: &str, place: &str, words: &[&str]) -> String {
    let quote = |word: &&str| format!(" {}", shlex::try_quote(&plain(word)).unwrap_or_default());
    format!(
        "/acs {verb} {place}{}",
        words.iter().map(quote).collect::<String>()
    )
}

/// The same as comment commands.
pub(crate) fn comments(finding: &Finding, place: &str) -> Vec<String> {
    lines(finding, |verb, words| comment(verb, place, words))
}

/// A list to follow an item of another.
pub(super) fn nested(lines: impl IntoIterator<Item = String>) -> String {
    let lines = lines.into_iter().map(|line| format!("\n- {line}"));
    lines.collect()
}

/// The ways that need no suggestion, to follow "comment". `quote` writes a command.
pub(crate) fn own_edit(finding: &Finding, place: &str, quote: fn(&str) -> String) -> String {
    let way = |step: &Step| {
        let (options, (verb, object)) = (options(&step.how), deed(step));
        let words = Vec::from_iter(options.iter().map(String::as_str));
        format!(
            "{} to {verb} {object}",
            quote(&comment("accept", place, &words))
        )
    };
    let mut steps = own_steps(finding);
    if steps.is_empty() {
        steps.push(Mend::Line(PLACEHOLDER.to_owned()).into());
    }
    Vec::from_iter(steps.iter().map(way)).join(", or ")
}
