//! The command line: arguments in, a report and an exit status out.

mod bisect;
mod commands;
mod comment;
mod compare;
mod completions;
mod convert;
mod deduce;
mod explain;
mod flags;
mod gen_printer;
mod history;
mod load;
mod man;
mod output;
mod present;
mod record;
mod run;
mod running;
mod status;
mod trial;

pub use commands::main;
