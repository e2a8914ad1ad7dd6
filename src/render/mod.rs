//! Draws documents and writes data formats. Renderers decide nothing.

pub mod bisection;
pub mod csv;
pub mod diff;
pub mod history;
pub mod html;
pub mod json;
pub mod markdown;
pub mod splice;
pub mod terminal;

use std::borrow::Cow;

/// GitHub Actions reads this as a command anywhere in a log. It also reads `::` as one at the start of a line.
const LOG_COMMAND: &str = "##[";

/// Replaces what could move a terminal's cursor, break a line, reorder text or command a CI runner.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let is_harmful =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'#')
        || !(text.contains(is_harmful) || text.contains(LOG_COMMAND))
    {
        text.into()
    } else {
        text.replace('\t', " ").replace(is_harmful, "\u{fffd}").replace(LOG_COMMAND, "#♯[").into()
    }
}

/// Keeps a line that starts with `::` from being a CI command, by swapping its first colon for a look-alike.
fn without_log_commands(text: String) -> String {
    if !text.contains("::") {
        return text;
    }
    let line = |line: &str| {
        let shown = anstream::adapter::strip_str(line).to_string();
        line.replacen(':', "∶", usize::from(shown.trim_start().starts_with("::")))
    };
    text.split_inclusive('\n').map(line).collect()
}
