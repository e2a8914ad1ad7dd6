//! The views: what to say about a comparison, and in which order.

mod benchmarks;
mod comment;
mod drill_down;
mod facts;
mod findings;
mod fit;
mod full;
mod headline;
mod layout;
mod opportunities;
mod release_notes;
mod summary;
mod table;
mod times;
mod unknown;
mod view;

pub use drill_down::{drill_down, of_benchmark};
pub use facts::Report;
pub use fit::fit;
pub use layout::{Layout, Opportunity, Story, Study, Total, Words};
pub use summary::gates;
pub use table::{Order, Section, Tables, index_label, key_label};
pub use unknown::{bucket_range, label_from_field};
pub use view::View;
