//! `acs doctor`: each fault of a set-up is named, with its cure.

use serde_json::json;

use super::*;
use crate::support::driver::{Backend, Server};
use crate::support::github::{Fault, GitHub, WRONG_ROOT};

crate::on_both_databases!(a_sound_set_up_passes_and_nothing_is_written);

fn working(backend: Backend) -> (Scene, Repo) {
    let mut scene = Scene::new(backend);
    scene.github.empty_repo("acme/empty");
    let repo = healthy(&scene, "acme/shop");
    repo.push("main", &[("notes.txt", "more")]);
    scene.settle(CHECK);
    (scene, repo)
}

/// The one part that fails, with the line of its cure.
#[track_caller]
fn fault(server: &Server) -> String {
    let run = server.run(&["doctor"]);
    let failed = run.stdout.match_indices("FAILED");
    let starts: Vec<usize> = failed.map(|(start, _)| start).collect();
    assert_eq!(
        (run.code, starts.len()),
        (1, 1),
        "{}{}",
        run.stdout,
        run.stderr
    );
    let lines: Vec<&str> = run.stdout[starts[0]..].lines().take(2).collect();
    assert_has(lines[1], &["Cure: "]);
    lines.join("\n")
}

fn a_sound_set_up_passes_and_nothing_is_written(backend: Backend) {
    let (mut scene, _) = working(backend);
    scene
        .server
        .set(&[("ACS_CACHE_MEGABYTES", "1"), ("ACS_FETCH_MEGABYTES", "1")]);
    let run = scene.server.run(&["doctor"]);
    let lines = run
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("ok"));
    let parts: Vec<&str> = lines
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert_eq!(
        parts.join(" "),
        "key App permissions events webhook deliveries installations clone database disk",
        "{run:#?}"
    );
    assert_has(
        &run.stdout,
        &[
            "Only a delivery can try the webhook secret",
            "newest commit of acme/shop",
            "0 failures, 0 warnings",
        ],
    );
    assert_eq!(run.code, 0);
    assert!(
        scene
            .github
            .tokens()
            .iter()
            .all(|token| !run.stdout.contains(token))
    );
}

#[test]
fn faults_on_github_are_named() {
    let (mut scene, repo) = working(Backend::Sqlite);
    let github = &scene.github;
    github.change_app(
        "events",
        json!(["push", "issue_comment", "merge_group", "repository"]),
    );
    assert_has(
        &fault(&scene.server),
        &["events", "lacks pull_request", "Permissions & events"],
    );
    github.change_app("events", Value::Null);

    github.grant("acme", "checks", "read");
    assert_has(
        &fault(&scene.server),
        &["on acme lacks checks: write", "must accept"],
    );
    github.change_app(
        "permissions",
        json!({"metadata": "read", "contents": "write"}),
    );
    assert_has(
        &fault(&scene.server),
        &["App lacks checks: write", "pull_requests: write"],
    );
    github.change_app("permissions", Value::Null);
    github.grant("acme", "checks", "write");

    let refusal = Fault::Refuse(403, "The organization has an IP allow list enabled");
    github.fail_times("POST", "/access_tokens", refusal, 3);
    assert_has(
        &fault(&scene.server),
        &["clone", "Add this machine's address"],
    );
    github.fail("GET", "/info/refs", Fault::Before(502));
    assert_has(
        &fault(&scene.server),
        &["clone", "acme/shop", "HTTPS_PROXY"],
    );
    let run = scene.server.run(&["doctor", "--repository", "acme/other"]);
    assert_has(&run.stdout, &["no installation has acme/other"]);

    scene.server.set(&[("ACS_WEBHOOK_SECRET", "another")]);
    scene.restart();
    repo.push("main", &[("notes.txt", "again")]);
    assert_eq!(scene.github.deliver_pending(), [401]);
    assert_has(
        &fault(&scene.server),
        &[
            "deliveries",
            " UTC",
            "401",
            "ACS_WEBHOOK_SECRET",
            "run this again",
        ],
    );
}

#[test]
fn faults_on_the_machine_are_named() {
    let github = GitHub::start();
    let mut server = Server::new(&github, Backend::Sqlite);
    assert_has(
        &fault(&server),
        &["installed nowhere", "/apps/agent-context-sync"],
    );
    assert!(!server.data_dir().exists());
    github.repo("acme/shop", &[("README.md", "Shop\n")]);
    let wrong_path = format!("{}{WRONG_ROOT}", github.api_url());
    github.fail("GET", &format!("{WRONG_ROOT}/app"), Fault::Before(404));
    let cases = [
        (
            "ACS_PRIVATE_KEY",
            "not a key",
            ["key", "Generate a private key"],
        ),
        (
            "ACS_GITHUB_API_URL",
            &*wrong_path,
            [WRONG_ROOT, "Cure: Check ACS_GITHUB_API_URL"],
        ),
        ("ACS_APP_ID", "7", ["401", "App ID"]),
        (
            "ACS_DATABASE_URL",
            "postgres://acs:hunter2@%2Fno-such-folder/acs",
            ["database", "ACS_DATABASE_URL"],
        ),
    ];
    for (name, value, named) in cases {
        let sound = server
            .env
            .insert(name.to_owned(), value.to_owned())
            .unwrap();
        let fault = fault(&server);
        assert_has(&fault, &named);
        assert!(!fault.contains("hunter2"));
        server.set(&[(name, &sound)]);
    }
    std::fs::create_dir(server.data_dir()).unwrap();
    std::fs::write(
        server.data_dir().join("acs.sqlite"),
        "not a database, and long enough to tell".repeat(50),
    )
    .unwrap();
    assert_has(&fault(&server), &["database", "restore a copy"]);

    github.uninstall("acme");
    server.set(&[("ACS_DATA_DIR", "data/acs.sqlite/inside")]);
    assert_has(
        &server.run(&["doctor"]).stdout,
        &["FAILED   disk", "set ACS_DATA_DIR"],
    );
}

#[test]
fn an_app_whose_only_installation_is_suspended_fails() {
    let (scene, _) = working(Backend::Sqlite);
    scene.github.set_suspended("acme", true);
    assert_has(
        &fault(&scene.server),
        &["on acme is suspended", "Unsuspend"],
    );
}

#[test]
fn a_data_folder_that_the_server_does_not_use_gets_a_warning() {
    let (mut scene, _) = working(Backend::Sqlite);
    scene.server.set(&[("ACS_DATA_DIR", "dtaa")]);
    let run = scene.server.run(&["doctor"]);
    assert_has(&run.stdout, &["warning  database", "Set ACS_DATA_DIR"]);
}
