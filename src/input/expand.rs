//! Decompresses streams, within bounds.

use std::cell::Cell;
use std::io::{self, BufReader, Cursor, Read};
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;

use super::error::Problem;
use super::limits;

const CHUNK_BYTES: usize = 128 << 10;

#[derive(Clone, Copy)]
pub enum Compression {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
}

impl Compression {
    pub fn of(head: &[u8]) -> Option<Self> {
        Some(match head {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Xz,
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', ..] => Self::Bzip2,
            _ => return None,
        })
    }

    /// Gives `read` the expanded stream.
    pub fn expand<T, E: From<io::Error>>(
        self,
        packed: &mut dyn Read,
        read: impl FnOnce(&mut dyn Read) -> Result<T, E>,
    ) -> Result<T, E> {
        let packed_bytes = &Cell::new(0);
        let packed = Counted { inner: packed, bytes: packed_bytes };
        let inner: Box<dyn Read> = match self {
            Self::Gzip => Box::new(flate2::read::MultiGzDecoder::new(packed)),
            Self::Zstd => Box::new(zstd::Decoder::new(packed)?),
            Self::Xz => Box::new(lzma_rust2::XzReader::new(BufReader::new(packed), true)),
            Self::Bzip2 => Box::new(bzip2::read::MultiBzDecoder::new(packed)),
        };
        read(&mut BufReader::with_capacity(
            64 << 10,
            Bounded { inner, packed_bytes, bytes: &Cell::new(0) },
        ))
    }

    /// Like [`Compression::expand`], but decompresses on another thread while `read` works.
    pub fn expand_beside(
        self,
        mut packed: impl Read + Send,
        read: impl FnOnce(&mut dyn Read) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let (sender, chunks) = sync_channel(4);
        let send_all = move || {
            let sent = self.expand(&mut packed, |expanded| {
                loop {
                    let chunk = read_head(expanded, CHUNK_BYTES)?;
                    if chunk.is_empty() || sender.send(Ok(chunk)).is_err() {
                        return Ok(());
                    }
                }
            });
            sent.or_else(|error| sender.send(Err(error))).ok()
        };
        // The two threads block on each other, so as tasks in a pool they could deadlock.
        thread::scope(|scope| {
            scope.spawn(send_all);
            read(&mut Received { chunks, current: Cursor::default() })
        })
    }
}

/// The first `most` bytes.
pub fn read_head(content: &mut dyn Read, most: usize) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(most);
    content.take(most as u64).read_to_end(&mut head)?;
    Ok(head)
}

struct Received {
    chunks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl Read for Received {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64
            && let Ok(chunk) = self.chunks.recv()
        {
            self.current = Cursor::new(chunk?);
        }
        self.current.read(buffer)
    }
}

pub struct Counted<'a, R> {
    pub inner: R,
    pub bytes: &'a Cell<u64>,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        self.bytes.update(|bytes| bytes + read as u64);
        Ok(read)
    }
}

/// Fails once a stream has expanded past the limit for its packed size.
pub struct Bounded<'a, R> {
    pub inner: R,
    pub packed_bytes: &'a Cell<u64>,
    pub bytes: &'a Cell<u64>,
}

impl<R: Read> Read for Bounded<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let in_proportion = self.packed_bytes.get().saturating_mul(limits::EXPANSION);
        let limit = in_proportion.clamp(limits::FREELY_EXPANDED_BYTES, limits::EXPANDED_BYTES);
        if self.bytes.get() > limit {
            let message = format!(
                "it expands to over {} MiB, the limit for its size; unpack it first",
                limit >> 20
            );
            return Err(io::Error::other(message));
        }
        Counted { inner: &mut self.inner, bytes: self.bytes }.read(buffer)
    }
}
