//! `history` and `--history`, on series that are made of real dumps.

use serde_json::{Value, json};

use crate::browser;
use crate::dumps::*;
use crate::support::*;

const BENCHMARKS: [&str; 2] = ["chaos", "nbody"];
const ALLOCATIONS: &str = "Object allocations";

/// A result folder for each factor, by which `chaos` calls the allocator more.
///
/// Their names sort the other way round, and so would their dates as text.
fn nights(scratch: &Scratch, factors: &[f64]) -> Vec<String> {
    let night = |(at, &factor): (usize, &f64)| {
        let zone = if at % 2 == 0 { "23:00:00+12:00" } else { "01:00:00-12:00" };
        let metadata = json!({"commit_id": commit(at), "commit_date": format!("2026-03-{:02}T{zone}", at / 2 + 1)});
        for name in BENCHMARKS {
            let factor = 10.0 * if name == "chaos" { factor } else { 1.0 };
            let text = multiplied(&dump(V3_13, name), factor, |key| key == ALLOCATIONS);
            let mut sums: serde_json::Map<_, _> =
                lines(&text).map(|(key, count)| (key.to_owned(), count.into())).collect();
            sums.extend([("__nfiles__".into(), 1.into()), ("metadata".into(), metadata.clone())]);
            scratch.write(
                &format!("nights/{}/x-pystats-{name}.json", 99 - at),
                format!("{:#}", Value::from(sums)),
            );
        }
        scratch.path(&format!("nights/{}", 99 - at))
    };
    factors.iter().enumerate().map(night).collect()
}

fn commit(at: usize) -> String {
    format!("abcde{at:02}")
}

fn history(factors: &[f64]) -> Value {
    let scratch = Scratch::new();
    nights(&scratch, factors);
    json(&["history", &scratch.path("nights")])
}

/// The later commit and the effect of each entry.
fn places(report: &Value, name: &str) -> Vec<(usize, String)> {
    let place = |step: &Value| {
        assert_eq!(step["benchmarks"], json!(["chaos"]));
        (
            step["head"].as_str().unwrap()[5..].parse().unwrap(),
            step["effect"].as_str().unwrap().to_owned(),
        )
    };
    list(report, name).iter().map(place).collect()
}

fn worse(at: usize) -> (usize, String) {
    (at, "worse".to_owned())
}

#[test]
fn a_step_is_found_at_its_night_in_whatever_order_the_runs_are_given() {
    let scratch = Scratch::new();
    let nights = nights(&scratch, &[1.0, 1.0, 1.0, 1.25, 1.25]);
    let report = json(&["history", &nights[3], &nights[0], &nights[4], &nights[2], &nights[1]]);
    assert_eq!(report, json(&["history", &scratch.path("nights")]));
    let commits: Vec<_> = list(&report, "runs").iter().map(|run| run["commit"].clone()).collect();
    assert_eq!(commits, (0..5).map(commit).collect::<Vec<_>>());
    assert_eq!(places(&report, "steps"), [worse(3)]);
    let step = &report["steps"][0];
    assert_eq!((&step["base"], &step["confirmed"]), (&json!(commit(2)), &json!(true)));
    let ratio = step["by_benchmark"][0]["measures"]["allocator_calls"]["ratio"].as_f64().unwrap();
    assert!((ratio - 1.25).abs() < 1e-4);
    assert_eq!(
        step["bisect"],
        "pystats-diff bisect abcde02 abcde03 --checkout . --pyperformance=chaos"
    );
}

#[test]
fn an_archive_of_runs_is_read_as_their_folder_is() {
    let scratch = Scratch::new();
    nights(&scratch, &[1.0, 1.0, 1.25]);
    let mut archive = tar::Builder::new(Vec::new());
    archive.append_dir_all("results/2026", scratch.path("nights")).unwrap();
    let archive = scratch.write("all.tar", archive.into_inner().unwrap());
    assert_eq!(stdout(&["history", &archive]), stdout(&["history", &scratch.path("nights")]));
}

