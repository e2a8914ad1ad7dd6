//! From a revision to an interpreter, in the cache.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use wildmatch::WildMatch;

use super::cache::{Cache, Shelf};
use super::checkout::{Checkout, Revision};
use super::key::CacheKey;
use super::workshop::Workshop;
use crate::model::Arrange;
use crate::record::{Interpreter, Session, interrupt};

/// The files that define the build. If one of them changes, earlier object files cannot be reused.
const BUILD_SYSTEM: [&str; 8] = [
    "configure",
    "Makefile.pre.in",
    "pyconfig.h.in",
    "Modules/Setup",
    "Modules/Setup.bootstrap.in",
    "Modules/Setup.stdlib.in",
    "Modules/config.c.in",
    "Modules/makesetup",
];
/// The variables that `configure` takes from the environment, such as `CC` and `LIBMPDEC_CFLAGS`.
const COMPILER_SETTINGS: [&str; 8] =
    ["CC", "CXX", "*CFLAGS*", "CPPFLAGS", "*LDFLAGS*", "LIBS", "*_LIBS", "PKG_CONFIG*"];

/// A script that starts an interpreter built with `--enable-shared`, which would otherwise load the
/// system's libpython.
const LAUNCHER: &str = "python-with-library";
const LAUNCHER_SCRIPT: &str = r#"#!/bin/sh
here=${0%/*}
export LD_LIBRARY_PATH="$here${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" DYLD_LIBRARY_PATH="$here"
[ -f "$here/python" ] && exec "$here/python" "$@"
exec "$here/python.exe" "$@"
"#;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Counts are the same at any optimization level, so the build is made quickly.
    Counting,
    Timing,
}

pub struct Builder<'a> {
    pub session: &'a Session<'a>,
    pub cache: &'a Cache,
    pub checkout: &'a Checkout,
    /// The user's arguments for `configure`.
    pub configure: &'a [OsString],
    pub jobs: usize,
}

pub struct Build {
    pub python: PathBuf,
    /// The source tree that holds the interpreter.
    pub folder: PathBuf,
    pub key: CacheKey,
}

impl Builder<'_> {
    pub fn build(&self, revision: &Revision, purpose: Purpose) -> Result<Build> {
        let options = self.options(purpose);
        let configuration = CacheKey::new().and_all(&options).and_all(compiler_settings());
        let key = configuration.clone().and(&revision.tree);
        let folder = self.cache.made(Shelf::Builds, &key, |folder| {
            let workshop = configuration.and(self.checkout.files(revision, &BUILD_SYSTEM)?);
            let built = self.fill(folder, revision, purpose, &workshop);
            self.session.progress.finish();
            interrupt::check()?;
            built.with_context(|| format!("`{}` does not build", revision.label))
        })?;
        let python = [LAUNCHER, "python", "python.exe"].map(|name| folder.join(name));
        let python = python.into_iter().find(|path| path.is_file());
        let python =
            python.with_context(|| format!("building `{}` made no `python`", revision.label))?;
        Ok(Build { python, folder, key })
    }

    /// Builds each revision without `--enable-pystats`, for timing.
    pub fn plain(&self, revisions: &[Revision]) -> Result<Vec<Interpreter>> {
        let plain = |revision| self.session.probe(&self.build(revision, Purpose::Timing)?.python);
        revisions.iter().map(plain).collect()
    }

    /// The arguments for `configure`. The user's arguments come last, so that they override ours.
    fn options(&self, purpose: Purpose) -> Vec<OsString> {
        let is_debug = self.configure.iter().any(|option| option == "--with-pydebug");
        let checks = if is_debug { "" } else { " -DNDEBUG" };
        let defaults = match purpose {
            Purpose::Counting => vec![format!("OPT=-O1 -g0{checks}"), "--enable-pystats".into()],
            Purpose::Timing => vec![format!("OPT=-O3 -g0{checks}")],
        };
        let defaults =
            defaults.into_iter().map(OsString::from).chain(["--disable-test-modules".into()]);
        let given = self.configure.iter().filter(|&option| option != "--enable-pystats");
        defaults.chain(given.cloned()).collect()
    }

    fn fill(
        &self,
        folder: &Path,
        revision: &Revision,
        purpose: Purpose,
        key: &CacheKey,
    ) -> Result<()> {
        let progress = &self.session.progress;
        let wait = |_: &Path| progress.tell("waiting for another build in the same cache");
        let (workshop, _lock) = self.cache.exclusive(Shelf::Workshops, key, wait)?;
        let workshop = Workshop::new(workshop);
        let kind = if purpose == Purpose::Timing { " for timing" } else { "" };
        let extent = if workshop.is_configured() { "what changed in " } else { "" };
        progress.tell(&format!("building {extent}`{}`{kind}", revision.label));
        progress.start(if workshop.is_configured() { 1 } else { 2 });
        let step = |name: &str, command: Command| {
            progress.begin_step(name);
            self.session.assist(name, command)?;
            progress.end_step();
            Ok(())
        };
        workshop.build(self.checkout, revision, &self.options(purpose), self.jobs, &step)?;
        workshop.copy_to(folder)?;
        if self
            .configure
            .iter()
            .any(|option| option.as_encoded_bytes().starts_with(b"--enable-shared"))
        {
            // Copying `configure` makes the launcher executable. Its content is then replaced.
            fs::copy(folder.join("configure"), folder.join(LAUNCHER))?;
            fs::write(folder.join(LAUNCHER), LAUNCHER_SCRIPT)?;
        }
        Ok(())
    }
}

/// The names and values of the [`COMPILER_SETTINGS`] that are set, in order.
fn compiler_settings() -> impl Iterator<Item = OsString> {
    let is_setting = |name: &OsString| {
        COMPILER_SETTINGS
            .iter()
            .any(|pattern| WildMatch::new(pattern).matches(&name.to_string_lossy()))
    };
    let mut settings: Vec<_> = env::vars_os().filter(|(name, _)| is_setting(name)).collect();
    settings.arrange();
    settings.into_iter().flat_map(<[OsString; 2]>::from)
}
