//! Globals against their linkage, and function headers.

use super::Checker;
use crate::ir::{Constant, Function, Global, GlobalKind, Linkage, Marker, Operand, Type, TypeId, Variable, Visibility};
use crate::syntax::limits;

impl Checker<'_> {
    pub(super) fn global(&mut self, global: &Global) {
        global.operands().for_each(|operand| self.constants(operand, false));
        let linkage = global.linkage;
        let allowed = match (&global.kind, linkage) {
            _ if !global.is_defined() => matches!(linkage, Linkage::External | Linkage::ExternWeak),
            (_, Linkage::ExternWeak) => false,
            (GlobalKind::Variable(_), Linkage::Appending) => {
                matches!(self.types[global.value_type], Type::Array { .. })
            }
            (GlobalKind::Variable(_), _) => true,
            _ => !matches!(linkage, Linkage::Appending | Linkage::Common),
        };
        if !allowed {
            let what = if global.is_defined() { "this definition" } else { "a declaration" };
            self.findings.add(self.span, format!("{what} cannot have `{linkage}` linkage"));
        }
        if linkage.is_local() {
            let is_plain = global.visibility == Visibility::Default && global.dll_storage.is_none();
            self.require(is_plain, "a private or internal global cannot have a visibility or a DLL storage class");
        }
        let is_emitted = global.is_defined() && linkage != Linkage::AvailableExternally;
        self.require(global.comdat.is_none() || is_emitted, "a declaration cannot be in a comdat");
        self.require(
            global.dll_storage != Some("dllimport") || !is_emitted && !global.dso_local,
            "`dllimport` is for a declaration that is not `dso_local`",
        );
        match &global.kind {
            GlobalKind::Variable(variable) => self.variable(global, variable),
            GlobalKind::Function(function) => self.header(global, function),
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
                self.require_pointer("the target", target.ty);
                let is_defined = linkage == Linkage::AvailableExternally
                    || self.leads_to_definitions(target, &mut { limits::NESTING });
                self.require(is_defined, "the target must be a definition, reached without a cycle");
            }
        }
    }

    /// `budget` is how many more aliases may be followed.
    fn leads_to_definitions(&self, target: &Operand, budget: &mut u32) -> bool {
        let mut named = Vec::new();
        target.for_each_constant(&mut |_, constant| {
            if let Constant::Global(global) = constant {
                named.push(self.module.global(*global));
            }
        });
        named.into_iter().all(|global| match &global.kind {
            GlobalKind::Alias(_) if *budget == 0 => false,
            GlobalKind::Alias(next) => {
                *budget -= 1;
                self.leads_to_definitions(next, budget)
            }
            _ => global.is_defined(),
        })
    }

    fn variable(&mut self, global: &Global, variable: &Variable) {
        let ty = global.value_type;
        let is_storable =
            !matches!(self.types[ty], Type::Label | Type::Metadata | Type::Token | Type::Function(_) | Type::X86Amx);
        self.require_kind(is_storable && !self.module.is_scalable(ty), "a global variable", "data of a fixed size", ty);
        let Some(initializer) = &variable.initializer else { return };
        self.require_sized("an initializer", ty);
        if global.linkage == Linkage::Common {
            let mut is_zero = true;
            initializer.for_each_constant(&mut |_, constant| {
                is_zero &= match constant {
                    Constant::Int(bits) | Constant::Float(bits) => bits.is_zero(),
                    Constant::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
                    _ => matches!(
                        constant,
                        Constant::Zero | Constant::Null | Constant::Aggregate(_) | Constant::Splat(_)
                    ),
                };
            });
            self.require(is_zero && !variable.constant, "a `common` global must be mutable and start as zero");
        }
    }

    fn header(&mut self, global: &Global, function: &Function) {
        self.require(
            function.is_defined() || function.personality.is_none(),
            "a declaration cannot have a `personality`",
        );
        if global.is_intrinsic() {
            self.require(!function.is_defined(), "an intrinsic cannot be defined");
            // LLVM replaces the attributes that are written on an intrinsic with its own.
            return;
        }
        let parameters = function.parameters.iter().map(|parameter| (parameter.ty, &parameter.attributes));
        let is_special = |ty| matches!(ty, TypeId::METADATA | TypeId::TOKEN | TypeId::LABEL);
        let has_special = is_special(function.result) || parameters.clone().any(|(ty, _)| is_special(ty));
        self.require(!has_special, "only an intrinsic can take or give metadata, a token or a label");
        self.require(
            !parameters.clone().any(|(_, attributes)| attributes.has(Marker::ImmArg)),
            "only an intrinsic can have `immarg`",
        );
        self.require(!function.attributes.has(Marker::Builtin), "only a call can be `builtin`");
        self.signature_attributes(&function.attributes, (function.result, &function.result_attributes), parameters);
    }
}
