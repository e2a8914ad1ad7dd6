//! The kinds of run. Each is one folder: its reader, its catalogue and its sections.

pub mod gimp;
pub mod pystats;
pub mod stm;

use std::path::Path;

use crate::input::{FileKind, InputError};
use crate::model::Run;
use crate::report::Study;

/// Everything that the rest of the program needs from one kind of run.
pub trait Format: FileKind {
    /// Finishes a run once all its files are added up. `source` is the source tree of its build.
    fn complete(&self, _run: &mut Run, _source: Option<&Path>) -> Result<(), InputError> {
        Ok(())
    }

    /// Aligns and joins one run, or a base and a head.
    fn study(&self, runs: Vec<Run>) -> Box<dyn Study>;
}

/// In the order in which they are tried. Any text can be a pystats dump, so that comes last.
pub fn all(deduction: gimp::Deduction) -> Vec<Box<dyn Format>> {
    vec![Box::new(stm::Stm), Box::new(gimp::Gimp(deduction)), Box::new(pystats::Pystats)]
}
