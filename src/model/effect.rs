//! Better, worse, or neither.

use serde::Serialize;

/// Whether a change is welcome, the least welcome first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Worse,
    Mixed,
    Better,
    Neutral,
}

impl Effect {
    pub fn word(self) -> &'static str {
        match self {
            Self::Better => "better",
            Self::Worse => "worse",
            Self::Mixed => "mixed",
            Self::Neutral => "changed",
        }
    }
}
