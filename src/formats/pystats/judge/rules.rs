//! What the judge asks about pystats counters.

use super::examiner::Examiner;
use super::floors::Floors;
use super::{omitted, signals};
use crate::compare::{Comparison, Glob, RowId, Slice};
use crate::document::Unit;
use crate::formats::pystats::align::{Aligned, Joined};
use crate::formats::pystats::data;
use crate::formats::pystats::keys::catalogue::{self, EXECUTIONS, Noise, UOP_EXECUTIONS};
use crate::formats::pystats::keys::spelling;
use crate::formats::pystats::naming::numbers::as_named;
use crate::judge::{self, Extent, Floor, FormatRules, Meaning, Meanings, Rate, Signal, Subject};
use crate::model::Key;

impl FormatRules for Aligned<'_> {
    fn meanings<'a>(&'a self, comparison: &'a Comparison) -> Meanings<'a> {
        let floors = Floors::new(comparison, Extent::Sums);
        Box::new(move |key| {
            let entry = catalogue::entry(key);
            let noise = entry.map_or(Noise::Events, |entry| entry.noise);
            let differs_by_version = entry.is_some_and(|entry| entry.pattern == EXECUTIONS)
                && self.changes.differs_by_version(key.index());
            Meaning {
                unit: if noise == Noise::Bytes { Unit::Bytes } else { Unit::Count },
                floor: if differs_by_version { Floor::NEVER } else { floors.of(noise) },
                is_rare: matches!(noise, Noise::Attempts | Noise::Optimizer),
                is_detail: noise == Noise::Detail,
            }
        })
    }

    fn examiner(&self, subject: Subject) -> judge::Examiner<'_> {
        let examiner = Examiner::new(self, subject);
        Box::new(move |member| examiner.examine(member))
    }

    fn join_for_findings<'a>(&'a self, slice: Slice<'a>) -> Comparison<'a> {
        self.join_without_pairs(slice)
    }

    fn signals(&self, comparison: &Comparison, extent: Extent) -> Vec<Signal> {
        signals::signals(Joined { aligned: self, comparison }, Floors::new(comparison, extent))
    }

    fn rates(&self, comparison: &Comparison, group: &str) -> Vec<Rate> {
        let rates =
            self.is_generic(group).then(|| Joined { aligned: self, comparison }.rates(Some(group)));
        rates.into_iter().flatten().collect()
    }

    fn renameable(&self, comparison: &Comparison) -> Vec<RowId> {
        let is_renameable = |ids: &&Vec<RowId>| {
            catalogue::entry(&comparison.row(ids[0]).key).is_none_or(|entry| {
                [EXECUTIONS, UOP_EXECUTIONS].contains(&entry.pattern)
                    || !entry.pattern.contains('*')
            })
        };
        comparison.shapes().iter().filter(is_renameable).flatten().copied().collect()
    }

    fn omits_as_zero(&self, keys: &Glob) -> bool {
        omitted::omits_as_zero(self, keys)
    }

    fn benchmark_of<'a>(&self, timing: &'a str) -> &'a str {
        let fits = |pattern: &str| {
            pattern.strip_suffix('*').map_or(pattern == timing, |start| timing.starts_with(start))
        };
        data::TIMINGS
            .rows()
            .find(|[pattern, _]| fits(pattern))
            .map_or(timing, |[_, benchmark]| benchmark)
    }

    fn spell(&self, text: &str) -> Option<Key> {
        Some(as_named(self.pair.runs(), spelling::spell(text).key))
    }
}
