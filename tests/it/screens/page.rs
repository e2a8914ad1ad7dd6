use std::collections::BTreeSet;

use quick_xml::escape::unescape;

use super::{REGRESSION, TIER_2, markdown_rows, runs_with_names};
use crate::support::{Scratch, assert_contains, stdout};

fn page(args: &[&str]) -> String {
    // Its one script is ours, and holds nothing from input.
    let script = format!("<script>{}</script>", include_str!("../../../src/render/html/sort.js"));
    stdout(&[args, &["--format", "html"]].concat()).replace(&script, "")
}

/// Each piece of `text` from an `open` to the next `close`.
fn between<'a>(text: &'a str, open: &str, close: &str) -> Vec<&'a str> {
    text.split(open).skip(1).map(|rest| rest.split_once(close).unwrap().0).collect()
}

/// What a reader would copy.
fn text_of(html: &str) -> String {
    let pieces = html.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
    unescape(&pieces.collect::<String>()).unwrap().into_owned()
}

#[track_caller]
fn assert_inert(page: &str) {
    const TAGS: &str = "!DOCTYPE html head meta style title body main nav section a h1 h2 h3 p ul \
        li b i span strong code details summary div table thead tbody tr th td figure figcaption \
        dl dt dd button";
    const ATTRIBUTES: &str =
        "lang charset http-equiv content name id class href aria-label title style data-ratio";
    let mut open = Vec::new();
    for tag in between(page, "<", ">") {
        let (name, attributes) = tag.split_once(' ').unwrap_or((tag, ""));
        match name.strip_prefix('/') {
            Some(name) => assert_eq!(open.pop(), Some(name)),
            None if matches!(name, "!DOCTYPE" | "meta") => {}
            None => open.push(name),
        }
        assert!(TAGS.split(' ').any(|known| known == name.trim_start_matches('/')), "{tag}");
        for name in attributes.split('"').step_by(2).filter_map(|name| name.strip_suffix('=')) {
            assert!(ATTRIBUTES.split(' ').any(|known| known == name.trim()), "{tag}");
        }
        assert!(between(tag, "href=\"", "\"").iter().all(|link| link.starts_with('#')), "{tag}");
    }
    assert!(open.is_empty(), "{open:?}");
    let style = between(page, "<style>", "</style>").concat();
    assert!(!style.contains("url(") && !style.contains("@import"));
    assert_contains(between(page, "<head>", "<style>")[0], "content=\"default-src 'none';");
}

#[test]
fn every_view_is_a_whole_page_that_loads_nothing() {
    for view in ["summary", "full", "comment", "release-notes"] {
        assert_inert(&page(&[TIER_2[0], TIER_2[1], "--view", view]));
        assert_inert(&page(&[TIER_2[1], "--view", view]));
    }
}

#[test]
fn input_stays_text_and_can_be_copied_exactly() {
    let names = [
        "</title></code><script>alert(x)</script>",
        "\"><img src=x onerror=alert(x)>",
        "&amp; &lt; *a* _b_ `c` d|e \\ @f #g www.h.example",
    ];
    let scratch = Scratch::new();
    let [base, head] = runs_with_names(&scratch, &names);
    let page = page(&[&base, &head, "--base-label", names[0], "--head-label", names[1]]);
    assert_inert(&page);
    let cells: Vec<String> = between(&page, "<td", "</td>").into_iter().map(text_of).collect();
    for name in names {
        assert!(cells.iter().any(|cell| cell == name), "{name} is not among {cells:?}");
    }
    let title = text_of(between(&page, "<title>", "</title>")[0]);
    assert_contains(&title, &format!("{} → {}", names[0], names[1]));
}

#[test]
fn the_tables_hold_the_counts_of_the_markdown() {
    let (markdown, mut page) = (stdout(&TIER_2), page(&TIER_2));
    // The markdown indents the evidence of a finding, so its rows are not among the expected ones.
    for evidence in between(&page.clone(), "<details class=\"evidence\">", "</details>") {
        page = page.replace(evidence, "");
    }
    let expected: Vec<_> =
        markdown_rows(&markdown).map(|row| row[1..row.len().min(4)].join("|")).collect();
    let cells = |row: &str| {
        let cells = row.split("<t").skip(2).take(3).map(text_of);
        cells.collect::<Vec<_>>().join("|")
    };
    let found: Vec<_> = between(&page, "<tr>", "</tr>").into_iter().map(cells).collect();
    assert!(expected.len() > 500);
    assert_eq!(found.iter().zip(&expected).find(|(found, expected)| found != expected), None);
    assert_eq!(found.len(), expected.len());
}

#[test]
fn the_summary_comes_first_and_links_lead_to_every_section() {
    let page = page(&REGRESSION);
    let places =
        ["<h1>", ">worse<", "<figure>", "<nav", "<h2>"].map(|part| page.find(part).unwrap());
    assert!(places.is_sorted(), "{places:?}");

    let ids = between(&page, "<section id=\"", "\"");
    assert_eq!(ids.len(), page.matches("<h2>").count());
    assert_eq!(ids.len(), BTreeSet::from_iter(&ids).len());
    assert_eq!(between(between(&page, "<nav", "</nav>")[0], "href=\"#", "\"")[1..], ids);
}

#[test]
fn a_histogram_draws_base_and_head_on_one_scale() {
    let scratch = Scratch::new();
    let [base, head] = [("base.txt", [800, 200, 0]), ("head.txt", [400, 600, 100])].map(
        |(file, [small, middle, large])| {
            let buckets = format!(
                "Trace length[4]: {small}\nTrace length[8]: {middle}\nTrace length[16]: {large}\n"
            );
            scratch.write(file, format!("opcode[NOP].execution_count : 1\n{buckets}"))
        },
    );
    let widths = |page: &str, side: &str| {
        let chart = *between(page, "<figure>", "</figure>").last().unwrap();
        between(chart, &format!("class=\"{side}\" style=\"width:"), "\"").join(" ")
    };
    let pair = page(&[&base, &head]);
    assert_eq!(widths(&pair, "base"), "100.0% 25.0%");
    assert_eq!(widths(&pair, "head"), "50.0% 75.0% 12.5%");
    let alone = page(&[&base]);
    assert_eq!([widths(&alone, "base"), widths(&alone, "head")], ["", "100.0% 25.0%"]);
}

#[test]
#[ignore = "needs a browser in PYSTATS_BROWSER"]
fn in_a_browser_benchmarks_sort_by_a_measure_and_open_to_their_findings() {
    let page = stdout(&[REGRESSION[0], REGRESSION[1], "--format", "html"]);
    let script = "
        const table = page.querySelector('.sortable'), rows = () => [...table.tBodies[0].rows];
        const names = () => rows().map(row => row.querySelector('code').textContent);
        const button = [...table.tHead.querySelectorAll('button')].find(own => own.textContent == 'Slow path');
        button.click();
        button.click();
        const finding = rows()[0].querySelector('li'), before = finding.checkVisibility();
        rows()[0].querySelector('summary').click();
        return [names(), before, finding.checkVisibility(), finding.textContent.includes('In chaos,')];";
    let answer = serde_json::json!([["chaos", "raytrace", "nbody"], false, true, true]);
    assert_eq!(crate::browser::ask(&page, 1200, script), answer);
}
