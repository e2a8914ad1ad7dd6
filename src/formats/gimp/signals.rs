//! Which changes may become findings. `docs/gimp-logs.md` has the rule.

use super::keys::{self, Timed};
use super::variables::Kind;
use crate::compare::{Comparison, Row};
use crate::document::Unit;
use crate::judge::{Direction, Doubt, Evidence, Floor, Role, Signal};
use crate::model::{BASE, HEAD, Key, Note, Text, text};

/// Timings of one task on one machine differ by about this much.
const LEAST_CHANGE: f64 = 0.2;
/// A count of n samples varies by about √n. Many rows are tested, so a change must be this many deviations.
const DEVIATIONS: f64 = 3.0;
/// The total is only one test, so it needs fewer deviations.
const TOTAL_DEVIATIONS: f64 = 2.0;
/// A change must also be this share of all running time.
const LEAST_SHARE: f64 = 0.02;
/// Recordings closer in length than this are taken to be equally long.
const LENGTH_FLOOR: Floor = Floor { relative: 0.1, absolute: 0.0 };
pub const MEMORY_FLOOR: Floor = Floor { relative: 0.25, absolute: (32 << 20) as f64 };
/// The variables whose highest values are judged.
pub const PEAKS: [(&str, &str); 2] =
    [("memory-used", "peak memory use"), ("swap-size", "peak swap size")];

/// What sampling noise depends on, for the base and the head.
pub struct Noise {
    samples: [f64; 2],
    durations: [f64; 2],
    running_time: f64,
}

impl Noise {
    pub fn new(comparison: &Comparison) -> Self {
        let values = |key| comparison.counts(key).map(|count| count.unwrap_or(0).max(1) as f64);
        let [base, head] = values(keys::RUNNING.time);
        Self {
            samples: values(keys::SAMPLES),
            durations: values(keys::DURATION),
            running_time: base.max(head),
        }
    }

    pub fn lengths_differ(&self) -> bool {
        LENGTH_FLOOR.is_cleared(self.durations)
    }

    pub fn time_floor(&self, key: &Key, times: [f64; 2]) -> Floor {
        let floor = sampling_floor(key, times, self.periods());
        Floor { absolute: floor.absolute.max(LEAST_SHARE * self.running_time), ..floor }
    }

    /// The floor for counts that have been scaled to the larger number of samples.
    pub fn count_floor(&self, key: &Key, counts: [f64; 2]) -> Floor {
        let most = self.samples[BASE].max(self.samples[HEAD]);
        sampling_floor(key, counts, self.samples.map(|samples| most / samples))
    }

    fn periods(&self) -> [f64; 2] {
        [BASE, HEAD].map(|side| self.durations[side] / self.samples[side])
    }

    /// Whether a change holds up once the recordings' lengths are allowed for. A longer recording
    /// may hold more of the same work, or only more idle time, but neither moves both the time and
    /// the time per second.
    pub fn holds_per_second(&self, key: &Key, times: [f64; 2]) -> bool {
        let per_second =
            |values: [f64; 2]| [BASE, HEAD].map(|side| values[side] / self.durations[side]);
        let rates = per_second(times);
        let noise = sampling_floor(key, rates, per_second(self.periods()));
        // This test only confirms a change that cleared its floor, so half the usual floor is enough.
        let floor = Floor { relative: noise.relative / 2.0, absolute: noise.absolute / 2.0 };
        floor.is_cleared(rates) && (rates[HEAD] > rates[BASE]) == (times[HEAD] > times[BASE])
    }
}

/// `steps` is what one sample adds to each side's value.
fn sampling_floor(key: &Key, values: [f64; 2], steps: [f64; 2]) -> Floor {
    let is_total = [keys::RUNNING.time, keys::RUNNING.samples].contains(&key.as_str());
    let deviations = if is_total { TOTAL_DEVIATIONS } else { DEVIATIONS };
    // A log with few samples can miss a row altogether, so the variance uses the mean of both sides' values.
    let variance = (values[BASE] + values[HEAD]) / 2.0 * (steps[BASE] + steps[HEAD]);
    Floor { relative: LEAST_CHANGE, absolute: deviations * variance.sqrt() }
}

