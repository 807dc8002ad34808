//! A listed line stays listed until it is mended, accepted or dismissed.

use super::*;

const LINES: &str = "references/sightings/manifest.lines.json";
const PAGE: &str = "<p>Version 1.1</p><p>Set max_wait for slow hooks.</p><p>A name has at most 100 characters.</p>";
const TEXT: &str = "- Write version 1.1.\n- Raise `max_wait` for the importer.\n- Names: at most 100 characters.\n- Keep 100 backups.\n";

fn changed_page() -> String {
    PAGE.replace("1.1", "1.2")
        .replace("max_wait", "timeout")
        .replace("100", "64")
}

fn changed() -> Pinned {
    let pinned = Pinned::seen(PAGE, TEXT);
    pinned.site.page("/manifest", &changed_page());
    assert_eq!(numbers(&pinned.check(&[])), [1, 2, 3]);
    pinned
}

#[test]
fn an_approval_forgets_no_line() {
    let pinned = changed();
    assert_eq!(pinned.check(&["--approve", "manifest"])["pending"], false);
    assert_eq!(numbers(&pinned.check(&[])), [1, 2, 3]);
    let shown = [
        "not due",
        "no longer has `max_wait`",
        "the page says: A name has at most 64",
        "3 lines to read",
    ];
    assert_has(&pinned.say(&[]).stdout, &shown);
    assert_eq!(pinned.guide(), TEXT);
}

#[test]
fn a_line_is_followed_through_moves_and_rewording_until_it_is_mended() {
    let pinned = changed();
    let text = format!(
        "# Guide\n\n{}",
        TEXT.replace("Raise", "Do raise")
            .replace("Write", "Always write")
    );
    pinned.repo.write(GUIDE, &text);
    assert_eq!(pinned.listed(), [3, 4, 5]);
    let text = text
        .replace("max_wait", "timeout")
        .replace("1.1", "1.2")
        .replace("most 100", "most 64");
    pinned.repo.write(GUIDE, &text);
    assert!(numbers(&pinned.check(&["--approve", "manifest"])).is_empty());
    assert!(!pinned.repo.path().join(LINES).exists());
}

#[test]
fn a_decision_fetches_nothing_and_holds_while_the_change_waits() {
    let pinned = changed();
    let requests = pinned.site.requests().len();
    pinned.say(&["accept", "--dry-run", "references/guide.md:1"]);
    assert_eq!(pinned.guide(), TEXT);
    assert_has(
        &pinned.say(&["accept", "references/guide.md:1"]).stdout,
        &["accepted", "version 1.2"],
    );
    pinned.say(&["dismiss", "references/guide.md:3"]);
    assert_eq!(pinned.site.requests().len(), requests);
    assert_eq!(pinned.guide(), TEXT.replace("1.1", "1.2"));
    assert_has(
        &pinned.repo.read("references/sightings/CHANGELOG.md"),
        &["accepted, and edited references/guide.md"],
    );
    assert_eq!(numbers(&pinned.check(&[])), [2]);
    pinned
        .site
        .page("/manifest", &(changed_page() + "<p>Thanks.</p>"));
    assert_eq!(numbers(&pinned.check(&[])), [2]);
    pinned.say(&["dismiss", "manifest"]);
    assert!(numbers(&pinned.check(&["--approve", "manifest"])).is_empty());
}

#[test]
fn a_wrong_decision_writes_nothing() {
    let pinned = changed();
    pinned.repo.commit("Check");
    for (args, cause) in [
        (
            &["accept", "references/guide.md:1", "references/guide.md:2"][..],
            "has no suggestion",
        ),
        (&["dismiss", "references/guide.md:4"], "is not listed"),
        (&["accept", "manifest"], "is not FILE:LINE"),
    ] {
        let run = pinned.say(args);
        assert_eq!(run.code, 2);
        assert_has(&run.stderr, &[cause]);
        pinned.assert_untouched();
    }
    pinned.repo.commit_files(&[(LINES, "<<<<<<< ours\n")]);
    assert_has(&pinned.run(&[]).stdout, &["failed", LINES, "line 1"]);
    pinned.assert_untouched();
}

