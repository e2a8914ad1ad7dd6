//! Whether a side ran tier 2, and how.

use crate::compare::Comparison;
use crate::formats::pystats::keys::catalogue::{RUN_LENGTHS, UOPS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier2 {
    Off,
    Interpreter,
    Jit,
}

impl Tier2 {
    /// Only the tier-2 interpreter records run lengths.
    pub fn of(comparison: &Comparison, side: usize) -> Self {
        let mut run_lengths =
            comparison.shaped(RUN_LENGTHS).filter_map(|row| row.counts[side]).peekable();
        match (comparison.counts(UOPS)[side] > Some(0), run_lengths.peek().is_some()) {
            (false, _) => Self::Off,
            (true, true) if run_lengths.all(|count| count == 0) => Self::Jit,
            (true, _) => Self::Interpreter,
        }
    }
}
