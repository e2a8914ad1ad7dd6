//! From any spelling of a counter to its key.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::catalogue::{self, ENTRIES, Entry, FREE_FORM, PAIRS, UOP_PAIRS};
use super::version::{Markers, is_number};
use crate::model::{Key, Map, Shape};

/// A generated printer's first line; the Python version follows it.
pub const BEGIN_MARK: &str = "# pystats begin";
/// A generated printer's last line.
pub const END_MARK: &str = "# pystats end";

const FLAG: &str = "opcode[*].specializable";

/// What the text before a colon means.
#[derive(Clone, Debug)]
pub struct Spelled {
    pub key: Key,
    pub class: Class,
    pub markers: Markers,
}

impl Spelled {
    pub fn free_form(phrase: &str) -> Self {
        Self::unknown(Key::indexed(FREE_FORM, phrase, ""))
    }

    fn unknown(key: Key) -> Self {
        Self { key, class: Class::Unknown, markers: Markers::NONE }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// In the catalogue.
    Known,
    Unknown,
    /// The `specializable` flag, which is not a counter.
    Flag,
}

/// One way to write a catalogued counter, or the flag.
#[derive(Clone, Copy)]
struct Spelling {
    written: Shape<'static>,
    key: Shape<'static>,
    class: Class,
    markers: Markers,
    /// How many of its indexes are uops.
    uops: usize,
    has_opcode: bool,
    is_phrase: bool,
    /// Whether the printed index is a histogram bucket's upper bound, rather than the bucket's number.
    has_bound: bool,
}

impl Spelling {
    fn of_key(pattern: &'static str, class: Class) -> Self {
        Self {
            written: Shape::of(pattern),
            key: Shape::of(pattern),
            class,
            markers: Markers::of_pattern(pattern),
            uops: catalogue::uop_index_count(&Key::new(pattern)),
            has_opcode: pattern.starts_with("opcode["),
            has_bound: false,
            is_phrase: false,
        }
    }

    /// Makes the key with these indexes, or `None` if they do not fit the counter. `verbatim` is
    /// the input text, if that has exactly the shape `written`.
    #[inline(always)]
    fn apply(&self, indexes: [&str; 2], verbatim: Option<&str>) -> Option<Spelled> {
        // 3.13 alphas printed some uops without their underscore.
        let is_bare = |uop: &str| uop.as_bytes().first().is_some_and(u8::is_ascii_uppercase);
        let key = if self.has_bound {
            let bound = indexes[0].parse::<u64>().ok().filter(|bound| bound.is_power_of_two())?;
            self.key.with_indexes([&bound.ilog2().to_string(), ""])
        } else if indexes[..self.uops].iter().any(|uop| is_bare(uop)) {
            let [first, second] =
                indexes.map(|uop| if is_bare(uop) { format!("_{uop}") } else { uop.to_owned() });
            self.key.with_indexes([&first, &second])
        } else if let Some(text) = verbatim.filter(|_| !self.is_phrase) {
            self.key.key(text, indexes)
        } else {
            self.key.with_indexes(indexes)
        };
        if (indexes[0].is_empty() && key.as_str().contains('['))
            || (indexes[1].is_empty() && key.has_two_indexes())
        {
            return None;
        }
        let mut markers = self.markers;
        if self.has_opcode {
            markers.add(if is_number(indexes[0]) {
                Markers::NUMERIC_OPCODE
            } else {
                Markers::NAMED_OPCODE
            });
        }
        Some(Spelled { key, class: self.class, markers })
    }
}

/// Every spelling, by its written shape. The pairs come first, where [`leading_pair`] takes
/// them from.
static SPELLINGS: LazyLock<Map<Shape, Spelling>> = LazyLock::new(|| {
    let of_entry = |entry: &'static Entry| {
        let spelling = Spelling::of_key(entry.pattern, Class::Known);
        let was_reworded = entry.phrases().count() > 1;
        let phrases = entry.phrases().map(move |(phrase, since)| {
            let markers = match since {
                Some(_) => Markers::MORTAL_REFCOUNTS,
                None if was_reworded => Markers::PLAIN_REFCOUNTS,
                None => spelling.markers,
            };
            Spelling {
                written: Shape::of(phrase),
                is_phrase: true,
                has_bound: entry.is_histogram(),
                markers,
                ..spelling
            }
        });
        phrases.chain([spelling])
    };
    let (pairs, others): (Vec<&Entry>, Vec<&Entry>) =
        ENTRIES.iter().partition(|entry| [PAIRS, UOP_PAIRS].contains(&entry.pattern));
    let spellings = pairs
        .into_iter()
        .chain(others)
        .flat_map(of_entry)
        .chain([Spelling::of_key(FLAG, Class::Flag)]);
    spellings.map(|spelling| (spelling.written, spelling)).collect()
});

