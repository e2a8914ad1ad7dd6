//! Lists what our tables lack for the CPython tree that `PYSTATS_CPYTHON_TREE` names.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::header;
use super::keys::catalogue::{self, ENTRIES};
use super::keys::spelling::{Class, spell};
use super::keys::tables::{Table, kind_name};
use super::keys::version::{Version, instructions};
use super::naming::checkout;
use crate::model::{About, Key, NameTable, Run};

#[test]
#[ignore = "needs PYSTATS_CPYTHON_TREE"]
fn our_tables_cover_a_cpython_tree() {
    let tree = PathBuf::from(std::env::var_os("PYSTATS_CPYTHON_TREE").unwrap());
    let minor = checkout::minor_version(&tree).unwrap().expect("this is no CPython tree");
    let version = Version::named(&format!("3.{minor}")).expect("version.rs lacks this version");
    let about = checkout::read_tables(&tree, &Run::default()).unwrap().about;
    let sources = c_sources(&tree);
    let lacks = [
        tables(version, &about),
        opcodes(version, &about),
        kinds_in_use(&about, &sources),
        phrases(&sources),
        fields(version, &tree, &sources),
    ];
    assert!(lacks.iter().all(Vec::is_empty), "\n{}", lacks.concat().join("\n"));
}

fn c_sources(tree: &Path) -> String {
    let files = ["Python", "Objects", "Include"].map(|folder| WalkDir::new(tree.join(folder)));
    let paths = files.into_iter().flatten().map(|entry| entry.unwrap().into_path());
    let is_c = |path: &PathBuf| path.extension().is_some_and(|end| end == "c" || end == "h");
    paths.filter(is_c).map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn differences(file: &str, theirs: &BTreeSet<String>, ours: &BTreeSet<String>) -> Vec<String> {
    let lacked = theirs.difference(ours).map(|entry| format!("{file} lacks {entry}"));
    lacked.chain(ours.difference(theirs).map(|entry| format!("only {file} has {entry}"))).collect()
}

fn tables(version: Version, about: &About) -> Vec<String> {
    let entries = |(entry, values): (&str, &str)| -> Vec<String> {
        values.split(' ').map(|value| format!("{entry} {value}")).collect()
    };
    let compare = |table: Table| {
        let theirs = table.of(about).iter().flat_map(|(entry, values)| entries((entry, values)));
        let ours = version.built_in_names(table).flat_map(entries);
        differences(&format!("the table `{}`", table.name()), &theirs.collect(), &ours.collect())
    };
    let mut lacks =
        [Table::FailureKinds, Table::EvalCalls, Table::Specialized].map(compare).concat();
    let theirs: BTreeSet<String> = Table::Sites.of(about).keys().cloned().collect();
    let ours = version.built_in_names(Table::Sites).map(|(site, _)| site.to_owned());
    lacks.extend(differences("the table `site`", &theirs, &ours.collect()));

    let raised: BTreeSet<&str> = theirs.iter().filter_map(|site| site.split(' ').next()).collect();
    let members = Table::Specialized.of(about).iter().flat_map(|(member, family)| [member, family]);
    let members = members.map(String::as_str).filter(|name| !name.starts_with("JUMP_BACKWARD_"));
    let words = [
        ("kinds.tsv", include_str!("data/kinds.tsv"), raised),
        ("operations.tsv", include_str!("data/operations.tsv"), members.collect()),
    ];
    for (file, rows, names) in words {
        let unworded = names.into_iter().filter(|name| !rows.contains(&format!("\n{name}\t")));
        lacks.extend(unworded.map(|name| format!("{file} lacks {name}")));
    }
    lacks
}

fn opcodes(version: Version, about: &About) -> Vec<String> {
    // Opcodes above 255 are pseudo-instructions, which only the compiler uses and which never run.
    let real = Table::Opcodes.of(about).iter().filter(|(number, _)| number.parse::<u8>().is_ok());
    let ours = instructions().filter(|[_, versions]| versions.contains(version.name()));
    let ours = ours.map(|[name, _]| name.to_owned());
    differences("instructions.tsv", &real.map(|(_, name)| name.clone()).collect(), &ours.collect())
}

/// Lists the failure kinds that we would misname, since a family may use a kind named after another family.
fn kinds_in_use(about: &About, sources: &str) -> Vec<String> {
    let kinds: &NameTable = Table::FailureKinds.of(about);
    let lack = |call: &str| {
        let (family, kind) = call.split_once(')')?.0.split_once(", SPEC_FAIL_")?;
        let (number, _) = kinds.iter().find(|(_, all)| all.split(' ').any(|name| name == kind))?;
        let is_named = kind_name(kinds, family, number).is_some_and(|name| kind.ends_with(name));
        (Table::Specialized.of(about).values().any(|name| name == family) && !is_named)
            .then(|| format!("tables.rs does not name kind {number} of {family} {kind}"))
    };
    sources.split("SPECIALIZATION_FAIL(").filter_map(lack).collect()
}

fn phrases(sources: &str) -> Vec<String> {
    let lack = |call: &str| {
        let (phrase, rest) = call.split_once('"')?.0.split_once(": %")?;
        let phrase = phrase.replace("%d", "1").replace("%s", "NOP");
        (rest.is_empty() && !phrase.contains('%') && spell(phrase.trim()).class == Class::Unknown)
            .then(|| format!("counters.tsv lacks the phrase `{phrase}`"))
    };
    // Only the stats printers are searched, because other parts of CPython also print with `fprintf`.
    let start = sources.find("\nprint_spec_stats(").unwrap();
    let printers = sources[start..].split_once("\nprint_stats(").unwrap().0;
    printers.split("fprintf(out, \"").filter_map(lack).collect()
}

fn fields(version: Version, tree: &Path, sources: &str) -> Vec<String> {
    let text = fs::read_to_string(tree.join("Include/cpython/pystats.h")).unwrap();
    let patterns = header::patterns(&text).unwrap();
    let unknown = patterns.iter().filter(|pattern| catalogue::entry(&Key::new(pattern)).is_none());
    let mut lacks: Vec<_> =
        unknown.map(|pattern| format!("counters.tsv lacks {pattern}")).collect();

    let counting: Vec<&str> = sources
        .lines()
        .filter(|line| line.contains("STAT") || line.contains("OPT_") || line.contains("++"))
        .collect();
    let is_judged = |pattern: &str| {
        ["optimization.", "gc["].iter().any(|root| pattern.starts_with(root))
            && patterns.iter().any(|declared| declared == pattern)
    };
    for entry in ENTRIES.iter().filter(|entry| is_judged(entry.pattern)) {
        let field = entry.pattern.rsplit('.').next().unwrap().trim_end_matches("[*]");
        let mentions_field = |line: &&str| {
            line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == field)
        };
        let is_idle = !counting.iter().any(mentions_field);
        if is_idle != entry.idle_from.is_some_and(|first| first <= version) {
            let how = if is_idle { "never incremented" } else { "incremented" };
            lacks.push(format!("counters.tsv does not know that {} is {how}", entry.pattern));
        }
    }
    lacks
}
