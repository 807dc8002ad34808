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
    ];
    assert_has(&text, &wanted);
    assert_lacks(&text, &["two reviewers", "plant number"]);
}

#[test]
fn a_stressed_rule_needs_one_word_of_the_task() {
    let rules = long(
        "# Shop\n\n## Suppliers\n\n**Important:** Always tell the accountant of a new kind of invoice.\n\n\
         **Important:** Always measure a pallet twice.\n",
    );
    let text = document(&shop(&[("CLAUDE.md", &rules)]), &[TASK]);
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
