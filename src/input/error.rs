//! What can be wrong with input.

use std::io;

use super::limits;

/// What is wrong with one file, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub line: Option<u64>,
    pub message: String,
    /// The file is sound but holds no run, so it does no harm beside files that do.
    pub foreign: bool,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into(), foreign: false }
    }

    pub fn at(line: u64, message: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::new(message) }
    }

    pub fn foreign(message: impl Into<String>) -> Self {
        Self { foreign: true, ..Self::new(message) }
    }

    pub fn too_many_keys() -> Self {
        let (keys, mebibytes) = (limits::DISTINCT_KEYS, limits::ALL_KEY_BYTES >> 20);
        Self::new(format!(
            "has over {keys} distinct keys, or {mebibytes} MiB of them, which is the limit; put fewer values in the keys"
        ))
    }

    pub fn too_much_text(line: u64) -> Self {
        let limit = limits::LINES_WITHOUT_A_COUNTER;
        Self::at(
            line,
            format!(
                "over {limit} lines hold no counter, which is the limit; cut the file down to its counters"
            ),
        )
    }

    /// Refuses a key that no report could show.
    pub fn check_key_length(key: &str) -> Result<(), Self> {
        let limit = limits::KEY_BYTES;
        if key.len() > limit {
            return Err(Self::new(format!(
                "the key {} is over {limit} bytes, which is the limit; shorten it",
                Self::quote(key)
            )));
        }
        Ok(())
    }

    /// Quotes the start of some input in a message.
    pub fn quote(text: &str) -> String {
        match text.char_indices().nth(80) {
            Some((end, _)) => format!("`{}…`", &text[..end]),
            None => format!("`{text}`"),
        }
    }

    /// Turns the problem into an error that names its file.
    pub fn in_file(self, place: impl ToString) -> InputError {
        InputError { place: place.to_string(), problem: self }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        let advice = match error.kind() {
            io::ErrorKind::UnexpectedEof => "; the file is cut off, so copy or download it again",
            _ => "",
        };
        Self::new(format!("cannot be read: {error}{advice}"))
    }
}

/// A problem and where it is.
#[derive(Debug, thiserror::Error)]
#[error("{place}{}: {}", .problem.line.map(|line| format!(", line {line}")).unwrap_or_default(), .problem.message)]
pub struct InputError {
    pub place: String,
    pub problem: Problem,
}

/// Counts the distinct keys that a reader holds, against the limits.
#[derive(Clone, Copy, Debug, Default)]
pub struct KeyBudget {
    keys: usize,
    bytes: usize,
}

impl KeyBudget {
    pub fn spend(&mut self, key_bytes: usize) -> Result<(), Problem> {
        self.keys += 1;
        self.bytes += key_bytes;
        if self.is_spent() { Err(Problem::too_many_keys()) } else { Ok(()) }
    }

    pub fn is_spent(self) -> bool {
        self.keys > limits::DISTINCT_KEYS || self.bytes > limits::ALL_KEY_BYTES
    }
}
