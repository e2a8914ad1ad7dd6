//! The flags that several commands share. The structs have plain comments, because clap would show
//! a doc comment as the help of each command that uses them.

use std::path::{Path, PathBuf};

use clap::{Args, ColorChoice, ValueEnum};

use crate::compare::Glob;
use crate::formats::gimp::Deduction;
use crate::input::BadFiles;
use crate::judge::{Habits, Premises, Rule};
use crate::library::Library;
use crate::pipeline::Request;
use crate::report::View;

// How files are read.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadArgs {
    /// Leave out files that cannot be read, and name them in the report
    #[arg(long)]
    pub skip_bad_files: bool,
    #[command(flatten)]
    pub deduction: Deduction,
}

impl ReadArgs {
    pub fn library(&self) -> Library {
        Library::new(
            self.deduction,
            if self.skip_bad_files { BadFiles::Skip } else { BadFiles::Refuse },
        )
    }
}

// What is known about each side beyond its input.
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

impl SideArgs {
    pub fn labels(&self) -> [Option<&str>; 2] {
        [&self.base_label, &self.head_label].map(Option::as_deref)
    }
}

// Further runs of each side, and its timings.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Sides")]
pub struct ExtraArgs {
    /// Another run of the base, to measure noise (repeatable)
    #[arg(long, value_name = "INPUT")]
    pub base_repeat: Vec<PathBuf>,
    /// Another run of the head, to measure noise (repeatable)
    #[arg(long, value_name = "INPUT")]
    pub head_repeat: Vec<PathBuf>,
    /// The base's timings, as pyperf wrote them [default: those in its folder]
    #[arg(long, value_name = "FILE")]
    pub base_timings: Option<PathBuf>,
    /// The head's timings, as pyperf wrote them [default: those in its folder]
    #[arg(long, value_name = "FILE")]
    pub head_timings: Option<PathBuf>,
    /// Earlier runs, or a folder or archive of them, to learn each benchmark's noise from (repeatable)
    #[arg(long, value_name = "INPUT")]
    pub history: Vec<PathBuf>,
}

impl ExtraArgs {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let timings = self.base_timings.iter().chain(&self.head_timings);
        self.base_repeat
            .iter()
            .chain(&self.head_repeat)
            .chain(timings)
            .chain(&self.history)
            .map(PathBuf::as_path)
    }
}

// What is compared, and what fails.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Judging")]
pub struct JudgeArgs {
    /// Compare only this benchmark (repeatable)
    #[arg(long, value_name = "NAME")]
    pub benchmark: Vec<String>,
    /// Exit with 1 on 'regression', on 'slower', or on a rule such as 'opcode[*].specialization.miss > +10%' (repeatable)
    #[arg(long, value_name = "RULE")]
    pub fail_on: Vec<Rule>,
    /// Skip the check that both sides ran the same work
    #[arg(long)]
    pub assume_same_workload: bool,
}

impl JudgeArgs {
    pub fn request<'a>(&'a self, filters: &'a [Glob], habits: Option<&'a Habits>) -> Request<'a> {
        let premises = Premises {
            is_same_workload: self.assume_same_workload,
            is_narrowed: !self.benchmark.is_empty(),
            habits,
        };
        Request { benchmarks: &self.benchmark, filters, rules: &self.fail_on, premises }
    }
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Judging")]
pub struct FilterArgs {
    /// Show only keys that match, such as 'opcode[LOAD_*].*'; only * and ? are special (repeatable)
    #[arg(long, value_name = "GLOB", value_parser = |text: &str| Ok::<_, String>(Glob::new(text)))]
    pub filter: Vec<Glob>,
}

// Which report is written, and where.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Report")]
pub struct OutputArgs {
    /// Which report to write [default: summary on a terminal, otherwise full]
    #[arg(long)]
    pub view: Option<View>,
    /// The output format [default: by the extension of --output; terminal on a terminal; otherwise markdown]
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
