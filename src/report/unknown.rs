//! Sections and tables for counters that no catalogue lists, arranged by the form of their keys alone.

use std::cmp::Reverse;

use super::table::{Order, Section, Tables, key_label};
use crate::compare::Row;
use crate::document::{Block, Figure, counted};
use crate::model::{Arrange, Count, Text, grouped, text};

const MOST_ROWS: usize = 200;
/// At most this many groups get a table or a section each. The rest share one.
const MOST_GROUPS: usize = 40;
/// A table of numbered phrases with more rows than this is summed into power-of-two buckets.
const MOST_NUMBERS: usize = 40;

/// `lazy_import_reified` becomes `Lazy import reified`.
pub fn label_from_field(field: &str) -> Text {
    text!(field.replace(['_', '.'], " ").split_whitespace().collect::<Vec<_>>().join(" "))
        .capitalized()
}

/// Rows that make one table.
struct Group<'a> {
    /// A label made from the keys, or the part that the keys have in common.
    title: Text,
    rows: Vec<&'a Row>,
}

impl Tables<'_> {
    /// One section for each first segment of the keys. Keys whose first segment is `phrases` have free
    /// text as their index, and get a section at the end.
    pub fn unknown_sections(
        self,
        rows: Vec<&Row>,
        phrases: &str,
        tables_of: &dyn Fn(&[&Row]) -> Vec<Block>,
    ) -> Vec<Section> {
        let (free_form, named): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|row| row.key.root() == phrases);
        let by_root = grouped(named.into_iter().map(|row| (row.key.root(), row)));
        let groups =
            by_root.into_iter().map(|(root, rows)| Group { title: label_from_field(root), rows });
        let (groups, rest) = largest_groups(groups.collect());
        let section = |title, rows: &[&Row], blocks| Section {
            title,
            summary: self.tally(rows.iter().copied(), "counter"),
            blocks,
        };
        let mut sections: Vec<Section> = groups
            .into_iter()
            .map(|group| section(group.title, &group.rows, tables_of(&group.rows)))
            .collect();
        sections.push(section(
            "Further counters".into(),
            &rest,
            self.plain_table(&rest, &key_label),
        ));
        sections.push(section(
            "Free-form counters".into(),
            &free_form,
            self.phrase_tables(&free_form),
        ));
        sections
    }

    /// A table of plain fields, then one for each set of keys that differ only in an index.
    pub fn unknown_tables(self, rows: &[&Row], label: &dyn Fn(&Row) -> Text) -> Vec<Block> {
        let by_shape = grouped(rows.iter().map(|&row| (row.key.shape(), row)));
        let (arrays, fields): (Vec<_>, Vec<_>) =
            by_shape.into_iter().partition(|(_, rows)| rows.len() > 1);
        let (arrays, mut rest) = largest_groups(
            arrays
                .into_iter()
                .map(|(shape, rows)| Group { title: Text::code(shape.to_string()), rows })
                .collect(),
        );
        rest.extend(fields.into_iter().flat_map(|(_, rows)| rows));

        let mut blocks = self.plain_table(&rest, label);
        for Group { title, rows } in arrays {
            blocks.push(Block::Paragraph(title));
            let is_histogram = rows[0].key.shape().to_string().ends_with("_hist[*]");
            blocks.extend(match is_histogram && rows[0].key.indexes()[1].is_empty() {
                true => self.histogram("Bucket", &rows, |bucket| text!(bucket.to_string())),
                false => self.shares_table("Index", &rows, &indexes_label),
            });
        }
        blocks
    }

    /// Buckets in order, without the empty ones at either end.
    pub fn histogram(
        self,
        subject: &'static str,
        rows: &[&Row],
        label: impl Fn(u32) -> Text,
    ) -> Vec<Block> {
        let totals = Self::sum(rows.iter().copied());
        let mut buckets = rows.to_vec();
        buckets.arrange_by_key(|row| &row.key);
        let is_used = |row: &&Row| row.counts().iter().any(|&count| count > Some(0));
        let Some((first, last)) =
            buckets.iter().position(is_used).zip(buckets.iter().rposition(is_used))
        else {
            return vec![Block::Paragraph("All buckets are empty.".into())];
        };
        let label = |row: &Row| row.key.index().parse().map_or_else(|_| indexes_label(row), &label);
        self.of(subject, Order::Histogram)
            .limit(MOST_ROWS)
            .share_of(|_| totals)
            .build(buckets[first..=last].iter().copied(), label)
    }

    fn plain_table(self, rows: &[&Row], label: &dyn Fn(&Row) -> Text) -> Vec<Block> {
        self.of("Counter", Order::ChangesFirst).limit(MOST_ROWS).build(rows.iter().copied(), label)
    }

    fn shares_table(
        self,
        subject: &'static str,
        rows: &[&Row],
        label: &dyn Fn(&Row) -> Text,
    ) -> Vec<Block> {
        let totals = Self::sum(rows.iter().copied());
        self.of(subject, Order::ChangesFirst)
            .limit(MOST_ROWS)
            .share_of(|_| totals)
            .build(rows.iter().copied(), label)
    }

    fn phrase_tables(self, rows: &[&Row]) -> Vec<Block> {
        let (mut numbered, mut loose) = (Vec::new(), Vec::new());
        for &row in rows {
            match split_at_number(row.key.index()) {
                Some((before, _, after)) => numbered.push(((before, after), row)),
                None => loose.push(row),
            }
        }
        let numbered = grouped(numbered).into_iter().map(|((before, after), rows)| Group {
            title: Text::code(format!("{before}N{after}")),
            rows,
        });
        let (numbered, rest) = largest_groups(keep_plural(numbered, &mut loose));
        loose.extend(rest);

        let alike = grouped(loose.drain(..).map(|row| (first_word(row.key.index()), row)))
            .into_iter()
            .map(|(_, rows)| Group {
                title: Text::code(format!("{} …", shared_words(&rows))),
                rows,
            });
        let (alike, rest) = largest_groups(keep_plural(alike, &mut loose));
        loose.extend(rest);

        let phrase = |row: &Row| Text::code(row.key.index());
        let numbered = numbered
            .into_iter()
            .map(|group| (group.weight(), group.title.clone(), self.numbered_table(group.rows)));
        let alike = alike.into_iter().map(|group| {
            (group.weight(), group.title, self.shares_table("Counter", &group.rows, &phrase))
        });
        let mut tables: Vec<_> = numbered.chain(alike).collect();
        tables.arrange_by_key(|table| Reverse(table.0));
        let mut blocks: Vec<Block> = tables
            .into_iter()
            .flat_map(|(_, title, table)| [Block::Paragraph(title)].into_iter().chain(table))
            .collect();
        if !blocks.is_empty() && !loose.is_empty() {
            blocks.push(Block::Paragraph("Other phrases".into()));
        }
        blocks.extend(self.plain_table(&loose, &phrase));
        blocks
    }

    fn numbered_table(self, mut rows: Vec<&Row>) -> Vec<Block> {
        let number =
            |row: &Row| split_at_number(row.key.index()).map_or(0, |(_, number, _)| number);
        let totals = Self::sum(rows.iter().copied());
        let table = self.of("Counter", Order::Histogram).share_of(|_| totals);
        if rows.len() <= MOST_NUMBERS {
            rows.arrange_by_key(|row| (number(row), &row.key));
            return table.build(rows, |row| Text::code(row.key.index()));
        }
        let by_bound =
            grouped(rows.into_iter().map(|row| (u128::from(number(row)).next_power_of_two(), row)));
        let buckets: Vec<Row> = by_bound
            .into_iter()
            .map(|(bound, rows)| {
                Row::derived(
                    &format!("N = {} ({})", bucket_range(bound), counted(rows.len(), "counter")),
                    Self::sum(rows),
                )
            })
            .collect();
        table.build(&buckets, |row| text!(row.key.to_string()))
    }
}

