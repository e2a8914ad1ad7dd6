//! Counts by key, stored compactly, since a series of runs holds millions.

use std::collections::BTreeMap;
use std::num::NonZero;

use super::count::Count;
use super::keys::{KeyId, Keys};

/// In `small`, marks a count that is too big for it and is stored in `large`.
const LARGE: u32 = u32::MAX;

/// A sparse map from key ids to counts, sorted by id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    ids: Vec<u32>,
    small: Vec<u32>,
    /// The counts that are marked [`LARGE`], by their index in `small`.
    large: BTreeMap<usize, Count>,
}

impl Counts {
    pub fn iter(&self) -> impl Iterator<Item = (KeyId, Count)> {
        self.ids().enumerate().map(|(at, id)| (id, self.at(at)))
    }

    /// The counts of the wanted keys.
    pub fn iter_where(
        &self,
        is_wanted: impl Fn(KeyId) -> bool,
    ) -> impl Iterator<Item = (KeyId, Count)> {
        // The processor cannot predict which keys are wanted, so it is spared a branch for each.
        let mark = move |ids: &[u32]| {
            ids.iter().rev().fold(0, |bits, &id| bits << 1 | u64::from(is_wanted(id as KeyId)))
        };
        let wanted = move |(chunk, ids)| set_bits(mark(ids)).map(move |bit| chunk * 64 + bit);
        let wanted = self.ids.chunks(64).enumerate().flat_map(wanted);
        wanted.map(|at: usize| (self.ids[at] as KeyId, self.at(at)))
    }

    /// The counts that need more than 32 bits.
    pub fn large(&self) -> impl Iterator<Item = (KeyId, Count)> {
        self.large.iter().map(|(&at, &count)| (self.ids[at] as KeyId, count))
    }

    /// The sum of the counts in each of `classes` classes.
    pub fn sums_by(&self, classes: usize, class_of: impl Fn(KeyId) -> usize) -> Vec<Count> {
        // Most counts are of one class. With four partial sums, an addition need not wait for the last.
        let mut sums = vec![[0u64; 4]; classes];
        for (at, (id, &count)) in self.ids().zip(&self.small).enumerate() {
            sums[class_of(id)][at % 4] += u64::from(count);
        }
        let mut sums: Vec<Count> =
            sums.iter().map(|parts| parts.iter().sum::<u64>().into()).collect();
        self.large().for_each(|(id, count)| sums[class_of(id)] += count - Count::from(LARGE));
        sums
    }

    pub fn ids(&self) -> impl Iterator<Item = KeyId> {
        self.ids.iter().map(|&id| id as KeyId)
    }

    pub fn get(&self, id: KeyId) -> Option<Count> {
        self.ids.binary_search(&(id as u32)).ok().map(|at| self.at(at))
    }

    #[inline]
    fn at(&self, at: usize) -> Count {
        match self.small[at] {
            LARGE => self.large[&at],
            small => small.into(),
        }
    }

    /// Moves the counts to a new list of `keys`. `new_ids` is indexed by the old id.
    pub fn renumber(&mut self, new_ids: &[KeyId], keys: &Keys) {
        self.ids.iter_mut().for_each(|id| *id = new_ids[*id as usize] as u32);
        // A check that never stops early can be done several ids at a time.
        if !self.ids.windows(2).fold(true, |is_sorted, two| is_sorted & (two[0] < two[1])) {
            *self = Self::new(self.iter(), keys);
        }
    }

    /// Combines the counts of each key. The ids of all `parts` refer to `keys`.
    pub fn sum(parts: &[&Self], keys: &Keys) -> Self {
        let mut sums: Vec<(bool, u64)> = vec![(false, 0); keys.len()];
        for part in parts {
            for (id, &count) in part.ids().zip(&part.small) {
                sums[id] = (true, sums[id].1 + u64::from(count));
            }
        }
        let small = sums.into_iter().enumerate().filter(|(_, (is_present, _))| *is_present);
        let small = small.filter_map(|(id, (_, sum))| match keys[id].is_maximum {
            true => Some((id, parts.iter().filter_map(|part| part.get(id)).max()?)),
            false => Some((id, sum.into())),
        });
        let large = parts.iter().flat_map(|part| part.large());
        Self::new(small.chain(large.map(|(id, count)| (id, count - Count::from(LARGE)))), keys)
    }

    /// The ids of `entries` refer to `keys`. Entries with the same id are combined into one count.
    pub fn new(entries: impl Iterator<Item = (KeyId, Count)>, keys: &Keys) -> Self {
        let mut builder = CountsBuilder::with_room_for(keys.len());
        entries.for_each(|(id, count)| builder.add(id, count, keys));
        builder.into_counts()
    }
}

