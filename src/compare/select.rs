//! Narrows runs to the benchmarks that can be compared.

use std::collections::{BTreeMap, BTreeSet};

use super::{Workload, did_you_mean};
use crate::document::counted;
use crate::model::{Fact, Note, NoteKind, Run, Text, text};

const MOST_NAMED: usize = 30;

/// Keeps the `wanted` benchmarks (all, if there are none) that both sides ran equally often.
pub fn select_benchmarks(
    runs: &mut [Run],
    wanted: &[String],
    workload: Workload,
) -> Result<Vec<Note>, String> {
    name_lone_benchmark(runs, wanted);
    if !wanted.is_empty() {
        for run in runs.iter_mut() {
            check_has(run, wanted)?;
            keep(run, |name| wanted.iter().any(|wanted| wanted == name));
        }
    }
    let mut notes = Vec::new();
    if let [base, head] = runs {
        notes.extend(keep_shared(base, head, workload));
    }
    runs.iter_mut().for_each(drop_unlike_repeats);
    Ok(notes)
}

/// A suite of one benchmark looks like a folder of dumps in a wrapper.
fn name_lone_benchmark(runs: &mut [Run], wanted: &[String]) {
    let known: BTreeSet<String> = runs
        .iter()
        .flat_map(Run::benchmarks)
        .map(str::to_owned)
        .chain(wanted.iter().cloned())
        .collect();
    for run in runs.iter_mut().filter(|run| run.benchmarks().is_empty()) {
        let name = run.fact(Fact::FOLDER).and_then(|folder| known.get(folder)).cloned();
        run.samples.iter_mut().for_each(|sample| sample.benchmark.clone_from(&name));
    }
}

fn check_has(run: &Run, wanted: &[String]) -> Result<(), String> {
    let names = run.benchmarks();
    match wanted.iter().find(|name| !names.contains(name.as_str())) {
        None => Ok(()),
        Some(_) if names.is_empty() => Err(format!(
            "`{}` holds only sums; --benchmark needs a folder or file for each benchmark",
            run.label
        )),
        Some(name) => {
            Err(format!("`{}` has no benchmark `{name}`{}", run.label, did_you_mean(name, names)))
        }
    }
}

fn keep(run: &mut Run, is_kept: impl Fn(&str) -> bool) {
    run.samples.retain(|sample| sample.benchmark.as_deref().is_some_and(&is_kept));
}

fn files_by_benchmark(run: &Run, repeat: usize) -> BTreeMap<Option<String>, Option<u64>> {
    let samples = run.samples.iter().filter(|sample| sample.repeat == repeat);
    samples.map(|sample| (sample.benchmark.clone(), sample.files)).collect()
}

fn keep_shared(base: &mut Run, head: &mut Run, workload: Workload) -> Option<Note> {
    let sums =
        |why: &str| Some(Note::new(NoteKind::Input, format!("Compared the sums, because {why}.")));
    match [&*base, &*head].map(|run| run.benchmarks().is_empty()) {
        [true, true] => return None,
        [true, false] => return sums("the base has no counts by benchmark"),
        [false, true] => return sums("the head has no counts by benchmark"),
        [false, false] => {}
    }
    let [in_base, in_head] = [&*base, &*head].map(|run| files_by_benchmark(run, 0));
    let mut shared = BTreeSet::new();
    let mut left_out: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for benchmark in in_base.keys().chain(in_head.keys()).collect::<BTreeSet<_>>() {
        let name = benchmark.as_deref().unwrap_or_default();
        let reason = match (in_base.get(benchmark), in_head.get(benchmark)) {
            (Some(_), None) => " (only in the base)",
            (None, Some(_)) => " (only in the head)",
            (Some(Some(a)), Some(Some(b))) if a != b && workload == Workload::Check => {
                " (file counts differ)"
            }
            _ => {
                shared.insert(name);
                continue;
            }
        };
        left_out.entry(reason).or_default().push(name);
    }
    if shared.is_empty() {
        return sums("the sides ran no benchmark equally often");
    }
    for run in [base, head] {
        keep(run, |name| shared.contains(name));
    }
    (!left_out.is_empty()).then(|| {
        let lists = left_out
            .into_iter()
            .map(|(reason, names)| Text::names(&names, MOST_NAMED).then(reason));
        let kind = if workload == Workload::Check { NoteKind::Workload } else { NoteKind::Input };
        let compared = format!(
            "Compared the {} that both sides ran, and left out ",
            counted(shared.len(), "benchmark")
        );
        Note::new(kind, text!(compared, Text::list(lists), "."))
    })
}

/// A repeat that lost a benchmark would pass for noise, and hide every finding.
fn drop_unlike_repeats(run: &mut Run) {
    let first = files_by_benchmark(run, 0);
    let like: Vec<usize> =
        (0..run.repeats()).filter(|&repeat| files_by_benchmark(run, repeat) == first).collect();
    let unlike = run.repeats() - like.len();
    if unlike > 0 {
        run.samples.retain_mut(|sample| {
            like.binary_search(&sample.repeat).map(|repeat| sample.repeat = repeat).is_ok()
        });
        let repeats = counted(unlike, "repeat");
        run.notes.push(Note::new(
            NoteKind::Skipped,
            format!("left out {repeats} with other benchmarks or file counts than the first run."),
        ));
    }
}
