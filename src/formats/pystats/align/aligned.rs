//! One run or two of pystats counters in one vocabulary.

use super::changes::Changes;
use super::renames::{self, UopOrigins};
use super::tier2::Tier2;
use super::{meanings, zeros};
use crate::compare::{Alignment, Comparison, Pair, Row, Slice, sides};
use crate::formats::pystats::keys::catalogue::{
    EXECUTIONS, MISSES, UOP_EXECUTIONS, UOP_MISSES, key_of,
};
use crate::formats::pystats::keys::version::{Version, is_number};
use crate::formats::pystats::naming::families::{Families, Kind, UNRATED};
use crate::model::{BASE, HEAD, Key, KeyId, Run, Shape};

pub struct Aligned<'a> {
    pub pair: Pair<'a>,
    /// Each side's families, under the names that the pair uses.
    pub families: [Families; 2],
    pub changes: Changes,
    pub tier2: [Tier2; 2],
    pub counts_gc_visits: [bool; 2],
    /// For each key of the pair, whether it counts how often one instruction follows another.
    pub are_pairs: Vec<bool>,
    uop_origins: UopOrigins,
}

impl<'a> Aligned<'a> {
    pub fn new(runs: &[&'a Run]) -> Self {
        let survey = || {
            let changes = match *runs {
                [base, head] => Changes::between(base, head),
                _ => Changes::default(),
            };
            let (families, tier2) = (sides(runs).map(Families::of), sides(runs).map(Tier2::of));
            (renames::renamed(runs, &changes), changes, families, tier2)
        };
        // Most pairs need no renames, so their keys are merged while that is found out.
        let (plain, (renamed, changes, mut families, tier2)) =
            rayon::join(|| Pair::without_renames(runs), survey);
        let (pair, uop_origins) = renamed.unwrap_or((plain, UopOrigins::default()));
        for (families, renames) in
            families.iter_mut().zip(&changes.renames).filter(|(_, renames)| !renames.is_empty())
        {
            families.rename(renames);
        }
        Self {
            are_pairs: pair.keys().iter().map(Key::is_pair).collect(),
            pair,
            families,
            changes,
            tier2,
            counts_gc_visits: sides(runs).map(zeros::counts_gc_visits),
            uop_origins,
        }
    }

    /// The family that an instruction belongs to or heads on either side.
    pub fn family_of<'s>(&'s self, opcode: &'s str) -> Option<&'s str> {
        self.families[HEAD].family_of(opcode).or_else(|| self.families[BASE].family_of(opcode))
    }

    pub fn is_family(&self, opcode: &str) -> bool {
        self.families.iter().any(|families| families.is_family(opcode))
    }

    /// Whether either side specializes this instruction in a way that counts towards the rates.
    pub fn is_generic(&self, opcode: &str) -> bool {
        self.families.iter().any(|families| families.kind(opcode) == Kind::Generic)
    }

    /// Whether this family's unspecialized executions and misses can be compared between the sides.
    pub fn has_comparable_slow_path(&self, family: &str) -> bool {
        let has_members = self.families.each_ref().map(|families| families.has_members(family));
        // An instruction that one version lacks would seem to run unspecialized more often in the other.
        let exists = |side: usize| {
            self.families[side].is_family(family)
                || self.pair.run(side).keys().contains(key_of(EXECUTIONS, family).as_str())
        };
        // A free-threaded build lists the members of `JUMP_BACKWARD`, and never uses them.
        let is_used = || {
            let has_run = |opcode: &String| {
                opcode != family && self.pair.keys().contains(&key_of(EXECUTIONS, opcode))
            };
            self.families
                .iter()
                .any(|families| families.instructions_of(family).iter().any(has_run))
        };
        let both_specialize_alike = has_members == [true; 2]
            && !self.changes.splits_or_fuses_instructions()
            && (!UNRATED.contains(&family) || is_used());
        (both_specialize_alike
            || (has_members != [false; 2]
                && self.is_generic(family)
                && exists(BASE)
                && exists(HEAD)))
            && !self.changes.moved.contains_key(family)
    }

    /// The family whose slow path holds this instruction's executions and misses, if that can be
    /// compared. An instruction that was split off a family, as `CALL_KW` was, still counts with it.
    pub fn slow_path_of<'s>(&'s self, opcode: &'s str) -> Option<&'s str> {
        let is_member = || self.families.iter().any(|families| families.has_member(opcode));
        let wholes = self.changes.parts.get(opcode).filter(|_| !is_member()).into_iter().flatten();
        [opcode]
            .into_iter()
            .chain(wholes.copied())
            .find(|family| self.has_comparable_slow_path(family))
    }

    /// An instruction's family, or the instruction itself if it has none. `None` if the two
    /// versions use either of them differently.
    pub fn kind_of<'s>(&'s self, opcode: &'s str) -> Option<&'s str> {
        let kind = self.family_of(opcode).unwrap_or(opcode);
        Some(kind).filter(|kind| {
            !self.changes.differs_by_version(opcode) && !self.changes.differs_by_version(kind)
        })
    }

    pub fn has_numbered_opcodes(&self) -> bool {
        let shape = Shape::of(EXECUTIONS);
        self.pair.keys().iter().any(|key| key.has_shape(shape) && is_number(key.index()))
    }

    /// The rows of a slice but for its pairs, which are nine in ten and make no finding.
    pub fn join_without_pairs(&'a self, slice: Slice<'a>) -> Comparison<'a> {
        self.join_keys(slice, |key| !self.are_pairs[key])
    }

