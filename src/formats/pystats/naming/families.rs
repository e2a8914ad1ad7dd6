//! Which instructions specialize which.

use std::sync::LazyLock;

use crate::formats::pystats::keys::catalogue::counted_opcodes;
use crate::formats::pystats::keys::tables::Table;
use crate::formats::pystats::keys::tables::is_assumed;
use crate::formats::pystats::keys::version::Version;
use crate::model::{Map, Run, Set, distinct};

/// Families that the rates leave out. Their members only skip bookkeeping, and came in different versions.
pub const UNRATED: [&str; 3] = ["RESUME", "LOAD_CONST", "JUMP_BACKWARD"];

/// Instructions whose names start with a family's name, though they are not members of that family.
const LOOKALIKES: [&str; 5] = [
    "CALL_FUNCTION_EX",
    "CALL_INTRINSIC_1",
    "CALL_INTRINSIC_2",
    "CALL_KW",
    "JUMP_BACKWARD_NO_INTERRUPT",
];

/// The family of every member in the newest version, and of 3.14's `LOAD_CONST` members.
static KNOWN_MEMBERS: LazyLock<Map<&str, &str>> = LazyLock::new(|| {
    Version::NEWEST
        .built_in_names(Table::Specialized)
        .chain([("LOAD_CONST_MORTAL", "LOAD_CONST"), ("LOAD_CONST_IMMORTAL", "LOAD_CONST")])
        .collect()
});

/// The family of a specialized instruction: its known family, or else the longest family that
/// starts its name.
pub fn guess_family(member: &str, is_family: impl Fn(&str) -> bool) -> Option<&str> {
    KNOWN_MEMBERS.get(member).copied().or_else(|| {
        prefixes(member).skip(1).find(|&prefix| is_family(prefix) || UNRATED.contains(&prefix))
    })
}

/// For `A_B_C`, yields `A_B_C`, `A_B` and `A`.
pub fn prefixes(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| Some(name.rsplit_once('_')?.0))
}

/// The family of an instruction that looks specialized, though the run's table lacks it.
pub fn unlisted_family<'a>(run: &Run, opcode: &'a str) -> Option<&'a str> {
    let (members, flagged) = (Table::Specialized.of(&run.about), Table::Flagged.of(&run.about));
    if members.contains_key(opcode)
        || flagged.contains_key(opcode)
        || LOOKALIKES.contains(&opcode)
        || !is_specialization(opcode)
    {
        return None;
    }
    guess_family(opcode, |name| {
        flagged.contains_key(name)
            || members.iter().any(|(member, family)| family == name && is_specialization(member))
    })
}

/// 3.11 and 3.12 also list superinstructions and warm-up forms as members.
fn is_specialization(member: &str) -> bool {
    !member.contains("__") && !member.ends_with("_QUICK") && !member.ends_with("_ADAPTIVE")
}

/// An instruction's role in specialization.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The unspecialized form of a family that counts towards the rates.
    Generic,
    /// A specialized form in such a family.
    Member,
    Basic,
}

/// The families of one side.
#[derive(Clone, Debug, Default)]
pub struct Families {
    /// From member to family.
    members: Map<String, String>,
    with_members: Set<String>,
    flagged: Set<String>,
}

impl Families {
    pub fn of(run: &Run) -> Self {
        let listed = Table::Specialized
            .of(&run.about)
            .iter()
            .filter(|(member, family)| is_specialization(member) && !family.is_empty());
        let mut members: Map<String, String> =
            listed.map(|(member, family)| (member.clone(), family.clone())).collect();
        if is_assumed(&run.about, Table::Specialized) {
            members.extend(counted_opcodes(run).into_iter().filter_map(|opcode| {
                Some((opcode.to_owned(), unlisted_family(run, opcode)?.to_owned()))
            }));
        }
        Self {
            with_members: members.values().cloned().collect(),
            members,
            flagged: Table::Flagged.of(&run.about).keys().cloned().collect(),
        }
    }

    /// Applies renames of instructions. A member that gets a new name may move to another family.
    pub fn rename(&mut self, renames: &Map<String, String>) {
        let renamed = |name: &String| renames.get(name).unwrap_or(name).clone();
        self.flagged = self.flagged.iter().map(renamed).collect();
        let member = |(member, family): (&String, &String)| match renames.get(member) {
            Some(new) => (
                new.clone(),
                guess_family(new, |name| self.flagged.contains(name))
                    .map_or_else(|| renamed(family), str::to_owned),
            ),
            None => (member.clone(), renamed(family)),
        };
        self.members =
            self.members.iter().map(member).filter(|(member, family)| member != family).collect();
        self.with_members = self.members.values().cloned().collect();
    }

    pub fn members(&self) -> impl Iterator<Item = &str> {
        self.members.keys().map(String::as_str)
    }

    /// Every instruction for which [`Self::family_of`] gives this family.
    pub fn instructions_of(&self, family: &str) -> Vec<String> {
        let members = self.members.iter().filter(|(_, of)| *of == family);
        let generic = [family.to_owned(), format!("{family}_ADAPTIVE")];
        let mut all = distinct(members.map(|(member, _)| member.clone()).chain(generic));
        all.retain(|opcode| self.family_of(opcode) == Some(family));
        all
    }

    pub fn has_members(&self, family: &str) -> bool {
        self.with_members.contains(family)
    }

    pub fn has_member(&self, opcode: &str) -> bool {
        self.members.contains_key(opcode)
    }

    /// Whether this opcode heads a family, so that its specialization counters are those of the whole family.
    pub fn is_family(&self, opcode: &str) -> bool {
        self.flagged.contains(opcode) || self.with_members.contains(opcode)
    }

    /// The family that an instruction belongs to or heads.
    pub fn family_of<'a>(&'a self, opcode: &'a str) -> Option<&'a str> {
        let generic = opcode.trim_suffix("_ADAPTIVE");
        self.members
            .get(opcode)
            .map(String::as_str)
            .or_else(|| self.is_family(generic).then_some(generic))
    }

    pub fn kind(&self, opcode: &str) -> Kind {
        match self.family_of(opcode) {
            Some(family) if UNRATED.contains(&family) || !self.with_members.contains(family) => {
                Kind::Basic
            }
            Some(_) if self.has_member(opcode) => Kind::Member,
            Some(_) => Kind::Generic,
            None => Kind::Basic,
        }
    }
}
