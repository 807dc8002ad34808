//! Gradle's projects, and the tasks that a build file registers or gets from well-known plugins.

use super::Listing;
use crate::engine::facts::{jvm, scan};
use crate::engine::text::is_one_of;

/// A word of a plugin's id, and the tasks that it brings.
const PLUGIN_TASKS: [(&str, &str); 6] = [
    ("shadow", "shadowJar"),
    ("spotless", "spotlessApply spotlessCheck"),
    ("springframework.boot", "bootRun bootJar"),
    ("ktlint", "ktlintCheck ktlintFormat"),
    ("detekt", "detekt"),
    ("jacoco", "jacocoTestReport"),
];

pub(crate) static GRADLE_PROJECTS: Listing = Listing {
    noun: "project",
    files: &["settings.gradle.kts", "settings.gradle"],
    upwards: true,
    homes: &[],
    read: |facts, file, names| {
        let text = facts.text(file)?;
        for project in jvm::included_projects(&text) {
            let folders = crate::engine::path::ancestors(&project);
            folders.for_each(|folder| names.add(&folder.replace('/', ":"), ""));
        }
        let is_computed = |line: &&str| {
            let is_literal =
                line.ends_with('(') || (line.contains(['"', '\'']) && !line.contains('$'));
            let includes = line.contains("include") && !line.contains("includeGroup");
            let is_plain = is_literal && matches!(line.split([' ', '(']).next(), Some("include"));
            (includes && !is_plain) || line.contains(").name") || line.starts_with("apply")
        };
        let computed = scan::code_lines(&text).filter(is_computed);
        names.open.extend(computed.map(|line| format!("`{line}`")));
        Some(())
    },
};

pub(crate) static GRADLE_TASKS: Listing = Listing {
    noun: "task",
    files: &["build.gradle.kts", "build.gradle"],
    upwards: false,
    homes: &[],
    read: |facts, file, names| {
        let text = facts.text(file)?;
        for line in scan::code_lines(&text) {
            let words: Vec<&str> = line
                .split([' ', '(', '{', '<', '"', '\''])
                .filter(|word| !word.is_empty())
                .collect();
            let calls = |names: &str| {
                let mut methods = words.iter().filter_map(|it| it.rsplit('.').next());
                methods.any(|it| is_one_of(it, names))
            };
            match words[..] {
                ["task", name, ..] => names.add(name, ""),
                ["val", name, "by", ..] if calls("registering creating") => names.add(name, ""),
                // Each test suite that is registered brings a task of its name.
                _ if calls("register") || words.contains(&"tasks.create") => {
                    names.add(scan::quoted(line).next().unwrap_or_default(), "")
                }
                ["id" | "alias" | "apply", ..] => {
                    let brought = PLUGIN_TASKS
                        .iter()
                        .filter(|(plugin, _)| line.contains(plugin));
                    brought
                        .flat_map(|(_, tasks)| tasks.split(' '))
                        .for_each(|task| names.add(task, ""));
                }
                _ => {}
            }
        }
        Some(())
    },
};
