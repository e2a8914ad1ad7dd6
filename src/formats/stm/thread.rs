//! Follows one thread from record to record, and charges the time that it loses.

use super::record::{Cause, Event, Gc, Record, Version, Wait};
use super::tally::{ConflictId, Tally};
use crate::input::Problem;
use crate::model::Count;

/// C7 sleeps this long after each abort, and logs nothing about it.
const SLEEP_AFTER_ABORT: Count = 1000;

#[derive(Default)]
pub struct Thread {
    /// The time of the thread's last record.
    since: u64,
    activity: Activity,
    transaction: Option<Transaction>,
    /// Whether a start, commit or abort has been seen, so that we know if the thread is in a transaction.
    is_placed: bool,
    /// By [`Gc`].
    collecting_since: [Option<u64>; 2],
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Activity {
    #[default]
    Running,
    Waiting(Wait),
    /// Outside the interpreter, as in a system call.
    Detached,
}

#[derive(Default)]
struct Transaction {
    /// Whether the log lacks the transaction's start.
    is_partial: bool,
    running: Count,
    /// By [`Wait`].
    paused: [Count; Wait::KINDS],
    /// C7: a conflict that this transaction met, until a wait or the other thread's abort settles it.
    pending: Option<Pending>,
    /// The conflict that will abort the transaction.
    doomed_by: Option<ConflictId>,
    /// C8: where the transaction first asked to become inevitable.
    inevitable: Option<(Cause, Box<[u8]>)>,
    has_collected: bool,
    has_waited_for_inevitable: bool,
}

#[derive(Clone, Copy)]
pub struct Pending {
    pub conflict: ConflictId,
    pub other_thread: u32,
}

/// What a record means beyond its own thread.
pub enum Outcome {
    Nothing,
    /// C7: the thread won this conflict, and the other thread must abort.
    Won(Pending),
    /// C8: a commit that seems to use the event numbers of June 2015, in which a minor collection
    /// reads as a wait.
    CommitInOldNumbering,
}

impl Thread {
    #[inline(always)]
    pub fn follow(
        &mut self,
        version: Version,
        record: &Record,
        tally: &mut Tally,
    ) -> Result<Outcome, Problem> {
        let misfit = |what: &str| {
            Err(version.misfit(record.offset, &format!("thread {} {what}", record.thread)))
        };
        let elapsed = self.advance(record.time, tally);
        if self.transaction.is_none() && self.is_in_unlogged_transaction(record.event) {
            self.transaction = Some(Transaction { is_partial: true, ..Transaction::default() });
        }
        match record.event {
            Event::Start => {
                if self.transaction.as_ref().is_some_and(|open| !open.is_partial) {
                    return misfit("starts a transaction inside another");
                }
                self.transaction = Some(Transaction::default());
                (self.activity, self.is_placed) = (Activity::Running, true);
            }
            Event::Commit | Event::Abort => {
                let Some(transaction) = &mut self.transaction else {
                    return misfit("ends a transaction that it has not started");
                };
                let mut outcome = Outcome::Nothing;
                if record.event == Event::Abort {
                    transaction.abort(version, self.activity, elapsed, tally);
                } else {
                    if version == Version::C8 {
                        if let Some(flaw) = transaction.flaw_in_commit(self.activity) {
                            return misfit(flaw);
                        }
                        if transaction.looks_older() {
                            outcome = Outcome::CommitInOldNumbering;
                        }
                    }
                    tally.commits += 1;
                    tally.committed += transaction.running;
                }
                tally.begun_earlier += u64::from(transaction.is_partial);
                tally
                    .paused
                    .iter_mut()
                    .zip(transaction.paused)
                    .for_each(|(sum, paused)| *sum += paused);
                self.transaction = None;
                (self.activity, self.is_placed) = (Activity::Running, true);
                return Ok(outcome);
            }
            Event::Detach => self.activity = Activity::Detached,
            Event::Conflict(cause) => {
                self.activity = Activity::Running;
                if let Some(transaction) = &mut self.transaction {
                    transaction.meet(version, cause, record, tally)?;
                }
            }
            // This record does not name the other thread, so that is taken from the conflict before it.
            Event::AbortingOther => {
                let pending = self.transaction.as_mut().and_then(|open| open.pending.take());
                return Ok(pending.map_or(Outcome::Nothing, Outcome::Won));
            }
            Event::Wait(Wait::FreeSegment) => {
                if self.transaction.take().is_some_and(|open| !open.is_partial) {
                    return misfit("waits for a segment while it has one");
                }
                self.activity = Activity::Waiting(Wait::FreeSegment);
            }
            Event::Wait(wait) => self.activity = Activity::Waiting(wait),
            Event::WaitDone => {
                if let (Some(transaction), Activity::Waiting(wait)) =
                    (&mut self.transaction, self.activity)
                {
                    transaction.resume(wait, elapsed, tally)?;
                }
                self.activity = Activity::Running;
            }
            Event::GcStart(gc) => {
                self.collecting_since[gc as usize] = Some(record.time);
                if let (Some(transaction), Gc::Minor) = (&mut self.transaction, gc) {
                    transaction.has_collected = true;
                    // JIT code reattaches without a record.
                    if self.activity == Activity::Detached {
                        self.activity = Activity::Running;
                    }
                }
            }
            Event::GcDone(gc) => match self.collecting_since[gc as usize].take() {
                Some(start) => {
                    tally.gc[gc as usize] += Count::from(record.time.saturating_sub(start));
                }
                None if self.is_placed => return misfit("ends a collection that it has not begun"),
                None => {}
            },
        }
        Ok(Outcome::Nothing)
    }

