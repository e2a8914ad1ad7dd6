//! Dot-notation keys, such as `opcode[LOAD_ATTR].specialization.miss`.

use std::borrow::{Borrow, Cow};
use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::count::Count;

/// The name of one counter: dotted names, each followed by any number of `[index]`.
#[derive(Clone, Debug)]
pub struct Key {
    text: Arc<str>,
    /// The offsets at which the first two indexes start and end. Those of a missing index are the
    /// text's length.
    cuts: [u16; 4],
    /// Whether two counts of this key combine as their maximum, and not as their sum.
    pub is_maximum: bool,
    /// Nine keys in ten are pairs. With this, a search passes over them without loading their text.
    is_pair: bool,
}

/// A key without its first two indexes: what the counters of one table have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shape<'a>([&'a str; 3]);

impl<'a> Shape<'a> {
    /// The shape of a pattern such as `opcode[*].pair_count[*]`.
    pub fn of(pattern: &'a str) -> Self {
        Self::cut(pattern, find_cuts(pattern))
    }

    /// The key of this shape that has these indexes.
    pub fn with_indexes(self, [first, second]: [&str; 2]) -> Key {
        let [head, middle, tail] = self.0;
        let mut text = String::with_capacity(128);
        for part in [head, first, middle, second, tail] {
            text.push_str(part);
        }
        self.key(&text, [first, second])
    }

    /// Makes a key of `text`, which must already have this shape and these indexes.
    #[inline]
    pub fn key(self, text: &str, [first, second]: [&str; 2]) -> Key {
        let mut end = 0;
        let cuts = [self.0[0], first, self.0[1], second].map(|part| {
            end += part.len();
            end
        });
        Key { text: text.into(), cuts: narrowed(cuts), is_maximum: false, is_pair: self.is_pair() }
    }

    /// The indexes of `text`, if it has this shape and every byte of its indexes passes `is_allowed`.
    #[inline]
    pub fn indexes_in<'t>(
        self,
        text: &'t str,
        is_allowed: impl Fn(u8) -> bool,
    ) -> Option<[&'t str; 2]> {
        let [head, middle, tail] = self.0;
        let split = |text: &'t str| {
            text.split_at(text.bytes().take_while(|&byte| is_allowed(byte)).count())
        };
        let (first, rest) = split(text.strip_prefix(head)?);
        let (second, rest) = split(rest.strip_prefix(middle)?);
        (rest == tail).then_some([first, second])
    }

    #[inline]
    fn is_pair(self) -> bool {
        self.0[1] == "].pair_count[" && self.0[2] == "]"
    }

    #[inline]
    fn cut(text: &'a str, cuts: [u16; 4]) -> Self {
        let [a, b, c, d] = cuts.map(|cut| cut as usize);
        Self([&text[..a], &text[b..c], &text[d..]])
    }
}

impl fmt::Display for Shape<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [head, rest @ ..] = self.0;
        f.write_str(head)?;
        rest.iter().filter(|part| !part.is_empty()).try_for_each(|part| write!(f, "*{part}"))
    }
}

impl Key {
    /// Wraps text that is already in dot notation. Use [`Key::parse`] for text from input.
    pub fn new(text: &str) -> Self {
        let cuts = find_cuts(text);
        let is_pair = Shape::cut(text, cuts).is_pair();
        Self { text: text.into(), cuts, is_maximum: false, is_pair }
    }

    /// Builds `name[index]rest` from an index that may hold any text.
    pub fn indexed(name: &str, index: &str, rest: &str) -> Self {
        Self::new(&format!("{name}[{}]{rest}", Self::escape_index(index)))
    }

    /// Reads dot notation, and nothing else.
    pub fn parse(text: &str) -> Option<Self> {
        let mut rest = text;
        loop {
            let name = rest.bytes().take_while(|b| b.is_ascii_alphanumeric() || *b == b'_').count();
            if name == 0 || rest.as_bytes()[0].is_ascii_digit() {
                return None;
            }
            rest = &rest[name..];
            while let Some(inside) = rest.strip_prefix('[') {
                let end = closing_bracket(inside)?;
                if inside[..end].contains(char::is_control) {
                    return None;
                }
                rest = &inside[end + 1..];
            }
            if rest.is_empty() {
                return Some(Self::new(text));
            }
            rest = rest.strip_prefix('.')?;
        }
    }

