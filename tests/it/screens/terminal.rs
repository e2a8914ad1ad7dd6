use std::collections::BTreeMap;

use unicode_width::UnicodeWidthStr;

use super::{REGRESSION, TIER_2, markdown_rows, runs_with_names};
use crate::support::{Scratch, assert_contains, command, finish, stdout};

#[track_caller]
fn drawn(width: usize, args: &[&str]) -> String {
    let mut command = command();
    command.env("COLUMNS", width.to_string()).args(args).args(["--format", "terminal"]);
    let finished = finish(&mut command);
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    finished.stdout
}

#[track_caller]
fn full(width: usize, args: &[&str]) -> String {
    drawn(width, &[args, &["--view", "full"]].concat())
}

#[track_caller]
fn assert_fits(text: &str, width: usize) {
    for line in text.lines() {
        assert!(line.width() <= width && !line.ends_with(' '), "at {width} columns: {line:?}");
    }
}

#[track_caller]
fn line_starting<'a>(text: &'a str, start: &str) -> &'a str {
    text.lines().find(|line| line.starts_with(start)).unwrap_or_else(|| panic!("{start}:\n{text}"))
}

#[test]
fn every_view_fits_the_width() {
    let new_counters =
        ["golden/awkward/new-counters-base.txt", "golden/awkward/new-counters-head.txt"];
    for inputs in [&TIER_2[..], &TIER_2[1..], &REGRESSION, &new_counters] {
        for view in ["summary", "full", "comment", "release-notes"] {
            for width in [32, 80, 160] {
                assert_fits(&drawn(width, &[inputs, &["--view", view]].concat()), width);
            }
        }
    }
}

#[test]
fn no_width_loses_a_number_or_a_name_of_the_markdown_tables() {
    let markdown = stdout(&TIER_2);
    let mut expected: BTreeMap<&str, usize> = BTreeMap::new();
    for word in markdown_rows(&markdown).flatten().flat_map(|cell| cell.split([' ', '`'])) {
        if word.contains(|c: char| c.is_ascii_digit() || c == '_') && !word.contains('\\') {
            *expected.entry(word.trim_end_matches([',', ';'])).or_default() += 1;
        }
    }
    assert!(expected.len() > 1000);
    for width in [40, 80, 100, 200] {
        let text = full(width, &TIER_2).replace("↵\n    ", "").replace("↵\n  ", "");
        let mut found: BTreeMap<&str, usize> = BTreeMap::new();
        for word in text.split_whitespace() {
            *found.entry(word.trim_end_matches([',', ';'])).or_default() += 1;
        }
        for (word, count) in &expected {
            assert!(found.get(word) >= Some(count), "{word} is lost at {width} columns");
        }
    }
}

#[test]
fn the_largest_counts_stay_whole() {
    let scratch = Scratch::new();
    let base = scratch.write("base.txt", "cache.lookups: 1\ncache.hits: 9000000000000000000\n");
    let head = scratch.write("head.txt", "cache.lookups: 8000000000000000000\ncache.hits: 1\n");
    for width in [32, 80] {
        let text = full(width, &[&base, &head]);
        assert_fits(&text, width);
        assert_contains(&text, " 9,000,000,000,000,000,000");
        assert_contains(&text, " −8,999,999,999,999,999,999");
    }
}

#[test]
fn columns_line_up_by_display_width() {
    let scratch = Scratch::new();
    let names = ["plain", "漢字漢字漢字", "e\u{301}e\u{301}e\u{301}", "🐍🐍"];
    let [base, head] = runs_with_names(&scratch, &names);
    let text = full(100, &[&base, &head]);
    let end = |start: &str, cell: &str| {
        let line = line_starting(&text, start);
        line[..line.find(cell).unwrap() + cell.len()].width()
    };
    for name in names {
        assert_eq!(end(name, "100,000"), end("Counter", "Base"), "{text}");
        assert_eq!(end(name, "3.00×"), end("Counter", "Ratio"), "{text}");
    }
}

