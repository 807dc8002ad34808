//! `acs knowledge`.
