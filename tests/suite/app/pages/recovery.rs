//! From a job that gave up to its result.

use acs::for_tests::store::{NewJob, Urgency};
use serde_json::{Value, json};

use super::visitor::{Page, get, names, post, scene, texts};
use crate::app::{assert_has, breaking_pull, drifted, healthy};
use crate::support::driver::{Backend, Scene, block_on};
use crate::support::github::{Fault, Repo, Write};

crate::on_both_databases!(
    a_retry_after_a_failed_fetch_shows_its_result,
    so_does_a_retry_of_a_job_that_fetches_nothing,
    the_retry_of_a_pull_request_shows_its_own_check,
    a_second_press_is_no_second_retry,
    a_failure_goes_when_later_work_succeeds,
    after_an_outage_all_are_retried_or_dismissed,
    a_repository_that_was_never_read_says_why,
    a_skipped_file_is_named_until_it_is_read,
    the_figures_say_when_a_sweep_has_not_ended,
    the_pages_outlast_an_outage_of_the_database,
);

pub fn impatient(backend: Backend) -> Scene {
    scene(backend, &[("ACS_JOB_ATTEMPTS", "1")])
}

pub fn break_fetches(scene: &Scene) {
    (scene.github).fail_times("GET", "/info/refs", Fault::Before(500), usize::MAX);
}

pub fn page_of(repo: &Repo) -> String {
    format!("/repositories/{}", repo.id)
}

fn failed(scene: &Scene) -> Vec<String> {
    let mut jobs = texts(scene, "/queue", "#page td:first-child strong");
    jobs.sort();
    jobs
}

fn enqueue(scene: &Scene, kind: &'static str, repo: Option<&Repo>, mut payload: Value) {
    let installation = repo.map_or(0, |_| scene.github.installation_id("acme"));
    let repository = repo.map(|repo| (repo.id, repo.edit(|it| it.full_name())));
    if let Some((id, name)) = &repository {
        let target = json!({"installation": installation, "id": id, "full_name": name});
        payload = json!({"job": "repository", "target": target, "task": payload});
    }
    let job = NewJob {
        kind,
        payload: payload.to_string(),
        installation,
        repository,
        subject: None,
        urgency: Urgency::Normal,
    };
    block_on(scene.store.enqueue(kind, &[job])).unwrap();
}

/// Presses Retry on the one failed job, and returns the page that it leads to.
#[track_caller]
fn retry(scene: &mut Scene, kind: &str) -> Page {
    let queue = Page::at(scene, "/queue");
    assert_eq!(queue.texts("#page td:first-child .faint"), [kind]);
    scene.github.expect(Write::ANY);
    let result = post(scene, &queue.button("Retry"));
    scene.settle(Write::ANY);
    let result = Page::at(scene, &result);
    assert_eq!(result.texts(".banner"), ["The retry succeeded."], "{kind}");
    assert_eq!(names(scene, "/?show=problems"), [""; 0], "{kind}");
    assert_eq!(texts(scene, "/", ".banner"), [""; 0], "{kind}");
    result
}

fn a_retry_after_a_failed_fetch_shows_its_result(backend: Backend) {
    let mut scene = impatient(backend);
    for kind in [
        "check-branch",
        "sweep-repository",
        "repository-schedule",
        "check-pull",
        "check-merge-group",
        "rerun",
        "command",
    ] {
        let repo = drifted(&scene, &format!("acme/{kind}"));
        let (head, site) = (
            repo.head("main"),
            format!("{}/acme/{kind}", scene.github.url()),
        );
        let pull = repo.quietly(|| {
            repo.push("topic", &[("notes.txt", "more\n")]);
            repo.open_pull("topic")
        });
        break_fetches(&scene);
        scene.github.expect(Write::ANY);
        let task = |task: Value| enqueue(&scene, kind, Some(&repo), task);
        let mut on_github = None;
        match kind {
            "check-branch" => task(json!({"task": "check-default-branch"})),
            "sweep-repository" => repo.set_installed(true),
            "repository-schedule" => task(json!({"task": "tick", "time": 60})),
            "check-pull" => {
                repo.push("topic", &[("notes.txt", "still more\n")]);
                on_github = Some(format!("{site}/pull/{pull}"));
            }
            "check-merge-group" => {
                on_github = Some(format!("{site}/commit/{}", repo.enqueue(pull)))
            }
            "rerun" => {
                task(
                    json!({"task": "rerun", "commit": head, "external_id": "branch:", "pulls": []}),
                );
                on_github = Some(format!("{site}/commit/{head}"));
            }
            _ => {
                let issue = repo.open_issue("Instructions");
                repo.comment(issue, "/acs sync");
                on_github = Some(format!("{site}/issues/{issue}"));
            }
        }
        scene.settle_despite_failures(Write::ANY);
        assert_eq!(names(&scene, "/?show=problems"), [format!("acme/{kind}")]);
        assert_has(
            &Page::at(&scene, &page_of(&repo)).text(),
            &["the git server answered 500", "network"],
        );

        scene.github.stop_failing();
        let result = retry(&mut scene, kind);
        let links = result.links(".outcome");
        assert_eq!(links, [on_github.unwrap_or(page_of(&repo))]);
        let page = Page::at(&scene, &page_of(&repo));
        assert!(!page.text().contains("answered 500"), "{}", page.text());
        if matches!(kind, "check-pull" | "check-merge-group") {
            let newest = repo.all_check_runs().pop().unwrap();
            assert_eq!(newest["conclusion"], "success", "{kind}");
            assert_eq!(result.texts(".outcome .pill"), ["success"], "{kind}");
        } else {
            let shown: &[&str] = match kind {
                "rerun" => &["neutral"],
                "command" => &[],
                _ => &["1"],
            };
            assert_eq!(result.texts(".outcome .pill"), shown, "{kind}");
            assert_has(&page.text(), &["src/invoice.py", "src/bill.py"]);
        }
    }
}

