//! `--fail-on` rules.

use std::str::FromStr;

use super::{Analysis, Comparison, Glob, Meaning, Measure, Row, change_phrase};
use crate::document::{Effect, Figure};
use crate::model::{Key, Text, parse_count, text};

/// A condition that fails the comparison.
#[derive(Clone, Debug)]
pub struct Rule {
    text: String,
    /// `None` for `regression`.
    limit: Option<Limit>,
}

#[derive(Clone, Debug)]
struct Limit {
    keys: Glob,
    /// 1 if a change above the amount is a breach, and −1 if one below it is.
    sign: f64,
    includes_equal: bool,
    amount: f64,
    is_percent: bool,
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text.eq_ignore_ascii_case("regression") {
            return Ok(Self { text: text.to_owned(), limit: None });
        }
        let usage = || {
            "write `regression`, or a rule such as 'object.allocations > +5%' or 'call.* < -1000' (quote it for the shell)".to_owned()
        };
        let at = text.rfind(['<', '>']).ok_or_else(usage)?;
        let (keys, sign) =
            (text[..at].trim(), if text[at..].starts_with('>') { 1.0 } else { -1.0 });
        let after = text[at + 1..].strip_prefix('=');
        let amount = after.unwrap_or(&text[at + 1..]).trim().replace('−', "-");
        let percent = amount.strip_suffix('%');
        let signed = percent.unwrap_or(&amount).trim_end();
        let digits = signed.strip_prefix(['+', '-']).unwrap_or(signed).trim_start();
        let size = match percent {
            Some(_) => digits.parse::<f64>().ok().filter(|size| {
                size.is_finite() && digits.starts_with(|c: char| c == '.' || c.is_ascii_digit())
            }),
            None => parse_count(digits).map(|count| count as f64),
        };
        let size = size.filter(|_| !keys.is_empty()).ok_or_else(usage)?;
        // `> 1000` could be a level or a change, and `< 5%` a rise or a fall.
        if signed == digits && size != 0.0 && !(percent.is_some() && sign > 0.0) {
            return Err(format!(
                "a rule limits the change from the base, so give it a sign: `+{amount}` or `-{amount}`"
            ));
        }
        let amount = if signed.starts_with('-') { -size } else { size };
        let limit = Limit {
            keys: Glob::new(keys),
            sign,
            includes_equal: after.is_some(),
            amount,
            is_percent: percent.is_some(),
        };
        Ok(Self { text: text.to_owned(), limit: Some(limit) })
    }
}

impl Limit {
    fn is_breached(&self, [base, head]: [f64; 2]) -> bool {
        // Multiplying out keeps a change of exactly the limit exact, and a base of zero harmless.
        let (change, limit) = match self.is_percent {
            true if base == 0.0 && head == 0.0 => (0.0, self.amount),
            true => ((head - base) * 100.0, self.amount * base),
            false => (head - base, self.amount),
        };
        (change - limit) * self.sign > 0.0 || (self.includes_equal && change == limit)
    }
}

/// One way in which a rule fired.
#[derive(Clone, Debug)]
pub struct Breach {
    pub rule: String,
    /// `None` for a finding.
    pub key: Option<Key>,
    pub text: Text,
}

/// What the rules made of a comparison.
#[derive(Debug, Default)]
pub struct GateOutcome {
    pub rules: usize,
    pub breaches: Vec<Breach>,
    /// Why a rule can be neither passed nor failed.
    pub undecided: Vec<Text>,
}

/// Fails if a rule has no counter to judge. `spell` turns another spelling into a key.
pub fn check_rules(
    rules: &[Rule],
    comparison: &Comparison,
    analysis: &Analysis,
    meaning: impl Fn(&Key) -> Meaning,
    spell: impl Fn(&str) -> Option<Key>,
) -> Result<GateOutcome, String> {
    let mut outcome = GateOutcome { rules: rules.len(), ..GateOutcome::default() };
    for rule in rules {
        let fired_before = outcome.breaches.len();
        let is_open = match &rule.limit {
            None => {
                let worse =
                    analysis.findings.iter().filter(|finding| finding.effect == Effect::Worse);
                let breach = |title: &str| Breach {
                    rule: rule.text.clone(),
                    key: None,
                    text: text!(Text::code(title), " is worse"),
                };
                outcome.breaches.extend(worse.map(|finding| breach(&finding.title)));
                analysis.drift.is_some()
            }
            Some(limit) => {
                let rows = matching_rows(rule, &limit.keys, comparison, &spell)?;
                let judge = Judge { rule, limit, comparison, analysis };
                let open = rows
                    .into_iter()
                    .filter(|row| judge.row(row, &meaning(&row.key), &mut outcome.breaches));
                open.count() > 0
            }
        };
        if let Some(drift) =
            analysis.drift.as_ref().filter(|_| is_open && outcome.breaches.len() == fired_before)
        {
            outcome.undecided.push(text!(
                Text::code(&rule.text),
                " cannot be decided, because a differing workload could cause or hide a breach: ",
                drift.evidence.clone(),
                ". Rerun both sides on the same work, or pass ",
                Text::code("--assume-same-workload"),
                "."
            ));
        }
    }
    Ok(outcome)
}

