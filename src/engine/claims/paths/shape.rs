//! What a word's own form says: whether it can be a path, and whether it only stands for one.

pub(super) use crate::engine::known::files::has_file_extension;
use crate::engine::known::files::{is_markdown, is_well_known, stem};
use crate::engine::path;

/// Extensions that people write for one another.
const FAMILIES: [&[&str]; 5] = [
    &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
    &["yml", "yaml"],
    &["md", "mdx", "mdc"],
    &["json", "jsonc", "json5"],
    &["css", "scss"],
];
const PLACEHOLDERS: &str = "foo foos baz qux xxx xyz abc your my some something specific whatever example placeholder name filename \
    here yyyy nnn nnnn nn vn vx x todo";
/// Stand-ins only when they are a whole name, test affixes aside.
const BLANK_NAMES: &str = "file files path dir directory folder subdir subdirs subdirectory subfolder module feature component class thing script pattern domain category bar new n a b";
/// Names that most projects have somewhere, so a bare one points at nothing in particular.
const COMMON_STEMS: &str = "index main mod lib init types type utils util config settings readme package app test tests src docs \
    page route layout schema models constants helpers manifest skill claude agents cargo setup plugin changelog server client data";
const UNITS_OF_CODE: &str =
    "app command handler job model package plugin project service task test tool type";
const REAL_NAMES: &str = "rename username hostname basename dirname nickname";
const SOURCE_FOLDERS: &str =
    "src lib app apps pkg internal cmd crates packages test tests docs scripts";

fn lists(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

/// Whether a word is worth looking up at all.
pub(crate) fn may_be_path(word: &str) -> bool {
    (word.contains(['/', '.']) || is_well_known(word)) && word.contains(char::is_alphabetic)
}

/// Whether its form alone says that it is a file or folder, unlike `and/or` or `user.name`.
pub(crate) fn is_clearly_path(text: &str) -> bool {
    has_file_extension(text)
        || text.ends_with('/')
        || text.starts_with("./")
        || text.starts_with("../")
        || is_well_known(path::file_name(text))
}

/// Why a word cannot be a path in any repository.
pub(crate) fn lookalike(text: &str) -> Option<&'static str> {
    let first = text.split('/').next().unwrap_or_default();
    let is_host = text.contains('/')
        && matches!(
            path::extension(first),
            Some("com" | "org" | "net" | "io" | "dev" | "ai" | "app" | "co")
        );
    let has_variable = text
        .split('{')
        .skip(1)
        .any(|rest| !rest.split('}').next().unwrap_or_default().contains(','));
    if text.contains("://") || text.starts_with("//") || is_host {
        Some("it is a web address")
    } else if text.starts_with(['~', '$', '%']) || text.contains('\\') {
        Some("it lies outside the repository")
    } else if text.starts_with(['@', '#']) {
        Some("it is a package or an alias")
    } else if has_variable || text.contains(['<', '>', '$', '…']) || text.contains("...") {
        Some("it holds a placeholder")
    } else if text.contains([':', '=', '!', '^', '&', '%', '#', ';']) || text.starts_with('-') {
        Some("it is code, not a path")
    } else {
        None
    }
}

/// Whether a name is made up for the sake of the explanation.
pub(crate) fn is_placeholder(text: &str) -> bool {
    let is_blank = |segment: &str| {
        let stem = segment.split('.').next().unwrap_or(segment);
        let own: Vec<String> = name_words(stem)
            .filter(|word| !matches!(word.as_str(), "test" | "tests" | "spec"))
            .collect();
        let is_bracketed = stem.contains('[') && stem.contains(']');
        is_bracketed
            || stem.ends_with("-N")
            || stem.ends_with("_N")
            || own.first().is_some_and(|first| first == "new")
            || matches!(&own[..], [only] if lists(BLANK_NAMES, only))
    };
    // Also "toolname", "myjob" and the mask of a date.
    let is_own_kind =
        |kind: &str| kind.len() > 2 && (lists(BLANK_NAMES, kind) || lists(UNITS_OF_CODE, kind));
    let is_made_up = |word: String| {
        word.strip_prefix("my").is_some_and(is_own_kind)
            || word.starts_with("yyyy")
            || word.ends_with("xxx")
            || lists(PLACEHOLDERS, &word)
            || (word.ends_with("name") && !lists(REAL_NAMES, &word))
    };
    text.contains("path/to")
        || text.contains("path_to")
        || path::file_name(text) == "package"
        || name_words(&text.replace(".example", "")).any(is_made_up)
        || text.split('/').any(is_blank)
}

