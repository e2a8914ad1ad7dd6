//! One workload, ready to be run on any interpreter.

use std::ffi::OsString;

use anyhow::Result;

use super::pyperformance::Suite;
use super::repeats::Repeats;
use super::rounds::Rounds;
use super::subject::Subject;
use super::timing;
use crate::judge::Premises;
use crate::model::{HEAD, Note, NoteKind, Run};
use crate::pipeline;
use crate::record::{Interpreter, Job, Manner, Recorder};

/// How often a program of the user's runs by default. Its counts may vary, so its noise is always measured.
const PROGRAM_RUNS: usize = 3;

pub enum Work<'a> {
    /// What follows the interpreter on its command line.
    Program(&'a [OsString], Manner),
    Suite(Suite),
}

pub struct Experiment<'a> {
    pub rounds: Rounds<'a>,
    pub work: Work<'a>,
    pub repeats: Repeats,
}

impl Experiment<'_> {
    /// Adds timings of the benchmarks that moved to `runs`. `plain` gives the base and the head
    /// built without `--enable-pystats`, and is called only if something moved.
    pub fn time_what_moved(
        &self,
        runs: &mut [Run],
        plain: impl FnOnce() -> Result<Vec<Interpreter>>,
    ) -> Result<()> {
        let Work::Suite(suite) = &self.work else { return Ok(()) };
        let verdict = pipeline::verdict(self.rounds.library, runs, Premises::default())?;
        let is_in_a_finding = |name: &str| {
            verdict
                .findings
                .main
                .iter()
                .any(|finding| finding.benchmarks.iter().any(|found| found == name))
        };
        let moved = suite.narrowed(|name| {
            verdict
                .benchmark(name)
                .is_some_and(|benchmark| benchmark.has_moved() || is_in_a_finding(name))
        });
        if moved.benchmarks.is_empty() {
            let note = Note::new(NoteKind::Input, "nothing was timed, since no benchmark moved.");
            runs[HEAD].about.notes.push(note);
            return Ok(());
        }
        timing::time(&self.rounds, &moved, &plain()?, runs)
    }

    /// Returns a completed run for each subject. If `only` is not empty, a suite runs only those benchmarks.
    pub fn run(&self, subjects: &[&Subject], only: &[String]) -> Result<Vec<Run>> {
        let Rounds { session, library, .. } = self.rounds;
        match &self.work {
            Work::Suite(suite) if only.is_empty() => {
                self.rounds.count(suite, subjects, self.repeats)
            }
            Work::Suite(suite) => {
                let suite = suite.narrowed(|name| only.iter().any(|wanted| wanted == name));
                self.rounds.count(&suite, subjects, self.repeats)
            }
            Work::Program(args, manner) => {
                let jobs = subjects.iter().map(|Subject { name, python, .. }| Job {
                    name,
                    program: &python.path,
                    args,
                    python: Some(python),
                });
                let count = match self.repeats {
                    Repeats::Exactly(count) => count,
                    Repeats::AsNeeded => PROGRAM_RUNS,
                };
                let mut runs =
                    Recorder { session, manner }.record(&jobs.collect::<Vec<_>>(), count)?;
                for (subject, run) in subjects.iter().zip(&mut runs) {
                    subject.complete(library, run)?;
                }
                Ok(runs)
            }
        }
    }
}
