//! Which rules and passages of long files bear on a task.

use super::*;

/// With so many other passages, a file is not quoted whole.
fn long(text: &str) -> String {
    let more = (0..13).map(|n| format!("The office has a plant number {n}.\n\n"));
    format!("{text}\n## Office\n\n{}", more.collect::<String>())
}

#[test]
fn what_every_change_must_pass_or_come_with_is_quoted_with_its_command() {
    let rules = long(
        "# Shop\n\n## Pull request process\n\n\
         1. Run this after any change.\n\n   ```sh\n   npm run verify\n   ```\n\n\
         2. Create a changeset for each package.\n3. Always ask for two reviewers.\n\n\
         ## Linting\n\nStatic analysis is done with:\n\n```sh\nmake lint\n```\n\n\
         ## Tests\n\nBefore writing tests, read `docs/coupons.md`.\n",
    );
    let text = document(&shop(&[("CLAUDE.md", &rules)]), &[TASK]);
    let wanted = [
        "npm run verify",
        "Create a changeset",
        "make lint",
        "Before writing tests",
        "two reviewers",
    ];
    assert_has(&text, &wanted);
    assert_lacks(&text, &["plant number"]);
}

#[test]
fn a_stressed_rule_needs_one_word_of_the_task() {
    let rules = long(
        "# Shop\n\n## Suppliers\n\n**Important:** Always tell the accountant of a new kind of invoice.\n\n\
         **Important:** Always measure a pallet twice.\n",
    );
    let text = document(&shop(&[(".claude/rules/buying.md", &rules)]), &[TASK]);
    assert_has(&text, &["tell the accountant"]);
    assert_lacks(&text, &["pallet"]);
}

#[test]
fn rules_for_another_folder_or_for_pages_are_left_out() {
    let rules = long(
        "---\nglobs: \"**/*.ts\"\n---\n# Guide\n\n## Carts\n\n- Must be reversible.\n\n\
         ## Mail\n\n- Must have a plain part.\n\n\
         ## Documentation conventions\n\n- Use lower case for a page's name.\n",
    );
    let text = document(&shop(&[(".cursor/rules/all.mdc", &rules)]), &[TASK]);
    assert_has(&text, &["a plain part"]);
    assert_lacks(&text, &["reversible", "lower case"]);
}

#[test]
fn the_entry_of_the_code_that_a_task_names_displaces_passages_with_its_words() {
    let repo = shop(&[
        (
            "docs/commands.md",
            "# Commands\n\n- `mail resend` sends an invoice again.\n",
        ),
        (
            "docs/history-of-post.md",
            "# Post\n\nA coach would resend it, if the horse took no mail.\n",
        ),
        (
            "docs/todo.md",
            "# Later\n\n- Let `mail resend` skip a paid invoice.\n",
        ),
    ]);
    let found = found(&repo, &["Let `shop mail resend` skip a paid invoice"]);
    assert_eq!(
        each(&found["docs"], "text"),
        ["`mail resend` sends an invoice again."]
    );
}

#[test]
fn rules_on_how_any_change_is_made_are_quoted() {
    let rules = long(
        "# Shop\n\nNever start without an agreed issue.\n\n\
         ## Scope discipline\n\n- **Minimal.** One thing for each change.\n\n\
         ## Git: branch names, commits\n\nConventional Commits for both.\n\n\
         ## Comments\n\n- They end with a full stop.\n\n\
         ## Testing\n\n- **Naming**: `describe('fnName()')` for each function.\n\n\
         ## General rules\n\n### Secrets\n\n- Never print a key.\n\n\
         ## What not to do\n\n- Add an `@author` or `fooBar` tag.\n\n\
         ## Error handling & logging\n\n- Wrap each error.\n\n\
         ## The git cache\n\n- It holds ten clones.\n\n\
         ## Releases\n\n- Always tag on a Monday.\n",
    );
    let text = document(&shop(&[("CLAUDE.md", &rules)]), &[TASK]);
    let wanted = [
        "agreed issue",
        "One thing",
        "Conventional",
        "full stop",
        "fnName",
        "print a key",
        "fooBar",
        "Wrap each error",
    ];
    assert_has(&text, &wanted);
    assert_lacks(&text, &["ten clones", "Monday"]);
}

#[test]
fn a_general_rule_is_not_lost_for_being_on_the_topic_too() {
    let items = (0..14).map(|n| format!("- Always retry failed invoice mail {n} with backoff.\n"));
    let rules = format!("# Shop\n\n## Rules\n\n{}", items.collect::<String>());
    let found = found(&shop(&[("CLAUDE.md", &rules)]), &[TASK]);
    assert_eq!(each(&found["rules"], "text").len(), 14);
    assert_eq!(found["rule_files"], serde_json::json!([]));
}

#[test]
fn an_item_that_only_heads_its_list_is_no_rule_of_its_own() {
    let rules = "- Stubs and mocks\n  - Mock only what is needed\n  - Prefer a small fake\n";
    let found = found(&shop(&[("CLAUDE.md", rules)]), &[TASK]);
    assert_eq!(
        each(&found["rules"], "text"),
        ["Mock only what is needed", "Prefer a small fake"]
    );
}

#[test]
fn rules_for_the_browser_are_left_out_of_work_on_the_server() {
    let rules = long("# Shop\n\n## Frontend conventions\n\n- Always use a design token.\n");
    for (file, is_quoted) in [
        ("card.rb", false),
        ("views/card.rb", true),
        ("card.ts", true),
    ] {
        let repo = TestRepo::with(&[(file, "# Charges a card.\n"), ("CLAUDE.md", &rules)]);
        let text = document(&repo, &["charge a card"]);
        assert_eq!(text.contains("design token"), is_quoted, "{text}");
    }
}

