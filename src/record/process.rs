//! Runs one command until it, and all that it started, has ended.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read, Write};
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::interrupt;
use super::platform::{Descendants, Stop};

const KEPT_OUTPUT_BYTES: usize = 256 << 10;
/// How long processes have to obey a signal.
const GRACE: Duration = Duration::from_secs(1);

/// What becomes of a command's stdout and stderr. They are a pipe either way, because a terminal
/// would change how Python buffers, and so its counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Hidden,
    OnStderr,
}

pub struct Finished {
    pub status: ExitStatus,
    /// The last part of the command's stdout and stderr.
    pub output: String,
    /// Whether processes that outlived the command had to be stopped.
    pub left_processes: bool,
    /// Whether the command was killed for taking too long.
    pub has_timed_out: bool,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub timeout: Option<Duration>,
    /// How long processes may outlive the command.
    pub patience: Duration,
}

pub fn run(mut command: Command, output: Output, limits: Limits) -> Result<Finished> {
    interrupt::check()?;
    let (reader, writer) = io::pipe()?;
    command.stdout(writer.try_clone()?).stderr(writer);
    let (child, descendants) = Descendants::spawn(&mut command)
        .with_context(|| format!("{}: cannot be run", command.get_program().display()))?;
    // The `Command` holds the pipe's write end, which would keep the reader from ever seeing the end.
    drop(command);
    let mut running = Running { child, descendants };
    let tail = Tail::follow(reader, output);

    let (started, mut has_timed_out) = (Instant::now(), false);
    let status = loop {
        interrupt::check()?;
        if limits.timeout.is_some_and(|timeout| started.elapsed() > timeout) {
            has_timed_out = true;
            running.descendants.stop(&mut running.child, Stop::Kill);
        }
        match running.child.try_wait()? {
            Some(status) => break status,
            None => thread::sleep(interrupt::PAUSE),
        }
    };
    let ended = Instant::now();
    while status.success() && !running.is_over() && ended.elapsed() < limits.patience {
        interrupt::check()?;
        thread::sleep(interrupt::PAUSE);
    }
    let left_processes = !running.is_over();
    drop(running);
    Ok(Finished { status, output: tail.finish(), left_processes, has_timed_out })
}

/// A command and its descendants. Dropping this stops any that still run, so that no dump arrives later.
struct Running {
    child: Child,
    descendants: Descendants,
}

impl Running {
    fn is_over(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None)) && self.descendants.are_gone()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // `Kill` is repeated because a killed process may leave orphans, which we then adopt.
        for how in [Stop::Interrupt, Stop::Terminate, Stop::Kill, Stop::Kill, Stop::Kill] {
            if self.is_over() {
                return;
            }
            self.descendants.stop(&mut self.child, how);
            let asked = Instant::now();
            while !self.is_over() && asked.elapsed() < GRACE {
                thread::sleep(interrupt::PAUSE);
            }
        }
    }
}

/// The last bytes that came through a pipe.
struct Tail {
    bytes: Arc<Mutex<VecDeque<u8>>>,
    closed: mpsc::Receiver<()>,
}

impl Tail {
    fn follow(mut pipe: PipeReader, output: Output) -> Self {
        let bytes = Arc::new(Mutex::new(VecDeque::new()));
        let (open, closed) = mpsc::channel();
        let kept = Arc::clone(&bytes);
        thread::spawn(move || {
            let _open = open;
            let mut block = [0; 1 << 16];
            while let Ok(size @ 1..) = pipe.read(&mut block) {
                if output == Output::OnStderr {
                    let _ = io::stderr().write_all(&block[..size]);
                }
                let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
                kept.extend(&block[..size]);
                let excess = kept.len().saturating_sub(KEPT_OUTPUT_BYTES);
                kept.drain(..excess);
            }
        });
        Self { bytes, closed }
    }

    fn finish(self) -> String {
        // A daemon that we cannot follow may hold the pipe for ever.
        let _ = self.closed.recv_timeout(GRACE * 5);
        let mut bytes = self.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(bytes.make_contiguous()).into_owned()
    }
}
