//! The five jobs. Each reads through the traits that it is handed, never writes, and imports no other.

pub mod agents;
pub mod collect;
pub mod context;
pub mod knowledge;
pub mod patch;
