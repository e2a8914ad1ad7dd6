//! Numbers as people read them.

use std::cmp::Ordering;
use std::fmt::NumBuffer;

/// What a counter counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    #[default]
    Count,
    Nanoseconds,
    Picoseconds,
    Bytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// Every digit of a count. Times are still rounded.
    Exact,
    /// Three significant digits.
    Rounded,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    Whole(i128, Unit),
    /// Shown as a percentage; its differences are in points.
    Fraction(f64),
    Decimal(f64),
}

impl Figure {
    pub fn count(count: impl TryInto<i128>) -> Self {
        Self::Whole(count.try_into().unwrap_or(i128::MAX), Unit::Count)
    }

    pub fn seconds(seconds: f64) -> Self {
        Self::Whole((seconds * 1e12).round() as i128, Unit::Picoseconds)
    }

    pub fn as_f64(self) -> f64 {
        match self {
            Self::Whole(value, _) => value as f64,
            Self::Fraction(value) | Self::Decimal(value) => value,
        }
    }

    #[must_use]
    pub fn minus(self, base: Self) -> Self {
        match (self, base) {
            (Self::Whole(head, unit), Self::Whole(base, _)) => Self::Whole(head - base, unit),
            (Self::Fraction(head), base) => Self::Fraction(head - base.as_f64()),
            (head, base) => Self::Decimal(head.as_f64() - base.as_f64()),
        }
    }

    pub fn exact(self) -> String {
        let mut out = String::new();
        self.push(&mut out, Precision::Exact);
        out
    }

    pub fn rounded(self) -> String {
        let mut out = String::new();
        self.push(&mut out, Precision::Rounded);
        out
    }

    /// Rounded, with `million` for `M` and so on.
    pub fn in_words(self) -> String {
        let scales = [("k", " thousand"), ("M", " million"), ("G", " billion"), ("T", " trillion")];
        let short = self.rounded();
        let long = scales
            .iter()
            .find_map(|(sign, word)| Some(short.strip_suffix(sign)?.to_owned() + word));
        long.unwrap_or(short)
    }

    pub fn push(self, out: &mut String, precision: Precision) {
        if self.sign().is_lt() {
            out.push('−');
        }
        self.push_magnitude(out, precision);
    }

    pub fn push_signed(self, out: &mut String, precision: Precision) {
        let rounds_to_zero =
            matches!(self, Self::Fraction(value) | Self::Decimal(value) if value.abs() < 0.00005);
        if self.sign().is_eq() || rounds_to_zero {
            return out.push('0');
        }
        out.push(if self.sign().is_lt() { '−' } else { '+' });
        if let Self::Fraction(value) = self {
            push_fixed(out, value.abs() * 100.0, 2);
            out.push_str(" pt");
        } else {
            self.push_magnitude(out, precision);
        }
    }

    fn sign(self) -> Ordering {
        match self {
            Self::Whole(value, _) => value.cmp(&0),
            Self::Fraction(value) | Self::Decimal(value) => {
                value.partial_cmp(&0.0).unwrap_or(Ordering::Equal)
            }
        }
    }

    fn push_magnitude(self, out: &mut String, precision: Precision) {
        let size = match self {
            Self::Whole(value, _) => value.unsigned_abs() as f64,
            Self::Fraction(value) | Self::Decimal(value) => value.abs(),
        };
        match (self, precision) {
            (Self::Whole(_, Unit::Nanoseconds), _) => {
                push_scaled(out, size, 1000.0, &[" ns", " µs", " ms", " s"]);
            }
            (Self::Whole(_, Unit::Picoseconds), _) => {
                push_scaled(out, size, 1000.0, &[" ps", " ns", " µs", " ms", " s"]);
            }
            (Self::Whole(value, _), Precision::Exact) => {
                push_grouped(out, value.unsigned_abs().format_into(&mut NumBuffer::new()))
            }
            (Self::Whole(_, Unit::Count), _) => {
                push_scaled(out, size, 1000.0, &["", "k", "M", "G", "T"])
            }
            (Self::Whole(_, Unit::Bytes), _) => {
                push_scaled(out, size, 1024.0, &[" B", " KiB", " MiB", " GiB", " TiB"]);
            }
            (Self::Fraction(_), _) => {
                push_fixed(out, size * 100.0, 2);
                out.push('%');
            }
            (Self::Decimal(_), _) => {
                push_fixed(out, size, (1.0 - size.log10().floor()).clamp(2.0, 6.0) as u32)
            }
        }
    }
}

