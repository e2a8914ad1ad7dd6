//! From the inputs that a user names to completed runs.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::CommandFactory;
use indicatif::ProgressBar;

use super::args::{Cli, ReadArgs, RepeatArgs, SideArgs};
use crate::compare::{closest, did_you_mean};
use crate::document::counted;
use crate::formats::{self, Format};
use crate::input::{self, BadFiles, FileKind, Loader};
use crate::model::{BASE, Fact, HEAD, Run};
use crate::threads::both;

/// Reads inputs of any kind.
pub struct Library {
    formats: Vec<Box<dyn Format>>,
    bad_files: BadFiles,
    files_read: AtomicU64,
}

impl Library {
    pub fn new(args: &ReadArgs) -> Self {
        let bad_files = if args.skip_bad_files { BadFiles::Skip } else { BadFiles::Refuse };
        Self { formats: formats::all(args.deduction), bad_files, files_read: AtomicU64::new(0) }
    }

    pub fn format_of(&self, run: &Run) -> Result<&dyn Format> {
        let format =
            self.formats.iter().find(|format| format.kind() == run.kind).map(AsRef::as_ref);
        format.with_context(|| {
            format!(
                "`{}` is a `{}` run, which this release does not know; upgrade pystats-diff",
                run.label, run.kind
            )
        })
    }

    /// One input, as its files have it. [`Library::complete`] finishes it.
    pub fn load(&self, path: &Path) -> Result<Run> {
        self.load_one_of(1, path)
    }

    fn load_one_of(&self, side_by_side: usize, path: &Path) -> Result<Run> {
        if path != Path::new("-") && path.try_exists().is_ok_and(|exists| !exists) {
            bail!("{}: no such file or folder{}", path.display(), suggestion(path));
        }
        let kinds: Vec<&dyn FileKind> =
            self.formats.iter().map(|format| format.as_ref() as &dyn FileKind).collect();
        Ok(Loader {
            kinds: &kinds,
            bad_files: self.bad_files,
            side_by_side,
            files_read: &self.files_read,
        }
        .load(path)?)
    }

    pub fn add_repeats(&self, run: &mut Run, repeats: &[PathBuf]) -> Result<()> {
        for path in repeats {
            input::add_repeat(run, self.load(path)?)
                .map_err(|problem| problem.in_file(path.display()))?;
        }
        Ok(())
    }

    /// Gives numbers their names, from the build's source tree if there is one.
    pub fn complete(&self, run: &mut Run, source: Option<&Path>) -> Result<()> {
        Ok(self.format_of(run)?.complete(run, source)?)
    }

    /// One input or two, side by side, with their repeats, names and labels.
    pub fn load_sides(
        &self,
        paths: &[&Path],
        sides: &SideArgs,
        repeats: &RepeatArgs,
    ) -> Result<Vec<Run>> {
        check_stdin_is_read_once(paths.iter().copied().chain(repeats.paths()))?;
        let load = |path: &Path, repeats: &[PathBuf], source: Option<&PathBuf>| -> Result<Run> {
            let mut run = self.load_one_of(paths.len(), path)?;
            self.add_repeats(&mut run, repeats)?;
            self.complete(&mut run, source.map(PathBuf::as_path))?;
            Ok(run)
        };
        let mut runs = self.with_progress(|| match *paths {
            [base, head] => {
                let (base, head) = both(
                    || load(base, &repeats.base_repeat, sides.base_source.as_ref()),
                    || load(head, &repeats.head_repeat, sides.head_source.as_ref()),
                );
                Ok(vec![base?, head?])
            }
            _ => {
                let repeats = [repeats.base_repeat.as_slice(), &repeats.head_repeat].concat();
                paths
                    .iter()
                    .map(|path| {
                        load(
                            path,
                            &repeats,
                            sides.head_source.as_ref().or(sides.base_source.as_ref()),
                        )
                    })
                    .collect()
            }
        })?;
        label(&mut runs, paths, sides);
        Ok(runs)
    }

