//! From a pair of runs to their verdict.

use rayon::prelude::*;

use super::benchmarks::{self, BenchmarkVerdict, Case};
use super::drift::Declared;
use super::evidence::{Doubt, Nature};
use super::findings::{self, Findings};
use super::habits::Habits;
use super::rules::{FormatRules, Subject};
use super::timings::{Counted, TimeVerdict};
use super::verdict::Verdict;
use super::workload::{Circumstances, Workload};
use crate::compare::{Member, Pair, Slice, shared};
use crate::input::note_on_bad_files;
use crate::model::{Arrange, BASE, Effect, Fact, HEAD, Map, NoteKind, Set, Text, text};

/// What is known beyond the runs themselves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Premises<'a> {
    pub is_same_workload: bool,
    /// Only some benchmarks were asked for, so the timings of others are not wanted.
    pub is_narrowed: bool,
    pub habits: Option<&'a Habits>,
}

/// Gathers the evidence on each benchmark that both sides have, and judges the timings.
pub fn gather_cases(
    rules: &dyn FormatRules,
    premises: Premises,
) -> (Vec<Case>, Option<TimeVerdict>) {
    let pair = rules.pair();
    let examine = rules.examiner(subject_of(pair));
    let mut cases: Vec<Case> = (shared(pair).par_iter())
        .map(|member| Case {
            name: member.name.to_owned(),
            evidence: examine(member),
            circumstances: circumstances(pair, member, premises),
        })
        .collect();
    let mut timings = judge_timings(rules, &cases, premises.habits);
    if let Some(timings) = timings.as_mut().filter(|_| premises.is_narrowed) {
        let is_wanted = |name: &str| {
            cases.iter().any(|case| [name, rules.benchmark_of(name)].contains(&&*case.name))
        };
        timings.rows.retain(|time| time.benchmark.is_some());
        timings.one_sided.iter_mut().for_each(|names| names.retain(|name| is_wanted(name)));
    }
    timings.take_if(|timings| timings.rows.is_empty());
    for case in &mut cases {
        case.circumstances.time = timings.as_ref().and_then(|timings| timings.ratios(&case.name));
    }
    (cases, timings)
}

pub fn decide(rules: &dyn FormatRules, premises: Premises) -> Verdict {
    decide_beside(rules, premises, drop).0
}

/// While the findings are sought, `beside` works on the shared benchmarks, scaled as they were judged.
pub fn decide_beside<'a, T: Send>(
    rules: &'a dyn FormatRules,
    premises: Premises,
    beside: impl FnOnce(Slice<'a>) -> T + Send,
) -> (Verdict, T) {
    let (pair, subject) = (rules.pair(), subject_of(rules.pair()));
    let (cases, timings) = gather_cases(rules, premises);
    let mut benchmarks = benchmarks::judge(&cases, premises.habits.unwrap_or(&Habits::default()));

    let judged = with_members(pair, &benchmarks);
    let slice = judged.iter().map(|&(member, _)| member).collect();
    let (result, findings) =
        rayon::join(|| beside(slice), || findings::find(rules, subject, &judged));
    for benchmark in benchmarks
        .iter_mut()
        .filter(|benchmark| subject == Subject::Sums || benchmark.measures.is_empty())
    {
        take_effect_from(&findings, benchmark);
    }

    let one_sided = pair.matches().iter().filter(|matched| matched.both().is_none());
    benchmarks.extend(one_sided.map(|matched| {
        BenchmarkVerdict::one_sided(
            matched.name,
            if matched.side(BASE).is_some() { Workload::BaseOnly } else { Workload::HeadOnly },
        )
    }));
    add_failures(pair, &mut benchmarks);
    benchmarks.arrange_by(|a, b| a.name.cmp(&b.name));
    let mut verdict = Verdict::new(benchmarks, findings, timings);
    if pair.run(BASE).benchmarks().is_empty() {
        let text = Text::marked(
            "Without counts there is no verdict on regressions. To gate on timings, use `--fail-on slower`.",
        );
        verdict.doubts.push(Doubt::for_regression(text));
    }
    let mut notes = pair.runs().iter().flat_map(|run| &run.about.notes);
    if notes.any(|note| note.kind == NoteKind::Unjudged) {
        let text = "Part of the work was not counted, so a change in it would not show.";
        verdict.doubts.push(Doubt::for_any_rule(text.into()));
    }
    if note_on_bad_files(pair.run(BASE)).is_some() {
        let lost = verdict.sentence_naming(
            |workload| matches!(workload, Workload::HeadOnly),
            "The base may have lost {} with its bad files. Run those again.",
        );
        verdict.doubts.extend(lost.map(Doubt::for_any_rule));
    }
    (verdict, result)
}

/// Whether these cases, which are sorted by name, have a finding that is better, worse or mixed.
pub fn has_findings(rules: &dyn FormatRules, cases: &[Case]) -> bool {
    let benchmarks = benchmarks::judge(cases, &Habits::default());
    let judged = with_members(rules.pair(), &benchmarks);
    let findings = findings::find(rules, subject_of(rules.pair()), &judged);
    findings.all().any(|finding| finding.effect != Effect::Neutral)
}

