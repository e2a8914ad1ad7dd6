//! A git repository that builds as CPython does, into a fake interpreter.

use std::fs;
use std::process::Command;

use super::bench::{Bench, golden_dump};
use crate::support::repository;

pub const GOOD: &str = "3.13.5";
pub const BAD: &str = "3.13.5-no-float-multiply";

/// Each build adds a line to `builds`. One with a file named `broken` fails.
const CONFIGURE: &str = r#"echo "$@" >>"$BENCH/configured"
printf 'all:\n\t@! cat broken 2>/dev/null\n\tcp fake-python python; chmod +x python\n\techo built >>$(BENCH)/builds\n' >Makefile
"#;

/// In the folder `cpython`, with a suite of `nbody` and `chaos`, whose dumps are in `Lib`.
pub struct Repository(pub Bench);

impl Repository {
    /// Its first commit has the tag `start`.
    pub fn new() -> Self {
        let clone = Self(Bench::new());
        let program = |name| format!("echo {name} >>ran; dump $build/Lib/{name}");
        clone.0.suite(&[("nbody", &program("nbody")), ("chaos", &program("chaos"))]);
        clone.write("configure", CONFIGURE);
        clone.write(
            "fake-python",
            &fs::read_to_string(repository().join("tests/it/record/fake-python")).unwrap(),
        );
        clone.write("answer", &clone.0.read("main/answer"));
        clone.write("dump", &golden_dump(GOOD));
        clone.write("Python/specialize.c", "");
        clone.write("Include/patchlevel.h", &clone.0.read("main/Include/patchlevel.h"));
        clone.set("nbody", GOOD);
        clone.set("chaos", GOOD);
        clone.git("init --quiet --initial-branch main");
        clone.commit("start");
        clone
    }

    pub fn write(&self, name: &str, content: &str) {
        self.0.0.write(&format!("cpython/{name}"), content);
    }

    /// Makes a benchmark count as in a golden set.
    pub fn set(&self, benchmark: &str, set: &str) {
        self.write(&format!("Lib/{benchmark}"), &golden_dump(set));
    }

    /// Gives the commit `title` as a tag too, and returns its id.
    pub fn commit(&self, title: &str) -> String {
        self.write("title", title);
        self.git("add --all");
        self.git(&format!("commit --quiet --message {title}"));
        self.git(&format!("tag {title}"));
        self.git("rev-parse HEAD")
    }

    #[track_caller]
    pub fn git(&self, words: &str) -> String {
        let mut git = Command::new("git");
        git.current_dir(self.0.path("cpython")).env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
        let output = git.args(words.split(' ')).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }
}

/// A command on the clone and its suite.
pub fn on_the_clone(words: &str) -> String {
    format!("{words} --checkout cpython --pyperformance --pyperformance-dir suite")
}
