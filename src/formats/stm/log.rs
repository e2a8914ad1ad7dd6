//! Reduces one log to counters, in one pass.

use std::io::Read;

use super::record::{Ending, Version, for_each_record};
use super::tally::Tally;
use super::thread::{Outcome, Thread};
use crate::input::Problem;
use crate::model::{About, Map, Run};

const MOST_THREADS: usize = 500_000;

pub fn read(content: &mut dyn Read) -> Result<Run, Problem> {
    let version = Version::read(content)?;
    let mut tally = Tally::default();
    let mut threads: Map<u32, Thread> = Map::default();
    let (mut earliest, mut latest) = (u64::MAX, 0);
    let (mut older_commits, mut first_older_commit) = (0, None);

    let ending = for_each_record(version, content, |record| {
        (earliest, latest) = (earliest.min(record.time), latest.max(record.time));
        tally.events[record.number] += 1;
        match threads.entry(record.thread).or_default().follow(version, record, &mut tally)? {
            Outcome::Nothing => {}
            Outcome::Won(won) => {
                if let Some(loser) = threads.get_mut(&won.other_thread) {
                    loser.lose_conflict(won.conflict);
                }
            }
            Outcome::CommitInOldNumbering => {
                older_commits += 1;
                first_older_commit.get_or_insert(record.offset);
            }
        }
        if threads.len() > MOST_THREADS {
            return Err(Problem::new(format!(
                "has over {MOST_THREADS} threads, which is the limit; record a shorter run"
            )));
        }
        Ok(())
    })?;

    if tally.records() == 0 {
        return Err(Problem::foreign(
            "is an STM log with no whole record; let the program run longer, or exit normally",
        ));
    }
    if let Some(offset) = first_older_commit.filter(|_| older_commits * 2 > tally.commits) {
        let what = "a commit follows a wait where its minor collection belongs, as most others do";
        return Err(version.misfit(offset, what));
    }
    tally.real = latest - earliest;
    tally.threads = threads.len() as u64;
    tally.unfinished = threads.values().filter(|thread| thread.is_in_transaction()).count() as u64;
    tally.cut_records = (ending == Ending::Cut).into();
    let versions = vec![version.name().to_owned()];
    Ok(Run::of(About { versions, ..About::default() }, Some(1), tally.counters(version)))
}
