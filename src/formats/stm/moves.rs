//! Finds each conflict of the base again in the head, after edits have moved its source lines.

use std::cmp::Reverse;

use super::conflict::Conflict;
use crate::model::{Arrange, BASE, HEAD, Map, Set};

/// No common shift is looked for in a function with more than this many pairs of base and head conflicts.
const MOST_CANDIDATES: usize = 10_000;

/// The parts of `File "PATH", line N, in NAME (#OFFSET)`.
#[derive(Clone, Copy)]
struct Place<'a> {
    path: &'a str,
    /// The function's name, or the whole marker if the marker has another form.
    function: &'a str,
    line: i64,
    /// The offset into the function's bytecode, which an edit elsewhere in the file leaves alone.
    offset: Option<u32>,
}

impl<'a> Place<'a> {
    fn of(marker: &'a str) -> Self {
        let parts = || {
            let (path, rest) = marker.strip_prefix("File \"")?.rsplit_once("\", line ")?;
            let (line, name) = rest.split_once(", in ")?;
            let (function, offset) = name
                .strip_suffix(')')
                .and_then(|name| name.rsplit_once(" (#"))
                .map_or((name, None), |(function, offset)| (function, offset.parse().ok()));
            Some(Self { path, function, line: line.parse::<i32>().ok()?.into(), offset })
        };
        parts().unwrap_or(Self { path: "", function: marker, line: 0, offset: None })
    }
}

