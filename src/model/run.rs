//! One side of a comparison.

use std::sync::Arc;

use super::about::{About, Fact};
use super::arrange::grouped;
use super::benchmark::{Benchmark, Sample};
use super::collections::Map;
use super::count::Count;
use super::counts::Counts;
use super::key::Key;
use super::keys::{KeyId, Keys};
use super::shared::Shared;
use super::timings::Timings;

/// The counters of one build on one workload. Once it is loaded, every stage only borrows it.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// The files of a result folder all say the same, and so share one.
    pub about: Shared<About>,
    pub timings: Option<Timings>,
    /// The list that the samples' key ids refer to. All the runs that one reader makes share one list.
    keys: Arc<Keys>,
    work: Work,
}

#[derive(Clone, Debug)]
enum Work {
    /// One total, where the input does not say which benchmarks ran.
    Sums(Benchmark),
    /// Named benchmarks, sorted by name. The list is empty for a run that has only timings.
    Suite(Vec<Benchmark>),
}

impl Default for Work {
    fn default() -> Self {
        Self::Suite(Vec::new())
    }
}

impl Work {
    fn benchmarks_mut(&mut self) -> &mut [Benchmark] {
        match self {
            Self::Sums(sums) => std::slice::from_mut(sums),
            Self::Suite(benchmarks) => benchmarks,
        }
    }
}

impl Run {
    /// A run of sums.
    pub fn new(about: impl Into<Shared<About>>, keys: Arc<Keys>, sample: Sample) -> Self {
        Self {
            about: about.into(),
            timings: None,
            keys,
            work: Work::Sums(Benchmark::new(Benchmark::ALL, sample)),
        }
    }

    /// A run of sums. The counts of a key that repeats add up.
    pub fn of(
        about: About,
        files: Option<u64>,
        counters: impl IntoIterator<Item = (Key, Count)>,
    ) -> Self {
        let mut keys = Keys::default();
        let entries = counters.into_iter().map(|(key, count)| (keys.insert(key), count));
        let entries: Vec<_> = entries.collect();
        let sample =
            Sample { files, counts: Counts::new(entries.into_iter(), &keys), extremes: None };
        Self::new(about, keys.pooled(), sample)
    }

    pub fn without_counts(about: About, timings: Option<Timings>) -> Self {
        Self { about: about.into(), timings, ..Self::default() }
    }

    pub fn fact(&self, name: &str) -> Option<&str> {
        self.about.fact(name)
    }

    pub fn keys(&self) -> &Keys {
        &self.keys
    }

    /// Whether any counter is above zero.
    pub fn has_counted(&self) -> bool {
        self.counters().any(|(_, count)| count > 0)
    }

    pub fn is_sums(&self) -> bool {
        matches!(self.work, Work::Sums(_))
    }

    /// A run of sums has a single benchmark, named [`Benchmark::ALL`].
    pub fn benchmarks(&self) -> &[Benchmark] {
        match &self.work {
            Work::Sums(sums) => std::slice::from_ref(sums),
            Work::Suite(benchmarks) => benchmarks,
        }
    }

    pub fn benchmark(&self, name: &str) -> Option<&Benchmark> {
        let all = self.benchmarks();
        all.binary_search_by(|benchmark| benchmark.name.as_str().cmp(name)).ok().map(|at| &all[at])
    }

    /// The names of a suite's benchmarks, in order. Sums have none.
    pub fn names(&self) -> Vec<&str> {
        let named = self.benchmarks().iter().filter(|_| !self.is_sums());
        named.map(|benchmark| benchmark.name.as_str()).collect()
    }

    /// Each benchmark that was to be run and has no counts, with the reason.
    pub fn failures(&self) -> impl Iterator<Item = (&str, &str)> {
        let facts = self.about.provenance.iter();
        let failures =
            facts.filter_map(|(fact, why)| Some((Fact::failed_benchmark(fact)?, why.as_str())));
        failures
            .filter(|(name, _)| self.benchmarks().iter().all(|benchmark| benchmark.name != *name))
    }

    /// The number of runs of the benchmark that ran most often.
    pub fn repeats(&self) -> usize {
        self.benchmarks().iter().map(|benchmark| benchmark.repeats().len()).max().unwrap_or(1)
    }

