//! From any spelling of a counter to its key.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::catalogue::{self, ENTRIES, Entry};
use super::version::{Markers, is_number};
use crate::model::{Key, Map, Shape};

/// The first segment of keys whose index is a phrase that we do not know.
pub const FREE_FORM: &str = "other";
const FLAG: &str = "opcode[*].specializable";

/// What the text before a colon means.
#[derive(Clone, Debug)]
pub struct Spelled {
    pub key: Key,
    pub class: Class,
    pub markers: Markers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// In the catalogue.
    Known,
    Unknown,
    /// `specializable`, which is no counter.
    Flag,
}

/// One way to write a catalogued counter.
#[derive(Clone, Copy)]
struct Spelling {
    /// `None` for the flag.
    entry: Option<&'static Entry>,
    is_phrase: bool,
    markers: Markers,
}

fn spellings() -> impl Iterator<Item = (&'static str, Spelling)> {
    let of_entry = |entry: &'static Entry| {
        let spelling = Spelling {
            entry: Some(entry),
            is_phrase: false,
            markers: Markers::of_pattern(entry.pattern),
        };
        let was_reworded = entry.phrases().count() > 1;
        let phrases = entry.phrases().map(move |(phrase, since)| {
            let markers = match since {
                Some(_) => Markers::MORTAL_REFCOUNTS,
                None if was_reworded => Markers::PLAIN_REFCOUNTS,
                None => spelling.markers,
            };
            (phrase, Spelling { is_phrase: true, markers, ..spelling })
        });
        phrases.chain([(entry.pattern, spelling)])
    };
    ENTRIES
        .iter()
        .flat_map(of_entry)
        .chain([(FLAG, Spelling { entry: None, is_phrase: false, markers: Markers::NONE })])
}

/// Reads a key, a legacy phrase or free text. `text` is trimmed and not empty.
pub fn spell(text: &str) -> Spelled {
    static AS_PRINTED: LazyLock<Map<Shape, Spelling>> =
        LazyLock::new(|| spellings().map(|(text, spelling)| (Shape::of(text), spelling)).collect());
    let as_printed: &Map<Shape, Spelling> = &AS_PRINTED;
    let written = Key::new(text);
    let spelling = as_printed
        .get(&written.shape())
        .copied()
        .filter(|_| written.indexes().into_iter().all(is_plain_name));
    spelling.and_then(|spelling| apply(spelling, written)).unwrap_or_else(|| spell_loosely(text))
}

fn is_plain_name(index: &str) -> bool {
    without_register_suffix(index)
        .bytes()
        .all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

/// 3.15 ends a uop's name with the stack values held in registers before and after it: `_r01`.
pub fn without_register_suffix(uop: &str) -> &str {
    match uop.as_bytes() {
        [.., b'_', b'r', b'0'..=b'3', b'0'..=b'3'] => &uop[..uop.len() - 4],
        _ => uop,
    }
}

/// `None` if the indexes do not fit the counter.
fn apply(Spelling { entry, is_phrase, mut markers }: Spelling, written: Key) -> Option<Spelled> {
    let mut key = match entry {
        Some(entry) if is_phrase && entry.is_histogram() => {
            let bound =
                written.index().parse::<u64>().ok().filter(|bound| bound.is_power_of_two())?;
            Key::new(&catalogue::key_of(entry.pattern, &bound.ilog2().to_string()))
        }
        Some(entry) if is_phrase => Shape::of(entry.pattern).with_indexes(written.indexes()),
        _ => written,
    };
    if key.index().is_empty() && key.as_str().contains('[') {
        return None;
    }
    // 3.13 alphas printed some uops without their underscore.
    let bare = |uop: &str| uop.starts_with(|c: char| c.is_ascii_uppercase());
    let uops = &key.indexes()[..catalogue::uop_indexes(&key)];
    if uops.iter().any(|uop| bare(uop)) {
        let [first, second] =
            key.indexes().map(|uop| if bare(uop) { format!("_{uop}") } else { uop.to_owned() });
        key = key.with_indexes([&first, &second]);
    }
    if key.as_str().starts_with("opcode[") {
        markers.add(if is_number(key.index()) {
            Markers::NUMERIC_OPCODE
        } else {
            Markers::NAMED_OPCODE
        });
    }
    Some(Spelled { key, class: if entry.is_some() { Class::Known } else { Class::Flag }, markers })
}

/// For text in another letter case, with other spacing, or as its C path.
fn spell_loosely(text: &str) -> Spelled {
    static SQUEEZED: LazyLock<Map<String, Spelling>> =
        LazyLock::new(|| spellings().map(|(text, spelling)| (squeezed(text), spelling)).collect());
    let text = tidy(text);
    let path = without_c_affixes(&text);
    let written = Key::new(&path);
    let known = SQUEEZED.get(&squeezed(&written.shape().to_string())).and_then(|&spelling| {
        let [first, second] = written.indexes().map(name_index);
        let pattern = spelling.entry.map_or(FLAG, |entry| entry.pattern);
        apply(spelling, Shape::of(pattern).with_indexes([&first, &second]))
    });
    known.unwrap_or_else(|| {
        let dotted =
            Key::parse(&rare_event(&text).or_else(|| uop_field(&path)).map_or(path, Cow::Owned));
        let key = dotted
            .filter(|key| key.root() != key.as_str())
            .unwrap_or_else(|| Key::indexed(FREE_FORM, &text, ""));
        Spelled { key, class: Class::Unknown, markers: Markers::NONE }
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

/// Opcodes, uops and kinds are named in capitals.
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