fn so_does_a_retry_of_a_job_that_fetches_nothing(backend: Backend) {
    let mut scene = impatient(backend);
    let repo = healthy(&scene, "acme/shop");
    for (kind, path) in [
        ("sweep", "/app/installations"),
        ("sweep-installation", "/installation/repositories"),
    ] {
        scene.github.fail("GET", path, Fault::Before(400));
        enqueue(&scene, "sweep", None, json!({"job": "sweep"}));
        scene.settle_despite_failures(&[]);
        retry(&mut scene, kind);
    }

    scene
        .github
        .fail("GET", "/repos/acme/store", Fault::Before(400));
    repo.move_to("acme/store");
    scene.settle_despite_failures(&[]);
    assert_has(&retry(&mut scene, "rename").text(), &["acme/store"]);

    for (kind, table) in [
        ("redeliver", "acs_values"),
        ("leave", "acs_drift"),
        ("uninstall", "acs_drift"),
    ] {
        scene
            .server
            .execute(&format!("ALTER TABLE {table} RENAME TO away"));
        match kind {
            "redeliver" => enqueue(&scene, kind, None, json!({"job": kind})),
            "leave" => enqueue(&scene, kind, Some(&repo), json!({"task": kind})),
            _ => scene.github.uninstall("acme"),
        }
        scene.settle_despite_failures(&[]);
        scene
            .server
            .execute(&format!("ALTER TABLE away RENAME TO {table}"));
        retry(&mut scene, kind);
    }
}

fn the_retry_of_a_pull_request_shows_its_own_check(backend: Backend) {
    let mut scene = impatient(backend);
    let repo = healthy(&scene, "acme/shop");
    scene.sweep(&[]);
    break_fetches(&scene);
    breaking_pull(&repo);
    scene.settle_despite_failures(Write::ANY);
    scene.github.stop_failing();
    let result = retry(&mut scene, "check-pull");
    assert_eq!(result.texts(".outcome .pill"), ["failure"]);
    assert_has(&result.text(), &["1 new false claim"]);
}

#[test]
fn a_failed_job_is_named_for_what_it_was_and_has_its_own_cure() {
    let mut scene = impatient(Backend::Sqlite);
    let repo = healthy(&scene, "acme/shop");
    let refusal = Fault::Refuse(403, "Forbidden");
    (scene.github).fail_times("GET", "/installation/repositories", refusal, usize::MAX);
    scene.github.install("acme");
    (scene.github).fail_times("POST", "/comments", Fault::Before(400), usize::MAX);
    repo.comment(repo.open_issue("Instructions"), "/acs check");
    scene.settle_despite_failures(Write::ANY);
    assert_eq!(
        failed(&scene),
        [
            "Answer an unknown command on #1",
            "List the repositories of acme"
        ]
    );
    let cures = texts(&scene, "/queue", ".cure").concat();
    assert!(
        cures.contains("IP allow list") && !cures.contains("covers the"),
        "{cures}"
    );
}

