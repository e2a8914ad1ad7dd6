//! Loads the inputs of a command, and shows progress meanwhile.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;

use super::flags::{ExtraArgs, SideArgs};
use super::status::tell;
use crate::document::counted;
use crate::judge::Habits;
use crate::library::{self, Library, Side};
use crate::model::{BASE, HEAD, Run};
use crate::series::{self, Sequence};

/// One input or two, with their repeats, timings, names and labels.
pub fn sides(
    library: &Library,
    paths: &[&Path],
    sides: &SideArgs,
    extras: &ExtraArgs,
) -> Result<Vec<Run>> {
    let repeats = [&extras.base_repeat, &extras.head_repeat];
    let sources = [&sides.base_source, &sides.head_source].map(Option::as_deref);
    let timings = [&extras.base_timings, &extras.head_timings].map(Option::as_deref);
    let all_repeats: Vec<PathBuf> = repeats.into_iter().flatten().cloned().collect();
    let side = |(side, &input): (usize, _)| match paths {
        [_, _] => {
            Side { input, repeats: repeats[side], source: sources[side], timings: timings[side] }
        }
        // With a single input, the base's flags and the head's flags both apply to it.
        _ => Side {
            input,
            repeats: &all_repeats,
            source: sources[HEAD].or(sources[BASE]),
            timings: timings[HEAD].or(timings[BASE]),
        },
    };
    let all: Vec<Side> = paths.iter().enumerate().map(side).collect();
    let mut runs = with_progress(library, || library.load_sides(&all))?;
    library::label(&mut runs, paths, sides.labels());
    Ok(runs)
}

/// Learns each benchmark's noise from the runs of `--history`, if that was given.
pub fn habits(library: &Library, extras: &ExtraArgs, runs: &[Run]) -> Result<Option<Habits>> {
    if extras.history.is_empty() {
        return Ok(None);
    }
    ensure!(runs.len() == 2, "--history needs two inputs, a base and a head");
    let paths: Vec<&Path> = extras.history.iter().map(PathBuf::as_path).collect();
    with_progress(library, || {
        let sequence = Sequence::new(library.load_many(&paths, false)?);
        for run in &sequence.left_out {
            tell(&format!("note: left `{}` out of the history: {}", run.name, run.reason));
        }
        series::habits_before(library, sequence, [&runs[BASE], &runs[HEAD]]).map(Some)
    })
}

/// On a terminal, shows the number of files read once `work` has taken a while.
pub fn with_progress<T>(library: &Library, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (running, stopped) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let mut spinner = None;
            let mut wait = Duration::from_millis(400);
            while stopped.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout) {
                let files = library.files_read();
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
