//! A first CLAUDE.md, from the detected stack.

use super::survey::Survey;

pub fn draft(_survey: &Survey) -> String {
    String::new()
}
