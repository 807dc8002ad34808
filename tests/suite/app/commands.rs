//! Comment commands and the Fix button.

use super::*;
use crate::support::driver::{Backend, check_on};
use crate::support::github::Fault;

crate::on_both_databases!(
    fix_commits_to_the_branch_once,
    fix_mends_older_drift_too_and_says_so,
    the_button_fixes_for_writers_only,
    fix_answers_with_a_patch_where_it_must_not_commit,
    fix_loses_no_push_that_races_it,
    sync_opens_the_pull_request_and_says_where,
    dry_run_on_an_issue_reports_the_default_branch,
    only_a_plain_line_from_a_writer_is_a_command,
);

const FIX: &[Write] = &[
    Write::Reaction,
    Write::Comment,
    Write::Commit,
    Write::Branch,
    Write::CheckRun,
];

fn fix_commits_to_the_branch_once(backend: Backend) {
    let mut scene = Scene::new(backend);
    let repo = healthy(&scene, "acme/shop");
    let windows = format!("\u{feff}{}", CONTEXT.trim_end().replace('\n', "\r\n"));
    repo.quietly(|| repo.push("main", &[("CLAUDE.md", &windows)]));
    let pull = breaking_pull(&repo);
    scene.settle(CHECK_AND_COMMENT);
    let before = repo.head("rename");

    repo.comment(pull, "Thanks.\r\n/acs fix\r\n");
    scene.github.fail("PATCH", "/git/refs", Fault::After(502));
    scene.settle(FIX);
    assert_eq!(
        repo.read("rename", "CLAUDE.md"),
        windows.replace("invoice.py", "bill.py")
    );
    assert_eq!(repo.commit("rename")["parents"][0]["sha"], before);
    assert_eq!(
        check_on(&repo, &repo.head("rename"))["conclusion"],
        "success"
    );
    assert_has(&repo.bot_comments(pull)[1], &[&repo.head("rename")[..7]]);

    repo.comment(pull, "/acs fix");
    scene.settle(REPLY);
    assert_has(&repo.bot_comments(pull)[2], &["nothing to fix"]);
}

fn fix_mends_older_drift_too_and_says_so(backend: Backend) {
    let mut scene = Scene::new(backend);
    let repo = drifted(&scene, "acme/shop");
    repo.quietly(|| repo.push_changes("rename", RENAME_TAX));
    let pull = repo.quietly(|| repo.open_pull("rename"));
    repo.comment(pull, "/acs fix");
    scene.settle(FIX);
    assert_has(
        &repo.read("rename", "CLAUDE.md"),
        &["src/bill.py", "src/vat.py"],
    );
    assert_has(
        &only_comment(&repo, pull),
        &["includes 1 edit for drift from before"],
    );
}

fn the_button_fixes_for_writers_only(backend: Backend) {
    let mut scene = Scene::new(backend);
    let repo = healthy(&scene, "acme/shop");
    breaking_pull(&repo);
    scene.settle(CHECK_AND_COMMENT);
    let check = check_on(&repo, &repo.head("rename"));
    repo.by("visitor").press(&check, "Fix");
    scene.settle(&[]);
    repo.press(&check, "Fix");
    repo.press(&check, "Fix");
    scene.settle(FIX);
    assert_has(&repo.read("rename", "CLAUDE.md"), &["src/bill.py"]);
    assert_eq!(
        repo.commit("rename")["parents"][0]["sha"],
        check["head_sha"]
    );
}

