//! `acs loads`.
