//! Only what is known to follow the page is edited.

use super::*;

const PAGE: &str = "<h1>Widget manifest</h1><p>The current version is 1.5.</p>";

impl Pinned {
    fn release(&self, version: &str) -> Value {
        self.site.page("/manifest", &PAGE.replace("1.5", version));
        self.check(&[])
    }
}

#[test]
fn an_equal_number_is_listed_and_never_edited() {
    let guide = "- The manifest version is 1.5.\n- Requires v1.5+.\n- Meetings were added in 1.5.\n\
        - Python 1.5\n- Not 11.5, 1.5.1 or 1.5 seconds.\n";
    let pinned = Pinned::seen(PAGE, guide);
    let source = pinned.release("1.6");
    assert_eq!(
        (pinned.guide(), numbers(&source)),
        (guide.to_owned(), vec![1, 2, 3, 4])
    );
    assert_eq!(
        source["lines"][0]["suggestion"],
        "- The manifest version is 1.6."
    );
    assert_has(
        source["lines"][1]["reason"].as_str().unwrap(),
        &["still true"],
    );
    assert_has(
        source["lines"][3]["reason"].as_str().unwrap(),
        &["something else"],
    );
}

#[test]
fn a_mark_binds_what_it_covers() {
    for (guide, moved) in [
        ("Manifest v1.5 <!-- acs-follow manifest -->\r\n", 1),
        ("<!-- acs-follow -->\nManifest 1.5\n\nManifest 1.5\n", 1),
        ("Requires v1.5+ <!-- acs-follow manifest -->\n", 1),
        (
            "<!-- acs-follow -->\n```json\n\"version\": \"1.5\",\n\"$schema\": \"https://a.test/v1.5/s.json\"\n```\n",
            2,
        ),
        (
            "<!-- acs-follow-file -->\n\nManifest 1.5\n\nAdded in 1.5.\n\nPython 1.5\n",
            1,
        ),
        ("Manifest 1.5 <!-- acs-follow other -->\n", 0),
        ("Manifest 1.5, and `<!-- acs-follow -->` marks a line.\n", 0),
        (
            "Manifest 1.5; meetings were added in 1.5. <!-- acs-follow -->\n",
            0,
        ),
        (
            "```yaml\nversion: 1.5 # acs-follow\nschema: https://a.test/v1.5/s.json\n```\n",
            0,
        ),
    ] {
        let pinned = Pinned::seen(PAGE, guide);
        pinned.release("1.6");
        assert_eq!(pinned.guide(), guide.replacen("1.5", "1.6", moved));
    }
}

#[test]
fn a_line_that_moved_with_the_page_before_moves_again() {
    let guide = |[own, floor, copy]: [&str; 3]| {
        format!(
            "- We write manifest {own}.\n- Requires {floor} or later.\n- Forms came with 1.5.\n{copy}"
        )
    };
    let pinned = Pinned::seen(PAGE, &guide(["1.5", "1.5", ""]));
    pinned.release("1.6");
    let by_hand = ["1.6", "1.6", "- Forms came with 1.6.\n"];
    pinned.repo.commit_files(&[(GUIDE, &guide(by_hand))]);
    pinned.release("1.7");
    assert_eq!(pinned.guide(), guide(["1.7", "1.6", by_hand[2]]));
    pinned.repo.commit("Follow");
    pinned.release("1.8");
    assert_eq!(pinned.guide(), guide(["1.8", "1.6", by_hand[2]]));
}

#[test]
fn a_line_that_moved_while_the_page_stood_still_is_not_bound() {
    let pinned = Pinned::seen(PAGE, "Our manifest is 1.4.\n");
    pinned
        .repo
        .commit_files(&[(GUIDE, "Our manifest is 1.5.\n")]);
    assert_eq!(numbers(&pinned.release("1.6")), [1]);
    assert_eq!(pinned.guide(), "Our manifest is 1.5.\n");
}

#[test]
fn a_template_is_edited_whole_or_not_at_all() {
    const FILE: &str = "templates/manifest.json";
    let template = |schema: &str, version: &str| {
        format!(
            "{{\n  \"$schema\": \"https://a.test/v{schema}/s.json\",\n  \"version\": \"v{version}\"\n}}\n"
        )
    };
    let start = |key: &str| {
        let pinned = Pinned::seen_at("/manifest", PAGE, "", json!({key: ["templates"]}));
        pinned.repo.commit_files(&[(FILE, &template("1.5", "1.5"))]);
        pinned.release("1.6");
        pinned
    };
    assert_eq!(start("follows").repo.read(FILE), template("1.6", "1.6"));

    let accepted = start("affects");
    assert_eq!(accepted.repo.read(FILE), template("1.5", "1.5"));
    let run = accepted.say(&["accept", &format!("{FILE}:3"), &format!("{FILE}:2")]);
    assert_eq!(
        (run.code, accepted.repo.read(FILE)),
        (0, template("1.6", "1.6"))
    );

    // Only one of its lines has moved with the page.
    let half = start("affects");
    half.repo
        .commit_files(&[(FILE, &template("1.6", "1.6").replace("a.test", "b.test"))]);
    assert_eq!(numbers(&half.release("1.7")), [2, 3]);
    assert!(!half.repo.read(FILE).contains("1.7"));
}

