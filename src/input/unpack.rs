//! Opens archives and what is in them, without writing to disk.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::Problem;
pub use super::expand::read_head;
use super::expand::{Bounded, Compression, Counted};
use super::limits;
use super::litter::is_litter;
use super::source::Source;

/// How many of a file's first bytes are used to recognise its kind.
pub const HEAD_BYTES: usize = 4096;
const USUAL_FILE_BYTES: usize = 2 << 20;

/// Receives the plain files of an input.
pub(super) trait Sink {
    fn file(&mut self, source: &Source, content: &mut dyn Read) -> Result<(), Problem>;
    fn folder(&mut self, source: Source);
    fn problem(&mut self, source: &Source, problem: Problem);
}

/// Passes the file at `source`, or each file packed in it, to `sink`.
pub(super) fn unpack_file(source: &Source, sink: &mut dyn Sink) -> Result<(), Problem> {
    if source.path() == Path::new("-") {
        return unpack(source, &mut io::stdin().lock(), 0, sink);
    }
    let file = File::open(source.path())?;
    // A zip file's index is at its end. A file on disk allows seeking there, and so need not be
    // held in memory.
    if source.path().extension().is_some_and(|ending| ending == "zip") && file.metadata()?.is_file()
    {
        let size = file.metadata()?.len();
        return unzip(source, &mut BufReader::new(file), size, 0, sink);
    }
    let mut content = BufReader::with_capacity(HEAD_BYTES, file);
    match Compression::of(content.fill_buf()?).filter(|_| source.is_whole_input()) {
        Some(compression) => {
            compression.expand_beside(content, |expanded| unpack(source, expanded, 1, sink))
        }
        None => unpack(source, &mut content, 0, sink),
    }
}

fn unpack(
    source: &Source,
    content: &mut dyn Read,
    depth: usize,
    sink: &mut dyn Sink,
) -> Result<(), Problem> {
    if depth > limits::NESTING {
        let message =
            format!("is packed more than {} levels deep; unpack it first", limits::NESTING);
        return Err(Problem::new(message));
    }
    let head = read_head(content, 512)?;
    let mut content = head.as_slice().chain(content);
    if let Some(compression) = Compression::of(&head) {
        return compression
            .expand(&mut content, |expanded| unpack(source, expanded, depth + 1, sink));
    }
    match head.as_slice() {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
            let buffer = &mut Vec::new();
            let bytes = read_whole(&mut content, buffer)?;
            unzip(source, &mut Cursor::new(bytes), bytes.len() as u64, depth, sink)
        }
        _ if head.get(257..262) == Some(b"ustar") => untar(source, &mut content, depth, sink),
        _ => sink.file(source, &mut decoded(content)),
    }
}

/// Opens a plain file or, for `-`, standard input. Nothing is unpacked.
pub fn open_text(path: &Path) -> io::Result<impl Read + use<>> {
    let content: Box<dyn Read> =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    Ok(decoded(content))
}

/// Turns text that starts with a byte-order mark into UTF-8, and passes all else through.
pub fn decoded(content: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(content)
}

/// Reads a file that cannot be streamed. `buffer` is kept by the caller, so that many files share one.
pub fn read_whole<'a>(
    content: &mut dyn Read,
    buffer: &'a mut Vec<u8>,
) -> Result<&'a [u8], Problem> {
    // Memory costs time only once it is written to, and growing by copies would write far more.
    buffer.reserve(USUAL_FILE_BYTES.saturating_sub(buffer.len()));
    let mut filled = 0;
    while filled as u64 <= limits::BUFFERED_BYTES {
        if filled == buffer.len() {
            buffer.resize(filled + (filled / 8).max(64 << 10), 0);
        }
        match content.read(&mut buffer[filled..])? {
            0 => return Ok(&buffer[..filled]),
            read => filled += read,
        }
    }
    let limit = limits::BUFFERED_BYTES >> 20;
    Err(Problem::new(format!(
        "is over {limit} MiB, the limit for JSON and for a piped or nested zip file"
    )))
}

fn untar(
    source: &Source,
    content: &mut dyn Read,
    depth: usize,
    sink: &mut dyn Sink,
) -> Result<(), Problem> {
    let bytes = Cell::new(0);
    let mut archive = tar::Archive::new(Counted { inner: content, bytes: &bytes });
    let mut end_of_entries = 0;
    for entry in archive.entries()? {
        let mut entry = entry?;
        end_of_entries =
            entry.raw_file_position().saturating_add(entry.size()).next_multiple_of(512);
        let name = entry.path()?.into_owned();
        match entry.header().entry_type() {
            tar::EntryType::Regular | tar::EntryType::Continuous | tar::EntryType::GNUSparse => {
                unpack_entry(source, &name, &mut entry, depth, sink);
            }
            tar::EntryType::Link | tar::EntryType::Symlink => refuse_link(source, &name, sink),
            tar::EntryType::Directory => note_folder(source, &name, sink),
            _ => {}
        }
    }
    // Reading to the end verifies the checksum of a compressed stream.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    if bytes.get() <= end_of_entries {
        return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
    }
    Ok(())
}

trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

fn unzip(
    source: &Source,
    content: &mut dyn Seekable,
    size: u64,
    depth: usize,
    sink: &mut dyn Sink,
) -> Result<(), Problem> {
    let unreadable = |error| {
        Problem::new(format!(
            "cannot be read as a zip file ({error}); download it again or unpack it first"
        ))
    };
    let mut archive = zip::ZipArchive::new(content).map_err(unreadable)?;
    let (packed_bytes, bytes) = (&Cell::new(size), &Cell::new(0));
    for at in 0..archive.len() {
        let entry = archive.by_index(at).map_err(unreadable)?;
        // Windows PowerShell writes backslashes.
        let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        if entry.is_symlink() {
            refuse_link(source, Path::new(&name), sink);
        } else if name.ends_with('/') {
            note_folder(source, Path::new(&name), sink);
        } else {
            let mut entry =
                BufReader::with_capacity(64 << 10, Bounded { inner: entry, packed_bytes, bytes });
            unpack_entry(source, Path::new(&name), &mut entry, depth, sink);
        }
    }
    Ok(())
}

fn unpack_entry(
    archive: &Source,
    name: &Path,
    content: &mut dyn Read,
    depth: usize,
    sink: &mut dyn Sink,
) {
    let source = archive.entry(name);
    if name.iter().any(is_litter) {
        // An archive need not list its folders.
        name.parent().into_iter().for_each(|folder| note_folder(archive, folder, sink));
    } else if let Err(problem) = unpack(&source, content, depth + 1, sink) {
        sink.problem(&source, problem);
    }
}

fn note_folder(archive: &Source, name: &Path, sink: &mut dyn Sink) {
    if !name.iter().any(is_litter) {
        sink.folder(archive.entry(name));
    }
}

/// Passing over a link would silently lose the dump that it stands for.
fn refuse_link(archive: &Source, name: &Path, sink: &mut dyn Sink) {
    if !name.iter().any(is_litter) {
        let message = "is a link inside an archive; unpack the archive, or pack it with `tar -h --hard-dereference`";
        sink.problem(&archive.entry(name), Problem::new(message));
    }
}
