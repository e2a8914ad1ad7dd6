//! What reports say about timings.

use super::facts::Report;
use super::table::Section;
use crate::document::{
    Block, Cell, Column, Figure, Item, Mark, Precision, Table, counted, pace_text, ratio_text,
};
use crate::judge::{Time, TimeVerdict, Verdict, by_change};
use crate::model::{BASE, Effect, HEAD, Text, text};

const MOST_NAMED: usize = 6;
/// A geometric mean within this of 1 is called unchanged.
const SAME_MEAN: f64 = 0.005;

/// One benchmark's time, which may consist of several timings.
pub fn of_benchmark(timings: &TimeVerdict, benchmark: &str) -> Cell {
    let times = by_change(timings.of(benchmark));
    let part = |time: &&Time| text!(Text::code(&time.name), " ", pace_text(time.ratio()));
    match times.as_slice() {
        [] => Cell::Missing,
        [largest, rest @ ..] if !largest.is_significant || rest.is_empty() => {
            Cell::Text(largest.pace().into())
        }
        _ => Cell::Text(Text::list(
            times.iter().filter(|time| time.is_significant).take(2).map(part),
        )),
    }
}

pub fn mean(timings: &TimeVerdict) -> String {
    let mean = timings.geometric_mean();
    let pace = if mean.ln().abs() < SAME_MEAN { "unchanged".to_owned() } else { pace_text(mean) };
    match timings.rows.len() {
        1 => format!("The only timing is {pace}."),
        count => format!("The geometric mean of {} is {pace}.", counted(count, "timing")),
    }
}

/// The verdict of a comparison that has no counts.
pub fn headline(timings: &TimeVerdict) -> Text {
    let count = |effect| timings.rows.iter().filter(|time| time.effect() == Some(effect)).count();
    let result = match [Effect::Worse, Effect::Better].map(count) {
        [0, 0] if timings.has_shifted() || timings.is_scattered => {
            "No timing stands out from the others.".to_owned()
        }
        [0, 0] => "No timing changed beyond the noise.".to_owned(),
        [slower, faster] => format!(
            "Of {}, {slower} got slower and {faster} faster.",
            counted(timings.rows.len(), "timing")
        ),
    };
    text!(Text::strong(result), " There are no counts to say why.")
}

/// The summary's part on time, which says where the timings agree with the counts and where they do not.
pub fn summary(report: &Report) -> Vec<Block> {
    let [base, head] = [BASE, HEAD].map(|side| report.comparison.run(side).timings.as_ref());
    let Some(timings) = &report.verdict.timings else {
        let why = match (base, head) {
            (Some(_), None) => "Only the base has timings.",
            (None, Some(_)) => "Only the head has timings.",
            (Some(_), Some(_)) if report.comparison.is_pair() => "The sides share no timing.",
            _ => return Vec::new(),
        };
        return vec![Block::Paragraph(text!(Text::strong("Time."), " ", why))];
    };
    let mut lead = text!(Text::strong("Time."), " ", mean(timings));
    if let [Some(base), Some(head)] = [base, head].map(|timings| timings?.machine.as_ref())
        && base != head
    {
        lead.push(text!(
            " The base was timed on ",
            Text::code(base),
            " and the head on ",
            Text::code(head),
            "."
        ));
    }
    if timings.is_scattered {
        lead.push(format!(" The timings scatter widely around a median of {}, so only those that stand out from that are named.", ratio_text(timings.shift)));
    } else if timings.has_shifted() {
        lead.push(match timings.is_shift_at_same_counts {
            true => format!(" Where the counts are the same, everything is about {} alike. That points to the machine or the C build, and is no verdict on any benchmark.", pace_text(timings.shift)),
            false => format!(" Everything is about {} alike, and only timings that stand out from that are named.", pace_text(timings.shift)),
        });
    }
    let items =
        remarks(&report.verdict, timings).into_iter().map(|text| Item { mark: Mark::Plain, text });
    vec![Block::Paragraph(lead), Block::List(items.collect())]
}

