//! Logs that are cut, damaged or numbered in another way.

use super::*;
use crate::support::{assert_contains, error, run};

#[track_caller]
fn refusal(log: &[u8]) -> String {
    error(&[Scratch::new().write("run.log", log)])
}

/// The event and marker of each record of a C8 log, with the twelve bytes before them.
fn c8_records(log: &[u8]) -> Vec<(&[u8], u8, &[u8])> {
    let (mut records, mut rest) = (Vec::new(), &log[16..]);
    while !rest.is_empty() {
        let (record, later) = rest.split_at(14 + usize::from(rest[13]));
        records.push((&record[..12], record[12], &record[14..]));
        rest = later;
    }
    records
}

#[test]
fn a_cut_anywhere_in_the_last_record_loses_only_that_record() {
    let records = [(0, 1, START, &b""[..]), (2, 1, COMMIT, b""), (3, 2, c8::WRITE_READ, b"abc")];
    let log = c8_log(&records);
    for lost in 1..=17 {
        let report = summarise(&log[..log.len() - lost]);
        assert_eq!(value(&report, "stm.records"), 2);
        assert_eq!(report["notes"].to_string().contains("cut off"), lost < 17);
    }
}

#[test]
fn earlier_c8_numberings_are_refused_even_without_markers() {
    // What each event of the final numbering was; -1 if it did not exist.
    let numberings: [[i8; 16]; 4] = [
        [0, 1, 2, -1, -1, -1, 3, 4, -1, -1, 5, 6, 7, 8, 9, 10],
        [0, 1, 2, -1, -1, -1, 3, 4, -1, 5, 6, 7, 8, 9, 10, 11],
        [0, 1, 2, -1, -1, 4, 3, 5, -1, 6, 7, 8, 9, 10, 11, 12],
        [0, 1, 2, -1, -1, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13],
    ];
    let original = sample_bytes("c8-calmer");
    for numbering in numberings {
        for is_calm in [false, true] {
            let mut log = c8_log(&[]);
            for (start, event, marker) in c8_records(&original) {
                let is_kept = !is_calm || matches!(event, 0..=2 | 12 | 13);
                if let (Ok(old), true) = (u8::try_from(numbering[usize::from(event)]), is_kept) {
                    log.extend([start, &[old, marker.len() as u8], marker].concat());
                }
            }
            assert_contains(&refusal(&log), "numbers its events unlike");
        }
    }
}

#[test]
fn earlier_layouts_under_the_c7_header_are_refused() {
    let original = sample_bytes("c8-calmer");
    for second_length in [&[][..], &[0]] {
        let mut log = c7_log(&[]);
        for (start, event, marker) in c8_records(&original) {
            log.extend([start, &[event, marker.len() as u8], second_length, marker].concat());
        }
        assert_contains(&refusal(&log), "another record layout");
    }
}

#[test]
fn a_record_that_does_not_fit_is_named_by_its_offset() {
    let after_start = |ms, event, marker| c8_log(&[(5, 1, START, b""), (ms, 1, event, marker)]);
    let started = c8_log(&[(5, 1, START, b"")]);
    let cases = [
        (after_start(6, 16, b"s1n2"), "event 16 is unknown"),
        (after_start(6, COMMIT, b"x"), "event 1 has a marker"),
        (after_start(4, COMMIT, b""), "time runs backwards"),
        (after_start(6, START, b""), "thread 1 starts a transaction inside another"),
        (after_start(6, c8::MINOR_DONE, b""), "thread 1 ends a collection that it has not begun"),
        ([started.as_slice(), &[0; 28]].concat(), "time runs backwards"),
        (started.repeat(2), "a second log begins"),
    ];
    for (log, message) in cases {
        assert_contains(&refusal(&log), &format!("run.log: at byte 30, {message}"));
    }
    let twice = c8_log(&[(0, 1, COMMIT, b""), (1, 1, COMMIT, b"")]);
    assert_contains(&refusal(&twice), "at byte 30, thread 1 ends a transaction");
    let joined = sample_bytes("c7-calmer").repeat(2);
    assert_contains(&refusal(&joined), "at byte 43337, a second log begins");
}

#[test]
fn a_bad_header_is_explained() {
    assert_contains(&refusal(b"STMGC-C9-PROF01\n"), "the header is `STMGC-C9-PROF01`");
    assert_contains(&refusal(b"STMGC-C8-PROF01\r\n"), "line ends were converted");
    assert_contains(&refusal(b"STMGC-C8"), "header is cut off");
    assert_contains(&refusal(b"STMGC-C8-PROF01\n"), "no whole record");
}

#[test]
fn mutated_logs_are_read_or_refused_and_never_crash() {
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let scratch = Scratch::new();
    let mut statuses = std::collections::BTreeSet::new();
    for name in SAMPLES.into_iter().cycle().take(100) {
        let mut log = sample_bytes(name);
        log.truncate(100 + below(8000));
        for _ in 0..1 + below(2) {
            let at = 16 + below(log.len() - 16);
            match below(4) {
                0 => drop(log.remove(at)),
                1 => log[at] = below(16) as u8,
                _ => log[at] ^= 1 << below(8),
            }
        }
        let finished = run(&[sample(name), scratch.write("run.log", log)]);
        assert!(finished.status == 0 || finished.stderr.contains("at byte"), "{}", finished.stderr);
        statuses.insert(finished.status);
    }
    assert_eq!(statuses, [0, 2].into());
}
