//! Which comment belongs to which line, and what it says.

use std::rc::Rc;

use super::hints::{Hint, MARKS};
use crate::model::{Map, Set};

const MOST_CHARACTERS: usize = 1000;

/// A comment as it stands in the file.
pub struct Written<'a> {
    /// The text without the comment's delimiters.
    pub text: &'a str,
    pub first_line: u64,
    pub last_line: u64,
    pub column: usize,
}

#[derive(Clone, Default)]
pub struct Comment {
    /// The text on one line, without any `pystats:` mark.
    pub explanation: Rc<str>,
    pub hint: Option<Hint>,
}

impl Comment {
    fn new(lines: &[&str]) -> Self {
        // A line that has a `_t` type and ends in a semicolon is a field that was commented out.
        let prose = lines
            .iter()
            .map(|line| line.trim().trim_start_matches(['*', '/', '!', '<']))
            .filter(|line| !(line.ends_with(';') && line.contains("_t ")));
        let mut text = prose.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
        let mark = MARKS.iter().find_map(|&(mark, hint)| {
            let at = text.to_ascii_lowercase().find(mark)?;
            let ends_word = !text[at + mark.len()..].starts_with(char::is_alphanumeric);
            ends_word.then_some((at..at + mark.len(), hint))
        });
        if let Some((range, _)) = &mark {
            let (before, after) = (&text[..range.start], &text[range.end..]);
            let before = before.trim_end_matches([' ', '(', ',', ';']);
            text = format!("{before} {}", after.trim_start_matches([' ', ')', ',', ';', '.']));
        }
        Self {
            explanation: text.trim().chars().take(MOST_CHARACTERS).collect::<String>().into(),
            hint: mark.map(|(_, hint)| hint),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Above(u64),
    Beside(u64),
}

pub struct Comments(Map<Place, Comment>);

impl Comments {
    pub fn new(written: &[Written], code_lines: &Set<u64>) -> Self {
        let mut lines: Map<Place, Vec<&str>> = Map::default();
        let mut previous: Option<(&Written, Place)> = None;
        for comment in written {
            let Written { first_line, last_line, column, .. } = *comment;
            let place = match previous {
                _ if code_lines.contains(&first_line) => Place::Beside(first_line),
                _ if code_lines.contains(&last_line) => Place::Beside(last_line),
                // A comment beside a field may go on in the same column below it.
                Some((before, place @ Place::Beside(_)))
                    if before.last_line + 1 == first_line && before.column == column =>
                {
                    place
                }
                _ => {
                    let earlier = lines.swap_remove(&Place::Above(first_line)).unwrap_or_default();
                    lines.entry(Place::Above(last_line + 1)).or_insert(earlier);
                    Place::Above(last_line + 1)
                }
            };
            lines.entry(place).or_default().extend(comment.text.lines());
            previous = Some((comment, place));
        }
        Self(lines.into_iter().map(|(place, lines)| (place, Comment::new(&lines))).collect())
    }

    /// The comment of a field that spans these lines. A comment beside the field wins over one
    /// above it, which may be the heading of a group.
    pub fn of(&self, first_line: u64, last_line: u64) -> Comment {
        let places = [Place::Beside(last_line), Place::Above(first_line)];
        let near = || places.iter().filter_map(|place| self.0.get(place));
        let explanation = near().map(|comment| &comment.explanation).find(|text| !text.is_empty());
        Comment {
            explanation: explanation.cloned().unwrap_or_default(),
            hint: near().find_map(|comment| comment.hint),
        }
    }
}
