//! Writes what `summarize_stats.py --json-output` would, in the words of the run's own version.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::ser::SerializeMap;

use super::keys::catalogue::FREE_FORM;
use super::keys::catalogue::{self, key_of};
use super::keys::tables::Table;
use super::keys::version::Version;
use super::naming::numbers::restore_numbers;
use super::read::bench_runner::METADATA;
use crate::model::{Key, Run, Shape, grouped};

pub fn peer_json(run: &Run) -> serde_json::Result<String> {
    let mut run = run.clone();
    restore_numbers(&mut run);
    serde_json::to_string(&PeerJson(&run))
}

struct PeerJson<'a>(&'a Run);

impl Serialize for PeerJson<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let run = self.0;
        let versions = Version::range_of(run);
        // The script shows some rows in the order of the file, so keys are written in the catalogue's order.
        let position = |key| catalogue::entry(key).map_or(usize::MAX, |entry| entry.position);
        let counters = grouped(run.counters().map(|(key, count)| ((position(key), key), count)));
        let mut map = serializer.serialize_map(None)?;
        for opcode in Table::Flagged.of(&run.about).keys() {
            map.serialize_entry(
                &key_of("opcode[*].specializable", opcode),
                &run.files().unwrap_or(1),
            )?;
        }
        for ((_, key), counts) in counters {
            let count = counts.into_iter().fold(0, |total, count| key.combine(total, count));
            map.serialize_entry(&printed(key, *versions.start()), &count)?;
        }
        if let Some(files) = run.files() {
            map.serialize_entry("__nfiles__", &files)?;
        }
        if !versions.end().has_numeric_opcodes() {
            let defines = |table: Table| -> BTreeMap<&String, Vec<&str>> {
                table
                    .of(&run.about)
                    .iter()
                    .map(|(number, names)| (number, names.split(' ').collect()))
                    .collect()
            };
            map.serialize_entry(
                "_specialized_instructions",
                &Table::Specialized.of(&run.about).keys().collect::<Vec<_>>(),
            )?;
            map.serialize_entry("_stats_defines", &defines(Table::EvalCalls))?;
            map.serialize_entry("_defines", &defines(Table::FailureKinds))?;
        }
        let metadata: BTreeMap<&str, &str> =
            METADATA.iter().filter_map(|&(field, fact)| Some((field, run.fact(fact)?))).collect();
        if !metadata.is_empty() {
            map.serialize_entry("metadata", &metadata)?;
        }
        map.end()
    }
}

/// The key as `version` prints it.
fn printed(key: &Key, version: Version) -> String {
    let Some(entry) = catalogue::entry(key) else {
        return match key.as_str().strip_prefix("rare_event.") {
            Some(field) if !field.contains(['.', '[']) => format!("Rare event ({field})"),
            _ if *key == Key::indexed(FREE_FORM, key.index(), "") => key.index().to_owned(),
            _ => key.to_string(),
        };
    };
    let bound = key
        .index()
        .parse()
        .ok()
        .and_then(|bucket| 1u64.checked_shl(bucket))
        .map(|bound| bound.to_string());
    match entry.phrases().filter(|&(_, since)| since <= Some(version)).last() {
        Some((phrase, _)) if !entry.is_histogram() => {
            Shape::of(phrase).with_indexes(key.indexes()).to_string()
        }
        Some((phrase, _)) if let Some(bound) = bound => key_of(phrase, &bound),
        _ => key.to_string(),
    }
}
