//! `--fail-on`.

use crate::dumps::*;
use crate::support::*;

fn gate(base: &str, head: &str, rule: &str) -> Finished {
    run(&[base, head, "--view", "summary", "--fail-on", rule])
}

#[test]
fn a_regression_fails_and_the_report_is_still_written() {
    let failed = gate(V3_13, REGRESSED, "regression");
    assert_eq!(failed.status, 1);
    assert_contains(&failed.stdout, "`BINARY_OP` is worse, which breaches `regression`");
    assert_eq!(gate(V3_13, RERUN, "regression").status, 0);
}

#[test]
fn rules_compare_the_change_with_their_limit() {
    let key = "opcode[BINARY_OP].execution_count";
    let rise = printed_sums(REGRESSED)[key] - printed_sums(V3_13)[key];
    for (limit, status) in [
        (format!("> +{}", rise - 1), 1),
        (format!("> +{rise}"), 0),
        ("> +300%".into(), 1),
        ("> +400%".into(), 0),
        ("< -5%".into(), 0),
    ] {
        assert_eq!(gate(V3_13, REGRESSED, &format!("{key} {limit}")).status, status, "{limit}");
    }
    assert_eq!(
        gate(V3_13, V3_14, "Object increfs < -1").status,
        gate(V3_13, V3_14, "object.increfs < -1").status
    );
}

#[test]
fn a_percent_rule_with_a_wildcard_ignores_noise_but_not_a_rise_from_zero() {
    assert_eq!(gate(V3_13, RERUN, "* > +1%").status, 0);
    let failed = gate(V3_13, V3_14, "opcode[*].specialization.miss > +10%");
    assert_eq!(failed.status, 1);
    assert_contains(&failed.stdout, "`opcode[BINARY_OP_EXTEND].specialization.miss` appeared");
}

#[test]
fn a_rule_with_nothing_to_judge_is_an_error() {
    assert_contains(
        &error(&[V3_13, RERUN, "--fail-on", "object.alocations > +1%"]),
        "did you mean `object.allocations`?",
    );
    assert_contains(
        &error(&[V3_13, RERUN, "--fail-on", "opcode[*].specialisation.miss > +1%"]),
        "did you mean `opcode[*].specialization.miss`?",
    );
    assert_contains(
        &error(&[V3_13, V3_14, "--fail-on", "object.immortal_increfs > +1%"]),
        "only one side measured it",
    );
    assert_contains(&error(&[V3_13, "--fail-on", "regression"]), "two inputs");
}

#[test]
fn drift_leaves_a_rule_undecided_only_if_it_could_cause_or_hide_a_breach() {
    let scratch = Scratch::new();
    let (all, fewer) = (
        flat(&scratch, "all", V3_13, &BENCHMARKS),
        flat(&scratch, "fewer", REGRESSED, &["nbody", "raytrace"]),
    );
    let undecided = gate(&all, &fewer, "call.frames_pushed > +1%");
    assert_eq!(undecided.status, 2);
    assert_contains(&undecided.stderr, "--assume-same-workload");
    assert_eq!(gate(&all, &fewer, "call.frames_pushed < -1%").status, 2);
    assert_eq!(gate(&all, &fewer, "opcode[BINARY_OP].execution_count > +10%").status, 1);
    assert_eq!(gate(&all, &fewer, "opcode[BINARY_OP].execution_count < -10%").status, 0);
}

#[test]
fn a_filter_does_not_hide_a_breach() {
    assert_eq!(run(&[V3_13, REGRESSED, "--filter", "gc*", "--fail-on", "regression"]).status, 1);
}

#[test]
fn a_change_of_vocabulary_breaches_no_wildcard_rule() {
    assert_eq!(gate(V3_13, V3_14, "opcode[LOAD_FAST*].execution_count > +10%").status, 0);
}