    fn join_keys(&'a self, slice: Slice<'a>, is_wanted: impl Fn(KeyId) -> bool) -> Comparison<'a> {
        let mut comparison = Comparison::join(&self.pair, slice, is_wanted);
        zeros::fill_zeros(&mut comparison, self.tier2);
        zeros::clear_idle_counters(&mut comparison);
        zeros::clear_gc_visits(&mut comparison, self.counts_gc_visits);
        renames::note_changes(&mut comparison, &self.changes, &self.uop_origins);
        meanings::mark_new_meanings(&mut comparison, self.tier2);
        self.mark_impossible_misses(&mut comparison);
        comparison
    }

    /// CPython has at times booked misses on the wrong instruction (cpython#116760, #123197).
    fn mark_impossible_misses(&self, comparison: &mut Comparison) {
        let mut ids = Vec::new();
        for (misses, executions) in [(MISSES, EXECUTIONS), (UOP_MISSES, UOP_EXECUTIONS)] {
            // Text typed by hand may give misses without executions. A family's misses are those of
            // its members, so they may exceed the executions of its generic instruction.
            let exceeds = |row: &&Row| {
                let runs = comparison.counts(&key_of(executions, row.key.index()));
                let is_over =
                    |side: usize| runs[side] > Some(0) && row.reliable()[side] > runs[side];
                (is_over(BASE) || is_over(HEAD)) && !self.is_family(row.key.index())
            };
            ids.extend(comparison.shaped(misses).filter(exceeds).map(|row| row.id));
        }
        comparison.mark_unreliable(&ids, "counted more misses than executions");
    }

    /// 3.11 counts each miss as an execution of the generic instruction too, and always counts start-up.
    pub fn is_3_11(&self, side: usize) -> bool {
        Version::of(self.pair.run(side)) == Some(Version::V3_11)
    }

    pub fn both_or_neither_ran_tier2(&self) -> bool {
        (self.tier2[BASE] == Tier2::Off) == (self.tier2[HEAD] == Tier2::Off)
    }
}

impl Alignment for Aligned<'_> {
    fn pair(&self) -> &Pair<'_> {
        &self.pair
    }

    fn join<'a>(&'a self, slice: Slice<'a>) -> Comparison<'a> {
        self.join_keys(slice, |_| true)
    }
}

/// A joined slice, with what is known of its vocabulary.
#[derive(Clone, Copy)]
pub struct Joined<'a> {
    pub aligned: &'a Aligned<'a>,
    pub comparison: &'a Comparison<'a>,
}
