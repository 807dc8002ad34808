//! No page calls a repository healthy that the App could not read.

use serde_json::{Value, json};

use super::recovery::{break_fetches, impatient, page_of};
use super::visitor::{Page, get, names, post, scene, texts};
use crate::app::{CHECK, RENAME_INVOICE, assert_has, breaking_pull, healthy};
use crate::support::driver::{Backend, Scene, block_on};
use crate::support::github::{Fault, Repo, WEBHOOK_SECRET, Write};

crate::on_both_databases!(
    an_unread_commit_shows_until_it_is_read_also_after_dismiss,
    a_suspension_shows_until_it_ends,
);

fn exported(scene: &Scene, repo: &Repo) -> Value {
    let path = format!("/export/repositories.json?repository={}", repo.id);
    get(scene, &path).json::<Value>().unwrap()[0].take()
}

#[track_caller]
fn assert_behind(scene: &Scene, repo: &Repo, cause: &str) {
    let row = exported(scene, repo);
    assert_eq!(row["state"], "behind", "{row}");
    assert_has(row["problem"].as_str().unwrap(), &[cause]);
    for path in [
        format!("/?show=behind&repository={}", repo.id),
        page_of(repo),
    ] {
        let page = Page::at(scene, &path);
        let text = page.text();
        assert_has(&text, &["Behind", cause]);
        assert!(
            !text.contains("healthy") && !text.contains("Nothing in"),
            "{text}"
        );
        assert_eq!(page.texts(".pill.good"), [""; 0]);
    }
    assert_has(&texts(scene, "/trend", ".banner")[0], &["behind"]);
}

fn an_unread_commit_shows_until_it_is_read_also_after_dismiss(backend: Backend) {
    let mut scene = impatient(backend);
    let [unfetched, refused] = ["acme/unfetched", "acme/refused"].map(|name| healthy(&scene, name));
    scene.sweep(&[]);
    break_fetches(&scene);
    (scene.github).fail_times("GET", "/repos/acme/refused", Fault::Before(400), usize::MAX);
    for repo in [&unfetched, &refused] {
        repo.push_changes("main", RENAME_INVOICE);
    }
    scene.settle_despite_failures(CHECK);
    post(&scene, "/queue/dismiss");
    assert_behind(&scene, &unfetched, "answered 500");
    assert_behind(&scene, &refused, "answered 400");
    assert_eq!(names(&scene, "/?show=problems").len(), 2);

    scene.github.stop_failing();
    scene.sweep(Write::ANY);
    assert_eq!(names(&scene, "/?show=drift").len(), 2);
    assert_eq!(names(&scene, "/?show=problems"), [""; 0]);
}

#[test]
fn so_does_a_broken_config_and_a_push_that_waits_for_a_rate_limit() {
    let mut scene = impatient(Backend::Sqlite);
    let [broken, limited] = ["acme/broken", "acme/limited"].map(|name| healthy(&scene, name));
    scene.sweep(&[]);
    broken.push("main", &[(".github/acs.yml", "enforce: [\n")]);
    scene.settle(CHECK);
    assert_behind(&scene, &broken, "broken config");

    (scene.github).fail("GET", "/repos/acme/limited", Fault::PrimaryLimit(3000));
    limited.push_changes("main", RENAME_INVOICE);
    scene.settle(&[]);
    assert_behind(&scene, &limited, "rate limit");
}

#[test]
fn a_first_fetch_that_is_being_retried_or_was_dismissed_is_a_problem_with_its_cause() {
    let mut scene = scene(Backend::Sqlite, &[("ACS_JOB_ATTEMPTS", "3")]);
    let repo = healthy(&scene, "acme/shop");
    scene.github.fail("GET", "/info/refs", Fault::Before(500));
    let second = scene.github.hold("GET", "/info/refs");
    repo.set_installed(true);
    scene.github.deliver_pending();
    second.wait();
    let cause = exported(&scene, &repo)["problem"].to_string();
    assert_has(&cause, &["answered 500"]);
    (scene.github).fail_times("*", "shop.git/", Fault::Before(500), usize::MAX);
    drop(second);
    scene.settle_despite_failures(&[]);
    post(&scene, "/queue/dismiss");
    assert_eq!(names(&scene, "/?show=problems"), ["acme/shop"]);
}

fn a_suspension_shows_until_it_ends(backend: Backend) {
    let mut scene = impatient(backend);
    let [told, untold] = ["acme/shop", "other/shop"].map(|name| healthy(&scene, name));
    scene.sweep(&[]);
    scene.github.set_suspended("acme", true);
    scene.settle(&[]);
    assert_behind(&scene, &told, "suspended");
    // This event is lost.
    untold.quietly(|| scene.github.set_suspended("other", true));
    scene.sweep(&[]);
    assert_behind(&scene, &untold, "suspended");
    assert_eq!(
        texts(&scene, "/queue", ".suspended strong"),
        ["acme", "other"]
    );

    scene.github.set_suspended("acme", false);
    scene.settle(&[]);
    assert_eq!(texts(&scene, "/", ".suspended strong"), ["other"]);
    assert_eq!(exported(&scene, &told)["state"], "healthy");
}

#[test]
fn a_wrong_webhook_secret_shows_until_a_delivery_is_taken() {
    let mut scene = scene(Backend::Sqlite, &[("ACS_WEBHOOK_SECRET", "another")]);
    let event = scene.github.event("schedule", json!({"action": "sweep"}));
    assert_eq!(scene.github.deliver(&event), 401);
    for path in ["/", "/queue"] {
        let banner = texts(&scene, path, "#refused").concat();
        assert_has(&banner, &["1 request", "ACS_WEBHOOK_SECRET"]);
    }

    scene.server.set(&[("ACS_WEBHOOK_SECRET", WEBHOOK_SECRET)]);
    scene.restart();
    let forged = crate::support::driver::http().post(format!("{}/webhook", scene.server.url()));
    assert_eq!(
        forged
            .header("x-github-event", "push")
            .send()
            .unwrap()
            .status(),
        401
    );
    scene.sweep(&[]);
    assert_eq!(texts(&scene, "/", "#refused"), [""; 0]);
}

#[test]
fn a_pull_request_is_not_taken_for_the_repositorys_problem() {
    let mut scene = scene(
        Backend::Sqlite,
        &[("ACS_JOB_ATTEMPTS", "1"), ("ACS_ANALYSIS_MEGABYTES", "4")],
    );
    let repo = healthy(&scene, "acme/shop");
    scene.sweep(&[]);
    let fork = repo.fork("stranger");
    fork.push(
        "bulk",
        &[("docs/CLAUDE.md", &"See `src/tax.py`.\n".repeat(100_000))],
    );
    fork.open_pull("bulk");
    scene.settle_despite_failures(CHECK);
    assert_eq!(
        repo.all_check_runs()[0]["output"]["title"],
        "Too large to check"
    );
    assert_eq!(block_on(scene.store.queue_counts()).unwrap().failed, 0);
    assert_eq!(exported(&scene, &repo)["problem"], Value::Null);

    break_fetches(&scene);
    breaking_pull(&repo);
    scene.settle_despite_failures(CHECK);
    let row = exported(&scene, &repo);
    assert_eq!(row["state"], "healthy");
    assert_has(&row["problem"].to_string(), &["Check pull request #2: "]);
}
