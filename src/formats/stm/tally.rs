//! The sums of one log.

use super::catalogue::*;
use super::conflict::{self, Conflict};
use super::record::{Cause, Event, Gc, Version, Wait};
use crate::input::{Problem, limits};
use crate::model::{Count, Key, Map};

/// This limit leaves room for the keys that every log has.
const MOST_CONFLICTS: usize = (limits::DISTINCT_KEYS - 100) / conflict::FIELDS.len();

/// Times are in nanoseconds.
#[derive(Default)]
pub struct Tally {
    pub real: u64,
    pub committed: Count,
    pub aborted: Count,
    /// By [`Wait`].
    pub paused: [Count; Wait::KINDS],
    pub waiting_to_start: Count,
    /// By [`Gc`].
    pub gc: [Count; 2],
    pub commits: u64,
    pub aborts: u64,
    pub unexplained_aborts: u64,
    pub begun_earlier: u64,
    pub unfinished: u64,
    pub threads: u64,
    pub cut_records: u64,
    /// By event number.
    pub events: [u64; 16],
    /// By a conflict's cause and markers, packed so that looking one up allocates nothing.
    conflicts: Map<Box<[u8]>, (Conflict, Losses)>,
    packed: Vec<u8>,
}

#[derive(Default)]
pub struct Losses {
    count: Count,
    pub aborts: Count,
    pub aborted: Count,
    pub paused: Count,
}

#[derive(Clone, Copy)]
pub struct ConflictId(usize);

impl Tally {
    /// Counts one occurrence of a conflict.
    pub fn count(&mut self, cause: Cause, markers: [&[u8]; 2]) -> Result<ConflictId, Problem> {
        self.packed.clear();
        self.packed.extend([cause as u8, markers[0].len() as u8]);
        markers.iter().for_each(|marker| self.packed.extend_from_slice(marker));
        let at = match self.conflicts.get_index_of(self.packed.as_slice()) {
            Some(at) => at,
            None if self.conflicts.len() == MOST_CONFLICTS => {
                return Err(Problem::new(format!(
                    "has over {MOST_CONFLICTS} distinct conflicts, which is the limit; record a shorter run"
                )));
            }
            None => {
                let conflict = Conflict::new(cause, markers);
                Problem::check_key_length(conflict.key(conflict::ABORTED).as_str())?;
                let packed = self.packed.as_slice().into();
                self.conflicts.insert_full(packed, (conflict, Losses::default())).0
            }
        };
        self.losses(ConflictId(at)).count += 1;
        Ok(ConflictId(at))
    }

    pub fn losses(&mut self, id: ConflictId) -> &mut Losses {
        &mut self.conflicts[id.0].1
    }

    pub fn records(&self) -> u64 {
        self.events.iter().sum()
    }

    pub fn counters(&self, version: Version) -> Vec<(Key, Count)> {
        let (running, paused) = (self.committed + self.aborted, self.paused.iter().sum::<Count>());
        let sums = [
            (REAL, self.real.into()),
            (IN_TRANSACTIONS, running + paused),
            (RUNNING, running),
            (COMMITTED, self.committed),
            (ABORTED, self.aborted),
            (PAUSED, paused),
            (MINOR_GC, self.gc[Gc::Minor as usize]),
            (MAJOR_GC, self.gc[Gc::Major as usize]),
            (WAITING_TO_START, self.waiting_to_start),
            (COMMITS, self.commits.into()),
            (ABORTS, self.aborts.into()),
            (UNEXPLAINED_ABORTS, self.unexplained_aborts.into()),
            (BEGUN_EARLIER, self.begun_earlier.into()),
            (UNFINISHED, self.unfinished.into()),
            (THREADS, self.threads.into()),
            (RECORDS, self.records().into()),
            (CUT_RECORDS, self.cut_records.into()),
        ];
        let mut counters = sums.map(|(key, count)| (Key::new(key), count)).to_vec();
        for (&(event, name), count) in version.events().iter().zip(self.events) {
            counters.push((Key::indexed(EVENT, name, ""), count.into()));
            if let Event::Wait(wait) = event
                && wait != Wait::FreeSegment
            {
                counters.push((Key::indexed(PAUSE, name, ""), self.paused[wait as usize]));
            }
        }
        for (conflict, losses) in self.conflicts.values() {
            let fields = [
                (conflict::LOST, losses.aborted + losses.paused),
                (conflict::ABORTED, losses.aborted),
                (conflict::PAUSED, losses.paused),
                (conflict::COUNT, losses.count),
                (conflict::ABORTS, losses.aborts),
            ];
            counters.extend(fields.map(|(field, count)| (conflict.key(field), count)));
        }
        counters
    }
}
