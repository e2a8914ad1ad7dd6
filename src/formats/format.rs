//! What the rest of the program needs from one kind of run.

use std::path::Path;

use crate::input::{FileKind, InputError};
use crate::model::Run;
use crate::report::Study;

pub trait Format: FileKind {
    /// Finishes a run once all its files are added up. `source` is the source tree of its build.
    fn complete(&self, _run: &mut Run, _source: Option<&Path>) -> Result<(), InputError> {
        Ok(())
    }

    /// Undoes `complete`, so that the run has the keys that its files had.
    fn undo_completion(&self, _run: &mut Run) {}

    /// Lines up one run, or a base and a head.
    fn align<'a>(&self, runs: &[&'a Run]) -> Box<dyn Study + 'a>;
}
