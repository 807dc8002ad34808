//! Pages and judges: what workflows read from outside the repository.

mod html;
pub mod injection;
mod page;
pub mod sources;

pub use page::{FetchError, Fetcher, Page, is_sign_in_address};
