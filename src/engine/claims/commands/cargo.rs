//! Cargo's packages, targets, features and aliases.

use super::lookup::Lack;
use super::{Call, Place, is_among};
use crate::engine::facts::listings::{
    CARGO_ALIASES, CARGO_BENCHES, CARGO_BINARIES, CARGO_EXAMPLES, CARGO_FEATURES, CARGO_TESTS,
};
use crate::engine::facts::{Ecosystem, Listing};
use crate::engine::path;

/// The commands that select packages, targets and features of this workspace.
const BUILDING: &str =
    "b bench build c check clippy d doc fix insta llvm-cov miri nextest r run rustc t test";
const OTHER_COMMANDS: &str = "add audit binstall clean deny expand fetch fmt generate-lockfile help info init install \
    login machete metadata new outdated package publish remove search tree udeps uninstall update vendor version watch yank";
const TARGETS: [(&str, &Listing); 4] = [
    ("--bin", &CARGO_BINARIES),
    ("--test", &CARGO_TESTS),
    ("--example", &CARGO_EXAMPLES),
    ("--bench", &CARGO_BENCHES),
];

pub(super) fn check(call: &mut Call) {
    let arguments = call.parse("-p --package --bin --test --example --bench -F --features --manifest-path --exclude -Z --config");
    let Some(command) = arguments.plain.iter().find(|word| !word.starts_with('+')) else {
        return;
    };
    if !is_among(command, BUILDING) {
        if !is_among(command, OTHER_COMMANDS) {
            // Any installed `cargo-NAME` is a command too.
            call.look_up(
                command,
                &CARGO_ALIASES,
                &call.place(None),
                Lack::NeedsHistory,
            );
        }
        return;
    }
    let start = call.place(arguments.value("--manifest-path").map(path::parent));
    let mut selected = Place {
        folders: Vec::new(),
        is_stated: true,
    };
    let mut is_known = true;
    for name in arguments.values("-p --package") {
        match (!is_dependency(call, name, &start))
            .then(|| call.member(name, Ecosystem::Rust))
            .flatten()
        {
            Some(member) => selected.folders.extend(member.folders),
            None => is_known = false,
        }
    }
    if !is_known || !arguments.has("--bin --test --example --bench -F --features") {
        return;
    }
    let place = if selected.folders.is_empty() {
        call.everywhere(start, Ecosystem::Rust)
    } else {
        selected
    };
    for (option, listing) in TARGETS {
        for name in arguments
            .values(option)
            .into_iter()
            .filter(|name| !name.starts_with('-'))
        {
            call.look_up(name, listing, &place, Lack::Proves);
        }
    }
    for name in arguments
        .lists("-F --features")
        .into_iter()
        .filter(|name| !name.contains('/'))
    {
        call.look_up(name, &CARGO_FEATURES, &place, Lack::Proves);
    }
}

/// `-p` also takes a package that the workspace only depends on.
fn is_dependency(call: &Call, name: &str, place: &Place) -> bool {
    let is_own_folder = || {
        let manifests = call.facts.manifests().iter();
        manifests
            .map(|manifest| path::file_name(manifest.folder()))
            .any(|folder| folder == name)
    };
    let lock = place
        .folders
        .iter()
        .flat_map(|folder| call.facts.upwards(folder, "Cargo.lock"))
        .next();
    let is_locked = |file: String| {
        call.facts.text(&file).is_some_and(|text| {
            let (_, entry) = text
                .split_once(&format!("name = \"{name}\""))
                .unwrap_or_default();
            entry
                .lines()
                .nth(2)
                .is_some_and(|line| line.starts_with("source"))
        })
    };
    // A library often commits no lock file.
    let is_required = || {
        let manifests = call.facts.manifests_of(Ecosystem::Rust);
        let packages: Vec<_> = manifests
            .filter_map(|manifest| call.facts.read(manifest))
            .collect();
        let mut dependencies = packages.iter().flat_map(|package| &package.dependencies);
        dependencies.any(|dependency| dependency.name == name)
            && packages
                .iter()
                .all(|package| package.name.as_deref() != Some(name))
    };
    !is_own_folder() && lock.map_or_else(is_required, is_locked)
}
