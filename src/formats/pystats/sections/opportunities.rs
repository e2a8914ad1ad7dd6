//! Where one run takes the slow path, with every benchmark counting alike.

use rayon::prelude::*;

use crate::compare::{Row, RowSum};
use crate::document::{Block, Cell, Column, Figure, Precision, Table};
use crate::formats::pystats::align::Joined;
use crate::formats::pystats::align::tier2::Tier2;
use crate::formats::pystats::judge::examiner::WARM_UP_AN_ATTEMPT;
use crate::formats::pystats::judge::instructions::generic_uops;
use crate::formats::pystats::keys::catalogue::*;
use crate::formats::pystats::naming::kinds;
use crate::model::{Arrange, Count, HEAD, Text, grouped, text};
use crate::report::Opportunity;

const MOST_OPPORTUNITIES: usize = 20;
const MOST_OF_TIER_2: usize = 3;
const MOST_FAMILIES: usize = 5;
const MOST_NAMED: usize = 3;
/// A benchmark is named if its share is at least this fraction of the highest share.
const NAMED_SHARE: f64 = 0.05;
/// An opportunity below this share in every benchmark is only warm-up.
const LEAST_SHARE: f64 = 0.0005;

/// One value for each benchmark of the slice.
type Values = Vec<f64>;

/// A name, and the executions of its generic instruction, which in 3.11 has an `_ADAPTIVE` form too.
type Family<'a> = (&'a str, Vec<&'a Row>);

struct Survey<'a> {
    joined: Joined<'a>,
    /// Tier-1 instructions and uops.
    work: Values,
}

impl<'a> Survey<'a> {
    fn new(joined: Joined<'a>) -> Self {
        let comparison = joined.comparison;
        let work = values(joined, comparison.shaped(EXECUTIONS).chain(comparison.get(UOPS)));
        Self { joined, work }
    }

