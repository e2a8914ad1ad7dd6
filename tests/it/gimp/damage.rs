//! Logs that are cut off or malformed.

use super::*;
use crate::support::assert_contains;

#[test]
fn a_log_cut_at_any_byte_keeps_its_whole_samples() {
    let mut log = Log::at(10).stay(0xa1, 1, 1);
    let start = log.unfinished().len();
    log.body += "<marker id=\"1\" t=\"5\">é&amp;</marker>\n";
    let log = log.threads(&thread(1, 1, &[0xa2])).end();
    let scratch = Scratch::new();
    let mut samples = 0;
    for end in start..log.len() {
        let cut = &log.as_bytes()[..end];
        scratch.write(&format!("cuts/{end}.log"), cut);
        samples += String::from_utf8_lossy(cut).matches("</sample>").count();
    }
    let report = support::json(&[&scratch.path("cuts")]);
    for key in ["gimp.samples", "gimp.running"] {
        assert_eq!(support::counter(&report, key)["value"], samples);
    }
    assert_contains(&report["notes"].to_string(), "its last sample is cut off");
}

#[test]
fn zero_bytes_after_a_crash_are_no_damage() {
    let log = Log::at(10).stay(0xa1, 1, 3).unfinished();
    assert_eq!(counts(log + &"\0".repeat(4096))["gimp.running"], 3);
}

#[test]
fn damage_is_refused_with_its_line() {
    let log = Log::at(10).stay(0xa1, 1, 2).unfinished();
    let deep = "<a>".repeat(100);
    let long = format!("<marker>{}", "x".repeat(2 << 20));
    let twice = format!("<backtrace>{}", thread(1, 0, &[]).replace('\n', ""));
    for (from, to, line, cause) in [
        ("version=\"1\">", "version=\"2\">", 2, "upgrade"),
        (">10<", ">0<", 3, "sample frequency"),
        ("t=\"100000\"", "t=\"soon\"", 6, "`t` is `soon`"),
        (" t=\"100000\"", "", 6, "lacks `t`"),
        ("<backtrace>\n", "<vars><memory-used>x</memory-used></vars><backtrace>", 7, "no value"),
        ("<backtrace>\n", &twice, 7, "twice"),
        ("running=\"1\"", "running=\"2\"", 8, "neither 0 nor 1"),
        (" running=\"1\"", "", 8, "no `running`"),
        ("running=\"1\"", "running=\"1\" tail=\"1\"", 8, "reuses more frames"),
        ("\"t1\"", "\"&big;\"", 8, "five standard"),
        ("\"0xa1\"", "\"0xa1", 9, "lacks a quote"),
        ("<frame ", "<frame\u{a0}", 9, "malformed"),
        (" name=\"t1", "\u{a0}name=\"t1", 8, "malformed"),
        ("<frame", "frame", 9, "where a tag belongs"),
        ("</thread>", "</threat>", 11, "`</threat>` stands where `</thread>`"),
        ("</sample>\n", "", 13, "`<sample>` is out of place"),
        ("<samples>", &deep, 5, "32 deep"),
        ("<samples>", &long, 5, "1 MiB"),
        ("<samples>", "<samples><marker>a & b</marker>", 5, "`&amp;`"),
    ] {
        let finished = piped(&["-"], log.replacen(from, to, 1));
        assert_eq!((finished.status, finished.stdout.as_str()), (2, ""), "{cause}");
        assert_contains(&finished.stderr, &format!("line {line}: "));
        assert_contains(&finished.stderr, cause);
    }
}

#[test]
fn declared_entities_are_never_expanded() {
    let doctype = "<!DOCTYPE log [<!ENTITY own \"text\">]>\n<gimp-performance-log";
    let log = Log::at(10).unchanged(1).end().replacen("<gimp-performance-log", doctype, 1);
    for args in [["-"], ["deduce"]] {
        let finished = piped(&args, log.replace("paint", "&own;"));
        assert_eq!((finished.status, finished.stdout.as_str()), (2, ""));
        assert_contains(&finished.stderr, "`&own;` uses an entity");
    }
}

#[test]
fn no_samples_and_two_logs_in_one_file_are_refused() {
    assert_contains(&piped(&["-"], Log::at(10).end()).stderr, "before its first sample");
    let twice = Log::at(10).unchanged(1).end().repeat(2);
    assert_contains(&piped(&["-"], twice).stderr, "a file of its own");
}

/// `FUZZ_ROUNDS` makes it run longer.
#[test]
fn mutated_logs_are_read_or_refused_and_deduce_changes_only_digits() {
    const PIECES: [&str; 12] = [
        "<",
        ">",
        "\"",
        "&",
        "/",
        "0",
        "1",
        "18446744073709551615",
        "<backtrace />",
        " head=\"1\"",
        "<thread id=\"1\" />",
        "é",
    ];
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(40, |rounds| rounds.parse().unwrap());
    let mut seed = 0x2545_f491_4f6c_dd1d_u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % bound
    };
    let logs = [
        text_of(KILLED)[..30_000].to_owned(),
        expanded_log(),
        Log::at(10).stay(0xa1, 1, 9).stay(0xa1, 0, 1).stay(0xb1, 0, 2).end(),
    ];
    for round in 0..rounds {
        let mut log = logs[round % logs.len()].clone().into_bytes();
        for _ in 0..=below(2) {
            let at = below(log.len());
            let line = |from: usize| {
                log[from..]
                    .iter()
                    .position(|&byte| byte == b'\n')
                    .map_or(log.len(), |end| from + end)
            };
            let (start, end) = (line(at), line((line(at) + 1).min(log.len())));
            match below(5) {
                0 => log[at] = below(256) as u8,
                1 => drop(log.drain(start..end)),
                2 => drop(log.splice(start..start, log[start..end].to_vec())),
                3 => log.truncate(at + 1),
                _ => drop(log.splice(at..at, PIECES[below(PIECES.len())].bytes())),
            }
        }
        let report = piped(&["-", MEDIAN, "--view", "full"], &log);
        assert!([0, 2].contains(&report.status), "round {round}: {}", report.stderr);

        let deduce =
            |log: &[u8]| support::command().arg("deduce").write_stdin(log).output().unwrap();
        let once = deduce(&log);
        if once.status.success() {
            let is_kept = |(old, new): (&u8, &u8)| {
                old == new || [*old, *new] == *b"01" || [*old, *new] == *b"10"
            };
            assert_eq!(once.stdout.len(), log.len(), "round {round}");
            assert!(log.iter().zip(&once.stdout).all(is_kept), "round {round}");
            assert!(deduce(&once.stdout).stdout == once.stdout, "round {round}");
        } else {
            assert_eq!((once.status.code(), once.stdout.len()), (Some(2), 0), "round {round}");
        }
    }
}
