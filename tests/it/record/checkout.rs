//! `--checkout`: revisions are built in the cache.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use walkdir::WalkDir;

use super::clone::{BAD, Repository, on_the_clone};
use crate::support::{assert_contains, counter, judged};

fn files(folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = WalkDir::new(folder).into_iter().map(|file| file.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap_or_default())).collect()
}

#[test]
fn a_second_try_of_a_branch_costs_only_its_own_build_and_counts() {
    let clone = Repository::new();
    let bench = &clone.0;
    clone.git("switch --quiet --create mine");
    clone.commit("harmless");
    let words = on_the_clone("run main mine --fail-on regression");
    let report = bench.report(&words, 0);
    assert_eq!([&report["base"]["label"], &report["head"]["label"]], ["main", "mine"]);
    assert_eq!([bench.take_lines("builds").len(), bench.take_lines("ran").len()], [2, 4]);
    let [options] = bench.take_lines("configured").try_into().unwrap();
    assert_contains(&options, "--enable-pystats");

    assert_eq!(bench.report(&words, 0), report);
    assert_eq!([bench.take_lines("builds").len(), bench.take_lines("ran").len()], [0, 0]);

    clone.write("Lib/other", "");
    clone.commit("again");
    bench.report(&words, 0);
    assert_eq!(bench.take_lines("ran"), ["chaos", "nbody"]);
    assert_eq!([bench.take_lines("builds").len(), bench.take_lines("configured").len()], [1, 0]);

    bench.0.write("suite/bm_nbody/data/bodies.txt", "");
    bench.report(&words, 0);
    assert_eq!(bench.take_lines("ran"), ["nbody"; 2]);

    bench.report(&format!("{words} --configure --disable-gil"), 0);
    assert_eq!([bench.take_lines("builds").len(), bench.take_lines("ran").len()], [2, 4]);
    assert_contains(&bench.take_lines("configured")[0], "--disable-gil");
}

#[test]
fn the_working_tree_is_built_with_its_changes_and_left_as_it_was() {
    let clone = Repository::new();
    let bench = &clone.0;
    clone.git("rm --quiet --cached Lib/chaos");
    clone.set("chaos", BAD);
    clone.set("nbody", BAD);
    let before = files(&bench.path("cpython"));
    let report = bench.report(&on_the_clone("run HEAD ."), 0);
    assert_eq!(report["head"]["label"], "working tree");
    assert_eq!([judged(&report, "nbody"), judged(&report, "chaos")], [["same", "worse"]; 2]);
    assert!(files(&bench.path("cpython")) == before);

    clone.git("reset --quiet --hard");
    assert_eq!(bench.report(&on_the_clone("run HEAD ."), 0)["verdict"], "unchanged");
}

#[test]
fn failure_kinds_are_named_from_each_sides_own_source() {
    let clone = Repository::new();
    // The dumps fail with the kinds 20 and 26, and the head's also with 18.
    let source = |kinds: &[(&str, u8)]| {
        let lines =
            kinds.iter().map(|(name, kind)| format!("#define SPEC_FAIL_BINARY_OP_{name} {kind}\n"));
        clone.write("Python/specialize.c", &lines.collect::<String>());
    };
    source(&[("FIRST", 20), ("SECOND", 26)]);
    clone.commit("named");
    clone.set("nbody", BAD);
    source(&[("NOVEL", 18), ("FIRST", 26), ("SECOND", 20)]);
    let report = clone.0.report(&on_the_clone("run HEAD . --benchmark nbody"), 0);
    let counts = |kind| {
        let row =
            counter(&report, &format!("opcode[BINARY_OP].specialization.failure_kinds[{kind}]"));
        ["base", "head"].map(|side| row[side].as_u64().unwrap())
    };
    assert_eq!([counts("NOVEL"), counts("FIRST")], [[0, 824], [61, 5]]);
}

#[test]
fn a_failed_build_shows_its_log_and_does_not_spoil_the_next() {
    let clone = Repository::new();
    clone.write("broken", "ceval.c:7: error: expected ';'\n");
    clone.commit("typo");
    let message = clone.0.fail(&on_the_clone("run start typo"), "--view=summary");
    assert_contains(&message, "ceval.c:7: error: expected ';'");
    assert_contains(&message, "`typo` does not build");

    clone.git("rm --quiet broken");
    clone.commit("mended");
    assert_eq!(clone.0.report(&on_the_clone("run start mended"), 0)["verdict"], "unchanged");
}

#[test]
fn wrong_revisions_and_folders_are_refused_before_anything_is_built() {
    let clone = Repository::new();
    for (words, cause) in [
        ("run start mian --checkout cpython", "did you mean `main`"),
        ("run start 0123abc --checkout cpython", "fetch it first"),
        ("run start main --checkout nowhere", "no such folder"),
        ("run start main --checkout suite", "cannot be read as a git checkout"),
    ] {
        assert_contains(&clone.0.fail(words, "--pyperformance"), cause);
    }
    assert!(!clone.0.has("cache"));
}

#[test]
fn the_cache_drops_what_was_used_longest_ago_and_nothing_of_the_users() {
    let clone = Repository::new();
    let bench = &clone.0;
    bench.0.write("cache/builds/mine/notes.txt", "");
    let record = |revision: &str, limit: f64| {
        bench.succeed(&on_the_clone(&format!("record -o a --cache-size {limit}")), revision);
        bench.take_lines("builds").len()
    };
    // Each build and the workshop hold a mebibyte, and little else.
    clone.write("Lib/ballast", &"x".repeat(1 << 20));
    let two_builds = 3.9 / 1024.0;
    ["one", "two", "three"].iter().for_each(|title| drop(clone.commit(title)));
    let builds = ["one", "two", "one", "three", "one", "two"].map(|own| record(own, two_builds));
    assert_eq!(builds, [1, 1, 0, 1, 0, 1]);

    record("one", 0.0);
    assert_eq!([bench.list("cache/builds"), bench.list("cache/workshops")].concat(), ["mine"]);
}
