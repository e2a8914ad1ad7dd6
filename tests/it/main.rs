//! Tests of the `pystats-diff` command, run as users run it.

mod comment;
mod gimp;
mod printer;
mod record;
mod screens;
mod stm;
mod support;