/// Heaviest first.
fn matching_rows<'a>(
    rule: &Rule,
    keys: &Glob,
    comparison: &'a Comparison,
    spell: impl Fn(&str) -> Option<Key>,
) -> Result<Vec<&'a Row>, String> {
    let mut rows: Vec<&Row> =
        comparison.rows().filter(|row| keys.matches(row.key.as_str())).collect();
    if rows.is_empty() {
        rows.extend(spell(&keys.text).and_then(|key| comparison.get(key.as_str())));
    }
    rows.sort_unstable_by_key(|row| (std::cmp::Reverse(row.weight()), &row.key));
    let Some(first) = rows.first() else {
        return Err(format!(
            "the rule `{}` matches no counter{}",
            rule.text,
            keys.hint(comparison)
        ));
    };
    if rows.iter().all(|row| row.comparable().is_none()) {
        let why =
            first.note().map_or_else(|| "only one side measured it".to_owned(), Text::to_string);
        return Err(format!(
            "the rule `{}` cannot be decided: `{}` cannot be compared ({why})",
            rule.text, first.key
        ));
    }
    Ok(rows)
}

struct Judge<'a> {
    rule: &'a Rule,
    limit: &'a Limit,
    comparison: &'a Comparison,
    analysis: &'a Analysis,
}

impl Judge<'_> {
    /// Records a certain breach. Returns whether drift leaves the row's verdict open.
    fn row(&self, row: &Row, meaning: &Meaning, breaches: &mut Vec<Breach>) -> bool {
        let Self { rule, limit, comparison, analysis } = *self;
        let Some(counts) = row.comparable() else { return false };
        let values = counts.map(|count| count as f64);
        let above_noise_only = limit.is_percent && limit.keys.has_wildcard();
        let fires = |values| {
            limit.is_breached(values) && (!above_noise_only || meaning.floor.is_cleared(values))
        };
        let measure = || Measure::of([row]);
        if !fires(values) || (above_noise_only && !measure().clears_spread(comparison)) {
            // Drift that pushes towards a breach cannot have hidden one.
            return analysis.drift.as_ref().is_some_and(|drift| !drift.opposes(-limit.sign));
        }
        if analysis.drift.as_ref().is_some_and(|drift| {
            !drift.opposes(limit.sign)
                && !drift.shows_elsewhere(comparison, &measure(), limit.sign, fires)
        }) {
            return true;
        }
        let change = match counts {
            [base, head] if base == head => {
                format!("stayed at {}", Figure::Whole(head as i128, meaning.unit).exact())
            }
            _ => change_phrase(values, meaning.unit),
        };
        breaches.push(Breach {
            rule: rule.text.clone(),
            key: Some(row.key.clone()),
            text: text!(Text::code(row.key.as_str()), " ", change),
        });
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fires(rule: &str, values: [f64; 2]) -> bool {
        rule.parse::<Rule>().unwrap().limit.unwrap().is_breached(values)
    }

    #[test]
    fn a_change_of_exactly_the_limit_fires_only_with_an_equals_sign() {
        assert!(!fires("a > +10%", [1000.0, 1100.0]));
        assert!(fires("a >= +10%", [1000.0, 1100.0]));
        assert!(fires("a < -1,000", [5000.0, 3999.0]));
        assert!(!fires("a < -1,000", [5000.0, 4000.0]));
    }

    #[test]
    fn a_rise_from_zero_exceeds_any_percentage() {
        assert!(fires("a > +500%", [0.0, 1.0]));
        assert!(!fires("a >= +5%", [0.0, 0.0]));
    }

    #[test]
    fn ambiguous_and_malformed_rules_are_refused() {
        for rule in ["a > 1000", "a < 5%", "a", "> +5%", "a > +five%", "a > +-5%", "a > +inf%"] {
            assert!(rule.parse::<Rule>().is_err(), "{rule}");
        }
    }
}
