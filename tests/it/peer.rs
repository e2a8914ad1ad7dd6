//! Against `summarize_stats.py`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::dumps::*;
use crate::support::*;

fn read_json(path: &str) -> BTreeMap<String, Value> {
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

#[test]
fn json_output_holds_what_each_version_printed() {
    let scratch = Scratch::new();
    for set in [V3_11, V3_13_TIER2, V3_14_TIER2] {
        assert_contains(
            &stdout(&[set, "--json-output", &scratch.path("sums.json")]),
            "Execution counts",
        );
        let mut sums = read_json(&scratch.path("sums.json"));
        assert_eq!(sums.remove("__nfiles__"), Some(3.into()));
        let tables = ["_defines", "_stats_defines", "_specialized_instructions"]
            .map(|table| sums.remove(table).is_some());
        assert_eq!(tables, [set != V3_11; 3]);
        assert!(
            sums.into_iter().map(|(key, sum)| (key, sum.as_u64().unwrap())).eq(printed_sums(set)),
            "{set}"
        );
    }
    assert_contains(
        &error(&[V3_13, V3_14, "--json-output", &scratch.path("sums.json")]),
        "one input",
    );
}

fn peer(args: &[&str]) -> String {
    let cpython = PathBuf::from(
        std::env::var_os("PYSTATS_CPYTHON_DIR").expect("PYSTATS_CPYTHON_DIR is not set"),
    );
    let output = Command::new(cpython.join("build/python"))
        .arg(cpython.join("src/Tools/scripts/summarize_stats.py"))
        .args(args)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The rows of the peer's HTML tables under a heading, without their help text.
fn peer_rows(report: &str, heading: &str) -> Vec<Vec<String>> {
    let section =
        report.split_once(&format!("# {heading}\n")).unwrap().1.split("\n## ").next().unwrap();
    let cell =
        |cell: &str| cell.split_once('>').unwrap().1.split('<').next().unwrap().trim().to_owned();
    let rows = section
        .split("<tr>")
        .skip(1)
        .map(|row| row.split("<td").skip(1).map(cell).collect::<Vec<_>>());
    rows.filter(|row| !row.is_empty()).collect()
}

#[test]
#[ignore = "needs CPython 3.13's source and a build of it, in PYSTATS_CPYTHON_DIR"]
fn our_figures_are_the_peers() {
    let scratch = Scratch::new();
    let folder = flat(&scratch, "stats", V3_13_TIER2, &BENCHMARKS);
    let (theirs, ours) = (peer(&[&folder]), stdout(&[&folder]));

    // Count, share, running share and miss rate.
    for heading in ["Execution counts", "Uop execution stats"] {
        let rows: Vec<_> =
            peer_rows(&theirs, heading).into_iter().filter(|row| row.len() == 5).collect();
        assert!(rows.len() > 50);
        for row in rows.iter().filter(|row| row[0] != "RESUME") {
            let own = ours.lines().find(|line| {
                line.starts_with(&format!("| `{}` | {} | {} |", row[0], row[1], row[2]))
            });
            assert!(
                own.is_some_and(|own| own.ends_with(&format!("| {} |", row[4]))),
                "{row:?} {own:?}"
            );
        }
    }
    for heading in ["Call stats", "Object stats"] {
        for row in peer_rows(&theirs, heading) {
            assert_contains(
                &ours,
                &format!("` | {} | {}", row[1], if row[2].ends_with('%') { &row[2] } else { "" }),
            );
        }
    }
    let kinds: Vec<_> = peer_rows(&theirs, "Specialization stats")
        .into_iter()
        .filter(|row| {
            !["hit", "miss", "deferred", "deopt", "Success", "Failure"].contains(&&*row[0])
        })
        .collect();
    assert!(kinds.len() > 10);
    for row in kinds {
        assert_contains(
            &ours,
            &format!("| `{}` | {} |", row[0].to_uppercase().replace(' ', "_"), row[1]),
        );
    }
}

#[test]
#[ignore = "needs CPython 3.13's source and a build of it, in PYSTATS_CPYTHON_DIR"]
fn each_tool_reads_the_others_json() {
    let scratch = Scratch::new();
    let folder = flat(&scratch, "stats", V3_13_TIER2, &BENCHMARKS);
    let (ours, theirs) = (scratch.path("ours.json"), scratch.path("theirs.json"));
    stdout(&[&folder, "--json-output", &ours]);
    let from_dumps = peer(&[&folder, "--json-output", &theirs]);
    assert!(json(&[&theirs])["counters"] == json(&[&folder])["counters"]);
    for heading in [
        "Execution counts",
        "Specialization stats",
        "Specialization effectiveness",
        "Call stats",
        "Object stats",
        "GC stats",
        "Rare events",
    ] {
        // The peer leaves equal counts in the order of its input.
        let counts = |report: &str| {
            let mut rows: Vec<_> = peer_rows(report, heading)
                .into_iter()
                .filter(|row| row[1] != "0")
                .map(|row| row[..2].to_vec())
                .collect();
            rows.sort();
            rows
        };
        assert_eq!(counts(&peer(&[&ours])), counts(&from_dumps), "{heading}");
    }
}
