//! The keys of a run or of a pair, each with a number.

use std::ops::Index;
use std::sync::Arc;

use super::collections::Set;
use super::key::Key;

/// A key's position in the list of keys that the counts belong to.
pub type KeyId = usize;

const ABSENT: u32 = u32::MAX;

/// Distinct keys, numbered from 0 in the order in which they were added.
///
/// The runs of a series have nearly the same keys. So lists draw on one pool, and are copied and
/// merged as numbers, with no hashing.
#[derive(Clone, Debug, Default)]
pub struct Keys {
    pool: Arc<Set<Key>>,
    /// Keys that the pool lacks. Their places follow those of the pool.
    others: Set<Key>,
    /// The place of each id.
    places: Vec<u32>,
    /// The id at each place, or `ABSENT`.
    ids: Vec<u32>,
}

impl Keys {
    /// An empty list that draws on the same pool.
    pub fn emptied(&self) -> Self {
        Self { pool: self.pool.clone(), ids: vec![ABSENT; self.pool.len()], ..Self::default() }
    }

    /// Ends a reader's list, so that it can be the pool of the lists that are made from it.
    pub fn pooled(mut self) -> Arc<Self> {
        if self.pool.is_empty() {
            self.pool = std::mem::take(&mut self.others).into();
        }
        self.into()
    }

    pub fn reserve(&mut self, more: usize) {
        self.others.reserve(more);
        self.places.reserve(more);
        self.ids.reserve(more);
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// In the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = &Key> + Clone {
        self.places.iter().map(|&place| self.at(place as usize))
    }

    pub fn id_of(&self, key: &str) -> Option<KeyId> {
        let other = || Some(self.pool.len() + self.others.get_index_of(key)?);
        self.id_at(self.pool.get_index_of(key).or_else(other)?)
    }

    pub fn contains(&self, key: &str) -> bool {
        self.id_of(key).is_some()
    }

    /// Returns the key's id, which is a new one unless the list has the key.
    #[inline]
    pub fn insert(&mut self, key: Key) -> KeyId {
        let place = self.place_for(key);
        self.insert_place(place)
    }

    /// Adds the wanted keys of another list. Returns the id here of each of its keys, which is
    /// `KeyId::MAX` for those that were not wanted.
    pub fn merge(&mut self, other: &Self, is_wanted: impl Fn(KeyId) -> bool) -> Vec<KeyId> {
        let shared_places = if Arc::ptr_eq(&self.pool, &other.pool) { self.pool.len() } else { 0 };
        let merge = |(id, &place): (KeyId, &u32)| match place as usize {
            _ if !is_wanted(id) => KeyId::MAX,
            place if place < shared_places => self.insert_place(place),
            place => {
                let key = other.at(place);
                self.id_of(key.as_str()).unwrap_or_else(|| self.insert(key.clone()))
            }
        };
        other.places.iter().enumerate().map(merge).collect()
    }

    /// Gives an id another key. Returns false, and changes nothing, if a different id has that key.
    pub fn replace(&mut self, id: KeyId, key: Key) -> bool {
        let place = self.place_for(key);
        if self.id_at(place).is_some_and(|holder| holder != id) {
            return false;
        }
        self.ids[self.places[id] as usize] = ABSENT;
        (self.places[id], self.ids[place]) = (place as u32, id as u32);
        true
    }

    #[inline]
    fn at(&self, place: usize) -> &Key {
        self.pool.get_index(place).unwrap_or_else(|| &self.others[place - self.pool.len()])
    }

    #[inline]
    fn id_at(&self, place: usize) -> Option<KeyId> {
        Some(self.ids[place]).filter(|&id| id != ABSENT).map(|id| id as KeyId)
    }

    #[inline]
    fn place_for(&mut self, key: Key) -> usize {
        self.pool.get_index_of(&key).unwrap_or_else(|| {
            let (at, is_new) = self.others.insert_full(key);
            self.ids.extend(is_new.then_some(ABSENT));
            self.pool.len() + at
        })
    }

    #[inline]
    fn insert_place(&mut self, place: usize) -> KeyId {
        self.id_at(place).unwrap_or_else(|| {
            self.ids[place] = self.places.len() as u32;
            self.places.push(place as u32);
            self.places.len() - 1
        })
    }
}

impl Index<KeyId> for Keys {
    type Output = Key;

    #[inline]
    fn index(&self, id: KeyId) -> &Key {
        self.at(self.places[id] as usize)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn keys(names: &[&str]) -> Arc<Keys> {
        let mut keys = Keys::default();
        for name in names {
            keys.insert(Key::new(name));
        }
        keys.pooled()
    }

    #[test]
    fn a_list_holds_only_the_keys_of_its_pool_that_were_added_to_it() {
        let (all, foreign) = (keys(&["a", "b", "c"]), keys(&["x", "c", "a"]));
        let mut some = all.emptied();
        assert_eq!(some.merge(&all, |id| id == 2), [KeyId::MAX, KeyId::MAX, 0]);
        assert_eq!(some.merge(&foreign, |_| true), [1, 0, 2]);
        assert_eq!(some.iter().map(Key::as_str).collect::<Vec<_>>(), ["c", "x", "a"]);
        assert_eq!(["a", "b", "x", "y"].map(|key| some.id_of(key)), [Some(2), None, Some(1), None]);
    }

    #[test]
    fn a_key_is_replaced_only_by_one_that_no_other_id_has() {
        let mut keys = Keys::clone(&keys(&["a", "b"]));
        let done = [(0, "b"), (1, "z"), (0, "b")].map(|(id, key)| keys.replace(id, Key::new(key)));
        assert_eq!(done, [false, true, true]);
        assert_eq!(["a", "b", "z"].map(|key| keys.id_of(key)), [None, Some(0), Some(1)]);
    }
}
