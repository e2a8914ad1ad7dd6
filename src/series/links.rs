//! The evidence on each benchmark from one of its runs to its next.

use anyhow::Result;
use rayon::prelude::*;

use crate::judge::{self, BenchmarkVerdict, Case, Habits, Premises, TimeVerdict};
use crate::library::Library;
use crate::model::{BASE, HEAD, Map, Run, grouped};
use crate::pipeline::align;

/// Two runs, with the benchmarks that both have and that no run between them has.
pub struct Link {
    /// The indexes of the two runs in the series.
    pub runs: [usize; 2],
    pub crosses_versions: bool,
    pub timings: Option<TimeVerdict>,
    /// Findings may show a change here that the measures miss.
    pub has_findings: bool,
    cases: Vec<Case>,
}

impl Link {
    pub fn judge(&self, habits: &Habits) -> Vec<BenchmarkVerdict> {
        judge::judge(&self.cases, habits)
    }

    pub fn benchmarks(&self) -> Vec<&str> {
        self.cases.iter().map(|case| case.name.as_str()).collect()
    }
}

/// What the links are wanted for. Learning noise needs no findings, which take time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Noise,
    Steps,
}

/// The links of a series, in the order of their later runs.
pub fn links(
    library: &Library,
    runs: &[Run],
    premises: Premises,
    purpose: Purpose,
) -> Result<Vec<Link>> {
    let mut last_seen: Map<&str, usize> = Map::default();
    let mut names = Vec::new();
    for (at, run) in runs.iter().enumerate() {
        for benchmark in run.benchmarks() {
            if let Some(earlier) = last_seen.insert(&benchmark.name, at) {
                names.push(([at, earlier], benchmark.name.as_str()));
            }
        }
    }
    let link = |([head, base], names): ([usize; 2], Vec<&str>)| {
        let sides = [&runs[base], &runs[head]];
        let study = align(library, &sides)?;
        let (mut cases, timings) = judge::gather_cases(study.as_ref(), premises);
        cases.retain(|case| names.binary_search(&case.name.as_str()).is_ok());
        Ok(Link {
            runs: [base, head],
            crosses_versions: sides[BASE].about.versions != sides[HEAD].about.versions,
            timings: timings.filter(|_| head == base + 1),
            has_findings: purpose == Purpose::Steps && judge::has_findings(study.as_ref(), &cases),
            cases,
        })
    };
    grouped(names).into_par_iter().map(link).collect()
}