#[test]
fn many_runs_that_are_given_as_one_are_pointed_to_history() {
    let scratch = Scratch::new();
    nights(&scratch, &[1.0, 1.0]);
    suite(&scratch, "releases/old", V3_13, &BENCHMARKS);
    suite(&scratch, "releases/new", V3_14, &BENCHMARKS);
    for folder in ["nights", "releases"] {
        assert_contains(&error(&[scratch.path(folder)]), "`pystats-diff history`");
    }
}

#[test]
fn a_spike_is_passed_over_and_does_not_move_the_step_after_it() {
    assert_eq!(places(&history(&[1.0, 1.0, 1.4, 1.0, 1.0]), "steps"), []);
    assert_eq!(places(&history(&[1.0, 1.0, 1.0, 0.7, 1.0]), "steps"), []);
    assert_eq!(places(&history(&[1.0, 1.0, 1.4, 1.0, 1.4, 1.4, 1.4]), "steps"), [worse(4)]);
}

#[test]
fn what_stays_of_a_large_jump_stands_at_the_night_that_brought_it() {
    for rest in [1.5, 3.0] {
        let report = history(&[1.0, 1.0, 8.0, rest, rest]);
        assert_eq!(places(&report, "steps"), [worse(2), (3, "better".to_owned())]);
        assert_eq!(report["steps"][0]["undone_by"], Value::Null);
    }
    assert_eq!(places(&history(&[1.0, 1.0, 0.3, 1.1, 1.1]), "steps"), [worse(3)]);
}

#[test]
fn a_step_that_was_undone_no_longer_stands() {
    let scratch = Scratch::new();
    nights(&scratch, &[1.0, 1.0, 1.3, 1.3, 1.3, 1.0, 1.0]);
    let report = json(&["history", &scratch.path("nights")]);
    assert_eq!(places(&report, "steps"), [worse(2), (5, "better".to_owned())]);
    assert_eq!(report["steps"][0]["undone_by"], commit(5));
    assert_contains(
        &stdout(&["history", &scratch.path("nights")]),
        "No confirmed regression stands.",
    );
}

#[test]
fn an_exact_series_shows_a_small_step_and_lists_a_smaller_one_apart() {
    let report = history(&[1.0, 1.0, 1.0, 1.04, 1.04, 1.04, 1.04, 1.055, 1.055, 1.055]);
    assert_eq!(places(&report, "steps"), [worse(3)]);
    assert_eq!(places(&report, "minor_steps"), [worse(7)]);
}

#[test]
fn slow_creep_is_found_and_is_no_step() {
    let report = history(&(0..20).map(|night| 1.0 + 0.006 * f64::from(night)).collect::<Vec<_>>());
    assert_eq!(places(&report, "steps"), []);
    assert_eq!(places(&report, "creep"), [worse(19)]);
    assert_eq!(report["creep"][0]["base"], commit(0));
}

#[test]
fn a_benchmark_that_flips_is_listed_once_as_unstable() {
    let report = history(&[1.0, 1.2, 1.2, 1.0, 1.0, 1.2, 1.2, 1.2, 1.0, 1.0, 1.2, 1.2]);
    assert_eq!((places(&report, "steps"), &report["unstable"]), (vec![], &json!(["chaos"])));
}

#[test]
fn broken_nights_are_named_and_a_step_across_them_is_still_found() {
    let scratch = Scratch::new();
    let nights = nights(&scratch, &[1.0, 1.0, 1.0, 1.0, 1.0, 1.3, 1.3]);
    let file = |at: usize, name: &str| format!("{}/x-pystats{name}.json", nights[at]);
    std::fs::rename(file(2, "-chaos"), file(2, "")).unwrap();
    std::fs::remove_file(file(2, "-nbody")).unwrap();
    for path in [file(3, "-chaos"), file(3, "-nbody"), file(4, "-chaos")] {
        std::fs::write(path, "{\"Frames pushed\": 1").unwrap();
    }
    let report = json(&["history", &scratch.path("nights")]);
    assert_eq!(places(&report, "steps"), [worse(5)]);
    assert_eq!(report["steps"][0]["base"], commit(1));
    let digest = stdout(&["history", &scratch.path("nights")]);
    for part in [
        "Left out `97`: it holds only a total",
        "Left out `96`",
        "left out 1 bad file: `x-pystats-chaos.json`",
    ] {
        assert_contains(&digest, part);
    }
}

