//! The command line: arguments in, a report and an exit status out.

mod commands;
mod comment;
mod compare;
mod convert;
mod deduce;
mod explain;
mod flags;
mod gen_printer;
mod history;
mod load;
mod output;
mod present;
mod record;
mod shell;
mod status;

pub use commands::main;
