//! What a file or folder is, by its path.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::ecosystems::{ECOSYSTEMS, Ecosystem};
use crate::engine::path;
use crate::engine::text::{is_one_of, span_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileType {
    /// A programming language.
    Code,
    Script,
    /// Templates, styles, queries and schemas.
    Markup,
    Settings,
    Doc,
    /// Any other text that may use a name from the code.
    OtherText,
    /// Holds no name from the code.
    Data,
    /// The same, but in prose its extension is no sign of a file, as in `console.log`.
    LooseData,
}

/// Beside those of the ecosystems.
#[rustfmt::skip]
const EXTENSIONS: [(FileType, &str); 8] = [
    (FileType::Code, "c h cc cpp cxx hpp ino m mm erl dart lua zig hs ml clj r jl pl kts sol"),
    (FileType::Script, "sh bash zsh ps1"),
    (FileType::Markup, "sql css scss less html htm proto graphql tf nix"),
    (FileType::Settings, "yml yaml toml json jsonc ini cfg gradle cmake"),
    (FileType::Doc, "md mdx markdown rst adoc"),
    (FileType::OtherText, "bat bazel bzl cmd conf cshtml csproj dockerfile gemspec gql graphqls hbs hcl \
        hh ipynb j2 jinja json5 jsonl mk plist prisma properties props rbs sass sln slnx targets tmpl \
        tpl twig wit work xaml xcodeproj xml"),
    (FileType::Data, "mdc txt lock csv png jpg jpeg gif svg pdf"),
    (FileType::LooseData, "log map webp ico icns woff woff2 ttf mp3 mp4 wav zip gz wasm bin"),
];
/// Files that say how to build or test, and are no manifest.
const BUILD_FILES: &str =
    "Makefile justfile Justfile Taskfile.yml Rakefile CMakeLists.txt build.sh noxfile.py";
/// Other files that are known without an extension.
const BARE_NAMES: &str = "Dockerfile Gemfile Procfile Jenkinsfile CODEOWNERS";
const TEST_FOLDERS: &str = "test tests __tests__ __mocks__ spec specs e2e testing";
/// Longer ones first, since they are stripped in this order.
const TEST_ENDINGS: &str =
    ".integration.test .test .spec .cy _tests _test _spec -test Tests Test Spec";
#[rustfmt::skip]
const FOREIGN_FOLDERS: [&str; 24] = [
    "node_modules", "vendor", "vendored", "third_party", "third-party", "thirdparty", "site-packages",
    "pods", "fixture", "fixtures", "__fixtures__", "testdata", "test-data", "test_data", "snapshots",
    "__snapshots__", "template", "templates", "scaffolds", "tpl", "tmpl", "tmp", "skeleton", "boilerplate",
];
const FOREIGN_ENDINGS: [&str; 4] = ["-fixtures", "_fixtures", "-template", "-templates"];
/// What a build or an installer fills, though people may also name a folder so.
pub(crate) const BUILT_FOLDERS: &str =
    "dist build _build .build out target obj node_modules vendor .venv venv .next";
/// Files that a build or a run writes, and that may also be shipped on purpose.
const BUILT_EXTENSIONS: &str = "a class dll dylib exe log o out pdb pid pyd so tmp";
/// Files and folders that programs write for themselves, in lower case.
const LITTER: &str = "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv \
    .ipynb_checkpoints .coverage htmlcov lcov.info node_modules .eslintcache .nyc_output .parcel-cache .turbo \
    .sass-cache .gradle .cache .idea .vs .ds_store __macosx thumbs.db ehthumbs.db desktop.ini nohup.out";
const LITTER_ENDINGS: &str = ".pyc .pyo .egg-info .tsbuildinfo .elc .swp .swo .swn .orig .rej ~ \
    .bak .backup .bkp .old :zone.identifier .stackdump";
const LITTER_STARTS: &str = "._ .# ~$ .~lock. .fuse_hidden npm-debug.log yarn-error.log";

fn look_up(file: &str) -> Option<(FileType, Option<Ecosystem>)> {
    static INDEX: LazyLock<FxHashMap<&str, (FileType, Option<Ecosystem>)>> = LazyLock::new(|| {
        let mut lists = EXTENSIONS.map(|(kind, list)| (list, kind, None)).to_vec();
        for (ecosystem, _, code, templates) in ECOSYSTEMS {
            lists.push((code, FileType::Code, Some(ecosystem)));
            lists.push((templates, FileType::Markup, Some(ecosystem)));
        }
        let entries = lists.into_iter().flat_map(|(list, kind, ecosystem)| {
            list.split_whitespace()
                .map(move |end| (end, (kind, ecosystem)))
        });
        entries.collect()
    });
    INDEX.get(path::extension(file)?).copied()
}

pub(crate) fn file_type(file: &str) -> Option<FileType> {
    Some(look_up(file)?.0)
}

/// The ecosystem in whose language a file is written.
pub(crate) fn ecosystem(file: &str) -> Option<Ecosystem> {
    look_up(file)?.1
}

pub(crate) fn is_code(file: &str) -> bool {
    file_type(file) == Some(FileType::Code)
}

/// Code, scripts and markup, tests included.
pub(crate) fn is_source(file: &str) -> bool {
    matches!(
        file_type(file),
        Some(FileType::Code | FileType::Script | FileType::Markup)
    )
}

/// Whether a word in prose ends as only a file's name does.
pub(crate) fn has_file_extension(text: &str) -> bool {
    file_type(text).is_some_and(|kind| kind != FileType::LooseData)
}

pub(crate) fn is_markdown(file: &str) -> bool {
    matches!(
        path::extension(file),
        Some("md" | "mdc" | "mdx" | "markdown")
    )
}

pub(crate) fn is_build_file(name: &str) -> bool {
    is_one_of(name, BUILD_FILES)
}

/// Whether this name alone shows a file, as `Makefile` and `Dockerfile` do.
pub(crate) fn is_well_known(name: &str) -> bool {
    is_build_file(name) || is_one_of(name, BARE_NAMES)
}

/// A folder whose files are test data, or are written for or by another project.
pub(crate) fn is_foreign_folder(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    FOREIGN_FOLDERS.contains(&name.as_str())
        || FOREIGN_ENDINGS.iter().any(|end| name.ends_with(end))
}

/// Whether an interpreter, a package manager, an editor or an OS left this file, or a folder on its path.
pub(crate) fn is_litter(file: &str) -> bool {
    file.to_ascii_lowercase().split('/').any(|name| {
        is_one_of(name, LITTER)
            || LITTER_ENDINGS.split(' ').any(|end| name.ends_with(end))
            || LITTER_STARTS.split(' ').any(|it| name.starts_with(it))
            || (name.starts_with('#') && name.ends_with('#'))
    })
}

/// Whether a build or a run may have written this file. Its path cannot prove that.
pub(crate) fn may_be_built(file: &str) -> bool {
    let mut folders = path::parent(file).split('/');
    path::extension(file).is_some_and(|it| is_one_of(it, BUILT_EXTENSIONS))
        || (!is_markdown(file) && folders.any(|it| is_one_of(it, BUILT_FOLDERS)))
}

pub(crate) fn is_test_folder(name: &str) -> bool {
    is_one_of(name, TEST_FOLDERS) || name.ends_with("Tests") || name.ends_with("Test")
}

/// A source file that is named as a test, or lies in a folder of tests.
pub(crate) fn is_test(file: &str) -> bool {
    is_source(file)
        && (path::parent(file).split('/').any(is_test_folder) || tested_name(file) != stem(file))
}

pub(crate) fn stem(file: &str) -> &str {
    path::without_extension(path::file_name(file))
}

/// What a test file is named after: `cart` for `cart.test.ts` and `test_cart.py`.
pub(crate) fn tested_name(file: &str) -> &str {
    let stem = stem(file);
    // Only some languages end a test's name in `Spec`; elsewhere it is an ordinary noun.
    let may_be_spec = matches!(path::extension(file), Some("scala" | "groovy" | "kt"));
    let mut endings = TEST_ENDINGS
        .split(' ')
        .filter(|end| may_be_spec || *end != "Spec");
    let name = endings.find_map(|end| stem.strip_suffix(end));
    let name = name.or_else(|| stem.strip_prefix("test_"));
    name.filter(|name| !name.is_empty()).unwrap_or(stem)
}

/// Such as `*.test.ts`, for a file whose name marks it as a test.
pub(crate) fn test_pattern(file: &str) -> Option<String> {
    let (name, tested) = (path::file_name(file), tested_name(file));
    let span = span_of(name, tested);
    (tested != stem(file)).then(|| format!("{}*{}", &name[..span.start], &name[span.end..]))
}
