//! What `explain` says about a counter or an instruction.

use super::align::changes;
use super::keys::catalogue::{self, *};
use super::keys::spelling::{Class, spell};
use super::keys::tables::{Table, kind_name, kind_number, number_in};
use super::keys::version::{Version, instructions, is_number};
use super::naming::families::{Families, Kind};
use super::naming::kinds;
use crate::document::{Block, Item, Mark};
use crate::formats::pystats::judge::gauges;
use crate::judge::Direction;
use crate::judge::Gauge;
use crate::model::{Key, NameTable, Run, Shape, Text, distinct, text};

/// Every key pattern, phrase and instruction that has an explanation.
pub fn known_terms() -> impl Iterator<Item = &'static str> {
    let spellings =
        |entry: &Entry| entry.phrases().map(|(phrase, _)| phrase).chain([entry.pattern]);
    ENTRIES.iter().flat_map(spellings).chain(instructions().map(|[name, _]| name))
}

/// The catalogue's entry for a key or a phrase. The index may be written as `*` or left out.
pub fn look_up(term: &str) -> Option<(&'static Entry, Key)> {
    let spelled = spell(term);
    let exact = catalogue::entry(&spelled.key).filter(|_| spelled.class == Class::Known);
    exact.map(|entry| (entry, spelled.key)).or_else(|| {
        let is_term = |text: &str| {
            [text, text.trim_end_matches("[*]")].iter().any(|text| text.eq_ignore_ascii_case(term))
        };
        let entry = ENTRIES.iter().find(|entry| {
            is_term(entry.pattern) || entry.phrases().any(|(phrase, _)| is_term(phrase))
        })?;
        Some((entry, Key::new(entry.pattern)))
    })
}

/// Explains a term, or returns `None` if no version is known to have it. Families and failure kinds
/// are described as `runs` have them, or as the built-in releases do if there are no runs.
pub fn explain(term: &str, runs: &[Run]) -> Option<Vec<Block>> {
    let upper = term.to_ascii_uppercase();
    let is_measure = |(gauge, _): &&(&Gauge, &str)| {
        [gauge.name, gauge.label].iter().any(|name| name.eq_ignore_ascii_case(term))
    };
    let (title, summary, facts) = match look_up(term) {
        Some((entry, key)) => {
            (key.to_string(), Text::marked(entry.explanation), counter_facts(entry, &key, runs))
        }
        None if let Some((gauge, meaning)) = gauges::MEANINGS.iter().find(is_measure) => {
            let role = "Each benchmark is judged by this measure, and lower is better";
            (gauge.name.to_owned(), Text::marked(meaning), vec![role.into()])
        }
        None if is_kind(&upper) => {
            return explain(
                &Shape::of(FAILURE_KINDS).with_indexes(["*", &upper]).to_string(),
                runs,
            );
        }
        None if is_uop(&upper) => return explain(&key_of(UOP_EXECUTIONS, &upper), runs),
        None => {
            let [name, releases] = instructions().find(|[name, _]| *name == upper)?;
            let (summary, facts) = instruction_facts(name, releases, runs);
            (upper, summary, facts)
        }
    };
    let items = facts.into_iter().map(|text| Item {
        mark: Mark::Plain,
        text: if text.to_string().ends_with('.') { text } else { text.then(".") },
    });
    Some(vec![
        Block::Heading(1, Text::code(title)),
        Block::Paragraph(summary),
        Block::List(items.collect()),
    ])
}

/// Whether `name` is a failure kind of some family, and not also the name of an instruction.
fn is_kind(name: &str) -> bool {
    let has_kind = |version| {
        let (kinds, families) =
            (built_in(version, Table::FailureKinds), built_in(version, Table::Specialized));
        families.values().any(|family| kind_number(&kinds, family, name).is_some())
    };
    instructions().all(|[instruction, _]| instruction != name) && releases().any(has_kind)
}