fn a_second_press_is_no_second_retry(backend: Backend) {
    let mut scene = impatient(backend);
    let repo = healthy(&scene, "acme/shop");
    break_fetches(&scene);
    repo.set_installed(true);
    scene.settle_despite_failures(&[]);
    let button = Page::at(&scene, "/queue").button("Retry");

    // Neither while the job runs, nor once it has failed again.
    let hold = scene.github.hold("GET", "/repos/acme/shop");
    let result = post(&scene, &button);
    hold.wait();
    assert_eq!(post(&scene, &button), result);
    assert!(get(&scene, &result).headers().contains_key("refresh"));
    drop(hold);
    scene.settle_despite_failures(&[]);
    let fetches = scene.github.count("GET", "/info/refs");
    assert_eq!(post(&scene, &button), result);
    scene.settle_despite_failures(&[]);
    assert_eq!(scene.github.count("GET", "/info/refs"), fetches);
    assert!(!get(&scene, &result).headers().contains_key("refresh"));
    assert_eq!(texts(&scene, &result, ".banner"), ["The retry failed too."]);

    scene.github.stop_failing();
    retry(&mut scene, "sweep-repository");
    assert_eq!(post(&scene, &button), result);
}

fn a_failure_goes_when_later_work_succeeds(backend: Backend) {
    let mut scene = impatient(backend);
    let repo = healthy(&scene, "acme/shop");
    break_fetches(&scene);
    breaking_pull(&repo);
    let pushes = ["1", "2", "3"].map(|text| {
        let commit = repo.push("main", &[("notes.txt", text)]);
        scene.settle_despite_failures(Write::ANY);
        commit
    });
    assert_eq!(
        failed(&scene),
        ["Check pull request #1", "Check the default branch"]
    );
    assert!(
        Page::at(&scene, "/queue")
            .links("#page")
            .contains(&page_of(&repo))
    );
    assert_eq!(
        Page::at(&scene, &page_of(&repo))
            .texts("#jobs tbody tr")
            .len(),
        2
    );

    // Re-run on an older commit leaves the newest unchecked.
    scene.github.stop_failing();
    let mut rerun = |commit: &str| {
        repo.rerun(&repo.check_runs(commit)[0]);
        scene.settle_despite_failures(Write::ANY);
        failed(&scene)
    };
    assert_eq!(rerun(&pushes[0]).len(), 2);
    assert_eq!(rerun(&pushes[2]), ["Check pull request #1"]);
    repo.push("rename", &[("other.txt", "more\n")]);
    scene.settle(Write::ANY);
    assert_eq!(names(&scene, "/?show=problems"), [""; 0]);
    let mut endings = texts(&scene, "/queue", "#ended .pill");
    endings.sort();
    assert_eq!(
        endings,
        ["replaced", "replaced", "superseded", "superseded"]
    );
}

fn after_an_outage_all_are_retried_or_dismissed(backend: Backend) {
    let mut scene = impatient(backend);
    let repos = ["a", "b", "c", "d"].map(|name| drifted(&scene, &format!("acme/{name}")));
    let outage = |scene: &mut Scene| {
        break_fetches(scene);
        for repo in &repos {
            repo.push("main", &[("notes.txt", &repo.head("main"))]);
        }
        scene.settle_despite_failures(Write::ANY);
        scene.github.stop_failing();
        assert_eq!(failed(scene).len(), 4);
    };
    outage(&mut scene);
    let dismissed = post(
        &scene,
        &Page::at(&scene, &page_of(&repos[3])).button("Dismiss"),
    );
    assert_has(&Page::at(&scene, &dismissed).text(), &["was dismissed"]);
    scene.github.expect(Write::ANY);
    post(&scene, &Page::at(&scene, "/queue").button("Retry all"));
    scene.settle(Write::ANY);
    assert_eq!(
        texts(&scene, "/", "td:nth-child(2)"),
        ["1", "1", "1", "Not read"]
    );
    assert_eq!(
        texts(&scene, "/queue", "#ended .pill.good"),
        ["succeeded"; 3]
    );

    outage(&mut scene);
    // A page from before these failures dismisses none of them.
    post(&scene, "/queue/dismiss?through=1");
    assert_eq!(failed(&scene).len(), 4);
    post(&scene, &Page::at(&scene, "/queue").button("Dismiss all"));
    scene.settle(&[]);
    let metrics = get(&scene, "/metrics").text().unwrap();
    assert_has(
        &metrics,
        &["acs_repository_problems 4", "acs_repositories_not_read 1"],
    );
}

