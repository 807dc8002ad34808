//! Nothing lost, nothing twice: crashes, failures, limits and several servers.

use std::time::Duration;

use acs::for_tests::store::{NewJob, Urgency};
use serde_json::json;

use super::*;
use crate::support::driver::{Backend, Server, block_on, check_on, wait_for};
use crate::support::github::{Fault, GitHub};

crate::on_both_databases!(
    a_kill_at_any_write_of_a_check_doubles_nothing,
    a_kill_at_any_write_of_a_refresh_doubles_nothing,
    an_interrupted_run_does_not_stay_in_progress,
    sigterm_finishes_the_job_in_hand,
    a_delivery_has_one_effect_and_a_burst_checks_the_newest_head,
    a_502_after_any_write_doubles_nothing,
    what_was_missed_is_redelivered,
    a_job_that_gives_up_says_so_and_can_be_retried,
    a_rate_limit_pauses_one_installation,
    an_expired_token_is_replaced,
    a_job_in_the_first_stored_format_still_runs,
);

const SHORT_LEASE: &[(&str, &str)] = &[("ACS_JOB_LEASE_SECONDS", "5")];

/// Kills the server once GitHub has done the write, before the answer arrives.
fn kill_after(scene: &mut Scene, method: &str, path: &str) {
    scene.github.expect(Write::ANY);
    let hold = scene.github.hold_answer(method, path);
    scene.github.deliver_pending();
    hold.wait();
    scene.restart();
}

fn a_kill_at_any_write_of_a_check_doubles_nothing(backend: Backend) {
    let mut scene = Scene::with(backend, SHORT_LEASE);
    for (index, path) in [
        "/access_tokens",
        "/git-upload-pack",
        "/comments",
        "/check-runs",
    ]
    .into_iter()
    .enumerate()
    {
        let repo = healthy(&scene, &format!("acme/shop-{index}"));
        let pull = breaking_pull(&repo);
        kill_after(&mut scene, "POST", path);
        scene.settle(CHECK_AND_COMMENT);
        assert_eq!(
            check_on(&repo, &repo.head("rename"))["conclusion"],
            "failure"
        );
        only_comment(&repo, pull);
    }
}

fn a_kill_at_any_write_of_a_refresh_doubles_nothing(backend: Backend) {
    let mut scene = Scene::with(backend, SHORT_LEASE);
    for (index, path) in ["/git/commits", "/git/refs", "/pulls"]
        .into_iter()
        .enumerate()
    {
        let repo = drifted(&scene, &format!("acme/shop-{index}"));
        repo.set_installed(true);
        kill_after(&mut scene, "POST", path);
        scene.settle(REFRESH);
        assert_eq!((repo.bot_pulls().len(), repo.branches().len()), (1, 2));
    }
}

fn an_interrupted_run_does_not_stay_in_progress(backend: Backend) {
    let mut scene = Scene::with(backend, SHORT_LEASE);
    let repo = healthy(&scene, "acme/shop");
    let links: String = (0..60)
        .map(|n| format!("- [Part {n}](docs/part-{n}.md)\n"))
        .collect();
    let first = repo.push("main", &[("CLAUDE.md", &links)]);
    scene.github.expect(CHECK);
    let hold = scene.github.hold_answer("POST", "/check-runs");
    scene.github.deliver_pending();
    hold.wait();
    assert_eq!(check_on(&repo, &first)["status"], "in_progress");
    let second = repo.push("main", &[("CLAUDE.md", CONTEXT)]);
    scene.restart();
    scene.settle(CHECK);
    assert_eq!(check_on(&repo, &first)["status"], "completed");
    assert_eq!(check_on(&repo, &second)["conclusion"], "success");
}

fn sigterm_finishes_the_job_in_hand(backend: Backend) {
    let mut scene = Scene::new(backend);
    let repo = healthy(&scene, "acme/shop");
    breaking_pull(&repo);
    scene.github.expect(CHECK_AND_COMMENT);
    let hold = scene.github.hold("POST", "/comments");
    scene.github.deliver_pending();
    hold.wait();
    scene.server.signal("TERM");
    wait_for("the signal", || !scene.server.logged("stopping").is_empty());
    drop(hold);
    assert!(scene.server.wait_for_exit().success());
    assert_eq!(
        check_on(&repo, &repo.head("rename"))["conclusion"],
        "failure"
    );
    assert_eq!(block_on(scene.store.queued_jobs(5)).unwrap().len(), 0);
}

