//! The one judgement that feeds the headline, the tables, the JSON and the exit status.

use serde::Serialize;

use super::benchmarks::BenchmarkVerdict;
use super::drift::Drift;
use super::evidence::Doubt;
use super::findings::Findings;
use super::timings::TimeVerdict;
use super::workload::Workload;
use crate::model::{Arrange, Effect, Note, NoteKind, Text, text};

const MOST_NAMED: usize = 30;

/// The judgement of two runs, as plain data. A report on a single run has an empty verdict.
#[derive(Debug, Default)]
pub struct Verdict {
    /// Every benchmark of either side, sorted by name.
    pub benchmarks: Vec<BenchmarkVerdict>,
    pub findings: Findings,
    pub timings: Option<TimeVerdict>,
    /// Why it cannot be said that nothing got worse.
    pub doubts: Vec<Doubt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Regression,
    Improvement,
    Mixed,
    Unchanged,
    Undecided,
}

impl Verdict {
    pub fn new(
        benchmarks: Vec<BenchmarkVerdict>,
        findings: Findings,
        timings: Option<TimeVerdict>,
    ) -> Self {
        let mut verdict = Self { benchmarks, findings, timings, doubts: Vec::new() };
        verdict.doubts = verdict.gather_doubts();
        verdict
    }

    pub fn outcome(&self) -> Outcome {
        let of_benchmarks = self.benchmarks.iter().filter_map(|benchmark| benchmark.effect);
        match of_benchmarks.chain(self.findings.all().map(|finding| finding.effect)).min() {
            Some(Effect::Worse) => Outcome::Regression,
            _ if !self.doubts.is_empty() => Outcome::Undecided,
            Some(Effect::Mixed) => Outcome::Mixed,
            Some(Effect::Better) => Outcome::Improvement,
            Some(Effect::Neutral) | None => Outcome::Unchanged,
        }
    }

    pub fn names(&self, is_wanted: impl Fn(&BenchmarkVerdict) -> bool) -> Vec<&str> {
        self.benchmarks
            .iter()
            .filter(|benchmark| is_wanted(benchmark))
            .map(|benchmark| benchmark.name.as_str())
            .collect()
    }

    pub fn benchmark(&self, name: &str) -> Option<&BenchmarkVerdict> {
        self.benchmarks
            .binary_search_by_key(&name, |benchmark| &benchmark.name)
            .ok()
            .map(|at| &self.benchmarks[at])
    }

    /// The benchmarks that moved: the worse ones first, and within each effect the most affected.
    pub fn moved(&self) -> Vec<&BenchmarkVerdict> {
        let mut moved: Vec<_> =
            self.benchmarks.iter().filter(|benchmark| benchmark.has_moved()).collect();
        moved.arrange_by(|a, b| a.effect.cmp(&b.effect).then(b.weight().total_cmp(&a.weight())));
        moved
    }

    /// The signs of a different workload, if the comparison has only one benchmark, as that of sums does.
    pub fn drift(&self) -> Option<&Drift> {
        match self.benchmarks.as_slice() {
            [BenchmarkVerdict { workload: Workload::Differs(drift), .. }] => drift.as_ref(),
            _ => None,
        }
    }

    /// Whether so little could be judged that the comparison as a whole cannot be trusted.
    pub fn is_mostly_unjudged(&self) -> bool {
        let of_base =
            self.names(|benchmark| !matches!(benchmark.workload, Workload::HeadOnly)).len();
        let is_other = |benchmark: &BenchmarkVerdict| {
            matches!(benchmark.workload, Workload::BaseOnly) || benchmark.workload.may_differ()
        };
        of_base > 0 && self.names(is_other).len() * 2 >= of_base
    }

    /// A note for each doubt, and for the other benchmarks that were left out, scaled or not judged.
    pub fn notes(&self) -> Vec<Note> {
        let kind = if self.is_mostly_unjudged() { NoteKind::Workload } else { NoteKind::Unjudged };
        let mut notes: Vec<Note> =
            self.doubts.iter().map(|doubt| Note::new(kind, doubt.text.clone())).collect();
        let remarks = [
            self.sentence_naming(
                |workload| matches!(workload, Workload::HeadOnly),
                "Left out, since only the head has counts: {}.",
            ),
            self.sentence_naming(
                |workload| matches!(workload, Workload::Scaled(_)),
                "Compared per loop, since the loop count changed: {}.",
            ),
            self.sentence_naming(
                |workload| matches!(workload, Workload::Uneven { is_confirmed: true }),
                "Not judged, since only the loop count changed: {}.",
            ),
        ];
        notes.extend(remarks.into_iter().flatten().map(|text| Note::new(NoteKind::Input, text)));
        notes
    }

