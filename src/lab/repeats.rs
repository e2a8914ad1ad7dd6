//! How often a benchmark has to run before its verdict can be trusted.

use crate::judge::{BenchmarkVerdict, Measured, Nature, Workload, relative_change};

/// A benchmark that moved this far runs again. This is half of the smallest change that repeats can confirm.
const WORTH_A_REPEAT: f64 = 0.0025;
/// No benchmark is known to move this far by chance, so two runs are enough to confirm such a change.
const BEYOND_CHANCE: f64 = 0.1;
/// With five runs a side, a benchmark that jumps at random between two levels has at most a 1 in
/// 512 chance of giving all base runs one level and all head runs the other.
const MOST_RUNS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeats {
    Exactly(usize),
    AsNeeded,
}

/// Whether a benchmark that both sides have run `runs` times should run again.
pub fn needs_another(verdict: &BenchmarkVerdict, runs: usize) -> bool {
    let moved_by = |least: f64| {
        move |measure: &Measured| {
            measure.gauge.nature != Nature::Jumpy && relative_change(measure.values) >= least
        }
    };
    match runs {
        1 => verdict.has_moved() || verdict.measures.iter().any(moved_by(WORTH_A_REPEAT)),
        MOST_RUNS.. => false,
        _ if matches!(verdict.workload, Workload::Unstable) => false,
        _ => verdict.has_moved() && !verdict.moved_measures().any(moved_by(BEYOND_CHANCE)),
    }
}