    /// The families that have specializations.
    fn families(&self) -> Vec<Family<'a>> {
        let Joined { aligned, comparison } = self.joined;
        let generic =
            comparison.shaped(EXECUTIONS).filter(|row| aligned.is_generic(row.key.index()));
        grouped(generic.filter_map(|row| Some((aligned.family_of(row.key.index())?, row))))
    }

    fn misses(&self, family: &str) -> Values {
        values(self.joined, self.joined.comparison.get(&key_of(MISSES, family)))
    }

    fn unspecialized(&self, (name, rows): &Family<'a>) -> Values {
        let rows = generic_uops(self.joined, name).into_iter().chain(rows.iter().copied());
        let mut executions = values(self.joined, rows);
        // The executions of 3.11 include the misses.
        if self.joined.aligned.is_3_11(HEAD) {
            for (executions, misses) in executions.iter_mut().zip(self.misses(name)) {
                *executions = (*executions - misses).max(0.0);
            }
        }
        executions
    }

    fn mean(&self, events: &[f64]) -> f64 {
        let shares = self.shares(events);
        shares.iter().map(|(_, share)| share).sum::<f64>() / shares.len().max(1) as f64
    }

    /// Each benchmark's events as a share of its work, the highest first.
    fn shares(&self, events: &[f64]) -> Vec<(&'a str, f64)> {
        let all = self.joined.comparison.slice().iter().zip(events.iter().zip(&self.work));
        let counted = all.filter(|(_, (_, work))| **work > 0.0);
        let mut shares: Vec<_> =
            counted.map(|(member, (events, work))| (member.name, events / work)).collect();
        shares.arrange_by(|a, b| b.1.total_cmp(&a.1));
        shares
    }

    /// The benchmarks with the highest shares, if there are several to choose from.
    fn leaders(&self, events: &[f64]) -> Vec<(&'a str, f64)> {
        let mut shares = self.shares(events);
        let least = shares.first().map_or(0.0, |first| first.1 * NAMED_SHARE);
        shares.retain(|&(_, share)| share > least && self.joined.comparison.pair.is_by_benchmark());
        shares
    }

    fn most_in(&self, events: &[f64]) -> Text {
        let leaders = self.leaders(events).into_iter().take(MOST_NAMED);
        Text::list(leaders.map(|(name, share)| text!(Text::code(name), " (", percent(share), ")")))
    }

    /// `what` is the start of a sentence that the share completes. `more` holds whole sentences to add.
    fn opportunity(
        &self,
        title: String,
        rows: &[&Row],
        events: &[f64],
        what: Text,
        more: Text,
    ) -> Option<Opportunity> {
        self.shares(events).first().filter(|first| first.1 >= LEAST_SHARE)?;
        let share = self.mean(events);
        let most_in =
            Some(self.most_in(events)).filter(|names| !names.is_empty() && self.work.len() > 1);
        let most_in = most_in.map(|names| text!(", most in ", names)).unwrap_or_default();
        Some(Opportunity {
            title,
            keys: rows.iter().map(|row| row.key.clone()).collect(),
            benchmarks: self.leaders(events).into_iter().map(|(name, _)| name.to_owned()).collect(),
            share,
            message: text!(what, percent(share), " of instructions", most_in, ".", more),
        })
    }

    /// Failure kinds count attempts, not executions, so each benchmark's unspecialized executions
    /// are divided among the kinds in proportion to their failures.
    fn of_kinds(&self, family: &Family<'a>) -> Vec<Opportunity> {
        let (name, comparison) = (family.0, self.joined.comparison);
        let kinds: Vec<&Row> =
            comparison.shaped(FAILURE_KINDS).filter(|row| row.key.index() == name).collect();
        let (executions, failures) =
            (self.unspecialized(family), values(self.joined, kinds.iter().copied()));
        let of_kind = |&row: &&Row| {
            let (kind, kind_failures) = (row.key.indexes()[1], values(self.joined, [row]));
            let part = |at: usize| executions[at] * kind_failures[at] / failures[at].max(1.0);
            let events: Values = (0..kind_failures.len()).map(part).collect();
            let what = text!(
                Text::code(name),
                " stays unspecialized because of ",
                Text::code(kind),
                " in an estimated "
            );
            let more = kinds::describe(&comparison.run(HEAD).about, name, kind);
            let more =
                more.into_iter().fold(Text::default(), |all, sentence| text!(all, " ", sentence));
            let rows = [&[row], family.1.as_slice()].concat();
            self.opportunity(format!("{name}: {kind}"), &rows, &events, what, more)
        };
        let successes = values(self.joined, comparison.get(&key_of(SUCCESSES, name)));
        let unexplained: Values = (0..executions.len())
            .map(|at| {
                if failures[at] > 0.0 {
                    0.0
                } else {
                    (executions[at] - WARM_UP_AN_ATTEMPT * successes[at]).max(0.0)
                }
            })
            .collect();
        let what = text!(Text::code(name), " runs unspecialized with no failure recorded in ");
        let unexplained = self.opportunity(
            format!("{name}: unspecialized"),
            &family.1,
            &unexplained,
            what,
            Text::default(),
        );
        kinds.iter().filter_map(of_kind).chain(unexplained).collect()
    }

    fn of_rows(
        &self,
        pattern: &str,
        title: &str,
        words: &'static str,
        events: impl Fn(&'a Row) -> Option<Values>,
    ) -> Vec<Opportunity> {
        let of_row = |row: &'a Row| {
            let name = row.key.index();
            self.opportunity(
                format!("{name}: {title}"),
                &[row],
                &events(row)?,
                text!(Text::code(name), words),
                Text::default(),
            )
        };
        let mut all: Vec<Opportunity> =
            self.joined.comparison.shaped(pattern).filter_map(of_row).collect();
        sort(&mut all);
        all
    }

    fn of_misses(&self) -> Vec<Opportunity> {
        let is_member = |row: &Row| self.joined.aligned.families[HEAD].has_member(row.key.index());
        self.of_rows(MISSES, "misses", " misses its guard in ", |row| {
            is_member(row).then(|| values(self.joined, [row]))
        })
    }

    fn of_exits(&self) -> Vec<Opportunity> {
        self.of_rows(UOP_MISSES, "trace exits", " leaves its trace in ", |row| {
            Some(values(self.joined, [row]))
        })
    }

    /// An unsupported instruction keeps at least its own executions out of tier 2, so those are the estimate.
    fn of_unsupported(&self) -> Vec<Opportunity> {
        self.of_rows(
            UNSUPPORTED,
            "unsupported in tier 2",
            " is unsupported in tier 2 and ends traces. Where it does, it is ",
            |row| {
                let executions = values(
                    self.joined,
                    self.joined.comparison.get(&key_of(EXECUTIONS, row.key.index())),
                );
                let ends = values(self.joined, [row]);
                Some(
                    executions
                        .iter()
                        .zip(ends)
                        .map(|(&all, ends)| if ends > 0.0 { all } else { 0.0 })
                        .collect(),
                )
            },
        )
    }
}

fn values<'a>(joined: Joined, rows: impl IntoIterator<Item = &'a Row>) -> Values {
    let sum = RowSum::of(rows.into_iter().filter(|row| row.comparable().is_some()));
    sum.by_benchmark(joined.comparison, HEAD)
}

