//! Pairing conflicts, findings and gates.

use super::*;
use crate::support::{assert_contains, run, stdout};

/// Ten aborts at each line, which take the given milliseconds each, then commits of 1 ms.
fn log_of(conflicts: &[(u32, &str, u64)], commits: u64) -> Vec<u8> {
    let (mut log, mut now) = (c8_log(&[]), 0);
    for &(line, function, ms) in conflicts.iter().flat_map(|conflict| [conflict; 10]) {
        let marker = format!("File \"a.py\", line {line}, in {function}");
        let end = now + ms;
        let records = [
            (now, 1, START, &b""[..]),
            (end, 1, c8::WRITE_READ, marker.as_bytes()),
            (end, 1, ABORT, b""),
        ];
        log.extend(&c8_log(&records)[16..]);
        now = end;
    }
    for now in now..now + commits {
        log.extend(&c8_log(&[(now, 1, START, b""), (now + 1, 1, COMMIT, b"")])[16..]);
    }
    log
}

fn lost<'a>(report: &'a Value, place: &str) -> &'a Value {
    counter(report, &format!("stm.conflict.write_read[File \"a.py\", line {place}].lost_ns"))
}

#[test]
fn conflicts_appear_vanish_grow_and_shrink() {
    let scratch = Scratch::new();
    let base = [(1, "old", 5), (2, "up", 2), (3, "down", 9), (4, "steady", 10)];
    let head = [(9, "new", 6), (2, "up", 8), (3, "down", 1), (4, "steady", 11)];
    let [base, head] = [("base", base), ("head", head)]
        .map(|(name, conflicts)| scratch.write(name, log_of(&conflicts, 100)));
    let table = stdout(&[&base, &head]);
    for (function, change) in [
        ("old", "| vanished |"),
        ("new", "| appeared |"),
        ("up", "| grew |"),
        ("down", "| shrank |"),
        ("steady", "| grew, within noise |"),
    ] {
        let name = format!("in {function}`");
        let row = table.lines().find(|line| line.starts_with('|') && line.contains(&name));
        assert_contains(row.unwrap(), change);
    }
    let report = json(&[&base, &head]);
    assert_eq!(lost(&report, "1, in old")["head"], 0);
    let findings = report["findings"].as_array().unwrap();
    let effects: Vec<_> =
        findings.iter().map(|finding| finding["effect"].as_str().unwrap()).collect();
    assert_eq!(effects, ["worse", "worse", "better", "better"]);
}

#[test]
fn a_conflict_whose_line_moved_is_one_row_and_no_finding() {
    let scratch = Scratch::new();
    let base = scratch.write("base", log_of(&[(10, "f", 1), (12, "f", 9)], 100));
    let head = scratch.write("head", log_of(&[(12, "f", 1), (14, "f", 9)], 100));
    let report = json(&[&base, &head]);
    for (place, ms, old) in [("12, in f", 10, "line 10"), ("14, in f", 90, "line 12")] {
        let row = lost(&report, place);
        assert_eq!([&row["base"], &row["head"]], [ms * MS; 2]);
        assert_contains(row["note"].as_str().unwrap(), old);
    }
    assert_eq!(report["findings"], serde_json::json!([]));
}

#[test]
fn a_vanished_conflict_is_not_added_to_the_one_that_took_its_line() {
    let scratch = Scratch::new();
    let base = [(10, "f", 1), (12, "f", 2), (15, "f", 3), (17, "f", 4)];
    let base = scratch.write("base", log_of(&base, 100));
    let head = scratch.write("head", log_of(&[(12, "f", 1), (14, "f", 2), (17, "f", 3)], 100));
    let report = json(&[&base, &head]);
    assert_eq!(lost(&report, "17, in f")["base"], 30 * MS);
    let vanished = lost(&report, "17, in f (in the base)");
    assert_eq!([&vanished["base"], &vanished["head"]], [40 * MS, 0]);
}

#[test]
fn gates_judge_totals_and_conflicts() {
    let [calmer, contended] = ["c7-calmer", "c7-contended"].map(sample);
    for rule in ["regression", "stm.aborts > +50%", "stm.conflict.*add_total*.lost_ns > +50%"] {
        assert_eq!(run(&[&calmer, &contended, "--fail-on", rule]).status, 1, "{rule}");
        assert_eq!(run(&[&calmer, &calmer, "--fail-on", rule]).status, 0, "{rule}");
    }
    assert_eq!(run(&[&contended, &calmer, "--fail-on", "stm.aborts > +50%"]).status, 0);
}

#[test]
fn repeats_that_disagree_as_much_as_the_sides_decide_nothing() {
    let scratch = Scratch::new();
    let [base, repeat, head] = [(10, 2), (10, 9), (11, 8)]
        .map(|(line, ms)| scratch.write(&ms.to_string(), log_of(&[(line, "f", ms)], 100)));
    assert_eq!(run(&[&base, &head, "--fail-on", "regression"]).status, 1);
    assert_eq!(run(&[&base, &head, "--fail-on", "regression", "--base-repeat", &repeat]).status, 2);
}

#[test]
fn a_log_that_was_cut_off_passes_no_gate() {
    let scratch = Scratch::new();
    let whole = sample_bytes("c8-calmer");
    let cut = scratch.write("cut", &whole[..whole.len() - 3]);
    for rule in ["regression", "stm.aborts > +50%"] {
        assert_eq!(run(&[&sample("c8-calmer"), &cut, "--fail-on", rule]).status, 2, "{rule}");
    }
}

#[test]
fn a_repeat_that_was_cut_off_is_pointed_out() {
    let scratch = Scratch::new();
    let repeat = scratch.write("repeat", &sample_bytes("c8-calmer")[..4096]);
    let report = stdout(&[&sample("c8-calmer"), &sample("c8-contended"), "--base-repeat", &repeat]);
    assert_contains(&report, "Base: the repeats hold 1 log cut off.");
}

#[test]
fn twice_the_work_is_not_called_a_regression() {
    let scratch = Scratch::new();
    let base = scratch.write("base", log_of(&[(1, "f", 5)], 100));
    let head = scratch.write("head", log_of(&[(1, "f", 5); 2], 200));
    let report = json(&[&base, &head]);
    assert_eq!(report["notes"][0]["kind"], "workload");
    assert_eq!(report["findings"], serde_json::json!([]));
}

#[test]
fn c7_and_c8_are_compared_by_their_totals() {
    let report = json(&[&sample("c7-contended"), &sample("c8-calmer")]);
    assert_eq!(counter(&report, "stm.aborts")["delta"], 9 - 879);
    assert!(!report["findings"].to_string().contains("stm.conflict"));
    assert_contains(&report["notes"].to_string(), "only totals are compared");
}
