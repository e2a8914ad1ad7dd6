//! What holds for any input. The seed is fixed, so a failure repeats.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use pystats_diff::Key;

use crate::dumps::*;
use crate::support::*;

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(313), failure_persistence: None, ..Config::default() }
}

/// A real dump of any version, with each count scaled at random.
fn scaled_dump() -> impl Strategy<Value = Vec<(String, u64)>> {
    (select(&ALL[..]), prop::collection::vec(1..5u64, 97)).prop_map(|(set, factors)| {
        let text = dump(set, "nbody");
        // 3.11's opcodes are named only while each family's misses are its members'.
        let scale = |key: &str, factor| {
            if key.ends_with("specializable") || key.ends_with("miss") { 1 } else { factor }
        };
        lines(&text)
            .zip(factors.into_iter().cycle())
            .map(|((key, count), factor)| (key.to_owned(), count * scale(key, factor)))
            .collect()
    })
}

fn text(lines: impl IntoIterator<Item = (String, u64)>) -> String {
    lines.into_iter().map(|(key, count)| format!("{key} : {count}\n")).collect()
}

fn markup() -> impl Strategy<Value = String> {
    let pieces = [
        "|", "`", "``", "\\", "[", "]", "%5D", "<b>", "*", "_", " ", "\t", "&amp;", "a", "é",
        "\u{202e}", "\u{7}", "7", "-", "(",
    ];
    prop::collection::vec(select(pieces.to_vec()), 1..10).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn a_run_against_itself_shows_no_change(run in scaled_dump()) {
        let report = compare_texts(&text(run.clone()), &text(run));
        prop_assert!(report["counters"].as_array().unwrap().iter().all(|counter| counter["delta"] == 0 || counter["base"].is_null() && counter["head"].is_null()));
        prop_assert!(report["findings"] == serde_json::json!([]) && report["unattributed"] == serde_json::json!([]));
    }

    #[test]
    fn swapping_the_sides_negates_every_delta(base in scaled_dump(), head in scaled_dump()) {
        let (base, head) = (text(base), text(head));
        let deltas = |report: serde_json::Value, sign: i64| -> Vec<_> {
            report["counters"].as_array().unwrap().iter().map(|counter| (counter["key"].clone(), counter["delta"].as_i64().map(|delta| delta * sign))).collect()
        };
        prop_assert!(deltas(compare_texts(&base, &head), 1) == deltas(compare_texts(&head, &base), -1));
    }

    #[test]
    fn splitting_a_dump_across_files_changes_nothing(run in scaled_dump(), percent in 0..100u64) {
        let scratch = Scratch::new();
        let part = |count: u64| count * percent / 100;
        scratch.write("split/a.txt", text(run.iter().map(|(key, count)| (key.clone(), part(*count)))));
        scratch.write("split/b.txt", text(run.iter().map(|(key, count)| (key.clone(), count - part(*count)))));
        prop_assert!(json(&[&scratch.path("split")])["counters"] == json(&[&scratch.write("whole.txt", text(run))])["counters"]);
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn any_key_text_leaves_the_tables_whole(phrases in prop::collection::btree_set(markup(), 1..12)) {
        let scratch = Scratch::new();
        let input = scratch.write("a.txt", text(phrases.iter().map(|phrase| (format!("x {phrase} x"), 424_242))));
        let markdown = stdout(&[&input, &input]);
        let (mut rows, mut cells) = (0, Vec::<String>::new());
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::TableRow) => cells.clear(),
                Event::Start(Tag::TableCell) => cells.push(String::new()),
                Event::Text(text) | Event::Code(text) => cells.last_mut().into_iter().for_each(|cell| cell.push_str(&text)),
                Event::End(TagEnd::TableRow) if cells[0].starts_with("x ") => {
                    prop_assert!(cells[0].ends_with(" x") && cells[1] == cells[2] && cells[3] == "0" && cells[4] == "1.00×", "{cells:?}");
                    rows += 1;
                }
                _ => {}
            }
        }
        prop_assert_eq!(rows, json(&[&input])["counters"].as_array().unwrap().len());
    }

    #[test]
    fn keys_come_back_from_a_dump_and_from_a_snapshot(phrases in prop::collection::btree_set(markup(), 1..12)) {
        let scratch = Scratch::new();
        let first = json(&[&scratch.write("a.txt", text(phrases.iter().map(|phrase| (format!("x {phrase}"), 1))))])["counters"].take();
        let as_keys = first.as_array().unwrap().iter().map(|counter| (counter["key"].as_str().unwrap().to_owned(), counter["value"].as_u64().unwrap()));
        let typed = scratch.write("b.txt", text(as_keys));
        prop_assert_eq!(&json(&[&typed])["counters"], &first);
        prop_assert_eq!(&json(&[&scratch.write("c.pystats", stdout(&["convert", &typed]))])["counters"], &first);
    }
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn any_index_makes_a_key_that_parses_and_is_its_own(a in markup(), b in markup()) {
        let [first, second] = [&a, &b].map(|index| Key::indexed("a.b", index, ".c"));
        let parsed = Key::parse(first.as_str()).unwrap();
        prop_assert_eq!(parsed.index(), Key::escape_index(&a));
        prop_assert_eq!(first == second, a == b);
    }
}
