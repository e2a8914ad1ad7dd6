//! How long a run's benchmarks took.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timings {
    /// The name of the computer, where the file gives it.
    pub machine: Option<String>,
    /// Keyed by the name in the timing file, which may differ from the name of the counted benchmark.
    pub by_name: BTreeMap<String, Timing>,
}

/// The seconds that one loop took.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    pub mean: f64,
    /// The standard error of the mean, between processes. `None` if there was only one value.
    pub error: Option<f64>,
}
