//! Did a benchmark do the same work on both sides? `docs/findings.md` has the rule.

use super::drift::{Declared, Drift};
use super::evidence::{Anchor, Evidence, Nature, Reading};
use super::floor::{Floor, relative_change};
use super::pattern::{Cause, Pattern};

/// Less growth than this is no change of loop count, whatever else moved.
const LEAST_GROWTH: f64 = 1.01;
/// Between vocabularies, more growth than this is not put down to a library.
const MOST_UNCLEAR_GROWTH: f64 = 1.5;
/// A time has followed the counts if it moved at least half as far, and at least this far.
const FOLLOWING_TIME: f64 = 1.1;
/// A time has stayed if it moved less than half as far, or less than this.
const STEADY_TIME: f64 = 1.05;
/// A change of loop count is like earlier ones if it is at most this many times as large.
const HABIT_MARGIN: f64 = 1.02;
/// Anchors that move less than this did not move at all.
const STILL: f64 = 0.0005;
/// Where the program may be another, any volume that moves this far shows that it is.
const OTHER_PROGRAM: Floor = Floor { relative: 0.03, absolute: 1000.0 };

#[derive(Clone, Debug)]
pub enum Workload {
    /// The same program ran as often. Its code may have changed.
    Same,
    /// All of it ran this many times as often, so it is judged per loop.
    Scaled(f64),
    /// Parts of it ran more or less often. Timings or history may confirm that nothing else changed.
    Uneven {
        is_confirmed: bool,
    },
    /// It cannot be told whether the code or the input changed.
    Differs(Option<Drift>),
    /// Its own runs disagree by more than the change.
    Unstable,
    /// It has swung as far before with no lasting cause.
    Erratic,
    BaseOnly,
    HeadOnly,
    /// It was to be run, and neither side has counts.
    Failed,
}

impl Workload {
    /// Its name in JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Scaled(_) | Self::Uneven { .. } => "loops",
            Self::Differs(_) => "differs",
            Self::Unstable | Self::Erratic => "unstable",
            Self::BaseOnly => "base-only",
            Self::HeadOnly => "head-only",
            Self::Failed => "failed",
        }
    }

    /// How many times as many loops the head ran, if the benchmark can be judged.
    pub fn loops(&self) -> Option<f64> {
        match *self {
            Self::Same => Some(1.0),
            Self::Scaled(factor) => Some(factor),
            _ => None,
        }
    }
}

/// What is known of a benchmark besides its own counts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Circumstances {
    /// The user or the recording says that both sides ran the same loops.
    pub is_pinned: bool,
    /// Other benchmarks of these runs surely changed their loop counts.
    pub loops_vary: bool,
    /// History shows that loop counts alone change its work by up to this factor.
    pub loop_range: Option<f64>,
    pub declared: Declared,
    /// The time of one loop, head over base: as measured, and against the rest of the suite.
    pub time: Option<[f64; 2]>,
}

/// The status of a benchmark that both sides have, if its runs agree with one another.
pub fn status(evidence: &Evidence, circumstances: Circumstances) -> Workload {
    if circumstances.is_pinned {
        return Workload::Same;
    }
    let Some(Pattern { growth, cause }) = evidence.pattern else {
        let drift = Drift::find(&evidence.anchors, circumstances.declared);
        return drift.map_or(Workload::Same, |drift| Workload::Differs(Some(drift)));
    };
    let steady =
        || evidence.readings.iter().filter(|reading| reading.gauge.nature != Nature::Jumpy);
    let volumes = || steady().filter(|reading| reading.gauge.nature == Nature::Volume);
    let volume_moved = volumes().any(Reading::clears_floor);
    // A time is per loop, so it follows the counts only if each loop does more.
    let time_moved = |least: f64| {
        let enough = least.ln().max(growth.ln().abs() / 2.0);
        circumstances
            .time
            .map(|ratios| ratios.iter().all(|ratio| ratio.ln() * growth.ln().signum() >= enough))
    };
    let is_habitual = circumstances.loop_range.is_some_and(|range| {
        matches!(cause, Cause::Repeated | Cause::Scaled(_))
            && growth.max(1.0 / growth) <= range * HABIT_MARGIN
    });
    let follows = time_moved(FOLLOWING_TIME) == Some(true) && !is_habitual;
    let may_differ = evidence.may_be_other_program || circumstances.declared.has_other_benchmarks;
    let shows_other_program =
        |reading: &Reading| reading.floor.is_some() && OTHER_PROGRAM.is_cleared(reading.values());

    match cause {
        _ if may_differ && volumes().any(shows_other_program) => Workload::Differs(None),
        Cause::Scaled(factor) if !follows => Workload::Scaled(factor),
        _ if follows || stand_still(&evidence.anchors.steady) => Workload::Same,
        Cause::Repeated => {
            let with_growth =
                |reading: &Reading| (reading.values()[1] > reading.values()[0]) == (growth > 1.0);
            let loops_explain =
                steady().any(|reading| reading.clears_floor() && with_growth(reading));
            match growth.max(1.0 / growth) >= LEAST_GROWTH && loops_explain {
                true => Workload::Uneven {
                    is_confirmed: is_habitual || time_moved(STEADY_TIME) == Some(false),
                },
                false => Workload::Same,
            }
        }
        Cause::NewCode => Workload::Same,
        _ if !volume_moved => Workload::Same,
        Cause::Unclear
            if !circumstances.loops_vary && growth.max(1.0 / growth) <= MOST_UNCLEAR_GROWTH =>
        {
            Workload::Same
        }
        _ => Workload::Differs(None),
    }
}

/// More loops of anything would raise one of several anchors.
fn stand_still(anchors: &[Anchor]) -> bool {
    anchors.len() > 1
        && anchors.iter().any(|anchor| anchor.values[0] >= 10.0 * anchor.floor.absolute)
        && anchors.iter().all(|anchor| relative_change(anchor.values) < STILL)
}
