//! What reports show of pystats counters.

mod contents;
mod fields;
mod instructions;
mod pairs;
pub mod release;
mod sheet;
mod specialization;
mod tier2;
pub mod totals;

pub use contents::{all, least_specialized, of_instruction};
pub use sheet::title_of;
