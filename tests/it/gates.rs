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
    let rise = printed_sums(V3_14)["Object mortal increfs"] - printed_sums(V3_13)["Object increfs"];
    for (limit, status) in [(rise - 1, 1), (rise, 0)] {
        assert_eq!(gate(V3_13, V3_14, &format!("Object increfs > +{limit}")).status, status);
    }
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

#[test]
fn missing_benchmarks_leave_every_rule_undecided_unless_they_are_left_out_on_purpose() {
    let scratch = Scratch::new();
    let head = suite(&scratch, "head", RERUN, &["nbody"]);
    for rule in ["regression", "object.allocations > +5%"] {
        let undecided = gate(V3_13, &head, rule);
        assert_eq!(undecided.status, 2);
        assert_contains(&undecided.stderr, "no counts for `chaos` and `raytrace`");
        assert_contains(&undecided.stdout, "Gate undecided");
        assert_eq!(run(&[V3_13, &head, "--fail-on", rule, "--assume-same-workload"]).status, 2);
        assert_eq!(run(&[V3_13, &head, "--fail-on", rule, "--benchmark", "nbody"]).status, 0);
    }
    assert_eq!(gate_status(&[&head, V3_13]), 0);
    assert_eq!(gate_status(&[V3_13, &suite(&scratch, "worse", REGRESSED, &["nbody"])]), 1);
}

#[test]
fn the_heads_dumps_as_a_repeat_of_the_base_are_no_noise() {
    let scratch = Scratch::new();
    let sums = [("base", V3_13), ("head", REGRESSED)]
        .map(|(name, set)| flat(&scratch, name, set, &BENCHMARKS));
    for [base, head] in [[V3_13, REGRESSED], [&sums[0], &sums[1]]] {
        for rule in ["regression", "opcode[*].execution_count > +10%"] {
            let finished = run(&[base, head, "--base-repeat", head, "--fail-on", rule]);
            assert_eq!(finished.status, 2, "{rule}");
            assert_contains(&finished.stderr, "to be runs of one build");
        }
        assert_eq!(gate_status(&[base, base, "--head-repeat", head]), 2);
    }
}

#[test]
fn a_benchmark_swapped_for_a_tiny_one_in_sums_is_no_improvement() {
    let scratch = Scratch::new();
    let base = flat(&scratch, "base", V3_13, &BENCHMARKS);
    let head = flat(&scratch, "head", V3_13, &BENCHMARKS);
    scratch.write("head/1.txt", dump(&planted("base"), "logging"));
    for sides in [[&*base, &*head], [&*head, &*base]] {
        let report = json(&sides);
        assert_eq!(report["verdict"], "undecided");
        assert!(list(&report, "findings").iter().all(|finding| finding["effect"] == "neutral"));
    }
    assert!(!stdout(&[&base, &base]).contains("Same workload"));
}

#[test]
fn sums_of_different_benchmarks_are_never_compared() {
    let scratch = Scratch::new();
    let base = suite(&scratch, "base", V3_13, &["chaos", "nbody"]);
    let report = json(&[&base, &planted("base")]);
    assert_eq!((&report["verdict"], list(&report, "counters").len()), (&"undecided".into(), 0));
    assert_eq!(gate_status(&[&base, &planted("base")]), 2);
}

#[test]
fn a_noisy_counter_has_a_wide_floor_and_not_an_infinite_one() {
    let scratch = Scratch::new();
    let status = |factor| {
        for name in BENCHMARKS {
            let text = multiplied(&dump(V3_13, name), factor, |key| {
                key.contains("cache") && key.ends_with("misses")
            });
            scratch.write(&format!("head/{name}/0.txt"), text);
        }
        gate(V3_13, &scratch.path("head"), "object.type_cache_*misses > +10%").status
    };
    assert_eq!([3.0, 40_000.0].map(status), [0, 1]);
}

#[test]
fn a_counter_that_is_zero_on_both_sides_passes_if_its_instruction_exists() {
    let status = |key: &str| gate(V3_13, RERUN, &format!("{key} > +10%")).status;
    for key in [
        "opcode[MATCH_CLASS].execution_count",
        "opcode[SEND_GEN].specialization.miss",
        "opcode[MATCH_*].execution_count",
        "opcode[SEND].pair_count[MATCH_KEYS]",
        "opcode[BINARY_OP].specialization.failure_kinds[MATRIX_MULTIPLY]",
    ] {
        assert!(!printed_sums(V3_13).contains_key(key));
        assert_eq!(status(key), 0, "{key}");
    }
    // A typo, and an instruction of a later version.
    for key in ["opcode[MATCH_CLAS].execution_count", "opcode[BINARY_OP_EXTEND].execution_count"] {
        assert_eq!(status(key), 2, "{key}");
    }
}

