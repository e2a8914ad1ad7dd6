//! PyPy STM logs. `docs/stm-logs.md` says how they are counted.

mod catalogue;
mod conflict;
mod log;
mod moves;
mod record;
mod sections;
mod signals;
mod study;
mod tally;
mod thread;

use std::io::Read;

use super::format::Format;
use crate::input::{FileKind, Piece, Problem, Reader, Scope, Source};
use crate::model::Run;
use crate::report::Study;

pub struct Stm;

impl FileKind for Stm {
    fn kind(&self) -> &'static str {
        "stm"
    }

    fn recognises(&self, head: &[u8]) -> bool {
        head.starts_with(record::MAGIC)
    }

    fn reader(&self) -> Box<dyn Reader> {
        Box::new(StmReader::default())
    }
}

impl Format for Stm {
    fn align<'a>(&self, runs: &[&'a Run]) -> Box<dyn Study + 'a> {
        Box::new(study::StmStudy::new(runs))
    }
}

#[derive(Default)]
struct StmReader {
    pieces: Vec<Piece>,
}

impl Reader for StmReader {
    fn read(&mut self, source: &Source, _: &[u8], content: &mut dyn Read) -> Result<(), Problem> {
        self.pieces.push(Piece::new(source, Scope::Processes, log::read(content)?));
        Ok(())
    }

    fn finish(self: Box<Self>) -> Vec<Piece> {
        self.pieces
    }
}
