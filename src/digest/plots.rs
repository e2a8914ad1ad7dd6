//! A chart for each benchmark that moved.

use super::wording;
use crate::document::{Curve, Plot, PlotMark};
use crate::judge::Gauge;
use crate::model::{Arrange, HEAD, Map, Text, text};
use crate::series::{History, Shift, Track};

const MOST_CURVES: usize = 3;

/// One benchmark's shifts, each with its position among those of its step or creep, and the marks on its chart.
type Moves<'a> = (Vec<(usize, &'a Shift)>, Vec<PlotMark>);

/// The charts of the benchmarks that moved, those with a regression first.
pub fn plots(history: &History) -> Vec<Plot> {
    let position = |run: usize| run as f64 / (history.runs.len() - 1) as f64;
    let mut moved: Map<&str, Moves> = Map::default();
    for step in history.steps.iter().filter(|step| !step.is_minor) {
        for change in step.moves.iter().filter(|change| !change.shifts.is_empty()) {
            let time = change.time.as_ref().map(|time| text!("; time ", time.pace()));
            let fate = wording::fate(history, change.undone_by, step.is_unconfirmed)
                .map(|fate| text!("; ", fate));
            let text = text!(
                wording::between(history, step.runs),
                ": ",
                wording::shifts(&change.shifts),
                time.unwrap_or_default(),
                fate.unwrap_or_default(),
                "."
            );
            let (shifts, marks) = moved.entry(&change.benchmark).or_default();
            shifts.extend(change.shifts.iter().enumerate());
            marks.push(PlotMark { position: position(step.runs[HEAD]), effect: step.effect, text });
        }
    }
    for creep in &history.creeps {
        let (shifts, marks) = moved.entry(&creep.benchmark).or_default();
        shifts.extend(creep.shifts.iter().enumerate());
        let text = wording::creep(history, creep);
        marks.push(PlotMark { position: position(creep.runs[HEAD]), effect: creep.effect, text });
    }
    let mut moved = Vec::from_iter(moved);
    moved.arrange_by_key(|(_, (_, marks))| marks.iter().map(|mark| mark.effect).min());

    let end = |at: usize| {
        let run = &history.runs[at];
        wording::day(run).map_or_else(|| Text::code(&run.about.label), |day| day.to_owned().into())
    };
    let plot = |(name, (mut shifts, marks)): (&str, Moves)| {
        let track: &Track = history.tracks.iter().find(|track| track.name == name)?;
        // Each step's first gauge comes before any step's second.
        shifts.arrange_by_key(|&(rank, _)| rank);
        let gauges: Map<&str, &Gauge> =
            shifts.iter().map(|(_, shift)| (shift.gauge.name, shift.gauge)).collect();
        let lines = gauges
            .values()
            .filter_map(|gauge| track.line(gauge))
            .filter(|line| line.levels[0] > 0.0);
        let curves = lines.take(MOST_CURVES).map(|line| {
            let point = |(&run, level): (&usize, &f64)| [position(run), level / line.levels[0]];
            Curve {
                label: line.gauge.label,
                points: track.runs.iter().zip(&line.levels).map(point).collect(),
            }
        });
        Some(Plot {
            title: Text::code(name),
            ends: [0, history.runs.len() - 1].map(end),
            curves: curves.collect(),
            marks,
        })
    };
    moved.into_iter().filter_map(plot).collect()
}
