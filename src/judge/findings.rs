//! Says why benchmarks moved, from each one's own counters. `docs/findings.md` has the rule.

use std::collections::BTreeMap;

use super::benchmarks::{BenchmarkVerdict, OUTWEIGHS};
use super::draft::{Draft, attribute, groups};
use super::finding::Finding;
use super::rules::{Extent, Rules, Subject};
use super::sentence::Place;
use super::signal::{Role, Signal};
use super::workload::Workload;
use crate::compare::{Comparison, Member};
use crate::model::{Effect, HEAD};

const MOST_FINDINGS: usize = 10;
const ALWAYS_LISTED: usize = 3;
/// A later finding with less than this share of the first one's score is taken as its echo.
const ECHO: f64 = 0.02;

#[derive(Debug, Default)]
pub struct Findings {
    /// Regressions first, and otherwise heaviest first.
    pub main: Vec<Finding>,
    /// Echoes of those, and those that the list has no room for.
    pub smaller: Vec<Finding>,
    /// Changes that another workload could explain, heaviest first.
    pub unattributed: Vec<Finding>,
    /// Each moved benchmark's own, heaviest first.
    pub by_benchmark: BTreeMap<String, Vec<Finding>>,
    /// The titles of large losses that are within the spread of the repeats.
    pub disputed: Vec<String>,
}

impl Findings {
    /// Those that are the build's own doing.
    pub fn all(&self) -> impl Iterator<Item = &Finding> {
        self.main.iter().chain(&self.smaller)
    }
}

/// One group of counters in one benchmark.
struct Lead<'a> {
    member: Member<'a>,
    extent: Extent,
    /// Per process, and for the benchmark's size, so that each benchmark counts alike.
    score: f64,
    /// How far the benchmark moved in all, by which reports order benchmarks.
    weight: f64,
    finding: Finding,
}

/// `judged` has each shared benchmark, scaled as it was judged.
pub fn find(
    rules: &dyn Rules,
    subject: Subject,
    judged: &[(Member, &BenchmarkVerdict)],
) -> Findings {
    let mut search = Search { rules, findings: Findings::default() };
    let mut leads: BTreeMap<(bool, String, Effect), Vec<Lead>> = BTreeMap::new();
    let (mut steady, mut steady_size) = (Vec::new(), 0.0);
    for &(member, verdict) in judged {
        let size = verdict.size() * member.processes()[0];
        let Some(extent) = extent_of(verdict, subject) else { continue };
        if extent == Extent::Steady {
            steady.push(member);
            steady_size += size;
            continue;
        }
        for (is_own, finding) in search.in_benchmark(member, verdict, extent) {
            if is_own {
                let own = search.findings.by_benchmark.entry(member.name.to_owned()).or_default();
                own.insert(
                    own.partition_point(|other| other.score >= finding.score),
                    finding.clone(),
                );
            }
            let lead = Lead {
                member,
                extent,
                score: finding.score / size,
                weight: verdict.weight(),
                finding,
            };
            leads
                .entry((is_own, lead.finding.title.clone(), lead.finding.effect))
                .or_default()
                .push(lead);
        }
    }
    let (mut own, mut unattributed) = (Vec::new(), Vec::new());
    for ((is_own, ..), alike) in leads {
        if is_own { &mut own } else { &mut unattributed }.push(search.merge(alike, is_own));
    }

    // A small change in many benchmarks shows only in their sum.
    let weight = steady.len() as f64 / steady_size;
    let is_told = |other: &Finding| {
        own.iter().any(|own| {
            own.title == other.title && [own.effect, Effect::Neutral].contains(&other.effect)
        })
    };
    let widespread = search.in_steady(steady).into_iter().filter(|finding| !is_told(finding));
    let widespread: Vec<Finding> =
        widespread.map(|own| Finding { score: own.score * weight, ..own }).collect();
    own.extend(widespread);

    for findings in [&mut own, &mut unattributed] {
        findings.sort_by(|a, b| b.score.total_cmp(&a.score));
    }
    let smaller = keep_the_story(&mut own);
    Findings { main: own, smaller, unattributed, ..search.findings }
}

/// `None` if nothing can be concluded from the benchmark.
fn extent_of(verdict: &BenchmarkVerdict, subject: Subject) -> Option<Extent> {
    Some(match verdict.workload {
        _ if subject == Subject::Sums || verdict.measures.is_empty() => Extent::Sums,
        Workload::Same if verdict.has_moved() && verdict.runs_other_code => Extent::OtherCode,
        Workload::Same if verdict.has_moved() => Extent::Moved,
        Workload::Same if !verdict.has_wobbled => Extent::Steady,
        Workload::Scaled(_) if verdict.has_moved() => Extent::Rescaled,
        Workload::Differs(_) => Extent::Moved,
        _ => return None,
    })
}

/// A loss in one group of a benchmark that gained is no regression, unless a variant was lost
/// outright or a measure bears it out.
fn is_price_of_a_gain(draft: &Draft, verdict: &BenchmarkVerdict) -> bool {
    let is_lost = |signal: &Signal| {
        signal.role == Role::Variant && signal.values[HEAD] == 0.0 && !signal.is_structural
    };
    let is_central =
        draft.balance.is_some() || draft.leads.iter().any(|signal| signal.claim.is_some());
    let [gains, losses] = [Effect::Better, Effect::Worse].map(|effect| verdict.cost(effect));
    draft.effect == Effect::Worse
        && gains > OUTWEIGHS * losses
        && !(is_central && (losses > 0.0 || draft.leads.iter().any(is_lost)))
}

