//! `pystats-diff run` and `pystats-diff record`.
#![cfg(unix)]

mod bench;
mod cpython;
mod failures;
mod results;
mod sharing;
