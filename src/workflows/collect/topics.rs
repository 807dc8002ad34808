//! What a heading or a file's name says that its rules are about.

use super::query::lowercase_words;
use super::{files, is_one_of, passages};
use crate::engine::facts::Ecosystem;

pub(crate) const TESTING_WORDS: &str =
    "test tests testing tdd mock mocks fixture fixtures coverage";
pub(crate) const STYLE_WORDS: &str = "style naming format formatting lint linting convention conventions \
    types coding code";
pub(crate) const RULE_WORDS: &str = "rules guidelines principles standards gotchas pitfalls guardrails constraints important critical \
    never always don avoid requirements required practices security error errors";
const GENERAL_WORDS: &str = "and or general core key common project development dev notes hard golden basic unit \
    best do s t ts not these this to things what go backend frontend implementation working agent agents for commands paths change changes handling quality build building \
    with when while editing here in of the a other additional mandatory tips writing logging safety rule defaults";
/// The same in other languages, as parts of words.
pub(crate) const FOREIGN_RULE_WORDS: &str = "规范 规则 约定 禁止 測試 测试 規約 ルール テスト 규칙 컨벤션 금지 테스트 regel konvention \
    regla convenci règle regra convenç правил стиль 提交 コミット 커밋";
/// Headings about talking to people, which no change to code depends on.
pub(crate) const PROCESS_WORDS: &str =
    "tone response responses review reviews github release releases releasing";
/// Headings about how any change is made and handed in.
const CONDUCT_WORDS: &str = "commit commits committing git branch branches branching pr prs pull comment comments \
    scope discipline contributing contribution contributions communication checklist changelog changeset changesets";
/// Words that may stand beside those.
const CONDUCT_COMPANY: &str = "request requests message messages names title titles description descriptions process \
    workflow workflows ci pre before after etiquette hygiene policy creating making opening submitting";
/// Headings about pages, which bind a task only if it names them.
pub(crate) const PAGE_WORDS: &str = "documentation document docs readme";
pub(crate) const ARCHITECTURE_WORDS: &str = "architecture structure layer layers layout design pattern \
    patterns module modules components api database flow";
const BROWSER_WORDS: &str = "frontend css html tailwind react vue svelte stimulus hotwire";
/// Without "Go", which is also a verb.
const LANGUAGES: [(Ecosystem, &str); 9] = [
    (Ecosystem::JavaScript, "javascript typescript node.js"),
    (Ecosystem::Python, "python"),
    (Ecosystem::Rust, "rust"),
    (Ecosystem::Go, "golang"),
    (Ecosystem::Jvm, "java kotlin scala"),
    (Ecosystem::Ruby, "ruby"),
    (Ecosystem::Php, "php"),
    (Ecosystem::Swift, "swift"),
    (Ecosystem::Elixir, "elixir"),
];

/// Whether the title names languages, and none of them is that of a touched file.
pub(crate) fn is_for_other_language(title: &str, touched: &[&str]) -> bool {
    suits_language(title, touched) == Some(false)
}

/// Whether the title is about the browser's side, and no touched file can be for that.
pub(crate) fn is_for_other_side(title: &str, touched: &[&str]) -> bool {
    let may_be_shown = |file: &&str| {
        matches!(files::ecosystem(file), None | Some(Ecosystem::JavaScript))
            || has_any(
                file,
                "ui view views component components web frontend templates erb heex",
            )
    };
    has_any(title, BROWSER_WORDS) && !has_any(title, "backend") && !touched.iter().any(may_be_shown)
}

/// Whether a language that the title names is that of a touched file. `None` if that cannot be told.
pub(crate) fn suits_language(title: &str, touched: &[&str]) -> Option<bool> {
    let words = lowercase_words(title);
    let is_go = words.iter().any(|word| word == "go") && words.iter().all(|it| is_general(it));
    let title = title.to_lowercase() + if is_go { " golang" } else { "" };
    let is_named = |names: &str| {
        names
            .split(' ')
            .any(|name| passages::has_word(&title, name))
    };
    let named = LANGUAGES.iter().filter(|(_, names)| is_named(names));
    let named: Vec<Ecosystem> = named.map(|(language, _)| *language).collect();
    let own: Vec<Ecosystem> = touched
        .iter()
        .filter_map(|file| files::ecosystem(file))
        .collect();
    (!named.is_empty() && !own.is_empty()).then(|| own.iter().any(|it| named.contains(it)))
}

/// Whether a word of a heading leaves its rules to all code. "Translation rules" are for translations.
pub(crate) fn is_general(word: &str) -> bool {
    let languages = LANGUAGES.iter().map(|(_, names)| *names);
    let mut lists = languages.chain([TESTING_WORDS, RULE_WORDS, GENERAL_WORDS, STYLE_WORDS]);
    word.parse::<u32>().is_ok() || lists.any(|words| is_one_of(word, words))
}

pub(crate) fn is_all_general(title: &str) -> bool {
    lowercase_words(&title.to_lowercase())
        .iter()
        .all(|it| is_general(it))
}

/// As "Testing with mock providers" is, and "Translation rules" is not.
pub(crate) fn is_mostly_general(title: &str) -> bool {
    let words = lowercase_words(&title.to_lowercase());
    2 * words.iter().filter(|it| is_general(it)).count() > words.len()
}

/// As "Commit messages" is, and "The git cache" is not.
pub(crate) fn is_on_conduct(title: &str) -> bool {
    let words = lowercase_words(&title.to_lowercase());
    let is_own = |word: &&String| is_one_of(word, CONDUCT_WORDS);
    let others = words.iter().filter(|it| !is_own(it) && !is_general(it));
    let others = others.filter(|it| !is_one_of(it, CONDUCT_COMPANY));
    words.iter().filter(is_own).count() > others.count()
}

pub(crate) fn has_any(text: &str, words: &str) -> bool {
    lowercase_words(text)
        .iter()
        .any(|word| is_one_of(word, words))
}
