//! What release notes say about specializations.

use crate::document::{Block, Item, Mark};
use crate::formats::pystats::align::Joined;
use crate::formats::pystats::align::tier2::Tier2;
use crate::formats::pystats::judge::floors::Floors;
use crate::formats::pystats::keys::catalogue::{EXECUTIONS, key_of};
use crate::formats::pystats::naming::families::Kind;
use crate::judge::Extent;
use crate::model::{Arrange, BASE, HEAD, Text, text};

const MOST_NAMED: usize = 20;

/// With `has_drift`, unused specializations are not listed: the benchmark that used one may just be missing.
pub fn specializations(joined: Joined, has_drift: bool) -> Vec<Block> {
    let members = |side: usize, is_listed: &dyn Fn(&str) -> bool| {
        let families = &joined.aligned.families[side];
        let mut members: Vec<&str> = families
            .members()
            .filter(|member| families.kind(member) == Kind::Member && is_listed(member))
            .collect();
        members.arrange();
        Text::names(&members, MOST_NAMED)
    };
    let only_on = |side: usize| {
        members(side, &|member| !joined.aligned.families[1 - side].has_member(member))
    };
    let is_unused = |member: &str| {
        let row = joined.comparison.get(&key_of(EXECUTIONS, member));
        let has_stopped = row.is_some_and(|row| {
            row.counts()[HEAD] == Some(0)
                && Floors::new(joined.comparison, Extent::Sums).one_sided().is_cleared_by(row)
        });
        has_stopped
            && !has_drift
            && joined.aligned.tier2[HEAD] == Tier2::Off
            && joined.aligned.families[HEAD].has_member(member)
    };
    let mut renamed: Vec<Text> = Vec::new();
    for side in [BASE, HEAD] {
        let specializations = joined.aligned.changes.renames[side]
            .iter()
            .filter(|(_, new)| joined.aligned.families[side].kind(new) == Kind::Member);
        renamed.extend(specializations.map(|(old, new)| {
            let [from, to] = if side == BASE { [old, new] } else { [new, old] };
            text!(Text::code(from), " → ", Text::code(to))
        }));
    }
    renamed.arrange();

    let knows_families =
        [BASE, HEAD].map(|side| joined.effectiveness(side, None).is_some()) == [true; 2];
    let lists = [
        ("New: ", only_on(HEAD)),
        ("Renamed: ", Text::list(renamed)),
        ("Removed: ", only_on(BASE)),
        ("No longer used by these programs: ", members(BASE, &is_unused)),
    ];
    let items: Vec<Item> = lists
        .into_iter()
        .filter(|(_, names)| knows_families && !names.is_empty())
        .map(|(lead, names)| Item { mark: Mark::Plain, text: text!(lead, names, ".") })
        .collect();

    let mut terms = text!(
        "A specialized operation runs in a form made for the types that the interpreter has seen there. Other operations take the general, slow path."
    );
    if joined.aligned.tier2 != [Tier2::Off; 2] {
        terms.push(" The experimental optimizer turns the busiest code into smaller steps, which run in place of its instructions.");
    }
    if joined.aligned.changes.splits_or_fuses_instructions() {
        terms.push(" Releases also split and combine instructions, so their number can change while the work does not.");
    }
    let names = (!items.is_empty()).then(|| Block::Fold {
        summary: "The specialized instructions that changed".into(),
        blocks: vec![Block::List(items)],
    });
    [Block::Paragraph(terms)].into_iter().chain(names).collect()
}