#[test]
fn the_gate_fires_only_for_the_newest_run_and_never_passes_without_it() {
    let status = |factors: &[f64], spoil: &dyn Fn(&str)| {
        let scratch = Scratch::new();
        let nights = nights(&scratch, factors);
        spoil(nights.last().unwrap());
        gate_status(
            &[&["history"], &nights.iter().map(String::as_str).collect::<Vec<_>>()[..]].concat(),
        )
    };
    assert_eq!(status(&[1.0, 1.0, 1.0, 1.3], &|_| ()), 1);
    assert_eq!(status(&[1.0, 1.0, 1.3, 1.3], &|_| ()), 0);
    assert_eq!(status(&[1.0, 1.0, 0.7, 1.0], &|_| ()), 0);
    assert_eq!(status(&[1.0, 1.0, 0.2, 0.8], &|_| ()), 1);
    let remove = |night: &str, name: &str| {
        std::fs::remove_file(format!("{night}/x-pystats-{name}.json")).unwrap()
    };
    assert_eq!(status(&[1.0; 4], &|night| remove(night, "chaos")), 2);
    let remove_all = |night: &str| BENCHMARKS.into_iter().for_each(|name| remove(night, name));
    assert_eq!(status(&[1.0; 4], &remove_all), 2);
    assert_eq!(status(&[1.0, 1.0, 1.3, 1.3], &remove_all), 2);
    assert_contains(
        history(&[1.0, 1.0, 1.3])["steps"][0]["message"].as_str().unwrap(),
        "Not yet confirmed.",
    );
}

#[test]
fn a_broken_run_may_be_the_newest_unless_its_day_or_its_place_says_otherwise() {
    let status = |names: [&str; 3], broken: &str| {
        let scratch = Scratch::new();
        for (night, name) in nights(&scratch, &[1.0; 3]).iter().zip(names) {
            std::fs::rename(night, scratch.path(&format!("nights/{name}"))).unwrap();
        }
        scratch.write(&format!("nights/{broken}/x-pystats-chaos.json"), "{\"Frames pushed\": 1");
        gate_status(&["history", &scratch.path("nights")])
    };
    let dated = ["bm-20260301-b", "bm-20260301-c", "bm-20260302-b"];
    assert_eq!([status(dated, "bm-20260302-a"), status(dated, "bm-20260301-d")], [2, 0]);
    assert_eq!([status(["d", "c", "b"], "a"), status(["b", "c", "d"], "a")], [2, 0]);
}

/// A series of runs of `nbody`, which never changes, and of `chaos`, where a run has it.
fn series(scratch: &Scratch, chaos: &[Option<&str>]) -> String {
    for (at, text) in chaos.iter().enumerate() {
        scratch.write(&format!("series/n{at}/nbody/0.txt"), dump(V3_13, "nbody"));
        scratch.write(&format!("series/n{at}/raytrace/0.txt"), dump(V3_13, "raytrace"));
        text.map(|text| scratch.write(&format!("series/n{at}/chaos/0.txt"), text));
    }
    scratch.path("series")
}

