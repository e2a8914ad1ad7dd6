//! What every section is made from, and which section a counter belongs to.

use std::borrow::Cow;

use crate::compare::Row;
use crate::formats::pystats::align::Joined;
use crate::formats::pystats::keys::catalogue::FREE_FORM;
use crate::model::{Key, Map};
use crate::report::{Tables, label_from_field};

pub const EXECUTION_COUNTS: &str = "Execution counts";
pub const SPECIALIZATION: &str = "Specialization stats";
pub const CALLS: &str = "Call stats";
pub const OBJECTS: &str = "Object stats";
pub const GC: &str = "GC stats";
pub const TIER_2: &str = "Optimization (tier 2) stats";
pub const FREE_THREADING: &str = "Free-threading stats";
pub const RARE_EVENTS: &str = "Rare events";

/// The built-in section for a key, known or not.
pub fn home_of(key: &Key) -> Option<&'static str> {
    Some(match key.root() {
        "opcode" if key.as_str().contains("].specialization.") => SPECIALIZATION,
        "opcode" => EXECUTION_COUNTS,
        "call" => CALLS,
        "object" => OBJECTS,
        "gc" => GC,
        "optimization" => TIER_2,
        "ft" => FREE_THREADING,
        "rare_event" => RARE_EVENTS,
        _ => return None,
    })
}

pub fn title_of(key: &Key) -> Cow<'static, str> {
    match home_of(key) {
        Some(title) => title.into(),
        None if key.root() == FREE_FORM => "Free-form counters".into(),
        None => label_from_field(key.root()).to_string().into(),
    }
}

/// What the sections are made from.
pub struct Sheet<'a> {
    pub joined: Joined<'a>,
    pub tables: Tables<'a>,
    /// Rows that the catalogue lacks, by their built-in section.
    pub unknown: Map<Option<&'static str>, Vec<&'a Row>>,
}

impl<'a> Sheet<'a> {
    pub fn rows(&self, pattern: &str) -> Vec<&'a Row> {
        self.joined.comparison.shaped(pattern).collect()
    }

    pub fn unknown_in(&self, section: Option<&'static str>) -> &[&'a Row] {
        self.unknown.get(&section).map_or(&[], Vec::as_slice)
    }
}
