//! The first screen: verdict, totals and findings.

use super::facts::Report;
use super::layout::Total;
use super::table::{Order, key_label};
use super::{benchmarks, findings, headline, opportunities, times};
use crate::compare::ratio;
use crate::document::{
    Bar, Block, Cell, Chart, Column, Item, Mark, Precision, Table, Unit, counted,
};
use crate::judge::{Finding, GateOutcome};
use crate::model::{Arrange, Fact, Note, Text, text};

const MOST_BREACHES: usize = 100;
const MOST_FILTERED: usize = 5000;
const MOST_MOVERS: usize = 12;

pub(super) fn summary(report: &Report) -> Vec<Block> {
    let mut blocks = opening(report);
    if !report.filters.is_empty() {
        blocks.extend(filtered_table(report));
    }
    blocks
}

/// What every view but the release notes starts with.
pub(super) fn opening(report: &Report) -> Vec<Block> {
    let (warnings, remarks): (Vec<_>, Vec<_>) =
        report.notes.iter().partition(|note| note.kind.is_warning());
    let items = |notes: Vec<&Note>, mark| {
        notes
            .into_iter()
            .map(move |note| Item { mark, text: note.text.clone() })
            .collect::<Vec<_>>()
    };

    let mut blocks = vec![
        Block::Heading(1, headline::title(report)),
        Block::Paragraph(headline::verdict(report)),
    ];
    blocks.push(Block::List(items(warnings, Mark::Warning)));
    blocks.extend(opportunities::list(report));
    blocks.extend(benchmarks::moved(report));
    let findings = report.shown(&report.verdict.findings.main);
    if !findings.is_empty() && matches!(blocks.last(), Some(Block::Table(_))) {
        blocks.push(Block::Paragraph(Text::strong("Why:")));
    }
    blocks.extend(findings::with_evidence(&findings));
    let smaller = report.shown(&report.verdict.findings.smaller).len();
    if smaller > 0 {
        blocks.push(Block::Paragraph(text!(
            "And ",
            counted(smaller, "smaller change"),
            ", which the full view lists."
        )));
    }
    blocks.extend(times::summary(report));
    blocks.extend(gates(&report.gates, &report.notes));
    blocks.extend(totals_table(report));
    if report.filters.is_empty() {
        blocks.extend(report.study.highlights(report.tables()));
    }
    blocks.extend(unattributed(report));
    blocks.extend(movers(report));
    blocks.push(Block::List(sides(report).chain(items(remarks, Mark::Plain)).collect()));
    blocks.retain(|block| !matches!(block, Block::List(items) if items.is_empty()));
    blocks
}

fn filtered_table(report: &Report) -> Vec<Block> {
    let patterns: Vec<&str> = report.filters.iter().map(|filter| filter.text.as_str()).collect();
    let rows = report.comparison.rows().filter(|row| report.is_shown(&row.key));
    let meaning = report.study.meanings(&report.comparison);
    let table = report
        .tables()
        .of("Counter", Order::ChangesFirst)
        .limit(MOST_FILTERED)
        .with_zeros()
        .unit(|row| meaning(&row.key).unit);
    [Block::Heading(2, text!("Counters matching ", Text::names(&patterns, 10)))]
        .into_iter()
        .chain(table.build(rows, key_label))
        .collect()
}

/// A line for each side that says what it is: its label, commit, build and size.
fn sides<'a>(report: &'a Report) -> impl Iterator<Item = Item> + 'a {
    let comparison = &report.comparison;
    comparison.runs().iter().enumerate().map(move |(side, run)| {
        let fact =
            |lead: &'static str, name| run.fact(name).map(|value| text!(lead, Text::code(value)));
        let versions = match run.about.versions.as_slice() {
            // A version in development prints the keys of the one before it, until it changes some.
            [version]
                if run.fact(Fact::RELEASE).is_some_and(|release| !release.starts_with(version)) =>
            {
                Some(text!("with counters like those of ", Text::code(version)))
            }
            [version] => {
                Some(text!(report.study.words().product, " ", Text::code(version), " counters"))
            }
            _ => None,
        };
        let extent = Some(headline::extent(report, side))
            .filter(|extent| !extent.is_empty())
            .map(Text::from);
        let facts = [
            fact("commit ", Fact::COMMIT)
                .filter(|_| run.fact(Fact::COMMIT) != Some(&run.about.label)),
            fact("fork ", Fact::FORK),
            fact("built as ", Fact::RELEASE),
            fact("with ", Fact::BUILD_FLAGS),
            versions,
            extent,
        ];
        let line = facts
            .into_iter()
            .flatten()
            .fold(Text::code(&run.about.label), |line, fact| text!(line, ", ", fact));
        Item { mark: Mark::Plain, text: comparison.about(side, line.then(".")) }
    })
}

