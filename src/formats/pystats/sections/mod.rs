//! The sections of the full view.

mod fields;
mod instructions;
mod pairs;
mod specialization;
mod tier2;

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::catalogue::{self, EXECUTIONS, MISSES, key_of};
use super::spelling::FREE_FORM;
use super::study::PystatsStudy;
use crate::compare::Row;
use crate::document::{Block, Cell, Column, Figure, Precision};
use crate::model::{HEAD, Key, Text, text};
use crate::report::{Order, Section, Tables, index_label, label_from_field};

const EXECUTION_COUNTS: &str = "Execution counts";
const SPECIALIZATION: &str = "Specialization stats";
const CALLS: &str = "Call stats";
const OBJECTS: &str = "Object stats";
const GC: &str = "GC stats";
const TIER_2: &str = "Optimization (tier 2) stats";
const FREE_THREADING: &str = "Free-threading stats";
const RARE_EVENTS: &str = "Rare events";

/// The built-in section for a key, known or not.
fn home_of(key: &Key) -> Option<&'static str> {
    Some(match key.root() {
        "opcode" if key.as_str().contains("].specialization.") => SPECIALIZATION,
        "opcode" => EXECUTION_COUNTS,
        "call" => CALLS,
        "object" => OBJECTS,
        "gc" => GC,
        "optimization" => TIER_2,
        "ft" => FREE_THREADING,
        "rare_event" => RARE_EVENTS,
        _ => return None,
    })
}

pub fn title_of(key: &Key) -> Cow<'static, str> {
    match home_of(key) {
        Some(title) => title.into(),
        None if key.root() == FREE_FORM => "Free-form counters".into(),
        None => label_from_field(key.root()).to_string().into(),
    }
}

/// What the sections are made from.
struct Sheet<'a> {
    study: &'a PystatsStudy,
    tables: Tables<'a>,
    /// Rows that the catalogue lacks, by their built-in section.
    unknown: BTreeMap<Option<&'static str>, Vec<&'a Row>>,
}

impl<'a> Sheet<'a> {
    fn rows(&self, pattern: &str) -> Vec<&'a Row> {
        self.study.comparison.shaped(pattern).collect()
    }

    fn unknown_in(&self, section: Option<&'static str>) -> &[&'a Row] {
        self.unknown.get(&section).map_or(&[], Vec::as_slice)
    }
}

/// For one run: the generic instructions that run most, and their families' misses.
pub fn least_specialized(study: &PystatsStudy, tables: Tables) -> Vec<Block> {
    let comparison = &study.comparison;
    let rows: Vec<&Row> =
        comparison.shaped(EXECUTIONS).filter(|row| study.is_generic(row.key.index())).collect();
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
pub fn of_instruction<'a>(study: &'a PystatsStudy, tables: Tables<'a>, opcode: &str) -> Vec<Block> {
    let sheet = Sheet { study, tables, unknown: BTreeMap::new() };
    let mut blocks = Vec::new();
    if let Some((name, family)) =
        sheet.families().get_key_value(study.family_of(opcode).unwrap_or(opcode))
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

pub fn all<'a>(study: &'a PystatsStudy, tables: Tables<'a>) -> Vec<Section> {
    let comparison = &study.comparison;
    let mut sheet = Sheet { study, tables, unknown: BTreeMap::new() };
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