fn remarks(verdict: &Verdict, timings: &TimeVerdict) -> Vec<Text> {
    let [mut together, mut apart, mut counts_only, mut with_the_rest, mut unclear] =
        [const { Vec::new() }; 5];
    for benchmark in verdict.moved() {
        let Some(largest) = by_change(timings.of(&benchmark.name)).first().copied() else {
            continue;
        };
        let list = match largest.effect() {
            None if largest.is_like_the_rest => &mut with_the_rest,
            None if largest.unclear.is_some() => &mut unclear,
            None => &mut counts_only,
            Some(_) if benchmark.effect.is_some_and(|counts| largest.follows(counts)) => {
                &mut together
            }
            Some(_) => &mut apart,
        };
        list.push(benchmark.name.as_str());
    }
    let of_benchmarks = [
        ("Counts and time moved together in ", together),
        ("Counts moved one way and time the other in ", apart),
        ("Counts moved and time did not in ", counts_only),
        ("Counts moved, and time only as all timings did, in ", with_the_rest),
        ("Counts moved, and it is unclear whether time did, in ", unclear),
    ];
    let of_benchmarks = of_benchmarks.into_iter().filter(|(_, names)| !names.is_empty());
    let mut remarks: Vec<Text> = of_benchmarks
        .map(|(lead, names)| text!(lead, Text::names(&names, MOST_NAMED), "."))
        .collect();

    let counts_of = |time: &Time| verdict.benchmark(time.benchmark.as_deref()?)?.effect;
    let of_timings = [
        (
            "Time moved with the same counts, so the cause is in C or in the machine: ",
            Some(Effect::Neutral),
        ),
        (
            if verdict.benchmarks.is_empty() {
                "Time moved: "
            } else {
                "Time moved, with no counts to judge by: "
            },
            None,
        ),
    ];
    for (lead, counts) in of_timings {
        let times = by_change(
            timings.rows.iter().filter(|time| time.is_significant && counts_of(time) == counts),
        );
        let named = times
            .iter()
            .take(MOST_NAMED)
            .map(|time| text!(Text::code(&time.name), " ", pace_text(time.ratio())));
        let more =
            (times.len() > MOST_NAMED).then(|| text!(format!("{} more", times.len() - MOST_NAMED)));
        remarks
            .extend((!times.is_empty()).then(|| text!(lead, Text::list(named.chain(more)), ".")));
    }
    for (side, names) in
        ["base", "head"].into_iter().zip(&timings.one_sided).filter(|(_, names)| !names.is_empty())
    {
        remarks.push(text!(
            "Only the ",
            side,
            " has a timing for ",
            Text::names(names, MOST_NAMED),
            "."
        ));
    }
    remarks
}

/// The `most` timings that changed most, and any others that are significant.
pub fn section(report: &Report, most: usize) -> Option<Section> {
    let duration = |seconds: f64| Cell::Value(Figure::seconds(seconds), Precision::Rounded);
    let (summary, rows, most): (String, Vec<Vec<Cell>>, usize) = if report.comparison.is_pair() {
        let timings = report.verdict.timings.as_ref()?;
        let row = |time: &Time| {
            let [base, head] = time.values.map(duration);
            let change = Cell::Delta(
                Figure::seconds(time.values[HEAD] - time.values[BASE]),
                Precision::Rounded,
            );
            vec![
                Cell::Text(Text::code(&time.name)),
                base,
                head,
                change,
                Cell::Ratio(time.ratio(), time.effect()),
            ]
        };
        let changed = timings.rows.iter().filter(|time| time.is_significant).count();
        let summary = format!(
            "{changed} of {} moved beyond the noise",
            counted(timings.rows.len(), "timing")
        );
        (summary, by_change(timings.rows.iter()).into_iter().map(row).collect(), most.max(changed))
    } else {
        let timings = &report.comparison.run(HEAD).timings.as_ref()?.by_name;
        let rows = timings
            .iter()
            .map(|(name, timing)| vec![Cell::Text(Text::code(name)), duration(timing.mean)]);
        (counted(timings.len(), "timing"), rows.collect(), most)
    };
    let columns =
        [Column::left("Timing")].into_iter().chain(report.tables().value_columns("Time")).collect();
    let mut table = Table { columns, rows, ..Table::default() };
    table.truncate(most);
    Some(Section {
        title: "Timings".into(),
        summary: summary.into(),
        blocks: vec![Block::Table(table)],
    })
}
