//! Counts, and how people write them.

/// An exact sum of 64-bit counters.
pub type Count = u128;

/// The most digits that a count may have. The limit leaves room to add up any number of files
/// without overflow.
const MAX_DIGITS: usize = 27;

/// Whether a counter was decremented below zero and wrapped around. No program really counts this high.
#[inline]
pub fn is_wrapped(count: Count) -> bool {
    count >= 1 << 63
}

/// Reads `1234`, `1,234`, `1 234` or `1_234`. `1,23` and `1.234` could be fractions, and are refused.
pub fn parse_count(text: &str) -> Option<Count> {
    if let Ok(count) = text.parse::<u64>() {
        return Some(count.into());
    }
    if text.len() > 4 * MAX_DIGITS {
        return None;
    }
    let groups: Vec<&str> = text.split([',', '_', ' ', '\u{a0}', '\u{202f}']).collect();
    let (first, rest) = groups.split_first()?;
    let in_thousands = first.len() <= 3 && rest.iter().all(|group| group.len() == 3);
    let unambiguous = in_thousands || text.bytes().all(|b| b == b'_' || b.is_ascii_digit());
    let digits = groups.concat();
    (unambiguous && digits.len() <= MAX_DIGITS && groups.iter().all(|group| !group.is_empty()))
        .then(|| digits.parse().ok())?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separators_are_accepted_only_where_they_cannot_be_decimal_marks() {
        for text in ["1234567", "1,234,567", "1_234_567", "12_34567", "1 234 567"] {
            assert_eq!(parse_count(text), Some(1_234_567), "{text}");
        }
        for text in ["", "-1", "1,23", "1.234", "1,,234", "1234,567", "12x", "_1"] {
            assert_eq!(parse_count(text), None, "{text}");
        }
    }

    #[test]
    fn sums_past_64_bits_are_exact() {
        assert_eq!(parse_count("36893488147419103220"), Some((1 << 65) - 12));
    }
}
