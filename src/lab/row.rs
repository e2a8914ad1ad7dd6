//! A row of commits, each of which is built when a bisection first asks for it.

use std::cell::OnceCell;

use anyhow::{Error, Result};

use super::build::Builder;
use super::checkout::Revision;
use super::experiment::Experiment;
use super::subject::Subject;
use crate::judge::Premises;
use crate::pipeline;
use crate::record::interrupt;
use crate::series::{Trial, Trials};

pub struct Row<'a> {
    experiment: &'a Experiment<'a>,
    builder: &'a Builder<'a>,
    commits: &'a [Revision],
    premises: Premises<'a>,
    subjects: Vec<OnceCell<Subject>>,
}

impl<'a> Row<'a> {
    pub fn new(
        experiment: &'a Experiment<'a>,
        builder: &'a Builder<'a>,
        commits: &'a [Revision],
        premises: Premises<'a>,
    ) -> Self {
        let subjects = commits.iter().map(|_| OnceCell::new()).collect();
        Self { experiment, builder, commits, premises, subjects }
    }

    fn subject(&self, at: usize) -> Result<&Subject> {
        if let Some(subject) = self.subjects[at].get() {
            return Ok(subject);
        }
        let subject = Subject::built(self.builder, &self.commits[at])?;
        Ok(self.subjects[at].get_or_init(|| subject))
    }
}

impl Trials for Row<'_> {
    fn compare(&self, [base, head]: [usize; 2], benchmarks: &[String]) -> Result<Trial> {
        let runs = self.experiment.run(&[self.subject(base)?, self.subject(head)?], benchmarks)?;
        let verdict = pipeline::verdict(self.experiment.rounds.library, &runs, self.premises)?;
        Ok(Trial { runs, verdict })
    }

    fn step_over(&self, commit: usize, why: &Error) -> Result<()> {
        interrupt::check()?;
        self.report(&format!("stepping over `{}`: {why:#}", self.commits[commit].name));
        Ok(())
    }

    fn report(&self, progress: &str) {
        self.builder.session.progress.tell(progress);
    }
}
