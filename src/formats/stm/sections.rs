//! The tables of a report.

use super::catalogue::*;
use super::conflict::{self, Conflict};
use super::signals::floor_of;
use crate::compare::{Comparison, Row, RowSum};
use crate::document::{Block, Cell, Column, Figure, Precision, Unit};
use crate::model::{BASE, Count, HEAD, Key, Text, text};
use crate::report::{Order, Section, Tables, index_label, key_label};

const CONFLICTS: &str = "Conflicts";
const TIME: &str = "Time";
const TRANSACTIONS: &str = "Transactions";
const EVENTS: &str = "Events";
const FURTHER: &str = "Further counters";

const MOST_HIGHLIGHTS: usize = 5;
const MOST_CONFLICTS: usize = 1000;
const CONFLICT_COLUMNS: [(&str, &str); 4] = [
    ("Count", conflict::COUNT),
    ("Aborts", conflict::ABORTS),
    ("Aborted", conflict::ABORTED),
    ("Paused", conflict::PAUSED),
];

pub fn title_of(key: &Key) -> &'static str {
    let is_in = |labels: &Labels| labels.iter().any(|(labelled, _)| *labelled == key.as_str());
    match key.as_str().split_once('[') {
        Some((PAUSE, _)) => TIME,
        Some((EVENT, _)) => EVENTS,
        Some(_) if Conflict::of(key).is_some() => CONFLICTS,
        None if is_in(TIMES) => TIME,
        None if is_in(COUNTS) => TRANSACTIONS,
        _ => FURTHER,
    }
}

pub fn costliest_conflicts(comparison: &Comparison, tables: Tables) -> Vec<Block> {
    conflict_table(comparison, tables, MOST_HIGHLIGHTS, &CONFLICT_COLUMNS[..1])
}

pub fn all(comparison: &Comparison, tables: Tables) -> Vec<Section> {
    let in_section = |title| comparison.rows().filter(move |row| title_of(&row.key) == title);
    let section = |title: &'static str, blocks| Section {
        title: title.into(),
        summary: tables.tally(in_section(title), "counter"),
        blocks,
    };
    let table = |subject, order| tables.of(subject, order).unit(|row| unit_of(&row.key));
    let labelled = |subject, labels: &Labels, whole: [Option<Count>; 2]| {
        let label = |row: &Row| {
            let words = labels.iter().find(|(key, _)| *key == row.key.as_str());
            text!(words.map_or("", |(_, words)| words), " ", key_label(row))
        };
        let rows = labels.iter().filter_map(|(key, _)| comparison.get(key));
        table(subject, Order::Listed).multiple_of(move |_| whole).build(rows, label)
    };

    let mut time = labelled("Time", TIMES, comparison.counts(REAL));
    time.push(Block::Paragraph(
        "Shares are of real time, so with several threads they can pass 100%. Collections are part of the time in transactions.".into(),
    ));
    time.extend(
        table("Paused in", Order::ChangesFirst)
            .multiple_of(|_| comparison.counts(PAUSED))
            .build(comparison.shaped(&format!("{PAUSE}[*]")), index_label),
    );
    let events = table("Event", Order::ChangesFirst).build(in_section(EVENTS), index_label);
    let further = table("Counter", Order::ChangesFirst).build(in_section(FURTHER), key_label);
    vec![
        conflicts(comparison, tables),
        section(TIME, time),
        section(TRANSACTIONS, labelled("Counter", COUNTS, [None; 2])),
        section(EVENTS, events),
        section(FURTHER, further),
    ]
}

fn conflicts(comparison: &Comparison, tables: Tables) -> Section {
    let mut blocks = conflict_table(comparison, tables, MOST_CONFLICTS, &CONFLICT_COLUMNS);
    if !blocks.is_empty() {
        blocks.push(Block::Paragraph(Text::marked(
            "Time lost is aborted plus paused time, and one pause can count for two conflicts. The keys are `stm.conflict.KIND[MARKER].FIELD`; `--filter 'stm.conflict.*'` lists them.",
        )));
    }
    let summary = tables.tally(conflict::all(comparison).map(|(_, row)| row), "conflict");
    Section { title: CONFLICTS.into(), summary, blocks }
}

fn conflict_table(
    comparison: &Comparison,
    tables: Tables,
    most: usize,
    columns: &[(&'static str, &'static str)],
) -> Vec<Block> {
    let mut table = tables
        .of("Time lost to", Order::ChangesFirst)
        .limit(most)
        .unit(|_| Unit::Nanoseconds)
        .column(Column::left("Change"), |row| change_cell(comparison, row));
    for &(title, name) in columns {
        table = table.column(Column::right(title), move |row| field_cell(comparison, row, name));
    }
    table.build(conflict::all(comparison).map(|(_, row)| row), conflict_label)
}

fn conflict_label(row: &Row) -> Text {
    Conflict::of(&row.key)
        .map_or_else(|| key_label(row), |(conflict, _)| conflict.describe().capitalized())
}

/// Another figure of the conflict whose lost time is in `row`.
fn field(comparison: &Comparison, row: &Row, field: &str) -> [Option<Count>; 2] {
    Conflict::of(&row.key)
        .map_or([None; 2], |(conflict, _)| comparison.counts(conflict.key(field).as_str()))
}

fn field_cell(comparison: &Comparison, row: &Row, name: &str) -> Cell {
    let unit = unit_of(&Key::new(name));
    let figures =
        field(comparison, row, name).map(|count| Some(Figure::Whole(count? as i128, unit)));
    if !comparison.is_pair() {
        return figures[HEAD].map_or(Cell::Missing, |figure| Cell::Value(figure, Precision::Exact));
    }
    let [base, head] = figures.map(|figure| figure.map_or("n/a".to_owned(), Figure::exact));
    Cell::Text(format!("{base} → {head}").into())
}

fn change_cell(comparison: &Comparison, row: &Row) -> Cell {
    let Some(lost) = row.comparable().filter(|_| comparison.is_pair()) else { return Cell::Empty };
    let word = match field(comparison, row, conflict::COUNT) {
        [Some(0), _] => "appeared",
        [_, Some(0)] => "vanished",
        _ if lost[HEAD] > lost[BASE] => "grew",
        _ if lost[HEAD] < lost[BASE] => "shrank",
        _ => return Cell::Text("same".into()),
    };
    let is_clear = floor_of(comparison, &row.key).is_cleared_by(row)
        && RowSum::of([row]).clears_spread(comparison);
    Cell::Text(text!(word, if is_clear { "" } else { ", within noise" }))
}
