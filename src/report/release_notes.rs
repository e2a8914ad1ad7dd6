//! Release notes: the few changes that matter most, in plain words for readers outside the field.

use std::cmp::Reverse;

use super::facts::Report;
use super::layout::{Story, Total};
use super::{summary, times};
use crate::compare::Member;
use crate::document::{
    Block, Cell, Column, Figure, Item, Mark, Precision, Table, change_text, counted, pace_text,
};
use crate::judge::{Finding, Time, by_change, median, slice};
use crate::model::{Arrange, BASE, Effect, HEAD, Set, Text, distinct, text};

const MOST_STORIES: usize = 6;
const MOST_NAMED: usize = 4;
const LEAST_FOR_A_MEDIAN: usize = 5;
/// A share that moves by less than this is called about the same.
const NOTABLE_POINTS: f64 = 0.005;

pub(super) fn release_notes(report: &Report) -> Vec<Block> {
    let comparison = &report.comparison;
    let [base, head] = [BASE, HEAD].map(|side| Text::code(&comparison.run(side).about.label));
    // A benchmark that may have done other work must not count in a claim about the release.
    let judged = slice(comparison.pair, &report.verdict, |workload| workload.loops().is_some());
    let is_narrowed = judged.len() < comparison.slice().len()
        && !report.verdict.is_mostly_unjudged()
        && !judged.is_empty();
    let mut totals =
        if is_narrowed { report.study.totals(&report.study.join(judged)) } else { report.totals() };
    totals.retain(|total| !total.plain_label.is_empty() && total.is_counted());

    let mut blocks = Vec::new();
    if comparison.is_pair() {
        blocks.push(Block::Heading(1, text!("What changed from ", base, " to ", head)));
        let stories = stories(report);
        if stories.is_empty() {
            blocks.push(Block::Paragraph(totals_sentence(report, &totals)));
        } else {
            blocks.push(Block::Paragraph(text!(setting(report), "these changes matter most:")));
            blocks.push(Block::List(stories));
        }
    } else {
        blocks.push(Block::Heading(1, text!("The work done by ", head)));
    }
    blocks.extend(
        report.verdict.timings.iter().map(|timings| Block::Paragraph(times::mean(timings).into())),
    );
    blocks.extend(plain_table(report, &totals));
    blocks.push(Block::Paragraph(Text::marked(report.study.words().disclaimer)));
    blocks.extend(report.study.release_details(comparison, &report.verdict));
    let failures = report.verdict.benchmarks.iter().filter_map(|benchmark| benchmark.failure());
    let failures: Vec<Item> = distinct(failures)
        .into_iter()
        .map(|text| Item { mark: Mark::Warning, text: text.clone() })
        .collect();
    blocks.extend((!failures.is_empty()).then_some(Block::List(failures)));
    blocks.extend(summary::gates(&report.gates, &[]));
    blocks
}

