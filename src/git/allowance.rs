//! Stops an analysis from outside, and weighs the memory that it holds.
//!
//! The engine knows nothing of this. Each question that it puts to a view passes through here.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};

use mimalloc::MiMalloc;

/// A thread reports to the shared count in steps of this size.
const STEP_BYTES: isize = 64 << 10;

thread_local! {
    /// What this thread has allocated, less what it has freed, since it last reported.
    static UNREPORTED: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[inline(always)]
fn count(bytes: isize) {
    UNREPORTED.with(|unreported| unreported.set(unreported.get().wrapping_add(bytes)));
}

// SAFETY: every call goes to mimalloc unchanged. The count has no destructor and
// allocates nothing, so it can be used at any point of a thread's life.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size().cast_signed());
        // SAFETY: the caller keeps the same contract.
        unsafe { MiMalloc.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size().cast_signed());
        // SAFETY: the caller keeps the same contract.
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-layout.size().cast_signed());
        // SAFETY: the caller keeps the same contract.
        unsafe { MiMalloc.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size.cast_signed() - layout.size().cast_signed());
        // SAFETY: the caller keeps the same contract.
        unsafe { MiMalloc.realloc(block, layout, size) }
    }
}

/// Shared by the views of one analysis, which must run on threads of its own to be weighed.
/// Once it is stopped, whatever the analysis returns is worthless.
#[derive(Debug, Default)]
pub(crate) struct Allowance {
    held: AtomicIsize,
    is_stopped: AtomicBool,
    has_met_damage: AtomicBool,
}

impl Allowance {
    pub(crate) fn bytes_held(&self) -> u64 {
        self.held.load(Relaxed).try_into().unwrap_or(0)
    }

    pub(crate) fn stop(&self) {
        self.is_stopped.store(true, Relaxed);
    }

    /// Whether an object that the clone must have could not be read. That stops the analysis too.
    pub(crate) fn has_met_damage(&self) -> bool {
        self.has_met_damage.load(Relaxed)
    }

    pub(super) fn note_damage(&self) {
        self.has_met_damage.store(true, Relaxed);
        self.stop();
    }

    pub(super) fn may_go_on(&self) -> bool {
        if UNREPORTED.get().abs() >= STEP_BYTES {
            self.held.fetch_add(UNREPORTED.replace(0), Relaxed);
        }
        !self.is_stopped.load(Relaxed)
    }
}
