//! Due dates, signals, failures and the files that record them.

use super::*;
use crate::support::site::Reply;

fn states(run: &Run) -> Vec<String> {
    let state = |source: &Value| source["state"].as_str().unwrap().to_owned();
    run.json()["sources"]
        .as_array()
        .unwrap()
        .iter()
        .map(state)
        .collect()
}

fn dated(date: &str, text: &str) -> Reply {
    Reply::of(
        "text/html",
        &format!("<meta name=updated_at content='{date}T08:00:00Z'><main>{text}</main>"),
    )
}

#[test]
fn a_source_is_due_once_its_check_is_older_than_the_interval() {
    let pinned = Pinned::seen("<p>Text</p>", "Guide\n");
    let on = |day, args: &[&str]| {
        states(&knowledge_on(
            &pinned.repo,
            day,
            &[args, &["--format", "json"]].concat(),
        ))
    };
    assert_eq!(on("2026-03-15", &[]), ["not-due"]);
    assert_eq!(on("2026-03-16", &["due"]), ["due"]);
    assert_eq!(pinned.site.requests().len(), 1);
    pinned.assert_untouched();
    assert_eq!(on("2026-03-16", &[]), ["unchanged"]);
    assert_eq!(on("2026-03-16", &[]), ["not-due"]);
    assert_eq!(on("2026-03-17", &["--force"]), ["unchanged"]);
    assert_eq!(pinned.stored()["last_checked"], "2026-03-17");
    assert!(!pinned.repo.path().join("CHANGELOG.md").exists());
}

#[test]
fn the_sources_file_keeps_its_layout() {
    let site = Site::start();
    site.set("/a", dated("2026-02-03", "<p>Text</p>"));
    let file = |top: &str, checked: &str, rest: &str| {
        let url = site.url("/a");
        format!(
            "\u{feff}{{\r\n\t\"_readme\" : \"caf\\u00e9 — ok\",\r\n\t\"sources\": [\r\n\t\t{{ \"last_checked\":{checked}, \"id\": \"a\", \"url\": \"{url}\", \"change_signal\": \"learn-date\"{rest} }}\r\n\t]{top}\r\n}}"
        )
    };
    let repo = TestRepo::with(&[("plugins/one/references/sources.json", &file("", "null", ""))]);
    assert_eq!(knowledge_on(&repo, "2026-03-01", &[]).code, 0);
    assert_eq!(
        repo.read("plugins/one/references/sources.json"),
        file(
            ",\r\n\t\"last_full_check\": \"2026-03-01\"",
            "\"2026-03-01\"",
            ", \"last_known_updated\": \"2026-02-03\""
        )
    );
}

#[test]
fn navigation_and_markup_are_no_change() {
    let pinned = Pinned::seen("<h1>Manifest</h1><p>Set the <b>name</b>.</p>", "Guide\n");
    let page = "<nav>New menu</nav><script>build=2</script><main><h1 id=x>Manifest</h1>\n<div>Set the <code>name</code>.</div></main>";
    pinned.site.set("/manifest", Reply::of("text/html", page));
    assert_eq!(pinned.check(&[])["state"], "unchanged");
}

#[test]
fn a_learn_date_decides_whether_the_page_changed() {
    let site = Site::start();
    let mut entry = source("a", &site.url("/a"));
    entry["change_signal"] = json!("learn-date");
    entry["last_known_updated"] = json!("2026-01-05");
    let guide = "Docs of 2026-01-05. <!-- acs-follow a -->\n\nOur launch: 2026-01-05.\n";
    let repo = TestRepo::with(&[(SOURCES, &sources_file(&[entry])), (GUIDE, guide)]);
    let pinned = Pinned { site, repo };
    pinned.site.set("/a", dated("2026-01-05", "<p>One</p>"));
    assert_eq!(pinned.check(&[])["state"], "unchanged");
    pinned.site.set("/a", dated("2026-02-06", "<p>One</p>"));
    assert_eq!(kinds(&pinned.check(&[])), ["low date"]);
    assert_eq!(
        pinned.guide(),
        "Docs of 2026-02-06. <!-- acs-follow a -->\n\nOur launch: 2026-01-05.\n"
    );
    assert_eq!(pinned.stored()["last_known_updated"], "2026-02-06");

    pinned.site.set("/a", dated("2026-02-06", "<p>Two</p>"));
    assert_eq!(pinned.check(&[])["state"], "unchanged");
    pinned.site.set("/a", dated("2026-02-07", "<p>Two</p>"));
    assert_has(pinned.check(&[])["diff"].as_str().unwrap(), &["-One\n+Two"]);
    pinned.site.page("/a", "<p>No date</p>");
    assert_eq!(pinned.check(&[])["state"], "failed");
}

