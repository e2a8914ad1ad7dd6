//! What a report must say beside its figures.

use serde::{Deserialize, Serialize};

use super::text::Text;

/// Something a reader of the report must know.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    pub kind: NoteKind,
    pub text: Text,
}

/// What a note is about, most important first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NoteKind {
    /// The sides appear not to have run the same work.
    Workload,
    /// Part of the work could not be judged.
    Unjudged,
    /// A counter holds a value that cannot be true.
    Unreliable,
    /// Part of the input was left out.
    Skipped,
    /// What was compared, or how the input was read.
    Input,
    /// The sides were built or configured differently.
    Build,
    /// Where names for numbers came from.
    Names,
}

impl NoteKind {
    pub fn is_warning(self) -> bool {
        self <= Self::Unreliable
    }
}

impl Note {
    pub fn new(kind: NoteKind, text: impl Into<Text>) -> Self {
        Self { kind, text: text.into() }
    }
}