#[test]
fn a_name_wider_than_the_terminal_keeps_every_letter() {
    let scratch = Scratch::new();
    let names =
        ["x".repeat(150) + "a", "x".repeat(150) + "b", "漢".repeat(70), "☺\u{fe0f}".repeat(50)];
    let names = names.each_ref().map(String::as_str);
    let [base, head] = runs_with_names(&scratch, &names);
    for width in [33, 80, 81] {
        let text = full(width, &[&base, &head, "--head-label", &"y".repeat(200)]);
        assert_fits(&text, width);
        let joined = text.replace("↵\n  ", "");
        names.iter().for_each(|name| assert_eq!(line_starting(&joined, name), *name));
    }
}

#[test]
fn colour_adds_nothing_but_colour() {
    let plain = full(80, &REGRESSION);
    assert!(!plain.contains('\x1b'));
    assert_contains(&plain, "✗ Worse");
    assert_contains(&plain, "× ✗");
    let reversed = full(80, &[REGRESSION[1], REGRESSION[0]]);
    assert_contains(&reversed, "✓ Better");
    assert_contains(&reversed, "× ✓");

    let coloured = full(80, &[&REGRESSION[..], &["--color", "always"]].concat());
    assert_contains(&coloured, "\x1b[31m✗ Worse");
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
}

#[test]
fn no_color_and_the_flag_overrule_the_environment() {
    let has_colour = |variables: &[&str], flag: &str| {
        let mut command = command();
        command.envs(variables.iter().map(|name| (name, "1"))).args(REGRESSION);
        finish(command.args(["--format", "terminal", "--color", flag])).stdout.contains('\x1b')
    };
    assert!(has_colour(&["CLICOLOR_FORCE"], "auto"));
    assert!(!has_colour(&["CLICOLOR_FORCE", "NO_COLOR"], "auto"));
    assert!(!has_colour(&["CLICOLOR_FORCE"], "never"));
    assert!(has_colour(&["NO_COLOR"], "always"));
}

#[test]
fn input_cannot_control_the_terminal() {
    let scratch = Scratch::new();
    let [base, head] = runs_with_names(&scratch, &["wipe\x1b[2Jscreen", "turn\u{202e}round"]);
    let label = "a\x1b]0;title\x07\r\nb\u{9b}2J";
    let text = full(80, &[&base, &head, "--base-label", label, "--color", "always"]);
    for escape in text.split('\x1b').skip(1) {
        let rest =
            escape.strip_prefix('[').unwrap().trim_start_matches(|c: char| c.is_ascii_digit());
        assert!(rest.starts_with('m'), "{escape:?}");
    }
    assert!(!text.contains(['\x07', '\r', '\u{9b}', '\u{202e}']));
    assert_contains(&text, "a�]0;title���b�2J");
    assert_contains(&text, "turn�round");
}

#[test]
fn no_markdown_shows() {
    let text = full(80, &TIER_2);
    for syntax in ["`", "**", "|", "<details", "<code", "\\", "\n#", "\u{200b}"] {
        assert!(!text.contains(syntax), "{syntax}");
    }
}

#[test]
fn shares_get_bars_in_proportion() {
    let scratch = Scratch::new();
    let counts = "opcode[NOP].execution_count : 750\nopcode[SWAP].execution_count : 250\n";
    let text = full(80, &[&scratch.write("run.txt", counts)]);
    assert_contains(line_starting(&text, "NOP"), "75.0%  ███████▌ ");
    assert_contains(line_starting(&text, "SWAP"), "25.0%  ██▌ ");
}

#[test]
fn histograms_keep_their_bars_side_by_side_at_any_width() {
    let scratch = Scratch::new();
    let [base, head] = [("base.txt", 4), ("head.txt", 2)].map(|(file, billions)| {
        let first = format!("Resize to 4: {billions}000000000\n");
        let rest = "Resize to 8: 1000000000\nResize to 16: 5\nResize to 32: 5\n";
        scratch.write(file, format!("opcode[NOP].execution_count : 1\n{first}{rest}"))
    });
    for width in [40, 60, 80, 160] {
        let text = full(width, &[&base, &head]);
        let line = text.lines().rfind(|line| line.starts_with("Resize to 4")).unwrap();
        let bars = line.split_whitespace().filter(|word| word.starts_with('█'));
        let [base, head] = bars.map(|bar| bar.chars().count()).collect::<Vec<_>>()[..] else {
            panic!("{text}");
        };
        assert!(base >= 10 && head == base.div_ceil(2), "{text}");
    }
}
