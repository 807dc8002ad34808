//! The first-parent commits behind one commit, read as far as they are asked for.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::diff::Differ;
use super::objects::{Header, Objects};
use crate::engine::repo::{Change, HORIZON, ObjectId};

/// Steps are compared in runs, since neighbours share most of their trees.
const RUN: usize = 50;
const MAX_THREADS: usize = 4;
/// Every step's changes stay in memory, so history ends where they add up to more.
const MAX_CHANGES: usize = 1_000_000;

pub(super) struct Chain {
    objects: Arc<Objects>,
    tip: Option<ObjectId>,
    /// How many steps may be compared. The commit after the last is still readable.
    steps: usize,
    headers: Vec<OnceLock<Option<Header>>>,
    runs: Vec<OnceLock<Vec<Vec<Change>>>>,
    /// By run.
    kept: Vec<OnceLock<Kept>>,
    ran_out: AtomicBool,
    /// The first run that no thread has taken up.
    next_run: AtomicUsize,
    /// How many threads are comparing a run that they took up.
    helpers: AtomicUsize,
    /// The changes of all runs so far.
    held: AtomicUsize,
}

/// How much of a run lies within `MAX_CHANGES`. It counts from the tip, so no order of questions changes it.
struct Kept {
    steps: usize,
    /// Of this run and the newer ones.
    changes: usize,
}

/// Asking is slow, since it reads the control group's limits.
fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

impl Chain {
    pub(crate) fn new(
        objects: Arc<Objects>,
        tip: Option<ObjectId>,
        with_history: bool,
    ) -> Arc<Self> {
        let steps = if with_history { HORIZON } else { 0 };
        Arc::new(Self {
            objects,
            tip,
            steps,
            headers: (0..=steps).map(|_| OnceLock::new()).collect(),
            runs: (0..steps.div_ceil(RUN)).map(|_| OnceLock::new()).collect(),
            kept: (0..steps.div_ceil(RUN)).map(|_| OnceLock::new()).collect(),
            ran_out: AtomicBool::new(false),
            next_run: AtomicUsize::new(0),
            helpers: AtomicUsize::new(0),
            held: AtomicUsize::new(0),
        })
    }

    /// Compares the steps on a spare core before they are asked for, until the chain is dropped.
    pub(crate) fn read_ahead(self: &Arc<Self>) {
        if cores() < 2 {
            return;
        }
        let chain = Arc::downgrade(self);
        // If no thread can be had, each run is compared when it is needed.
        let _ = std::thread::Builder::new()
            .spawn(move || while chain.upgrade().is_some_and(|it| it.compare_next()) {});
    }

    pub(crate) fn header(&self, age: usize) -> Option<&Header> {
        let slots = self.headers.get(..=age)?;
        let known = slots
            .iter()
            .rposition(|slot| slot.get().is_some())
            .unwrap_or(0);
        let mut next = self.tip;
        let mut header = None;
        for slot in &slots[known..] {
            header = slot.get_or_init(|| self.objects.header(next?)).as_ref();
            next = header?.first_parent;
        }
        header
    }

    pub(crate) fn changes(&self, age: usize) -> Option<&[Change]> {
        if age >= self.steps {
            return None;
        }
        self.header(age)?;
        let (run, step) = (age / RUN, age % RUN);
        // A question that the first run did not answer usually reads on to the end.
        while run > 0 && self.runs[run].get().is_none() && self.compare_next() {}
        let changes = (step < self.kept(run).steps).then(|| self.run(run)[step].as_slice());
        self.ran_out.fetch_or(changes.is_none(), Ordering::Relaxed);
        changes
    }

    fn kept(&self, run: usize) -> &Kept {
        self.kept[run].get_or_init(|| {
            let newer = run.checked_sub(1);
            let mut changes = newer.map_or(0, |newer| self.kept(newer).changes);
            if changes > MAX_CHANGES {
                return Kept { steps: 0, changes };
            }
            let fits = |step: &&Vec<Change>| {
                changes += step.len();
                changes <= MAX_CHANGES
            };
            let steps = self.run(run).iter().take_while(fits).count();
            Kept { steps, changes }
        })
    }

    pub(crate) fn has_history(&self) -> bool {
        self.steps > 0
    }

    pub(crate) fn ran_out(&self) -> bool {
        self.ran_out.load(Ordering::Relaxed)
    }

    /// Compares a run that no thread has taken up, rather than wait for one that does. False if there is none to take.
    fn compare_next(&self) -> bool {
        let has_room = self.helpers.fetch_add(1, Ordering::Relaxed) < cores().min(MAX_THREADS)
            && self.held.load(Ordering::Relaxed) <= MAX_CHANGES;
        let is_whole = has_room && {
            let run = self.next_run.fetch_add(1, Ordering::Relaxed);
            run < self.runs.len() && self.run(run).len() == RUN
        };
        self.helpers.fetch_sub(1, Ordering::Relaxed);
        is_whole
    }

    fn run(&self, run: usize) -> &[Vec<Change>] {
        self.runs[run].get_or_init(|| {
            let mut differ = Differ::new(&self.objects);
            let mut held = 0;
            let compare = |age| {
                let header = self.header(age).filter(|_| held <= MAX_CHANGES)?;
                let parent = match header.first_parent {
                    Some(_) => Some(self.header(age + 1)?.tree),
                    None => None,
                };
                let changes = differ.changes(parent, header.tree)?;
                held += changes.len();
                self.held.fetch_add(changes.len(), Ordering::Relaxed);
                Some(changes)
            };
            (run * RUN..((run + 1) * RUN).min(self.steps))
                .map_while(compare)
                .collect()
        })
    }
}