fn totals_table(report: &Report) -> Option<Block> {
    let row = |total: &Total| {
        let [base, head] = total.values.map(|value| {
            value.map_or(Cell::Missing, |value| Cell::Value(value, Precision::Rounded))
        });
        let label = Cell::Text(total.label.into());
        match total.values {
            _ if !report.comparison.is_pair() => vec![label, head],
            [Some(from), Some(to)] => {
                let quotient = ratio([from.as_f64(), to.as_f64()])
                    .map_or(Cell::Empty, |ratio| Cell::Ratio(ratio, None));
                vec![label, base, head, Cell::Delta(to.minus(from), Precision::Rounded), quotient]
            }
            _ => vec![label, base, head, Cell::Missing, Cell::Missing],
        }
    };
    let rows: Vec<_> = report.totals().iter().filter(|total| total.is_counted()).map(row).collect();
    let columns =
        [Column::left("Total")].into_iter().chain(report.tables().value_columns("Value")).collect();
    (!rows.is_empty()).then(|| Block::Table(Table { columns, rows, ..Table::default() }))
}

fn unattributed(report: &Report) -> Option<Block> {
    let all = report.shown(&report.verdict.findings.unattributed);
    let item = |finding: &&Finding| Item { mark: Mark::Plain, text: finding.sentence.clone() };
    (!all.is_empty()).then(|| Block::Fold {
        summary: text!(
            "Unattributed: ",
            counted(all.len(), "change"),
            " that the workload could explain"
        ),
        blocks: vec![Block::List(all.iter().map(item).collect())],
    })
}

/// The outcome of the gates. Reasons that are among `notes` are left out, since the report already shows them.
pub fn gates(gates: &GateOutcome, notes: &[Note]) -> Vec<Block> {
    if gates.rules == 0 {
        return Vec::new();
    }
    let outcome = match (gates.breaches.len(), gates.undecided.len()) {
        (0, 0) => format!("Gate passed: no breach of {}.", counted(gates.rules, "rule")),
        (0, _) => "Gate undecided.".to_owned(),
        (1, _) => "Gate failed: 1 breach.".to_owned(),
        (breaches, _) => format!("Gate failed: {breaches} breaches."),
    };
    let breaches = gates.breaches.iter().take(MOST_BREACHES).map(|breach| {
        text!(breach.text.clone(), ", which breaches ", Text::code(&breach.rule), ".")
    });
    let more = (gates.breaches.len() > MOST_BREACHES).then(|| {
        text!(format!(
            "And {} more, which the JSON format lists.",
            gates.breaches.len() - MOST_BREACHES
        ))
    });
    let undecided = gates.undecided.iter().map(|open| {
        let unsaid =
            open.reasons.iter().filter(|&reason| notes.iter().all(|note| note.text != *reason));
        unsaid.fold(text!(Text::code(&open.rule), " cannot be decided."), |all, reason| {
            text!(all, " ", reason.clone())
        })
    });
    let items =
        breaches.chain(more).chain(undecided).map(|text| Item { mark: Mark::Warning, text });
    vec![Block::Paragraph(Text::strong(outcome)), Block::List(items.collect())]
}

/// Charts of the largest changes. The bars of a chart share a scale, so there is one chart for each unit.
fn movers(report: &Report) -> impl Iterator<Item = Block> {
    let mut changes: Vec<_> = report
        .shown(&report.verdict.findings.main)
        .into_iter()
        .flat_map(|finding| &finding.changes)
        .collect();
    let size = |[base, head]: [f64; 2]| (head - base).abs();
    changes.arrange_by(|a, b| size(b.values).total_cmp(&size(a.values)));
    [Unit::Count, Unit::Nanoseconds, Unit::Bytes].into_iter().filter_map(move |unit| {
        let bars: Vec<Bar> =
            (changes.iter().filter(|change| change.unit == unit).take(MOST_MOVERS))
                .map(|change| Bar {
                    label: change.subject.clone().capitalized(),
                    values: change.values.map(Some),
                    effect: Some(change.effect),
                })
                .collect();
        (!bars.is_empty())
            .then(|| Block::Chart(Chart { title: "Largest movers".into(), unit, bars }))
    })
}
