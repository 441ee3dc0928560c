//! The ways in which an outcome can fail to be allowed.

/// The first respect in which BEFORE fails to allow an outcome of AFTER.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, serde::Serialize, serde::Deserialize,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mismatch {
    /// AFTER has UB, and BEFORE has none.
    NewUb,
    /// The calls to unknown code, the volatile accesses or the output differ.
    Events,
    /// One returns, unwinds, exits, traps or diverges, and the other ends in another way.
    Ending,
    /// AFTER returns poison, and BEFORE does not.
    MorePoisonous,
    /// AFTER returns a value that BEFORE cannot.
    Value,
    /// The caller is left with other memory.
    Memory,
    /// The floating-point exceptions that are raised differ, or the rounding mode that is left.
    FloatEnvironment,
}

impl Mismatch {
    pub(crate) fn summary(self) -> &'static str {
        match self {
            Self::NewUb => "AFTER has UB where BEFORE has none",
            Self::Events => "the calls, volatile accesses or output differ",
            Self::Ending => "AFTER ends in another way than BEFORE",
            Self::MorePoisonous => "AFTER is more poisonous than BEFORE",
            Self::Value => "value mismatch",
            Self::Memory => "mismatch in memory",
            Self::FloatEnvironment => "the floating-point exceptions or the rounding mode differ",
        }
    }
}
