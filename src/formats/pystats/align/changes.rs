//! Decides which of the changes in `data/changes.tsv` lie between two runs.

use std::ops::RangeInclusive;

use crate::formats::pystats::data;
use crate::formats::pystats::keys::catalogue::{EXECUTIONS, counted_opcodes, key_of};
use crate::formats::pystats::keys::tables::Table;
use crate::formats::pystats::keys::version::Version;
use crate::model::{BASE, Benchmark, HEAD, Map, Run, Set, Text, text};

/// How the instruction sets of two runs relate.
#[derive(Debug, Default)]
pub struct Changes {
    /// For each side, from a name that it uses to the other side's name.
    pub renames: [Map<String, String>; 2],
    /// The targets of merges: instructions that took over another's count, and that the older side
    /// may have too.
    pub merged: Set<String>,
    /// From an instruction that was split or fused to the totals that it is judged in. A total is
    /// listed twice if the instruction counts twice in it.
    pub parts: Map<&'static str, Vec<&'static str>>,
    /// Instructions that are not judged, with the version that changed their use.
    pub moved: Map<&'static str, &'static str>,
    /// Whether the sides are surely from different versions.
    pub crosses_versions: bool,
}

struct Vocabulary<'a> {
    run: &'a Run,
    releases: RangeInclusive<Version>,
    /// The instructions that the run counts or flags, under the run's own names.
    opcodes: Set<String>,
    /// The specializations in the run's table, whether or not they ran.
    members: Vec<String>,
}

impl<'a> Vocabulary<'a> {
    fn of(run: &'a Run) -> Self {
        let versions = Version::range_of(run);
        let opcodes = counted_opcodes(run)
            .into_iter()
            .map(str::to_owned)
            .chain(Table::Flagged.of(&run.about).keys().cloned())
            .collect();
        let members = Table::Specialized.of(&run.about).keys().cloned().collect();
        Self {
            run,
            releases: versions.start().release()..=versions.end().release(),
            opcodes,
            members,
        }
    }

    fn has(&self, pattern: &str) -> bool {
        match pattern.split_once('*') {
            Some((start, end)) => {
                self.opcodes.iter().any(|opcode| opcode.strip_circumfix(start, end).is_some())
            }
            None => self.opcodes.contains(pattern),
        }
    }

    /// Whether only benchmarks that `other` lacks ran the instruction, so that its absence there says nothing.
    fn ran_only_where_unmatched(&self, opcode: &str, other: &Run) -> bool {
        let id = self.run.keys().id_of(&key_of(EXECUTIONS, opcode));
        let ran_it =
            |benchmark: &&Benchmark| id.and_then(|id| benchmark.first().counts.get(id)).is_some();
        let mut users = self.run.benchmarks().iter().filter(ran_it).peekable();
        !self.run.is_sums()
            && !other.is_sums()
            && users.peek().is_some()
            && users.all(|user| other.benchmark(&user.name).is_none())
    }

    fn could_precede(&self, new: &Self, version: Version) -> bool {
        *self.releases.start() <= version && version <= *new.releases.end()
    }

    /// Whether the run is from the release just before `version`, or later. An early pre-release of
    /// `version` prints the same keys as that release, so it looks like one.
    fn may_be_early(&self, version: Version) -> bool {
        self.releases.start().minor() + 1 >= version.minor()
    }

    /// Whether `new` has a change that `version` made and `self` lacks. `data/changes.tsv` explains
    /// `witness`. A run of `version` itself may simply not have executed the witness, so it counts
    /// as a pre-release from before the change only if it `has_old_name`.
    fn is_before(&self, new: &Self, version: Version, witness: &str, has_old_name: bool) -> bool {
        let by_version = *self.releases.end() < version && version <= *new.releases.start();
        if witness.starts_with('!') {
            let is_gone = |name: &str| {
                self.has(name)
                    && (by_version
                        || (!new.has(name) && !self.ran_only_where_unmatched(name, new.run)))
            };
            return witness.split(['!', ' ']).any(is_gone) && new.may_be_early(version);
        }
        let could_differ =
            self.could_precede(new, version) && (*self.releases.start() < version || has_old_name);
        by_version
            || (could_differ && !witness.is_empty() && new.has(witness) && !self.has(witness))
    }
}

/// What `*` stands for, if `name` fits the pattern.
fn capture<'a>(pattern: &str, name: &'a str) -> Option<&'a str> {
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_circumfix(start, end),
        None => (pattern == name).then_some(""),
    }
}

