//! The sections of the full view.

use super::figures;
use super::keys::{self, Timed, group};
use super::variables::{LOGS, STATISTICS};
use crate::compare::{Comparison, Row};
use crate::document::{Block, Cell, Column, Figure, Table, Unit};
use crate::model::{Arrange, BASE, HEAD, Key, Shape, Text, text};
use crate::report::{Order, Section, Tables, index_label};

const THREADS: &str = "Threads";
const LIBRARIES: [(&str, Timed); 2] = [
    ("Libraries, exclusive", keys::LIBRARY_EXCLUSIVE),
    ("Libraries, inclusive", keys::LIBRARY_INCLUSIVE),
];
const FUNCTIONS: [(&str, Timed); 2] = [
    ("Functions, exclusive", keys::FUNCTION_EXCLUSIVE),
    ("Functions, inclusive", keys::FUNCTION_INCLUSIVE),
];
const VARIABLES: &str = "Dashboard variables";
const MARKERS: &str = "Markers";
const SAMPLING: &str = "Sampling";

const MOST_ROWS: usize = 100;
const SAMPLING_ROWS: [(&str, &str); 9] = [
    (keys::SAMPLES, "Samples"),
    (keys::FAILED_BACKTRACES, "Failed backtraces"),
    (keys::THREAD_SAMPLES, "Thread-samples"),
    (keys::RUNNING_AS_RECORDED, "Running, as recorded"),
    (keys::TO_RUNNING, "Deduced to be running"),
    (keys::TO_SLEEPING, "Deduced to be sleeping"),
    (keys::RUNNING.samples, "Running, after deduction"),
    (keys::STACKS, "Running, with a stack"),
    (keys::MARKERS, "Markers"),
];

pub fn title_of(key: &Key) -> &'static str {
    let holds =
        |(_, keys): &(&str, Timed)| [keys.samples, keys.time].map(Shape::of).contains(&key.shape());
    match group(key) {
        "thread" => THREADS,
        "var" => VARIABLES,
        "marker" => MARKERS,
        _ => {
            LIBRARIES.into_iter().chain(FUNCTIONS).find(holds).map_or(SAMPLING, |(title, _)| title)
        }
    }
}

pub fn all(comparison: &Comparison, tables: Tables) -> Vec<Section> {
    let sheet = Sheet { comparison, tables };
    let mut sections = vec![sheet.times(THREADS, ["Thread", "thread"], keys::THREAD)];
    sections
        .extend(LIBRARIES.map(|(title, keys)| sheet.times(title, ["Library", "library"], keys)));
    sections
        .extend(FUNCTIONS.map(|(title, keys)| sheet.times(title, ["Function", "function"], keys)));
    sections.extend([sheet.variables(), sheet.markers(), sheet.sampling()]);
    sections
}

/// For one run: the libraries in which most time is spent.
pub fn busiest_libraries(comparison: &Comparison, tables: Tables) -> Vec<Block> {
    let rows = comparison
        .shaped(keys::LIBRARY_EXCLUSIVE.time)
        .filter(|row| !comparison.is_pair() && row.counts()[HEAD] > Some(0));
    let table = tables.of("Most time in", Order::ChangesFirst).limit(5).unit(|_| Unit::Nanoseconds);
    table.multiple_of(|_| comparison.counts(keys::RUNNING.time)).build(rows, index_label)
}

struct Sheet<'a> {
    comparison: &'a Comparison<'a>,
    tables: Tables<'a>,
}

