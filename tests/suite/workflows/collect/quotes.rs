//! A quote keeps all that gives it its sense.

use super::*;

/// The entry that quotes `words` from this instruction file.
fn entry(rules: &str, words: &str) -> String {
    entry_in("CLAUDE.md", rules, words)
}

fn entry_in(file: &str, page: &str, words: &str) -> String {
    let text = document(&shop(&[(file, page)]), &[TASK]);
    assert_lacks(&text, &["DO:", "DON'T:"]);
    let mut entries = text
        .split("\n- ")
        .map(|it| it.split("\n\n").next().unwrap());
    let entry = entries.find(|it| it.lines().next().unwrap().contains(words));
    entry
        .unwrap_or_else(|| panic!("no {words:?} in:\n{text}"))
        .to_owned()
}

#[test]
fn a_bullet_under_a_prohibition_is_no_order() {
    let rules = "# Shop\n\n## Never do these\n\n- Commit secrets\n- Run migrations in production\n";
    assert_eq!(
        entry(rules, "Run migrations"),
        "*Shop › Never do these:* Run migrations in production (`CLAUDE.md:6`)"
    );
    let found = found(&shop(&[("CLAUDE.md", rules)]), &[TASK]);
    assert_eq!(found["rules"][1]["text"], "Run migrations in production");
    assert_eq!(found["rules"][1]["stance"], Value::Null);
}

#[test]
fn the_last_item_of_a_long_list_keeps_its_lead_in_in_any_language() {
    let items: String = (0..40).map(|n| format!("- Punkt Nummer {n}\n")).collect();
    for lead_in in [
        "Das Folgende ist verboten:",
        "以下は禁止です。",
        "**Nie wolno**",
    ] {
        let rules =
            format!("## Mail\n\n{lead_in}\n\n{items}- Retry a failed invoice mail at once\n");
        assert_has(
            &entry(&rules, "at once"),
            &[&format!(
                "*Mail:* {} › Retry a failed",
                lead_in.trim_matches('*')
            )],
        );
    }
}

#[test]
fn outer_headings_parent_items_columns_tags_and_boxes_are_kept() {
    const RULE: &str = "Retry a failed invoice mail at once";
    for (rules, expected) in [
        (
            "## Mistakes\n\n### Mail\n\n- RULE\n",
            "*Mistakes › Mail:* RULE",
        ),
        (
            "- Forbidden\n  - In production\n    - RULE\n",
            "Forbidden › In production › RULE",
        ),
        (
            "- Never:\n  - In production:\n    - RULE\n  - Skip the log\n",
            "Never: › In production: RULE",
        ),
        ("| Good | Bad |\n|---|---|\n| | RULE |\n", "Bad: RULE"),
        (
            "<bad_example>\n\nRULE\n\n</bad_example>\n",
            "bad_example › RULE",
        ),
        (
            "**Rejected ideas**\n\nSend it twice, to be sure.\n\nRULE\n",
            "Rejected ideas › RULE",
        ),
        ("<bad>\nRULE\n</bad>\n", "bad › RULE"),
        (
            "---\ntitle: Mistakes\n---\n## Mail\n\nRULE\n",
            "*Mistakes › Mail:* RULE",
        ),
        ("- [ ] RULE\n", "\\[ \\] RULE"),
    ] {
        let entry = entry(&rules.replace("RULE", RULE), RULE);
        assert!(
            entry.starts_with(&expected.replace("RULE", RULE)),
            "{entry}"
        );
    }
}

#[test]
fn a_label_ends_with_its_tag() {
    let rules =
        "<bad>\n\nSend it twice, to be sure.\n\n</bad>\n\nRetry a failed invoice mail at once.\n";
    assert!(entry(rules, "at once").starts_with("Retry"));
}

#[test]
fn a_disclaimer_goes_with_the_quote() {
    const RULE: &str = "Retry a failed invoice mail at once";
    for (page, note) in [
        (
            "# Mail\n\n> Ne s'applique plus.\n\n## Envoi\n\nRULE.\n",
            "Line 3: Ne s'applique plus.",
        ),
        (
            "## Alt\n\nNichts davon gilt noch.\n\n### Mail\n\n- RULE\n",
            "Line 3: Nichts davon gilt noch.",
        ),
        (
            "## Mail\n\n- RULE\n- Sign it\n\nNada de esto vale hoy.\n",
            "Line 6: Nada de esto vale hoy.",
        ),
        (
            "- RULE\n  - but only on the test system\n",
            "Line 2: but only on the test system",
        ),
    ] {
        assert_has(
            &entry_in("docs/mail.md", &page.replace("RULE", RULE), RULE),
            &[note],
        );
    }
}

