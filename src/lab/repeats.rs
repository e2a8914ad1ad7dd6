//! How often a benchmark has to run before its verdict can be trusted.

use crate::judge::{BenchmarkVerdict, Measured, Nature, Workload, relative_change};

/// Half of the least change that repeats can show to be real.
const WORTH_A_REPEAT: f64 = 0.0025;
/// No benchmark is known to move this far by chance.
const BEYOND_CHANCE: f64 = 0.1;
/// A benchmark that jumps between two levels keeps its sides apart this often in 1 of 512 tries at most.
const MOST_RUNS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeats {
    Exactly(usize),
    AsNeeded,
}

/// Whether a benchmark that both sides have run `runs` times should run again.
pub fn needs_another(verdict: &BenchmarkVerdict, runs: usize) -> bool {
    let moved_by = |least: f64| {
        move |own: &Measured| {
            own.gauge.nature != Nature::Jumpy && relative_change(own.values) >= least
        }
    };
    match runs {
        1 => verdict.has_moved() || verdict.measures.iter().any(moved_by(WORTH_A_REPEAT)),
        MOST_RUNS.. => false,
        _ if matches!(verdict.workload, Workload::Unstable) => false,
        _ => verdict.has_moved() && !verdict.moved_measures().any(moved_by(BEYOND_CHANCE)),
    }
}
