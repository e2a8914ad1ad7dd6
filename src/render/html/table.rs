//! Tables, with a bar behind each share.

use std::fmt::Write;

use super::{push_effect, push_element, push_length, push_text, push_words};
use crate::document::{Align, Block, Cell, Precision, Table, push_ratio};
use crate::model::{Effect, Span};

/// If the table `follows_chart`, its columns of bars are left out, since the chart shows them.
pub fn push_table(
    out: &mut String,
    table: &Table,
    follows_chart: bool,
    push_blocks: fn(&mut String, &[Block]),
) {
    let holds = |column: usize, is_kind: fn(&Cell) -> bool| {
        table.rows.iter().any(|row| row.get(column).is_some_and(is_kind))
    };
    let columns: Vec<_> = (table.columns.iter().enumerate())
        .filter(|&(at, _)| !(follows_chart && holds(at, |cell| matches!(cell, Cell::Bar(_)))))
        .collect();
    let is_sortable = !table.details.is_empty();
    let is_wide = !is_sortable
        && columns.len() > 2
        && table.rows.iter().flatten().any(|cell| match cell {
            Cell::Value(_, precision) => *precision == Precision::Exact,
            Cell::Text(text) => text.0.iter().any(|span| matches!(span, Span::Code(_))),
            _ => false,
        });

    out.push_str(if is_wide { "<div class=\"table wide\">" } else { "<div class=\"table\">" });
    out.push_str(if is_sortable { "<table class=\"sortable\">" } else { "<table>" });
    out.push_str("\n<thead><tr>");
    for (_, column) in &columns {
        out.push_str(if column.align == Align::Left { "<th class=\"left\">" } else { "<th>" });
        let [open, close] = if is_sortable { ["<button>", "</button>"] } else { ["", ""] };
        out.push_str(open);
        push_words(out, &column.title);
        out.push_str(close);
        out.push_str("</th>");
    }
    out.push_str("</tr></thead>\n<tbody>\n");
    for (index, row) in table.rows.iter().enumerate() {
        out.push_str("<tr>");
        for &(at, column) in &columns {
            match (row.get(at).unwrap_or(&Cell::Empty), table.details.get(index)) {
                (Cell::Text(name), Some(details)) if at == 0 && !details.is_empty() => {
                    out.push_str("<td class=\"left\"><details>");
                    push_element(out, "summary", name);
                    push_blocks(out, details);
                    out.push_str("</details></td>");
                }
                (&Cell::Ratio(ratio, effect), Some(_)) => push_tinted(out, ratio, effect),
                (cell, _) => push_cell(out, cell, column.align),
            }
        }
        out.push_str("</tr>\n");
    }
    out.push_str("</tbody>\n</table></div>\n");
    if let Some(footer) = table.footer() {
        out.extend(["<p class=\"footer\">", &footer, "</p>\n"]);
    }
}

/// Writes a ratio's cell. It is coloured only if it has an effect, and more deeply for a larger change.
fn push_tinted(out: &mut String, ratio: f64, effect: Option<Effect>) {
    let _ = write!(out, "<td data-ratio=\"{}\"", ratio.min(f64::from(u32::MAX)));
    if let Some(effect) = effect {
        let depth = (8.0 + 30.0 * ratio.ln().abs()).min(28.0);
        let _ = write!(out, " class=\"tinted {}\" style=\"--depth:{depth:.0}%\"", effect.word());
    }
    out.push('>');
    push_ratio(out, ratio);
    out.push_str("</td>");
}

fn push_cell(out: &mut String, cell: &Cell, align: Align) {
    match *cell {
        Cell::Share([_, Some(share)] | [Some(share), None]) if share >= 0.005 => {
            out.push_str("<td class=\"share\" style=\"--length:");
            push_length(out, share);
            out.push_str("\">");
        }
        Cell::Empty => out.push_str("<td>"),
        _ if align == Align::Left => out.push_str("<td class=\"left\">"),
        _ => out.push_str("<td>"),
    }
    match cell {
        Cell::Text(text) => push_text(out, text),
        // The badge goes before the number, so that the digits of a column line up.
        Cell::Ratio(_, Some(effect)) => {
            push_effect(out, *effect);
            out.push(' ');
        }
        _ => {}
    }
    cell.push_number(out);
    out.push_str("</td>");
}
