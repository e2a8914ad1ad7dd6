//! The counters of a log: their keys and labels.

use crate::document::Unit;
use crate::model::Key;

pub const REAL: &str = "stm.time.real_ns";
pub const IN_TRANSACTIONS: &str = "stm.time.in_transactions_ns";
pub const RUNNING: &str = "stm.time.running_ns";
pub const COMMITTED: &str = "stm.time.committed_ns";
pub const ABORTED: &str = "stm.time.aborted_ns";
pub const PAUSED: &str = "stm.time.paused_ns";
pub const MINOR_GC: &str = "stm.time.minor_gc_ns";
pub const MAJOR_GC: &str = "stm.time.major_gc_ns";
pub const WAITING_TO_START: &str = "stm.time.waiting_to_start_ns";

pub const COMMITS: &str = "stm.commits";
pub const ABORTS: &str = "stm.aborts";
pub const UNEXPLAINED_ABORTS: &str = "stm.unexplained_aborts";
pub const BEGUN_EARLIER: &str = "stm.begun_earlier";
pub const UNFINISHED: &str = "stm.unfinished";
pub const THREADS: &str = "stm.threads";
pub const RECORDS: &str = "stm.records";
pub const CUT_RECORDS: &str = "stm.cut_records";

pub const EVENT: &str = "stm.event";
pub const PAUSE: &str = "stm.pause_ns";

/// Keys with their labels, in the order of a table.
pub type Labels = [(&'static str, &'static str)];

pub const TIMES: &Labels = &[
    (REAL, "Real time"),
    (IN_TRANSACTIONS, "In transactions"),
    (RUNNING, "Running in transactions"),
    (COMMITTED, "Running, then committed"),
    (ABORTED, "Running, then aborted"),
    (PAUSED, "Paused in transactions"),
    (MINOR_GC, "Minor collections"),
    (MAJOR_GC, "Major collections"),
    (WAITING_TO_START, "Waiting between transactions"),
];

pub const COUNTS: &Labels = &[
    (COMMITS, "Commits"),
    (ABORTS, "Aborts"),
    (UNEXPLAINED_ABORTS, "Aborts with no conflict logged"),
    (BEGUN_EARLIER, "Transactions with no start logged"),
    (UNFINISHED, "Transactions open at the end"),
    (THREADS, "Threads"),
    (RECORDS, "Records"),
    (CUT_RECORDS, "Records cut off"),
];

pub fn unit_of(key: &Key) -> Unit {
    let is_time = key.as_str().ends_with("_ns") || key.as_str().starts_with(PAUSE);
    if is_time { Unit::Nanoseconds } else { Unit::Count }
}
