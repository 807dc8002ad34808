//! Asks about each false claim that has no certain edit.

use std::collections::HashMap;
use std::fmt::{Display, Write};

use super::output::say;
use super::prompt::read_line;
use super::selection::check;
use crate::engine::finding::Finding;
use crate::engine::plan::{Mend, Part, Plan, Step};
use crate::engine::text::count;
use crate::report::escape::plain;
use crate::report::offers::deed;
use crate::report::terminal::{Done, current, question};
use crate::run::Repair;

enum Answer {
    Mend(Mend),
    Ignore(String),
    Skip,
}

/// Each answer is written before the next question, so that no way of leaving loses one.
/// Returns the plan after the last.
pub(crate) fn decide(repair: &mut Repair, mut plan: Plan, done: &mut Done) -> anyhow::Result<Plan> {
    if !done.edits.is_empty() && current(&plan).next().is_some() {
        say(&format!(
            "Applied {}.\n",
            count(done.edits.len(), "proven edit")
        ));
    }
    // Lines move and change, so a skipped claim is known by being among the first with its text.
    let key = |it: &Finding| (it.file.clone(), it.pattern, it.claim.clone());
    let mut skipped: HashMap<_, usize> = HashMap::new();
    let mut answered = 0;
    loop {
        let mut to_pass = skipped.clone();
        let is_open = |finding: &&Finding| {
            let left = to_pass.get_mut(&key(finding)).filter(|left| **left > 0);
            left.map(|left| *left -= 1).is_none()
        };
        let open: Vec<&Finding> = current(&plan).filter(is_open).collect();
        let Some(&finding) = open.first() else {
            break;
        };
        let (number, total) = (answered + 1, answered + open.len());
        say(&format!("\n[{number}/{total}] {}\n\n", question(finding)));
        match ask(finding) {
            None => break,
            Some(Answer::Skip) => {
                *skipped.entry(key(finding)).or_default() += 1;
                answered += 1;
                continue;
            }
            Some(Answer::Ignore(reason)) => {
                match repair.dismiss(&[finding], &plan, Some(&reason)) {
                    Ok(()) => {
                        done.dismiss(&[finding]);
                        answered += 1;
                    }
                    Err(cause) => refuse(&cause),
                }
            }
            Some(Answer::Mend(how)) => match repair.mend(&[(finding, how)])? {
                Ok(edits) => {
                    done.edits.extend(edits);
                    answered += 1;
                }
                Err(cause) => refuse(&cause),
            },
        }
        // A typed replacement may be false too, and is then the next question.
        plan = check(repair)?;
    }
    if answered > 0 || current(&plan).next().is_some() {
        say("\n");
    }
    Ok(plan)
}

/// The question is then asked again.
fn refuse(cause: &dyn Display) {
    say(&format!("Not changed: {}.\n", plain(&cause.to_string())));
}

/// `None` to quit, or at the end of input.
fn ask(finding: &Finding) -> Option<Answer> {
    let may_edit = finding.managed_by.is_none();
    let replacements = if may_edit {
        finding.replacements()
    } else {
        &[]
    };
    let ignore = "  i  ignore it, with a reason\n";
    let (first, last) = match finding.is_probably_meant() {
        true => (ignore, ""),
        false => ("", ignore),
    };
    let mut menu = first.to_owned();
    for (number, new) in (1..).zip(replacements) {
        let _ = writeln!(menu, "  {number}  write {}", plain(new));
    }
    let missing = finding.missing_lines();
    let may_add = may_edit && !missing.is_empty();
    let steps = |is_meant: fn(&Mend) -> bool| {
        finding
            .steps
            .iter()
            .filter(move |it| may_edit && is_meant(&it.how))
    };
    let redraw = steps(|how| matches!(how, Mend::Move(_))).next();
    let line = Step::from(Mend::Delete(Part::Line));
    let mut deletions: Vec<&Step> = steps(|how| matches!(how, Mend::Delete(_))).collect();
    if deletions.is_empty() && may_edit && missing.is_empty() {
        deletions.push(&line);
    }
    for (is_offered, entry) in [
        (may_add, "  a  add what the list lacks\n"),
        (may_edit, "  r  replace it with your own text\n"),
        (may_edit, "  l  rewrite the line\n"),
    ] {
        menu.extend(is_offered.then_some(entry));
    }
    let mut ready: Vec<(&str, &Step)> = redraw.map(|step| ("m", step)).into_iter().collect();
    ready.extend(["d", "x"].into_iter().zip(deletions));
    for (key, step) in &ready {
        let (verb, object) = deed(step);
        let _ = writeln!(menu, "  {key}  {verb} {object}");
    }
    say(&(menu + last + "  s  skip it\n  q  quit\n"));
    loop {
        let typed = read_line("Your choice: ").ok()?.to_lowercase();
        let number = typed
            .parse()
            .ok()
            .filter(|it| (1..=replacements.len()).contains(it));
        let key = if typed == "delete" { "d" } else { &typed };
        let chosen = ready.iter().find(|(own, _)| *own == key);
        let answer = match (number, typed.as_str()) {
            (Some(number), _) => Some(Answer::Mend(Mend::Suggestion(number))),
            (_, "r" | "replace") if may_edit => {
                let prompt = format!("In place of {} (Enter to go back): ", plain(&finding.claim));
                let text = Some(read_line(&prompt).ok()?).filter(|text| !text.is_empty());
                text.map(|text| Answer::Mend(Mend::Text(text)))
            }
            (_, "l" | "line") if may_edit => {
                let text = read_line("The new line (Enter to go back): ").ok()?;
                let line = &finding.source_line;
                let indent = &line[..line.len() - line.trim_start().len()];
                let text = Some(text.trim_start()).filter(|text| !text.is_empty());
                text.map(|text| Answer::Mend(Mend::Line(format!("{indent}{text}"))))
            }
            (_, "a" | "add") if may_add => {
                let ask = |ready: &String| {
                    let text =
                        read_line(&format!("New line (Enter for {}): ", plain(ready))).ok()?;
                    Some(if text.is_empty() { ready.clone() } else { text })
                };
                let lines = missing.iter().map(ask).collect::<Option<_>>()?;
                Some(Answer::Mend(Mend::AddLines(lines)))
            }
            _ if chosen.is_some() => chosen.map(|(_, step)| Answer::Mend(step.how.clone())),
            (_, "i" | "ignore") => Some(Answer::Ignore(read_line("Reason: ").ok()?)),
            (_, "s" | "skip") => Some(Answer::Skip),
            (_, "q" | "quit") => return None,
            _ => {
                say("Type one of the numbers or letters above.\n");
                None
            }
        };
        if answer.is_some() {
            return answer;
        }
    }
}
