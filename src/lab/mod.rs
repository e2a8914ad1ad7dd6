//! Builds revisions of CPython, and runs pyperformance or a program of the user's on them.

mod build;
mod cache;
mod checkout;
mod counting;
mod experiment;
mod key;
mod pip;
mod pyperformance;
mod repeats;
mod rounds;
mod row;
mod subject;
mod tally;
mod timing;
mod workshop;

pub use build::Builder;
pub use cache::Cache;
pub use checkout::{Checkout, Revision};
pub use experiment::{Experiment, Work};
pub use pyperformance::Suite;
pub use repeats::Repeats;
pub use rounds::Rounds;
pub use row::Row;
pub use subject::Subject;
pub use timing::plain;
