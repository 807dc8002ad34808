//! Which declared dependencies a source file really uses, and what it takes from each.

use std::sync::LazyLock;

use regex::Regex;

use super::query::lowercase_words;
use super::{is_one_of, pattern};
use crate::engine::facts::Ecosystem;
use crate::engine::text::line_number;

/// Python distributions whose module has another name.
const MODULES: [(&str, &str); 6] = [
    ("PIL", "pillow"),
    ("bs4", "beautifulsoup4"),
    ("sklearn", "scikitlearn"),
    ("cv2", "opencvpython"),
    ("psycopg2", "psycopg2binary"),
    ("attr", "attrs"),
];

/// Words of a JVM artifact's name that its packages need not have.
const PLAIN_ARTIFACT_WORDS: &str = "api core jvm java lib library ktx";

pub(crate) struct Import {
    pub module: String,
    pub names: Vec<String>,
    pub line: usize,
}

/// Reads one language. Each pattern has a `module`, and may have the `names` that it brings in.
pub(crate) struct Reader(Ecosystem, Vec<Regex>);

impl Reader {
    pub(crate) fn new(ecosystem: Ecosystem) -> Self {
        let sources: &[&str] = match ecosystem {
            Ecosystem::JavaScript => &[
                r#"^[ \t]*(?:import|export)\s+(?<names>[\w\s{},*$]*?)\s*(?:from\s*)?['"](?<module>[^'"\n]+)['"]"#,
                r#"(?:(?:const|let|var)\s+(?<names>[\w\s{},:$]+?)\s*=\s*(?:await )?)?\b(?:require|import)\(['"](?<module>[^'"\n]+)['"]"#,
            ],
            Ecosystem::Python => &[
                r"^[ \t]*from (?<module>\w[\w.]*) import (?<names>\([^)]*\)|[^#\n]*)",
                r"^[ \t]*import (?<module>[\w.]+)(?<names> as \w+)?",
            ],
            Ecosystem::Rust => &[
                r"(?:^|[^:\w])(?<module>[a-z][a-z0-9_]*)::(?:[a-z_0-9]+::)*(?<names>\{[^;]*\}|\w+)",
            ],
            Ecosystem::Go => {
                &[r#"^(?:import)?[ \t]+(?:(?<names>\w+) )?"(?<module>[\w-]+\.[\w./-]+)"$"#]
            }
            Ecosystem::Jvm => &[r"^import (?:static )?(?<module>[\w.]+)\.(?<names>[\w*]+)"],
            Ecosystem::Ruby => &[
                r#"^[ \t]*require ['"](?<module>[\w/-]+)"#,
                r"(?:^|[^:\w])(?<module>[A-Z]\w+)(?:::|\.)(?<names>\w+)",
            ],
            Ecosystem::Php => &[r"^use (?<module>[\w\\]+)\\(?<names>\w+)"],
            Ecosystem::DotNet => &[r"^(?:global )?using (?<module>[\w.]+);"],
            Ecosystem::Swift => &[r"^import (?<module>\w+)"],
            Ecosystem::Elixir => &[r"(?:^|[^.\w])(?<module>[A-Z]\w+)\.(?<names>[\w.]*\w)"],
            Ecosystem::ClaudePlugin | Ecosystem::ClaudeMarketplace => &[],
        };
        Self(
            ecosystem,
            sources
                .iter()
                .map(|source| pattern(&format!("(?mR){source}")))
                .collect(),
        )
    }

    /// The imports of modules that `provider` knows, each with what it answered.
    pub(crate) fn read<T>(
        &self,
        content: &str,
        provider: &dyn Fn(&str) -> Option<T>,
    ) -> Vec<(T, Import)> {
        let own_modules = match self.0 {
            Ecosystem::Rust => own_rust_modules(content),
            _ => Vec::new(),
        };
        let all = self.1.iter().flat_map(|form| form.captures_iter(content));
        let imports = all.filter_map(|captures| {
            let module = captures
                .name("module")
                .filter(|module| !own_modules.contains(&module.as_str()))?;
            let line_start = content[..module.start()]
                .rfind('\n')
                .map_or(0, |end| end + 1);
            let line = content[line_start..].trim_start();
            let is_comment = ["//", "# ", "* ", "/*"]
                .iter()
                .any(|mark| line.starts_with(mark));
            let provider = provider(module.as_str()).filter(|_| !is_comment)?;
            let names = captures.name("names").map_or("", |names| names.as_str());
            let import = Import {
                module: module.as_str().to_owned(),
                names: self.used_names(content, module.as_str(), names),
                line: line_number(content, module.start()),
            };
            Some((provider, import))
        });
        imports.collect()
    }

    /// The names that were imported. For a whole module, the members that the file goes on to use.
    fn used_names(&self, content: &str, module: &str, written: &str) -> Vec<String> {
        let is_part = |c: char| c.is_alphanumeric() || c == '_';
        let identifiers = |text: &str| -> Vec<String> {
            let items = text.split([',', '{']).filter_map(|item| {
                let original = item.split(" as ").next()?.split(": ").next()?;
                original
                    .rsplit(|c| !is_part(c) && c != '.')
                    .find(|word| !word.is_empty())
            });
            items
                .filter(|word| !is_one_of(word, "type self"))
                .map(str::to_owned)
                .collect()
        };
        let alias = written.rsplit(' ').next().unwrap_or_default();
        let holder = match self.0 {
            Ecosystem::JavaScript if !written.contains('{') => alias,
            Ecosystem::Python if written.starts_with(" as ") => alias,
            Ecosystem::Python if written.is_empty() => module,
            Ecosystem::Go if written.is_empty() => {
                let is_major = |part: &str| {
                    part.strip_prefix('v')
                        .is_some_and(|rest| rest.parse::<u32>().is_ok())
                };
                module
                    .rsplit(['/', '.', '-'])
                    .find(|part| !is_major(part))
                    .unwrap_or_default()
            }
            Ecosystem::Go => alias,
            _ => return identifiers(written),
        };
        let prefix = format!("{holder}.");
        let uses = content.match_indices(&prefix).filter(|(at, _)| {
            !holder.is_empty() && !content[..*at].ends_with(|c| is_part(c) || "./".contains(c))
        });
        let members =
            uses.filter_map(|(at, _)| content[at + prefix.len()..].split(|c| !is_part(c)).next());
        let members: Vec<String> = members
            .filter(|name| !name.is_empty())
            .map(|name| format!("{prefix}{name}"))
            .collect();
        match self.0 {
            Ecosystem::JavaScript if members.is_empty() => identifiers(holder),
            Ecosystem::Go => members
                .into_iter()
                .filter(|name| name[prefix.len()..].starts_with(char::is_uppercase))
                .collect(),
            _ => members,
        }
    }
}

/// The names that `mod` and `use crate::…` bring in, which hide crates of the same name.
fn own_rust_modules(content: &str) -> Vec<&str> {
    static OWN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)^(?:pub\S* )?(?:use (?:crate|super|self)::[^;]*;|mod \w+;)")
    });
    let statements = OWN.find_iter(content).map(|found| found.as_str());
    let items = statements.flat_map(|statement| statement.split([',', '}', ';']));
    let names = items.filter_map(|item| item.trim_end().rsplit([':', '{', ' ', '\t', '\n']).next());
    names.collect()
}

