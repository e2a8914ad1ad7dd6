//! The examples in the README and the manual.

use std::fs;
use std::path::PathBuf;

use pulldown_cmark::{Event, Parser, Tag};

#[cfg(unix)]
use crate::dumps::*;
use crate::support::*;

fn pages() -> Vec<PathBuf> {
    let manual =
        fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    manual
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .chain([repository().join("README.md")])
        .collect()
}

/// The lines of a page's `sh` blocks that run this tool, without their comments.
#[cfg(unix)]
fn examples(page: &std::path::Path) -> Vec<String> {
    use pulldown_cmark::{CodeBlockKind, TagEnd};

    let (text, mut script, mut is_shell) =
        (fs::read_to_string(page).unwrap(), String::new(), false);
    for event in Parser::new(&text) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                is_shell = &*language == "sh"
            }
            Event::End(TagEnd::CodeBlock) => is_shell = false,
            Event::Text(text) if is_shell => script.push_str(&text),
            _ => {}
        }
    }
    let script = script.replace("\\\n", " ").replace("cargo run --", "pystats-diff");
    let example =
        |line: &str| Some(line[line.find("pystats-diff ")?..].split(" #").next()?.to_owned());
    script.lines().filter_map(example).collect()
}

/// Examples run on the samples. Those that would start an interpreter or post have only their flags checked.
#[cfg(unix)]
#[test]
fn every_example_runs() {
    use std::os::unix::fs::symlink;
    use std::path::Path;

    let mut ran = 0;
    for page in pages() {
        let scratch = Scratch::new();
        symlink(repository().join("golden"), scratch.path("golden")).unwrap();
        for (name, set) in [
            ("main", V3_13),
            ("base", V3_13),
            ("branch", RERUN),
            ("head", RERUN),
            ("3.13.json", V3_13),
            ("3.14.json", V3_14),
        ] {
            symlink(repository().join(set), scratch.path(name)).unwrap();
        }
        for (name, set) in [("1", V3_13), ("2", RERUN)] {
            suite(&scratch, &format!("results/{name}"), set, &BENCHMARKS);
        }
        for name in ["main.pystats", "branch.pystats"] {
            stdout(&["convert", V3_13, "-o", &scratch.path(name)]);
        }
        scratch.write("main.json", crate::timings::pyperf(&[("nbody", 1.0)]));
        scratch.write(
            "branch.json.gz",
            crate::reading::gzip(crate::timings::pyperf(&[("nbody", 1.1)]).as_bytes()),
        );
        for name in ["base.log", "head.log"] {
            symlink(repository().join("golden/logs/stm/c8-calmer.log"), scratch.path(name))
                .unwrap();
        }
        scratch.write("NEWS.md", "<!-- pystats-diff:start -->\n<!-- pystats-diff:end -->\n");
        scratch.write("path/to/cpython/Python/specialize.c", "");
        for example in examples(&page) {
            let example = match example.split_whitespace().nth(1) {
                Some("run" | "record" | "bisect") if example.contains(" -- ") => {
                    example.replacen(" -- ", " --help -- ", 1).replace("$name", "nbody")
                }
                // Flags after `record`'s command would be a part of it.
                Some("record") => example.rsplit_once(' ').unwrap().0.to_owned() + " --help",
                Some("run" | "bisect") => example + " --help",
                Some("comment") if !example.contains("--dry-run") => example + " --dry-run",
                _ => example,
            };
            let mut shell = assert_cmd::Command::new("/bin/sh");
            let folder = Path::new(env!("CARGO_BIN_EXE_pystats-diff")).parent().unwrap();
            shell.env_clear().env("PATH", folder).env("GITHUB_API_URL", "http://127.0.0.1:0");
            let finished = finish(shell.current_dir(scratch.path("")).args(["-c", &example]));
            assert_eq!(finished.status, 0, "{}: {example}: {}", page.display(), finished.stderr);
            ran += 1;
        }
    }
    assert!(ran > 20, "{ran}");
}

#[test]
fn every_link_leads_to_a_file() {
    for page in pages() {
        for event in Parser::new(&fs::read_to_string(&page).unwrap()) {
            if let Event::Start(Tag::Link { dest_url, .. }) = event
                && !dest_url.contains("://")
            {
                assert!(
                    page.with_file_name(dest_url.split('#').next().unwrap()).exists(),
                    "{}: {dest_url}",
                    page.display()
                );
            }
        }
    }
}

#[test]
fn the_readmes_report_is_a_real_one() {
    let [base, head] =
        ["55bc312", "5c3555b"].map(|commit| format!("golden/regex/{commit}.pystats.xz"));
    let comment = stdout(&[&base, &head, "--view", "comment"]);
    let quoted: String = comment
        .split("\n**Time.**")
        .next()
        .unwrap()
        .lines()
        .map(|line| format!("> {line}").trim_end().to_owned() + "\n")
        .collect();
    assert_contains(&fs::read_to_string(repository().join("README.md")).unwrap(), &quoted);
}
