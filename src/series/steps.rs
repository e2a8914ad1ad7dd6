//! The lasting changes in a series, gathered by the run that brought them.

use super::track::{Line, Track};
use crate::judge::{BenchmarkVerdict, Direction, Finding, Gauge, Measured, Time};
use crate::model::{Arrange, BASE, Effect, HEAD, grouped};

/// A step under this ratio is minor.
const LEAST_MAJOR_RATIO: f64 = 1.02;
/// A step is undone once no later run keeps this share of it, nor enough to count as a change by itself.
const UNDONE_SHARE: f64 = 0.25;

/// The benchmarks that changed one way between two runs.
pub struct Step {
    /// The indexes of the two runs in the series.
    pub runs: [usize; 2],
    pub effect: Effect,
    pub is_minor: bool,
    /// Only the newest run shows it, so it may be a spike.
    pub is_unconfirmed: bool,
    /// The most affected first.
    pub moves: Vec<Move>,
    /// The reasons for the step, as far as the counters tell.
    pub findings: Vec<Finding>,
}

/// One benchmark in a step.
#[derive(Default)]
pub struct Move {
    pub benchmark: String,
    pub shifts: Vec<Shift>,
    /// The run from which the benchmark is back near its old level for good.
    pub undone_by: Option<usize>,
    /// Of the benchmark's timings, the one that changed most.
    pub time: Option<Time>,
    /// The cost of the change, relative to the benchmark's size.
    pub weight: f64,
}

/// One gauge of a move.
#[derive(Clone, Copy)]
pub struct Shift {
    pub gauge: &'static Gauge,
    pub values: [f64; 2],
}

impl Step {
    /// The run by which every move of the step was undone, or `None` if one still stands.
    pub fn undone_by(&self) -> Option<usize> {
        self.moves.iter().map(|moved| moved.undone_by).reduce(|a, b| Some(a?.max(b?)))?
    }

    pub fn benchmarks(&self) -> Vec<&str> {
        self.moves.iter().map(|moved| moved.benchmark.as_str()).collect()
    }

    /// Whether any timing moved the same way as the counts. `None` without timings that could tell.
    pub fn has_time_followed(&self) -> Option<bool> {
        let times =
            self.moves.iter().flat_map(|moved| &moved.time).filter(|time| !time.is_like_the_rest);
        times.map(|time| time.follows(self.effect)).reduce(|a, b| a || b)
    }
}

/// What the moves of one step share: the later run and the earlier, the effect, whether the step is
/// minor, and whether the runs' versions differ.
type StepKey = ([usize; 2], Effect, bool, bool);

/// The steps, oldest first. `newest` is the index of the series' last run.
pub fn steps(tracks: &[Track], newest: usize) -> Vec<Step> {
    let mut moves = Vec::new();
    for track in tracks {
        for (at, hop) in track.hops.iter().enumerate() {
            let found = find_move(track, at, false).or_else(|| find_move(track, at, true));
            if let Some((effect, is_minor, moved)) = found {
                let runs = [track.runs[at + 1], track.runs[at]];
                moves.push(((runs, effect, is_minor, hop.crosses_versions), moved));
            }
        }
    }
    let step = |(([head, base], effect, is_minor, is_release), mut moves): (StepKey, Vec<Move>)| {
        moves.arrange_by(|a, b| b.weight.total_cmp(&a.weight));
        let is_unconfirmed = head == newest && !is_release;
        Step { runs: [base, head], effect, is_minor, is_unconfirmed, moves, findings: Vec::new() }
    };
    grouped(moves).into_iter().map(step).collect()
}

/// The lasting change of one benchmark on its hop `at`.
fn find_move(track: &Track, at: usize, is_minor: bool) -> Option<(Effect, bool, Move)> {
    let verdict = &track.hops[at].verdict;
    let shifted = |line: &Line| {
        let values = lasting_values(track, line, at, is_minor)?;
        let is_large =
            values[BASE].max(values[HEAD]) >= LEAST_MAJOR_RATIO * values[BASE].min(values[HEAD]);
        let effect = Some(Direction::LowerIsBetter.effect(values));
        (is_minor || is_large).then_some(Measured {
            gauge: line.gauge,
            values,
            effect,
            floor: None,
            is_unusual: true,
        })
    };
    let lasting = BenchmarkVerdict {
        measures: track.lines.iter().filter_map(shifted).collect(),
        ..BenchmarkVerdict::one_sided("", verdict.workload.clone())
    };
    let effect = Some(lasting.net_effect()).filter(|&effect| effect != Effect::Neutral)?;
    let leading = lasting
        .measures
        .iter()
        .filter(|measure| [measure.effect, Some(Effect::Mixed)].contains(&Some(effect)));
    let undone = leading.map(|measure| undone_by(track, track.line(measure.gauge)?, at));
    let moved = Move {
        benchmark: track.name.clone(),
        shifts: lasting
            .measures
            .iter()
            .map(|measure| Shift { gauge: measure.gauge, values: measure.values })
            .collect(),
        undone_by: undone.reduce(|a, b| Some(a?.max(b?))).flatten(),
        time: None,
        weight: (lasting.cost(Effect::Worse) + lasting.cost(Effect::Better)) / verdict.size(),
    };
    Some((effect, is_minor, moved))
}

/// A gauge's values before and after hop `at`, if the judge saw it move and the move lasted.
fn lasting_values(track: &Track, line: &Line, at: usize, is_minor: bool) -> Option<[f64; 2]> {
    let lasting = [line.lasting[at], line.lasting[at + 1]];
    let measure = track.hops[at].measure(line.gauge)?;
    match (lasting[HEAD] - lasting[BASE]) / (line.levels[at + 1] - line.levels[at]) {
        _ if !(measure.has_moved() || (is_minor && measure.is_unusual)) => None,
        // If about all of the jump lasted, use the judge's figures, so that they match a direct
        // comparison of the two runs.
        0.9..=1.1 => Some(measure.values),
        0.5.. => Some(lasting),
        // Most of the jump was the return from a spike.
        0.0.. => Some(lasting).filter(|&rest| track.hops[at].would_count(line.gauge, rest)),
        _ => None,
    }
}

fn undone_by(track: &Track, line: &Line, at: usize) -> Option<usize> {
    let (before, after) = (line.lasting[at], line.lasting[at + 1]);
    let is_kept = |&level: &f64| match (level - before) / (after - before) {
        UNDONE_SHARE.. => true,
        share => share > 0.0 && track.hops[at].would_count(line.gauge, [before, level]),
    };
    let last_kept = line.lasting.iter().rposition(is_kept)?;
    track.runs.get(last_kept + 1).copied()
}
