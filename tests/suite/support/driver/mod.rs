//! Runs `acs serve` against the fake GitHub.
