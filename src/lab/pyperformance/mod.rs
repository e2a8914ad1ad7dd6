//! The standard benchmark suite: what it holds, and which of it was asked for.

mod manifest;
mod selection;
mod suite;
mod table;

pub use manifest::Benchmark;
pub use suite::Suite;
pub use table::{Loops, listens_on_a_port};

/// Runs a benchmark in the interpreter under test.
pub const DRIVER: &str = include_str!("count.py");