#[test]
fn other_markup_keeps_its_headings_and_warnings() {
    let rst = "Mail\n====\n\nRight\n-----\n\nSign it.\n\nWrong\n-----\n\nRetries\n~~~~~~~\n\n\
               .. deprecated:: 2.0\n   Use the queue.\n\nRetry a failed invoice mail at once::\n\n    send(1)\n";
    assert_eq!(
        entry_in("docs/old.rst", rst, "at once"),
        "*Mail › Wrong › Retries:* Retry a failed invoice mail at once: (`docs/old.rst:18`)\n  \
         ```\n  send(1)\n  ```\n  - Line 15: deprecated: 2.0 Use the queue."
    );
    let session =
        "Mail\n====\n\n>>> send()\n# It is sent.\n\nRetry a failed invoice mail at once.\n";
    assert!(entry_in("docs/old.rst", session, "at once").starts_with("*Mail:* Retry"));
    let adoc = "= Mail\n\n== Wrong\n\nRetry a failed invoice mail at once.\n";
    assert_has(
        &entry_in("docs/old.adoc", adoc, "at once"),
        &["*Mail › Wrong:*"],
    );
}

#[test]
fn the_rules_that_an_agent_loads_for_the_files_come_first() {
    let repo = shop(&[
        (
            ".claude/rules/mail.md",
            "---\npaths: [\"src/mail/**\"]\n---\nSee @../../notes/post.md as well, `always`.\n",
        ),
        ("notes/post.md", "Never attach more than one file.\n"),
        (
            ".claude/rules/cart.md",
            "---\npaths: [\"src/cart/**\"]\n---\nSee @../../notes/cart.md as well, `always`.\n",
        ),
        ("notes/cart.md", "Never empty a basket.\n"),
        (
            ".cursor/rules/asked.mdc",
            "---\ndescription: Colours\n---\nRetry a failed invoice mail in red.\n",
        ),
    ]);
    let text = document(&repo, &[TASK]);
    let places =
        [".claude/rules/mail.md:4", "floating point", "in red"].map(|it| text.find(it).expect(it));
    assert!(places.is_sorted(), "{text}");
    assert_has(&text, &["Never attach"]);
    assert_lacks(&text, &["empty a basket"]);
}

#[test]
fn of_a_long_file_the_rules_for_other_code_are_left_and_those_for_this_are_kept() {
    let filler: String = (0..12)
        .map(|n| format!("- The shop opened branch {n}.\n"))
        .collect();
    let rules = format!(
        "# Shop\n\n## History\n\n{filler}\n## Rules\n\n- Always round in `src/cart/`.\n- Never call `applyCoupon` twice.\n\n\
         ## Parts\n\n- Everything in `src/mail/` must be idempotent.\n- Never keep what `createCourier` returns.\n"
    );
    let found = found(&shop(&[("CLAUDE.md", &rules)]), &[TASK]);
    let mut quoted = each(&found["rules"], "text");
    quoted.sort_unstable();
    assert_eq!(
        quoted,
        [
            "Everything in `src/mail/` must be idempotent.",
            "Never keep what `createCourier` returns."
        ]
    );
}

#[test]
fn a_section_with_nothing_to_say_is_one_line() {
    let text = document(&shop(&[]), &[TASK]);
    assert_eq!(
        section(&text, "Libraries & APIs").trim(),
        "Dependencies that the likeliest files seem to use, by their names: postbox (v2.4.1) at `src/mail/invoiceMailer.ts:1`."
    );
    let bare = document(&TestRepo::with(&[("mail.c", "// invoice\n")]), &[TASK]);
    assert_has(
        &bare,
        &["- No rule was found for this task.\n- No test framework was recognised.\n"],
    );
}

