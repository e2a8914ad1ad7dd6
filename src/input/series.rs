//! Splits a folder or an archive that holds several runs into those runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::piece::{Piece, Scope};
use super::source::Source;
use super::walk::Found;
use crate::model::{Arrange, Fact, Key};

/// The files of each run in `found`, with the path that stands for it, in the order of their names.
///
/// A folder with a sub-folder of dumps for each benchmark looks like one with a sub-folder for each
/// run. `is_series` says that it is the latter.
pub fn split(root: &Path, found: Found, is_series: bool) -> Vec<(PathBuf, Found)> {
    let mut runs = Vec::new();
    split_below(root.to_owned(), found, is_series, &mut runs);
    runs
}

fn split_below(path: PathBuf, found: Found, is_series: bool, runs: &mut Vec<(PathBuf, Found)>) {
    let first = sources(&found).next().map(Source::first_step).unwrap_or_default();
    let has_one_place = sources(&found).all(|source| source.first_step() == first);
    let is_wrapper = has_one_place && first.1;
    if !is_wrapper && (has_one_place || !(is_series || holds_several(&found.pieces))) {
        return runs.push((path, found));
    }
    let place_of = |source: &Source| match source.first_step() {
        (folder, true) => Place::Folder(folder),
        (file, false) => Place::Files(file.split("-pystats").next().unwrap_or(&file).to_owned()),
    };
    let mut parts: BTreeMap<Place, Found> = BTreeMap::new();
    let (timed, counted): (Vec<_>, Vec<_>) = found
        .pieces
        .into_iter()
        .partition(|piece| piece.scope == Scope::Timings && !piece.sources[0].first_step().1);
    for piece in counted {
        parts.entry(place_of(&piece.sources[0])).or_default().pieces.push(piece);
    }
    for piece in timed {
        let has_same_commit = |candidate: &Piece| {
            candidate.run.fact(Fact::COMMIT).and(piece.run.fact(Fact::COMMIT)).is_some()
                && !candidate.run.about.is_other_commit(&piece.run.about)
        };
        match parts.values_mut().find(|part| has_same_commit(&part.pieces[0])) {
            Some(part) => part.pieces.push(piece),
            None => {
                let stem = piece.sources[0].name().replace(".json", "");
                parts.entry(Place::Files(stem)).or_default().pieces.push(piece);
            }
        }
    }
    for (source, problem) in found.problems {
        // A stray file beside the runs is ignored. A folder of only such files is kept, to be
        // reported as a run with no counts.
        if !problem.foreign || source.first_step().1 {
            parts.entry(place_of(&source)).or_default().problems.push((source, problem));
        }
    }
    // An empty folder is a run that crashed, unless its name is unlike theirs, as `plots` is among dates.
    let has_digit = |name: &str| name.contains(|c: char| c.is_ascii_digit());
    let are_numbered =
        parts.keys().all(|(Place::Folder(name) | Place::Files(name))| has_digit(name));
    for folder in found.folders {
        let name = folder.first_step().0;
        let may_be_a_run = !is_wrapper && !name.is_empty() && (has_digit(&name) || !are_numbered);
        let place = Place::Folder(name);
        if may_be_a_run || parts.contains_key(&place) {
            parts.entry(place).or_default().folders.push(folder);
        }
    }
    let name = |part: &Found| {
        (sources(part).chain(&part.folders))
            .min_by_key(|source| source.path().as_os_str())
            .map(|source| Key::new(&source.first_step().0))
    };
    let mut parts: Vec<(Place, Found)> = parts.into_iter().collect();
    parts.arrange_by_key(|(_, part)| name(part));
    for (place, mut part) in parts {
        let path = path.join(name(&part).as_ref().map_or_default(Key::as_str));
        if let Place::Folder(_) = place {
            let of_pieces = part.pieces.iter_mut().flat_map(|piece| &mut piece.sources);
            of_pieces
                .chain(part.problems.iter_mut().map(|(source, _)| source))
                .chain(&mut part.folders)
                .for_each(Source::descend);
            split_below(path, part, is_series && is_wrapper, runs);
        } else {
            runs.push((path, part));
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Folder(String),
    /// Loose files whose names start alike.
    Files(String),
}

/// A file for each piece and each problem. Files that hold no run are included only if there are no pieces.
fn sources(found: &Found) -> impl Iterator<Item = &Source> {
    let problems =
        found.problems.iter().filter(|(_, problem)| !problem.foreign || found.pieces.is_empty());
    found.pieces.iter().map(|piece| &piece.sources[0]).chain(problems.map(|(source, _)| source))
}

/// Whether the pieces must come from more than one run.
fn holds_several(pieces: &[Piece]) -> bool {
    let counted = || pieces.iter().filter(|piece| piece.scope != Scope::Timings);
    let depth = |piece: &Piece| piece.sources[0].folders().len();
    let is_nested_suite = |piece: &Piece| match piece.scope {
        Scope::Benchmark => depth(piece) > 0,
        _ => depth(piece) > 1 || (depth(piece) > 0 && piece.run.names().len() > 1),
    };
    let loose_wholes = counted().filter(|piece| piece.scope == Scope::Whole && depth(piece) == 0);
    let with_commit = counted().find(|piece| piece.run.fact(Fact::COMMIT).is_some());
    counted().any(is_nested_suite)
        || loose_wholes.count() > 1
        || with_commit.is_some_and(|first| {
            counted().any(|piece| piece.run.about.is_other_commit(&first.run.about))
        })
}
