//! Lock files. They are large and regular, so one entry is searched for and nothing is parsed.

use memchr::memmem;

use super::{Dependency, Ecosystem, Facts, Package, scan};
use crate::engine::glob::Glob;
use crate::engine::path;
use crate::engine::text::span_of;

const MAX_ENTRY_BYTES: usize = 2_000;

/// The version that a lock file holds for a dependency.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Locked {
    /// Its numbers alone.
    pub version: String,
    /// With what follows them, as in `4.0.0b1` and `2.1.0-rc.3`.
    pub whole: String,
    pub file: String,
}

/// Takes the lock file's text, the package's folder as seen from it, and the dependency.
type Search = for<'t> fn(&'t str, &str, &Dependency) -> Option<&'t str>;

fn lock_files(ecosystem: Ecosystem) -> &'static [(&'static str, Search)] {
    match ecosystem {
        Ecosystem::JavaScript => &[
            ("pnpm-lock.yaml", pnpm),
            ("bun.lock", bun),
            ("yarn.lock", yarn),
            ("package-lock.json", npm),
        ],
        Ecosystem::Python => &[
            ("uv.lock", python),
            ("poetry.lock", python),
            ("pdm.lock", python),
        ],
        Ecosystem::Rust => &[("Cargo.lock", cargo)],
        Ecosystem::Ruby => &[("Gemfile.lock", bundler)],
        Ecosystem::Php => &[("composer.lock", composer)],
        Ecosystem::DotNet => &[("packages.lock.json", nuget)],
        Ecosystem::Swift => &[("Package.resolved", swift)],
        Ecosystem::Elixir => &[("mix.lock", mix)],
        Ecosystem::Jvm => &[("gradle.lockfile", gradle)],
        Ecosystem::Go | Ecosystem::ClaudePlugin | Ecosystem::ClaudeMarketplace => &[],
    }
}

impl Facts<'_> {
    /// Whether a lock file of the package holds this name, as a dependency of anything.
    pub(crate) fn lock_names(&self, package: &Package, name: &str) -> bool {
        let formats = lock_files(package.ecosystem).iter();
        let files = formats.flat_map(|(file, _)| self.upwards(&package.folder, file));
        let entries = [
            format!("\"{name}\""),
            format!("/{name}\""),
            format!(" {name}@"),
            format!("\n{name}@"),
            format!("\"{name}@"),
            format!(" {name} ("),
        ];
        files
            .filter_map(|file| self.text(&file))
            .any(|text| entries.iter().any(|entry| after(&text, entry).is_some()))
    }

    /// `None` without a lock file, or where it holds several versions and does not say whose they are.
    pub(crate) fn locked(&self, package: &Package, dependency: &Dependency) -> Option<Locked> {
        self.locked_from(&package.folder, package, dependency)
    }

    /// As [`Self::locked`], but a member's own lock file is passed over where its workspace has one.
    pub(crate) fn locked_by_workspace(
        &self,
        package: &Package,
        dependency: &Dependency,
    ) -> Option<Locked> {
        let has_lock = |folder: &&str| {
            let names = lock_files(package.ecosystem).iter();
            names
                .filter_map(|(name, _)| path::join(folder, name))
                .any(|file| self.has_file(&file))
        };
        let mut above = path::ancestors(&package.folder).filter(has_lock);
        let root = above.find(|folder| self.is_member(package, folder));
        self.locked_from(root.unwrap_or(&package.folder), package, dependency)
    }

    fn is_member(&self, package: &Package, root: &str) -> bool {
        let member = path::below(root, &package.folder).unwrap_or_default();
        let names = |written: &str| {
            let written = written.trim_start_matches("./").trim_end_matches('/');
            Glob::new(written).is_ok_and(|glob| glob.matches(member))
        };
        self.packages_in(root).into_iter().any(|workspace| {
            let members = || workspace.members.iter();
            let data = self.data(&workspace.manifest).unwrap_or_default();
            let lists = [
                &data["workspace"]["exclude"],
                &data["tool"]["uv"]["workspace"]["exclude"],
            ];
            let excluded = lists.into_iter().filter_map(|it| it.as_array()).flatten();
            let mut excluded = excluded
                .filter_map(|it| it.as_str())
                .chain(members().filter_map(|it| it.strip_prefix('!')));
            workspace.ecosystem == package.ecosystem
                && members().any(|it| !it.starts_with('!') && names(it))
                && !excluded.any(names)
        })
    }

    fn locked_from(
        &self,
        start: &str,
        package: &Package,
        dependency: &Dependency,
    ) -> Option<Locked> {
        path::ancestors(start).find_map(|folder| {
            let member = path::below(folder, &package.folder).unwrap_or_default();
            let mut formats = lock_files(package.ecosystem).iter();
            formats.find_map(|(name, search)| {
                let file = path::join(folder, name)?;
                let text = self.text(&file)?;
                let entry = search(&text, member, dependency)?;
                let number = scan::number(entry)?;
                // After a gem's version, a hyphen starts its platform.
                let marks = if package.ecosystem == Ecosystem::Ruby {
                    "."
                } else {
                    ".-+!"
                };
                let rest = &entry[span_of(entry, number).start..];
                let mut pieces =
                    rest.split(|c: char| !c.is_ascii_alphanumeric() && !marks.contains(c));
                Some(Locked {
                    version: number.to_owned(),
                    whole: pieces.next()?.to_owned(),
                    file,
                })
            })
        })
    }
}

