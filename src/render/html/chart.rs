//! Charts as pairs of bars on one scale, from zero.

use super::{push_effect, push_length, push_text};
use crate::document::{Bar, Chart, Figure, Precision, Unit};
use crate::model::Effect;
use crate::model::{BASE, HEAD};

const SIDES: [&str; 2] = ["base", "head"];

pub fn push_chart(out: &mut String, chart: &Chart) {
    let longest = chart.bars.iter().flat_map(|bar| bar.values).flatten().fold(0.0, f64::max);
    let has_base = chart.bars.iter().any(|bar| bar.values[BASE].is_some());
    out.push_str("<figure>\n<figcaption><span>");
    push_text(out, &chart.title);
    out.push_str("</span>");
    if has_base {
        out.push_str(
            " <span class=\"legend\"><i class=\"base\"></i> Base <i class=\"head\"></i> Head</span>",
        );
    }
    out.push_str("</figcaption>\n<dl>\n");
    for Bar { label, values, effect } in &chart.bars {
        out.push_str("<dt>");
        push_text(out, label);
        out.push_str("</dt><dd>");
        if has_base {
            push_bar(out, BASE, values[BASE], longest, chart.unit);
            out.push_str("</div>");
        }
        push_bar(out, HEAD, values[HEAD], longest, chart.unit);
        if let Some(effect) = effect.filter(|&effect| effect != Effect::Neutral) {
            out.push(' ');
            push_effect(out, effect);
        }
        out.push_str("</div></dd>\n");
    }
    out.push_str("</dl>\n</figure>\n");
}

/// Writes a bar and its value in a `<div>`, which the caller must close.
fn push_bar(out: &mut String, side: usize, value: Option<f64>, longest: f64, unit: Unit) {
    out.extend(["<div title=\"", SIDES[side], "\">"]);
    let Some(value) = value else { return out.push_str("n/a") };
    if value > 0.0 {
        out.extend(["<i class=\"", SIDES[side], "\" style=\"width:"]);
        push_length(out, value / longest);
        out.push_str("\"></i>");
    }
    Figure::Whole(value.round() as i128, unit).push(out, Precision::Rounded);
}