#[test]
fn the_list_keeps_up_with_the_page() {
    let pinned = changed();
    pinned
        .site
        .page("/manifest", &changed_page().replace("1.2", "1.3"));
    assert_eq!(
        pinned.check(&[])["lines"][0]["suggestion"],
        "- Write version 1.3."
    );
    pinned.site.page("/manifest", PAGE);
    let source = pinned.check(&[]);
    assert_eq!(
        (numbers(&source), &source["pending"]),
        (vec![], &json!(false))
    );
    assert_has(source["notes"][0].as_str().unwrap(), &["is back at"]);
    let log = pinned.repo.read("references/sightings/CHANGELOG.md");
    assert_has(&log, &["proposal withdrawn"]);
}

#[test]
fn a_number_is_the_one_that_the_line_has_after_the_run() {
    let page = |version: &str, more: &str| {
        format!(
            "<ul><li>id (optional)<li>name (optional)<li>icon (optional){more}</ul><p>Set {version}.</p>"
        )
    };
    let pinned = Pinned::seen(
        &page("max_wait", ""),
        "- id\n- name\n- icon\n\nSet max_wait.\n",
    );
    pinned
        .site
        .page("/manifest", &page("timeout", "<li>tint (optional)"));
    assert_eq!(numbers(&pinned.check(&["--dry-run"])), [5]);
    assert_eq!(
        (numbers(&pinned.check(&[])), pinned.listed()),
        (vec![6], vec![6])
    );
}

#[test]
fn a_line_is_listed_for_what_changed_and_not_for_a_shared_word() {
    for (old, new, stale, sound) in [
        (
            "The default timeout is 60 seconds.",
            "The default timeout is 600 seconds.",
            "Timeout: 60s by default.",
            "Retry 60 times.",
        ),
        (
            "Modes: plan, ask, auto.",
            "Modes: plan, ask, auto, bypass.",
            "The mode is `plan`, `ask` or `auto`.",
            "Ask a colleague before you plan a release.",
        ),
        (
            "Release notes.",
            "Release notes.</p><p>Added the TaskIdle event.",
            "Events: TaskStart, TaskStop, TaskFail.",
            "Colours: Red, Green, Blue.",
        ),
        (
            "<pre>box session-stop\nbox session-list</pre>",
            "<pre>box close\nbox session-list</pre>",
            "Run `box session-stop` last.",
            "Run `box session-list` first.",
        ),
        (
            "Pass --fast.",
            "Pass --fast.</p><p>--fast is deprecated.",
            "Run it with `--fast`.",
            "It is fast.",
        ),
        (
            "名前は最大100文字です。",
            "名前は最大64文字です。",
            "名前は最大100文字にする。",
            "100個まで保存。",
        ),
    ] {
        let pinned = Pinned::seen(&format!("<p>{old}</p>"), &format!("{stale}\n\n{sound}\n"));
        pinned.site.page("/manifest", &format!("<p>{new}</p>"));
        assert_eq!(numbers(&pinned.check(&[])), [1], "{new}");
    }
}

#[test]
fn a_suggestion_follows_the_version_and_not_what_trails_it() {
    let page = |own: u8| {
        let before = own - 1;
        format!(
            "<p>Schema 1.{own}</p><p>At https://a.test/v1.{own}/s.json</p><p>Unlike version 1.{before}</p>"
        )
    };
    let guide = "Use https://a.test/v1.5/s.json\n\nAdded in 1.5.\n";
    let pinned = Pinned::seen(&page(5), guide);
    pinned.site.page("/manifest", &page(6));
    assert_eq!(pinned.check(&[])["lines"].as_array().unwrap().len(), 2);
    pinned.say(&["dismiss", "references/guide.md:3"]);
    pinned.site.page("/manifest", &page(7));
    assert_eq!(numbers(&pinned.check(&[])), [1]);
    pinned.say(&["accept", "references/guide.md:1"]);
    assert_eq!(pinned.guide(), guide.replace("v1.5", "v1.7"));
}