fn a_skipped_file_is_named_until_it_is_read(backend: Backend) {
    let mut scene = impatient(backend);
    let lower = (scene.github).repo("acme/lower", &[("claude.md", "Be brief.\n")]);
    let large = (scene.github).repo("acme/large", &[("CLAUDE.md", &"a\n".repeat(1_100_000))]);
    scene.sweep(&[]);
    for (repo, cause) in [(&lower, "letter case"), (&large, "larger than 2 MiB")] {
        assert_has(&texts(&scene, &page_of(repo), "#notes")[0], &[cause]);
        let row = texts(&scene, &format!("/?repository={}", repo.id), "tbody tr");
        assert_has(&row[0], &[cause]);
    }
    large.push("main", &[("CLAUDE.md", "Be brief.\n")]);
    scene.settle(&[Write::CheckRun]);
    assert_eq!(texts(&scene, &page_of(&large), "#notes"), [""; 0]);
}

fn the_figures_say_when_a_sweep_has_not_ended(backend: Backend) {
    let mut scene = impatient(backend);
    healthy(&scene, "acme/shop");
    let hold = scene.github.hold("GET", "/repos/acme/shop");
    scene.github.install("acme");
    scene.github.deliver_pending();
    hold.wait();
    assert_has(&texts(&scene, "/", "#sweep")[0], &["to go", ": 1"]);
    drop(hold);
    scene.settle(&[]);
    assert_eq!(texts(&scene, "/", "#sweep"), [""; 0]);
}

fn a_repository_that_was_never_read_says_why(backend: Backend) {
    let mut scene = impatient(backend);
    let with_config = |name, config| {
        let files = [("AGENTS.md", "Be brief.\n"), (".github/acs.yml", config)];
        scene.github.repo(name, &files)
    };
    let broken = with_config("acme/broken", "enforce: [\n");
    let off = with_config(
        "acme/off",
        "workflows: [knowledge]\nknowledge:\n  sources: [missing.json]\n",
    );
    let empty = scene.github.empty_repo("acme/empty");
    scene.github.repo("acme/bare", &[("logo.svg", "<svg/>")]);
    scene.sweep(&[]);
    off.push("main", &[("notes.txt", "more\n")]);
    let only_pulls = healthy(&scene, "acme/pulls");
    breaking_pull(&only_pulls);
    scene.settle(Write::ANY);
    let [unfetched, unknown] = ["acme/unfetched", "acme/unknown"].map(|name| healthy(&scene, name));
    break_fetches(&scene);
    (scene.github).fail_times("GET", "/repos/acme/unknown", Fault::Before(400), usize::MAX);
    unfetched.set_installed(true);
    unknown.set_installed(true);
    scene.settle_despite_failures(&[]);
    post(
        &scene,
        &Page::at(&scene, &page_of(&unfetched)).button("Dismiss"),
    );

    for (repo, cause) in [
        (&broken, "broken config"),
        (&off, "does not list context"),
        (&empty, "no commit"),
        (&only_pulls, "no sweep or push"),
        (&unfetched, "the git server answered 500"),
        (&unknown, "answered 400"),
    ] {
        let page = Page::at(&scene, &page_of(repo));
        assert_has(&page.texts(".banner")[0], &["Not read: ", cause]);
        assert_eq!(page.texts(".figure"), [""; 0]);
        let row = texts(&scene, &format!("/?repository={}", repo.id), "tbody tr");
        assert_has(&row[0], &["Not read", cause]);
    }
    // Another workflow's problem is not the cause.
    assert_has(
        &texts(&scene, &page_of(&off), ".banner")[1],
        &["pinned sources"],
    );
    assert_eq!(names(&scene, "/?show=bare"), ["acme/bare"]);
    assert_eq!(names(&scene, "/?show=unread").len(), 6);
    let rows: Value = get(&scene, "/export/repositories.json?q=unfetched")
        .json()
        .unwrap();
    assert_eq!(
        (&rows[0]["state"], &rows[0]["false_claims"]),
        (&json!("not read"), &Value::Null)
    );
}

fn the_pages_outlast_an_outage_of_the_database(backend: Backend) {
    let mut scene = impatient(backend);
    healthy(&scene, "acme/shop");
    scene.sweep(&[]);
    scene
        .server
        .execute("ALTER TABLE acs_repositories RENAME TO away");
    for path in ["/", "/trend", "/repositories/1", "/export/findings.csv"] {
        let answer = get(&scene, path);
        assert_eq!(answer.status(), 503, "{path}");
        assert_eq!(Page::of(answer).links("main"), ["/", "/queue"]);
    }
    scene
        .server
        .execute("ALTER TABLE away RENAME TO acs_repositories");
    assert_eq!(names(&scene, "/"), ["acme/shop"]);
}
