//! Reads `key: count` quickly by guessing each key from earlier files.

mod digits;
mod order;
mod slots;

pub use digits::plain_count;
pub use order::{Cursor, Order};
pub use slots::{LOOKAHEAD, SlotId, Slots};