    /// Another thread has won `conflict` against this one.
    pub fn lose_conflict(&mut self, conflict: ConflictId) {
        if let Some(transaction) = &mut self.transaction {
            (transaction.doomed_by, transaction.pending) = (Some(conflict), None);
        }
    }

    pub fn is_in_transaction(&self) -> bool {
        self.transaction.is_some()
    }

    /// Books the time since the last record, and returns it.
    fn advance(&mut self, now: u64, tally: &mut Tally) -> Count {
        let elapsed = Count::from(now.saturating_sub(self.since));
        self.since = now;
        match (&mut self.transaction, self.activity) {
            (Some(transaction), Activity::Running) => transaction.running += elapsed,
            (Some(transaction), Activity::Waiting(wait)) => {
                transaction.paused[wait as usize] += elapsed;
            }
            (None, Activity::Waiting(_)) => tally.waiting_to_start += elapsed,
            (None, Activity::Running) | (_, Activity::Detached) => {}
        }
        elapsed
    }

    /// Whether an event, outside any known transaction, shows that one is open.
    fn is_in_unlogged_transaction(&self, event: Event) -> bool {
        match event {
            Event::Start | Event::Wait(Wait::FreeSegment) | Event::WaitDone => false,
            Event::Conflict(_) | Event::Detach => true,
            _ => !self.is_placed,
        }
    }
}

impl Transaction {
    fn meet(
        &mut self,
        version: Version,
        cause: Cause,
        record: &Record,
        tally: &mut Tally,
    ) -> Result<(), Problem> {
        match (version, cause) {
            (Version::C7, _) => {
                let conflict = tally.count(cause, record.markers)?;
                self.pending = Some(Pending { conflict, other_thread: record.other_thread });
            }
            (Version::C8, Cause::WriteRead) if self.doomed_by.is_some() => {}
            (Version::C8, Cause::WriteRead) => {
                let conflict = tally.count(cause, record.markers)?;
                tally.losses(conflict).aborted += self.running;
                tally.losses(conflict).paused += self.paused.iter().sum::<Count>();
                self.doomed_by = Some(conflict);
            }
            // Becoming inevitable is a conflict only if it has to wait.
            (Version::C8, _) => {
                self.inevitable.get_or_insert_with(|| (cause, record.markers[0].into()));
            }
        }
        Ok(())
    }

    fn resume(&mut self, wait: Wait, waited: Count, tally: &mut Tally) -> Result<(), Problem> {
        if let Some(pending) = self.pending.take() {
            tally.losses(pending.conflict).paused += waited;
        }
        if wait == Wait::OtherInevitable {
            self.has_waited_for_inevitable = true;
            if let Some((cause, marker)) = &self.inevitable {
                let conflict = tally.count(*cause, [marker, &[]])?;
                tally.losses(conflict).paused += waited;
            }
        }
        Ok(())
    }

    /// `elapsed` is how long the thread had been in `activity` when it aborted.
    fn abort(&self, version: Version, activity: Activity, elapsed: Count, tally: &mut Tally) {
        tally.aborts += 1;
        tally.aborted += self.running;
        let Some(conflict) = self.pending.map(|pending| pending.conflict).or(self.doomed_by) else {
            tally.unexplained_aborts += 1;
            return;
        };
        let losses = tally.losses(conflict);
        losses.aborts += 1;
        if version == Version::C7 {
            losses.aborted += self.running;
            losses.paused += SLEEP_AFTER_ABORT;
            if activity == Activity::Waiting(Wait::Contention) {
                losses.paused += elapsed;
            }
        }
    }

    /// Why this commit is impossible in C8, if it is. Logs with earlier event numbers seem to have
    /// such commits.
    fn flaw_in_commit(&self, activity: Activity) -> Option<&'static str> {
        if self.doomed_by.is_some() {
            Some("commits after a conflict that aborts it")
        } else if matches!(activity, Activity::Waiting(_)) && !self.has_collected {
            Some("commits while it waits")
        } else {
            None
        }
    }

    fn looks_older(&self) -> bool {
        let is_inevitable = matches!(self.inevitable, Some((Cause::BecomeInevitable, _)));
        self.has_waited_for_inevitable && !self.has_collected && !is_inevitable
    }
}
