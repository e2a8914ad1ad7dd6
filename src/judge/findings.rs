//! Says why benchmarks moved, from each one's own counters. `docs/findings.md` has the rule.

use super::benchmarks::{BenchmarkVerdict, OUTWEIGHS};
use super::draft::{Draft, attribute, groups};
use super::finding::Finding;
use super::rules::{Extent, FormatRules, Subject};
use super::sentence::Place;
use super::signal::{Role, Signal};
use super::workload::Workload;
use crate::compare::{Comparison, Member};
use crate::model::{Arrange, Effect, HEAD, Map, Text, grouped};

const MOST_FINDINGS: usize = 10;
const ALWAYS_LISTED: usize = 3;
/// A finding with less than this share of the top score is an echo: a side effect of the larger change.
const ECHO: f64 = 0.02;

#[derive(Debug, Default)]
pub struct Findings {
    /// Regressions first, and otherwise heaviest first.
    pub main: Vec<Finding>,
    /// Echoes of the main findings, and findings that the main list has no room for.
    pub smaller: Vec<Finding>,
    /// Changes that another workload could explain, heaviest first.
    pub unattributed: Vec<Finding>,
    /// The findings of each benchmark that moved, heaviest first.
    pub by_benchmark: Map<String, Vec<Finding>>,
    /// The titles of large losses that are within the spread of the repeats.
    pub disputed: Vec<String>,
}

impl Findings {
    /// The findings that are attributed to the build, which leaves out `unattributed`.
    pub fn all(&self) -> impl Iterator<Item = &Finding> {
        self.main.iter().chain(&self.smaller)
    }
}

/// One finding in one benchmark, before it is merged with the same finding in others.
struct Occurrence<'a> {
    member: Member<'a>,
    extent: Extent,
    /// The finding's score over the benchmark's total work, so that each benchmark counts alike.
    score: f64,
    /// How far the benchmark moved as a whole. Reports order benchmarks by this.
    weight: f64,
    finding: Finding,
}

/// `judged` has each shared benchmark, scaled as it was judged.
pub fn find(
    rules: &dyn FormatRules,
    subject: Subject,
    judged: &[(Member, &BenchmarkVerdict)],
) -> Findings {
    let mut search = Search { rules, findings: Findings::default() };
    let mut occurrences = Vec::new();
    // The benchmarks that are searched in sums, with their sizes. Those that cannot be scaled are
    // kept apart, since their changes would drown the others'.
    let mut sums = Vec::new();
    for &(member, verdict) in judged {
        let size = verdict.size() * member.processes()[0];
        let Some(extent) = extent_of(verdict, subject) else { continue };
        if let Extent::Steady | Extent::Unsteady = extent {
            sums.push(((extent, verdict.effect.is_none()), (member, size)));
            continue;
        }
        for (is_attributed, finding) in search.in_benchmark(member, verdict, extent) {
            if is_attributed {
                let listed =
                    search.findings.by_benchmark.entry(member.name.to_owned()).or_default();
                listed.insert(
                    listed.partition_point(|other| other.score >= finding.score),
                    finding.clone(),
                );
            }
            let occurrence = Occurrence {
                member,
                extent,
                score: finding.score / size,
                weight: verdict.weight(),
                finding,
            };
            let Finding { title, effect, .. } = &occurrence.finding;
            occurrences.push(((is_attributed, title.clone(), *effect), occurrence));
        }
    }
    let (mut attributed, mut unattributed) = (Vec::new(), Vec::new());
    for ((is_attributed, ..), alike) in grouped(occurrences) {
        if is_attributed { &mut attributed } else { &mut unattributed }
            .push(search.merge(alike, is_attributed));
    }

    // A small change in many benchmarks shows only in their sum.
    let mut widespread = Vec::new();
    for ((extent, _), alike) in grouped(sums) {
        let (members, sizes): (Vec<Member>, Vec<f64>) = alike.into_iter().unzip();
        let weight = members.len() as f64 / sizes.iter().sum::<f64>();
        let findings = search.in_sum(members, extent).into_iter();
        widespread
            .extend(findings.map(|finding| Finding { score: finding.score * weight, ..finding }));
    }
    let is_told = |other: &Finding| {
        attributed.iter().any(|told| {
            told.title == other.title && [told.effect, Effect::Neutral].contains(&other.effect)
        })
    };
    let (also_elsewhere, widespread): (Vec<_>, Vec<_>) = widespread.into_iter().partition(is_told);
    attributed.extend(widespread);

    for findings in [&mut attributed, &mut unattributed] {
        findings.arrange_by(|a, b| b.score.total_cmp(&a.score));
    }
    let mut smaller = split_off_smaller(&mut attributed);
    smaller.extend(also_elsewhere.into_iter().filter(|finding| finding.effect == Effect::Worse));
    Findings { main: attributed, smaller, unattributed, ..search.findings }
}

/// `None` if nothing can be concluded from the benchmark.
fn extent_of(verdict: &BenchmarkVerdict, subject: Subject) -> Option<Extent> {
    Some(match verdict.workload {
        _ if subject == Subject::Sums || verdict.measures.is_empty() => Extent::Sums,
        Workload::Same if verdict.has_moved() && verdict.runs_other_code => {
            Extent::OtherCode { is_new: verdict.has_new_code }
        }
        Workload::Same if verdict.has_moved() => Extent::Moved,
        Workload::Same if !verdict.has_wobbled => Extent::Steady,
        Workload::Scaled(_) if verdict.has_moved() => Extent::Rescaled,
        Workload::Same | Workload::Scaled(_) | Workload::Uneven { .. } => Extent::Unsteady,
        Workload::Differs(_) => Extent::Moved,
        _ => return None,
    })
}

