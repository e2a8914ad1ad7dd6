//! Corrects thread states by majority.
//!
//! GIMP reads a thread's state a moment before its stack, so the two can disagree. A thread at one
//! address is nearly always in one state: asleep in `poll`, running in a pixel loop.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};

use tempfile::{SpooledTempFile, spooled_tempfile};

use super::records::{self, Address, Ending, Record};
use super::replay::{Form, Replay, Stint, Weights};
use super::{SPOOL_BYTES, check_distinct, spool_problem};
use crate::input::Problem;
use crate::model::Map;

// How thread states are deduced. Every command takes these flags, but only `deduce` lists them.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Deduction {
    /// In a GIMP log, deduce the thread state at an address seen at least this often
    #[arg(long, hide = true, value_name = "N", default_value_t = Self::default().min_occurrences)]
    pub min_occurrences: u64,
    /// The share of those sightings that must agree, such as 0.9 or 90%
    #[arg(long, hide = true, value_name = "SHARE", default_value_t = Self::default().min_share, value_parser = parse_share)]
    pub min_share: f64,
}

impl Default for Deduction {
    fn default() -> Self {
        Self { min_occurrences: 10, min_share: 0.75 }
    }
}

/// The more common of two states has a share of at least half, so `75` can only mean 75%.
fn parse_share(text: &str) -> Result<f64, &'static str> {
    match (text.trim_end_matches('%').trim().parse(), text.ends_with('%')) {
        (Ok(share @ 0.5..=1.0), false) => Ok(share),
        (Ok(percent @ 50.0..=100.0), _) => Ok(percent / 100.0),
        _ => Err("write a share from 0.5 to 1, or from 50% to 100%"),
    }
}

/// How often a thread was sleeping, and how often running, at each innermost address.
#[derive(Default)]
pub struct Sightings(Map<Address, [Weights; 2]>);

impl Sightings {
    pub fn add(&mut self, stint: &Stint) -> Result<(), Problem> {
        if let Some(&address) = stint.stack.first() {
            self.0.entry(address).or_default()[usize::from(stint.running)] += stint.weights;
        }
        check_distinct(self.0.len(), "addresses")
    }

    /// The deduced state (`true` for running) at each address that meets the rule. A tie goes to sleeping.
    pub fn verdicts(self, form: Form, rule: Deduction) -> Map<Address, bool> {
        let verdict = |(address, states): (Address, [Weights; 2])| {
            let [sleeping, running] = states.map(|weights| weights.of(form).samples);
            let all = sleeping + running;
            let share = sleeping.max(running) as f64 / all as f64;
            (all >= rule.min_occurrences && share >= rule.min_share)
                .then_some((address, running > sleeping))
        };
        self.0.into_iter().filter_map(verdict).collect()
    }
}

/// A copy of a log in which only the digits of thread states differ.
///
/// Changing digits is enough in a raw log too: a thread that a sample leaves out keeps its stack,
/// and so its deduced state.
pub struct DeducedLog {
    copy: SpooledTempFile,
    pub ending: Ending,
}

impl DeducedLog {
    pub fn new(content: &mut dyn Read, rule: Deduction) -> Result<Self, Problem> {
        let mut tee = Tee { content, copy: spooled_tempfile(SPOOL_BYTES) };
        let mut states = BufWriter::new(spooled_tempfile(SPOOL_BYTES));
        let mut sightings = Sightings::default();
        let mut replay = Replay::new(|stint: &Stint| {
            if let Some(&address) = stint.stack.first() {
                let state = [stint.offset, address, stint.running.into()].map(u64::to_le_bytes);
                states.write_all(state.as_flattened()).map_err(spool_problem)?;
            }
            sightings.add(stint)
        });
        let ending = records::read(&mut tee, |record| match record {
            Record::Sample(sample) => replay.add(sample),
            _ => Ok(()),
        })?;
        let form = replay.finish()?.form;
        let mut log = Self { copy: tee.copy, ending };
        log.correct(states, &sightings.verdicts(form, rule)).map_err(spool_problem)?;
        Ok(log)
    }

    fn correct(
        &mut self,
        mut states: BufWriter<SpooledTempFile>,
        verdicts: &Map<Address, bool>,
    ) -> io::Result<()> {
        states.rewind()?;
        let mut states = BufReader::new(states.get_mut());
        while !states.fill_buf()?.is_empty() {
            let mut state = [[0; 8]; 3];
            states.read_exact(state.as_flattened_mut())?;
            let [offset, address, written] = state.map(u64::from_le_bytes);
            if verdicts.get(&address).is_some_and(|&running| u64::from(running) != written) {
                self.copy.seek(SeekFrom::Start(offset))?;
                self.copy.write_all(if written == 0 { b"1" } else { b"0" })?;
            }
        }
        self.copy.rewind()
    }

    pub fn write(mut self, out: &mut impl Write) -> io::Result<()> {
        io::copy(&mut BufReader::with_capacity(64 << 10, &mut self.copy), out)?;
        out.flush()
    }
}

/// Keeps a copy of what is read.
struct Tee<'a> {
    content: &'a mut dyn Read,
    copy: SpooledTempFile,
}

impl Read for Tee<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.content.read(buffer)?;
        let kept = self.copy.write_all(&buffer[..read]);
        kept.map_err(|error| io::Error::other(format!("it {}", spool_problem(error).message)))?;
        Ok(read)
    }
}