fn fix_answers_with_a_patch_where_it_must_not_commit(backend: Backend) {
    let mut scene = Scene::new(backend);
    let ask = |scene: &mut Scene, repo: &Repo, pull: u64, reason: &str| {
        repo.comment(pull, "/acs fix");
        scene.settle(REPLY);
        let patch = [
            "-Invoices are built in `src/invoice.py`.\n+Invoices are built in `src/bill.py`.",
            reason,
        ];
        assert_has(&only_comment(repo, pull), &patch);
    };
    let repo = healthy(&scene, "acme/forked");
    let pull = repo.quietly(|| breaking_pull(&repo.fork("contributor")));
    ask(&mut scene, &repo, pull, "fork");

    let repo = healthy(&scene, "acme/protected");
    repo.edit(|repository| repository.protected_branches.push("rename".to_owned()));
    let pull = repo.quietly(|| breaking_pull(&repo));
    ask(&mut scene, &repo, pull, "protected");

    let repo = healthy(&scene, "acme/release");
    let pull = repo.quietly(|| {
        let pull = breaking_pull(&repo);
        repo.set_default_branch("rename");
        pull
    });
    ask(&mut scene, &repo, pull, "default branch");
}

fn fix_loses_no_push_that_races_it(backend: Backend) {
    let mut scene = Scene::new(backend);
    let repo = healthy(&scene, "acme/shop");
    let pull = repo.quietly(|| breaking_pull(&repo));
    repo.comment(pull, "/acs fix");
    scene.github.expect(FIX);
    let hold = scene.github.hold("PATCH", "/git/refs");
    scene.github.deliver_pending();
    hold.wait();
    let theirs = repo.push("rename", &[("notes.txt", "mine")]);
    drop(hold);
    scene.settle(FIX);
    assert_eq!(repo.commit("rename")["parents"][0]["sha"], theirs);
    assert_has(&repo.read("rename", "CLAUDE.md"), &["src/bill.py"]);
}

fn sync_opens_the_pull_request_and_says_where(backend: Backend) {
    let mut scene = Scene::new(backend);
    let repo = drifted(&scene, "acme/shop");
    let issue = repo.open_issue("Instructions");
    repo.comment(issue, "/acs sync");
    scene.settle(Write::ANY);
    let (pull, _) = open_refresh(&repo);
    assert_has(&only_comment(&repo, issue), &[&format!("#{pull}")]);
    repo.comment(issue, "/acs sync");
    scene.settle(REPLY);
    assert_has(
        &repo.bot_comments(issue)[1],
        &[&format!("#{pull}"), "up to date"],
    );
}

fn dry_run_on_an_issue_reports_the_default_branch(backend: Backend) {
    let mut scene = Scene::new(backend);
    let repo = drifted(&scene, "acme/shop");
    let issue = repo.open_issue("Instructions");
    repo.comment(issue, "/acs dry-run");
    scene.github.fail("POST", "/reactions", Fault::Before(403));
    scene.github.fail("POST", "/comments", Fault::After(502));
    scene.settle(REPLY);
    assert_has(
        &only_comment(&repo, issue),
        &["src/bill.py", &repo.head("main")[..7]],
    );
}

fn only_a_plain_line_from_a_writer_is_a_command(backend: Backend) {
    let mut scene = Scene::new(backend);
    let repo = drifted(&scene, "acme/shop");
    let issue = repo.open_issue("Instructions");
    for inert in [
        "> /acs sync",
        "> They wrote\n/acs sync",
        "```\n/acs sync\n```",
        "~~~text\n/acs sync",
        "    /acs sync",
        "`/acs sync`",
        "<!--\n/acs sync\n-->",
        "Try /acs sync",
        "/acsx sync",
    ] {
        repo.comment(issue, inert);
    }
    repo.by("visitor").comment(issue, "/acs sync");
    repo.edit(|repository| {
        repository
            .collaborators
            .insert("robot[bot]".to_owned(), "write".to_owned())
    });
    repo.by("robot[bot]").comment(issue, "/acs sync");
    scene.settle(&[]);

    repo.comment(issue, "/acs dryrun");
    scene.settle(REPLY);
    assert_has(
        &only_comment(&repo, issue),
        &["Did you mean `/acs dry-run`?", "/acs fix", "/acs sync"],
    );
    repo.comment(issue, "/acs help");
    scene.settle(REPLY);
    assert!(repo.bot_comments(issue)[1].contains("/acs collect"));
}
