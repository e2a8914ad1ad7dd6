//! GIMP and PIKA performance logs.

/// How thread states are deduced.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Deduction {}
