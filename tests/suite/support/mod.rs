//! What the tests share.

pub mod chromium;
pub mod driver;
pub mod github;
pub mod repo;
pub mod shop;
pub mod showcase;
pub mod site;
pub mod terminal;

/// The `acs` under test: the one in `ACS_TEST_BINARY`, or else the one that cargo built.
pub fn binary() -> std::path::PathBuf {
    match std::env::var_os("ACS_TEST_BINARY") {
        Some(path) => std::fs::canonicalize(path).expect("ACS_TEST_BINARY"),
        None => env!("CARGO_BIN_EXE_acs").into(),
    }
}
