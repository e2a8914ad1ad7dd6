//! The progress bar, and messages that must not tear it.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::process::Output;
use crate::model::Set;

const QUOTED_LINES: usize = 20;
const QUOTED_CHARACTERS: usize = 300;

/// Writes one line for the user.
pub type Tell = fn(&str);

pub struct Progress {
    bar: ProgressBar,
    output: Output,
    tell: Tell,
    quoted: Mutex<Set<String>>,
}

impl Progress {
    pub fn new(output: Output, tell: Tell) -> Self {
        let style = ProgressStyle::with_template("{bar:24} {pos}/{len} {elapsed:>3} {wide_msg}");
        let bar = ProgressBar::hidden()
            .with_style(style.expect("the template is valid"))
            .with_finish(ProgressFinish::AndClear);
        Self { bar, output, tell, quoted: Mutex::default() }
    }

    /// The bar is drawn only on a terminal.
    pub fn start(&self, steps: usize) {
        if self.output == Output::Hidden {
            self.bar.reset();
            self.bar.set_length(steps as u64);
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.bar.enable_steady_tick(Duration::from_millis(250));
        }
    }

    pub fn begin_step(&self, name: &str) {
        match self.output {
            Output::Hidden => self.bar.set_message(name.to_owned()),
            Output::OnStderr => self.tell(&format!("--- {name}")),
        }
    }

    pub fn end_step(&self) {
        self.bar.inc(1);
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }

    pub fn tell(&self, line: &str) {
        self.bar.suspend(|| (self.tell)(line));
    }

    /// Shows the end of what a program printed.
    pub fn quote(&self, output: &str) {
        self.bar.suspend(|| self.write_end_of(output));
    }

    /// Quotes only the first failure that has this `cause`, since one fault can fail most of a suite.
    pub fn quote_once(&self, heading: &str, cause: String, output: &str) {
        if !self.quoted.lock().unwrap_or_else(PoisonError::into_inner).insert(cause) {
            return;
        }
        // One call holds the bar's lock throughout, so two threads do not mix their lines.
        self.bar.suspend(|| {
            (self.tell)(heading);
            self.write_end_of(output);
        });
    }

    fn write_end_of(&self, output: &str) {
        let lines: Vec<&str> = output.trim_end().lines().collect();
        let omitted = lines.len().saturating_sub(QUOTED_LINES);
        if omitted > 0 {
            (self.tell)("  | … (--show-output shows all)");
        }
        for line in &lines[omitted..] {
            (self.tell)(&format!("  | {line:.QUOTED_CHARACTERS$}"));
        }
    }
}
