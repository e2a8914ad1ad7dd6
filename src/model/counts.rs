//! Counts by key, stored compactly, since a series of runs holds millions.

use super::collections::Set;
use super::count::Count;
use super::key::Key;

/// A key's position in the list of keys that the counts belong to.
pub type KeyId = usize;

/// One count for each of some keys, in the order of their ids.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    ids: Vec<u32>,
    low_halves: Vec<u64>,
    /// Empty unless a count exceeds 64 bits.
    high_halves: Vec<u64>,
}

impl Counts {
    pub fn iter(&self) -> impl Iterator<Item = (KeyId, Count)> {
        self.ids.iter().enumerate().map(|(at, &id)| (id as KeyId, self.at(at)))
    }

    pub fn get(&self, id: KeyId) -> Option<Count> {
        self.ids.binary_search(&(id as u32)).ok().map(|at| self.at(at))
    }

    #[inline]
    fn at(&self, at: usize) -> Count {
        let high = self.high_halves.get(at).copied().unwrap_or(0);
        Count::from(high) << 64 | Count::from(self.low_halves[at])
    }

    /// Sorts the entries, and makes one count of those with the same id among `keys`.
    pub fn new(mut entries: Vec<(KeyId, Count)>, keys: &Set<Key>) -> Self {
        entries.sort_unstable_by_key(|&(id, _)| id);
        entries.dedup_by(|later, kept| {
            let is_same = later.0 == kept.0;
            if is_same {
                kept.1 = keys[kept.0].combine(kept.1, later.1);
            }
            is_same
        });
        let halves = |shift: u32| entries.iter().map(move |&(_, count)| (count >> shift) as u64);
        Self {
            ids: entries.iter().map(|&(id, _)| id as u32).collect(),
            low_halves: halves(0).collect(),
            high_halves: if halves(64).any(|high| high > 0) {
                halves(64).collect()
            } else {
                Vec::new()
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_of_one_key_add_up_exactly_past_64_bits() {
        let most = Count::from(u64::MAX);
        let counts = Counts::new(
            vec![(1, most), (0, 5), (1, most)],
            &["a", "b"].map(Key::new).into_iter().collect(),
        );
        assert_eq!(counts.iter().collect::<Vec<_>>(), [(0, 5), (1, 36_893_488_147_419_103_230)]);
        assert_eq!([counts.get(0), counts.get(3)], [Some(5), None]);
    }
}
