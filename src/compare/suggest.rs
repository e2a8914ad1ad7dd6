//! Matching what users type against what exists.

use similar::algorithms::{Capture, myers};
use wildmatch::WildMatch;

use super::join::Comparison;
use crate::model::Arrange;

/// `similarity` is slow, so it is run only on this many candidates: those with the most letter pairs in common.
const SHORTLIST: usize = 50;

/// A pattern in which only `*` and `?` are special.
#[derive(Clone, Debug)]
pub struct Glob {
    pub text: String,
    matcher: WildMatch,
}

impl Glob {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), matcher: WildMatch::new(text) }
    }

    pub fn has_wildcard(&self) -> bool {
        self.text.contains(['*', '?'])
    }

    /// A did-you-mean, for a pattern that matches nothing.
    pub fn hint(&self, comparison: &Comparison) -> String {
        let shapes = comparison.shapes().iter().filter(|_| self.has_wildcard());
        let patterns: Vec<String> =
            shapes.map(|ids| comparison.row(ids[0]).key.shape().to_string()).collect();
        did_you_mean(
            &self.text,
            comparison
                .rows()
                .map(|row| row.key.as_str())
                .chain(patterns.iter().map(String::as_str)),
        )
    }

    pub fn matches(&self, key: &str) -> bool {
        self.matcher.matches(key)
    }
}

/// From 0 for nothing in common to 1 for equal.
pub fn similarity(a: &str, b: &str) -> f32 {
    let (a, b, mut edits) = (a.as_bytes(), b.as_bytes(), Capture::new());
    let Ok(()) = myers::diff(&mut edits, a, 0..a.len(), b, 0..b.len());
    similar::diff_ratio(edits.ops(), a.len(), b.len())
}

/// The candidate most like `typed`, if any is at all like it.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let fold = |pair: &[u8]| usize::from(pair[0] & 0x1f) << 5 | usize::from(pair[1] & 0x1f);
    let mut typed_pairs = [false; 1024];
    typed.as_bytes().windows(2).for_each(|pair| typed_pairs[fold(pair)] = true);
    let overlap = |name: &str| {
        let shared = name.as_bytes().windows(2).filter(|pair| typed_pairs[fold(pair)]).count();
        shared.min(typed.len()) * 1000 / (name.len() + typed.len()).max(1)
    };
    let mut shortlist: Vec<_> =
        candidates.into_iter().map(|name| (std::cmp::Reverse(overlap(name)), name)).collect();
    shortlist.arrange();
    let scored = shortlist
        .iter()
        .take(SHORTLIST)
        .rev()
        .map(|&(_, name)| (similarity(&typed, &name.to_lowercase()), name));
    scored
        .filter(|&(score, _)| score >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// The end of an error message: `; did you mean …?`, or nothing.
pub fn did_you_mean<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    closest(typed, candidates).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}
