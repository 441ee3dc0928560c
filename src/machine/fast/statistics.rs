//! Counting the steps that leave the fast path, and why.

use rustc_hash::FxHashMap;

use crate::lower::{Callee, Op, OpKind, Site, Source, SymbolId};
use crate::machine::Machine;
use crate::machine::state::registers::Slot;

/// Why a step was a general one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Detour {
    /// The fast path is turned off, or the program has started a thread.
    FastPathOff,
    /// Now and then the machine looks at a few steps, to see whether a state repeats.
    WatchingForRepeats,
    LibraryCall(SymbolId),
    VariadicCall,
    WideValue,
    PartlyUndefinedValue,
    Intrinsic,
    CallOrReturn,
    Unwinding,
    AtomicOperation,
    MemoryAccess,
    Other,
}

/// How often each operation was a general step, for each cause.
pub type Detours = FxHashMap<(Detour, Site), u64>;

impl Machine<'_> {
    pub fn count_detours(&mut self) {
        self.fast.detours = Some(Detours::default());
    }

    pub fn detours(&self) -> Option<&Detours> {
        self.fast.detours.as_ref()
    }

    /// Before a general step. `tried` is whether the fast path was asked first.
    pub(in crate::machine) fn note_detour(&mut self, tried: bool) {
        if self.fast.detours.is_some() && self.state.ending.is_none() {
            let key = (self.detour(self.op(), tried), self.site());
            *self.fast.detours.get_or_insert_default().entry(key).or_default() += 1;
        }
    }

    fn detour(&self, op: &Op, tried: bool) -> Detour {
        let frame = self.frame();
        let registers =
            op.operands.iter().filter_map(|own| if let Source::Register(own) = own { Some(own) } else { None });
        let operands = || registers.clone().flat_map(|register| register.slots());
        let is_boxed =
            |slot: usize| self.state.thread.registers().slots()[frame.base as usize + slot].get().tag == Slot::BOXED;
        let call = if let OpKind::Call(call) = &op.kind { Some(call) } else { None };
        match (&op.kind, call.map(|call| &call.callee)) {
            _ if !tried || self.fast.executable.is_none() => Detour::FastPathOff,
            _ if self.watch.idle_steps(self.state.steps) == 0 => Detour::WatchingForRepeats,
            (_, Some(&Callee::Direct(symbol))) if !self.program.global(symbol).is_defined() => {
                Detour::LibraryCall(symbol)
            }
            _ if call.is_some_and(|call| call.contract.variadic) => Detour::VariadicCall,
            _ if operands().chain(op.result.slots()).any(|slot| frame.code.slots[slot].width > 64) => Detour::WideValue,
            _ if operands().any(is_boxed) => Detour::PartlyUndefinedValue,
            (OpKind::Return, _) | (_, Some(Callee::Direct(_) | Callee::Indirect)) => Detour::CallOrReturn,
            (OpKind::Call(_), _) => Detour::Intrinsic,
            (OpKind::LandingPad { .. } | OpKind::Resume, _) => Detour::Unwinding,
            (OpKind::CmpXchg { .. } | OpKind::AtomicRmw { .. } | OpKind::Fence(_), _) => Detour::AtomicOperation,
            (OpKind::Load(_) | OpKind::Store(_) | OpKind::Alloca { .. }, _) => Detour::MemoryAccess,
            _ => Detour::Other,
        }
    }
}
