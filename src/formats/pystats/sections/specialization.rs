//! How well each family specializes, and all of them together.

use std::cmp::Reverse;

use super::sheet::{SPECIALIZATION, Sheet};
use crate::compare::Row;
use crate::document::{Block, Cell};
use crate::formats::pystats::judge::rates::Effectiveness;
use crate::formats::pystats::keys::catalogue::{self, *};
use crate::formats::pystats::keys::version::is_number;
use crate::judge::{FormatRules, Rate};
use crate::model::{Arrange, BASE, Count, HEAD, Map, Text, text};
use crate::report::{Order, Section, Tables};

const FAMILY_COUNTERS: [&str; 6] = [HITS, DEFERRED, MISSES, DEOPTS, SUCCESSES, FAILURES];

/// The rows of one family.
#[derive(Default)]
pub struct Family<'a> {
    counters: Vec<&'a Row>,
    executions: Vec<&'a Row>,
    kinds: Vec<&'a Row>,
}

impl Family<'_> {
    fn rows(&self) -> impl Iterator<Item = &Row> {
        self.counters.iter().chain(&self.executions).chain(&self.kinds).copied()
    }
}

impl<'a> Sheet<'a> {
    pub(super) fn families(&self) -> Map<&'a str, Family<'a>> {
        let joined = self.joined;
        let mut families: Map<&str, Family> = Map::default();
        for pattern in FAMILY_COUNTERS {
            // Members record only misses, and those are shown in a separate table.
            for row in self
                .rows(pattern)
                .into_iter()
                .filter(|row| pattern != MISSES || joined.aligned.is_family(row.key.index()))
            {
                families.entry(row.key.index()).or_default().counters.push(row);
            }
        }
        for row in self.rows(FAILURE_KINDS) {
            families.entry(row.key.index()).or_default().kinds.push(row);
        }
        for row in self.rows(EXECUTIONS) {
            let name = joined.aligned.family_of(row.key.index()).unwrap_or(row.key.index());
            if let Some(family) = families.get_mut(name) {
                family.executions.push(row);
            }
        }
        families
    }

    pub(super) fn specialization(&self) -> Section {
        let mut families: Vec<_> = self.families().into_iter().collect();
        families.arrange_by_key(|(name, family)| {
            (Reverse(family.rows().map(|row| (row.change_size(), row.reliable())).max()), *name)
        });
        let changed =
            families.iter().filter(|(_, family)| family.rows().any(Row::is_changed)).count();
        let fold = |(name, family): &(&str, Family)| {
            self.fold(
                Text::code(*name),
                &family.rows().collect::<Vec<_>>(),
                "counter",
                self.family_tables(name, family),
            )
        };
        let mut blocks: Vec<Block> = families.iter().take(256).filter_map(fold).collect();
        blocks.extend(
            self.glossary(
                &families.iter().flat_map(|(_, family)| family.rows()).collect::<Vec<_>>(),
            ),
        );
        blocks.extend(self.unknown_tables(self.unknown_in(Some(SPECIALIZATION))));
        Section {
            title: SPECIALIZATION.into(),
            summary: self.tables.tally_of(changed, families.len(), "instruction family"),
            blocks,
        }
    }

