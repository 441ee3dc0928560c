//! The switches between competing semantics, and the named profiles that set them.

use serde::{Deserialize, Serialize};
use strum::VariantNames;

/// Declares each switch once: its key, its field, its type, and its values with the default first.
macro_rules! switches {
    ($($(#[$doc:meta])* $key:literal => $field:ident: $kind:ident { $default:ident $(, $other:ident)* })*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
            #[derive(strum::Display, strum::EnumString, strum::VariantNames)]
            #[serde(rename_all = "kebab-case")]
            #[strum(serialize_all = "kebab-case")]
            pub enum $kind {
                #[default]
                $default,
                $($other,)*
            }
        )*

        /// One answer to each open question. The default is LangRef of LLVM 22.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Semantics {
            $($(#[$doc])* #[serde(rename = $key)] pub $field: $kind,)*
        }

        impl Semantics {
            /// The keys of the switches.
            pub const KEYS: &[&str] = &[$($key),*];

            fn assign(&mut self, key: &str, value: &str) -> Result<(), SemanticsError> {
                let wrong = |key, values| SemanticsError::UnknownValue { key, value: value.into(), values };
                match key {
                    $($key => self.$field = value.parse().map_err(|_| wrong($key, $kind::VARIANTS))?,)*
                    _ => return Err(SemanticsError::UnknownKey(key.into())),
                }
                Ok(())
            }
        }
    };
}

switches! {
    /// What an operation that LangRef makes poison gives.
    "poison" => poison: PoisonMode { Poison, Undef }
    /// What `icmp` does with a value that is not well defined.
    "icmp-undef" => icmp_undef: IcmpUndef { Compare, Undef }
    /// Whether undef takes a value at each use, or once for an instruction's result.
    "undef" => undef: UndefMode { PerUse, PerValue }
    /// What fresh memory holds.
    "uninitialized" => uninitialized: Uninitialized { Undef, Poison }
    /// What a branch on poison or undef does.
    "branch-on-undefined" => branch_on_undefined: BranchOnUndefined { Ub, Choice }
    /// What arithmetic does with a signaling NaN.
    "snan" => snan: Snan { MayQuiet, Quiet, Ub }
    /// What a null pointer marked `nonnull` is.
    "nonnull" => nonnull: Nonnull { Poison, Ub }
    /// Whether execution can go on after `llvm.trap`.
    "trap" => trap: Trap { Stops, MayReturn }
    /// What an access that breaks `!tbaa` does.
    "tbaa" => tbaa: Tbaa { Ub, Ignore }
    /// What comes of accesses that race.
    "data-race" => data_race: DataRace { Undef, Ub }
}

/// Why a profile or a setting was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SemanticsError {
    #[error("there is no profile `{0}`; the profiles are {names}", names = Semantics::PROFILES.join(", "))]
    UnknownProfile(String),
    #[error("there is no switch `{0}`; the switches are {keys}", keys = Semantics::KEYS.join(", "))]
    UnknownKey(String),
    #[error("`{key}` cannot be `{value}`; its values are {}", values.join(", "))]
    UnknownValue { key: &'static str, value: String, values: &'static [&'static str] },
    #[error("`{0}` is not of the form KEY=VALUE; the keys are {keys}", keys = Semantics::KEYS.join(", "))]
    NotASetting(String),
    #[error("the file has `version = {0}`, and only version {VERSION} can be read")]
    UnknownVersion(String),
    #[error(transparent)]
    Toml(#[from] toml::de::Error),
}

/// The version of the file format.
const VERSION: i64 = 1;

/// Embeds the file of each named profile.
macro_rules! profiles {
    ($($name:literal),*) => {
        /// The names of the built-in profiles, with the default first.
        pub const PROFILES: &[&str] = &[$($name),*];
        const PROFILE_TEXTS: &[&str] = &[$(include_str!(concat!("../../semantics/", $name, ".toml"))),*];
    };
}

impl Semantics {
    profiles!("llvm", "no-poison", "snan-ub", "nvptx");

    /// One of [`Self::PROFILES`].
    pub fn profile(name: &str) -> Result<Self, SemanticsError> {
        match Self::PROFILES.iter().position(|&profile| profile == name) {
            Some(0) => Ok(Self::default()),
            Some(index) => Self::from_toml(Self::PROFILE_TEXTS[index]),
            None => Err(SemanticsError::UnknownProfile(name.into())),
        }
    }

    /// Reads a profile. A switch that it leaves out keeps its default.
    pub fn from_toml(text: &str) -> Result<Self, SemanticsError> {
        let mut table: toml::Table = text.parse()?;
        if let Some(version) = table.remove("version").filter(|version| version.as_integer() != Some(VERSION)) {
            return Err(SemanticsError::UnknownVersion(version.to_string()));
        }
        let mut semantics = Self::default();
        for (key, value) in &table {
            semantics.assign(key, &value.as_str().map_or_else(|| value.to_string(), String::from))?;
        }
        Ok(semantics)
    }

    /// Changes one switch, given as `key=value`.
    pub fn set(&mut self, setting: &str) -> Result<(), SemanticsError> {
        let (key, value) = setting.split_once('=').ok_or_else(|| SemanticsError::NotASetting(setting.into()))?;
        self.assign(key.trim(), value.trim())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn profiles_differ_from_the_default_as_documented() {
        let llvm = Semantics::default();
        let expected = [
            llvm,
            Semantics { poison: PoisonMode::Undef, icmp_undef: IcmpUndef::Undef, ..llvm },
            Semantics { snan: Snan::Ub, ..llvm },
            Semantics { trap: Trap::MayReturn, ..llvm },
        ];
        let profiles: Vec<_> = Semantics::PROFILES.iter().map(|name| Semantics::profile(name).unwrap()).collect();
        assert_eq!(profiles, expected);
        assert_eq!(Semantics::from_toml(Semantics::PROFILE_TEXTS[0]), Ok(llvm));
    }

    #[test]
    fn the_default_profile_shows_every_switch() {
        let table: toml::Table = Semantics::PROFILE_TEXTS[0].parse().unwrap();
        assert!(Semantics::KEYS.iter().all(|&key| table.contains_key(key)));
    }

    #[test]
    fn a_setting_survives_serialization() {
        let mut semantics = Semantics::default();
        semantics.set("branch-on-undefined = choice").unwrap();
        assert_eq!(semantics.branch_on_undefined, BranchOnUndefined::Choice);
        assert_eq!(Semantics::from_toml(&toml::to_string(&semantics).unwrap()), Ok(semantics));
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        assert_eq!(Semantics::from_toml("\u{feff}# mine\r\nsnan = \"ub\"\r\n"), Semantics::profile("snan-ub"));
    }

    #[test]
    fn errors_list_what_is_accepted() {
        let refusal = |text| Semantics::from_toml(text).unwrap_err().to_string();
        assert_eq!(refusal("snan = true"), "`snan` cannot be `true`; its values are may-quiet, quiet, ub");
        assert!(refusal("nan = 'ub'").contains("the switches are poison, icmp-undef, undef,"));
        assert!(refusal("version = 2").contains("only version 1"));
        assert!(refusal("snan = ").contains("line 1"));
        assert!(Semantics::profile("gcc").unwrap_err().to_string().ends_with("llvm, no-poison, snan-ub, nvptx"));
        assert!(Semantics::default().set("snan").unwrap_err().to_string().contains("KEY=VALUE"));
    }
}
