//! How the code near a task is tested: the framework, its habits, an example and the command.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::files::{self, Role};
use super::found::{CodeFile, Excerpt, Sign, TestSetup};
use super::test_commands::{Example, Runner};
use super::test_files::may_hold_cases;
use super::{Search, code, index, is_one_of, pattern, strings};
use crate::engine::facts::Ecosystem::{
    self, DotNet, Elixir, Go, JavaScript, Jvm, Php, Python, Ruby, Rust, Swift,
};
use crate::engine::facts::Package;
use crate::engine::path;
use crate::engine::text::line_number;

const SAMPLES: usize = 3;
/// Some of the nearest are only helpers, so more are read than kept.
const CANDIDATES: usize = 6;

const SKIPPED: [&str; 7] = [
    "#[ignore",
    "mark.skip",
    "@skip",
    "@XFAIL",
    "@slow",
    "@Disabled",
    "t.Skip",
];

static CASE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)^[ \t]*(?:(?:it|test)[( ]|(?:async )?def test_|func [Tt]est|#\[(?:\w+::)?test|@Test\b|\[(?:Fact|Test)\]|public function test)",
    )
});

/// Its name; a pattern for its tests; one for its dependency or config file; its own command.
type Framework = (
    Ecosystem,
    &'static str,
    &'static str,
    &'static str,
    &'static str,
);

