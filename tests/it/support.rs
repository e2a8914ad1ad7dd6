//! Running the command, and checking what it writes.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

/// The command, run from the top of the repository, with no colour settings inherited.
pub fn command() -> Command {
    let mut command = assert_cmd::cargo::cargo_bin_cmd!("pystats-diff");
    command.current_dir(env!("CARGO_MANIFEST_DIR"));
    for variable in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "COLUMNS"] {
        command.env_remove(variable);
    }
    command
}

pub struct Finished {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn finish(command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    Finished {
        status: output.status.code().expect("the command was killed"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

pub fn run(args: &[impl AsRef<OsStr>]) -> Finished {
    finish(command().args(args))
}

/// The output of a command that must succeed.
#[track_caller]
pub fn stdout(args: &[impl AsRef<OsStr>]) -> String {
    let finished = run(args);
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    finished.stdout
}

/// The message of a command that must exit with 2 and write no report.
#[track_caller]
pub fn error(args: &[impl AsRef<OsStr>]) -> String {
    let finished = run(args);
    assert_eq!((finished.status, finished.stdout.as_str()), (2, ""), "{}", finished.stderr);
    finished.stderr
}

#[track_caller]
pub fn json(args: &[&str]) -> Value {
    serde_json::from_str(&stdout(&[args, &["--format", "json"]].concat())).unwrap()
}

/// The entries of one of a JSON report's lists.
#[track_caller]
pub fn list<'a>(report: &'a Value, name: &str) -> &'a [Value] {
    report[name].as_array().unwrap()
}

/// One entry of a JSON report's `by_benchmark`.
#[track_caller]
pub fn benchmark<'a>(report: &'a Value, name: &str) -> &'a Value {
    list(report, "by_benchmark")
        .iter()
        .find(|own| own["name"] == name)
        .unwrap_or_else(|| panic!("no {name}"))
}

/// A benchmark's workload and effect.
#[track_caller]
pub fn judged<'a>(report: &'a Value, name: &str) -> [&'a str; 2] {
    ["workload", "effect"].map(|field| benchmark(report, name)[field].as_str().unwrap())
}

/// The exit status under `--fail-on regression`.
pub fn gate_status(args: &[&str]) -> i32 {
    run(&[args, &["--view", "summary", "--fail-on", "regression"]].concat()).status
}

/// One entry of a JSON report's `counters`.
#[track_caller]
pub fn counter<'a>(report: &'a Value, key: &str) -> &'a Value {
    let counters = report["counters"].as_array().unwrap();
    counters.iter().find(|counter| counter["key"] == key).unwrap_or_else(|| panic!("no {key}"))
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Compares with `golden/reports/NAME`, or writes it if `UPDATE_GOLDEN` is set.
#[track_caller]
pub fn assert_golden(name: &str, actual: &str) {
    let path = repository().join("golden/reports").join(name);
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        return fs::write(path, actual).unwrap();
    }
    let expected = fs::read_to_string(&path).unwrap_or_default();
    let diff =
        || similar::TextDiff::from_lines(expected.as_str(), actual).unified_diff().to_string();
    assert!(expected == actual, "{name} differs; see golden/README.md\n{}", diff());
}

/// A temporary folder for one test.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    /// Writes a file, with its folders, and returns its path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }
}
