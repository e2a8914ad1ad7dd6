//! What is said about a history.

mod columns;
mod page;
mod plots;
pub mod wording;

pub use page::digest;