#[test]
fn a_rule_is_marked_only_if_a_plain_check_reports_it() {
    let rule = ".claude/rules/mail.md";
    let repo = shop(&[
        (
            rule,
            "- Always call `roundToCents` last.\n- Always read `src/cart/basket.ts`.\n",
        ),
        ("src/cart/cents.ts", "export function roundToCents() {}\n"),
    ]);
    repo.write("src/cart/cents.ts", "export {};\n");
    repo.commit("Tidy");
    repo.commit_removal("src/cart/basket.ts");
    let found = found(&repo, &[TASK]);
    let rules = found["rules"].as_array().unwrap().iter();
    let marked: Vec<&str> = rules
        .flat_map(|it| each(&it["false_claims"], "claim"))
        .collect();
    assert_eq!(marked, ["src/cart/basket.ts"]);
}

#[test]
fn a_list_of_orders_applies_under_any_title_that_names_no_other_code() {
    let list = |name: &str| {
        format!("- Keep {name} small.\n- Avoid a {name} race.\n- One lock for each {name}.\n\n")
    };
    let (general, other) = (list("queue"), list("trolley"));
    let rules = long(&format!(
        "# Shop\n\n## Concurrency\n\n{general}## Cart internals\n\n{other}"
    ));
    let text = document(&shop(&[("CLAUDE.md", &rules)]), &[TASK]);
    assert_has(&text, &["Keep queue small", "One lock for each queue"]);
    assert_lacks(&text, &["trolley"]);
}

#[test]
fn an_order_of_a_guide_is_left_out_only_for_naming_other_code() {
    let rules = long(
        "# Shop\n\n## Portability\n\nThe shop must run on Windows.\n\n\
         Never edit `package-lock.json` by hand.\n\nNever log in `src/cart/`.\n\n\
         ## Code style\n\n### Layout\n\n- The preset is `HOUSE_STYLE`.\n",
    );
    let text = document(&shop(&[("CLAUDE.md", &rules)]), &[TASK]);
    assert_has(&text, &["on Windows", "by hand", "HOUSE_STYLE"]);
    assert_lacks(&text, &["Never log", "plant number"]);
}

#[test]
fn a_prompt_a_plan_a_translation_and_a_migration_guide_are_not_quoted() {
    let page = "# Mail\n\nRetry a failed invoice mail at once.\n";
    for (file, task, is_quoted) in [
        ("src/tools/descriptions/send.md", TASK, false),
        ("docs/rfc/0001-post.md", TASK, false),
        ("i18n/de/post.md", TASK, false),
        ("benchmarks/README.md", TASK, false),
        ("docs/migration.md", TASK, false),
        (
            "docs/migration.md",
            "Retry failed invoice mails after an upgrade",
            true,
        ),
        ("docs/adr/0002-post-migration.md", TASK, true),
        ("docs/src/post.md", TASK, true),
        ("src/mail/README.md", TASK, true),
    ] {
        let text = document(&shop(&[(file, page)]), &[task]);
        assert_eq!(text.contains("at once"), is_quoted, "{file}");
    }
}

#[test]
fn a_passage_that_only_names_the_code_is_left_out() {
    let page = "# MailRelay\n\nThe MailRelay hands letters on.\n\n## Passwords\n\nThe MailRelay takes a password.\n";
    let repo = TestRepo::with(&[
        ("relay.ts", "export class MailRelay {}\n"),
        ("docs/relay.md", page),
    ]);
    let found = found(
        &repo,
        &["Retry with backoff in MailRelay when the server is busy"],
    );
    assert_eq!(
        each(&found["docs"], "text"),
        ["The MailRelay hands letters on."]
    );
}

#[test]
fn a_guide_for_contributors_gives_what_a_change_is_held_to() {
    let guide = "# Contributing\n\nThanks for your interest in the shop.\n\n\
        ## Setup\n\n- Always use the pinned version of Node.\n\n\
        ## Pull requests\n\n- One topic for each of them\n- Never use floating point for money.\n\n\
        ### What not to do\n\n- Squash the commits yourself\n\n\
        ## Releasing\n\nYou must tag the commit.\n\n\
        ## Mail\n\nA failed invoice mail gets a retry with backoff.\n";
    let repo = shop(&[
        (".github/CONTRIBUTING.md", guide),
        ("src/cart/CONTRIBUTING.md", "Always round a coupon down.\n"),
    ]);
    let found = found(&repo, &[TASK]);
    assert_eq!(
        each(&found["rules"], "text"),
        [
            "Never use floating point for money.",
            "One topic for each of them",
            "Squash the commits yourself",
            "A failed invoice mail gets a retry with backoff.",
        ]
    );
    assert_eq!(found["rules"][1]["applies_by"], "contributing");
    assert_eq!(
        found["rule_files"],
        serde_json::json!([".github/CONTRIBUTING.md"])
    );
    assert_lacks(&found["docs"].to_string(), &["CONTRIBUTING"]);
    assert_has(
        found["document"].as_str().unwrap(),
        &["Pull requests › What not to do:* Squash the commits"],
    );
}

#[test]
fn a_guide_that_the_instructions_import_is_quoted_once() {
    let repo = shop(&[
        ("CLAUDE.md", "# Shop\n\nSee @CONTRIBUTING.md\n"),
        ("CONTRIBUTING.md", "- Always sign your commits.\n"),
    ]);
    assert_eq!(document(&repo, &[TASK]).matches("Always sign").count(), 1);
}
