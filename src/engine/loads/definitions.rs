//! Skills and subagents that their tool passes over, or runs with more tools than meant.

use super::shelf::field;
use super::vendors::GEMINI_SUBAGENT_KEYS;
use crate::engine::capabilities::yaml::{self, Malformed};
use crate::engine::discovery::home;
use crate::engine::document::Document;
use crate::engine::path;
use crate::engine::repo::Repo;
use crate::engine::text::Span;

pub(super) struct Fault {
    pub span: Span,
    pub cause: String,
}

impl Fault {
    fn whole_file(cause: impl Into<String>) -> Self {
        Self {
            span: 0..0,
            cause: cause.into(),
        }
    }

    fn at_key(document: &Document, key: &str, cause: String) -> Self {
        let span = field(document, key).map_or(0..0, |field| field.span.clone());
        Self { span, cause }
    }
}

/// The tool's folder that holds a definition, such as `.claude`, and the path inside it.
fn split(name: &str) -> (&str, &str) {
    path::below(home(name), name)
        .and_then(|rest| rest.split_once('/'))
        .unwrap_or_default()
}

/// Who reads the definitions in the folder of this file.
pub(super) fn reader(name: &str) -> &'static str {
    match split(name).0 {
        ".claude" => "Claude Code",
        ".github" => "Copilot",
        ".cursor" => "Cursor",
        ".gemini" => "Gemini CLI",
        ".opencode" => "OpenCode",
        ".codex" => "Codex",
        _ => "a tool that follows the Agent Skills format",
    }
}

/// A README or a reference that is kept beside the subagents, and is not meant as one.
pub(super) fn is_documentation(name: &str, document: &Document) -> bool {
    let stem = path::without_extension(path::file_name(name));
    let is_aside = split(name).1.matches('/').count() > 1
        || stem.starts_with('_')
        || !stem.contains(char::is_lowercase)
        || stem.eq_ignore_ascii_case("readme");
    is_aside
        && !name.ends_with(".toml")
        && ["name", "tools", "model"]
            .iter()
            .all(|key| field(document, key).is_none())
}

pub(super) fn why_subagent_is_skipped(
    repo: &dyn Repo,
    name: &str,
    document: &Document,
) -> Option<Fault> {
    let value = |key| {
        field(document, key)
            .map(|field| field.scalar(document.content()))
            .unwrap_or_default()
    };
    let bad_name = |rule: &str| Fault::at_key(document, "name", format!("its name {rule}"));
    match split(name).0 {
        ".claude" => unreadable(document, &["name", "description"]).or_else(|| {
            let name = value("name");
            (name.contains(':') || name.starts_with('-'))
                .then(|| bad_name("holds a colon or starts with a hyphen"))
        }),
        ".github" if name.ends_with(".agent.md") => unreadable(document, &["description"]),
        ".gemini" if path::file_name(name).starts_with('_') => {
            Some(Fault::whole_file("its file name starts with `_`"))
        }
        ".gemini" if value("kind") == "remote" || is_list(document) => None,
        ".gemini" => unreadable(document, &["name", "description"]).or_else(|| {
            if !value("name")
                .chars()
                .all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_'))
            {
                return Some(bad_name(
                    "holds more than lower-case letters, digits, `-` and `_`",
                ));
            }
            let mut fields = document.front_matter.as_ref()?.fields.iter();
            fields.find_map(|field| {
                let cause = match field.key.as_str() {
                    "tools" if !document.slice(&field.value).starts_with(['[', '-']) => {
                        "its `tools` is not a list".to_owned()
                    }
                    key if GEMINI_SUBAGENT_KEYS.contains(&key) => return None,
                    key => format!("it has the unknown key `{key}`"),
                };
                Some(Fault {
                    span: field.span.clone(),
                    cause,
                })
            })
        }),
        ".codex" if is_declared_role(repo, name) => None,
        ".codex" => match document.content().parse::<toml::Table>() {
            Ok(keys) => ["name", "description", "developer_instructions"]
                .iter()
                .find(|key| !keys.contains_key(**key))
                .map(|key| Fault::whole_file(format!("it has no `{key}`"))),
            Err(error) => Some(Fault::whole_file(format!(
                "invalid TOML: {}",
                error.message()
            ))),
        },
        _ => None,
    }
}

