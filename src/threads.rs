//! Doing two things at once.

use std::thread;

/// Runs both, side by side.
pub fn both<A, B: Send>(here: impl FnOnce() -> A, beside: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let beside = scope.spawn(beside);
        leave_this_core();
        (here(), beside.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Linux may queue a new thread behind its parent for milliseconds, which is all the time that a
/// comparison takes. So the parent steps aside, and is then free to run anywhere again.
#[cfg(target_os = "linux")]
fn leave_this_core() -> Option<()> {
    use nix::sched::{sched_getaffinity, sched_getcpu, sched_setaffinity};

    let this_thread = nix::unistd::Pid::from_raw(0);
    let allowed = sched_getaffinity(this_thread).ok()?;
    let mut others = allowed;
    others.unset(sched_getcpu().ok()?).ok()?;
    sched_setaffinity(this_thread, &others)
        .and_then(|()| sched_setaffinity(this_thread, &allowed))
        .ok()
}

#[cfg(not(target_os = "linux"))]
fn leave_this_core() {}
