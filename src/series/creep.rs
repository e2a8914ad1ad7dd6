//! Changes that build up over many runs, none of which is a step.

use super::steps::{Shift, Step};
use super::track::{Line, Track};
use crate::judge::{Direction, Habits, Nature, median, relative_change};
use crate::model::{Arrange, Effect, Set};

const FEWEST_RUNS: usize = 6;
/// The level at each end of the series is the median of this many runs.
const END_RUNS: usize = 3;
const LEAST_CHANGE: f64 = 0.02;
const LEAST_WAVERING_CHANGE: f64 = 0.05;
/// A creep must be this many times the usual change between runs.
const NOISE_MARGIN: f64 = 4.0;
/// A creep's range leaves out the runs at each end that together bring less than this share of the change.
const TAIL: f64 = 0.02;

pub struct Creep {
    pub benchmark: String,
    /// The indexes in the series of the creep's first and last run.
    pub runs: [usize; 2],
    pub effect: Effect,
    pub shifts: Vec<Shift>,
}

/// Regressions first.
pub fn creeps(tracks: &[Track], habits: &Habits, steps: &[Step]) -> Vec<Creep> {
    let major = steps.iter().filter(|step| !step.is_minor);
    let stepped: Set<(&str, &str, usize)> = major
        .flat_map(|step| step.moves.iter().map(|moved| (moved, step.runs[1])))
        .flat_map(|(moved, run)| {
            moved.shifts.iter().map(move |shift| (&*moved.benchmark, shift.gauge.name, run))
        })
        .collect();
    let mut creeps = Vec::new();
    for track in tracks.iter().filter(|track| track.runs.len() >= FEWEST_RUNS) {
        let of_line = |line: &Line| {
            let is_step = |at: usize| {
                track.hops[at].crosses_versions
                    || stepped.contains(&(&*track.name, line.gauge.name, track.runs[at + 1]))
            };
            creep(track, line, habits, is_step)
        };
        let found: Vec<([usize; 2], Shift)> = track.lines.iter().filter_map(of_line).collect();
        for effect in [Effect::Worse, Effect::Better] {
            let matching = found
                .iter()
                .filter(|(_, shift)| Direction::LowerIsBetter.effect(shift.values) == effect);
            let (ranges, shifts): (Vec<_>, Vec<_>) = matching.copied().unzip();
            let range = ranges.into_iter().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
            creeps.extend(range.map(|runs| Creep {
                benchmark: track.name.clone(),
                runs,
                effect,
                shifts,
            }));
        }
    }
    creeps.arrange_by_key(|creep| creep.effect);
    creeps
}

fn creep(
    track: &Track,
    line: &Line,
    habits: &Habits,
    is_step: impl Fn(usize) -> bool,
) -> Option<([usize; 2], Shift)> {
    let noise = habits.benchmarks.get(&track.name)?.noise(line.gauge)?;
    let mut levels = vec![line.lasting[0]];
    for (at, pair) in line.lasting.windows(2).enumerate() {
        levels
            .push(levels[at] * if is_step(at) || pair[0] == 0.0 { 1.0 } else { pair[1] / pair[0] });
    }
    let ends = [&levels[..END_RUNS], &levels[levels.len() - END_RUNS..]];
    let settled = ends.map(|levels| median(levels.to_vec()));
    let (change, size) = (settled[1] - settled[0], relative_change(settled));
    let least = match line.gauge.nature {
        Nature::Jumpy => return None,
        nature if nature.wavers() => LEAST_WAVERING_CHANGE,
        _ => LEAST_CHANGE,
    };
    let is_creep = size >= least.max(NOISE_MARGIN * noise.usual)
        && !noise.covers(size)
        && track.is_notable(change.abs())
        && levels.windows(2).all(|pair| (pair[1] - pair[0]) / change < 0.5);
    let done = |level: &f64| (level - settled[0]) / change;
    let first = levels.iter().rposition(|level| done(level) <= TAIL && is_creep).map(|at| {
        // If the first run lies clearly short of the starting median, the creep was under way from the start.
        if at < END_RUNS && done(&levels[0]) < -TAIL { 0 } else { at }
    })?;
    let last = levels.len() - 1;
    let is_done = |&at: &usize| (levels[last] - levels[at]) / change <= TAIL;
    let last = (first + 1..last).find(is_done).unwrap_or(last);
    let shift = Shift { gauge: line.gauge, values: [levels[first], levels[last]] };
    Some(([track.runs[first], track.runs[last]], shift))
}
