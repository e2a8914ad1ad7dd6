//! Undoes the delta encoding of threads.
//!
//! A thread that a sample leaves out is unchanged in a raw log, but has ended in an expanded one.
//! No header says which form a log has, so both readings are counted until the end of the log
//! decides.

use std::ops::{AddAssign, Sub};

use super::records::{Address, Sample, Thread};
use super::xml::damaged;
use crate::input::Problem;
use crate::model::Map;

/// The limit on threads that the log has not declared ended. GIMP records 256 at most.
const MOST_THREADS: usize = 20_000;
/// The limit on frames in a stack. GIMP records 254 at most.
const MOST_FRAMES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// As GIMP writes it: a sample holds what changed.
    Raw,
    /// Every sample repeats every variable and every thread.
    Expanded,
}

/// Some samples, and the time that they stand for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weight {
    pub samples: u64,
    pub microseconds: u64,
}

impl AddAssign for Weight {
    fn add_assign(&mut self, more: Self) {
        self.samples = self.samples.saturating_add(more.samples);
        self.microseconds = self.microseconds.saturating_add(more.microseconds);
    }
}

impl Sub for Weight {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            samples: self.samples - earlier.samples,
            microseconds: self.microseconds - earlier.microseconds,
        }
    }
}

/// A weight under each reading of the log.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weights {
    pub raw: Weight,
    pub expanded: Weight,
}

impl Weights {
    pub fn of(self, form: Form) -> Weight {
        match form {
            Form::Raw => self.raw,
            Form::Expanded => self.expanded,
        }
    }
}

impl AddAssign for Weights {
    fn add_assign(&mut self, more: Self) {
        self.raw += more.raw;
        self.expanded += more.expanded;
    }
}

/// One `thread` element, and the samples for which it holds.
#[derive(Default)]
pub struct Stint {
    pub name: String,
    pub running: bool,
    /// The offset in the input of the `running` attribute's digit.
    pub offset: u64,
    /// Innermost first.
    pub stack: Vec<Address>,
    pub weights: Weights,
    start: Weight,
}

/// Hands each stint to `visit` once it is over.
pub struct Replay<V> {
    visit: V,
    threads: Map<u64, Stint>,
    spare_stack: Vec<Address>,
    timeline: Timeline,
    last_time: Option<u64>,
    /// The most values that a sample has held.
    variables: usize,
}

/// A summary of all the samples of a log.
#[derive(Clone, Copy)]
pub struct Timeline {
    pub form: Form,
    pub length: Weight,
    pub failed_backtraces: u64,
    pub steps_back: u64,
}

impl<V: FnMut(&Stint) -> Result<(), Problem>> Replay<V> {
    pub fn new(visit: V) -> Self {
        let (threads, spare_stack, length) = Default::default();
        let timeline =
            Timeline { form: Form::Expanded, length, failed_backtraces: 0, steps_back: 0 };
        Self { visit, threads, spare_stack, timeline, last_time: None, variables: 0 }
    }

    pub fn add(&mut self, sample: &Sample) -> Result<(), Problem> {
        if self.leaves_something_out(sample) {
            self.timeline.form = Form::Raw;
        }
        self.variables = self.variables.max(sample.values.len());
        let weight = Weight { samples: 1, microseconds: self.interval(sample) };
        if sample.failed {
            self.timeline.failed_backtraces += 1;
            self.end_all()?;
        }
        for thread in &sample.threads {
            self.update(sample, thread, weight)?;
        }
        self.timeline.length += weight;
        Ok(())
    }

    pub fn finish(mut self) -> Result<Timeline, Problem> {
        self.end_all()?;
        Ok(self.timeline)
    }

    fn leaves_something_out(&self, sample: &Sample) -> bool {
        let is_delta =
            |thread: &Thread| thread.head > 0 || thread.tail > 0 || thread.state.is_none();
        !sample.has_vars
            || sample.values.len() < self.variables
            || (!sample.has_backtrace && !self.threads.is_empty())
            || sample.threads.iter().any(is_delta)
    }

    /// A sample stands for the time since the one before, because GIMP falls behind at high rates
    /// and takes an extra sample for each message.
    fn interval(&mut self, sample: &Sample) -> u64 {
        match self.last_time.replace(sample.time) {
            None => sample.time.min(sample.period),
            Some(last) => sample.time.checked_sub(last).unwrap_or_else(|| {
                self.timeline.steps_back += 1;
                sample.period
            }),
        }
    }

    fn update(&mut self, sample: &Sample, thread: &Thread, weight: Weight) -> Result<(), Problem> {
        let Thread { line, id, head, tail, .. } = *thread;
        let now = self.timeline.length;
        if let Some(stint) = self.threads.get_mut(&id) {
            if stint.start.samples == now.samples {
                return Err(damaged(line, format!("thread {id} is in one sample twice")));
            }
            stint.weights.raw = now - stint.start;
            (self.visit)(stint)?;
        }
        let Some(state) = thread.state else {
            self.threads.swap_remove(&id);
            return Ok(());
        };
        if self.threads.len() >= MOST_THREADS && !self.threads.contains_key(&id) {
            let what = format!("there are over {MOST_THREADS} threads, which is the limit");
            return Err(damaged(line, what));
        }
        let stint = self.threads.entry(id).or_default();
        let depth = stint.stack.len();
        if head.saturating_add(tail) > depth {
            let what = format!("thread {id} reuses more frames than the {depth} that it had");
            return Err(damaged(line, what));
        }
        self.spare_stack.clear();
        for part in [&stint.stack[..head], sample.frames(thread), &stint.stack[depth - tail..]] {
            self.spare_stack.extend_from_slice(part);
        }
        if self.spare_stack.len() > MOST_FRAMES {
            let what = format!("thread {id} has over {MOST_FRAMES} frames, which is the limit");
            return Err(damaged(line, what));
        }
        std::mem::swap(&mut stint.stack, &mut self.spare_stack);
        sample.text(&thread.name).clone_into(&mut stint.name);
        (stint.running, stint.offset) = (state.running, state.offset);
        (stint.start, stint.weights.expanded) = (now, weight);
        Ok(())
    }

    fn end_all(&mut self) -> Result<(), Problem> {
        self.threads.drain(..).try_for_each(|(_, mut stint)| {
            stint.weights.raw = self.timeline.length - stint.start;
            (self.visit)(&stint)
        })
    }
}
