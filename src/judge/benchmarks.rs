//! Gives each benchmark its workload status, its measures and its effect.

use super::evidence::{Doubt, Evidence, Gauge, Nature, Reading};
use super::floor::{Direction, Floor, relative_change};
use super::habits::{Habit, Habits, Noise};
use super::pattern::{Cause, Pattern};
use super::workload::{Circumstances, Workload, status};
use crate::model::{BASE, Effect, HEAD, Map, Text};

/// A jumpy gauge gets its lower floor once it has cleared the usual one, the same way, in this many benchmarks.
const WIDESPREAD: usize = 2;
/// A benchmark that got both better and worse is worse if its losses cost this many times its gains.
pub const OUTWEIGHS: f64 = 2.0;
/// A lowered floor is at least this many times the benchmark's noise, as repeats or history show it.
const NOISE_MARGIN: f64 = 4.0;
/// The lowest relative floors, for gauges that are exact and for those that waver.
const FINEST: f64 = 0.005;
const FINEST_WAVERING: f64 = 0.01;
/// The lowest floor that a history of several commits can give: a ratio of 1.02. On a busy branch,
/// smaller steps come every few days.
const FINEST_AMONG_COMMITS: f64 = 1.0 - 1.0 / 1.02;
/// A benchmark that wobbled uses its learnt noise only if history holds this many run-to-run changes.
/// Fewer cannot rule out chance.
const FEWEST_AGAINST_A_WOBBLE: usize = 3;
/// A change of fewer events per process than this is never unusual, even in a gauge that never varied.
const LEAST_UNUSUAL: f64 = 1000.0;
/// A benchmark has wobbled if it only repeated old code and its work changed by more than this share.
const MOST_IDLE_GROWTH: f64 = 0.0025;

#[derive(Clone, Debug)]
pub struct BenchmarkVerdict {
    pub name: String,
    pub workload: Workload,
    /// `None` if the benchmark was not judged, and neutral if it is unchanged.
    pub effect: Option<Effect>,
    pub measures: Vec<Measured>,
    /// The program itself runs different code, as after a change in a library that it calls.
    pub runs_other_code: bool,
    /// Some of that code never ran on the other side.
    pub has_new_code: bool,
    /// The benchmark only ran old code a little more or less often, as some do by chance.
    pub has_wobbled: bool,
    /// The ratio of all its work, head over base, before any scaling.
    pub growth: f64,
    pub doubts: Vec<Doubt>,
}

/// One gauge in one benchmark, per process and per loop.
#[derive(Clone, Copy, Debug)]
pub struct Measured {
    pub gauge: &'static Gauge,
    pub values: [f64; 2],
    /// `None` if the gauge is shown but not judged, and neutral if it stayed within its floor.
    pub effect: Option<Effect>,
    /// The least change that would have counted.
    pub floor: Option<Floor>,
    /// The gauge moved further than its history explains, even if by a tiny share of the benchmark's work.
    pub is_unusual: bool,
}

impl Measured {
    pub fn has_moved(&self) -> bool {
        matches!(self.effect, Some(Effect::Better | Effect::Worse))
    }
}

impl BenchmarkVerdict {
    pub fn one_sided(name: &str, workload: Workload) -> Self {
        let name = name.to_owned();
        Self {
            name,
            workload,
            effect: None,
            measures: Vec::new(),
            runs_other_code: false,
            has_new_code: false,
            has_wobbled: false,
            growth: 1.0,
            doubts: Vec::new(),
        }
    }

    /// Why the benchmark has no counts on a side where it was to be run.
    pub fn failure(&self) -> Option<&Text> {
        let lacks_counts =
            matches!(self.workload, Workload::BaseOnly | Workload::HeadOnly | Workload::Failed);
        self.doubts.first().filter(|_| lacks_counts).map(|doubt| &doubt.text)
    }

    pub fn has_moved(&self) -> bool {
        self.effect.is_some_and(|effect| effect != Effect::Neutral)
    }

    pub fn moved_measures(&self) -> impl Iterator<Item = &Measured> {
        self.measures.iter().filter(|measure| measure.has_moved())
    }

    /// The size of the changes in the measures that have `effect`, each weighted by its gauge's cost.
    pub fn cost(&self, effect: Effect) -> f64 {
        let moved = self.measures.iter().filter(|measure| measure.effect == Some(effect));
        moved
            .map(|measure| (measure.values[HEAD] - measure.values[BASE]).abs() * measure.gauge.cost)
            .sum()
    }

