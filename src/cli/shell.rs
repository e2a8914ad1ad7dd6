//! `pystats-diff completions` and `pystats-diff man`.

use anyhow::Result;
use clap::{Args, CommandFactory};

use super::args::Cli;
use super::{Outcome, output};

#[derive(Debug, Args)]
#[command(
    after_help = "Example:\n  pystats-diff completions bash > ~/.local/share/bash-completion/completions/pystats-diff"
)]
pub struct CompletionsArgs {
    shell: clap_complete::Shell,
}

pub fn completions(args: &CompletionsArgs) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "pystats-diff", &mut script);
    output::write_to(None, &script)?;
    Ok(Outcome::Done)
}

/// One page for the command and all its sub-commands.
pub fn man() -> Result<Outcome> {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let mut page = Vec::new();
    clap_mangen::Man::new(cli.clone()).render(&mut page)?;
    for command in cli.get_subcommands() {
        let mut part = Vec::new();
        let manual = clap_mangen::Man::new(command.clone());
        manual.render_synopsis_section(&mut part)?;
        manual.render_options_section(&mut part)?;
        if command.get_after_help().is_some() {
            manual.render_extra_section(&mut part)?;
        }
        page.extend(format!(".SH \"{}\"\n", command.get_name().to_uppercase()).bytes());
        page.extend(String::from_utf8_lossy(&part).replace("\n.SH ", "\n.SS ").bytes());
    }
    output::write_to(None, &page)?;
    Ok(Outcome::Done)
}
