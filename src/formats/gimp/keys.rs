//! The keys of a GIMP run. `docs/gimp-logs.md` explains each.

use std::borrow::Cow;

use crate::model::{Key, Shape};

pub const DURATION: &str = "gimp.duration_ns";
pub const SAMPLES: &str = "gimp.samples";
pub const THREAD_SAMPLES: &str = "gimp.thread_samples";
pub const RUNNING_AS_RECORDED: &str = "gimp.running_as_recorded";
pub const TO_RUNNING: &str = "gimp.deduced_running";
pub const TO_SLEEPING: &str = "gimp.deduced_sleeping";
pub const STACKS: &str = "gimp.stacks";
pub const FAILED_BACKTRACES: &str = "gimp.failed_backtraces";
pub const MARKERS: &str = "gimp.markers";
pub const MARKER: &str = "gimp.marker[*]";
pub const THREAD_SEEN: &str = "gimp.thread[*].samples";

/// A number of samples, and the time that they stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Timed {
    pub samples: &'static str,
    pub time: &'static str,
}

macro_rules! timed {
    ($pattern:literal) => {
        Timed { samples: $pattern, time: concat!($pattern, "_ns") }
    };
}

pub const RUNNING: Timed = timed!("gimp.running");
pub const THREAD: Timed = timed!("gimp.thread[*].running");
pub const LIBRARY_EXCLUSIVE: Timed = timed!("gimp.library[*].exclusive");
pub const LIBRARY_INCLUSIVE: Timed = timed!("gimp.library[*].inclusive");
/// Indexed by the library, then the symbol.
pub const FUNCTION_EXCLUSIVE: Timed = timed!("gimp.function[*][*].exclusive");
pub const FUNCTION_INCLUSIVE: Timed = timed!("gimp.function[*][*].inclusive");

/// These stand in for names that the log lacks.
pub const UNNAMED_THREAD: &str = "(unnamed)";
pub const UNKNOWN_LIBRARY: &str = "(unknown)";
pub const NO_SYMBOL: &str = "(no symbol)";
pub const OTHER_MARKERS: &str = "(others)";

/// The name in [`About::tables`](crate::model::About::tables) of the table of the variables' types.
pub const VARIABLE_TYPES: &str = "variables";
/// These are names in [`About::provenance`](crate::model::About::provenance).
pub const DEDUCTION: &str = "deduction";
pub const GEGL_PREFIX: &str = "gegl.";

/// Two names of this size fit a key, even with every byte escaped.
const NAME_BYTES: usize = 300;

/// Shortens and escapes a name from a log, so that it can be an index in a key.
pub fn index(name: &str) -> String {
    let name: Cow<str> = match name.floor_char_boundary(NAME_BYTES) {
        end if end < name.len() => format!("{}…", &name[..end]).into(),
        _ => name.into(),
    };
    Key::escape_index(&name).into_owned()
}

/// Fills a pattern's stars. Pass an empty index where the pattern has no star.
pub fn fill(pattern: &str, indexes: [&str; 2]) -> Key {
    Shape::of(pattern).with_indexes(indexes)
}

/// `function` for `gimp.function[a][b].exclusive`, and nothing for a key without an index.
pub fn group(key: &Key) -> &str {
    let stem = key.as_str().split_once('[').and_then(|(stem, _)| stem.strip_prefix("gimp."));
    stem.unwrap_or_default()
}

/// The start of the note on an unfinished log. Stored snapshots hold this text, so it must not change.
pub const UNFINISHED: &str = "a log is unfinished";
