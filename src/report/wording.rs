//! Phrases that several formats share. All of it is plain text, still to be escaped.

use crate::engine::plan::Plan;

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// What the run could not see.
pub fn caveats(plan: &Plan) -> impl Iterator<Item = &str> {
    const LIMITED: &str = "History was limited, since this clone is shallow; `git fetch --unshallow` may settle more claims";
    let notes = plan.notes.iter().map(String::as_str);
    notes.chain(plan.history_ran_out.then_some(LIMITED))
}
