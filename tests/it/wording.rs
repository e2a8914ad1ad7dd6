//! Reports as their readers meet them: claims, release notes, opportunities and help.

use serde_json::{Value, json};

use crate::dumps::*;
use crate::support::*;

fn messages(report: &Value) -> Vec<&str> {
    let lists = ["findings", "smaller_changes", "unattributed"].map(|name| list(report, name));
    lists.into_iter().flatten().map(|own| own["message"].as_str().unwrap()).collect()
}

#[test]
fn every_finding_is_one_short_claim() {
    for base in ALL {
        for message in
            messages(&json(&[base, V3_14_TIER2])).into_iter().chain(messages(&json(&[V3_13, base])))
        {
            assert!(message.chars().count() <= 220 && !message.contains(';'), "{message}");
        }
    }
    let long = |count| format!("Frames pushed: 9\na.{}: {count}\n", "b".repeat(2000));
    assert_eq!(messages(&compare_texts(&long(10_000), &long(90_000)))[0].chars().count(), 220);
}

#[test]
fn a_family_is_given_with_its_own_rates() {
    let side = |generic: u32, member: u32, misses: u32| {
        format!(
            "opcode[TO_BOOL].execution_count: {generic}\nopcode[TO_BOOL_INT].execution_count: {member}\nopcode[TO_BOOL_INT].specialization.miss: {misses}\nopcode[CALL].execution_count: 7777\n"
        )
    };
    let report = compare_texts(&side(20_000, 80_000, 8000), &side(60_000, 40_000, 8000));
    let evidence = list(&report["findings"][0], "evidence");
    assert!(evidence.contains(&json!({"name": "Specialized share", "base": 0.72, "head": 0.32})));
    assert!(evidence.contains(&json!({"name": "Miss rate", "base": 0.1, "head": 0.2})));
}

#[test]
fn subscripts_that_replace_slices_are_one_finding() {
    let side = |slices: [u32; 2]| {
        let counts = [
            ("BINARY_SLICE", slices[0]),
            ("STORE_SLICE", slices[1]),
            ("BINARY_SUBSCR", 900_000 - slices[0]),
            ("STORE_SUBSCR", 500_000 - slices[1]),
            ("BUILD_SLICE", 600_000 - slices[0] - slices[1]),
            ("NOP", 90_000_000),
        ];
        counts.map(|(name, count)| format!("opcode[{name}].execution_count: {count}\n")).concat()
            + "Object increfs: 5\n"
    };
    let report = compare_texts(&side([300_000, 150_000]), &side([0, 0]));
    let [only] = list(&report, "findings") else { panic!("{:?}", messages(&report)) };
    assert_eq!((&only["effect"], list(only, "keys").len()), (&json!("worse"), 5));
}

#[test]
fn work_that_left_tier_2_is_the_regression_and_not_the_calls_that_came_with_it() {
    let report = json(&[V3_13_TIER2, V3_14_TIER2]);
    assert_eq!(report["findings"][0]["effect"], "worse");
    assert_contains(messages(&report)[0], "tier 2 covers less of the work");
    assert!(!messages(&report).concat().contains("CALL_PY_EXACT_ARGS"));
}

#[test]
fn borrowing_is_a_share_of_the_loads_of_locals() {
    let text = "opcode[LOAD_FAST].execution_count: 10\nopcode[LOAD_FAST_BORROW].execution_count: 10\nopcode[LOAD_FAST_BORROW_LOAD_FAST_BORROW].execution_count: 10\nGC[0] objects collected: 1\nGC[1] object visits: 8\n";
    let report = compare_texts(text, text);
    assert_eq!(total(&report, "Loads that borrow"), [Some(0.75); 2]);
    assert_eq!(total(&report, "Objects collected per GC visit"), [Some(0.125); 2]);
}

#[test]
fn names_are_called_assumed_only_beside_one() {
    let summary = |head| stdout(&[V3_13, head, "--view", "summary"]).contains("are assumed");
    assert_eq!([RERUN, REGRESSED].map(summary), [false, true]);
}

