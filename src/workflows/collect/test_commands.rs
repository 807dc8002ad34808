//! The commands that run tests, as they are typed at the repository's root.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::query::lowercase_words;
use super::{Search, files, is_one_of, pattern};
use crate::engine::document::shell;
use crate::engine::facts::Ecosystem::{
    self, DotNet, Go, JavaScript, Jvm, Python, Ruby, Rust, Swift,
};
use crate::engine::facts::{Package, Script};
use crate::engine::glob::Glob;
use crate::engine::known::ecosystems::JAVASCRIPT_MANAGERS;
use crate::engine::path;

/// Words of a script's or a config's name that say how it runs, and not which tests.
const MANNERS: &str = "test tests run once ci all unit config vitest jest playwright mocha ts js mts mjs cts cjs json";
const SUBCOMMANDS: &str = "run test watch";
const FLAGS_WITH_VALUE: &str = "-c --config --project --dir --root --reporter --timeout --require -r --import --loader \
    --preload --exclude --environment --pool --maxWorkers --selectProjects --mode --env-file";
/// Flags that choose among the tests in a way that a path does not show.
const CHOOSING_FLAGS: [&str; 10] = [
    "--project",
    "--selectProjects",
    "--dir",
    "--root",
    "--exclude",
    "--testPath",
    "--grep",
    "--testNamePattern",
    "--path-ignore",
    "--ignore",
];

pub(crate) struct Example<'a> {
    pub file: &'a str,
    pub text: &'a str,
    /// The case that is shown.
    pub case: &'a str,
}

pub(crate) struct Commands {
    /// The widest command that is known to run the example too.
    pub suite: String,
    pub example: Option<String>,
}

pub(crate) struct Runner<'a> {
    pub search: &'a Search<'a>,
    /// Those that hold the example, nearest first.
    pub packages: &'a [&'a Package],
    pub framework: &'a str,
    /// The framework's own command.
    pub own: &'a str,
    pub example: Option<Example<'a>>,
}