/// Counts that are being gathered. Putting each in its key's place, and reading them off in order, is
/// quicker than sorting.
#[derive(Clone, Default)]
pub struct CountsBuilder {
    chunks: Vec<Chunk>,
    /// The counts that are marked [`LARGE`].
    large: BTreeMap<KeyId, Count>,
}

/// The counts of 64 consecutive ids, and a bit for each that has a count.
#[derive(Clone, Copy)]
struct Chunk {
    present: u64,
    small: [u32; 64],
}

const EMPTY: Chunk = Chunk { present: 0, small: [0; 64] };

impl CountsBuilder {
    pub fn with_room_for(keys: usize) -> Self {
        Self { chunks: vec![EMPTY; keys.div_ceil(64)], large: BTreeMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.chunks.iter().all(|chunk| chunk.present == 0)
    }

    /// `id` refers to `keys`. A second count for it is combined with the first.
    #[inline(always)]
    pub fn add(&mut self, id: KeyId, count: Count, keys: &Keys) {
        match self.chunks.get_mut(id / 64) {
            Some(chunk) if count < LARGE.into() && chunk.present & 1 << (id % 64) == 0 => {
                chunk.present |= 1 << (id % 64);
                chunk.small[id % 64] = count as u32;
            }
            _ => self.add_slowly(id, count, keys),
        }
    }

    /// Also handles a new chunk, a second count and a large one.
    #[inline(never)]
    fn add_slowly(&mut self, id: KeyId, count: Count, keys: &Keys) {
        self.chunks.resize(self.chunks.len().max(id / 64 + 1), EMPTY);
        let Chunk { present, small } = &mut self.chunks[id / 64];
        let small = &mut small[id % 64];
        let earlier = if *small == LARGE { self.large[&id] } else { Count::from(*small) };
        let count = keys[id].combine(earlier, count);
        *present |= 1 << (id % 64);
        *small = count.min(LARGE.into()) as u32;
        if *small == LARGE {
            self.large.insert(id, count);
        }
    }

    pub fn into_counts(self) -> Counts {
        let total = self.chunks.iter().map(|chunk| chunk.present.count_ones() as usize).sum();
        let (mut ids, mut small) = (vec![0; total], vec![0; total]);
        let mut free = ids.iter_mut().zip(&mut small);
        for (first, chunk) in (0..).step_by(64).zip(&self.chunks) {
            for (bit, (id, count)) in set_bits(chunk.present).zip(&mut free) {
                (*id, *count) = (first + bit as u32, chunk.small[bit]);
            }
        }
        let at = |id: KeyId| ids.partition_point(|&other| (other as KeyId) < id);
        let large = self.large.into_iter().map(|(id, count)| (at(id), count)).collect();
        Counts { ids, small, large }
    }
}

/// The positions of a word's ones.
#[inline(always)]
pub fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = NonZero::new(word)?.trailing_zeros();
        word &= word - 1;
        Some(bit as usize)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::keys::tests::keys;

    #[test]
    fn counts_of_one_key_add_up_exactly_past_64_bits() {
        let most = Count::from(u64::MAX);
        let counts = Counts::new([(1, most), (0, 5), (1, most)].into_iter(), &keys(&["a", "b"]));
        assert_eq!(counts.iter().collect::<Vec<_>>(), [(0, 5), (1, 36_893_488_147_419_103_230)]);
        assert_eq!([counts.get(0), counts.get(3)], [Some(5), None]);
    }

    #[test]
    fn parts_add_up_exactly_and_keep_the_highest_of_a_maximum() {
        let mut keys = Keys::clone(&keys(&["small", "absent", "large", "zero"]));
        let mut maximum = crate::model::Key::new("max");
        maximum.is_maximum = true;
        keys.insert(maximum);
        let [a, b] = [[(0, 1), (2, 1 << 40), (4, 7), (3, 0)], [(0, 2), (2, 5), (4, 9), (0, 4)]]
            .map(|entries| Counts::new(entries.into_iter(), &keys));
        let sum: Vec<_> = Counts::sum(&[&a, &b], &keys).iter().collect();
        assert_eq!(sum, [(0, 7), (2, (1 << 40) + 5), (3, 0), (4, 9)]);
    }

    #[test]
    fn a_builder_grows_to_any_id_and_carries_a_sum_over_32_bits() {
        let names: Vec<String> = (0..200).map(|number| format!("k{number}")).collect();
        let keys = keys(&names.iter().map(String::as_str).collect::<Vec<_>>());
        let mut builder = CountsBuilder::default();
        for (id, count) in [(199, 4_294_967_294), (64, 0), (3, 4_294_967_295), (199, 2), (63, 7)] {
            builder.add(id, count, &keys);
        }
        let counts: Vec<_> = builder.into_counts().iter().collect();
        assert_eq!(counts, [(3, 4_294_967_295), (63, 7), (64, 0), (199, 4_294_967_296)]);
    }
}
