//! The bytes of a log: a header, then packed records to the end of the file.

use std::io::{ErrorKind, Read};

use crate::input::Problem;

pub const MAGIC: &[u8] = b"STMGC-";
const HEADER_BYTES: usize = 16;
const BLOCK_BYTES: usize = 128 << 10;
const SECOND: u64 = 1_000_000_000;

/// The generation of stmgc that wrote a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    C7,
    C8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Start,
    Commit,
    Abort,
    Detach,
    Conflict(Cause),
    AbortingOther,
    Wait(Wait),
    WaitDone,
    GcStart(Gc),
    GcDone(Gc),
}

/// An event that lost time can be charged to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    WriteWrite,
    WriteRead,
    Inevitable,
    BecomeInevitable,
    Reattach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    FreeSegment,
    Syncing,
    SyncPause,
    Contention,
    OtherInevitable,
}

impl Wait {
    pub const KINDS: usize = Self::OtherInevitable as usize + 1;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gc {
    Minor,
    Major,
}

impl Version {
    pub fn name(self) -> &'static str {
        match self {
            Self::C7 => "C7",
            Self::C8 => "C8",
        }
    }

    /// The events by number, with stmgc's names.
    pub fn events(self) -> &'static [(Event, &'static str)] {
        match self {
            Self::C7 => &[
                (Event::Start, "TRANSACTION_START"),
                (Event::Commit, "TRANSACTION_COMMIT"),
                (Event::Abort, "TRANSACTION_ABORT"),
                (Event::Conflict(Cause::WriteWrite), "CONTENTION_WRITE_WRITE"),
                (Event::Conflict(Cause::WriteRead), "CONTENTION_WRITE_READ"),
                (Event::Conflict(Cause::Inevitable), "CONTENTION_INEVITABLE"),
                (Event::AbortingOther, "ABORTING_OTHER_CONTENTION"),
                (Event::Wait(Wait::FreeSegment), "WAIT_FREE_SEGMENT"),
                (Event::Wait(Wait::SyncPause), "WAIT_SYNC_PAUSE"),
                (Event::Wait(Wait::Contention), "WAIT_CONTENTION"),
                (Event::WaitDone, "WAIT_DONE"),
                (Event::GcStart(Gc::Minor), "GC_MINOR_START"),
                (Event::GcDone(Gc::Minor), "GC_MINOR_DONE"),
                (Event::GcStart(Gc::Major), "GC_MAJOR_START"),
                (Event::GcDone(Gc::Major), "GC_MAJOR_DONE"),
            ],
            Self::C8 => &[
                (Event::Start, "TRANSACTION_START"),
                (Event::Commit, "TRANSACTION_COMMIT"),
                (Event::Abort, "TRANSACTION_ABORT"),
                (Event::Detach, "TRANSACTION_DETACH"),
                (Event::Conflict(Cause::Reattach), "TRANSACTION_REATTACH"),
                (Event::Conflict(Cause::BecomeInevitable), "BECOME_INEVITABLE"),
                (Event::Conflict(Cause::WriteRead), "CONTENTION_WRITE_READ"),
                (Event::Wait(Wait::FreeSegment), "WAIT_FREE_SEGMENT"),
                (Event::Wait(Wait::Syncing), "WAIT_SYNCING"),
                (Event::Wait(Wait::SyncPause), "WAIT_SYNC_PAUSE"),
                (Event::Wait(Wait::OtherInevitable), "WAIT_OTHER_INEVITABLE"),
                (Event::WaitDone, "WAIT_DONE"),
                (Event::GcStart(Gc::Minor), "GC_MINOR_START"),
                (Event::GcDone(Gc::Minor), "GC_MINOR_DONE"),
                (Event::GcStart(Gc::Major), "GC_MAJOR_START"),
                (Event::GcDone(Gc::Major), "GC_MAJOR_DONE"),
            ],
        }
    }

    /// Reads the header.
    pub fn read(content: &mut dyn Read) -> Result<Self, Problem> {
        let mut header = Vec::new();
        content.take(HEADER_BYTES as u64).read_to_end(&mut header)?;
        let message = match header.as_slice() {
            b"STMGC-C7-PROF01\n" => return Ok(Self::C7),
            b"STMGC-C8-PROF01\n" => return Ok(Self::C8),
            [.., b'\r'] => {
                "the line ends were converted; copy the log again as a binary file".into()
            }
            _ if header.len() < HEADER_BYTES => "the header is cut off; copy the log again".into(),
            _ => format!(
                "the header is `{}`; record a log with `STMGC-C7-PROF01` or `STMGC-C8-PROF01`",
                header.trim_ascii_end().escape_ascii()
            ),
        };
        Err(Problem::new(format!("at byte 0, {message}")))
    }

    /// Refuses a log at the record that starts at `offset`.
    #[cold]
    pub fn misfit(self, offset: u64, what: &str) -> Problem {
        let other = match self {
            Self::C7 => "has another record layout than the final C7 one",
            Self::C8 => "numbers its events unlike stmgc's main line since November 2015",
        };
        Problem::new(format!(
            "at byte {offset}, {what}, so the log is damaged or {other}; record it again"
        ))
    }

    fn fixed_bytes(self) -> usize {
        match self {
            Self::C7 => 19,
            Self::C8 => 14,
        }
    }

    /// How far time may step back. C7 reads the clock before it locks the file.
    fn disorder(self) -> u64 {
        match self {
            Self::C7 => 10 * SECOND,
            Self::C8 => 0,
        }
    }
}

