//! Sorting and grouping, with one sort that is compiled once.
//!
//! The standard library compiles a whole sort for each closure, and a whole tree for each kind of
//! `BTreeMap`. A hundred of them would add a fifth to the time that this crate takes to build.

use std::cmp::Ordering;

/// Stable sorts. Only a loop that a profile shows to be hot is better off with `sort_unstable`.
pub trait Arrange<T> {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Works each item's key out once.
    fn arrange_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K);

    fn arrange(&mut self)
    where
        T: Ord,
    {
        self.arrange_by(T::cmp);
    }
}

impl<T> Arrange<T> for [T] {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        apply(&swaps(self.len(), &|a, b| compare(&self[a], &self[b])), self);
    }

    fn arrange_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        apply(&swaps(self.len(), &|a, b| keys[a].cmp(&keys[b])), self);
    }
}

/// Each key with its values. The keys are sorted, and the values keep their order.
pub fn grouped<K: Ord, V>(entries: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut entries: Vec<(K, V)> = entries.into_iter().collect();
    entries.arrange_by(|a, b| a.0.cmp(&b.0));
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in entries {
        match groups.last_mut() {
            Some((last, values)) if *last == key => values.push(value),
            _ => groups.push((key, vec![value])),
        }
    }
    groups
}

/// The distinct items, sorted.
pub fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.arrange();
    items.dedup();
    items
}

/// For each position in turn, the position to swap it with in order to sort a list.
#[inline(never)]
fn swaps(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources: Vec<usize> = (0..length).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    for at in 0..length {
        // An item that stood at an earlier position has been swapped away from there.
        while sources[at] < at {
            sources[at] = sources[sources[at]];
        }
    }
    sources
}

fn apply<T>(swaps: &[usize], items: &mut [T]) {
    for (at, &other) in swaps.iter().enumerate() {
        items.swap(at, other);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn sorts_and_groups_agree_with_the_standard_library(items: Vec<(u8, u8)>) {
            let items: Vec<_> = items.into_iter().map(|(key, value)| (key % 16, value)).collect();
            let [mut expected, mut by_key, mut by] = [(); 3].map(|()| items.clone());
            expected.sort_by_key(|item| item.0);
            by_key.arrange_by_key(|item| item.0);
            by.arrange_by(|a, b| a.0.cmp(&b.0));
            prop_assert_eq!([&by_key, &by], [&expected; 2]);

            let mut groups: BTreeMap<u8, Vec<u8>> = BTreeMap::new();
            items.iter().for_each(|&(key, value)| groups.entry(key).or_default().push(value));
            prop_assert!(distinct(items.iter().map(|item| item.0)).iter().eq(groups.keys()));
            prop_assert_eq!(grouped(items), Vec::from_iter(groups));
        }
    }
}