fn a_delivery_has_one_effect_and_a_burst_checks_the_newest_head(backend: Backend) {
    let mut scene = Scene::new(backend);
    let repo = healthy(&scene, "acme/shop");
    let pushes: Vec<_> = (0..10)
        .map(|n| repo.push("main", &[("count.txt", &n.to_string())]))
        .collect();
    let issue = repo.open_issue("Instructions");
    repo.comment(issue, "/acs help");
    let events = scene.github.take_events();
    for _ in 0..2 {
        scene.github.expect(Write::ANY);
        events
            .iter()
            .rev()
            .for_each(|event| assert_eq!(scene.github.deliver(event), 202));
        scene.settle(Write::ANY);
    }
    assert_eq!(repo.all_check_runs().len(), 1);
    check_on(&repo, &pushes[9]);
    only_comment(&repo, issue);
    let ended = scene.server.logged("job ended");
    let replies: Vec<_> = ended
        .iter()
        .filter(|entry| entry["span"]["kind"] == "command")
        .collect();
    assert_eq!(replies.len(), 1);
    assert_eq!(replies[0]["span"]["delivery"], events.last().unwrap().guid);
}

fn a_502_after_any_write_doubles_nothing(backend: Backend) {
    let mut scene = Scene::new(backend);
    let repo = healthy(&scene, "acme/shop");
    let spaced = CONTEXT.replace("\nTaxes", "\nOne.\n\nTwo.\n\nThree.\n\nTaxes");
    repo.quietly(|| repo.push("main", &[("CLAUDE.md", &spaced)]));
    repo.push_changes("rename", RENAME_TAX);
    repo.push(
        "rename",
        &[("CLAUDE.md", &spaced.replace("are built", "are made"))],
    );
    let pull = breaking_pull(&repo);
    for path in ["/reviews", "/comments", "/check-runs"] {
        scene.github.fail("POST", path, Fault::After(502));
    }
    scene.settle(Write::ANY);
    assert_eq!(repo.reviews(pull).len(), 1);
    assert_has(&only_comment(&repo, pull), &["bill.py", "vat.py"]);
    check_on(&repo, &repo.head("rename"));

    let repo = drifted(&scene, "acme/second");
    for path in ["/git/trees", "/git/refs", "second/pulls"] {
        scene.github.fail("POST", path, Fault::After(502));
    }
    scene.sweep(REFRESH);
    assert_eq!((repo.bot_pulls().len(), repo.branches().len()), (1, 2));
}

fn what_was_missed_is_redelivered(backend: Backend) {
    let github = GitHub::start();
    let repo = github.repo("acme/shop", &[("CLAUDE.md", "# Shop\n")]);
    let commit = repo.push("main", &[("notes.txt", "while down")]);
    let push = github
        .take_events()
        .into_iter()
        .find(|event| event.name == "push")
        .unwrap();
    assert_eq!([github.deliver(&push), github.deliver(&push)], [0, 0]);
    for _ in 0..120 {
        github.deliver(&github.event("star", json!({})));
    }
    github.expect(CHECK);
    let hold = github.hold("GET", "/app/hook/deliveries");
    let mut server = Server::new(&github, backend);
    server.start();
    github.set_hook(&format!("{}/webhook", server.url()));
    drop(hold);
    wait_for("the check", || !repo.check_runs(&commit).is_empty());
    assert_eq!(github.count("POST", "/attempts"), 1);
}

