//! Findings as claims, each with its evidence.

use crate::document::{Block, Cell, Column, Figure, Item, Mark, Precision, Table, change_text};
use crate::judge::{Change, Finding, Rate};
use crate::model::{BASE, HEAD};

pub fn claims(findings: &[&Finding]) -> Block {
    Block::List(findings.iter().map(|finding| item(finding)).collect())
}

pub fn with_evidence(findings: &[&Finding]) -> Vec<Block> {
    let blocks = |finding: &&Finding| {
        [Block::List(vec![item(finding)])].into_iter().chain(evidence(finding))
    };
    let mut all: Vec<Block> = findings.iter().flat_map(blocks).collect();
    all.dedup_by(|later, earlier| match (earlier, later) {
        (Block::List(items), Block::List(more)) => {
            items.append(more);
            true
        }
        _ => false,
    });
    all
}

fn item(finding: &Finding) -> Item {
    Item { mark: Mark::Effect(finding.effect), text: finding.sentence.clone() }
}

/// The table of a finding's figures. `None` if there is only one figure, which the sentence already gives.
fn evidence(finding: &Finding) -> Option<Block> {
    let of_change = |change: &Change| {
        let figure = |value: f64| {
            Cell::Value(Figure::Whole(value.round() as i128, change.unit), Precision::Rounded)
        };
        let [base, head] = change.values.map(figure);
        vec![
            Cell::Text(change.subject.clone().capitalized()),
            base,
            head,
            Cell::Text(change_text(change.values).into()),
        ]
    };
    let of_rate = |rate: &Rate| {
        let shares = rate.values.map(|share| share.map(Figure::Fraction));
        let [base, head] = shares.map(|share| {
            share.map_or(Cell::Missing, |share| Cell::Value(share, Precision::Rounded))
        });
        let change = shares[BASE]
            .zip(shares[HEAD])
            .map_or(Cell::Empty, |(base, head)| Cell::Delta(head.minus(base), Precision::Rounded));
        vec![Cell::Text(rate.label.into()), base, head, change]
    };
    let rates =
        finding.rates.iter().filter(|rate| rate.values.iter().any(|&share| share > Some(0.0)));
    let rows: Vec<_> = finding.changes.iter().map(of_change).chain(rates.map(of_rate)).collect();
    let columns =
        [Column::left("Figure")].into_iter().chain(["Base", "Head", "Change"].map(Column::right));
    (rows.len() > 1)
        .then(|| Block::Evidence(Table { columns: columns.collect(), rows, ..Table::default() }))
}
