//! The App, end to end.
