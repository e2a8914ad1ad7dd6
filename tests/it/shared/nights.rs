//! Nightly runs of CPython's main branch, published in diegorusso/pyperf-bench.

use super::{data, pairs, unpacked};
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

#[test]
#[ignore = "needs ../shared"]
fn the_history_has_a_step_at_each_real_night_and_at_no_other() {
    let report = json(&["history", data("nights/nights.tar.zst").to_str().unwrap()]);
    let real: Vec<[String; 5]> =
        pairs("nights/pairs.tsv").into_iter().filter(|own| own[2] == "real").collect();
    assert_eq!(list(&report, "steps").len(), real.len());
    for (step, [base, head, _, effect, names]) in list(&report, "steps").iter().zip(real) {
        assert!(
            base.ends_with(step["base"].as_str().unwrap())
                && head.ends_with(step["head"].as_str().unwrap())
        );
        assert_eq!(step["effect"], effect);
        assert!(
            names.split(',').all(|name| list(step, "benchmarks").contains(&name.into())),
            "{head}"
        );
    }
    assert_eq!(report["unstable"], serde_json::json!(["logging"]));
}
