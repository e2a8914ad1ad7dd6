//! Brings two runs to one vocabulary, and marks what still cannot be compared.

mod aligned;
pub mod changes;
mod meanings;
mod renames;
pub mod tier2;
mod zeros;

pub use aligned::{Aligned, Joined};
