//! `pystats-diff completions`. The script that it writes asks this program what to offer.

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use clap::{Args, Command};
use clap_complete::env::{CompleteEnv, Shells};

use super::output;
use super::status::Outcome;

const PROGRAM: &str = "pystats-diff";
/// The script sets this environment variable when it runs us to ask for completions.
const REQUEST: &str = "PYSTATS_DIFF_COMPLETE";

const EXAMPLES: &str = "\
Examples:
  In ~/.bashrc, or with `zsh` in ~/.zshrc:
    source <(pystats-diff completions bash)
  In ~/.config/fish/config.fish:
    pystats-diff completions fish | source";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct CompletionsArgs {
    /// The shell to write completions for
    #[arg(value_parser = PossibleValuesParser::new(Shells::builtins().names()))]
    shell: String,
}

pub fn run(args: &CompletionsArgs) -> Result<Outcome> {
    let shells = Shells::builtins();
    let shell = shells.completer(&args.shell).context("there are no completions for this shell")?;
    let mut script = Vec::new();
    shell.write_registration(REQUEST, PROGRAM, PROGRAM, PROGRAM, &mut script)?;
    if args.shell == "bash" {
        // Otherwise bash would not quote the spaces in a path.
        script.extend(format!("compopt -o filenames {PROGRAM}\n").bytes());
    }
    output::write_to(None, &script)?;
    Ok(Outcome::Done)
}

/// If a shell started this process to complete a word, answers it and exits.
pub fn answer_shell(cli: fn() -> Command) {
    CompleteEnv::with_factory(cli).var(REQUEST).complete();
}