    /// The effect of all the measures together, with losses weighed against gains.
    pub fn net_effect(&self) -> Effect {
        let [worse, better] = [Effect::Worse, Effect::Better].map(|effect| self.cost(effect));
        match (worse > 0.0, better > 0.0) {
            (false, false) => Effect::Neutral,
            (false, true) => Effect::Better,
            _ if worse >= OUTWEIGHS * better => Effect::Worse,
            _ => Effect::Mixed,
        }
    }

    /// How much work the benchmark does per process: the larger side of its first measure.
    pub fn size(&self) -> f64 {
        self.measures
            .first()
            .map_or(1.0, |first| first.values[BASE].max(first.values[HEAD]).max(1.0))
    }

    /// How much the benchmark moved, relative to its size.
    pub fn weight(&self) -> f64 {
        (self.cost(Effect::Worse) + self.cost(Effect::Better)) / self.size()
    }
}

/// A benchmark that both sides have.
pub struct Case {
    pub name: String,
    pub evidence: Evidence,
    pub circumstances: Circumstances,
}

pub fn judge(cases: &[Case], habits: &Habits) -> Vec<BenchmarkVerdict> {
    let is_scaled = |case: &Case| {
        matches!(case.evidence.pattern, Some(Pattern { cause: Cause::Scaled(_), .. }))
    };
    let loops_vary = cases.iter().any(is_scaled);
    let habit = |case: &Case| habits.benchmarks.get(&case.name);
    let workload = |case: &Case| {
        let loop_range = habit(case).and_then(Habit::loop_range);
        status(&case.evidence, Circumstances { loops_vary, loop_range, ..case.circumstances })
    };
    let workloads: Vec<Workload> = cases.iter().map(workload).collect();

    let same =
        cases.iter().zip(&workloads).filter(|(_, workload)| matches!(workload, Workload::Same));
    let readings = same.flat_map(|(case, _)| &case.evidence.readings);
    let mut trends = Trends::default();
    for reading in readings.filter(|reading| reading.clears_floor()) {
        *trends.entry(trend(reading)).or_default() += 1;
    }
    let verdict = |(case, workload)| verdict(case, workload, habit(case), &trends);
    cases.iter().zip(workloads).map(verdict).collect()
}

