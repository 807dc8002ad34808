//! What a reader should be spared, above all in a repository of many packages.

use super::*;

const CARD: &str = "use crate::{auth::md5, net};\nuse tracing::info;\n\n\
    pub fn label() -> u8 {\n    md5::digest(net::PORT)\n}\n\n\
    /// Charges a card.\npub fn bill() {\n    info!(\"done\");\n}\n";
const OWN_TESTS: &str = "\n#[cfg(test)]\n#[cfg(unix)]\nmod tests {\n    use rand::Rng;\n\n    \
    #[test]\n    fn works() {\n        assert_eq!(1, 1);\n    }\n}\n";

fn workspace(more: &[(&str, &str)]) -> TestRepo {
    let packages = [
        (
            "pay/Cargo.toml",
            "[package]\nname = \"pay\"\n[dependencies]\ntracing = \"0.1\"\nmd5 = \"0.7\"\nrand = \"0.9\"\n",
        ),
        ("wire/Cargo.toml", "[package]\nname = \"wire\"\n"),
        ("wire/tests/test_frames.rs", "#[test]\nfn frames() {}\n"),
    ];
    TestRepo::with(&[&packages, more].concat())
}

#[test]
fn a_library_is_one_that_the_code_itself_imports() {
    let repo = workspace(&[("pay/src/card.rs", &format!("{CARD}{OWN_TESTS}"))]);
    let found = found(&repo, &["charge a card"]);
    assert_eq!(each(&found["libraries"], "name"), ["tracing"]);
    assert_has(
        found["document"].as_str().unwrap(),
        &["related: in the same file"],
    );
}

#[test]
fn a_comment_counts_for_the_definition_below_it() {
    let found = found(&workspace(&[("pay/src/card.rs", CARD)]), &["charge a card"]);
    assert_eq!(found["excerpt"]["line"], 9);
}

#[test]
fn the_example_and_the_command_are_those_of_the_files_own_package() {
    let repo = workspace(&[
        ("pay/src/card.rs", CARD),
        ("pay/tests/card.rs", "pub fn sample_card() {}\n"),
        ("pay/tests/flow.rs", "#[test]\nfn flows() {}\n"),
    ]);
    for round in 0..3 {
        repo.write("pay/src/card.rs", format!("{CARD}// {round}\n"));
        repo.write(
            "wire/tests/test_frames.rs",
            format!("#[test]\nfn frames{round}() {{}}\n"),
        );
        repo.commit("Tidy");
    }
    let setup = &found(&repo, &["charge a card"])["tests"][0];
    assert_eq!(setup["run_command"], "cd pay && cargo test");
    assert_eq!(setup["example_test_file"], "pay/tests/flow.rs");
}

#[test]
fn a_rule_is_given_once_and_only_for_the_language_at_hand() {
    let rule = "- Always start the local database before the suite runs, and stop it afterwards, since a \
        server that is left over keeps its port and makes every later run fail in a way that is hard to read";
    let repo = workspace(&[
        ("pay/src/card.rs", CARD),
        (
            "AGENTS.md",
            &format!("## Rules\n\n{rule}.\n\n## Python rules\n\n- Never use a bare except.\n"),
        ),
        ("CLAUDE.md", &format!("## Rules\n\n{rule} at first.\n")),
    ]);
    assert_eq!(
        each(&found(&repo, &["charge a card"])["rules"], "text").len(),
        1
    );
}

#[test]
fn a_packages_rules_for_a_language_are_not_all_quoted() {
    let rules: String = (0..40)
        .map(|n| format!("- Always mind point {n}.\n"))
        .collect();
    let repo = workspace(&[
        ("pay/src/card.rs", CARD),
        (
            "pay/.cursor/rules/all.mdc",
            &format!("---\nglobs: \"**/*.rs\"\n---\n{rules}"),
        ),
    ]);
    let found = found(&repo, &["charge a card"]);
    assert_eq!(each(&found["rules"], "text").len(), 12);
    assert_eq!(found["rule_files"][0], "pay/.cursor/rules/all.mdc");
}

