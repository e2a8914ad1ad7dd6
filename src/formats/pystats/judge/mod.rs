//! What the judge is told about pystats counters.

mod balance;
mod detail;
mod examiner;
pub mod floors;
mod gauges;
pub mod instructions;
mod omitted;
mod rules;
mod signals;
