//! The tests of a file, and a command that runs the one that is shown.

use serde_json::json;

use super::*;

const VITEST: &str = "import { it } from 'vitest';\nit('charges', () => {});\n";

#[track_caller]
fn assert_commands(files: &[(&str, &str)], suite: &str, example: &str) {
    let found = found(&TestRepo::with(files), &["charge a card"]);
    let setup = &found["tests"][0];
    assert_eq!(
        json!([setup["run_command"], setup["example_command"]]),
        json!([suite, example])
    );
}

#[test]
fn a_script_is_offered_only_if_it_runs_the_example() {
    let direct = "npx vitest run test/integration/card.test.ts";
    for (scripts, suite, example) in [
        (
            json!({"test": "vitest run"}),
            "npm test",
            "npm test -- test/integration/card.test.ts",
        ),
        (json!({"test": "vitest run src"}), direct, direct),
        (json!({"test": "playwright test"}), direct, direct),
        (
            json!({"test": "vitest run --exclude '**/integration/**'"}),
            direct,
            direct,
        ),
        (
            json!({"test": "vitest run test && eslint"}),
            "npm test",
            direct,
        ),
        (
            json!({"test": "vitest run", "test:integration": "vitest run -c vitest.integration.config.ts", "test:e2e": "vitest run"}),
            "npm run test:integration",
            "npm run test:integration -- test/integration/card.test.ts",
        ),
    ] {
        let manifest = json!({"scripts": scripts}).to_string();
        let files = [
            ("package.json", &*manifest),
            ("src/card.ts", "// charge\n"),
            ("test/integration/card.test.ts", VITEST),
        ];
        assert_commands(&files, suite, example);
    }
}

