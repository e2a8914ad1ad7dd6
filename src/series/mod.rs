//! Many runs in a row: which benchmark changed when, and at which commit. `docs/history.md` has the rules.
//!
//! Runs are put in [`order`]. The judge hears each [`links`] between neighbours, which gives each
//! benchmark its [`track`]. Tracks give habits ([`learn`]) and, judged with those, [`steps`].

mod bisect;
mod creep;
mod history;
mod lead;
mod learn;
mod links;
mod order;
mod review;
mod steps;
mod track;
mod unstable;

pub use bisect::{Bisection, Trial, Trials, bisect};
pub use creep::Creep;
pub use history::{History, habits_before};
pub use order::{Sequence, name_of};
pub use steps::{Move, Shift, Step};
pub use track::Track;
pub use unstable::Unstable;
