//! Offers one-sided counters with similar names and sizes as possible renames.

use super::floor::relative_change;
use crate::compare::{Comparison, Row, RowId, similarity};
use crate::model::{Arrange, BASE, HEAD};

/// Only this many of each side's largest counters are compared, which bounds the time for any input.
const MOST_CANDIDATES: usize = 50;
const MOST_SIZE_CHANGE: f64 = 0.25;
const LEAST_SIMILARITY: f32 = 0.65;

/// Pairs of a counter that only the base has and a similar one that only the head has.
pub fn possible_renames(comparison: &Comparison, renameable: &[RowId]) -> Vec<[RowId; 2]> {
    let [gone, mut new] = [BASE, HEAD].map(|side| {
        let only_here = |row: &&Row| {
            row.note().is_none()
                && row.counts()[side] > Some(0)
                && row.counts()[1 - side] <= Some(0)
        };
        let mut rows: Vec<&Row> =
            renameable.iter().map(|&id| comparison.row(id)).filter(only_here).collect();
        rows.arrange_by_key(|row| (std::cmp::Reverse(row.change_size()), &row.key));
        rows.truncate(MOST_CANDIDATES);
        rows
    });
    let mut pairs = Vec::new();
    for old in gone {
        let scores =
            new.iter().enumerate().rev().filter_map(|(at, new)| Some((at, likeness(old, new)?)));
        if let Some((at, _)) = scores.max_by(|a, b| a.1.total_cmp(&b.1)) {
            pairs.push([old.id, new.remove(at).id]);
        }
    }
    pairs
}

fn likeness(old: &Row, new: &Row) -> Option<f32> {
    if old.key.root() != new.key.root()
        || relative_change([old.change_size() as f64, new.change_size() as f64]) > MOST_SIZE_CHANGE
    {
        return None;
    }
    let [old, new] = if old.key.shape() == new.key.shape() {
        [old.key.index(), new.key.index()]
    } else if old.key.indexes() == new.key.indexes() {
        [old, new].map(|row| row.key.as_str().rsplit('.').next().unwrap_or_default())
    } else {
        return None;
    };
    // Keys that differ only in a number are different rows of one table, and not a rename.
    let words = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    (words(old) != words(new))
        .then(|| similarity(old, new))
        .filter(|&score| score >= LEAST_SIMILARITY)
}
