//! Retells findings for release notes, in the words of `data/operations.tsv` and `data/stories.tsv`.

use crate::formats::pystats::align::Aligned;
use crate::formats::pystats::data;
use crate::formats::pystats::judge::gauges::SLOW_PATH;
use crate::formats::pystats::keys::catalogue::{EXECUTIONS, MISSES, key_of};
use crate::judge::{Change, Finding};
use crate::model::{BASE, Effect, HEAD, Shape, Text};
use crate::report::Story;

/// A specialization that accounts for this share of a change gets all the credit.
const MOST_OF_A_CHANGE: f64 = 0.8;

pub fn retell(aligned: &Aligned, finding: &Finding) -> Option<Story> {
    match &finding.balance {
        Some(balance) => of_family(aligned, finding, balance),
        None => of_counter(finding, true).or_else(|| of_counter(finding, false)),
    }
}

fn operation(name: &str) -> Option<&'static str> {
    let mut rows = data::OPERATIONS.rows();
    rows.find(|[instruction, _]| *instruction == name).map(|[_, words]| words)
}

/// With `needs_each`, only a figure that moved in each of the benchmarks is told.
fn of_counter(finding: &Finding, needs_each: bool) -> Option<Story> {
    let rows = data::STORIES.rows();
    rows.filter(|[title, ..]| *title == finding.title).find_map(
        |[_, subject, noun, cost, better, worse]| {
            let is_meant = |change: &&Change| {
                change.effect == finding.effect
                    && (change.is_in_each || !needs_each)
                    && change.subject.to_string().starts_with(subject)
            };
            let change = finding.changes.iter().find(is_meant)?;
            let headline = if finding.effect == Effect::Better { better } else { worse };
            Some(Story {
                headline: headline.to_owned(),
                size: format!("{noun} {}", amount(change.values)),
                credited: Some(change.subject.clone()),
                cost: size(change) * cost.parse::<f64>().ok()?,
            })
        },
    )
}

fn of_family(aligned: &Aligned, finding: &Finding, balance: &Change) -> Option<Story> {
    let family = operation(&finding.title)?;
    let is_better = finding.effect == Effect::Better;
    // Finds the specialization whose counter of this pattern moved most in the given direction, if
    // it moved at least a third as far as the slow path. A specialization that the base lacks is
    // preferred.
    let member = |pattern: &str, has_risen: bool| {
        let changes = finding.changes.iter().filter(|change| {
            (change.values[HEAD] > change.values[BASE]) == has_risen
                && size(change) >= size(balance) / 3.0
        });
        let members = changes.filter_map(|change| {
            let key = change.key.as_ref().filter(|key| {
                key.shape() == Shape::of(pattern) && !aligned.is_family(key.index())
            })?;
            Some((change, key.index(), operation(key.index())?))
        });
        let rank = |&(change, name, _): &(&Change, &str, &str)| {
            (!aligned.families[BASE].has_member(name), size(change) as u64)
        };
        members.max_by_key(rank)
    };
    // A specialization that only gave way to another did not move the slow path.
    let of_members = finding.changes.iter().filter(|change| {
        change.key.as_ref().is_some_and(|key| {
            key.has_shape(Shape::of(EXECUTIONS)) && !aligned.is_family(key.index())
        })
    });
    let rise: f64 = of_members.map(|change| change.values[HEAD] - change.values[BASE]).sum();
    let have_moved = (if is_better { rise } else { -rise }) >= size(balance) / 3.0;
    let by_executions = member(EXECUTIONS, is_better).filter(|_| have_moved);
    let by_misses = member(MISSES, !is_better);
    // Between versions, other programs may well use what these no longer do.
    let is_gone = |name| match aligned.changes.crosses_versions {
        true => !aligned.families[HEAD].has_member(name),
        false => !aligned.pair.run(HEAD).keys().contains(&key_of(EXECUTIONS, name)),
    };
    let is_new = by_executions
        .is_some_and(|(_, name, _)| is_better && !aligned.families[BASE].has_member(name));
    let headline = match (by_executions, by_misses) {
        (Some((_, _, words)), _) if is_new => {
            format!("{words} is now specialized")
        }
        (_, Some((_, _, words))) if is_better => {
            format!("{words} stays on its fast path more often")
        }
        (_, Some((_, _, words))) => format!("{words} leaves its fast path more often"),
        (Some((_, name, words)), _) if is_gone(name) && !is_better => {
            format!("{words} is no longer specialized")
        }
        (member, None) => {
            let words = member.map_or(family, |(.., words)| words);
            format!("{words} is specialized in {} cases", if is_better { "more" } else { "fewer" })
        }
    };
    let credited = by_misses.filter(|_| !is_new).or(by_executions).map(|(change, ..)| change);
    let is_one_of_several =
        credited.is_some_and(|change| size(change) < MOST_OF_A_CHANGE * size(balance));
    let lead = if is_one_of_several { "with this and other changes, " } else { "" };
    Some(Story {
        credited: credited.map(|change| change.subject.clone()),
        headline: Text::from(headline).capitalized().to_string(),
        size: format!("{lead}uses of the slow path for {family} {}", amount(balance.values)),
        cost: size(balance) * SLOW_PATH.cost,
    })
}

fn size(change: &Change) -> f64 {
    (change.values[HEAD] - change.values[BASE]).abs()
}

fn amount([base, head]: [f64; 2]) -> String {
    let percent = (head / base - 1.0).abs() * 100.0;
    match head / base {
        _ if base == 0.0 => "rise from none".to_owned(),
        10.0.. => format!("rise {:.0}-fold", head / base),
        2.0.. => format!("rise {:.1}-fold", head / base),
        1.0.. => format!("rise by {:.0}%", percent.max(1.0)),
        ..0.005 => "all but vanish".to_owned(),
        _ => format!("fall by {:.0}%", percent.max(1.0)),
    }
}