#[test]
fn an_example_from_another_package_is_run_there() {
    let files = [
        ("pay/package.json", r#"{"scripts": {"test": "vitest run"}}"#),
        ("pay/card.ts", "// charge\n"),
        ("web/package.json", r#"{"scripts": {"test": "vitest run"}}"#),
        ("web/page.test.ts", VITEST),
    ];
    assert_commands(
        &files,
        "cd web && npm test",
        "cd web && npm test -- page.test.ts",
    );
}

#[test]
fn what_the_usual_command_passes_by_is_named() {
    let pytest = |config: &str, test: &str, command: &str| {
        let files = [
            ("pytest.ini", config),
            ("card.py", "# charge\n"),
            ("tests/slow/test_card.py", test),
        ];
        assert_commands(&files, command, command);
    };
    pytest(
        "[pytest]\ntestpaths = tests/unit\n",
        "def test_a(): pass\n",
        "pytest tests/slow/test_card.py",
    );
    pytest(
        "[pytest]\naddopts = -m 'not slow'\n",
        "@pytest.mark.slow\ndef test_a(): pass\n",
        "pytest -m '' tests/slow/test_card.py",
    );
    assert_commands(
        &[
            ("go.mod", "module shop\n"),
            ("pay/card.go", "// charge\n"),
            (
                "pay/card_test.go",
                "//go:build db\n\nfunc TestA(t *testing.T) {}\n",
            ),
        ],
        "go test -tags db ./...",
        "go test -tags db ./pay",
    );
    assert_commands(
        &[
            ("Gemfile", "gem 'minitest'\n"),
            ("bin/rails", ""),
            ("app/card.rb", "# charge\n"),
            ("test/system/card_test.rb", "class A < Minitest::Test\n"),
        ],
        "bin/rails test test/system/card_test.rb",
        "bin/rails test test/system/card_test.rb",
    );
    assert_commands(
        &[
            ("Cargo.toml", "[package]\nname = \"shop\"\n"),
            ("src/card.rs", "// charge\n"),
            (
                "tests/card.rs",
                "#![cfg(feature = \"db\")]\n#[test]\nfn pays() {}\n",
            ),
        ],
        "cargo test --features db",
        "cargo test --features db pays",
    );
    assert_commands(
        &[
            ("gradlew", ""),
            ("pay/build.gradle", ""),
            ("pay/src/main/Card.java", "// charge\n"),
            ("pay/src/test/CardTest.java", "import org.junit.Test;\n"),
        ],
        "./gradlew test",
        "./gradlew -p pay test --tests CardTest",
    );
}

#[test]
fn a_test_with_another_name_is_found_if_it_uses_the_file() {
    let tests = |others: &[(&str, &str)]| {
        let files = [&[("shop/card.py", "def charge_card(): pass\n")], others].concat();
        found(&TestRepo::with(&files), &["charge a card"])["code"][0]["tests"].clone()
    };
    let (uses, other) = ("from shop.card import charge_card\n", "import post\n");
    assert_eq!(tests(&[("tests/test_cards.py", other)]), json!([]));
    assert_eq!(
        tests(&[("shop/tests/test_cards.py", other)]),
        json!(["shop/tests/test_cards.py"])
    );
    assert_eq!(
        tests(&[
            ("tests/test_shop_card.py", uses),
            ("tests/test_post_card.py", other)
        ]),
        json!(["tests/test_shop_card.py"])
    );
    assert_eq!(
        tests(&[
            ("tests/test_payments.py", uses),
            ("tests/conftest.py", uses),
            ("tests/test_post.py", other)
        ]),
        json!(["tests/test_payments.py"])
    );
}

#[test]
fn a_test_belongs_to_the_nearest_file_of_its_name() {
    let repo = TestRepo::with(&[
        ("app/public/boards/card.rb", "# charge\n"),
        ("app/boards/card.rb", ""),
        ("test/public/boards/card_test.rb", ""),
        ("test/boards/card_test.rb", ""),
    ]);
    assert_eq!(
        found(&repo, &["charge"])["code"][0]["tests"],
        json!(["test/public/boards/card_test.rb"])
    );
}

#[test]
fn the_extra_or_group_that_holds_pytest_is_asked_for() {
    let extra = "[project.optional-dependencies]\nweb = [\"flask\"]\ndev = [\"pytest>=8\"]\n";
    for (lock, tables, command) in [
        ("uv.lock", extra, "uv run --extra dev pytest"),
        (
            "uv.lock",
            "[dependency-groups]\ntest = [\"pytest\"]\n",
            "uv run --group test pytest",
        ),
        (
            "uv.lock",
            "[dependency-groups]\ndev = [\"pytest\"]\n",
            "uv run pytest",
        ),
        (
            "poetry.lock",
            extra,
            "poetry install --extras dev && poetry run pytest",
        ),
        ("pdm.lock", extra, "pdm install -G dev && pdm run pytest"),
    ] {
        let manifest = format!("[project]\nname = \"shop\"\n{tables}");
        let files = [
            ("pyproject.toml", &*manifest),
            (lock, ""),
            ("card.py", "# charge\n"),
            ("tests/test_card.py", "def test_a(): pass\n"),
        ];
        assert_commands(&files, command, &format!("{command} tests/test_card.py"));
    }
}

#[test]
fn an_end_to_end_test_is_the_last_choice_for_the_example() {
    let files = [
        ("package.json", r#"{"scripts": {"test": "vitest run"}}"#),
        ("src/card.ts", "// charge\n"),
        ("tests/e2e/card.test.ts", VITEST),
        ("tests/unit/fees.test.ts", VITEST),
    ];
    assert_commands(&files, "npm test", "npm test -- tests/unit/fees.test.ts");
}

#[test]
fn a_helper_package_with_code_of_its_own_tests_only_that() {
    let repo = TestRepo::with(&[
        ("Cargo.toml", "[package]\nname = \"shop\"\n"),
        ("src/cli/mod.rs", "// charge\n"),
        ("tests/perf/Cargo.toml", "[package]\nname = \"perf\"\n"),
        ("tests/perf/src/main.rs", "fn main() {}\n"),
        ("tests/perf/tests/cli.rs", "#[test]\nfn runs() {}\n"),
    ]);
    assert_eq!(found(&repo, &["charge"])["code"][0]["tests"], json!([]));
}

#[test]
fn the_habits_of_tests_are_those_of_the_example() {
    let repo = TestRepo::with(&[
        ("Cargo.toml", "[package]\nname = \"shop\"\n"),
        ("src/card.rs", "// charge\n"),
        ("tests/card.rs", "#[test]\nfn pays() { assert!(true) }\n"),
        ("tests/post.rs", "#[rstest]\nfn sends() {}\n"),
    ]);
    let setup = &found(&repo, &["charge a card"])["tests"][0];
    assert_eq!(
        json!([setup["assertion_style"], setup["fixtures"]]),
        json!(["assert!", null])
    );
}

#[test]
fn the_runner_is_the_one_that_the_example_imports() {
    let test = "import { it, vi } from 'bun:test';\nit('charges', () => vi.fn());\n";
    let files = [
        ("package.json", "{}"),
        ("card.ts", "// charge\n"),
        ("card.test.ts", test),
    ];
    assert_commands(&files, "bun test card.test.ts", "bun test card.test.ts");
}

#[test]
fn the_runner_is_started_by_the_projects_own_manager() {
    for (manifest, other, launcher) in [
        (
            r#"{"packageManager": "pnpm@9.0.0"}"#,
            "yarn.lock",
            "pnpm exec",
        ),
        (
            r#"{"devEngines": {"packageManager": {"name": "bun"}}}"#,
            "LICENSE",
            "bunx",
        ),
        ("{}", "yarn.lock", "yarn"),
    ] {
        let files = [
            ("package.json", manifest),
            (other, ""),
            ("card.ts", "// charge\n"),
            ("card.test.ts", VITEST),
        ];
        let command = format!("{launcher} vitest run card.test.ts");
        assert_commands(&files, &command, &command);
    }
}

#[test]
fn a_like_name_or_a_shared_method_makes_no_test_of_a_file() {
    let go = "package ui\n\nfunc NewCard() {}\n\nfunc (c *Card) HandleMsg() {} // charge\n";
    for (file, text, test, unrelated, related) in [
        (
            "bench/card.py",
            "# charge\n",
            "shop/tests/test_card.py",
            "import shop\n",
            "from bench import card\n",
        ),
        (
            "ui/card.go",
            go,
            "ui/menu_test.go",
            "menu.HandleMsg()\n",
            "NewCard()\n",
        ),
    ] {
        for (content, expected) in [(unrelated, json!([])), (related, json!([test]))] {
            let found = found(
                &TestRepo::with(&[(file, text), (test, content)]),
                &["charge a card"],
            );
            let mut code = found["code"].as_array().unwrap().iter();
            assert_eq!(
                code.find(|it| it["path"] == file).unwrap()["tests"],
                expected,
                "{content}"
            );
        }
    }
}

#[test]
fn tests_for_every_platform_are_not_run_by_the_task_of_one() {
    let repo = TestRepo::with(&[
        ("build.gradle.kts", ""),
        ("common/src/Card.kt", "fun charge() {}\n"),
        (
            "common/test/CardTest.kt",
            "import kotlin.test.Test\n@Test\nfun charges() {}\n",
        ),
    ]);
    let found = found(&repo, &["charge a card"]);
    assert_eq!(found["tests"][0]["run_command"], "gradle allTests");
}

#[test]
fn a_test_elsewhere_must_import_the_file_itself() {
    let python = (
        "src/shop/card.py",
        "def charge_card(): pass\n",
        "tests/cli/test_card.py",
    );
    let script = (
        "src/pay/card.ts",
        "export function chargeCard() {}\n",
        "src/ui/useCard.test.ts",
    );
    for ((file, code, test), content, is_related) in [
        (python, "from shop.cli.card import charge_card\n", false),
        (python, "from shop.card import other\n", true),
        (python, "from shop import card\n", true),
        (python, "from shop import (\n    charge_card,\n)\n", true),
        (script, "import { chargeCard } from './card';\n", false),
        (script, "import { other } from '../pay/card.js';\n", true),
        (script, "import { other } from '@/pay/card';\n", true),
        (script, "import { chargeCard } from '../pay';\n", true),
    ] {
        let found = found(
            &TestRepo::with(&[(file, code), (test, content)]),
            &["charge a card"],
        );
        let mut code = found["code"].as_array().unwrap().iter();
        let tests = &code.find(|it| it["path"] == file).unwrap()["tests"];
        assert_eq!(*tests == json!([test]), is_related, "{content}");
    }
}

#[test]
fn an_example_keeps_its_decorators() {
    let case = "@pytest.mark.anyio\n@pytest.mark.parametrize(\n    \"n\", [1],\n)\nasync def test_charge(n):\n    assert n";
    let test = format!("@other\ndef helper():\n    pass\n{case}\n");
    let repo = TestRepo::with(&[("card.py", "# charge\n"), ("test_card.py", &test)]);
    let text = document(&repo, &["charge a card"]);
    assert_has(&text, &["test_card.py:4", &case.replace('\n', "\n  ")]);
    assert_lacks(&text, &["@other"]);
}
