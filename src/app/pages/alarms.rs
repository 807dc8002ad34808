//! Signs that the App is cut off from GitHub. No job fails then, so nothing else would show it.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use maud::{Markup, html};

use super::Visit;
use super::estate::Repository;
use super::layout::message;
use crate::engine::text::count;

pub(super) fn cut_off(visit: &Visit, all: &[Repository]) -> Markup {
    let refused = visit.app.counters.refused_in_a_row.load(Relaxed);
    let suspended = all.iter().filter(|it| it.is_suspended);
    let owners: BTreeSet<&str> = suspended.map(|it| it.record.owner()).collect();
    html! {
        @if refused > 0 {
            p.banner.bad #refused {
                "This server has refused the signature of " (count(refused as usize, "request")) " to its webhook, and has had no good one since. "
                (message("If GitHub sent them, which `acs doctor` tells, nothing is being checked: make the webhook secret on GitHub and `ACS_WEBHOOK_SECRET` the same."))
            }
        }
        @for owner in owners {
            p.banner.bad.suspended {
                "The installation on " strong { (owner) } " is suspended, so nothing is checked there. Unsuspend it in that account's settings, under GitHub Apps."
            }
        }
    }
}
