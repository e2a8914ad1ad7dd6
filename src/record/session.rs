//! Runs commands, and takes the dumps that they write.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::dumps::{Dumps, Load};
use super::folder::{DumpFolder, Sharing};
use super::interrupt::{self, Deferral};
use super::probe::{self, Interpreter};
use super::process::{self, Finished, Limits, Output};
use super::progress::{Progress, Tell};
use crate::document::counted;

#[derive(Debug)]
pub struct Settings {
    pub dump_folder: PathBuf,
    pub sharing: Sharing,
    pub output: Output,
    /// How long processes may outlive their command.
    pub patience: Duration,
}

/// Holds the dump folder, and puts off Ctrl-C, until it is dropped.
pub struct Session<'a> {
    pub settings: Settings,
    pub progress: Progress,
    pub folder: DumpFolder,
    load: Load<'a>,
    // This field is last, so that signals stay deferred until the other fields have cleaned up.
    _deferral: Deferral,
}

impl<'a> Session<'a> {
    pub fn open(settings: Settings, load: Load<'a>, tell: Tell) -> Result<Self> {
        let deferral = Deferral::start()?;
        let folder = DumpFolder::claim(&settings.dump_folder, settings.sharing, tell)?;
        let progress = Progress::new(settings.output, tell);
        Ok(Self { settings, load, progress, folder, _deferral: deferral })
    }

    /// Asks an interpreter about itself.
    pub fn probe(&self, python: &Path) -> Result<Interpreter> {
        // A bare name is looked up in PATH, whatever the current folder holds.
        ensure!(
            !python.is_dir() || python.parent() == Some(Path::new("")),
            "{}: is a folder; name the interpreter, such as {}",
            python.display(),
            python.join("python").display()
        );
        let mut command = probe::command(python);
        command.stdin(Stdio::null());
        let (finished, mut dumps) = self.execute(command, Output::Hidden, None, None)?;
        if dumps.count > 1 {
            self.set_aside(&mut dumps);
        }
        if !finished.status.success() {
            self.progress.quote(&finished.output);
            bail!(
                "{}: does not run as a Python interpreter ({}); if it is a build whose source folder has moved, build it again",
                python.display(),
                finished.status
            );
        }
        let mut interpreter = Interpreter::new(python, &finished.output)?;
        interpreter.sample = dumps.sum.ok().flatten().filter(|_| dumps.count == 1);
        Ok(interpreter)
    }

    /// Runs a command, and takes its dumps out of the dump folder however it ends. Several threads
    /// may call this at once if the folder is private.
    pub fn execute(
        &self,
        mut command: Command,
        output: Output,
        python: Option<&Interpreter>,
        timeout: Option<Duration>,
    ) -> Result<(Finished, Dumps)> {
        let watch = self.folder.watch(&mut command)?;
        let limits = Limits { timeout, patience: self.settings.patience };
        let finished = process::run(command, output, limits);
        let dumps = Dumps::take(&watch, python, self.load);
        interrupt::check()?;
        Ok((finished?, dumps?))
    }

    /// Runs a helper program such as `make`, and shows the end of its output if it fails.
    pub fn assist(&self, name: &str, mut command: Command) -> Result<()> {
        command.stdin(Stdio::null()).env_remove("PYTHONSTATS");
        let (finished, _) = self.execute(command, self.settings.output, None, None)?;
        if !finished.status.success() {
            self.progress.quote(&finished.output);
            bail!("{name} failed with {}", finished.status);
        }
        Ok(())
    }

    /// Keeps dumps that may not all be the command's, since removing them would lose someone's data.
    pub(super) fn set_aside(&self, dumps: &mut Dumps) {
        if !self.folder.is_private {
            self.progress.tell(&format!(
                "note: the {} of one run may include another program's, so they are kept in {}",
                counted(dumps.count, "dump"),
                dumps.keep().display()
            ));
        }
    }
}
