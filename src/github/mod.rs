//! Keeps one comment on a pull request up to date.

mod address;
mod client;
mod comments;
mod failure;
mod target;
mod token;

pub use address::Api;
pub use client::{Client, Patience};
pub use comments::{Draft, IfAbsent, Marker, Posted, Thread};
pub use target::{Found, Repository, Target};
pub use token::Token;

/// An environment variable, unless it is empty. A workflow sets a variable to "" when it has no value.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?;
    Some(value.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}
