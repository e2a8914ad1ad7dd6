//! The benchmarks whose counts move from run to run with no lasting cause.

use super::track::{Line, Track};
use crate::judge::{Gauge, Habits, Nature, Workload};

/// A gauge makes its benchmark unstable only if it swings by at least this share of its value.
const LEAST_SWING: f64 = 0.02;

pub struct Unstable {
    pub benchmark: String,
    pub loop_changes: usize,
    /// The gauge that goes back and forth most, and how far.
    pub swing: Option<(&'static Gauge, f64)>,
}

impl Unstable {
    pub fn of(track: &Track, habits: &Habits) -> Option<Self> {
        let habit = habits.benchmarks.get(&track.name)?;
        let swing = |line: &Line| {
            let swing = habit.noise(line.gauge)?.swing;
            let matters = swing >= LEAST_SWING && track.is_notable(swing * line.levels[0]);
            matters.then_some((line.gauge, swing))
        };
        let largest = |is_jumpy: bool| {
            let lines =
                track.lines.iter().filter(|line| (line.gauge.nature == Nature::Jumpy) == is_jumpy);
            lines.filter_map(swing).max_by(|a, b| a.1.total_cmp(&b.1))
        };
        // A jumpy gauge swings in most benchmarks, and is named only where that left one unjudged.
        let is_erratic =
            track.hops.iter().any(|hop| matches!(hop.verdict.workload, Workload::Erratic));
        let swing = largest(false).or(largest(true).filter(|_| is_erratic));
        let loop_changes = if habit.has_unsteady_loops() { habit.loop_changes.len() } else { 0 };
        (swing.is_some() || loop_changes > 0).then(|| Self {
            benchmark: track.name.clone(),
            loop_changes,
            swing,
        })
    }
}
