//! Fake builds with a dump folder of their own. Their "program" is a line of shell.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value, json};

use crate::support::{Finished, Scratch, counter, repository};

pub const MULTIPLIES: &str = "opcode[BINARY_OP_MULTIPLY_FLOAT].execution_count";

pub struct Bench(pub Scratch);

impl Bench {
    /// With the builds `main` and `branch`.
    pub fn new() -> Self {
        let bench = Self(Scratch::new());
        fs::create_dir(bench.path("tmp")).unwrap();
        bench.build("main", "3.13.5", json!({}));
        bench.build("branch", "3.13.5-no-float-multiply", json!({"version": "3.13.5 (later)"}));
        bench
    }

    /// A build that writes the nbody dump of a golden set. `changes` alter its answer to the probe.
    pub fn build(&self, name: &str, set: &str, changes: Value) {
        let mut answer = json!({
            "has_stats": true, "version": "3.13.5 (main)", "branch": "", "commit": "",
            "configure": "'--enable-pystats' '--with-lto' 'CC=cc'",
            "executable": self.path(&format!("{name}/answer")),
            "sources": [self.path("gone"), self.path(name)], "path": [self.path(&format!("{name}/Lib"))], "settings": 0, "opcodes": {}, "specialized": {},
        });
        answer.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self.0.write(&format!("{name}/dump"), golden_dump(set));
        self.0.write(&format!("{name}/Include/patchlevel.h"), "#define PY_VERSION \"3.13.5\"\n");
        self.0.write(&format!("{name}/Python/specialize.c"), "");
        self.0.write(&format!("{name}/answer"), answer.to_string());
        let python = self.path(&format!("{name}/python"));
        symlink(repository().join("tests/it/record/fake-python"), python).unwrap();
    }

    /// A copy of pyperformance in `suite`, from names and lines of shell. Those named `re…` form a group.
    pub fn suite(&self, benchmarks: &[(&str, &str)]) {
        let rows: String =
            benchmarks.iter().map(|(name, _)| format!("{name}\t<local>\n")).collect();
        self.0.write("suite/MANIFEST", format!("[benchmarks]\n\nname\tmetafile\n{rows}"));
        for (name, program) in benchmarks {
            let group = if name.starts_with("re") { "regex" } else { "math" };
            let settings = format!("[tool.pyperformance]\ntags = \"{group}\"\n");
            self.0.write(&format!("suite/bm_{name}/pyproject.toml"), settings);
            self.0.write(&format!("suite/bm_{name}/run_benchmark.py"), program);
        }
    }

    /// Stands in for the system's `python3 -m pip`.
    pub fn pip(&self, program: &str) {
        fs::create_dir_all(self.path("bin")).unwrap();
        self.script("bin/python3", program);
    }

    /// A shell writes it, since a file that a thread of ours has had open for writing may not start.
    pub fn script(&self, name: &str, program: &str) {
        let write = r#"printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0""#;
        let written = Command::new("sh").args(["-c", write, &self.path(name), program]).status();
        assert!(written.unwrap().success());
    }

    /// The JSON report of a command that ends with `status`.
    #[track_caller]
    pub fn report(&self, words: &str, status: i32) -> Value {
        let finished = finish(self.spawn(words, "--format=json"));
        assert_eq!(finished.status, status, "{}", finished.stderr);
        serde_json::from_str(&finished.stdout).expect(&finished.stderr)
    }

    /// The lines that the fakes wrote to a file since this was last called, sorted.
    pub fn take_lines(&self, name: &str) -> Vec<String> {
        let text = fs::read_to_string(self.path(name)).unwrap_or_default();
        self.0.write(name, "");
        let mut lines: Vec<String> = text.lines().map(String::from).collect();
        lines.sort();
        lines
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn has(&self, name: &str) -> bool {
        Path::new(&self.path(name)).exists()
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        list(&self.path(folder))
    }

    pub fn set_age(&self, name: &str, seconds: u64) {
        let file = File::open(self.path(name)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
    }

    /// `words` are split at spaces, and `program` follows them whole.
    pub fn command(&self, words: &str, program: &str) -> Command {
        let mut words = words.split(' ');
        let mut command = Command::new(env!("CARGO_BIN_EXE_pystats-diff"));
        command
            .arg(words.next().unwrap())
            .args(["--dump-folder", "dumps"])
            .args(words)
            .arg(program);
        command.current_dir(self.path("")).env("TMPDIR", self.path("tmp"));
        command.env("BENCH", self.path("")).env("PYSTATS_DIFF_CACHE", self.path("cache"));
        let path = format!("{}:{}", self.path("bin"), std::env::var("PATH").unwrap());
        command.env("PATH", path).env_remove("PYTHONHASHSEED");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn spawn(&self, words: &str, program: &str) -> Child {
        self.command(words, program).spawn().unwrap()
    }

    #[track_caller]
    pub fn succeed(&self, words: &str, program: &str) -> Finished {
        succeeded(self.spawn(words, program))
    }

    /// The message of a command that must fail, and leave nothing behind.
    #[track_caller]
    pub fn fail(&self, words: &str, program: &str) -> String {
        let finished = finish(self.spawn(words, program));
        assert_eq!((finished.status, finished.stdout.as_str()), (2, ""), "{}", finished.stderr);
        self.assert_tidy();
        finished.stderr
    }

    #[track_caller]
    pub fn assert_tidy(&self) {
        assert_eq!(self.list("tmp"), [""; 0]);
        assert!(!self.has("dumps") && !self.has("dumps.lock"), "{:?}", self.list(""));
    }

    pub fn wait_for(&self, name: &str) {
        let start = Instant::now();
        while !self.has(name) {
            assert!(start.elapsed() < Duration::from_secs(120), "{name} never appeared");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// How many of `main`'s dumps a snapshot adds up, going by its counts.
    pub fn dumps_in(&self, snapshot: &str) -> u64 {
        let path = self.path(snapshot);
        let report = crate::support::json(&[&path, &path]);
        let sum = counter(&report, MULTIPLIES)["base"].as_u64().unwrap();
        let each = count_in(&self.read("main/dump"), MULTIPLIES);
        assert_eq!(sum % each, 0);
        sum / each
    }
}

pub fn golden_dump(set: &str) -> String {
    let folder = repository().join("golden/dumps").join(set).join("nbody");
    fs::read_to_string(fs::read_dir(folder).unwrap().next().unwrap().unwrap().path()).unwrap()
}

pub fn count_in(dump: &str, key: &str) -> u64 {
    let rest = dump.lines().find_map(|line| line.trim().strip_prefix(key)).unwrap();
    rest.trim_start_matches([' ', ':']).parse().unwrap()
}

/// Sorted, and empty if there is no such folder.
pub fn list(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

pub fn finish(child: Child) -> Finished {
    let output = child.wait_with_output().unwrap();
    Finished {
        status: output.status.code().expect("the command was killed"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

#[track_caller]
pub fn succeeded(child: Child) -> Finished {
    let finished = finish(child);
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    finished
}

/// Whether this machine lets a process have its own mounts.
pub fn has_namespaces() -> bool {
    let works = |flags| {
        Command::new("unshare").args([flags, "true"]).output().is_ok_and(|own| own.status.success())
    };
    let has_them = works("-m") || works("-Urm");
    if !has_them {
        eprintln!("skipped: this machine allows no mount namespaces");
    }
    has_them
}

/// Whether there was such a process.
pub fn signal(name: &str, process: impl ToString) -> bool {
    let kill = format!("kill -{name} {}", process.to_string());
    Command::new("sh").args(["-c", &kill]).output().unwrap().status.success()
}
