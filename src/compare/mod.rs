//! Lines two runs up and joins any slice of them. Nothing here knows what a counter means.

mod join;
mod measure;
mod pair;
mod row;
mod slice;
mod suggest;

pub use join::{Alignment, Comparison};
pub use measure::{Measure, Spread};
pub use pair::{Pair, rekey, sides};
pub use row::{Basis, Row, RowId, ratio};
pub use slice::{Member, Slice, shared};
pub use suggest::{Glob, closest, did_you_mean, similarity};
