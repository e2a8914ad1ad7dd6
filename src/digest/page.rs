//! The report on a history: first the regressions that still stand, and then everything else that happened.

use super::{columns, plots, wording};
use crate::document::{Block, Cell, Column, Item, Mark, Table, counted};
use crate::input::note_on_bad_files;
use crate::model::{Arrange, Effect, HEAD, Text, text};
use crate::report::{View, gates};
use crate::series::{History, Move, Step, Unjudged};

const MOST_MOVES: usize = 12;
const MOST_REASONS: usize = 3;
const MOST_NAMED: usize = 10;

/// The sections for major steps, in their order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Regression,
    Unconfirmed,
    Mixed,
    Improvement,
    Undone,
}

const SECTIONS: [(Standing, &str); 5] = [
    (Standing::Regression, "Regressions that still stand"),
    (Standing::Unconfirmed, "In the newest run, and not yet confirmed"),
    (Standing::Mixed, "Gains with losses"),
    (Standing::Improvement, "Improvements"),
    (Standing::Undone, "Later undone"),
];

fn steps_that(history: &History, standing: Standing) -> Vec<&Step> {
    let standing_of = |step: &Step| match step.effect {
        _ if step.is_unconfirmed => Standing::Unconfirmed,
        _ if step.undone_by().is_some() => Standing::Undone,
        Effect::Worse => Standing::Regression,
        Effect::Better => Standing::Improvement,
        _ => Standing::Mixed,
    };
    let newest_first = history.steps.iter().rev();
    newest_first.filter(|step| !step.is_minor && standing_of(step) == standing).collect()
}

pub fn digest(history: &History, view: View) -> Vec<Block> {
    let [first, last] =
        [0, history.runs.len() - 1].map(|at| Text::code(&history.runs[at].about.label));
    let mut blocks = vec![
        Block::Heading(1, text!(history.words.title, " history: ", first, " → ", last)),
        Block::Paragraph(headline(history)),
        Block::List(warnings(history)),
    ];
    blocks.extend(gates(&history.gates, &[]));
    blocks.extend(columns::table(history));
    for (standing, title) in SECTIONS {
        let steps = steps_that(history, standing);
        blocks.extend((!steps.is_empty()).then(|| Block::Heading(2, title.into())));
        for step in steps {
            let text = wording::step(history, step);
            blocks.push(Block::Paragraph(Text::marked_as(step.effect, text)));
            let is_urgent = step.effect == Effect::Worse && standing != Standing::Undone;
            if is_urgent {
                blocks.extend(details(history, step));
            } else if matches!(view, View::Full | View::Comment) {
                blocks.push(Block::Fold {
                    summary: "Details".into(),
                    blocks: details(history, step),
                });
            }
        }
    }
    if !history.creeps.is_empty() {
        let item = |creep| Item { mark: Mark::Plain, text: wording::creep(history, creep) };
        blocks.push(Block::Heading(2, "Slow creep".into()));
        blocks.push(Block::List(history.creeps.iter().map(item).collect()));
    }
    blocks.push(Block::Heading(2, "The series".into()));
    blocks.push(Block::List(remarks(history)));
    blocks.extend(minor_steps(history).filter(|_| matches!(view, View::Full | View::Comment)));
    blocks.push(Block::Plots(plots::plots(history)));
    blocks.retain(|block| !matches!(block, Block::List(items) if items.is_empty()));
    blocks
}

fn headline(history: &History) -> Text {
    let count = |standing| steps_that(history, standing).len();
    let creeping = history.creeps.iter().filter(|creep| creep.effect == Effect::Worse).count();
    let result = match count(Standing::Regression) + creeping {
        0 => Text::strong("No confirmed regression stands."),
        1 => Text::marked_as(Effect::Worse, Text::strong("1 regression still stands.")),
        all => {
            Text::marked_as(Effect::Worse, Text::strong(format!("{all} regressions still stand.")))
        }
    };
    let others = [
        (Standing::Improvement, "improvement"),
        (Standing::Mixed, "mixed step"),
        (Standing::Undone, "undone step"),
    ];
    let others = others.into_iter().filter(|&(standing, _)| count(standing) > 0);
    let others = Text::list(others.map(|(standing, noun)| counted(count(standing), noun).into()));
    let runs = counted(history.runs.len(), "run");
    let rest = match others.is_empty() {
        true => text!(runs, " were compared."),
        false => text!("The ", runs, " brought ", others, "."),
    };
    let newest =
        match steps_that(history, Standing::Unconfirmed).iter().map(|step| step.effect).min() {
            Some(Effect::Worse) => {
                let alarm =
                    Text::marked_as(Effect::Worse, Text::strong("The newest run is worse."));
                return text!(alarm, " ", result, " ", rest);
            }
            Some(_) => " The newest run changed something.".into(),
            None => Text::default(),
        };
    text!(result, " ", rest, newest)
}

