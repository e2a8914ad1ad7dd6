//! Views, data formats, size limits and splicing.

use std::fs;

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::dumps::*;
use crate::support::*;

#[test]
fn json_gives_exact_counts_and_their_ratio() {
    let key = "opcode[BINARY_OP].execution_count";
    let [base, head] = [V3_13, REGRESSED].map(|set| printed_sums(set)[key]);
    let report = json(&[V3_13, REGRESSED, "--view", "summary", "--head-label", "mine"]);
    assert_eq!(
        *counter(&report, key),
        serde_json::json!({"key": key, "base": base, "head": head, "delta": head - base, "ratio": head as f64 / base as f64})
    );
    assert_eq!(
        (&report["schema"], &report["head"]["label"], &report["head"]["python"]),
        (&1.into(), &"mine".into(), &"3.13".into())
    );
    assert!(has_key(&report, "opcode[CACHE].pair_count["));
}

#[test]
fn csv_cells_never_start_a_formula() {
    let scratch = Scratch::new();
    let input = scratch.write("a.txt", "=cmd|' /C calc'!A0: 1\n@SUM(1,2);=1+1: 2\n");
    let text = stdout(&[&input, &input, "--format", "csv"]);
    let rows: Vec<csv::StringRecord> =
        csv::Reader::from_reader(text.as_bytes()).records().map(Result::unwrap).collect();
    assert_eq!(
        rows.iter().map(|row| &row[0]).collect::<Vec<_>>(),
        ["other[=cmd|' /C calc'!A0]", "other[@SUM(1,2)%3B=1+1]"]
    );
}

#[test]
fn the_diff_is_unified_and_in_dot_notation() {
    let scratch = Scratch::new();
    let base =
        scratch.write("base.txt", "Frames pushed: 1\nObject frees: 2\nRare event (set_class): 3\n");
    let head =
        scratch.write("head.txt", "Frames pushed: 1\nObject frees: 5\nRare event (set_bases): 4\n");
    let expected = "--- base\n+++ head\n@@ -1,3 +1,3 @@\n call.frames_pushed: 1\n-object.frees: 2\n+object.frees: 5\n+rare_event.set_bases: 4\n-rare_event.set_class: 3\n";
    assert_eq!(stdout(&[&base, &head, "--format", "diff"]), expected);
    assert_eq!(stdout(&[&base, &base, "--format", "diff"]), "");
}

#[test]
fn filters_treat_brackets_as_text() {
    let args =
        [V3_13, REGRESSED, "--filter", "opcode[LOAD_ATT?].execution_count", "--filter", "gc[0].*"];
    let report = json(&args);
    let keys: Vec<_> =
        report["counters"].as_array().unwrap().iter().map(|counter| &counter["key"]).collect();
    assert_eq!(
        keys,
        [
            "gc[0].collections",
            "gc[0].object_visits",
            "gc[0].objects_collected",
            "opcode[LOAD_ATTR].execution_count"
        ]
    );
    assert!(!stdout(&args).contains("BINARY_OP"));
    assert_contains(&error(&[V3_13, "--filter", "object.fres"]), "did you mean `object.frees`?");
}

#[test]
fn the_extension_chooses_the_format() {
    let scratch = Scratch::new();
    for (name, start) in
        [("a.json", "{"), ("a.csv", "key,"), ("a.diff", "--- "), ("a.md", "### "), ("a.HTML", "<!")]
    {
        assert_eq!(stdout(&[V3_13, REGRESSED, "-o", &scratch.path(name)]), "");
        assert!(fs::read_to_string(scratch.path(name)).unwrap().starts_with(start), "{name}");
    }
}

#[test]
fn a_comment_shrinks_without_losing_its_verdict_or_its_markup() {
    let comment = |max_bytes: usize| {
        stdout(&[
            V3_13_TIER2,
            V3_14_TIER2,
            "--view",
            "comment",
            "--max-bytes",
            &max_bytes.to_string(),
        ])
    };
    let whole = comment(65_000);
    assert!(whole.len() < 10_000, "{}", whole.len());
    for max_bytes in [200, 700, 2000, 5000, whole.len() - 1] {
        let text = comment(max_bytes);
        assert!(text.len() <= max_bytes);
        assert_eq!(text.lines().nth(2), whole.lines().nth(2));
        assert_eq!(text.matches("<details>").count(), text.matches("</details>").count());
        assert!(text.lines().all(|line| whole.contains(line)
            || line.starts_with("And ")
            || line == "Shortened to fit."));
    }
    assert_contains(&error(&[V3_13, V3_14, "--max-bytes", "10"]), "--max-bytes");
}

