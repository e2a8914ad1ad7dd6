//! Whether a family takes the slow path more or less often, all its parts taken together.

use super::floors::Floors;
use super::instructions::generic_uops;
use crate::compare::RowSum;
use crate::formats::pystats::align::Joined;
use crate::formats::pystats::keys::catalogue::{EXECUTIONS, MISSES, Noise, key_of};
use crate::judge::{Direction, Extent, Floor, Role, Signal};
use crate::model::{BASE, HEAD, Set, Text, grouped, text};

/// A net change below this share of the largest part's change only shifts work between the parts.
const LEAST_NET_SHARE: f64 = 0.05;

/// Adds a signal for each family's net slow path: its unspecialized executions plus its misses.
/// Losing a specialization raises the first and lowers the second, so neither can be judged alone.
pub fn add_balances(joined: Joined, floors: Floors, signals: &mut Vec<Signal>) {
    let is_part = |signal: &Signal| {
        let is_tier1 = |&id: &usize| joined.comparison.row(id).key.root() == "opcode";
        signal.direction != Direction::Neutral
            && joined.aligned.has_comparable_slow_path(&signal.group)
            && signal.measure.rows[HEAD].iter().any(is_tier1)
    };
    let parts = signals.iter().filter(|signal| is_part(signal));
    for (family, changes) in grouped(parts.map(|part| (part.group.clone(), part.change().abs()))) {
        let largest = changes.into_iter().fold(0.0, f64::max);
        let absolute = floors.of(Noise::Events).absolute.max(LEAST_NET_SHARE * largest);
        let balance = Signal::new(
            joined.comparison,
            slow_path(joined, &family),
            Floor { relative: 0.0, absolute },
        );
        match balance.filter(|balance| {
            floors.extent != Extent::Sums || !only_ran_less(joined, &family, balance)
        }) {
            Some(balance) => signals.push(Signal {
                direction: Direction::LowerIsBetter,
                role: Role::Balance,
                ..balance.named(&family, text!("the slow path of ", Text::code(&family)))
            }),
            None => {
                let parts =
                    signals.iter_mut().filter(|signal| signal.group == family && is_part(signal));
                parts.for_each(|part| part.direction = Direction::Neutral);
            }
        }
    }
}

fn slow_path(joined: Joined, family: &str) -> RowSum {
    let comparison = joined.comparison;
    let mut rows = generic_uops(joined, family);
    rows.extend(comparison.get(&key_of(EXECUTIONS, family)));
    // Text typed by hand may have the members' misses without their family's.
    match comparison.get(&key_of(MISSES, family)) {
        Some(misses) => rows.push(misses),
        None => rows.extend(
            comparison
                .shaped(MISSES)
                .filter(|row| joined.aligned.family_of(row.key.index()) == Some(family)),
        ),
    }
    let split_off = joined.aligned.changes.parts.keys().filter(|&&part| part != family);
    for part in split_off.filter(|part| joined.aligned.slow_path_of(part) == Some(family)) {
        rows.extend(generic_uops(joined, part));
        rows.extend(
            [EXECUTIONS, MISSES]
                .iter()
                .filter_map(|&pattern| comparison.get(&key_of(pattern, part))),
        );
    }
    RowSum::of(rows)
}

/// Whether the family's members fell along with its slow path. In a sum, that may only mean a lost benchmark.
fn only_ran_less(joined: Joined, family: &str, balance: &Signal) -> bool {
    let is_member =
        |opcode: &str| opcode != family && joined.aligned.family_of(opcode) == Some(family);
    let members = joined.comparison.shaped(EXECUTIONS).filter(|row| is_member(row.key.index()));
    let members = RowSum::of(members).comparable(joined.comparison).unwrap_or_default();
    balance.change() < 0.0
        && members[BASE] > 0.0
        && members[HEAD] - members[BASE] < balance.change() / 2.0
}

/// Keeps only the signals of families in which a specialization came or went.
pub fn keep_exchanges(joined: Joined, signals: &mut Vec<Signal>) {
    // A specialization is off only if the whole run lacks it. If other benchmarks still use it,
    // this benchmark has merely stopped needing it.
    let is_off = |member: &Signal| {
        let side = usize::from(member.values[HEAD] == 0.0);
        let mut keys = member.measure.rows[side].iter().map(|&id| &joined.comparison.row(id).key);
        keys.all(|key| joined.aligned.pair.run(side).total(key.as_str()) <= Some(0))
    };
    let is_exchange = |member: &Signal| {
        let offsets = |balance: &Signal| {
            balance.role == Role::Balance
                && balance.group == member.group
                && (0.5..=2.0).contains(&(-member.change() / balance.change()))
        };
        member.role == Role::Variant
            && member.values.contains(&0.0)
            && (member.is_structural || (is_off(member) && signals.iter().any(offsets)))
    };
    let kept: Set<String> = signals
        .iter()
        .filter(|signal| is_exchange(signal))
        .map(|signal| signal.group.clone())
        .collect();
    signals.retain(|signal| kept.contains(&signal.group));
}
