//! GitHub's REST API and webhooks, in small types of our own.

mod address;
mod app;
mod connection;
mod error;
pub mod events;
mod limits;
mod repo;
mod transport;
pub mod types;

pub use address::{ApiUrl, is_loopback};
pub use app::{AppClient, Identity, PrivateKey, Registration, convert_manifest};
pub use error::{Error, Result};
pub use repo::{NewPull, RepoClient, TreeEntry};
pub use transport::RequestCounts;
