//! `pystats-diff comment`.

use super::Outcome;

#[derive(Debug, clap::Args)]
pub struct CommentArgs {}

pub fn run(_args: &CommentArgs) -> anyhow::Result<Outcome> {
    anyhow::bail!("not built yet")
}