#[test]
fn release_notes_tell_what_matters_with_no_opcode_before_the_fold() {
    let notes = stdout(&[V3_13, V3_14, "--view", "release-notes"]);
    let (prose, _) = notes.split_once("<details>").unwrap();
    let [old, new] = [V3_13, V3_14].map(printed_sums);
    let fall = 100.0 - 100.0 * new["Object allocations"] as f64 / old["Object allocations"] as f64;
    assert_contains(prose, &format!("Calls to the memory allocator fall by {fall:.0}%"));
    assert_contains(prose, "**Reference counting does less work.**");
    assert_contains(prose, "**Arithmetic that mixes floats and integers");
    assert!(!prose.contains("BINARY_"));
    let back = stdout(&[V3_13, REGRESSED, "--view", "release-notes"]);
    assert_contains(&back, "**Regression: multiplying floats is no longer specialized.**");
}

#[test]
fn opportunities_weigh_kinds_by_executions_and_benchmarks_alike() {
    let scratch = Scratch::new();
    let benchmark = |name: &str, work: u64, generic: u64, kinds: [u32; 2]| {
        let kind = "opcode[LOAD_ATTR].specialization.failure_kinds";
        let text = format!(
            "Object increfs: 1\nopcode[NOP].execution_count: {}\nopcode[LOAD_ATTR].execution_count: {generic}\n{kind}[METHOD]: {}\n{kind}[MUTABLE_CLASS]: {}\n",
            work - generic,
            kinds[0],
            kinds[1]
        );
        scratch.write(&format!("run/{name}/0.txt"), text);
    };
    benchmark("long", 1_000_000_000, 10_000_000, [90_000, 0]);
    benchmark("short", 1_000_000, 400_000, [1, 3]);
    let report = json(&[&scratch.path("run")]);
    let ranked: Vec<_> = list(&report, "opportunities")
        .iter()
        .map(|own| (own["title"].as_str().unwrap(), (own["share"].as_f64().unwrap() * 1e4).round()))
        .collect();
    assert_eq!(ranked, [("LOAD_ATTR: MUTABLE_CLASS", 1500.0), ("LOAD_ATTR: METHOD", 550.0)]);
    let first = &report["opportunities"][0];
    assert_eq!(first["benchmarks"], json!(["short"]));
    for part in ["an estimated 15%", "instance of a mutable class", "`_Py_Specialize_LoadAttr`"] {
        assert_contains(first["message"].as_str().unwrap(), part);
    }

    let source = "#define SPEC_FAIL_ATTR_MUTABLE_CLASS 13\n\nstatic int\nmine(void)\n{\n    SPECIALIZATION_FAIL(LOAD_ATTR,\n        SPEC_FAIL_ATTR_MUTABLE_CLASS);\n}\n";
    scratch.write("tree/Python/specialize.c", source);
    let summary = stdout(&[&scratch.path("run"), "--head-source", &scratch.path("tree")]);
    assert_contains(&summary, "`mine` (`Python/specialize.c:7`)");
}

#[test]
fn the_summary_of_one_run_says_what_tier_2_did() {
    let summary = stdout(&[V3_13_TIER2, "--view", "summary"]);
    for part in
        ["**Tier 2** covers", "Unsupported opcodes that end most traces", "Traces exit most at"]
    {
        assert_contains(&summary, part);
    }
}

#[test]
fn explain_takes_c_names_and_benchmarks_and_knows_a_runs_forms() {
    let kind = stdout(&["explain", "SPEC_FAIL_TO_BOOL_DICT"]);
    assert_contains(&kind, "opcode[TO_BOOL].specialization.failure_kinds[DICT]");
    assert_contains(&kind, "The value is a dict.");
    assert_contains(
        &stdout(&["explain", "nbody", V3_13, REGRESSED]),
        "Regression in the one benchmark",
    );
    assert_eq!(
        [V3_13, V3_14]
            .map(|set| stdout(&["explain", "BINARY_OP", set]).contains("BINARY_OP_EXTEND")),
        [false, true]
    );
}

