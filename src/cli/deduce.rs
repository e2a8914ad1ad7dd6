//! `pystats-diff deduce`.

use super::Outcome;

#[derive(Debug, clap::Args)]
pub struct DeduceArgs {}

pub fn run(_args: &DeduceArgs) -> anyhow::Result<Outcome> {
    anyhow::bail!("not built yet")
}
