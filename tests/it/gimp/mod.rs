//! GIMP and PIKA performance logs.

mod comparing;
mod damage;
mod deduce;
mod reading;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;

use serde_json::Value;

use crate::support::{self, Finished, Scratch};

const GAUSSIAN: &str = "golden/logs/gimp/gaussian.log";
const MEDIAN: &str = "golden/logs/gimp/median.log";
const KILLED: &str = "golden/logs/gimp/progressive-killed.log";

fn text_of(path: &str) -> String {
    fs::read_to_string(support::repository().join(path)).unwrap()
}

/// The figures that GIMP's own scripts give for a recording.
fn expected(path: &str) -> Value {
    let path = path.replace("gimp/", "gimp/expected-").replace(".log", ".json");
    serde_json::from_str(&text_of(&path)).unwrap()
}

fn piped(args: &[&str], log: impl AsRef<[u8]>) -> Finished {
    support::finish(support::command().args(args).write_stdin(log.as_ref()))
}

#[track_caller]
fn summary(log: impl AsRef<[u8]>) -> Value {
    let finished = piped(&["-", "--format", "json"], log);
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    serde_json::from_str(&finished.stdout).unwrap()
}

#[track_caller]
fn counts(log: impl AsRef<[u8]>) -> BTreeMap<String, u64> {
    let entry = |counter: &Value| {
        (counter["key"].as_str().unwrap().to_owned(), counter["value"].as_u64().unwrap())
    };
    summary(log)["counters"].as_array().unwrap().iter().map(entry).collect()
}

#[track_caller]
fn compare(base: &str, head: &str) -> Value {
    let scratch = Scratch::new();
    support::json(&[&scratch.write("base.log", base), &scratch.write("head.log", head)])
}

/// A small raw log. Addresses `0xa1`, `0xa2` and `0xa3` are `paint`, `fill` and no symbol in
/// `libart`, `0xb1` is `poll` in `libc`, and `0xc1` is `main` in `gimp`.
struct Log {
    hertz: u64,
    samples: u64,
    body: String,
}

impl Log {
    fn at(hertz: u64) -> Self {
        Self { hertz, samples: 0, body: String::new() }
    }

    /// One sample with this content.
    fn sample(mut self, content: &str) -> Self {
        let (id, time) = (self.samples, (self.samples + 1) * 1_000_000 / self.hertz);
        writeln!(self.body, "<sample id=\"{id}\" t=\"{time}\">\n{content}</sample>").unwrap();
        self.samples += 1;
        self
    }

    fn threads(self, threads: &str) -> Self {
        self.sample(&format!("<backtrace>\n{threads}</backtrace>\n"))
    }

    fn unchanged(self, samples: u64) -> Self {
        (0..samples).fold(self, |log, _| log.sample(""))
    }

    /// Thread 1 stays at `address`, called from `main`.
    fn stay(self, address: u64, running: u8, samples: u64) -> Self {
        self.threads(&thread(1, running, &[address, 0xc1])).unchanged(samples - 1)
    }

    fn unfinished(&self) -> String {
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<gimp-performance-log version=\"1\">\n\
             <params><sample-frequency>{}</sample-frequency><backtrace>1</backtrace></params>\n\
             <var-defs><var name=\"memory-used\" type=\"size\" desc=\"\" /></var-defs>\n\
             <samples>\n{}",
            self.hertz, self.body
        )
    }

    fn end(&self) -> String {
        self.unfinished()
            + r#"</samples>
<address-map>
<address value="0xa1"><object>/lib/libart-2.0.so.0</object><symbol>paint</symbol></address>
<address value="0xa2"><symbol>fill</symbol></address>
<address value="0xa3"><symbol /></address>
<address value="0xb1"><object>C:\gimp\libc.dll</object><symbol>poll</symbol></address>
<address value="0xc1"><object>gimp</object><symbol>main</symbol></address>
</address-map>
</gimp-performance-log>
"#
    }
}

fn thread(id: u64, running: u8, frames: &[u64]) -> String {
    let frames: String =
        frames.iter().map(|address| format!("<frame address=\"{address:#x}\" />\n")).collect();
    format!("<thread id=\"{id}\" name=\"t{id}\" running=\"{running}\">\n{frames}</thread>\n")
}

/// An expanded log in which thread 2 runs for 3 samples of 12, and then ends.
fn expanded_log() -> String {
    let sample = |log: Log, at| {
        let second = if at < 3 { thread(2, 1, &[0xa1]) } else { String::new() };
        let first = thread(1, u8::from(at == 5), &[0xb1, 0xc1]);
        log.sample(&format!(
            "<vars><memory-used>7</memory-used></vars><backtrace>{first}{second}</backtrace>"
        ))
    };
    (0..12).fold(Log::at(10), sample).end()
}
