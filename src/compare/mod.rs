//! Lines two runs up and joins any slice of them. Nothing here knows what a counter means.

mod join;
mod pair;
mod row;
mod row_sum;
mod slice;
mod suggest;

pub use join::{Alignment, Comparison};
pub use pair::{Pair, rekey, sides};
pub use row::{Basis, Row, RowId, ratio};
pub use row_sum::{RowSum, Spread};
pub use slice::{Member, Slice, shared};
pub use suggest::{Glob, closest, did_you_mean, similarity};