fn warnings(history: &History) -> Vec<Item> {
    let left_out = history.left_out.iter().map(|run| {
        let end = if run.reason.ends_with('?') { "" } else { "." };
        text!("Left out ", Text::code(&run.name), ": ", Text::marked(&run.reason), end)
    });
    let damaged = history.runs.iter().filter_map(|run| {
        Some(text!("In ", Text::code(&run.about.label), ", ", note_on_bad_files(run)?.text.clone()))
    });
    let unjudged = history.unjudged().into_iter().map(|Unjudged { runs, benchmarks, reason }| {
        let (between, names) =
            (wording::between(history, runs), Text::names(&benchmarks, MOST_NAMED));
        match reason {
            Some(reason) => text!(between, ", in ", names, ": ", reason.clone()),
            None => {
                text!(between, ": the work may differ in ", names, ", which could not be judged.")
            }
        }
    });
    left_out.chain(damaged).chain(unjudged).map(|text| Item { mark: Mark::Warning, text }).collect()
}

fn details(history: &History, step: &Step) -> Vec<Block> {
    let has_times = step.moves.iter().any(|moved| moved.time.is_some());
    let has_fates = step.moves.iter().any(|moved| moved.undone_by != step.undone_by());
    let row = |moved: &Move| {
        let time = has_times.then(|| {
            moved.time.as_ref().map_or(Cell::Missing, |time| Cell::Text(time.pace().into()))
        });
        let fate = has_fates.then(|| {
            wording::fate(history, moved.undone_by, false).map_or(Cell::Empty, Cell::Text)
        });
        let cells =
            [Text::code(&moved.benchmark), wording::shifts(&moved.shifts).into()].map(Cell::Text);
        cells.into_iter().chain(time).chain(fate).collect()
    };
    let titles =
        [("Benchmark", true), ("What moved", true), ("Time", has_times), ("Since", has_fates)];
    let mut table = Table {
        columns: titles
            .into_iter()
            .filter(|&(_, is_shown)| is_shown)
            .map(|(title, _)| Column::left(title))
            .collect(),
        rows: step.moves.iter().filter(|moved| !moved.shifts.is_empty()).map(row).collect(),
        ..Table::default()
    };
    table.truncate(MOST_MOVES);
    let reasons = step.findings.iter().take(MOST_REASONS);
    let reasons: Vec<Item> =
        reasons.map(|finding| Item { mark: Mark::Plain, text: finding.sentence.clone() }).collect();
    let mut blocks = Vec::new();
    blocks.extend((!table.rows.is_empty()).then_some(Block::Table(table)));
    blocks.extend((!reasons.is_empty()).then_some(Block::List(reasons)));
    if let Some(command) = wording::bisect(history, step) {
        blocks.push(Block::Paragraph("To find the commit, run this in a CPython checkout:".into()));
        blocks.push(Block::Command(command));
    }
    blocks
}

fn remarks(history: &History) -> Vec<Item> {
    let days = [history.runs.first(), history.runs.last()].map(|run| wording::day(run?));
    let order = match days {
        [Some(first), Some(last)] if history.is_by_date => {
            format!("in the order of their commit dates, from {first} to {last}.")
        }
        _ => "in the order given.".to_owned(),
    };
    let benchmarks = counted(history.tracks.len(), "benchmark");
    let mut remarks =
        vec![text!(counted(history.runs.len(), "run"), " of ", benchmarks, ", ", order)];
    if !history.unstable.is_empty() {
        let all = Text::list(history.unstable.iter().map(wording::unstable));
        remarks.push(text!("Unstable, so that only a larger change shows: ", all, "."));
    }
    let newest = history.runs.len() - 1;
    let names = |is_meant: &dyn Fn(&[usize]) -> bool| -> Vec<&str> {
        history
            .tracks
            .iter()
            .filter(|track| is_meant(&track.runs))
            .map(|track| &*track.name)
            .collect()
    };
    let changes_of_suite = [
        ("Added after the first run: ", names(&|runs| runs[0] > 0)),
        ("Missing from the newest run: ", names(&|runs| runs.last() != Some(&newest))),
    ];
    for (lead, names) in changes_of_suite.into_iter().filter(|(_, names)| !names.is_empty()) {
        remarks.push(text!(lead, Text::names(&names, MOST_NAMED), "."));
    }
    remarks.into_iter().map(|text| Item { mark: Mark::Plain, text }).collect()
}

fn minor_steps(history: &History) -> Option<Block> {
    let mut minor: Vec<&Step> = history.steps.iter().filter(|step| step.is_minor).collect();
    minor.arrange_by_key(|step| std::cmp::Reverse(step.runs[HEAD]));
    let item = |step: &&Step| Item { mark: Mark::Plain, text: wording::step(history, step) };
    (!minor.is_empty()).then(|| Block::Fold {
        summary: text!(counted(minor.len(), "minor step"), ": under 2%, under 0.1% of a benchmark's instructions, or in one benchmark's increfs alone"),
        blocks: vec![Block::List(minor.iter().map(item).collect())],
    })
}
