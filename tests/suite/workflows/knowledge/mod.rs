//! `acs knowledge`, and the fetcher beneath it.

pub mod app;
mod binding;
mod bonds;
mod consumer;
mod fetching;
mod gaps;
mod lines;
mod nearest;
mod pinning;
mod reasons;
mod reversals;
mod risks;
mod shapes;
mod state;
mod subcommands;

use serde_json::{Value, json};

use crate::support::repo::{Run, TestRepo};
use crate::support::site::Site;

const SOURCES: &str = "references/sources.json";
const GUIDE: &str = "references/guide.md";

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// Noon of that day, for `SOURCE_DATE_EPOCH`.
fn epoch(day: &str) -> String {
    let time: jiff::Timestamp = format!("{day}T12:00:00Z").parse().unwrap();
    time.as_second().to_string()
}

fn source(id: &str, url: &str) -> Value {
    json!({
        "id": id, "surface": "cli", "url": url, "change_signal": "content-hash",
        "last_checked": null, "last_known_updated": null, "hash": null, "affects": [GUIDE],
    })
}

fn sources_file(sources: &[Value]) -> String {
    let file = json!({"version": 1, "check_interval_days": 14, "last_full_check": null, "sources": sources});
    format!("{file:#}\n")
}

fn knowledge_on(repo: &TestRepo, day: &str, args: &[&str]) -> Run {
    let mut command = repo.command(&[&["knowledge"], args].concat());
    command.env("SOURCE_DATE_EPOCH", epoch(day));
    command.output().unwrap().into()
}

/// A repository that pins one page, `manifest`, and has seen it once.
struct Pinned {
    site: Site,
    repo: TestRepo,
}

impl Pinned {
    fn seen(page: &str, guide: &str) -> Self {
        Self::seen_at("/manifest", page, guide, json!({}))
    }

    /// The same with a guide that is marked to follow the page.
    fn followed(page: &str, guide: &str) -> Self {
        Self::seen_at("/manifest", page, guide, json!({"follows": [GUIDE]}))
    }

    /// `URL` in the guide stands for the page's address, and `keys` replace those of the source.
    fn seen_at(path: &str, page: &str, guide: &str, keys: Value) -> Self {
        let site = Site::start();
        site.page(path, page);
        let mut entry = source("manifest", &site.url(path));
        entry
            .as_object_mut()
            .unwrap()
            .extend(keys.as_object().unwrap().clone());
        let guide = guide.replace("URL", &site.url(path));
        let repo = TestRepo::with(&[(SOURCES, &sources_file(&[entry])), (GUIDE, &guide)]);
        let first = knowledge_on(&repo, "2026-03-01", &["--format", "json"]);
        assert_eq!(
            first.json()["sources"][0]["state"],
            "first-seen",
            "{first:#?}"
        );
        repo.commit("First sighting");
        Self { site, repo }
    }

    fn run(&self, args: &[&str]) -> Run {
        knowledge_on(&self.repo, "2026-03-02", &[&["--force"], args].concat())
    }

    /// The source's part of the JSON report.
    fn check(&self, args: &[&str]) -> Value {
        self.run(&[&["--format", "json"], args].concat()).json()["sources"][0].take()
    }

    /// Runs a subcommand, which fetches nothing.
    fn say(&self, args: &[&str]) -> Run {
        knowledge_on(&self.repo, "2026-03-02", args)
    }

    /// The numbers of the lines that are listed now.
    fn listed(&self) -> Vec<u64> {
        numbers(&self.say(&["due", "--format", "json"]).json()["sources"][0])
    }

    fn stored(&self) -> Value {
        serde_json::from_str::<Value>(&self.repo.read(SOURCES)).unwrap()["sources"][0].take()
    }

    fn guide(&self) -> String {
        self.repo.read(GUIDE)
    }

    fn assert_untouched(&self) {
        assert_eq!(self.repo.git(&["status", "--porcelain"]), "");
    }
}

/// The lines whose reason has these words.
fn listed_with(source: &Value, words: &str) -> Vec<u64> {
    let lines = source["lines"].as_array().unwrap().iter();
    let lines = lines.filter(|it| it["reason"].as_str().unwrap().contains(words));
    lines.map(|it| it["line"].as_u64().unwrap()).collect()
}

/// Each change as `risk kind`.
fn kinds(source: &Value) -> Vec<String> {
    let name = |change: &Value| format!("{} {}", change["risk"], change["kind"]).replace('"', "");
    source["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(name)
        .collect()
}

/// The numbers of a source's listed lines, in order.
fn numbers(source: &Value) -> Vec<u64> {
    let lines = source["lines"].as_array().unwrap().iter();
    let mut numbers: Vec<u64> = lines.map(|it| it["line"].as_u64().unwrap()).collect();
    numbers.sort();
    numbers.dedup();
    numbers
}