/// Codex's settings may name and describe a role, and keep only its options in the file.
fn is_declared_role(repo: &dyn Repo, name: &str) -> bool {
    let settings =
        path::join(home(name), ".codex/config.toml").and_then(|file| repo.text(&file).ok());
    settings.is_some_and(|text| text.as_str().contains(split(name).1))
}

/// One Gemini file may list several remote agents.
fn is_list(document: &Document) -> bool {
    document
        .content()
        .lines()
        .take(2)
        .last()
        .is_some_and(|line| line.starts_with("- "))
}

pub(super) fn why_skill_is_skipped(name: &str, document: &Document) -> Option<Fault> {
    match split(name) {
        // Claude Code needs no front matter, and falls back on the folder's name and the first paragraph.
        (".claude", _) => None,
        (".agents" | ".codex" | ".gemini", _) => unreadable(document, &["name", "description"]),
        _ => None,
    }
}

fn unreadable(document: &Document, required: &[&str]) -> Option<Fault> {
    let content = document.content();
    let malformed = |error: Malformed| Fault {
        span: document
            .lines
            .get(error.line - 1)
            .map_or(0..0, |line| line.span.clone()),
        cause: error.cause,
    };
    let span = match yaml::front_matter(content) {
        Ok(Some((span, _))) => span,
        Ok(None) => return Some(Fault::whole_file("it has no front matter")),
        Err(error) => return Some(malformed(error)),
    };
    if !is_plainly_valid(&content[span.clone()]) {
        match yaml::mapping(content, span.clone()).map(|mapping| mapping.overrun) {
            Ok(None) => {}
            Ok(Some(offset)) => {
                let cause =
                    "its description runs over lines that are not indented, which is invalid YAML";
                return Some(malformed(Malformed::at(content, offset, cause)));
            }
            Err(error) => return Some(malformed(error)),
        }
    }
    let is_missing = |key: &&&str| match field(document, key) {
        Some(field) => field.scalar(content).is_empty(),
        None => content[span.clone()]
            .lines()
            .all(|line| yaml::key_of(line) != Some(key)),
    };
    let key = required.iter().find(is_missing)?;
    Some(Fault::at_key(document, key, format!("it has no `{key}`")))
}

/// Most front matter is distinct keys with a line each, and needs no parser.
fn is_plainly_valid(yaml: &str) -> bool {
    let mut seen = rustc_hash::FxHashSet::default();
    yaml.lines().all(|line| {
        let value = line.split_once(':').map_or("", |(_, value)| value.trim());
        let is_closed = match value.as_bytes() {
            [b'"', .., b'"'] | [b'[', .., b']'] => true,
            _ => !value.starts_with(['"', '\'', '[', '{']),
        };
        is_closed && yaml::key_of(line).is_some_and(|key| seen.insert(key))
    })
}

/// A key that was meant to limit a subagent's tools, and that its tool does not read.
pub(super) fn ignored_restriction(name: &str, document: &Document) -> Option<Fault> {
    let (allow, deny) = match split(name).0 {
        ".claude" => (Some("tools"), Some("disallowedTools")),
        ".github" => (Some("tools"), None),
        ".cursor" => (None, None),
        _ => return None,
    };
    let has = |key: Option<&str>| key.is_some_and(|key| field(document, key).is_some());
    let is_read_only = split(name).0 == ".cursor"
        && field(document, "readonly")
            .is_some_and(|field| field.scalar(document.content()) == "true");
    if has(allow) || is_read_only {
        return None;
    }
    document.front_matter.as_ref()?.fields.iter().find_map(|field| {
        let right = match field.key.to_lowercase().replace(['-', '_'], "").as_str() {
            "tools" | "tool" | "allowedtools" | "allowtools" | "toolsallowed" => allow,
            "disallowedtools" | "deniedtools" | "denytools" | "disallowtools" if !has(deny) => deny,
            _ => return None,
        };
        let advice = match (right, allow) {
            (Some(key), _) => format!("write `{key}`"),
            (None, Some(key)) => format!("list what it may use under `{key}`"),
            (None, None) => "its only limit is `readonly: true`".to_owned(),
        };
        let cause = format!(
            "{} does not read `{}` in a subagent, so this one is unrestricted and gets every tool; {advice}",
            reader(name), field.key
        );
        let key = field.span.start..field.span.start + document.slice(&field.span).find(':')?;
        (!field.value.is_empty()).then_some(Fault { span: key, cause })
    })
}
