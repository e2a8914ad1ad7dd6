//! Shrinks a report to a size, least important rows first.

use crate::document::{Block, Item, Mark};

/// The title and the verdict.
const ESSENTIAL_BLOCKS: usize = 2;

/// Renders as much of a report as fits. If not even the verdict does, returns the size it needs.
pub fn fit(
    mut blocks: Vec<Block>,
    max_bytes: usize,
    render: impl Fn(&[Block]) -> String,
) -> Result<String, usize> {
    let mut rendered = render(&blocks);
    if rendered.len() <= max_bytes {
        return Ok(rendered);
    }
    let mut most_rows = longest_detail(&blocks, false);
    while rendered.len() > max_bytes && most_rows > 1 {
        most_rows /= 2;
        shorten_details(&mut blocks, most_rows, false);
        rendered = render(&blocks);
    }
    if rendered.len() <= max_bytes {
        return Ok(rendered);
    }
    // Whole parts go next, from the end. A list loses one item at a time.
    let parts: usize = blocks.iter().map(parts_of).sum();
    let with_first = |kept: usize| {
        let mut first = first_parts(&blocks, kept);
        first.push(Block::Paragraph("Shortened to fit.".into()));
        render(&first)
    };
    let too_many = (ESSENTIAL_BLOCKS..parts)
        .collect::<Vec<_>>()
        .partition_point(|&kept| with_first(kept).len() <= max_bytes);
    if too_many > 0 {
        return Ok(with_first(ESSENTIAL_BLOCKS + too_many - 1));
    }
    let verdict = render(&first_parts(&blocks, ESSENTIAL_BLOCKS));
    if verdict.len() <= max_bytes { Ok(verdict) } else { Err(verdict.len()) }
}

fn parts_of(block: &Block) -> usize {
    match block {
        Block::List(items) => items.len(),
        _ => 1,
    }
}

fn first_parts(blocks: &[Block], mut parts: usize) -> Vec<Block> {
    let mut first = Vec::new();
    for block in blocks {
        match block {
            _ if parts == 0 => break,
            Block::List(items) => {
                first.push(Block::List(items.iter().take(parts).cloned().collect()))
            }
            block => first.push(block.clone()),
        }
        parts = parts.saturating_sub(parts_of(block));
    }
    if let [_, .., Block::Heading(..)] = first.as_slice() {
        first.pop();
    }
    first
}

/// Details are what lies in a fold or under a section's heading.
fn longest_detail(blocks: &[Block], mut is_detail: bool) -> usize {
    let length = |block: &Block| {
        is_detail |= matches!(block, Block::Heading(2.., _));
        match block {
            Block::Fold { blocks, .. } => longest_detail(blocks, true),
            Block::Table(table) if is_detail => table.rows.len(),
            Block::List(items) if is_detail => items.len(),
            _ => 0,
        }
    };
    blocks.iter().map(length).max().unwrap_or(0)
}

fn shorten_details(blocks: &mut [Block], most_rows: usize, mut is_detail: bool) {
    for block in blocks {
        is_detail |= matches!(block, Block::Heading(2.., _));
        match block {
            Block::Fold { blocks, .. } => shorten_details(blocks, most_rows, true),
            Block::Table(table) if is_detail => table.truncate(most_rows),
            Block::List(items) if is_detail && items.len() > most_rows + 1 => {
                items.truncate(most_rows);
                items
                    .push(Item { mark: Mark::Plain, text: "And more, left out for space.".into() });
            }
            _ => {}
        }
    }
}
