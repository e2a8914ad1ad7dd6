//! Keeps stacks until the end of the log, where their names and their states become known.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use tempfile::{SpooledTempFile, spooled_tempfile};

use super::SPOOL_BYTES;
use super::records::Address;
use super::replay::{Form, Stint, Weight, Weights};
use crate::model::Map;

/// How many words of distinct stacks are added up in memory before they move to the spool.
const MOST_WORDS: usize = 1 << 17;

/// One thread's stack and state, and how long it had them. The same stack may be visited more than once.
pub struct Stack<'a> {
    pub thread: usize,
    pub running: bool,
    /// Innermost first.
    pub frames: &'a [Address],
    pub weight: Weight,
}

pub struct Stacks {
    /// The stacks still in memory. A key is the thread, its state, and then the frames.
    recent: Map<Box<[u64]>, Weights>,
    words: usize,
    spool: BufWriter<SpooledTempFile>,
    key: Vec<u64>,
}

impl Stacks {
    pub fn new() -> Self {
        let spool = BufWriter::new(spooled_tempfile(SPOOL_BYTES));
        Self { recent: Map::default(), words: 0, spool, key: Vec::new() }
    }

    pub fn add(&mut self, thread: usize, stint: &Stint) -> io::Result<()> {
        self.key.clear();
        self.key.extend([thread as u64, stint.running.into()]);
        self.key.extend(&stint.stack);
        if let Some(weights) = self.recent.get_mut(self.key.as_slice()) {
            *weights += stint.weights;
            return Ok(());
        }
        self.recent.insert(self.key.as_slice().into(), stint.weights);
        self.words += self.key.len();
        if self.words > MOST_WORDS { self.spill() } else { Ok(()) }
    }

    fn spill(&mut self) -> io::Result<()> {
        self.words = 0;
        for (key, Weights { raw, expanded }) in self.recent.drain(..) {
            let length = key.len() as u64;
            let header =
                [length, raw.samples, raw.microseconds, expanded.samples, expanded.microseconds];
            for word in header.iter().chain(&key) {
                self.spool.write_all(&word.to_le_bytes())?;
            }
        }
        Ok(())
    }

    pub fn for_each(mut self, form: Form, mut visit: impl FnMut(Stack)) -> io::Result<()> {
        self.spill()?;
        self.spool.rewind()?;
        let mut spool = BufReader::new(self.spool.get_mut());
        while !spool.fill_buf()?.is_empty() {
            let mut word = || -> io::Result<u64> {
                let mut bytes = [0; 8];
                spool.read_exact(&mut bytes)?;
                Ok(u64::from_le_bytes(bytes))
            };
            let length = word()?;
            let raw = Weight { samples: word()?, microseconds: word()? };
            let expanded = Weight { samples: word()?, microseconds: word()? };
            self.key.clear();
            for _ in 0..length {
                self.key.push(word()?);
            }
            visit(Stack {
                thread: self.key[0] as usize,
                running: self.key[1] == 1,
                frames: &self.key[2..],
                weight: Weights { raw, expanded }.of(form),
            });
        }
        Ok(())
    }
}
