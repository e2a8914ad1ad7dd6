//! Makes one run of the files found in an input: which count, and for which benchmark.

use std::cmp::Reverse;
use std::path::Path;

use super::error::{InputError, Problem};
use super::limits;
use super::merge::conflict;
use super::piece::{Piece, Scope};
use super::source::{Source, unpacked_name};
use super::walk::Found;
use super::{timings, totals};
use crate::document::counted;
use crate::model::{About, Arrange, Fact, Map, Note, NoteKind, Run, Text, text};

const MOST_NAMED: usize = 100;
const BAD_FILE: &str = "bad file";

/// What to do about a file that cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadFiles {
    Refuse,
    Skip,
}

pub fn assemble(root: &Path, found: Found, bad_files: BadFiles) -> Result<Run, InputError> {
    let Found { mut pieces, mut problems, .. } = found;
    pieces.arrange_by(|a, b| a.sources.cmp(&b.sources));
    problems.arrange_by(|a, b| a.0.cmp(&b.0));
    let (foreign, mut bad): (Vec<_>, Vec<_>) =
        problems.into_iter().partition(|(_, problem)| problem.foreign);

    let timed: Vec<Piece> = pieces.extract_if(.., |piece| piece.scope == Scope::Timings).collect();
    totals::drop_beside_their_parts(&mut pieces)?;
    let unnamed = drop_odd_pieces(&mut pieces, &mut bad);
    if pieces.is_empty() && (timed.is_empty() || !bad.is_empty()) {
        let nothing = Problem::new(
            "holds no dumps, JSON files or logs; did the run write its files elsewhere?",
        );
        let first = bad.into_iter().chain(foreign).next();
        return Err(first.map_or_else(
            || nothing.in_file(root.display()),
            |(source, problem)| problem.in_file(source),
        ));
    }
    if bad_files == BadFiles::Refuse && !bad.is_empty() {
        let others = bad.len() as u64 - 1 + unnamed;
        let (source, mut problem) = bad.swap_remove(0);
        let or = if problem.message.contains("; ") { ", or" } else { ";" };
        let more = if others > 0 {
            format!(" and {}", counted(others, "other bad file"))
        } else {
            String::new()
        };
        problem.message += &format!("{or} pass --skip-bad-files to leave it{more} out");
        return Err(problem.in_file(source));
    }

    let Some(first) = pieces.first().map(|piece| piece.sources[0].clone()) else {
        return timings::alone(timed).map(|run| labelled(run, root, None));
    };
    let folder = name_benchmarks(&mut pieces)?;
    let mut run = add_up(root, pieces)?;
    timings::attach(&mut run, &first, timed);
    run.about.notes.extend(left_out_notes(&bad, unnamed, &foreign));
    Ok(labelled(run, root, folder))
}

/// Makes a run of each input that has something to add, for inputs that are to be summed. The same files are
/// passed over as inside a folder, so that a shell's `FOLDER/*` gives the same result as `FOLDER`.
pub fn assemble_parts<'a>(
    roots: &[&'a Path],
    mut found: Vec<Found>,
    bad_files: BadFiles,
) -> Result<Vec<(&'a Path, Run)>, InputError> {
    let whole_inputs = found.iter().flat_map(|input| &input.pieces);
    let sums = totals::among_files(whole_inputs.filter(|piece| piece.sources[0].is_whole_input()));
    for input in &mut found {
        let pieces = input.pieces.extract_if(.., |piece| sums.contains(&piece.sources[0]));
        let passed_over =
            |mut total: Piece| (total.sources.remove(0), Problem::foreign("is a total"));
        input.problems.extend(pieces.map(passed_over));
    }
    let is_counted = |input: &Found| input.pieces.iter().any(|piece| piece.scope != Scope::Timings);
    let has_counts = found.iter().any(is_counted);

    let adds_nothing = |(root, input): &(&Path, Found)| {
        let is_foreign = input.problems.iter().all(|(_, problem)| problem.foreign);
        has_counts && !is_counted(input) && is_foreign && (root.is_file() || input.is_only_links())
    };
    let (idle, parts): (Vec<_>, Vec<_>) = roots.iter().copied().zip(found).partition(adds_nothing);
    let counted =
        parts.iter().find_map(|(_, input)| Some(input.pieces.first()?.sources[0].clone()));
    let part = |(root, input)| Ok((root, assemble(root, input, bad_files)?));
    let mut parts: Vec<(&Path, Run)> = parts.into_iter().map(part).collect::<Result<_, _>>()?;

    let (timed, foreign): (Vec<_>, Vec<_>) =
        idle.into_iter().map(|(_, input)| (input.pieces, input.problems)).unzip();
    let first = &mut parts[0].1;
    first.about.notes.extend(left_out_notes(&[], 0, &foreign.concat()));
    if let Some(counted) = counted {
        timings::attach(first, &counted, timed.into_iter().flatten().collect());
    }
    Ok(parts)
}

