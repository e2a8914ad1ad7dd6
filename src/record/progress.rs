//! The progress bar, and messages that must not tear it.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Tell;
use super::process::Output;

const QUOTED_LINES: usize = 20;
const QUOTED_CHARACTERS: usize = 300;

pub struct Progress {
    bar: ProgressBar,
    output: Output,
    tell: Tell,
}

impl Progress {
    pub fn new(output: Output, tell: Tell) -> Self {
        Self { bar: ProgressBar::hidden(), output, tell }
    }

    /// The bar is drawn only on a terminal.
    pub fn start(&mut self, steps: usize) {
        if self.output == Output::Hidden {
            let style =
                ProgressStyle::with_template("{bar:24} {pos}/{len} {elapsed:>3} {wide_msg}");
            self.bar = ProgressBar::new(steps as u64)
                .with_style(style.expect("the template is valid"))
                .with_finish(ProgressFinish::AndClear);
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
        let lines: Vec<&str> = output.trim_end().lines().collect();
        let omitted = lines.len().saturating_sub(QUOTED_LINES);
        if omitted > 0 {
            self.tell("  | … (--show-output shows all)");
        }
        for line in &lines[omitted..] {
            self.tell(&format!("  | {line:.QUOTED_CHARACTERS$}"));
        }
    }
}
