//! Catches pyperf runs whose counts would be wrong.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, ensure};

use super::imports::has_imported;

/// Who switches counting on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    FromStartUp,
    LeftToProgram,
}

/// Fails if only pyperf's manager would be counted, and returns advice if its runs may differ.
/// `bytecode` is the cache that a warm-up filled, which shows what the command imported.
pub fn check(bytecode: &Path, args: &[OsString], counting: Counting) -> Result<Option<String>> {
    if !has_imported(bytecode, "pyperf", "_manager") {
        return Ok(None);
    }
    // pyperf's manager starts worker processes, except under `--in-process`, which imports this module.
    let has_workers = !has_imported(bytecode, "pyperf", "_inprocess_manager");
    ensure!(
        !has_workers || counting == Counting::LeftToProgram,
        "this is a pyperf benchmark, so only its manager would be counted; pass --no-auto-stats, and give the script `--hook pystats --loops N --warmups 0 --inherit-environ PYTHONHASHSEED`"
    );
    let line = args.join(" ".as_ref());
    let line = line.to_string_lossy();
    let has = |option: &str| line.split_whitespace().any(|word| word.starts_with(option));
    let missing = [
        (!has("--loops") && !has("-l")).then_some("--loops N"),
        (!has("--warmups") && !has("-w")).then_some("--warmups 0"),
        (has_workers && !line.contains("PYTHONHASHSEED") && !has("--copy-env"))
            .then_some("--inherit-environ PYTHONHASHSEED"),
    ];
    let missing: Vec<&str> = missing.into_iter().flatten().collect();
    // The script may set these options itself, so their absence is not an error.
    Ok((!missing.is_empty()).then(|| {
        format!("without `{}`, pyperf may do different work in each run", missing.join(" "))
    }))
}