#[rustfmt::skip]
const FRAMEWORKS: &[Framework] = &[
    (JavaScript, "vitest", r#"['"]vitest['"]|\bvi\.\w+\("#, r"^vitest(\.config\..*)?$", "npx vitest run"),
    (JavaScript, "bun:test", r#"['"]bun:test['"]"#, r"^bunfig\.toml$", "bun test"),
    (JavaScript, "node:test", r#"['"]node:test['"]"#, "^$", "node --test"),
    (JavaScript, "jest", r"@jest/globals|\bjest\.\w+\(", r"^jest(\.config\..*)?$|^@jest/|^ts-jest$", "npx jest"),
    (JavaScript, "mocha", r#"['"]mocha['"]"#, r"^mocha(\.opts)?$|^\.mocharc", "npx mocha"),
    (JavaScript, "jasmine", r"\bjasmine\.\w+\(", r"^jasmine(-core)?$", "npx jasmine"),
    (JavaScript, "ava", r#"['"]ava['"]"#, "^ava$", "npx ava"),
    (JavaScript, "playwright", r"@playwright/test", r"^@playwright/test$|^playwright\.config", "npx playwright test"),
    (JavaScript, "deno test", r"\bDeno\.test\(", r"^deno\.jsonc?$", "deno test"),
    (Python, "pytest", r"\bpytest\b|(?m)^(async )?def test_", r"^pytest([.-].*)?$|^conftest\.py$", "pytest"),
    (Python, "unittest", r"\bTestCase\b", "^$", "python -m unittest"),
    (Rust, "cargo test", r"#\[(\w+::)?test", r"^Cargo\.toml$", "cargo test"),
    (Go, "go test", r"\*testing\.T", r"^go\.mod$", "go test ./..."),
    (Jvm, "Kotest", r"\bio\.kotest\b", "kotest", ""),
    (Jvm, "JUnit 5", r"\borg\.junit\.jupiter\b", "junit-jupiter|junit-bom|starter-test", ""),
    (Jvm, "JUnit 4", r"\borg\.junit\.", "^junit:junit$", ""),
    (Jvm, "TestNG", r"\borg\.testng\b", "testng", ""),
    (Jvm, "Spock", r"\bspock\.lang\b", "spock", ""),
    (Jvm, "kotlin.test", r"\bkotlin\.test\b", "kotlin-test", ""),
    (Ruby, "RSpec", r"\bRSpec\b|_helper['\x22]\s+describe", r"^\.?rspec", "bundle exec rspec"),
    (Ruby, "Minitest", r"Minitest|::TestCase\b|IntegrationTest\b", "^minitest", "bundle exec rake test"),
    (Php, "PHPUnit", r"PHPUnit\\", "phpunit", "vendor/bin/phpunit"),
    (Php, "Pest", r"(?m)^(it|test)\(", "pestphp", "vendor/bin/pest"),
    (DotNet, "xUnit", r"\[(Fact|Theory)", "^xunit", "dotnet test"),
    (DotNet, "NUnit", r"\bNUnit\b", "^NUnit", "dotnet test"),
    (DotNet, "MSTest", r"\[TestMethod", "^MSTest", "dotnet test"),
    (Swift, "Swift Testing", r"\bimport Testing\b", "^$", "swift test"),
    (Swift, "XCTest", r"\bXCTest", "^$", "swift test"),
    (Elixir, "ExUnit", r"\bExUnit\b", r"^mix\.exs$", "mix test"),
];

/// In each of these lists: the text that shows it, and its name. The first that is found counts.
#[rustfmt::skip]
const MOCKS: &[(&str, &str)] = &[
    ("vi.mock(", "vi"), ("vi.fn", "vi"), ("vi.spyOn(", "vi"), ("jest.mock(", "jest"), ("jest.fn", "jest"),
    ("jest.spyOn(", "jest"), ("sinon", "sinon"), ("mock.module(", "bun:test"), ("nock(", "nock"),
    ("mocker.", "pytest-mock"), ("unittest.mock", "unittest.mock"), ("unittest import mock", "unittest.mock"),
    ("monkeypatch", "monkeypatch"), ("mockall", "mockall"), ("wiremock", "wiremock"), ("gomock", "gomock"),
    ("testify/mock", "testify/mock"), ("httptest.", "httptest"), ("io.mockk", "MockK"), ("mockito", "Mockito"),
    ("instance_double", "rspec-mocks"), ("to receive(", "rspec-mocks"), (".stubs(", "Mocha"), (".expects(", "Mocha"),
    ("stub_request", "WebMock"), ("createMock(", "PHPUnit"), ("using Moq", "Moq"), ("NSubstitute", "NSubstitute"), ("import Mox", "Mox"),
];
#[rustfmt::skip]
const ASSERTIONS: &[(&str, &str)] = &[
    ("assertThat(", "assertThat(…)"), ("self.assert", "self.assert…"), ("assert_eq!", "assert_eq!"),
    ("assert_equal", "assert_equal"), ("assertEquals", "assertEquals"), ("require.NoError", "require.…"),
    ("require.Equal", "require.…"), ("assert.", "assert.…"), ("t.Errorf", "t.Errorf"), ("t.Fatalf", "t.Fatalf"),
    ("XCTAssert", "XCTAssert…"), ("#expect(", "#expect(…)"), ("assert!", "assert!"), ("expect(", "expect(…)"),
    ("Assert.", "Assert.…"), ("assert ", "assert"),
];
#[rustfmt::skip]
const FIXTURES: &[(&str, &str)] = &[
    ("@pytest.fixture", "pytest fixtures"), ("mark.parametrize", "parametrised cases"), ("tests := []struct", "tables of cases"),
    ("cases := []struct", "tables of cases"), ("testCases := []struct", "tables of cases"), ("range []struct", "tables of cases"),
    ("FactoryBot", "factories"), (" create(:", "factories"), ("beforeEach(", "beforeEach"), ("@BeforeEach", "@BeforeEach"),
    ("def setUp", "setUp"), (" let(:", "let"), (" setup do", "setup blocks"), ("#[rstest]", "rstest"),
];

/// Their signs mean something else in other languages.
const RUBY_ONLY: &str = "Mocha WebMock rspec-mocks factories let";

pub(crate) fn detect(search: &Search, leading: &[CodeFile], code: &[CodeFile]) -> Vec<TestSetup> {
    let mut leads: Vec<(Ecosystem, &str, &[String])> = Vec::new();
    for file in leading {
        let ecosystem =
            files::ecosystem(&file.path).filter(|found| leads.iter().all(|lead| lead.0 != *found));
        leads.extend(
            ecosystem.map(|ecosystem| (ecosystem, &*file.path, nearest_tests(search, file, code))),
        );
    }
    let setups: Vec<TestSetup> = leads
        .into_iter()
        .filter_map(|(ecosystem, file, own)| setup(search, ecosystem, file, own))
        .collect();
    if !setups.is_empty() {
        return setups;
    }
    let mut packages: Vec<&Package> = search.context.facts.packages_in("");
    packages.dedup_by_key(|package| package.ecosystem);
    let at_root = packages
        .iter()
        .filter_map(|package| setup(search, package.ecosystem, &package.manifest, &[]));
    at_root.collect()
}

/// A Rust package may have no test files at all, so there the tests inside a neighbour stand in.
fn nearest_tests<'c>(search: &Search, file: &'c CodeFile, code: &'c [CodeFile]) -> &'c [String] {
    let home = search.package_folder(&file.path);
    let stands_in = |other: &&CodeFile| {
        file.tests.is_empty()
            && files::ecosystem(&file.path) == Some(Rust)
            && other.tests.contains(&other.path)
            && search.package_folder(&other.path) == home
    };
    &code.iter().find(stands_in).unwrap_or(file).tests
}

fn setup(
    search: &Search,
    ecosystem: Ecosystem,
    file: &str,
    own_tests: &[String],
) -> Option<TestSetup> {
    let samples = samples(search, ecosystem, file, own_tests);
    let example = samples.first();
    // The command must run the example, wherever that lies.
    let anchor = example.map_or(file, |(test, _)| test);
    let packages = search.packages_of(anchor, ecosystem);
    let &(_, framework, _, _, own_command) =
        framework(search, ecosystem, anchor, &samples, &packages)?;
    let is_code = example.map_or_else(Vec::new, |(test, text)| strings::code(test, text));
    let mut signs = BTreeMap::new();
    // Another test may have other habits.
    let mut seen = |field, table: &[(&str, &'static str)]| {
        let (_, text) = example?;
        let known = table.iter();
        let mut known = known.filter(|(_, name)| ecosystem == Ruby || !is_one_of(name, RUBY_ONLY));
        let (name, sign) =
            known.find_map(|(mark, name)| Some((*name, shown(text, &is_code, mark)?)))?;
        signs.insert(field, sign);
        Some(name)
    };
    let mock_library = seen("mock_library", MOCKS);
    let assertion_style = seen("assertion_style", ASSERTIONS);
    let fixtures = seen("fixtures", FIXTURES);
    let case = example.and_then(|(test, text)| nearest_case(search, test, text));
    let runner = Runner {
        search,
        packages: &packages,
        framework,
        own: own_command,
        example: example.map(|(file, text)| Example {
            file,
            text,
            case: case.as_ref().map_or("", |it| &it.code.text),
        }),
    };
    let commands = runner.commands(ecosystem);
    Some(TestSetup {
        ecosystem: ecosystem.name(),
        framework,
        import_style: example
            .filter(|_| ecosystem == JavaScript)
            .map(|(_, text)| import_style(text)),
        file_pattern: example.and_then(|(test, _)| files::test_pattern(test)),
        file_location: example.map(|(test, _)| location(search, test)),
        mock_library,
        assertion_style,
        fixtures,
        signs,
        run_command: commands.suite,
        example_command: commands.example,
        example_test_file: example.map(|(test, _)| (*test).to_owned()),
        example: case,
    })
}

/// The file's own tests, then those that are near it and speak of the task.
fn samples<'a>(
    search: &'a Search,
    ecosystem: Ecosystem,
    file: &'a str,
    own: &'a [String],
) -> Vec<(&'a str, String)> {
    let package = search.package_folder(file);
    let is_case = |test: &str| files::ecosystem(test) == Some(ecosystem) && may_hold_cases(test);
    let mut others: Vec<_> = search
        .files
        .iter()
        .filter(|test| test.role == Role::Test && is_case(test.path))
        .collect();
    others.sort_by_cached_key(|test| {
        let topic = search.share(test.present) + 2.0 * search.share(test.in_path);
        let is_inside = path::below(package, test.path).is_some();
        Reverse((
            test.path == file,
            is_inside,
            is_inside && search.package_folder(test.path) == package,
            !test.path.contains("e2e") && !test.path.contains("integration"),
            (topic * 100.0) as u32,
        ))
    });
    let unseen = others
        .iter()
        .map(|test| test.path)
        .filter(|test| own.iter().all(|known| known != test));
    let all = own.iter().map(String::as_str).chain(unseen);
    let mut samples: Vec<(&str, String)> = all
        .filter_map(|test| Some((test, index::read(search.context.repo, test)?.into_string())))
        .take(CANDIDATES)
        .collect();
    samples.sort_by_cached_key(|(test, text)| {
        let is_own = own.iter().any(|known| known == test) || *test == file;
        // An end-to-end test needs servers, builds or variables that no command of ours sets up.
        let needs_setup = test.contains("e2e") && !file.contains("e2e");
        (
            !(CASE.is_match(text) || (is_own && ecosystem != Rust)),
            needs_setup,
        )
    });
    samples.truncate(SAMPLES);
    samples
}

fn shown_by(ecosystem: Ecosystem, test: &str) -> Option<&'static Framework> {
    let known = || {
        FRAMEWORKS
            .iter()
            .filter(|framework| framework.0 == ecosystem)
    };
    // An import outweighs a look: `bun:test` has a `vi` and a `jest` too.
    let is_imported = |framework: &&Framework| {
        ['\'', '"']
            .iter()
            .any(|mark| test.contains(&format!("from {mark}{}{mark}", framework.1)))
    };
    known()
        .find(is_imported)
        .or_else(|| known().find(|framework| pattern(framework.2).is_match(test)))
}

/// What the nearest test shows, else what the nearest folder declares, else what other tests show.
fn framework(
    search: &Search,
    ecosystem: Ecosystem,
    file: &str,
    samples: &[(&str, String)],
    packages: &[&Package],
) -> Option<&'static Framework> {
    let known = || {
        FRAMEWORKS
            .iter()
            .filter(|framework| framework.0 == ecosystem)
    };
    let shown = |(_, text): &(&str, String)| shown_by(ecosystem, text);
    let declared = |folder: &str| {
        let own = packages.iter().filter(|package| package.folder == folder);
        let mut names: Vec<&str> = own
            .flat_map(|package| &package.dependencies)
            .map(|it| &*it.name)
            .collect();
        names.extend(
            search
                .context
                .tree
                .children(folder)
                .iter()
                .map(|child| child.name),
        );
        known().find(|framework| {
            let declaration = pattern(framework.3);
            names.iter().any(|name| declaration.is_match(name))
        })
    };
    let of_nearest = samples.first().and_then(shown);
    // pytest runs unittest's cases, so a project that has it uses it.
    let of_nearest = of_nearest.filter(|framework| framework.1 != "unittest");
    of_nearest
        .or_else(|| path::ancestors(path::parent(file)).find_map(declared))
        .or_else(|| samples.iter().find_map(shown))
}

/// The first line of code that has the mark at the start of a word. A method `expect` is no assertion.
fn shown(text: &str, is_code: &[bool], mark: &str) -> Option<Sign> {
    let is_part = |c: char| c.is_alphanumeric() || c == '_' || (c == '.' && mark == "expect(");
    let is_word = mark.starts_with(char::is_alphabetic);
    // The path of a package stands in a string.
    let is_package = is_one_of(mark, "sinon gomock testify/mock");
    memchr::memmem::find_iter(text.as_bytes(), mark)
        .filter(|at| !is_word || !text[..*at].ends_with(is_part))
        .filter(|at| is_package || !strings::is_aside(text, *at))
        .map(|at| strings::sign(text, at))
        .find(|sign| is_code[sign.line - 1])
}

/// How the file gets `test`, `it` or `describe`.
fn import_style(text: &str) -> &'static str {
    static BROUGHT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?m)^(import|const|let|var)\s+(?:(?:\w+,\s*)?\{[^}]*\b(?:it|test|describe|suite)\b[^}]*\}|(?:it|test)\b[^;=\n]*?)\s*(?:from\b|= require\()",
        )
    });
    match BROUGHT.captures(text) {
        Some(found) if &found[1] == "import" => "esm",
        Some(_) => "cjs",
        None => "global",
    }
}

