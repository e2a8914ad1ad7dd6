//! `pystats-diff gen-printer`.

use super::Outcome;

#[derive(Debug, clap::Args)]
pub struct GenPrinterArgs {}

pub fn run(_args: &GenPrinterArgs) -> anyhow::Result<Outcome> {
    anyhow::bail!("not built yet")
}
