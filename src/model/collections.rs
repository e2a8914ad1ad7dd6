//! Ordered collections with a hasher that suits short keys.

pub type Map<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
pub type Set<K> = indexmap::IndexSet<K, foldhash::fast::RandomState>;