fn a_job_that_gives_up_says_so_and_can_be_retried(backend: Backend) {
    let mut scene = Scene::with(backend, &[("ACS_JOB_ATTEMPTS", "2")]);
    let repo = healthy(&scene, "acme/shop");
    breaking_pull(&repo);
    scene
        .github
        .fail_times("GET", "/info/refs", Fault::Before(500), 1000);
    scene.settle_despite_failures(CHECK);
    let check = check_on(&repo, &repo.head("rename"));
    assert_eq!(check["conclusion"], "cancelled");
    assert_has(text(&check["output"]["summary"]), &["fetch failed"]);
    let failed = block_on(scene.store.failed_jobs(5)).unwrap();
    assert_eq!(
        (
            failed.len(),
            failed[0].failures,
            failed[0].repository.as_deref()
        ),
        (1, 2, Some("acme/shop"))
    );

    scene.github.stop_failing();
    scene.github.expect(CHECK_AND_COMMENT);
    assert!(block_on(scene.store.retry_job(&failed[0].id, None)).unwrap());
    scene.settle(CHECK_AND_COMMENT);
    assert_eq!(
        repo.check_runs(&repo.head("rename"))[1]["conclusion"],
        "failure"
    );
}

fn a_rate_limit_pauses_one_installation(backend: Backend) {
    let mut scene = Scene::with(backend, &[("ACS_JOB_ATTEMPTS", "1")]);
    let refusals = |scene: &Scene| {
        scene
            .github
            .requests()
            .iter()
            .filter(|sent| matches!(sent.status, 403 | 429))
            .count()
    };
    let repo = healthy(&scene, "acme/shop");
    for fault in [Fault::SecondaryLimit(2), Fault::PrimaryLimit(2)] {
        let commit = repo.push("main", &[("notes.txt", &format!("{fault:?}"))]);
        scene.github.fail("POST", "/check-runs", fault);
        scene.settle(CHECK);
        assert_eq!(check_on(&repo, &commit)["conclusion"], "success");
    }
    assert_eq!(refusals(&scene), 2);

    repo.push("main", &[("notes.txt", "a long wait")]);
    scene
        .github
        .fail("POST", "/check-runs", Fault::PrimaryLimit(3000));
    scene.settle(&[]);
    scene.restart();
    let (sibling, other) = (
        healthy(&scene, "acme/sibling"),
        healthy(&scene, "other/shop"),
    );
    sibling.push("main", &[("notes.txt", "waits too")]);
    let commit = other.push("main", &[("notes.txt", "goes ahead")]);
    scene.settle(CHECK);
    check_on(&other, &commit);
    assert_eq!(
        (refusals(&scene), scene.github.count("GET", "acme/sibling")),
        (3, 0)
    );
}

fn an_expired_token_is_replaced(backend: Backend) {
    let mut scene = Scene::with(backend, &[("ACS_JOB_ATTEMPTS", "1")]);
    let repo = healthy(&scene, "acme/shop");
    for note in ["one", "two"] {
        let commit = repo.push("main", &[("notes.txt", note)]);
        scene.settle(CHECK);
        assert_eq!(check_on(&repo, &commit)["conclusion"], "success");
        scene.github.expire_tokens();
    }
}

fn a_job_in_the_first_stored_format_still_runs(backend: Backend) {
    let mut scene = Scene::new(backend);
    let repo = healthy(&scene, "acme/shop");
    let pull = repo.quietly(|| breaking_pull(&repo));
    let installation = scene.github.installation_id("acme");
    let stored = |task: Value| NewJob {
        kind: "stored",
        payload: json!({
            "job": "repository", "task": task,
            "target": {"installation": installation, "id": repo.id, "full_name": "acme/shop"},
        })
        .to_string(),
        installation,
        repository: Some((repo.id, "acme/shop".to_owned())),
        subject: None,
        urgency: Urgency::Normal,
    };
    let help = json!({
        "task": "command", "command": {"verb": "help", "arguments": ""}, "author": "maintainer",
        "issue": pull, "on_pull": true, "comment": null, "key": "reply-1-0",
    });
    let tasks = [
        json!({"task": "check-pull", "number": pull}),
        help,
        json!({"task": "sweep", "listed": null}),
    ];
    scene.server.kill();
    block_on(scene.store.enqueue("old", &tasks.map(stored))).unwrap();
    scene.github.expect(CHECK_AND_COMMENT);
    scene.restart();
    scene.settle(CHECK_AND_COMMENT);
    check_on(&repo, &repo.head("rename"));
    assert_eq!(repo.bot_comments(pull).len(), 2);
}

