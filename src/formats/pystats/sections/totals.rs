//! The figures that people quote.

use crate::compare::{Basis, Measure};
use crate::document::Figure;
use crate::formats::pystats::align::Joined;
use crate::formats::pystats::align::tier2::Tier2;
use crate::formats::pystats::keys::catalogue::{
    ALLOCATIONS, EXECUTIONS, MISSES, PYTHON_CALLS, TRACES, UOPS, key_of,
};
use crate::formats::pystats::keys::version::{Version, is_number};
use crate::formats::pystats::naming::families::Kind;
use crate::model::{BASE, Count, HEAD};
use crate::report::{Tables, Total};

/// One side's tier-1 executions, each in exactly one class.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effectiveness {
    pub basic: Count,
    pub unspecialized: Count,
    pub hits: Count,
    pub misses: Count,
}

impl Joined<'_> {
    /// `None` where opcodes have no names, so that their families are unknown.
    pub fn effectiveness(&self, side: usize) -> Option<Effectiveness> {
        let mut sums = None;
        let is_3_11 = Version::of(self.comparison.run(side)) == Some(Version::V3_11);
        for row in self.comparison.shaped(EXECUTIONS) {
            let Some(executions) = row.reliable()[side].filter(|&count| count > 0) else {
                continue;
            };
            let opcode = row.key.index();
            if is_number(opcode) {
                return None;
            }
            let sums = sums.get_or_insert_with(Effectiveness::default);
            let misses = || {
                self.comparison.counts(&key_of(MISSES, opcode))[side].unwrap_or(0).min(executions)
            };
            match self.aligned.families[side].kind(opcode) {
                Kind::Basic => sums.basic += executions,
                Kind::Generic if is_3_11 && !matches!(row.basis(), Basis::Corrected(_)) => {
                    sums.unspecialized += executions - misses()
                }
                Kind::Generic => sums.unspecialized += executions,
                Kind::Member => {
                    let misses = misses();
                    sums.hits += executions - misses;
                    sums.misses += misses;
                }
            }
        }
        sums
    }

    /// The sum of the raw execution counts, which no correction changes.
    pub fn instructions(&self) -> [Option<Count>; 2] {
        let raw = |side: usize| {
            self.comparison
                .shaped(EXECUTIONS)
                .filter(|row| row.reliable()[side].is_some())
                .filter_map(|row| row.counts[side])
                .reduce(|a, b| a + b)
        };
        [BASE, HEAD].map(raw)
    }

    pub fn headline_totals(&self) -> Vec<Total> {
        let comparison = self.comparison;
        let counts = |counts: [Option<Count>; 2]| counts.map(|count| count.map(Figure::count));
        let sum = |keys: &[&str]| counts(Measure::of_keys(comparison, keys).counts(comparison));
        let effectiveness = [BASE, HEAD].map(|side| self.effectiveness(side));
        let rate = |part: fn(Effectiveness) -> Count, whole: fn(Effectiveness) -> Count| {
            Tables::shares(
                effectiveness.map(|sums| sums.map(part)),
                effectiveness.map(|sums| sums.map(whole)),
            )
            .map(|share| share.map(Figure::Fraction))
        };
        let total = |label, plain_label, values| Total { label, plain_label, values };
        let mut totals = vec![
            total("Tier-1 instructions", "Bytecode instructions run", counts(self.instructions())),
            total(
                "Specialized share",
                "The share of operations that took a specialized path",
                rate(|sums| sums.hits, |sums| sums.hits + sums.misses + sums.unspecialized),
            ),
            total("Miss rate", "", rate(|sums| sums.misses, |sums| sums.hits + sums.misses)),
        ];
        if self.aligned.tier2 != [Tier2::Off; 2] {
            let per_trace = Tables::shares(comparison.counts(UOPS), comparison.counts(TRACES));
            totals.extend([
                total("Uops executed", "Steps run by the experimental optimizer", sum(&[UOPS])),
                total("Traces executed", "", sum(&[TRACES])),
                total("Uops per trace", "", per_trace.map(|uops| uops.map(Figure::Decimal))),
            ]);
        }
        totals.extend([
            total("Python calls", "Calls to Python functions", sum(&PYTHON_CALLS)),
            total("Allocations", "Memory allocations", sum(&ALLOCATIONS)),
        ]);
        totals
    }
}
