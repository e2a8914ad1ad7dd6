//! Snapshots that are recorded one benchmark at a time.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::probe::{BUILD, Interpreter};
use crate::document::counted;
use crate::formats::pystats;
use crate::input;
use crate::model::Run;

/// Refuses, before it is recorded, a benchmark that cannot join `suite`.
pub fn check(
    suite: &Run,
    name: &str,
    runs: Option<usize>,
    python: Option<&Interpreter>,
) -> Result<()> {
    ensure!(
        suite.about.kind == pystats::KIND && !suite.names().is_empty(),
        "its counts belong to no benchmark; record the first one with --name too"
    );
    ensure!(
        !suite.names().contains(&name),
        "it already has a benchmark `{name}`; choose another --name, or start the suite again without --append"
    );
    ensure!(
        runs.is_none_or(|runs| runs == suite.repeats()),
        "it has {} of each benchmark; pass --runs {}",
        counted(suite.repeats(), "run"),
        suite.repeats()
    );
    match (suite.fact(BUILD), python) {
        (Some(build), Some(python)) => ensure!(
            build == python.build(),
            "it was recorded with another build than {}; write to another file",
            python.path.display()
        ),
        (Some(_), None) => bail!(
            "it was recorded with a known interpreter; pass --python, so that the builds can be checked"
        ),
        (None, Some(python)) => bail!(
            "it does not say which build it is from, so {} cannot be checked against it; write to another file, and add the two up with `pystats-diff convert`",
            python.path.display()
        ),
        (None, None) => {}
    }
    Ok(())
}

/// Adds a newly recorded benchmark, whose keys still hold numbers in place of names. The suite's keys are
/// turned back into numbers too, because a family's keys must be all named or all numbered.
pub fn append(mut suite: Run, benchmark: Run) -> Result<Run> {
    pystats::restore_numbers(&mut suite);
    Ok(input::merge(suite, vec![(Path::new("the new benchmark"), benchmark)])?)
}
