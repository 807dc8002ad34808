//! What a report says of a line is true, and stays so.

use super::*;

fn manifest(version: &str, more: &str) -> String {
    format!(
        "<p>Version {version}</p><ul><li>id (required)<li>name (required)<li>icon (optional){more}</ul>"
    )
}

#[test]
fn a_reason_names_the_words_and_a_copied_sentence_gets_the_new_number() {
    let page = |seconds: u8| format!("<p>An upload ends after {seconds} seconds.</p>");
    let pinned = Pinned::seen(&page(30), "- An upload ends after 30 seconds.\n");
    pinned.site.page("/manifest", &page(60));
    assert_eq!(listed_with(&pinned.check(&[]), "that dropped \"30\""), [1]);
    pinned.site.page("/manifest", &page(90));
    pinned.run(&[]);
    pinned.say(&["accept", "references/guide.md:1"]);
    assert_eq!(pinned.guide(), "- An upload ends after 90 seconds.\n");
}

#[test]
fn a_sentence_that_is_split_has_dropped_nothing() {
    let page = "<p>Put the runner in your scripts once and forget it -- every worktree gets its own address.</p>";
    let pinned = Pinned::seen(
        page,
        "Put the runner in scripts, and every worktree gets its own address.\n",
    );
    pinned.site.page("/manifest", &page.replace(" -- e", ". E"));
    assert!(listed_with(&pinned.check(&[]), "dropped").is_empty());
}

