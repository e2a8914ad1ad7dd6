//! Tells the runs in a folder or an archive of runs apart.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::piece::{Piece, Scope};
use super::source::Source;
use super::walk::Found;
use crate::model::{Fact, Key};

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
        .partition(|own| own.scope == Scope::Timings && !own.sources[0].first_step().1);
    for piece in counted {
        parts.entry(place_of(&piece.sources[0])).or_default().pieces.push(piece);
    }
    for piece in timed {
        let is_its_run = |own: &Piece| {
            own.run.fact(Fact::COMMIT).and(piece.run.fact(Fact::COMMIT)).is_some()
                && !own.run.about.is_other_commit(&piece.run.about)
        };
        match parts.values_mut().find(|own| is_its_run(&own.pieces[0])) {
            Some(own) => own.pieces.push(piece),
            None => {
                let stem = piece.sources[0].name().replace(".json", "");
                parts.entry(Place::Files(stem)).or_default().pieces.push(piece);
            }
        }
    }
    for (source, problem) in found.problems {
        // A README beside the runs is no run, but a folder that holds only that is a lost one.
        if !problem.foreign || source.first_step().1 {
            parts.entry(place_of(&source)).or_default().problems.push((source, problem));
        }
    }
    let name = |own: &Found| {
        sources(own)
            .min_by_key(|own| own.path().as_os_str())
            .map(|source| Key::new(&source.first_step().0))
    };
    let mut parts: Vec<(Place, Found)> = parts.into_iter().collect();
    parts.sort_by_cached_key(|(_, own)| name(own));
    for (place, mut own) in parts {
        let path = path.join(name(&own).as_ref().map_or("", Key::as_str));
        if let Place::Folder(_) = place {
            let of_pieces = own.pieces.iter_mut().flat_map(|piece| &mut piece.sources);
            of_pieces
                .chain(own.problems.iter_mut().map(|own| &mut own.0))
                .for_each(Source::descend);
            split_below(path, own, is_series && is_wrapper, runs);
        } else {
            runs.push((path, own));
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Folder(String),
    /// Loose files whose names start alike.
    Files(String),
}

/// Files with nothing to count stand for a run only where there are no others.
fn sources(found: &Found) -> impl Iterator<Item = &Source> {
    let problems = found.problems.iter().filter(|own| !own.1.foreign || found.pieces.is_empty());
    found.pieces.iter().map(|piece| &piece.sources[0]).chain(problems.map(|own| &own.0))
}

fn holds_several(pieces: &[Piece]) -> bool {
    let counted = || pieces.iter().filter(|piece| piece.scope != Scope::Timings);
    let depth = |piece: &Piece| piece.sources[0].folders().len();
    let is_nested_suite = |piece: &Piece| match piece.scope {
        Scope::Benchmark => depth(piece) > 0,
        _ => depth(piece) > 1 || (depth(piece) > 0 && piece.run.names().len() > 1),
    };
    let loose_wholes = counted().filter(|own| own.scope == Scope::Whole && depth(own) == 0);
    let dated = counted().find(|piece| piece.run.fact(Fact::COMMIT).is_some());
    counted().any(is_nested_suite)
        || loose_wholes.count() > 1
        || dated.is_some_and(|first| {
            counted().any(|own| own.run.about.is_other_commit(&first.run.about))
        })
}
