//! From dumps and JSON files to counts and timings.

pub mod bench_runner;
mod dictionary;
pub mod dump;
mod json;
mod json_entries;
mod json_file;
mod json_text;
mod predict;
mod pyperf;
mod reader;
mod reports;
mod values;

pub use reader::PystatsReader;