/// Whether it names several things in one word: `cart.h/.cpp`, `store(fs).h`, `docs/06,07`, `adr/0001-0005`.
pub(crate) fn is_shorthand(text: &str) -> bool {
    let text = text.trim_end_matches('/');
    let name = path::file_name(text);
    let is_file = |segment: &str| has_file_extension(&segment.to_lowercase());
    let is_numbers = |text: &str, marks: &[char]| {
        !text.contains(char::is_alphabetic)
            && text.contains(marks)
            && text.starts_with(char::is_numeric)
    };
    // Before an extension, a plain hyphen is that of a date.
    let is_range = is_numbers(name, &['-', '~', '–', '+'])
        || is_numbers(path::without_extension(name), &['~', '–']);
    path::parent(text).split('/').any(is_file)
        || text.contains([',', '|'])
        || text.contains('[') != text.contains(']')
        || name.find('(').is_some_and(|at| at > 0)
        || is_range
}

/// `pkg/mail.Send` and `app/jobs/MailJob` name something inside a package.
pub(crate) fn is_member_of_package(text: &str) -> bool {
    let name = path::file_name(text);
    let has_inner_capital = name.chars().skip(1).any(char::is_uppercase);
    !is_clearly_path(text) && has_inner_capital
}

/// Whether it starts in a folder that holds a project's own source, by common habit.
pub(crate) fn starts_in_source_folder(text: &str) -> bool {
    let (first, _) = text
        .trim_start_matches("./")
        .split_once('/')
        .unwrap_or_default();
    lists(SOURCE_FOLDERS, first)
}

/// `src\app.py` with forward slashes, unless its backslashes are escapes or start at a drive.
pub(crate) fn from_windows(text: &str) -> Option<String> {
    let (_, name) = text.rsplit_once('\\')?;
    let plain = text.replace('\\', "/");
    let is_escape = text.starts_with('\\') || name.starts_with(['.', '_', '*']);
    (!is_escape && is_clearly_path(&plain) && lookalike(&plain).is_none()).then_some(plain)
}

pub(crate) fn is_common_name(text: &str) -> bool {
    let stem = text
        .split('.')
        .find(|part| !part.is_empty())
        .unwrap_or_default();
    lists(COMMON_STEMS, &stem.trim_matches(['_', '/']).to_lowercase())
}

/// The lower-case words of a name, split at punctuation, digits and capitals.
pub(crate) fn name_words(name: &str) -> impl Iterator<Item = String> {
    name.split(|c: char| !c.is_alphabetic()).flat_map(|part| {
        let mut words: Vec<String> = Vec::new();
        let mut follows_lower = true;
        for c in part.chars() {
            if words.is_empty() || (c.is_uppercase() && follows_lower) {
                words.push(String::new());
            }
            follows_lower = c.is_lowercase();
            words
                .last_mut()
                .into_iter()
                .for_each(|word| word.extend(c.to_lowercase()));
        }
        words
    })
}

/// The extensions of the same family as the file's, as `ts` for `cart.js`.
pub(crate) fn related_extensions(file: &str) -> impl Iterator<Item = &'static str> {
    let own = path::extension(file).unwrap_or_default();
    let family = FAMILIES.into_iter().find(|family| family.contains(&own));
    family.into_iter().flatten().copied()
}

/// A slip of the pen: a plural, another separator, or a letter or two in a long name.
pub(crate) fn is_near_miss(one: &str, other: &str) -> bool {
    let letters = |name: &str| -> String {
        path::without_extension(name)
            .chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect()
    };
    let digits = |name: &str| -> String { name.chars().filter(char::is_ascii_digit).collect() };
    if path::extension(one) != path::extension(other)
        || one.len().abs_diff(other.len()) > 4
        || one.len() > 100
        || digits(one) != digits(other)
    {
        return false;
    }
    let (a, b) = (letters(one), letters(other));
    let allowed = match a.len().min(b.len()) {
        0..=5 => 0,
        6..=11 => 1,
        _ => 2,
    };
    (a.len() >= 3 && a.trim_end_matches('s') == b.trim_end_matches('s'))
        || (allowed > 0 && strsim::damerau_levenshtein(&a, &b) <= allowed)
}

/// Whether it is named for what it is, as `TASKS.md` and `test-plan.md` are, and not for its subject.
pub(crate) fn is_kind_of_document(file: &str) -> bool {
    is_markdown(file) && !is_title(stem(file))
}

/// Whether a name has so many words that it is this project's own, even in a skill.
pub(super) fn is_title(name: &str) -> bool {
    const WORDS: usize = 3;
    name_words(name).count() >= WORDS
}
