//! Applies `--fail-on` rules to the newest run of a series.

use anyhow::Result;

use super::links::Link;
use super::order::LeftOut;
use super::review::Review;
use super::steps::Step;
use crate::input::note_on_bad_files;
use crate::judge::{Breach, Condition, GateOutcome, OpenRule, Rule};
use crate::model::{BASE, Effect, Fact, HEAD, Run, Text, distinct, text};
use crate::pipeline::{self, Request, align};

const MOST_NAMED: usize = 30;

/// `regression` fires for a major worse step into the newest run. Any other rule compares the two
/// newest runs.
pub fn gates(
    review: &Review,
    request: Request,
    steps: &[Step],
    left_out: &[LeftOut],
) -> Result<GateOutcome> {
    let Request { rules, benchmarks: wanted, .. } = request;
    if rules.is_empty() {
        return Ok(GateOutcome::default());
    }
    let (regression_rules, others): (Vec<Rule>, Vec<Rule>) =
        rules.iter().cloned().partition(|rule| matches!(rule.condition, Condition::Regression));
    // A benchmark that the run before lacks is judged against its own last run.
    let is_across_a_gap =
        |link: &&Link| link.runs[HEAD] == review.newest() && link.runs[BASE] + 1 < review.newest();
    let gaps: Vec<&Link> = review.links.iter().filter(is_across_a_gap).collect();
    let [before, newest] = [1, 0].map(|back| &review.runs[review.newest() - back]);
    let (of_one_version, of_another): (Vec<&Link>, Vec<&Link>) = gaps
        .iter()
        .filter(|_| !before.is_sums() && !newest.is_sums())
        .partition(|link| review.runs[link.runs[BASE]].about.versions == before.about.versions);
    let base = of_one_version.iter().fold(before.clone(), |base, link| {
        filled_in(base, &review.runs[link.runs[BASE]], &link.benchmarks(), newest)
    });
    let study = align(review.library, &[&base, newest])?;
    let request = Request { rules: &others, premises: review.premises, ..Request::default() };
    let report = pipeline::report(study.as_ref(), request)?;
    let mut gates = GateOutcome { rules: rules.len(), ..report.gates };

    let is_new = |step: &&Step| {
        step.runs[HEAD] == review.newest() && step.effect == Effect::Worse && !step.is_minor
    };
    let worse: Vec<&str> = steps.iter().filter(is_new).flat_map(Step::benchmarks).collect();
    let mut doubts = report.verdict.doubts;
    for link in &gaps {
        let mut more = review.decide(link.runs, &link.benchmarks())?.doubts;
        more.retain(|new| doubts.iter().all(|known| known.text != new.text));
        doubts.extend(more);
    }
    let doubts: Vec<Text> = doubts.into_iter().map(|doubt| doubt.text).collect();
    for Rule { text: rule, .. } in regression_rules {
        if !worse.is_empty() {
            let text = text!("The newest run is worse in ", Text::names(&worse, MOST_NAMED));
            gates.breaches.push(Breach { rule, key: None, text });
        } else if !doubts.is_empty() {
            gates.undecided.push(OpenRule { rule, reasons: doubts.clone() });
        }
    }
    let on_another_version = of_another.first().map(|link| {
        let names = Text::names(&link.benchmarks(), MOST_NAMED);
        (&others[..], text!(names, " last ran on another version. Compare those runs as a pair."))
    });
    let missing = long_missing(review.runs, wanted).map(|why| (rules, why));
    for (rules, why) in on_another_version.into_iter().chain(missing) {
        for rule in rules {
            let mut ended = (gates.breaches.iter().map(|breach| &breach.rule))
                .chain(gates.undecided.iter().map(|open| &open.rule));
            if !ended.any(|other| *other == rule.text) {
                gates
                    .undecided
                    .push(OpenRule { rule: rule.text.clone(), reasons: vec![why.clone()] });
            }
        }
    }
    if let Some(lost) = left_out.iter().find(|run| run.may_be_newest) {
        let why = text!(
            Text::code(&lost.name),
            " was left out, and may be the newest run. Run it again, or remove it."
        );
        let open = |rule: &Rule| OpenRule { rule: rule.text.clone(), reasons: vec![why.clone()] };
        // Any breach is that of an earlier run, which has raised its alarm already.
        gates.breaches.clear();
        gates.undecided = rules.iter().map(open).collect();
    }
    Ok(gates)
}

/// A benchmark that two runs in a row lack is taken to be retired, unless it was asked for or may be
/// among the newest run's bad files.
fn long_missing(runs: &[Run], wanted: &[String]) -> Option<Text> {
    let newest = runs.last().filter(|newest| !newest.is_sums())?;
    let mut names = distinct(runs.iter().flat_map(Run::names));
    names.retain(|name| newest.benchmark(name).is_none());
    let advice = match note_on_bad_files(newest) {
        Some(_) => ", and has bad files. Run it again, or remove those files.",
        None if wanted.is_empty() => return None,
        None => ". Run it again, or name only the benchmarks that it has.",
    };
    (!names.is_empty())
        .then(|| text!("The newest run lacks ", Text::names(&names, MOST_NAMED), advice))
}

/// `base` with the named benchmarks of an `earlier` run, and with the timings that `head` needs of it.
fn filled_in(base: Run, earlier: &Run, names: &[&str], head: &Run) -> Run {
    let mut about = base.about.clone();
    let pinned = |name: &&str| earlier.about.provenance.get_key_value(&Fact::pinned(name));
    about.provenance.extend(names.iter().filter_map(pinned).map(|(a, b)| (a.clone(), b.clone())));
    let mut timings = base.timings.clone();
    if let (Some(all), Some(more), Some(wanted)) = (&mut timings, &earlier.timings, &head.timings)
        && all.machine == more.machine
    {
        for (name, &timing) in &more.by_name {
            if wanted.by_name.contains_key(name) {
                all.by_name.entry(name.clone()).or_insert(timing);
            }
        }
    }
    let mut filled = Run::sum(vec![base, earlier.clone().narrowed(|name| names.contains(&name))]);
    (filled.about, filled.timings) = (about, timings);
    filled
}
