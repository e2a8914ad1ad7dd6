//! A bisection as JSON: the comparison that it ends with, and these fields before it.

use serde::Serialize;

use super::json;
use crate::lab::Revision;
use crate::report::Report;
use crate::series::Bisection;

#[derive(Serialize)]
struct Fields<'a> {
    commit: Option<&'a str>,
    title: Option<&'a str>,
    builds: usize,
    followed: String,
    share: f64,
    spread: bool,
    elsewhere: Vec<Stretch<'a>>,
    candidates: Vec<&'a str>,
    skipped: Vec<&'a str>,
}

#[derive(Serialize)]
struct Stretch<'a> {
    good: &'a str,
    bad: &'a str,
    benchmarks: &'a [String],
}

pub fn json(
    found: &Bisection,
    commits: &[Revision],
    report: &Report,
) -> serde_json::Result<String> {
    let id = |at: usize| {
        if commits[at].is_committed { &*commits[at].commit } else { &*commits[at].name }
    };
    let [before, after] = found.span;
    let stretches = found.elsewhere.iter().map(|([good, bad], benchmarks)| Stretch {
        good: id(*good),
        bad: id(*bad),
        benchmarks,
    });
    let fields = Fields {
        commit: found.commit().map(id),
        title: found.commit().map(|at| commits[at].title.as_str()),
        builds: found.builds,
        followed: found.lead.name().to_string(),
        share: found.share,
        spread: !found.elsewhere.is_empty() || !found.stands_out,
        elsewhere: stretches.collect(),
        candidates: (before + 1..=after).map(id).collect(),
        skipped: found.skipped.iter().copied().map(id).collect(),
    };
    json::render_with(fields, report)
}