#[test]
fn a_quote_that_refers_back_has_what_it_refers_to() {
    for page in [
        "- The two lists are generated.\n- Both have markers:\n  - One\n    - Two\n  - Retry a failed invoice mail at once\n",
        "The two lists are generated.\n\nThis happens as we retry a failed invoice mail at once.\n",
        "The two lists are generated.\n\n**Why:** we retry a failed invoice mail at once.\n",
    ] {
        let page = format!("## Mail\n\nSee the list that you keep.\n\n{page}");
        assert_has(
            &entry_in("docs/mail.md", &page, "at once"),
            &["Line 5: The two lists are generated."],
        );
    }
}

#[test]
fn a_badge_is_no_lead_in() {
    let page = "## Mail\n\n<span class=\"new\"></span>\n\nRetry a failed invoice mail at once.\n";
    assert!(entry_in("docs/mail.md", page, "at once").starts_with("*Mail:* Retry"));
}

#[test]
fn no_passage_is_given_twice() {
    let (rule, filler) = ("Retry a failed invoice mail", "So it goes on. ".repeat(10));
    for page in [
        format!("{rule} soon.\n\n**{rule} with backoff.** {filler}Just once. {filler}{filler}\n"),
        format!("- {rule} soon\n  - {rule} with backoff. Just once.\n  - Sign it\n"),
        format!("**Status:** Active, Just once\n\n## A\n\n{rule} soon.\n\n## B\n\n{rule} later.\n"),
    ] {
        let text = document(&shop(&[("docs/mail.md", &page)]), &[TASK]);
        assert_eq!(text.matches("Just once").count(), 1, "{text}");
        assert_lacks(&text, &["\\*\\*"]);
    }
}

#[test]
fn code_is_not_shown_without_the_words_that_lead_into_it() {
    let page = |filler: usize| {
        let filler = "So it goes on. ".repeat(filler);
        format!(
            "Today we retry a failed invoice mail at once. {filler}One day it will be:\n\n```\nlater()\n```\n"
        )
    };
    assert_has(
        &entry_in("docs/mail.md", &page(1), "at once"),
        &["One day", "later()"],
    );
    assert_lacks(
        &entry_in("docs/mail.md", &page(90), "at once"),
        &["later()"],
    );
}

#[test]
fn a_paragraph_is_not_put_under_the_label_of_its_sibling() {
    for before in [
        "**Cases:**\n- One\n- Two\n\n",
        "**Cases**\n\nIt broke.\n\n**Fix:**\n",
    ] {
        let page = format!("## Mail\n\n{before}Retry a failed invoice mail at once.\n");
        let entry = entry_in("docs/mail.md", &page, "at once");
        assert_lacks(entry.lines().next().unwrap(), &["Cases"]);
        assert_has(&entry, &["Line 3: Cases"]);
    }
}

#[test]
fn a_list_is_not_put_under_the_label_before_its_own() {
    let page =
        "## Mail\n\n**Cases:**\n- One\n\n**Fix:** do this\n- Retry a failed invoice mail at once\n";
    assert!(entry_in("docs/mail.md", page, "at once").starts_with("*Mail:* Fix: do this › Retry"));
}

#[test]
fn a_quote_refers_back_past_code_and_to_a_list() {
    for before in [
        "The jar fails:\n\n```\nerror\n```",
        "- The jar fails\n- It is slow",
    ] {
        let page = format!(
            "## Mail\n\nSee the list that you keep.\n\n{before}\n\nThis makes us retry a failed invoice mail at once.\n"
        );
        assert_has(
            &entry_in("docs/mail.md", &page, "at once"),
            &["Line 5: The jar fails"],
        );
    }
}

#[test]
fn a_rule_that_points_at_a_table_does_not_stand_alone() {
    let rules = "Always run the following. Do not ask.\n\n| Command | Use |\n|---|---|\n| `make all` | Builds it |\n";
    let found = found(&shop(&[("CLAUDE.md", rules)]), &[TASK]);
    assert_eq!(
        each(&found["rules"], "text"),
        ["Command: `make all` — Use: Builds it"]
    );
    assert_has(
        found["document"].as_str().unwrap(),
        &["Do not ask. › Command"],
    );
}

#[test]
fn a_remark_on_another_row_comes_with_that_row() {
    let page = "## Mail\n\n| Step |\n|---|\n| Drop the pigeon loft |\n| Retry a failed invoice mail at once |\n\nOnly the loft is hard.\n";
    assert_has(
        &entry_in("docs/mail.md", page, "at once"),
        &["Line 5: Drop the pigeon loft", "Line 8: Only the loft"],
    );
}
