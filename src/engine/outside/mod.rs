//! Pages and judges: what workflows read from outside the repository.

mod html;
pub mod injection;
mod judge;
mod page;
pub mod sources;

pub use judge::{Judge, JudgeError, Question, Verdict};
pub use page::{FetchError, Fetcher, Page, date_signal, is_sign_in_address};
