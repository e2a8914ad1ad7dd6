//! What a format tells the judge.

use super::evidence::Evidence;
use super::floor::Floor;
use super::signal::Signal;
use crate::compare::{Alignment, Comparison, Glob, Member, RowId, Slice};
use crate::document::Unit;
use crate::model::Key;

pub trait FormatRules: Alignment {
    /// Returns a function that gathers the evidence on one benchmark.
    fn examiner(&self, subject: Subject) -> Examiner<'_>;
    /// The changes in a slice that clear the noise.
    fn signals(&self, comparison: &Comparison, extent: Extent) -> Vec<Signal>;
    fn meanings<'a>(&'a self, comparison: &'a Comparison) -> Meanings<'a>;

    /// Joins a slice for [`Self::signals`]. It may leave out rows that never give a signal.
    fn join_for_findings<'a>(&'a self, slice: Slice<'a>) -> Comparison<'a> {
        self.join(slice)
    }

    /// The rates that are usually quoted for a group of signals, such as a family's miss rate.
    fn rates(&self, _comparison: &Comparison, _group: &str) -> Vec<Rate> {
        Vec::new()
    }

    /// The rows that a branch may have renamed.
    fn renameable(&self, _comparison: &Comparison) -> Vec<RowId> {
        Vec::new()
    }

    /// The key that `text` stands for, if it is another accepted spelling of a key.
    fn spell(&self, _text: &str) -> Option<Key> {
        None
    }

    /// Whether a pattern names a counter that both builds have, and omit while it is zero.
    fn omits_as_zero(&self, _keys: &Glob) -> bool {
        false
    }

    /// The name of the benchmark that a timing belongs to.
    fn benchmark_of<'a>(&self, timing: &'a str) -> &'a str {
        timing
    }
}

pub type Examiner<'a> = Box<dyn Fn(&Member) -> Evidence + Sync + 'a>;
pub type Meanings<'a> = Box<dyn Fn(&Key) -> Meaning + 'a>;

/// A fraction, such as a miss rate, on each side where it is defined.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub label: &'static str,
    pub values: [Option<f64>; 2],
}

/// What the counts of one benchmark are known to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// Counts of the same program on both sides, which are compared per process.
    Program,
    /// Sums of anything, perhaps of a whole suite.
    Sums,
}

impl Subject {
    /// Scales the head of a program that ran `loops` times as many loops. Sums stay as they are.
    pub fn scale(self, member: Member, loops: f64) -> Member {
        if self == Self::Program { member.per_loop(loops) } else { member }
    }
}

/// What a slice holds, which decides what may be concluded from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    Sums,
    /// The benchmarks in which no measure moved.
    Steady,
    /// Benchmarks that moved.
    Moved,
    /// Benchmarks that moved, and were scaled to the same number of loops.
    Rescaled,
    /// Benchmarks that moved because the program itself runs different code.
    OtherCode {
        is_new: bool,
    },
    /// Benchmarks in which no measure moved, but whose loops did, so that small changes mean nothing.
    Unsteady,
}

/// What views and gates need to know about one counter.
#[derive(Clone, Copy, Debug)]
pub struct Meaning {
    pub unit: Unit,
    pub floor: Floor,
    /// The counter is of rare events, so a rule takes its doubling for real even below the floor.
    pub is_rare: bool,
    /// The counter only breaks down other counters, so a pull-request comment leaves it out.
    pub is_detail: bool,
}