/// Letters and digits only, in lower case, since names differ in just the rest.
pub(crate) fn plain_name(name: &str) -> String {
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// How well a dependency's name fits an imported module. `None` if it cannot be its provider.
pub(crate) fn fit(ecosystem: Ecosystem, module: &str, dependency: &str) -> Option<usize> {
    let is_within = |separator: char, whole: &str| {
        let rest = module.strip_prefix(whole);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(separator))
    };
    let shared_words = |part: &str| {
        let words = lowercase_words(module);
        let own = lowercase_words(part);
        let shared = own.iter().filter(|word| words.contains(word)).count();
        (shared, own.len())
    };
    match ecosystem {
        Ecosystem::JavaScript | Ecosystem::Go => {
            is_within('/', dependency).then_some(dependency.len())
        }
        Ecosystem::DotNet => is_within('.', dependency).then_some(dependency.len()),
        Ecosystem::Jvm => {
            let (group, artifact) = dependency.split_once(':')?;
            // The core artifact of a group provides what no other is named after.
            let (shared, all) = shared_words(artifact.trim_end_matches("-core"));
            let top = module.split('.').next();
            let is_own = is_within('.', group) || group.rsplit('.').next() == top;
            let family = group.rsplit_once('.').map_or("", |(above, _)| above);
            let is_kin = shared > 0 && family.contains('.') && is_within('.', family);
            let score = 100 + 10 * shared + usize::from(is_own) - (all - shared).min(9);
            // `kotlin.math` is not from `kotlin-compiler`, though that is of its group.
            let known = plain_name(&format!("{module}{group}"));
            let is_named = lowercase_words(artifact).iter().all(|word| {
                known.contains(word.trim_end_matches('s')) || is_one_of(word, PLAIN_ARTIFACT_WORDS)
            });
            ((is_own || is_kin) && is_named && !artifact.ends_with("bom")).then_some(score)
        }
        Ecosystem::Php => {
            let (shared, all) = shared_words(dependency);
            (dependency.contains('/') && shared == all).then_some(all)
        }
        _ => {
            let (top, name) = (module.split(['.', '/']).next()?, plain_name(dependency));
            let known = MODULES
                .iter()
                .find(|(known, _)| *known == top)
                .map(|(_, name)| *name);
            let top = plain_name(top);
            let affixes: &[&str] = match ecosystem {
                Ecosystem::Python => &["py", "python"],
                Ecosystem::Swift => &["swift"],
                _ => &[],
            };
            let is_affixed = affixes.iter().any(|affix| {
                [name.strip_prefix(affix), name.strip_suffix(affix)].contains(&Some(&top))
            });
            let mut ends = module
                .match_indices(['.', '/'])
                .map(|(at, _)| at)
                .chain([module.len()]);
            let is_namespaced = ends.any(|end| plain_name(&module[..end]) == name);
            (name == top || known == Some(&name) || is_affixed || is_namespaced)
                .then_some(name.len())
        }
    }
}
