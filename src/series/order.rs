//! Chooses the runs that can be compared, and puts them in order.

use std::path::PathBuf;

use anyhow::{Result, bail};
use chrono::{DateTime, FixedOffset, NaiveDate};

use crate::compare::did_you_mean;
use crate::model::{Arrange, Fact, Map, Run, Set};

pub struct Sequence {
    /// Oldest first.
    pub runs: Vec<Run>,
    pub left_out: Vec<LeftOut>,
    pub is_by_date: bool,
}

pub struct LeftOut {
    pub name: String,
    pub reason: String,
    /// The run may be newer than every run that could be used.
    pub may_be_newest: bool,
}

/// The name by which steps refer to a run: its commit, or else its label.
pub fn name_of(run: &Run) -> &str {
    run.fact(Fact::COMMIT).unwrap_or(&run.about.label)
}

pub fn date_of(run: &Run) -> Option<DateTime<FixedOffset>> {
    run.fact(Fact::DATE)?.parse().ok()
}

impl Sequence {
    pub fn new(loaded: Vec<(PathBuf, Result<Run>)>) -> Self {
        let counted = || loaded.iter().flat_map(|(_, run)| run).filter(|run| has_counts(run));
        let mut kinds: Map<String, usize> = Map::default();
        counted().for_each(|run| *kinds.entry(run.about.kind.clone()).or_default() += 1);
        let kind = kinds.into_iter().rev().max_by_key(|&(_, runs)| runs).map(|(kind, _)| kind);
        let has_suites = counted().filter(|run| !run.is_sums()).nth(1).is_some();
        let fault = |run: &Run| match run {
            _ if !has_counts(run) => Some("it holds timings, but no counts".to_owned()),
            _ if Some(&run.about.kind) != kind.as_ref() => {
                Some(format!("it is a {} run", run.about.kind))
            }
            _ if has_suites && run.is_sums() => Some("it holds only a total".to_owned()),
            _ => None,
        };

        let (mut runs, mut left_out) = (Vec::new(), Vec::new());
        for (path, run) in loaded {
            let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
            let (reason, date) = match run {
                Err(error) => (error.to_string(), None),
                Ok(run) if let Some(reason) = fault(&run) => (reason, date_of(&run)),
                Ok(run) => {
                    runs.push((run, name));
                    continue;
                }
            };
            left_out.push((LeftOut { name, reason, may_be_newest: false }, date, runs.len()));
        }
        let dates: Option<Vec<_>> = runs.iter().map(|(run, _)| date_of(run)).collect();
        let came_in_order = dates.as_ref().is_none_or(|dates| dates.is_sorted());
        if !came_in_order {
            runs.arrange_by_key(|(run, _)| date_of(run));
        }
        let newest_date = dates.iter().flatten().max().copied();
        let newest_day = runs.last().and_then(|(_, name)| day_in(name));
        let placed = |(entry, date, runs_before): (LeftOut, Option<_>, usize)| LeftOut {
            may_be_newest: match (date.zip(newest_date), day_in(&entry.name).zip(newest_day)) {
                (Some((date, newest)), _) => date > newest,
                // The runs of one day are named in no particular order.
                (_, Some((day, newest))) if dates.is_some() => day >= newest,
                _ => runs_before == runs.len() || !came_in_order,
            },
            ..entry
        };
        let left_out = left_out.into_iter().map(placed).collect();
        Self { runs: told_apart(runs), left_out, is_by_date: dates.is_some() }
    }

    /// Keeps only the `wanted` benchmarks, or all if `wanted` is empty. A run need not have them all.
    pub fn narrowed(mut self, wanted: &[String]) -> Result<Self> {
        let names: Set<&str> = self.runs.iter().flat_map(Run::names).collect();
        if let Some(name) = wanted.iter().find(|&name| !names.contains(name.as_str())) {
            bail!("no run has a benchmark `{name}`{}", did_you_mean(name, names));
        }
        let is_kept = |name: &str| wanted.is_empty() || wanted.iter().any(|kept| kept == name);
        self.runs = self.runs.into_iter().map(|run| run.narrowed(is_kept)).collect();
        Ok(self)
    }
}

/// The day in a name such as `bm-20260625-3.16.0a0-55bc312`.
fn day_in(name: &str) -> Option<NaiveDate> {
    name.split('-').find_map(|field| NaiveDate::parse_from_str(field, "%Y%m%d").ok())
}

fn has_counts(run: &Run) -> bool {
    !run.benchmarks().is_empty()
}

/// Runs that share a label, such as `main`, go by their commits or else by their files' names.
fn told_apart(runs: Vec<(Run, String)>) -> Vec<Run> {
    let mut uses: Map<String, usize> = Map::default();
    runs.iter().for_each(|(run, _)| *uses.entry(run.about.label.clone()).or_default() += 1);
    let relabelled = |(mut run, file): (Run, String)| {
        if uses[&run.about.label] > 1 {
            run.about.label = run.fact(Fact::COMMIT).map_or(file, str::to_owned);
        }
        run
    };
    runs.into_iter().map(relabelled).collect()
}
