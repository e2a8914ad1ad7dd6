//! What a report says, apart from how it is drawn.

mod figure;

use std::borrow::Cow;

pub use figure::{
    Figure, Precision, Unit, change_text, counted, pace_text, percent_text, push_ratio, push_share,
    ratio_text,
};

use crate::model::{Effect, Text};

/// One piece of a report.
#[derive(Clone, Debug)]
pub enum Block {
    /// Level 1 is the report's title.
    Heading(u8, Text),
    Paragraph(Text),
    List(Vec<Item>),
    Table(Table),
    /// The figures behind the list item before it.
    Evidence(Table),
    /// Closed until the reader opens it. The summary says what is inside.
    Fold {
        summary: Text,
        blocks: Vec<Block>,
    },
    /// Repeats figures that stand in text nearby, so a renderer that cannot draw leaves it out.
    Chart(Chart),
    /// Line charts over a series of runs. Like a `Chart`, they may be left out.
    Plots(Vec<Plot>),
    /// A command to be copied.
    Command(String),
}

#[derive(Clone, Debug)]
pub struct Item {
    pub mark: Mark,
    pub text: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Plain,
    Warning,
    Effect(Effect),
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub columns: Vec<Column>,
    /// The most important first, unless the order has a meaning of its own.
    pub rows: Vec<Vec<Cell>>,
    /// Rows left out because both sides are equal.
    pub unchanged: usize,
    /// Rows left out for space.
    pub cut: usize,
    /// The share of the table's total that is in the `cut` rows, if that is known.
    pub cut_share: Option<f64>,
    /// The blocks that each row opens to in HTML. A table that has them is also sortable there.
    pub details: Vec<Vec<Block>>,
}

impl Table {
    /// Cuts the table to its first rows.
    pub fn truncate(&mut self, most: usize) {
        if self.rows.len() > most {
            self.cut += self.rows.len() - most;
            self.cut_share = None;
            self.rows.truncate(most);
        }
    }

    /// Says what was left out.
    pub fn footer(&self) -> Option<String> {
        let mut parts = Vec::new();
        if self.cut > 0 {
            let mut more = format!("And {} more", Figure::count(self.cut).exact());
            if let Some(share) = self.cut_share {
                more.push_str(", ");
                push_share(&mut more, share);
                more.push_str(" of the total");
            }
            parts.push(more);
        }
        if self.unchanged > 0 {
            parts.push(format!("{} unchanged", Figure::count(self.unchanged).exact()));
        }
        (!parts.is_empty()).then(|| parts.join("; ") + ".")
    }
}

#[derive(Clone, Debug)]
pub struct Column {
    pub title: Cow<'static, str>,
    pub align: Align,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

impl Column {
    pub fn left(title: impl Into<Cow<'static, str>>) -> Self {
        Self { title: title.into(), align: Align::Left }
    }

    pub fn right(title: impl Into<Cow<'static, str>>) -> Self {
        Self { title: title.into(), align: Align::Right }
    }
}

#[derive(Clone, Debug)]
pub enum Cell {
    Empty,
    /// Not measured, which is different from zero.
    Missing,
    Text(Text),
    Value(Figure, Precision),
    /// Shown with its sign.
    Delta(Figure, Precision),
    /// Head over base: infinite for a new counter. The effect is set if the change was judged better or worse.
    Ratio(f64, Option<Effect>),
    /// A fraction of a total, in the base and in the head. One run has the same value twice.
    Share([Option<f64>; 2]),
    /// A bar, as a fraction of the longest.
    Bar(f64),
}

impl Cell {
    /// Writes a cell that holds a number. Such text needs no escaping in any format.
    pub fn push_number(&self, out: &mut String) {
        match *self {
            Self::Empty | Self::Text(_) | Self::Share([None, None]) => {}
            Self::Missing => out.push_str("n/a"),
            Self::Value(figure, precision) => figure.push(out, precision),
            Self::Delta(figure, precision) => figure.push_signed(out, precision),
            Self::Ratio(ratio, _) => push_ratio(out, ratio),
            Self::Share([Some(share), None] | [None, Some(share)]) => push_share(out, share),
            Self::Share([Some(base), Some(head)]) => {
                let start = out.len();
                push_share(out, base);
                let middle = out.len();
                push_share(out, head);
                if out[start..middle] == out[middle..] {
                    out.truncate(middle);
                } else {
                    out.insert_str(middle, " → ");
                }
            }
            Self::Bar(length) => {
                const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
                let eighths = (length.clamp(0.0, 1.0) * 80.0).ceil() as usize;
                out.extend(std::iter::repeat_n('█', eighths / 8));
                out.push_str(EIGHTHS[eighths % 8]);
            }
        }
    }
}

/// Base against head, as pairs of bars. One run has no base.
#[derive(Clone, Debug)]
pub struct Chart {
    pub title: Text,
    pub unit: Unit,
    pub bars: Vec<Bar>,
}

#[derive(Clone, Debug)]
pub struct Bar {
    pub label: Text,
    pub values: [Option<f64>; 2],
    pub effect: Option<Effect>,
}

/// Some figures over a series of runs.
#[derive(Clone, Debug)]
pub struct Plot {
    pub title: Text,
    /// What the first run and the last are called.
    pub ends: [Text; 2],
    pub curves: Vec<Curve>,
    pub marks: Vec<PlotMark>,
}

#[derive(Clone, Debug)]
pub struct Curve {
    pub label: &'static str,
    /// Each point is a position in the series, from 0 to 1, and the value there divided by the first value.
    pub points: Vec<[f64; 2]>,
}

#[derive(Clone, Debug)]
pub struct PlotMark {
    /// The position in the series, from 0 to 1.
    pub position: f64,
    pub effect: Effect,
    pub text: Text,
}
