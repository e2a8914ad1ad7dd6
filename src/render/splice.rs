//! Replaces the marked region of a markdown file.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser};

pub const START: &str = "<!-- pystats-diff:start -->";
pub const END: &str = "<!-- pystats-diff:end -->";

/// Puts `report` between the markers. Every other byte stays, in whatever encoding it has.
pub fn splice(document: &[u8], report: &str) -> Result<Vec<u8>, String> {
    // The parser needs UTF-8, so it gets a copy with `x` for each non-ASCII byte. Markdown's syntax is
    // all ASCII, so the copy has the same blocks at the same offsets.
    let outline: String =
        document.iter().map(|&byte| if byte.is_ascii() { char::from(byte) } else { 'x' }).collect();
    let bom = if document.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let (mut starts, mut ends) = (Vec::new(), Vec::new());
    for (event, range) in
        Parser::new_ext(&outline[bom..], Options::ENABLE_TABLES).into_offset_iter()
    {
        if let Event::Html(_) | Event::InlineHtml(_) = event {
            let range = range.start + bom..range.end + bom;
            starts.extend(marker_on_own_line(&outline, bom, range.clone(), START));
            ends.extend(marker_on_own_line(&outline, bom, range, END));
        }
    }
    let (start, end) = match (starts.as_slice(), ends.as_slice()) {
        ([start], [end]) if start.end <= end.start => (start.end, end.start),
        ([] | [_], [] | [_]) => {
            return Err(format!(
                "has no marked region; in a UTF-8 file, outside code blocks, add the line `{START}` and below it `{END}`"
            ));
        }
        _ => return Err(format!("has more than one `{START}` or `{END}` line; keep one of each")),
    };
    let region = format!("\n{report}\n");
    let region =
        if outline[..start].ends_with("\r\n") { region.replace('\n', "\r\n") } else { region };
    Ok([&document[..start], region.as_bytes(), &document[end..]].concat())
}

/// The line that `html` lies on, with its line break, if it holds the marker and nothing else.
fn marker_on_own_line(
    outline: &str,
    first_line: usize,
    html: Range<usize>,
    marker: &str,
) -> Option<Range<usize>> {
    let start = outline[..html.start].rfind('\n').map_or(first_line, |at| at + 1);
    let end = outline[html.start..].find('\n').map_or(outline.len(), |at| html.start + at + 1);
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    (!outline[html].trim().is_empty() && squeezed(&outline[start..end]) == squeezed(marker))
        .then_some(start..end)
}
