//! What the judge is told about pystats counters.

mod balance;
mod detail;
pub mod examiner;
pub mod floors;
pub mod gauges;
pub mod instructions;
mod links;
mod omitted;
pub mod rates;
mod rules;
mod signals;
