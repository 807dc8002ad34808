//! Rules of GitHub that its API does not show at first sight.

use serde_json::json;

use super::*;
use crate::support::driver::{Backend, check_on};
use crate::support::github::{Fault, MAINTAINER};
use crate::support::repo::git;

#[test]
fn rebasing_an_updated_refresh_loses_no_edit() {
    let mut scene = Scene::new(Backend::Sqlite);
    let repo = drifted(&scene, "acme/shop");
    scene.sweep(REFRESH);
    repo.quietly(|| repo.push_changes("main", RENAME_TAX));
    scene.sweep(REFRESH);
    let (_, branch) = open_refresh(&repo);

    let folder = tempfile::tempdir().unwrap();
    let origin = repo.edit(|repository| repository.path.display().to_string());
    git(folder.path(), &["clone", "-q", "-b", &branch, &origin, "."]);
    let person = ["-c", "user.name=a", "-c", "user.email=a@example.com"];
    git(
        folder.path(),
        &[&person[..], &["rebase", "origin/main"]].concat(),
    );
    let rebased = std::fs::read_to_string(folder.path().join("CLAUDE.md")).unwrap();
    assert_has(&rebased, &["src/bill.py", "src/vat.py"]);
    assert_eq!(rebased, repo.read(&branch, "CLAUDE.md"));
}

#[test]
fn where_only_rebasing_is_allowed_a_refresh_is_opened_afresh() {
    let mut scene = Scene::new(Backend::Sqlite);
    let repo = drifted(&scene, "acme/shop");
    repo.edit(|repository| repository.only_rebases = true);
    scene.sweep(REFRESH);
    let base = repo.quietly(|| repo.push_changes("main", RENAME_TAX));
    scene.sweep(REFRESH);
    let (pull, branch) = open_refresh(&repo);
    assert_eq!(repo.commit(&branch)["parents"], json!([{"sha": base}]));
    assert_has(&repo.diff(pull), &["src/bill.py", "src/vat.py"]);
    assert_eq!(repo.branches().len(), 2);
}

#[test]
fn a_team_that_cannot_be_asked_is_named_and_people_are_still_asked() {
    let mut scene = Scene::new(Backend::Sqlite);
    let repo = drifted(&scene, "acme/shop");
    let config = "reviewers: [maintainer, acme/writers]\n";
    repo.quietly(|| repo.push("main", &[(".github/acs.yml", config)]));
    scene.sweep(REFRESH);
    let pull = repo.pull(open_refresh(&repo).0);
    assert_eq!(pull["requested_reviewers"][0]["login"], MAINTAINER);
    assert_has(
        text(&pull["body"]),
        &["could not ask `acme/writers`", "`members: read`"],
    );
}

#[test]
fn a_ruleset_that_allows_commits_does_not_stop_a_fix() {
    let mut scene = Scene::new(Backend::Sqlite);
    let repo = healthy(&scene, "acme/shop");
    repo.edit(|repository| repository.rules.push(("", "non_fast_forward")));
    let pull = repo.quietly(|| breaking_pull(&repo));
    repo.comment(pull, "/acs fix");
    scene.settle(Write::ANY);
    assert_has(&repo.read("rename", "CLAUDE.md"), &["src/bill.py"]);
}

#[test]
fn no_other_run_on_a_commit_hides_the_failure_of_an_open_pull_request() {
    let mut scene = Scene::new(Backend::Sqlite);
    let repo = healthy(&scene, "acme/shop");
    let pull = breaking_pull(&repo);
    scene.settle(CHECK_AND_COMMENT);
    let head = repo.head("rename");
    let failure = check_on(&repo, &head);
    // The pull request now comes from the default branch, as from `develop` to `main`.
    repo.set_default_branch("rename");
    scene.settle(Write::ANY);
    let runs = repo.check_runs(&head);
    let seen: Vec<_> = runs
        .iter()
        .map(|run| [text(&run["name"]), text(&run["conclusion"])])
        .collect();
    assert_eq!(
        seen,
        [
            ["agent-context-sync", "failure"],
            ["agent-context-sync (default branch)", "neutral"]
        ]
    );

    repo.close(pull);
    repo.rerun(&runs[1]);
    scene.settle(Write::ANY);
    assert_eq!(repo.check_runs(&head)[2]["name"], failure["name"]);
}

#[test]
fn a_check_does_not_download_the_refs_of_every_pull_request() {
    let mut scene = Scene::with(Backend::Sqlite, &[("ACS_FETCH_MEGABYTES", "1")]);
    let repo = healthy(&scene, "acme/shop");
    let commit = repo.push("main", &[("notes.txt", "more")]);
    let line = |number| format!("{commit} refs/pull/{number}/head\n");
    let refs: String = (10_000..40_000).map(line).collect();
    repo.edit(|repository| std::fs::write(repository.path.join("packed-refs"), refs).unwrap());
    scene.settle_despite_failures(CHECK);
    assert_eq!(check_on(&repo, &commit)["conclusion"], "success");
}

#[test]
fn the_search_for_refusals_stops_at_the_apps_age_and_goes_on_where_it_was_cut_short() {
    let mut scene = Scene::new(Backend::Sqlite);
    let repo = drifted(&scene, "acme/shop");
    repo.add_closed_pulls(650);
    repo.edit(|repository| {
        (1..=350).for_each(|old| repository.issue(old).created_at = "2015-01-01T00:00:00Z".into());
    });
    // The first page has the repository's name in its address, and the later ones its id.
    let later_pages = format!("/repositories/{}/pulls", repo.id);
    scene
        .github
        .fail_times("GET", &later_pages, Fault::Before(500), 3);
    scene.sweep(REFRESH);
    let requests = scene.github.requests();
    let lists = requests
        .iter()
        .filter(|sent| sent.path.ends_with("/pulls") && sent.status == 200);
    let searches = lists.filter(|sent| sent.query.contains(&("state".into(), "all".into())));
    let pages: Vec<_> = searches
        .map(|sent| {
            sent.query
                .iter()
                .find(|(name, _)| name == "page")
                .map_or("1", |(_, page)| page)
        })
        .collect();
    assert_eq!(pages, ["1", "2", "3", "4", "1"]);
}
