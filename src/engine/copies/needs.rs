//! Whether a copy of a skill needs a file that only the other has gained. A file that nothing leads to
//! may be a leftover, a backup or the output of a run.

use super::bundles::imported;
use super::likeness::has_lines;
use super::past::Past;
use super::skills::{is_litter_in, manifest};
use super::{Difference, Hold, Lag, Sign};
use crate::engine::known::files::{is_code, may_be_built, stem};
use crate::engine::path;
use crate::engine::repo::Repo;
use crate::engine::text::is_one_of;

/// Holds each new file that the other copy does not need. `lags` are those of the skill in these two
/// folders, of whose differences only what `counts` may be carried.
pub(super) fn hold_unneeded(
    past: &Past,
    folders: [&str; 2],
    lags: &mut [Lag],
    counts: &dyn Fn(&Difference) -> bool,
) {
    let tree = past.repo.tree();
    for side in 0..2 {
        let is_led = |lag: &Lag| lag.differences.iter().any(|it| it.leader == Some(side));
        let is_new = |lag: &Lag| is_led(lag) && !tree.contains(&lag.paths[1 - side]);
        if !lags.iter().any(is_new) {
            continue;
        }
        let needed = reached(past, folders, side, lags, counts);
        let mut has_spare = false;
        for lag in lags.iter_mut().filter(|it| is_new(it)) {
            if path::below(folders[side], &lag.paths[side]).is_some_and(|it| !needed.contains(&it))
            {
                for difference in &mut lag.differences {
                    has_spare |= counts(difference);
                    difference.hold_for(Hold::Unsure(Sign::Unneeded));
                }
            }
        }
        // Half a rename would take the text from one copy.
        let is_gone = |lag: &&mut Lag| has_spare && is_led(lag) && !tree.contains(&lag.paths[side]);
        let gone = lags.iter_mut().filter(is_gone);
        for difference in gone.flat_map(|it| &mut it.differences) {
            difference.hold_for(Hold::Unsure(Sign::Renamed));
        }
    }
}

/// By their paths in the skill: the files to which the other copy's `SKILL.md` leads, today or with the edits of `side`.
fn reached<'a>(
    past: &Past<'a>,
    folders: [&str; 2],
    side: usize,
    lags: &[Lag],
    counts: &dyn Fn(&Difference) -> bool,
) -> Vec<&'a str> {
    let (repo, skill) = (past.repo, folders[1 - side]);
    let mut rest = Vec::from_iter(folders.iter().flat_map(|folder| {
        let files = repo.tree().under(folder).iter();
        let files = files.filter(|it| !is_litter_in(folder, &it.path));
        files.filter_map(|it| path::below(folder, &it.path))
    }));
    rest.sort_unstable();
    rest.dedup();
    let (mut found, mut open) = (Vec::new(), vec![manifest(skill)]);
    while let Some(file) = open.pop() {
        let inner = &file[skill.len() + 1..];
        let own = past.text(0, &file);
        let text = own.or_else(|| past.text(0, &format!("{}/{inner}", folders[side])));
        let Some(text) = text.filter(|it| has_lines(it)) else {
            continue;
        };
        let mut text = text.as_str().to_owned();
        let edits = lags.iter().filter(|it| it.paths[1 - side] == file);
        for edit in edits.flat_map(|it| &it.differences).filter(|it| counts(it)) {
            for both in edit
                .excerpts
                .iter()
                .filter(|_| edit.leader != Some(1 - side))
            {
                text += &format!("\n{}", both[side].lines.join("\n"));
            }
        }
        for named in rest.extract_if(.., |it| names(repo, skill, inner, &text, it)) {
            found.push(named);
            open.push(format!("{skill}/{named}"));
        }
    }
    found
}

/// Whether the text of `from` names that file. Both paths are inside the skill.
fn names(repo: &dyn Repo, skill: &str, from: &str, text: &str, file: &str) -> bool {
    let name = path::file_name(file);
    let is_part = |c: char| c.is_ascii_alphanumeric() || "_-./".contains(c);
    let is_path = |(at, _): (usize, &str)| {
        let lead = text[..at].trim_end_matches(is_part);
        let written = &text[lead.len()..at + name.len()];
        let after = text[at + name.len()..].trim_start_matches('.');
        // What stands for the skill's folder: its name, or a variable.
        let is_home = |prefix: &str| {
            let folder = path::file_name(prefix);
            folder == path::file_name(skill)
                || !folder.contains(|c: char| c.is_lowercase() || c == '.')
        };
        let is_meant = path::join(path::parent(from), written).is_some_and(|it| it == file)
            || path::ends_with(file, written)
            || (!file.is_ascii() && text[..at + name.len()].ends_with(file))
            || (written
                .strip_suffix(file)
                .and_then(|it| it.strip_suffix('/')))
            .is_some_and(is_home);
        // A bare word is no path, and outside a link `README.md` is the project's.
        is_meant
            && written.contains(['.', '/'])
            && !after.starts_with(is_part)
            && (lead.ends_with("](") || !repo.tree().contains(written))
    };
    let module = match is_one_of(stem(file), "__init__ index mod") {
        true => path::file_name(path::parent(file)),
        false => stem(file),
    };
    let is_module = || {
        let dotted = path::without_extension(file).replace('/', ".");
        imported(from, text).any(|it| it == module) || text.contains(&format!("-m {dotted}"))
    };
    text.match_indices(name).any(is_path)
        || (module.contains(['-', '_']) && text.contains(&format!("`{module}`")))
        || (is_code(file) && !module.is_empty() && text.contains(module) && is_module())
}

/// The files of a skill that look built: those that its other files name, and the rest.
/// Naming a folder such as `dist` names all in it, since built files load each other.
pub(crate) fn built<'a>(repo: &'a dyn Repo, skill: &str) -> (Vec<&'a str>, Vec<&'a str>) {
    let inner = |file: &'a str| path::below(skill, file).unwrap_or(file);
    let files = repo.tree().under(skill).iter().map(|it| it.path.as_str());
    let files = files.filter(|it| !is_litter_in(skill, it));
    let (built, written): (Vec<&str>, Vec<&str>) = files.partition(|it| may_be_built(inner(it)));
    // An ignore file lists what is not shipped.
    let written = (written.iter()).filter(|it| !built.is_empty() && !it.ends_with("ignore"));
    let texts = Vec::from_iter(written.filter_map(|it| repo.text(it).ok()));
    let is_named = |word: &str| texts.iter().any(|it| it.as_str().contains(word));
    built.into_iter().partition(|file| {
        let (file, name) = (inner(file), path::file_name(file));
        let mut folders = path::parent(file).split('/');
        is_named(if name.contains('.') { name } else { file })
            || folders.any(|it| {
                let folder = format!("{it}/");
                may_be_built(&folder) && (is_named(&folder) || is_named(&format!("./{it}")))
            })
    })
}
