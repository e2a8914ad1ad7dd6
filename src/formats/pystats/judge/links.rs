//! Gathers the signals of one change that shows in several groups.

use super::floors::Floors;
use super::instructions::{OTHER_INSTRUCTIONS, OTHER_UOPS};
use crate::compare::RowSum;
use crate::formats::pystats::align::Joined;
use crate::formats::pystats::align::tier2::Tier2;
use crate::formats::pystats::keys::catalogue::{EXECUTIONS, TRACES, UOPS};
use crate::judge::{Direction, Floor, Role, Signal, relative_change};
use crate::model::{Arrange, HEAD, Set};

const COVERAGE: &str = "Tier 2 coverage";

/// Makes one finding of an instruction that came or went and a generic instruction that moved as
/// far the other way.
pub fn join_replacements(signals: &mut [Signal]) {
    let is_plain =
        |signal: &Signal| signal.group == OTHER_INSTRUCTIONS && signal.role == Role::Amount;
    let replaces = |plain: &Signal, generic: &Signal| {
        is_plain(plain)
            && plain.values.contains(&0.0)
            && generic.role == Role::Balance
            && (0.9..=1.1).contains(&(-plain.change() / generic.change()))
    };
    let mut balances: Vec<Signal> = signals
        .iter()
        .filter(|balance| signals.iter().any(|plain| replaces(plain, balance)))
        .cloned()
        .collect();
    balances.arrange_by(|a, b| b.events().total_cmp(&a.events()));
    let Some(first) = balances.first().cloned() else { return };
    balances.retain(|balance| balance.effect() == first.effect());
    let families: Set<&str> = balances.iter().map(|balance| balance.group.as_str()).collect();
    for signal in signals {
        let is_replaced = balances.iter().any(|generic| replaces(signal, generic));
        // A helper is an instruction that the replacement also needs, such as `BUILD_SLICE`.
        let is_helper = is_plain(signal)
            && relative_change(signal.values) >= 0.5
            && (0.5..=2.0).contains(&(signal.change() / first.change()));
        if is_replaced {
            signal.role = Role::Variant;
        }
        if is_replaced || is_helper || families.contains(signal.group.as_str()) {
            signal.group.clone_from(&first.group);
        }
    }
}

/// Makes one finding of work that moved between the tiers, which would otherwise give one for every family.
pub fn gather_coverage(joined: Joined, signals: &mut Vec<Signal>) {
    let Joined { aligned, comparison } = joined;
    let relative = if aligned.changes.splits_or_fuses_instructions() { 0.2 } else { 0.09 };
    let tier1 = RowSum::of(comparison.shaped(EXECUTIONS));
    let uops = RowSum::of_keys(comparison, &[UOPS]).comparable(comparison);
    let Some(tier1) = Signal::new(comparison, tier1, Floor { relative, absolute: 10_000.0 }) else {
        return;
    };
    // The uops must make up for the instructions, or else the work itself changed.
    let has_moved = uops.is_some_and(|[base, head]| (base - head) / tier1.change() >= 0.5);
    if aligned.tier2.contains(&Tier2::Off) || !has_moved {
        return;
    }
    let is_less = tier1.change() > 0.0;
    let includes = |signal: &Signal, key: &str| {
        signal.measure.rows[HEAD].iter().any(|&id| comparison.row(id).key.as_str() == key)
    };
    let is_exchange = |signal: &&Signal| {
        signal.role == Role::Variant
            && signal.measure.rows[HEAD].iter().all(|&id| comparison.row(id).key.root() == "opcode")
            && signal.values[HEAD] == 0.0
    };
    let exchanged: Set<String> =
        signals.iter().filter(is_exchange).map(|signal| signal.group.clone()).collect();
    let goes_against =
        |signal: &&Signal| signal.role == Role::Balance && (signal.change() > 0.0) != is_less;
    let against: Set<String> =
        signals.iter().filter(goes_against).map(|signal| signal.group.clone()).collect();
    signals.retain_mut(|signal| {
        if includes(signal, UOPS) || includes(signal, TRACES) {
            COVERAGE.clone_into(&mut signal.group);
            return true;
        }
        let is_of_instructions = aligned.is_family(&signal.group)
            || [OTHER_INSTRUCTIONS, OTHER_UOPS].contains(&signal.group.as_str())
            || signal.role == Role::Total;
        !is_of_instructions || exchanged.contains(&signal.group) || against.contains(&signal.group)
    });
    let claim =
        if is_less { "tier 2 covers less of the work" } else { "tier 2 covers more of the work" };
    signals.push(Signal {
        direction: Direction::LowerIsBetter,
        role: Role::Total,
        weight: Floors::TOTAL_WEIGHT,
        claim: Some(claim.into()),
        ..tier1.named(COVERAGE, "tier-1 instructions")
    });
}
