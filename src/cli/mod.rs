//! The command line: arguments in, a report and an exit status out.

mod analyse;
mod args;
mod comment;
mod compare;
mod convert;
mod deduce;
mod explain;
#[cfg(test)]
mod fuzz;
mod gen_printer;
mod load;
mod output;
mod present;
mod record;
mod shell;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use crate::render::harmless;
use args::{Cli, Command};

/// How a command that did its work ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Done,
    /// A `--fail-on` rule fired.
    Breach,
}

/// Runs the command line of this process. The status is 0 when done, 1 when a `--fail-on` rule
/// fired, and 2 after an error.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match &cli.command {
        None => compare::run(&cli.compare),
        Some(Command::Convert(args)) => convert::run(args),
        Some(Command::Record(args)) => record::record(args),
        Some(Command::Run(args)) => record::run(args),
        Some(Command::Comment(args)) => comment::run(args),
        Some(Command::Explain(args)) => explain::run(args),
        Some(Command::GenPrinter(args)) => gen_printer::run(args),
        Some(Command::Deduce(args)) => deduce::run(args),
        Some(Command::Completions(args)) => shell::completions(args),
        Some(Command::Man) => shell::man(),
    };
    match outcome {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Breach) => ExitCode::from(1),
        Err(error) => {
            tell(&format!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}

/// Writes one line to stderr. It may quote input, and stderr may be closed.
fn tell(message: &str) {
    let _ = writeln!(std::io::stderr(), "{}", harmless(message));
}
