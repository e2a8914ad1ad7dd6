//! Keys, counts and runs: what every kind of input is reduced to.

mod count;
mod key;
mod run;
mod text;

pub use count::{Count, as_float, is_wrapped, parse_count};
pub use key::{Key, Shape};
pub use run::{Fact, NameTable, Note, NoteKind, Run, Sample};
pub(crate) use text::text;
pub use text::{Span, Text};

/// An ordered map with a hasher that suits short keys.
pub type Map<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
/// An ordered set with a hasher that suits short keys.
pub type Set<K> = indexmap::IndexSet<K, foldhash::fast::RandomState>;

/// The index of the base in a `[T; 2]`.
pub const BASE: usize = 0;
/// The index of the head in a `[T; 2]`.
pub const HEAD: usize = 1;
