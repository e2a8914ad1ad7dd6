//! Catches pyperf runs whose counts would be wrong.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::Counting;

/// `bytecode` is the cache that a warm-up filled, which shows what the command imported.
pub fn check(bytecode: &Path, args: &[OsString], counting: Counting) -> Result<Option<String>> {
    if !ran_manager(bytecode) {
        return Ok(None);
    }
    ensure!(
        counting == Counting::LeftToProgram,
        "this is a pyperf benchmark, so only its manager would be counted; pass --no-auto-stats, and give the script `--hook pystats --loops N --inherit-environ PYTHONHASHSEED`"
    );
    let line = args.join(" ".as_ref());
    let line = line.to_string_lossy();
    let has = |option: &str| line.split_whitespace().any(|word| word.starts_with(option));
    let missing = [
        (!has("--loops") && !has("-l")).then_some("--loops N"),
        (!line.contains("PYTHONHASHSEED") && !has("--copy-env"))
            .then_some("--inherit-environ PYTHONHASHSEED"),
    ];
    let missing: Vec<&str> = missing.into_iter().flatten().collect();
    // The script may set these itself, so their absence is no error.
    Ok((!missing.is_empty()).then(|| {
        format!("without `{}`, pyperf does different work in each run", missing.join(" "))
    }))
}

/// pyperf imports this module only to start workers.
fn ran_manager(bytecode: &Path) -> bool {
    WalkDir::new(bytecode).into_iter().flatten().any(|entry| {
        entry.file_name().as_encoded_bytes().starts_with(b"_manager.")
            && entry.path().parent().is_some_and(|package| package.ends_with("pyperf"))
    })
}
