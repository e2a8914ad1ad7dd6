//! Compares two sets of CPython `--enable-pystats` counters, and says what really changed.
//!
//! The command line is the product's interface; [`main`] runs it. [`Key`] is the dot notation in
//! which snapshots and the JSON format name counters.

#![warn(missing_docs)]

mod cli;
mod compare;
mod digest;
mod document;
mod formats;
#[cfg(test)]
mod fuzz;
mod github;
mod input;
mod judge;
mod lab;
mod library;
mod model;
mod pipeline;
mod record;
mod render;
mod report;
mod series;

pub use cli::main;
pub use model::Key;
