//! Files that editors, operating systems and reports leave beside data.

use std::ffi::OsStr;

const NAMES: [&str; 5] = ["__MACOSX", "Thumbs.db", "desktop.ini", "README", "README.txt"];
const ENDINGS: [&str; 12] = [
    "~",
    ".bak",
    ".orig",
    ".swp",
    ":Zone.Identifier",
    ".md",
    ".html",
    ".csv",
    ".diff",
    ".png",
    ".svg",
    ".pdf",
];

/// Whether a file or folder of this name is passed over inside a folder or an archive.
pub fn is_litter(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    (name.starts_with(b".") && name != b"." && name != b"..")
        || (name.starts_with(b"#") && name.ends_with(b"#"))
        || NAMES.iter().any(|litter| name.eq_ignore_ascii_case(litter.as_bytes()))
        || ENDINGS.iter().any(|ending| name.ends_with(ending.as_bytes()))
}
