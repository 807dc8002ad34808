//! A GitHub that says less, serves less, or lies behind a proxy.

use super::*;
use crate::support::driver::{Backend, check_on};
use crate::support::github::{Fault, nullify};

const OPTIONAL_FIELDS: &[&str] = &[
    "annotations_count",
    "archived",
    "closed_by",
    "deleted",
    "disabled",
    "expires_at",
    "fork",
    "mergeable",
    "mergeable_state",
    "permissions",
    "private",
    "pull_requests",
    "slug",
    "truncated",
    "type",
];

#[test]
fn optional_fields_may_be_null() {
    let mut scene = Scene::new(Backend::Sqlite);
    scene
        .github
        .fail_times("*", "", Fault::Nulls(OPTIONAL_FIELDS), usize::MAX);
    scene.restart();
    let repo = drifted(&scene, "acme/shop");
    repo.push_changes("rename", RENAME_TAX);
    let pull = repo.open_pull("rename");
    for _ in 0..2 {
        let head = repo.push("rename", &[("notes.txt", &repo.head("rename"))]);
        scene.github.expect(CHECK_AND_COMMENT);
        for mut event in scene.github.take_events() {
            nullify(&mut event.payload, OPTIONAL_FIELDS);
            assert_eq!(scene.github.deliver(&event), 202);
        }
        scene.settle(CHECK_AND_COMMENT);
        assert_eq!(check_on(&repo, &head)["conclusion"], "failure");
        assert_has(&only_comment(&repo, pull), &["src/vat.py"]);
    }
    scene.sweep(REFRESH);
    assert_has(&repo.diff(open_refresh(&repo).0), &["src/bill.py"]);
}

#[test]
fn an_endpoint_that_is_not_essential_may_be_missing() {
    for status in [404, 501] {
        let mut scene = Scene::new(Backend::Sqlite);
        let lack = |scene: &Scene, method: &str, path: &str| {
            scene
                .github
                .fail_times(method, path, Fault::Before(status), usize::MAX);
        };
        for path in [
            "/compare/",
            "/git/trees/",
            "/branches/",
            "/users/",
            "/check-runs",
            "/files",
        ] {
            lack(&scene, "GET", path);
        }
        for path in ["/reactions", "/labels", "/requested_reviewers"] {
            lack(&scene, "POST", path);
        }
        let repo = healthy(&scene, "acme/shop");
        let config = "labels: [docs]\nreviewers: [maintainer]\nsign_off: true\n";
        repo.quietly(|| repo.push("main", &[(".github/acs.yml", config)]));
        let pull = breaking_pull(&repo);
        scene.settle(CHECK_AND_COMMENT);
        assert_eq!(
            check_on(&repo, &repo.head("rename"))["conclusion"],
            "failure"
        );
        assert_has(&only_comment(&repo, pull), &["src/bill.py"]);
        repo.comment(pull, "/acs fix");
        scene.settle(Write::ANY);
        assert_has(&repo.read("rename", "CLAUDE.md"), &["src/bill.py"]);

        repo.quietly(|| repo.push_changes("main", RENAME_TAX));
        scene.sweep(REFRESH);
        let (refresh, _) = open_refresh(&repo);
        lack(&scene, "GET", &format!("/issues/{refresh}"));
        repo.close(refresh);
        repo.quietly(|| repo.push_changes("main", RENAME_INVOICE));
        scene.sweep(REFRESH);
        let diff = repo.diff(open_refresh(&repo).0);
        assert!(
            diff.contains("bill.py") && !diff.contains("vat.py"),
            "{diff}"
        );
    }
}

#[test]
fn a_comment_that_keeps_failing_does_not_cost_the_verdict() {
    let mut scene = Scene::with(Backend::Sqlite, &[("ACS_JOB_ATTEMPTS", "2")]);
    let repo = healthy(&scene, "acme/shop");
    scene
        .github
        .fail_times("POST", "/comments", Fault::Before(500), usize::MAX);
    breaking_pull(&repo);
    scene.settle(CHECK);
    let check = check_on(&repo, &repo.head("rename"));
    assert_eq!(check["conclusion"], "failure");
    assert_has(text(&check["output"]["summary"]), &["could not comment"]);
    assert_eq!(scene.github.count("POST", "/comments"), 2);
}

#[test]
fn a_long_branch_is_checked_where_only_refs_can_be_fetched() {
    let mut scene = Scene::new(Backend::Sqlite);
    let repo = healthy(&scene, "acme/shop");
    repo.edit(|repository| repository.refuses_fetch_by_sha = true);
    repo.quietly(|| {
        (0..60).for_each(|n| _ = repo.push("rename", &[("count.txt", &n.to_string())]));
        repo.push("main", &[("notes.txt", "moved on")]);
    });
    breaking_pull(&repo);
    scene.settle(CHECK_AND_COMMENT);
    assert_eq!(
        check_on(&repo, &repo.head("rename"))["conclusion"],
        "failure"
    );
}

#[test]
fn requests_go_through_the_proxy_unless_they_are_for_this_machine() {
    let mut scene = Scene::new(Backend::Sqlite);
    let repo = healthy(&scene, "acme/shop");
    let conclusion = |scene: &mut Scene, proxy: &str, api: &str| {
        scene
            .server
            .set(&[("HTTP_PROXY", proxy), ("ACS_GITHUB_API_URL", api)]);
        scene.restart();
        let commit = repo.push("main", &[("notes.txt", api)]);
        scene.settle(CHECK);
        check_on(&repo, &commit)["conclusion"].clone()
    };
    // The fake answers for any host, so it can stand in for the proxy.
    let (fake, api) = (scene.github.url(), scene.github.api_url());
    assert_eq!(
        conclusion(&mut scene, &fake, "http://github.invalid/api/v3"),
        "success"
    );

    let other = crate::support::github::GitHub::start();
    assert_eq!(conclusion(&mut scene, &other.url(), &api), "success");
    assert_eq!(other.requests().len(), 0);
}