/// Labels a run after its input, unless it has a label. `folder` is the innermost folder that holds
/// all of the run's files.
fn labelled(mut run: Run, root: &Path, folder: Option<String>) -> Run {
    if run.about.label.is_empty() {
        run.about.label = label_of(root);
        if run.is_sums() {
            let folder = folder.unwrap_or_else(|| run.about.label.clone());
            run.about.provenance.insert(Fact::FOLDER.into(), folder);
        }
    }
    run
}

/// Keeps the pieces of the version that most files have, and moves those that conflict with them to
/// `bad`. A piece names only its first few files, so this returns how many more were dropped.
fn drop_odd_pieces(pieces: &mut Vec<Piece>, bad: &mut Vec<(Source, Problem)>) -> u64 {
    if pieces.iter().all(|piece| piece.run.about.is(&pieces[0].run.about)) {
        return 0;
    }
    let dialect = |piece: &Piece| (piece.run.about.kind.clone(), piece.run.about.versions.clone());
    let mut files = Map::default();
    for piece in pieces.iter() {
        *files.entry(dialect(piece)).or_insert(0u128) += u128::from(piece.run.files().unwrap_or(1));
    }
    // In a tie the newer version wins: the stale files in a dump folder are the older ones.
    pieces.arrange_by_key(|piece| Reverse((files[&dialect(piece)], dialect(piece))));

    let mut rest: Option<About> = None;
    let mut unnamed = 0;
    pieces.retain(|Piece { run, sources, scope, .. }| {
        if files.len() == 1 && *scope == Scope::Processes {
            return true;
        }
        let rest = rest.get_or_insert_with(|| About::clone(&run.about));
        let Some(conflict) = conflict(rest, &run.about) else {
            rest.absorb(&run.about);
            return true;
        };
        let may_be_a_run = sources[0].folders().len() > 1;
        let advice = if may_be_a_run {
            "give a folder of runs to `pystats-diff history`, or move it away"
        } else {
            "move it away"
        };
        let problem = Problem::new(format!("{conflict}; {advice}"));
        bad.extend(sources.iter().map(|source| (source.clone(), problem.clone())));
        if sources.len() == Piece::NAMED_SOURCES {
            unnamed += run.files().unwrap_or(0).saturating_sub(sources.len() as u64);
        }
        false
    });
    bad.arrange_by(|a, b| a.0.cmp(&b.0));
    pieces.arrange_by(|a, b| a.sources.cmp(&b.sources));
    unnamed
}

/// Names each piece's benchmark after its sub-folder. Returns the innermost folder that holds all the pieces.
fn name_benchmarks(pieces: &mut [Piece]) -> Result<Option<String>, InputError> {
    let folders: Vec<_> = pieces.iter().map(|piece| piece.sources[0].folders()).collect();
    let wrappers = (0..folders[0].len())
        .take_while(|&at| folders.iter().all(|path| path.get(at) == folders[0].get(at)))
        .count();
    let mut places: Map<Option<String>, (Scope, Source)> = Map::default();
    let several = pieces.len() > 1;
    for (piece, folders) in pieces.iter_mut().zip(&folders).filter(|_| several) {
        let source = &piece.sources[0];
        let stated_names = piece.run.names();
        let benchmark = match stated_names.first() {
            Some(name) if stated_names.len() == 1 => Some((*name).to_owned()),
            Some(_) => {
                return Err(ambiguous(source, "is a whole suite, but other runs lie beside it"));
            }
            None => folders.get(wrappers).cloned(),
        };
        if let Some((scope, other)) =
            places.insert(benchmark.clone(), (piece.scope, source.clone()))
            && (scope, piece.scope) != (Scope::Processes, Scope::Processes)
        {
            return Err(ambiguous(
                source,
                &format!("and {} may hold the same counts, or different runs", other.relative()),
            ));
        }
        if let Some(name) = benchmark {
            piece.run = std::mem::take(&mut piece.run).named(&name);
        }
    }
    if let Some((_, loose)) = places.get(&None).filter(|_| places.len() > 1) {
        return Err(ambiguous(
            loose,
            "belongs to no benchmark, but other counts lie in sub-folders or in files of one benchmark",
        ));
    }
    Ok(folders[0][..wrappers].last().cloned())
}

