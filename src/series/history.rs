//! Everything that is found in a series.

use anyhow::{Result, ensure};

use super::creep::{Creep, creeps};
use super::faint::add_faint_steps;
use super::gates::gates;
use super::learn::learn;
use super::links::{Link, Purpose, links};
use super::order::{LeftOut, Sequence, date_of, name_of};
use super::review::Review;
use super::steps::{Step, steps};
use super::track::{Track, tracks};
use super::unstable::Unstable;
use crate::compare::shared;
use crate::judge::{self, BenchmarkVerdict, GateOutcome, Habits, Premises, Workload};
use crate::library::Library;
use crate::model::{BASE, Count, HEAD, Run, Text, grouped};
use crate::pipeline::{Request, align};
use crate::report::{Total, Words};

/// A history of at most this many runs gets a table with a column for each.
const MOST_COLUMNS: usize = 6;

pub struct History {
    /// Oldest first.
    pub runs: Vec<Run>,
    pub left_out: Vec<LeftOut>,
    pub is_by_date: bool,
    pub words: Words,
    pub tracks: Vec<Track>,
    /// Oldest first.
    pub steps: Vec<Step>,
    pub creeps: Vec<Creep>,
    pub unstable: Vec<Unstable>,
    /// One for each run, or none if there are more than `MOST_COLUMNS` runs.
    pub columns: Vec<Column>,
    /// The rules, applied to the newest run.
    pub gates: GateOutcome,
}

/// Benchmarks that could not be judged between two runs, or not in every measure.
pub struct Unjudged<'a> {
    pub runs: [usize; 2],
    pub benchmarks: Vec<&'a str>,
    /// `None` if the reason is that their work may differ.
    pub reason: Option<&'a Text>,
}

/// What a table of runs needs besides the tracks.
pub struct Column {
    pub totals: Vec<Total>,
    /// The run against itself, where no other version limits what a measure counts.
    pub benchmarks: Vec<BenchmarkVerdict>,
    /// The geometric mean of the run's timings over those of the run before.
    pub time_ratio: Option<f64>,
}

/// Learns each benchmark's noise from the earlier runs, with the base as the last of them.
pub fn habits_before(library: &Library, sequence: Sequence, sides: [&Run; 2]) -> Result<Habits> {
    let mut runs = sequence.runs;
    ensure!(!runs.is_empty(), "--history names no run with counts");
    // The sides are left out of the history. The head would make the change being judged look like noise,
    // and a second copy of the base would look like a run with no noise at all.
    runs.retain(|run| !sides.iter().any(|side| is_same_run(run, side)));
    if let Some(head) = date_of(sides[HEAD]).filter(|_| sequence.is_by_date) {
        runs.retain(|run| date_of(run) <= Some(head));
    }
    runs.push(sides[BASE].clone());
    let links = links(library, &runs, Premises::default(), Purpose::Noise)?;
    Ok(learn(&runs, &links, &tracks(&links, &Habits::default())))
}

fn is_same_run(a: &Run, b: &Run) -> bool {
    let size = |run: &Run| run.counters().map(|(_, count)| count).sum::<Count>();
    name_of(a) == name_of(b) && size(a) == size(b)
}

impl History {
    pub fn new(library: &Library, sequence: Sequence, request: Request) -> Result<Self> {
        let Sequence { runs, left_out, is_by_date } = sequence.narrowed(request.benchmarks)?;
        let reason = |run: &LeftOut| format!("; left out `{}`: {}", run.name, run.reason);
        let reasons: String = left_out.iter().take(3).map(reason).collect();
        ensure!(runs.len() > 1, "a history needs at least two runs with counts{reasons}");

        let links = links(library, &runs, request.premises, Purpose::Steps)?;
        let habits = learn(&runs, &links, &tracks(&links, &Habits::default()));
        let tracks = tracks(&links, &habits);
        let premises = Premises { habits: Some(&habits), ..request.premises };
        let review = Review { library, runs: &runs, links: &links, premises };
        let mut steps = add_faint_steps(&review, steps(&tracks, review.newest()))?;
        review.explain(&mut steps)?;
        let words = align(library, &[&runs[0]])?.words();
        Ok(Self {
            creeps: creeps(&tracks, &habits, &steps),
            unstable: tracks.iter().filter_map(|track| Unstable::of(track, &habits)).collect(),
            columns: columns(library, &runs, &links)?,
            gates: gates(&review, request, &steps, &left_out)?,
            words,
            runs,
            left_out,
            is_by_date,
            tracks,
            steps,
        })
    }

    /// Oldest first. Work that may differ is left out for a benchmark that is listed as unstable.
    pub fn unjudged(&self) -> Vec<Unjudged<'_>> {
        let mut unjudged = Vec::new();
        for track in &self.tracks {
            let is_unstable = self.unstable.iter().any(|unstable| unstable.benchmark == track.name);
            for (runs, hop) in track.runs.windows(2).zip(&track.hops) {
                let is_open = hop.verdict.workload.may_differ()
                    || matches!(hop.verdict.workload, Workload::Unstable | Workload::Erratic);
                let doubts = hop.verdict.doubts.iter().map(|doubt| Some(&doubt.text));
                for reason in doubts.chain((is_open && !is_unstable).then_some(None)) {
                    unjudged.push((([runs[BASE], runs[HEAD]], reason), track.name.as_str()));
                }
            }
        }
        grouped(unjudged)
            .into_iter()
            .map(|((runs, reason), benchmarks)| Unjudged { runs, benchmarks, reason })
            .collect()
    }
}

fn columns(library: &Library, runs: &[Run], links: &[Link]) -> Result<Vec<Column>> {
    let is_in_all =
        |name: &str| runs.iter().all(|run| run.is_sums() || run.names().contains(&name));
    let column = |(at, run): (usize, &Run)| {
        let study = align(library, &[run])?;
        let mut slice = shared(study.pair());
        slice.retain(|member| is_in_all(member.name));
        let timings = links
            .iter()
            .filter(|link| link.runs[HEAD] == at)
            .find_map(|link| link.timings.as_ref());
        let (cases, _) =
            judge::gather_cases(align(library, &[run, run])?.as_ref(), Premises::default());
        Ok(Column {
            benchmarks: judge::judge(&cases, &Habits::default()),
            totals: study.totals(&study.join(slice)),
            time_ratio: timings.map(|timings| timings.geometric_mean()),
        })
    };
    runs.iter().enumerate().filter(|_| runs.len() <= MOST_COLUMNS).map(column).collect()
}
