//! What one interpreter has counted so far, benchmark by benchmark.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};

use super::counting::{Counter, Plan};
use crate::input;
use crate::model::{Fact, Run};

pub struct Tally<'a> {
    pub counter: Counter<'a>,
    runs: BTreeMap<String, Vec<Run>>,
    /// Why each benchmark failed, as a phrase that can follow the benchmark's name.
    failures: BTreeMap<String, String>,
}

impl<'a> Tally<'a> {
    pub fn new(counter: Counter<'a>) -> Self {
        Self { counter, runs: BTreeMap::new(), failures: BTreeMap::new() }
    }

    /// One failure makes a benchmark count as failed, and discards its other runs.
    pub fn add(&mut self, name: &str, outcome: Result<Run, String>) {
        match outcome {
            Ok(_) if self.has_failed(name) => {}
            Ok(run) => self.runs.entry(name.to_owned()).or_default().push(run),
            Err(why) => {
                self.runs.remove(name);
                self.failures.entry(name.to_owned()).or_insert(why);
            }
        }
    }

    pub fn has_failed(&self, name: &str) -> bool {
        self.failures.contains_key(name)
    }

    pub fn is_whole(&self) -> bool {
        self.failures.is_empty()
    }

    /// Joins all the counts into one run, whose keys still hold numbers in place of names.
    pub fn to_run(&self, plans: &[Plan]) -> Result<Run> {
        let subject = self.counter.subject;
        if self.runs.is_empty() {
            let each = self.failures.iter().map(|(name, why)| format!("`{name}` {why}"));
            bail!(
                "no benchmark ran on {}: {}",
                subject.name,
                each.take(3).collect::<Vec<_>>().join("; ")
            );
        }
        let benchmark = |(name, runs): (&String, &Vec<Run>)| {
            let repeats = runs[1..].iter().map(|run| (Path::new(name), run.clone())).collect();
            Ok(input::add_repeats(runs[0].clone(), repeats)?.named(name))
        };
        let mut run = Run::sum(self.runs.iter().map(benchmark).collect::<Result<_>>()?);
        subject.python.describe(&mut run);
        let facts = &mut run.about.provenance;
        for plan in plans.iter().filter(|plan| self.runs.contains_key(&plan.benchmark.name)) {
            facts.insert(Fact::pinned(&plan.benchmark.name), plan.description());
        }
        facts.extend(self.failures.iter().map(|(name, why)| (Fact::failed(name), why.clone())));
        Ok(run)
    }
}