pub struct Record<'a> {
    /// Where the record starts in the file.
    pub offset: u64,
    /// Nanoseconds on a monotonic clock.
    pub time: u64,
    pub thread: u32,
    /// The other side of a C7 conflict.
    pub other_thread: u32,
    /// A position in [`Version::events`].
    pub number: usize,
    pub event: Event,
    pub markers: [&'a [u8]; 2],
}

/// How a log ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Whole,
    Cut,
}

/// Calls `visit` with each whole record that follows the header.
pub fn for_each_record(
    version: Version,
    content: &mut dyn Read,
    mut visit: impl FnMut(&Record) -> Result<(), Problem>,
) -> Result<Ending, Problem> {
    let mut decoder = Decoder { version, offset: HEADER_BYTES as u64, latest: 0 };
    let mut buffer = vec![0; BLOCK_BYTES];
    let mut kept = 0;
    loop {
        let filled = match content.read(&mut buffer[kept..]) {
            Ok(0) => return Ok(if kept == 0 { Ending::Whole } else { Ending::Cut }),
            Ok(read) => kept + read,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => return Err(error.into()),
        };
        let mut rest = &buffer[..filled];
        while let Some(record) = decoder.next(&mut rest)? {
            visit(&record)?;
        }
        kept = rest.len();
        buffer.copy_within(filled - kept..filled, 0);
    }
}

struct Decoder {
    version: Version,
    offset: u64,
    latest: u64,
}

impl Decoder {
    /// Takes one record off `bytes`, if they hold all of it.
    // Without inlining, each record would pass through memory, which costs more than decoding it.
    #[inline(always)]
    fn next<'a>(&mut self, bytes: &mut &'a [u8]) -> Result<Option<Record<'a>>, Problem> {
        let Self { version, offset, latest } = *self;
        let Some((fixed, rest)) = bytes.split_at_checked(version.fixed_bytes()) else {
            return Ok(None);
        };
        let word = |at: usize| u32::from_le_bytes(fixed.as_chunks().0[at]);
        let (other_thread, number, lengths) = match version {
            Version::C7 => (word(3), fixed[16], [fixed[17], fixed[18]]),
            Version::C8 => (0, fixed[12], [fixed[13], 0]),
        };
        let (number, [first, second]) = (usize::from(number), lengths.map(usize::from));
        let misfit = |what: &str| Err(version.misfit(offset, what));

        let Some(&(event, name)) = version.events().get(number) else {
            if fixed.starts_with(MAGIC) {
                return Err(Problem::new(format!(
                    "at byte {offset}, a second log begins; put the logs in one folder instead of joining them"
                )));
            }
            return misfit(&format!("event {number} is unknown"));
        };
        let has_markers = matches!(event, Event::Conflict(cause) if cause != Cause::Reattach);
        if first + second > 0 && !has_markers {
            return misfit(&format!("event {number} has a marker, which {name} never has"));
        }
        if u64::from(word(1)) >= SECOND {
            return misfit("the time is not valid");
        }
        let time = u64::from(word(0)) * SECOND + u64::from(word(1));
        // A crash of the machine can leave zeros in place of the last records.
        if time + version.disorder() < latest || (time == 0 && word(2) == 0) {
            return misfit("time runs backwards");
        }

        let Some((markers, rest)) = rest.split_at_checked(first + second) else { return Ok(None) };
        self.offset += (fixed.len() + markers.len()) as u64;
        self.latest = latest.max(time);
        *bytes = rest;
        let markers = markers.split_at(first).into();
        Ok(Some(Record { offset, time, thread: word(2), other_thread, number, event, markers }))
    }
}
