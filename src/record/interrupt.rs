//! Turns Ctrl-C, SIGTERM and SIGHUP into an error, so that a recording can clean up.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::platform;

/// How long a waiting loop sleeps before it looks again.
pub const PAUSE: Duration = Duration::from_millis(10);

static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static WAS_SIGNALLED: AtomicBool = AtomicBool::new(false);

/// While this value lives, a signal only makes [`check`] fail. After it is dropped, a signal ends
/// the process.
pub struct Deferral(());

impl Deferral {
    /// Can be called only once in a process, because the signal handler cannot be replaced.
    pub fn start() -> Result<Self> {
        IS_DEFERRED.store(true, SeqCst);
        let handler = || {
            WAS_SIGNALLED.store(true, SeqCst);
            if !IS_DEFERRED.load(SeqCst) {
                std::process::exit(2);
            }
        };
        platform::respecting_nohup(|| ctrlc::set_handler(handler))
            .context("cannot catch Ctrl-C")?;
        Ok(Self(()))
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        IS_DEFERRED.store(false, SeqCst);
    }
}

pub fn check() -> Result<()> {
    ensure!(!WAS_SIGNALLED.load(SeqCst), "interrupted; no report or snapshot was written");
    Ok(())
}