impl Sheet<'_> {
    fn times(
        &self,
        title: &'static str,
        [subject, noun]: [&'static str; 2],
        keys: Timed,
    ) -> Section {
        let comparison = self.comparison;
        let counts = |pattern, row: &Row| {
            figures::raw(self.comparison, keys::fill(pattern, row.key.indexes()).as_str())
        };
        let is_thread = keys == keys::THREAD;
        let rows: Vec<&Row> = (comparison.shaped(keys.time))
            .filter(|row| {
                is_thread || counts(keys.samples, row).iter().any(|&count| count > Some(0))
            })
            .collect();
        let samples = |pattern, row: &Row| {
            both(counts(pattern, row).map(|count| Some(Figure::count(count?).exact())))
        };
        let mut table = (self.tables.of(subject, Order::ChangesFirst).limit(MOST_ROWS))
            .unit(|_| Unit::Nanoseconds)
            .multiple_of(|_| comparison.counts(keys::RUNNING.time))
            .column(Column::right("Samples"), |row| samples(keys.samples, row));
        if is_thread {
            table = table.column(Column::right("Out of"), |row| samples(keys::THREAD_SEEN, row));
        }
        let label = |row: &Row| match row.key.indexes() {
            [name, ""] => Text::code(name),
            [library, keys::NO_SYMBOL] => text!("No symbol, in ", Text::code(library)),
            [library, symbol] => text!(Text::code(symbol), " in ", Text::code(library)),
        };
        let mut blocks = table.build(rows.iter().copied(), label);
        let is_inclusive = [keys::LIBRARY_INCLUSIVE, keys::FUNCTION_INCLUSIVE].contains(&keys);
        if is_inclusive && let Some(Block::Table(table)) = blocks.last_mut() {
            // Inclusive times overlap, so their sum is no share of anything.
            table.cut_share = None;
        }
        let what = match (is_thread, is_inclusive) {
            (true, _) => "Running time, by name: ",
            (_, true) => "Running time anywhere on the stack: ",
            _ => "Running time in the innermost frame: ",
        };
        Section { title: title.into(), summary: text!(what, self.tables.tally(rows, noun)), blocks }
    }

    fn variables(&self) -> Section {
        let mut variables: Vec<_> = (self.comparison.shaped(LOGS))
            .map(|row| {
                let figures = STATISTICS
                    .map(|name| figures::statistic(self.comparison, row.key.index(), name));
                let shown = figures.map(|sides| sides.map(|figure| figure.map(Figure::rounded)));
                let is_steady = shown.iter().all(|sides| sides[BASE] == sides[HEAD]);
                (is_steady, row.key.index(), shown)
            })
            .collect();
        variables.arrange();
        let changed = variables.iter().filter(|(is_steady, ..)| !is_steady).count();
        let summary = self.tables.tally_of(changed, variables.len(), "variable");
        let row = |(_, name, shown): (_, &str, [_; 4])| {
            let unit = match figures::type_of(self.comparison, name) {
                Some("rate-of-change") => ", a second",
                Some("int-ratio") => ", as the share of the first",
                _ => "",
            };
            [Cell::Text(text!(Text::code(name), unit))].into_iter().chain(shown.map(both)).collect()
        };
        let titles = ["Lowest", "Mean", "Highest", "Last"].map(Column::right);
        let table = Table {
            columns: [Column::left("Variable")].into_iter().chain(titles).collect(),
            rows: variables.into_iter().map(row).collect(),
            ..Table::default()
        };
        let blocks = Vec::from_iter((!table.rows.is_empty()).then_some(Block::Table(table)));
        Section { title: VARIABLES.into(), summary, blocks }
    }

    fn markers(&self) -> Section {
        let rows = self.comparison.shaped(keys::MARKER);
        Section {
            title: MARKERS.into(),
            summary: self.tables.tally(rows.clone(), "marker text"),
            blocks: self
                .tables
                .of("Text", Order::ChangesFirst)
                .limit(MOST_ROWS)
                .build(rows, index_label),
        }
    }

    fn sampling(&self) -> Section {
        let rows = SAMPLING_ROWS
            .map(|(key, label)| Row::derived(label, figures::raw(self.comparison, key)));
        let rows = rows.iter().filter(|row| row.counts() != [None; 2]);
        Section {
            title: SAMPLING.into(),
            summary: "The counts as recorded, and what deduction changed".into(),
            blocks: self
                .tables
                .of("Counter", Order::Listed)
                .build(rows, |row| row.key.to_string().into()),
        }
    }
}

/// `38 → 12`, or one figure if the sides agree.
fn both(sides: [Option<String>; 2]) -> Cell {
    let [base, head] = sides.map(|side| side.unwrap_or_else(|| "n/a".into()));
    Cell::Text(if base == head { head } else { format!("{base} → {head}") }.into())
}
