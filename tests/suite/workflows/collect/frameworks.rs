//! The test framework and the imported libraries, in each ecosystem.

use serde_json::json;

use super::*;

/// The framework, command, pattern, location, mocks and example; then each library with its version and names.
fn described(files: &[(&str, &str)]) -> (String, String) {
    let found = found(&TestRepo::with(files), &["charge a card"]);
    let fields = [
        "framework",
        "run_command",
        "file_pattern",
        "file_location",
        "mock_library",
        "example_test_file",
    ];
    let setup = fields.map(|field| found["tests"][0][field].as_str().unwrap_or("-"));
    let libraries = found["libraries"].as_array().unwrap().iter();
    let libraries: Vec<Value> = libraries
        .map(|it| json!([it["name"], it["version"], it["apis"]]))
        .collect();
    (
        setup.join(" | "),
        json!(libraries).to_string().replace('"', ""),
    )
}

#[test]
fn javascript_in_a_workspace() {
    let (setup, libraries) = described(&[
        ("pnpm-lock.yaml", ""),
        ("package.json", r#"{"devDependencies": {"vitest": "1"}}"#),
        (
            "api/package.json",
            r#"{"scripts": {"test": "jest"}, "dependencies": {"payly": "3.1.0", "unused": "1.0.0"}, "devDependencies": {"jest": "29"}}"#,
        ),
        (
            "api/card.js",
            "const payly = require('payly/node');\npayly.charge();\n",
        ),
        (
            "api/__tests__/card.test.js",
            "jest.mock('payly');\ntest('charges', () => {});\n",
        ),
    ]);
    assert_eq!(
        setup,
        "jest | cd api && pnpm test | *.test.js | __tests__ | jest | api/__tests__/card.test.js"
    );
    assert_eq!(libraries, "[[payly,3.1.0,[payly.charge]]]");
}

#[test]
fn python() {
    let (setup, libraries) = described(&[
        (
            "pyproject.toml",
            "[project]\nname = \"shop\"\ndependencies = [\"PyYAML>=6\", \"unused\"]\n",
        ),
        (
            "uv.lock",
            "[[package]]\nname = \"pyyaml\"\nversion = \"6.0.2\"\n",
        ),
        (
            "shop/card.py",
            "import os\nfrom yaml import safe_load as load, dump\n\ndef charge(): pass\n",
        ),
        (
            "tests/test_card.py",
            "from unittest.mock import patch\n\ndef test_charge():\n    assert True\n",
        ),
    ]);
    assert_eq!(
        setup,
        "pytest | uv run pytest | test_*.py | tests/ | unittest.mock | tests/test_card.py"
    );
    assert_eq!(libraries, "[[PyYAML,6.0.2,[safe_load,dump]]]");
}

#[test]
fn python_without_pytest() {
    let (setup, _) = described(&[
        ("card.py", "def charge(): pass\n"),
        (
            "test_card.py",
            "import unittest\n\nclass Card(unittest.TestCase):\n    def test_charge(self): pass\n",
        ),
    ]);
    assert_eq!(
        setup,
        "unittest | python -m unittest | test_*.py | co-located | - | test_card.py"
    );
}

#[test]
fn rust() {
    let (setup, libraries) = described(&[
        (
            "Cargo.toml",
            "[package]\nname = \"shop\"\n[dependencies]\npay-kit = \"1\"\nunused = \"1\"\n",
        ),
        (
            "Cargo.lock",
            "[[package]]\nname = \"pay-kit\"\nversion = \"1.2.3\"\n",
        ),
        (
            "src/card.rs",
            "use pay_kit::{Fee, money::Cents};\n// unused::Thing\nfn charge() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn charges() {}\n}\n",
        ),
    ]);
    assert_eq!(
        setup,
        "cargo test | cargo test | - | in the source file | - | src/card.rs"
    );
    assert_eq!(libraries, "[[pay-kit,1.2.3,[Fee,Cents]]]");
}

#[test]
fn go() {
    let (setup, libraries) = described(&[
        (
            "go.mod",
            "module example.com/shop\n\nrequire example.org/pay/v2 v2.1.0\n",
        ),
        (
            "card.go",
            "package shop\n\nimport (\n\t\"fmt\"\n\t\"example.org/pay/v2\"\n)\n\nfunc Charge() { pay.Take() }\n",
        ),
        (
            "card_test.go",
            "func TestCharge(t *testing.T) {\n\tgomock.NewController(t)\n}\n",
        ),
    ]);
    assert_eq!(
        setup,
        "go test | go test ./... | *_test.go | co-located | gomock | card_test.go"
    );
    assert_eq!(libraries, "[[example.org/pay/v2,2.1.0,[pay.Take]]]");
}

#[test]
fn jvm() {
    let (setup, libraries) = described(&[
        ("gradlew", ""),
        (
            "build.gradle",
            "dependencies {\n  implementation 'org.paykit:paykit-core:4.2.0'\n  implementation 'org.other:unused:1.0'\n}\n",
        ),
        (
            "src/main/java/Card.java",
            "import org.paykit.Fee;\n\nclass Card { void charge() {} }\n",
        ),
        (
            "src/test/java/CardTest.java",
            "import org.junit.jupiter.api.Test;\nimport org.mockito.Mock;\n",
        ),
    ]);
    assert_eq!(
        setup,
        "JUnit 5 | ./gradlew test | *Test.java | src/test/ | Mockito | src/test/java/CardTest.java"
    );
    assert_eq!(libraries, "[[org.paykit:paykit-core,4.2.0,[Fee]]]");
}

#[test]
fn ruby() {
    let (setup, libraries) = described(&[
        ("Gemfile", "gem 'pay_kit'\ngem 'rspec'\n"),
        ("Gemfile.lock", "GEM\n  specs:\n    pay_kit (0.9.1)\n"),
        ("lib/card.rb", "def charge\n  PayKit::Fee.new\nend\n"),
        (
            "spec/card_spec.rb",
            "RSpec.describe Card do\n  it 'charges' do\n    instance_double(Fee)\n  end\nend\n",
        ),
    ]);
    assert_eq!(
        setup,
        "RSpec | bundle exec rspec | *_spec.rb | spec/ | rspec-mocks | spec/card_spec.rb"
    );
    assert_eq!(libraries, "[[pay_kit,0.9.1,[Fee]]]");
}

#[test]
fn the_other_ecosystems() {
    let cases = [
        (
            "Card.php",
            "tests/CardTest.php",
            "use PHPUnit\\Framework\\TestCase;",
            "PHPUnit | vendor/bin/phpunit",
        ),
        ("Card.cs", "CardTests.cs", "[Fact]", "xUnit | dotnet test"),
        (
            "Card.swift",
            "Tests/CardTests.swift",
            "import XCTest",
            "XCTest | swift test",
        ),
        (
            "lib/card.ex",
            "test/card_test.exs",
            "use ExUnit.Case",
            "ExUnit | mix test",
        ),
    ];
    for (file, test, text, expected) in cases {
        let (setup, _) = described(&[(file, "charge\n"), (test, text)]);
        assert!(setup.starts_with(expected), "{setup}");
    }
}

#[test]
fn the_framework_is_told_even_with_no_test_and_no_matching_file() {
    let (setup, _) = described(&[("package.json", r#"{"devDependencies": {"mocha": "10"}}"#)]);
    assert_eq!(setup, "mocha | npx mocha | - | - | - | -");
}

#[test]
fn a_dependency_whose_name_only_starts_like_a_module_is_not_used() {
    let (_, libraries) = described(&[
        (
            "pyproject.toml",
            "[project]\nname = \"shop\"\ndependencies = [\"shop-cli\", \"cloud-pay\"]\n",
        ),
        (
            "card.py",
            "from shop.client import a\nfrom cloud.pay.v1 import charge\n",
        ),
    ]);
    assert_eq!(libraries, "[[cloud-pay,null,[charge]]]");
    let (_, libraries) = described(&[
        (
            "build.gradle.kts",
            "dependencies {\n  implementation(\"org.jetbrains.kotlin:kotlin-compiler:2.0.0\")\n  \
             implementation(\"org.slf4j:slf4j-api:2.0.1\")\n}\n",
        ),
        (
            "Card.kt",
            "import kotlin.math.max\nimport org.slf4j.Logger\n",
        ),
    ]);
    assert_eq!(libraries, "[[org.slf4j:slf4j-api,2.0.1,[Logger]]]");
}
