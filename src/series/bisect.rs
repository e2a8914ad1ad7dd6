//! Finds the commit that caused what moved between the two ends of a range of commits.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::lead::Lead;
use crate::document::counted;
use crate::judge::Verdict;
use crate::model::{Run, distinct};

/// A commit that made this share of the change is named, even if its step alone stays within the noise.
const NEARLY_ALL: f64 = 0.8;
/// A step with a larger share of the change than this names no commit.
const MORE_THAN_ALL: f64 = 1.25;

/// The builds and comparisons that a bisection needs. A commit is given by its index in the range.
pub trait Trials {
    /// Judges the later commit against the earlier one, on `benchmarks`, or on all if that is empty.
    fn compare(&self, commits: [usize; 2], benchmarks: &[String]) -> Result<Trial>;
    /// Is called with the reason why a commit cannot be tried. Returning an error ends the search.
    fn step_over(&self, commit: usize, why: &anyhow::Error) -> Result<()>;
    fn report(&self, progress: &str);
}

pub struct Trial {
    pub runs: Vec<Run>,
    pub verdict: Verdict,
}

pub struct Bisection {
    /// The figure that was followed, with its values at the two ends.
    pub lead: Lead,
    /// The benchmarks that moved between the ends, the worst first.
    pub moved: Vec<String>,
    /// The closest two commits that could be tried, with the largest step between them.
    pub span: [usize; 2],
    /// That step's share of the lead's whole change.
    pub share: f64,
    /// Whether the step clears the noise by itself, or is nearly all of the change.
    pub stands_out: bool,
    /// The stretches before and after `span` in which some of `moved` moved too.
    pub elsewhere: Vec<([usize; 2], Vec<String>)>,
    pub skipped: BTreeSet<usize>,
    /// How many commits were built, or found in the cache.
    pub builds: usize,
}

impl Bisection {
    /// The commit that made the change, or the largest part of it.
    pub fn commit(&self) -> Option<usize> {
        let [before, after] = self.span;
        (after == before + 1 && self.stands_out && !self.is_undone_elsewhere()).then_some(after)
    }

    /// Whether the step is so large that other commits undo it, perhaps wholly.
    pub fn is_undone_elsewhere(&self) -> bool {
        self.share > MORE_THAN_ALL
    }
}

/// Searches the commits from 0 to `last`. Also returns the runs of the two commits that the search ends at.
pub fn bisect(trials: &dyn Trials, last: usize) -> Result<(Bisection, Vec<Run>)> {
    let ends = trials.compare([0, last], &[])?;
    let Some(lead) = Lead::of(&ends.runs, &ends.verdict) else {
        let doubts = ends.verdict.doubts.iter().map(|doubt| format!(" {}", doubt.text));
        bail!(
            "nothing is known to have moved between the ends, so there is no commit to find.{}",
            doubts.collect::<String>()
        );
    };
    trials.report(&format!("following {}", lead.change()));

    // Each commit's level is how much of the lead's change has happened by then.
    let (mut span, mut levels) = ([0, last], [0.0, 1.0]);
    let (mut skipped, mut builds) = (BTreeSet::new(), 2);
    while let Some(middle) = next_to_try(span, &skipped) {
        trials.report(&format!("{} left", counted(span[1] - span[0], "commit")));
        builds += 1;
        match trials
            .compare([0, middle], &lead.benchmarks)
            .and_then(|trial| lead.level(&trial.runs, &trial.verdict))
        {
            Ok(level) => {
                let end = usize::from(level - levels[0] >= levels[1] - level);
                (span[end], levels[end]) = (middle, level);
            }
            Err(error) => {
                trials.step_over(middle, &error)?;
                skipped.insert(middle);
            }
        }
    }

    let moved = names_of_moved(&ends.verdict);
    let names = distinct(moved.iter().chain(&lead.benchmarks).cloned());
    let mut elsewhere = Vec::new();
    for stretch in [[0, span[0]], [span[1], last]].into_iter().filter(|[from, to]| from < to) {
        let verdict = trials.compare(stretch, &names)?.verdict;
        let mut found = names_of_moved(&verdict);
        // A benchmark that cannot be judged over a stretch may have moved in it.
        found.extend(
            verdict.names(|benchmark| benchmark.effect.is_none()).into_iter().map(String::from),
        );
        if found.is_empty() && lead.has_moved(&verdict) {
            found.clone_from(&lead.benchmarks);
        }
        elsewhere.extend((!found.is_empty()).then_some((stretch, found)));
    }
    let step = if span == [0, last] { ends } else { trials.compare(span, &[])? };
    let share = levels[1] - levels[0];
    let is_nearly_all =
        lead.level(&step.runs, &step.verdict).is_ok_and(|level| level >= NEARLY_ALL);
    let stands_out = lead.has_moved(&step.verdict) || is_nearly_all;
    Ok((Bisection { lead, moved, span, share, stands_out, elsewhere, skipped, builds }, step.runs))
}

fn names_of_moved(verdict: &Verdict) -> Vec<String> {
    verdict.moved().iter().map(|benchmark| benchmark.name.clone()).collect()
}

/// The middle of the longest stretch of untried commits. That keeps away from skipped commits, whose
/// neighbours tend not to build either.
fn next_to_try([first, last]: [usize; 2], skipped: &BTreeSet<usize>) -> Option<usize> {
    let tried: Vec<usize> =
        [first].into_iter().chain(skipped.range(first..last).copied()).chain([last]).collect();
    let widest = tried.windows(2).max_by_key(|gap| gap[1] - gap[0])?;
    (widest[1] - widest[0] > 1).then(|| widest[0].midpoint(widest[1]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_commit_is_tried_before_a_range_is_given_up() {
        let mut skipped = BTreeSet::from([1, 20]);
        let mut order = Vec::new();
        while let Some(next) = next_to_try([2, 10], &skipped) {
            skipped.insert(next);
            order.push(next);
        }
        assert_eq!(order, [6, 8, 4, 9, 7, 5, 3]);
    }
}
