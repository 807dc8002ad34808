//! What starts a sweep, what it costs, and observe mode.

use super::*;
use crate::support::driver::{Backend, block_on, wait_for};

crate::on_both_databases!(
    the_timer_sweeps,
    an_unchanged_repository_costs_one_request,
    observe_mode_writes_nothing_and_records_everything,
);

fn the_timer_sweeps(backend: Backend) {
    let mut scene = Scene::new(backend);
    let repo = drifted(&scene, "acme/shop");
    scene.github.expect(REFRESH);
    scene.server.set(&[("ACS_SCHEDULE", "*/2 * * * * *")]);
    scene.restart();
    wait_for("a pull request", || !repo.bot_pulls().is_empty());
    let ticks = scene.server.logged("scheduled sweep").len();
    wait_for("another tick", || {
        scene.server.logged("scheduled sweep").len() > ticks + 1
    });
    assert_eq!(repo.bot_pulls().len(), 1);
}

fn an_unchanged_repository_costs_one_request(backend: Backend) {
    let mut scene = Scene::new(backend);
    // These fill the listing's first page.
    for n in 0..100 {
        let repo = scene.github.empty_repo(&format!("acme/archived-{n}"));
        repo.edit(|repository| repository.archived = true);
    }
    drifted(&scene, "acme/drifted");
    healthy(&scene, "acme/healthy");
    scene
        .github
        .repo("acme/plain", &[("README.md", "# Plain\n")]);
    scene.sweep(REFRESH);
    assert_eq!(block_on(scene.store.repositories()).unwrap().len(), 3);
    assert!(
        !scene
            .github
            .requests()
            .iter()
            .any(|sent| sent.is_git && sent.path.contains("plain"))
    );

    scene.restart();
    scene.wait_until_idle();
    let before = scene.github.requests().len();
    scene.sweep(&[]);
    let requests = scene.github.requests().split_off(before);
    assert!(requests.iter().all(|sent| !sent.is_git));
    assert_eq!(
        requests
            .iter()
            .filter(|sent| sent.path.starts_with("/repos/"))
            .count(),
        3
    );
    assert!(requests.len() <= 3 + 5, "{}", requests.len());
}

fn observe_mode_writes_nothing_and_records_everything(backend: Backend) {
    let mut scene = Scene::with(backend, &[("ACS_MODE", "observe")]);
    let repo = drifted(&scene, "acme/shop");
    repo.push_changes("rename", RENAME_TAX);
    let pull = repo.open_pull("rename");
    repo.comment(pull, "/acs fix");
    scene.sweep(&[]);
    let sent = scene.github.requests();
    assert!(
        sent.iter().all(|sent| sent.method == "GET"
            || sent.is_git
            || sent.path.ends_with("/access_tokens"))
    );
    let observed = block_on(scene.store.observations(repo.id)).unwrap();
    let all: String = observed
        .iter()
        .map(|seen| format!("{}\n{}\n", seen.action, seen.detail))
        .collect();
    let expected = [
        "failure",
        "Comment on #1",
        "Commit to rename",
        "Open a pull request",
        "+Invoices are built in `src/bill.py`.",
    ];
    assert_has(&all, &expected);

    scene.server.set(&[("ACS_MODE", "active")]);
    scene.restart();
    scene.sweep(REFRESH);
    open_refresh(&repo);
}
