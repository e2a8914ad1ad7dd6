//! From the inputs that a user names to completed runs.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, anyhow, bail, ensure};

use rayon::prelude::*;

use crate::compare::closest;
use crate::formats::gimp::Deduction;
use crate::formats::{self, Format};
use crate::input::{self, BadFiles, FileKind, Found, Links, Walker, snapshot};
use crate::model::{About, BASE, Fact, HEAD, Run};

/// Reads inputs of any kind.
pub struct Library {
    formats: Vec<Box<dyn Format>>,
    pub bad_files: BadFiles,
    files_read: AtomicU64,
}

/// Everything that one side is made from.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub input: &'a Path,
    pub repeats: &'a [PathBuf],
    /// The source tree that the side's interpreter was built from.
    pub source: Option<&'a Path>,
    pub timings: Option<&'a Path>,
}

impl Default for Library {
    fn default() -> Self {
        Self::new(Deduction::default(), BadFiles::Refuse)
    }
}

impl Library {
    pub fn new(deduction: Deduction, bad_files: BadFiles) -> Self {
        Self { formats: formats::all(deduction), bad_files, files_read: AtomicU64::new(0) }
    }

    pub fn files_read(&self) -> u64 {
        self.files_read.load(Ordering::Relaxed)
    }

    pub fn format_of(&self, run: &Run) -> Result<&dyn Format> {
        let format =
            self.formats.iter().find(|format| format.kind() == run.about.kind).map(AsRef::as_ref);
        format.with_context(|| {
            format!(
                "`{}` is a `{}` run, which this release does not know; upgrade pystats-diff",
                run.about.label, run.about.kind
            )
        })
    }

    /// Loads one input with its keys as the files have them. [`Library::complete`] then names their numbers.
    pub fn load(&self, path: &Path) -> Result<Run> {
        self.load_one_of(1, path)
    }

    fn load_one_of(&self, side_by_side: usize, path: &Path) -> Result<Run> {
        let found = self.read(side_by_side, &[path], Links::InOneRun)?.remove(0);
        Ok(input::assemble(path, found, self.bad_files)?)
    }

    /// Reads the files of `paths`. `side_by_side` is how many such calls run at once, and so share the cores.
    fn read(&self, side_by_side: usize, paths: &[&Path], links: Links) -> Result<Vec<Found>> {
        for &path in paths.iter().filter(|&&path| path != Path::new("-")) {
            if path.try_exists().is_ok_and(|exists| !exists) {
                bail!("{}: no such file or folder{}", path.display(), suggestion(path));
            }
        }
        let kinds = self.kinds();
        Ok(Walker { kinds: &kinds, side_by_side, files_read: &self.files_read }
            .read_all(paths, links)?)
    }

    fn kinds(&self) -> Vec<&dyn FileKind> {
        self.formats.iter().map(|format| format.as_ref() as &dyn FileKind).collect()
    }

    /// Loads inputs that are parts of one run, and adds them up.
    pub fn load_sum(&self, paths: &[&Path]) -> Result<Run> {
        let mut parts =
            input::assemble_parts(paths, self.read(1, paths, Links::InOneRun)?, self.bad_files)?;
        self.number_alike(parts.iter_mut().map(|(_, run)| run))?;
        let (path, mut first) = parts.remove(0);
        // The name of one part is no name for the sum.
        if !parts.is_empty() && first.about.label == input::label_of(path) {
            let folder = path
                .ancestors()
                .skip(1)
                .find(|folder| parts.iter().all(|(part, _)| part.starts_with(folder)));
            let folder = folder.filter(|folder| !folder.is_empty()).unwrap_or(Path::new("."));
            first.about.label = input::label_of(folder);
            first.about.provenance.remove(Fact::FOLDER);
        }
        Ok(input::merge(first, parts)?)
    }

    /// Loads every run in `paths`, in order, each with its own result. A bad file is skipped, and does not
    /// fail its run. With `is_series`, sub-folders of dumps are taken for runs and not for benchmarks.
    pub fn load_many(
        &self,
        paths: &[&Path],
        is_series: bool,
    ) -> Result<Vec<(PathBuf, Result<Run>)>> {
        check_stdin_is_read_once(paths.iter().copied())?;
        let found = paths.iter().zip(self.read(1, paths, Links::AmongRuns)?);
        let runs: Vec<_> =
            found.flat_map(|(path, files)| input::split(path, files, is_series)).collect();
        let load = |path: &Path, found| {
            let mut run = input::assemble(path, found, BadFiles::Skip)?;
            self.complete(&mut run, None)?;
            Ok(run)
        };
        let runs = runs.into_par_iter().filter(|(_, files)| !files.is_only_links());
        Ok(runs.map(|(path, found)| (path.clone(), load(&path, found))).collect())
    }

    pub fn add_repeats(&self, mut run: Run, paths: &[PathBuf]) -> Result<Run> {
        let load = |path| Ok((Path::new(path), self.load(Path::new(path))?));
        let mut repeats = paths.iter().map(load).collect::<Result<Vec<_>>>()?;
        self.number_alike(repeats.iter_mut().map(|(_, run)| run).chain([&mut run]))?;
        Ok(input::add_repeats(run, repeats)?)
    }

