//! A changed behaviour lists the lines on its subject, although they repeat none of its sentences.

use super::*;

const PAGE: &str = "<h2>Sync</h2><p>A sync copies the folder to the server.</p>\
    <p>The server keeps a log of each folder.</p><p>Logs rotate at midnight.</p>";
const NEWS: &str = "<p>Opt in with the labs switch before any sync may carry sparse bundles.</p>";
const GUIDE_TEXT: &str = "# Backups

- Sync the folder after each release.
- Ask the owner of the server first.
- Large disks travel best as sparse bundles, so send those whenever the line is slow.
- Read the log when something fails.
- Keep three generations.
- Name each one after its date.
- Never store secrets there.
- Restore into an empty place.
- Compare checksums afterwards.
- Tell the team when it is done.
";

#[test]
fn the_line_on_a_new_passages_subject_is_listed_with_it_until_the_page_goes_back() {
    let pinned = Pinned::seen(PAGE, GUIDE_TEXT);
    pinned.site.page("/manifest", &format!("{PAGE}{NEWS}"));
    let source = pinned.check(&[]);
    // Line 3 has one of its words, and so comes second if at all.
    assert!(numbers(&source).iter().all(|it| [3, 5].contains(it)));
    let line = &source["lines"][0];
    assert_eq!(line["line"], 5);
    assert_has(line["reason"].as_str().unwrap(), &["same subject is new"]);
    assert_has(line["now"].as_str().unwrap(), &["the labs switch"]);
    assert_eq!(
        (pinned.listed(), pinned.guide()),
        (numbers(&source), GUIDE_TEXT.to_owned())
    );
    pinned.site.page("/manifest", PAGE);
    assert!(numbers(&pinned.check(&[])).is_empty());
}

#[test]
fn a_change_that_shares_only_a_common_word_lists_nothing() {
    let desks: String = (0..30).map(|n| format!("- Desk d{n} is free.\n")).collect();
    let pinned = Pinned::seen(PAGE, &format!("{GUIDE_TEXT}{desks}"));
    let page = format!("{PAGE}<p>Our desk has a mascot, a walrus.</p>");
    pinned.site.page("/manifest", &page);
    let source = pinned.check(&[]);
    assert_eq!(
        (numbers(&source), &source["pending"]),
        (vec![], &json!(true))
    );
}

#[test]
fn a_line_that_already_says_the_news_is_not_listed() {
    let news = "Opt in with the labs switch before any sync may carry sparse bundles.";
    let pinned = Pinned::seen(PAGE, &format!("{GUIDE_TEXT}- {news}\n"));
    pinned.site.page("/manifest", &format!("{PAGE}{NEWS}"));
    assert!(!numbers(&pinned.check(&[])).contains(&13));
}

#[test]
fn the_list_stays_short_where_many_lines_are_on_the_subject() {
    let on_it = (0..14).map(|n| format!("- Team t{n} likes to unmount its own sparse bundles.\n"));
    let others = (0..300).map(|n| format!("- Desk d{n} is reserved.\n"));
    let pinned = Pinned::seen(PAGE, &on_it.chain(others).collect::<String>());
    let page = format!("{PAGE}<p>Sparse bundles unmount lazily.</p>");
    pinned.site.page("/manifest", &page);
    assert_eq!(numbers(&pinned.check(&[])), Vec::from_iter(1..=10));
}

#[test]
fn a_sample_can_be_a_hint_and_a_title_cannot() {
    let more = "\n## Sparse bundles\n\n```\ncarry sparse bundles\n```\n";
    let desks: String = (0..30).map(|n| format!("- Desk d{n} is free.\n")).collect();
    let pinned = Pinned::seen(PAGE, &format!("{GUIDE_TEXT}{desks}{more}"));
    pinned.site.page("/manifest", &format!("{PAGE}{NEWS}"));
    let lines = numbers(&pinned.check(&[]));
    assert_eq!(
        [5, 44, 47].map(|it| lines.contains(&it)),
        [true, false, true]
    );
}
