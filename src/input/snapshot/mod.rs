//! Our own file format: one run of any kind, a line at a time. `docs/formats.md` specifies it.

mod read;
mod write;

pub use read::{MAGIC, read, recognises};
pub use write::write;
