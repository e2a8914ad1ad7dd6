//! Tests on data that is not in the repository. They show as ignored unless they are asked for:
//! `cargo test --test it shared:: -- --ignored`.

mod dumps;
mod nights;
mod planted;
mod published;

use std::path::PathBuf;

use crate::support::{Scratch, repository};

fn data(path: &str) -> PathBuf {
    let path = repository().join("../shared/data").join(path);
    assert!(path.exists(), "{} is absent", path.display());
    path
}

fn unpacked(archive: &str) -> Scratch {
    let scratch = Scratch::new();
    let (path, file) = (data(archive), std::fs::File::open(data(archive)).unwrap());
    let content: Box<dyn std::io::Read> = match path.extension().unwrap() == "xz" {
        true => Box::new(liblzma::read::XzDecoder::new(file)),
        false => Box::new(zstd::Decoder::new(file).unwrap()),
    };
    tar::Archive::new(content).unpack(scratch.path("")).unwrap();
    scratch
}

/// The rows of a `pairs.tsv`, without its titles.
fn pairs<const COLUMNS: usize>(path: &str) -> Vec<[String; COLUMNS]> {
    let text = std::fs::read_to_string(data(path)).unwrap();
    let row = |line: &str| {
        let mut fields = line.split('\t');
        std::array::from_fn(|_| fields.next().unwrap_or_default().to_owned())
    };
    text.lines().skip(1).map(row).collect()
}
