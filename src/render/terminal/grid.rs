//! A table's cells as styled text, with their widths.

use std::ops::Range;

use super::prose::Prose;
use super::style::{Ink, sign, width_of};
use crate::document::{Align, Cell, Column, Table};
use crate::render::harmless;

/// The width of a full `Cell::Bar`, in columns.
pub const BAR_WIDTH: usize = 10;
/// The width of a space and the sign of an effect.
pub const SIGN_WIDTH: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Words,
    Numbers,
    Shares,
    Bars,
}

/// What a column holds, and how much room it needs.
#[derive(Clone, Copy, Debug)]
pub struct ColumnSize {
    pub content: Content,
    pub align: Align,
    /// Signs stand to the right of the numbers, so that digits line up.
    pub has_signs: bool,
    pub width: usize,
}

/// Row 0 holds the titles.
pub struct Grid {
    pub measures: Vec<ColumnSize>,
    styled: String,
    /// Each cell's place in `styled` and its width, row by row.
    cells: Vec<(Range<usize>, usize)>,
}

impl Grid {
    pub fn new(table: &Table, prose: &mut Prose) -> Self {
        let count = table.columns.len() * (table.rows.len() + 1);
        let mut styled = String::with_capacity(count * 16);
        let mut cells = Vec::with_capacity(count);
        let mut measures = Vec::with_capacity(table.columns.len());
        for Column { title, align } in &table.columns {
            let (start, title) = (styled.len(), harmless(title));
            let width = width_of(&title);
            styled.push_str(&title);
            cells.push((start..styled.len(), width));
            let content = Content::Numbers;
            measures.push(ColumnSize { content, align: *align, has_signs: false, width });
        }
        for row in &table.rows {
            for (at, measure) in measures.iter_mut().enumerate() {
                let start = styled.len();
                let width = push_cell(&mut styled, row.get(at), measure, prose);
                measure.width = measure.width.max(width);
                cells.push((start..styled.len(), width));
            }
        }
        for measure in measures.iter_mut().filter(|measure| measure.has_signs) {
            measure.width += SIGN_WIDTH;
        }
        Self { measures, styled, cells }
    }

    pub fn rows(&self) -> usize {
        self.cells.len() / self.measures.len()
    }

    /// The styled text, and its width without any sign.
    pub fn cell(&self, row: usize, column: usize) -> (&str, usize) {
        let (place, width) = &self.cells[row * self.measures.len() + column];
        (&self.styled[place.clone()], *width)
    }
}

/// Returns the cell's width.
fn push_cell(
    out: &mut String,
    cell: Option<&Cell>,
    measure: &mut ColumnSize,
    prose: &mut Prose,
) -> usize {
    let push_number = |out: &mut String, cell: &Cell| {
        let start = out.len();
        cell.push_number(out);
        // Every character of a number takes one column.
        out[start..].chars().count()
    };
    match cell {
        None => 0,
        Some(Cell::Text(text)) => {
            measure.content = Content::Words;
            prose.set(text, Ink::Plain).push_unwrapped(out);
            prose.width()
        }
        // A bar is drawn later, once the layout has fixed its column's width.
        Some(Cell::Bar(_)) => {
            measure.content = Content::Bars;
            BAR_WIDTH
        }
        Some(cell @ Cell::Ratio(_, Some(effect))) => {
            measure.has_signs = true;
            let mut width = 0;
            Ink::Effect(*effect).around(out, |out| {
                width = push_number(out, cell);
                out.extend([" ", sign(*effect)]);
            });
            width
        }
        Some(cell) => {
            if matches!(cell, Cell::Share(_)) && measure.content == Content::Numbers {
                measure.content = Content::Shares;
            }
            push_number(out, cell)
        }
    }
}