/// The renames and merges that an instruction took part in, as sentences.
pub fn history(opcode: &str, exists: impl Fn(&str) -> bool) -> Vec<Text> {
    let step = |[version, relation, old, new, _]: [&'static str; 5]| {
        let verb = match relation {
            "rename" => " renamed ",
            "merge" => " merged ",
            _ => return None,
        };
        let rest = capture(old, opcode).or_else(|| capture(new, opcode))?;
        let [old, new] = [old, new].map(|pattern| pattern.replace('*', rest));
        let link = if relation == "rename" { " to " } else { " into " };
        exists(&old).then(|| text!(version, verb, Text::code(old), link, Text::code(new)))
    };
    data::CHANGES.rows().filter_map(step).collect()
}

impl Changes {
    pub fn between(base: &Run, head: &Run) -> Self {
        let sides = [base, head].map(Vocabulary::of);
        let [a, b] = [&sides[BASE].releases, &sides[HEAD].releases];
        let mut changes = Self {
            crosses_versions: a.end() < b.start() || b.end() < a.start(),
            ..Self::default()
        };
        let mut last_folded = [None; 2];
        for [version, relation, name, target, witness] in data::CHANGES.rows() {
            let version = Version::named(version);
            let row_witness = if witness == "=" { name } else { witness };
            for old in [BASE, HEAD] {
                let has_old_name =
                    matches!(relation, "rename" | "merge") || last_folded[old] == version;
                let applies = |witness: &str| {
                    version.is_some_and(|version| {
                        sides[old].is_before(&sides[1 - old], version, witness, has_old_name)
                    })
                };
                match relation {
                    "part"
                        if applies(row_witness)
                            || (version.is_none() && changes.splits_or_fuses_instructions()) =>
                    {
                        changes.parts.insert(name, target.split(' ').collect());
                    }
                    "moved" if applies(row_witness) => {
                        changes.moved.extend(version.map(|version| (name, version.name())))
                    }
                    "rename" | "merge"
                        if applies(witness)
                            || version.is_some_and(|version| {
                                sides[old].could_precede(&sides[1 - old], version)
                            }) =>
                    {
                        let mut renames = changes.matching_renames(old, &sides[old], name, target);
                        // Text that mixes versions may hold the old name on the newer side too.
                        renames.retain(|from, to| {
                            !sides[1 - old].has(from)
                                && applies(if witness == "=" { to } else { witness })
                        });
                        for (from, to) in renames {
                            changes.rename(old, &sides[old], from, to, relation == "merge");
                            last_folded[old] = version;
                        }
                    }
                    _ => {}
                }
            }
        }
        changes
    }

    /// Maps each of the side's names that fits `pattern`, as renamed so far, to its new name under `target`.
    fn matching_renames(
        &self,
        side: usize,
        vocabulary: &Vocabulary,
        pattern: &str,
        target: &str,
    ) -> Map<String, String> {
        let names = vocabulary.opcodes.iter().chain(&vocabulary.members);
        names
            .map(|name| self.renames[side].get(name).unwrap_or(name))
            .filter_map(|name| {
                capture(pattern, name).map(|rest| (name.clone(), target.replace('*', rest)))
            })
            .collect()
    }

    /// Records a rename. `from` is a name that the side uses, or the result of an earlier version's rename.
    fn rename(
        &mut self,
        side: usize,
        vocabulary: &Vocabulary,
        from: String,
        to: String,
        is_merge: bool,
    ) {
        for earlier in self.renames[side].values_mut().filter(|earlier| **earlier == from) {
            earlier.clone_from(&to);
        }
        if is_merge {
            self.merged.insert(to.clone());
        }
        if vocabulary.opcodes.contains(&from) || vocabulary.members.contains(&from) {
            self.renames[side].entry(from).or_insert(to);
        }
    }

    /// Whether instructions were split or fused, so that their number changes while the work does not.
    pub fn splits_or_fuses_instructions(&self) -> bool {
        !self.parts.is_empty()
    }

    /// Whether an instruction's count can differ between the versions even if the work is the same.
    pub fn differs_by_version(&self, opcode: &str) -> bool {
        self.is_in_total(opcode) || self.moved.contains_key(opcode)
    }

    /// Whether an instruction is judged in a total rather than alone.
    pub fn is_in_total(&self, opcode: &str) -> bool {
        self.parts.contains_key(opcode)
            || self.parts.values().any(|totals| totals.contains(&opcode))
    }
}
