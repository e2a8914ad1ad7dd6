//! Learns each benchmark's and each timing's noise from a series.

use super::links::Link;
use super::track::{Line, Track};
use crate::judge::{Habit, Habits, Noise, Workload, relative_change};
use crate::model::{Arrange, Map, Run};

/// A change is a return if it ends near an earlier level, within this share of the change's size.
const RETURN_TOLERANCE: f64 = 0.15;
/// The earlier level is looked for among this many preceding runs.
const RETURN_WINDOW: usize = 30;
/// One or two returns may be real regressions that were reverted. From this many on, returns are noise.
const RETURNS_OF_A_HABIT: usize = 3;
/// In a wavering gauge, even a single return is noise if its relative size is below this.
const SMALL_WAVERING_RETURN: f64 = 0.05;
/// The same limit for any other gauge.
const SMALL_RETURN: f64 = 0.02;
/// It takes this many run-to-run changes to learn a timing's noise.
const FEWEST_FOR_A_FENCE: usize = 5;

pub fn learn(runs: &[Run], links: &[Link], tracks: &[Track]) -> Habits {
    let spans_commits = runs.windows(2).any(|pair| pair[0].about.is_other_commit(&pair[1].about));
    let benchmarks =
        tracks.iter().map(|track| (track.name.clone(), habit(track, spans_commits))).collect();
    let mut changes: Map<&str, Vec<f64>> = Map::default();
    for timings in links.iter().filter(|link| !link.crosses_versions).flat_map(|link| &link.timings)
    {
        for time in &timings.rows {
            changes.entry(&time.name).or_default().push((time.ratio() / timings.shift).ln().abs());
        }
    }
    changes.retain(|_, changes| changes.len() >= FEWEST_FOR_A_FENCE);
    // Tukey's fence for far outliers.
    let fence = |(name, mut changes): (&str, Vec<f64>)| {
        let [lower, upper] = [0.25, 0.75].map(|share| quantile(&mut changes, share));
        (name.to_owned(), upper + 3.0 * (upper - lower))
    };
    Habits { benchmarks, timings: changes.into_iter().map(fence).collect() }
}

fn quantile(values: &mut [f64], share: f64) -> f64 {
    let at = ((values.len() - 1) as f64 * share).round() as usize;
    *values.select_nth_unstable_by(at, f64::total_cmp).1
}

fn habit(track: &Track, spans_commits: bool) -> Habit {
    let verdicts = track.hops.iter().filter(|hop| !hop.crosses_versions).map(|hop| &hop.verdict);
    let loops = verdicts.filter(|verdict| {
        matches!(verdict.workload, Workload::Scaled(_) | Workload::Uneven { .. })
    });
    let noise = |line: &Line| Some((line.gauge.name, noise(track, line)?));
    Habit {
        spans_commits,
        gauges: track.lines.iter().filter_map(noise).collect(),
        loop_changes: loops.map(|verdict| verdict.growth).collect(),
    }
}

fn noise(track: &Track, line: &Line) -> Option<Noise> {
    let levels = &line.levels;
    let is_telling =
        |&at: &usize| track.hops[at].is_comparable() && !track.hops[at].crosses_versions;
    let hops = || (0..track.hops.len()).filter(is_telling);
    let size = |at: usize| relative_change([levels[at], levels[at + 1]]);
    let mut sizes: Vec<f64> = hops().map(size).collect();
    if sizes.is_empty() {
        return None;
    }

    let is_return = |&at: &usize| {
        let tolerance = RETURN_TOLERANCE * (levels[at + 1] - levels[at]).abs();
        let earlier = &levels[at.saturating_sub(RETURN_WINDOW)..at];
        earlier.iter().any(|level| (level - levels[at + 1]).abs() < tolerance)
    };
    let mut returns: Vec<f64> = hops().filter(is_return).map(size).collect();
    returns.arrange_by(|a, b| b.total_cmp(a));
    let habitual = returns.get(RETURNS_OF_A_HABIT - 1);
    let small = returns.iter().find(|&&size| {
        size < if line.gauge.nature.wavers() { SMALL_WAVERING_RETURN } else { SMALL_RETURN }
    });
    // A gauge can also scatter: most runs differ from the last, up and down, without any exact return.
    let typical = quantile(&mut sizes, 0.5);
    let large = |sign: f64| {
        hops()
            .filter(|&at| (levels[at + 1] - levels[at]) * sign > 0.0 && size(at) >= typical / 2.0)
            .count()
    };
    let scatter = 2.0 * typical;
    let scatters = quantile(&mut sizes, 0.25) >= typical / 4.0
        && large(1.0).min(large(-1.0)) > 0
        && large(1.0) + large(-1.0) >= RETURNS_OF_A_HABIT;
    let swings = habitual.into_iter().chain(small).chain(scatters.then_some(&scatter));
    Some(Noise {
        changes: sizes.len(),
        usual: quantile(&mut sizes, 0.75),
        swing: swings.copied().fold(0.0, f64::max),
    })
}
