//! Branches, commits and pushes in a checkout.
