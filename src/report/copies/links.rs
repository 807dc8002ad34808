//! What `acs copies link` did, and what each tool loads after it.

use serde_json::{Value, json};

use super::NONE;
use crate::engine::copies::quote_difference;
use crate::engine::text::count;
use crate::report::commands::Commands;
use crate::report::escape::plain;
use crate::report::json::envelope;
use crate::workflows::copies::link::{self, Form};

pub(crate) fn links_json(outcome: &link::Outcome) -> Value {
    envelope(json!({"links": outcome.links, "refused": outcome.refusals, "loads": outcome.loads}))
}

pub(crate) fn linked(outcome: &link::Outcome, is_dry_run: bool) -> String {
    let mut text = String::new();
    for link in &outcome.links {
        let verb = match (link.form, is_dry_run) {
            (Form::Import, false) => "now imports",
            (Form::Import, true) => "would import",
            (Form::Symlink, false) => "is now a symlink to",
            (Form::Symlink, true) => "would be a symlink to",
        };
        text += &format!("{} {verb} {}\n", plain(&link.path), plain(&link.original));
        for line in &link.renamed {
            let (own, original) = quote_difference(&line.own, &line.original);
            let place = if line.is_kept {
                "beside"
            } else {
                "in place of"
            };
            text += &plain(&format!("  Its tool gets {original} {place} {own}"));
            text.push('\n');
        }
    }
    for refusal in &outcome.refusals {
        let [path, original, cause] =
            [&refusal.path, &refusal.original, &refusal.cause].map(|it| plain(it));
        text += &format!("{path} stays a copy of {original}: {cause}\n");
    }
    for tools in outcome.loads.chunk_by(|a, b| a.folder == b.folder) {
        let folder = Some(&*tools[0].folder).filter(|it| !it.is_empty());
        let command = Commands::default().acs(["loads"].into_iter().chain(folder));
        let is_exact = outcome.links.iter().all(|it| it.renamed.is_empty());
        let aside = if is_exact { "" } else { ", those lines aside" };
        text += &format!("\nEach tool gets the same text as before{aside} (`{command}`):\n");
        let width = tools.iter().map(|it| it.name.len()).max().unwrap_or(0);
        for tool in tools {
            let lines = format!(
                "{} from {}",
                count(tool.lines, "line"),
                plain(&tool.files.join(", "))
            );
            let parts = [
                (tool.lines, lines),
                (tool.skills, count(tool.skills, "skill")),
            ];
            let parts: Vec<String> = parts
                .into_iter()
                .filter(|it| it.0 > 0)
                .map(|it| it.1)
                .collect();
            text += &format!("  {:width$}  {}\n", tool.name, parts.join("; "));
        }
    }
    if outcome.links.iter().any(|it| it.form == Form::Symlink) {
        text += "\nOn Windows, git checks a symlink out as a plain file unless `core.symlinks` is on.\n";
    }
    if text.is_empty() {
        NONE.to_owned()
    } else {
        text
    }
}
