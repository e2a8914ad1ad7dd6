//! Streams text in blocks of whole lines.

use std::io::Read;

use super::error::Problem;
use super::limits;

/// Calls `visit` with successive blocks, each of which ends in a line break.
///
/// `buffer` is scratch space, kept by the caller so that thousands of files share one.
pub fn for_each_block(
    content: &mut dyn Read,
    buffer: &mut Vec<u8>,
    mut visit: impl FnMut(&[u8]) -> Result<(), Problem>,
) -> Result<(), Problem> {
    const STEP: usize = 64 << 10;
    let mut filled = 0;
    loop {
        if buffer.len() < filled + STEP / 2 {
            buffer.resize(filled + STEP, 0);
        }
        let read = content.read(&mut buffer[filled..])?;
        if read == 0 {
            buffer[filled] = b'\n';
            return if filled == 0 { Ok(()) } else { visit(&buffer[..=filled]) };
        }
        filled += read;
        // A final carriage return may be the first half of a line break.
        let settled = filled - usize::from(buffer[filled - 1] == b'\r');
        match memchr::memrchr2(b'\n', b'\r', &buffer[..settled]) {
            Some(end) => {
                visit(&buffer[..=end])?;
                buffer.copy_within(end + 1..filled, 0);
                filled -= end + 1;
            }
            None if filled > limits::LINE_BYTES => {
                return Err(Problem::new(
                    "has a line of over 1 MiB, which is the limit; is it the right file?",
                ));
            }
            None => {}
        }
    }
}
