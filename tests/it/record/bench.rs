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
        command.env_remove("PYTHONHASHSEED");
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

/// Whether there was such a process.
pub fn signal(name: &str, process: impl ToString) -> bool {
    let kill = format!("kill -{name} {}", process.to_string());
    Command::new("sh").args(["-c", &kill]).output().unwrap().status.success()
}