    /// How many files were added up in the benchmarks' first runs, if that is known.
    pub fn files(&self) -> Option<u64> {
        let files = self.benchmarks().iter().map(|benchmark| benchmark.first().files);
        files.reduce(|a, b| Some(a?.saturating_add(b?)))?
    }

    /// The counts in the first run of each benchmark. A key appears once for each benchmark that has it.
    pub fn counters(&self) -> impl Iterator<Item = (&Key, Count)> {
        let counts = self.benchmarks().iter().flat_map(|benchmark| benchmark.first().counts.iter());
        counts.map(|(id, count)| (&self.keys[id], count))
    }

    /// One key's count over the benchmarks' first runs, if any of them has the key.
    pub fn total(&self, key: &str) -> Option<Count> {
        let id = self.keys.id_of(key)?;
        self.benchmarks()
            .iter()
            .filter_map(|benchmark| benchmark.first().counts.get(id))
            .reduce(|a, b| self.keys[id].combine(a, b))
    }

    /// Turns a run of sums into a suite with one benchmark of this name. A suite is returned unchanged.
    #[must_use]
    pub fn named(mut self, name: &str) -> Self {
        self.work = match self.work {
            Work::Sums(mut sums) => {
                name.clone_into(&mut sums.name);
                Work::Suite(vec![sums])
            }
            suite => suite,
        };
        self
    }

    /// Keeps only some of a suite's benchmarks.
    #[must_use]
    pub fn narrowed(mut self, is_kept: impl Fn(&str) -> bool) -> Self {
        if let Work::Suite(benchmarks) = &mut self.work {
            benchmarks.retain(|benchmark| is_kept(&benchmark.name));
        }
        self.about.provenance.retain(|fact, _| Fact::failed_benchmark(fact).is_none_or(&is_kept));
        self
    }

    /// In a run of sums, drops each repeat with another number of files than the first, since it
    /// did different work. Returns how many repeats were dropped.
    pub fn drop_unlike_repeats(&mut self) -> usize {
        match &mut self.work {
            Work::Sums(sums) => sums.drop_unlike_repeats(),
            Work::Suite(_) => 0,
        }
    }

    /// Replaces each key for which `rename` returns a new key.
    pub fn rekey(&mut self, mut rename: impl FnMut(&Key) -> Option<Key>) {
        let renames = self.keys.iter().enumerate().filter_map(|(id, key)| Some((id, rename(key)?)));
        let renames: Vec<(KeyId, Key)> = renames.collect();
        let keys = Arc::make_mut(&mut self.keys);
        // A renamed key keeps its id, so the counts need no change unless the new name is already taken.
        let clashes: Map<KeyId, Key> =
            renames.into_iter().filter(|(id, key)| !keys.replace(*id, key.clone())).collect();
        if !clashes.is_empty() {
            let mut merged = keys.emptied();
            let new_id = |(id, key)| merged.insert(clashes.get(&id).unwrap_or(key).clone());
            let new_ids: Vec<KeyId> = keys.iter().enumerate().map(new_id).collect();
            self.work
                .benchmarks_mut()
                .iter_mut()
                .for_each(|benchmark| benchmark.renumber(&new_ids, &merged));
            self.keys = merged.into();
        }
    }

    /// Adds up parts of one run. The result has the first part's label.
    pub fn sum(parts: Vec<Self>) -> Self {
        Self::combine(parts, |name, mut parts, keys| match parts.len() {
            1 => parts.remove(0),
            _ => Benchmark::sum(name, &parts, keys),
        })
    }

    /// Joins runs of the same work as the repeats of one run. The result has the first run's label.
    pub fn repeated(runs: Vec<Self>) -> Self {
        Self::combine(runs, |_, mut runs, _| runs.remove(0).with_repeats(runs))
    }

