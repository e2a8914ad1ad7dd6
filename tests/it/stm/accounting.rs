//! Cases that the samples lack, small enough to work out on paper.

use super::*;
use crate::support::{assert_contains, stdout};

#[test]
fn a_forced_abort_is_charged_to_the_conflict_that_forced_it() {
    let report = summarise(&c7_log(&[
        (0, 1, START, 0, ""),
        (0, 2, START, 0, ""),
        (0, 3, START, 0, ""),
        (1, 1, c7::WRITE_READ, 2, "forcing"),
        (1, 1, c7::ABORTING_OTHER, 0, ""),
        // The loser wins a conflict of its own before it notices.
        (2, 2, c7::WRITE_WRITE, 3, "later"),
        (2, 2, c7::ABORTING_OTHER, 0, ""),
        (5, 2, ABORT, 0, ""),
        (7, 3, ABORT, 0, ""),
        (9, 1, COMMIT, 0, ""),
    ]));
    assert_eq!(value(&report, "stm.conflict.write_read[forcing].aborted_ns"), 5 * MS);
    assert_eq!(value(&report, "stm.conflict.write_write[later].aborted_ns"), 7 * MS);
    assert_eq!(value(&report, "stm.unexplained_aborts"), 0);
}

#[test]
fn a_conflict_settled_by_waiting_is_not_blamed_for_a_later_abort() {
    let report = summarise(&c7_log(&[
        (0, 1, START, 0, ""),
        (1, 1, c7::WRITE_READ, 2, "a"),
        (1, 1, c7::WAIT_CONTENTION, 0, ""),
        (4, 1, c7::WAIT_DONE, 0, ""),
        (9, 1, ABORT, 0, ""),
    ]));
    assert_eq!(value(&report, "stm.conflict.write_read[a].paused_ns"), 3 * MS);
    assert_eq!(value(&report, "stm.conflict.write_read[a].aborted_ns"), 0);
    assert_eq!(value(&report, "stm.time.aborted_ns"), 6 * MS);
    assert_eq!(value(&report, "stm.unexplained_aborts"), 1);
}

#[test]
fn a_wait_that_ends_in_an_abort_is_a_pause() {
    let report = summarise(&c7_log(&[
        (0, 1, START, 0, ""),
        (1, 1, c7::WRITE_READ, 2, "a"),
        (1, 1, c7::WAIT_CONTENTION, 0, ""),
        (4, 1, ABORT, 0, ""),
    ]));
    assert_eq!(value(&report, "stm.time.paused_ns"), 3 * MS);
    assert_eq!(value(&report, "stm.conflict.write_read[a].paused_ns"), 3 * MS + 1000);
    assert_eq!(value(&report, "stm.conflict.write_read[a].aborted_ns"), MS);
}

#[test]
fn real_time_spans_records_that_are_out_of_order() {
    let report = summarise(&c7_log(&[
        (1, 1, START, 0, ""),
        (0, 2, START, 0, ""),
        (9, 1, COMMIT, 0, ""),
        (8, 2, COMMIT, 0, ""),
    ]));
    assert_eq!(value(&report, "stm.time.real_ns"), 9 * MS);
    assert_eq!(value(&report, "stm.time.committed_ns"), 16 * MS);
}

#[test]
fn detached_time_and_waits_for_a_segment_are_in_no_transaction() {
    let report = summarise(&c8_log(&[
        (0, 1, c8::WAIT_FREE_SEGMENT, b""),
        (5, 1, c8::WAIT_DONE, b""),
        (6, 1, START, b""),
        (8, 1, c8::DETACH, b""),
        (20, 1, c8::MINOR_START, b""),
        (21, 1, c8::MINOR_DONE, b""),
        (22, 1, COMMIT, b""),
    ]));
    assert_eq!(value(&report, "stm.time.waiting_to_start_ns"), 5 * MS);
    assert_eq!(value(&report, "stm.time.in_transactions_ns"), 4 * MS);
    assert_eq!(report["notes"], serde_json::json!([]));
}

#[test]
fn a_wait_is_charged_to_the_first_request_to_become_inevitable() {
    let report = summarise(&c8_log(&[
        (0, 1, START, b""),
        (1, 1, c8::BECOME_INEVITABLE, b"first"),
        (2, 1, c8::BECOME_INEVITABLE, b"second"),
        (2, 1, c8::WAIT_OTHER_INEVITABLE, b""),
        (6, 1, c8::WAIT_DONE, b""),
        (7, 1, COMMIT, b""),
    ]));
    assert_eq!(value(&report, "stm.conflict.become_inevitable[first].lost_ns"), 4 * MS);
    assert!(!report.to_string().contains("second"));
}

#[test]
fn a_log_may_start_and_stop_inside_transactions() {
    let report = summarise(&c8_log(&[
        (0, 1, c8::MINOR_DONE, b""),
        (1, 2, ABORT, b""),
        (3, 1, COMMIT, b""),
        (4, 1, START, b""),
        (9, 1, c8::MINOR_START, b""),
    ]));
    assert_eq!((value(&report, "stm.commits"), value(&report, "stm.aborts")), (1, 1));
    assert_eq!(value(&report, "stm.time.in_transactions_ns"), 3 * MS);
    let notes = report["notes"].to_string();
    assert_contains(&notes, "started mid-transaction, so the time of 2 transactions");
    assert_contains(&notes, "1 transaction still open");
}

#[test]
fn markers_of_any_bytes_stay_apart_and_survive_a_snapshot() {
    let markers: [(&[u8], &str); 6] = [
        (b"", ""),
        (b"caf\xc3", "caf\\xc3"),
        (b"caf\\xc3", "caf\\x5cxc3"),
        (b"\x2b\x01\0\0\0\0\0\0", "0x12b"),
        (b"a]\n\x1b[2J", "a%5D%0A%1B%5B2J"),
        (b"<b>|`: 1", "<b>|`: 1"),
    ];
    let records = markers.map(|(marker, _)| {
        [(0, 1, START, &b""[..]), (0, 1, c8::WRITE_READ, marker), (0, 1, ABORT, b"")]
    });
    let scratch = Scratch::new();
    let log = scratch.write("run.log", c8_log(records.as_flattened()));
    let snapshot = scratch.write("run.pystats", stdout(&["convert", &log]));
    let report = json(&[&snapshot]);
    for (_, index) in markers {
        assert_eq!(value(&report, &format!("stm.conflict.write_read[{index}].count")), 1);
    }
    let html = stdout(&[&log, "--format", "html"]);
    assert_contains(&html, "&lt;b&gt;|`: 1");
    assert_contains(&html, "6 conflicts");
}
