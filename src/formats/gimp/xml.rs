//! Walks XML one element at a time, in bounded memory. The input may stop at any byte.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use quick_xml::errors::{Error, IllFormedError, SyntaxError};
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::input::Problem;

/// The limit on one tag, or on the text of one element.
const MOST_BYTES: usize = 1 << 20;
/// GIMP nests elements six deep.
const MOST_DEPTH: usize = 32;

/// Why reading cannot go on.
pub enum Stop {
    /// The input ends inside an element.
    Cut,
    Bad(Problem),
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self::Bad(problem)
    }
}

/// A problem with something that GIMP cannot have written.
pub fn damaged(line: u64, what: impl std::fmt::Display) -> Problem {
    Problem::at(line, format!("{what}; mend the log or record it again"))
}

enum Token {
    Open,
    Close,
    Text,
    End,
}

/// Once [`Xml::enter`] has entered an element, finish it in one of three ways: call `enter` until
/// it returns false, call `text`, or call `skip`.
pub struct Xml<'a> {
    reader: quick_xml::Reader<Feed<'a>>,
    buffer: Vec<u8>,
    tag: Tag,
    text: String,
    depth: usize,
    /// The line on which the last token starts.
    line: u64,
}

/// The last start tag.
#[derive(Default)]
struct Tag {
    /// The text between the angle brackets, which starts at `offset` in the input.
    content: String,
    offset: u64,
    name_length: usize,
    /// Whether no text has followed the tag yet.
    is_bare: bool,
    /// The ranges in `content` of each attribute's name and value.
    attributes: Vec<[Range<usize>; 2]>,
}

impl<'a> Xml<'a> {
    pub fn new(content: &'a mut dyn Read) -> Self {
        let feed =
            Feed { content: BufReader::new(content), block: Vec::new(), at: 0, line: 1, taken: 0 };
        let mut reader = quick_xml::Reader::from_reader(feed);
        reader.config_mut().expand_empty_elements = true;
        let (buffer, tag, text) = Default::default();
        Self { reader, buffer, tag, text, depth: 0, line: 1 }
    }

    /// Enters the next child, or leaves the element if it has no more.
    pub fn enter(&mut self) -> Result<bool, Stop> {
        loop {
            self.text.clear();
            match self.token()? {
                Token::Open => return Ok(true),
                Token::Close | Token::End => return Ok(false),
                Token::Text => {
                    // After a power cut, a file can end in zero bytes.
                    let stray = self.text.trim_matches(|c: char| c == '\0' || c.is_whitespace());
                    if !stray.is_empty() {
                        let stray = Problem::quote(stray.lines().next().unwrap_or_default());
                        return Err(self.damaged(format!("{stray} stands where a tag belongs")));
                    }
                }
            }
        }
    }

    /// Leaves the element, and returns its text without the space around it.
    pub fn text(&mut self) -> Result<&str, Stop> {
        self.text.clear();
        loop {
            match self.token()? {
                Token::Text if self.text.len() > MOST_BYTES => {
                    return Err(too_long(self.line).into());
                }
                Token::Text => {}
                Token::Close | Token::End => return Ok(self.text.trim()),
                Token::Open => {
                    let name = Problem::quote(self.name());
                    return Err(self.damaged(format!("the tag {name} stands where text belongs")));
                }
            }
        }
    }

    /// Leaves the element, whatever it holds.
    pub fn skip(&mut self) -> Result<(), Stop> {
        let depth = self.depth;
        while self.depth >= depth {
            self.text.clear();
            self.token()?;
        }
        Ok(())
    }

    /// The name of the element last entered.
    pub fn name(&self) -> &str {
        &self.tag.content[..self.tag.name_length]
    }

    /// An attribute of the element last entered, as written, and its offset in the input.
    pub fn raw_attribute(&self, name: &str) -> Option<(&str, u64)> {
        let Tag { content, offset, attributes, .. } = &self.tag;
        let [_, value] = attributes.iter().find(|[key, _]| content[key.clone()] == *name)?;
        Some((&content[value.clone()], offset + value.start as u64))
    }

