//! An outage lets no change through a required check, and the check follows once it is over.

use serde_json::json;

use super::*;
use crate::support::driver::{Backend, block_on, check_on, wait_for};
use crate::support::github::Fault;

crate::on_both_databases!(a_pull_request_does_not_pass_unchecked_and_is_checked_afterwards);

fn impatient(backend: Backend) -> Scene {
    Scene::with(backend, &[("ACS_JOB_ATTEMPTS", "1")])
}

fn break_fetches(scene: &Scene, status: u16) {
    (scene.github).fail_times("GET", "/info/refs", Fault::Before(status), usize::MAX);
}

fn conclusions(repo: &Repo, commit: &str) -> Value {
    let runs = repo.check_runs(commit).into_iter();
    runs.map(|run| run["conclusion"].clone()).collect()
}

fn a_pull_request_does_not_pass_unchecked_and_is_checked_afterwards(backend: Backend) {
    let mut scene = impatient(backend);
    let repo = healthy(&scene, "acme/shop");
    break_fetches(&scene, 503);
    breaking_pull(&repo);
    scene.settle_despite_failures(CHECK);
    let head = repo.head("rename");
    assert_eq!(conclusions(&repo, &head), json!(["cancelled"]));

    let time_passes = |scene: &Scene| {
        scene
            .server
            .execute("UPDATE acs_jobs SET again_at = again_at - 3600")
    };
    time_passes(&scene);
    wait_for("a second attempt", || {
        let failed = block_on(scene.store.failed_jobs(1)).unwrap();
        failed.iter().any(|job| job.failures > 1)
    });
    scene.github.stop_failing();
    scene.github.expect(CHECK_AND_COMMENT);
    time_passes(&scene);
    wait_for("the verdict", || repo.check_runs(&head).len() > 1);
    scene.settle(CHECK_AND_COMMENT);
    assert_eq!(conclusions(&repo, &head), json!(["cancelled", "failure"]));
}

#[test]
fn no_kind_of_trouble_passes_a_change_and_a_sweep_tries_again() {
    let mut scene = impatient(Backend::Sqlite);
    let troubles = [
        ("GET", "/info/refs", 403),
        ("GET", "/git/ref/heads/main", 502),
        ("GET", "/git/ref/heads/main", 400),
    ];
    for (index, (method, path, status)) in troubles.into_iter().enumerate() {
        let repo = healthy(&scene, &format!("acme/shop-{index}"));
        (scene.github).fail_times(method, path, Fault::Before(status), usize::MAX);
        breaking_pull(&repo);
        scene.settle_despite_failures(CHECK);
        scene.github.stop_failing();
        let head = repo.head("rename");
        assert_eq!(conclusions(&repo, &head), json!(["cancelled"]), "{status}");
        if status != 400 {
            scene.sweep(CHECK_AND_COMMENT);
            assert_eq!(conclusions(&repo, &head)[1], "failure", "{status}");
        }
    }
}

#[test]
fn a_re_run_in_an_outage_passes_no_failure_and_a_merge_group_does_not_pass_either() {
    let mut scene = impatient(Backend::Sqlite);
    let repo = healthy(&scene, "acme/shop");
    let pull = breaking_pull(&repo);
    scene.settle(CHECK_AND_COMMENT);
    std::fs::remove_dir_all(scene.server.data_dir().join("clones")).unwrap();
    break_fetches(&scene, 503);
    let head = repo.head("rename");
    repo.rerun(&check_on(&repo, &head));
    let group = repo.enqueue(pull);
    scene.settle_despite_failures(CHECK);
    assert_eq!(conclusions(&repo, &head), json!(["failure", "cancelled"]));
    assert_eq!(conclusions(&repo, &group), json!(["cancelled"]));
}

#[test]
fn a_command_that_gave_up_says_what_to_do_and_is_not_carried_out_later() {
    let mut scene = impatient(Backend::Sqlite);
    let repo = healthy(&scene, "acme/shop");
    let pull = repo.quietly(|| breaking_pull(&repo));
    break_fetches(&scene, 403);
    repo.comment(pull, "/acs fix");
    scene.settle_despite_failures(REPLY);
    assert_has(
        &only_comment(&repo, pull),
        &["refused the token", "Comment it again"],
    );
    assert_eq!(
        block_on(scene.store.failed_jobs(1)).unwrap()[0].again_at,
        None
    );
}
