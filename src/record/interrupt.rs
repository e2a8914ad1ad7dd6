//! Turns Ctrl-C, SIGTERM and SIGHUP into an error, so that a recording can clean up.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::platform;

/// How long a waiting loop sleeps before it looks again.
pub const PAUSE: Duration = Duration::from_millis(10);

static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static HAS_COME: AtomicBool = AtomicBool::new(false);

/// While this lives, a signal makes [`check`] fail. Afterwards it ends the process.
pub struct Deferral(());

impl Deferral {
    /// A process can do this once.
    pub fn start() -> Result<Self> {
        IS_DEFERRED.store(true, SeqCst);
        let handler = || {
            HAS_COME.store(true, SeqCst);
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
    ensure!(!HAS_COME.load(SeqCst), "interrupted; no report or snapshot was written");
    Ok(())
}
