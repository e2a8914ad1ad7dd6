//! What reports show of pystats counters.

mod contents;
mod drill_down;
mod fields;
mod instructions;
mod layout;
mod notes;
mod opportunities;
mod pairs;
mod release;
mod sheet;
mod specialization;
mod stories;
mod tier2;
mod totals;
