//! For a few runs, such as releases: one table with a column for each.

use crate::document::{
    Block, Cell, Column, Figure, Precision, Table, change_text, counted, pace_text,
};
use crate::judge::{Gauge, Nature};
use crate::model::{BASE, HEAD, Text};
use crate::series::{History, Hop, Track};

pub fn table(history: &History) -> Vec<Block> {
    let in_every_run: Vec<&Track> =
        history.tracks.iter().filter(|track| track.runs.len() == history.runs.len()).collect();
    let Some(first) = in_every_run.first().filter(|_| !history.columns.is_empty()) else {
        return Vec::new();
    };
    let row = |label: Text, cells: Vec<Cell>| {
        [Cell::Text(label.capitalized())].into_iter().chain(cells).collect()
    };
    let gauges =
        first.lines.iter().map(|line| line.gauge).filter(|gauge| gauge.nature != Nature::Jumpy);
    let mut rows: Vec<Vec<Cell>> =
        gauges.map(|gauge| row(gauge.label.into(), sums(history, &in_every_run, gauge))).collect();

    // Of the totals, only shares are shown, since they do not depend on loop counts.
    let totals = history.columns[0].totals.iter();
    for total in totals.filter(|total| matches!(total.values, [Some(Figure::Fraction(_)), _])) {
        let cells = history.columns.iter().map(|column| {
            let same = column.totals.iter().find(|other| other.label == total.label);
            same.and_then(|same| same.values[0])
                .map_or(Cell::Missing, |share| Cell::Value(share, Precision::Rounded))
        });
        rows.push(row(total.label.into(), cells.collect()));
    }
    if history.columns.iter().any(|column| column.time_ratio.is_some()) {
        let pace = |ratio: Option<f64>| {
            ratio.map_or(Cell::Empty, |ratio| Cell::Text(pace_text(ratio).into()))
        };
        rows.push(row(
            "time".into(),
            history.columns.iter().map(|column| pace(column.time_ratio)).collect(),
        ));
    }
    let titles = history.runs.iter().map(|run| Column::right(run.about.label.clone()));
    let columns = [Column::left("Measure")].into_iter().chain(titles).collect();
    let legend = format!(
        "Counts are sums over the {} that every run has, per process, scaled to the loops of the column before. Each change is from that column, and is left out where the work may differ. Between versions it covers only what both count alike, so it can differ from the change of the counts. Shares are those of each run with its own loops.",
        counted(in_every_run.len(), "benchmark")
    );
    vec![Block::Table(Table { columns, rows, ..Table::default() }), Block::Paragraph(legend.into())]
}

fn sums(history: &History, tracks: &[&Track], gauge: &Gauge) -> Vec<Cell> {
    let scaled: Vec<_> = tracks.iter().map(|track| (track, scales(track, gauge))).collect();
    let count = |at: usize| -> f64 {
        let of_track = |(track, scales): &(&&Track, Vec<f64>)| {
            let own = history.columns[at].benchmarks.iter().find(|own| own.name == track.name)?;
            let measure = own.measures.iter().find(|measure| measure.gauge.name == gauge.name)?;
            Some(measure.values[BASE] * scales[at])
        };
        scaled.iter().filter_map(of_track).sum()
    };
    let change = |before: usize| {
        [BASE, HEAD].map(|side| -> f64 {
            let of_track = |(track, scales): &(&&Track, Vec<f64>)| {
                let hop = &track.hops[before];
                let side = if hop.is_comparable() { side } else { BASE };
                Some(hop.measure(gauge)?.values[side] * scales[before])
            };
            scaled.iter().filter_map(of_track).sum()
        })
    };
    let is_measured = |at: usize| {
        let mut hops = tracks[0].hops.iter().take(at + 1).skip(at.saturating_sub(1));
        hops.any(|hop| hop.measure(gauge).is_some())
    };
    let can_compare = |&before: &usize| {
        tracks[0].hops[before].measure(gauge).is_some()
            && !tracks.iter().any(|track| is_break(&track.hops[before], gauge))
    };
    let cell = |at: usize| {
        let count = Figure::count(count(at).round() as i128).rounded();
        match at.checked_sub(1).filter(can_compare) {
            _ if !is_measured(at) => Cell::Missing,
            Some(before) => Cell::Text(format!("{count} ({})", change_text(change(before))).into()),
            None => Cell::Text(count.into()),
        }
    };
    (0..tracks[0].runs.len()).map(cell).collect()
}

/// Whether the gauge's change over a hop may come from something else than the code.
fn is_break(hop: &Hop, gauge: &Gauge) -> bool {
    let is_unjudged = hop.measure(gauge).is_some_and(|measure| measure.effect.is_none());
    hop.verdict.workload.may_differ() || (is_unjudged && !hop.verdict.doubts.is_empty())
}

/// What each run's count is multiplied by, to undo changes of the loops. After a break it is 1 again.
fn scales(track: &Track, gauge: &Gauge) -> Vec<f64> {
    let mut scales = vec![1.0];
    for (at, hop) in track.hops.iter().enumerate() {
        scales.push(match hop.measure(gauge).map(|measure| measure.values) {
            _ if is_break(hop, gauge) => 1.0,
            // Only the loops changed, but not all by one factor.
            Some([base, head]) if !hop.is_comparable() && base * head > 0.0 => {
                scales[at] * base / head
            }
            _ => scales[at] / hop.verdict.workload.loops().unwrap_or(1.0),
        });
    }
    scales
}