/// `1 dump`, `1,980 dumps`.
pub fn counted(count: impl TryInto<i128>, noun: &str) -> String {
    let count = Figure::count(count);
    let [stem, ending] = match noun.strip_suffix('y') {
        _ if count == Figure::count(1) => [noun, ""],
        Some(stem) if !stem.ends_with('e') => [stem, "ies"],
        _ => [noun, "s"],
    };
    [&count.exact(), " ", stem, ending].concat()
}

/// Head over base, with enough digits to show a small change.
pub fn push_ratio(out: &mut String, ratio: f64) {
    if ratio.is_infinite() {
        return out.push_str("new");
    }
    if ratio == 0.0 {
        return out.push_str("gone");
    }
    if ratio < 0.01 {
        return out.push_str("under 0.01×");
    }
    let decimals = match ratio {
        100.0.. => 0,
        10.0.. => 1,
        0.995..0.9995 | 1.0005..1.005 => 3,
        0.1.. => 2,
        _ => 3,
    };
    push_fixed(out, ratio, decimals);
    out.push('×');
}

pub fn ratio_text(ratio: f64) -> String {
    let mut out = String::new();
    push_ratio(&mut out, ratio);
    out
}

/// A ratio of times, head over base: `1.20× slower` or `1.08× faster`.
pub fn pace_text(ratio: f64) -> String {
    if ratio >= 1.0 { ratio_text(ratio) + " slower" } else { ratio_text(1.0 / ratio) + " faster" }
}

/// `+21%`, `−5.5%`, `4.62×`, `new` or `gone`.
pub fn change_text([base, head]: [f64; 2]) -> String {
    let ratio = head / base;
    let (sign, percent) = (if ratio < 1.0 { '−' } else { '+' }, (ratio - 1.0).abs() * 100.0);
    match percent {
        _ if base == head => "±0%".to_owned(),
        ..0.05 => "±0%".to_owned(),
        _ if head == 0.0 || ratio >= 1.995 => ratio_text(ratio),
        99.95.. => "−99.9%".to_owned(),
        _ => format!("{sign}{}", percent_text(percent)),
    }
}

/// The size of a change. Near 0 and near 100, a whole percent would say too little.
pub fn percent_text(percent: f64) -> String {
    match percent {
        ..9.95 | 99.0.. => format!("{percent:.1}%"),
        _ => format!("{percent:.0}%"),
    }
}

/// A fraction as a percentage with one decimal.
pub fn push_share(out: &mut String, share: f64) {
    push_fixed(out, share * 100.0, 1);
    out.push('%');
}

fn push_scaled(out: &mut String, mut size: f64, step: f64, suffixes: &[&str]) {
    let mut scale = 0;
    while size >= 999.5 && scale + 1 < suffixes.len() {
        size /= step;
        scale += 1;
    }
    let decimals = match size {
        _ if scale == 0 => 0,
        99.95.. => 0,
        9.995.. => 1,
        _ => 2,
    };
    push_fixed(out, size, decimals);
    out.push_str(suffixes[scale]);
}

fn push_fixed(out: &mut String, size: f64, decimals: u32) {
    let mut buffer = NumBuffer::new();
    let digits = ((size * f64::from(10u32.pow(decimals))).round() as u128).format_into(&mut buffer);
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(decimals as usize));
    push_grouped(out, if whole.is_empty() { "0" } else { whole });
    if decimals > 0 {
        out.push('.');
        out.extend(std::iter::repeat_n('0', decimals as usize - fraction.len()));
        out.push_str(fraction);
    }
}

fn push_grouped(out: &mut String, digits: &str) {
    let (first, mut rest) = digits.split_at((digits.len() + 2) % 3 + 1);
    out.push_str(first);
    while let Some((group, after)) = rest.split_at_checked(3) {
        out.push(',');
        out.push_str(group);
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_keeps_three_digits_across_a_change_of_scale() {
        let cases = [(999, "999"), (9_996, "10.0k"), (999_600, "1.00M"), (4_934_224, "4.93M")];
        for (count, text) in cases {
            assert_eq!(Figure::count(count).rounded(), text);
        }
        assert_eq!(Figure::Whole(1_500_000, Unit::Nanoseconds).exact(), "1.50 ms");
        assert_eq!(Figure::count(-1_234_567).exact(), "−1,234,567");
    }

    #[test]
    fn ratios_show_small_changes_and_small_remainders() {
        let cases = [
            (1.0, "1.00×"),
            (1.002, "1.002×"),
            (3.324, "3.32×"),
            (0.0123, "0.012×"),
            (0.00123, "under 0.01×"),
            (1234.5, "1,235×"),
        ];
        for (ratio, text) in cases {
            assert_eq!(ratio_text(ratio), text);
        }
    }
}