fn is_uop(name: &str) -> bool {
    name.len() > 1
        && name.starts_with('_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn direction(direction: Direction) -> Text {
    text!(
        "Direction: ",
        match direction {
            Direction::LowerIsBetter => "lower is better",
            Direction::HigherIsBetter => "higher is better",
            Direction::Neutral => "neutral",
        }
    )
}

fn counter_facts(entry: &Entry, key: &Key, runs: &[Run]) -> Vec<Text> {
    let is_generic = entry.pattern == EXECUTIONS && Family::of(key.index(), runs).is_rated_generic;
    let mut facts =
        vec![direction(if is_generic { Direction::LowerIsBetter } else { entry.direction })];
    let printed = |(phrase, since): (&str, Option<Version>)| {
        let example = if entry.is_histogram() || entry.pattern == EVAL_CALLS {
            Key::new(phrase)
        } else {
            Shape::of(phrase).with_indexes(key.indexes())
        };
        text!(
            Text::code(example.as_str()),
            since.map(|version| format!(" from {}", version.name())).unwrap_or_default()
        )
    };
    let phrases = entry.phrases().map(printed).reduce(|old, new| text!(old, ", or as ", new));
    facts.extend(phrases.map(|phrases| text!("CPython prints it as ", phrases)));
    let (root, rest) = key.as_str().split_at(key.root().len());
    facts.push(text!(
        "In ",
        Text::code("pystats.h"),
        " it is ",
        Text::code(format!("{root}_stats{rest}"))
    ));
    let instruction = instructions().find(|[name, _]| root == "opcode" && *name == key.index());
    facts.push(text!(
        "Versions: ",
        match (instruction, entry.versions.strip_suffix('-')) {
            (Some([_, releases]), _) => releases.replace(' ', ", "),
            (None, Some(first)) => format!("{first} and later"),
            (None, None) => entry.versions.replace('-', " to "),
        }
    ));
    facts.extend(entry.idle_from.map(|version| {
        text!("From ", version.name(), " it is printed but never counted, so reports show n/a")
    }));
    facts
        .extend(key.is_maximum.then(|| text!("Processes and benchmarks combine as their highest")));
    if let (FAILURE_KINDS, [family, kind]) = (entry.pattern, key.indexes()) {
        let numbers = Text::list(releases().filter_map(|version| kind_in(version, family, kind)));
        facts.extend((!numbers.is_empty()).then(|| text!("This kind is ", numbers)));
        facts.splice(..0, meanings(family, kind, runs));
    }
    facts
}

/// What a failure kind means in one family or, if `family` is `*`, in every family that has the kind.
fn meanings(family: &str, kind: &str, runs: &[Run]) -> Vec<Text> {
    let in_run = |run: &Run| -> Vec<Text> {
        let families = distinct(Table::Specialized.of(&run.about).values());
        let meaning = |candidate: &String| {
            let kind =
                kind_name(Table::FailureKinds.of(&run.about), candidate, kind).unwrap_or(kind);
            let sentences = kinds::describe(&run.about, candidate, kind).into_iter();
            Some(text!(
                "For ",
                Text::code(candidate),
                ": ",
                sentences.reduce(|a, b| text!(a, " ", b))?
            ))
        };
        families
            .into_iter()
            .filter(|candidate| ["*", candidate.as_str()].contains(&family))
            .filter_map(meaning)
            .collect()
    };
    let built_in: Vec<Run> = releases().filter(|_| runs.is_empty()).map(release).collect();
    built_in
        .iter()
        .chain(runs)
        .rev()
        .map(in_run)
        .find(|meanings| !meanings.is_empty())
        .unwrap_or_default()
}

/// Turns an `EVAL_CALL_` or `SPEC_FAIL_` macro into its key. Any other term stays as it is.
pub fn without_c_name(term: &str) -> String {
    let upper = term.to_ascii_uppercase();
    if let Some(name) = upper.strip_prefix("EVAL_CALL_") {
        return key_of(EVAL_CALLS, name);
    }
    let Some(name) = upper.strip_prefix("SPEC_FAIL_") else { return term.to_owned() };
    let in_release = |version: Version| {
        let kinds = built_in(version, Table::FailureKinds);
        let (number, _) =
            kinds.iter().find(|(_, macros)| macros.split(' ').any(|known| known == name))?;
        let families =
            distinct(version.built_in_names(Table::Specialized).map(|(_, family)| family));
        let key = |family: &str| {
            let kind = kind_name(&kinds, family, number)
                .filter(|&kind| kinds::macro_of(&kinds, family, kind) == Some(name))?;
            Some(Shape::of(FAILURE_KINDS).with_indexes([family, kind]))
        };
        match families.into_iter().filter_map(key).collect::<Vec<_>>().as_slice() {
            [] => None,
            [only] => Some(only.clone()),
            [.., last] => Some(last.with_indexes(["*", last.indexes()[1]])),
        }
    };
    releases().filter_map(in_release).last().map_or_else(|| term.to_owned(), |key| key.to_string())
}

/// A run with a release's tables and no counts.
fn release(version: Version) -> Run {
    let mut run = Run::default();
    run.about.versions = vec![version.name().to_owned()];
    for table in [Table::Specialized, Table::FailureKinds] {
        table.set(&mut run.about, built_in(version, table));
    }
    run
}

fn releases() -> impl Iterator<Item = Version> {
    Version::all().filter(|&version| version.is_release())
}

fn built_in(version: Version, table: Table) -> NameTable {
    version
        .built_in_names(table)
        .map(|(entry, value)| (entry.to_owned(), value.to_owned()))
        .collect()
}

/// A failure kind's name in one version if `kind` is a number, and its number if `kind` is a name.
fn kind_in(version: Version, family: &str, kind: &str) -> Option<Text> {
    let kinds = built_in(version, Table::FailureKinds);
    let other = if is_number(kind) {
        kind_name(&kinds, family, kind)
    } else {
        kind_number(&kinds, family, kind)
    };
    Some(text!(Text::code(other?), " in ", version.name()))
}

/// An instruction's place in its family, according to the last run in which it has a family.
/// Without runs, the newest such release is used.
#[derive(Default)]
struct Family {
    parent: Option<String>,
    members: Vec<String>,
    release: &'static str,
    is_rated_generic: bool,
}

impl Family {
    fn of(opcode: &str, runs: &[Run]) -> Self {
        let in_run = |run: &Run| {
            let families = Families::of(run);
            let family = families.family_of(opcode)?;
            let members =
                families.members().filter(|&member| families.family_of(member) == Some(opcode));
            Some(Self {
                parent: (family != opcode).then(|| family.to_owned()),
                members: members.map(str::to_owned).collect(),
                release: Version::range_of(run).end().release().name(),
                is_rated_generic: families.kind(opcode) == Kind::Generic,
            })
        };
        let built_in: Vec<Run> = releases().filter(|_| runs.is_empty()).map(release).collect();
        built_in.iter().chain(runs).rev().find_map(in_run).unwrap_or_default()
    }
}

fn instruction_facts(name: &str, releases: &str, runs: &[Run]) -> (Text, Vec<Text>) {
    let family = Family::of(name, runs);
    let what = match &family.parent {
        Some(parent) => text!("A specialized form of ", Text::code(parent), "."),
        None if family.members.is_empty() => {
            text!("A tier-1 instruction with no specialized forms.")
        }
        None => {
            text!("The generic instruction of a family: it runs where no specialized form does.")
        }
    };
    let summary = text!(what, " ", Text::code(key_of(EXECUTIONS, name)), " counts its executions.");
    let mut facts = vec![
        direction(if family.is_rated_generic {
            Direction::LowerIsBetter
        } else {
            Direction::Neutral
        }),
        text!("Versions: ", releases.replace(' ', ", ")),
    ];
    facts.extend((!family.members.is_empty()).then(|| {
        text!(
            format!("Specialized forms in {}: ", family.release),
            Text::names(&family.members, 30)
        )
    }));
    let numbers = Text::list(self::releases().filter_map(|version| {
        Some(text!(
            Text::code(key_of("opcode[*]", number_in(&built_in(version, Table::Opcodes), name)?)),
            " in ",
            version.name()
        ))
    }));
    facts.extend((!numbers.is_empty()).then(|| text!("CPython prints it as ", numbers)));
    facts.extend(changes::history(name, |name| instructions().any(|[known, _]| known == name)));
    (summary, facts)
}
