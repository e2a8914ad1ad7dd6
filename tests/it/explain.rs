//! `explain`.

use crate::dumps::*;
use crate::support::*;

#[test]
fn every_spelling_gets_the_same_explanation() {
    let text = stdout(&["explain", "object.increfs"]);
    for part in [
        "lower is better",
        "`Object increfs`",
        "`Object mortal increfs` from 3.14",
        "3.12 and later",
    ] {
        assert_contains(&text, part);
    }
    for spelling in ["Object mortal increfs", "OBJECT INCREFS", "stats.object_stats.increfs"] {
        assert_eq!(stdout(&["explain", spelling]), text);
    }
}

#[test]
fn an_instruction_has_its_family_versions_and_history() {
    let text = stdout(&["explain", "binary_subscr_dict"]);
    for part in [
        "form of `BINARY_SUBSCR`",
        "Versions: 3.11, 3.12, 3.13.",
        "3.14 renamed `BINARY_SUBSCR_DICT` to `BINARY_OP_SUBSCR_DICT`",
    ] {
        assert_contains(&text, part);
    }
    assert_contains(&error(&["explain", "LOAD_ATR"]), "did you mean `LOAD_ATTR`?");
}

#[test]
fn two_runs_show_it_by_benchmark_with_kinds_and_neighbours() {
    let text = stdout(&["explain", "BINARY_OP", V3_13, REGRESSED]);
    let in_nbody = |set| {
        lines(&dump(set, "nbody"))
            .find(|(key, _)| *key == "opcode[BINARY_OP].execution_count")
            .unwrap()
            .1
    };
    assert_contains(
        &text.replace(',', ""),
        &format!("| `nbody` | {} | {} |", in_nbody(V3_13), in_nbody(REGRESSED)),
    );
    for part in ["`MULTIPLY_OTHER`", "| Predecessor |", "| Successor |"] {
        assert_contains(&text, part);
    }
}

#[test]
fn an_old_name_finds_its_renamed_row_and_an_unknown_counter_its_own() {
    assert_contains(
        &stdout(&["explain", "BINARY_SUBSCR_LIST_INT", V3_13, V3_14]),
        "`opcode[BINARY_OP_SUBSCR_LIST_INT].execution_count` by benchmark",
    );
    assert_contains(
        &stdout(&["explain", "Resize list to 8", "golden/awkward/new-counters-base.txt"]),
        "20,400",
    );
}

#[test]
fn a_failure_kind_is_found_by_its_name() {
    assert_contains(
        &stdout(&["explain", "MULTIPLY_OTHER", V3_13, REGRESSED]),
        "`opcode[BINARY_OP].specialization.failure_kinds[MULTIPLY_OTHER]` | 0 |",
    );
}

#[test]
fn the_measures_of_a_report_are_explained() {
    for term in ["slow path", "slow_path", "Slow Path"] {
        assert_contains(&stdout(&["explain", term]), "generic instructions");
    }
}
