//! What is said about a history or a bisection.

mod bisection;
mod columns;
mod page;
mod plots;
pub mod wording;

pub use bisection::{bisection, no_commit};
pub use page::digest;
