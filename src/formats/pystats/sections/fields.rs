//! Tables of plain counters, laid out by the catalogue.

use super::sheet::{GC, Sheet, home_of};
use crate::compare::{Row, RowSum};
use crate::document::{Block, Item, Mark, counted};
use crate::formats::pystats::keys::catalogue::{self, ENTRIES, Entry};
use crate::formats::pystats::keys::tables::Table;
use crate::model::{Arrange, Key, Set, Text, text};
use crate::report::{Order, Section, key_label, label_from_field};

const MOST_EXPLANATIONS: usize = 200;

impl<'a> Sheet<'a> {
    /// A section with one table of plain counters, followed by the unknown arrays that belong in it.
    pub(super) fn fields(&self, title: &'static str) -> Section {
        let (arrays, mut fields): (Vec<&Row>, Vec<&Row>) =
            self.unknown_in(Some(title)).iter().partition(|row| row.key.as_str().contains('['));
        fields.arrange_by_key(|row| &row.key);
        let mut rows = self.catalogued(|entry| home_of(&Key::new(entry.pattern)) == Some(title));
        if title == GC {
            rows.arrange_by(|a, b| a.key.index().cmp(b.key.index()));
        }
        rows.extend(fields);
        let mut blocks = self.field_table(&rows);
        blocks.extend(self.unknown_tables(&arrays));
        Section {
            title: title.into(),
            summary: self.tables.tally(rows.into_iter().chain(arrays), "counter"),
            blocks,
        }
    }

    /// The rows of the chosen entries, in the catalogue's order.
    pub(super) fn catalogued(&self, is_chosen: impl Fn(&Entry) -> bool) -> Vec<&'a Row> {
        let sorted_rows = |entry: &Entry| {
            let mut rows = self.rows(entry.pattern);
            rows.arrange_by_key(|row| &row.key);
            rows
        };
        ENTRIES.iter().filter(|entry| is_chosen(entry)).flat_map(sorted_rows).collect()
    }

    pub(super) fn field_table(&self, rows: &[&Row]) -> Vec<Block> {
        let comparison = self.joined.comparison;
        let denominator = |row: &Row| {
            catalogue::entry(&row.key).map_or([None; 2], |entry| {
                RowSum::of_keys(comparison, &entry.share_of()).counts(comparison)
            })
        };
        let mut blocks = self
            .tables
            .of("Counter", Order::Listed)
            .share_of(denominator)
            .build(rows.iter().copied(), label);
        blocks.extend(self.glossary(rows));
        blocks
    }

    pub(super) fn unknown_tables(&self, rows: &[&Row]) -> Vec<Block> {
        let mut blocks = self.tables.unknown_tables(rows, &label);
        blocks.extend(self.glossary(rows));
        blocks
    }

    /// Explains the counters, from the catalogue or else from the comments in a side's `pystats.h`.
    pub(super) fn glossary(&self, rows: &[&Row]) -> Option<Block> {
        let runs = self.joined.comparison.runs();
        let mut shapes: Vec<_> = rows
            .iter()
            .map(|row| row.key.shape())
            .collect::<Set<_>>()
            .into_iter()
            .map(|shape| Key::new(&shape.to_string()))
            .collect();
        shapes.arrange_by_key(|pattern| {
            (catalogue::entry(pattern).map_or(usize::MAX, |entry| entry.position), pattern.clone())
        });
        let explain = |pattern: &Key| {
            let from_header = || {
                runs.iter()
                    .rev()
                    .find_map(|run| Table::Explanations.of(&run.about).get(pattern.as_str()))
                    .map(|comment| text!(comment.clone()))
            };
            let explanation = catalogue::entry(pattern)
                .map(|entry| Text::marked(entry.explanation))
                .or_else(from_header)?;
            Some(Item {
                mark: Mark::Plain,
                text: text!(Text::code(pattern.as_str()), ": ", explanation),
            })
        };
        let items: Vec<Item> = shapes.iter().filter_map(explain).take(MOST_EXPLANATIONS).collect();
        (!items.is_empty()).then(|| Block::Fold {
            summary: format!("What is counted: {}", counted(items.len(), "explanation")).into(),
            blocks: vec![Block::List(items)],
        })
    }
}

/// A row's label, followed by its key, which users need for writing gates and filters.
fn label(row: &Row) -> Text {
    let words = match catalogue::entry(&row.key) {
        Some(entry) => entry.label.into(),
        None if row.key.as_str().contains('[') => return key_label(row),
        None => label_from_field(&row.key.as_str()[row.key.root().len()..]),
    };
    text!(words, " ", key_label(row))
}
