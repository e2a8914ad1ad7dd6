//! 19 benchmarks on a 3.13.5 with one known fault switched on.

use super::{pairs, unpacked};
use crate::support::*;

#[test]
#[ignore = "needs ../shared"]
fn every_clear_fault_fails_the_gate_and_nothing_else_has_a_finding() {
    let sets = unpacked("planted/sets.tar.xz");
    for [base, head, label, name] in pairs("planted/pairs.tsv") {
        let sides = [&*sets.path(&base), &*sets.path(&head)];
        let [forward, reversed] = [json(&sides), json(&[sides[1], sides[0]])];
        match &*label {
            "worse" => {
                assert!(
                    forward["verdict"] == "regression" && judged(&forward, &name)[1] == "worse",
                    "{head}"
                );
                assert_eq!(reversed["verdict"], "improvement", "{head}");
            }
            "slight" => assert!(
                forward["verdict"] != "improvement" && reversed["verdict"] != "regression",
                "{head}"
            ),
            _ => assert!(
                forward["verdict"] == "unchanged" && list(&forward, "findings").is_empty(),
                "{head}"
            ),
        }
    }
}
