//! What the declarations in `pystats.h` cannot say.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// The array's first index is of this kind.
    IndexedBy(Index),
    /// The member is not a counter.
    Scratch,
    /// The member means something only where this `#if` expression holds.
    OnlyIf(&'static str),
    /// If the member is a pointer, this C expression gives its number of elements.
    Elements(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Index {
    Number,
    Opcode,
    Uop,
}

/// The hints for CPython's existing members, by key. The key leaves out the member's own indexes.
const BY_MEMBER: [(&str, Hint); 9] = [
    ("opcode", Hint::IndexedBy(Index::Opcode)),
    ("opcode[*].pair_count", Hint::IndexedBy(Index::Opcode)),
    ("object.object_visits", Hint::Scratch),
    ("gc", Hint::Elements("NUM_GENERATIONS")),
    ("optimization", Hint::OnlyIf("defined(_Py_TIER2)")),
    ("optimization.opcode", Hint::IndexedBy(Index::Uop)),
    ("optimization.opcode[*].pair_count", Hint::IndexedBy(Index::Uop)),
    ("optimization.unsupported_opcode", Hint::IndexedBy(Index::Opcode)),
    ("optimization.error_in_opcode", Hint::IndexedBy(Index::Uop)),
];

/// The marks that give a hint when they appear in a field's comment.
pub const MARKS: [(&str, Hint); 3] = [
    (SKIP_MARK, Hint::Scratch),
    ("pystats: by opcode", Hint::IndexedBy(Index::Opcode)),
    ("pystats: by uop", Hint::IndexedBy(Index::Uop)),
];
pub const SKIP_MARK: &str = "pystats: skip";

pub fn of_member(key: &str) -> Option<Hint> {
    BY_MEMBER.iter().find(|(member, _)| *member == key).map(|&(_, hint)| hint)
}
