//! Set-up, the dashboard and the clone cache.