struct Site<'a> {
    conflict: &'a Conflict,
    paths: [&'a str; 2],
    functions: [&'a str; 2],
    lines: [i64; 2],
    offsets: [Option<u32>; 2],
}

impl<'a> Site<'a> {
    fn of(conflict: &'a Conflict) -> Self {
        let places = conflict.markers.each_ref().map(|marker| Place::of(marker));
        Self {
            conflict,
            paths: places.map(|place| place.path),
            functions: places.map(|place| place.function),
            lines: places.map(|place| place.line),
            offsets: places.map(|place| place.offset),
        }
    }
}

/// Maps each conflict of the base that the head also has to its counterpart in the head.
pub fn pair(sides: &[Vec<Conflict>; 2]) -> Map<&Conflict, &Conflict> {
    let sites = sides.each_ref().map(|side| side.iter().map(Site::of).collect::<Vec<_>>());
    let paths: [Set<&str>; 2] =
        sites.each_ref().map(|sites| sites.iter().flat_map(|site| site.paths).collect());
    let mut functions: Map<_, [Vec<&Site>; 2]> = Map::default();
    for side in [BASE, HEAD] {
        for site in &sites[side] {
            // Two checkouts have different folders, so a path that the other side lacks is matched
            // by file name.
            let files = site.paths.map(|path| match paths[1 - side].contains(path) {
                true => (Some(path), ""),
                false => (None, path.rsplit('/').next().unwrap_or(path)),
            });
            let function = (site.conflict.kind, files, site.functions);
            functions.entry(function).or_default()[side].push(site);
        }
    }
    let mut pairs = Map::default();
    for mut unpaired in functions.into_values() {
        unpaired
            .iter_mut()
            .for_each(|sites| sites.arrange_by_key(|site| (site.lines, site.offsets)));
        let shift = common_shift(&unpaired);
        let shifted = |side, site: &Site| match side {
            BASE => [site.lines[0] + shift[0], site.lines[1] + shift[1]],
            _ => site.lines,
        };
        let looks: [LookOf; _] = [
            &|side, site| (shifted(side, site), site.offsets),
            &|_, site| (site.lines, site.offsets),
            &|side, site| (shifted(side, site), [None; 2]),
            &|_, site| ([0; 2], site.offsets),
            &|_, _| Look::default(),
        ];
        for look in looks {
            pairs.extend(take_pairs(&mut unpaired, look));
        }
    }
    pairs
}

/// The shift in line numbers that most conflicts of one function agree on. In a tie, the smallest wins.
fn common_shift([base, head]: &[Vec<&Site>; 2]) -> [i64; 2] {
    if base.len() * head.len() > MOST_CANDIDATES {
        return [0; 2];
    }
    let mut votes: Map<[i64; 2], (usize, usize)> = Map::default();
    for old in base {
        for new in head {
            let shift = [0, 1].map(|at| new.lines[at] - old.lines[at]);
            let (same_offset, all) = votes.entry(shift).or_default();
            *same_offset += usize::from(old.offsets == new.offsets);
            *all += 1;
        }
    }
    let rank =
        |&(shift, votes): &([i64; 2], _)| (votes, Reverse(shift[0].abs() + shift[1].abs()), shift);
    votes.into_iter().max_by_key(rank).map_or([0; 2], |(shift, _)| shift)
}

/// The lines and offsets by which a site is recognised. What is ignored is the same in all.
type Look = ([i64; 2], [Option<u32>; 2]);
type LookOf<'a> = &'a dyn Fn(usize, &Site) -> Look;

/// Removes and pairs, in source order, the sites with the same `look`, wherever both sides have equally many.
fn take_pairs<'a>(
    unpaired: &mut [Vec<&Site<'a>>; 2],
    look: LookOf,
) -> Vec<(&'a Conflict, &'a Conflict)> {
    let mut alike: Map<Look, [Vec<&Conflict>; 2]> = Map::default();
    for side in [BASE, HEAD] {
        for site in &unpaired[side] {
            alike.entry(look(side, site)).or_default()[side].push(site.conflict);
        }
    }
    alike.retain(|_, [base, head]| base.len() == head.len());
    for side in [BASE, HEAD] {
        unpaired[side].retain(|site| !alike.contains_key(&look(side, site)));
    }
    alike.into_values().flat_map(|[base, head]| base.into_iter().zip(head)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::stm::record::Cause;

    /// Each base conflict's partner, or `-`. All are in one function, written `PATH:LINE` or
    /// `PATH:LINE#OFFSET`.
    fn paired(base: &[&str], head: &[&str]) -> String {
        let conflict = |short: &&str| {
            let (path, place) = short.split_once(':').unwrap();
            let marker = match place.split_once('#') {
                Some((line, at)) => format!("File \"{path}\", line {line}, in f (#{at})"),
                None => format!("File \"{path}\", line {place}, in f"),
            };
            Conflict::new(Cause::WriteRead, [marker.as_bytes(), b""])
        };
        let sides = [base, head].map(|side| crate::model::distinct(side.iter().map(conflict)));
        let pairs = pair(&sides);
        let partner = |old| {
            let new = pairs.get(&conflict(old)).copied();
            head.iter().copied().find(|short| Some(&conflict(short)) == new).unwrap_or("-")
        };
        base.iter().map(partner).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_common_shift_beats_a_line_number_that_is_equal_by_chance() {
        assert_eq!(paired(&["a:10", "a:12"], &["a:12", "a:14"]), "a:12 a:14");
    }

    #[test]
    fn offsets_tell_a_move_from_a_conflict_that_vanished() {
        assert_eq!(paired(&["a:10#0", "a:12#8"], &["a:12#0"]), "a:12#0 -");
        assert_eq!(paired(&["a:10#0", "a:12#8"], &["a:12#8"]), "- a:12#8");
        assert_eq!(paired(&["a:10", "a:12"], &["a:12"]), "- a:12");
    }

    #[test]
    fn an_edit_inside_a_function_moves_only_what_follows_it() {
        assert_eq!(paired(&["a:9#0", "a:20#30"], &["a:9#0", "a:25#44"]), "a:9#0 a:25#44");
    }

    #[test]
    fn what_is_left_over_in_unequal_numbers_stays_apart() {
        assert_eq!(paired(&["a:10", "a:20"], &["a:10", "a:25", "a:27"]), "a:10 -");
    }

    #[test]
    fn folders_may_differ_unless_both_sides_have_the_file() {
        assert_eq!(paired(&["/old/a:10"], &["<ew/a:11"]), "<ew/a:11");
        assert_eq!(paired(&["x/a:10", "y/a:10"], &["y/a:10"]), "- y/a:10");
        assert_eq!(paired(&["a:10"], &["b:10"]), "-");
    }
}