/// The heaviest findings that can be told plainly. Regressions come last, and the worst is always told.
fn stories(report: &Report) -> Vec<Item> {
    let findings = report.verdict.findings.all().filter(|_| !report.verdict.is_mostly_unjudged());
    let judged =
        findings.filter(|finding| matches!(finding.effect, Effect::Better | Effect::Worse));
    // A finding comes a second time if it also shows in the sum of the unchanged benchmarks.
    let mut seen = Set::default();
    let judged = judged.filter(|finding| seen.insert((&finding.title, finding.effect)));
    let mut told: Vec<(&Finding, Story)> =
        judged.filter_map(|finding| Some((finding, report.study.retell(finding)?))).collect();
    told.arrange_by_key(|(finding, story)| Reverse(importance(report, finding, story).to_bits()));
    let worst = told.iter().position(|(finding, _)| finding.effect == Effect::Worse);
    if let Some(at) = worst.filter(|&at| at >= MOST_STORIES) {
        told.swap(MOST_STORIES - 1, at);
    }
    told.truncate(MOST_STORIES);
    told.arrange_by_key(|(finding, _)| finding.effect == Effect::Worse);
    let item = |(finding, story): (&Finding, Story)| {
        let label = if finding.effect == Effect::Worse { "Regression: " } else { "" };
        let headline = match story.headline.split_at_checked(1) {
            Some((first, rest)) if !label.is_empty() => {
                format!("{label}{}{rest}", first.to_lowercase())
            }
            _ => story.headline,
        };
        let mut names = finding.benchmarks.clone();
        names.arrange_by_key(|name| {
            let own = report.verdict.findings.by_benchmark.get(name).into_iter().flatten();
            !own.flat_map(|own| &own.changes)
                .any(|change| story.credited.as_ref() == Some(&change.subject))
        });
        let programs = (!names.is_empty()).then(|| {
            text!(
                if names.len() == 1 { " in " } else { " across " },
                Text::names(&names, MOST_NAMED)
            )
        });
        let size = text!(story.size, programs.unwrap_or_default(), ".").capitalized();
        Item {
            mark: Mark::Plain,
            text: text!(Text::strong(headline + "."), " ", size, pace(report, finding)),
        }
    };
    told.into_iter().map(item).collect()
}

/// What a finding saves or costs, summed over its benchmarks relative to their sizes, so that all count alike.
fn importance(report: &Report, finding: &Finding, story: &Story) -> f64 {
    let in_benchmark = |member: &Member| {
        let all = report.verdict.findings.by_benchmark.get(member.name)?;
        let local = all
            .iter()
            .find(|other| (&other.title, other.effect) == (&finding.title, finding.effect))?;
        let size = report.verdict.benchmark(member.name)?.size() * member.processes()[BASE];
        Some(report.study.retell(local)?.cost / size)
    };
    let slice = report.comparison.slice();
    let work = || {
        slice
            .iter()
            .filter_map(|member| {
                Some(report.verdict.benchmark(member.name)?.size() * member.processes()[BASE])
            })
            .sum::<f64>()
    };
    slice
        .iter()
        .filter_map(in_benchmark)
        .reduce(|a, b| a + b)
        .unwrap_or_else(|| story.cost / work() * slice.len() as f64)
}

/// How the time of a finding's benchmarks changed, if they were timed.
fn pace(report: &Report, finding: &Finding) -> Text {
    let timings = report.verdict.timings.iter();
    let times = timings.flat_map(|all| finding.benchmarks.iter().flat_map(|name| all.of(name)));
    let times = by_change(times);
    let named = |time: &&Time| text!(Text::code(&time.name), " runs ", pace_text(time.ratio()));
    match Text::list(times.iter().filter(|time| time.is_significant).take(2).map(named)) {
        _ if times.is_empty() => Text::default(),
        moved if moved.is_empty() && times[0].is_like_the_rest => {
            " The timings cannot tell, since all of them moved alike.".into()
        }
        moved if moved.is_empty() && times.iter().any(|time| time.unclear.is_some()) => {
            " The timings cannot tell, since the others moved too.".into()
        }
        moved if moved.is_empty() => " The timings do not show it.".into(),
        moved => text!(" ", moved, "."),
    }
}

