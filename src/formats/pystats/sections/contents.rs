//! Which tables each view gets, and in which order.

use rayon::prelude::*;

use super::sheet::*;
use crate::document::Block;
use crate::formats::pystats::align::Joined;
use crate::formats::pystats::keys::catalogue::{self, FREE_FORM};
use crate::model::{Map, Text, text};
use crate::report::{Section, Tables};

/// The tables of one instruction: its family's counters, and its neighbours.
pub fn of_instruction<'a>(joined: Joined<'a>, tables: Tables<'a>, opcode: &str) -> Vec<Block> {
    let sheet = Sheet { joined, tables, unknown: Map::default() };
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
    let mut sheet = Sheet { joined, tables, unknown: Map::default() };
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
    let makers: [fn(&Sheet<'a>) -> Section; _] = [
        Sheet::execution_counts,
        Sheet::specialization,
        Sheet::effectiveness,
        Sheet::pair_counts,
        Sheet::neighbours,
        |sheet| sheet.fields(CALLS),
        |sheet| sheet.fields(OBJECTS),
        |sheet| sheet.fields(GC),
        Sheet::tier2,
        |sheet| sheet.fields(FREE_THREADING),
        |sheet| sheet.fields(RARE_EVENTS),
    ];
    let mut sections: Vec<Section> =
        makers.par_iter().with_max_len(1).map(|make| make(&sheet)).collect();
    sections.extend(tables.unknown_sections(sheet.unknown_in(None).to_vec(), FREE_FORM, &|rows| {
        sheet.unknown_tables(rows)
    }));
    sections
}