/// For each gauge and direction, the number of benchmarks in which the gauge cleared its usual floor.
type Trends = Map<(&'static str, bool), usize>;

/// A gauge, and whether it rose.
fn trend(reading: &Reading) -> (&'static str, bool) {
    (reading.gauge.name, reading.values()[HEAD] > reading.values()[BASE])
}

fn verdict(
    case: &Case,
    workload: Workload,
    habit: Option<&Habit>,
    trends: &Trends,
) -> BenchmarkVerdict {
    let Case { name, evidence, .. } = case;
    let has_wobbled = evidence.pattern.is_some_and(|pattern| {
        pattern.cause == Cause::Repeated
            && relative_change([1.0, pattern.growth]) > MOST_IDLE_GROWTH
    });
    let (mut is_unstable, mut is_erratic) = (false, false);
    let measure = |unscaled: &Reading| {
        let sides = [
            unscaled.sides[BASE],
            unscaled.sides[HEAD].scaled(1.0 / workload.loops().unwrap_or(1.0)),
        ];
        let reading = Reading { sides, ..*unscaled };
        let is_jumpy = reading.gauge.nature == Nature::Jumpy;
        let benchmarks_alike = trends.get(&trend(&reading)).copied().unwrap_or(0);
        let noise = habit.and_then(|habit| habit.noise(reading.gauge));
        let has_steady_loops = habit.is_some_and(|habit| !habit.has_unsteady_loops());
        let learnt = noise
            .filter(|noise| {
                has_steady_loops
                    && !is_jumpy
                    && (!has_wobbled || noise.changes >= FEWEST_AGAINST_A_WOBBLE)
            })
            .map(|noise| learnt_floor(&reading, noise));
        let floor = match workload {
            Workload::Same if is_jumpy && benchmarks_alike >= WIDESPREAD => {
                reading.floor_if_widespread.or(reading.floor)
            }
            // A settling gauge that moved in no benchmark by the usual floor may only have settled at
            // another level, so it does not get the learnt floor.
            Workload::Same
                if let Some(learnt) = learnt
                    && (reading.gauge.nature != Nature::Settling || benchmarks_alike > 0) =>
            {
                let spans_commits = habit.is_some_and(|habit| habit.spans_commits);
                let learnt = if spans_commits { learnt.max(FINEST_AMONG_COMMITS) } else { learnt };
                let floor =
                    if has_wobbled { reading.floor } else { finest_floor(&reading, evidence) };
                floor.map(|floor| Floor { relative: floor.relative.min(learnt), ..floor })
            }
            Workload::Same if !has_wobbled => finest_floor(&reading, evidence),
            Workload::Same => reading.floor,
            Workload::Scaled(factor) => floor_per_loop(&reading, factor, evidence.warm_up),
            _ => None,
        };
        let values = reading.values();
        let is_apart = sides[BASE].spread().is_apart_from(sides[HEAD].spread());
        let is_habitual = noise.is_some_and(|noise| noise.covers(relative_change(values)));
        let has_moved = |floor: Floor| floor.is_cleared(values) && is_apart && !is_habitual;
        // A jumpy gauge swings by chance, but not in many benchmarks at once.
        let is_telling = !is_jumpy || benchmarks_alike >= WIDESPREAD;
        is_erratic |= floor.is_some() && is_habitual && is_telling && reading.clears_floor();
        is_unstable |= floor.is_some() && !is_apart && disagrees(&reading);
        let effect = floor.map(|floor| {
            if has_moved(floor) { Direction::LowerIsBetter.effect(values) } else { Effect::Neutral }
        });
        let is_unusual =
            |relative| has_moved(Floor { relative, absolute: LEAST_UNUSUAL }) && floor.is_some();
        Measured {
            gauge: reading.gauge,
            values,
            effect,
            floor: floor.map(|floor| Floor {
                relative: floor.relative.max(noise.map_or(0.0, Noise::reach)),
                ..floor
            }),
            is_unusual: learnt.is_some_and(is_unusual),
        }
    };
    let measures = evidence.readings.iter().map(measure).collect();

    let mut verdict = BenchmarkVerdict {
        measures,
        runs_other_code: evidence.runs_other_code && matches!(workload, Workload::Same),
        has_new_code: evidence.pattern.is_some_and(|pattern| pattern.cause == Cause::NewCode),
        has_wobbled,
        growth: evidence.pattern.map_or(1.0, |pattern| pattern.growth),
        doubts: evidence.doubts.clone(),
        ..BenchmarkVerdict::one_sided(name, workload)
    };
    verdict.effect = verdict.workload.loops().map(|_| verdict.net_effect());
    if (is_unstable || is_erratic) && verdict.effect != Some(Effect::Worse) {
        verdict.workload = if is_unstable { Workload::Unstable } else { Workload::Erratic };
        verdict.effect = None;
        verdict.measures.iter_mut().for_each(|measure| measure.effect = None);
    }
    verdict
}

/// Whether the two sides' first runs, or the repeats of one side, differ by enough to clear the floor.
fn disagrees(reading: &Reading) -> bool {
    let spreads = reading.sides.iter().filter_map(|side| side.repeats);
    let mut differences =
        spreads.map(|spread| [spread.lowest, spread.highest]).chain([reading.values()]);
    reading.floor.is_some_and(|floor| differences.any(|values| floor.is_cleared(values)))
}

/// The least relative change that a gauge's history does not explain.
fn learnt_floor(reading: &Reading, noise: Noise) -> f64 {
    let finest = if reading.gauge.nature.wavers() { FINEST_WAVERING } else { FINEST };
    finest.max(noise.usual * NOISE_MARGIN)
}

/// The reading's floor, lowered where a side's processes or repeats agree closely with one another.
fn finest_floor(reading: &Reading, evidence: &Evidence) -> Option<Floor> {
    let floor = reading.floor?;
    let noises =
        || reading.sides.iter().filter_map(|side| Some(side.noise()? / side.value.max(1.0)));
    let code_changed = evidence.pattern.is_some_and(|pattern| pattern.cause != Cause::Repeated);
    let (finest, absolute) = match (reading.gauge.nature, noises().count()) {
        (Nature::Jumpy, _) | (_, 0) => return Some(floor),
        (Nature::Wavering | Nature::Settling, 1) if !code_changed => return Some(floor),
        // The absolute floor doubles, since a few such events depend on the clock.
        (Nature::Wavering | Nature::Settling, _) => (FINEST_WAVERING, floor.absolute * 2.0),
        (Nature::Volume | Nature::Exact, _) => (FINEST, floor.absolute),
    };
    let relative = noises().map(|noise| noise * NOISE_MARGIN).fold(finest, f64::max);
    Some(if reading.clears_floor() { floor } else { Floor { relative, absolute } })
}

/// The floor of a scaled benchmark, in the base's terms. Warm-up does not grow with the loops, so scaling
/// distorts it, and a change must be larger than either side's warm-up.
fn floor_per_loop(reading: &Reading, factor: f64, warm_up: [f64; 2]) -> Option<Floor> {
    let floor = reading.floor.filter(|_| reading.gauge.nature != Nature::Jumpy)?;
    let warm_up = warm_up[BASE].max(warm_up[HEAD] / factor);
    Some(Floor { absolute: (floor.absolute / factor.max(1.0)).max(warm_up), ..floor })
}

#[cfg(test)]
mod tests;
