//! From runs to a judged report.

use anyhow::{Error, Result, bail, ensure};

use super::Outcome;
use super::args::JudgeArgs;
use super::load::Library;
use crate::compare::{Analysis, Workload, check_rules, select_benchmarks};
use crate::model::{Note, Run};
use crate::report::{Report, Study};

/// Narrows runs to their shared benchmarks. Returns the notes that say so.
pub fn select(runs: &mut [Run], args: &JudgeArgs) -> Result<Vec<Note>> {
    if let [base, head] = runs {
        ensure!(
            base.kind == head.kind,
            "`{}` is a {} run and `{}` a {} run; only runs of one kind can be compared",
            base.label,
            base.kind,
            head.label,
            head.kind
        );
    }
    select_benchmarks(runs, &args.benchmark, workload(args)).map_err(Error::msg)
}

fn workload(args: &JudgeArgs) -> Workload {
    if args.assume_same_workload { Workload::AssumeSame } else { Workload::Check }
}

/// Judges one run or two, and hands the report to `write`. The gates then give the outcome.
pub fn with_report(
    library: &Library,
    mut runs: Vec<Run>,
    args: &JudgeArgs,
    write: impl FnOnce(&Report) -> Result<()>,
) -> Result<Outcome> {
    ensure!(
        runs.len() == 2 || args.fail_on.is_empty(),
        "--fail-on needs two inputs, a base and a head"
    );
    let notes = select(&mut runs, args)?;
    // The process ends soon, and freeing every key would take a tenth of its time.
    let study: &dyn Study = Box::leak(library.format_of(&runs[0])?.study(runs));
    let comparison = study.comparison();
    if let Some(filter) = args
        .filter
        .iter()
        .find(|filter| !comparison.rows().any(|row| filter.matches(row.key.as_str())))
    {
        bail!("the filter `{}` matches no counter{}", filter.text, filter.hint(comparison));
    }
    let analysis = Analysis::new(comparison, &study.criteria(), workload(args), notes);
    let gates = check_rules(
        &args.fail_on,
        comparison,
        &analysis,
        |key| study.meaning(key),
        |text| study.spell(text),
    )
    .map_err(Error::msg)?;
    let mut report = Report { study, analysis, gates, filters: &args.filter };
    report.filter_findings();
    write(&report)?;

    match (report.gates.breaches.first(), report.gates.undecided.first()) {
        (Some(breach), _) => {
            let more = Some(report.gates.breaches.len() - 1)
                .filter(|&more| more > 0)
                .map(|more| format!(" (and {more} more)"));
            super::tell(&format!(
                "failed `{}`: {}{}",
                breach.rule,
                breach.text,
                more.unwrap_or_default()
            ));
            Ok(Outcome::Breach)
        }
        (None, Some(why)) => bail!("{why}"),
        (None, None) => Ok(Outcome::Done),
    }
}