    /// Joins runs into one. `merge` combines the benchmarks that have the same name.
    fn combine(
        mut parts: Vec<Self>,
        merge: impl Fn(&str, Vec<Benchmark>, &Keys) -> Benchmark,
    ) -> Self {
        let keys = share_keys(&mut parts);
        // If any part holds only sums, the result does too: the named benchmarks would not add up
        // to the whole.
        let has_sums = parts.iter().any(Self::is_sums);
        let mut abouts: Vec<_> = parts.iter().map(|part| part.about.clone()).collect();
        abouts.dedup_by(|next, last| next.is(last) && next.skipped_lines == 0);
        let about = abouts.into_iter().reduce(|mut all, about| {
            all.absorb(&about);
            all
        });
        let mut timings = None;
        let mut named = Vec::new();
        for part in parts {
            timings = timings.or(part.timings);
            let benchmarks = match part.work {
                Work::Sums(sums) => vec![sums],
                Work::Suite(all) if has_sums && !all.is_empty() => {
                    vec![Benchmark::sum(Benchmark::ALL, &all, &keys)]
                }
                Work::Suite(all) => all,
            };
            named.extend(
                benchmarks.into_iter().map(|benchmark| (benchmark.name.clone(), benchmark)),
            );
        }
        let mut all: Vec<_> =
            grouped(named).into_iter().map(|(name, same)| merge(&name, same, &keys)).collect();
        let work = if has_sums { Work::Sums(all.remove(0)) } else { Work::Suite(all) };
        Self { about: about.unwrap_or_default(), timings, keys, work }
    }
}

/// Makes the samples of all parts refer to one list of keys, which holds only the keys that they use.
fn share_keys(parts: &mut [Run]) -> Arc<Keys> {
    let mut lists: Map<_, (Arc<Keys>, Vec<bool>)> = Map::default();
    for part in parts.iter() {
        let unused = || (part.keys.clone(), vec![false; part.keys.len()]);
        let (_, is_used) = lists.entry(Arc::as_ptr(&part.keys)).or_insert_with(unused);
        let samples = part.benchmarks().iter().flat_map(Benchmark::repeats);
        samples.flat_map(Sample::key_ids).for_each(|id| is_used[id] = true);
    }
    lists.retain(|_, (keys, _)| !keys.is_empty());
    if let (1, Some((_, (keys, is_used)))) = (lists.len(), lists.first())
        && !is_used.contains(&false)
    {
        return keys.clone();
    }
    let mut shared = lists.first().map(|(_, (keys, _))| keys.emptied()).unwrap_or_default();
    let merge = |(&list, (keys, is_used)): (_, &(Arc<Keys>, Vec<bool>))| {
        (list, shared.merge(keys, |id| is_used[id]))
    };
    let new_ids: Map<*const Keys, Vec<KeyId>> = lists.iter().map(merge).collect();
    for part in parts {
        if let Some(new_ids) = new_ids.get(&Arc::as_ptr(&part.keys)) {
            part.work
                .benchmarks_mut()
                .iter_mut()
                .for_each(|benchmark| benchmark.renumber(new_ids, &shared));
        }
    }
    shared.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(name: &str, counters: &[(&str, Count)]) -> Run {
        let counters = counters.iter().map(|&(key, count)| (Key::new(key), count));
        Run::of(About::default(), Some(1), counters).named(name)
    }

    #[test]
    fn parts_add_up_by_benchmark_and_by_key() {
        let parts = [("b", "x", 1), ("a", "y", 20), ("b", "x", 300), ("a", "x", 4000)];
        let sum = Run::sum(parts.map(|(name, key, count)| run(name, &[(key, count)])).into());
        assert_eq!((sum.names(), sum.files()), (vec!["a", "b"], Some(4)));
        assert_eq!([sum.total("x"), sum.total("y"), sum.total("z")], [Some(4301), Some(20), None]);
    }

    #[test]
    fn a_repeat_adds_nothing_to_the_totals() {
        let both = Run::repeated(vec![run("a", &[("x", 5)]), run("a", &[("y", 1), ("x", 6)])]);
        assert_eq!((both.repeats(), both.total("x"), both.total("y")), (2, Some(5), None));
    }

    #[test]
    fn keys_that_get_one_name_add_up_and_keys_that_swap_do_not() {
        let mut renamed = run("a", &[("p", 1), ("q", 20), ("r", 300)]);
        renamed.rekey(|key| Some(Key::new(if key.as_str() == "q" { "p" } else { "q" })));
        assert_eq!(
            [renamed.total("p"), renamed.total("q"), renamed.total("r")],
            [Some(20), Some(301), None]
        );
    }
}
