//! Text for a terminal, fitted to its width.

mod grid;
mod layout;
mod prose;
mod style;
mod table;

use crate::document::{Block, Item, Mark, Table};
use crate::model::Text;
use prose::{Margins, Prose};
use style::{Ink, push_repeated, push_spaces};

/// The least width that is laid out, which leaves room for a 64-bit count. A narrower terminal wraps the
/// lines itself.
const NARROWEST: usize = 32;
/// Longer lines of prose are hard to read.
const WIDEST_PROSE: usize = 120;
/// From this width on, the marks of a list have a column to themselves.
const NARROWEST_WITH_GUTTER: usize = 72;

/// Styled with ANSI escapes, which the writer strips where colour is off.
pub fn render(blocks: &[Block], width: usize) -> String {
    let mut screen = Screen {
        out: String::with_capacity(512 << 10),
        width: width.max(NARROWEST),
        prose: Prose::default(),
    };
    screen.push_blocks(blocks);
    screen.out.pop();
    super::without_log_commands(screen.out)
}

struct Screen {
    out: String,
    width: usize,
    prose: Prose,
}

impl Screen {
    /// Each block ends with a blank line.
    fn push_blocks(&mut self, blocks: &[Block]) {
        let mut follows_heading = false;
        for block in blocks {
            match block {
                Block::Heading(level, text) => self.push_heading(*level, text),
                Block::Paragraph(text) => self.push_text(text, Ink::Plain, 0, 0),
                // A command is never wrapped, since a line break would spoil it for copying.
                Block::Command(command) => self.out.extend(["  ", &super::harmless(command), "\n"]),
                Block::List(items) => self.push_list(items),
                Block::Evidence(table) => self.push_indented(table),
                Block::Table(table) => self.push_table(table),
                // Nothing can be opened here, so folds are drawn open.
                Block::Fold { summary, blocks } => {
                    if follows_heading {
                        self.out.pop();
                        self.push_text(summary, Ink::Faint, 0, 0);
                    } else {
                        self.out.push_str("▸ ");
                        self.push_text(summary, Ink::Strong, 2, 2);
                    }
                    self.out.push('\n');
                    self.push_blocks(blocks);
                    follows_heading = false;
                    continue;
                }
                // Charts are left out. A histogram's table already has bars.
                Block::Chart(_) | Block::Plots(_) => continue,
            }
            follows_heading = matches!(block, Block::Heading(..));
            self.out.push('\n');
        }
    }

    fn push_indented(&mut self, table: &Table) {
        const INDENT: &str = "    ";
        let width = self.width - INDENT.len();
        let mut inner = Self { out: String::new(), width, prose: Prose::default() };
        inner.push_table(table);
        inner.out.lines().for_each(|line| {
            self.out.extend([if line.is_empty() { "" } else { INDENT }, line, "\n"])
        });
    }

    fn prose_width(&self) -> usize {
        self.width.min(WIDEST_PROSE)
    }

    /// Writes `text` from column `start` of the current line, indents any further lines, and ends the last.
    fn push_text(&mut self, text: &Text, ink: Ink, start: usize, indent: usize) {
        let margins = Margins { start, indent, end: self.prose_width() };
        self.prose.set(text, ink).push_wrapped(&mut self.out, margins);
    }

    fn push_heading(&mut self, level: u8, text: &Text) {
        self.push_text(text, Ink::Strong, 0, 0);
        if level == 2 {
            let width = self.prose_width();
            Ink::Faint.around(&mut self.out, |out| push_repeated(out, "━", width));
            self.out.push('\n');
        }
    }

    fn push_list(&mut self, items: &[Item]) {
        let has_words = items.iter().any(|item| item.mark != Mark::Plain);
        let gutter = if has_words && self.width >= NARROWEST_WITH_GUTTER { 11 } else { 2 };
        for item in items {
            let (ink, sign, word) = match item.mark {
                Mark::Plain => (Ink::Plain, "•", ""),
                Mark::Warning => (Ink::Warning, "!", "warning"),
                Mark::Effect(effect) => (Ink::Effect(effect), style::sign(effect), effect.word()),
            };
            ink.around(&mut self.out, |out| {
                out.push_str(sign);
                if let Some((first, rest)) = word.split_at_checked(1) {
                    out.extend([" ", &first.to_uppercase(), rest]);
                }
            });
            let (used, gap) = if word.is_empty() { (1, 1) } else { (word.len() + 2, 2) };
            let start = gutter.max(used + gap);
            push_spaces(&mut self.out, start - used);
            self.push_text(&item.text, Ink::Plain, start, gutter);
        }
    }
}
