//! Finds logs that repeat dumps which are files too.

use super::error::Problem;
use super::piece::{Fingerprint, Piece};
use super::source::Source;
use crate::model::Set;

/// The logs among `pieces` that must not be counted, and why.
pub fn repeating_logs(pieces: &[Piece]) -> Vec<(Source, Problem)> {
    let mut logs = pieces.iter().flat_map(|piece| &piece.fingerprints.of_logs).peekable();
    if logs.peek().is_none() {
        return Vec::new();
    }
    let files: Set<&Fingerprint> =
        pieces.iter().flat_map(|piece| &piece.fingerprints.of_files).collect();
    let check = |(source, dumps): &(Source, Vec<Fingerprint>)| {
        let problem = match dumps.iter().filter(|dump| files.contains(dump)).count() {
            0 => return None,
            all if all == dumps.len() => Problem::foreign("repeats dumps that are files too"),
            _ => Problem::new(
                "repeats dumps that are files too, and holds others; move the log or those files away",
            ),
        };
        Some((source.clone(), problem))
    };
    logs.filter_map(check).collect()
}
