//! Everything that differs between operating systems.

#[cfg(not(unix))]
pub use other::*;
#[cfg(unix)]
pub use unix::*;

/// Ways to end a process, gentlest first.
#[derive(Clone, Copy, Debug)]
pub enum Stop {
    Interrupt,
    Terminate,
    Kill,
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, File, Metadata, Permissions};
    use std::io;
    use std::os::fd::AsFd;
    use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    use std::path::Path;
    use std::process::{Child, Command};

    use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
    use nix::sys::signal::{SigHandler, Signal, kill, killpg, signal};
    use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
    use nix::unistd::{Pid, setsid};

    use super::Stop;

    /// The processes that a command starts.
    pub struct Descendants {
        group: Pid,
        /// Children that we had before the command started, such as the `tee` of a shell's `2> >(tee log)`.
        unrelated: Vec<Pid>,
    }

    impl Descendants {
        pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
            // As a subreaper, we adopt the command's orphans, even those that leave its process group.
            #[cfg(target_os = "linux")]
            let _ = nix::sys::prctl::set_child_subreaper(true);
            let unrelated = children();
            // The command gets a new session, with no terminal, so that a password prompt fails.
            // With only a new process group, the prompt would hang unseen.
            // SAFETY: `setsid` may be called between `fork` and `exec`.
            let child = unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) }.spawn()?;
            let group = Pid::from_raw(child.id().cast_signed());
            Ok((child, Self { group, unrelated }))
        }

        fn adopted(&self) -> impl Iterator<Item = Pid> {
            children().into_iter().filter(|pid| *pid != self.group && !self.unrelated.contains(pid))
        }

        /// Call this only after the command itself has been waited for, or it may take the
        /// command's exit status.
        pub fn are_gone(&self) -> bool {
            let reap = |pid| waitpid(pid, Some(WaitPidFlag::WNOHANG));
            let members = Pid::from_raw(-self.group.as_raw());
            while reap(members).is_ok_and(|status| status != WaitStatus::StillAlive) {}
            // A process that is reaped now may have left orphans, so only a later call can report
            // that all are gone.
            let adopted: Vec<_> = self.adopted().map(reap).collect();
            adopted.is_empty() && killpg(self.group, None).is_err()
        }

        pub fn stop(&self, _command: &mut Child, how: Stop) {
            let signal = match how {
                Stop::Interrupt => Signal::SIGINT,
                Stop::Terminate => Signal::SIGTERM,
                Stop::Kill => Signal::SIGKILL,
            };
            let _ = killpg(self.group, signal);
            for pid in self.adopted() {
                let _ = kill(pid, signal);
            }
        }
    }

    /// The child processes of our main thread. Only Linux lists them; elsewhere the result is empty.
    fn children() -> Vec<Pid> {
        let path = format!("/proc/self/task/{}/children", std::process::id());
        let list = fs::read_to_string(path).unwrap_or_default();
        list.split_whitespace().filter_map(|pid| pid.parse().ok()).map(Pid::from_raw).collect()
    }

    /// Runs `install`, which sets signal handlers, and then ignores SIGHUP again if it was ignored
    /// before, as under `nohup`.
    pub fn respecting_nohup<T>(install: impl FnOnce() -> T) -> T {
        // SAFETY: this sets no handler function, and the earlier one is only compared.
        let ignore_hangup = || unsafe { signal(Signal::SIGHUP, SigHandler::SigIgn) };
        let was_ignored = matches!(ignore_hangup(), Ok(SigHandler::SigIgn));
        let installed = install();
        if was_ignored {
            let _ = ignore_hangup();
        }
        installed
    }

    /// Whether data was piped or redirected to this process.
    pub fn has_waiting_input() -> bool {
        let stdin = io::stdin();
        let file = stdin.as_fd().try_clone_to_owned().and_then(|fd| File::from(fd).metadata());
        let mut polled = [PollFd::new(stdin.as_fd(), PollFlags::POLLIN)];
        match file {
            Ok(file) if file.file_type().is_fifo() => {
                poll(&mut polled, PollTimeout::ZERO).is_ok()
                    && polled[0].revents() != Some(PollFlags::POLLHUP)
                    && polled[0].any() == Some(true)
            }
            Ok(file) => file.is_file() && file.len() > 0,
            Err(_) => false,
        }
    }

    pub fn have_same_owner(a: &Metadata, b: &Metadata) -> bool {
        a.uid() == b.uid()
    }

    pub fn let_everyone_read(file: &File) -> io::Result<()> {
        file.set_permissions(Permissions::from_mode(0o644))
    }

    /// Whether an open file is still the one that has this name.
    pub fn is_at(file: &File, path: &Path) -> io::Result<bool> {
        let open = file.metadata()?;
        Ok(fs::metadata(path).is_ok_and(|at| (at.dev(), at.ino()) == (open.dev(), open.ino())))
    }

    pub fn remove_lock_file(path: &Path) {
        let _ = fs::remove_file(path);
    }
}

#[cfg(not(unix))]
mod other {
    use std::fs::{File, Metadata};
    use std::io;
    use std::path::Path;
    use std::process::{Child, Command};

    use super::Stop;

    /// Descendants are not tracked on this platform. Ctrl-C reaches them through the console.
    pub struct Descendants;

    impl Descendants {
        pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
            Ok((command.spawn()?, Self))
        }

        pub fn are_gone(&self) -> bool {
            true
        }

        pub fn stop(&self, command: &mut Child, how: Stop) {
            if !matches!(how, Stop::Interrupt) {
                let _ = command.kill();
            }
        }
    }

    pub fn respecting_nohup<T>(install: impl FnOnce() -> T) -> T {
        install()
    }

    pub fn has_waiting_input() -> bool {
        false
    }

    pub fn have_same_owner(_: &Metadata, _: &Metadata) -> bool {
        true
    }

    pub fn let_everyone_read(_: &File) -> io::Result<()> {
        Ok(())
    }

    pub fn is_at(_: &File, _: &Path) -> io::Result<bool> {
        Ok(true)
    }

    /// The file stays, because [`is_at`] cannot tell a waiting process here that its file was removed.
    pub fn remove_lock_file(_: &Path) {}
}
