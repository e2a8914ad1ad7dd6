//! Which instruction follows which.

use std::cmp::Reverse;

use super::sheet::Sheet;
use crate::compare::Row;
use crate::document::Block;
use crate::formats::pystats::keys::catalogue::{EXECUTIONS, PAIRS, UOP_PAIRS};
use crate::model::{Arrange, Count, Map, Text, text};
use crate::report::{Order, Section, Tables};

const MOST_PAIRS: usize = 100;
const MOST_CHANGED_PAIRS: usize = 40;
const MOST_NEIGHBOURS: usize = 5;
/// The report on one run shows every instruction, and a build has at most this many.
const MOST_INSTRUCTIONS: usize = 256;
/// Between two runs nearly every instruction differs a little, so few are shown. `explain` shows any other.
const MOST_CHANGED_INSTRUCTIONS: usize = 5;

/// A pair that starts with `CACHE` (opcode 0) is not real: it counts entries into the interpreter.
fn is_real_pair(row: &&Row) -> bool {
    !matches!(row.key.index(), "CACHE" | "0")
}

impl Sheet<'_> {
    pub(super) fn pair_counts(&self) -> Section {
        let mut pairs = self.rows(PAIRS);
        let entries: Vec<&Row> = pairs.extract_if(.., |row| !is_real_pair(row)).collect();
        let mut blocks = self.pair_table(&pairs, self.joined.instructions());
        let first_instructions = self.neighbour_table("First instruction", &entries, 1, MOST_PAIRS);
        blocks.extend(self.fold(
            "Entries into the interpreter",
            &entries,
            "first instruction",
            first_instructions,
        ));
        Section { title: "Pair counts".into(), summary: self.tables.tally(pairs, "pair"), blocks }
    }

    pub(super) fn pair_table(&self, pairs: &[&Row], executions: [Option<Count>; 2]) -> Vec<Block> {
        let label =
            |row: &Row| text!(Text::code(row.key.index()), " → ", Text::code(row.key.indexes()[1]));
        self.tables
            .of("Pair", Order::ChangesOnly)
            .limit(if self.joined.comparison.is_pair() { MOST_CHANGED_PAIRS } else { MOST_PAIRS })
            .share_of(|_| executions)
            .cumulative()
            .build(pairs.iter().copied(), label)
    }

    pub(super) fn neighbours(&self) -> Section {
        // Predecessors, then successors.
        let mut by_instruction: Map<&str, [Vec<&Row>; 2]> = Map::default();
        let pairs = self.rows(PAIRS);
        let by_first = pairs.chunk_by(|a, b| a.key.index() == b.key.index());
        for rows in by_first.filter(|rows| is_real_pair(&rows[0])) {
            by_instruction.entry(rows[0].key.index()).or_default()[1].extend(rows);
            for row in rows {
                by_instruction.entry(row.key.indexes()[1]).or_default()[0].push(row);
            }
        }
        let all = by_instruction.len();
        let is_pair = self.joined.comparison.is_pair();
        let sizes: Map<&str, &Row> =
            self.rows(EXECUTIONS).into_iter().map(|row| (row.key.index(), row)).collect();
        let mut instructions: Vec<_> = by_instruction
            .into_iter()
            .filter(|(_, rows)| !is_pair || rows.iter().flatten().any(|row| row.is_changed()))
            .collect();
        instructions.arrange_by_key(|(name, rows)| {
            let change: Count = rows.iter().flatten().map(|row| row.change_size()).sum();
            (Reverse((change, sizes.get(name).map(|row| row.counts()))), *name)
        });
        let changed = instructions.len();
        let most = if is_pair { MOST_CHANGED_INSTRUCTIONS } else { MOST_INSTRUCTIONS };

        let fold = |(name, [before, after]): (&str, [Vec<&Row>; 2])| {
            let mut blocks = self.neighbour_table("Predecessor", &before, 0, MOST_NEIGHBOURS);
            blocks.extend(self.neighbour_table("Successor", &after, 1, MOST_NEIGHBOURS));
            Block::Fold {
                summary: text!(
                    Text::code(name),
                    ": ",
                    self.tables.tally(before.into_iter().chain(after), "neighbour")
                ),
                blocks,
            }
        };
        let mut blocks: Vec<Block> = instructions.into_iter().take(most).map(fold).collect();
        if changed > most {
            blocks.push(Block::Paragraph(Text::marked(&format!(
                "And {} more, which `pystats-diff explain NAME` shows.",
                changed - most
            ))));
        }
        Section {
            title: "Predecessors and successors".into(),
            summary: text!("The neighbours of ", self.tables.tally_of(changed, all, "instruction")),
            blocks,
        }
    }

    /// The tables of predecessors and successors of a tier-1 instruction or a uop.
    pub(super) fn neighbours_of(&self, name: &str) -> Vec<Block> {
        let pairs = self.rows(if name.starts_with('_') { UOP_PAIRS } else { PAIRS });
        let table = |(subject, other): (&'static str, usize)| {
            let neighbours: Vec<&Row> = pairs
                .iter()
                .copied()
                .filter(|row| is_real_pair(row) && row.key.indexes()[1 - other] == name)
                .collect();
            self.neighbour_table(subject, &neighbours, other, 2 * MOST_NEIGHBOURS)
        };
        [("Predecessor", 0), ("Successor", 1)].into_iter().flat_map(table).collect()
    }

    /// A table of pairs that share one instruction. `index` picks the other instruction, which
    /// labels the row.
    fn neighbour_table(
        &self,
        subject: &'static str,
        pairs: &[&Row],
        index: usize,
        limit: usize,
    ) -> Vec<Block> {
        let total = Tables::sum(pairs.iter().copied());
        self.tables
            .of(subject, Order::ChangesOnly)
            .limit(limit)
            .share_of(|_| total)
            .build(pairs.iter().copied(), |row| Text::code(row.key.indexes()[index]))
    }
}
