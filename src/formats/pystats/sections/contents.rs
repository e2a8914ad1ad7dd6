//! Which tables each view gets, and in which order.

use std::collections::BTreeMap;

use super::sheet::*;
use crate::compare::Row;
use crate::document::{Block, Cell, Column, Figure, Precision};
use crate::formats::pystats::align::Joined;
use crate::formats::pystats::keys::catalogue::FREE_FORM;
use crate::formats::pystats::keys::catalogue::{self, EXECUTIONS, MISSES, key_of};
use crate::model::{HEAD, Text, text};
use crate::report::{Order, Section, Tables, index_label};

/// For one run: the generic instructions that run most, and their families' misses.
pub fn least_specialized(joined: Joined, tables: Tables) -> Vec<Block> {
    let comparison = joined.comparison;
    let rows: Vec<&Row> = comparison
        .shaped(EXECUTIONS)
        .filter(|row| joined.aligned.is_generic(row.key.index()))
        .collect();
    let total = Tables::sum(rows.iter().copied());
    let misses = |row: &Row| {
        let misses = comparison.counts(&key_of(MISSES, row.key.index()))[HEAD];
        misses.map_or(Cell::Empty, |misses| Cell::Value(Figure::count(misses), Precision::Rounded))
    };
    let table = tables
        .of("Most often unspecialized", Order::ChangesFirst)
        .rounded()
        .limit(5)
        .share_of(|_| total);
    table.column(Column::right("Misses"), misses).build(rows, index_label)
}

/// The tables of one instruction: its family's counters, and its neighbours.
pub fn of_instruction<'a>(joined: Joined<'a>, tables: Tables<'a>, opcode: &str) -> Vec<Block> {
    let sheet = Sheet { joined, tables, unknown: BTreeMap::new() };
    let mut blocks = Vec::new();
    if let Some((name, family)) =
        sheet.families().get_key_value(joined.aligned.family_of(opcode).unwrap_or(opcode))
    {
        blocks.push(Block::Heading(2, text!("The ", Text::code(*name), " family")));
        blocks.extend(sheet.family_tables(name, family));
    }
    let neighbours = sheet.neighbours_of(opcode);
    if !neighbours.is_empty() {
        blocks.push(Block::Heading(2, text!("Neighbours of ", Text::code(opcode))));
        blocks.extend(neighbours);
    }
    blocks
}

pub fn all<'a>(joined: Joined<'a>, tables: Tables<'a>) -> Vec<Section> {
    let comparison = joined.comparison;
    let mut sheet = Sheet { joined, tables, unknown: BTreeMap::new() };
    for ids in comparison.shapes() {
        let key = &comparison.row(ids[0]).key;
        if catalogue::entry(key).is_none() {
            sheet
                .unknown
                .entry(home_of(key))
                .or_default()
                .extend(ids.iter().map(|&id| comparison.row(id)));
        }
    }
    let mut sections = vec![
        sheet.execution_counts(),
        sheet.specialization(),
        sheet.effectiveness(),
        sheet.pair_counts(),
        sheet.neighbours(),
        sheet.fields(CALLS),
        sheet.fields(OBJECTS),
        sheet.fields(GC),
        sheet.tier2(),
        sheet.fields(FREE_THREADING),
        sheet.fields(RARE_EVENTS),
    ];
    sections.extend(tables.unknown_sections(sheet.unknown_in(None).to_vec(), FREE_FORM, &|rows| {
        sheet.unknown_tables(rows)
    }));
    sections
}
