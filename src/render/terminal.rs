//! Text for a terminal.

use crate::document::Block;

/// Styled with ANSI escapes, which the writer strips where colour is off.
pub fn render(blocks: &[Block], _width: usize) -> String {
    super::markdown::render(blocks)
}