/// Reads a key, a legacy phrase or free text. `text` is trimmed and not empty.
pub fn spell(text: &str) -> Spelled {
    let pair = leading_pair(text).filter(|(_, rest)| rest.is_empty());
    pair.map(|(pair, _)| pair).unwrap_or_else(|| {
        let as_printed = |spelling: &Spelling| {
            spelling.apply(spelling.written.indexes_in(text, is_name_byte)?, Some(text))
        };
        let spellings: &Map<Shape, Spelling> = &SPELLINGS;
        let known = spellings.get(&Shape::of(text)).and_then(as_printed);
        let mut spelled = known.unwrap_or_else(|| spell_loosely(text));
        spelled.key.is_maximum = catalogue::is_maximum(&spelled.key);
        spelled
    })
}

/// Reads the pair count that `text` starts with, if it is as CPython prints it, and returns the text after
/// it. Nine lines in ten are those, and are spared the search for their shape.
#[inline(always)]
pub fn leading_pair(text: &str) -> Option<(Spelled, &str)> {
    let (at, inside) = match text.strip_prefix("opcode[") {
        Some(inside) => (0, inside),
        None => (1, text.strip_prefix("uop[")?),
    };
    let name_length = |text: &str| text.bytes().position(|byte| !is_name_byte(byte));
    let (first, rest) = inside.split_at(name_length(inside)?);
    let inside = rest.strip_prefix("].pair_count[")?;
    let (second, rest) = inside.split_at(name_length(inside)?);
    let rest = rest.strip_prefix(']')?;
    Some((SPELLINGS[at].apply([first, second], text.get(..text.len() - rest.len()))?, rest))
}

#[inline]
fn is_name_byte(byte: u8) -> bool {
    // The `r` of a register suffix is the only lower-case letter in any name. A table spares the processor
    // a wrong guess at each underscore.
    const ARE_NAME_BYTES: [bool; 256] = {
        let (mut all, mut byte) = ([false; 256], 0);
        while byte < all.len() {
            all[byte] = matches!(byte as u8, b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'r');
            byte += 1;
        }
        all
    };
    ARE_NAME_BYTES[usize::from(byte)]
}

/// Strips a suffix such as `_r01`, with which 3.15 says how many stack values are in registers
/// before and after a uop.
pub fn without_register_suffix(uop: &str) -> &str {
    match uop.as_bytes() {
        [.., b'_', b'r', b'0'..=b'3', b'0'..=b'3'] => &uop[..uop.len() - 4],
        _ => uop,
    }
}

/// Reads a counter that is written in another letter case, with other spacing, or as its path in C.
fn spell_loosely(text: &str) -> Spelled {
    static SQUEEZED: LazyLock<Map<String, Spelling>> = LazyLock::new(|| {
        SPELLINGS
            .values()
            .map(|&spelling| (squeezed(&spelling.written.to_string()), spelling))
            .collect()
    });
    let text = tidy(text);
    let path = without_c_affixes(&text);
    let written = Key::new(&path);
    let known = SQUEEZED.get(&squeezed(&written.shape().to_string())).and_then(|&spelling| {
        let [first, second] = written.indexes().map(name_index);
        spelling.apply([&first, &second], None)
    });
    known.unwrap_or_else(|| {
        let dotted =
            Key::parse(&rare_event(&text).or_else(|| uop_field(&path)).map_or(path, Cow::Owned));
        dotted
            .filter(|key| key.root() != key.as_str())
            .map_or_else(|| Spelled::free_form(&text), Spelled::unknown)
    })
}