    pub fn attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        unescape(self.raw_attribute(name)?.0).ok()
    }

    /// Whether the element last entered held no text, not even a line break.
    pub fn was_bare(&self) -> bool {
        self.tag.is_bare
    }

    pub fn line(&self) -> u64 {
        self.line
    }

    pub fn damaged(&self, what: impl std::fmt::Display) -> Stop {
        damaged(self.line, what).into()
    }

    /// Reads a tag into `tag`, or adds to `text`.
    fn token(&mut self) -> Result<Token, Stop> {
        self.buffer.clear();
        self.line = self.reader.get_ref().line;
        self.reader.get_mut().taken = 0;
        let offset = self.reader.buffer_position();
        let event = match self.reader.read_event_into(&mut self.buffer) {
            Ok(event) => event,
            Err(error) => return Err(self.explain(error)),
        };
        match event {
            Event::Start(start) => {
                self.tag.set(&start, offset + 1).map_err(|what| damaged(self.line, what))?;
                self.depth += 1;
                if self.depth > MOST_DEPTH {
                    let what = format!("elements nest over {MOST_DEPTH} deep, which is the limit");
                    return Err(self.damaged(what));
                }
                return Ok(Token::Open);
            }
            Event::End(_) => {
                self.depth -= 1;
                return Ok(Token::Close);
            }
            Event::Eof if self.depth > 0 => return Err(Stop::Cut),
            Event::Eof => return Ok(Token::End),
            Event::Text(text) => {
                self.line +=
                    lines_in(text.as_bytes().iter().take_while(|b| b.is_ascii_whitespace()));
                self.text.push_str(&text);
            }
            Event::CData(text) => self.text.push_str(&text),
            Event::GeneralRef(name) => {
                let reference = format!("&{};", &*name);
                self.text.push_str(&resolve(&reference).map_err(|what| damaged(self.line, what))?);
            }
            _ => {}
        }
        self.tag.is_bare = false;
        Ok(Token::Text)
    }

    fn explain(&mut self, error: Error) -> Stop {
        if self.reader.get_ref().taken > MOST_BYTES {
            return too_long(self.line).into();
        }
        // A missing quote also leaves a tag open to the end of the file. Unlike a tag that was cut
        // off, such a tag contains further `<`.
        let is_last = self.reader.get_mut().fill_buf().is_ok_and(<[u8]>::is_empty)
            && !self.buffer.iter().skip(1).any(|&byte| byte == b'<');
        match error {
            Error::Io(error) => {
                Problem::from(io::Error::new(error.kind(), error.to_string())).into()
            }
            Error::Syntax(_) | Error::IllFormed(IllFormedError::UnclosedReference)
                if is_last && self.depth > 0 =>
            {
                Stop::Cut
            }
            Error::Syntax(SyntaxError::UnclosedDoubleQuotedAttributeValue) => {
                self.damaged(UNCLOSED_TAG)
            }
            Error::IllFormed(IllFormedError::UnclosedReference) => {
                self.damaged("`&` starts no entity, and must be written `&amp;`")
            }
            Error::IllFormed(IllFormedError::MismatchedEndTag { expected, found }) => {
                let [expected, found] =
                    [expected, found].map(|name| Problem::quote(&format!("</{name}>")));
                self.damaged(format!("{found} stands where {expected} belongs"))
            }
            error => self.damaged(format!("{:.200}", error.to_string())),
        }
    }
}

const UNCLOSED_TAG: &str = "a tag lacks a quote or its `>`";

impl Tag {
    fn set(&mut self, start: &BytesStart, offset: u64) -> Result<(), String> {
        if start.contains('<') {
            return Err(UNCLOSED_TAG.into());
        }
        self.content.clear();
        self.content.push_str(start);
        self.offset = offset;
        self.is_bare = true;
        self.name_length = start.name().0.len();
        self.attributes.clear();
        let malformed = || format!("the tag {} is malformed", Problem::quote(start));
        if !is_name(start.name().0) {
            return Err(malformed());
        }
        let place = |part: &str| {
            let at = part.as_ptr().addr() - start.as_ptr().addr();
            at..at + part.len()
        };
        for attribute in start.attributes() {
            let attribute = attribute
                .ok()
                .filter(|attribute| is_name(attribute.key.0))
                .ok_or_else(malformed)?;
            resolve(&attribute.value)?;
            self.attributes.push([place(attribute.key.0), place(&attribute.value)]);
        }
        Ok(())
    }
}

/// Names are checked because a damaged one, as with a no-break space, would pass for unknown and be skipped.
fn is_name(name: &str) -> bool {
    // GIMP makes a tag of each of its environment variables, so this is looser than XML.
    !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || matches!(c, '=' | '"'))
}

/// Expands character references and the five standard entities, and refuses any other.
fn resolve(text: &str) -> Result<Cow<'_, str>, String> {
    unescape(text).map_err(|_| {
        format!("{} uses an entity other than XML's five standard ones", Problem::quote(text))
    })
}

fn too_long(line: u64) -> Problem {
    damaged(line, "a tag or a text is over 1 MiB, which is the limit")
}

fn lines_in<'a>(bytes: impl IntoIterator<Item = &'a u8>) -> u64 {
    bytes.into_iter().filter(|&&byte| byte == b'\n').count() as u64
}

/// Counts lines, and keeps one token from filling memory.
struct Feed<'a> {
    content: BufReader<&'a mut dyn Read>,
    /// The buffered input. It ends at the end of a tag, so it never splits a character.
    block: Vec<u8>,
    at: usize,
    line: u64,
    /// How many bytes of the current token have been read.
    taken: usize,
}

impl Feed<'_> {
    fn refill(&mut self) -> io::Result<()> {
        self.block.clear();
        self.at = 0;
        self.content.by_ref().take(64 << 10).read_to_end(&mut self.block)?;
        self.content.by_ref().take(2 * MOST_BYTES as u64).read_until(b'>', &mut self.block)?;
        // GIMP copies names and messages without checking their UTF-8. One `?` for each bad byte
        // keeps offsets true.
        let mut checked = 0;
        while let Err(error) = str::from_utf8(&self.block[checked..]) {
            checked += error.valid_up_to();
            self.block[checked] = b'?';
        }
        Ok(())
    }
}

impl BufRead for Feed<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.taken > MOST_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        if self.at == self.block.len() {
            self.refill()?;
        }
        Ok(&self.block[self.at..])
    }

    fn consume(&mut self, amount: usize) {
        self.line += lines_in(&self.block[self.at..self.at + amount]);
        self.at += amount;
        self.taken += amount;
    }
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}
