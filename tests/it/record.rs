//! `pystats-diff run`, `record` and `bisect`.
#![cfg(unix)]

mod bench;
mod bisect;
mod checkout;
mod clone;
mod cpython;
mod failures;
mod pyperformance;
mod results;
mod sharing;
