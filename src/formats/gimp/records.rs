//! The records of a log, as they are written.

use std::io::Read;
use std::ops::Range;

use super::xml::{Stop, Xml};
use crate::input::Problem;

pub const ROOTS: [&str; 2] = ["gimp-performance-log", "pika-performance-log"];
/// The limit on threads, frames and values in one sample. GIMP stops at 256 threads of 254 frames.
const MOST_IN_A_SAMPLE: usize = 500_000;
/// The length at which a variable's text, or the name of a thread or variable, is cut.
const MOST_VALUE_BYTES: usize = 256;

pub type Address = u64;

pub enum Record<'a> {
    /// The text that `gimp --version --verbose` prints.
    Version(&'a str),
    GeglSetting {
        name: &'a str,
        value: &'a str,
    },
    Variable {
        name: &'a str,
        kind: &'a str,
    },
    Sample(&'a Sample),
    Marker(&'a str),
    Address(Address, &'a Place),
}

/// What one `sample` element says. In a raw log, that is only what changed.
#[derive(Default)]
pub struct Sample {
    /// Microseconds since recording began.
    pub time: u64,
    /// The microseconds between samples that GIMP was asked to keep.
    pub period: u64,
    pub has_vars: bool,
    pub values: Vec<Value>,
    pub has_backtrace: bool,
    /// GIMP could not take the backtrace, and writes the next one in full.
    pub failed: bool,
    pub threads: Vec<Thread>,
    frames: Vec<Address>,
    texts: String,
}

pub struct Value {
    pub line: u64,
    pub name: Range<usize>,
    /// Empty if the variable is unavailable.
    pub text: Range<usize>,
}

pub struct Thread {
    pub line: u64,
    pub id: u64,
    pub name: Range<usize>,
    /// `None` if the thread has ended.
    pub state: Option<State>,
    /// How many innermost (`head`) and outermost (`tail`) frames are reused from the thread's previous stack.
    pub head: usize,
    pub tail: usize,
    frames: Range<usize>,
}

#[derive(Clone, Copy)]
pub struct State {
    pub running: bool,
    /// The offset in the input of the `running` attribute's digit.
    pub offset: u64,
}

/// The library and symbol of an address. Either is empty if it is unknown.
#[derive(Default)]
pub struct Place {
    pub object: String,
    pub symbol: String,
}

/// How a log ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Closed,
    Open,
    /// Open, and in the middle of a sample, which was not passed on.
    InsideSample,
}

impl Sample {
    pub fn text(&self, place: &Range<usize>) -> &str {
        &self.texts[place.clone()]
    }

    /// The frames that are written out, innermost first.
    pub fn frames(&self, thread: &Thread) -> &[Address] {
        &self.frames[thread.frames.clone()]
    }

    fn keep(&mut self, text: &str) -> Range<usize> {
        let start = self.texts.len();
        self.texts.push_str(&text[..text.floor_char_boundary(MOST_VALUE_BYTES)]);
        start..self.texts.len()
    }
}

/// Passes each whole record to `visit`, in order.
pub fn read(
    content: &mut dyn Read,
    visit: impl FnMut(Record) -> Result<(), Problem>,
) -> Result<Ending, Problem> {
    let sample = Sample { period: 100_000, ..Sample::default() };
    let mut parser =
        Parser { xml: Xml::new(content), visit, sample, place: Place::default(), in_sample: false };
    match parser.log() {
        Ok(()) => Ok(Ending::Closed),
        Err(Stop::Cut) if parser.in_sample => Ok(Ending::InsideSample),
        Err(Stop::Cut) => Ok(Ending::Open),
        Err(Stop::Bad(problem)) => {
            Err(Problem { line: problem.line.or(Some(parser.xml.line())), ..problem })
        }
    }
}

struct Parser<'a, V> {
    xml: Xml<'a>,
    visit: V,
    sample: Sample,
    /// The last address's place, kept because an `address` element gives only what differs from the
    /// one before.
    place: Place,
    in_sample: bool,
}

impl<V: FnMut(Record) -> Result<(), Problem>> Parser<'_, V> {
    fn log(&mut self) -> Result<(), Stop> {
        if !self.xml.enter()? || !ROOTS.contains(&self.xml.name()) {
            return Err(Problem::new("is no GIMP or PIKA performance log; name one").into());
        }
        if let Some(version) = self.xml.attribute("version").filter(|version| version != "1") {
            let version = Problem::quote(&version);
            let message =
                format!("log format {version} is unknown to this release; upgrade pystats-diff");
            return Err(Problem::new(message).into());
        }
        self.children()?;
        if self.xml.enter()? {
            let message = "more follows the end of the log; keep each log in a file of its own";
            return Err(Problem::new(message).into());
        }
        Ok(())
    }

    /// Like GIMP's own tools, passes over elements that it does not know.
    fn children(&mut self) -> Result<(), Stop> {
        while self.xml.enter()? {
            match self.xml.name() {
                "params" | "info" | "var-defs" | "samples" | "address-map" => self.children()?,
                "sample-frequency" => {
                    let frequency = self.xml.text()?.parse().ok();
                    let period = frequency.and_then(|hertz| 1_000_000u64.checked_div(hertz));
                    self.sample.period = period
                        .ok_or_else(|| self.xml.damaged("the sample frequency is not a count"))?;
                }
                // Outside a sample, `backtrace` is only the setting that turns backtraces on.
                "backtrace" => _ = self.xml.text()?,
                "gimp-version" | "pika-version" => (self.visit)(Record::Version(self.xml.text()?))?,
                "gegl-config" => {
                    while self.xml.enter()? {
                        let name = &self.xml.name().to_owned();
                        (self.visit)(Record::GeglSetting { name, value: self.xml.text()? })?;
                    }
                }
                "var" => {
                    let [name, kind] =
                        ["name", "type"].map(|name| self.xml.attribute(name).unwrap_or_default());
                    (self.visit)(Record::Variable { name: &name, kind: &kind })?;
                    self.xml.skip()?;
                }
                "sample" => self.sample()?,
                "marker" => (self.visit)(Record::Marker(self.xml.text()?))?,
                "address" => {
                    let address = self.required("value")?;
                    self.place()?;
                    (self.visit)(Record::Address(address, &self.place))?;
                }
                _ => self.skip_unknown()?,
            }
        }
        Ok(())
    }

    /// Skips an unknown element. A known element out of place means a lost tag, and is refused
    /// because skipping it would lose samples.
    fn skip_unknown(&mut self) -> Result<(), Stop> {
        let name = self.xml.name();
        let parts = ["sample", "vars", "backtrace", "thread", "frame", "address-map", "address"];
        if parts.contains(&name) || ROOTS.contains(&name) {
            return Err(self.xml.damaged(format!("`<{name}>` is out of place")));
        }
        self.xml.skip()
    }

    fn sample(&mut self) -> Result<(), Stop> {
        self.in_sample = true;
        self.sample.time = self.required("t")?;
        let sample = &mut self.sample;
        (sample.has_vars, sample.has_backtrace, sample.failed) = (false, false, false);
        sample.values.clear();
        sample.threads.clear();
        sample.frames.clear();
        sample.texts.clear();
        while self.xml.enter()? {
            match self.xml.name() {
                "vars" => self.values()?,
                "backtrace" => self.backtrace()?,
                _ => self.skip_unknown()?,
            }
        }
        self.in_sample = false;
        Ok((self.visit)(Record::Sample(&self.sample))?)
    }

    fn values(&mut self) -> Result<(), Stop> {
        self.sample.has_vars = true;
        while self.enter_part()? {
            let (line, name) = (self.xml.line(), self.sample.keep(self.xml.name()));
            let text = self.sample.keep(self.xml.text()?);
            self.sample.values.push(Value { line, name, text });
        }
        Ok(())
    }

    fn backtrace(&mut self) -> Result<(), Stop> {
        self.sample.has_backtrace = true;
        while self.enter_part()? {
            if self.xml.name() == "thread" { self.thread()? } else { self.skip_unknown()? }
        }
        self.sample.failed = self.sample.threads.is_empty() && self.xml.was_bare();
        Ok(())
    }

    fn thread(&mut self) -> Result<(), Stop> {
        let (line, id) = (self.xml.line(), self.required("id")?);
        let name = self.sample.keep(&self.xml.attribute("name").unwrap_or_default());
        let state = match self.xml.raw_attribute("running") {
            Some((digit @ ("0" | "1"), offset)) => Some(State { running: digit == "1", offset }),
            Some(_) => return Err(self.xml.damaged("`running` is neither 0 nor 1")),
            None => None,
        };
        let reused = |count: Option<u64>| count.unwrap_or(0).try_into().unwrap_or(usize::MAX);
        let (head, tail) = (reused(self.number("head")?), reused(self.number("tail")?));
        let start = self.sample.frames.len();
        while self.enter_part()? {
            if self.xml.name() != "frame" {
                self.skip_unknown()?;
                continue;
            }
            let address = self.required("address")?;
            self.sample.frames.push(address);
            // GIMP's resolve script moves the address map into the frames.
            if self.place()? {
                (self.visit)(Record::Address(address, &self.place))?;
            }
        }
        let frames = start..self.sample.frames.len();
        if state.is_none() && (head > 0 || tail > 0 || !frames.is_empty()) {
            return Err(super::xml::damaged(line, "a thread has frames but no `running`").into());
        }
        self.sample.threads.push(Thread { line, id, name, state, head, tail, frames });
        Ok(())
    }

    fn enter_part(&mut self) -> Result<bool, Stop> {
        let Sample { values, threads, frames, .. } = &self.sample;
        if values.len() + threads.len() + frames.len() > MOST_IN_A_SAMPLE {
            let what = format!("a sample has over {MOST_IN_A_SAMPLE} parts, which is the limit");
            return Err(self.xml.damaged(what));
        }
        self.xml.enter()
    }

    /// Returns whether the element had any details.
    fn place(&mut self) -> Result<bool, Stop> {
        let mut has_details = false;
        while self.xml.enter()? {
            has_details = true;
            match self.xml.name() {
                "object" => self.xml.text()?.clone_into(&mut self.place.object),
                "symbol" => self.xml.text()?.clone_into(&mut self.place.symbol),
                _ => self.skip_unknown()?,
            }
        }
        Ok(has_details)
    }

    fn required(&self, attribute: &str) -> Result<u64, Stop> {
        self.number(attribute)?
            .ok_or_else(|| self.xml.damaged(format!("`<{}>` lacks `{attribute}`", self.xml.name())))
    }

    fn number(&self, attribute: &str) -> Result<Option<u64>, Stop> {
        let Some((text, _)) = self.xml.raw_attribute(attribute) else { return Ok(None) };
        let number = match text.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16),
            None => text.parse(),
        };
        number.map(Some).map_err(|_| {
            self.xml.damaged(format!("`{attribute}` is {}, not a count", Problem::quote(text)))
        })
    }
}
