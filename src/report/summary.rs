//! The first screen: verdict, totals and findings.

use super::{Report, Total};
use crate::compare::{Finding, ratio};
use crate::document::{
    Bar, Block, Cell, Chart, Column, Effect, Item, Mark, Precision, Table, Unit, counted,
};
use crate::model::{BASE, Fact, HEAD, NoteKind, Run, Text, text};

const MOST_UNATTRIBUTED: usize = 10;
const MOST_BREACHES: usize = 100;
const MOST_MOVERS: usize = 12;

pub(super) fn is_warning(kind: NoteKind) -> bool {
    kind <= NoteKind::Unreliable
}

pub(super) fn summary(report: &Report) -> Vec<Block> {
    let mut blocks = opening(report);
    if !report.filters.is_empty() {
        blocks.extend(super::full::filtered_table(report));
    }
    blocks
}

/// What every view but the release notes starts with.
pub(super) fn opening(report: &Report) -> Vec<Block> {
    let (warnings, remarks): (Vec<_>, Vec<_>) =
        report.analysis.notes.iter().partition(|note| is_warning(note.kind));
    let items = |notes: Vec<&crate::model::Note>, mark| {
        notes
            .into_iter()
            .map(move |note| Item { mark, text: note.text.clone() })
            .collect::<Vec<_>>()
    };
    let totals = report.study.totals();

    let mut blocks = vec![Block::Heading(1, title(report)), Block::Paragraph(verdict(report))];
    blocks.push(Block::List(items(warnings, Mark::Warning)));
    blocks.push(Block::List(finding_items(&report.analysis.findings)));
    if !report.analysis.smaller_findings.is_empty() {
        blocks.push(Block::Paragraph(
            format!(
                "And {}, which the full view lists.",
                counted(report.analysis.smaller_findings.len(), "smaller change")
            )
            .into(),
        ));
    }
    blocks.extend(gates(report));
    blocks.extend(totals_table(report, totals.iter().map(|total| (total.label, total))));
    if report.filters.is_empty() {
        blocks.extend(report.study.highlights(&report.tables()));
    }
    blocks.extend(unattributed(report));
    blocks.extend(movers(report));
    blocks.push(Block::List(sides(report).chain(items(remarks, Mark::Plain)).collect()));
    blocks.retain(|block| !matches!(block, Block::List(items) if items.is_empty()));
    blocks
}

pub(super) fn title(report: &Report) -> Text {
    let labels = report.comparison().runs().iter().map(|run| Text::code(&run.label));
    let labels = labels.reduce(|base, head| text!(base, " → ", head)).unwrap_or_default();
    text!(report.study.vocabulary().title, ": ", labels)
}

fn verdict(report: &Report) -> Text {
    let (comparison, analysis) = (report.comparison(), &report.analysis);
    if !comparison.is_pair() {
        return text!(format!("One run: {}.", extent(report, comparison.run(HEAD))));
    }
    let only_neutral = analysis.count(Effect::Neutral) == analysis.findings.len();
    let nouns = [
        (Effect::Worse, "regression"),
        (Effect::Better, "improvement"),
        (Effect::Mixed, "mixed change"),
        (Effect::Neutral, if only_neutral { "change" } else { "other change" }),
    ];
    let counts: Vec<String> = nouns
        .iter()
        .filter(|&&(effect, _)| analysis.count(effect) > 0)
        .map(|&(effect, noun)| counted(analysis.count(effect), noun))
        .collect();
    let result = match (counts.is_empty(), &analysis.drift) {
        (false, _) => counts.join(", ") + ".",
        (true, _) if !report.filters.is_empty() => {
            "No finding among the filtered counters.".to_owned()
        }
        (true, None) => "No change clears the noise.".to_owned(),
        (true, Some(_)) => "No change can be told from the difference in workload.".to_owned(),
    };

    let [base, head] = [BASE, HEAD].map(|side| extent(report, comparison.run(side)));
    let checked = analysis.workload_checked;
    let workload = match (
        &analysis.drift,
        analysis.notes.iter().any(|note| note.kind == NoteKind::Workload),
    ) {
        (Some(_), _) => " The sides appear not to have run the same work.".to_owned(),
        _ if base != head || base.is_empty() => String::new(),
        (None, false) if checked => format!(" Same workload: {base} a side."),
        _ => format!(" Compared {base} a side."),
    };
    let noise = match [BASE, HEAD].map(|side| comparison.run(side).repeats()) {
        [1, 1] => String::new(),
        [base, head] if base == head => format!(" Noise measured over {base} runs a side."),
        [base, head] => format!(
            " Noise measured over {} of the base and {head} of the head.",
            counted(base, "run")
        ),
    };
    text!(Text::strong(result), workload, noise)
}

