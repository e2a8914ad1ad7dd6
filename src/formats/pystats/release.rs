//! What release notes say about specializations.

use super::catalogue::{EXECUTIONS, key_of};
use super::families::Kind;
use super::study::PystatsStudy;
use crate::document::{Block, Item, Mark};
use crate::model::{BASE, HEAD, Text, text};

const MOST_NAMED: usize = 20;

pub fn specializations(study: &PystatsStudy) -> Vec<Block> {
    let ran = |opcode: &str, side: usize| {
        study.comparison.counts(&key_of(EXECUTIONS, opcode))[side] > Some(0)
    };
    let only_on = |side: usize| {
        let (own, other) = (&study.families[side], &study.families[1 - side]);
        // Where both sides share an assumed table, only running shows that a branch removed one.
        let is_absent = |member: &str| {
            !other.has_member(member) || (ran(member, side) && study.is_withdrawn(member, 1 - side))
        };
        let mut members: Vec<&str> = own
            .members()
            .filter(|member| own.kind(member) == Kind::Member && is_absent(member))
            .collect();
        members.retain(|member| {
            !study.changes.renames[side].values().any(|new| new == member)
                && !study.changes.parts.contains_key(member)
        });
        members.sort_unstable();
        members
    };
    let mut renamed: Vec<Text> = Vec::new();
    for side in [BASE, HEAD] {
        let specializations = study.changes.renames[side].iter().filter(|(old, new)| {
            study.families[side].kind(new) == Kind::Member && ran(new, side) && old != new
        });
        renamed.extend(specializations.map(|(old, new)| {
            let [from, to] = if side == BASE { [old, new] } else { [new, old] };
            text!(Text::code(from), " → ", Text::code(to))
        }));
    }
    renamed.sort();

    let knows_families = [BASE, HEAD].map(|side| study.effectiveness(side).is_some()) == [true; 2];
    let lists = [
        ("New: ", Text::names(&only_on(HEAD), MOST_NAMED)),
        ("Renamed: ", Text::list(renamed)),
        ("Removed or no longer used: ", Text::names(&only_on(BASE), MOST_NAMED)),
    ];
    let items: Vec<Item> = lists
        .into_iter()
        .filter(|(_, names)| knows_families && !names.is_empty())
        .map(|(lead, names)| Item { mark: Mark::Plain, text: text!(lead, names, ".") })
        .collect();

    let mut explanation = text!(
        "Python compiles a program to bytecode instructions. While it runs, the interpreter swaps general instructions for specializations: versions made for the types that it has seen, such as adding two floats."
    );
    if study.tier2 != [super::meanings::Tier2::Off; 2] {
        explanation.push(" The experimental optimizer turns the busiest code into smaller steps, which run in place of its instructions.");
    }
    if study.changes.crosses_versions {
        explanation.push(" Releases also split and combine instructions, so their number can change while the work does not.");
    }
    if items.is_empty() {
        return vec![Block::Paragraph(explanation)];
    }
    vec![Block::Paragraph(explanation.then(" These specializations changed:")), Block::List(items)]
}

impl PystatsStudy {
    /// Whether an instruction that the other side runs often never runs on this one.
    fn is_withdrawn(&self, opcode: &str, side: usize) -> bool {
        let row = self.comparison.get(&key_of(EXECUTIONS, opcode));
        self.tier2[BASE] == self.tier2[HEAD]
            && row.is_some_and(|row| {
                row.counts[side] == Some(0) && self.floors.one_sided().is_cleared_by(row)
            })
    }
}
