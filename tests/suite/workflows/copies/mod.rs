//! `acs copies`, its warnings in `acs check`, and its part in the App.

mod app;
mod evidence;
mod files;
mod links;
mod losses;
mod meant;
mod mirrors;
mod parts;
mod properties;
mod skills;
mod warnings;

use crate::support::repo::{Run, TestRepo};

const AGENTS: &str = "AGENTS.md";
const CLAUDE: &str = "CLAUDE.md";
const GEMINI: &str = "GEMINI.md";
const TRIM: &str = ".agents/skills/trim/SKILL.md";
const MIRRORED: &str = ".claude/skills/trim/SKILL.md";

fn rules() -> String {
    let rule = |number| format!("- Rule {number} keeps zone {number} cool.\n");
    (1..=12).map(rule).collect()
}

fn skill(name: &str) -> String {
    format!(
        "---\nname: {name}\ndescription: Does the {name} step.\n---\nOpen the {name} panel.\nPick the clip to {name}.\nExport at 24 frames.\nWatch the {name} once.\n"
    )
}

fn twins() -> TestRepo {
    TestRepo::with(&[(AGENTS, &rules()), (CLAUDE, &rules())])
}

fn mirror() -> TestRepo {
    let repo = TestRepo::empty();
    for name in ["trim", "caption"] {
        for root in [".agents", ".claude"] {
            repo.write(&format!("{root}/skills/{name}/SKILL.md"), skill(name));
            repo.write(&format!("{root}/skills/trim/notes.md"), rules());
        }
        repo.commit("Mirror a skill");
    }
    repo
}

/// Runs `acs copies` with words that spaces divide, and expects this exit code.
#[track_caller]
fn copies(repo: &TestRepo, words: &str, code: i32) -> Run {
    let args: Vec<&str> = ["copies"].into_iter().chain(words.split(' ')).collect();
    let run = repo.acs(&args);
    assert_eq!(run.code, code, "{words}\n{}{}", run.stdout, run.stderr);
    run
}

#[track_caller]
fn replace(repo: &TestRepo, file: &str, old: &str, new: &str) {
    let content = repo.read(file);
    assert!(content.contains(old), "{file} lacks {old}:\n{content}");
    repo.write(file, content.replacen(old, new, 1));
}

fn append(repo: &TestRepo, file: &str, text: &str) {
    repo.write(file, repo.read(file) + text);
}

/// Runs the first command that `status` offers for this purpose.
#[track_caller]
fn paste(repo: &TestRepo, purpose: &str) -> Run {
    let shown = copies(repo, "status", 1).stdout;
    let line = shown.lines().find(|it| it.contains(purpose));
    let (_, words) = line.and_then(|it| it.split_once(": acs ")).expect(&shown);
    repo.acs(&Vec::from_iter(words.split(' ')))
}

/// Each difference, as `state path`.
#[track_caller]
fn differences(repo: &TestRepo) -> Vec<String> {
    let run = repo.acs(&["copies", "status", "--format", "json"]);
    let status = run.json();
    assert_eq!(run.code, i32::from(status["in_step"] == false));
    let found = status["differences"].as_array().unwrap().iter();
    let words = |it: &serde_json::Value| {
        ["state", "path"]
            .map(|key| it[key].as_str().unwrap())
            .join(" ")
    };
    found.map(words).collect()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

#[track_caller]
fn assert_untouched(repo: &TestRepo) {
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}
