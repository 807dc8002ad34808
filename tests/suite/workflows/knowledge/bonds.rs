//! A line or a list that no rule knows is a hint when what it is bound to on the page changes.

use super::*;

const WISHES: &str = "<h2>Support</h2><ul><li>Runs on Debian servers<li>Runs on Windows laptops\
    <li>Works inside Docker containers<li>Works behind corporate proxies";
const TABLE: &str = "| Where | State |\n|---|---|\n| Debian servers | runs |\n| Windows laptops | runs |\n\
    | Docker containers | works |\n| Corporate proxies | works |\n";
const OTHER: &str = "<h2>Billing</h2><ul><li>Invoices arrive monthly<li>Refunds take a week";

fn desks() -> String {
    let desks = (0..30).map(|n| format!("- Desk d{n} is free.\n"));
    format!("\n## Office\n\n{}", desks.collect::<String>())
}

#[test]
fn a_table_is_a_hint_when_its_list_on_the_page_grows_and_not_when_another_does() {
    let page = |own: &str, other: &str| format!("{WISHES}{own}</ul>{OTHER}{other}</ul>");
    let pinned = Pinned::seen(&page("", ""), &format!("{TABLE}{}", desks()));
    pinned
        .site
        .page("/manifest", &page("", "<li>Vouchers never expire"));
    assert!(numbers(&pinned.check(&["--dry-run"])).is_empty());
    pinned
        .site
        .page("/manifest", &page("<li>Android tablets as well", ""));
    let shown = [
        "to glance at: its table may go with a part of the page where something is new",
        "the page says: Android tablets as well",
        "guide.md:6",
        "1 line to glance at",
    ];
    assert_has(&pinned.run(&[]).stdout, &shown);
    pinned.site.page("/manifest", &page("", ""));
    assert!(numbers(&pinned.check(&[])).is_empty());
}

#[test]
fn a_table_that_has_the_new_entry_is_no_hint() {
    let guide = format!("{TABLE}| Android tablets | runs |\n{}", desks());
    let pinned = Pinned::seen(&format!("{WISHES}</ul>"), &guide);
    pinned.site.page(
        "/manifest",
        &format!("{WISHES}<li>Runs on Android tablets</ul>"),
    );
    assert!(listed_with(&pinned.check(&[]), "its table").is_empty());
}

#[test]
fn a_sample_that_does_without_a_common_flag_lists_none_of_its_uses_for_that() {
    let page =
        |flag: &str| format!("<pre>box list --max 3 {flag}</pre><p>Pass --json for a parser.</p>");
    let uses = (0..14).map(|n| format!("box list t{n} --max 9 --json\n"));
    let guide = format!("```\n{}```\n", uses.collect::<String>());
    let pinned = Pinned::seen(&page("--json"), &guide);
    pinned.site.page("/manifest", &page("--yaml"));
    assert!(listed_with(&pinned.check(&[]), "dropped").is_empty());
}

#[test]
fn a_changed_number_is_named_in_each_reason_and_in_the_changelog() {
    let page = |n: u32| format!("<p>A request times out after {n} seconds.</p>");
    let pinned = Pinned::seen(&page(30), "A request times out after 30 seconds.\n");
    for (n, words) in [
        (60, "dropped \"30\", and gained \"60\""),
        (90, "has 90 in place of 30"),
    ] {
        pinned.site.page("/manifest", &page(n));
        assert_has(
            &pinned.run(&[]).stdout,
            &[words, "as read, and edits no line"],
        );
    }
    pinned.say(&["accept", "references/guide.md:1"]);
    assert_has(
        &pinned.repo.read("references/sightings/CHANGELOG.md"),
        &["references/guide.md:1 repeats has 90 in place of 30"],
    );
}

#[test]
fn an_edit_that_waits_is_marked_until_it_is_made() {
    let page =
        |title: &str| format!("<h2>Start</h2><p>Hello.</p><h2>{title}</h2><p>Ten a day.</p>");
    let pinned = Pinned::seen(&page("Limits"), "See [this](URL#limits).\n");
    pinned.site.page("/manifest", &page("Quotas"));
    let shown = [
        "on approval: `references/guide.md:1`",
        "makes the edits marked",
    ];
    assert_has(&pinned.run(&[]).stdout, &shown);
    assert_has(
        &pinned.say(&["due"]).stdout,
        &["as read, and may edit lines"],
    );
    assert!(
        !pinned
            .run(&["--approve", "manifest"])
            .stdout
            .contains("on approval")
    );
    assert_has(&pinned.guide(), &["#quotas"]);
}

#[test]
fn a_list_that_is_behind_says_which_name_kept_it_from_being_edited() {
    let page = |more: &str| {
        let fields = ["id", "name", "icon", "size"].map(|it| format!("<li>{it} (optional)"));
        format!("<h2>Fields</h2><ul>{}{more}</ul>", fields.concat())
    };
    let pinned = Pinned::seen(&page(""), "Keys:\n\n- `id`\n- `name`\n- `icon`\n");
    pinned.site.page("/manifest", &page("<li>tint (optional)"));
    assert_has(
        &pinned.run(&[]).stdout,
        &["not edited, since it also lacked `size`"],
    );
}

#[test]
fn one_change_gives_ten_hints_at_most_whatever_finds_them() {
    let each = |form: &str| -> String {
        let name = |c| format!("{c}alpa {c}orn {c}ulp");
        ('b'..='p')
            .map(|c| form.replace("NAME", &name(c)))
            .collect()
    };
    let old = "<p>Hello.</p>";
    let pinned = Pinned::seen(old, &each("The NAME waits briefly.\n\n"));
    let news = each("<p>The NAME now waits 77 ticks.</p>");
    pinned.site.page("/manifest", &format!("{old}{news}"));
    let source = pinned.check(&[]);
    assert_eq!(listed_with(&source, "same subject").len(), 10, "{source:#}");
}
