//! From a finding to its fix.

use super::visitor::{Page, get, scene, texts};
use crate::app::{RENAME_INVOICE, RENAME_TAX, assert_has, healthy, open_refresh};
use crate::support::driver::{Backend, Scene};
use crate::support::github::{Change, Repo, Write};

crate::on_both_databases!(
    a_finding_links_to_its_line_its_commit_and_its_pull_requests,
    the_command_on_the_page_finishes_a_claim_without_an_edit,
    many_findings_come_in_pages,
);

fn page(scene: &Scene, repo: &Repo) -> Page {
    Page::at(scene, &format!("/repositories/{}", repo.id))
}

fn a_finding_links_to_its_line_its_commit_and_its_pull_requests(backend: Backend) {
    let mut scene = scene(backend, &[]);
    let repo = healthy(&scene, "acme/shop");
    let site = format!("{}/acme/shop", scene.github.url());
    let (change, merge) = repo.quietly(|| {
        repo.push_changes("rename", RENAME_INVOICE);
        let change = repo.open_pull("rename");
        (change, repo.merge(change))
    });
    scene.sweep(Write::ANY);
    let (refresh, _) = open_refresh(&repo);
    let later = repo.push_changes("main", RENAME_TAX);
    scene.settle(Write::ANY);

    let shown = page(&scene, &repo);
    assert_eq!(
        shown.links("#page tbody tr:first-child"),
        [
            format!("{site}/blob/{later}/CLAUDE.md?plain=1#L7"),
            format!("{site}/commit/{merge}"),
            format!("{site}/pull/{change}"),
            format!("{site}/pull/{refresh}"),
        ]
    );
    let date = repo.commit(&merge)["commit"]["committer"]["date"].clone();
    let since = format!("since {}", &date.as_str().unwrap()[..10]);
    assert_eq!(shown.texts("#page td:nth-child(2) small")[0], since);
    // The open pull request lacks the newer claim's edit.
    let steps = shown.texts("#page td:nth-child(4)");
    assert_has(&steps[0], &["src/bill.py", &format!("Merge #{refresh}")]);
    assert_has(
        &steps[1],
        &[
            "src/vat.py",
            "No pull request has the edit yet",
            "/acs sync",
        ],
    );

    let rows: serde_json::Value = get(&scene, "/export/findings.json").json().unwrap();
    assert_eq!(rows[0]["proving_pull_request"], change);
    assert_has(&shown.texts("#legend")[0], &["Wrong", "Stale"]);
    assert!(shown.texts(".figure span").contains(&"Context file".into()));

    repo.close(refresh);
    scene.settle(&[]);
    let steps = page(&scene, &repo).texts("#page td:nth-child(4)");
    assert_has(&steps[0], &[&format!("#{refresh}, which is closed")]);

    // The refusal is read back from GitHub.
    scene
        .server
        .execute("DELETE FROM acs_repositories; DELETE FROM acs_values");
    scene.sweep(Write::ANY);
    let steps = page(&scene, &repo).texts("#page td:nth-child(4)");
    assert_has(&steps[0], &["was closed. Reopen it"]);
    assert_has(&steps[1], &[&format!("Merge #{}", open_refresh(&repo).0)]);
}

fn the_command_on_the_page_finishes_a_claim_without_an_edit(backend: Backend) {
    let mut scene = scene(backend, &[]);
    let text = "# Guide\n\nAlways follow [the plan](docs/plan.md).\n";
    let files = [
        ("my docs/#1/AGENTS.md", text),
        ("my docs/#1/docs/log.md", "Log\n"),
    ];
    let repo = scene.github.repo("acme/shop", &files);
    scene.sweep(Write::ANY);
    let issue = repo.bot_issues()[0]["number"].as_u64().unwrap();
    let (shown, site) = (
        page(&scene, &repo),
        format!("{}/acme/shop", scene.github.url()),
    );
    let line = format!(
        "{site}/blob/{}/my%20docs/%231/AGENTS.md?plain=1#L3",
        repo.head("main")
    );
    assert_eq!(shown.links("#page td:first-child"), [line]);
    assert_eq!(
        shown.links("#page td:nth-child(4)"),
        [format!("{site}/issues/{issue}")]
    );
    assert_has(&shown.texts("#page td:nth-child(2)")[0], &["or earlier"]);

    let commands = shown.texts(".offers code");
    let command = commands
        .iter()
        .find(|it| it.ends_with("--with TEXT"))
        .unwrap();
    repo.comment(issue, &command.replace("TEXT", "docs/log.md"));
    scene.settle(Write::ANY);
    let (refresh, _) = open_refresh(&repo);
    let steps = page(&scene, &repo).texts("#page td:nth-child(4)");
    assert_has(&steps[0], &[&format!("Merge #{refresh}")]);
    repo.merge(refresh);
    scene.settle(Write::ANY);
    assert_eq!(texts(&scene, "/", "td:nth-child(2)"), ["none"]);
}

fn many_findings_come_in_pages(backend: Backend) {
    let mut scene = scene(backend, &[]);
    let claims: Vec<String> = (0..530).map(|n| format!("docs/part_{n}.md")).collect();
    let lines = claims
        .iter()
        .map(|claim| format!("- Read [this]({claim}).\n"));
    let repo = scene
        .github
        .repo("acme/large", &[("docs/index.md", "Index\n")]);
    repo.push_changes(
        "main",
        &[Change::Write("AGENTS.md", &lines.collect::<String>())],
    );
    scene.settle(Write::ANY);

    let (mut next, mut listed) = (Some(format!("/repositories/{}", repo.id)), Vec::new());
    while let Some(address) = next {
        let page = Page::at(&scene, &address);
        let shown = page.texts("#page td:nth-child(3) code");
        assert!(shown.len() <= 100);
        listed.extend(shown);
        let labels = page.texts("#page .toolbar a").into_iter();
        let mut links = labels.zip(page.links("#page .toolbar"));
        next = links
            .find(|(label, _)| label == "Next")
            .map(|(_, link)| link);
    }
    assert_eq!(listed, claims);
    let export = get(&scene, "/export/findings.csv").text().unwrap();
    assert_eq!(export.lines().count(), 1 + claims.len());
}