impl Runner<'_> {
    pub(crate) fn commands(&self, ecosystem: Ecosystem) -> Commands {
        let folder = self.folder();
        match ecosystem {
            JavaScript => {
                let manager = self.javascript_manager();
                let launcher = match manager {
                    "pnpm" => "pnpm exec ",
                    "yarn" => "yarn ",
                    "bun" => "bunx ",
                    _ => "npx ",
                };
                self.javascript(manager, &self.own.replacen("npx ", launcher, 1))
            }
            Python => self.python(),
            Jvm => self.jvm(),
            Rust => self.rust(),
            Go => self.go(),
            Ruby if self.framework == "Minitest" => match self.above("bin/rails") {
                Some(rails) => {
                    let runs_it = self
                        .example
                        .as_ref()
                        .is_none_or(|it| !it.file.contains("test/system/"));
                    self.by_path(
                        path::parent(path::parent(&rails)),
                        runs_it.then_some("bin/rails test"),
                        "bin/rails test",
                    )
                }
                None => self.by_path(folder, Some(self.own), "bundle exec ruby -Ilib -Itest"),
            },
            DotNet | Swift => self.within(folder, Some(self.own), |it, _| {
                let name = files::stem(it.file);
                match it.text.contains(&format!(" {name}")) {
                    true => format!("{} --filter {}", self.own, quoted(name)),
                    false => self.own.to_owned(),
                }
            }),
            _ => self.by_path(folder, Some(self.own), self.own),
        }
    }

    fn folder(&self) -> &str {
        self.packages.first().map_or("", |package| &package.folder)
    }

    fn above(&self, name: &str) -> Option<String> {
        self.search
            .context
            .facts
            .upwards(self.folder(), name)
            .next()
    }

    fn first_of(&self, choices: &[(&str, &'static str)]) -> Option<&'static str> {
        let found = choices.iter().find(|(file, _)| self.above(file).is_some());
        found.map(|(_, choice)| *choice)
    }

    /// `suite` is `None` if it may pass the example by. `one` gets the example's path from `folder`.
    fn within(
        &self,
        folder: &str,
        suite: Option<&str>,
        one: impl Fn(&Example, &str) -> String,
    ) -> Commands {
        let there = |command: &str| match folder {
            "" => command.to_owned(),
            _ => format!("cd {} && {command}", quoted(folder)),
        };
        let example = self
            .example
            .as_ref()
            .map(|it| there(&one(it, &path::relative(folder, it.file))));
        let suite = suite.map(there).or(example.clone());
        Commands {
            suite: suite.unwrap_or_else(|| there(self.own)),
            example,
        }
    }

    fn by_path(&self, folder: &str, suite: Option<&str>, program: &str) -> Commands {
        self.within(folder, suite, |_, file| {
            format!("{program} {}", quoted(file))
        })
    }

    /// A declared manager outranks a lock file that was left behind.
    fn javascript_manager(&self) -> &'static str {
        let facts = &self.search.context.facts;
        let declared = facts
            .upwards(self.folder(), "package.json")
            .find_map(|file| {
                let json = facts.data(&file)?;
                let engine = &json["devEngines"]["packageManager"];
                let pins = [&json["packageManager"], &engine["name"], &engine[0]["name"]];
                let name = pins
                    .into_iter()
                    .find_map(Value::as_str)?
                    .split('@')
                    .next()?;
                ["npm", "pnpm", "yarn", "bun"]
                    .into_iter()
                    .find(|it| *it == name)
            });
        declared
            .or_else(|| self.first_of(&JAVASCRIPT_MANAGERS))
            .unwrap_or("npm")
    }

    fn javascript(&self, manager: &str, own: &str) -> Commands {
        let program = self.framework.split([':', ' ']).next().unwrap_or_default();
        let typed = |script: &Script| match (manager, script.name.as_str()) {
            ("npm" | "pnpm" | "yarn", "test") => format!("{manager} test"),
            (_, name) => format!("{manager} run {}", quoted(name)),
        };
        let Some(example) = &self.example else {
            let usual = self.packages.iter().find_map(|package| {
                let is_usual =
                    |it: &&Script| it.name == "test" && !it.body.contains("no test specified");
                Some((package, package.scripts.iter().find(is_usual)?))
            });
            return match usual {
                Some((package, script)) => self.by_path(&package.folder, Some(&typed(script)), own),
                None => self.by_path(self.folder(), None, own),
            };
        };
        for package in self.packages {
            let file = path::relative(&package.folder, example.file);
            let scripts = package
                .scripts
                .iter()
                .filter(|it| it.name.starts_with("test") || it.name.contains("e2e"));
            let fitting = scripts.filter_map(|script| Some((fit(script, program, &file)?, script)));
            let best = fitting.min_by_key(|(fit, script)| {
                (
                    std::cmp::Reverse(fit.shared_words),
                    script.name != "test",
                    script.name.len(),
                )
            });
            if let Some((fit, script)) = best {
                let one = match fit.takes_a_file {
                    true => typed(script) + if manager == "npm" { " --" } else { "" },
                    false => [own.to_owned()]
                        .into_iter()
                        .chain(fit.flags)
                        .collect::<Vec<_>>()
                        .join(" "),
                };
                return self.by_path(&package.folder, Some(&typed(script)), &one);
            }
        }
        // A config with a word of the example's path is the one for it.
        let words = lowercase_words(example.file);
        let folders = path::ancestors(path::parent(example.file));
        let children = folders.flat_map(|folder| self.search.context.tree.children(folder));
        let configs =
            children.filter(|it| it.name.starts_with(program) && it.name.contains(".config."));
        let configs =
            configs.filter(|it| choosing_words(it.name).all(|word| words.contains(&word)));
        match configs.min_by_key(|it| choosing_words(it.name).next().is_none()) {
            Some(config) if choosing_words(config.name).next().is_some() => {
                let own = format!("{own} --config {}", quoted(config.name));
                self.by_path(path::parent(config.path), None, &own)
            }
            Some(config) => self.by_path(path::parent(config.path), None, own),
            None => self.by_path(self.folder(), None, own),
        }
    }

    fn python(&self) -> Commands {
        static TEST_PATHS: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?m)^testpaths\s*=\s*(\[[^\]]*\]|.*(?:\r?\n[ \t]+.*)*)"));
        static LEFT_OUT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bnot (\w+)"));
        let locks = [
            ("uv.lock", "uv run "),
            ("poetry.lock", "poetry run "),
            ("pdm.lock", "pdm run "),
        ];
        let context = self.search.context;
        let has_tests = |package: &&&Package| {
            let mut children = context.tree.children(&package.folder).into_iter();
            self.example.is_some() || children.any(|child| files::is_test_folder(child.name))
        };
        let folder = self
            .packages
            .iter()
            .find(has_tests)
            .map_or(self.folder(), |it| &it.folder);
        let prefix = self.first_of(&locks).unwrap_or_default();
        let prefix = self
            .installing_pytest(folder, prefix)
            .unwrap_or_else(|| prefix.to_owned());
        let program = format!("{prefix}{}", self.own);
        let Some(example) = &self.example else {
            return self.by_path(folder, Some(&program), &program);
        };
        let file = path::relative(folder, example.file);
        if self.framework == "unittest" {
            if let Some(script) = context
                .facts
                .upwards(path::parent(example.file), "manage.py")
                .next()
            {
                let program = format!("{prefix}python manage.py test");
                return self.within(path::parent(&script), Some(&program), |_, file| {
                    format!(
                        "{program} {}",
                        quoted(&path::without_extension(file).replace('/', "."))
                    )
                });
            }
            // Discovery enters only packages.
            let mut folders =
                path::ancestors(path::parent(example.file)).take_while(|it| *it != folder);
            let is_found = folders.all(|it| context.tree.contains(&format!("{it}/__init__.py")))
                && path::file_name(&file).starts_with("test");
            return self.by_path(folder, is_found.then_some(&*program), &program);
        }
        let configs = ["pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"].iter();
        let configs = configs.filter_map(|name| context.facts.text(&path::join(folder, name)?));
        let config = configs.collect::<Vec<_>>().join("\n");
        let is_searched = TEST_PATHS.captures(&config).is_none_or(|found| {
            let mut roots = found[1].split(|c: char| c.is_whitespace() || "[],'\"".contains(c));
            roots.any(|root| !root.is_empty() && covers(root, &file))
        });
        let markers = config
            .lines()
            .filter(|line| line.contains("-m") || line.trim().starts_with("\"not "));
        let mut markers = markers
            .flat_map(|line| LEFT_OUT.captures_iter(line))
            .map(|found| found[1].to_owned());
        // An empty expression overrules the one in the config.
        match markers.any(|marker| example.text.contains(&format!("mark.{marker}"))) {
            true => self.by_path(folder, None, &format!("{program} -m ''")),
            false => self.by_path(folder, is_searched.then_some(&*program), &program),
        }
    }

    /// What takes the place of `prefix` where only an extra or a group that must be asked for has pytest.
    fn installing_pytest(&self, folder: &str, prefix: &str) -> Option<String> {
        static PYTEST: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^\s*pytest\b"));
        let toml = self
            .search
            .context
            .facts
            .data(&path::join(folder, "pyproject.toml")?)?;
        let has_it = |list: &Value| {
            let lines = list.as_array().into_iter().flatten();
            lines
                .filter_map(Value::as_str)
                .any(|line| PYTEST.is_match(line))
        };
        let holder = |lists: &Value| {
            let holders = lists.as_object()?.iter().filter(|(_, list)| has_it(list));
            let (name, _) =
                holders.min_by_key(|(name, _)| !is_one_of(name, "dev test tests testing"))?;
            Some(quoted(name))
        };
        let (project, groups) = (&toml["project"], &toml["dependency-groups"]);
        let usual = [
            &project["dependencies"],
            &groups["dev"],
            &toml["tool"]["uv"]["dev-dependencies"],
        ];
        if self.framework != "pytest" || usual.into_iter().any(has_it) {
            return None;
        }
        match (
            prefix,
            holder(groups),
            holder(&project["optional-dependencies"]),
        ) {
            ("uv run ", Some(group), _) => Some(format!("{prefix}--group {group} ")),
            ("uv run ", None, Some(extra)) => Some(format!("{prefix}--extra {extra} ")),
            ("poetry run ", None, Some(extra)) => {
                Some(format!("poetry install --extras {extra} && {prefix}"))
            }
            ("pdm run ", None, Some(extra)) => Some(format!("pdm install -G {extra} && {prefix}")),
            _ => None,
        }
    }

    fn jvm(&self) -> Commands {
        let is_maven = self
            .packages
            .first()
            .is_some_and(|it| it.manifest.ends_with("pom.xml"));
        let (script, program) = if is_maven {
            ("mvnw", "mvn")
        } else {
            ("gradlew", "gradle")
        };
        let wrapper = self.above(script);
        let folder = wrapper.as_deref().map_or(self.folder(), path::parent);
        let program = wrapper
            .as_ref()
            .map_or(program.to_owned(), |_| format!("./{script}"));
        let module = path::below(folder, self.folder())
            .filter(|it| !it.is_empty() && folder != self.folder());
        let inner = self
            .example
            .as_ref()
            .and_then(|it| path::below(self.folder(), it.file));
        let set = match inner.unwrap_or_default().split('/').collect::<Vec<_>>()[..] {
            ["src", set, ..] => set.to_owned(),
            // Kotlin's sources for several platforms may also lie in `jvm/test`.
            [platform @ ("common" | "jvm"), "test", ..] => format!("{platform}Test"),
            _ => "test".to_owned(),
        };
        let set = set.as_str();
        let manifest = path::join(self.folder(), "src/main/AndroidManifest.xml");
        let is_android = manifest.is_some_and(|it| self.search.context.tree.contains(&it));
        let is_usual =
            set == "test" && !inner.is_some_and(|file| files::stem(file).ends_with("IT"));
        let suite = format!("{program} test");
        self.within(folder, is_usual.then_some(&*suite), |it, _| {
            let class = quoted(files::stem(it.file));
            let chosen =
                |flag: &str| module.map_or(String::new(), |it| format!(" {flag} {}", quoted(it)));
            match set {
                _ if is_maven && module.is_some() => {
                    format!(
                        "{suite}{} -am -Dsurefire.failIfNoSpecifiedTests=false -Dtest={class}",
                        chosen("-pl")
                    )
                }
                _ if is_maven => format!("{suite} -Dtest={class}"),
                "androidTest" => format!("{program}{} connectedAndroidTest", chosen("-p")),
                "commonTest" => format!("{program}{} allTests", chosen("-p")),
                // Android's task only stands for others, and takes no filter.
                _ if is_android => format!("{program}{} test", chosen("-p")),
                _ => format!("{program}{} {} --tests {class}", chosen("-p"), quoted(set)),
            }
        })
    }

    fn rust(&self) -> Commands {
        static FEATURE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r#"(?m)^(?:#!\[cfg\((?:all\()?|#\[cfg\(all\(test, )feature = "([\w-]+)""#)
        });
        static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bfn (\w+)"));
        let feature = self
            .example
            .as_ref()
            .and_then(|it| FEATURE.captures(it.text));
        let mut suite = feature.map_or(self.own.to_owned(), |it| {
            format!("{} --features {}", self.own, &it[1])
        });
        let is_ignored = self
            .example
            .as_ref()
            .is_some_and(|it| it.case.contains("#[ignore"));
        suite.extend(is_ignored.then_some(" -- --include-ignored"));
        self.within(self.folder(), Some(&suite), |it, _| {
            match NAME.captures(it.case) {
                Some(name) => format!("{suite} {}", &name[1]),
                None => suite.clone(),
            }
        })
    }

    fn go(&self) -> Commands {
        static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^//go:build (\w+)"));
        let tag = self.example.as_ref().and_then(|it| TAG.captures(it.text));
        let tag = tag.filter(|it| !is_one_of(&it[1], "linux darwin windows unix cgo"));
        let program = tag.map_or("go test".to_owned(), |it| {
            format!("go test -tags {}", &it[1])
        });
        self.within(
            self.folder(),
            Some(&format!("{program} ./...")),
            |_, file| format!("{program} {}", quoted(&format!("./{}", path::parent(file)))),
        )
    }
}

