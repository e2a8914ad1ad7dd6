//! The printer against CPython's own headers, and inside a real interpreter.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

use super::{run_c, succeed};
use crate::support::{Scratch, assert_contains, counter, json, repository, stdout};

const HEADER: &str = "src/Include/cpython/pystats.h";
const SPECIALIZER: &str = "src/Python/specialize.c";

const WORKLOAD: &str = "
import collections, gc, json, re, sys
class A: pass
class B: pass
sys._stats_on()
a = A()
for i in range(20_000):
    a.x = json.loads(json.dumps({'k': [i, i / 3, str(i)]}))
    collections.Counter(re.findall(r'\\d', str(a.x)))
a.__class__ = B
gc.collect()
sys._stats_off()
";

/// A copy of a built CPython 3.13, with the printer hooked in as the manual says.
struct Cpython(Scratch);

impl Cpython {
    fn copy() -> Self {
        let original =
            PathBuf::from(env::var_os("PYSTATS_CPYTHON_DIR").expect("PYSTATS_CPYTHON_DIR"));
        let copy = Self(Scratch::new());
        // Keeping the times spares a whole build.
        for folder in ["src", "build"] {
            let content = original.join(folder).join(".");
            succeed(Command::new("cp").arg("-pR").arg(content).arg(copy.0.path(folder)));
        }
        let manual = fs::read_to_string(repository().join("docs/new-counters.md")).unwrap();
        let block = |language| {
            let (_, rest) = manual.split_once(&format!("```{language}\n")).unwrap();
            rest.split_once("```").unwrap().0
        };
        copy.0.write("build/hook.mk", block("make"));
        let include = block("diff").lines().find_map(|line| line.strip_prefix('+')).unwrap();
        copy.insert_before(SPECIALIZER, "#include <stdlib.h>", &format!("{include}\n"));

        copy.edit(SPECIALIZER, "\"/tmp/py_stats/\"", "\"generated/\"");
        copy.edit(SPECIALIZER, "    print_stats(out, stats);", "    print_both_ways(out, stats);");
        copy.insert_before(SPECIALIZER, "void\n_Py_StatsOn(", include_str!("both_ways.c"));
        copy
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.0.path(file)).unwrap();
        assert_eq!(text.matches(old).count(), 1, "{old} in {file}");
        self.0.write(file, text.replace(old, new));
    }

    fn insert_before(&self, file: &str, place: &str, new: &str) {
        self.edit(file, place, &format!("{new}{place}"));
    }

    fn make(&self, args: &[&str]) {
        let tool = Path::new(env!("CARGO_BIN_EXE_pystats-diff")).parent().unwrap();
        let path = format!("{}:{}", tool.display(), env::var("PATH").unwrap());
        let mut make = Command::new("make");
        make.current_dir(self.0.path("build")).env("PATH", path);
        succeed(make.args(["-f", "Makefile", "-f", "hook.mk", "-o", "Makefile"]).args(args));
    }

    /// Compiles only these objects, and runs no interpreter.
    fn rebuild(&self, objects: &[&str]) {
        self.make(objects);
        let header = format!("../{HEADER}");
        self.make(&[
            "-o",
            &header,
            "-o",
            "_bootstrap_python",
            "-o",
            "Programs/_freeze_module",
            "python",
        ]);
    }

    /// The dumps of one process: CPython's own, and the generated printer's.
    fn dumps(&self, name: &str, script: &str, variables: &[(&str, &str)]) -> [String; 2] {
        let paths = ["own.txt", "generated"].map(|file| self.0.path(&format!("{name}/{file}")));
        fs::create_dir_all(&paths[1]).unwrap();
        let mut python = Command::new(self.0.path("build/python"));
        python.current_dir(self.0.path(name)).env_clear().envs(variables.iter().copied());
        succeed(python.args(["-c", script]));
        paths
    }
}

fn flags(dump: &str) -> BTreeSet<&str> {
    dump.lines().filter_map(|line| Some(line.split_once(".specializable")?.0)).collect()
}

fn only_file(folder: impl AsRef<Path>) -> String {
    let files: Vec<_> = fs::read_dir(folder).unwrap().collect();
    assert_eq!(files.len(), 1);
    fs::read_to_string(files[0].as_ref().unwrap().path()).unwrap()
}

/// Returns the report.
fn assert_equal([own, generated]: &[String; 2]) -> Value {
    let texts = [fs::read_to_string(own).unwrap(), only_file(generated)];
    assert_eq!(flags(&texts[0]), flags(&texts[1]));
    let report = json(&[own, generated]);
    assert_eq!([&report["base"]["python"], &report["head"]["python"]], ["3.13"; 2]);
    let counters = report["counters"].as_array().unwrap();
    for counter in counters {
        assert!(counter["base"].is_u64() && counter["base"] == counter["head"], "{counter}");
    }
    // No line of either dump was passed over, or filled in as zero.
    for text in texts {
        let is_counter = |line: &&str| !line.starts_with('#') && !line.contains("specializable");
        assert_eq!(text.lines().filter(is_counter).count(), counters.len());
    }
    println!("{} counters are equal", counters.len());
    report
}

