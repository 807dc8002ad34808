//! No repository can take a server's time or memory from the others.

use std::time::{Duration, Instant};

use super::*;
use crate::support::driver::{Backend, check_on, wait_for};

/// Opens a pull request from a fork that adds so many context files, and returns its head.
fn bulky_pull(repo: &Repo, author: &str, files: usize, text: &str) -> String {
    let paths: Vec<String> = (0..files).map(|n| format!("p{n}/CLAUDE.md")).collect();
    let files: Vec<(&str, &str)> = paths.iter().map(|path| (&**path, text)).collect();
    let fork = repo.fork(author);
    let head = fork.push("bulk", &files);
    fork.open_pull("bulk");
    head
}

/// 1.8 MB, with two claims on each line.
fn dense() -> String {
    let line = |n| format!("Step {n} is in `src/tax.py` under `src/`.\n");
    (0..40_000).map(line).collect()
}

fn finished(repo: &Repo) -> Vec<Value> {
    let mut runs = repo.all_check_runs();
    runs.retain(|run| run["status"] == "completed");
    runs
}

#[track_caller]
fn assert_unchecked(repo: &Repo, head: &str, conclusion: &str, cause: &str) {
    let check = check_on(repo, head);
    assert_has(text(&check["output"]["summary"]), &[cause]);
    assert_eq!(check["conclusion"], conclusion);
}

#[test]
fn a_change_that_brings_too_much_text_fails_and_says_why() {
    // On a busy machine, the bound of time would come first.
    let mut scene = Scene::with(Backend::Sqlite, &[("ACS_ANALYSIS_SECONDS", "600")]);
    let repo = healthy(&scene, "acme/shop");
    let head = bulky_pull(&repo, "stranger", 17, &"a".repeat(2_000_000));
    scene.settle_despite_failures(CHECK);
    assert_unchecked(&repo, &head, "failure", "32 MiB");

    // Once the text is in the base, no later change is to blame for it.
    repo.quietly(|| repo.merge(1));
    let later = repo.push("topic", &[("notes.txt", "harmless")]);
    repo.open_pull("topic");
    scene.settle_despite_failures(CHECK);
    assert_unchecked(&repo, &later, "neutral", "32 MiB");
}

#[test]
fn a_change_does_not_succeed_by_making_a_file_too_large_to_read() {
    let mut scene = Scene::new(Backend::Sqlite);
    let repo = healthy(&scene, "acme/shop");
    repo.push("rename", &[("CLAUDE.md", &CONTEXT.repeat(20_000))]);
    breaking_pull(&repo);
    scene.settle(CHECK);
    assert_unchecked(&repo, &repo.head("rename"), "neutral", "larger than 2 MiB");
}

#[test]
fn an_analysis_is_stopped_at_its_bound_of_memory() {
    let mut scene = Scene::with(Backend::Sqlite, &[("ACS_ANALYSIS_MEGABYTES", "16")]);
    let repo = healthy(&scene, "acme/shop");
    scene.sweep(&[]);
    let head = bulky_pull(&repo, "stranger", 8, &dense());
    scene.settle_despite_failures(CHECK);
    assert_unchecked(&repo, &head, "failure", "16 MB of memory");

    breaking_pull(&repo);
    scene.settle(CHECK_AND_COMMENT);
    assert_has(
        text(&check_on(&repo, &repo.head("rename"))["output"]["title"]),
        &["1 new"],
    );
}

#[test]
fn an_analysis_is_stopped_at_its_bound_of_time_and_blocks_only_where_it_may() {
    let mut scene = Scene::with(Backend::Sqlite, &[("ACS_ANALYSIS_SECONDS", "2")]);
    let [strict, lenient] = ["acme/strict", "acme/lenient"].map(|name| healthy(&scene, name));
    lenient.quietly(|| lenient.push("main", &[(".github/acs.yml", "enforce: false\n")]));
    scene.sweep(&[]);
    let never_checked = healthy(&scene, "acme/new");
    for (repo, conclusion) in [
        (strict, "failure"),
        (lenient, "neutral"),
        (never_checked, "neutral"),
    ] {
        let head = bulky_pull(&repo, "stranger", 8, &dense());
        scene.settle_despite_failures(CHECK);
        assert_unchecked(&repo, &head, conclusion, "limit of 2 s");
    }
}

