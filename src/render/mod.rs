//! Draws documents and writes data formats. Renderers decide nothing.

pub mod csv;
pub mod diff;
pub mod html;
pub mod json;
pub mod markdown;
pub mod splice;
pub mod terminal;

use std::borrow::Cow;

/// Replaces what could move a terminal's cursor, break a line or reorder the text around it.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let is_harmful =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) || !text.contains(is_harmful) {
        text.into()
    } else {
        text.replace('\t', " ").replace(is_harmful, "\u{fffd}").into()
    }
}
