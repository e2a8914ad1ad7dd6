//! `pystats-diff record`.

use super::Outcome;

#[derive(Debug, clap::Args)]
pub struct RecordArgs {}

pub fn record(_args: &RecordArgs) -> anyhow::Result<Outcome> {
    anyhow::bail!("not built yet")
}

#[derive(Debug, clap::Args)]
pub struct RunArgs {}

pub fn run(_args: &RunArgs) -> anyhow::Result<Outcome> {
    anyhow::bail!("not built yet")
}
