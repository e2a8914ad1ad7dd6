//! Wraps text between words, keeping each name and each figure on one line.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use super::style::{Ink, push_spaces, sign, width_of};
use crate::model::{Span, Text};
use crate::render::harmless;

/// Ends a line in the middle of a word that is wider than any line.
const CONTINUES: char = '↵';
const UNITS: [&str; 11] = ["pt", "ps", "ns", "µs", "ms", "s", "B", "KiB", "MiB", "GiB", "TiB"];

/// Columns, counted from zero.
#[derive(Clone, Copy)]
pub struct Margins {
    /// Where the cursor is.
    pub start: usize,
    /// Where further lines start.
    pub indent: usize,
    pub end: usize,
}

/// One text, ready to be drawn. The same value is reused for each text, to keep its buffers.
#[derive(Default)]
pub struct Prose {
    characters: String,
    runs: Vec<(Range<usize>, Ink)>,
}

impl Prose {
    /// Replaces the text to be drawn. All `Text` reaches the terminal through here, and is made harmless.
    pub fn set(&mut self, text: &Text, ink: Ink) -> &Self {
        self.characters.clear();
        self.runs.clear();
        for span in &text.0 {
            let start = self.characters.len();
            let words = harmless(span.as_str());
            let is_quoted = matches!(span, Span::Code(_)) && needs_quotes(&words, text.0.len() > 1);
            if let Span::Mark(effect) = span {
                self.characters.extend([sign(*effect), " "]);
            } else if is_quoted {
                self.characters.extend(["“", &words, "”"]);
            } else {
                self.characters.push_str(&words);
            }
            let ink = match (span, ink) {
                (Span::Plain(_), _) => ink,
                (Span::Mark(effect), _) => Ink::Effect(*effect),
                (Span::Strong(_), _) => Ink::Strong,
                (Span::Code(_), Ink::Strong) => Ink::StrongName,
                (Span::Code(_), _) => Ink::Name,
            };
            self.runs.push((start..self.characters.len(), ink));
        }
        self
    }

    pub fn width(&self) -> usize {
        width_of(&self.characters)
    }

    pub fn push_unwrapped(&self, out: &mut String) {
        self.push_part(out, 0..self.characters.len());
    }

    /// Writes the text wrapped to the margins, and ends the last line.
    pub fn push_wrapped(&self, out: &mut String, margins: Margins) {
        let Margins { mut start, indent, end } = margins;
        let mut line = 0..0;
        if start + self.width() <= end {
            line.end = self.characters.len();
        } else {
            let mut column = start;
            for word in self.words() {
                let width = width_of(&self.characters[line.end..word.end]);
                if column + width <= end {
                    (line.end, column) = (word.end, column + width);
                    continue;
                }
                let mut rest = &self.characters[word.clone()];
                if !line.is_empty() || (start > indent && indent + width <= end) {
                    self.push_part(out, line);
                    start = push_break(out, indent);
                }
                while let Some(cut) = cut_to_fit(rest, end.saturating_sub(start)) {
                    let from = word.end - rest.len();
                    self.push_part(out, from..from + cut);
                    Ink::Faint.around(out, |out| out.push(CONTINUES));
                    start = push_break(out, indent);
                    rest = &rest[cut..];
                }
                (line, column) = (word.end - rest.len()..word.end, start + width_of(rest));
            }
        }
        self.push_part(out, line);
        end_line(out);
    }

    /// The ranges of text between the spaces at which a line may break.
    fn words(&self) -> impl Iterator<Item = Range<usize>> {
        let breaks = (self.runs.iter())
            .filter(|(_, ink)| !matches!(ink, Ink::Name | Ink::StrongName))
            .flat_map(|(run, _)| run.clone())
            .filter(|&at| self.characters.as_bytes()[at] == b' ')
            .filter(|&at| !joins_figure(&self.characters[..at], &self.characters[at + 1..]));
        let mut start = 0;
        breaks
            .chain([self.characters.len()])
            .map(move |end| std::mem::replace(&mut start, end + 1)..end)
            .filter(|word| !word.is_empty())
    }

    fn push_part(&self, out: &mut String, part: Range<usize>) {
        for (run, ink) in &self.runs {
            let (start, end) = (run.start.max(part.start), run.end.min(part.end));
            if start < end {
                ink.around(out, |out| out.push_str(&self.characters[start..end]));
            }
        }
    }
}

/// Ends a line, after removing its trailing spaces.
pub fn end_line(out: &mut String) {
    out.truncate(out.trim_end_matches(' ').len());
    out.push('\n');
}

/// Starts a new, indented line, and returns the column reached.
fn push_break(out: &mut String, indent: usize) -> usize {
    end_line(out);
    push_spaces(out, indent);
    indent
}

/// Whether a name needs quotes. Without colour, nothing else shows where a name with spaces starts and ends.
fn needs_quotes(name: &str, has_neighbours: bool) -> bool {
    name.is_empty()
        || name.trim().len() < name.len()
        || (has_neighbours && name.contains(char::is_whitespace))
}

/// Whether the space between `before` and `after` lies inside a figure such as `1.50 ms` or `3.2M → 4.1M`.
fn joins_figure(before: &str, after: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let next_word = || after.split([' ', ',', '.', ';', ')']).next().unwrap_or_default();
    (before.ends_with(is_digit) && UNITS.contains(&next_word()))
        || (before.ends_with('→') && after.starts_with(is_digit))
        || after.strip_prefix("→ ").is_some_and(|after| after.starts_with(is_digit))
}

/// Where to cut a word that is wider than `room`, if possible after a separator such as `_`. `None` if it fits.
fn cut_to_fit(word: &str, room: usize) -> Option<usize> {
    let (mut width, mut last_fit) = (0, 0);
    for (at, c) in word.char_indices() {
        // This selector makes the character before it an emoji, of two columns.
        let step = if c == '\u{fe0f}' { 1 } else { c.width().unwrap_or(0) };
        if width < room && c.width() > Some(0) {
            last_fit = at;
        }
        width += step;
        if width > room && last_fit > 0 {
            let fitting = &word[..last_fit];
            let seam = fitting.rfind([' ', '_', '[', '/']).filter(|&seam| seam >= last_fit / 3);
            return Some(seam.map_or(last_fit, |seam| seam + 1));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::text;

    fn wrapped(text: &Text, end: usize) -> String {
        let mut out = String::new();
        let margins = Margins { start: 0, indent: 2, end };
        Prose::default().set(text, Ink::Plain).push_wrapped(&mut out, margins);
        anstream::adapter::strip_str(&out).to_string()
    }

    #[test]
    fn names_and_figures_stay_on_one_line() {
        let text = text!("The count of ", Text::code("list to 8"), ", rose (1.50 ms → 3.00 ms).");
        assert_eq!(
            wrapped(&text, 23),
            "The count of\n  “list to 8”, rose\n  (1.50 ms → 3.00 ms).\n"
        );
    }

    #[test]
    fn a_name_wider_than_the_line_is_continued_at_a_seam() {
        let name = Text::code("LOAD_ATTR_METHOD_WITH_VALUES");
        assert_eq!(wrapped(&name, 20), "LOAD_ATTR_METHOD_↵\n  WITH_VALUES\n");
        assert_eq!(wrapped(&Text::code("一二三四五六"), 8), "一二三↵\n  四五六\n");
    }
}
