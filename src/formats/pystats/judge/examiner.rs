//! Reads one benchmark's measures, and gives each its floor. `docs/findings.md` has the evidence.

use super::detail::Detail;
use super::gauges::{self, GENERATIONS, SUMS, Sum};
use crate::compare::Member;
use crate::formats::pystats::align::Aligned;
use crate::formats::pystats::align::tier2::Tier2;
use crate::judge::{
    Anchor, Anchors, Doubt, Evidence, Floor, Gauge, Meter, Nature, Pattern, Reading, SideValues,
    Subject, relative_change,
};
use crate::model::{BASE, HEAD, Text, text};

/// A change must be this share of the benchmark's instructions, since small counts swing.
const LEAST_SHARE: f64 = 0.001;
/// A change must also be this many events in all, and this many in each process.
const LEAST_EVENTS: f64 = 1000.0;
const LEAST_EVENTS_A_PROCESS: f64 = 200.0;
/// One tier-1 instruction becomes about this many uops.
const UOPS_AN_INSTRUCTION: std::ops::RangeInclusive<f64> = 1.0..=4.0;
/// An instruction runs unspecialized about this often for each attempt to specialize it.
pub const WARM_UP_AN_ATTEMPT: f64 = 3.0;
/// If no measure moves by this fraction, the pair counts are not examined.
const UNMOVED: f64 = 0.002;
/// A change in method-cache misses is real from this share of the instructions. Two names that
/// share a slot by chance can cause up to a quarter as many misses.
const SURE_CACHE_MISSES: f64 = 0.02;

pub struct Examiner<'a> {
    aligned: &'a Aligned<'a>,
    subject: Subject,
    meter: Meter<SUMS>,
    detail: Detail<'a>,
    /// The doubts that hold for every benchmark.
    doubts: Vec<Doubt>,
}

/// One benchmark's sums.
struct Sums([[SideValues; 2]; SUMS]);

impl Sums {
    fn values(&self, sum: Sum) -> [f64; 2] {
        self.0[sum as usize].map(|side| side.value)
    }

    fn change(&self, sum: Sum) -> f64 {
        self.values(sum)[HEAD] - self.values(sum)[BASE]
    }
}

impl<'a> Examiner<'a> {
    pub fn new(aligned: &'a Aligned<'a>, subject: Subject) -> Self {
        let doubts = [
            (
                aligned.has_numbered_opcodes(),
                "Opcodes have no names, so a lost specialization would not show. Pass `--base-source` and `--head-source`.",
            ),
            (
                !aligned.both_or_neither_ran_tier2(),
                "Tier 2 ran on one side only, so instructions and the slow path cannot be judged. Build and run both sides alike.",
            ),
        ];
        Self {
            aligned,
            subject,
            meter: Meter::new(&aligned.pair, subject, |key| gauges::terms_of(aligned, key)),
            detail: Detail::new(aligned),
            doubts: doubts
                .iter()
                .filter(|doubt| doubt.0)
                .map(|doubt| Doubt::for_regression(Text::marked(doubt.1)))
                .collect(),
        }
    }

    pub fn examine(&self, member: &Member) -> Evidence {
        let mut sums = Sums(self.meter.read(member));
        // The slow path of 3.11 has each miss twice.
        for side in [BASE, HEAD].into_iter().filter(|&side| self.aligned.is_3_11(side)) {
            let slow = sums.values(Sum::SlowPath)[side];
            let once = (slow - sums.values(Sum::Misses)[side]) / slow.max(1.0);
            sums.0[Sum::SlowPath as usize][side] =
                sums.0[Sum::SlowPath as usize][side].scaled(once);
        }
        let processes = self.meter.processes(member);
        let least =
            (LEAST_EVENTS / processes[BASE].min(processes[HEAD])).max(LEAST_EVENTS_A_PROCESS);
        let mut readings = self.readings(&sums, least);

        let mut doubts = self.doubts.clone();
        for wrapped in
            readings.extract_if(.., |reading| reading.values().iter().any(|value| value.is_nan()))
        {
            let text = text!(
                "A counter wrapped below zero, so ",
                wrapped.gauge.label,
                " cannot be judged. Run that benchmark again."
            );
            doubts.push(Doubt::for_regression(text));
        }
        if readings.is_empty() && doubts.is_empty() {
            let text = "The sides share no counts of instructions, calls or objects to judge by. Compare whole dumps, or gate on a counter by its key.";
            doubts.push(Doubt::for_regression(text.into()));
        }
        let warm_up = sums
            .values(Sum::Attempts)
            .map(|attempts| LEAST_EVENTS + WARM_UP_AN_ATTEMPT * attempts.max(0.0));
        let has_moved = |reading: &Reading| {
            reading.gauge.nature != Nature::Jumpy && relative_change(reading.values()) >= UNMOVED
        };
        let (pattern, runs_other_code) = match self.subject {
            Subject::Program if self.detail.is_recorded() && readings.iter().any(has_moved) => {
                self.detail.compare(member, warm_up, sums.values(Sum::Calls))
            }
            Subject::Program => (self.detail.is_recorded().then_some(Pattern::UNCHANGED), false),
            Subject::Sums => (None, false),
        };
        // 3.11 always counts the interpreter's start-up, which later versions can leave out.
        let counts_start_up = self.aligned.is_3_11(BASE) != self.aligned.is_3_11(HEAD);
        Evidence {
            readings,
            pattern,
            runs_other_code: runs_other_code && !counts_start_up,
            may_be_other_program: counts_start_up,
            warm_up,
            anchors: self.anchors(&sums),
            doubts,
        }
    }

