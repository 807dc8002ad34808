//! `acs patch`.
