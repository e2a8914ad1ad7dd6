//! Decides whether runs belong together, and joins those that do.

use std::path::Path;

use super::error::{InputError, Problem};
use crate::document::counted;
use crate::model::{About, Run};

/// Says how `odd` differs from `rest`, if their counts must not be added.
pub(super) fn conflict(rest: &About, odd: &About) -> Option<String> {
    if rest.kind != odd.kind {
        return Some(format!("is a {} run, but the rest is a {} run", odd.kind, rest.kind));
    }
    let unknown = rest.versions.is_empty() || odd.versions.is_empty();
    if !unknown && !odd.versions.iter().any(|version| rest.versions.contains(version)) {
        let [odd, rest] = [odd, rest].map(|run| run.versions.join(" or "));
        return Some(format!("was written by version {odd}, but the rest by {rest}"));
    }
    let disagrees = |name: &str| {
        let theirs = &odd.tables[name];
        let ours = rest.tables.get(name).filter(|&ours| ours != theirs)?;
        theirs.iter().find(|(entry, value)| ours.get(*entry).is_some_and(|known| known != *value))
    };
    let (entry, _) = odd.tables.keys().find_map(|name| disagrees(name))?;
    Some(format!(
        "comes from another build than the rest: they disagree on {}",
        Problem::quote(entry)
    ))
}

/// Adds the counts of further runs, each with the path that it came from, to `run`.
pub fn merge(run: Run, more: Vec<(&Path, Run)>) -> Result<Run, InputError> {
    if let Some((path, odd)) = more.iter().find(|(_, more)| more.repeats() != run.repeats()) {
        let (runs, rest) = (counted(odd.repeats(), "run"), run.repeats());
        let message = format!("has {runs} and the rest {rest}, so they cannot be added up");
        return Err(Problem::new(message).in_file(path.display()));
    }
    Ok(Run::sum(of_one_build(run, more)?))
}

/// Adds further runs of the same work to `run`.
pub fn add_repeats(run: Run, repeats: Vec<(&Path, Run)>) -> Result<Run, InputError> {
    if repeats.is_empty() {
        return Ok(run);
    }
    // Only the first run's provenance, tables and timings are kept.
    let mut runs = of_one_build(run, repeats)?;
    for repeat in &mut runs[1..] {
        repeat.about.provenance.clear();
        repeat.about.tables.clear();
        repeat.timings = None;
    }
    Ok(Run::repeated(runs))
}

fn of_one_build(first: Run, more: Vec<(&Path, Run)>) -> Result<Vec<Run>, InputError> {
    let mut about = first.about.clone();
    let mut runs = vec![first];
    for (path, run) in more {
        if let Some(conflict) = conflict(&about, &run.about) {
            return Err(Problem::new(format!("{conflict}; leave it out")).in_file(path.display()));
        }
        about.absorb(&run.about);
        runs.push(run);
    }
    Ok(runs)
}
