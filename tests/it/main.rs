//! Tests of the `pystats-diff` command, run as users run it.

mod aligning;
mod bad_input;
mod benchmarks;
mod comment;
mod docs;
mod dumps;
mod explain;
mod findings;
mod gates;
mod gimp;
mod golden;
mod outputs;
mod peer;
mod printer;
mod properties;
mod reading;
mod record;
mod results;
mod screens;
mod shared;
mod snapshots;
mod stm;
mod support;
mod timings;
mod unknown_counters;
