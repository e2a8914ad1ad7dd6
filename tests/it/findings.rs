//! Same work, noise, and what is said about a change.

use serde_json::json;

use crate::dumps::*;
use crate::support::*;

#[test]
fn a_known_regression_is_the_one_finding() {
    let report = json(&[V3_13, REGRESSED]);
    let first = &list(&report, "findings")[0];
    assert_eq!(list(&report, "findings").len(), 1);
    assert_eq!([&first["title"], &first["effect"]], ["BINARY_OP", "worse"]);
    assert_eq!(first["benchmarks"], json!(["nbody", "raytrace", "chaos"]));
    for part in ["opcode[BINARY_OP].execution_count", "BINARY_OP_MULTIPLY_FLOAT", "MULTIPLY_OTHER"]
    {
        assert_contains(&first["keys"].to_string(), part);
    }
    assert_eq!(json(&[REGRESSED, V3_13])["findings"][0]["effect"], "better");
}

#[test]
fn a_rerun_has_no_finding_and_says_so() {
    assert_contains(
        &stdout(&[V3_13, RERUN, "--view", "summary"]),
        "**No change clears the noise in 3 benchmarks.**",
    );
}

#[test]
fn a_change_of_vocabulary_is_no_change_of_work() {
    let report = json(&[V3_13, V3_14]);
    let findings = report["findings"].to_string();
    assert_contains(&findings, "BINARY_OP_EXTEND");
    for name in [
        "LOAD_FAST",
        "LOAD_CONST",
        "LOAD_SMALL_INT",
        "RETURN_",
        "JUMP_BACKWARD",
        "POP_ITER",
        "RESUME",
    ] {
        assert!(!findings.contains(name), "{name} in {findings}");
    }
    assert_eq!(notes(&report, "workload"), "");
}

#[test]
fn switching_tier_2_on_is_one_story_and_no_regression() {
    let report = json(&[V3_13, V3_13_TIER2]);
    assert_eq!(
        list(&report, "findings")
            .iter()
            .map(|finding| [&finding["title"], &finding["effect"]])
            .collect::<Vec<_>>(),
        [["Totals", "neutral"]]
    );
    assert_contains(&notes(&report, "build"), "Only the head ran tier 2");
}

#[test]
fn a_suite_of_one_benchmark_is_still_that_benchmark() {
    let scratch = Scratch::new();
    let report = json(&[V3_13, &suite(&scratch, "head", RERUN, &["nbody"])]);
    assert_eq!(report["base"]["benchmarks"], json!(["nbody"]));
    assert_contains(&error(&[V3_13, RERUN, "--benchmark", "nbdy"]), "did you mean `nbody`?");
}

#[test]
fn a_lost_benchmark_in_sums_is_no_win() {
    let scratch = Scratch::new();
    let head = flat(&scratch, "head", RERUN, &["nbody", "chaos"]);
    let report = json(&[V3_13, &head]);
    assert_contains(&notes(&report, "workload"), "from 3 to 2");
    assert_contains(&notes(&report, "input"), "Compared the sums");
    assert!(list(&report, "findings").is_empty());
    assert!(list(&report, "unattributed").len() > 3);
    assert!(list(&report, "unattributed").iter().all(|change| change["effect"] == "neutral"));

    let overridden = json(&[V3_13, &head, "--assume-same-workload"]);
    assert_eq!(notes(&overridden, "workload"), "");
    assert_contains(&overridden["findings"].to_string(), "better");
}

#[test]
fn a_rise_despite_lost_work_is_still_a_regression() {
    let scratch = Scratch::new();
    let report = json(&[
        &flat(&scratch, "base", V3_13, &BENCHMARKS),
        &flat(&scratch, "head", REGRESSED, &["nbody", "raytrace"]),
    ]);
    assert_eq!(
        [&report["findings"][0]["title"], &report["findings"][0]["effect"]],
        ["BINARY_OP", "worse"]
    );
}

#[test]
fn start_up_in_one_sides_counts_is_a_different_workload() {
    let report = json(&[V3_11, V3_13]);
    assert_contains(&notes(&report, "workload"), "changed in `chaos` and `nbody`");
    assert_contains(&notes(&report, "build"), "start-up");
    // Only start-up compares strings in these benchmarks.
    assert!(!report["findings"].to_string().contains("COMPARE_OP_STR"));
}

#[test]
fn a_finding_must_clear_the_measured_spread_and_the_floor() {
    let scratch = Scratch::new();
    let run = |count: u64| {
        scratch.write(
            &format!("{count}.txt"),
            format!(
                "opcode[NOP].execution_count: 90000000\nopcode[CALL].execution_count: {count}\n"
            ),
        )
    };
    let findings = |[base, again, head]: [u64; 3]| {
        list(&json(&[&run(base), &run(head), "--base-repeat", &run(again)]), "findings").len()
    };
    assert_eq!(findings([100_000, 101_000, 150_000]), 1);
    assert_eq!(findings([100_000, 140_000, 150_000]), 0);
    assert_eq!(findings([100_000, 100_000, 101_000]), 0);
    assert_eq!(
        counts(
            &json(&[&run(7), &run(8), "--base-repeat", &run(9)]),
            "opcode[CALL].execution_count"
        ),
        [Some(7), Some(8)]
    );
}

