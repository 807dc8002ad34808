//! `/acs copies`, the schedule, and the warning on a pull request.

use serde_json::json;

use super::*;
use crate::support::driver::{Backend, Scene, check_on};
use crate::support::github::{Repo, Write};

const REFRESH: &[Write] = &[Write::Commit, Write::Branch, Write::Pull, Write::CheckRun];
const REPLY: &[Write] = &[Write::Reaction, Write::Comment];

/// CLAUDE.md is behind.
fn lagging(scene: &Scene, config: &str) -> Repo {
    let (rules, trim) = (rules(), skill("trim"));
    let files = [
        (AGENTS, &*rules),
        (CLAUDE, &rules),
        (TRIM, &trim),
        (MIRRORED, &trim),
        (".github/acs.yml", config),
    ];
    let repo = scene.github.repo("acme/shop", &files);
    repo.quietly(|| {
        repo.push(
            "main",
            &[(AGENTS, &rules.replace("zone 2 cool", "zone 2 warm"))],
        )
    });
    repo
}

fn newest_pull(repo: &Repo) -> u64 {
    let pulls = repo.bot_pulls().into_iter();
    pulls
        .filter_map(|pull| pull["number"].as_u64())
        .max()
        .unwrap()
}

#[test]
fn only_a_command_opens_a_pull_request_which_the_schedule_then_keeps_true() {
    let mut scene = Scene::new(Backend::Sqlite);
    let repo = lagging(&scene, "");
    scene.sweep(&[]);
    let issue = repo.open_issue("Copies");
    repo.comment(issue, "/acs copies status");
    scene.settle(REPLY);
    repo.comment(issue, "/acs copies");
    scene.settle(&[REFRESH, REPLY].concat());
    let number = newest_pull(&repo);
    assert_has(
        &repo.diff(number),
        &["CLAUDE.md\n", "+- Rule 2 keeps zone 2 warm."],
    );
    assert_has(&repo.bot_comments(issue)[1], &["I opened"]);

    repo.quietly(|| repo.push("main", &[(AGENTS, &rules())]));
    scene.sweep(&[Write::Pull, Write::Branch]);
    assert_eq!(repo.pull(number)["state"], "closed");
}

#[test]
fn with_config_the_schedule_proposes_all_but_grants_and_a_close_means_no() {
    let mut scene = Scene::new(Backend::Sqlite);
    let repo = lagging(&scene, "copies:\n  sync: true\n");
    let caption = skill("caption");
    let both = [
        ".agents/skills/caption/SKILL.md",
        ".claude/skills/caption/SKILL.md",
    ];
    repo.quietly(|| repo.push("main", &both.map(|it| (it, &*caption))));
    let wider = skill("trim").replace("step.\n", "step.\nallowed-tools: Bash\n");
    let files = [
        (TRIM, &*wider),
        (".agents/skills/grade/SKILL.md", &skill("grade")),
        (".agents/skills/grade/a.md", "A\n"),
    ];
    repo.quietly(|| repo.push("main", &files));
    scene.sweep(REFRESH);
    let first = newest_pull(&repo);
    assert_has(
        &repo.diff(first),
        &["zone 2 warm", ".claude/skills/grade/a.md"],
    );
    assert!(!repo.diff(first).contains("Bash"));
    let body = repo.pull(first)["body"].as_str().unwrap().to_owned();
    assert_has(
        &body,
        &[
            "Added `.claude/skills/grade`",
            "For a person to decide",
            "Bash without asking",
        ],
    );
    scene.sweep(&[]);

    repo.quietly(|| repo.close(first));
    let more = repo
        .read("main", AGENTS)
        .replace("zone 9 cool", "zone 9 dry");
    repo.quietly(|| repo.push("main", &[(AGENTS, &more)]));
    scene.sweep(REFRESH);
    let diff = repo.diff(newest_pull(&repo));
    assert!(
        diff.contains("zone 9 dry") && !diff.contains("warm") && !diff.contains("grade"),
        "{diff}"
    );
}

#[test]
fn a_pull_request_that_edits_one_copy_gets_a_warning() {
    let mut scene = Scene::new(Backend::Sqlite);
    let repo = lagging(&scene, "");
    let head = repo.push("faster", &[(TRIM, &skill("trim").replace("24", "30"))]);
    repo.open_pull("faster");
    scene.settle(&[Write::CheckRun]);
    let check = check_on(&repo, &head);
    assert_eq!(check["conclusion"], "success");
    let annotations = check["annotations"].as_array().unwrap().iter();
    let places: Vec<_> = annotations
        .map(|it| json!([it["path"], it["start_line"], it["annotation_level"]]))
        .collect();
    assert_eq!(places, [json!([TRIM, 7, "warning"])]);
}
