//! CPython's `--enable-pystats` counters.

mod align;
mod catalogue;
mod changes;
mod checkout;
mod dump;
mod explain;
mod families;
mod floors;
pub mod header;
mod json;
mod meanings;
mod names;
mod naming;
mod peer_json;
mod release;
mod sections;
mod signals;
mod spelling;
mod study;
mod tier2;
mod totals;
mod version;
mod zeros;

use std::io::Read;
use std::path::Path;

pub use dump::is_dump_name;
pub use explain::{explain, known_terms};
pub use names::Table;
pub use naming::restore_numbers;
pub use peer_json::peer_json;

use super::Format;
use crate::input::unpack::read_whole;
use crate::input::{FileKind, InputError, Piece, Problem, Reader, Source};
use crate::model::Run;
use crate::report::Study;

pub const KIND: &str = "pystats";

/// Where CPython writes its dumps. It is compiled in.
pub const DUMP_FOLDER: &str = if cfg!(windows) { "c:\\temp\\py_stats" } else { "/tmp/py_stats" };

/// A generated printer's first line; the Python version follows it.
pub const BEGIN_MARK: &str = "# pystats begin";
/// A generated printer's last line.
pub const END_MARK: &str = "# pystats end";

pub struct Pystats;

impl FileKind for Pystats {
    fn kind(&self) -> &'static str {
        KIND
    }

    fn recognises(&self, head: &[u8]) -> bool {
        memchr::memchr(0, head).is_none()
    }

    fn reader(&self) -> Box<dyn Reader> {
        Box::new(PystatsReader::default())
    }
}

impl Format for Pystats {
    fn complete(&self, run: &mut Run, source: Option<&Path>) -> Result<(), InputError> {
        let from_source = source.map(|tree| checkout::read_tables(tree, run)).transpose()?;
        naming::name_numbers(run, from_source);
        Ok(())
    }

    fn study(&self, runs: Vec<Run>) -> Box<dyn Study> {
        Box::new(study::PystatsStudy::new(runs))
    }
}

/// Sends each file to the dump reader or the JSON reader.
#[derive(Default)]
struct PystatsReader {
    /// Made when the first dump is met.
    dumps: Option<dump::DumpReader>,
    sums: Vec<Piece>,
}

impl Reader for PystatsReader {
    fn read(
        &mut self,
        source: &Source,
        head: &[u8],
        content: &mut dyn Read,
    ) -> Result<(), Problem> {
        let Some(start) = json::start(head) else {
            return self.dumps.get_or_insert_default().read(source, content);
        };
        let bytes = read_whole(content)?;
        match json::read(source, &bytes, start) {
            Ok(piece) => self.sums.push(piece),
            // A program may print JSON of its own before the dump.
            Err(_) if memchr::memmem::find(&bytes, b"].specializable :").is_some() => {
                self.dumps.get_or_insert_default().read(source, &mut bytes.as_slice())?
            }
            Err(problem) => return Err(problem),
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Vec<Piece> {
        self.sums.extend(self.dumps.into_iter().flat_map(dump::DumpReader::finish));
        self.sums
    }
}

/// The rows of one of our data files, without its comments.
fn data_rows<const COLUMNS: usize>(
    file: &'static str,
) -> impl Iterator<Item = [&'static str; COLUMNS]> {
    file.lines().filter(|line| !line.starts_with('#')).map(|line| {
        let mut fields = line.split('\t').map(|field| if field == "-" { "" } else { field });
        std::array::from_fn(|_| fields.next().unwrap_or_default())
    })
}
