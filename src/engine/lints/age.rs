//! How far back something has held, found by a few probes instead of a walk through every commit.

use crate::engine::repo::Repo;

/// The greatest age up to which `holds` is true, given that it is true at `newest`.
///
/// It reads only the history that is on disk, and never asks for a deeper clone.
pub fn oldest(repo: &dyn Repo, newest: usize, holds: &mut dyn FnMut(usize) -> bool) -> usize {
    let mut probe = |age| repo.commit(age).is_some() && holds(age);
    let (mut known, mut stride) = (newest, 1);
    while probe(known + stride) {
        known += stride;
        stride *= 2;
    }
    while stride > 1 {
        stride /= 2;
        if probe(known + stride) {
            known += stride;
        }
    }
    known
}
