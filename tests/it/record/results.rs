//! What is run, and what the snapshots and the report then say.

use serde_json::{Value, json};

use super::bench::{Bench, MULTIPLIES, count_in, finish, succeeded};
use crate::support::{self, assert_contains, counter};

#[test]
fn run_takes_turns_and_reports_one_run_of_each_build() {
    let bench = Bench::new();
    let finished = bench.succeed(
        "run main/python branch/python --format json --save kept/stats --",
        "echo chatter; echo more >&2; dump",
    );
    assert_eq!(finished.stderr, "");
    assert_eq!(bench.read("log"), "main\nbranch\n".repeat(4));
    let report: Value = serde_json::from_str(&finished.stdout).unwrap();
    let row = counter(&report, MULTIPLIES);
    assert_eq!(row["base"], count_in(&bench.read("main/dump"), MULTIPLIES));
    assert_eq!(row["head"], 0);
    assert_eq!([&report["base"]["label"], &report["head"]["label"]], ["main", "branch"]);
    assert_eq!(report["findings"][0]["title"], "BINARY_OP");

    let saved = ["base", "head"].map(|side| bench.path(&format!("kept/stats/{side}.pystats")));
    assert_eq!(support::json(&[&saved[0], &saved[1]]), report);
    assert_eq!(bench.read("kept/stats/base.pystats").matches("@sample").count(), 3);
    bench.assert_tidy();
}

#[test]
fn run_obeys_the_report_flags() {
    let bench = Bench::new();
    let words = "run main/python branch/python --runs 1 --fail-on regression --head-label mine -o out.md --";
    let finished = finish(bench.spawn(words, "dump"));
    assert_eq!((finished.status, finished.stdout.as_str()), (1, ""), "{}", finished.stderr);
    assert_contains(&bench.read("out.md"), "`main` → `mine`");
}

#[test]
fn a_build_against_itself_has_no_findings() {
    let finished =
        Bench::new().succeed("run main/python main/python --runs 1 --format json --", "dump");
    let report: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert_eq!(report["findings"], json!([]));
    assert_eq!([&report["base"]["label"], &report["head"]["label"]], ["base", "head"]);
}

#[test]
fn counting_is_switched_on_and_the_seed_fixed_unless_the_user_says_otherwise() {
    let bench = Bench::new();
    let program = "echo \"$PYTHONSTATS,$PYTHONHASHSEED,$options\" >seen; dump";
    bench.succeed("record -o a -- main/python", program);
    assert_eq!(bench.read("seen"), "1,0,\n");

    let mut command = bench.command("record -o a --no-auto-stats -- main/python", program);
    succeeded(command.env("PYTHONSTATS", "1").env("PYTHONHASHSEED", "7").spawn().unwrap());
    assert_eq!(bench.read("seen"), ",7,\n");

    bench.build("old", "3.13.5", json!({"version": "3.12.4 (main)"}));
    bench.succeed("record -o a -- old/python", program);
    assert_eq!(bench.read("seen"), "1,0,-X pystats\n");
}

#[test]
fn the_probe_and_the_warm_up_are_not_counted() {
    let bench = Bench::new();
    bench.succeed("record -o a -- main/python", "dump");
    assert_eq!((bench.read("log").as_str(), bench.dumps_in("a")), ("main\nmain\n", 1));
    bench.succeed("record -o b --no-warm-up -- main/python", "dump");
    assert_eq!(bench.read("log").lines().count(), 3);
    assert_eq!(bench.read("a"), bench.read("b"));
    bench.assert_tidy();
}

#[test]
fn each_build_has_its_own_bytecode_cache() {
    let bench = Bench::new();
    let program = "echo $build >>\"$PYTHONPYCACHEPREFIX/users\"; cp \"$PYTHONPYCACHEPREFIX/users\" seen; dump";
    bench.succeed("run main/python branch/python --runs 2 --", program);
    assert_eq!(bench.read("seen"), "branch\n".repeat(3));
}

#[test]
fn processes_are_added_up_even_if_they_outlive_the_command() {
    let bench = Bench::new();
    let program =
        "main/python dump & main/python dump; main/python 'sleep 0.3; dump' >/dev/null 2>&1 &";
    bench.succeed("record -o a --wait 100 --python main/python -- sh -c", program);
    assert_eq!(bench.dumps_in("a"), 3);
    bench.assert_tidy();
}

#[test]
#[cfg(target_os = "linux")]
fn a_process_in_a_session_of_its_own_is_waited_for() {
    let bench = Bench::new();
    let program = "setsid main/python 'sleep 0.3; dump' >/dev/null 2>&1 &";
    bench.succeed("record -o a --wait 100 -- sh -c", program);
    assert_eq!(bench.dumps_in("a"), 1);
    bench.assert_tidy();
}