fn sort(all: &mut [Opportunity]) {
    all.arrange_by(|a, b| b.share.total_cmp(&a.share).then_with(|| a.title.cmp(&b.title)));
}

fn percent(share: f64) -> String {
    let decimals = match share {
        0.0995.. => 0,
        0.00995.. => 1,
        0.00005.. => 2,
        _ => return "under 0.01%".to_owned(),
    };
    format!("{:.decimals$}%", share * 100.0)
}

pub fn ranked(joined: Joined) -> Vec<Opportunity> {
    let survey = Survey::new(joined);
    let mut all: Vec<Opportunity> =
        survey.families().par_iter().flat_map_iter(|family| survey.of_kinds(family)).collect();
    all.extend(survey.of_misses());
    all.extend(
        [survey.of_exits(), survey.of_unsupported()]
            .into_iter()
            .flat_map(|opportunities| opportunities.into_iter().take(MOST_OF_TIER_2)),
    );
    sort(&mut all);
    all.truncate(MOST_OPPORTUNITIES);
    all
}

/// The slow path by family, and what tier 2 did.
pub fn overview<'a>(joined: Joined<'a>) -> Vec<Block> {
    let survey = Survey::new(joined);
    let of_family = |family: &Family<'a>| {
        let (name, misses) = (family.0.to_owned(), survey.misses(family.0));
        let unspecialized = survey.unspecialized(family);
        let both: Values = misses.iter().zip(&unspecialized).map(|(a, b)| a + b).collect();
        let [generic, missed] = [unspecialized, misses]
            .map(|events| Cell::Value(Figure::Fraction(survey.mean(&events)), Precision::Rounded));
        let most_in = (survey.work.len() > 1).then(|| Cell::Text(survey.most_in(&both)));
        let cells =
            [Cell::Text(Text::code(&name)), generic, missed].into_iter().chain(most_in).collect();
        (survey.mean(&both), name, cells)
    };
    let mut families: Vec<(f64, String, Vec<Cell>)> =
        survey.families().iter().map(of_family).collect();
    families.arrange_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    let rows: Vec<_> = families
        .into_iter()
        .filter(|&(share, ..)| share > 0.0)
        .take(MOST_FAMILIES)
        .map(|(.., cells)| cells)
        .collect();
    let mut columns = vec![
        Column::left("Slow path, by family"),
        Column::right("Unspecialized"),
        Column::right("Misses"),
    ];
    columns.extend((survey.work.len() > 1).then(|| Column::left("Most in")));
    let table =
        (!rows.is_empty()).then(|| Block::Table(Table { columns, rows, ..Table::default() }));
    table
        .into_iter()
        .chain((joined.aligned.tier2[HEAD] != Tier2::Off).then(|| tier2(&survey)))
        .collect()
}

fn tier2(survey: &Survey) -> Block {
    let comparison = survey.joined.comparison;
    let uops = values(survey.joined, comparison.get(UOPS));
    let mut text = text!(
        Text::strong("Tier 2"),
        " covers ",
        percent(survey.mean(&uops)),
        if survey.work.len() > 1 { " of the average benchmark's work" } else { " of the work" },
        ", counting each uop and each tier-1 instruction as one"
    );
    let least = survey
        .shares(&uops)
        .into_iter()
        .rev()
        .take(MOST_NAMED)
        .filter(|_| survey.work.len() > MOST_NAMED);
    let least =
        Text::list(least.map(|(name, share)| text!(Text::code(name), " (", percent(share), ")")));
    text.push(if least.is_empty() { text!(".") } else { text!("; least in ", least, ".") });

    let mut unsupported: Vec<(&str, Count)> = comparison
        .shaped(UNSUPPORTED)
        .filter_map(|row| Some((row.key.index(), row.reliable()[HEAD]?)))
        .collect();
    unsupported.arrange_by_key(|&(name, count)| (std::cmp::Reverse(count), name));
    let unsupported = unsupported
        .into_iter()
        .take(MOST_NAMED)
        .map(|(name, count)| text!(Text::code(name), " (", Figure::count(count).rounded(), ")"));
    let exits =
        survey.of_exits().into_iter().take(MOST_NAMED).map(|exit| Text::code(exit.keys[0].index()));
    for (lead, names) in [
        (" Unsupported opcodes that end most traces: ", Text::list(unsupported)),
        (" Traces exit most at ", Text::list(exits)),
    ] {
        if !names.is_empty() {
            text.push(text!(lead, names, "."));
        }
    }
    Block::Paragraph(text)
}
