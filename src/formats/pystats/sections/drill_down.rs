//! What `explain` shows of a term in given runs.

use super::contents::of_instruction;
use crate::compare::{Row, RowId};
use crate::document::Block;
use crate::formats::pystats::align::Joined;
use crate::formats::pystats::explain::look_up;
use crate::formats::pystats::keys::catalogue::*;
use crate::formats::pystats::keys::spelling::spell;
use crate::formats::pystats::naming::numbers::as_named;
use crate::model::Shape;
use crate::report::{Order, Tables, key_label};

pub fn drill_down(joined: Joined, term: &str, tables: Tables) -> (Vec<RowId>, Vec<Block>) {
    let comparison = joined.comparison;
    let current = |name: &str| {
        joined
            .aligned
            .changes
            .renames
            .iter()
            .find_map(|renames| renames.get(name))
            .map_or(name, String::as_str)
            .to_owned()
    };
    let find = |key: &str| comparison.get(key).map(|row| row.id);
    let upper = term.to_ascii_uppercase();
    let key = match look_up(term) {
        Some((_, key)) => as_named(comparison.runs(), key),
        None if comparison.shaped(FAILURE_KINDS).any(|row| row.key.indexes()[1] == upper) => {
            Shape::of(FAILURE_KINDS).with_indexes(["*", &upper])
        }
        None => spell(term).key,
    };
    if key.indexes().contains(&"*") {
        let is_meant = |row: &&Row| {
            key.indexes()
                .iter()
                .zip(row.key.indexes())
                .all(|(&meant, index)| meant == "*" || meant == index)
        };
        let rows = comparison.shaped(key.as_str()).filter(is_meant);
        return (
            Vec::new(),
            tables.of("Counter", Order::ChangesFirst).limit(50).build(rows, key_label),
        );
    }
    let (rows, instruction): (Vec<RowId>, _) = if let Some(row) = find(key.as_str())
        .or_else(|| find(key.with_indexes([&current(key.index()), key.indexes()[1]]).as_str()))
    {
        let key = &comparison.row(row).key;
        (
            vec![row],
            (instruction_index_count(key) + uop_index_count(key) > 0)
                .then(|| key.index().to_owned()),
        )
    } else {
        let name = current(&upper);
        let rows = [EXECUTIONS, MISSES, UOP_EXECUTIONS, UOP_MISSES]
            .into_iter()
            .filter_map(|pattern| find(&key_of(pattern, &name)));
        (rows.collect(), Some(name))
    };
    let details = instruction.map(|name| of_instruction(joined, tables, &name));
    (rows, details.unwrap_or_default())
}
