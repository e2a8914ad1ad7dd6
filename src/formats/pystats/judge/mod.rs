//! What the judge is told about pystats counters.

pub mod floors;
pub mod instructions;
pub mod signals;