/// No counter in a log shows whether the work was the same. The only doubts are therefore an
/// unfinished log, recordings of different lengths, and missing backtraces.
pub fn evidence(comparison: &Comparison) -> Evidence {
    let is_unfinished = |note: &Note| note.text.to_string().starts_with(keys::UNFINISHED);
    let doubts = [
        comparison.runs().iter().any(|run| run.about.notes.iter().any(is_unfinished)).then(|| {
            Doubt::for_any_rule("A log is unfinished, so part of its work is missing. Record it again.".into())
        }),
        Noise::new(comparison).lengths_differ().then(|| {
            Doubt::for_regression(Text::marked(
                "The recordings differ in length, so a slower task cannot be told from more work. Record equally long, or gate one fixed task with `gimp.running_ns`.",
            ))
        }),
        comparison.counts(keys::RUNNING.time).contains(&None).then(|| {
            Doubt::for_regression("A log has no backtraces, so its running time is unknown. Record it with backtraces.".into())
        }),
    ];
    Evidence { doubts: doubts.into_iter().flatten().collect(), ..Evidence::default() }
}

pub fn signals(comparison: &Comparison) -> Vec<Signal> {
    let noise = &Noise::new(comparison);
    let clears_noise = |row: &Row| {
        let times = row.comparable()?.map(|time| time as f64);
        Signal::of_row(comparison, row, noise.time_floor(&row.key, times))
            .filter(|_| noise.holds_per_second(&row.key, times))
    };
    let total_moved = comparison.get(keys::RUNNING.time).and_then(clears_noise).is_some();
    let [base, head] = comparison.counts(keys::RUNNING.time).map(|time| time.unwrap_or(0) as f64);
    let moved = |row: &Row| {
        let signal = clears_noise(row)?;
        // Work that only moved elsewhere is neither a gain nor a loss.
        let reaches_total = (head - base) / signal.change() > if total_moved { 0.0 } else { 0.5 };
        let direction = if reaches_total { Direction::LowerIsBetter } else { Direction::Neutral };
        Some(Signal { unit: Unit::Nanoseconds, direction, ..signal })
    };
    let rows = |keys: Timed| {
        comparison.shaped(keys.time).filter_map(|row| Some((row.key.indexes(), moved(row)?)))
    };

    let mut signals: Vec<Signal> = peaks(comparison, noise).collect();
    signals.extend(
        rows(keys::RUNNING).map(|(_, all)| {
            Signal { role: Role::Total, ..all }.named("Running time", "running time")
        }),
    );
    signals.extend(rows(keys::THREAD).map(|([name, _], signal)| {
        signal.named("Running time", text!("time on thread ", Text::code(name)))
    }));
    let libraries =
        rows(keys::LIBRARY_EXCLUSIVE).filter(|([name, _], _)| *name != keys::UNKNOWN_LIBRARY);
    signals.extend(
        libraries
            .map(|([name, _], signal)| signal.named(name, text!("time in ", Text::code(name)))),
    );
    for ([library, symbol], signal) in rows(keys::FUNCTION_EXCLUSIVE) {
        // Installing debug symbols moves time from "(no symbol)" to named functions, which is no real change.
        let unnamed = keys::fill(keys::FUNCTION_EXCLUSIVE.time, [library, keys::NO_SYMBOL]);
        let [base, head] = comparison.counts(unnamed.as_str()).map(|time| time.unwrap_or(0) as f64);
        if symbol != keys::NO_SYMBOL && (base - head) / signal.change() < 0.5 {
            signals.push(signal.named(library, text!("time in function ", Text::code(symbol))));
        }
    }
    signals
}

fn peaks(comparison: &Comparison, noise: &Noise) -> impl Iterator<Item = Signal> {
    PEAKS.into_iter().filter_map(|(name, subject)| {
        let row = comparison.get(Kind::Size.key(name, "max").as_str())?;
        let signal = Signal::of_row(comparison, row, MEMORY_FLOOR)?;
        // More work in a longer recording can raise a peak.
        let [base, head] = noise.durations;
        let follows_length = noise.lengths_differ() && (head - base) * signal.change() > 0.0;
        let direction = if follows_length { Direction::Neutral } else { Direction::LowerIsBetter };
        Some(Signal { unit: Unit::Bytes, direction, ..signal }.named("Memory", subject))
    })
}