struct Search<'a> {
    rules: &'a dyn Rules,
    findings: Findings,
}

impl Search<'_> {
    /// The signals that repeats bear out.
    fn signals(&mut self, comparison: &Comparison, extent: Extent) -> Vec<Signal> {
        let (clear, within_spread): (Vec<_>, Vec<_>) = self
            .rules
            .signals(comparison, extent)
            .into_iter()
            .partition(|signal| signal.measure.clears_spread(comparison));
        let is_disputed = |signal: &Signal| {
            signal.effect() == Effect::Worse
                && signal.explains.is_none()
                && signal.floor.is_far_exceeded(signal.values)
        };
        self.findings
            .disputed
            .extend(within_spread.into_iter().filter(is_disputed).map(|signal| signal.group));
        clear
    }

    /// Each finding, and whether it is the build's own doing.
    fn in_benchmark(
        &mut self,
        member: Member,
        verdict: &BenchmarkVerdict,
        extent: Extent,
    ) -> Vec<(bool, Finding)> {
        let comparison = self.rules.join(vec![member]);
        let mut signals = self.signals(&comparison, extent);
        let has_moved =
            |gauge: &str| verdict.moved_measures().any(|measure| measure.gauge.name == gauge);
        signals.retain(|signal| signal.explains.is_none_or(has_moved));

        let mut found = Vec::new();
        for group in groups(signals) {
            let parts = match &verdict.workload {
                Workload::Differs(drift) => attribute(&group, drift.as_ref()),
                _ => [group, Vec::new()],
            };
            for (signals, is_own) in parts.iter().zip([true, false]) {
                let Some(mut draft) = Draft::new(signals) else { continue };
                if !is_own || is_price_of_a_gain(&draft, verdict) {
                    draft.effect = Effect::Neutral;
                }
                found.push((
                    is_own,
                    Finding::new(self.rules, &draft, &comparison, self.place([member.name])),
                ));
            }
        }
        found
    }

    fn in_steady(&mut self, slice: Vec<Member>) -> Vec<Finding> {
        let comparison = self.rules.join(slice);
        let mut signals = self.signals(&comparison, Extent::Steady);
        signals.retain(|signal| signal.explains.is_none());
        let drafts = groups(signals).filter_map(|group| Draft::new(&group));
        drafts
            .map(|draft| {
                Finding::new(self.rules, &draft, &comparison, Place::of(&comparison, &draft))
            })
            .collect()
    }

    /// One finding for the benchmarks that have it alike, with the figures of their sum.
    fn merge(&self, mut alike: Vec<Lead>, is_own: bool) -> Finding {
        alike.sort_by(|a, b| b.score.total_cmp(&a.score));
        let score = alike.iter().map(|lead| lead.score).sum();
        let first = &alike[0].finding;
        let merged = (alike.len() > 1).then(|| {
            let comparison = self.rules.join(alike.iter().map(|lead| lead.member).collect());
            let mut signals = self.rules.signals(&comparison, alike[0].extent);
            signals.retain(|signal| {
                signal.group == first.title && signal.measure.clears_spread(&comparison)
            });
            let draft = Draft::new(&groups(signals).next()?)?;
            // Those in which this finding is a small part still come last.
            let mut leads: Vec<&Lead> = alike.iter().collect();
            let large = leads.partition_point(|lead| lead.score >= alike[0].score / 2.0);
            leads[..large].sort_by(|a, b| b.weight.total_cmp(&a.weight));
            let place = self.place(leads.iter().map(|lead| lead.member.name));
            (!is_own || [draft.effect, Effect::Neutral].contains(&first.effect)).then(|| {
                Finding::new(
                    self.rules,
                    &Draft { effect: first.effect, ..draft },
                    &comparison,
                    place,
                )
            })
        });
        // Where the sum tells another story, that of the most affected benchmark stands.
        Finding { score, ..merged.flatten().unwrap_or_else(|| first.clone()) }
    }

    fn place<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Place {
        let names = names.into_iter().filter(|_| self.rules.pair().matches().len() > 1);
        Place { benchmarks: names.map(str::to_owned).collect(), share: None }
    }
}

/// A large change moves many counters a little. Takes those echoes out, and returns them.
fn keep_the_story(findings: &mut Vec<Finding>) -> Vec<Finding> {
    let top_score = findings.first().map_or(0.0, |first| first.score);
    let mut rank = 0;
    let is_echo = |own: &mut Finding| {
        rank += 1;
        // Beside the benchmarks that moved, a faint change that is neither better nor worse adds nothing.
        let has_a_place =
            rank <= ALWAYS_LISTED && (own.effect != Effect::Neutral || own.benchmarks.is_empty());
        own.score < top_score * ECHO && own.effect != Effect::Worse && !own.is_total && !has_a_place
    };
    let echoes: Vec<Finding> = findings.extract_if(.., is_echo).collect();
    // The list never loses its only regression.
    let first_worse = findings.iter().position(|finding| finding.effect == Effect::Worse);
    if let Some(at) = first_worse.filter(|&at| at >= MOST_FINDINGS) {
        findings[MOST_FINDINGS - 1..=at].rotate_right(1);
    }
    let smaller = findings.drain(MOST_FINDINGS.min(findings.len())..).chain(echoes).collect();
    findings.sort_by_key(|finding| finding.effect != Effect::Worse);
    smaller
}