#[test]
fn input_goes_to_every_run_and_output_to_stderr() {
    let bench = Bench::new();
    bench.0.write("data", "words\n");
    let finished =
        bench.succeed("record -o - --input data --show-output -- main/python", "cat; dump");
    assert_eq!(finished.stderr.matches("words").count(), 2);
    assert!(finished.stdout.starts_with("@pystats-diff-snapshot"));

    let mut command = bench.command("record -o a -- main/python", "dump");
    command.stdin(std::fs::File::open(bench.path("data")).unwrap());
    assert_contains(&succeeded(command.spawn().unwrap()).stderr, "pass --input FILE");
}

/// A build whose source gives `BINARY_OP` a failure kind that no release has.
fn with_new_failure_kind() -> Bench {
    let bench = Bench::new();
    bench.build("new", "3.13.5", json!({"branch": "heads/feature", "commit": "abc1234"}));
    let dump = bench.read("new/dump");
    let mut lines: Vec<&str> =
        dump.lines().filter(|line| !line.contains("failure_kinds")).collect();
    lines.insert(lines.len() - 1, "opcode[BINARY_OP].specialization.failure_kinds[33] : 5");
    bench.0.write("new/dump", lines.join("\n") + "\n");
    bench.0.write("new/Python/specialize.c", "#define SPEC_FAIL_BINARY_OP_NOVEL 33\n");
    bench.set_age("new/Python/specialize.c", 100);
    bench
}

#[test]
fn names_and_provenance_come_from_the_interpreter() {
    let bench = with_new_failure_kind();
    bench.succeed("record -o a -- new/python", "dump");
    for line in [
        "failure_kinds[NOVEL]: 5",
        r#"["branch","feature"]"#,
        r#"["commit","abc1234"]"#,
        r#"["release","3.13.5"]"#,
        r#"["build_flags","--with-lto"]"#,
    ] {
        assert_contains(&bench.read("a"), line);
    }
}

#[test]
fn numeric_opcodes_get_the_interpreters_names() {
    let bench = Bench::new();
    bench.build("old", "3.11.2", json!({"version": "3.11.2", "opcodes": {"124": "RENUMBERED"}}));
    bench.succeed("record -o a -- old/python", "dump");
    assert_eq!(
        count_in(&bench.read("a"), "opcode[RENUMBERED].execution_count"),
        count_in(&bench.read("old/dump"), "opcode[124].execution_count")
    );
}

#[test]
fn a_source_folder_that_is_not_the_builds_gives_no_names() {
    let bench = with_new_failure_kind();
    let check = |why: &str| {
        assert_contains(&bench.succeed("record -o a -- new/python", "dump").stderr, why);
        assert_contains(&bench.read("a"), "failure_kinds[33]: 5");
    };
    bench.set_age("new/answer", 200);
    check("specialize.c has changed since it was built");
    bench.0.write("new/Include/patchlevel.h", "#define PY_VERSION \"3.14.0\"\n");
    check("its source folder was not found");

    assert_eq!(bench.succeed("record -o a --source new -- new/python", "dump").stderr, "");
    assert_contains(&bench.read("a"), "failure_kinds[NOVEL]: 5");
}

#[test]
fn a_suite_grows_by_a_benchmark_with_as_many_runs() {
    let bench = Bench::new();
    bench.succeed("record -o a --name one --append --runs 2 --label mine -- main/python", "dump");
    bench.succeed("record -o a --name two --append -- main/python", "dump; dump");
    let snapshot = bench.read("a");
    let samples: Vec<_> =
        snapshot.lines().filter_map(|line| line.strip_prefix("@sample ")).collect();
    assert_eq!(samples, [r#"["one",0,1]"#, r#"["two",0,2]"#, r#"["one",1,1]"#, r#"["two",1,2]"#]);
    assert_contains(&snapshot, "@label \"mine\"");
    assert_eq!(bench.dumps_in("a"), 3);
}

#[test]
fn a_suite_names_a_failure_kind_in_all_its_benchmarks_or_in_none() {
    let bench = with_new_failure_kind();
    let unknown = "opcode[BINARY_OP].specialization.failure_kinds[34] : 1\nCalls to PyEval";
    bench.0.write("odd", bench.read("new/dump").replacen("Calls to PyEval", unknown, 1));
    bench.succeed("record -o a --name one -- new/python", "dump");
    bench.succeed("record -o a --name two --append -- new/python", "dump odd");
    assert_eq!(bench.read("a").matches("failure_kinds[33]: 5").count(), 2);
}