    /// Turns names back into numbers if several runs are to be joined. Otherwise the named keys of
    /// a snapshot would not match the numbered keys of dumps.
    fn number_alike<'a>(&self, runs: impl Iterator<Item = &'a mut Run>) -> Result<()> {
        let runs: Vec<&mut Run> = runs.collect();
        let is_joined = runs.len() > 1;
        for run in runs.into_iter().filter(|_| is_joined) {
            self.format_of(run)?.undo_completion(run);
        }
        Ok(())
    }

    /// The text of a run's snapshot. Fails if that text could not be read back.
    pub fn snapshot_of(&self, run: &Run) -> Result<String> {
        let text = snapshot::write(run);
        snapshot::read(&mut text.as_bytes(), &self.kinds()).map_err(|problem| {
            anyhow!(
                "no snapshot was written, because it could not be opened: it {}",
                problem.message
            )
        })?;
        Ok(text)
    }

    /// Replaces the numbers in a run's keys with names, from the build's source tree if there is one.
    pub fn complete(&self, run: &mut Run, source: Option<&Path>) -> Result<()> {
        Ok(self.format_of(run)?.complete(run, source)?)
    }

    /// Refuses a source tree that cannot give names, before any slow work.
    pub fn check_source(&self, source: Option<&Path>) -> Result<()> {
        let about = About { kind: formats::pystats::KIND.to_owned(), ..About::default() };
        self.complete(&mut Run::without_counts(about, None), source)
    }

    /// Loads and completes one side or two, in parallel.
    pub fn load_sides(&self, sides: &[Side]) -> Result<Vec<Run>> {
        let more = sides
            .iter()
            .flat_map(|side| side.repeats.iter().map(PathBuf::as_path).chain(side.timings));
        check_stdin_is_read_once(sides.iter().map(|side| side.input).chain(more))?;
        let load = |side: &Side| {
            let run = self.load_one_of(sides.len(), side.input)?;
            let mut run = self.add_repeats(run, side.repeats)?;
            self.complete(&mut run, side.source)?;
            if let Some(path) = side.timings {
                input::set_timings(&mut run, self.load(path)?)
                    .map_err(|problem| problem.in_file(path.display()))?;
            }
            Ok(run)
        };
        // Results are collected in two steps, so that the base's error is the one reported if both
        // sides fail.
        sides.par_iter().map(load).collect::<Vec<_>>().into_iter().collect()
    }
}

pub fn check_stdin_is_read_once<'a>(paths: impl Iterator<Item = &'a Path>) -> Result<()> {
    ensure!(
        paths.filter(|path| *path == Path::new("-")).count() <= 1,
        "standard input can be only one of the inputs; put the others in files"
    );
    Ok(())
}

/// Applies the labels that the user gave. If there are none and both runs have the same label, it
/// makes the labels differ.
pub fn label(runs: &mut [Run], paths: &[&Path], given: [Option<&str>; 2]) {
    let given = match runs {
        [base, head] if base.about.label == head.about.label && given == [None; 2] => {
            return tell_apart([base, head], [paths[BASE], paths[HEAD]]);
        }
        [_, _] => given,
        _ => [given[HEAD].or(given[BASE]), None],
    };
    for (run, label) in runs.iter_mut().zip(given) {
        run.about.label = label.unwrap_or(&run.about.label).to_owned();
    }
}

fn tell_apart(runs: [&mut Run; 2], paths: [&Path; 2]) {
    let commits = runs
        .each_ref()
        .map(|run| run.fact(Fact::COMMIT).map(|commit| format!("{}@{commit}", run.about.label)));
    let paths = paths.map(|path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
    let labels = match (commits, last_difference([&paths[BASE], &paths[HEAD]])) {
        ([Some(base), Some(head)], _) if base != head => [base, head],
        (_, Some(names)) if paths[BASE].file_name() != paths[HEAD].file_name() => names,
        (_, Some(folders)) => folders.map(|folder| format!("{folder}/{}", runs[BASE].about.label)),
        _ => return,
    };
    for (run, label) in runs.into_iter().zip(labels) {
        run.about.label = label;
    }
}

/// The last components in which two paths differ, if both are names.
pub fn last_difference([base, head]: [&Path; 2]) -> Option<[String; 2]> {
    let (base, head) =
        base.iter().rev().zip(head.iter().rev()).find(|(base, head)| base != head)?;
    let name = |part| Some(Path::new(part).file_name()?.display().to_string());
    Some([name(base)?, name(head)?])
}

/// The end of an error message that suggests an existing path like the one typed. Empty if there is none.
fn suggestion(path: &Path) -> String {
    let Some(missing) =
        path.ancestors().take_while(|part| !part.is_empty() && !part.exists()).last()
    else {
        return String::new();
    };
    let folder = missing.parent().unwrap_or(Path::new(""));
    let listing = std::fs::read_dir(if folder.is_empty() { Path::new(".") } else { folder });
    let names: Vec<String> = listing
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    let typed = missing.file_name().unwrap_or_default().to_string_lossy();
    let Some(name) = closest(&typed, names.iter().map(String::as_str)) else {
        return String::new();
    };
    let rest = path.strip_prefix(missing).into_iter().flatten();
    let meant: PathBuf = folder.iter().chain([name.as_ref()]).chain(rest).collect();
    format!("; did you mean `{}`?", meant.display())
}
