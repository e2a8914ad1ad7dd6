//! Fits a table's columns to a width, without losing a digit or a letter.
//!
//! As room shrinks, notes wrap and then move below their rows, shares lose their bars, long labels
//! take a line of their own, and finally the columns are split into panels that each repeat the labels.

use super::grid::{BAR_WIDTH, Content, Grid};

pub const GAP: usize = 2;
/// With less room than this for labels, the table is split.
const NARROWEST_LABELS: usize = 8;
/// A column of words that is wider than this holds notes, which can wrap or move below their rows.
const WIDEST_FIXED_WORDS: usize = 16;
const NARROWEST_WRAPPED_NOTE: usize = 30;
const SHORTEST_SHARE_BAR: usize = 5;
const LONGEST_BAR: usize = 24;

/// The labels and some of the other columns.
pub struct Panel {
    pub label_width: usize,
    pub slots: Vec<Slot>,
    /// Columns whose cells go below their rows.
    pub below: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub column: usize,
    pub width: usize,
    /// Draws the column's value as a bar.
    pub is_bar: bool,
}

impl Panel {
    pub fn width(&self) -> usize {
        self.label_width + self.slots.iter().map(|slot| GAP + slot.width).sum::<usize>()
    }
}

pub fn panels(grid: &Grid, width: usize) -> Vec<Panel> {
    let measures = &grid.measures;
    let (notes, fixed): (Vec<usize>, Vec<usize>) = (1..measures.len()).partition(|&column| {
        measures[column].content == Content::Words && measures[column].width > WIDEST_FIXED_WORDS
    });
    let mut panels: Vec<Panel> =
        split(grid, &fixed, width).into_iter().map(|columns| panel(grid, columns, width)).collect();
    // Notes are about the counts, so they go in the first panel, where the counts are.
    if let [first, others @ ..] = panels.as_mut_slice() {
        let least = |&note: &usize| GAP + measures[note].width.min(NARROWEST_WRAPPED_NOTE);
        let for_notes: usize = notes.iter().map(least).sum();
        let reserved = if first.width() + for_notes <= width { for_notes } else { 0 };
        add_bars(first, grid, width - reserved);
        place_notes(first, grid, notes, width);
        others.iter_mut().for_each(|panel| add_bars(panel, grid, width));
    }
    panels
}

fn needed(grid: &Grid, columns: &[usize]) -> usize {
    columns.iter().map(|&column| GAP + grid.measures[column].width).sum()
}

/// The columns of each panel.
fn split<'a>(grid: &Grid, mut columns: &'a [usize], width: usize) -> Vec<&'a [usize]> {
    let room = width - grid.measures[0].width.min(NARROWEST_LABELS);
    let content = |column: &usize| grid.measures[*column].content;
    let mut groups = Vec::new();
    while needed(grid, columns) > room && columns.len() > 1 {
        let fitting = (1..columns.len()).rfind(|&count| needed(grid, &columns[..count]) <= room);
        let fitting = fitting.unwrap_or(1);
        // Prefer to split where the kind of content changes, so that counts stay together, as do shares
        // and bars.
        let seam = (1..=fitting).find(|&at| content(&columns[at - 1]) != content(&columns[at]));
        let is_histogram = columns.iter().any(|column| content(column) == Content::Bars);
        let seam = seam.filter(|&seam| is_histogram || needed(grid, &columns[seam..]) <= room);
        let (group, rest) = columns.split_at(seam.unwrap_or(fitting));
        groups.push(group);
        columns = rest;
    }
    groups.push(columns);
    groups
}

fn slot(grid: &Grid, column: usize) -> Slot {
    let measure = grid.measures[column];
    Slot { column, width: measure.width, is_bar: measure.content == Content::Bars }
}

fn panel(grid: &Grid, columns: &[usize], width: usize) -> Panel {
    Panel {
        label_width: grid.measures[0].width.min(width.saturating_sub(needed(grid, columns))),
        slots: columns.iter().map(|&column| slot(grid, column)).collect(),
        below: Vec::new(),
    }
}

fn place_notes(panel: &mut Panel, grid: &Grid, notes: Vec<usize>, width: usize) {
    for column in notes {
        let room = width.saturating_sub(panel.width() + GAP);
        let slot = slot(grid, column);
        // Only the last column of a line can wrap.
        let can_wrap = column + 1 == grid.measures.len() && room >= NARROWEST_WRAPPED_NOTE;
        if slot.width <= room || can_wrap {
            let at = panel.slots.partition_point(|other| other.column < column);
            panel.slots.insert(at, Slot { width: slot.width.min(room), ..slot });
        } else {
            panel.below.push(column);
        }
    }
}

/// Spends spare room on a histogram's bars, or else on bars for the first column of shares.
fn add_bars(panel: &mut Panel, grid: &Grid, width: usize) {
    let spare = width.saturating_sub(panel.width());
    let bars = panel.slots.iter().filter(|slot| slot.is_bar).count();
    if let Some(growth) = spare.checked_div(bars) {
        for slot in panel.slots.iter_mut().filter(|slot| slot.is_bar) {
            slot.width = slot.width.max(LONGEST_BAR.min(slot.width + growth));
        }
    } else if spare >= GAP + SHORTEST_SHARE_BAR
        && grid.measures.iter().all(|measure| measure.content != Content::Bars)
        && let Some(column) =
            grid.measures.iter().position(|measure| measure.content == Content::Shares)
        && let Some(at) = panel.slots.iter().position(|slot| slot.column == column)
    {
        let width = BAR_WIDTH.min(spare - GAP);
        panel.slots.insert(at + 1, Slot { column, width, is_bar: true });
    }
}
