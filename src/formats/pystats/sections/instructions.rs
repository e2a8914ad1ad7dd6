//! Execution counts of instructions and uops.

use super::sheet::{EXECUTION_COUNTS, Sheet};
use crate::compare::{Basis, Row};
use crate::document::{Block, Cell, Column};
use crate::formats::pystats::judge::instructions::instruction_totals;
use crate::formats::pystats::keys::catalogue::{EXECUTIONS, MISSES};
use crate::model::{Map, Text, text};
use crate::report::{Order, Section, Tables, index_label};

const MOST_ROWS: usize = 1500;
const MOST_CHANGED: usize = 200;
/// A table this short shows its unchanged rows too.
const FEW_ROWS: usize = 20;

impl Sheet<'_> {
    pub(super) fn execution_counts(&self) -> Section {
        let rows = self.rows(EXECUTIONS);
        let mut blocks = self.execution_table("Instruction", &rows, MISSES);
        let totals: Vec<Row> = instruction_totals(self.joined)
            .into_iter()
            .map(|(name, rows)| Row::derived(name, Tables::sum(rows)))
            .collect();
        if !totals.is_empty() {
            blocks.push(Block::Paragraph("Totals of instructions that were split or fused. A fused instruction counts once for each of its parts.".into()));
            blocks.extend(
                self.tables.of("Total", Order::ChangesFirst).build(&totals, |row| {
                    text!(Text::code(row.key.as_str()), " with its variants")
                }),
            );
        }
        blocks.extend(self.unknown_tables(self.unknown_in(Some(EXECUTION_COUNTS))));
        Section {
            title: EXECUTION_COUNTS.into(),
            summary: self.tables.tally(rows, "tier-1 instruction"),
            blocks,
        }
    }

    pub(super) fn execution_table(
        &self,
        subject: &'static str,
        rows: &[&Row],
        miss_pattern: &str,
    ) -> Vec<Block> {
        let total = Tables::sum(rows.iter().copied());
        // Misses booked on a family's name belong to its members, not to its generic instruction.
        let member_misses = self
            .rows(miss_pattern)
            .into_iter()
            .filter(|row| !self.joined.aligned.is_family(row.key.index()));
        let misses: Map<&str, &Row> = member_misses.map(|row| (row.key.index(), row)).collect();
        let miss_rate = |row: &Row| {
            misses.get(row.key.index()).map_or(Cell::Empty, |misses| match misses.basis() {
                Basis::Unreliable => Cell::Text("unreliable".into()),
                _ => Cell::Share(Tables::shares(misses.reliable(), row.reliable())),
            })
        };
        let order = if rows.len() > FEW_ROWS { Order::ChangesOnly } else { Order::ChangesFirst };
        let table = self
            .tables
            .of(subject, order)
            .limit(if self.joined.comparison.is_pair() { MOST_CHANGED } else { MOST_ROWS })
            .share_of(|_| total)
            .cumulative();
        table.column(Column::right("Miss rate"), miss_rate).build(rows.iter().copied(), index_label)
    }

    /// A table of one counter by instruction, with each instruction's share of the sum.
    pub(super) fn by_instruction(
        &self,
        subject: &'static str,
        rows: &[&Row],
        limit: usize,
    ) -> Vec<Block> {
        let total = Tables::sum(rows.iter().copied());
        self.tables
            .of(subject, Order::ChangesOnly)
            .limit(limit)
            .share_of(|_| total)
            .build(rows.iter().copied(), index_label)
    }

    /// A fold inside a section, unless there is nothing to put in it.
    pub(super) fn fold(
        &self,
        title: impl Into<Text>,
        rows: &[&Row],
        noun: &str,
        blocks: Vec<Block>,
    ) -> Option<Block> {
        (!blocks.is_empty()).then(|| Block::Fold {
            summary: text!(title, ": ", self.tables.tally(rows.iter().copied(), noun)),
            blocks,
        })
    }
}
