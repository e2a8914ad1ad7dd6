//! Tells a total that lies beside its parts, as in a result folder, from a second run.

use super::error::{InputError, Problem};
use super::piece::{Piece, Scope};
use super::source::Source;
use crate::model::{Count, Set};

/// The sum of all counts, which does not depend on how keys are spelled.
fn size(piece: &Piece) -> Count {
    piece.run.counters().map(|(_, count)| count).sum()
}

/// Drops each total that lies beside its parts, so that nothing counts twice. Fails if the total
/// and the parts seem to be from different runs.
pub fn drop_beside_their_parts(pieces: &mut Vec<Piece>) -> Result<(), InputError> {
    let folders: Vec<_> = pieces.iter().map(|piece| piece.sources[0].folders()).collect();
    let mut totals: Vec<usize> = Vec::new();
    let wholes = pieces.iter().enumerate().filter(|(_, piece)| piece.scope == Scope::Whole);
    let mut has_no_parts = Set::default();
    for (at, total) in wholes {
        let folder = &folders[at];
        if has_no_parts.contains(folder) {
            continue;
        }
        let is_part = |(part, below): &(&Piece, &Vec<String>)| {
            below.starts_with(folder)
                && (part.scope == Scope::Benchmark || below.len() > folder.len())
        };
        let parts: Vec<_> =
            pieces.iter().zip(&folders).filter(is_part).map(|(part, _)| part).collect();
        if parts.is_empty() {
            has_no_parts.insert(folder);
            continue;
        }
        let other_total = totals.last().filter(|&&other| folders[other] == *folder);
        let other_total = other_total.map(|&other| &pieces[other]);
        if let Some(rival) =
            other_total.filter(|other| size(other) != size(total)).or_else(|| rival(total, &parts))
        {
            let message = format!(
                "and {} hold different runs; move one away, or name the file that you mean",
                total.sources[0].relative()
            );
            return Err(Problem::new(message).in_file(&rival.sources[0]));
        }
        totals.push(at);
    }
    totals.into_iter().rev().for_each(|at| drop(pieces.remove(at)));
    Ok(())
}

/// One of `parts` that cannot be a part of `total`.
fn rival<'a>(total: &Piece, parts: &[&'a Piece]) -> Option<&'a Piece> {
    if let Some(other) = parts.iter().find(|part| part.run.about.is_other_commit(&total.run.about))
    {
        return Some(other);
    }
    let place = |part: &&Piece| (part.sources[0].folders(), part.run.names().concat());
    if parts.iter().all(|part| place(part) == place(&parts[0])) {
        let is_same = parts.iter().map(|part| size(part)).sum::<Count>() == size(total);
        return (!is_same).then_some(parts[0]);
    }
    // Parts may be missing or may have been run again, so the sums need not match. A part is a
    // rival only if the parts outweigh the total, and this part alone is over half of the total.
    let has_files = parts.iter().chain([&total]).all(|piece| piece.run.files().is_some());
    let weight = |piece: &Piece| match piece.run.files() {
        Some(files) if has_files => files.into(),
        _ => size(piece),
    };
    let is_too_much = parts.iter().map(|part| weight(part)).sum::<Count>() > weight(total);
    let heaviest = parts.iter().copied().max_by_key(|part| weight(part));
    heaviest.filter(|part| is_too_much && 2 * weight(part) > weight(total))
}

/// The totals among files that were named one by one: `X.json` beside `X-BENCHMARK.json`.
pub fn among_files<'a>(pieces: impl Iterator<Item = &'a Piece>) -> Vec<Source> {
    let (parts, others): (Vec<_>, Vec<_>) =
        pieces.partition(|piece| piece.scope == Scope::Benchmark);
    let size_of_parts: Count = parts.iter().map(|part| size(part)).sum();
    let is_total = |total: &&Piece| {
        let stem = total.sources[0].name().replace(".json", "-");
        let is_its_part = |part: &&Piece| {
            part.sources[0].path().parent() == total.sources[0].path().parent()
                && part.sources[0].name().starts_with(&stem)
        };
        total.scope == Scope::Whole
            && !parts.is_empty()
            && (parts.iter().any(is_its_part) || size(total) == size_of_parts)
    };
    others.into_iter().filter(is_total).map(|total| total.sources[0].clone()).collect()
}
