//! Tells dumps from JSON.

use std::io::Read;

use super::json::{JsonReader, NO_COUNTERS};
use super::json_text::{self, JsonText};
use super::{dump, reports};
use crate::input::unpack::read_whole;
use crate::input::{Piece, Problem, Reader, Source};

/// Sends each file to the dump reader or the JSON reader.
#[derive(Default)]
pub struct PystatsReader {
    /// Made when the first dump is met.
    dumps: Option<dump::DumpReader>,
    json: JsonReader,
    buffer: Vec<u8>,
}

impl Reader for PystatsReader {
    fn read(
        &mut self,
        source: &Source,
        head: &[u8],
        content: &mut dyn Read,
    ) -> Result<(), Problem> {
        reports::recognise(head).map_or(Ok(()), Err)?;
        let Some(start) = json_text::start(head) else {
            let read = self.dumps.get_or_insert_default().read(source, content);
            let is_list =
                head.trim_ascii_start().starts_with(b"[") && source.name().ends_with(".json");
            return read
                .map_err(|problem| if is_list { Problem::foreign(NO_COUNTERS) } else { problem });
        };
        let bytes = read_whole(content, &mut self.buffer)?;
        match JsonText::new(bytes, start).and_then(|text| self.json.read(source, text)) {
            Ok(()) => {}
            // A program may print JSON of its own before the dump.
            Err(_) if memchr::memmem::find(bytes, b"].specializable :").is_some() => {
                self.dumps.get_or_insert_default().read(source, &mut &bytes[..])?
            }
            Err(problem) => return Err(problem),
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Vec<Piece> {
        self.json
            .finish()
            .chain(self.dumps.into_iter().flat_map(dump::DumpReader::finish))
            .collect()
    }
}