#[test]
fn heavy_jobs_keep_no_ordinary_pull_request_waiting() {
    wait_behind_four_heavy_jobs();
}

/// How long an ordinary pull request waits for its check, which must come before any of theirs.
pub(super) fn wait_behind_four_heavy_jobs() -> Duration {
    let mut scene = Scene::new(Backend::Sqlite);
    let repos: Vec<_> = (0..5)
        .map(|n| healthy(&scene, &format!("acme/shop-{n}")))
        .collect();
    let (ordinary, heavy) = repos.split_last().unwrap();
    for repo in heavy {
        bulky_pull(repo, "stranger", 8, &dense());
    }
    scene.github.expect(CHECK_AND_COMMENT);
    scene.github.deliver_pending();
    wait_for("four fetches", || {
        scene.github.count("GET", "/info/refs") >= 4
    });
    breaking_pull(ordinary);
    let opened = Instant::now();
    scene.github.deliver_pending();
    wait_for("the ordinary check", || !finished(ordinary).is_empty());
    let waited = opened.elapsed();
    scene.server.kill();
    assert_eq!(finished(ordinary)[0]["conclusion"], "failure");
    assert!(heavy.iter().all(|repo| finished(repo).is_empty()));
    waited
}

#[test]
fn a_heavy_job_gives_its_repository_to_one_that_waits() {
    let mut scene = Scene::new(Backend::Sqlite);
    let repo = healthy(&scene, "acme/shop");
    let heavy = bulky_pull(&repo, "stranger", 8, &dense());
    breaking_pull(&repo);
    scene.github.expect(CHECK_AND_COMMENT);
    scene.github.deliver_pending();
    wait_for("a check", || !finished(&repo).is_empty());
    scene.server.kill();
    assert!(finished(&repo).iter().all(|run| run["head_sha"] != *heavy));
}

#[test]
fn a_pull_request_that_is_put_off_shows_a_check_that_waits_and_ends() {
    // Each is heavy after 2 s, and there is room for one.
    let mut scene = Scene::with(Backend::Sqlite, &[("ACS_ANALYSIS_SECONDS", "10")]);
    let repos = ["a", "b", "c"].map(|name| healthy(&scene, &format!("acme/{name}")));
    scene.sweep(&[]);
    let heads = repos
        .each_ref()
        .map(|repo| bulky_pull(repo, "stranger", 8, &dense()));
    scene.github.expect(CHECK);
    scene.github.deliver_pending();
    let waits = |repo: &&Repo| {
        repo.all_check_runs()
            .iter()
            .any(|run| run["status"] == "queued")
    };
    wait_for("two checks that wait, or an end", || {
        repos.iter().filter(waits).count() == 2
            || repos.iter().all(|repo| !finished(repo).is_empty())
    });
    let closed = repos.iter().find(waits).expect("a check that waits");
    closed.close(1);
    scene.settle(CHECK);
    for (repo, head) in repos.iter().zip(heads) {
        let conclusion = if repo.id == closed.id {
            "cancelled"
        } else {
            "failure"
        };
        assert_eq!(check_on(repo, &head)["conclusion"], conclusion);
    }
    let stop = scene.server.logged("analysis stopped").pop().unwrap();
    assert!(stop["analysis_seconds"].is_number() && stop["network_seconds"].is_number());
    let ends = scene.server.logged("job ended");
    assert!(ends.iter().all(|end| end["level"] == "INFO"), "{ends:#?}");
}

#[test]
fn a_change_does_not_pass_by_being_too_large_to_fetch() {
    let mut scene = Scene::with(Backend::Sqlite, &[("ACS_FETCH_MEGABYTES", "1")]);
    let repo = healthy(&scene, "acme/shop");
    scene.sweep(&[]);
    let mut noise = vec![0; 2 << 20];
    getrandom::fill(&mut noise).unwrap();
    repo.push("rename", &[("noise.txt", &hex::encode(noise))]);
    breaking_pull(&repo);
    scene.settle_despite_failures(CHECK);
    assert_unchecked(
        &repo,
        &repo.head("rename"),
        "failure",
        "larger than the limit",
    );
}