fn after<'t>(text: &'t str, marker: &str) -> Option<&'t str> {
    text.get(memmem::find(text.as_bytes(), marker.as_bytes())? + marker.len()..)
}

fn after_only<'t>(text: &'t str, marker: &str) -> Option<&'t str> {
    after(text, marker).filter(|rest| after(rest, marker).is_none())
}

/// The value of `key`, if it comes within an entry's first lines. JSON may be all on one.
fn field<'t>(entry: &'t str, key: &str) -> Option<&'t str> {
    let start = entry[..entry.floor_char_boundary(MAX_ENTRY_BYTES)]
        .split('}')
        .next()?;
    let mut fields = start
        .lines()
        .take(8)
        .flat_map(|line| line.split([',', '{']));
    let value =
        fields.find_map(|field| field.trim_start_matches([' ', '\t', '"']).strip_prefix(key))?;
    let value = value.trim_start_matches(['"', ':', '=', ' ', 'v']);
    value
        .starts_with(|c: char| c.is_ascii_digit())
        .then_some(value)
}

fn npm<'t>(text: &'t str, member: &str, dependency: &Dependency) -> Option<&'t str> {
    let name = &dependency.name;
    let entry = after(text, &format!("\"{member}/node_modules/{name}\":"))
        .or_else(|| after(text, &format!("\"node_modules/{name}\":")))
        // The first version of the format keys its entries by name alone.
        .or_else(|| after_only(text, &format!("\"{name}\": {{")))?;
    field(entry, "version")
}

fn pnpm<'t>(text: &'t str, member: &str, dependency: &Dependency) -> Option<&'t str> {
    let importer = if member.is_empty() { "." } else { member };
    let section = after(text, &format!("\n  {importer}:"))?;
    let mut lines = section
        .lines()
        .skip(1)
        .take_while(|line| line.starts_with("    "));
    lines.find(|line| line.trim_matches([' ', '\'', ':']) == dependency.name)?;
    field(lines.nth(1)?, "version")
}

fn yarn<'t>(text: &'t str, _: &str, dependency: &Dependency) -> Option<&'t str> {
    let Dependency {
        name, requirement, ..
    } = dependency;
    ["\n", "\n\"", ", ", ", \""].iter().find_map(|start| {
        let entry = after(text, &format!("{start}{name}@npm:{requirement}"))
            .or_else(|| after(text, &format!("{start}{name}@{requirement}")))?;
        field(entry, "version")
    })
}

fn bun<'t>(text: &'t str, _: &str, dependency: &Dependency) -> Option<&'t str> {
    after_only(text, &format!("[\"{}@", dependency.name))
        .filter(|version| version.starts_with(|c: char| c.is_ascii_digit()))
}

fn named_table<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    field(
        after_only(text, &format!("\nname = \"{name}\""))?,
        "version",
    )
}

fn cargo<'t>(text: &'t str, _: &str, dependency: &Dependency) -> Option<&'t str> {
    named_table(text, &dependency.name)
}

fn python<'t>(text: &'t str, _: &str, dependency: &Dependency) -> Option<&'t str> {
    named_table(
        text,
        &dependency.name.to_lowercase().replace(['_', '.'], "-"),
    )
}

fn bundler<'t>(text: &'t str, _: &str, dependency: &Dependency) -> Option<&'t str> {
    after(text, &format!("\n    {} (", dependency.name))
}

fn composer<'t>(text: &'t str, _: &str, dependency: &Dependency) -> Option<&'t str> {
    field(
        after(text, &format!("\"name\": \"{}\"", dependency.name))?,
        "version",
    )
}

fn nuget<'t>(text: &'t str, _: &str, dependency: &Dependency) -> Option<&'t str> {
    field(
        after(text, &format!("\"{}\": {{", dependency.name))?,
        "resolved",
    )
}

fn swift<'t>(text: &'t str, _: &str, dependency: &Dependency) -> Option<&'t str> {
    let identity = format!("\"identity\" : \"{}\"", dependency.name.to_lowercase());
    field(after(text, &identity)?, "version")
}

fn mix<'t>(text: &'t str, _: &str, dependency: &Dependency) -> Option<&'t str> {
    after(
        after(text, &format!("\"{}\": {{:hex,", dependency.name))?,
        "\"",
    )
}

fn gradle<'t>(text: &'t str, _: &str, dependency: &Dependency) -> Option<&'t str> {
    after_only(text, &format!("\n{}:", dependency.name))
}