    /// Percent-encodes what would end an index or a line early. Different texts stay different.
    pub fn escape_index(index: &str) -> Cow<'_, str> {
        if !index.contains(|c: char| matches!(c, '[' | ']' | '%') || c.is_control()) {
            return index.into();
        }
        let balanced = closing_bracket(&format!("{index}]")) == Some(index.len());
        let mut escaped = String::new();
        for (at, c) in index.char_indices() {
            let next_two = index.as_bytes().get(at + 1..at + 3);
            let needs_escape = match c {
                '[' | ']' => !balanced,
                '%' => next_two.is_some_and(|two| two.iter().all(u8::is_ascii_hexdigit)),
                _ => c.is_control(),
            };
            if needs_escape {
                let _ = write!(escaped, "%{:02X}", u32::from(c));
            } else {
                escaped.push(c);
            }
        }
        escaped.into()
    }

    /// The key as it is written.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The name before the first dot or bracket.
    pub fn root(&self) -> &str {
        let length = self.text.bytes().position(|byte| matches!(byte, b'.' | b'['));
        &self.text[..length.unwrap_or(self.text.len())]
    }

    /// The first two indexes; empty where there are fewer.
    #[inline]
    pub fn indexes(&self) -> [&str; 2] {
        let [a, b, c, d] = self.cuts.map(|cut| cut as usize);
        [&self.text[a..b], &self.text[c..d]]
    }

    /// The first index; empty if there is none.
    #[inline]
    pub fn index(&self) -> &str {
        &self.text[self.cuts[0] as usize..self.cuts[1] as usize]
    }

    /// Whether the key has more than one index.
    pub(crate) fn has_two_indexes(&self) -> bool {
        self.cuts[2] as usize != self.text.len()
    }

    /// Whether the key counts how often its second index follows its first.
    #[inline]
    pub(crate) fn is_pair(&self) -> bool {
        self.is_pair
    }

    #[inline]
    pub(crate) fn shape(&self) -> Shape<'_> {
        Shape::cut(&self.text, self.cuts)
    }

    #[inline]
    pub(crate) fn has_shape(&self, shape: Shape) -> bool {
        self.is_pair == shape.is_pair() && self.shape() == shape
    }

    #[inline]
    pub(crate) fn has_shape_of(&self, other: &Self) -> bool {
        if self.is_pair && other.is_pair {
            self.shape().0[0] == other.shape().0[0]
        } else {
            self.has_shape(other.shape())
        }
    }

    /// The same key with other first and second indexes.
    pub fn with_indexes(&self, indexes: [&str; 2]) -> Self {
        Self { is_maximum: self.is_maximum, ..self.shape().with_indexes(indexes) }
    }

    /// Combines two counts of this key, such as those of two processes.
    #[inline]
    pub fn combine(&self, a: Count, b: Count) -> Count {
        if self.is_maximum { a.max(b) } else { a + b }
    }
}

fn find_cuts(text: &str) -> [u16; 4] {
    let mut cuts = [text.len(); 4];
    let mut from = 0;
    for index in cuts.chunks_mut(2) {
        let Some(open) = memchr::memchr(b'[', &text.as_bytes()[from..]) else { break };
        let start = from + open + 1;
        let Some(length) = closing_bracket(&text[start..]) else { break };
        from = start + length;
        index.copy_from_slice(&[start, from]);
    }
    narrowed(cuts)
}

/// Text that is too long for the offsets is far past the limit for keys, and is given no indexes.
#[inline]
fn narrowed(cuts: [usize; 4]) -> [u16; 4] {
    if cuts[3] <= u16::MAX.into() { cuts.map(|cut| cut as u16) } else { [0; 4] }
}

/// Finds the `]` that closes a bracket opened just before `text`.
fn closing_bracket(text: &str) -> Option<usize> {
    let mut depth = 0;
    memchr::memchr2_iter(b'[', b']', text.as_bytes()).find(|&at| {
        depth += if text.as_bytes()[at] == b'[' { 1 } else { -1 };
        depth < 0
    })
}

/// Orders text so that `[2]` comes before `[10]`.
fn natural_order(a: &str, b: &str) -> Ordering {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    // Keys share long starts, so those are passed eight bytes at a time.
    let words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    let same = 8 * words.take_while(|(a, b)| a == b).count();
    let same = same + a[same..].iter().zip(&b[same..]).take_while(|(a, b)| a == b).count();
    let digits = |text: &[u8]| text[same..].iter().take_while(|b| b.is_ascii_digit()).count();
    let (in_a, in_b) = (digits(a), digits(b));
    let inside_number = (same > 0 && a[same - 1].is_ascii_digit()) || (in_a > 0 && in_b > 0);
    let by_length = if inside_number { in_a.cmp(&in_b) } else { Ordering::Equal };
    by_length.then(a.get(same).cmp(&b.get(same)))
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl Borrow<str> for Key {
    fn borrow(&self) -> &str {
        &self.text
    }
}

impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        natural_order(&self.text, &other.text)
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indexes_may_hold_balanced_brackets() {
        let key = Key::indexed("other", "failure[7] of a.b", ".count");
        assert_eq!(key.as_str(), "other[failure[7] of a.b].count");
        assert_eq!(key.indexes(), ["failure[7] of a.b", ""]);
        assert_eq!(key.shape().to_string(), "other[*].count");
    }

    #[test]
    fn a_key_too_long_for_its_offsets_keeps_its_text() {
        let key = Key::indexed("other", &"é".repeat(40_000), "");
        assert_eq!((key.as_str().len(), key.indexes()), (80_007, ["", ""]));
    }

    #[test]
    fn unbalanced_brackets_are_escaped() {
        assert_eq!(Key::indexed("other", "a] %5D 5%", "").as_str(), "other[a%5D %255D 5%]");
    }

    #[test]
    fn phrases_are_not_dot_notation() {
        for text in ["Frames pushed", "a..b", "a[b", "a[b]c", "1a", ""] {
            assert_eq!(Key::parse(text), None, "{text}");
        }
    }

    #[test]
    fn numbers_sort_by_value() {
        let mut keys = ["a[10]", "a[2].x", "a[1]", "a[B]", "a"].map(Key::new);
        keys.sort();
        assert_eq!(keys.map(|key| key.to_string()), ["a", "a[1]", "a[2].x", "a[10]", "a[B]"]);
    }
}