#[test]
fn a_change_without_an_earlier_sighting_needs_review() {
    let pinned = Pinned::seen("<p>Version 1.1</p>", "Version 1.1\n");
    pinned.repo.commit_removal("references/sightings");
    pinned.site.page("/manifest", "<p>Version 1.2</p>");
    assert_eq!(kinds(&pinned.check(&[])), ["high unclear"]);
    assert_eq!(pinned.check(&["--approve", "manifest"])["pending"], false);
    assert_eq!(pinned.check(&[])["state"], "unchanged");
}

#[test]
fn a_failed_page_leaves_the_state_as_it_was() {
    let pinned = Pinned::seen("<p>Text</p>", "Guide\n");
    for (reply, cause) in [
        (Reply::status(503), "status 503"),
        (Reply::of("text/html", "<main></main>"), "empty"),
        (
            Reply::of("text/html", "<form>Hello <input type=password></form>"),
            "sign-in",
        ),
        (Reply::redirect(302, "/signin"), "sign-in"),
    ] {
        pinned.site.set("/manifest", reply);
        let run = pinned.run(&[]);
        assert_eq!(run.code, 1);
        assert_has(&run.stdout, &["failed", cause, "as it was"]);
        pinned.assert_untouched();
    }
}

#[test]
fn one_failure_stops_no_other_source_and_is_no_full_check() {
    let site = Site::start();
    site.page("/b", "<p>Text <a href=/unpinned>more</a></p>");
    let sources = [source("a", &site.url("/a")), source("b", &site.url("/b"))];
    let repo = TestRepo::with(&[(SOURCES, &sources_file(&sources))]);
    let run = knowledge_on(&repo, "2026-03-01", &["--format", "json"]);
    assert_eq!(states(&run), ["failed", "first-seen"]);
    assert_has(
        &run.stdout,
        &["references/guide.md, which is not in the tree"],
    );
    assert_has(&repo.read(SOURCES), &["\"last_full_check\": null"]);
    assert_eq!(site.requests().len(), 2);
}

#[test]
fn a_dry_run_reports_and_writes_nothing() {
    let pinned = Pinned::followed("<p>Version 1.1</p>", "Version 1.1\n");
    pinned.site.page("/manifest", "<p>Version 1.2</p>");
    assert_has(
        &pinned.run(&["--dry-run"]).stdout,
        &["would be applied", "1.1 -> 1.2"],
    );
    pinned.assert_untouched();
}

#[test]
fn affects_cannot_leave_the_repository() {
    let site = Site::start();
    for entry in ["../outside.md", "/outside.md", "link.md", ".git/config"] {
        let mut pinned = source("a", &site.url("/a"));
        pinned["affects"] = json!([entry]);
        let repo = TestRepo::with(&[(SOURCES, &sources_file(&[pinned]))]);
        std::os::unix::fs::symlink("../outside.md", repo.path().join("link.md")).unwrap();
        let run = knowledge_on(&repo, "2026-03-01", &[]);
        assert_has(&run.stdout, &[entry, "outside the repository"]);
    }
    assert!(site.requests().is_empty());
}

#[test]
fn log_entries_go_where_each_log_wants_them() {
    let pinned = Pinned::followed("<h2>Hooks</h2><p>Version 1.1</p>", "Version 1.1\n");
    let preamble = "# Changelog\n\n```text\n## 2000-01-01\n```\n\n";
    let lessons = "# Lessons learned\n\n## Entries\n\n- 2026-01-01 — [cli] a → b.\n";
    pinned.repo.commit_files(&[
        (
            "CHANGELOG.md",
            &format!("{preamble}## 2026-01-01\n- Start.\n"),
        ),
        (".github/plugin/plugin.json", "{}"),
        ("references/lessons.md", &format!("{lessons}\n## Other\n")),
    ]);
    pinned
        .site
        .page("/manifest", "<h2>Events</h2><p>Version 1.2</p>");
    pinned.run(&[]);
    pinned.run(&[]);
    pinned.run(&["--approve", "manifest"]);
    let cited = format!("(source: {})", pinned.site.url("/manifest"));
    let renamed = "the section \"Hooks\" is now \"Events\"";
    assert_eq!(
        pinned.repo.read("CHANGELOG.md"),
        format!(
            "{preamble}## 2026-03-02\n\
             - [manifest] version 1.1 is now 1.2 -> edited references/guide.md. {cited} [auto]\n\
             - [manifest] {renamed} -> proposed, with nothing edited. {cited} [review]\n\
             - [manifest] {renamed} -> approved, with nothing edited. {cited} [review]\n\n\
             ## 2026-01-01\n- Start.\n"
        )
    );
    assert_eq!(
        pinned.repo.read("references/lessons.md"),
        format!(
            "{lessons}- 2026-03-02 — [cli] in manifest, {renamed} → look for it under the new name.\n\n## Other\n"
        )
    );
}

