//! PyPy STM logs.

mod accounting;
mod comparing;
mod damage;
mod samples;

use serde_json::Value;

use crate::support::{Scratch, counter, json, repository};

const SAMPLES: [&str; 4] = ["c7-calmer", "c7-contended", "c8-calmer", "c8-contended"];
const MS: u64 = 1_000_000;

const START: u8 = 0;
const COMMIT: u8 = 1;
const ABORT: u8 = 2;

mod c7 {
    pub const WRITE_WRITE: u8 = 3;
    pub const WRITE_READ: u8 = 4;
    pub const ABORTING_OTHER: u8 = 6;
    pub const WAIT_CONTENTION: u8 = 9;
    pub const WAIT_DONE: u8 = 10;
}

mod c8 {
    pub const DETACH: u8 = 3;
    pub const BECOME_INEVITABLE: u8 = 5;
    pub const WRITE_READ: u8 = 6;
    pub const WAIT_FREE_SEGMENT: u8 = 7;
    pub const WAIT_OTHER_INEVITABLE: u8 = 10;
    pub const WAIT_DONE: u8 = 11;
    pub const MINOR_START: u8 = 12;
    pub const MINOR_DONE: u8 = 13;
}

fn sample(name: &str) -> String {
    format!("golden/logs/stm/{name}.log")
}

fn sample_bytes(name: &str) -> Vec<u8> {
    std::fs::read(repository().join(sample(name))).unwrap()
}

/// The milliseconds, thread, event and marker of each record.
fn c8_log(records: &[(u64, u32, u8, &[u8])]) -> Vec<u8> {
    let mut log = b"STMGC-C8-PROF01\n".to_vec();
    for &(ms, thread, event, marker) in records {
        log.extend(time_and_thread(ms, thread));
        log.extend([event, marker.len() as u8]);
        log.extend(marker);
    }
    log
}

/// The milliseconds, thread, event, other thread and first marker of each record.
fn c7_log(records: &[(u64, u32, u8, u32, &str)]) -> Vec<u8> {
    let mut log = b"STMGC-C7-PROF01\n".to_vec();
    for &(ms, thread, event, other, marker) in records {
        log.extend(time_and_thread(ms, thread));
        log.extend(other.to_le_bytes());
        log.extend([event, marker.len() as u8, 0]);
        log.extend(marker.bytes());
    }
    log
}

fn time_and_thread(ms: u64, thread: u32) -> Vec<u8> {
    [(100 + ms / 1000) as u32, (ms % 1000 * MS) as u32, thread].map(u32::to_le_bytes).concat()
}

#[track_caller]
fn summarise(log: &[u8]) -> Value {
    json(&[&Scratch::new().write("run.log", log)])
}

#[track_caller]
fn value(report: &Value, key: &str) -> u64 {
    counter(report, key)["value"].as_u64().unwrap()
}
