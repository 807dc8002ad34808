//! A list of subcommands is listed when the page gains or loses one, wherever on the page that is.

use super::*;

const PAGE: &str = "<h2>Notes</h2><pre>box note add --text a</pre><pre>box note list</pre>\
    <pre>box note drop</pre>";

/// Each line that is listed for a subcommand, with the reason.
fn listed_for(source: &Value) -> Vec<(u64, &str)> {
    let lines = source["lines"].as_array().unwrap().iter();
    let lines = lines.map(|it| (it["line"].as_u64().unwrap(), it["reason"].as_str().unwrap()));
    lines.filter(|it| it.1.contains(" shows `box")).collect()
}

#[test]
fn a_list_in_any_form_is_listed_until_it_has_the_new_one() {
    for [opening, entry, closing] in [
        ["```\n", "box note NAME [--json]\n", "```\n"],
        ["```\n", "  NAME   <id>  - Does that\n", "```\n"],
        ["\n", "- `note NAME` does that\n", ""],
        ["\n", "- [NAME](NAME.md) - Does that\n", ""],
        ["# Notes\n", "## NAME\n", ""],
    ] {
        let guide = |names: &[&str]| {
            let entries: String = names.iter().map(|it| entry.replace("NAME", it)).collect();
            format!("{opening}{entries}{closing}")
        };
        let pinned = Pinned::seen(PAGE, &guide(&["add", "list", "drop"]));
        let more = "<h2>Batches</h2><pre>cat all.json | box note apply --stdin</pre>";
        pinned.site.page("/manifest", &format!("{PAGE}{more}"));
        let reason = "the page now shows `box note apply`, and this list does not";
        assert_eq!(listed_for(&pinned.check(&[])), [(4, reason)], "{entry}");
        pinned
            .repo
            .write(GUIDE, guide(&["add", "list", "drop", "apply"]));
        assert!(pinned.listed().is_empty(), "{entry}");
    }
}

#[test]
fn a_recipe_a_value_and_another_program_are_no_gap() {
    let recipe = "```\ngit pull\nbox open work\nbox note list\nbox note add\nbox sync now\n```\n";
    let list = "```\nbox note add\nbox note list\nbox note drop\n```\n";
    for (guide, more) in [
        (recipe, "box note apply"),
        (list, "box note add groceries"),
        (list, "tray note apply"),
    ] {
        let pinned = Pinned::seen(PAGE, guide);
        pinned.site.page(
            "/manifest",
            &format!("{PAGE}<h2>More</h2><pre>{more}</pre>"),
        );
        assert_eq!(listed_for(&pinned.check(&[])), [], "{more}");
    }
}

#[test]
fn the_entry_of_a_subcommand_that_went_is_listed() {
    let pinned = Pinned::seen(PAGE, "# Notes\n## add\n## drop\n## list\n");
    pinned
        .site
        .page("/manifest", &PAGE.replace("<pre>box note drop</pre>", ""));
    let reason = "the page no longer shows `box note drop`";
    assert_eq!(listed_for(&pinned.check(&[])), [(3, reason)]);
}

#[test]
fn a_list_that_lacks_many_is_not_listed_once_for_each() {
    let pinned = Pinned::seen(
        PAGE,
        "```\nbox note add\nbox note list\nbox note drop\n```\n",
    );
    let more = ["pin", "tag", "move", "copy", "sort"].map(|it| format!("<pre>box note {it}</pre>"));
    pinned.site.page(
        "/manifest",
        &format!("{PAGE}<h2>More</h2>{}", more.concat()),
    );
    assert_eq!(listed_for(&pinned.check(&[])).len(), 3);
}

#[test]
fn a_reference_of_several_blocks_is_one_list_and_recipes_are_none() {
    let guide = "## Commands\n### Write\n```\nbox note add\n```\n### Read\n```\nbox note list\n```\n\
                 ### Tidy\n```\nbox note drop\n```\n## Recipes\n```\nbox note add | box note list\nbox note drop && box note list\n```\n";
    let pinned = Pinned::seen(PAGE, guide);
    let page = PAGE.replace("note list", "note list\nbox note find");
    pinned.site.page("/manifest", &page);
    let reason = "the page now shows `box note find`, and the code blocks of this section do not";
    assert_eq!(listed_for(&pinned.check(&[])), [(8, reason)]);
}
