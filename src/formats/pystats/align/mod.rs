//! Brings two runs to one vocabulary, and marks what still cannot be compared.

pub mod changes;
pub mod meanings;
pub mod renames;
pub mod tier2;
pub mod zeros;
