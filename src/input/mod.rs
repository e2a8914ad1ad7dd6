//! From a path to a run: folders, archives, compression and snapshots.
//!
//! Nothing here knows what the files mean; a [`Reader`] for each kind of run does.

mod assemble;
mod copies;
mod error;
mod expand;
pub mod limits;
mod lines;
mod listing;
mod litter;
mod merge;
mod piece;
mod series;
pub mod snapshot;
mod source;
mod timings;
mod totals;
pub mod unpack;
mod walk;

pub use assemble::{BadFiles, assemble, assemble_parts, label_of, note_on_bad_files};
pub use error::{InputError, KeyBudget, Problem};
pub use lines::for_each_block;
pub use listing::{Links, holds};
pub use merge::{add_repeats, merge};
pub use piece::{FileKind, Fingerprint, Fingerprints, Piece, Reader, Scope};
pub use series::split;
pub use source::Source;
pub use timings::set_timings;
pub use walk::{Found, Walker};
