//! What an instruction's meaning takes from its function and its target.

use super::float::{Context, ExtraPayloads, REWRITES};
use crate::domain::FloatFormat;
use crate::ir::{Attribute, Attributes, DenormalMode, Flags, Module};

/// The same for every instruction of one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Environment {
    pub vscale: u32,
    /// Whether it is within the function's `vscale_range`.
    pub vscale_is_allowed: bool,
    pub denormals: DenormalMode,
    /// In place of `denormals`, for the type `float`.
    pub float_denormals: DenormalMode,
    pub payloads: ExtraPayloads,
    /// The fast-math flags that its attributes give to all of the function's arithmetic.
    pub implied_flags: Flags,
    /// From the `!fpmath` of a call.
    pub ulps: u16,
}

impl Default for Environment {
    fn default() -> Self {
        let ieee = DenormalMode::default();
        Self {
            vscale: 1,
            vscale_is_allowed: true,
            denormals: ieee,
            float_denormals: ieee,
            payloads: ExtraPayloads::None,
            implied_flags: Flags::empty(),
            ulps: 0,
        }
    }
}

impl Environment {
    /// For a function of `module` that has `attributes`.
    pub fn new(module: &Module, attributes: &Attributes, vscale: u32) -> Self {
        let allows = |attribute: &Attribute| match *attribute {
            Attribute::VScaleRange { min, max } => {
                vscale.is_power_of_two() && min <= vscale && max.is_none_or(|max| max == 0 || vscale <= max)
            }
            _ => true,
        };
        Self {
            vscale,
            vscale_is_allowed: attributes.iter().all(allows),
            denormals: attributes.denormal_mode(false),
            float_denormals: attributes.denormal_mode(true),
            payloads: ExtraPayloads::of_target(module.triple.as_deref().unwrap_or_default()),
            implied_flags: implied_flags(attributes),
            ulps: 0,
        }
    }

    /// For an instruction with `flags`.
    pub fn context(&self, format: FloatFormat, flags: Flags) -> Context {
        let denormals = if format == FloatFormat::Float { self.float_denormals } else { self.denormals };
        let ignores_zero_signs = self.implied_flags.contains(Flags::NSZ);
        Context {
            denormals,
            payloads: self.payloads,
            ulps: self.ulps,
            ignores_zero_signs,
            ..Context::new(format, flags)
        }
    }
}

/// LangRef no longer has these attributes. Clang sets each together with its flags.
fn implied_flags(attributes: &Attributes) -> Flags {
    let meanings = [
        ("no-nans-fp-math", Flags::NNAN),
        ("no-infs-fp-math", Flags::NINF),
        ("no-signed-zeros-fp-math", Flags::NSZ),
        ("approx-func-fp-math", Flags::AFN),
        ("unsafe-fp-math", REWRITES | Flags::NSZ),
    ];
    meanings.into_iter().filter(|(key, _)| attributes.string(key) == Some("true")).map(|(_, flags)| flags).collect()
}
