//! Small line charts. A mark shows its text under the pointer or the keyboard's focus.

use std::fmt::Write;

use super::{push_effect, push_element, push_length, push_text, push_words};
use crate::document::{Plot, change_text};

/// The least vertical range of a chart, so that tiny changes do not look like large swings.
const LEAST_RANGE: f64 = 0.04;

pub fn push_plots(out: &mut String, plots: &[Plot]) {
    out.push_str("<div class=\"plots\">\n");
    plots.iter().for_each(|plot| push_plot(out, plot));
    out.push_str("</div>\n");
}

fn push_plot(out: &mut String, plot: &Plot) {
    let values = || plot.curves.iter().flat_map(|curve| &curve.points).map(|[_, value]| *value);
    let (lowest, highest) = (values().fold(1.0, f64::min), values().fold(1.0, f64::max));
    let range = (highest - lowest).max(LEAST_RANGE);
    // A value's distance from the top of the chart, in percent, with a margin above and below.
    let depth = |value: f64| 50.0 + ((highest + lowest) / 2.0 - value) / range * 80.0;

    out.push_str("<figure class=\"plot\">\n");
    push_element(out, "figcaption", &plot.title);
    out.push_str("<div class=\"area\">");
    let is_apart = |value: &f64| (depth(*value) - depth(1.0)).abs() > 14.0;
    for value in [lowest, highest].into_iter().filter(is_apart).chain([1.0]) {
        let label = change_text([1.0, value]);
        let _ =
            write!(out, "<span class=\"tick\" style=\"top:{:.1}%\">{label}</span>", depth(value));
    }
    out.push_str("<svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\" aria-hidden=\"true\">");
    for (at, curve) in plot.curves.iter().enumerate() {
        let _ = write!(out, "<polyline class=\"curve{at}\" points=\"");
        for &[position, value] in &curve.points {
            let _ = write!(out, "{:.2},{:.1} ", position * 100.0, depth(value));
        }
        out.push_str("\"/>");
    }
    out.push_str("</svg>\n");
    for mark in &plot.marks {
        out.extend(["<span class=\"mark ", mark.effect.word(), "\" tabindex=\"0\" style=\"--at:"]);
        push_length(out, mark.position);
        out.push_str("\"><i></i><span class=\"tip\">");
        push_effect(out, mark.effect);
        out.push(' ');
        push_text(out, &mark.text);
        out.push_str("</span></span>\n");
    }
    out.push_str("</div>\n<div class=\"ends\">");
    plot.ends.iter().for_each(|end| push_element(out, "span", end));
    out.push_str("</div>\n<div class=\"legend\">");
    for (at, curve) in plot.curves.iter().enumerate() {
        let _ = write!(
            out,
            "<span><svg viewBox=\"0 0 20 6\"><polyline class=\"curve{at}\" points=\"0,3 20,3\"/></svg> "
        );
        push_words(out, curve.label);
        out.push_str("</span> ");
    }
    out.push_str("</div>\n</figure>\n");
}
