//! How much of the work is specialized, and how often specialized instructions miss.

use crate::compare::{Basis, Row};
use crate::formats::pystats::align::Joined;
use crate::formats::pystats::keys::catalogue::{EXECUTIONS, MISSES, key_of};
use crate::formats::pystats::keys::version::is_number;
use crate::formats::pystats::naming::families::Kind;
use crate::judge::Rate;
use crate::model::{BASE, Count, HEAD};

/// One side's tier-1 executions, each in exactly one class.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effectiveness {
    pub basic: Count,
    pub unspecialized: Count,
    pub hits: Count,
    pub misses: Count,
}

impl Joined<'_> {
    /// The sums of one family, or of all instructions. `None` if opcodes have no names, and so no
    /// known families.
    pub fn effectiveness(&self, side: usize, family: Option<&str>) -> Option<Effectiveness> {
        let mut sums = None;
        let is_3_11 = self.aligned.is_3_11(side);
        let executed = |row: &Row| row.reliable()[side].filter(|&count| count > 0);
        let all = self.comparison.shaped(EXECUTIONS);
        if all.clone().any(|row| is_number(row.key.index()) && executed(row).is_some()) {
            return None;
        }
        let rows: Vec<&Row> = match family {
            Some(family) => (self.aligned.families[side].instructions_of(family).iter())
                .filter_map(|opcode| self.comparison.get(&key_of(EXECUTIONS, opcode)))
                .collect(),
            None => all.collect(),
        };
        for row in rows {
            let Some(executions) = executed(row) else { continue };
            let opcode = row.key.index();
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

    /// The specialized share and the miss rate of one family, or of all.
    pub fn rates(&self, family: Option<&str>) -> [Rate; 2] {
        let sides = [BASE, HEAD].map(|side| self.effectiveness(side, family));
        let rate = |label, parts: fn(Effectiveness) -> [Count; 2]| {
            let share = |[part, whole]: [Count; 2]| (whole > 0).then(|| part as f64 / whole as f64);
            Rate { label, values: sides.map(|sums| share(parts(sums?))) }
        };
        [
            rate("Specialized share", |sums| {
                [sums.hits, sums.hits + sums.misses + sums.unspecialized]
            }),
            rate("Miss rate", |sums| [sums.misses, sums.hits + sums.misses]),
        ]
    }
}
