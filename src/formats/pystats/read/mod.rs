//! From dumps and JSON files to counts.

pub mod dump;
pub mod json;
mod reader;

pub use reader::PystatsReader;
