//! git/remote