#[test]
fn a_template_that_takes_the_new_number_stays_listed_for_the_new_field() {
    for keys in ["", r#", "id": "a", "name": "b""#] {
        let guide = format!("```json\n{{\"version\": \"1.5\"{keys}}}\n```\n");
        let pinned = Pinned::followed(&manifest("1.5", ""), &guide);
        pinned
            .site
            .page("/manifest", &manifest("1.6", "<li>owner (required)"));
        assert_eq!(
            listed_with(&pinned.check(&[]), "number: `owner` is required"),
            [2]
        );
        let report = pinned.say(&["accept", "references/guide.md:2"]).stdout;
        assert_has(&report, &["a new required field `owner`"]);
        assert!(!report.contains("1.5"), "{report}");
        pinned
            .repo
            .write(GUIDE, pinned.guide().replace('}', r#", "owner": "c"}"#));
        assert!(pinned.listed().is_empty());
    }
}

#[test]
fn a_copy_of_a_list_that_is_not_edited_says_why() {
    for (lead, more, cause) in [
        ("For 1.5:", "", "its file had the old version"),
        ("Three keys:", "", "its lead-in may count"),
        ("Keys:", "- `ours`\n", "it had `ours`"),
    ] {
        let guide = format!("{lead}\n\n- `id`\n- `name`\n- `icon`\n{more}");
        let pinned = Pinned::seen(&manifest("1.5", ""), &guide);
        pinned
            .site
            .page("/manifest", &manifest("1.6", "<li>tint (optional)"));
        assert_has(
            &pinned.run(&[]).stdout,
            &["this list was not edited", cause],
        );
    }
}

#[test]
fn the_report_and_the_changelog_agree_on_a_page_that_goes_back() {
    let first = manifest("1.3", "<li>tint (optional)");
    let pinned = Pinned::followed(&first, "Version 1.3\n\n```\nversion: 1.3\n```\n");
    for page in [
        manifest("1.4", "<li>tint (optional)"),
        manifest("1.5", "<li>owner (required)"),
    ] {
        pinned
            .site
            .page("/manifest", &format!("{page}<p>Be brief.</p>"));
        pinned.run(&[]);
    }
    pinned.site.page("/manifest", &first);
    let report = pinned.run(&[]).stdout;
    let log = pinned.repo.read("references/sightings/CHANGELOG.md");
    for text in [&report, &log] {
        assert_has(
            text,
            &["the entry `tint` is back", "the entry `owner` is gone"],
        );
    }
    assert_has(
        &report,
        &["back to 1.3, and the line has 1.4", "2 lines to read"],
    );
    assert_has(&log, &["1.5 has gone back to 1.3 -> listed 2 lines"]);
    assert_has(
        &pinned.run(&["--approve", "manifest"]).stdout,
        &["nothing to approve"],
    );
}

#[test]
fn a_lesson_without_a_surface_names_its_source_once_and_can_be_retired() {
    let pinned = Pinned::seen_at(
        "/manifest",
        &manifest("1.5", ""),
        "",
        json!({"surface": null}),
    );
    for more in ["<li>owner (required)", ""] {
        pinned.site.page("/manifest", &manifest("1.5", more));
        pinned.run(&[]);
        pinned.run(&["--approve", "manifest"]);
    }
    let parts = [
        "[manifest] there is a new required field `owner`",
        "this no longer holds",
    ];
    assert_has(&pinned.repo.read("references/lessons.md"), &parts);
}

fn checked(path: &str, old: &str, new: &str, guide: &str) -> Value {
    let pinned = Pinned::seen_at(path, old, guide, json!({}));
    pinned.site.page(path, new);
    pinned.check(&[])
}

#[test]
fn a_copy_of_a_changed_line_is_listed_though_no_word_changed() {
    let page = |mark: &str| {
        format!("<pre>$ cat a | box send{mark}\nbox list</pre><p>Send it, and wait{mark}.</p>")
    };
    let guide =
        "```\ncat a | box send  # From a file\nbox list\n```\n\nFirst this. Send it,\nand wait.\n";
    let source = checked("/manifest", &page(""), &page(" -"), guide);
    assert_eq!(
        listed_with(&source, "repeats a passage that has changed"),
        [2, 6]
    );
}

#[test]
fn words_that_the_page_still_has_are_not_called_lost() {
    let page = |more: &str| {
        format!("<p>It speaks Plain Wire.</p><pre>You can reach {more}servers from here</pre>")
    };
    let source = checked(
        "/manifest",
        &page("Plain Wire "),
        &page(""),
        "Use `Plain Wire`.\n",
    );
    assert!(
        listed_with(&source, "no longer has").is_empty(),
        "{source:#}"
    );
}

#[test]
fn a_lost_name_is_quoted_as_the_page_wrote_it_and_a_title_is_no_use_of_it() {
    let old = "<p>Be brief.</p><p>It writes <code>NOTES.md</code> for you.</p>";
    let source = checked(
        "/manifest",
        old,
        "<p>Be brief.</p>",
        "# NOTES.md\n\nRead `NOTES.md`.\n",
    );
    assert_eq!(listed_with(&source, "no longer has `NOTES.md`"), [3]);
}

#[test]
fn a_removed_field_is_found_by_its_dotted_name_and_not_by_a_namesake() {
    let schema = |more: &str| {
        format!(
            r#"{{"properties": {{"agents": {{"properties": {{"waitMs": {{}}}}}}, "retry": {{"properties": {{"on": {{}}{more}}}}}}}}}"#
        )
    };
    let old = schema(
        r#", "waitMs": {"description": "Holds a runtime preset back before the next model is tried."}"#,
    );
    let guide = "- `retry.waitMs`\n- `agents.<name>.waitMs`\n\n```json\n\"agents\": {\n  \"waitMs\": 1\n},\n\
                 \"retry\": {\n  \"waitMs\": 1\n}\n```\n";
    let source = checked("/schema.json", &old, &schema(""), guide);
    let mut lines = listed_with(&source, "`waitMs` is gone");
    lines.sort_unstable();
    assert_eq!(lines, [1, 9], "{source:#}");
}

#[test]
fn a_key_that_replaces_another_is_no_further_entry() {
    let table = |key: &str| {
        format!(
            "| Key | Action |\n|---|---|\n| `a` | Add |\n| `b` | Back |\n| `{key}` | Open the file picker |\n| `e` | Edit |\n"
        )
    };
    let source = checked("/keys.md", &table("Ctrl+P"), &table("P"), &table("Ctrl+P"));
    assert!(listed_with(&source, " too").is_empty(), "{source:#}");
    assert!(numbers(&source).contains(&5), "{source:#}");
}

#[test]
fn a_label_is_not_the_list_that_follows_it_on_the_page() {
    let page = |more: &str| format!("**View:** `toggle_wrap`, `toggle_tree`{more}\n");
    let source = checked(
        "/keys.md",
        &page(""),
        &page(", `reload`"),
        "**View:**\n\nSome keys.\n",
    );
    assert!(
        listed_with(&source, "lists `reload`").is_empty(),
        "{source:#}"
    );
}

#[test]
fn a_new_flag_is_told_without_a_samples_value_and_not_at_a_pipeline() {
    let old = "box posts ann --max 2\nbox likes ann\nbox feed";
    let guide = format!("```\n{old}\nbox posts ann --json | jq .\n```\n");
    let new = format!("<pre>{old}\nbox posts ann --full</pre>");
    let source = checked("/manifest", &format!("<pre>{old}</pre>"), &new, &guide);
    assert_eq!(
        listed_with(&source, "`--full` for `box posts`,"),
        [2],
        "{source:#}"
    );
}

#[test]
fn a_version_of_one_thing_is_not_suggested_for_another() {
    let page = |format: &str, python: &str| {
        format!(
            "<p>The current format version is {format}.</p><p>The packer requires Python {python}.</p>"
        )
    };
    let guide = "We write format 3.2. <!-- acs-follow -->\n\nThe latest format is 3.1.\n\n\
                 The latest Python is 3.9.\n";
    for (format, written) in [("3.2", "format 3.2."), ("4.0", "format 4.0.")] {
        let pinned = Pinned::seen(&page("3.2", "3.10"), guide);
        pinned.site.page("/manifest", &page(format, "3.12"));
        let source = pinned.check(&[]);
        assert_eq!(listed_with(&source, "the page has 3.12"), [5], "{source:#}");
        assert_eq!(numbers(&source), pinned.listed());
        assert_has(&pinned.guide(), &[written]);
    }
    let guide = "The latest format is 3.1.\n\nThe latest Python is 3.0.\n";
    let source = checked(
        "/manifest",
        &page("3.2", "3.10"),
        &page("3.3", "3.10"),
        guide,
    );
    assert_eq!(listed_with(&source, "the page has 3.3"), [1, 3]);
    assert_eq!(listed_with(&source, "about something else"), [3]);
}

#[test]
fn a_line_is_not_listed_for_a_value_that_the_same_run_replaces() {
    let site = Site::start();
    let sources = ["one", "two"].map(|id| source(id, &site.url(&format!("/{id}"))));
    let guide = "Version 1.5 <!-- acs-follow one -->\n";
    let repo = TestRepo::with(&[(SOURCES, &sources_file(&sources)), (GUIDE, guide)]);
    let pinned = Pinned { site, repo };
    let check = |one: &str, two: &str| {
        pinned.site.page("/one", &manifest(one, ""));
        pinned.site.page("/two", &manifest(two, ""));
        pinned.run(&[]).stdout
    };
    check("1.5", "1.5");
    let report = check("1.6", "1.7");
    assert_has(&pinned.guide(), &["Version 1.6"]);
    assert!(!report.contains("to read"), "{report}");
}

#[test]
fn a_replacement_is_not_called_withdrawn() {
    for news in [
        "Removed the `OLD_KEY` agent in favor of using `worker`.",
        "`OLD_KEY` is deprecated; use `worker`.",
        "Use `worker` instead of the deprecated `OLD_KEY`.",
        "Use of `OLD_KEY` is deprecated, prefer `worker`.",
        "Renamed `OLD_KEY` to `worker`.",
        "`OLD_KEY` was replaced by `worker`.",
        "`worker` replaces `OLD_KEY`.",
        "`OLD_KEY` is a deprecated alias for `worker`.",
    ] {
        let (old, guide) = ("Be brief.\n", "Set `OLD_KEY`.\n\nAsk `worker`.\n");
        let source = checked("/log.md", old, &format!("{old}\n{news}\n"), guide);
        assert_eq!(listed_with(&source, "withdraw"), [1], "{news}");
        assert_eq!(listed_with(&source, "names `OLD_KEY`"), [1], "{news}");
    }
}

#[test]
fn a_dropped_name_that_the_page_keeps_is_said_to_be_there() {
    let page = |name: &str| {
        format!(
            "Global settings are read from {name} at startup.\n\n## Old\n\nIt migrates box.yaml 2 times.\n"
        )
    };
    let guide = "Global settings are read from box.yaml at startup, always.\n";
    let source = checked("/a.md", &page("box.yaml"), &page("box.json"), guide);
    let reason = "\"box.yaml\" (still elsewhere on the page)";
    assert_eq!(listed_with(&source, reason), [1], "{source:#}");
}

#[test]
fn a_title_keeps_its_punctuation_and_a_lesson_without_it_still_holds() {
    const LESSONS: &str = "references/lessons.md";
    let page = |title: &str, more: &str| {
        format!("<h2>Start</h2><p>Hello{more}.</p><h2>{title}</h2><p>Ten a day.</p>")
    };
    let title = "Size & limits (C++, I/O)";
    let pinned = Pinned::seen(&page("Quotas", ""), "");
    let approve = |more: &str| {
        pinned.site.page("/manifest", &page(title, more));
        pinned.run(&[]);
        pinned.run(&["--approve", "manifest"]);
        pinned.repo.read(LESSONS)
    };
    let lessons = approve("");
    assert_has(&lessons, &[&format!("is now \"{title}\"")]);
    let stored = lessons.replace(title, "Size limits C I O");
    pinned.repo.write(LESSONS, stored.clone());
    assert_eq!(approve(" again"), stored);
}

#[test]
fn a_placeholder_is_not_a_name_that_the_page_still_has() {
    let page = |verb: &str| format!("Run `{verb} CHAT` daily.\n\nEach `chat` has a name.\n");
    let guide = "Try `analyze CHAT`.\n";
    let source = checked("/a.md", &page("analyze"), &page("digest"), guide);
    assert_eq!(listed_with(&source, "no longer has"), [1], "{source:#}");
    assert!(listed_with(&source, "still names").is_empty(), "{source:#}");
}
