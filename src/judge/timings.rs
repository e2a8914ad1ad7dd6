//! Finds the timings that changed by more than the machine's noise. `docs/timings.md` has the rule.

use super::floor::Direction;
use crate::document::pace_text;
use crate::model::{Arrange, BASE, Effect, HEAD, Timing, Timings};

/// The least ratio that counts as a change. A timing can move this far between nights by chance.
const LEAST_RATIO: f64 = 1.05;
/// The least ratio for a timing whose history shows it to be steadier.
const LEAST_LEARNT_RATIO: f64 = 1.03;
/// A change must also be this many standard errors, and this many times the steady timings' scatter.
const DEVIATIONS: f64 = 3.0;
/// The machine was disturbed from this shift on, or from this floor for the scatter. On 44 nights of one
/// quiet machine, they reached 0.9% and 5%.
const DISTURBED_SHIFT: f64 = 1.02;
const DISTURBED_SCATTER: f64 = 1.075;
/// It takes this many timings with steady counts to estimate how the machine shifted all timings.
const FEWEST_FOR_A_SHIFT: usize = 8;
/// The standard deviation of a normal distribution, in median absolute deviations.
const DEVIATION_IN_MEDIANS: f64 = 1.4826;

#[derive(Clone, Debug)]
pub struct TimeVerdict {
    /// Sorted by name.
    pub rows: Vec<Time>,
    /// The median ratio of the timings whose counts did not move. It shows what the machine or the C code
    /// did to every timing.
    pub shift: f64,
    /// There were enough such timings. Otherwise those without counts joined them.
    pub is_shift_at_same_counts: bool,
    /// Those timings lie far apart, so the shift does not stand for them all.
    pub is_scattered: bool,
    /// The names that only the base has, and those that only the head has.
    pub one_sided: [Vec<String>; 2],
}

/// One timing on both sides.
#[derive(Clone, Debug)]
pub struct Time {
    pub name: String,
    /// The benchmark that the timing belongs to, or `None` if there are no counts for it.
    pub benchmark: Option<String>,
    /// The mean on each side, in seconds.
    pub values: [f64; 2],
    pub is_significant: bool,
    /// The timing changed clearly, but only as the whole suite did.
    pub is_like_the_rest: bool,
    /// A change that a disturbed machine may have hidden, or may have made.
    pub unclear: Option<Effect>,
}

