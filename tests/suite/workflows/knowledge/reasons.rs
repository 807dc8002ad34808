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
