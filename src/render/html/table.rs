//! Tables, with a bar behind each share.

use super::{push_effect, push_length, push_text, push_words};
use crate::document::{Align, Cell, Precision, Table};
use crate::model::Span;

/// A table that `follows_chart` leaves its bars to the chart.
pub fn push_table(out: &mut String, table: &Table, follows_chart: bool) {
    let holds = |column: usize, is_kind: fn(&Cell) -> bool| {
        table.rows.iter().any(|row| row.get(column).is_some_and(is_kind))
    };
    let columns: Vec<_> = (table.columns.iter().enumerate())
        .filter(|&(at, _)| !(follows_chart && holds(at, |cell| matches!(cell, Cell::Bar(_)))))
        .collect();
    let is_wide = columns.len() > 2
        && table.rows.iter().flatten().any(|cell| match cell {
            Cell::Value(_, precision) => *precision == Precision::Exact,
            Cell::Text(text) => text.0.iter().any(|span| matches!(span, Span::Code(_))),
            _ => false,
        });

    out.push_str(if is_wide { "<div class=\"table wide\">" } else { "<div class=\"table\">" });
    out.push_str("<table>\n<thead><tr>");
    for (_, column) in &columns {
        out.push_str(if column.align == Align::Left { "<th class=\"left\">" } else { "<th>" });
        push_words(out, &column.title);
        out.push_str("</th>");
    }
    out.push_str("</tr></thead>\n<tbody>\n");
    for row in &table.rows {
        out.push_str("<tr>");
        for &(at, column) in &columns {
            push_cell(out, row.get(at).unwrap_or(&Cell::Empty), column.align);
        }
        out.push_str("</tr>\n");
    }
    out.push_str("</tbody>\n</table></div>\n");
    if let Some(footer) = table.footer() {
        out.extend(["<p class=\"footer\">", &footer, "</p>\n"]);
    }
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
        // Before the number, so that the digits of a column line up.
        Cell::Ratio(_, Some(effect)) => {
            push_effect(out, *effect);
            out.push(' ');
        }
        _ => {}
    }
    cell.push_number(out);
    out.push_str("</td>");
}
