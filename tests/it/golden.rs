//! Whole reports, byte for byte.

use crate::dumps::*;
use crate::support::{assert_golden, stdout};

#[test]
fn reports_match_their_golden_files() {
    let new_counters =
        ["base", "head"].map(|side| format!("golden/awkward/new-counters-{side}.txt"));
    let cases: [(&str, &[&str]); 8] = [
        ("regression-full.md", &[V3_13, REGRESSED]),
        ("regression-comment.md", &[V3_13, REGRESSED, "--view", "comment"]),
        ("rerun-summary.md", &[V3_13, RERUN, "--view", "summary"]),
        ("versions-full.md", &[V3_13_TIER2, V3_14_TIER2, "--benchmark", "nbody"]),
        ("versions-release-notes.md", &[V3_13, V3_14, "--view", "release-notes"]),
        ("drift-summary.md", &[V3_11, V3_13, "--view", "summary"]),
        ("one-run-full.md", &[V3_14_TIER2, "--benchmark", "nbody"]),
        ("new-counters-full.md", &[&new_counters[0], &new_counters[1]]),
    ];
    for (name, args) in cases {
        assert_golden(name, &stdout(args));
    }
}
