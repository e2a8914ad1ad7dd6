//! GIMP and PIKA performance logs.

mod align;
mod deduction;
mod figures;
mod keys;
mod profile;
mod records;
mod reduce;
mod replay;
mod sections;
mod signals;
mod stacks;
mod study;
mod variables;
mod xml;

use std::io::{self, Read};
use std::path::Path;

pub use deduction::{DeducedLog, Deduction};
pub use records::Ending;

use super::format::Format;
use crate::input::{FileKind, InputError, Piece, Problem, Reader, Scope, Source, limits};
use crate::model::{Arrange, Run};
use crate::report::Study;

/// Data that must wait for the end of a log moves from memory to a temporary file at this size.
const SPOOL_BYTES: usize = 2 << 20;

pub struct Gimp(pub Deduction);

/// Whether the start of a file holds a log's opening tag. A tag that is mentioned within a sentence
/// is ignored.
pub fn is_log(head: &[u8]) -> bool {
    let opens = |at: usize| {
        let before = head[..at].iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
        matches!(before, None | Some(b'\n' | b'\r' | b'>'))
            && records::ROOTS.iter().any(|root| head[at + 1..].starts_with(root.as_bytes()))
    };
    memchr::memchr_iter(b'<', head).any(opens)
}

impl FileKind for Gimp {
    fn kind(&self) -> &'static str {
        "gimp"
    }

    fn recognises(&self, head: &[u8]) -> bool {
        is_log(head)
    }

    fn reader(&self) -> Box<dyn Reader> {
        Box::new(GimpReader { rule: self.0, pieces: Vec::new() })
    }
}

impl Format for Gimp {
    fn complete(&self, run: &mut Run, _source: Option<&Path>) -> Result<(), InputError> {
        // Each log of a folder makes the same remarks.
        run.about.notes.arrange();
        run.about.notes.dedup();
        Ok(())
    }

    fn align<'a>(&self, runs: &[&'a Run]) -> Box<dyn Study + 'a> {
        Box::new(study::GimpStudy::new(runs))
    }
}

struct GimpReader {
    rule: Deduction,
    pieces: Vec<Piece>,
}

impl Reader for GimpReader {
    fn read(&mut self, source: &Source, _: &[u8], content: &mut dyn Read) -> Result<(), Problem> {
        self.pieces.push(Piece::new(source, Scope::Processes, reduce::reduce(content, self.rule)?));
        Ok(())
    }

    fn finish(self: Box<Self>) -> Vec<Piece> {
        self.pieces
    }
}

fn check_distinct(count: usize, things: &str) -> Result<(), Problem> {
    let limit = limits::DISTINCT_KEYS;
    if count > limit {
        return Err(Problem::new(format!(
            "has over {limit} distinct {things}, which is the limit; record for less long"
        )));
    }
    Ok(())
}

fn spool_problem(error: io::Error) -> Problem {
    Problem::new(format!(
        "needs a temporary file, which failed ({error}); set TMPDIR to a folder with room"
    ))
}
