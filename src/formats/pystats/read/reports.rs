//! Recognises files that people give in place of counters, to say which file is wanted.

use crate::input::Problem;

const OWN_REPORT: &str = "is a report that pystats-diff wrote, and cannot be read back; give the inputs that it was made from, or a snapshot from `pystats-diff convert`";
const PEER_REPORT: &str = "is a markdown report of summarize_stats.py, and cannot be read back; give the JSON that it writes with --json-output (in a result folder, `…-pystats.json`), or the dumps";

/// Says what is wrong with a file that starts with `head`, if it is plainly a report and not a run.
pub fn recognise(head: &[u8]) -> Option<Problem> {
    let text = head.trim_ascii_start();
    let has = |part: &str| memchr::memmem::find(text, part.as_bytes()).is_some();
    let starts = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start.as_bytes()));
    let message = match text.first()? {
        b'#' if starts(&["### pystats"]) && has("\n|") => OWN_REPORT,
        b'#' if has("\n<details>") && (has("## Execution counts") || has("# Pystats")) => {
            PEER_REPORT
        }
        b'{' if text[1..].trim_ascii_start().starts_with(b"\"schema\"") && has("\"kind\"") => {
            OWN_REPORT
        }
        b'k' if starts(&["key,base,head,", "key,value,"]) => OWN_REPORT,
        _ => return None,
    };
    Some(Problem::foreign(message))
}
