//! Habits that the likeliest files share, each with a line that shows it.

use super::files::{self, Role};
use super::found::Convention;
use super::rank::Ranked;
use super::{pattern, strings, test_files};
use crate::engine::facts::Ecosystem::{
    self, DotNet, Elixir, Go, JavaScript, Jvm, Php, Python, Ruby, Rust, Swift,
};
use crate::engine::path;
use crate::engine::repo::Tree;

const MIXED: &str = "mixed";
const FILES_READ: usize = 4;
const MAX_HABITS: usize = 7;
/// So many matches are looked at for one that is no comment.
const TRIES: usize = 5;

/// What a habit looks like, what its rival looks like, and how it is told.
/// The words may say no more than the patterns show of the one file that is cited.
#[rustfmt::skip]
const HABITS: &[(Ecosystem, &str, &str, &str)] = &[
    (JavaScript, r#"from ['"][@~#$]/"#, "", "An import starts with an alias"),
    (JavaScript, r#"from ['"]\.[^'"]*\.js['"]"#, r#"from ['"]\.[^'"]*/[\w-]+['"]"#, "A relative import ends in `.js`"),
    (JavaScript, r"^import type ", "", "`import type` is used"),
    (JavaScript, r"= require\(", r"^import ", "A module is loaded with `require`"),
    (JavaScript, r"^export (?:const|function|class|async)", r"^export default", "There is a named export"),
    (JavaScript, r"^export default", r"^export (?:const|function|class|async)", "There is a default export"),
    (JavaScript, r"\bobserver\(", "", "`observer(…)` is used"),
    (JavaScript, r"\bmake(?:Auto)?Observable\(this", "", "An object makes itself observable"),
    (JavaScript, r"\brunInAction\(", "", "`runInAction(…)` is used"),
    (JavaScript, r"^(?:export )?(?:interface|type) \w+Props\b", "", "There is a type named `…Props`"),
    (JavaScript, r"<script setup", "", "`<script setup>` is used"),
    (JavaScript, r"^@(?:Injectable|Component|Controller)\(", "", "A class has a decorator"),
    (JavaScript, r"\b(?:log|logger)\.(?:debug|info|warn|error)\(", r"\bconsole\.", "A logger is called"),
    (JavaScript, r#"^import .*['"]$"#, r#"^import .*['"];"#, "An import ends without a semicolon"),
    (JavaScript, r"^import .*';?$", r#"^import .*";?$"#, "An import has single quotes"),
    (Python, r"^from __future__ import annotations", "", "`from __future__ import annotations` is used"),
    (Python, r"^from \.", "", "An import is relative"),
    (Python, r"^\s*(?:(?:async )?def .*)?\) -> .*:$", r"^\s*def .*\):$", "A function has a return type"),
    (Python, r"^\s*async def ", r"^\s*def ", "A function is `async`"),
    (Python, r"^@dataclass", "", "`@dataclass` is used"),
    (Python, r"^class \w+\(BaseModel\)", "", "A class extends `BaseModel`"),
    (Python, r"^\s+(?:Args|Returns):$", "", "A docstring has an `Args:` or `Returns:` part"),
    (Python, r"\blogger\.\w+\(", r"\b(?:p?print|s?echo)\(", "`logger` is called"),
    (Python, r"^\t+\w", r"^    +\w", "A block is indented with tabs"),
    (Rust, r"#\[error\(", "", "An error has an `#[error]` message"),
    (Rust, r"\.(?:with_context|context|wrap_err)\(", "", "`context`, `with_context` or `wrap_err` is called"),
    (Rust, r"\bpub\((?:crate|super)\)", "", "An item is `pub(crate)` or `pub(super)`"),
    (Rust, r"^\s*(?:pub )?async fn ", r"^\s*(?:pub )?fn ", "A function is `async`"),
    (Rust, r"^#\[cfg\(test\)\]\s+mod \w+ \{", "", "There is a `#[cfg(test)]` module"),
    (Go, r"fmt\.Errorf\(.*%w", "", "An error is wrapped with `%w`"),
    (Go, r"^func .*\(ctx context\.Context", "", "A function takes a `context.Context`"),
    (Go, r"^func New\w*\(", "", "There is a function named `New…`"),
    (Go, r"\bslog\.\w+\(", "", "`slog` is used"),
    (Jvm, r"^\s*private final \w+(?:<.*>)? \w+;", r"@Autowired", "A field is `private final`"),
    (Jvm, r"^\s*@(?:Service|Component|Repository|RestController|Inject)\b", "", "There is an annotation for injection"),
    (Jvm, r"\b(?:data class|record) [A-Z]", "", "There is a data class or a record"),
    (Jvm, r"\bsuspend fun ", "", "A function is `suspend`"),
    (Jvm, r"^\s*@Composable", "", "`@Composable` is used"),
    (Ruby, r"^# frozen_string_literal: true", "", "String literals are frozen"),
    (Ruby, r"^\s*extend ActiveSupport::Concern", "", "A module is a concern"),
    (Ruby, r"^\s*private$", "", "There is a `private` line"),
    (Php, r"^declare\(strict_types=1\)", "", "Strict types are declared"),
    (Php, r"^final (?:readonly )?class ", r"^class ", "A class is final"),
    (DotNet, r"^namespace [\w.]+;", "", "The namespace is file-scoped"),
    (DotNet, r"\bCancellationToken \w+", "", "A `CancellationToken` is used"),
    (Swift, r"\basync throws\b", "", "`async throws` is used"),
    (Swift, r"@MainActor", "", "`@MainActor` is used"),
    (Elixir, r"^\s*@spec ", "", "A function has a `@spec`"),
    (Elixir, r"^\s*with \{:ok", "", "`with {:ok, …}` is used"),
];

/// Only files in the language of the first are read, and at least half of them must agree.
pub(crate) fn observe(tree: &Tree, likely: &[Ranked]) -> Vec<Convention> {
    let mut sources: Vec<&Ranked> = likely
        .iter()
        .filter(|it| it.file.role == Role::Source)
        .collect();
    let Some(first) = sources.first().map(|it| it.file.path) else {
        return Vec::new();
    };
    let ecosystem = files::ecosystem(first);
    sources.retain(|it| files::ecosystem(it.file.path) == ecosystem);
    sources.truncate(FILES_READ);
    let lines_of = |source: &str| pattern(&format!("(?mR){source}"));
    let own = HABITS
        .iter()
        .filter(|(language, ..)| Some(*language) == ecosystem);
    let habits = own.filter_map(|(_, shown_by, rival, habit)| {
        let (shown_by, rival) = (
            lines_of(shown_by),
            (!rival.is_empty()).then(|| lines_of(rival)),
        );
        let example = |it: &&Ranked| {
            let content = &it.reading.content;
            if !shown_by.is_match(content) {
                return None;
            }
            let against = rival
                .as_ref()
                .map_or(0, |rival| rival.find_iter(content).count());
            if shown_by.find_iter(content).take(2 * against + 1).count() <= 2 * against {
                return None;
            }
            // These two stand in a comment or a string.
            let is_prose = habit.contains("docstring") || habit.contains("frozen");
            let mut signs = shown_by.find_iter(content).take(TRIES).filter_map(|found| {
                let at = found.end() - found.as_str().trim_start().len();
                let sign = strings::sign(content, at);
                let is_live = it.reading.is_code[sign.line - 1] && !strings::is_aside(content, at);
                (is_prose || is_live).then_some(sign)
            });
            // What only a file's own tests do is no habit of its code.
            let is_own = |line: usize| {
                ecosystem != Some(Rust)
                    || habit.contains("cfg(test)")
                    || test_files::inline_tests(it).is_none_or(|start| line <= start)
            };
            let sign = signs.find(|sign| is_own(sign.line))?;
            Some((it.file.path.to_owned(), sign))
        };
        let examples: Vec<_> = sources.iter().filter_map(example).collect();
        // Where the likeliest file does the opposite, the others' habit is wrong advice.
        let is_opposed = rival
            .as_ref()
            .is_some_and(|it| it.is_match(&sources[0].reading.content))
            && example(&sources[0]).is_none();
        let is_shared = 2 * examples.len() >= sources.len() && !is_opposed;
        let files = [examples.len(), sources.len()];
        let (file, sign) = examples.into_iter().next().filter(|_| is_shared)?;
        Some(Convention {
            habit: (*habit).to_owned(),
            file,
            line: Some(sign.line),
            text: Some(sign.text),
            files,
        })
    });
    file_naming(tree, first)
        .into_iter()
        .chain(habits)
        .take(MAX_HABITS)
        .collect()
}

fn file_naming(tree: &Tree, file: &str) -> Option<Convention> {
    let siblings = tree.children(path::parent(file));
    let extension = path::extension(file)?;
    let alike = siblings
        .iter()
        .filter(|sibling| path::extension(sibling.path) == Some(extension));
    let styled: Vec<(&str, &str)> = alike
        .clone()
        .filter_map(|sibling| {
            Some((
                naming_style(files::tested_name(sibling.path))?,
                sibling.path,
            ))
        })
        .collect();
    let &(style, example) = styled.iter().find(|(_, path)| *path == file)?;
    let agreeing = styled.iter().filter(|(other, _)| *other == style).count();
    // A word in lower case fits the other styles.
    let compared = match style {
        "PascalCase" => alike.count(),
        _ => styled.len(),
    };
    (agreeing >= 2 && 5 * agreeing >= 4 * compared && style != MIXED).then(|| Convention {
        habit: format!(
            "The name is in {style}, as are most names of several words of its kind beside it"
        ),
        file: example.to_owned(),
        line: None,
        text: None,
        files: [agreeing, compared],
    })
}

/// `None` for a name of one lower-case word, which fits every style.
fn naming_style(name: &str) -> Option<&'static str> {
    let name = name.trim_matches('_');
    let signs = [
        name.contains('-'),
        name.contains('_'),
        name.contains(char::is_uppercase),
    ];
    match () {
        () if signs.iter().filter(|it| **it).count() > 1 => Some(MIXED),
        () if name.contains('-') => Some("kebab-case"),
        () if name.contains('_') => Some("snake_case"),
        () if name.starts_with(char::is_uppercase) => Some("PascalCase"),
        () => name.contains(char::is_uppercase).then_some("camelCase"),
    }
}
