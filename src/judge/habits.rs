//! How each benchmark and timing behaves while nothing changes, as earlier runs show.

use super::evidence::Gauge;
use crate::model::Map;

#[derive(Debug, Default)]
pub struct Habits {
    pub benchmarks: Map<String, Habit>,
    /// How far each timing moves against the others, as the logarithm of a ratio.
    pub timings: Map<String, f64>,
}

#[derive(Debug, Default)]
pub struct Habit {
    /// Its runs are of several commits, nearly each of which changes something a little.
    pub spans_commits: bool,
    /// By the gauge's name.
    pub gauges: Map<&'static str, Noise>,
    /// The factors, each above 1, by which its loop count changed from one run to the next.
    pub loop_changes: Vec<f64>,
}

/// Changes from one run to the next, as fractions of the larger side.
#[derive(Clone, Copy, Debug)]
pub struct Noise {
    /// How many were seen.
    pub changes: usize,
    /// Three changes in four are no larger.
    pub usual: f64,
    /// It has gone back and forth by this much.
    pub swing: f64,
}

impl Noise {
    /// Whether the gauge has swung about as far before.
    pub fn covers(self, change: f64) -> bool {
        change < 1.5 * self.swing
    }
}

impl Habit {
    pub fn noise(&self, gauge: &Gauge) -> Option<Noise> {
        self.gauges.get(gauge.name).copied()
    }

    /// One change of loop count may be for good, but a second shows that the clock decides.
    pub fn has_unsteady_loops(&self) -> bool {
        self.loop_changes.len() > 1
    }

    /// The largest factor by which loop counts alone are known to change its work.
    pub fn loop_range(&self) -> Option<f64> {
        self.loop_changes.iter().copied().reduce(f64::max).filter(|_| self.has_unsteady_loops())
    }
}
