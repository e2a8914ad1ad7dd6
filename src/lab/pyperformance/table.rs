//! What we know of each benchmark of the pinned pyperformance.

use std::fmt;

const TABLE: &str = include_str!("loops.tsv");
/// A benchmark that the table lacks gets enough loops to run this many instructions.
const ENOUGH_INSTRUCTIONS: u128 = 2_000_000;
/// The cap on those loops. A benchmark whose work is in C would take too long to run enough instructions.
const MOST_LOOPS: u32 = 64;

/// How often each part of a benchmark runs. The last number also serves any further parts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loops(Vec<u32>);

impl Loops {
    pub fn of(benchmark: &str) -> Option<Self> {
        let (loops, _) = row(benchmark)?;
        loops.split(',').map(|number| number.parse().ok()).collect::<Option<_>>().map(Self)
    }

    pub fn one() -> Self {
        Self(vec![1])
    }

    /// Chooses the loops for a benchmark that ran this many instructions in one loop.
    pub fn enough_for(instructions: u128) -> Self {
        let loops = ENOUGH_INSTRUCTIONS.div_ceil(instructions.max(1)).next_power_of_two();
        Self(vec![loops.min(MOST_LOOPS.into()) as u32])
    }
}

impl fmt::Display for Loops {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(u32::to_string).collect::<Vec<_>>().join(","))
    }
}

pub fn is_quick(benchmark: &str) -> bool {
    row(benchmark).is_some_and(|(_, mark)| mark == "quick")
}

pub fn listens_on_a_port(benchmark: &str) -> bool {
    row(benchmark).is_some_and(|(_, mark)| mark == "port")
}

fn row(benchmark: &str) -> Option<(&'static str, &'static str)> {
    TABLE
        .lines()
        .find_map(|line| line.strip_prefix(benchmark)?.strip_prefix('\t')?.split_once('\t'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_loops_that_are_powers_of_two_and_a_known_mark() {
        for line in TABLE.lines().filter(|line| !line.starts_with('#')) {
            let name = line.split('\t').next().unwrap();
            assert!(
                Loops::of(name).unwrap().0.iter().all(|loops| loops.is_power_of_two()),
                "{line}"
            );
            assert!(["quick", "port", "-"].contains(&row(name).unwrap().1), "{line}");
        }
    }

    #[test]
    fn an_unknown_benchmark_gets_loops_by_its_counts() {
        let loops = [0, 100_000, 900_000, 2_000_000, 90_000_000].map(Loops::enough_for);
        assert_eq!(loops.map(|loops| loops.to_string()), ["64", "32", "4", "1", "1"]);
    }
}
