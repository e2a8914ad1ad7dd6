//! Keys, names and meanings across versions.

use serde_json::json;

use crate::dumps::*;
use crate::support::*;

#[test]
fn every_printed_line_of_every_sample_has_a_catalogued_key() {
    for set in ALL {
        let report = json(&[set]);
        assert!(!has_key(&report, "other["), "{set}");
        assert!(!has_key(&report, "specializable"), "{set}");
    }
}

#[test]
fn phrases_that_no_sample_has_reach_their_fields() {
    let fields = [
        ("Object dematerialize dict", "object.dict_dematerialized"),
        ("Object method cache too big", "object.type_cache_too_big"),
        ("Object method cache invalidations", "object.type_cache_invalidations"),
        ("Object method cache resizes", "object.type_cache_resizes"),
        ("Optimization fitness terminated", "optimization.fitness_terminated_traces"),
        ("JIT GOT size", "optimization.jit_got_size"),
        ("error_in_opcode[_A].count", "optimization.error_in_opcode[_A]"),
        ("Mutex sleeps (mutex_sleeps)", "ft.mutex_sleeps"),
        ("QSBR polls (qsbr_polls)", "ft.qsbr_polls"),
        ("World stops (world_stops)", "ft.world_stops"),
        ("Calls via PyEval_EvalFrame[2]", "call.eval_calls[GENERATOR]"),
        ("stats.call_stats.eval_calls[9]", "call.eval_calls[METHOD]"),
    ];
    let [phrases, keys] = [0, 1].map(|side| {
        fields
            .iter()
            .zip(1..)
            .map(|(&(phrase, key), count)| format!("{}: {count}\n", [phrase, key][side]))
            .collect::<String>()
    });
    let report = compare_texts(&phrases, &keys);
    for ((_, key), count) in fields.into_iter().zip(1..) {
        assert_eq!(counts(&report, key), [Some(count); 2], "{key}");
    }
}

#[test]
fn the_newer_vocabulary_wins_whichever_side_has_it() {
    let (old, new) = (printed_sums(V3_13), printed_sums(V3_14));
    let executions = |opcode: &str| format!("opcode[{opcode}].execution_count");
    let merged = [
        old[&executions("BINARY_OP")] + old[&executions("BINARY_SUBSCR")],
        new[&executions("BINARY_OP")],
    ];
    let renamed =
        [old[&executions("BINARY_SUBSCR_LIST_INT")], new[&executions("BINARY_OP_SUBSCR_LIST_INT")]];
    for (sides, order) in [([V3_13, V3_14], [0, 1]), ([V3_14, V3_13], [1, 0])] {
        let report = json(&sides);
        assert_eq!(counts(&report, &executions("BINARY_OP")), order.map(|side| Some(merged[side])));
        assert_eq!(
            counts(&report, &executions("BINARY_OP_SUBSCR_LIST_INT")),
            order.map(|side| Some(renamed[side]))
        );
        assert!(!has_key(&report, "BINARY_SUBSCR"));
    }
    assert!(has_key(&json(&[V3_13, RERUN]), "opcode[BINARY_SUBSCR_LIST_INT]"));
}

#[test]
fn renames_chain_from_3_11_to_3_14() {
    let report = json(&[V3_11, V3_14]);
    // 78 is PRECALL_NO_KW_LEN, 106 LOAD_ATTR, 39 LOAD_ATTR_ADAPTIVE, 160 and 56 the same for LOAD_METHOD.
    let old = printed_sums(V3_11);
    let sum = |numbers: &[u8], field: &str| {
        numbers
            .iter()
            .filter_map(|number| old.get(&format!("opcode[{number}].{field}")))
            .sum::<u64>()
    };
    assert_eq!(
        counts(&report, "opcode[CALL_LEN].execution_count")[0],
        Some(sum(&[78], "execution_count"))
    );
    let load_attr = counter(&report, "opcode[LOAD_ATTR].execution_count");
    let executions = sum(&[106, 39, 160, 56], "execution_count");
    assert_eq!(load_attr["base"], executions);
    assert_eq!(
        load_attr["corrected"]["base"],
        executions - sum(&[106, 160], "specialization.miss")
    );
}

