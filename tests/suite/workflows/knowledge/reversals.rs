//! A page that takes a change back leaves nothing false behind.

use super::*;

const LOG: &str = "references/sightings/CHANGELOG.md";
const LESSONS: &str = "references/lessons.md";

fn fields(more: &str) -> String {
    format!("<h2>Fields</h2><ul><li>id (optional)<li>name (optional)<li>icon (optional){more}</ul>")
}

fn approve(pinned: &Pinned, page: &str) {
    pinned.site.page("/manifest", page);
    pinned.run(&[]);
    pinned.run(&["--approve", "manifest"]);
}

#[test]
fn a_proposal_is_withdrawn_whatever_else_changes() {
    let page = |version: &str, day: &str, words: &str| {
        format!("<p>Version {version}</p><p>Updated 2026-01-{day}</p><p>{words}</p>")
    };
    for (last, bullets) in [
        (
            page("1.1", "10", "Be brief."),
            [
                "version 1.2 has gone back to 1.1 -> listed 1 line",
                "accepted state -> proposal withdrawn",
            ],
        ),
        (
            page("1.3", "30", "Be brief."),
            [
                "version 1.2 is now 1.3 -> edited",
                "high-risk change -> proposal withdrawn",
            ],
        ),
    ] {
        let pinned = Pinned::followed(&page("1.1", "10", "Be brief."), "Version 1.1\n");
        pinned
            .site
            .page("/manifest", &page("1.2", "20", "Say it all."));
        assert_eq!(pinned.check(&[])["pending"], true);
        pinned.site.page("/manifest", &last);
        assert_has(&pinned.run(&[]).stdout, &["nothing waits for approval"]);
        assert_has(&pinned.repo.read(LOG), &bullets);
    }
}

#[test]
fn a_field_that_comes_back_lists_no_line_that_is_right() {
    let page = fields("<li>old_mode (optional)");
    for (entry, is_dismissed, listed) in [
        ("(optional)", true, vec![]),
        ("(optional): for the first engine", false, vec![]),
        ("(required)", true, vec![4]),
    ] {
        let guide = format!("- `id`\n- `name`\n- `icon`\n- `old_mode` {entry}\n");
        let pinned = Pinned::seen(&page, &guide);
        approve(&pinned, &fields(""));
        assert_eq!(pinned.listed(), [4]);
        if is_dismissed {
            pinned.say(&["dismiss", "manifest"]);
        }
        pinned.site.page("/manifest", &page);
        assert_eq!(numbers(&pinned.check(&[])), listed, "{entry}");
    }
}

#[test]
fn a_lesson_loses_its_advice_once_the_page_contradicts_it() {
    let first = fields("<li>old_mode (optional)") + "<h2>Limits</h2><p>Few.</p>";
    let second = fields("<li>owner (required)") + "<h2>Quotas</h2><p>Few.</p>";
    let pinned = Pinned::seen(&first, "");
    approve(&pinned, &second);
    let learnt = pinned.repo.read(LESSONS);
    approve(&pinned, &(second + "<p>Thanks.</p>"));
    assert_eq!(pinned.repo.read(LESSONS), learnt);
    approve(&pinned, &first);
    let lessons = pinned.repo.read(LESSONS);
    for (lesson, holds) in [
        ("`old_mode` is gone", false),
        ("a new required field `owner`", false),
        ("\"Limits\" is now \"Quotas\"", false),
        ("`owner` is gone", true),
        ("\"Quotas\" is now \"Limits\"", true),
    ] {
        let line = lessons
            .lines()
            .find(|it| it.contains(lesson))
            .expect(lesson);
        assert_eq!(
            !line.ends_with("→ this no longer holds, as of 2026-03-02."),
            holds,
            "{lessons}"
        );
    }
}