#[test]
#[ignore = "needs PYSTATS_CPYTHON_DIR: CPython 3.13 in src/, built with pystats and tier 2 in build/"]
fn a_real_interpreter_prints_the_same_counts_and_then_a_new_one() {
    let cpython = Cpython::copy();
    cpython.rebuild(&["Python/specialize.o"]);

    let report = assert_equal(&cpython.dumps("worked", WORKLOAD, &[]));
    assert!(counter(&report, "optimization.uops_executed")["head"].as_u64() > Some(0));
    assert_eq!(counter(&report, "rare_event.set_class")["head"], 1);
    let report = assert_equal(&cpython.dumps("numbered", WORKLOAD, &[("MAKE_ALL_DIFFER", "1")]));
    assert_eq!(counter(&report, "opcode[LOAD_ATTR].specialization.success")["head"], 1000);

    let reverse = "import sys\nsys._stats_on()\nfor _ in range(4321): [1, 2].reverse()";
    let [_, before] = cpython.dumps("before", reverse, &[]);
    cpython.insert_before(
        HEADER,
        "} RareEventStats;",
        "    /* Turning a list round */\n    uint64_t list_reversed;\n",
    );
    let place = "    if (Py_SIZE(self) > 1)\n        reverse_slice(self->ob_item,";
    cpython.insert_before(
        "src/Objects/listobject.c",
        place,
        "    RARE_EVENT_STAT_INC(list_reversed);\n",
    );

    cpython.make(&["Python/specialize.o", "CFLAGS_NODIST=-U_Py_TIER2 -Wall -Werror"]);
    let object = cpython.0.path("build/Python/specialize.o");
    assert!(!String::from_utf8_lossy(&fs::read(&object).unwrap()).contains("_PyOpcode_uop_name"));
    fs::remove_file(object).unwrap();

    // The new field moves only `gc_stats`.
    cpython.rebuild(&["Python/specialize.o", "Python/gc.o", "Objects/listobject.o"]);
    let [_, after] = cpython.dumps("after", reverse, &[]);
    let report = json(&[&before, &after]);
    let added = counter(&report, "rare_event.list_reversed");
    assert_eq!((&added["base"], added["head"].as_u64()), (&Value::Null, Some(4321)));
    let report = stdout(&[&before, &after, "--head-source", &cpython.0.path("src")]);
    let (_, rare_events) = report.rsplit_once("Rare events").unwrap();
    assert_contains(rare_events, "List reversed");
    assert_contains(rare_events, "Turning a list round");
}

#[test]
#[ignore = "needs PYSTATS_INCLUDE_DIRS: installed include/python3.N folders, separated as in PATH"]
fn installed_headers_give_a_printer_that_misses_no_word() {
    let folders = env::var_os("PYSTATS_INCLUDE_DIRS").expect("PYSTATS_INCLUDE_DIRS");
    for include in env::split_paths(&folders) {
        let include = include.to_str().unwrap().trim_end_matches('/');
        let (_, version) = include.rsplit_once("python").unwrap();
        let scratch = Scratch::new();
        let header = format!("{include}/cpython/pystats.h");
        stdout(&["gen-printer", &header, "-o", &scratch.path("printer.h")]);
        let includes = ["", "/internal", "/internal/mimalloc"]
            .map(|below| format!("-isystem{include}{below}"));
        for build in [
            &[][..],
            &["-D_Py_TIER2=4"],
            &["-DPy_GIL_DISABLED"],
            &["-D_Py_TIER2=4", "-DPy_GIL_DISABLED"],
        ] {
            let common = ["-DPy_BUILD_CORE", "-DPy_STATS", "-DNDEBUG", "-O1"];
            let options = [&includes.each_ref().map(String::as_str)[..], &common, build].concat();
            let output = run_c("every_word.c", &scratch.path(""), &options);
            let [dump, words] =
                [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());

            let report = json(&[&scratch.write("dump.txt", &dump), &scratch.path("dump.txt")]);
            assert_eq!(report["head"]["python"], version);
            let ones = report["counters"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|counter| counter["head"] == 1);
            assert_eq!(ones.count().to_string(), words, "{version} {build:?}");
            let real = match version {
                "3.13" => "golden/dumps/3.13.5/nbody",
                "3.14" => "golden/dumps/3.14.7/nbody",
                _ => continue,
            };
            assert_eq!(flags(&dump), flags(&only_file(repository().join(real))));
        }
    }
}
