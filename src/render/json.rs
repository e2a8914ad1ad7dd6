//! `--format json`. `docs/formats.md` specifies it.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::compare::{Basis, Finding, Row};
use crate::document::Effect;
use crate::model::{BASE, Count, HEAD, NoteKind, Run, Text};
use crate::report::Report;

const SCHEMA: u32 = 1;

#[derive(Serialize)]
struct Pair<'a> {
    schema: u32,
    kind: &'a str,
    base: Side<'a>,
    head: Side<'a>,
    notes: Vec<Note>,
    totals: Vec<Total>,
    findings: Vec<Change<'a>>,
    smaller_changes: Vec<Change<'a>>,
    unattributed: Vec<Change<'a>>,
    breaches: Vec<Breach<'a>>,
    possible_renames: Vec<[&'a str; 2]>,
    counters: Vec<Counter<'a>>,
}

#[derive(Serialize)]
struct Single<'a> {
    schema: u32,
    kind: &'a str,
    run: Side<'a>,
    notes: Vec<Note>,
    totals: Vec<Value<'a, f64>>,
    counters: Vec<Value<'a, Count>>,
}

#[derive(Serialize)]
struct Side<'a> {
    label: &'a str,
    files: Option<u64>,
    /// One field, named after the product.
    #[serde(flatten)]
    version: BTreeMap<String, Option<&'a str>>,
    benchmarks: Vec<&'a str>,
    repeats: usize,
    provenance: &'a BTreeMap<String, String>,
}

#[derive(Serialize)]
struct Note {
    kind: NoteKind,
    message: String,
}

#[derive(Serialize)]
struct Total {
    name: &'static str,
    base: Option<f64>,
    head: Option<f64>,
}

#[derive(Serialize)]
struct Value<'a, T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<&'a str>,
    value: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[derive(Serialize)]
struct Change<'a> {
    title: &'a str,
    effect: Effect,
    keys: Vec<&'a str>,
    benchmarks: &'a [String],
    message: String,
}

#[derive(Serialize)]
struct Breach<'a> {
    rule: &'a str,
    key: Option<&'a str>,
    message: String,
}

#[derive(Serialize)]
struct Counter<'a> {
    key: &'a str,
    #[serde(flatten)]
    raw: Numbers,
    #[serde(skip_serializing_if = "Option::is_none")]
    corrected: Option<Box<Numbers>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

/// The four numbers that the data formats give for a counter.
#[derive(Serialize)]
pub(super) struct Numbers {
    pub base: Option<Count>,
    pub head: Option<Count>,
    pub delta: Option<i128>,
    pub ratio: Option<f64>,
}

impl Numbers {
    /// A ratio of raw counts is given only where they mean the same.
    pub fn raw(row: &Row) -> Self {
        let numbers = Self::of(row.counts);
        Self { ratio: numbers.ratio.filter(|_| row.basis() == Basis::Raw), ..numbers }
    }

    fn of([base, head]: [Option<Count>; 2]) -> Self {
        let both = base.zip(head);
        let ratio =
            both.filter(|&(base, _)| base > 0).map(|(base, head)| head as f64 / base as f64);
        Self { base, head, delta: both.map(|(base, head)| head as i128 - base as i128), ratio }
    }
}

pub fn render(report: &Report) -> serde_json::Result<String> {
    let comparison = report.comparison();
    let kind = &comparison.run(HEAD).kind;
    let notes = report
        .analysis
        .notes
        .iter()
        .map(|note| Note { kind: note.kind, message: note.text.to_string() })
        .collect();
    let totals = report.study.totals().into_iter().map(|total| {
        let [base, head] = total.values.map(|value| value.map(|value| value.as_f64()));
        Total { name: total.label, base, head }
    });
    let rows = report.sorted_rows().into_iter();
    let json = if comparison.is_pair() {
        let key = |id| comparison.row(id).key.as_str();
        let breaches = report.gates.breaches.iter().map(|breach| Breach {
            rule: &breach.rule,
            key: breach.key.as_ref().map(|key| key.as_str()),
            message: breach.text.to_string(),
        });
        serde_json::to_string(&Pair {
            schema: SCHEMA,
            kind,
            base: side(report, comparison.run(BASE)),
            head: side(report, comparison.run(HEAD)),
            notes,
            totals: totals.collect(),
            findings: changes(report, &report.analysis.findings),
            smaller_changes: changes(report, &report.analysis.smaller_findings),
            unattributed: changes(report, &report.analysis.unattributed),
            breaches: breaches.collect(),
            possible_renames: report
                .analysis
                .possible_renames
                .iter()
                .map(|pair| pair.map(key))
                .collect(),
            counters: rows.map(counter).collect(),
        })
    } else {
        serde_json::to_string(&Single {
            schema: SCHEMA,
            kind,
            run: side(report, comparison.run(HEAD)),
            notes,
            totals: totals
                .map(|total| Value {
                    name: Some(total.name),
                    key: None,
                    value: total.head,
                    note: None,
                })
                .collect(),
            counters: rows
                .map(|row| Value {
                    name: None,
                    key: Some(row.key.as_str()),
                    value: row.counts[HEAD],
                    note: row.note().map(Text::to_string),
                })
                .collect(),
        })
    };
    Ok(json? + "\n")
}

fn side<'a>(report: &Report, run: &'a Run) -> Side<'a> {
    // What follows a hyphen only tells a version's pre-releases apart.
    let version = match run.versions.as_slice() {
        [version] => version.split('-').next(),
        _ => None,
    };
    Side {
        label: &run.label,
        files: run.files(),
        version: [(report.study.vocabulary().product.to_lowercase(), version)].into(),
        benchmarks: run.benchmarks().into_iter().collect(),
        repeats: run.repeats(),
        provenance: &run.provenance,
    }
}

fn changes<'a>(report: &'a Report, findings: &'a [Finding]) -> Vec<Change<'a>> {
    let change = |finding: &'a Finding| Change {
        title: &finding.title,
        effect: finding.effect,
        keys: finding.rows.iter().map(|&id| report.comparison().row(id).key.as_str()).collect(),
        benchmarks: &finding.benchmarks,
        message: finding.sentence.to_string(),
    };
    findings.iter().map(change).collect()
}

fn counter(row: &Row) -> Counter<'_> {
    let corrected =
        matches!(row.basis(), Basis::Corrected(_)).then(|| Box::new(Numbers::of(row.shown())));
    Counter {
        key: row.key.as_str(),
        raw: Numbers::raw(row),
        corrected,
        note: row.note().map(Text::to_string),
    }
}