#[test]
fn a_template_waits_while_the_fields_change_too() {
    let page = |version: &str, more: &str| {
        format!("<p>Version {version}</p><ul><li>name (required)<li>icon (optional){more}</ul>")
    };
    let guide = "Version 1.5\n\n```json\n\"version\": \"1.5\"\n```\n";
    let pinned = Pinned::followed(&page("1.5", ""), guide);
    pinned
        .site
        .page("/manifest", &page("1.6", "<li>id (required)"));
    assert_eq!(numbers(&pinned.check(&[])), [4]);
    assert_eq!(pinned.guide(), guide.replacen("1.5", "1.6", 1));
}

#[test]
fn of_the_links_to_an_older_version_only_a_bare_entry_moves() {
    for (guide, moves) in [
        ("- Widget manifest (v1.5): URL\n", true),
        ("[Manifest reference](URL)\n", true),
        ("Our kiosk is described by URL\n", false),
        ("Manifest: URL#forms\n", false),
        ("## Legacy\n\n- Manifest 1.5: URL\n", false),
    ] {
        let pinned = Pinned::seen_at("/manifest-1.5", PAGE, guide, json!({}));
        let before = pinned.guide();
        pinned.site.page(
            "/manifest-1.5",
            &format!("<nav><a href=manifest-1.6>a</a></nav>{PAGE}"),
        );
        pinned
            .site
            .page("/manifest-1.6", &PAGE.replace("1.5", "1.6"));
        assert_eq!(numbers(&pinned.check(&[])).is_empty(), moves, "{guide}");
        let after = before.replace("-1.5", "-1.6").replace("v1.5", "v1.6");
        assert_eq!(pinned.guide(), if moves { after } else { before });
    }
}

fn objects(top: &str, nested: &str) -> String {
    let table = |rows: &str| format!("<table><tr><th>Property<th>Description{rows}</table>");
    let row = |name: &str| format!("<tr><td>{name}<td>Optional. Text.");
    let [id, name, icon, file] = ["id", "name", "icon", "file"].map(row);
    format!(
        "<h2>Manifest object</h2>{}<h2>Action object</h2>{}",
        table(&format!("{id}{name}{icon}{top}")),
        table(&format!("{id}{name}{file}{nested}"))
    )
}

#[test]
fn a_field_joins_only_the_copy_of_its_own_list() {
    const NEW: &str = "<tr><td>tint<td>Optional. Lists the required colours.";
    const TOP: &str = "- `id`\n- `name`\n- `icon`\n";
    for (top, nested, guide, is_added, is_listed) in [
        (NEW, "", TOP, true, false),
        ("", NEW, TOP, false, false),
        (NEW, "", "- `id`\n- `icon`\n", false, true),
        (
            NEW,
            "",
            &format!("It has three keys:\n\n{TOP}"),
            false,
            true,
        ),
        (NEW, "", &format!("Required keys:\n\n{TOP}"), false, false),
    ] {
        let pinned = Pinned::seen(&objects("", ""), guide);
        pinned.site.page("/manifest", &objects(top, nested));
        let source = pinned.check(&[]);
        assert_eq!(kinds(&source), ["low optional-field"]);
        assert_eq!(pinned.guide().contains("tint"), is_added, "{guide}");
        assert_eq!(!numbers(&source).is_empty(), is_listed, "{guide}");
        assert_eq!(source["lines"][0]["suggestion"].is_string(), is_listed);
    }
}

#[test]
fn a_file_on_the_old_version_gets_no_field_of_the_new_one() {
    let guide = "# Manifest 1.5\n\n- `id`\n- `name`\n- `icon`\n";
    let pinned = Pinned::seen(&format!("{PAGE}{}", objects("", "")), guide);
    let fields = objects("<tr><td>tint<td>Optional.", "");
    pinned.site.page(
        "/manifest",
        &format!("{}{fields}", PAGE.replace("1.5", "1.6")),
    );
    assert_eq!(numbers(&pinned.check(&[])), [1, 5]);
    assert_eq!(pinned.guide(), guide);
    pinned.say(&["accept", "references/guide.md:1", "references/guide.md:5"]);
    assert_eq!(
        pinned.guide(),
        guide.replace("1.5", "1.6") + "- `tint` (optional)\n"
    );
}

#[test]
fn a_lesson_quotes_the_page_with_its_context() {
    for (row, lesson) in [
        (
            "Required. Where it runs.",
            "a new required field `host` (the page says: `| Property | Description | … | host | Required. Where it runs. |`)",
        ),
        (
            "Required if it is remote.",
            "a new field `host`, required in some cases (the page says: `| Property | Description | … | host | Required if it is remote. |`)",
        ),
    ] {
        let guide = "- `id`\n- `name`\n- `icon`\n";
        let pinned = Pinned::seen(&objects("", ""), guide);
        pinned
            .site
            .page("/manifest", &objects("", &format!("<tr><td>host<td>{row}")));
        pinned.run(&[]);
        pinned.run(&["--approve", "manifest"]);
        assert_has(
            &pinned.repo.read("references/lessons.md"),
            &["under \"Action object\", ", lesson],
        );
        assert_eq!(pinned.guide(), guide);
    }
    let pinned = Pinned::seen(&objects("", ""), "- `id`\n- `name`\n- `icon`\n");
    let fresh = "<h2>Worker object</h2><ul><li>id (optional)<li>host (required)</ul>";
    pinned.site.page("/manifest", &(objects("", "") + fresh));
    assert_eq!(kinds(&pinned.check(&[])), ["high unclear"]);
}