    pub(super) fn family_tables(&self, name: &str, family: &Family) -> Vec<Block> {
        let pattern = |row: &Row| catalogue::entry(&row.key).map_or_default(|entry| entry.pattern);
        let attempts = Tables::sum(
            family
                .counters
                .iter()
                .copied()
                .filter(|row| [SUCCESSES, FAILURES].contains(&pattern(row))),
        );
        // Without names the members are unknown, and so is the family's size.
        let executions = if is_number(name) {
            [None; 2]
        } else {
            Tables::sum(family.executions.iter().copied())
        };
        // CPython counts `hit` inconsistently, and the JIT adds to it, so hits are worked out as
        // the members' executions minus their misses.
        let members = Tables::sum(family.executions.iter().copied().filter(|row| {
            self.joined.aligned.families.iter().any(|families| families.has_member(row.key.index()))
        }));
        let misses =
            self.joined.comparison.get(&key_of(MISSES, name)).map_or([Some(0); 2], Row::reliable);
        let completed =
            Row::derived("", [BASE, HEAD].map(|side| members[side]?.checked_sub(misses[side]?)));
        let completed = Some(completed).filter(|row| row.counts() != [None; 2]);
        let denominator = |row: &Row| match pattern(row) {
            SUCCESSES | FAILURES => attempts,
            HITS | DEOPTS => [None; 2],
            _ => executions,
        };
        let label = |row: &Row| {
            catalogue::entry(&row.key)
                .map_or("Specialized runs without a miss", |entry| entry.label)
                .into()
        };
        let rates = self.joined.aligned.rates(self.joined.comparison, name);
        let mut blocks: Vec<Block> =
            rates_sentence(&rates).map(Block::Paragraph).into_iter().collect();
        let counters = self.tables.of("Counter", Order::Listed).share_of(denominator);
        blocks
            .extend(counters.build(completed.iter().chain(family.counters.iter().copied()), label));

        let failures = Tables::sum(family.kinds.iter().copied());
        let kinds =
            self.tables.of("Failure kind", Order::ChangesFirst).limit(100).share_of(|_| failures);
        blocks.extend(
            kinds.build(family.kinds.iter().copied(), |row| Text::code(row.key.indexes()[1])),
        );
        if family.executions.len() > 1 {
            let instructions = self
                .tables
                .of("Instruction", Order::ChangesFirst)
                .limit(100)
                .share_of(|_| executions);
            blocks.extend(
                instructions.build(family.executions.iter().copied(), crate::report::index_label),
            );
        }
        blocks
    }

    pub(super) fn effectiveness(&self) -> Section {
        let sums = [BASE, HEAD].map(|side| self.joined.effectiveness(side, None));
        let class = |name, count: fn(Effectiveness) -> Count| {
            Row::derived(name, sums.map(|sums| sums.map(count)))
        };
        let classes = [
            class("Basic", |sums| sums.basic),
            class("Not specialized", |sums| sums.unspecialized),
            class("Specialized hits", |sums| sums.hits),
            class("Specialized misses", |sums| sums.misses),
        ];
        let total = Tables::sum(&classes);
        let mut blocks = Vec::new();
        if total != [None; 2] {
            blocks = self
                .tables
                .of("Instructions", Order::Listed)
                .share_of(|_| total)
                .build(&classes, |row| text!(row.key.to_string()));
            blocks.push(Block::Paragraph(Text::marked(
                "Each execution is in one class. Basic instructions are those with no specializations, and the `RESUME`, `LOAD_CONST` and `JUMP_BACKWARD` families, so that versions compare.",
            )));
        }
        let deferred = self.rows(DEFERRED);
        let misses: Vec<&Row> = self
            .rows(MISSES)
            .into_iter()
            .filter(|row| !self.joined.aligned.is_family(row.key.index()))
            .collect();
        blocks.extend(self.fold(
            "Deferred by instruction",
            &deferred,
            "count",
            self.by_instruction("Family", &deferred, 30),
        ));
        blocks.extend(self.fold(
            "Misses by instruction",
            &misses,
            "count",
            self.by_instruction("Instruction", &misses, 100),
        ));
        let summary = text!(
            "Executions by class; deferrals and misses by instruction, ",
            self.tables.tally(deferred.into_iter().chain(misses), "count")
        );
        Section { title: "Specialization effectiveness".into(), summary, blocks }
    }
}

/// A sentence such as `Specialized share 89.1% → 57.0%, miss rate 0.2%.`
fn rates_sentence(rates: &[Rate]) -> Option<Text> {
    let phrase = |rate: &Rate| {
        let mut phrase = rate.label.to_lowercase() + " ";
        Cell::Share(rate.values).push_number(&mut phrase);
        phrase
    };
    let phrases: Vec<String> =
        rates.iter().filter(|rate| rate.values != [None; 2]).map(phrase).collect();
    (!phrases.is_empty()).then(|| text!(phrases.join(", "), ".").capitalized())
}