/// Each of the shared `benchmarks`, which are sorted by name, with its counts scaled as they were judged.
fn with_members<'a, 'b>(
    pair: &'a Pair,
    benchmarks: &'b [BenchmarkVerdict],
) -> Vec<(Member<'a>, &'b BenchmarkVerdict)> {
    let subject = subject_of(pair);
    let judged = shared(pair).into_iter().filter_map(|member| {
        let at = benchmarks.binary_search_by_key(&member.name, |benchmark| &benchmark.name).ok()?;
        Some((
            subject.scale(member, benchmarks[at].workload.loops().unwrap_or(1.0)),
            &benchmarks[at],
        ))
    });
    judged.collect()
}

/// The shared benchmarks whose workload passes `is_wanted`, with the head scaled to the base's processes
/// and loops.
pub fn slice<'a>(
    pair: &'a Pair,
    verdict: &Verdict,
    is_wanted: impl Fn(&Workload) -> bool,
) -> Slice<'a> {
    let judged = with_members(pair, &verdict.benchmarks).into_iter();
    judged
        .filter(|(_, benchmark)| is_wanted(&benchmark.workload))
        .map(|(member, _)| member)
        .collect()
}

/// Adds a doubt to each benchmark that failed to run, and an entry for any that `benchmarks` lacks.
fn add_failures(pair: &Pair, benchmarks: &mut Vec<BenchmarkVerdict>) {
    let sides = [BASE, HEAD].map(|side| pair.run(side).failures().collect::<Map<_, _>>());
    let mut by_cause: Map<(&str, &str), Vec<&str>> = Map::default();
    for &name in sides.iter().flat_map(Map::keys).collect::<Set<_>>() {
        let cause = match sides.each_ref().map(|failures| failures.get(name).copied()) {
            [Some(_), Some(why)] => ("both sides", why),
            [Some(why), None] => ("the base", why),
            [None, why] => ("the head", why.unwrap_or_default()),
        };
        by_cause.entry(cause).or_default().push(name);
        if benchmarks.iter().all(|benchmark| benchmark.name != name) {
            benchmarks.push(BenchmarkVerdict::one_sided(name, Workload::Failed));
        }
    }
    for ((place, why), names) in by_cause {
        let text = text!(
            Text::names(&names, names.len()),
            " failed on ",
            place,
            ": ",
            Text::code(why),
            "."
        );
        for benchmark in benchmarks.iter_mut().filter(|benchmark| names.contains(&&*benchmark.name))
        {
            benchmark.doubts.push(Doubt::for_any_rule(text.clone()));
        }
    }
}

fn fact_of_both<'a>(pair: &Pair<'a>, name: &str) -> Option<[&'a str; 2]> {
    Some([pair.run(BASE).fact(name)?, pair.run(HEAD).fact(name)?])
}

fn subject_of(pair: &Pair) -> Subject {
    let is_one_command = fact_of_both(pair, Fact::COMMAND).is_some_and(|[base, head]| base == head);
    let has_as_many_files = pair.run(BASE).files() == pair.run(HEAD).files();
    if pair.is_by_benchmark() || (is_one_command && has_as_many_files) {
        Subject::Program
    } else {
        Subject::Sums
    }
}

fn circumstances(pair: &Pair, member: &Member, premises: Premises) -> Circumstances {
    let is_sums = subject_of(pair) == Subject::Sums;
    let files = match member.sides.map(|benchmark| benchmark.first().files) {
        [Some(base), Some(head)] if is_sums && base != head => Some([base, head]),
        _ => None,
    };
    let are_equal = |name: &str| fact_of_both(pair, name).map(|[base, head]| base == head);
    let has_same_loops = are_equal(&Fact::pinned(member.name));
    let has_other_benchmarks =
        [has_same_loops, are_equal(Fact::BENCHMARK_HASH)].contains(&Some(false));
    Circumstances {
        is_pinned: premises.is_same_workload || has_same_loops == Some(true),
        declared: Declared { files, has_other_benchmarks },
        ..Circumstances::default()
    }
}

fn judge_timings(
    rules: &dyn FormatRules,
    cases: &[Case],
    habits: Option<&Habits>,
) -> Option<TimeVerdict> {
    let pair = rules.pair();
    let sides = [pair.run(BASE).timings.as_ref()?, pair.run(HEAD).timings.as_ref()?];
    let find =
        |name: &str| cases.binary_search_by_key(&name, |case| &case.name).ok().map(|at| &cases[at]);
    let fence = |timing: &str| habits?.timings.get(timing).copied();
    TimeVerdict::new(sides, fence, |timing| {
        let Some(case) = find(timing).or_else(|| find(rules.benchmark_of(timing))) else {
            return Counted::No;
        };
        let mut readings = case.evidence.readings.iter();
        match readings
            .any(|reading| reading.gauge.nature != Nature::Jumpy && reading.clears_floor())
        {
            true => Counted::Moved(&case.name),
            false => Counted::Steady(&case.name),
        }
    })
}

/// Lets the findings count towards a benchmark's effect. That is needed for sums, which dilute every
/// measure, and for logs, which have no measures.
fn take_effect_from(findings: &Findings, benchmark: &mut BenchmarkVerdict) {
    let relevant = findings.all().filter(|finding| {
        finding.benchmarks.is_empty() || finding.benchmarks.contains(&benchmark.name)
    });
    let effects =
        relevant.map(|finding| finding.effect).filter(|&effect| effect != Effect::Neutral);
    benchmark.effect = effects.chain(benchmark.effect).min();
    if benchmark.effect == Some(Effect::Neutral) && !benchmark.doubts.is_empty() {
        benchmark.effect = None;
    }
}
