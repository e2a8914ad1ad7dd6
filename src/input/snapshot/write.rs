//! Writes a snapshot.

use std::fmt::Write;

use serde::Serialize;

use super::read::MAGIC;
use crate::model::{About, Arrange, Counts, Extremes, Keys, Run, Sample, Span, Text};

/// The same counts give the same bytes.
pub fn write(run: &Run) -> String {
    // A run that needs nothing from format 2 is written as format 1, which older releases can read.
    let mut samples = run.benchmarks().iter().flat_map(|benchmark| benchmark.repeats());
    let needs_2 = run.timings.is_some() || samples.any(|sample| extremes(sample).is_some());
    let mut out = format!("{MAGIC} {}\n", if needs_2 { 2 } else { 1 });
    push_about(&mut out, &run.about);
    if let Some(timings) = &run.timings {
        directive(&mut out, "timings", &timings.machine);
        for (name, timing) in &timings.by_name {
            directive(&mut out, "timing", (name, timing.mean, timing.error));
        }
    }

    let order = Order::of(run.keys());
    for repeat in 0..run.repeats() {
        for benchmark in run.benchmarks() {
            let Some(sample) = benchmark.repeats().get(repeat) else { continue };
            let name = (!run.is_sums()).then_some(&benchmark.name);
            directive(&mut out, "sample", (name, repeat, sample.files));
            order.push_counts(&mut out, &sample.counts);
            if let Some(Extremes { lowest, highest }) = extremes(sample) {
                out.push_str("@lowest\n");
                order.push_counts(&mut out, lowest);
                out.push_str("@highest\n");
                order.push_counts(&mut out, highest);
            }
        }
    }
    out + "@end\n"
}

/// The extremes that are worth writing. Those of a single process would only repeat its counts.
fn extremes(sample: &Sample) -> Option<&Extremes> {
    sample.extremes.as_ref().filter(|_| sample.files > Some(1))
}

fn directive(out: &mut String, name: &str, value: impl Serialize) {
    let _ = writeln!(out, "@{name} {}", serde_json::json!(value));
}

fn push_about(out: &mut String, about: &About) {
    directive(out, "kind", &about.kind);
    directive(out, "label", &about.label);
    directive(out, "versions", &about.versions);
    for fact in &about.provenance {
        directive(out, "provenance", fact);
    }
    if about.skipped_lines > 0 {
        directive(out, "skipped-lines", about.skipped_lines);
    }
    for note in &about.notes {
        directive(out, "note", (note.kind, words_and_names(&note.text)));
    }
    for (table, entries) in &about.tables {
        for (name, value) in entries.iter() {
            directive(out, "name", (table, name, value));
        }
    }
}

/// Splits text into alternating parts: our words at even positions, and names at odd positions.
fn words_and_names(text: &Text) -> Vec<String> {
    let mut parts = vec![String::new()];
    for span in &text.0 {
        match (span, parts.last_mut()) {
            (Span::Plain(words) | Span::Strong(words), Some(last)) => last.push_str(words),
            _ => parts.extend([span.as_str().to_owned(), String::new()]),
        }
    }
    parts
}

/// The keys, and the place of each once they are sorted.
struct Order<'a> {
    keys: &'a Keys,
    ranks: Vec<usize>,
}

impl<'a> Order<'a> {
    fn of(keys: &'a Keys) -> Self {
        let mut ids: Vec<usize> = (0..keys.len()).collect();
        ids.arrange_by_key(|&id| &keys[id]);
        let mut ranks = vec![0; ids.len()];
        ids.into_iter().enumerate().for_each(|(rank, id)| ranks[id] = rank);
        Self { keys, ranks }
    }

    fn push_counts(&self, out: &mut String, counts: &Counts) {
        let mut counts: Vec<_> = counts.iter().collect();
        counts.arrange_by_key(|&(id, _)| self.ranks[id]);
        for (id, count) in counts {
            let _ = writeln!(out, "{}: {count}", self.keys[id]);
        }
    }
}