#[test]
fn typed_text_is_folded_by_its_names_alone() {
    let report = compare_texts(
        "opcode[BINARY_SUBSCR_DICT].execution_count: 10\n",
        "opcode[BINARY_OP_SUBSCR_DICT].execution_count: 12\n",
    );
    assert_eq!(
        counts(&report, "opcode[BINARY_OP_SUBSCR_DICT].execution_count"),
        [Some(10), Some(12)]
    );
}

#[test]
fn an_instruction_that_one_side_never_ran_is_no_sign_of_another_version() {
    for set in [V3_13, V3_14] {
        let report = compare_texts(&dump(set, "nbody"), &dump(set, "chaos"));
        assert!(!report["counters"].to_string().contains("judged"), "{set}");
    }
}

#[test]
fn zero_and_not_measured_differ() {
    let report = json(&[V3_13, V3_14]);
    assert_eq!(counts(&report, "opcode[BINARY_OP_EXTEND].execution_count")[0], Some(0));
    let immortal = counter(&report, "object.immortal_increfs");
    assert!(
        immortal["base"].is_null() && immortal["delta"].is_null() && immortal["ratio"].is_null()
    );
    let increfs =
        [printed_sums(V3_13)["Object increfs"], printed_sums(V3_14)["Object mortal increfs"]];
    assert_eq!(counts(&report, "object.increfs"), increfs.map(Some));

    let uop = "optimization.opcode[_SET_IP].execution_count";
    assert_eq!(counts(&json(&[V3_13, V3_13_TIER2]), uop)[0], Some(0));
    assert_eq!(counts(&json(&[V3_11, V3_13_TIER2]), uop)[0], None);
}

#[test]
fn deferred_is_corrected_where_that_is_exact() {
    let (old, new) = (printed_sums(V3_13), printed_sums(V3_14));
    let report = json(&[V3_13, V3_14]);
    let key = "opcode[LOAD_ATTR].specialization.deferred";
    let deferred = counter(&report, key);
    assert_eq!(counts(&report, key), [Some(old[key]), Some(new[key])]);
    // By CPython's own bookkeeping, what is left is the generic executions that did not try to specialize.
    let field = |name: &str| old.get(&format!("opcode[LOAD_ATTR].{name}")).copied().unwrap_or(0);
    assert_eq!(
        deferred["corrected"]["base"],
        field("execution_count")
            - field("specialization.success")
            - field("specialization.failure")
    );

    let inexact = json(&[V3_11, V3_13]);
    assert!(
        counter(&inexact, key)["ratio"].is_null() && counter(&inexact, key)["corrected"].is_null()
    );
}

#[test]
fn failure_kinds_align_by_name_and_never_by_number() {
    let with = |set, kind: u8| {
        dump(set, "nbody")
            + &format!(
                "opcode[STORE_SUBSCR].specialization.failure_kinds[{kind}] : 7\nopcode[CALL].specialization.failure_kinds[24] : 3\n"
            )
    };
    let report = compare_texts(&with(V3_13, 15), &with(V3_14, 12));
    assert_eq!(
        counts(&report, "opcode[STORE_SUBSCR].specialization.failure_kinds[BUFFER_INT]"),
        [Some(7); 2]
    );
    assert_eq!(counts(&report, "opcode[CALL].specialization.failure_kinds[STR]")[0], Some(3));
    assert_eq!(
        counts(&report, "opcode[CALL].specialization.failure_kinds[VECTORCALL]")[1],
        Some(3)
    );
    assert_contains(&notes(&report, "names"), "assumed from CPython 3.13 and 3.14");
}

