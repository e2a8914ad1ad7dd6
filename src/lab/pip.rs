//! Installs packages into the cache, with the system's pip. The interpreter under test may have none.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use walkdir::WalkDir;

use super::cache::{Cache, Shelf};
use super::key::CacheKey;
use crate::record::Session;

const HOST_PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
/// Makes Python read the folder's `.pth` files, which it skips for a folder in `PYTHONPATH`.
/// setuptools needs such a file to supply `distutils`.
const SITE_CUSTOMIZE: &str = "import os, site\nsite.addsitedir(os.path.dirname(__file__))\n";

/// A folder for `PYTHONPATH` with the packages that `requirements` lists, as in a `requirements.txt`.
pub fn install(
    session: &Session,
    cache: &Cache,
    what: &str,
    requirements: &str,
    options: &[&str],
) -> Result<PathBuf> {
    let key = CacheKey::new().and(requirements).and_all(options);
    cache.made(Shelf::Packages, &key, |folder| {
        session.progress.tell(&format!("installing {what}"));
        let list = folder.join("requirements.txt");
        fs::write(&list, requirements)?;
        let mut pip = Command::new(HOST_PYTHON);
        pip.args(["-B", "-m", "pip", "install", "--no-compile", "--no-user", "--no-input"]);
        pip.args(["--disable-pip-version-check", "--ignore-requires-python"]).args(options);
        pip.arg("--target").arg(folder).arg("--requirement").arg(list);
        pip.current_dir(folder).env("PIP_REQUIRE_VIRTUALENV", "0");
        session.assist(&format!("`{HOST_PYTHON} -m pip`"), pip)?;
        fs::write(folder.join("sitecustomize.py"), SITE_CUSTOMIZE)?;
        remove_extensions_of_one_version(folder)
    })
}

/// Removes C extensions that were built for one Python version. Only a side of the same version as
/// pip's Python could load them, and it would do less work than the other side. Most packages fall
/// back on Python code.
fn remove_extensions_of_one_version(folder: &Path) -> Result<()> {
    for file in WalkDir::new(folder) {
        let file = file?;
        let name = file.file_name().to_string_lossy();
        if name.contains(".cpython-") && name.ends_with(".so")
            || name.contains(".cp3") && name.ends_with(".pyd")
        {
            fs::remove_file(file.path())?;
        }
    }
    Ok(())
}
