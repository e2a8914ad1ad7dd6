//! Nightly runs of CPython's main branch, published in diegorusso/pyperf-bench.

use super::{pairs, unpacked};
use crate::support::*;

#[test]
#[ignore = "needs ../shared"]
fn real_changes_are_named_and_quiet_nights_pass() {
    let nights = unpacked("nights/nights.tar.zst");
    let mut significant = Vec::new();
    for [base, head, label, effect, names] in pairs("nights/pairs.tsv") {
        let report = json(&[&nights.path(&base), &nights.path(&head)]);
        let timings =
            list(&report["timings"], "rows").iter().filter(|row| row["significant"] == true);
        if label == "real" {
            assert!(
                names.split(',').all(|name| judged(&report, name) == ["same", &effect]),
                "{head}"
            );
            assert_eq!(
                timings.clone().any(|row| row["name"] == "regex_compile"),
                effect == "worse"
            );
        } else {
            assert_eq!(report["verdict"], "unchanged", "{head}");
            significant.push(timings.count());
        }
    }
    significant.sort_unstable();
    assert!(significant[significant.len() / 2] <= 3, "{significant:?}");
}
