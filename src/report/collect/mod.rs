//! The document of `acs collect`, and the reply that opens with STATUS and ends with CONTEXT_RESULT.

mod entries;
mod markup;

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Value, json};

pub(crate) use entries::entries;
pub(crate) use markup::{as_spelt, inline, title};

use super::escape;
use super::json::envelope;
use crate::engine::text::count;
use crate::workflows::collect::Outcome;
use crate::workflows::collect::found::Found;

/// What was asked for, which is all that is known of a run that fails.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub is_update: bool,
    pub job: Option<&'a str>,
    pub dry_run: bool,
}

#[derive(Default, Serialize)]
struct Counts {
    local_sources: usize,
    external_sources: usize,
    rules_applied: usize,
    libraries_documented: usize,
}

#[derive(Serialize)]
struct ContextResult<'a> {
    action: &'static str,
    status: &'static str,
    job_name: Option<&'a str>,
    context_path: Option<&'a str>,
    version: Option<&'a str>,
    sections: Counts,
    summary: String,
    error_details: Option<&'a str>,
}

pub(crate) struct Reply<'a> {
    pub call: Call<'a>,
    pub outcome: Result<&'a Outcome, &'a str>,
}

impl<'a> Reply<'a> {
    /// What makes the context partial.
    fn concerns(&self) -> Vec<String> {
        let Ok(Outcome { found, filed, .. }) = self.outcome else {
            return Vec::new();
        };
        let unavailable = found.unavailable().map(|source| {
            format!(
                "{} is unavailable: {}",
                source.url,
                source.unavailable.as_deref().unwrap_or_default()
            )
        });
        let no_code = found
            .code
            .is_empty()
            .then(|| "no source file was found for the task's words".to_owned());
        let given = found.problems.iter().chain(&filed.concerns).cloned();
        unavailable.chain(no_code).chain(given).collect()
    }

    fn status(&self) -> &'static str {
        match self.outcome {
            Err(_) => "BLOCKED",
            Ok(_) if self.concerns().is_empty() => "DONE",
            Ok(_) => "DONE_WITH_CONCERNS",
        }
    }

    fn result(&self) -> ContextResult<'a> {
        let outcome = self.outcome.ok();
        ContextResult {
            action: if self.call.is_update {
                "update"
            } else {
                "collect"
            },
            status: outcome.map_or("error", |_| "success"),
            job_name: self.call.job,
            context_path: outcome.map(|outcome| &*outcome.path),
            version: outcome.map(|outcome| &*outcome.filed.version),
            sections: outcome
                .map(|outcome| counts(&outcome.found))
                .unwrap_or_default(),
            summary: outcome.map_or("Nothing was written.".to_owned(), |outcome| {
                summary(&outcome.found)
            }),
            error_details: self.outcome.err(),
        }
    }

    pub(crate) fn text(&self) -> String {
        let result = self.result();
        let body = match self.outcome {
            Err(error) => format!("## Context not collected\n\n{}\n", escape::plain(error)),
            Ok(Outcome { filed, path, .. }) => {
                let verb = if self.call.dry_run {
                    "Would write"
                } else {
                    "Wrote"
                };
                let mut lines: Vec<String> = filed
                    .changes
                    .writes
                    .iter()
                    .map(|write| format!("{verb} {}", write.path))
                    .collect();
                lines.extend(lines.is_empty().then(|| format!("{path} is up to date")));
                lines.extend(
                    self.concerns()
                        .iter()
                        .map(|concern| format!("Concern: {concern}")),
                );
                let list: String = lines
                    .iter()
                    .flat_map(|line| ["- ".to_owned(), escape::plain(line), "\n".to_owned()])
                    .collect();
                let document = self.call.dry_run.then(|| format!("\n{}", filed.document));
                format!(
                    "## Context collected\n\n{}\n\n{list}{}",
                    escape::plain(&result.summary),
                    document.unwrap_or_default()
                )
            }
        };
        let mut block = String::new();
        yaml(&json!(result), "  ", &mut block);
        format!(
            "STATUS: {}\n\n{body}\n## CONTEXT_RESULT\n\nCONTEXT_RESULT:\n{block}",
            self.status()
        )
    }

    pub(crate) fn json(&self) -> Value {
        let mut reply = envelope(json!({"status": self.status(), "concerns": self.concerns()}));
        if let Ok(Outcome { found, filed, .. }) = self.outcome {
            if let (Some(reply), Value::Object(found)) = (reply.as_object_mut(), json!(found)) {
                reply.extend(found);
            }
            reply["document"] = json!(filed.document);
            reply["details_path"] = json!(filed.details_path);
            reply["dry_run"] = json!(self.call.dry_run);
            reply["writes"] = filed
                .changes
                .writes
                .iter()
                .map(|write| &*write.path)
                .collect();
        }
        reply["context_result"] = json!(self.result());
        reply
    }
}

/// Names and paths are bare. Other text is quoted as JSON, which is YAML too.
fn yaml(fields: &Value, indent: &str, output: &mut String) {
    let is_bare = |text: &str| {
        text.starts_with(char::is_alphanumeric)
            && text
                .chars()
                .all(|c| c.is_alphanumeric() || "/._-".contains(c))
    };
    for (key, value) in fields.as_object().into_iter().flatten() {
        match value {
            Value::Object(_) => {
                output.push_str(&format!("{indent}{key}:\n"));
                yaml(value, &format!("{indent}  "), output);
            }
            Value::String(text) if is_bare(text) => {
                output.push_str(&format!("{indent}{key}: {text}\n"))
            }
            _ => output.push_str(&format!(
                "{indent}{key}: {}\n",
                escape::plain(&value.to_string())
            )),
        }
    }
}

fn counts(found: &Found) -> Counts {
    let jobs = found.related_jobs.iter().flat_map(|job| &job.findings);
    let quotes = found
        .docs
        .iter()
        .chain(found.rules.iter().map(|rule| &rule.quote))
        .chain(jobs);
    let mut files: BTreeSet<&str> = quotes
        .filter_map(|quote| Some(&*quote.place.as_ref()?.file))
        .collect();
    files.extend(found.code.iter().map(|file| &*file.path));
    let documented = found
        .libraries
        .iter()
        .filter(|it| !it.patterns.is_empty() || !it.gotchas.is_empty());
    Counts {
        local_sources: files.len(),
        external_sources: found
            .references
            .iter()
            .filter(|source| source.relevance.is_some())
            .count(),
        rules_applied: found.rules.len(),
        libraries_documented: documented.count(),
    }
}

fn summary(found: &Found) -> String {
    let mut summary = format!(
        "Found {}, {} and {}.",
        count(found.code.len(), "likely file"),
        count(found.rules.len(), "rule"),
        count(found.docs.len(), "documentation passage"),
    );
    summary.extend(
        found
            .code
            .first()
            .map(|file| format!(" Start with {}.", file.path)),
    );
    summary.extend(entries::no_docs_note(found).map(|note| format!(" {note}.")));
    summary.extend(
        (!found.has_external_docs()).then(|| format!(" {}.", entries::NO_EXTERNAL_DOCS_NOTE)),
    );
    summary
}
