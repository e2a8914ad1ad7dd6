//! The pyperformance suite: which benchmarks it holds, and which of them the user asked for.

mod manifest;
mod selection;
mod suite;
mod table;

pub use manifest::Benchmark;
pub use suite::Suite;
pub use table::{Loops, listens_on_a_port};

/// The Python script that runs a benchmark in the interpreter under test.
pub const DRIVER: &str = include_str!("count.py");
