//! Compares in full the few pairs of runs that need it: those of steps, and the newest.

use anyhow::Result;
use rayon::prelude::*;

use super::order::LeftOut;
use super::steps::{Move, Step};
use crate::judge::{
    self, Breach, Condition, Finding, GateOutcome, OpenRule, Premises, Rule, Time, Verdict,
};
use crate::library::Library;
use crate::model::{Effect, HEAD, Run, Text, text};
use crate::pipeline::{self, Request, align};

const MOST_NAMED: usize = 30;

pub struct Review<'a> {
    pub library: &'a Library,
    pub runs: &'a [Run],
    pub premises: Premises<'a>,
}

impl Review<'_> {
    fn newest(&self) -> usize {
        self.runs.len() - 1
    }

    fn decide(&self, places: [usize; 2]) -> Result<Verdict> {
        let study = align(self.library, &places.map(|at| &self.runs[at]))?;
        Ok(judge::decide(study.as_ref(), self.premises))
    }

    /// Adds the steps that only findings show, and gives each major step its times and reasons.
    pub fn complete(&self, mut steps: Vec<Step>) -> Result<Vec<Step>> {
        // Findings can show a step that the measures miss. They are needed for sums, which dilute every
        // measure, and for the newest run, which must be judged as strictly as a gate would judge it.
        for head in (1..=self.newest()).filter(|&at| at == self.newest() || self.runs[at].is_sums())
        {
            let is_new = |new: &Step| {
                let mut others =
                    steps.iter().filter(|step| step.runs == new.runs && !step.is_minor);
                others.all(|step| new.effect < step.effect)
            };
            let new = self.step_of_findings(head, &steps)?.filter(is_new);
            steps.extend(new);
        }
        steps.sort_by_key(|step| step.runs[HEAD]);
        steps.par_iter_mut().filter(|step| !step.is_minor).try_for_each(|step| {
            let names = step.benchmarks();
            let runs =
                step.runs.map(|at| self.runs[at].clone().narrowed(|name| names.contains(&name)));
            let verdict =
                judge::decide(align(self.library, &runs.each_ref())?.as_ref(), self.premises);
            explain(step, &verdict);
            anyhow::Ok(())
        })?;
        Ok(steps)
    }

    /// The step into run `head` that only findings show, if any. To rule out a spike, a finding must also
    /// show when the base is one run earlier, and when the head is one run later.
    fn step_of_findings(&self, head: usize, steps: &[Step]) -> Result<Option<Step>> {
        let runs = [head - 1, head];
        let verdict = self.decide(runs)?;
        let is_unmoved = |name: &String| {
            verdict
                .benchmark(name)
                .is_none_or(|benchmark| benchmark.moved_measures().next().is_none())
        };
        let mut findings: Vec<&Finding> = verdict.findings.all().collect();
        // A loss fails a gate even in a benchmark whose step is a gain on the whole.
        let major = steps.iter().filter(|step| step.runs == runs && !step.is_minor);
        let stepped: Vec<&str> = major.flat_map(Step::benchmarks).collect();
        let is_hidden_loss = |finding: &Finding| {
            finding.effect == Effect::Worse
                && finding.benchmarks.iter().any(|name| stepped.contains(&name.as_str()))
        };
        findings.retain(|finding| {
            is_hidden_loss(finding)
                || (finding.effect != Effect::Neutral && finding.benchmarks.iter().all(is_unmoved))
        });
        let earlier = head.checked_sub(2).map(|base| [base, head]);
        for wider in
            earlier.into_iter().chain((head < self.newest()).then_some([head - 1, head + 1]))
        {
            if !findings.is_empty() {
                let others = self.decide(wider)?.findings;
                findings.retain(|finding| {
                    others
                        .all()
                        .any(|other| other.title == finding.title && other.effect == finding.effect)
                });
            }
        }
        let step = |finding: &&Finding| {
            let names = match finding.benchmarks.as_slice() {
                [] => verdict.names(|benchmark| benchmark.effect.is_some()),
                names => names.iter().map(String::as_str).collect(),
            };
            let unmeasured = |name: &str| Move { benchmark: name.to_owned(), ..Move::default() };
            Step {
                runs,
                effect: finding.effect,
                is_minor: false,
                is_unconfirmed: head == self.newest(),
                moves: names.into_iter().map(unmeasured).collect(),
                findings: Vec::new(),
            }
        };
        Ok(findings.iter().min_by_key(|finding| finding.effect).map(step))
    }

    /// `regression` fires for a major worse step into the newest run. Any other rule compares the two
    /// newest runs.
    pub fn gates(
        &self,
        rules: &[Rule],
        steps: &[Step],
        left_out: &[LeftOut],
    ) -> Result<GateOutcome> {
        if rules.is_empty() {
            return Ok(GateOutcome::default());
        }
        let (regression_rules, others): (Vec<Rule>, Vec<Rule>) =
            rules.iter().cloned().partition(|rule| matches!(rule.condition, Condition::Regression));
        let study =
            align(self.library, &[&self.runs[self.newest() - 1], &self.runs[self.newest()]])?;
        let request = Request { rules: &others, premises: self.premises, ..Request::default() };
        let report = pipeline::report(study.as_ref(), request)?;
        let mut gates = GateOutcome { rules: rules.len(), ..report.gates };

        let is_new = |step: &&Step| {
            step.runs[HEAD] == self.newest() && step.effect == Effect::Worse && !step.is_minor
        };
        let worse: Vec<&str> = steps.iter().filter(is_new).flat_map(Step::benchmarks).collect();
        let doubts: Vec<Text> = report.verdict.doubts.into_iter().map(|doubt| doubt.text).collect();
        for Rule { text: rule, .. } in regression_rules {
            if !worse.is_empty() {
                let text = text!("The newest run is worse in ", Text::names(&worse, MOST_NAMED));
                gates.breaches.push(Breach { rule, key: None, text });
            } else if !doubts.is_empty() {
                gates.undecided.push(OpenRule { rule, reasons: doubts.clone() });
            }
        }
        if let Some(lost) = left_out.iter().find(|run| run.may_be_newest) {
            let why =
                text!("The newest run, ", Text::code(&lost.name), ", was left out. Run it again.");
            let open =
                |rule: &Rule| OpenRule { rule: rule.text.clone(), reasons: vec![why.clone()] };
            // Any breach is that of an earlier run, which has raised its alarm already.
            gates.breaches.clear();
            gates.undecided = rules.iter().map(open).collect();
        }
        Ok(gates)
    }
}

fn explain(step: &mut Step, verdict: &Verdict) {
    for moved in &mut step.moves {
        let size = |time: &Time| (time.is_significant, time.ratio().ln().abs());
        let times = verdict.timings.iter().flat_map(|timings| timings.of(&moved.benchmark));
        moved.time = times.reduce(|a, b| if size(b) > size(a) { b } else { a }).cloned();
    }
    let fits_step = |finding: &&Finding| [finding.effect, Effect::Mixed].contains(&step.effect);
    step.findings = verdict.findings.all().filter(fits_step).cloned().collect();
}
