//! The full view: the summary, then every table.

use super::facts::Report;
use super::table::{Order, Section, key_label};
use super::{benchmarks, findings, summary, times};
use crate::compare::{Basis, Row};
use crate::document::{Block, counted};
use crate::model::{BASE, HEAD, distinct, text};

pub(super) fn full(report: &Report) -> Vec<Block> {
    if !report.filters.is_empty() {
        return summary::summary(report);
    }
    let (of_format, mut blocks) =
        rayon::join(|| report.study.sections(report.tables()), || summary::summary(report));
    let sections =
        [benchmarks::section(report), times::section(report, usize::MAX), smaller_changes(report)]
            .into_iter()
            .flatten()
            .chain(of_format)
            .chain(possible_renames(report))
            .chain([inputs(report)]);
    for Section { title, summary, blocks: inside } in
        sections.filter(|section| !section.blocks.is_empty())
    {
        blocks.extend([Block::Heading(2, title), Block::Fold { summary, blocks: inside }]);
    }
    blocks
}

fn smaller_changes(report: &Report) -> Option<Section> {
    let findings = report.shown(&report.verdict.findings.smaller);
    (!findings.is_empty()).then(|| Section {
        title: "Smaller changes".into(),
        summary: text!(counted(findings.len(), "more change"), " beyond the noise"),
        blocks: vec![findings::claims(&findings)],
    })
}

fn possible_renames(report: &Report) -> Option<Section> {
    let pairs = if report.comparison.is_pair() { report.possible_renames() } else { Vec::new() };
    let rows: Vec<Row> = pairs
        .iter()
        .map(|&[old, new]| {
            let mut row = Row::derived(new.key.as_str(), [old.counts()[BASE], new.counts()[HEAD]]);
            row.annotate(Basis::Raw, text!("the base's count is that of ", key_label(old)));
            row
        })
        .collect();
    (!rows.is_empty()).then(|| Section {
        title: "Possible renames".into(),
        summary: text!(
            counted(rows.len(), "pair"),
            " of one-sided counters with similar names and sizes, kept apart everywhere else"
        ),
        blocks: report.tables().of("Counter", Order::Listed).build(&rows, key_label),
    })
}

/// The number of input files: in all, and for each benchmark if the runs have benchmarks.
fn inputs(report: &Report) -> Section {
    let comparison = &report.comparison;
    let names = distinct(comparison.runs().iter().flat_map(|run| run.names()));
    let files = |side, name| {
        let run = Some(comparison.run(side)).filter(|run| !run.is_sums())?;
        run.benchmark(name)?.first().files.map(Into::into)
    };
    let mut rows = vec![Row::derived(
        "",
        [BASE, HEAD].map(|side| comparison.run(side).files().map(Into::into)),
    )];
    rows.extend(
        names.iter().map(|name| Row::derived(name, [files(BASE, name), files(HEAD, name)])),
    );
    let label =
        |row: &Row| if row.key.as_str().is_empty() { "All files".into() } else { key_label(row) };
    Section {
        title: "Input files".into(),
        summary: text!(if names.is_empty() {
            "The number of files".to_owned()
        } else {
            format!("The number of files in {}", counted(names.len(), "benchmark"))
        }),
        blocks: report.tables().of("Files", Order::Listed).build(&rows, label),
    }
}
