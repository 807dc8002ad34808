//! The last check before a sync writes: no file loses a line that is its alone, unless `--take` chose that.

use std::collections::BTreeSet;

use super::{Options, holds, is_entangled};
use crate::engine::copies::{Losses, Survey, family};
use crate::engine::plan::FileWrite;
use crate::engine::repo::Repo;

/// The first file that `writes` would make lose such a line, with the line. `found` is what `status` shows.
pub(super) fn first_loss<'w>(
    repo: &dyn Repo,
    after: &dyn Repo,
    writes: &'w [FileWrite],
    found: &Survey,
    options: &Options,
) -> Option<(&'w str, String)> {
    let losses = Losses::new(repo, &options.synced);
    writes.iter().find_map(|write| {
        let file = write.path.as_str();
        let mut copies = BTreeSet::new();
        let sets = found.copies.iter().map(|it| Vec::from_iter(&it.paths));
        for paths in sets.chain(found.lags.iter().map(|it| Vec::from_iter(&it.paths))) {
            if let Some(own) = paths.iter().find(|it| holds(it, file)) {
                copies.extend(paths.iter().map(|it| format!("{it}{}", &file[own.len()..])));
            }
        }
        copies.remove(file);
        let (mut heirs, mut kept) = (vec![file.to_owned()], Vec::new());
        for lag in (found.lags.iter()).filter(|it| family(&it.paths[0]) == family(file)) {
            let side = (0..2).find(|&side| holds(&lag.paths[side], file));
            for (side, difference) in side
                .into_iter()
                .flat_map(|side| lag.differences.iter().map(move |it| (side, it)))
            {
                let inner = &file[lag.paths[side].len()..];
                heirs.extend(
                    difference
                        .successor
                        .iter()
                        .map(|new| format!("{new}{inner}")),
                );
                if options.chosen(lag, difference) == Some(1 - side) {
                    // What is replaced whole is in git, or the carrier would have refused.
                    let shown = difference
                        .excerpts
                        .as_ref()
                        .filter(|_| !is_entangled(difference))?;
                    kept.extend(shown[side].lines.iter().map(String::as_str));
                }
            }
        }
        let heirs = Vec::from_iter(heirs.iter().filter_map(|it| after.text(it).ok()));
        kept.extend(heirs.iter().map(|it| it.as_str()));
        Some((file, losses.first(file, &kept, &copies)?))
    })
}