/// The values above half of `bound` and up to it: `9–16`.
pub fn bucket_range(bound: u128) -> String {
    match bound {
        ..=1 => "0–1".to_owned(),
        2 => "2".to_owned(),
        _ => format!("{}–{}", Figure::count(bound / 2 + 1).exact(), Figure::count(bound).exact()),
    }
}

impl Group<'_> {
    /// Orders groups by their largest change, and then by that row's counts.
    fn weight(&self) -> Option<(Count, [Option<Count>; 2])> {
        self.rows.iter().map(|row| (row.change_size(), row.reliable())).max()
    }
}

/// The heaviest groups, and the rows of the rest.
fn largest_groups(mut groups: Vec<Group<'_>>) -> (Vec<Group<'_>>, Vec<&Row>) {
    groups.arrange_by_key(|group| Reverse(group.weight()));
    let rest = groups.split_off(groups.len().min(MOST_GROUPS));
    (groups, rest.into_iter().flat_map(|group| group.rows).collect())
}

/// Keeps the groups that have several rows, and moves the rows of the others to `loose`.
fn keep_plural<'a>(
    groups: impl Iterator<Item = Group<'a>>,
    loose: &mut Vec<&'a Row>,
) -> Vec<Group<'a>> {
    let (plural, single): (Vec<_>, Vec<_>) = groups.partition(|group| group.rows.len() > 1);
    loose.extend(single.into_iter().flat_map(|group| group.rows));
    plural
}

fn indexes_label(row: &Row) -> Text {
    match row.key.indexes() {
        [index, ""] => Text::code(index),
        [first, second] => text!(Text::code(first), ", ", Text::code(second)),
    }
}

/// Splits a phrase at its last number: the text before, the number, and the text after.
fn split_at_number(phrase: &str) -> Option<(&str, u64, &str)> {
    let end = phrase.rfind(|c: char| c.is_ascii_digit())? + 1;
    let before = phrase[..end].trim_end_matches(|c: char| c.is_ascii_digit());
    Some((before, phrase[before.len()..end].parse().ok()?, &phrase[end..]))
}

fn first_word(phrase: &str) -> &str {
    phrase.split(' ').next().unwrap_or_default()
}

fn shared_words(rows: &[&Row]) -> String {
    let words = |at: usize| rows[at].key.index().split(' ');
    let shared =
        (0..rows.len()).map(|at| words(0).zip(words(at)).take_while(|(a, b)| a == b).count()).min();
    words(0).take(shared.unwrap_or(0)).collect::<Vec<_>>().join(" ")
}
