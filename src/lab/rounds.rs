//! Runs pyperformance on one interpreter or two: side by side, and as often as the verdict needs.

use std::panic::resume_unwind;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::cache::Cache;
use super::counting::{Counter, Plan};
use super::pyperformance::{Benchmark, Loops, Suite, listens_on_a_port};
use super::repeats::{Repeats, needs_another};
use super::subject::Subject;
use super::tally::Tally;
use crate::document::counted;
use crate::judge::Premises;
use crate::library::Library;
use crate::model::{Arrange, BASE, Note, NoteKind, Run, Text, text};
use crate::pipeline;
use crate::record::{Session, interrupt};

const MOST_NAMED: usize = 3;

pub struct Rounds<'a> {
    pub session: &'a Session<'a>,
    pub library: &'a Library,
    pub cache: &'a Cache,
    pub jobs: usize,
    /// The time limit for each benchmark process.
    pub timeout: Duration,
}

impl Rounds<'_> {
    /// A completed run for each subject.
    pub fn count(
        &self,
        suite: &Suite,
        subjects: &[&Subject],
        repeats: Repeats,
    ) -> Result<Vec<Run>> {
        let counter = |subject| Counter::new(self.session, self.library, self.cache, subject);
        let tallies = subjects.iter().map(|subject| counter(subject).map(Tally::new));
        let mut tallies = tallies.collect::<Result<Vec<_>>>()?;
        let mut plans = Vec::new();
        for benchmark in &suite.benchmarks {
            match self.plan(benchmark, &tallies[BASE].counter) {
                Ok(plan) => plans.push(plan),
                Err(error) => {
                    interrupt::check()?;
                    let why = format!("could not be set up: {error:#}");
                    tallies
                        .iter_mut()
                        .for_each(|tally| tally.add(&benchmark.name, Err(why.clone())));
                }
            }
        }

        let (mut due, mut done): (Vec<&Plan>, usize) = (plans.iter().collect(), 0);
        let mut runs = loop {
            self.run_once(&due, done, &mut tallies)?;
            done += 1;
            if matches!(repeats, Repeats::Exactly(all) if done < all) {
                continue;
            }
            let runs = tallies.iter().map(|tally| self.complete(tally, &plans));
            let runs = runs.collect::<Result<Vec<_>>>()?;
            if repeats != Repeats::AsNeeded {
                break runs;
            }
            let verdict = pipeline::verdict(self.library, &runs, Premises::default())?;
            due.retain(|plan| {
                verdict
                    .benchmark(&plan.benchmark.name)
                    .is_some_and(|benchmark| needs_another(benchmark, done))
            });
            if due.is_empty() {
                break runs;
            }
        };

        // We cannot know everything that an interpreter of the user's depends on. So its counts
        // stay in the cache only after a failure, for the next try.
        if tallies.iter().all(Tally::is_whole) {
            let counters = tallies.iter().map(|tally| &tally.counter);
            let named = counters.filter(|counter| counter.subject.revision().is_none());
            named.for_each(|counter| self.cache.discard(&counter.counts));
        }
        if !suite.left_out.is_empty() {
            let names = Text::names(&suite.left_out, suite.left_out.len());
            let text = text!("left out ", names, ", where other processes do the work.");
            let note = Note::new(NoteKind::Input, text);
            runs.iter_mut().for_each(|run| run.about.notes.push(note.clone()));
        }
        Ok(runs)
    }

    /// Installs a benchmark's packages and chooses its loops. If the table has no loops for it, a
    /// trial run on `base` decides them for both sides.
    fn plan<'b>(&self, benchmark: &'b Benchmark, base: &Counter) -> Result<Plan<'b>> {
        let packages = Suite::packages(self.session, self.cache, benchmark)?;
        let once = Plan { benchmark, loops: Loops::one(), packages };
        if let Some(loops) = Loops::of(&benchmark.name) {
            return Ok(Plan { loops, ..once });
        }
        let run = base.recall(&once, 0).map_or_else(|| base.count(&once, 0, self.timeout), Ok)?;
        let executions = run.counters().filter(|(key, _)| {
            key.as_str().starts_with("opcode[") && key.as_str().ends_with("].execution_count")
        });
        Ok(Plan { loops: Loops::enough_for(executions.map(|(_, count)| count).sum()), ..once })
    }

    /// Adds one more run of each plan to each tally.
    fn run_once(&self, plans: &[&Plan], repeat: usize, tallies: &mut [Tally]) -> Result<()> {
        let mut tasks: Vec<(&Plan, usize)> = Vec::new();
        for &plan in plans {
            let name = &plan.benchmark.name;
            for (side, tally) in tallies.iter_mut().enumerate() {
                match tally.counter.recall(plan, repeat) {
                    _ if tally.has_failed(name) => {}
                    Some(run) => tally.add(name, Ok(run)),
                    None => tasks.push((plan, side)),
                }
            }
        }
        if tasks.is_empty() {
            return Ok(());
        }

        let progress = &self.session.progress;
        let jobs = if self.session.folder.is_private { self.jobs.min(tasks.len()) } else { 1 };
        let mut names: Vec<&str> = tasks.iter().map(|(plan, _)| &*plan.benchmark.name).collect();
        names.dedup();
        progress.tell(&match repeat {
            0 => format!("counting {}, {jobs} at a time", counted(names.len(), "benchmark")),
            _ => format!("run {} of {}", repeat + 1, Text::names(&names, MOST_NAMED)),
        });
        progress.start(tasks.len());
        let port = Mutex::new(());
        let count = |&(plan, side): &(&Plan, usize)| {
            let (name, counter) = (&plan.benchmark.name, &tallies[side].counter);
            let _port = listens_on_a_port(name)
                .then(|| port.lock().unwrap_or_else(PoisonError::into_inner));
            progress.begin_step(&format!("{name} on {}", counter.subject.name));
            let outcome = counter.count(plan, repeat, self.timeout);
            progress.end_step();
            outcome.map_err(|error| format!("{error:#}"))
        };
        let outcomes = side_by_side(&tasks, jobs, count);
        progress.finish();
        interrupt::check()?;
        for (&(plan, side), outcome) in tasks.iter().zip(outcomes) {
            tallies[side].add(&plan.benchmark.name, outcome);
        }
        Ok(())
    }

    fn complete(&self, tally: &Tally, plans: &[Plan]) -> Result<Run> {
        let mut run = tally.to_run(plans)?;
        tally.counter.subject.complete(self.library, &mut run)?;
        Ok(run)
    }
}

/// Works through `tasks` in order, on `jobs` threads. Rayon is not used, because it would start
/// another benchmark on a thread that is only waiting for its dump to be read.
fn side_by_side<T: Sync, R: Send>(
    tasks: &[T],
    jobs: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let queue = Mutex::new(tasks.iter().enumerate());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let worker = || std::iter::from_fn(next).map(|(at, task)| (at, work(task))).collect::<Vec<_>>();
    let mut results: Vec<(usize, R)> = thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(worker)).collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or_else(|panic| resume_unwind(panic)))
            .collect()
    });
    results.arrange_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
