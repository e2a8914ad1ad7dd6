//! One self-contained page, which loads nothing. Its one script sorts a table.

mod chart;
mod plot;
mod table;

use std::fmt::Write;

use quick_xml::escape::partial_escape;

use super::harmless;
use crate::document::{Block, Item, Mark};
use crate::model::Effect;
use crate::model::{Set, Span, Text};

/// The Content-Security-Policy allows the script by its hash, so a change to `sort.js` needs a new hash here.
const HEAD: &str = concat!(
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n",
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; ",
    "script-src 'sha256-N7g6B1gRRZlYPrTR9Z7g1SMXHhVDKYTAD+ZHTSOvmOc='; ",
    "style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
    "<style>\n",
    include_str!("page.css"),
    "</style>\n",
);

/// A page with fewer sections than this gets no table of contents.
const FEWEST_LISTED: usize = 2;

pub fn render(blocks: &[Block]) -> String {
    let mut out = String::with_capacity(1 << 20);
    out.extend([HEAD, "<title>"]);
    match blocks.first() {
        Some(Block::Heading(_, title)) => {
            title.0.iter().for_each(|span| push_words(&mut out, span.as_str()));
        }
        _ => out.push_str("pystats-diff"),
    }
    out.push_str("</title>\n</head>\n<body>\n<main>\n");

    let mut parts = blocks.chunk_by(|_, next| !matches!(next, Block::Heading(2, _)));
    push_blocks(&mut out, parts.next().unwrap_or_default());
    let sections = sections(parts);
    let is_listed = sections.len() >= FEWEST_LISTED;
    if is_listed {
        push_contents(&mut out, &sections);
    }
    for Section { id, blocks, .. } in &sections {
        out.extend(["<section id=\"", id, "\">\n"]);
        if is_listed {
            out.push_str("<a class=\"back\" href=\"#contents\">Contents</a>\n");
        }
        push_blocks(&mut out, blocks);
        out.push_str("</section>\n");
    }
    out.push_str("</main>\n");
    if out.contains("<table class=\"sortable\">") {
        out.extend(["<script>", include_str!("sort.js"), "</script>\n"]);
    }
    out.push_str("</body>\n</html>\n");
    out
}

struct Section<'a> {
    id: String,
    title: &'a Text,
    blocks: &'a [Block],
}

/// A section's id is made from its title, so that the same link works in other reports too.
fn sections<'a>(parts: impl Iterator<Item = &'a [Block]>) -> Vec<Section<'a>> {
    let mut taken = Set::from_iter(["", "top", "contents"].map(String::from));
    let section = |(at, blocks): (usize, &'a [Block])| {
        let Block::Heading(_, title) = blocks.first()? else { return None };
        let words = title.to_string().to_ascii_lowercase();
        let words = words.split(|c: char| !c.is_ascii_alphanumeric());
        let mut id = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        if !taken.insert(id.clone()) {
            let _ = write!(id, "_{at}");
        }
        Some(Section { id, title, blocks })
    };
    parts.enumerate().filter_map(section).collect()
}

fn push_contents(out: &mut String, sections: &[Section]) {
    out.push_str("<nav id=\"contents\" aria-label=\"Contents\">\n<a href=\"#top\">Summary</a>\n");
    for Section { id, title, .. } in sections {
        out.extend(["<a href=\"#", id, "\">"]);
        push_text(out, title);
        out.push_str("</a>\n");
    }
    out.push_str("</nav>\n");
}

fn push_blocks(out: &mut String, blocks: &[Block]) {
    let mut previous = None;
    for block in blocks {
        match block {
            Block::Heading(level, text) => {
                let tag = ["h1", "h2", "h3", "h4"][usize::from(*level).clamp(1, 4) - 1];
                push_element(out, tag, text);
            }
            Block::Paragraph(text) => push_element(out, "p", text),
            Block::List(items) => {
                out.push_str("<ul>\n");
                items.iter().for_each(|item| push_item(out, item));
                out.push_str("</ul>\n");
            }
            Block::Table(table) => {
                table::push_table(
                    out,
                    table,
                    matches!(previous, Some(&Block::Chart(_))),
                    push_blocks,
                );
            }
            Block::Evidence(table) => {
                out.push_str("<details class=\"evidence\">\n<summary>Evidence</summary>\n");
                table::push_table(out, table, false, push_blocks);
                out.push_str("</details>\n");
            }
            Block::Fold { summary, blocks } => {
                // A fold starts open after a heading, so that a link to the section lands on its figures.
                // A fold with a chart starts open too.
                let is_open = matches!(previous, Some(&Block::Heading(..)))
                    || blocks.iter().any(|block| matches!(block, Block::Chart(_)));
                out.push_str(if is_open { "<details open>\n" } else { "<details>\n" });
                push_element(out, "summary", summary);
                push_blocks(out, blocks);
                out.push_str("</details>\n");
            }
            Block::Plots(plots) => plot::push_plots(out, plots),
            Block::Command(command) => push_element(out, "pre", &Text::code(command)),
            Block::Chart(chart) => chart::push_chart(out, chart),
        }
        previous = Some(block);
    }
}

fn push_item(out: &mut String, item: &Item) {
    if item.mark == Mark::Plain {
        return push_element(out, "li", &item.text);
    }
    out.push_str("<li class=\"marked\">");
    match item.mark {
        Mark::Effect(effect) => push_effect(out, effect),
        _ => push_badge(out, "warning"),
    }
    out.push_str(" <span>");
    push_text(out, &item.text);
    out.push_str("</span></li>\n");
}

fn push_effect(out: &mut String, effect: Effect) {
    push_badge(out, effect.word());
}

/// `word` is both the badge's text and the CSS class that colours it.
fn push_badge(out: &mut String, word: &'static str) {
    out.extend(["<b class=\"badge ", word, "\">", word, "</b>"]);
}

/// A fraction as a CSS percentage.
fn push_length(out: &mut String, fraction: f64) {
    crate::document::push_share(out, fraction.clamp(0.0, 1.0));
}

fn push_element(out: &mut String, tag: &'static str, text: &Text) {
    out.extend(["<", tag, ">"]);
    push_text(out, text);
    out.extend(["</", tag, ">\n"]);
}

fn push_text(out: &mut String, text: &Text) {
    for span in &text.0 {
        let [open, close] = match span {
            Span::Mark(effect) => {
                push_effect(out, *effect);
                [" ", ""]
            }
            Span::Plain(_) => ["", ""],
            Span::Strong(_) => ["<strong>", "</strong>"],
            Span::Code(_) => ["<code>", "</code>"],
        };
        out.push_str(open);
        push_words(out, span.as_str());
        out.push_str(close);
    }
}

/// All text reaches the page through this function. It leaves quotes unescaped, so it is not for attributes.
fn push_words(out: &mut String, words: &str) {
    out.push_str(&partial_escape(harmless(words)));
}
