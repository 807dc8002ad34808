//! Claims about commands.

use super::{Claim, Scope};

pub(super) fn check(_scope: &Scope) -> Vec<Claim> {
    Vec::new()
}