/// `15 benchmarks, 30 dumps`.
fn extent(report: &Report, run: &Run) -> String {
    let benchmarks = Some(run.benchmarks().len())
        .filter(|&count| count > 0)
        .map(|count| counted(count, "benchmark"));
    let files = run.files().map(|files| counted(files, report.study.vocabulary().file));
    benchmarks.into_iter().chain(files).collect::<Vec<_>>().join(", ")
}

/// Who was compared.
fn sides<'a>(report: &'a Report) -> impl Iterator<Item = Item> + 'a {
    let comparison = report.comparison();
    comparison.runs().iter().enumerate().map(move |(side, run)| {
        let fact =
            |lead: &'static str, name| run.fact(name).map(|value| text!(lead, Text::code(value)));
        let versions = match run.versions.as_slice() {
            [version] => Some(text!(
                report.study.vocabulary().product,
                " ",
                Text::code(version),
                " counters"
            )),
            _ => None,
        };
        let extent = Some(extent(report, run)).filter(|extent| !extent.is_empty()).map(Text::from);
        let facts = [
            fact("commit ", Fact::COMMIT),
            fact("fork ", Fact::FORK),
            fact("built as ", Fact::RELEASE),
            fact("with ", Fact::BUILD_FLAGS),
            versions,
            extent,
        ];
        let line = facts
            .into_iter()
            .flatten()
            .fold(Text::code(&run.label), |line, fact| text!(line, ", ", fact));
        Item { mark: Mark::Plain, text: comparison.about(side, line.then(".")) }
    })
}

pub(super) fn totals_table<'a>(
    report: &Report,
    totals: impl Iterator<Item = (&'static str, &'a Total)>,
) -> Option<Block> {
    let row = |(label, total): (&'static str, &Total)| {
        let [base, head] = total.values.map(|value| {
            value.map_or(Cell::Missing, |value| Cell::Value(value, Precision::Rounded))
        });
        let label = Cell::Text(label.into());
        match total.values {
            _ if !report.comparison().is_pair() => vec![label, head],
            [Some(from), Some(to)] => {
                let quotient = ratio([from.as_f64(), to.as_f64()])
                    .map_or(Cell::Empty, |ratio| Cell::Ratio(ratio, None));
                vec![label, base, head, Cell::Delta(to.minus(from), Precision::Rounded), quotient]
            }
            _ => vec![label, base, head, Cell::Missing, Cell::Missing],
        }
    };
    let rows: Vec<_> = totals.filter(|(_, total)| total.values != [None; 2]).map(row).collect();
    let columns =
        [Column::left("Total")].into_iter().chain(report.tables().value_columns("Value")).collect();
    (!rows.is_empty()).then(|| Block::Table(Table { columns, rows, ..Table::default() }))
}

pub(super) fn finding_items(findings: &[Finding]) -> Vec<Item> {
    findings
        .iter()
        .map(|finding| Item { mark: Mark::Effect(finding.effect), text: finding.sentence.clone() })
        .collect()
}

fn unattributed(report: &Report) -> Vec<Block> {
    let all = &report.analysis.unattributed;
    if all.is_empty() {
        return Vec::new();
    }
    let items = |findings: &[Finding]| {
        Block::List(
            findings
                .iter()
                .map(|finding| Item { mark: Mark::Plain, text: finding.sentence.clone() })
                .collect(),
        )
    };
    let (shown, rest) = all.split_at(all.len().min(MOST_UNATTRIBUTED));
    let mut blocks = vec![
        Block::Paragraph(text!(
            Text::strong("Unattributed."),
            " The workload could explain these:"
        )),
        items(shown),
    ];
    if !rest.is_empty() {
        blocks.push(Block::Fold {
            summary: counted(rest.len(), "more unattributed change").into(),
            blocks: vec![items(rest)],
        });
    }
    blocks
}

pub(super) fn gates(report: &Report) -> Vec<Block> {
    let gates = &report.gates;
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
    let items = breaches
        .chain(more)
        .chain(gates.undecided.iter().cloned())
        .map(|text| Item { mark: Mark::Warning, text });
    vec![Block::Paragraph(Text::strong(outcome)), Block::List(items.collect())]
}

/// The bars of one chart share a scale, so each unit gets its own.
fn movers(report: &Report) -> impl Iterator<Item = Block> {
    let mut signals: Vec<_> =
        report.analysis.findings.iter().flat_map(|finding| &finding.signals).collect();
    signals.sort_by(|a, b| b.change().abs().total_cmp(&a.change().abs()));
    [Unit::Count, Unit::Nanoseconds, Unit::Bytes].into_iter().filter_map(move |unit| {
        let bars: Vec<Bar> =
            (signals.iter().filter(|signal| signal.unit == unit).take(MOST_MOVERS))
                .map(|signal| Bar {
                    label: signal.subject.clone().capitalized(),
                    values: signal.values.map(Some),
                    effect: Some(signal.effect()),
                })
                .collect();
        (!bars.is_empty())
            .then(|| Block::Chart(Chart { title: "Largest movers".into(), unit, bars }))
    })
}
