//! Release notes: a few plain sentences and one small table, for readers outside the field.

use super::facts::Report;
use super::layout::Total;
use super::summary;
use crate::document::{Block, Figure};
use crate::model::{BASE, HEAD, Text, text};

/// A share that moves by less than this is called about the same.
const NOTABLE_POINTS: f64 = 0.005;

pub(super) fn release_notes(report: &Report) -> Vec<Block> {
    let comparison = &report.comparison;
    let [base, head] = [BASE, HEAD].map(|side| Text::code(&comparison.run(side).about.label));
    let mut totals = report.totals();
    totals.retain(|total| !total.plain_label.is_empty());

    let mut blocks = Vec::new();
    if comparison.is_pair() {
        blocks.push(Block::Heading(1, text!("What changed from ", base, " to ", head)));
        blocks.push(Block::Paragraph(story(report, &totals)));
    } else {
        blocks.push(Block::Heading(1, text!("The work done by ", head)));
    }
    blocks.extend(super::benchmarks::moved(report));
    blocks.extend(super::times::summary(report));
    blocks.extend(summary::totals_table(
        report,
        totals.iter().map(|total| (total.plain_label, total)),
    ));
    blocks.push(Block::Paragraph(legend(report, &totals).into()));
    blocks.extend(report.study.release_details(comparison, &report.verdict));
    blocks.push(Block::Paragraph(Text::marked(report.study.words().disclaimer)));
    blocks.extend(summary::gates(&report.gates, &report.notes));
    blocks
}

fn legend(report: &Report, totals: &[Total]) -> String {
    let has_points =
        totals.iter().any(|total| matches!(total.values, [Some(Figure::Fraction(_)), _]));
    let columns = match (report.comparison.is_pair(), has_points) {
        (false, _) => "",
        (true, false) => " Base is before and head is after; Δ is their difference.",
        (true, true) => {
            " Base is before and head is after; Δ is their difference, for a share in percentage points (pt)."
        }
    };
    format!("In counts, k is a thousand, M a million and G a billion.{columns}")
}

fn story(report: &Report, totals: &[Total]) -> Text {
    if report.verdict.is_of_other_work() {
        return "The two versions did not run the same work, so the differences in this table may come from the benchmarks and not from the release.".into();
    }
    let benchmarks = report.comparison.benchmarks(HEAD).len();
    let is_narrowed = report.comparison.slice().len() < report.verdict.benchmarks.len();
    let setting = match benchmarks {
        _ if is_narrowed => "On the benchmarks that both versions ran, ".to_owned(),
        0 | 1 => "On the workload measured, ".to_owned(),
        _ => format!("On the same {benchmarks} benchmarks, "),
    };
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
