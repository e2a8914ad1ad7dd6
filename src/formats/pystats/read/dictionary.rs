//! The keys that a reader's JSON files share, so that each spelling is understood once.

use crate::formats::pystats::keys::spelling::{Class, spell};
use crate::formats::pystats::keys::version::Markers;
use crate::input::{KeyBudget, Problem};
use crate::model::{Key, KeyId, Map, Set};

/// What one spelling means.
#[derive(Clone, Copy)]
pub struct Word {
    /// Flags and counters are numbered apart.
    pub id: KeyId,
    pub class: Class,
    pub markers: Markers,
}

#[derive(Default)]
pub struct Dictionary {
    counters: Set<Key>,
    flags: Set<Key>,
    /// `None` during the first file, which is often the only one.
    spellings: Option<Map<Box<str>, Word>>,
    budget: KeyBudget,
    spelling_budget: KeyBudget,
}

impl Dictionary {
    pub fn remember_spellings(&mut self) {
        self.spellings.get_or_insert_default();
    }

    #[inline]
    pub fn look_up(&mut self, text: &str) -> Result<Word, Problem> {
        match self.spellings.as_ref().and_then(|spellings| spellings.get(text)) {
            Some(&word) => Ok(word),
            None => self.learn(text),
        }
    }

    fn learn(&mut self, text: &str) -> Result<Word, Problem> {
        let spelled = spell(text);
        Problem::check_key_length(spelled.key.as_str())?;
        let keys = if spelled.class == Class::Flag { &mut self.flags } else { &mut self.counters };
        let (id, is_new) = keys.insert_full(spelled.key);
        if is_new || self.budget.is_spent() {
            self.budget.spend(text.len())?;
        }
        let word = Word { id, class: spelled.class, markers: spelled.markers };
        if let Some(spellings) = &mut self.spellings
            && self.spelling_budget.spend(text.len()).is_ok()
        {
            spellings.insert(text.into(), word);
        }
        Ok(word)
    }

    /// The instruction that a flag is on.
    pub fn flagged(&self, flag: KeyId) -> &str {
        self.flags[flag].index()
    }

    pub fn keys(&self) -> &Set<Key> {
        &self.counters
    }

    pub fn into_keys(self) -> Set<Key> {
        self.counters
    }
}