#[test]
fn core_rules_on_style_suit_any_code_and_those_on_tests_suit_that_focus() {
    let repo = shop(&[
        (
            "rules/core/code-style-patterns.mdc",
            "- Prefer early returns.\n",
        ),
        (
            "rules/core/tdd-workflow.mdc",
            "- Always see it go red first.\n",
        ),
    ]);
    let text = document(&repo, &[TASK]);
    assert_has(&text, &["Prefer early returns"]);
    assert_lacks(&text, &["go red"]);
    assert_has(&document(&repo, &[TASK, "--focus", "testing"]), &["go red"]);
}

#[test]
fn words_far_apart_and_a_skills_own_pages_are_no_documentation() {
    let apart = format!(
        "A retry is cheap. {}Each mail is too.\n",
        "So it goes on. ".repeat(10)
    );
    let repo = shop(&[
        ("docs/costs.md", &apart),
        (".claude/skills/audit/SKILL.md", "CheckResults things.\n"),
        (
            ".claude/skills/audit/sample.md",
            "Retry a failed invoice mail with backoff, say.\n",
        ),
    ]);
    assert_lacks(&document(&repo, &[TASK]), &["docs/costs.md", "sample.md"]);
}

#[test]
fn names_and_addresses_in_a_saved_document_can_be_copied() {
    let task = "Retry & log mails -> @acme/post (#12), as https://example.com/a says";
    let text = document(&shop(&[]), &[task, "--library", "@acme/post"]);
    assert_has(&text, &[&format!("Task: {task}\n"), "### @acme/post\n"]);
    assert_lacks(&text, &["\u{200b}"]);
}

#[test]
fn a_habit_is_not_told_where_the_likeliest_file_has_the_opposite() {
    let told = |own: &str| {
        let repo = TestRepo::with(&[
            ("card.py", &*format!("def charge_card():\n    {own}\n")),
            ("fees.py", "def charge_card_fee():\n    logger.info(1)\n"),
        ]);
        let found = found(&repo, &["charge a card in card.py"]);
        assert_eq!(each(&found["code"], "path"), ["card.py", "fees.py"]);
        found["conventions"].to_string().contains("`logger`")
    };
    assert!(told("pass"));
    assert!(!told("console.print(1)"));
}

#[test]
fn a_file_is_said_to_match_only_words_that_it_has() {
    let repo = TestRepo::with(&[("pods.py", "import containers\n# arrays, or an array\n")]);
    let found = found(&repo, &["array contains"]);
    assert_has(
        each(&found["code"], "why")[0],
        &["its text matches \"array\", \"containers\""],
    );
}

#[test]
fn a_call_is_no_definition() {
    for (file, text) in [
        (
            "card.rs",
            "fn charge() {\n    Ok(match card.next() {\n    })\n}\n",
        ),
        (
            "card.js",
            "function charge() {\n  chargeLater(function () {\n  });\n}\n",
        ),
        (
            "card.go",
            "func charge() {\n\tvar card struct {\n\t\tmodule string\n\t}\n}\n",
        ),
        ("Card.kt", "fun List<Card>?.charge() {\n}\n"),
        (
            "Card.java",
            "void charge() {\n  synchronized(card) {\n  }\n}\n",
        ),
        (
            "card.c",
            "int charge(void) {\n  struct card *it;\n}\nTEST(card, works) {\n}\n",
        ),
        (
            "card.ts",
            "import {\n  type Card\n} from './a';\nfunction charge() {}\nexport default wrap({\n});\n",
        ),
        (
            "card.py",
            "def charge():\n    pass\nwith card(1) as it:\n    pass\n",
        ),
    ] {
        let found = found(&TestRepo::with(&[(file, text)]), &["charge a card"]);
        assert_eq!(each(&found["code"][0]["definitions"], "name"), ["charge"]);
    }
}

