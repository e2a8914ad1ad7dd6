//! Applies `--fail-on` rules. A gate that cannot tell never passes.

use std::cmp::Reverse;

use super::decide::slice;
use super::floor::Floor;
use super::rule::{Condition, Limit, Rule};
use super::rules::{FormatRules, Meanings};
use super::sentence::change_phrase;
use super::timings::by_change;
use super::verdict::Verdict;
use super::workload::Workload;
use crate::compare::{Basis, Comparison, Row, RowSum};
use crate::document::{Figure, pace_text};
use crate::model::{Arrange, BASE, Effect, Key, Text, text};

/// In 22 pairs of reruns and quiet nights, no counter of rare events doubled by even 5.
const DOUBLING: Floor = Floor { relative: 0.5, absolute: 20.0 };
const MOST_UNCLEAR: usize = 6;
const MOST_NAMED: usize = 30;

/// One way in which a rule fired.
#[derive(Clone, Debug)]
pub struct Breach {
    pub rule: String,
    /// `None` unless the rule names counters.
    pub key: Option<Key>,
    pub text: Text,
}

/// A rule that can be neither passed nor failed.
#[derive(Clone, Debug)]
pub struct OpenRule {
    pub rule: String,
    pub reasons: Vec<Text>,
}

/// The result of applying the rules to a comparison.
#[derive(Debug, Default)]
pub struct GateOutcome {
    pub rules: usize,
    pub breaches: Vec<Breach>,
    pub undecided: Vec<OpenRule>,
}

/// What one rule found: its breaches, and the reasons why it may have missed some.
#[derive(Default)]
struct Check {
    breaches: Vec<(Option<Key>, Text)>,
    doubts: Vec<Text>,
}

/// `shown` holds every shared benchmark. Fails if a rule has nothing to judge.
pub fn check_rules(
    list: &[Rule],
    rules: &dyn FormatRules,
    shown: &Comparison,
    verdict: &Verdict,
) -> Result<GateOutcome, String> {
    let mut outcome = GateOutcome { rules: list.len(), ..GateOutcome::default() };
    for rule in list {
        let check = match &rule.condition {
            Condition::Regression => regression(verdict),
            Condition::Slower => slower(verdict),
            Condition::Counters(limit) => counters(limit, rules, shown, verdict)
                .map_err(|why| format!("the rule `{}` {why}", rule.text))?,
        };
        if check.breaches.is_empty() && !check.doubts.is_empty() {
            outcome.undecided.push(OpenRule { rule: rule.text.clone(), reasons: check.doubts });
        }
        let breach = |(key, text)| Breach { rule: rule.text.clone(), key, text };
        outcome.breaches.extend(check.breaches.into_iter().map(breach));
    }
    Ok(outcome)
}

fn regression(verdict: &Verdict) -> Check {
    let is_worse = |names: &[&str]| {
        (
            None,
            text!(
                Text::names(names, MOST_NAMED),
                if names.len() == 1 { " is worse" } else { " are worse" }
            ),
        )
    };
    let worse =
        verdict.moved().into_iter().filter(|benchmark| benchmark.effect == Some(Effect::Worse));
    let benchmarks: Vec<&str> = worse.map(|benchmark| benchmark.name.as_str()).collect();
    // The summary does not show the smaller changes, and may show a better finding of the same title.
    let lists = [(&verdict.findings.main, ""), (&verdict.findings.smaller, " (a smaller change)")];
    let mut breaches = Vec::new();
    for (findings, place) in lists {
        let worse = findings.iter().filter(|finding| finding.effect == Effect::Worse);
        breaches.extend(worse.map(|finding| (None, text!(is_worse(&[&finding.title]).1, place))));
    }
    // Sums are one benchmark named `(all)`, and naming it adds nothing to its findings.
    if !benchmarks.is_empty() && (verdict.benchmarks.len() > 1 || breaches.is_empty()) {
        breaches.insert(0, is_worse(&benchmarks));
    }
    Check { breaches, doubts: verdict.doubts.iter().map(|doubt| doubt.text.clone()).collect() }
}

fn slower(verdict: &Verdict) -> Check {
    let Some(timings) = &verdict.timings else {
        let why = "The sides share no timing. Name pyperf's files with `--base-timings` and `--head-timings`.";
        return Check { doubts: vec![Text::marked(why)], ..Check::default() };
    };
    let slower = timings.rows.iter().filter(|row| row.is_significant && row.ratio() > 1.0);
    let breaches =
        slower.map(|row| (None, text!(Text::code(&row.name), " is ", pace_text(row.ratio()))));
    let missing = &timings.one_sided[BASE];
    let unclear = timings.rows.iter().filter(|row| row.unclear == Some(Effect::Worse));
    let unclear: Vec<&str> = by_change(unclear).into_iter().map(|row| &*row.name).collect();
    let doubts = [
        (!missing.is_empty())
            .then(|| text!("The head has no timing for ", Text::names(missing, MOST_NAMED), ".")),
        if timings.has_shifted() && timings.shift > 1.0 {
            Some(text!(
                "The median timing is ",
                pace_text(timings.shift),
                ", which may be the machine or the change. Time both sides again."
            ))
        } else {
            (!unclear.is_empty()).then(|| text!(
                Text::names(&unclear, MOST_UNCLEAR),
                " may be slower, but the other timings moved too much to tell. Time both sides again, on one quiet machine."
            ))
        },
    ];
    Check { breaches: breaches.collect(), doubts: doubts.into_iter().flatten().collect() }
}

