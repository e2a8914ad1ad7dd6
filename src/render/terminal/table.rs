//! Draws a table as aligned columns.

use super::Screen;
use super::grid::{BAR_WIDTH, Content, Grid, SIGN_WIDTH};
use super::layout::{GAP, Panel, Slot, panels};
use super::prose::{Margins, end_line};
use super::style::{Ink, push_repeated, push_spaces};
use crate::document::{Align, Cell, Table};
use crate::model::text;

/// One line of a table, or more if it has to wrap.
#[derive(Clone, Copy)]
struct Row<'a> {
    grid: &'a Grid,
    index: usize,
    /// Empty for the row of titles.
    cells: &'a [Cell],
}

impl Screen {
    pub(super) fn push_table(&mut self, table: &Table) {
        if !table.columns.is_empty() {
            let grid = Grid::new(table, &mut self.prose);
            for (at, panel) in panels(&grid, self.width).iter().enumerate() {
                if at > 0 {
                    self.out.push('\n');
                }
                self.push_panel(table, &grid, panel);
            }
        }
        if let Some(footer) = table.footer() {
            self.push_text(&footer.into(), Ink::Faint, 0, 0);
        }
    }

    fn push_panel(&mut self, table: &Table, grid: &Grid, panel: &Panel) {
        self.push_row(Row { grid, index: 0, cells: &[] }, panel);
        Ink::Faint.around(&mut self.out, |out| push_repeated(out, "─", panel.width()));
        self.out.push('\n');
        for (index, cells) in (1..grid.rows()).zip(&table.rows) {
            self.push_row(Row { grid, index, cells }, panel);
            for &column in &panel.below {
                let (styled, width) = grid.cell(index, column);
                let note = match cells.get(column) {
                    Some(Cell::Text(note)) => note.clone(),
                    _ if width > 0 => anstream::adapter::strip_str(styled).to_string().into(),
                    _ => continue,
                };
                let title = table.columns[column].title.to_string();
                self.out.push_str("  ");
                self.push_text(&text!("↳ ", title, ": ", note), Ink::Faint, 2, 4);
            }
        }
    }

    fn push_row(&mut self, row: Row, panel: &Panel) {
        let (label, label_width) = row.grid.cell(row.index, 0);
        let mut cursor = label_width;
        if label_width > self.width {
            self.push_wrapped(row, 0, 0, 2);
            cursor = 0;
        } else {
            row.ink().around(&mut self.out, |out| out.push_str(label));
        }

        let mut slot_end = panel.label_width;
        for slot in &panel.slots {
            let slot_start = slot_end + GAP;
            slot_end = slot_start + slot.width;
            let Some((offset, width)) = row.place(slot) else { continue };
            let start = slot_start + offset;
            // A long label may use the padding of the cells after it.
            if cursor + GAP > start {
                end_line(&mut self.out);
                cursor = 0;
            }
            push_spaces(&mut self.out, start - cursor);
            if width > slot.width {
                return self.push_wrapped(row, slot.column, start, start);
            }
            cursor = start + row.push_cell(&mut self.out, slot, width);
        }
        if cursor > 0 || label_width == 0 {
            end_line(&mut self.out);
        }
    }

    fn push_wrapped(&mut self, row: Row, column: usize, start: usize, indent: usize) {
        let prose = match row.cells.get(column) {
            Some(Cell::Text(text)) => self.prose.set(text, Ink::Plain),
            _ => self.prose.set(&row.grid.cell(row.index, column).0.to_owned().into(), row.ink()),
        };
        prose.push_wrapped(&mut self.out, Margins { start, indent, end: self.width });
    }
}

impl Row<'_> {
    fn ink(self) -> Ink {
        if self.index == 0 { Ink::Strong } else { Ink::Plain }
    }

    fn bar(self, slot: &Slot) -> Option<f64> {
        match *self.cells.get(slot.column).filter(|_| slot.is_bar)? {
            Cell::Bar(length) => Some(length),
            // A smaller share gets no bar, since even the thinnest would overstate it.
            Cell::Share([base, head]) => head.or(base).filter(|&share| share >= 0.005),
            _ => None,
        }
    }

    /// Where in its slot a cell starts, and its width; nothing for an empty cell.
    fn place(self, slot: &Slot) -> Option<(usize, usize)> {
        let measure = self.grid.measures[slot.column];
        if let Some(length) = self.bar(slot) {
            return (length > 0.0).then_some((0, slot.width));
        }
        let (_, width) = self.grid.cell(self.index, slot.column);
        if width == 0 || (slot.is_bar && measure.content != Content::Bars) {
            return None;
        }
        let sign = if measure.has_signs { SIGN_WIDTH } else { 0 };
        let has_sign = matches!(self.cells.get(slot.column), Some(Cell::Ratio(_, Some(_))));
        let offset = match measure.align {
            Align::Left => 0,
            Align::Right => slot.width.saturating_sub(width + sign),
        };
        Some((offset, if has_sign { width + sign } else { width }))
    }

    /// Writes a cell and returns the columns taken. A bar may take fewer than `width`.
    fn push_cell(self, out: &mut String, slot: &Slot, mut width: usize) -> usize {
        if let Some(length) = self.bar(slot) {
            Ink::Bar.around(out, |out| width = push_bar(out, length, slot.width));
        } else {
            self.ink().around(out, |out| out.push_str(self.grid.cell(self.index, slot.column).0));
        }
        width
    }
}

/// Draws a fraction of `longest` columns, and returns how many it took.
fn push_bar(out: &mut String, length: f64, longest: usize) -> usize {
    let start = out.len();
    let columns = length.min(1.0) * longest as f64;
    for drawn in (0..longest).step_by(BAR_WIDTH) {
        Cell::Bar((columns - drawn as f64) / BAR_WIDTH as f64).push_number(out);
    }
    out[start..].chars().count()
}