/// How a script runs a test file.
struct Fit {
    /// The words that choose its tests, all of which the file's path has.
    shared_words: usize,
    /// Whether a path after it reaches the runner, and is the only one there.
    takes_a_file: bool,
    flags: Vec<String>,
}

/// `None` unless the script itself calls the runner, once and for all, in a way that takes in the file.
fn fit(script: &Script, program: &str, file: &str) -> Option<Fit> {
    let commands: Vec<Vec<&str>> = shell::commands(&script.body)
        .filter(|it| !it.is_empty())
        .collect();
    let is_runner = |word: &&str| path::file_name(word).trim_end_matches(".js") == program;
    let mut calls = commands.iter().enumerate().filter_map(|(place, words)| {
        let arguments = &words[words.iter().position(is_runner)? + 1..];
        // `bun` and `node` also run scripts.
        let is_test = match program {
            "bun" | "deno" | "playwright" => arguments.first() == Some(&"test"),
            "node" => arguments.contains(&"--test"),
            _ => true,
        };
        is_test.then_some((place, arguments))
    });
    let (place, arguments) = calls.next()?;
    let mut choosing: Vec<String> = choosing_words(&script.name).collect();
    let (mut places, mut flags) = (Vec::new(), Vec::new());
    let mut words = arguments.iter().map(|word| word.trim_matches(['\'', '"']));
    while let Some(word) = words.next() {
        if !word.starts_with('-') {
            places.extend(Some(word).filter(|word| !is_one_of(word, SUBCOMMANDS)));
            continue;
        }
        let (flag, value) = match word.split_once('=') {
            Some((flag, value)) => (flag, Some(value)),
            None => (
                word,
                is_one_of(word, FLAGS_WITH_VALUE)
                    .then(|| words.next())
                    .flatten(),
            ),
        };
        let chooses = CHOOSING_FLAGS.iter().any(|it| flag.starts_with(it));
        if chooses && (flag.contains("xclude") || flag.contains("gnore")) {
            let words = lowercase_words(file);
            if choosing_words(value?).any(|word| words.contains(&word)) {
                return None;
            }
        } else if chooses || is_one_of(flag, "-c --config") {
            choosing.extend(choosing_words(path::file_name(value?)));
        }
        if flag != "--test" && !flag.starts_with("--coverage") {
            flags.extend([Some(flag), value].into_iter().flatten().map(quoted));
        }
    }
    let words = lowercase_words(file);
    let is_for_it = choosing.iter().all(|word| words.contains(word))
        && (places.is_empty() || places.iter().any(|place| covers(place, file)))
        && !script.body.contains("watch")
        && commands[..place].iter().all(|words| words[0] != "cd");
    is_for_it.then_some(Fit {
        shared_words: choosing.len(),
        takes_a_file: places.is_empty() && place + 1 == commands.len(),
        flags,
    })
}

fn choosing_words(name: &str) -> impl Iterator<Item = String> {
    lowercase_words(name)
        .into_iter()
        .filter(|word| !is_one_of(word, MANNERS))
}

fn covers(written: &str, file: &str) -> bool {
    let written = written.trim_start_matches("./").trim_end_matches('/');
    written == "." || Glob::new(written).is_ok_and(|glob| glob.covers(file))
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into)
}
