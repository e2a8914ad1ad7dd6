//! What CPython prints: its counters, their spellings, and the version that they show.

pub mod catalogue;
pub mod spelling;
pub mod tables;
pub mod version;