#[test]
fn a_repeat_that_lost_a_benchmark_is_not_taken_for_noise() {
    let scratch = Scratch::new();
    let report = json(&[
        V3_13,
        REGRESSED,
        "--head-repeat",
        &suite(&scratch, "again", REGRESSED, &["chaos", "raytrace"]),
    ]);
    assert_eq!(report["findings"][0]["effect"], "worse");
    assert_eq!(judged(&report, "nbody"), ["same", "worse"]);

    let all = flat(&scratch, "all", REGRESSED, &BENCHMARKS);
    let report = json(&[V3_13, &all, "--head-repeat", &flat(&scratch, "few", V3_13, &["chaos"])]);
    assert_eq!(report["verdict"], "regression");
    assert_contains(&notes(&report, "skipped"), "left out 1 repeat");
}

#[test]
fn no_view_claims_speed_or_significance() {
    for view in ["summary", "comment", "release-notes", "full"] {
        let text = stdout(&[V3_13, V3_14, "--view", view]).to_lowercase();
        assert!(
            !["faster", "slower", "significan"].iter().any(|word| text.contains(word)),
            "{view}"
        );
    }
}

#[test]
fn sums_with_few_calls_that_ran_longer_are_drift() {
    let text = dump(V3_13, "nbody");
    let report = compare_texts(&text, &multiplied(&text, 2.0, |_| true));
    assert_contains(&notes(&report, "workload"), "instructions are 2.00×");
    assert!(list(&report, "findings").is_empty());
}

#[test]
fn drift_has_no_direction_when_its_signs_disagree() {
    let side = |files: u32, hash: &str, calls: u32, generic: u32| {
        json!({"__nfiles__": files, "metadata": {"benchmark_hash": hash}, "Calls to PyEval_EvalDefault": calls,
            "Object allocations": 1_000_000, "opcode[CALL].execution_count": generic}).to_string()
    };
    let findings = |head: String| {
        list(&compare_texts(&side(100, "a", 1_000_000, 50_000), &head), "findings").len()
    };
    assert_ne!(findings(side(98, "a", 1_000_000, 90_000)), 0);
    assert_eq!(findings(side(98, "b", 1_000_000, 90_000)), 0);
    assert_eq!(findings(side(98, "a", 1_020_000, 90_000)), 0);
}

#[test]
fn under_drift_a_renamed_guard_is_no_regression() {
    let side = |files: u32, guard: &str| {
        json!({"__nfiles__": files, "Optimization uops executed": 1_000_000, format!("uops[{guard}].specialization.miss"): 60_000}).to_string()
    };
    assert_eq!(
        compare_texts(&side(100, "_OLD"), &side(98, "_NEW"))["findings"][0]["effect"],
        "mixed"
    );
}

#[test]
fn unspecialized_work_that_changes_tier_is_no_regression() {
    let side = |tier_1: u32, tier_2: u32| {
        format!(
            "Optimization uops executed: 900000\nopcode[FOR_ITER].execution_count: {tier_1}\nuops[_FOR_ITER_TIER_TWO].execution_count: {tier_2}\n"
        )
    };
    let report = compare_texts(&side(10_000, 90_000), &side(90_000, 10_000));
    assert!(list(&report, "findings").iter().all(|finding| finding["title"] == "Totals"));
}

#[test]
fn a_family_that_a_version_added_is_no_regression() {
    let report = json(&[V3_11, V3_13, "--assume-same-workload"]);
    let mut changes = list(&report, "findings").iter().chain(list(&report, "smaller_changes"));
    assert_eq!(changes.find(|change| change["title"] == "TO_BOOL").unwrap()["effect"], "neutral");

    let missing = dump(V3_13, "chaos") + "opcode[RESUME_CHECK].specialization.miss : 90000\n";
    let report = compare_texts(&dump(V3_11, "chaos"), &missing);
    let resume = list(&report, "findings").iter().find(|finding| finding["title"] == "RESUME");
    assert_eq!(resume.unwrap()["effect"], "neutral");
}

#[test]
fn a_member_that_takes_a_small_part_of_its_generic_is_an_improvement() {
    let side = |moved: u32| {
        format!(
            "opcode[LOAD_ATTR].execution_count: {}\nopcode[LOAD_ATTR_CLASS].execution_count: {}\n",
            1_500_000 - moved,
            185_000 + moved
        )
    };
    let report = compare_texts(&side(0), &side(32_000));
    assert_eq!(report["findings"][0]["effect"], "better");
    assert_contains(
        report["findings"][0]["message"].as_str().unwrap(),
        "took over from unspecialized `LOAD_ATTR`",
    );
}

#[test]
fn a_large_change_in_failure_kinds_alone_is_a_finding() {
    let text = dump(V3_13, "raytrace");
    let report =
        compare_texts(&text, &multiplied(&text, 20.0, |key| key.contains("failure_kinds")));
    assert_contains(&report["findings"][0]["keys"].to_string(), "SUBTRACT_DIFFERENT_TYPES");
}

#[test]
fn release_notes_name_only_what_the_two_versions_have() {
    let text = stdout(&[V3_11, V3_13, "--view", "release-notes"]);
    assert_contains(&text, "`PRECALL_NO_KW_LEN` → `CALL_LEN`");
    assert!(!text.contains("`CALL_NO_KW"));

    let scratch = Scratch::new();
    let fewer =
        stdout(&[V3_13, &flat(&scratch, "head", V3_13, &["nbody"]), "--view", "release-notes"]);
    assert!(!fewer.contains("specializations changed"), "{fewer}");
}
