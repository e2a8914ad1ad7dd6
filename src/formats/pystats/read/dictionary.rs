//! The keys that a reader's JSON files share.

use crate::formats::pystats::keys::spelling::{Class, Spelled};
use crate::formats::pystats::keys::version::Markers;
use crate::input::{KeyBudget, Problem};
use crate::model::{KeyId, Keys};

/// What one spelling of a key means.
#[derive(Clone, Copy)]
pub struct Word {
    /// An index into the dictionary's flags if `class` is `Flag`, and into its counters otherwise.
    pub id: u32,
    pub class: Class,
    pub markers: Markers,
}

#[derive(Default)]
pub struct Dictionary {
    counters: Keys,
    flags: Keys,
    pub has_maxima: bool,
    budget: KeyBudget,
}

impl Dictionary {
    /// Makes room for the first file's keys. Later files mostly repeat them.
    pub fn expect(&mut self, keys: usize) {
        if self.counters.is_empty() {
            self.counters.reserve(keys);
        }
    }

    #[inline(always)]
    pub fn word(&mut self, spelled: Spelled) -> Result<Word, Problem> {
        let length = spelled.key.as_str().len();
        Problem::check_key_length(spelled.key.as_str())?;
        self.has_maxima |= spelled.key.is_maximum;
        let keys = if spelled.class == Class::Flag { &mut self.flags } else { &mut self.counters };
        let (new_id, id) = (keys.len(), keys.insert(spelled.key));
        if id == new_id || self.budget.is_spent() {
            self.budget.spend(length)?;
        }
        Ok(Word { id: id as u32, class: spelled.class, markers: spelled.markers })
    }

    pub fn is_full(&self) -> bool {
        self.budget.is_spent()
    }

    /// The instruction that a flag marks as specializable.
    pub fn flagged(&self, flag: KeyId) -> &str {
        self.flags[flag].index()
    }

    pub fn keys(&self) -> &Keys {
        &self.counters
    }

    pub fn into_keys(self) -> Keys {
        self.counters
    }
}