    fn readings(&self, sums: &Sums, least: f64) -> Vec<Reading> {
        let ran_tier2 = self.aligned.tier2.map(|tier2| tier2 != Tier2::Off);
        let is_alike = self.aligned.both_or_neither_ran_tier2();
        let in_tier2 = ran_tier2 == [true; 2];
        let counts_alike = is_alike && !self.aligned.changes.splits_or_fuses_instructions();
        // Work that only moves between the tiers changes the instruction total and the trace exits,
        // so neither is judged then.
        let changed_tier = in_tier2
            && UOPS_AN_INSTRUCTION.contains(&(-sums.change(Sum::Uops) / sums.change(Sum::Tier1)));

        let work = sums.values(Sum::Instructions).into_iter().fold(0.0, f64::max);
        let absolute = (LEAST_SHARE * work).max(least);
        let times = |ratio: f64| Floor { relative: 1.0 - 1.0 / ratio, absolute };
        // Under tier 2 a few benchmarks jump between reruns, so the sum of a suite needs a higher floor.
        let usual = times(if in_tier2 && self.subject == Subject::Sums { 1.1 } else { 1.05 });
        let at_least =
            |floor: Floor, events: f64| Floor { absolute: floor.absolute.max(events), ..floor };
        // Each method-cache miss takes a reference, and those misses vary with memory addresses.
        let increfs = at_least(usual, 2.0 * sums.change(Sum::CacheMisses).abs());

        let of = |gauge: &'static Gauge, sum: Sum, floor: Option<Floor>| {
            let reading =
                Reading { gauge, sides: sums.0[sum as usize], floor, floor_if_widespread: None };
            self.meter.is_measured(sum as usize).then_some(reading)
        };
        let jumpy = |gauge, sum, floor: Floor, sure: f64| {
            Some(Reading {
                floor_if_widespread: Some(floor),
                ..of(gauge, sum, Some(at_least(floor, sure)))?
            })
        };
        let readings = [
            of(
                &gauges::INSTRUCTIONS,
                Sum::Instructions,
                (counts_alike && !changed_tier).then_some(usual),
            ),
            of(&gauges::CALLS, Sum::Calls, Some(usual)),
            of(&gauges::SLOW_PATH, Sum::SlowPath, is_alike.then_some(usual)),
            of(&gauges::ALLOCATOR, Sum::Allocator, Some(usual)),
            of(&gauges::INCREFS, Sum::Increfs, is_alike.then_some(increfs)),
            jumpy(&gauges::GC_VISITS, Sum::Visits, times(1.25), one_collection_each(sums)),
            jumpy(&gauges::CACHE_MISSES, Sum::CacheMisses, times(10.0), SURE_CACHE_MISSES * work),
            of(&gauges::TIER_1, Sum::Tier1, Some(times(if counts_alike { 1.1 } else { 1.25 })))
                .filter(|_| in_tier2),
            of(&gauges::EXITS, Sum::Exits, (counts_alike && !changed_tier).then_some(times(1.1)))
                .filter(|_| in_tier2),
        ];
        readings.into_iter().flatten().collect()
    }

    fn anchors(&self, sums: &Sums) -> Anchors {
        let anchor = |name, sum: Sum, relative| {
            let (values, floor) = (sums.values(sum), Floor { relative, absolute: LEAST_EVENTS });
            let is_known =
                self.meter.is_measured(sum as usize) && !values.iter().any(|value| value.is_nan());
            is_known.then_some(Anchor { name, values, floor })
        };
        // Versions allocate differently on the same work.
        let same_instruction_set = !self.aligned.changes.splits_or_fuses_instructions();
        let allocations =
            anchor("allocations", Sum::Allocations, 0.03).filter(|_| same_instruction_set);
        let work = anchor("instructions", Sum::Instructions, 0.01)
            .filter(|_| same_instruction_set && self.aligned.tier2 == [Tier2::Off; 2]);
        // A total gathers the noise of all its parts.
        let work = work.map(|total| Anchor {
            floor: Floor { absolute: 10.0 * LEAST_EVENTS, ..total.floor },
            ..total
        });
        let in_step = [work, anchor("increfs", Sum::Increfs, 0.01), allocations];
        Anchors {
            steady: anchor("Python calls", Sum::Calls, 0.03)
                .into_iter()
                .chain(allocations)
                .collect(),
            in_step: in_step.into_iter().flatten().filter(|_| work.is_some()).collect(),
        }
    }
}

/// The GC visits that can come or go by chance, as one collection of each generation moves in or
/// out of a run.
fn one_collection_each(sums: &Sums) -> f64 {
    let visits_per_collection = |[visits, collections]: [Sum; 2]| {
        let each =
            |side: usize| sums.values(visits)[side] / sums.values(collections)[side].max(1.0);
        each(BASE).max(each(HEAD))
    };
    // The margin keeps a generation's only collection from ever clearing the floor.
    GENERATIONS.into_iter().map(visits_per_collection).sum::<f64>() * 1.5
}
