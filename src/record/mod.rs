//! Runs a command and collects the dumps that it writes.

mod dumps;
mod folder;
mod imports;
mod interrupt;
mod lock;
mod platform;
mod probe;
mod process;
mod progress;
mod pyperf;
mod session;
pub mod suite;

pub use platform::has_waiting_input;
pub use probe::{Interpreter, is_named_like_python};
pub use process::Output;
pub use session::{Counting, Job, Session, Settings};

/// Writes one line for the user.
pub type Tell = fn(&str);
