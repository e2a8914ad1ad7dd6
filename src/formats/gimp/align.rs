//! Makes two runs comparable: in their names, their lengths and what they could measure.

use super::keys::{self, group};
use super::variables;
use crate::compare::{Basis, Comparison, rekey};
use crate::model::{BASE, Count, HEAD, Key, Map, Note, NoteKind, Text, distinct, grouped, text};
use crate::report::Tables;

/// If the sides' shares of unnamed stacks differ by this much, that alone makes their profiles differ.
const UNNAMED_GAP: f64 = 0.25;

/// Gives the base's libraries and threads the head's names, where only a version tells them apart.
pub fn match_names(base: &mut [Key], head: &[Key]) -> Option<Note> {
    let mut pairs = Vec::new();
    for groups in [["library", "function"].as_slice(), &["thread"]] {
        let is_named = |key: &Key| groups.contains(&group(key));
        let [old, new] = [&*base, head].map(|keys| -> Map<String, String> {
            let names = distinct(keys.iter().filter(|key| is_named(key)).map(Key::index));
            let by_stem = grouped(names.into_iter().map(|name| (stem(name), name))).into_iter();
            let unambiguous = by_stem.filter(|(_, names)| names.len() == 1);
            unambiguous.map(|(stem, names)| (stem, names[0].to_owned())).collect()
        });
        let renames: Map<&str, &str> = (old.iter())
            .filter_map(|(stem, old)| Some((old.as_str(), new.get(stem)?.as_str())))
            .filter(|(old, new)| old != new)
            .collect();
        rekey(base, |key| {
            let name = renames.get(key.index()).filter(|_| is_named(key))?;
            Some(key.with_indexes([name, key.indexes()[1]]))
        });
        pairs.extend(
            renames.iter().map(|(&old, &new)| text!(Text::code(old), " as ", Text::code(new))),
        );
    }
    let pairs = distinct(pairs);
    let more = (pairs.len() > 5).then(|| text!(format!("{} more", pairs.len() - 5)));
    let list = Text::list(pairs.into_iter().take(5).chain(more));
    (!list.is_empty()).then(|| Note::new(NoteKind::Names, text!("Counted the base's ", list, ".")))
}

/// `libgimpbase` for `libgimpbase-2.0.so.0`, `libgimpbase-3.0-0.dll` and `libpikabase-3.0.so`.
fn stem(name: &str) -> String {
    let name = name.to_lowercase().replace("pika", "gimp");
    let mut stem = name.as_str();
    // A thread's name is cut at 15 bytes, which can leave a last part empty.
    while let Some((before, last)) = stem.rsplit_once(['.', '-'])
        && (["so", "dll", "exe", "dylib"].contains(&last)
            || last.bytes().all(|b| b.is_ascii_digit()))
    {
        stem = before;
    }
    // A suffix without a dot is not a version: it tells `worker-1` from `worker-2`.
    if name[stem.len()..].contains('.') { stem.to_owned() } else { name }
}

/// A thread, library or function that a log does not mention took no time, if the log has
/// backtraces. A marker that it does not mention never occurred, unless some were counted as
/// "(others)".
pub fn fill_zeros(comparison: &mut Comparison) {
    let has_threads = comparison.counts(keys::THREAD_SAMPLES).map(|count| count.is_some());
    let others = comparison.counts(keys::fill(keys::MARKER, [keys::OTHER_MARKERS, ""]).as_str());
    for shape in 0..comparison.shapes().len() {
        comparison.fill_zeros(shape, |key, side| match group(key) {
            "thread" | "library" | "function" => has_threads[side],
            "marker" => others[side].is_none(),
            _ => false,
        });
    }
}

/// Each side's share of running stacks whose innermost address has no library.
pub fn unnamed_shares(comparison: &Comparison) -> [f64; 2] {
    let unnamed = keys::fill(keys::LIBRARY_EXCLUSIVE.samples, [keys::UNKNOWN_LIBRARY, ""]);
    Tables::shares(comparison.counts(unnamed.as_str()), comparison.counts(keys::STACKS))
        .map(Option::unwrap_or_default)
}

/// Notes each side that lacks names for many addresses, and keeps the lack from passing for a change.
pub fn mark_unnamed_profiles(comparison: &mut Comparison) {
    let shares = unnamed_shares(comparison);
    for side in (0..comparison.runs().len()).filter(|&side| shares[side] >= UNNAMED_GAP) {
        let clause = format!(
            "{:.0}% of the running stacks end at an address that the log does not name. GIMP writes names when recording stops, or as it goes in a progressive log.",
            shares[side] * 100.0
        );
        let note = Note::new(NoteKind::Unreliable, comparison.about(side, clause.into()));
        comparison.notes.push(note);
    }
    if (shares[BASE] - shares[HEAD]).abs() >= UNNAMED_GAP {
        for id in comparison.ids_where(|row| matches!(group(&row.key), "library" | "function")) {
            comparison.row_mut(id).annotate(Basis::Incomparable, "one side lacks names");
        }
    }
}

/// Whether a counter grows with the number of samples taken.
pub fn counts_samples(key: &Key) -> bool {
    let is_never_scaled = [keys::SAMPLES, keys::MARKERS].contains(&key.as_str());
    !is_never_scaled && !key.as_str().ends_with("_ns") && !matches!(group(key), "var" | "marker")
}

/// Scales the side with fewer samples up, since scaling down would round small counts to zero.
pub fn equalize_samples(comparison: &mut Comparison) {
    let [Some(base @ 1..), Some(head @ 1..)] = comparison.counts(keys::SAMPLES) else { return };
    if base == head {
        return;
    }
    let side = if base < head { "base" } else { "head" };
    let note = Text::from(format!("the {side} is scaled to as many samples"));
    for id in comparison.ids_where(|row| counts_samples(&row.key)) {
        let row = comparison.row_mut(id);
        if let Some([in_base, in_head]) = row.comparable() {
            let scaled =
                |count, samples| divide(Count::saturating_mul(count, base.max(head)), samples);
            let counts = [scaled(in_base, base), scaled(in_head, head)];
            row.annotate(Basis::Corrected(counts), note.clone());
        }
    }
}

/// Averages each variable over a side's logs, because a sum of several logs' peaks means nothing.
pub fn average_variables(comparison: &mut Comparison) {
    for id in comparison.ids_where(|row| group(&row.key) == "var") {
        let key = &comparison.row(id).key;
        let logs_key = keys::fill(variables::LOGS, key.indexes());
        let logs = comparison.counts(logs_key.as_str()).map(|logs| logs.unwrap_or(1).max(1));
        if *key == logs_key || logs == [1, 1] {
            continue;
        }
        let row = comparison.row_mut(id);
        match row.comparable() {
            Some(sums) => {
                let means = [BASE, HEAD].map(|side| divide(sums[side], logs[side]));
                row.annotate(Basis::Corrected(means), "a sum over logs, which reports average");
            }
            None => row.annotate(Basis::Raw, "a sum over logs"),
        }
    }
}

/// Divides, rounding to the nearest count.
pub fn divide(sum: Count, parts: Count) -> Count {
    sum.saturating_add(parts / 2) / parts.max(1)
}
