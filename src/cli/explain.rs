//! `pystats-diff explain`.

use super::Outcome;

#[derive(Debug, clap::Args)]
pub struct ExplainArgs {}

pub fn run(_args: &ExplainArgs) -> anyhow::Result<Outcome> {
    anyhow::bail!("not built yet")
}
