//! Decides whether runs belong together, and joins those that do.

use std::path::Path;

use super::{InputError, Problem};
use crate::document::counted;
use crate::model::Run;

/// Says how `odd` differs from `rest`, if their counts must not be added.
pub(super) fn conflict(rest: &Run, odd: &Run) -> Option<String> {
    if rest.kind != odd.kind {
        return Some(format!("is a {} run, but the rest is a {} run", odd.kind, rest.kind));
    }
    let unknown = rest.versions.is_empty() || odd.versions.is_empty();
    if !unknown && !odd.versions.iter().any(|version| rest.versions.contains(version)) {
        let [odd, rest] = [odd, rest].map(|run| run.versions.join(" or "));
        return Some(format!("was written by version {odd}, but the rest by {rest}"));
    }
    let disagrees = |name: &str| {
        let (ours, theirs) = (rest.tables.get(name)?, &odd.tables[name]);
        theirs.iter().find(|(entry, value)| ours.get(*entry).is_some_and(|own| own != *value))
    };
    let (entry, _) = odd.tables.keys().find_map(|name| disagrees(name))?;
    Some(format!(
        "comes from another build than the rest: they disagree on {}",
        Problem::quote(entry)
    ))
}

/// Adds the counts of further runs, each with the path that it came from, to `run`.
pub fn merge(run: &mut Run, more: Vec<(&Path, Run)>) -> Result<(), InputError> {
    for (path, more) in more {
        if run.repeats() != more.repeats() {
            let message = format!(
                "has {} and the rest {}, so they cannot be added up",
                counted(more.repeats(), "run"),
                run.repeats()
            );
            return Err(Problem::new(message).in_file(path.display()));
        }
        absorb(run, more).map_err(|problem| problem.in_file(path.display()))?;
    }
    settle(run);
    Ok(())
}

/// Adds `repeat` to `run` as a further run of the same work.
pub fn add_repeat(run: &mut Run, mut repeat: Run) -> Result<(), Problem> {
    let earlier = run.repeats();
    repeat.samples.iter_mut().for_each(|sample| sample.repeat += earlier);
    // The first run alone says what was measured.
    repeat.provenance.clear();
    absorb(run, repeat)?;
    settle(run);
    Ok(())
}

fn absorb(run: &mut Run, more: Run) -> Result<(), Problem> {
    if let Some(conflict) = conflict(run, &more) {
        return Err(Problem::new(format!("{conflict}; leave it out")));
    }
    run.absorb(more);
    Ok(())
}

fn settle(run: &mut Run) {
    // Beside sums, the counts of single benchmarks no longer add up to the whole.
    if run.samples.iter().any(|sample| sample.benchmark.is_none()) {
        let mut samples = std::mem::take(&mut run.samples);
        samples.iter_mut().for_each(|sample| sample.benchmark = None);
        let keys = std::mem::take(&mut run.keys);
        run.absorb(Run { keys, samples, ..Run::default() });
    }
    run.compact();
}