#[test]
fn the_parts_of_an_address_are_no_list() {
    let guide = "- Agent docs: https://a.test/docs/copilot/agents/overview\n";
    let pinned = Pinned::seen("<p>Text</p>", guide);
    pinned
        .site
        .page("/manifest", "<p>Text</p><p>Try the dev_kit agent.</p>");
    assert!(numbers(&pinned.check(&[])).is_empty());
}

/// The lines that are listed once the page has gone from one text to the other.
fn listed_after(old: &str, new: &str, guide: &str) -> Vec<u64> {
    let pinned = Pinned::seen(old, guide);
    pinned.site.page("/manifest", new);
    numbers(&pinned.check(&[]))
}

#[test]
fn code_that_is_spelt_in_a_new_way_stays_listed_until_it_is_respelt() {
    for (old, new, stale, mended) in [
        (
            "tools: Shell(gh:*)",
            "tools: Shell(gh *)",
            "Shell(git:*)",
            "Shell(git *)",
        ),
        (
            "box pour NAME --json",
            "box mold pour NAME --json",
            "box pour tea",
            "box mold pour tea",
        ),
    ] {
        let page = |code: &str| format!("<pre>{code}\nbox list</pre>");
        let guide = |code: &str| format!("Then use `{code}` here.\n\nSee all: `box list`.\n");
        let pinned = Pinned::seen(&page(old), &guide(stale));
        pinned.site.page("/manifest", &page(new));
        assert_eq!(numbers(&pinned.check(&[])), [1], "{new}");
        pinned
            .repo
            .write(GUIDE, guide(stale).replace("Then", "Now"));
        assert_eq!(pinned.listed(), [1], "{new}");
        pinned.repo.write(GUIDE, guide(mended));
        assert!(pinned.listed().is_empty(), "{new}");
    }
}

#[test]
fn a_list_of_commands_is_listed_until_it_has_the_new_one() {
    let page =
        |more: &str| format!("<pre>box dialog accept [text]\nbox dialog dismiss{more}</pre>");
    let guide = "```\nbox dialog accept yes\nbox dialog dismiss\n```\n\n```\nbox open a.test\nbox dialog accept\nbox close\n```\n";
    let pinned = Pinned::seen(&page(""), guide);
    pinned
        .site
        .page("/manifest", &page("\nbox dialog status # Is one open?"));
    let source = pinned.check(&[]);
    assert_eq!(numbers(&source), [3]);
    assert_has(
        source["lines"][0]["reason"].as_str().unwrap(),
        &["`box dialog status`"],
    );
    let mended = guide.replace("dismiss\n", "dismiss\nbox dialog status\n");
    pinned.repo.write(GUIDE, &mended);
    assert!(pinned.listed().is_empty());
}

#[test]
fn a_line_that_used_a_name_before_the_page_did_is_listed() {
    let new = "<p>Text</p><p><code>$1</code> is the second argument.</p>";
    let guide = "Review ticket $1.\n\nIt costs $10.\n";
    assert_eq!(listed_after("<p>Text</p>", new, guide), [1]);
}

#[test]
fn words_between_commas_await_no_new_name() {
    let new =
        "<p>Text</p><p>Added notify_idle to the session.</p><p>Added the max_wait session key.</p>";
    let guide = "At the end of a session, do cleanup, logging, and saving.\n";
    assert!(listed_after("<p>Text</p>", new, guide).is_empty());
}

