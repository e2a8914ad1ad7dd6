//! PyPy STM logs.

use std::io::Read;

use super::Format;
use crate::input::{FileKind, Piece, Problem, Reader, Source};
use crate::model::Run;
use crate::report::Study;

pub struct Stm;

impl FileKind for Stm {
    fn kind(&self) -> &'static str {
        "stm"
    }

    fn recognises(&self, head: &[u8]) -> bool {
        head.starts_with(b"STMGC-")
    }

    fn reader(&self) -> Box<dyn Reader> {
        Box::new(Self)
    }
}

impl Reader for Stm {
    fn read(&mut self, _: &Source, _: &[u8], _: &mut dyn Read) -> Result<(), Problem> {
        Err(Problem::new("is a PyPy STM log, which cannot be read yet"))
    }

    fn finish(self: Box<Self>) -> Vec<Piece> {
        Vec::new()
    }
}

impl Format for Stm {
    fn study(&self, _runs: Vec<Run>) -> Box<dyn Study> {
        unimplemented!("no STM log can be read yet")
    }
}
