//! A conflict's identity, and the keys that hold its figures.

use std::fmt::Write;

use super::record::Cause;
use crate::compare::{Comparison, Row};
use crate::model::{Key, Text, text};

const PREFIX: &str = "stm.conflict.";

pub const LOST: &str = "lost_ns";
pub const ABORTED: &str = "aborted_ns";
pub const PAUSED: &str = "paused_ns";
pub const COUNT: &str = "count";
pub const ABORTS: &str = "aborts";
pub const FIELDS: [&str; 5] = [LOST, ABORTED, PAUSED, COUNT, ABORTS];

/// In the order of [`Cause`]: the name in keys, then the words in reports.
const KINDS: [(&str, &str); 5] = [
    ("write_write", "write-write conflict"),
    ("write_read", "write-read conflict"),
    ("inevitable", "inevitable conflict"),
    ("become_inevitable", "wait to become inevitable"),
    ("reattach", "wait after reattaching"),
];

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Conflict {
    /// A position in [`KINDS`].
    pub kind: usize,
    /// The markers as they are written in keys. Only a C7 conflict has a second marker.
    pub markers: [String; 2],
}

impl Conflict {
    pub fn new(cause: Cause, markers: [&[u8]; 2]) -> Self {
        let markers = markers.map(|bytes| Key::escape_index(&marker_text(bytes)).into_owned());
        Self { kind: cause as usize, markers }
    }

    /// The conflict that a key belongs to, and which of [`FIELDS`] the key is.
    pub fn of(key: &Key) -> Option<(Self, &'static str)> {
        let (name, _) = key.as_str().strip_prefix(PREFIX)?.split_once('[')?;
        let kind = KINDS.iter().position(|kind| kind.0 == name)?;
        let field = FIELDS.into_iter().find(|field| key.as_str().ends_with(field))?;
        let conflict = Self { kind, markers: key.indexes().map(str::to_owned) };
        (conflict.key(field) == *key).then_some((conflict, field))
    }

    pub fn key(&self, field: &str) -> Key {
        let name = KINDS[self.kind].0;
        Key::new(&match &self.markers {
            [only, none] if none.is_empty() => format!("{PREFIX}{name}[{only}].{field}"),
            [first, second] => format!("{PREFIX}{name}[{first}][{second}].{field}"),
        })
    }

    /// A phrase such as ``write-read conflict at `File …` ``.
    pub fn describe(&self) -> Text {
        text!(KINDS[self.kind].1, " at ", self.places())
    }

    pub fn places(&self) -> Text {
        let place = |marker: &String| {
            if marker.is_empty() { "an unknown place".into() } else { Text::code(marker) }
        };
        match &self.markers {
            [first, second] if second.is_empty() => place(first),
            [first, second] if first == second => text!(place(first), " in both threads"),
            [first, second] => text!(place(first), " against ", place(second)),
        }
    }
}

/// stmgc cuts markers at any byte, so they need not be UTF-8. Different bytes always give different text.
fn marker_text(bytes: &[u8]) -> String {
    // A program that installs no marker formatter logs one machine word.
    if let Ok(word) = bytes.try_into()
        && bytes.contains(&0)
    {
        return format!("{:#x}", u64::from_le_bytes(word));
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(&chunk.valid().replace("\\x", "\\x5cx"));
        let _ = write!(text, "{}", chunk.invalid().escape_ascii());
    }
    text
}

/// Each conflict, with the row of the time lost to it.
pub fn all<'a>(comparison: &'a Comparison) -> impl Iterator<Item = (Conflict, &'a Row)> {
    let rows = comparison.rows().filter(|row| row.key.as_str().ends_with(LOST));
    rows.filter_map(|row| Some((Conflict::of(&row.key)?.0, row)))
}
