//! Plans as text: terminal, Markdown, JSON, SARIF.

pub mod agents;
pub mod collect;
pub mod escape;
pub mod github;
pub mod json;
pub mod knowledge;
pub mod loads;
pub mod markdown;
pub mod outline;
pub mod patch;
pub mod refresh;
mod remedy;
pub mod sarif;
pub mod terminal;
pub mod wording;