#[test]
fn a_family_that_the_table_does_not_cover_keeps_its_numbers() {
    let text = dump(V3_13, "raytrace");
    for extra in [
        "opcode[BINARY_OP].specialization.failure_kinds[35] : 1\n",
        "opcode[BINARY_OP_DIVIDE_FLOAT].execution_count : 1\n",
    ] {
        let report = compare_texts(&text, &(text.clone() + extra));
        let [named, numbered] = ["TRUE_DIVIDE_FLOAT", "26"].map(|kind| {
            counts(&report, &format!("opcode[BINARY_OP].specialization.failure_kinds[{kind}]"))
        });
        assert!(named[0].is_some() && named[0] == numbered[1]);
        assert_eq!([named[1], numbered[0]], [None; 2]);
        assert_contains(&notes(&report, "names"), "`BINARY_OP` keep their numbers");
    }
}

#[test]
fn a_source_tree_names_a_branchs_own_kinds() {
    let scratch = Scratch::new();
    scratch.write(
        "tree/Python/specialize.c",
        "#define SPEC_FAIL_OTHER 0\n#define SPEC_FAIL_BINARY_OP_DECIMAL   26 /* new */\n",
    );
    let input = scratch.write("a.txt", "opcode[BINARY_OP].specialization.failure_kinds[26]: 4\n");
    let report = json(&[&input, &input, "--head-source", &scratch.path("tree")]);
    assert_eq!(
        counts(&report, "opcode[BINARY_OP].specialization.failure_kinds[DECIMAL]"),
        [Some(0), Some(4)]
    );
    assert_eq!(
        counts(&report, "opcode[BINARY_OP].specialization.failure_kinds[TRUE_DIVIDE_FLOAT]"),
        [Some(4), Some(0)]
    );
    assert_contains(&error(&[&input, "--head-source", &scratch.path("")]), "Python/specialize.c");
}

#[test]
fn renumbered_opcodes_keep_their_numbers() {
    // LOAD_ATTR_INSTANCE_VALUE and POP_TOP change places.
    let text = dump(V3_11, "raytrace")
        .replace("opcode[40]", "\0")
        .replace("opcode[1]", "opcode[40]")
        .replace('\0', "opcode[1]");
    let report = compare_texts(&text, &dump(V3_13, "raytrace"));
    assert_eq!(counts(&report, "opcode[106].execution_count")[1], None);
    assert_eq!(counts(&report, "opcode[LOAD_ATTR].execution_count")[0], None);
    assert_eq!(total(&report, "Specialized share")[0], None);
}

#[test]
fn register_suffixes_add_up_against_a_side_without_them() {
    let report = compare_texts(
        "uops[_LOAD_FAST_0].execution_count: 10\nuop[_A].pair_count[_B]: 1\n",
        "uops[_LOAD_FAST_0_r01].execution_count: 7\nuops[_LOAD_FAST_0_r12].execution_count: 4\nuop[_A_r00].pair_count[_B_r33]: 2\n",
    );
    assert_eq!(
        counts(&report, "optimization.opcode[_LOAD_FAST_0].execution_count"),
        [Some(10), Some(11)]
    );
    assert_eq!(counts(&report, "optimization.opcode[_A].pair_count[_B]"), [Some(1), Some(2)]);
}

#[test]
fn a_flagged_call_function_ex_means_3_15() {
    let newer = dump(V3_14, "nbody")
        .replace("LOAD_CONST_MORTAL", "LOAD_CONST")
        .replace("LOAD_CONST_IMMORTAL", "LOAD_CONST");
    let report = compare_texts(
        &dump(V3_14, "nbody"),
        &(newer + "opcode[CALL_FUNCTION_EX].specializable : 1\n"),
    );
    assert_eq!([&report["base"]["python"], &report["head"]["python"]], ["3.14", "3.15"]);
    let [base, head] = counts(&report, "opcode[LOAD_CONST].execution_count");
    assert_eq!(base, head);
}

