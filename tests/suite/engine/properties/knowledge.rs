//! Any two states of a page, in any of its forms, can be compared against any guide.

use acs::for_tests::workflows::knowledge::read_page;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::for_all;
use crate::support::repo::TestRepo;
use crate::support::site::Site;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "Größe", "名前は", "İ", "version ", "1.2", "v1.3", "2026-01-02", "https://a.test/v1.2/é", "max_wait", "--fast", "box run ", "$1", ":*",
    " (optional)", " (required)", "Added the ", "Optional fields: ", ", ", " and ", ". ", "。", ":", " ", " ", "\t", "\u{a0}", "…", " # ",
    "\n", "\n", "\n\n", "\r\n", "\n- ", "\n- `id`", "\n  - ", "\n# ", "\n## 1.2.0\n", "\n```\n", "\n```\n", "\n> ", "`", "`", "**", "[", "](é)", "\\",
    "\n| Name | Required |\n|---|---|\n| ", "\n| é | ", "|", "\"", "<!-- acs-follow -->", "<", "&",
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 1..80).prop_map(|pieces| pieces.concat())
}

fn data() -> impl Strategy<Value = Value> {
    const KEYS: &[&str] = &[
        "properties",
        "required",
        "enum",
        "type",
        "oneOf",
        "version",
        "é",
        "",
    ];
    let leaf = prop_oneof![
        select(PIECES).prop_map(Value::from),
        Just(Value::Null),
        Just(json!(1))
    ];
    leaf.prop_recursive(4, 40, 5, |inner| {
        let fields = prop::collection::vec((select(KEYS), inner.clone()), 0..5);
        prop_oneof![
            prop::collection::vec(inner, 0..5).prop_map(Value::from),
            fields.prop_map(Value::from_iter),
        ]
    })
}

/// Markdown, JSON or a feed.
fn page() -> impl Strategy<Value = String> {
    let feed = |(title, body): (String, String)| {
        format!(
            "<feed><entry><title><![CDATA[{title}]]></title><content><![CDATA[{body}]]></content></entry></feed>"
        )
    };
    prop_oneof![
        text(),
        data().prop_map(|value| format!("{value:#}")),
        (text(), text()).prop_map(feed),
    ]
}

#[test]
fn a_page_reads_the_same_with_any_line_ends_and_differs_from_itself_in_nothing() {
    for_all(
        300,
        (page(), select(&["/a", "/a.yaml"][..])),
        |(page, url)| {
            let page = page.replace('\r', "");
            let (passages, differences) = read_page(url, &page, &page);
            prop_assert_eq!(differences, 0);
            prop_assert!(
                passages
                    .iter()
                    .all(|it| !it.is_empty() && !it.contains('\n'))
            );
            let windows = page.replace('\n', "\r\n");
            prop_assert_eq!(read_page(url, &page, &windows), (passages, 0));
            Ok(())
        },
    );
}

#[test]
fn any_two_pages_can_be_compared() {
    for_all(300, (page(), page(), page()), |(same, old, new)| {
        let [old, new] = [old, new].map(|own| format!("{same}{own}"));
        let ((before, _), (after, differences)) =
            (read_page("/a", &old, &old), read_page("/a", &old, &new));
        let has = |all: &[String], one: &String| {
            all.iter()
                .any(|it| it.replace('`', "") == one.replace('`', ""))
        };
        let is_lost = before.iter().any(|it| !has(&after, it));
        // The entries that fall off a list of releases are no change.
        prop_assert!(differences > 0 || !is_lost || old.contains("1.2"));
        Ok(())
    });
}

#[test]
fn each_listed_line_is_in_its_file_and_a_second_run_changes_nothing() {
    let site = Site::start();
    for_all(10, (text(), text(), text()), |(same, old, new)| {
        let guide = format!("{old}{same}");
        let repo = TestRepo::with(&[("guide.md", &guide)]);
        let check = |own: &str| {
            site.page("/a", &format!("Start\n{same}{own}"));
            let run = repo.acs(&["knowledge", "--force", "--format", "json"]);
            assert!(run.code < 2, "{run:#?}");
            run.json()["sources"][0]["lines"].take()
        };
        repo.acs(&["knowledge", "add", &site.url("/a"), "--affects", "guide.md"]);
        check(&old);
        let lines = check(&new);
        let edited = repo.read("guide.md");
        for line in lines.as_array().unwrap() {
            let number = line["line"].as_u64().unwrap();
            prop_assert!((1..=edited.lines().count() as u64).contains(&number));
        }
        check(&new);
        prop_assert_eq!(repo.read("guide.md"), edited);
        Ok(())
    });
}
