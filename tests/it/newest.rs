//! What is particular to 3.15 and main, and counters that do not behave as most do.

use serde_json::{Value, json};

use crate::dumps::*;
use crate::support::*;

const KINDS: &str = "opcode[LOAD_GLOBAL].specialization.failure_kinds";

/// A dump of main as it would have been before any key told it from 3.15.
fn early_main() -> String {
    dump(MAIN, "chaos").replace("Object method cache too big", "Object method cache collisions")
}

#[test]
fn each_real_build_is_recognised_and_named() {
    for (set, version) in [(V3_12, "3.12"), (FREE_THREADED, "3.14"), (MAIN, "3.16")] {
        let report = json(&[set]);
        assert_eq!(report["run"]["python"], version);
        assert!(has_key(&report, "opcode[LOAD_ATTR].execution_count"), "{set}");
        assert!(!notes(&report, "names").contains("keep their numbers"), "{set}");
    }
}

#[test]
fn a_deletion_that_became_a_store_is_no_regression() {
    let base = early_main() + "opcode[DELETE_ATTR].execution_count : 900000\n";
    let stores = "opcode[STORE_ATTR].execution_count : 900000\n";
    for head in [early_main(), dump(MAIN, "chaos")] {
        let report = compare_texts(&base, &(head + stores));
        let [base, head] = counts(&report, "opcode[STORE_ATTR].execution_count");
        assert_eq!((base, &report["verdict"]), (head, &json!("unchanged")));
        assert!(!has_key(&report, "DELETE_ATTR"));
    }
    let same = compare_texts(&base, &(base.clone() + stores));
    assert_eq!(same["verdict"], "regression");
    assert_eq!(notes(&same, "build"), "");
}

#[test]
fn load_global_borrows_the_kind_for_lazy_imports() {
    let head = dump(MAIN, "chaos") + &format!("{KINDS}[25] : 7\n{KINDS}[17] : 3\n");
    let report = compare_texts(&dump(MAIN, "chaos"), &head);
    assert_eq!(counts(&report, &format!("{KINDS}[ATTR_MODULE_LAZY_VALUE]")), [Some(0), Some(7)]);
    assert_eq!(counts(&report, &format!("{KINDS}[NON_DICT]")), [Some(0), Some(3)]);
}

#[test]
fn families_are_read_from_a_frozen_dict() {
    let scratch = Scratch::new();
    scratch.write("tree/Python/specialize.c", "#define SPEC_FAIL_OTHER 0\n");
    let families = "#\n_specializations = frozendict(\n    SWAP=(\n        \"SWAP_TWO\",\n    ),\n    COPY=(\n        \"QUICK_COPY\",\n    ),\n)\n\nopmap = frozendict(\n    NOP=(1),\n)\n";
    scratch.write("tree/Lib/_opcode_metadata.py", families);
    let snapshot = stdout(&["convert", MAIN, "--source", &scratch.path("tree")]);
    let members: Vec<&str> =
        snapshot.lines().filter(|line| line.contains("\"specialized\",")).collect();
    let expected = [
        r#"@name ["specialized","QUICK_COPY","COPY"]"#,
        r#"@name ["specialized","SWAP_TWO","SWAP"]"#,
    ];
    assert_eq!(members, expected);
}

#[test]
fn a_counter_that_is_no_longer_incremented_is_not_a_zero() {
    let (key, line) = ("optimization.inner_loop", "Optimization inner loop: ");
    let old = dump(V3_14_TIER2, "chaos") + line + "50\n";
    let new = dump(MAIN, "chaos") + line + "0\n";
    assert_eq!(counts(&compare_texts(&old, &new), key)[1], None);
    assert_eq!(counts(&compare_texts(&new, &(new.clone() + line + "4\n")), key), [None, Some(4)]);
}

#[test]
fn maxima_combine_as_their_highest_everywhere() {
    let scratch = Scratch::new();
    let keys = ["ft.world_stop_max_ns", "queue.depth_max", "other[Max queue length]"];
    let text = |count: u32| {
        let own =
            format!("{}: {count}\n{}: {count}\nMax queue length: {count}\n", keys[0], keys[1]);
        dump(MAIN, "nbody") + &own + &format!("queue.maximal: {count}\nop[MAX].runs: {count}\n")
    };
    scratch.write("run/a/1.txt", text(5));
    scratch.write("run/a/2.txt", text(70));
    scratch.write("run/b/both.log", text(300) + &text(20));
    let [run, a, b] = ["run", "run/a", "run/b"].map(|name| scratch.path(name));
    let snapshots = [&a, &b].map(|part| {
        scratch.write(&format!("{}.s", &part[part.len() - 1..]), stdout(&["convert", part]))
    });
    let joined = scratch.write("joined", stdout(&["convert", &snapshots[0], &snapshots[1]]));
    for input in [run, joined] {
        let report = json(&[&input]);
        let value = |key: &str| counter(&report, key)["value"].clone();
        assert_eq!(keys.map(value), [300; 3].map(Value::from));
        assert_eq!(["queue.maximal", "op[MAX].runs"].map(value), [395; 2].map(Value::from));
    }
}

#[test]
fn more_misses_than_executions_are_unreliable() {
    let scratch = Scratch::new();
    let key = "opcode[LOAD_ATTR_SLOT].specialization.miss";
    let text = |misses: u32| {
        format!(
            "opcode[LOAD_ATTR_SLOT].execution_count: 100000\n{key}: {misses}\nopcode[CALL_LEN].specialization.miss: 1\nFrames pushed: 30\nCalls to PyEval_EvalDefault: 20\n"
        )
    };
    let [base, head] =
        [("base", 10), ("head", 250_000)].map(|(name, n)| scratch.write(name, text(n)));
    let report = json(&[&base, &head]);
    assert_contains(&notes(&report, "unreliable"), key);
    assert!(list(&report, "findings").iter().all(|own| !own["keys"].to_string().contains(key)));
    let full = stdout(&[&base, &head]);
    assert!(!full.contains("250.0%"));
    assert_contains(&full, "| 150.0% | unreliable: a share over 100% |");
    assert_eq!(run(&[&head, &base, "--fail-on", "*.miss > +10%"]).status, 2);
}