#[test]
fn a_lost_specialization_that_moves_no_measure_stands_until_it_is_back() {
    let (good, bad) = (dump(V3_13, "chaos"), with_a_small_loss());
    let steps = |runs: &[&str]| {
        let scratch = Scratch::new();
        let runs: Vec<_> = runs.iter().copied().map(Some).collect();
        let report = json(&["history", &series(&scratch, &runs)]);
        let step = |step: &Value| json!([step["head"], step["effect"], step["undone_by"]]);
        Value::from_iter(list(&report, "steps").iter().map(step))
    };
    assert_eq!(steps(&[&good, &good, &bad, &bad]), json!([["n2", "worse", null]]));
    assert_eq!(steps(&[&good, &good, &bad, &good]), json!([]));
    // It landed, was reverted and landed again. In the second series it was only gone for a night.
    assert_eq!(steps(&[&good, &good, &bad, &good, &bad]), json!([["n4", "worse", null]]));
    assert_eq!(steps(&[&bad, &bad, &good, &bad]), json!([]));
    assert_eq!(
        steps(&[&good, &bad, &bad, &good, &good]),
        json!([["n1", "worse", "n3"], ["n3", "better", null]])
    );
}

#[test]
fn a_missed_night_neither_makes_a_spike_a_step_nor_keeps_an_undone_step_standing() {
    let (good, bad) = (dump(V3_13, "chaos"), with_a_small_loss());
    let (good, bad) = (Some(good.as_str()), Some(bad.as_str()));
    let report = |runs: &[Option<&str>]| json(&["history", &series(&Scratch::new(), runs)]);
    assert_eq!(report(&[bad, bad, None, good, bad])["steps"], json!([]));
    assert_eq!(report(&[good, good, bad, None, good])["steps"], json!([]));
    assert_eq!(report(&[good, bad, bad, good, good, None])["steps"][0]["undone_by"], "n3");
}

#[test]
fn a_small_loss_is_named_beside_a_larger_one_of_the_same_night() {
    let (scratch, good, bad) = (Scratch::new(), dump(V3_13, "chaos"), with_a_small_loss());
    let series = series(&scratch, &[Some(&good), Some(&bad)]);
    scratch.write("series/n1/nbody/0.txt", dump(REGRESSED, "nbody"));
    let report = json(&["history", &series]);
    assert_eq!(
        (list(&report, "steps").len(), &report["steps"][0]["benchmarks"]),
        (1, &json!(["nbody", "chaos"]))
    );
}

#[test]
fn a_benchmark_that_missed_a_night_is_judged_against_its_last_run() {
    let good = dump(V3_13, "chaos");
    for (newest, status) in [(good.clone(), 0), (with_a_small_loss(), 1), (unevenly(&good, 2.0), 2)]
    {
        let scratch = Scratch::new();
        let series = series(&scratch, &[Some(&good), None, Some(&newest)]);
        assert_eq!(gate_status(&["history", &series]), status);
    }
}

#[test]
fn a_rule_on_a_key_sees_a_benchmark_that_missed_a_night() {
    let good = dump(V3_13, "chaos");
    let more = multiplied(&good, 3.0, |key| key == ALLOCATIONS);
    let older = dump(V3_11, "chaos");
    for (earlier, newest, status) in [(&good, &good, 0), (&good, &more, 1), (&older, &good, 2)] {
        let scratch = Scratch::new();
        let series = series(&scratch, &[Some(earlier), None, Some(newest)]);
        if earlier == &older {
            scratch.write("series/n0/nbody/0.txt", dump(V3_11, "nbody"));
            scratch.write("series/n0/raytrace/0.txt", dump(V3_11, "raytrace"));
        }
        let outcome = run(&["history", &series, "--fail-on", "object.allocations > +5%"]);
        assert_eq!(outcome.status, status, "{}", outcome.stderr);
    }
}

#[test]
fn a_newest_run_that_left_no_counts_is_not_passed_over() {
    let good = dump(V3_13, "chaos");
    for (left, status) in [("n2/", 2), ("n2/chaos/", 2), ("n2/report.md", 2), ("plots/a.png", 0)] {
        let scratch = Scratch::new();
        let series = series(&scratch, &[Some(&good), Some(&good)]);
        match left.ends_with('/') {
            true => std::fs::create_dir_all(format!("{series}/{left}")).unwrap(),
            false => drop(scratch.write(&format!("series/{left}"), "x")),
        }
        let mut archive = tar::Builder::new(Vec::new());
        archive.append_dir_all("results", &series).unwrap();
        let archive = scratch.write("all.tar", archive.into_inner().unwrap());
        for input in [series, archive] {
            assert_eq!(gate_status(&["history", &input]), status, "{left} in {input}");
        }
    }
}

