//! Habits that the likeliest files share, each with a line that shows it.

use super::files::{self, Role};
use super::found::{Convention, Place};
use super::pattern;
use super::rank::Ranked;
use crate::engine::facts::Ecosystem::{
    self, DotNet, Elixir, Go, JavaScript, Jvm, Php, Python, Ruby, Rust, Swift,
};
use crate::engine::path;
use crate::engine::repo::Tree;
use crate::engine::text::line_number;

const FILES_READ: usize = 4;
const MAX_HABITS: usize = 7;

/// What a habit looks like, what its rival looks like, and how it is told.
#[rustfmt::skip]
const HABITS: &[(Ecosystem, &str, &str, &str)] = &[
    (JavaScript, r#"from ['"][@~#$]/"#, "", "Some imports go through a path alias"),
    (JavaScript, r#"from ['"]\.[^'"]*\.js['"]"#, r#"from ['"]\.[^'"]*/[\w-]+['"]"#, "Relative imports end in `.js`"),
    (JavaScript, r"^import type ", "", "`import type` is used"),
    (JavaScript, r"= require\(", r"^import ", "Modules are CommonJS, loaded with `require`"),
    (JavaScript, r"^export (?:const|function|class|async)", r"^export default", "Exports are named, not default"),
    (JavaScript, r"^export default", r"^export (?:const|function|class|async)", "A file has a default export"),
    (JavaScript, r"\bobserver\(", "", "Components are wrapped in `observer`"),
    (JavaScript, r"\bmake(?:Auto)?Observable\(this", "", "Stores make themselves observable in the constructor"),
    (JavaScript, r"\brunInAction\(", "", "State changes after an `await` go through `runInAction`"),
    (JavaScript, r"(?:interface|type) \w+Props\b", "", "There is a type named `…Props`"),
    (JavaScript, r"<script setup", "", "Components use `<script setup>`"),
    (JavaScript, r"^@(?:Injectable|Component|Controller)\(", "", "Classes are wired by decorators"),
    (JavaScript, r"\b(?:log|logger)\.(?:debug|info|warn|error)\(", r"\bconsole\.", "Messages go to a logger, not `console`"),
    (JavaScript, r#"^import .*['"]$"#, r#"^import .*['"];"#, "Imports end without a semicolon"),
    (JavaScript, r"^import .*';?$", r#"^import .*";?$"#, "Imports use single quotes"),
    (Python, r"^from __future__ import annotations", "", "`from __future__ import annotations` is used"),
    (Python, r"^from \.", "", "Relative imports are used"),
    (Python, r"\) -> .*:$", r"^\s*def .*\):$", "Functions mostly have type annotations"),
    (Python, r"^\s*async def ", r"^\s*def ", "Functions are mostly `async`"),
    (Python, r"^@dataclass", "", "`@dataclass` is used"),
    (Python, r"^class \w+\(BaseModel\)", "", "Some classes extend `BaseModel`"),
    (Python, r"^\s+(?:Args|Returns):$", "", "Some docstrings have `Args:` or `Returns:` parts"),
    (Python, r"\blogger\.\w+\(", r"\b(?:p?print|s?echo)\(", "Messages go to `logger`, not `print`"),
    (Python, r"^\t+\w", r"^    +\w", "Blocks are indented with tabs"),
    (Rust, r"#\[error\(", "", "Errors are types with `#[error]` messages"),
    (Rust, r"\.(?:with_context|context|wrap_err)\(", "", "Some errors get context as they pass up"),
    (Rust, r"\bpub\((?:crate|super)\)", "", "Some items are `pub(crate)` or `pub(super)`"),
    (Rust, r"^\s*(?:pub )?async fn ", r"^\s*(?:pub )?fn ", "Functions are mostly `async`"),
    (Rust, r"^#\[cfg\(test\)\]\s+mod \w+ \{", "", "Unit tests sit in the file that they test"),
    (Go, r"fmt\.Errorf\(.*%w", "", "Some errors are wrapped with `%w`"),
    (Go, r"^func .*\(ctx context\.Context", "", "Some functions take a `context.Context` first"),
    (Go, r"^func New\w*\(", "", "There are `New…` constructors"),
    (Go, r"\bslog\.\w+\(", "", "Messages go to `slog`"),
    (Jvm, r"^\s*private final \w+(?:<.*>)? \w+;", r"@Autowired", "Collaborators are final fields, set by the constructor"),
    (Jvm, r"^\s*@(?:Service|Component|Repository|RestController|Inject)\b", "", "Classes are wired by annotations"),
    (Jvm, r"\b(?:data class|record) [A-Z]", "", "Data classes or records are used"),
    (Jvm, r"\bsuspend fun ", "", "Some functions are `suspend`"),
    (Jvm, r"^\s*@Composable", "", "Views are `@Composable` functions"),
    (Ruby, r"^# frozen_string_literal: true", "", "Files freeze their string literals"),
    (Ruby, r"^\s*extend ActiveSupport::Concern", "", "Shared behaviour is in concerns"),
    (Ruby, r"^\s*private$", "", "Some methods follow a `private` line"),
    (Php, r"^declare\(strict_types=1\)", "", "Files declare strict types"),
    (Php, r"^final (?:readonly )?class ", r"^class ", "Classes are final"),
    (DotNet, r"^namespace [\w.]+;", "", "Namespaces are file-scoped"),
    (DotNet, r"\bCancellationToken \w+", "", "Some methods take a `CancellationToken`"),
    (Swift, r"\basync throws\b", "", "Some functions are `async throws`"),
    (Swift, r"@MainActor", "", "`@MainActor` is used"),
    (Elixir, r"^\s*@spec ", "", "Some functions have a `@spec`"),
    (Elixir, r"^\s*with \{:ok", "", "Steps that can fail are chained by `with`"),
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
            let against = rival
                .as_ref()
                .map_or(0, |rival| rival.find_iter(&it.reading.content).count());
            let found = shown_by.find(&it.reading.content)?;
            let is_habit = match habit.contains("mostly") {
                true => shown_by.find_iter(&it.reading.content).count() > 2 * against,
                false => against == 0,
            };
            is_habit.then(|| Place {
                file: it.file.path.to_owned(),
                line: line_number(&it.reading.content, found.end()),
            })
        };
        let examples: Vec<Place> = sources.iter().filter_map(example).collect();
        // Where the likeliest file does the opposite, the others' habit is wrong advice.
        let is_opposed = rival
            .as_ref()
            .is_some_and(|it| it.is_match(&sources[0].reading.content))
            && example(&sources[0]).is_none();
        let is_shared = 2 * examples.len() >= sources.len() && !is_opposed;
        let files = [examples.len(), sources.len()];
        let example = examples.into_iter().next().filter(|_| is_shared)?;
        Some(Convention {
            habit: (*habit).to_owned(),
            file: example.file,
            line: Some(example.line),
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
    let styled: Vec<(&str, &str)> = siblings
        .iter()
        .filter(|sibling| path::extension(sibling.path) == path::extension(file))
        .filter_map(|sibling| {
            Some((
                naming_style(files::tested_name(sibling.path))?,
                sibling.path,
            ))
        })
        .collect();
    let &(style, example) = styled
        .iter()
        .find(|(_, path)| *path == file)
        .or(styled.first())?;
    let agreeing = styled.iter().filter(|(other, _)| *other == style).count();
    (agreeing >= 2 && 5 * agreeing >= 4 * styled.len()).then(|| Convention {
        habit: format!("Beside this example, file names of several words are in {style}"),
        file: example.to_owned(),
        line: None,
        files: [agreeing, styled.len()],
    })
}

/// `None` for a name of one lower-case word, which fits every style.
fn naming_style(name: &str) -> Option<&'static str> {
    let name = name.trim_matches('_');
    match () {
        () if name.contains('-') => Some("kebab-case"),
        () if name.contains('_') => Some("snake_case"),
        () if name.starts_with(char::is_uppercase) => Some("PascalCase"),
        () => name.contains(char::is_uppercase).then_some("camelCase"),
    }
}