#[test]
fn a_rule_is_judged_per_process_and_per_loop() {
    let args = [&planted("base"), &planted("loops-more"), "--benchmark", "deltablue"];
    assert_eq!(run(&[&args[..], &["--fail-on", "call.frames_pushed > +1%"]].concat()).status, 0);
    assert_eq!(
        run(&[&args[..], &["--fail-on", "call.frames_pushed > +1%", "--assume-same-workload"]]
            .concat())
        .status,
        1
    );
}

#[test]
fn regression_does_not_pass_on_counters_that_it_cannot_judge() {
    let scratch = Scratch::new();
    let unknown = scratch.write("a.txt", "import.cache_hits: 90000\n");
    assert_eq!(gate_status(&[&unknown, &unknown]), 2);
    assert_eq!(gate_status(&[V3_13_TIER2, V3_13]), 2);
    assert_eq!(gate_status(&[V3_13, V3_13_TIER2]), 2);
}

#[test]
fn a_rule_on_a_measure_is_pointed_to_the_rule_that_judges_measures() {
    assert_contains(
        &error(&[V3_13, RERUN, "--fail-on", "slow_path > +5%"]),
        "the rule `regression`",
    );
}

#[test]
fn a_wildcard_does_not_pass_over_a_counter_that_only_the_head_has() {
    let scratch = Scratch::new();
    let text = dump(V3_13, "nbody");
    let base = scratch.write("base.txt", &text);
    for (count, rule, status) in
        [(50_000, "> 0", 2), (50_000, "> +5%", 2), (0, "> 0", 0), (50_000, "< 0", 0)]
    {
        let head =
            scratch.write("head.txt", format!("{text}Rare event (type_modified): {count}\n"));
        assert_eq!(
            gate(&base, &head, &format!("rare_event.* {rule}")).status,
            status,
            "{count} {rule}"
        );
    }
}

#[test]
fn a_build_that_collects_without_counting_visits_gains_nothing_by_it() {
    let scratch = Scratch::new();
    let text = multiplied(&dump(V3_13, "nbody"), 1.0, |_| false);
    let text = text.replace("GC[0] collections: 0", "GC[0] collections: 100");
    let visiting = text.replace("GC[0] object visits: 0", "GC[0] object visits: 5000000");
    assert_ne!(text, visiting);
    let [counted, uncounted] = [scratch.write("a.txt", visiting), scratch.write("b.txt", text)];
    let report = json(&[&counted, &uncounted]);
    assert_eq!(counts(&report, "gc[0].object_visits"), [Some(5_000_000), None]);
    assert_eq!(report["verdict"], "unchanged");
    assert_eq!(gate(&uncounted, &counted, "regression").status, 0);
    assert_eq!(gate(&counted, &uncounted, "gc[*].object_visits > +5%").status, 2);
}

#[test]
fn a_wildcard_sees_rare_events_double_below_the_usual_floor() {
    let scratch = Scratch::new();
    let text = multiplied(&dump(V3_13, "nbody"), 1.0, |_| false);
    let with = |name: &str, collections: u32| {
        scratch.write(
            name,
            text.replace("GC[0] collections: 0", &format!("GC[0] collections: {collections}")),
        )
    };
    for (base, head, status) in [(96, 979, 1), (0, 23, 1), (96, 130, 0), (2, 9, 0)] {
        let outcome = gate(&with("a.txt", base), &with("b.txt", head), "gc[*].collections > +10%");
        assert_eq!(outcome.status, status, "{base} to {head}");
    }
}

#[test]
fn a_key_may_be_typed_with_the_numbers_that_the_dump_has() {
    let numbered = "opcode[106].execution_count";
    let count = printed_sums(V3_12)[numbered];
    assert_eq!(gate(V3_12, V3_12, &format!("{numbered} >= 0")).status, 1);
    let explained = stdout(&["explain", numbered, V3_12]).replace(',', "");
    assert_contains(&explained, &format!("| `opcode[LOAD_ATTR].execution_count` | {count} |"));
}

#[test]
fn drift_that_settles_a_rule_does_not_settle_a_counter_that_only_the_head_has() {
    let scratch = Scratch::new();
    let base = flat(&scratch, "base", V3_13, &["nbody"]);
    let head = flat(&scratch, "head", V3_13, &["nbody", "chaos"]);
    assert_eq!(gate(&base, &head, "rare_event.* > 0").status, 0);
    scratch.write("head/more.txt", dump(V3_13, "raytrace") + "Rare event (type_modified): 50000\n");
    assert_eq!(gate(&base, &head, "rare_event.* > 0").status, 2);
}