/// Whether a loss in one group is only the price of the benchmark's larger gain. A loss in the group's
/// balance, or one with a claim, still counts if a measure is worse too or a variant stopped running.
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
    rules: &'a dyn FormatRules,
    findings: Findings,
}

impl Search<'_> {
    /// The signals that exceed the spread of the repeats. Large losses that do not are recorded as disputed.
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

    /// The findings of one benchmark, each with whether it is attributed to the build.
    fn in_benchmark(
        &mut self,
        member: Member,
        verdict: &BenchmarkVerdict,
        extent: Extent,
    ) -> Vec<(bool, Finding)> {
        let comparison = self.rules.join_for_findings(vec![member]);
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
            for (signals, is_attributed) in parts.iter().zip([true, false]) {
                let Some(mut draft) = Draft::new(signals) else { continue };
                if !is_attributed || is_price_of_a_gain(&draft, verdict) {
                    draft.effect = Effect::Neutral;
                }
                found.push((
                    is_attributed,
                    Finding::new(self.rules, &draft, &comparison, self.place([member.name])),
                ));
            }
        }
        found
    }

    fn in_sum(&mut self, slice: Vec<Member>, extent: Extent) -> Vec<Finding> {
        let comparison = self.rules.join_for_findings(slice);
        let mut signals = self.signals(&comparison, extent);
        signals.retain(|signal| signal.explains.is_none());
        let drafts = groups(signals).filter_map(|group| Draft::new(&group));
        drafts
            .map(|draft| {
                Finding::new(self.rules, &draft, &comparison, Place::of(&comparison, &draft))
            })
            .collect()
    }

    /// Merges the same finding in several benchmarks into one, with the figures of their sum.
    fn merge(&self, mut alike: Vec<Occurrence>, is_attributed: bool) -> Finding {
        alike.arrange_by(|a, b| b.score.total_cmp(&a.score));
        let score = alike.iter().map(|occurrence| occurrence.score).sum();
        let first = &alike[0].finding;
        let merged = (alike.len() > 1).then(|| {
            let comparison = self
                .rules
                .join_for_findings(alike.iter().map(|occurrence| occurrence.member).collect());
            let mut signals = self.rules.signals(&comparison, alike[0].extent);
            signals.retain(|signal| {
                signal.group == first.title && signal.measure.clears_spread(&comparison)
            });
            let draft = Draft::new(&groups(signals).next()?)?;
            // Benchmarks with at least half the top score go in the order that reports use. The rest stay last.
            let mut ordered: Vec<&Occurrence> = alike.iter().collect();
            let large =
                ordered.partition_point(|occurrence| occurrence.score >= alike[0].score / 2.0);
            ordered[..large].arrange_by(|a, b| b.weight.total_cmp(&a.weight));
            let subjects = |occurrence: &&Occurrence| -> Vec<Text> {
                occurrence.finding.changes.iter().map(|change| change.subject.clone()).collect()
            };
            // Only the first few are named, so those must have the variant that the sentence credits.
            let variants = draft.leads.iter().filter(|signal| signal.role == Role::Variant);
            if let Some(riser) = variants.max_by(|a, b| a.change().total_cmp(&b.change())) {
                ordered.arrange_by_key(|occurrence| !subjects(occurrence).contains(&riser.subject));
            }
            let place = Place {
                subjects: ordered.iter().map(subjects).collect(),
                ..self.place(ordered.iter().map(|occurrence| occurrence.member.name))
            };
            (!is_attributed || [draft.effect, Effect::Neutral].contains(&first.effect)).then(|| {
                Finding::new(
                    self.rules,
                    &Draft { effect: first.effect, ..draft },
                    &comparison,
                    place,
                )
            })
        });
        // If the sum shows no such finding, or another effect, the most affected benchmark's finding is used.
        Finding { score, ..merged.flatten().unwrap_or_else(|| first.clone()) }
    }

    fn place<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Place {
        let names = names.into_iter().filter(|_| self.rules.pair().matches().len() > 1);
        Place { benchmarks: names.map(str::to_owned).collect(), ..Place::default() }
    }
}

/// Leaves the main findings in `findings`, regressions first, and returns those past the limit and the
/// echoes. Echoes arise because a large change moves many other counters a little.
fn split_off_smaller(findings: &mut Vec<Finding>) -> Vec<Finding> {
    let top_score = findings.first().map_or(0.0, |first| first.score);
    let mut rank = 0;
    let is_echo = |finding: &mut Finding| {
        rank += 1;
        // The top ranks are kept however faint, except for a neutral finding that names benchmarks: it
        // adds nothing to their larger findings.
        let has_a_place = rank <= ALWAYS_LISTED
            && (finding.effect != Effect::Neutral || finding.benchmarks.is_empty());
        finding.score < top_score * ECHO
            && finding.effect != Effect::Worse
            && !finding.is_total
            && !has_a_place
    };
    let echoes: Vec<Finding> = findings.extract_if(.., is_echo).collect();
    if findings.len() > MOST_FINDINGS {
        findings.arrange_by_key(|finding| finding.effect == Effect::Neutral);
    }
    // The heaviest regression always makes the list, even if it ranks below the limit.
    let first_worse = findings.iter().position(|finding| finding.effect == Effect::Worse);
    if let Some(at) = first_worse.filter(|&at| at >= MOST_FINDINGS) {
        findings[MOST_FINDINGS - 1..=at].rotate_right(1);
    }
    let smaller = findings.drain(MOST_FINDINGS.min(findings.len())..).chain(echoes).collect();
    findings.arrange_by_key(|finding| finding.effect != Effect::Worse);
    smaller
}
