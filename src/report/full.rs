//! The full view: the summary, then every table.

use super::{Order, Report, Section, key_label, summary};
use crate::compare::Row;
use crate::document::{Block, counted};
use crate::model::{BASE, HEAD, Text, text};

const MOST_FILTERED: usize = 5000;

pub(super) fn full(report: &Report) -> Vec<Block> {
    let mut blocks = summary::opening(report);
    if !report.filters.is_empty() {
        blocks.extend(filtered_table(report));
        return blocks;
    }
    let sections = smaller_changes(report)
        .into_iter()
        .chain(report.study.sections(&report.tables()))
        .chain(possible_renames(report))
        .chain([inputs(report)]);
    for Section { title, summary, blocks: inside } in
        sections.filter(|section| !section.blocks.is_empty())
    {
        blocks.extend([Block::Heading(2, title), Block::Fold { summary, blocks: inside }]);
    }
    blocks
}

pub(super) fn filtered_table(report: &Report) -> Vec<Block> {
    let patterns: Vec<&str> = report.filters.iter().map(|filter| filter.text.as_str()).collect();
    let rows = report.comparison().rows().filter(|row| report.is_shown(&row.key));
    let table = report
        .tables()
        .of("Counter", Order::ChangesFirst)
        .limit(MOST_FILTERED)
        .unit(|row| report.study.meaning(&row.key).unit);
    [Block::Heading(2, text!("Counters matching ", Text::names(&patterns, 10)))]
        .into_iter()
        .chain(table.build(rows, key_label))
        .collect()
}

fn smaller_changes(report: &Report) -> Option<Section> {
    let findings = &report.analysis.smaller_findings;
    (!findings.is_empty()).then(|| Section {
        title: "Smaller changes".into(),
        summary: text!(counted(findings.len(), "more change"), " beyond the noise"),
        blocks: vec![Block::List(summary::finding_items(findings))],
    })
}

fn possible_renames(report: &Report) -> Option<Section> {
    let comparison = report.comparison();
    let pairs = &report.analysis.possible_renames;
    let rows: Vec<Row> = pairs
        .iter()
        .map(|&[old, new]| {
            let [old, new] = [old, new].map(|id| comparison.row(id));
            let mut row = Row::derived(new.key.as_str(), [old.counts[BASE], new.counts[HEAD]]);
            row.annotate(
                crate::compare::Basis::Raw,
                text!("the base's count is that of ", key_label(old)),
            );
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

/// Files, by benchmark where there are any.
fn inputs(report: &Report) -> Section {
    let comparison = report.comparison();
    let runs = [BASE, HEAD].map(|side| comparison.run(side));
    let mut names = runs[BASE].benchmarks();
    names.extend(runs[HEAD].benchmarks());
    let files_of = |name: &str| {
        runs.map(|run| {
            run.first_repeat()
                .find(|sample| sample.benchmark.as_deref() == Some(name))?
                .files
                .map(Into::into)
        })
    };
    let mut rows = vec![Row::derived("", runs.map(|run| run.files().map(Into::into)))];
    rows.extend(names.iter().map(|name| Row::derived(name, files_of(name))));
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