#[test]
fn the_full_view_fits_a_job_summary_whatever_the_input() {
    let scratch = Scratch::new();
    let name = "x".repeat(1500);
    let input = scratch.write(
        "a.txt",
        (0..2000).map(|at| format!("s{}.{name}{at}: {at}\n", at % 10)).collect::<String>(),
    );
    assert!(stdout(&[&input]).len() <= 1 << 20);
}

#[test]
fn a_strangers_names_stay_inside_code() {
    let hostile = [
        "@octocat",
        "#12",
        "<img src=x>",
        "a|b",
        "`x`",
        "[a](//b)",
        "$x$",
        "</details>",
        "\u{1b}[2J",
    ];
    let scratch = Scratch::new();
    let side = |name: &str, count: u32| {
        let text: String = hostile
            .iter()
            .map(|name| {
                format!("Hit {name} here: {count}\nopcode[{name}].specialization.hit: {count}\n")
            })
            .collect();
        scratch.write(&format!("{name}/@evil/a.txt"), &text);
        scratch.write(&format!("{name}/#13/a.txt"), &text);
        scratch.path(name)
    };
    let (base, head, label) = (side("base", 5000), side("head", 90_000), hostile.join(" "));
    for view in ["summary", "full", "comment", "release-notes"] {
        let text = stdout(&[&base, &head, "--view", view, "--head-label", &label]);
        assert!(!text.contains('\u{1b}'));
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES | Options::ENABLE_MATH) {
            match event {
                Event::Text(words) => assert!(!words.contains(['@', '#', '$']), "{words}"),
                Event::Html(html) => assert!(
                    !html.contains("<img") && !html.contains("@o") && !html.contains("#1"),
                    "{html}"
                ),
                Event::InlineHtml(_) | Event::InlineMath(_) | Event::Start(Tag::Link { .. }) => {
                    panic!("{event:?}")
                }
                _ => {}
            }
        }
        assert_eq!(
            text.lines().filter(|line| *line == "<details>").count(),
            text.lines().filter(|line| *line == "</details>").count()
        );
    }
}

const START: &str = "<!-- pystats-diff:start -->";
const END: &str = "<!-- pystats-diff:end -->";

#[test]
fn splicing_changes_only_the_marked_region() {
    let scratch = Scratch::new();
    let before = [format!("\u{feff}# Notes\r\n\r\n```\r\n{START}\r\n{END}\r\n```\r\n\r\n    {START}\r\n\r\n`{END}`\r\n\r\n").as_bytes(), b"caf\xe9\r\n", format!("{START}\r\n").as_bytes()].concat();
    let after = format!("{END}\r\nno final line break");
    let file = scratch.write("NEWS.md", [&before[..], b"old\r\n", after.as_bytes()].concat());
    let args = [V3_13, V3_14, "--view", "release-notes"];
    let region = format!("\n{}\n", stdout(&args)).replace('\n', "\r\n");
    for _ in 0..2 {
        stdout(&[&args[..], &["--splice", &file]].concat());
        assert!(
            fs::read(&file).unwrap() == [&before[..], region.as_bytes(), after.as_bytes()].concat()
        );
    }
}

#[test]
fn splicing_needs_exactly_one_region() {
    let scratch = Scratch::new();
    for text in [
        format!("```\n{START}\n{END}\n```\n"),
        format!("{END}\n{START}\n"),
        format!("{START}\n{END}\n").repeat(2),
    ] {
        let file = scratch.write("NEWS.md", &text);
        assert_contains(&error(&[V3_13, V3_14, "--splice", &file]), START);
        assert_eq!(fs::read_to_string(file).unwrap(), text);
    }
}

#[test]
fn a_diff_marks_exactly_the_counters_that_differ_in_json() {
    for sides in [[V3_13, MAIN], [MAIN, FREE_THREADED], [V3_11, V3_14_TIER2]] {
        let report = json(&sides);
        let mut expected = Vec::new();
        for row in list(&report, "counters").iter().filter(|row| row["base"] != row["head"]) {
            for (sign, count) in [('-', &row["base"]), ('+', &row["head"])] {
                let key = row["key"].as_str().unwrap();
                expected.extend((!count.is_null()).then(|| format!("{sign}{key}: {count}")));
            }
        }
        let diff = stdout(&[sides[0], sides[1], "--format", "diff"]);
        let marked = diff.lines().skip(2).filter(|line| line.starts_with(['-', '+']));
        assert_eq!(marked.collect::<Vec<_>>(), expected);
    }
}
