//! A part of a pair: one benchmark, a selection or all of them.

use super::pair::Pair;
use crate::model::{BASE, Benchmark, HEAD};

/// One benchmark that both sides have.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub name: &'a str,
    pub sides: [&'a Benchmark; 2],
    /// What the head's counts are multiplied by, to stand for as many processes and loops as the base's.
    pub head_scale: f64,
}

pub type Slice<'a> = Vec<Member<'a>>;

/// Every benchmark that both sides have, as it was counted.
pub fn shared<'a>(pair: &'a Pair) -> Slice<'a> {
    let matches = pair.matches().iter();
    matches
        .filter_map(|matched| {
            Some(Member { name: matched.name, sides: matched.both()?, head_scale: 1.0 })
        })
        .collect()
}

impl Member<'_> {
    pub fn scale(&self, side: usize) -> f64 {
        if side == HEAD { self.head_scale } else { 1.0 }
    }

    /// The number of processes in each side's first run, or 1 for both sides if either number is unknown.
    pub fn processes(&self) -> [f64; 2] {
        match self.sides.map(|benchmark| benchmark.first().files) {
            [Some(base @ 1..), Some(head @ 1..)] => [base as f64, head as f64],
            _ => [1.0; 2],
        }
    }

    /// Scales the head to the base's processes and loops, given that it ran `loops` times as many loops
    /// per process.
    #[must_use]
    pub fn per_loop(self, loops: f64) -> Self {
        let processes = self.processes();
        Self { head_scale: processes[BASE] / processes[HEAD] / loops, ..self }
    }
}
