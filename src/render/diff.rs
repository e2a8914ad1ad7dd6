//! `--format diff`: a unified diff of the two sides in dot notation.

use std::fmt::Write;
use std::ops::Range;

use similar::{DiffOp, DiffTag, group_diff_ops};

use super::harmless;
use crate::compare::Row;
use crate::model::{BASE, Count, HEAD};
use crate::report::Report;

const CONTEXT_LINES: usize = 3;

pub fn render(report: &Report) -> String {
    // Dot notation holds only whole numbers, so times are given in picoseconds.
    let picoseconds = |seconds: Option<f64>| Some((seconds? * 1e12).round() as Count);
    let times = report.times().into_iter();
    let times: Vec<Row> = times
        .map(|(key, seconds)| Row::derived(&format!("{key}.picoseconds"), seconds.map(picoseconds)))
        .collect();
    let mut rows = report.sorted_rows();
    rows.extend(&times);
    // A counter that neither side measured has no line.
    rows.retain(|row| row.raw() != [None; 2]);
    let sides = [BASE, HEAD].map(|side| {
        rows.iter().copied().filter(|row| row.raw()[side].is_some()).collect::<Vec<_>>()
    });
    let hunks = group_diff_ops(edits(&rows), CONTEXT_LINES);
    let mut out = String::new();
    if !hunks.is_empty() {
        let [base, head] =
            [BASE, HEAD].map(|side| harmless(&report.comparison.run(side).about.label));
        let _ = writeln!(out, "--- {base}\n+++ {head}");
    }
    for hunk in hunks {
        let [old, new] = [DiffOp::old_range, DiffOp::new_range]
            .map(|lines| range_text(lines(&hunk[0]).start..lines(&hunk[hunk.len() - 1]).end));
        let _ = writeln!(out, "@@ -{old} +{new} @@");
        for edit in hunk {
            let mut push = |sign: &str, side: usize, lines: Range<usize>| {
                for row in &sides[side][lines] {
                    let count = row.raw()[side].unwrap_or_default();
                    let _ = writeln!(out, "{sign}{}: {count}", harmless(row.key.as_str()));
                }
            };
            match edit.as_tag_tuple() {
                (DiffTag::Equal, old, _) => push(" ", BASE, old),
                (_, old, new) => {
                    push("-", BASE, old);
                    push("+", HEAD, new);
                }
            }
        }
    }
    out
}

/// A hunk's first line, counted from 1, and its length. An empty hunk gives the line before it.
fn range_text(lines: Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => lines.end.to_string(),
        length => format!("{},{length}", lines.start + 1),
    }
}

/// The rows are already aligned by key, so no search is needed, and each change stays a pair of lines.
fn edits(rows: &[&Row]) -> Vec<DiffOp> {
    let (mut old_index, mut new_index) = (0, 0);
    let is_equal = |row: &Row| row.raw()[BASE] == row.raw()[HEAD];
    let edit = |rows: &[&Row]| {
        let [old_len, new_len] =
            rows[0].raw().map(|count| usize::from(count.is_some()) * rows.len());
        let edit = match is_equal(rows[0]) {
            true => DiffOp::Equal { old_index, new_index, len: old_len },
            false => DiffOp::Replace { old_index, old_len, new_index, new_len },
        };
        (old_index, new_index) = (old_index + old_len, new_index + new_len);
        edit
    };
    rows.chunk_by(|a, b| is_equal(a) && is_equal(b)).map(edit).collect()
}