fn ambiguous(source: &Source, cause: &str) -> InputError {
    let advice = "name the file or folder that you mean, add them up with `pystats-diff convert`, or compare them with `pystats-diff history`";
    Problem::new(format!("{cause}; {advice}")).in_file(source)
}

fn add_up(root: &Path, mut pieces: Vec<Piece>) -> Result<Run, InputError> {
    let first = &pieces[0];
    let other_run = |odd: &Piece, how: &str| {
        Err(ambiguous(&odd.sources[0], &format!("{how} than {}", first.sources[0].relative())))
    };
    if let Some(odd) = pieces.iter().find(|odd| odd.run.about.is_other_commit(&first.run.about)) {
        return other_run(odd, "is from another commit");
    }
    if let Some(odd) = pieces.iter().find(|odd| odd.run.repeats() != first.run.repeats()) {
        return other_run(odd, "has another number of repeats");
    }
    // A snapshot in a benchmark's folder is labelled after that benchmark, which is no label for the suite.
    let is_nested = pieces.len() > 1 && !first.sources[0].folders().is_empty();
    if is_nested && first.run.fact(Fact::COMMIT).is_none() {
        pieces[0].run.about.label.clear();
    }
    let run = Run::sum(pieces.into_iter().map(|piece| piece.run).collect());
    if run.keys().len() > limits::DISTINCT_KEYS {
        return Err(Problem::too_many_keys().in_file(root.display()));
    }
    Ok(run)
}

/// The note that names the files which a run lost because they could not be read.
pub fn note_on_bad_files(run: &Run) -> Option<&Note> {
    let names_them = |note: &&Note| {
        let text = note.text.to_string();
        note.kind == NoteKind::Skipped
            && text.split(':').next().is_some_and(|lead| lead.contains(BAD_FILE))
    };
    run.about.notes.iter().find(names_them)
}

fn left_out_notes(
    bad: &[(Source, Problem)],
    unnamed: u64,
    foreign: &[(Source, Problem)],
) -> Vec<Note> {
    let names = |files: &[(Source, Problem)]| {
        Text::names(
            &files.iter().map(|(source, _)| source.relative()).collect::<Vec<_>>(),
            MOST_NAMED,
        )
    };
    let mut notes = Vec::new();
    if !bad.is_empty() {
        let more = if unnamed > 0 { format!(", and {unnamed} more.") } else { ".".to_owned() };
        let count = counted(bad.len() as u64 + unnamed, BAD_FILE);
        notes.push(Note::new(
            NoteKind::Skipped,
            text!(format!("left out {count}: "), names(bad), more),
        ));
    }
    if !foreign.is_empty() {
        let count = counted(foreign.len(), "file");
        notes.push(Note::new(
            NoteKind::Skipped,
            text!(format!("passed over {count} with nothing to add: "), names(foreign), "."),
        ));
    }
    notes
}

pub fn label_of(root: &Path) -> String {
    if root == Path::new("-") {
        return "stdin".to_owned();
    }
    let resolved = if root.file_name().is_some() { None } else { root.canonicalize().ok() };
    let name = resolved
        .as_deref()
        .unwrap_or(root)
        .file_name()
        .unwrap_or(root.as_os_str())
        .to_string_lossy();
    let name = unpacked_name(&name);
    let stem =
        [".json", ".txt", ".log", ".pystats"].iter().find_map(|ending| name.strip_suffix(ending));
    stem.filter(|stem| !stem.is_empty()).unwrap_or(name).to_owned()
}
