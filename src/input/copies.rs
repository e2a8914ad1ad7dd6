//! Finds logs that hold copies of dumps which the input also has as separate files.

use super::error::Problem;
use super::listing::Links;
use super::piece::{Fingerprint, Piece};
use super::source::Source;
use crate::model::Set;

/// The logs among `pieces` that must not be counted, and why.
pub fn repeating_logs(pieces: &[Piece], links: Links) -> Vec<(Source, Problem)> {
    let mut logs = pieces.iter().flat_map(|piece| &piece.fingerprints.of_logs).peekable();
    if logs.peek().is_none() {
        return Vec::new();
    }
    // Two runs of a series may agree in every count, so copies are looked for only within each run.
    let place = |source: &Source| {
        (links == Links::AmongRuns).then(|| (source.input, source.first_step().0))
    };
    let mut files = Set::default();
    for piece in pieces {
        files.extend(
            piece.fingerprints.of_files.iter().map(|&dump| (place(&piece.sources[0]), dump)),
        );
    }
    let check = |(source, dumps): &(Source, Vec<Fingerprint>)| {
        let problem = match dumps
            .iter()
            .filter(|&&dump| files.contains(&(place(source), dump)))
            .count()
        {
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
