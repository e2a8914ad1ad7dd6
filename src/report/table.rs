//! The one way in which rows of counters become a table, for one run or two.

use std::cmp::Reverse;

use crate::compare::{Comparison, Row, RowId, ratio};
use crate::document::{Bar, Block, Cell, Chart, Column, Figure, Precision, Table, Unit, counted};
use crate::model::{Arrange, BASE, Count, Effect, HEAD, Map, Text, text};

/// Makes the tables of one report.
#[derive(Clone, Copy)]
pub struct Tables<'a> {
    pub comparison: &'a Comparison<'a>,
    marks: &'a Map<RowId, Effect>,
}

/// A heading and a fold of the full view.
#[derive(Clone, Debug)]
pub struct Section {
    pub title: Text,
    /// The line that says what the closed fold holds.
    pub summary: Text,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Changed rows, the largest change first. Unchanged rows are only counted.
    ChangesOnly,
    /// Changed rows, the largest change first, and then unchanged rows by size.
    ChangesFirst,
    /// As given for one run. For two, changed rows come first, the largest change first.
    Listed,
    /// As given, each with a bar.
    Histogram,
}

type Totals = [Option<Count>; 2];
type ByRow<'a, T> = Box<dyn Fn(&Row) -> T + 'a>;

/// The options of one table.
pub struct CounterTable<'a> {
    tables: Tables<'a>,
    subject: Text,
    order: Order,
    limit: usize,
    precision: Precision,
    unit: ByRow<'a, Unit>,
    share_of: Option<ByRow<'a, Totals>>,
    /// Whether a share can truly be over 100%.
    may_exceed: bool,
    keeps_zeros: bool,
    cumulative: bool,
    extra: Vec<(Column, ByRow<'a, Cell>)>,
}

impl<'a> Tables<'a> {
    pub fn new(comparison: &'a Comparison, marks: &'a Map<RowId, Effect>) -> Self {
        Self { comparison, marks }
    }

    /// Starts a table whose first column is headed `subject`.
    pub fn of(self, subject: &'static str, order: Order) -> CounterTable<'a> {
        CounterTable {
            tables: self,
            subject: subject.into(),
            order,
            limit: 1000,
            precision: Precision::Exact,
            unit: Box::new(|_| Unit::Count),
            share_of: None,
            may_exceed: false,
            keeps_zeros: false,
            cumulative: false,
            extra: Vec::new(),
        }
    }

    /// `12 of 140 instructions changed`, or `140 instructions` for one run.
    pub fn tally<'r>(self, rows: impl IntoIterator<Item = &'r Row>, noun: &str) -> Text {
        let (all, changed) = rows
            .into_iter()
            .fold((0, 0), |(all, changed), row| (all + 1, changed + usize::from(row.is_changed())));
        self.tally_of(changed, all, noun)
    }

    pub fn tally_of(self, changed: usize, all: usize, noun: &str) -> Text {
        let (is_empty, all) = (all == 0, counted(all, noun));
        text!(match changed {
            _ if !self.comparison.is_pair() || is_empty => all,
            0 => format!("{all}, none changed"),
            _ => format!("{} of {all} changed", Figure::count(changed).exact()),
        })
    }

    /// Adds up the reliable counts of each side that has any.
    pub fn sum<'r>(rows: impl IntoIterator<Item = &'r Row>) -> Totals {
        rows.into_iter().map(Row::reliable).fold([None; 2], |sum, counts| {
            [BASE, HEAD]
                .map(|side| counts[side].map(|count| count + sum[side].unwrap_or(0)).or(sum[side]))
        })
    }

    /// `part / whole` on each side where that is defined.
    pub fn shares(part: Totals, whole: Totals) -> [Option<f64>; 2] {
        [BASE, HEAD]
            .map(|side| Some(part[side]? as f64 / whole[side].filter(|&whole| whole > 0)? as f64))
    }

    /// The columns of a table of values, after the first.
    pub(super) fn value_columns(self, single: &'static str) -> Vec<Column> {
        let titles: &[&'static str] =
            if self.comparison.is_pair() { &["Base", "Head", "Δ", "Ratio"] } else { &[single] };
        titles.iter().map(|&title| Column::right(title)).collect()
    }
}

impl<'a> CounterTable<'a> {
    /// Shows at most this many rows, and counts the rest.
    #[must_use]
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// For rows that were asked for by name: shows those that are zero on both sides too.
    #[must_use]
    pub fn with_zeros(self) -> Self {
        Self { keeps_zeros: true, ..self }
    }

