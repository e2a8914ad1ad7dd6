//! `gen-printer`, and the explanations that a source tree's `pystats.h` gives.

mod explanations;
mod interpreter;
mod refusals;
mod sample;

use std::process::{Command, Output};

const SAMPLE: &str = "golden/headers/pystats.h";

fn sample_header() -> String {
    std::fs::read_to_string(crate::support::repository().join(SAMPLE)).unwrap()
}

/// Runs a compiler or a program, which must succeed.
#[track_caller]
fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success(), "{command:?}\n{stdout}\n{stderr}");
    output
}

/// Builds and runs one of the C files beside this one. `printer.h` is in `folder`.
#[track_caller]
fn run_c(file: &str, folder: &str, flags: &[&str]) -> Output {
    let program = format!("{folder}/program");
    succeed(
        Command::new("cc")
            .current_dir(crate::support::repository())
            .args(["-std=c11", "-Wall", "-Wextra", "-Werror", "-I", folder, "-o", &program])
            .args(flags)
            .arg(format!("tests/it/printer/{file}")),
    );
    succeed(&mut Command::new(program))
}
