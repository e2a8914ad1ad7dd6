//! The commands, and the flags that several of them share.

use std::path::{Path, PathBuf};

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};

use super::{comment, compare, convert, deduce, explain, gen_printer, record, shell};
use crate::compare::{Glob, Rule};
use crate::formats::gimp::Deduction;
use crate::report::View;

const EXAMPLES: &str = "\
Examples:
  Compare two folders of dumps, JSON files, snapshots or archives:
    pystats-diff main/ branch/
  Run two builds and compare them:
    pystats-diff run ../main/python ../branch/python -- bench.py
  Write every table to a page:
    pystats-diff main/ branch/ -o report.html
  Fail a CI job:
    pystats-diff main/ branch/ --fail-on 'object.allocations > +5%'
  Look into one instruction family:
    pystats-diff explain LOAD_ATTR main/ branch/

Exit status: 0 done, 1 a --fail-on rule fired, 2 error.";

/// Compare two sets of CPython --enable-pystats counters and say what really changed
#[derive(Debug, Parser)]
#[command(name = "pystats-diff", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub compare: compare::CompareArgs,
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Run two Python builds on the same program, then compare them
    Run(record::RunArgs),
    /// Run a command and keep its counters in a snapshot
    Record(record::RecordArgs),
    /// Post the comparison on a pull request, or update the earlier comment
    Comment(comment::CommentArgs),
    /// Say what a counter or an instruction is, and how it changed
    Explain(explain::ExplainArgs),
    /// Add inputs up into one snapshot, in dot notation
    Convert(convert::ConvertArgs),
    /// Write a C function that prints every counter in a pystats.h
    GenPrinter(gen_printer::GenPrinterArgs),
    /// Correct the thread states in a GIMP or PIKA performance log
    Deduce(deduce::DeduceArgs),
    /// Write completions for a shell
    Completions(shell::CompletionsArgs),
    /// Write the manual page
    Man,
}

/// How files are read.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadArgs {
    /// Leave out files that cannot be read, and name them in the report
    #[arg(long)]
    pub skip_bad_files: bool,
    #[command(flatten)]
    pub deduction: Deduction,
}

/// What is known about each side beyond its input.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Sides")]
pub struct SideArgs {
    /// What the report calls the base
    #[arg(long, value_name = "TEXT")]
    pub base_label: Option<String>,
    /// What the report calls the head
    #[arg(long, value_name = "TEXT")]
    pub head_label: Option<String>,
    /// Take the base's names for opcodes and failure kinds from this source tree
    #[arg(long, value_name = "CPYTHON_CHECKOUT")]
    pub base_source: Option<PathBuf>,
    /// Take the head's names, and explanations of new counters, from this source tree
    #[arg(long, value_name = "CPYTHON_CHECKOUT")]
    pub head_source: Option<PathBuf>,
}

/// Further runs of each side.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Sides")]
pub struct RepeatArgs {
    /// Another run of the base, to measure noise (repeatable)
    #[arg(long, value_name = "INPUT")]
    pub base_repeat: Vec<PathBuf>,
    /// Another run of the head, to measure noise (repeatable)
    #[arg(long, value_name = "INPUT")]
    pub head_repeat: Vec<PathBuf>,
}

impl RepeatArgs {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.base_repeat.iter().chain(&self.head_repeat).map(PathBuf::as_path)
    }
}

/// What is compared, and what fails.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Judging")]
pub struct JudgeArgs {
    /// Compare only this benchmark (repeatable)
    #[arg(long, value_name = "NAME")]
    pub benchmark: Vec<String>,
    /// Show only keys that match, such as 'opcode[LOAD_*].*'; only * and ? are special (repeatable)
    #[arg(long, value_name = "GLOB", value_parser = |text: &str| Ok::<_, String>(Glob::new(text)))]
    pub filter: Vec<Glob>,
    /// Exit with 1 on 'regression', or on a rule such as 'opcode[*].specialization.miss > +10%' (repeatable)
    #[arg(long, value_name = "RULE")]
    pub fail_on: Vec<Rule>,
    /// Skip the check that both sides ran the same work
    #[arg(long)]
    pub assume_same_workload: bool,
}

/// Which report is written, and where.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Report")]
pub struct OutputArgs {
    /// What to say [default: summary on a terminal, otherwise full]
    #[arg(long)]
    pub view: Option<View>,
    /// How to write it [default: by the extension of --output; terminal on a terminal; otherwise markdown]
    #[arg(long)]
    pub format: Option<OutputFormat>,
    /// Write to this file instead of stdout
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace the marked region of this markdown file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["output", "format"])]
    pub splice: Option<PathBuf>,
    /// Shorten markdown to this size [default: 65000 for a comment, 1 MiB otherwise]
    #[arg(long, value_name = "N")]
    pub max_bytes: Option<usize>,
    /// When to use colour; NO_COLOR is honoured
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    Markdown,
    Terminal,
    Html,
    Json,
    Csv,
    Diff,
}
