//! The benchmarks that are to be run, with all that they need.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::manifest::{self, Benchmark};
use super::selection::select;
use crate::compare::did_you_mean;
use crate::lab::cache::Cache;
use crate::lab::pip;
use crate::model::Text;
use crate::record::Session;

const PYPERFORMANCE: &str = "pyperformance==1.14.0";
const PYPERF: &str = "pyperf==2.11.0";
/// Several benchmarks need setuptools for `distutils` or `pkg_resources`, but do not list it.
const SETUPTOOLS: &str = "setuptools==80.9.0";
const WHEELS_ALONE: [&str; 2] = ["--no-deps", "--only-binary=:all:"];

#[derive(Clone, Debug)]
pub struct Suite {
    pub benchmarks: Vec<Benchmark>,
    /// The chosen benchmarks that cannot be counted, because they start other processes.
    pub left_out: Vec<String>,
}

impl Suite {
    /// `copy` is the user's copy of pyperformance; without it, one is installed. `words` come from
    /// `--pyperformance`, and `only` from `--benchmark`. `only` narrows `words`, or replaces them
    /// if they are empty.
    pub fn choose(
        session: &Session,
        cache: &Cache,
        copy: Option<&Path>,
        words: &[String],
        only: &[String],
    ) -> Result<Self> {
        let copy = match copy {
            Some(copy) => copy.to_owned(),
            None => pip::install(session, cache, "pyperformance", PYPERFORMANCE, &WHEELS_ALONE)
                .context(
                    "pyperformance cannot be installed; name a copy with --pyperformance-dir",
                )?,
        };
        let words = if words.is_empty() { only } else { words };
        let mut chosen = select(manifest::read(&copy)?, words)?;
        let names = || chosen.iter().map(|benchmark| benchmark.name.as_str());
        if let Some(name) = only.iter().find(|name| names().all(|known| known != *name)) {
            bail!("`{name}` is not among the benchmarks to run{}", did_you_mean(name, names()));
        }
        chosen.retain(|benchmark| only.is_empty() || only.contains(&benchmark.name));
        let left_out = chosen.extract_if(.., |benchmark| benchmark.starts_other_processes());
        let left_out: Vec<String> = left_out.map(|benchmark| benchmark.name).collect();
        ensure!(
            !chosen.is_empty() || left_out.is_empty(),
            "{} cannot be counted, because the work is done in other processes",
            Text::names(&left_out, left_out.len())
        );
        ensure!(!chosen.is_empty(), "--pyperformance leaves no benchmark to run");
        Ok(Self { benchmarks: chosen, left_out })
    }

    #[must_use]
    pub fn narrowed(&self, is_kept: impl Fn(&str) -> bool) -> Self {
        let benchmarks =
            self.benchmarks.iter().filter(|benchmark| is_kept(&benchmark.name)).cloned();
        Self { benchmarks: benchmarks.collect(), left_out: Vec::new() }
    }

    /// The folder with the packages that a benchmark needs, if it needs any.
    pub fn packages(
        session: &Session,
        cache: &Cache,
        benchmark: &Benchmark,
    ) -> Result<Option<PathBuf>> {
        let install = |listed| {
            let what = format!("what `{}` needs", benchmark.name);
            pip::install(session, cache, &what, &format!("{listed}\n{SETUPTOOLS}\n"), &[])
        };
        benchmark.requirements.as_ref().map(install).transpose()
    }

    /// A folder with pyperf, which only timing needs.
    pub fn pyperf(session: &Session, cache: &Cache) -> Result<PathBuf> {
        pip::install(session, cache, "pyperf", PYPERF, &WHEELS_ALONE)
            .context("pyperf cannot be installed")
    }
}