    #[must_use]
    pub fn rounded(self) -> Self {
        Self { precision: Precision::Rounded, ..self }
    }

    #[must_use]
    pub fn unit(self, unit: impl Fn(&Row) -> Unit + 'a) -> Self {
        Self { unit: Box::new(unit), ..self }
    }

    /// Adds a column with each row's share of a total.
    #[must_use]
    pub fn share_of(self, totals: impl Fn(&Row) -> Totals + 'a) -> Self {
        Self { share_of: Some(Box::new(totals)), ..self }
    }

    /// Like `share_of`, for rows that may rightly be larger than the total.
    #[must_use]
    pub fn multiple_of(self, totals: impl Fn(&Row) -> Totals + 'a) -> Self {
        Self { may_exceed: true, ..self.share_of(totals) }
    }

    /// For one run, adds a running sum of the shares.
    #[must_use]
    pub fn cumulative(self) -> Self {
        Self { cumulative: !self.tables.comparison.is_pair(), ..self }
    }

    /// Adds a column. It is dropped if all its cells are empty.
    #[must_use]
    pub fn column(mut self, column: Column, cell: impl Fn(&Row) -> Cell + 'a) -> Self {
        self.extra.push((column, Box::new(cell)));
        self
    }

    /// The table, or a line that says why there is none; nothing if there are no rows.
    pub fn build<'r>(
        &self,
        rows: impl IntoIterator<Item = &'r Row>,
        label: impl Fn(&Row) -> Text,
    ) -> Vec<Block> {
        self.build_from(rows.into_iter().collect(), &label)
    }

    fn build_from(&self, mut rows: Vec<&Row>, label: &dyn Fn(&Row) -> Text) -> Vec<Block> {
        let mut table = self.choose(&mut rows);
        if rows.is_empty() {
            return table
                .footer()
                .map(|footer| Block::Paragraph(footer.into()))
                .into_iter()
                .collect();
        }
        self.fill(&mut table, &rows, label);
        let chart = (self.order == Order::Histogram).then(|| {
            let values = |row: &Row| {
                let [base, head] = row.reliable().map(|count| count.map(|count| count as f64));
                [base.filter(|_| self.tables.comparison.is_pair()), head]
            };
            let bars = rows
                .iter()
                .map(|row| Bar { label: label(row), values: values(row), effect: None })
                .collect();
            Block::Chart(Chart { title: self.subject.clone(), unit: (self.unit)(rows[0]), bars })
        });
        chart.into_iter().chain([Block::Table(table)]).collect()
    }

    /// Sorts `rows` and cuts them to the limit. Returns an empty table that counts what was left out.
    fn choose(&self, rows: &mut Vec<&Row>) -> Table {
        let is_pair = self.tables.comparison.is_pair();
        let mut table = Table::default();
        if is_pair {
            let all = rows.len();
            let is_counted =
                |row: &Row| self.keeps_zeros || row.counts().iter().any(|&count| count > Some(0));
            rows.retain(|row| {
                row.is_changed() || (self.order != Order::ChangesOnly && is_counted(row))
            });
            table.unchanged = all - rows.len();
        }
        match self.order {
            Order::Histogram => {}
            Order::Listed => {
                rows.arrange_by_key(|row| Reverse((row.is_changed(), row.change_size())))
            }
            Order::ChangesOnly | Order::ChangesFirst => {
                // Reliable counts fit in 64 bits.
                let rank = |row: &Row| {
                    let [base, head] = row.reliable().map(|count| count.unwrap_or(0) as u64);
                    Reverse((row.is_changed(), base.abs_diff(head), head))
                };
                let mut ranked: Vec<_> = rows.iter().map(|&row| (rank(row), row)).collect();
                let by_rank =
                    |a: &(_, &Row), b: &(_, &Row)| Ord::cmp(&(&a.0, &a.1.key), &(&b.0, &b.1.key));
                if ranked.len() > self.limit {
                    ranked.select_nth_unstable_by(self.limit, by_rank);
                }
                let shown = self.limit.min(ranked.len());
                ranked[..shown].sort_unstable_by(by_rank);
                rows.iter_mut().zip(ranked).for_each(|(slot, (_, row))| *slot = row);
            }
        }
        if rows.len() > self.limit {
            let cut = rows.split_off(self.limit);
            table.cut = cut.len();
            if let Some(totals) = self.share_of.as_ref().filter(|_| self.order != Order::Listed) {
                let [base, head] = Tables::shares(Tables::sum(cut.iter().copied()), totals(cut[0]));
                table.cut_share = head.or(base);
            }
        }
        table
    }

    fn fill(&self, table: &mut Table, rows: &[&Row], label: &dyn Fn(&Row) -> Text) {
        table.columns.push(Column::left(self.subject.to_string()));
        table.columns.extend(self.tables.value_columns(if (self.unit)(rows[0]) == Unit::Count {
            "Count"
        } else {
            "Total"
        }));
        let width = table.columns.len() + 1 + self.extra.len();
        table.rows = rows.iter().map(|row| self.value_cells(row, label(row), width)).collect();

        let mut add =
            |column: Column, cell: &mut dyn FnMut(&Row) -> Cell| {
                table.rows.iter_mut().zip(rows).for_each(|(cells, row)| cells.push(cell(row)));
                if table.rows.iter().all(|cells| {
                    matches!(cells.last(), Some(Cell::Empty | Cell::Share([None, None])))
                }) {
                    table.rows.iter_mut().for_each(|cells| drop(cells.pop()));
                } else {
                    table.columns.push(column);
                }
            };
        if let Some(totals) = &self.share_of {
            add(Column::right("Share"), &mut |row| {
                Cell::Share(Tables::shares(row.reliable(), totals(row)))
            });
            let mut sum = 0;
            if self.cumulative {
                add(Column::right("Cumulative"), &mut |row| {
                    sum += row.reliable()[HEAD].unwrap_or(0);
                    Cell::Share(Tables::shares([Some(sum); 2], totals(row)))
                });
            }
        }
        if self.order == Order::Histogram {
            let longest =
                rows.iter().flat_map(|row| row.reliable()).flatten().max().unwrap_or(0).max(1)
                    as f64;
            let sides: &[_] = if self.tables.comparison.is_pair() {
                &[(BASE, "Base shape"), (HEAD, "Head shape")]
            } else {
                &[(HEAD, "Shape")]
            };
            for &(side, title) in sides {
                add(Column::left(title), &mut |row| {
                    row.reliable()[side]
                        .map_or(Cell::Empty, |count| Cell::Bar(count as f64 / longest))
                });
            }
        }
        for (column, cell) in &self.extra {
            add(column.clone(), &mut |row| cell(row));
        }
        add(Column::left("Note"), &mut |row| self.note(row).map_or(Cell::Empty, Cell::Text));
    }

    fn note(&self, row: &Row) -> Option<Text> {
        let totals = self.share_of.as_ref().filter(|_| !self.may_exceed);
        let shares = totals.map_or([None; 2], |totals| Tables::shares(row.reliable(), totals(row)));
        // A share over 100% means that the part or the whole was miscounted.
        let is_over = shares.iter().any(|&share| share > Some(1.0));
        let over = is_over.then(|| text!("unreliable: a share over 100%"));
        row.note().cloned().into_iter().chain(over).reduce(|note, over| text!(note, "; ", over))
    }

    fn value_cells(&self, row: &Row, label: Text, width: usize) -> Vec<Cell> {
        let unit = (self.unit)(row);
        let figure = |count: Count| Figure::Whole(count as i128, unit);
        let [base, head] = row.shown().map(|count| {
            count.map_or(Cell::Missing, |count| Cell::Value(figure(count), self.precision))
        });
        let mut cells = Vec::with_capacity(width);
        cells.push(Cell::Text(label));
        if !self.tables.comparison.is_pair() {
            cells.push(head);
            return cells;
        }
        let [delta, quotient] = row.comparable().map_or([Cell::Missing, Cell::Missing], |counts| {
            let effect = self.tables.marks.get(&row.id).copied();
            let quotient = ratio(counts.map(|count| count as f64))
                .map_or(Cell::Empty, |ratio| Cell::Ratio(ratio, effect));
            [
                Cell::Delta(figure(counts[HEAD]).minus(figure(counts[BASE])), self.precision),
                quotient,
            ]
        });
        cells.extend([base, head, delta, quotient]);
        cells
    }
}

/// Labels a row with its key.
pub fn key_label(row: &Row) -> Text {
    Text::code(row.key.as_str())
}

/// Labels a row with the first index of its key.
pub fn index_label(row: &Row) -> Text {
    Text::code(row.key.index())
}