fn counters(
    limit: &Limit,
    rules: &dyn FormatRules,
    shown: &Comparison,
    verdict: &Verdict,
) -> Result<Check, String> {
    let doubts = verdict.doubts.iter().filter(|doubt| !doubt.is_only_for_regression);
    let mut check =
        Check { doubts: doubts.map(|doubt| doubt.text.clone()).collect(), ..Check::default() };
    let rows = matching_rows(limit, rules, shown);
    let Some(first) = rows.first() else {
        let is_elsewhere = shown.pair.keys().iter().any(|key| limit.keys.matches(key.as_str()));
        if !is_elsewhere && !rules.omits_as_zero(&limit.keys) {
            let mut measures = verdict.benchmarks.iter().flat_map(|benchmark| &benchmark.measures);
            let hint = match measures.any(|measure| measure.gauge.name == limit.keys.text) {
                true => {
                    "; it names a measure, which the rule `regression` judges in each benchmark"
                        .to_owned()
                }
                false => limit.keys.hint(shown),
            };
            return Err(format!("matches no counter{hint}"));
        }
        check.breaches.extend(
            limit
                .is_breached([0.0; 2])
                .then(|| (None, text!(Text::code(&limit.keys.text), " stayed at 0"))),
        );
        return Ok(check);
    };
    if rows.iter().all(|row| row.comparable().is_none()) {
        let why =
            first.note().map_or_else(|| "only one side measured it".to_owned(), Text::to_string);
        return Err(format!("cannot be decided: `{}` cannot be compared ({why})", first.key));
    }

    // Sums cannot be narrowed to the benchmarks that did the same work. They are still checked under
    // drift, since drift that only adds or only removes work settles some rules.
    let drift = verdict.drift();
    let is_judged = |workload: &Workload| {
        drift.is_some() || workload.loops().is_some() || matches!(workload, Workload::Unstable)
    };
    let judged = slice(shown.pair, verdict, is_judged);
    if judged.is_empty() && check.doubts.is_empty() {
        check.doubts.push(
            "No benchmark ran the same loops on both sides. Rerun with fixed loop counts.".into(),
        );
    }
    let narrowed = (judged.len() < shown.slice().len()).then(|| rules.join(judged));
    let comparison = narrowed.as_ref().unwrap_or(shown);
    let meanings = rules.meanings(comparison);
    for row in matching_rows(limit, rules, comparison) {
        check_row(limit, row, comparison, &meanings, &mut check);
    }
    if let Some(drift) = drift {
        let could_hide = !drift.opposes(-limit.sign);
        if check.breaches.is_empty() && !could_hide {
            check.doubts.retain(|doubt| *doubt != drift.doubt());
        }
        check.breaches.retain(|_| drift.opposes(limit.sign));
    }
    Ok(check)
}

/// The rows that a limit names, the largest change first.
fn matching_rows<'a>(
    limit: &Limit,
    rules: &dyn FormatRules,
    comparison: &'a Comparison,
) -> Vec<&'a Row> {
    let mut rows: Vec<&Row> =
        comparison.rows().filter(|row| limit.keys.matches(row.key.as_str())).collect();
    if rows.is_empty() {
        rows.extend(rules.spell(&limit.keys.text).and_then(|key| comparison.get(key.as_str())));
    }
    rows.arrange_by_key(|row| (Reverse(row.change_size()), &row.key));
    rows
}

fn check_row(
    limit: &Limit,
    row: &Row,
    comparison: &Comparison,
    meanings: &Meanings,
    check: &mut Check,
) {
    if row.basis() == Basis::Unreliable {
        let key = Text::code(row.key.as_str());
        return check.doubts.push(text!(key, " holds a count that cannot be true."));
    }
    let counts = row.shown().map(Option::unwrap_or_default);
    let values = counts.map(|count| count as f64);
    if !limit.is_breached(values) {
        return;
    }
    // A wildcard can raise thousands of doubts. One is not enough, since that of drift may be dropped later.
    let has_room = check.doubts.len() < 2;
    let (key, meaning) = (Text::code(row.key.as_str()), meanings(&row.key));
    if limit.is_percent && limit.keys.has_wildcard() {
        if !meaning.floor.is_cleared(values) && !(meaning.is_rare && DOUBLING.is_cleared(values)) {
            return;
        }
        if !RowSum::of([row]).clears_spread(comparison) {
            let is_disputed = has_room && meaning.floor.is_far_exceeded(values);
            return check.doubts.extend(is_disputed.then(|| {
                text!("On ", key, ", the repeats disagree by as much as the sides do. Check which runs were given as repeats.")
            }));
        }
    }
    if row.comparable().is_none() {
        let why = row.note().cloned().unwrap_or_else(|| "only one side measured it".into());
        let advice = "). Narrow the rule, or compare builds that count it alike.";
        let doubt = text!(key, " may breach it, but cannot be compared (", why, advice);
        return check.doubts.extend(has_room.then_some(doubt));
    }
    let change = match counts {
        [base, head] if base == head => {
            format!("stayed at {}", Figure::Whole(head as i128, meaning.unit).exact())
        }
        _ => change_phrase(values, meaning.unit),
    };
    check.breaches.push((Some(row.key.clone()), text!(key, " ", change)));
}
