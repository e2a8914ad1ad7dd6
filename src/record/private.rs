//! Gives a command a dump folder of its own, at the path where CPython expects the shared one.

use std::process::{Command, Stdio};

pub use system::mount;

/// Whether this system allows the mount namespace that is needed. Many containers and some
/// distributions do not.
pub fn is_possible() -> bool {
    let try_it = || {
        let folder = tempfile::tempdir()?;
        let mut command = Command::new("/bin/sh");
        mount(command.args(["-c", ":"]).stdin(Stdio::null()), folder.path(), folder.path())?;
        command.status()
    };
    try_it().is_ok_and(|status| status.success())
}

#[cfg(target_os = "linux")]
mod system {
    use std::ffi::{CStr, CString};
    use std::io;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::process::CommandExt;
    use std::path::Path;
    use std::process::Command;

    use nix::fcntl::{OFlag, open};
    use nix::mount::MsFlags;
    use nix::sched::{CloneFlags, unshare};
    use nix::sys::stat::Mode;
    use nix::unistd::{getegid, geteuid, write};

    /// Makes the command, and all that it starts, see the folder `private` at the path `shared`.
    pub fn mount(command: &mut Command, private: &Path, shared: &Path) -> io::Result<()> {
        let private = CString::new(private.as_os_str().as_bytes())?;
        let shared = CString::new(shared.as_os_str().as_bytes())?;
        // These files map the user's ids to themselves in the new user namespace.
        let identity = [
            (c"/proc/self/setgroups", "deny".to_owned()),
            (c"/proc/self/uid_map", format!("{0} {0} 1", geteuid())),
            (c"/proc/self/gid_map", format!("{0} {0} 1", getegid())),
        ];
        let enter = move || {
            // Only root can make a mount namespace directly. Other users need a user namespace too.
            if unshare(CloneFlags::CLONE_NEWNS).is_err() {
                unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNS)?;
                for (file, line) in &identity {
                    write(open(*file, OFlag::O_WRONLY, Mode::empty())?, line.as_bytes())?;
                }
            }
            let none = None::<&CStr>;
            // Otherwise the new mount would spread to the rest of the system.
            nix::mount::mount(none, c"/", none, MsFlags::MS_REC | MsFlags::MS_SLAVE, none)?;
            Ok(nix::mount::mount(Some(&*private), &*shared, none, MsFlags::MS_BIND, none)?)
        };
        // SAFETY: `enter` allocates nothing, and makes only system calls.
        unsafe { command.pre_exec(enter) };
        Ok(())
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::io;
    use std::path::Path;
    use std::process::Command;

    pub fn mount(_: &mut Command, _private: &Path, _shared: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
