//! Keys, counts and runs: what every kind of input is reduced to.

mod about;
mod arrange;
mod benchmark;
mod collections;
mod count;
mod counts;
mod effect;
mod key;
mod keys;
mod note;
mod run;
mod shared;
mod text;
mod timings;

pub use about::{About, Fact, NameTable};
pub use arrange::{Arrange, distinct, grouped};
pub use benchmark::{Benchmark, Extremes, Sample};
pub use collections::{Map, Set};
pub use count::{Count, is_wrapped, parse_count};
pub use counts::{Counts, CountsBuilder, set_bits};
pub use effect::Effect;
pub use key::{Key, Shape};
pub use keys::{KeyId, Keys};
pub use note::{Note, NoteKind};
pub use run::Run;
pub use shared::Shared;
pub(crate) use text::text;
pub use text::{Span, Text};
pub use timings::{Timing, Timings};

/// The index of the base in a `[T; 2]`.
pub const BASE: usize = 0;
/// The index of the head in a `[T; 2]`.
pub const HEAD: usize = 1;
