//! The dashboard's variables, such as memory used and CPU usage.

use super::keys;
use super::records::Sample;
use super::xml::damaged;
use crate::document::{Figure, Unit};
use crate::input::Problem;
use crate::model::{Count, Key, Map, NameTable};

/// GIMP has 29 variables.
const MOST_VARIABLES: usize = 1000;

/// The statistics kept for each variable. With several logs, each counter is a sum over the logs.
pub const STATISTICS: [&str; 4] = ["min", "mean", "max", "last"];
/// The number of logs that a variable's statistics are summed over.
pub const LOGS: &str = "gimp.var[*].logs";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Bytes, or bytes a second.
    Size,
    Integer,
    Duration,
    /// A boolean's mean is the share of samples in which it is true.
    Fraction,
    /// Written `a/b`.
    Quotient,
    /// Written `a:b`, and read as `a / (a + b)`, which is defined even with hits and no misses.
    Odds,
}

impl Kind {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "size" | "rate-of-change" => Self::Size,
            "integer" => Self::Integer,
            "duration" => Self::Duration,
            "boolean" | "percentage" => Self::Fraction,
            "size-ratio" => Self::Quotient,
            "int-ratio" => Self::Odds,
            _ => return None,
        })
    }

    /// The suffix of a statistic's key, and the count that stands for a value of 1.
    fn scale(self, statistic: &str) -> (&'static str, f64) {
        match (self, statistic) {
            (Self::Duration, _) => ("_ns", 1e9),
            (Self::Size, _) | (Self::Integer, "min" | "max" | "last") => ("", 1.0),
            _ => ("_millionths", 1e6),
        }
    }

    /// `name` must already have been through [`keys::index`].
    pub fn key(self, name: &str, statistic: &str) -> Key {
        Key::new(&format!("gimp.var[{name}].{statistic}{}", self.scale(statistic).0))
    }

    pub fn figure(self, statistic: &str, count: Count) -> Figure {
        let value = count as f64 / self.scale(statistic).1;
        match self {
            Self::Size => Figure::Whole(count as i128, Unit::Bytes),
            Self::Duration => Figure::Whole(count as i128, Unit::Nanoseconds),
            Self::Integer if statistic == "mean" => Figure::Decimal(value),
            Self::Integer => Figure::count(count),
            Self::Fraction | Self::Quotient | Self::Odds => Figure::Fraction(value),
        }
    }

    fn parse(self, text: &str) -> Option<f64> {
        let pair = |separator| {
            let (first, second) = text.split_once(separator)?;
            first.parse::<f64>().ok().zip(second.parse::<f64>().ok())
        };
        match self {
            Self::Quotient => pair('/').map(|(a, b)| a / b),
            // GEGL's counts of hits and misses can wrap below zero.
            Self::Odds => {
                pair(':').map(|(a, b)| if a.min(b) < 0.0 { f64::NAN } else { a / (a + b) })
            }
            _ => text.parse().ok(),
        }
    }
}

/// A variable's values over the samples in which it is available.
#[derive(Clone, Copy)]
struct Series {
    min: f64,
    max: f64,
    last: f64,
    sum: f64,
    samples: u64,
}

#[derive(Default)]
struct Variable {
    /// `None` for a type that a later GIMP added.
    kind: Option<Kind>,
    value: Option<f64>,
    series: Option<Series>,
}

#[derive(Default)]
pub struct Variables {
    by_name: Map<String, Variable>,
    pub types: NameTable,
}

impl Variables {
    pub fn define(&mut self, name: &str, kind_name: &str) -> Result<(), Problem> {
        if self.by_name.len() == MOST_VARIABLES {
            return Err(Problem::new(format!(
                "has over {MOST_VARIABLES} variables, which is the limit; is it the right file?"
            )));
        }
        let kind = Kind::named(kind_name);
        self.by_name.insert(name.to_owned(), Variable { kind, ..Variable::default() });
        self.types.extend(kind.map(|_| (keys::index(name), kind_name.to_owned())));
        Ok(())
    }

    pub fn add(&mut self, sample: &Sample) -> Result<(), Problem> {
        for value in &sample.values {
            let (name, text) = (sample.text(&value.name), sample.text(&value.text));
            let Some(Variable { kind: Some(kind), value: current, .. }) =
                self.by_name.get_mut(name)
            else {
                continue;
            };
            let number = kind.parse(text);
            if number.is_none() && !text.is_empty() {
                let [name, text] = [name, text].map(Problem::quote);
                return Err(damaged(value.line, format!("{text} is no value for {name}")));
            }
            // This leaves out `0/0`, and any other value that a count cannot hold.
            *current =
                number.filter(|&number| (0.0..9e18).contains(&(number * kind.scale("mean").1)));
        }
        for variable in self.by_name.values_mut() {
            let Some(value) = variable.value else { continue };
            let first = Series { min: value, max: value, last: value, sum: 0.0, samples: 0 };
            let Series { min, max, sum, samples, .. } = variable.series.unwrap_or(first);
            variable.series = Some(Series {
                min: min.min(value),
                max: max.max(value),
                last: value,
                sum: sum + value,
                samples: samples + 1,
            });
        }
        Ok(())
    }

    pub fn counters(&self) -> Vec<(Key, Count)> {
        let mut counters = Vec::new();
        for (name, variable) in &self.by_name {
            let Some((kind, series)) = variable.kind.zip(variable.series) else { continue };
            let name = keys::index(name);
            let values = [series.min, series.sum / series.samples as f64, series.max, series.last];
            counters.extend(STATISTICS.into_iter().zip(values).map(|(statistic, value)| {
                (kind.key(&name, statistic), (value * kind.scale(statistic).1).round() as Count)
            }));
            counters.push((keys::fill(LOGS, [&name, ""]), 1));
        }
        counters
    }
}
