//! What an instruction's meaning takes from its function and its target.

use super::float::{Context, ExtraPayloads};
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
        }
    }

    /// For an instruction with `flags`.
    pub fn context(&self, format: FloatFormat, flags: Flags) -> Context {
        let denormals = if format == FloatFormat::Float { self.float_denormals } else { self.denormals };
        Context { denormals, payloads: self.payloads, ..Context::new(format, flags) }
    }
}
