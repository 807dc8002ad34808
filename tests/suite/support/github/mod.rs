//! A stateful fake GitHub on loopback.