#[test]
fn each_help_starts_with_what_the_command_does_and_two_examples() {
    let overview = stdout(&["-h"]);
    let commands = overview
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .lines()
        .take_while(|line| !line.starts_with("  help"));
    for (name, about) in commands.map(|line| line.trim().split_once("  ").unwrap()) {
        let help = stdout(&[name, "--help"]);
        let opening = help.split("Usage:").next().unwrap();
        assert!(opening.starts_with(about.trim()), "{help}");
        assert!(opening.matches(&format!("pystats-diff {name}")).count() >= 2, "{help}");
        assert_eq!(help.contains("--min-share"), name == "deduce");
    }
}

#[test]
fn release_notes_give_the_median_program_beside_a_sum_that_one_decides() {
    let scratch = Scratch::new();
    for (name, calls) in [("a", 10), ("b", 70), ("c", 80), ("d", 90), ("long", 1)] {
        let size = if name == "long" { 1_000_000 } else { 1000 };
        for (side, calls) in [("base", 100), ("head", calls)] {
            let text = format!(
                "opcode[NOP].execution_count: {}\nObject allocations: {}\n",
                size * 1000,
                size * calls
            );
            scratch.write(&format!("{side}/{name}/dump.txt"), text);
        }
    }
    let [base, head] = ["base", "head"].map(|side| scratch.path(side));
    let notes = stdout(&[&base, &head, "--view", "release-notes", "--assume-same-workload"]);
    assert_contains(
        &notes,
        "| Calls to the memory allocator | 100 million | 1.25 million | −99% | −30% |",
    );
}

#[test]
fn the_adaptive_instructions_of_3_11_belong_to_their_families() {
    let report = json(&[V3_11]);
    let titles: Vec<_> = list(&report, "opportunities")
        .iter()
        .map(|found| found["title"].as_str().unwrap())
        .collect();
    assert!(titles.iter().any(|title| title.starts_with("BINARY_OP: ")), "{titles:?}");
    assert!(!titles.iter().any(|title| title.contains("_ADAPTIVE")), "{titles:?}");
}

#[test]
fn explain_says_that_it_scaled_the_head() {
    let explained =
        stdout(&["explain", "object.allocations", &planted("base"), &planted("loops-more")]);
    assert_contains(&explained, "the head's counts are scaled to the base's processes and loops");
}

#[test]
fn a_sum_is_not_labelled_after_its_first_part() {
    let [first, second] = ["chaos", "nbody"].map(|name| format!("{V3_13}/{name}"));
    assert_contains(&stdout(&["convert", &first, &second]), "@label \"3.13.5\"");
}

#[test]
fn the_slow_path_has_call_kw_from_3_12_on_and_never_a_jump_that_no_side_specializes() {
    let slow_path = |sides: [&str; 2]| {
        let report = json(&[sides[0], sides[1], "--assume-same-workload"]);
        benchmark(&report, "nbody")["measures"]["slow_path"]["head"].as_f64().unwrap()
    };
    let scratch = Scratch::new();
    let with_more = |set: &str, opcode: &str| {
        let text = dump(set, "nbody") + &format!("opcode[{opcode}].execution_count: 50000\n");
        suite(&scratch, opcode, set, &["chaos"]);
        scratch.write(&format!("{opcode}/nbody/0.txt"), merged(&text));
        scratch.path(opcode)
    };
    let plain = |set| suite(&scratch, set, set, &["chaos", "nbody"]);
    let [old, new, threaded] = [V3_12, V3_13, FREE_THREADED].map(plain);
    assert_eq!(slow_path([&old, &with_more(V3_13, "CALL_KW")]), slow_path([&old, &new]) + 50_000.0);
    let jumping = with_more(FREE_THREADED, "JUMP_BACKWARD");
    assert_eq!(slow_path([&threaded, &jumping]), slow_path([&threaded, &threaded]));
}
