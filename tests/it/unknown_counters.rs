//! Counters that no catalogue lists get a proper place.

use crate::dumps::*;
use crate::support::*;

fn report(base: &str, head: &str) -> String {
    let scratch = Scratch::new();
    stdout(&[scratch.write("base.txt", base), scratch.write("head.txt", head)])
}

fn section<'a>(report: &'a str, title: &str) -> &'a str {
    report
        .split("\n#### ")
        .find(|section| section.starts_with(title))
        .unwrap_or_else(|| panic!("no {title} in {report}"))
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let places: Vec<_> = parts
        .iter()
        .map(|part| text.find(part).unwrap_or_else(|| panic!("no {part} in {text}")))
        .collect();
    assert!(places.is_sorted(), "{parts:?} in {text}");
}

#[test]
fn a_key_joins_the_section_of_its_first_segment_or_starts_one() {
    let text = "rare_event.lazy_import: 1\nobject.pins: 2\ngc[0].pauses: 3\ngc[1].pauses: 3\noptimization.side_exits: 4\nopcode[CALL].stalls: 5\nopcode[CALL].specialization.retries: 6\nimport_lock.waits: 7\n";
    let report = report(text, text);
    let places = [
        ("Rare events", "Lazy import `rare_event.lazy_import`"),
        ("Object stats", "`object.pins`"),
        ("GC stats", "`gc[*].pauses`"),
        ("Optimization", "`optimization.side_exits`"),
        ("Execution counts", "`opcode[CALL].stalls`"),
        ("Specialization stats", "`opcode[CALL].specialization.retries`"),
        ("Import lock", "Waits `import_lock.waits`"),
    ];
    for (title, row) in places {
        assert_contains(section(&report, title), row);
    }
}

#[test]
fn a_hist_array_is_drawn_in_order() {
    let text = "list.size_hist[10]: 80\nlist.size_hist[2]: 40\nlist.size_hist[0]: 0\n";
    let report = report(text, text);
    assert_in_order(
        section(&report, "List"),
        &["| 2 | 40 ", "| █████ |", "| 10 | 80 ", "| ██████████ |"],
    );
}

#[test]
fn phrases_form_tables_by_number_and_groups_by_their_first_words() {
    let side = |grown: u32| {
        format!(
            "Resize list to 16: 1\nResize list to 8: 2\nResize list to 128: 3\nMethod object for len: 5\nMethod object for append: {grown}\n"
        )
    };
    let report = report(&side(1), &side(900));
    assert_in_order(
        section(&report, "Free-form"),
        &[
            "`Method object for …`",
            "for append`",
            "for len`",
            "`Resize list to N`",
            "to 8`",
            "to 16`",
            "to 128`",
        ],
    );
}

#[test]
fn very_many_numbered_phrases_are_bucketed() {
    let text: String = (1..=100_000).map(|size| format!("Resize list to {size}: 2\n")).collect();
    let report = report(&text, &text);
    assert_contains(&report, "| N = 9–16 (8 counters) | 16 | 16 |");
    assert!(report.len() < 20_000);
}

#[test]
fn a_large_change_is_a_neutral_finding() {
    let report = compare_texts("import.cache_hits: 90000\n", "import.cache_hits: 900000\n");
    assert_eq!(
        [&report["findings"][0]["keys"][0], &report["findings"][0]["effect"]],
        ["import.cache_hits", "neutral"]
    );
}