    /// On a terminal, shows the number of files read once `work` has taken a while.
    pub fn with_progress<T>(&self, work: impl FnOnce() -> T) -> T {
        if !std::io::stderr().is_terminal() {
            return work();
        }
        let (running, stopped) = mpsc::channel::<()>();
        thread::scope(|scope| {
            scope.spawn(move || {
                let mut spinner = None;
                let mut wait = Duration::from_millis(400);
                while stopped.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout) {
                    let files = self.files_read.load(Ordering::Relaxed);
                    spinner
                        .get_or_insert_with(ProgressBar::new_spinner)
                        .set_message(format!("Reading: {}", counted(files, "file")));
                    spinner.iter().for_each(ProgressBar::tick);
                    wait = Duration::from_millis(100);
                }
                spinner.iter().for_each(ProgressBar::finish_and_clear);
            });
            let _running = running;
            work()
        })
    }
}

pub fn check_stdin_is_read_once<'a>(paths: impl Iterator<Item = &'a Path>) -> Result<()> {
    ensure!(
        paths.filter(|path| *path == Path::new("-")).count() <= 1,
        "standard input can be only one of the inputs; put the others in files"
    );
    Ok(())
}

/// Applies the user's labels, and tells equal ones apart.
pub fn label(runs: &mut [Run], paths: &[&Path], sides: &SideArgs) {
    let given = match runs {
        [base, head] => {
            if base.label == head.label && sides.base_label.is_none() && sides.head_label.is_none()
            {
                tell_apart([base, head], [paths[BASE], paths[HEAD]]);
            }
            [sides.base_label.as_ref(), sides.head_label.as_ref()]
        }
        _ => [sides.head_label.as_ref().or(sides.base_label.as_ref()), None],
    };
    for (run, label) in runs.iter_mut().zip(given) {
        run.label = label.unwrap_or(&run.label).clone();
    }
}

fn tell_apart(runs: [&mut Run; 2], paths: [&Path; 2]) {
    let commits = runs
        .each_ref()
        .map(|run| run.fact(Fact::COMMIT).map(|commit| format!("{}@{commit}", run.label)));
    // The nearest folders in which the two paths differ.
    let folders = paths[BASE]
        .iter()
        .rev()
        .zip(paths[HEAD].iter().rev())
        .skip(1)
        .find(|(base, head)| base != head);
    let labels = match (commits, folders) {
        ([Some(base), Some(head)], _) if base != head => [base, head],
        ([None, None], Some((base, head))) => {
            [base, head].map(|folder| format!("{}/{}", folder.display(), runs[BASE].label))
        }
        _ => return,
    };
    for (run, label) in runs.into_iter().zip(labels) {
        run.label = label;
    }
}

/// A path that exists, or a sub-command, like the one typed.
fn suggestion(path: &Path) -> String {
    let Some(missing) =
        path.ancestors().take_while(|part| !part.as_os_str().is_empty() && !part.exists()).last()
    else {
        return String::new();
    };
    let folder = missing.parent().unwrap_or(Path::new(""));
    let listing =
        std::fs::read_dir(if folder.as_os_str().is_empty() { Path::new(".") } else { folder });
    let mut names: Vec<String> = listing
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    if missing == path && folder.as_os_str().is_empty() {
        names.extend(Cli::command().get_subcommands().map(|command| command.get_name().to_owned()));
    }
    let typed = missing.file_name().unwrap_or_default().to_string_lossy();
    let Some(name) = closest(&typed, names.iter().map(String::as_str)) else {
        return String::new();
    };
    let rest = path.strip_prefix(missing).into_iter().flatten();
    let meant: PathBuf = folder.iter().chain([name.as_ref()]).chain(rest).collect();
    format!("; did you mean `{}`?", meant.display())
}

/// The error for a third input, which often is a mistyped sub-command and its arguments.
pub fn too_many_inputs(first: &Path) -> anyhow::Error {
    let cli = Cli::command();
    let commands = cli.get_subcommands().map(clap::Command::get_name).filter(|_| !first.exists());
    match did_you_mean(&first.to_string_lossy(), commands) {
        hint if hint.is_empty() => anyhow::anyhow!(
            "give at most two inputs, a base and a head; to add files up, name their folder or use `pystats-diff convert`"
        ),
        hint => anyhow::anyhow!("`{}` is no sub-command{hint}", first.display()),
    }
}