/// What the counts say of a timing's benchmark.
#[derive(Clone, Copy, Debug)]
pub enum Counted<'a> {
    No,
    Steady(&'a str),
    Moved(&'a str),
}

impl Time {
    pub fn ratio(&self) -> f64 {
        self.values[HEAD] / self.values[BASE]
    }

    /// `None` unless the change is significant.
    pub fn effect(&self) -> Option<Effect> {
        self.is_significant.then(|| Direction::LowerIsBetter.effect(self.values))
    }

    /// Whether the time moved the same way as counts that had this effect.
    pub fn follows(&self, counts: Effect) -> bool {
        self.effect().is_some_and(|effect| [effect, Effect::Mixed].contains(&counts))
    }

    /// Such as `1.20× slower`.
    pub fn pace(&self) -> String {
        match self {
            Self { is_significant: true, .. } => pace_text(self.ratio()),
            Self { is_like_the_rest: true, .. } => pace_text(self.ratio()) + ", like the rest",
            Self { unclear: Some(_), .. } => "unclear".to_owned(),
            _ => "within noise".to_owned(),
        }
    }
}

impl TimeVerdict {
    /// `None` if the sides share no timing. `chance_limit` gives how far history says that a timing may
    /// move by chance, as the logarithm of a ratio.
    pub fn new<'a>(
        sides: [&Timings; 2],
        chance_limit: impl Fn(&str) -> Option<f64>,
        counted: impl Fn(&str) -> Counted<'a>,
    ) -> Option<Self> {
        let shared = sides[BASE].by_name.iter().filter_map(|(name, &base)| {
            Some((name, [base, *sides[HEAD].by_name.get(name)?], counted(name)))
        });
        let shared: Vec<(&String, [Timing; 2], Counted)> = shared.collect();
        let changes = |is_wanted: fn(Counted) -> bool| -> Vec<f64> {
            let wanted = shared.iter().filter(|&&(_, _, counted)| is_wanted(counted));
            wanted.map(|&(_, timings, _)| change(timings)).collect()
        };
        let mut steady = changes(|counted| matches!(counted, Counted::Steady(_)));
        let has_counts = steady.len() >= FEWEST_FOR_A_SHIFT;
        if !has_counts {
            steady = changes(|counted| !matches!(counted, Counted::Moved(_)));
        }
        let (mut shift, mut scatter) = (0.0, 0.0);
        if steady.len() >= FEWEST_FOR_A_SHIFT {
            shift = median(steady.clone());
            let distances = steady.iter().map(|change| (change - shift).abs());
            scatter = DEVIATIONS * DEVIATION_IN_MEDIANS * median(distances.collect());
        }
        let is_scattered = scatter >= DISTURBED_SCATTER.ln();
        let is_disturbed = is_scattered || shift.abs() >= DISTURBED_SHIFT.ln();

        let row = |&(name, timings, counted): &(&String, [Timing; 2], Counted)| {
            let error = timings.map(|timing| timing.error.unwrap_or(0.0) / timing.mean);
            let least = chance_limit(name)
                .map_or(LEAST_RATIO.ln(), |limit| limit.max(LEAST_LEARNT_RATIO.ln()));
            let own_floor = least.max(DEVIATIONS * error[BASE].hypot(error[HEAD]));
            // Without counts, the scatter may come from real changes, so it must not raise the floor.
            let floor = if has_counts { own_floor.max(scatter) } else { own_floor };
            let change = change(timings);
            let (is_clear, stands_out) =
                (change.abs() >= floor, (change - shift) * change.signum() >= floor);
            let unclear = [(1.0, Effect::Worse), (-1.0, Effect::Better)]
                .into_iter()
                .find(|(sign, _)| f64::max(change * sign, (change - shift) * sign) >= own_floor)
                .filter(|_| is_disturbed && !(is_clear && stands_out));
            Time {
                name: name.clone(),
                benchmark: match counted {
                    Counted::No => None,
                    Counted::Steady(name) | Counted::Moved(name) => Some(name.to_owned()),
                },
                values: timings.map(|timing| timing.mean),
                is_significant: is_clear && stands_out,
                is_like_the_rest: is_clear && !stands_out && shift.abs() >= LEAST_RATIO.ln(),
                unclear: unclear.map(|(_, effect)| effect),
            }
        };
        let one_sided = [BASE, HEAD].map(|side| {
            let names = sides[side].by_name.keys();
            names.filter(|&name| !sides[1 - side].by_name.contains_key(name)).cloned().collect()
        });
        (!shared.is_empty()).then(|| Self {
            rows: shared.iter().map(row).collect(),
            shift: shift.exp(),
            is_shift_at_same_counts: has_counts,
            is_scattered,
            one_sided,
        })
    }

    pub fn geometric_mean(&self) -> f64 {
        geometric_mean(self.rows.iter()).unwrap_or(1.0)
    }

    pub fn of(&self, benchmark: &str) -> impl Iterator<Item = &Time> {
        self.rows.iter().filter(move |row| row.benchmark.as_deref() == Some(benchmark))
    }

    /// A benchmark's time, head over base: as measured, and against the rest of the suite.
    pub fn ratios(&self, benchmark: &str) -> Option<[f64; 2]> {
        geometric_mean(self.of(benchmark)).map(|ratio| [ratio, ratio / self.shift])
    }

    /// Whether the suite as a whole got slower or faster.
    pub fn has_shifted(&self) -> bool {
        self.shift.ln().abs() >= LEAST_RATIO.ln()
    }
}

/// Sorts timings: the significant ones first, and then by the size of the change, largest first.
pub fn by_change<'a>(times: impl Iterator<Item = &'a Time>) -> Vec<&'a Time> {
    let mut times: Vec<&Time> = times.collect();
    let size = |time: &Time| time.ratio().ln().abs();
    times.arrange_by(|a, b| {
        b.is_significant.cmp(&a.is_significant).then(size(b).total_cmp(&size(a)))
    });
    times
}

fn change([base, head]: [Timing; 2]) -> f64 {
    (head.mean / base.mean).ln()
}

fn geometric_mean<'a>(rows: impl Iterator<Item = &'a Time>) -> Option<f64> {
    let (sum, count) =
        rows.fold((0.0, 0.0), |(sum, count), row| (sum + row.ratio().ln(), count + 1.0));
    (count > 0.0).then(|| f64::exp(sum / count))
}

/// `values` must not be empty.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}
