//! One run or two in one vocabulary, with their benchmarks matched by name.

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::model::{
    Arrange, BASE, Benchmark, Count, Counts, HEAD, Key, KeyId, Keys, Run, distinct,
};

/// The aligned keys and benchmarks of the runs. They are worked out once, and shared by every slice.
#[derive(Debug)]
pub struct Pair<'a> {
    runs: Vec<&'a Run>,
    keys: Keys,
    /// For each side, from the id of a key in its run to the id in `keys`.
    ids: [Vec<KeyId>; 2],
    /// The reverse of `ids`: sorted pairs of an id in `keys` and an id in the side's run.
    reverse_ids: OnceLock<[Vec<(KeyId, KeyId)>; 2]>,
    matches: Vec<Match<'a>>,
}

/// One benchmark, on each side that has it. A single run serves as both sides.
#[derive(Debug)]
pub struct Match<'a> {
    pub name: &'a str,
    sides: [Option<Cow<'a, Benchmark>>; 2],
}

impl Match<'_> {
    pub fn side(&self, side: usize) -> Option<&Benchmark> {
        self.sides[side].as_deref()
    }

    pub fn both(&self) -> Option<[&Benchmark; 2]> {
        Some([self.side(BASE)?, self.side(HEAD)?])
    }
}

impl<'a> Pair<'a> {
    /// `keys` has each side's keys, in the order of their ids, under the names that they share.
    pub fn new(runs: &[&'a Run], keys: [Vec<Key>; 2]) -> Self {
        let mut shared = runs[BASE].keys().emptied();
        let ids = keys.map(|keys| keys.into_iter().map(|key| shared.insert(key)).collect());
        Self::of(runs, shared, ids)
    }

    /// For runs that name their keys alike.
    pub fn without_renames(runs: &[&'a Run]) -> Self {
        let [base, head] = sides(runs).map(Run::keys);
        let mut shared = base.clone();
        let of_head = shared.merge(head, |_| true);
        Self::of(runs, shared, [(0..base.len()).collect(), of_head])
    }

    fn of(runs: &[&'a Run], keys: Keys, ids: [Vec<KeyId>; 2]) -> Self {
        Self {
            runs: runs.to_vec(),
            keys,
            ids,
            reverse_ids: OnceLock::new(),
            matches: matches(runs),
        }
    }

    /// Each side's keys as its run has them, to be renamed and passed to [`Pair::new`].
    pub fn original_keys(runs: &[&Run]) -> [Vec<Key>; 2] {
        sides(runs).map(|run| run.keys().iter().cloned().collect())
    }

    /// One run, or the base and the head.
    pub fn runs(&self) -> &[&'a Run] {
        &self.runs
    }

    /// The run of one side. A single run serves as both sides.
    pub fn run(&self, side: usize) -> &'a Run {
        sides(&self.runs)[side]
    }

    /// Whether it is known which benchmark each count belongs to.
    pub fn is_by_benchmark(&self) -> bool {
        !self.runs.iter().any(|run| run.is_sums())
    }

    /// The benchmarks of either side, sorted by name.
    pub fn matches(&self) -> &[Match<'a>] {
        &self.matches
    }

    pub fn keys(&self) -> &Keys {
        &self.keys
    }

    /// The id in [`Pair::keys`] of each key of one side's run, in the run's order.
    pub fn key_ids(&self, side: usize) -> &[KeyId] {
        &self.ids[side]
    }

    /// The wanted counts of one side's run, by the ids of [`Pair::keys`]. An id repeats where keys were merged.
    pub fn aligned(
        &self,
        side: usize,
        counts: &Counts,
        is_wanted: impl Fn(KeyId) -> bool,
    ) -> impl Iterator<Item = (KeyId, Count)> {
        let ids = self.ids[side].as_slice();
        counts.iter_where(move |id| is_wanted(ids[id])).map(|(id, count)| (ids[id], count))
    }

    /// The ids in one side's run for `key`, an id in [`Pair::keys`]. A merged key has several.
    pub fn ids_in_run(&self, side: usize, key: KeyId) -> impl Iterator<Item = KeyId> {
        let reversed = |ids: &Vec<KeyId>| {
            let mut pairs: Vec<(KeyId, KeyId)> = ids.iter().copied().zip(0..).collect();
            pairs.arrange();
            pairs
        };
        let pairs = &self.reverse_ids.get_or_init(|| self.ids.each_ref().map(reversed))[side];
        let from_key = pairs[pairs.partition_point(|pair| pair.0 < key)..].iter();
        from_key.take_while(move |pair| pair.0 == key).map(|pair| pair.1)
    }
}

/// The base and the head of one run or two.
pub fn sides<'a>(runs: &[&'a Run]) -> [&'a Run; 2] {
    [runs[BASE], runs[runs.len() - 1]]
}

/// Replaces each key for which `rename` returns a new one.
pub fn rekey(keys: &mut [Key], mut rename: impl FnMut(&Key) -> Option<Key>) {
    for key in keys {
        if let Some(renamed) = rename(key) {
            *key = renamed;
        }
    }
}

fn matches<'a>(runs: &[&'a Run]) -> Vec<Match<'a>> {
    let runs = sides(runs);
    if runs.iter().any(|run| run.is_sums()) {
        let sums = |run: &'a Run| match run.benchmarks() {
            [] => None,
            [only] => Some(Cow::Borrowed(only)),
            all => Some(Cow::Owned(Benchmark::sum(Benchmark::ALL, all, run.keys()))),
        };
        return vec![Match { name: Benchmark::ALL, sides: runs.map(sums) }];
    }
    let names = distinct(runs.iter().flat_map(|run| run.names()));
    let sides = |name| runs.map(|run| run.benchmark(name).map(Cow::Borrowed));
    names.into_iter().map(|name| Match { name, sides: sides(name) }).collect()
}
