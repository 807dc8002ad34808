//! A repository's text stays text, secrets stay secret, and fetches stay bounded.

use std::fs;
use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::*;
use crate::support::driver::{Backend, check_on};
use crate::support::github::{Fault, PRIVATE_KEY, WEBHOOK_SECRET};

crate::on_both_databases!(
    a_repositorys_text_stays_text,
    a_copied_marker_is_not_our_comment,
    secrets_reach_no_log_and_no_file,
    a_fetch_past_the_cap_gets_a_neutral_check,
    a_damaged_clone_is_fetched_again,
);

/// Everything that GitHub would act on: HTML, and text outside code.
fn live_text(markdown: &str) -> String {
    let mut in_code = false;
    let mut live = String::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(text) if !in_code => live += &text.replace('<', "&lt;"),
            Event::Html(html) | Event::InlineHtml(html) => live += &html,
            _ => {}
        }
    }
    live
}

fn a_repositorys_text_stays_text(backend: Backend) {
    let mut scene = Scene::new(backend);
    let repo = healthy(&scene, "acme/shop");
    let name = "src/a @everyone #12 | `x` <img src=y> <!-- agent-context-sync:comment.py";
    repo.push_changes("rename", &[Change::Rename("src/invoice.py", name)]);
    let pull = repo.open_pull("rename");
    repo.comment(pull, "/acs dry-run");
    repo.comment(pull, "/acs @everyone");
    scene.settle(Write::ANY);
    let summary = text(&check_on(&repo, &repo.head("rename"))["output"]["summary"]).to_owned();
    assert_has(&summary, &["everyone"]);
    let comments = repo.bot_comments(pull);
    assert_eq!(comments.len(), 3);
    let bodies = comments
        .iter()
        .map(|comment| comment.split_once('\n').unwrap().1);
    for body in bodies.chain([&*summary]) {
        let live = live_text(body);
        for active in ["@everyone", "#12", "<img", "<!--"] {
            assert!(!live.contains(active), "{active} is live in:\n{body}");
        }
    }
}

fn a_copied_marker_is_not_our_comment(backend: Backend) {
    let mut scene = Scene::new(backend);
    let repo = healthy(&scene, "acme/shop");
    let first = breaking_pull(&repo);
    scene.settle(CHECK_AND_COMMENT);
    repo.push_changes("tax", RENAME_TAX);
    let second = repo.open_pull("tax");
    repo.by("visitor")
        .comment(second, &only_comment(&repo, first));
    scene.settle(CHECK_AND_COMMENT);
    assert_has(&only_comment(&repo, second), &["src/vat.py"]);
}

fn visit(folder: &Path, each: &mut dyn FnMut(&Path)) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            visit(&path, each)
        } else {
            each(&path)
        }
    }
}

fn secrets_reach_no_log_and_no_file(backend: Backend) {
    let mut scene = Scene::with(backend, &[("ACS_LOG_LEVEL", "trace")]);
    let repo = drifted(&scene, "acme/shop");
    scene.github.fail("GET", "/info/refs", Fault::Before(401));
    scene.github.fail("POST", "/git/trees", Fault::Before(500));
    scene.sweep(REFRESH);
    let mut secrets = scene.github.tokens();
    secrets.extend([WEBHOOK_SECRET, PRIVATE_KEY.lines().nth(3).unwrap()].map(str::to_owned));
    let mut written = scene.server.log();
    assert!(
        written
            .lines()
            .all(|line| serde_json::from_str::<Value>(line).is_ok()),
        "{written}"
    );
    visit(&scene.server.data_dir(), &mut |file| {
        written += &String::from_utf8_lossy(&fs::read(file).unwrap())
    });
    assert!(!secrets.iter().any(|secret| written.contains(secret)));

    for sent in scene
        .github
        .requests()
        .iter()
        .filter(|sent| sent.path.ends_with("/access_tokens"))
    {
        let reads_only = sent.body["permissions"]
            .as_object()
            .is_some_and(|all| all.values().all(|level| level == "read"));
        assert!(
            reads_only || sent.body["repository_ids"] == serde_json::json!([repo.id]),
            "{sent:?}"
        );
    }
}

fn a_fetch_past_the_cap_gets_a_neutral_check(backend: Backend) {
    let mut scene = Scene::with(backend, &[("ACS_FETCH_MEGABYTES", "1")]);
    let repo = healthy(&scene, "acme/shop");
    let mut noise = vec![0; 2 << 20];
    getrandom::fill(&mut noise).unwrap();
    let commit = repo.push("main", &[("noise.txt", &hex::encode(noise))]);
    scene.settle_despite_failures(CHECK);
    let check = check_on(&repo, &commit);
    assert_eq!(check["conclusion"], "neutral");
    assert_has(
        text(&check["output"]["summary"]),
        &["larger than the limit"],
    );
}

fn a_damaged_clone_is_fetched_again(backend: Backend) {
    let mut scene = Scene::new(backend);
    let repo = healthy(&scene, "acme/shop");
    scene.sweep(&[]);
    visit(&scene.server.data_dir().join("clones"), &mut |file| {
        if file
            .extension()
            .is_some_and(|extension| extension == "pack")
        {
            fs::remove_file(file).unwrap();
            fs::write(file, "damaged").unwrap();
        }
    });
    breaking_pull(&repo);
    scene.settle(CHECK_AND_COMMENT);
    assert_eq!(
        check_on(&repo, &repo.head("rename"))["conclusion"],
        "failure"
    );
}
