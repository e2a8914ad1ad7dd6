//! The steps that move no measure, and that only findings show.

use anyhow::Result;
use rayon::prelude::*;

use super::links::Link;
use super::review::Review;
use super::steps::{Move, Step};
use crate::judge::{Finding, Verdict};
use crate::model::{Arrange, Effect, HEAD, Map};

/// Adds to the steps that measures show. The result is oldest first.
pub fn add_faint_steps(review: &Review, mut steps: Vec<Step>) -> Result<Vec<Step>> {
    let search = |link| Search { review, link, verdicts: Map::default() }.moves(&steps);
    let links: Vec<&Link> = searched(review).collect();
    let found: Vec<_> = links.par_iter().copied().map(search).collect::<Result<_>>()?;
    for (link, moves) in links.into_iter().zip(found) {
        for (effect, moved) in moves {
            let fits = |step: &&mut Step| {
                (step.runs, step.effect, step.is_minor) == (link.runs, effect, false)
            };
            match steps.iter_mut().find(fits) {
                Some(step) => step.moves.push(moved),
                None => steps.push(Step {
                    runs: link.runs,
                    effect,
                    is_minor: false,
                    is_unconfirmed: link.runs[HEAD] == review.newest() && !link.crosses_versions,
                    moves: vec![moved],
                    findings: Vec::new(),
                }),
            }
        }
    }
    steps.arrange_by_key(|step| step.runs[HEAD]);
    Ok(steps)
}

/// The newest run is always searched, since history may lower its floors and a gate depends on it.
fn searched<'a>(review: &Review<'a>) -> impl DoubleEndedIterator<Item = &'a Link> + use<'a> {
    let newest = review.newest();
    review.links.iter().filter(move |link| link.has_findings || link.runs[HEAD] == newest)
}

struct Search<'a> {
    review: &'a Review<'a>,
    link: &'a Link,
    /// The verdicts on the link's benchmarks, by pair of runs.
    verdicts: Map<[usize; 2], Verdict>,
}

impl Search<'_> {
    /// A move for each benchmark in which a lasting finding is less welcome than its step, if it has one.
    fn moves(mut self, steps: &[Step]) -> Result<Vec<(Effect, Move)>> {
        let verdict = self.review.decide(self.link.runs, &self.link.benchmarks())?;
        let major = || steps.iter().filter(|step| step.runs == self.link.runs && !step.is_minor);
        let mut told: Map<&str, Effect> = Map::default();
        major().for_each(|step| {
            told.extend(step.benchmarks().into_iter().map(|name| (name, step.effect)))
        });
        let is_unmoved = |name: &str| {
            verdict
                .benchmark(name)
                .is_none_or(|benchmark| benchmark.moved_measures().next().is_none())
        };

        let mut findings: Vec<&Finding> = verdict.findings.all().collect();
        findings.retain(|finding| finding.effect != Effect::Neutral);
        // Any other finding beside a step is mostly its echo.
        findings.retain(|finding| {
            (finding.effect == Effect::Worse && !finding.benchmarks.is_empty())
                || major().all(|step| finding.effect < step.effect)
        });
        findings.arrange_by_key(|finding| finding.effect);
        let mut moves = Vec::new();
        for finding in findings {
            let mut names = match finding.benchmarks.as_slice() {
                [] => verdict.names(|benchmark| benchmark.effect.is_some()),
                names => names.iter().map(String::as_str).collect(),
            };
            names.retain(|name| match told.get(name) {
                // A loss fails a gate even in a benchmark whose step is a gain on the whole.
                Some(&effect) => finding.effect == Effect::Worse && effect != Effect::Worse,
                // A measure that moved and made no step has spiked.
                None => is_unmoved(name),
            });
            if names.is_empty() || self.is_spike(finding)? {
                continue;
            }
            let undone_by = self.undone_by(finding)?;
            for name in names {
                told.insert(name, finding.effect);
                moves.push((
                    finding.effect,
                    Move { benchmark: name.to_owned(), undone_by, ..Move::default() },
                ));
            }
        }
        Ok(moves)
    }

    /// A spike, or the return from one, is gone if the base is one run earlier or the head one later.
    fn is_spike(&mut self, finding: &Finding) -> Result<bool> {
        let ([base, head], runs) = (self.link.runs, self.review.runs);
        let has_its_benchmarks = |&at: &usize| {
            finding.benchmarks.iter().all(|name| runs[at].names().contains(&name.as_str()))
        };
        // A change that came with one release is not a spike, even if the next release undoes it.
        let is_release = |pair: [usize; 2]| {
            let [a, b] = pair.map(|at| &runs[at].about.versions);
            a != b && runs[base].about.versions != runs[head].about.versions
        };
        let later = (head + 1..runs.len()).find(has_its_benchmarks);
        if let Some(later) = later.filter(|&later| !is_release([head, later]))
            && self.shows([base, later], finding)? == Some(false)
        {
            return Ok(true);
        }
        // The base is a spike if the run before it is like the head, unless that run is itself a spike.
        let mut is_return = false;
        for earlier in (0..base).rev().filter(has_its_benchmarks) {
            if is_release([earlier, base])
                || self.shows([earlier, head], finding)? != Some(is_return)
            {
                break;
            }
            is_return = !is_return;
        }
        Ok(is_return)
    }

    /// The run from which the finding is gone for good.
    fn undone_by(&mut self, finding: &Finding) -> Result<Option<usize>> {
        let ([base, head], mut undone_by) = (self.link.runs, None);
        for later in searched(self.review)
            .rev()
            .map(|link| link.runs[HEAD])
            .take_while(|&later| later > head)
        {
            match self.shows([base, later], finding)? {
                Some(true) => break,
                Some(false) => undone_by = Some(later),
                None => {}
            }
        }
        Ok(undone_by)
    }

    /// Whether two runs have the finding. `None` if they lack it and could not have shown it.
    fn shows(&mut self, runs: [usize; 2], finding: &Finding) -> Result<Option<bool>> {
        if !self.verdicts.contains_key(&runs) {
            self.verdicts.insert(runs, self.review.decide(runs, &self.link.benchmarks())?);
        }
        let verdict = &self.verdicts[&runs];
        let shows = verdict
            .findings
            .all()
            .any(|other| (&other.title, other.effect) == (&finding.title, finding.effect));
        let is_judged = |name: &String| {
            verdict.benchmark(name).is_some_and(|benchmark| benchmark.effect.is_some())
        };
        let can_tell = !verdict.is_mostly_unjudged() && finding.benchmarks.iter().all(is_judged);
        Ok((shows || can_tell).then_some(shows))
    }
}
