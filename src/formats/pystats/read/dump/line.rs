//! One line of a dump, in any form that CPython or a person writes it.

use crate::formats::pystats::keys::spelling::{BEGIN_MARK, Class, END_MARK, Spelled, spell};
use crate::formats::pystats::read::values::{is_miswritten_count, not_a_count};
use crate::input::{Problem, snapshot};
use crate::model::{Count, Key, parse_count};

pub enum Line {
    /// Blank, a comment, or CPython's own title.
    Nothing,
    /// Plainly not a counter.
    Prose,
    /// An unknown key with a value that seems meant as a count, but is not a valid one.
    Malformed(Key, Problem),
    /// A generated printer's first line, with the Python version.
    Begin(String),
    End,
    Counter(Spelled, Count),
}

pub fn parse_line(line: &str) -> Result<Line, Problem> {
    // CI runners colour what a program writes to stderr.
    let uncoloured =
        line.contains('\u{1b}').then(|| anstream::adapter::strip_str(line).to_string());
    let line = uncoloured.as_deref().unwrap_or(line);
    let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if let Some(version) = line.strip_prefix(BEGIN_MARK) {
        return Ok(Line::Begin(version.trim().to_owned()));
    }
    if line == END_MARK {
        return Ok(Line::End);
    }
    if line.is_empty()
        || line.starts_with('#')
        || line.eq_ignore_ascii_case("Specialization stats:")
    {
        return Ok(Line::Nothing);
    }
    if line.starts_with(snapshot::MAGIC) {
        return Err(Problem::new(
            "a snapshot starts here, after other text; remove what comes before it",
        ));
    }
    let mut colons = line
        .match_indices(':')
        .map(|(at, _)| (line[..at].trim_end(), &line[at + 1..]))
        .filter(|(key, _)| !key.is_empty());
    let Some((first_key, first_value)) = colons.next() else { return line_without_colon(line) };
    let spelled = spell(first_key);
    if let Some(count) = count(first_value) {
        return counter(spelled, count);
    }
    if spelled.class != Class::Unknown {
        return Err(no_count(first_key, first_value));
    }
    if is_miswritten_count(&spelled.key, first_value) {
        return Ok(Line::Malformed(spelled.key, no_count(first_key, first_value)));
    }
    // A free-form key may hold colons, but a time of day or `file.py:12` is no counter.
    let later = colons
        .filter(|(_, value)| value.starts_with([' ', '\t']))
        .take(8)
        .find_map(|(key, value)| Some((key, count(value)?)));
    later.map_or(Ok(Line::Prose), |(key, count)| counter(spell(key), count))
}

fn no_count(key: &str, value: &str) -> Problem {
    Problem::new(not_a_count(key, value.trim()) + "; mend the line")
}

fn count(value: &str) -> Option<Count> {
    parse_count(value.split('#').next()?.trim())
}

fn counter(spelled: Spelled, count: Count) -> Result<Line, Problem> {
    Problem::check_key_length(spelled.key.as_str())?;
    if spelled.class == Class::Unknown && spelled.key.as_str().ends_with("].specializable]") {
        return Err(Problem::new(
            "other text comes before the key on this line of a dump; strip that prefix from the log",
        ));
    }
    Ok(Line::Counter(spelled, count))
}

/// Refuses a known key without its colon, since skipping `Frames pushed = 5` would silently lose a count.
fn line_without_colon(line: &str) -> Result<Line, Problem> {
    let key = line.trim_end_matches(|c: char| {
        c.is_ascii_digit() || c.is_whitespace() || matches!(c, '=' | ',' | ';' | '_' | '-')
    });
    // A known phrase with nothing after it may be just a title.
    let could_be_counter = !key.is_empty() && (key.len() < line.len() || key.contains('['));
    if could_be_counter && spell(key).class != Class::Unknown {
        return Err(Problem::new(format!(
            "{} lacks its colon or its count; write `key: count`",
            Problem::quote(line)
        )));
    }
    Ok(Line::Prose)
}

/// GitHub Actions starts each line of a log with a time such as `2024-05-01T12:00:00.1234567Z`.
pub fn without_timestamp(line: &[u8]) -> &[u8] {
    let [b'2', _, _, _, b'-', _, _, b'-', _, _, b'T', ..] = line else { return line };
    match memchr::memchr(b' ', line) {
        Some(space) if line[space - 1] == b'Z' => &line[space + 1..],
        _ => line,
    }
}