#[test]
fn a_benchmark_is_not_retired_if_it_was_asked_for_or_its_file_is_bad() {
    let good = dump(V3_13, "chaos");
    let cut_off = &good[..good.len() / 2];
    let status = |last: Option<&str>, flags: &[&str]| {
        let scratch = Scratch::new();
        let series = series(&scratch, &[Some(&good), last, last]);
        gate_status(&[&["history", &series], flags].concat())
    };
    assert_eq!(status(None, &[]), 0);
    assert_eq!(status(None, &["--benchmark", "chaos", "--benchmark", "nbody"]), 2);
    assert_eq!(status(Some(cut_off), &[]), 2);
    assert_eq!(status(Some(cut_off), &["--benchmark", "nbody"]), 0);
}

#[test]
fn collections_that_flip_in_many_benchmarks_at_once_leave_the_gate_undecided() {
    let scratch = Scratch::new();
    for night in 0..6 {
        let visits = [1_000_000, 3_000_000][night % 2];
        let text = multiplied(&dump(V3_13, "nbody"), 1.0, |_| false)
            .replace("GC[0] collections: 0", "GC[0] collections: 100")
            .replace("GC[0] object visits: 0", &format!("GC[0] object visits: {visits}"));
        for name in ["a", "b", "c", "d", "e"] {
            scratch.write(&format!("series/n{night}/{name}/0.txt"), &text);
        }
    }
    let series = scratch.path("series");
    assert_eq!(gate_status(&["history", &series]), 2);
    assert_eq!(json(&["history", &series])["unstable"], json!(["a", "b", "c", "d", "e"]));
}

#[test]
fn growth_is_a_loop_count_only_if_it_has_gone_both_ways() {
    let status = |factors: &[f64]| {
        let scratch = Scratch::new();
        let texts: Vec<_> =
            factors.iter().map(|&factor| unevenly(&dump(V3_13, "chaos"), factor)).collect();
        let runs: Vec<_> = texts.iter().map(|text| Some(text.as_str())).collect();
        gate_status(&["history", &series(&scratch, &runs)])
    };
    assert_eq!(status(&[1.0, 1.5, 1.0, 1.5]), 0);
    assert_eq!(status(&[1.0, 1.1, 2.2]), 2);
    assert_eq!(status(&[1.0, 1.1, 1.0, 2.2]), 2);
}

#[test]
fn a_column_shows_what_was_counted_and_no_change_where_that_cannot_be_judged() {
    let row = |sets: [&str; 2], label: &str| {
        let digest = stdout(&["history", sets[0], sets[1]]);
        digest.lines().find(|line| line.starts_with(&format!("| {label} |"))).unwrap().to_owned()
    };
    let millions = printed_sums(V3_13)[ALLOCATIONS] as f64 / 1e6;
    assert!(row([V3_11, V3_13], "Allocator calls").ends_with(&format!("| {millions:.2}M |")));
    assert!(!row([V3_13_TIER2, V3_13], "Instructions").contains('%'));
    assert_contains(&stdout(&["history", V3_13_TIER2, V3_13]), "Tier 2 ran on one side only");
}

#[test]
fn a_column_s_count_does_not_depend_on_the_other_runs() {
    let last = |sets: &[&str]| {
        let digest = stdout(&[&["history", "--assume-same-workload"], sets].concat());
        let row = digest.lines().find(|line| line.starts_with("| Slow path |")).unwrap();
        row.rsplit("| ").next().unwrap().split(' ').next().unwrap().to_owned()
    };
    let own = json(&[MAIN, MAIN]);
    let slow = |own: &Value| own["measures"]["slow_path"]["head"].as_f64().unwrap();
    let millions = list(&own, "by_benchmark").iter().map(slow).sum::<f64>() / 1e6;
    assert_eq!(last(&[V3_12, V3_13, MAIN]), format!("{millions:.2}M"));
    assert_eq!(last(&[V3_14, MAIN]), format!("{millions:.2}M"));
}