fn location(search: &Search, test: &str) -> String {
    let is_beside = |file: &str| {
        path::parent(file) == path::parent(test)
            && !is_one_of(files::stem(file), "conftest __init__")
    };
    let folders = path::ancestors(path::parent(test));
    match folders
        .filter(|folder| files::is_test_folder(path::file_name(folder)))
        .last()
    {
        Some(folder) if path::file_name(folder) == "__tests__" => "__tests__".to_owned(),
        Some(folder) => format!("{folder}/"),
        None if files::role(test) == Some(Role::Source) => "in the source file".to_owned(),
        None if search.with_role(Role::Source).any(is_beside) => "co-located".to_owned(),
        None => format!(
            "{}/",
            Some(path::parent(test))
                .filter(|it| !it.is_empty())
                .unwrap_or(".")
        ),
    }
}

/// The test whose opening speaks most of the task.
fn nearest_case(search: &Search, file: &str, text: &str) -> Option<Excerpt> {
    let mut matcher = search.query.matcher();
    let cases = CASE.find_iter(text).map(|found| {
        let name = text[found.start()..].lines().take(2);
        // A test that is switched off shows nothing that runs.
        let above = text[..found.start()]
            .lines()
            .next_back()
            .unwrap_or_default();
        let is_off = name
            .clone()
            .chain([above])
            .any(|line| SKIPPED.iter().any(|mark| line.contains(mark)));
        let terms = name.fold(0, |terms, line| terms | matcher.terms_in(line));
        (
            if is_off { -1.0 } else { search.weigh(terms) },
            found.start(),
        )
    });
    let start = super::best(cases.collect(), 1).pop()?;
    Some(code::excerpt(file, text, line_number(text, start)))
}
