//! What a subagent or a skill may do, in terms that all tools share.

pub mod yaml;