#[test]
fn a_few_releases_get_a_column_each() {
    let digest = stdout(&["history", V3_13, V3_14, "--assume-same-workload"]);
    assert_contains(&digest, "| Measure | 3.13.5 | 3.14.7 |");
    let [old, new] = [V3_13, V3_14].map(|set| printed_sums(set)[ALLOCATIONS] as f64);
    assert_contains(&digest, &format!("(−{:.0}%) |\n| Increfs", (1.0 - new / old) * 100.0));
}

#[test]
fn earlier_runs_lower_or_raise_the_floor_of_a_comparison() {
    let verdict = |factors: &[f64], with_history: bool| {
        let scratch = Scratch::new();
        let nights = nights(&scratch, factors);
        let [.., base, head] = nights.as_slice() else { unreachable!() };
        let all = scratch.path("nights");
        let report = json(
            &[&[base.as_str(), head], &["--history", &all][..2 * usize::from(with_history)]]
                .concat(),
        );
        judged(&report, "chaos").join(" ")
    };
    let exact = [1.0, 1.0, 1.0, 1.0, 1.03];
    assert_eq!([verdict(&exact, false), verdict(&exact, true)], ["same none", "same worse"]);
    let noisy = [1.0, 1.12, 0.97, 1.1, 1.0, 1.08];
    assert_eq!([verdict(&noisy, false), verdict(&noisy, true)], ["same worse", "unstable unknown"]);
}

#[test]
fn csv_has_a_row_for_each_measure_and_no_formula() {
    let scratch = Scratch::new();
    let inputs = [("=a", 1.0), ("@b", 2.0)].map(|(name, factor)| {
        for benchmark in BENCHMARKS {
            let text = multiplied(&dump(V3_13, benchmark), factor, |key| {
                key == ALLOCATIONS && benchmark == "chaos"
            });
            scratch.write(&format!("{name}/{benchmark}/0.txt"), text);
        }
        scratch.path(name)
    });
    let csv = stdout(&["history", &inputs[0], &inputs[1], "--format", "csv"]);
    let count = lines(&dump(V3_13, "chaos")).find(|(key, _)| *key == ALLOCATIONS).unwrap().1;
    let row =
        format!("step,'=a,'@b,,worse,chaos,allocator_calls,{count}.0,{}.0,2.0,,false,", 2 * count);
    assert_eq!(csv.lines().skip(1).collect::<Vec<_>>(), [row]);
}

#[test]
#[ignore = "needs a browser in PYSTATS_BROWSER"]
fn in_a_browser_a_step_is_shown_to_the_keyboard_and_the_page_fits_a_phone() {
    let scratch = Scratch::new();
    nights(&scratch, &[1.0, 1.0, 1.3, 1.3]);
    let page = stdout(&["history", &scratch.path("nights"), "--format", "html"]);
    let script = "
        const mark = page.querySelector('.mark'), tip = mark.querySelector('.tip');
        const opacity = () => view.getComputedStyle(tip).opacity, before = opacity();
        mark.focus();
        return [before, opacity(), mark.tabIndex, tip.textContent, page.documentElement.scrollWidth <= 360];";
    let tip = "worse abcde01 → abcde02 (2026-03-02): allocator calls +30%.";
    assert_eq!(browser::ask(&page, 360, script), json!(["0", "1", 0, tip, true]));
}

#[test]
fn two_runs_fail_the_gate_as_a_history_whenever_they_fail_it_as_a_pair() {
    let mut failures = 0;
    for sides in [[V3_13, V3_14], [V3_14, V3_13], [V3_13, MAIN], [V3_13_TIER2, V3_14_TIER2]] {
        let args = [&sides[..], &["--assume-same-workload"]].concat();
        if gate_status(&args) == 1 {
            assert_eq!(gate_status(&[&["history"], &args[..]].concat()), 1, "{sides:?}");
            failures += 1;
        }
    }
    assert!(failures > 1);
}
