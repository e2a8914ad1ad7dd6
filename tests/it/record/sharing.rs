//! The dump folder is not ours alone.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};

use super::bench::{Bench, finish, golden_dump, has_namespaces, succeeded};
use crate::support::assert_contains;

fn dump_name(digit: char) -> String {
    format!("{}.txt", digit.to_string().repeat(40))
}

#[test]
fn files_that_were_there_are_not_counted_or_touched() {
    let bench = Bench::new();
    let stale = format!("dumps/{}", dump_name('a'));
    bench.0.write(&stale, bench.read("main/dump"));
    bench.succeed("record -o a -- main/python", "dump");
    assert_eq!(bench.dumps_in("a"), 1);
    assert_eq!(finish(bench.spawn("record -o a -- main/python", "dump; false")).status, 2);
    assert_eq!(bench.list("dumps"), [dump_name('a')]);
    assert_eq!(bench.read(&stale), bench.read("main/dump"));
}

#[test]
fn a_stray_dump_of_the_same_build_is_not_counted_in_a_private_folder() {
    if !has_namespaces() {
        return;
    }
    let bench = Bench::new();
    let program = "touch ready; until [ -e go ]; do sleep 0.05; done; dump";
    let recording = bench.spawn("record -o a --no-warm-up -- main/python", program);
    bench.wait_for("ready");
    bench.0.write(&format!("dumps/{}", dump_name('a')), bench.read("main/dump"));
    // Another recording need not wait.
    bench.succeed("record -o b -- main/python", "dump; dump");
    bench.0.write("go", "");
    assert_eq!(succeeded(recording).stderr, "");
    assert_eq!(["a", "b"].map(|snapshot| bench.dumps_in(snapshot)), [1, 2]);
    assert_eq!(bench.list("dumps"), [dump_name('a')]);
}

#[test]
fn files_that_plainly_are_not_ours_stay() {
    let bench = Bench::new();
    bench.0.write("newer", golden_dump("3.14.7"));
    bench.0.write("older", bench.read("main/dump"));
    bench.set_age("older", 100);
    let [other_version, moved_in] = ['a', 'b'].map(dump_name);
    let program = format!(
        "dump; cp newer dumps/{other_version}; mv older dumps/{moved_in}; cp main/dump dumps/copy.txt"
    );
    let finished =
        bench.succeed("record -o a --shared-dump-folder --no-warm-up -- main/python", &program);
    assert_contains(&finished.stderr, "not counted: 3 files");
    assert_eq!(bench.dumps_in("a"), 1);
    assert_eq!(bench.list("dumps"), [&other_version, &moved_in, "copy.txt"]);
}

#[test]
fn a_run_with_a_dump_too_many_is_not_the_one_shown_and_its_dumps_are_kept() {
    let bench = Bench::new();
    let program = "dump; if [ $turn = 2 ]; then dump; fi";
    let finished =
        bench.succeed("record -o a --shared-dump-folder --runs 2 -- main/python", program);
    assert_eq!(bench.dumps_in("a"), 1);
    assert_contains(&bench.read("a"), "one run wrote 1 dump and another 2");
    let [kept] = bench.list("tmp").try_into().unwrap();
    assert_contains(&finished.stderr, &kept);
    assert_eq!(bench.list(&format!("tmp/{kept}")).len(), 2);
}

#[test]
fn dumps_of_two_versions_are_kept_if_neither_is_known_to_be_ours() {
    let bench = Bench::new();
    bench.0.write("newer", golden_dump("3.14.7"));
    let words = "record -o a --shared-dump-folder -- sh -c";
    let finished = finish(bench.spawn(words, "main/python 'dump; dump newer'"));
    assert_eq!(finished.status, 2);
    assert_contains(&finished.stderr, "pass --python");
    assert_eq!(bench.list(&format!("tmp/{}", bench.list("tmp")[0])).len(), 2);
}

#[test]
fn recordings_at_once_take_turns_and_all_reach_the_suite() {
    let bench = Bench::new();
    let words = |name| format!("record -o a --name {name} --append -- main/python");
    let first =
        bench.spawn(&words("one"), "touch ready; until [ -e go ]; do sleep 0.05; done; dump");
    bench.wait_for("ready");
    let mut others = ["two", "three"].map(|name| bench.spawn(&words(name), "dump; dump"));
    let said = others.each_mut().map(|other| {
        BufReader::new(other.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap()
    });
    bench.0.write("go", "");
    others.into_iter().chain([first]).for_each(|recording| drop(succeeded(recording)));
    said.iter().for_each(|line| assert_contains(line, "waiting for another recording"));
    for sample in [r#"["one",0,1]"#, r#"["two",0,2]"#, r#"["three",0,2]"#] {
        assert_contains(&bench.read("a"), sample);
    }
    bench.assert_tidy();
}

#[test]
fn a_stale_lock_file_need_not_be_writable_but_must_be_a_file() {
    let bench = Bench::new();
    let lock = bench.0.write("dumps.lock", "");
    fs::set_permissions(&lock, Permissions::from_mode(0o444)).unwrap();
    bench.succeed("record -o a -- main/python", "dump");

    symlink("elsewhere", &lock).unwrap();
    assert_contains(&bench.fail("record -o a -- main/python", "dump"), "not a plain file");
    assert!(!bench.has("elsewhere"));
}

#[test]
fn a_recording_inside_a_recording_does_not_wait_for_ever() {
    let tool = env!("CARGO_BIN_EXE_pystats-diff");
    let inner = format!("'{tool}' record --dump-folder dumps -o b -- main/python dump");
    assert_contains(&Bench::new().fail("record -o a -- sh -c", &inner), "itself being recorded");
}