#[test]
fn a_member_has_the_versions_of_its_workspace() {
    let lock = |version: &str| {
        format!("version = 3\n\n[[package]]\nname = \"postbox\"\nversion = \"{version}\"\n")
    };
    for (workspace, version) in [
        ("members = [\"crates/*\"]", "1.9.0"),
        (
            "members = [\"crates/*\"]\nexclude = [\"crates/pay\"]",
            "1.2.0",
        ),
        ("members = [\"other\"]", "1.2.0"),
    ] {
        let repo = TestRepo::with(&[
            ("Cargo.toml", &*format!("[workspace]\n{workspace}\n")),
            ("Cargo.lock", &*lock("1.9.0")),
            (
                "crates/pay/Cargo.toml",
                "[package]\nname = \"pay\"\n[dependencies]\npostbox = \"1\"\n",
            ),
            ("crates/pay/Cargo.lock", &*lock("1.2.0")),
            (
                "crates/pay/src/card.rs",
                "use postbox::Courier;\nfn charge() {}\n",
            ),
        ]);
        assert_eq!(
            found(&repo, &["charge a card"])["libraries"][0]["version"],
            version,
            "{workspace}"
        );
    }
}

#[test]
fn a_comment_shows_no_habit() {
    let repo = TestRepo::with(&[
        (
            "card.py",
            "def charge():\n    # logger.info(1)\n    say(\"logger.info(1)\")  # logger.info(1)\n",
        ),
        (
            "test_card.py",
            "# No monkeypatch here.\ndef test_charge():\n    assert 1\n    say('monkeypatch')\n",
        ),
    ]);
    let text = document(&repo, &["charge a card"]);
    assert_has(
        &text,
        &[
            "`test_card.py` (has a like path)",
            "Assertions: `assert` (line 3: `assert 1`)",
        ],
    );
    assert_lacks(&text, &["`logger` is called", "Mocks:"]);
}

#[test]
fn a_built_manual_and_a_helper_are_not_listed() {
    let repo = TestRepo::with(&[
        ("card.go", "package pay\n\nfunc Charge() {}\n"),
        ("test_card.go", "package pay\n"),
        ("doc/Card.html", "<p>Charge a card</p>\n"),
    ]);
    let found = found(&repo, &["charge a card"]);
    assert!(!each(&found["code"], "path").contains(&"doc/Card.html"));
    assert_eq!(found["code"][0]["tests"], serde_json::json!([]));
}

#[test]
fn a_habit_is_told_only_of_a_listed_file_and_denies_nothing() {
    let card =
        "export const a = 1;\nexport const b = 1;\nexport const c = 1;\nexport default charge;\n";
    let repo = TestRepo::with(&[("card.ts", card), ("tea_pot.ts", ""), ("tea_cup.ts", "")]);
    let text = document(&repo, &["charge a card"]);
    assert_has(&text, &["There is a named export: `export const a = 1;`\n"]);
    assert_lacks(&text, &["snake_case"]);
}

#[test]
fn a_tests_import_is_told_as_written_and_a_samples_is_none() {
    let ties = |test: &str| {
        let repo = TestRepo::with(&[
            ("shop/card.py", "def charge():\n    pass\n"),
            ("tests/unit/test_card.py", test),
        ]);
        found(&repo, &["charge a card"])["code"][0]["test_ties"].to_string()
    };
    assert_eq!(
        ties("from shop import card\n"),
        r#"["imports `card` from `shop`"]"#
    );
    assert_eq!(ties("import shop.card\n"), r#"["imports `shop.card`"]"#);
    assert_eq!(ties("from shop import fees as card\n"), "[]");
    assert_eq!(ties("SAMPLE = '''\nimport shop.card\n'''\n"), "[]");
}
