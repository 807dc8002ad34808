//! A line that only one copy ever had outlives every sync, unless `status` showed it and `--take` chose against it.

use std::collections::{BTreeMap, BTreeSet};

use acs::for_tests::engine::Losses;
use acs::for_tests::git::Git;
use proptest::prelude::*;

use super::*;
use crate::engine::properties::for_all;

/// Unlike those of `properties`, these edits write the same few lines again and again, and move them.
#[test]
fn no_sync_loses_a_line_that_the_other_copy_never_had() {
    let step = (
        0..2_usize,
        0..6_usize,
        0..16_usize,
        0..16_usize,
        any::<bool>(),
    );
    for_all(30, prop::collection::vec(step, 2..12), |steps| {
        let files = [AGENTS, CLAUDE];
        let repo = TestRepo::with(&[
            (AGENTS, &rules()),
            (CLAUDE, &(rules() + "Stack loosely.\n")),
        ]);
        let lines = |side: usize| Vec::from_iter(repo.read(files[side]).lines().map(str::to_owned));
        let mut had = [0, 1].map(|side| BTreeSet::from_iter(lines(side)));
        for (side, kind, one, other, is_committed) in steps {
            let (mut own, theirs) = (lines(side), lines(1 - side));
            let (at, to) = (one % own.len(), other % own.len());
            match kind {
                0 => own.insert(at, format!("- Glaze {} dries slowly.", other % 4)),
                1 => own[at] = format!("{} Check {}.", own[at], other % 2),
                2 => drop(own.remove(at)),
                3 => own.swap(at, to),
                4 => own[at].clone_from(&theirs[other % theirs.len()]),
                _ => own = theirs,
            }
            repo.write(files[side], own.join("\n") + "\n");
            if is_committed {
                repo.commit("Edit");
                (0..2).for_each(|side| had[side].extend(lines(side)));
            }
        }
        for take in [&[][..], &["--take", AGENTS]] {
            let before = [0, 1].map(lines);
            let shown = repo.acs(&["copies", "status", "--verbose"]).stdout;
            let run = repo.acs(&[&["copies", "sync"], take].concat());
            for side in 0..2 {
                let after = lines(side);
                for line in before[side].iter().filter(|it| !after.contains(it)) {
                    let is_shared = had[1 - side].contains(line) || before[1 - side].contains(line);
                    let is_chosen = !take.is_empty() && shown.contains(line.as_str());
                    prop_assert!(
                        is_shared || is_chosen,
                        "lost {}\n{}{}",
                        line,
                        shown,
                        run.stdout
                    );
                }
            }
            (0..2)
                .for_each(|side| had[side].extend(before[side].iter().cloned().chain(lines(side))));
        }
        Ok(())
    });
}

#[test]
fn the_last_check_refuses_a_write_that_drops_such_a_line() {
    let own = rules() + "Stack loosely.\n";
    let repo = TestRepo::with(&[(AGENTS, &rules()), (CLAUDE, &own)]);
    let warm = rules().replace("zone 2 cool", "zone 2 warm");
    repo.commit_files(&[(AGENTS, &warm)]);
    let view = Git::open(repo.path()).unwrap().work_tree().unwrap();
    let (synced, copies) = (BTreeMap::new(), BTreeSet::from([AGENTS.to_owned()]));
    let lost = |kept: &[&str]| Losses::new(&view, &synced).first(CLAUDE, kept, &copies);
    assert_eq!(lost(&[&warm]).as_deref(), Some("Stack loosely."));
    assert_eq!(lost(&[]).as_deref(), Some("Stack loosely."));
    assert_eq!(lost(&[&warm, "Stack loosely.\n"]), None);
}