#[test]
fn a_field_in_another_form_or_part_of_the_list_is_not_missing() {
    let page = |more: &str| {
        format!("<ul><li>id (optional)<li>name (optional)<li>icon (optional){more}</ul>")
    };
    let guide = "- `id`\n- `name`\n- `icon`\n- `tint` *if you like*\n";
    let pinned = Pinned::seen(&page(""), guide);
    pinned.site.page("/manifest", &page("<li>tint (optional)"));
    assert!(numbers(&pinned.check(&[])).is_empty());
    assert_eq!(pinned.guide(), guide);
}

#[test]
fn the_evidence_of_a_line_keeps_up_with_the_page() {
    let pinned = changed();
    pinned.check(&["--approve", "manifest"]);
    let page = changed_page()
        .replace("64", "32")
        .replace("Set timeout", "Both max_wait and timeout are");
    pinned.site.page("/manifest", &page);
    let source = pinned.check(&[]);
    assert_eq!(numbers(&source), [1, 3]);
    let lines = source["lines"].as_array().unwrap();
    let on_names: Vec<_> = lines.iter().filter(|it| it["line"] == 3).collect();
    assert_eq!(on_names.len(), 1, "{on_names:#?}");
    assert_eq!(on_names[0]["was"], "A name has at most 100 characters.");
    assert_eq!(on_names[0]["now"], "A name has at most 32 characters.");
}

#[test]
fn a_version_that_the_page_has_left_behind_is_never_suggested() {
    let page = |own: u8| {
        format!(
            "<p>Schema 2.{own}</p><p>It differs from version 2.{}.</p>",
            own - 1
        )
    };
    let pinned = Pinned::seen(&page(2), "Write schema version 2.1.\n");
    pinned.site.page("/manifest", &page(3));
    let source = pinned.check(&[]);
    assert_eq!(numbers(&source), [1]);
    assert_eq!(source["lines"][0]["suggestion"], Value::Null);
}

#[test]
fn a_mark_for_an_unknown_source_is_reported() {
    let guide = "A 1.1 <!-- acs-follow manifset -->\nB 1.1 <!-- acs-follow manifest -->\nC 1.1 <!-- acs-follow -->\n";
    let notes = Pinned::seen(PAGE, guide).check(&[])["notes"].take();
    let note = "`acs-follow manifset` in references/guide.md does nothing: that file is affected only by `manifest`";
    assert_eq!(notes, json!([note]));
}

#[test]
fn only_what_is_new_in_a_command_is_named_and_only_once() {
    let old = "box note add --text a\nbox note list\nbox note drop";
    let guide = format!("```\n{old}\nbox help\n```\n");
    for (more, line, what) in [
        (
            "box note find --word a\nbox note find --all --limit 0",
            5,
            "`box note find`",
        ),
        (
            "box note add --text a --focus",
            2,
            "`--focus` for `box note add`",
        ),
    ] {
        let pinned = Pinned::seen(&format!("<pre>{old}</pre>"), &guide);
        pinned
            .site
            .page("/manifest", &format!("<pre>{old}\n{more}</pre>"));
        let source = pinned.check(&[]);
        let lines = source["lines"].as_array().unwrap().iter();
        let shown = lines.filter(|it| it["reason"].as_str().unwrap().contains("now shows"));
        let shown: Vec<Value> = shown.map(|it| json!([it["line"], it["reason"]])).collect();
        let reason = format!("the page now shows {what}, and this line's code block does not");
        assert_eq!(shown, [json!([line, reason])], "{source:#}");
    }
}

#[test]
fn a_table_that_labels_its_names_is_a_list_of_them() {
    let row = |label: &str, name: &str| format!("<tr><td>{label}<td><code>{name}</code>");
    let old = row("Run a query", "run_query") + &row("Find a table", "find_table");
    let new = old.clone() + &row("Show a plan", "show_plan");
    let [old, new] = [old, new].map(|rows| format!("<table><tr><th>Tool<th>Name{rows}</table>"));
    let guide = "- `find_table`: first\n- `run_query`: then\n";
    assert_eq!(listed_after(&old, &new, guide), [2]);
}
