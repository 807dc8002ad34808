//! Changelogs, feeds, schemas, and pages in other character sets.

use super::*;
use crate::support::site::Reply;

/// Serves `old` and then `new`, and gives the report of the change.
fn step(path: &str, kind: &str, [old, new]: [&str; 2], guide: &str) -> (Pinned, Value) {
    let site = Site::start();
    site.set(path, Reply::of(kind, old));
    let sources = sources_file(&[source("manifest", &site.url(path))]);
    let repo = TestRepo::with(&[(SOURCES, &sources), (GUIDE, guide)]);
    let pinned = Pinned { site, repo };
    pinned.run(&[]);
    pinned.site.set(path, Reply::of(kind, new));
    let source = pinned.check(&[]);
    (pinned, source)
}

const RELEASES: &str = "Postbox 2.4.1 <!-- acs-follow -->\n\nWe are on Postbox 2.4.\n\nPass `--fast`.\n\n\
    The latest is 2.0.0.\n\nPass `--slow`, as with 1.9.0.\n";

#[test]
fn a_changelog_or_a_feed_gives_its_newest_final_release() {
    let all = [
        ("3.0.0-rc.1", "A trial"),
        ("2.5.0", "Removed --fast"),
        ("2.4.1", "A fix"),
        ("2.4.0", "More"),
        ("1.9.0", "Added --slow"),
    ];
    let log = |entries: &[(&str, &str)]| {
        let entry =
            |(version, note): &(&str, &str)| format!("## [{version}] - 2026-01-01\n\n- {note}\n\n");
        format!(
            "# Changelog\n\n{}",
            entries.iter().map(entry).collect::<String>()
        )
    };
    let feed = |entries: &[(&str, &str)]| {
        let entry = |(version, note): &(&str, &str)| {
            format!(
                "<entry><title>Postbox v{version}</title><content>&lt;p>{note}&lt;/p></content></entry>"
            )
        };
        format!(
            "<feed>{}</feed>",
            entries.iter().map(entry).collect::<String>()
        )
    };
    for (kind, pages) in [
        ("text/markdown", [log(&all[2..]), log(&all)]),
        ("application/atom+xml", [feed(&all[2..]), feed(&all[..4])]),
    ] {
        let (pinned, source) = step("/releases", kind, [&pages[0], &pages[1]], RELEASES);
        assert_eq!(
            kinds(&source),
            ["low version", "high unclear"],
            "{source:#}"
        );
        assert_eq!(pinned.guide(), RELEASES.replace("2.4.1", "2.5.0"));
        assert_eq!(numbers(&source), [3, 5, 7], "{source:#}");
    }
}

#[test]
fn the_number_of_a_section_is_no_release() {
    let old = "## 2.3 Names\n\n## 2.4 Icons\n";
    let guide = "Manifest 2.4 <!-- acs-follow -->\n";
    let (pinned, _) = step(
        "/a",
        "text/markdown",
        [old, &format!("{old}\n## 2.5 Tints\n")],
        guide,
    );
    assert_eq!(pinned.guide(), guide);
    let renumbered = "## 2.3 Names\n\n## 2.5 Icons\n";
    assert_eq!(
        step("/a", "text/markdown", [old, renumbered], guide)
            .0
            .guide(),
        guide
    );
}

#[test]
fn a_schema_is_read_by_its_objects_whatever_its_layout() {
    let old = json!({"properties": {
        "id": {"type": "string"}, "name": {"maxLength": 100}, "icon": {},
        "author": {"properties": {"name": {}, "email": {}}},
    }});
    let mut new = old.clone();
    new["properties"]["tags"] = json!({"type": "array"});
    new["properties"]["name"]["maxLength"] = json!(64);
    new["properties"]["author"]["required"] = json!(["email"]);
    let guide = "- `id`\n- `name`: at most 100 characters\n- `icon`\n- `author`\n";
    for path in ["/schema.json", "/schema.yaml"] {
        let pages = [old.to_string(), format!("{new:#}")];
        let (pinned, source) = step(path, "application/json", [&pages[0], &pages[1]], guide);
        assert_eq!(
            pinned.guide(),
            format!("{guide}- `tags` (array, optional)\n")
        );
        assert_has(
            &source.to_string(),
            &["under \\\"author\\\", the field `email` is now required"],
        );
        assert_eq!(numbers(&source), [2], "{source:#}");
    }
    let yaml = "limits:\n  name: 100\n";
    let (_, source) = step(
        "/a.yml",
        "text/yaml",
        [yaml, "# Ours.\nlimits: {name: 100}\n"],
        guide,
    );
    assert_eq!(kinds(&source), ["low unclear"]);
}

#[test]
fn a_page_is_read_in_the_character_set_that_it_declares() {
    let pinned = Pinned::seen("<p>Привет</p>", "");
    let body = b"<p>\xcf\xf0\xe8\xe2\xe5\xf2</p>";
    for (kind, start) in [
        ("text/html; charset=windows-1251", "<meta charset=utf-8>"),
        ("text/html", "<meta charset='Windows-1251'>"),
        (
            "text/html",
            "<meta http-equiv=Content-Type content='text/html; charset=cp1251'>",
        ),
    ] {
        let page = [start.as_bytes(), body].concat();
        pinned.site.set(
            "/manifest",
            Reply::Whole(200, format!("Content-Type: {kind}"), page),
        );
        assert_eq!(pinned.check(&[])["state"], "unchanged", "{kind} {start}");
    }
}

#[test]
fn no_text_on_either_side_stops_a_check() {
    let long = "é-1.5 `a-b ".repeat(1_000);
    let odd = [
        "---\n|\n| é | |\n|é\n- \n#\n```\né: 1.5é, `é`/é|é",
        "## v99999999999999999999.99999999999999999999\n\nLatest version 99999999999999999999.99999999999999999999",
        "{\"properties\": {\"\": [], \"é\": {\"required\": 1}}, \"required\": [[]]}",
        "<feed><entry/><entry><title>é1.5-é</title><content>&lt;</content></entry></feed>",
        "- a: 1.5\r\n- b (required)\r\n  - `c`。1.5。İ\r\n\r\nKeys: `a`, `b`, İ.",
        &long,
    ];
    let guide = odd.join("\n\n");
    for (index, old) in odd.iter().enumerate() {
        for new in [
            odd[(index + 1) % odd.len()],
            &old.replace("1.5", "1.6").replace(".9", ".8"),
        ] {
            let (_, source) = step("/a", "text/plain", [old, new], &guide);
            assert_eq!(source["state"] == "changed", *old != new, "{source:#}");
        }
    }
}

#[test]
fn a_release_waits_only_for_its_notes_and_says_so() {
    let log = |entry: &str, link: &str| {
        format!(
            "# Log\n\n{entry}## [1.1.0]\n\n- More\n\n## [1.0.0]\n\n- First\n\n{link}\
             [1.1.0]: https://a.test/compare/v1.0.0...v1.1.0\n[1.0.0]: https://a.test/v1.0.0\n"
        )
    };
    let link = "[1.2.0]: https://a.test/compare/v1.1.0...v1.2.0\n";
    let after = |entry: &str| {
        step(
            "/log",
            "text/markdown",
            [&log("", ""), &log(entry, link)],
            "",
        )
        .1
    };
    assert_eq!(kinds(&after("## [1.2.0]\n\n")), ["low version"]);
    let source = after("## [1.2.0]\n\n### Fixed\n\n- Uploads work\n\n");
    assert_eq!(kinds(&source), ["low version", "high unclear"]);
    assert_has(
        source["changes"][1]["summary"].as_str().unwrap(),
        &["a new release has notes"],
    );
}