fn plain_table(report: &Report, totals: &[Total]) -> Option<Block> {
    let mut columns = vec![Column::left("In all")];
    columns
        .extend(report.comparison.runs().iter().map(|run| Column::right(run.about.label.clone())));
    columns.extend(report.comparison.is_pair().then(|| Column::right("Change")));
    let has_medians = totals.iter().any(|total| median_ratio(report, total).is_some());
    columns.extend(has_medians.then(|| Column::right("In the median program")));
    let row = |total: &Total| {
        let value = |figure: &Option<Figure>| {
            figure.map_or(Cell::Missing, |figure| Cell::Text(figure.in_words().into()))
        };
        let change = match total.values {
            [Some(base @ Figure::Fraction(_)), Some(head)] => {
                Cell::Delta(head.minus(base), Precision::Rounded)
            }
            [Some(base), Some(head)] => {
                Cell::Text(change_text([base.as_f64(), head.as_f64()]).into())
            }
            _ => Cell::Missing,
        };
        let values = total.values.iter().take(report.comparison.runs().len()).map(value);
        let change = report.comparison.is_pair().then_some(change);
        let median = has_medians.then(|| {
            let change = median_ratio(report, total).map(|ratio| change_text([1.0, ratio]));
            Cell::Text(change.unwrap_or_default().into())
        });
        let label = Cell::Text(total.plain_label.into());
        [label].into_iter().chain(values).chain(change).chain(median).collect()
    };
    let rows: Vec<_> = totals.iter().map(row).collect();
    (!rows.is_empty()).then(|| Block::Table(Table { columns, rows, ..Table::default() }))
}

/// The median of a total's ratio over the judged benchmarks. One long benchmark can dominate a sum, but
/// not a median.
fn median_ratio(report: &Report, total: &Total) -> Option<f64> {
    let judged = report.verdict.benchmarks.iter().filter(|benchmark| benchmark.effect.is_some());
    let measures = judged.flat_map(|benchmark| &benchmark.measures);
    let ratios: Vec<f64> = measures
        .filter(|measure| Some(measure.gauge) == total.gauge && measure.values[BASE] > 0.0)
        .map(|measure| measure.values[HEAD] / measure.values[BASE])
        .collect();
    (ratios.len() >= LEAST_FOR_A_MEDIAN).then(|| median(ratios))
}

fn setting(report: &Report) -> String {
    let judged = report.verdict.names(|benchmark| benchmark.workload.loops().is_some()).len();
    match report.comparison.benchmarks(HEAD).len() {
        _ if judged == 0 => "On work that may differ between the versions, ".to_owned(),
        _ if judged < report.verdict.benchmarks.len() => format!(
            "On the {} in which both versions did the same work, ",
            counted(judged, "benchmark")
        ),
        0 | 1 => "On the workload measured, ".to_owned(),
        benchmarks => format!("On the same {benchmarks} benchmarks, "),
    }
}

/// The totals in a sentence, where there is no finding to tell.
fn totals_sentence(report: &Report, totals: &[Total]) -> Text {
    if report.verdict.is_mostly_unjudged()
        || report.verdict.benchmarks.iter().all(|benchmark| benchmark.workload.loops().is_none())
    {
        return "The two versions did not run the same work, so the differences in this table may come from the benchmarks and not from the release.".into();
    }
    let setting = setting(report);
    let notable = report.study.words().notable_change;
    let (mut moved, mut steady) = (Vec::new(), Vec::new());
    for total in totals {
        let [Some(base), Some(head)] = total.values else { continue };
        let name = total.plain_label[..1].to_lowercase() + &total.plain_label[1..];
        let change = head.minus(base).as_f64();
        let verb = if change > 0.0 { "rose" } else { "fell" };
        match base {
            Figure::Fraction(_) if change.abs() < NOTABLE_POINTS => steady.push(text!(name)),
            Figure::Fraction(_) => moved.push(text!(format!(
                "{name} {verb} from {} to {}",
                base.rounded(),
                head.rounded()
            ))),
            _ if change.abs() <= notable * base.as_f64() => steady.push(text!(name)),
            _ if base.as_f64() == 0.0 => {
                moved.push(text!(format!("{name} {verb} from none to {}", head.rounded())))
            }
            _ => moved.push(text!(format!(
                "{name} {verb} by {:.0}%",
                change.abs() / base.as_f64() * 100.0
            ))),
        }
    }
    match (moved.is_empty(), steady.is_empty()) {
        (true, _) => text!(setting, "no overall figure changed notably."),
        (false, true) => text!(setting, Text::list(moved), "."),
        (false, false) => text!(
            setting,
            Text::list(moved),
            ". ",
            Text::list(steady).capitalized(),
            " stayed about the same."
        ),
    }
}