    /// `sentence` with `{}` replaced by the benchmarks whose workload passes `is_meant`, or `None` if
    /// none does.
    pub(super) fn sentence_naming(
        &self,
        is_meant: fn(&Workload) -> bool,
        sentence: &str,
    ) -> Option<Text> {
        // A benchmark that failed to run already has a doubt, which says more.
        let names =
            self.names(|benchmark| is_meant(&benchmark.workload) && benchmark.failure().is_none());
        let (before, after) = sentence.split_once("{}").filter(|_| !names.is_empty())?;
        Some(text!(Text::marked(before), Text::names(&names, MOST_NAMED), Text::marked(after)))
    }

    fn gather_doubts(&self) -> Vec<Doubt> {
        let differs = match self.drift() {
            Some(drift) => Some(drift.doubt()),
            None => self.sentence_naming(
                |workload| matches!(workload, Workload::Differs(_)),
                "It cannot be told whether the code or the input changed in {}. Rerun both sides on the same work, or pass `--assume-same-workload`.",
            ),
        };
        let missing = self.sentence_naming(
            |workload| matches!(workload, Workload::BaseOnly),
            "The head has no counts for {}. Run what is missing, or narrow the comparison on purpose with `--benchmark`.",
        );
        let add_timings = if self.timings.is_none() { "add timings, " } else { "" };
        let uneven = self.sentence_naming(
            |workload| matches!(workload, Workload::Uneven { is_confirmed: false }),
            &format!("The same code ran more or less often in {{}}, which may be a changed loop count or a real change. Rerun with fixed loop counts, {add_timings}or pass `--assume-same-workload`."),
        );
        let advice = " disagree by too much to be runs of one build on the same work. Check which runs were given as repeats.";
        let unstable = self.sentence_naming(
            |workload| matches!(workload, Workload::Unstable),
            &format!("The repeats of {{}}{advice}"),
        );
        let erratic = self.sentence_naming(
            |workload| matches!(workload, Workload::Erratic),
            "Earlier runs of {} have swung as far as this change. Rerun both sides with fixed loop counts and repeats.",
        );
        let disputed = self
            .findings
            .disputed
            .first()
            .map(|title| text!("On ", Text::code(title), ", the repeats", advice));

        let general =
            [missing, differs, uneven, unstable.or(disputed), erratic].into_iter().flatten();
        let mut doubts: Vec<Doubt> = general.map(Doubt::for_any_rule).collect();
        for doubt in self.benchmarks.iter().flat_map(|benchmark| &benchmark.doubts) {
            if !doubts.contains(doubt) {
                doubts.push(doubt.clone());
            }
        }
        doubts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(benchmarks: &[(Workload, Option<Effect>)]) -> Verdict {
        let benchmark = |(at, (workload, effect)): (usize, &(Workload, _))| BenchmarkVerdict {
            effect: *effect,
            ..BenchmarkVerdict::one_sided(&format!("b{at}"), workload.clone())
        };
        Verdict::new(
            benchmarks.iter().enumerate().map(benchmark).collect(),
            Findings::default(),
            None,
        )
    }

    fn same(effect: Effect) -> (Workload, Option<Effect>) {
        (Workload::Same, Some(effect))
    }

    #[test]
    fn the_least_welcome_effect_decides() {
        use Effect::*;
        let outcome = |effects: [Effect; 2]| verdict(&effects.map(same)).outcome();
        assert_eq!(outcome([Better, Worse]), Outcome::Regression);
        assert_eq!(outcome([Better, Mixed]), Outcome::Mixed);
        assert_eq!(outcome([Neutral, Better]), Outcome::Improvement);
        assert_eq!(outcome([Neutral, Neutral]), Outcome::Unchanged);
    }

    #[test]
    fn a_benchmark_of_the_base_that_was_not_judged_leaves_all_but_a_regression_undecided() {
        let uneven = Workload::Uneven { is_confirmed: false };
        for workload in [Workload::BaseOnly, Workload::Differs(None), Workload::Unstable, uneven] {
            let beside = |effect| verdict(&[same(effect), (workload.clone(), None)]);
            assert_eq!(beside(Effect::Better).outcome(), Outcome::Undecided);
            assert_eq!(beside(Effect::Worse).outcome(), Outcome::Regression);
            assert!(beside(Effect::Neutral).doubts[0].text.to_string().contains("`b1`"));
        }
    }

    #[test]
    fn a_new_benchmark_or_a_confirmed_loop_count_leaves_no_doubt() {
        for workload in [Workload::HeadOnly, Workload::Uneven { is_confirmed: true }] {
            assert_eq!(
                verdict(&[same(Effect::Neutral), (workload, None)]).outcome(),
                Outcome::Unchanged
            );
        }
    }

    #[test]
    fn only_a_comparison_that_is_mostly_unjudged_gets_a_workload_note() {
        let missing = || (Workload::BaseOnly, None);
        let kind = |second| verdict(&[same(Effect::Neutral), second, missing()]).notes()[0].kind;
        assert_eq!(kind(same(Effect::Neutral)), NoteKind::Unjudged);
        assert_eq!(kind(missing()), NoteKind::Workload);
    }
}