#[test]
fn outside_a_plugin_the_log_of_releases_is_left_alone() {
    const RELEASES: &str = "# Changelog\n\n## 2.0.0\n\n- A release.\n";
    const OURS: &str = "# Changelog\n\n## 2026-01-01\n- [a] b -> c. (source: d) [auto]\n";
    for (files, log) in [
        (
            &[("CHANGELOG.md", RELEASES)][..],
            "references/sightings/CHANGELOG.md",
        ),
        (
            &[
                ("CHANGELOG.md", RELEASES),
                (".github/acs.yml", "knowledge:\n  changelog: docs/pins.md\n"),
            ],
            "docs/pins.md",
        ),
        (&[("CHANGELOG.md", OURS)], "CHANGELOG.md"),
    ] {
        let pinned = Pinned::seen("<p>Version 1.1</p>", "Guide\n");
        pinned.repo.commit_files(files);
        pinned.site.page("/manifest", "<p>Version 1.2</p>");
        pinned.run(&[]);
        assert_has(&pinned.repo.read(log), &["version 1.1 is now 1.2"]);
        assert_eq!(
            pinned.repo.read("CHANGELOG.md") == RELEASES,
            log != "CHANGELOG.md"
        );
    }
    let repo = TestRepo::with(&[(".github/acs.yml", "knowledge:\n  changelog: ../log.md\n")]);
    assert_has(
        &repo.acs(&["knowledge"]).stderr,
        &["must be a file in the repository"],
    );
}

#[test]
fn two_sources_that_ask_for_one_edit_make_it_once() {
    let site = Site::start();
    let sources = [source("a", &site.url("/a")), source("b", &site.url("/a"))];
    let repo = TestRepo::with(&[
        (SOURCES, &sources_file(&sources)),
        (GUIDE, "Version 1.1 <!-- acs-follow -->\n"),
    ]);
    for version in ["1.1", "1.2"] {
        site.page("/a", &format!("<p>Version {version}</p>"));
        assert_eq!(knowledge_on(&repo, "2026-03-01", &["--force"]).code, 0);
    }
    assert_eq!(repo.read(GUIDE), "Version 1.2 <!-- acs-follow -->\n");
}

#[test]
fn mistakes_name_their_place() {
    let twice = sources_file(&[source("a", "x"), source("a", "y")]);
    for (content, cause) in [
        ("{\n\"sources\": [", "line 2"),
        (&twice, "two sources have the id `a`"),
        (
            &twice.replacen("null", "\"01/03/2026\"", 1),
            "line 4: a date must be YYYY-MM-DD",
        ),
        (
            &sources_file(&[source("../a", "x")]),
            "the id `../a` must be",
        ),
        (
            &twice.replace("content-hash", "etag"),
            "unknown variant `etag`",
        ),
        (
            &twice.replace("\"version\": 1", "\"version\": 2"),
            "line 2: this is version 2",
        ),
    ] {
        let run = TestRepo::with(&[(SOURCES, content)]).acs(&["knowledge"]);
        assert_eq!(run.code, 2);
        assert_has(&run.stderr, &[SOURCES, cause]);
    }
    let foreign = TestRepo::with(&[(SOURCES, "[\"a bibliography\"]")]);
    assert_has(
        &foreign.acs(&["knowledge"]).stdout,
        &["No source is pinned"],
    );
    assert_has(
        &foreign.acs(&["knowledge", "--approve", "x"]).stderr,
        &["no pinned source has the id `x`"],
    );
}

#[test]
fn a_check_date_may_have_a_time() {
    let mut entry = source("manifest", "http://127.0.0.1/manifest");
    entry["last_checked"] = json!("2026-03-01T09:30:00Z");
    let repo = TestRepo::with(&[(SOURCES, &sources_file(&[entry])), (GUIDE, "")]);
    for (day, state) in [("2026-03-15", "not-due"), ("2026-03-16", "due")] {
        let run = knowledge_on(&repo, day, &["due", "--format", "json"]);
        assert_eq!(states(&run), [state]);
    }
}