/// Makes each run of white space one space.
fn tidy(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && !text.contains("  ") {
        return text.into();
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ").into()
}

fn squeezed(text: &str) -> String {
    text.chars().filter(|&c| c != ' ').map(|c| c.to_ascii_lowercase()).collect()
}

/// `stats.object_stats.frees` becomes `object.frees`.
fn without_c_affixes(text: &str) -> Cow<'_, str> {
    let text =
        ["stats.", "stats->"].iter().find_map(|prefix| text.strip_prefix(prefix)).unwrap_or(text);
    let (first, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
    match first.strip_suffix("_stats") {
        Some(first) if !first.is_empty() && !rest.is_empty() => [first, rest].concat().into(),
        _ => text.into(),
    }
}

/// Puts an index in capitals, as the names of opcodes, uops and kinds are. A register suffix stays
/// in lower case.
fn name_index(index: &str) -> String {
    let index = index.trim();
    if !index.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return Key::escape_index(index).into_owned();
    }
    let lower = index.to_ascii_lowercase();
    let name = without_register_suffix(&lower);
    name.to_ascii_uppercase() + &lower[name.len()..]
}

fn rare_event(text: &str) -> Option<String> {
    let (start, field) = text.strip_suffix(')')?.split_once('(')?;
    start
        .trim_end()
        .eq_ignore_ascii_case("rare event")
        .then(|| format!("rare_event.{}", field.trim().to_ascii_lowercase()))
}

fn uop_field(path: &str) -> Option<String> {
    path.strip_prefix("uops[")
        .or_else(|| path.strip_prefix("uop["))
        .map(|rest| format!("optimization.opcode[{rest}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_reaches_one_key() {
        let cases = [
            ("Rare event (set_class)", "rare_event.set_class"),
            ("RARE EVENT (LAZY_IMPORT)", "rare_event.lazy_import"),
            ("calls to  pyeval_evaldefault", "call.pyeval_calls"),
            ("Object mortal increfs", "object.increfs"),
            ("stats.object_stats.increfs", "object.increfs"),
            ("gc_stats[0].object_visits", "gc[0].object_visits"),
            ("GC[0] object visits", "gc[0].object_visits"),
            ("opcode[load_attr].EXECUTION_COUNT", "opcode[LOAD_ATTR].execution_count"),
            ("uops[_SET_IP].specialization.miss", "optimization.opcode[_SET_IP].miss"),
            ("uops[LOAD_FAST].execution_count", "optimization.opcode[_LOAD_FAST].execution_count"),
            (
                "UOPS[_POP_TOP_R10].EXECUTION_COUNT",
                "optimization.opcode[_POP_TOP_r10].execution_count",
            ),
            ("opcode[A].pair_count[B]", "opcode[A].pair_count[B]"),
            ("opcode[a].pair_count[b]", "opcode[A].pair_count[B]"),
            ("uop[A].pair_count[B]", "optimization.opcode[_A].pair_count[_B]"),
            ("uop[_A].pair_count[_B]", "optimization.opcode[_A].pair_count[_B]"),
            ("Trace length[16]", "optimization.trace_length_hist[4]"),
            ("trace length[16]", "optimization.trace_length_hist[4]"),
            ("Trace length[17]", "other[Trace length[17]]"),
            ("import_stats.lazy[json].reified", "import.lazy[json].reified"),
            ("Resize list to 8", "other[Resize list to 8]"),
            ("other[Resize list to 8]", "other[Resize list to 8]"),
            ("iterations", "other[iterations]"),
        ];
        for (text, key) in cases {
            assert_eq!(spell(text).key.as_str(), key, "{text}");
        }
    }
}