#[test]
fn similar_one_sided_counters_are_offered_but_not_merged() {
    let report = compare_texts("import.cache_hits: 90000\n", "import.cache_hit_count: 91000\n");
    assert_eq!(
        report["possible_renames"],
        json!([["import.cache_hits", "import.cache_hit_count"]])
    );
    assert_eq!(counts(&report, "import.cache_hits"), [Some(90_000), None]);
}

#[test]
fn rates_count_each_miss_once_and_leave_out_jumps() {
    let text = "opcode[LOAD_ATTR].execution_count: 100\nopcode[LOAD_ATTR].specialization.miss: 50\n\
        opcode[LOAD_ATTR_SLOT].execution_count: 400\nopcode[LOAD_ATTR_SLOT].specialization.miss: 50\n\
        opcode[POP_JUMP_IF_TRUE].execution_count: 1000\nopcode[RESUME_CHECK].execution_count: 2000\n\
        Optimization uops executed: 66\nOptimization traces executed: 3\n";
    let report = compare_texts(text, text);
    assert_eq!(total(&report, "Tier-1 instructions")[0], Some(3500.0));
    assert_eq!(total(&report, "Specialized share")[0], Some(350.0 / 500.0));
    assert_eq!(total(&report, "Miss rate")[0], Some(50.0 / 400.0));
    assert_eq!(total(&report, "Uops per trace")[0], Some(22.0));
}

#[test]
fn a_sides_rates_do_not_depend_on_the_other_side() {
    let against = |head| json(&[V3_11, head]);
    assert!(!has_key(&against(V3_14), "ADAPTIVE"));
    for name in ["Specialized share", "Miss rate"] {
        let alone = total(&against(V3_11), name)[0];
        assert_eq!([V3_13, V3_14].map(|head| total(&against(head), name)[0]), [alone; 2], "{name}");
    }
}

#[test]
fn superinstructions_make_no_family() {
    // In 3.12: LOAD_FAST, LOAD_FAST_CHECK, LOAD_FAST__LOAD_FAST, LOAD_ATTR and LOAD_ATTR_SLOT.
    let executions = [(124, 900), (127, 50), (88, 500), (106, 25), (78, 75)];
    let text = executions
        .map(|(opcode, count)| format!("opcode[{opcode}].execution_count: {count}\n"))
        .concat()
        + "Calls via PyEval_EvalFrame[0]: 1\n";
    assert_eq!(total(&compare_texts(&text, &text), "Specialized share")[0], Some(0.75));
}

#[test]
fn a_source_tree_of_another_version_is_refused() {
    let scratch = Scratch::new();
    scratch.write("Python/specialize.c", "");
    for (level, for_3_13) in [("FINAL", 2), ("ALPHA", 0)] {
        scratch.write(
            "Include/patchlevel.h",
            format!(
                "#define PY_MINOR_VERSION 14\n#define PY_RELEASE_LEVEL PY_RELEASE_LEVEL_{level}\n"
            ),
        );
        let status =
            |set| run(&[set, "--view", "summary", "--head-source", &scratch.path("")]).status;
        assert_eq!([V3_11, V3_13, V3_14].map(status), [2, for_3_13, 0], "{level}");
    }
}

#[test]
fn a_new_counter_counts_as_changed_only_if_it_counted_something() {
    let scratch = Scratch::new();
    let old = "Rare event (set_class): 4\n";
    let base = scratch.write("base.txt", old);
    for (count, tally) in [(0, "2 counters, none changed"), (1, "1 of 2 counters changed")] {
        let head = scratch.write("head.txt", format!("{old}Rare event (set_bases): {count}\n"));
        let report = stdout(&[&base, &head]);
        assert_contains(&report, tally);
        assert_eq!(
            report.contains(&format!("`rare_event.set_bases` | n/a | {count} |")),
            count > 0
        );
    }
}