#[test]
fn writes_are_paced_after_a_burst() {
    let mut scene = Scene::with(Backend::Sqlite, &[("ACS_WRITES_PER_MINUTE", "1")]);
    let repo = healthy(&scene, "acme/shop");
    let issue = repo.open_issue("Instructions");
    (0..10).for_each(|_| _ = repo.comment(issue, "/acs help"));
    scene.github.expect(REPLY);
    scene.github.deliver_pending();
    wait_for("the burst", || scene.github.writes().len() >= 19);
    std::thread::sleep(Duration::from_secs(1));
    assert!(scene.github.writes().len() < 20);
    scene.server.kill();
}

#[test]
fn a_sweep_leaves_room_in_the_burst_for_a_pull_request() {
    let mut scene = Scene::with(Backend::Sqlite, &[("ACS_WRITES_PER_MINUTE", "1")]);
    (0..6).for_each(|n| _ = drifted(&scene, &format!("acme/shop-{n}")));
    scene.github.expect(Write::ANY);
    scene.github.install("acme");
    scene.github.deliver_pending();
    wait_for("the burst", || scene.github.writes().len() >= 13);
    scene.github.take_events();
    let repo = healthy(&scene, "acme/urgent");
    repo.push_changes("rename", RENAME_INVOICE);
    repo.open_pull("rename");
    scene.github.deliver_pending();
    wait_for("the check", || !repo.all_check_runs().is_empty());
    assert!(scene.github.writes().len() <= 19);
    let last = scene.github.writes().pop().unwrap();
    assert!(last.at - scene.github.writes()[0].at < Duration::from_secs(59));
    scene.server.kill();
}

#[test]
#[ignore = "needs ACS_TEST_DATABASE_URL"]
fn another_server_takes_over_from_one_that_died() {
    let mut scene = Scene::with(Backend::Postgres, SHORT_LEASE);
    let repo = healthy(&scene, "acme/shop");
    let pull = breaking_pull(&repo);
    scene.github.expect(CHECK_AND_COMMENT);
    let hold = scene.github.hold_answer("POST", "/comments");
    scene.github.deliver_pending();
    hold.wait();
    let mut second = scene.server.sibling();
    second.start();
    scene.github.set_hook(&format!("{}/webhook", second.url()));
    scene.server = second;
    scene.settle(CHECK_AND_COMMENT);
    only_comment(&repo, pull);
    check_on(&repo, &repo.head("rename"));
}

#[test]
#[ignore = "needs ACS_TEST_DATABASE_URL"]
fn servers_that_share_a_database_raise_each_tick_once() {
    let scene = Scene::with(Backend::Postgres, &[("ACS_SCHEDULE", "*/2 * * * * *")]);
    let mut second = scene.server.sibling();
    second.start();
    let ticks = || {
        [&scene.server, &second]
            .map(|server| server.logged("scheduled sweep"))
            .concat()
    };
    let before = ticks().len();
    wait_for("three more ticks", || ticks().len() >= before + 3);
    let raised = ticks();
    let distinct: std::collections::BTreeSet<&str> =
        raised.iter().map(|tick| text(&tick["delivery"])).collect();
    assert_eq!(distinct.len(), raised.len());
}

#[test]
#[ignore = "needs ACS_TEST_DATABASE_URL"]
fn a_server_that_was_frozen_does_not_finish_a_job_that_it_lost() {
    let mut scene = Scene::with(Backend::Postgres, SHORT_LEASE);
    let repo = healthy(&scene, "acme/shop");
    let pull = breaking_pull(&repo);
    scene.github.expect(CHECK_AND_COMMENT);
    // The answer that it waits for says that there is no comment yet.
    let hold = scene.github.hold_answer("GET", "/comments");
    scene.github.deliver_pending();
    hold.wait();
    scene.server.signal("STOP");
    drop(hold);
    let mut second = scene.server.sibling();
    second.start();
    scene.wait_until_idle();
    scene.server.signal("CONT");
    scene.server.signal("TERM");
    assert!(scene.server.wait_for_exit().success());
    only_comment(&repo, pull);
}
