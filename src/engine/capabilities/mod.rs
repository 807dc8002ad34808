//! What a subagent or a skill may do, in terms that all tools share.

mod access;
mod definition;
pub mod dialects;
mod privileges;
pub mod review;
pub mod yaml;

pub use access::{Access, Kind, Level, Limit, Tool};
pub use definition::{Definition, Framework, Syntax};
pub use privileges::{Gain, gains, is_capability_key};
