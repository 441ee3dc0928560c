//! Inline assembly, and the labels of `callbr`.

use crate::domain::{Bits, Term};
use crate::lower::{Assembly, AssemblyValue, Call, Edge, Op, Register86};
use crate::machine::Machine;
use crate::memory::{Lane, Value};
use crate::rules::Ub;
use crate::stop::Step;

/// What `cpuid` gives in `eax`, `ebx`, `ecx` and `edx`: a processor with no more than every x86-64 has.
fn processor(leaf: u64) -> [u32; 4] {
    const FAMILY_6: u32 = 0x600;
    /// x87, `cmpxchg8b`, `cmov`, MMX, `fxsave`, SSE and SSE2.
    const FEATURES: u32 = 1 | 1 << 8 | 1 << 15 | 0xf << 23;
    /// `syscall`, and 64-bit mode.
    const EXTENDED_FEATURES: u32 = 1 << 11 | 1 << 29;
    match leaf {
        0 => [1, u32::from_le_bytes(*b"Genu"), u32::from_le_bytes(*b"ntel"), u32::from_le_bytes(*b"ineI")],
        1 => [FAMILY_6, 0, 0, FEATURES],
        0x8000_0000 => [0x8000_0001, 0, 0, 0],
        0x8000_0001 => [0, 0, 0, EXTENDED_FEATURES],
        _ => [0; 4],
    }
}

impl Machine<'_> {
    /// For a `callbr`, the result has one more lane, as that of unknown assembly has.
    pub(super) fn run_assembly(&mut self, op: &Op, call: &Call, known: &Assembly, arguments: &[Value]) -> Step<Value> {
        known.effects.iter().try_for_each(|effect| self.perform(*effect, call, &[]).map(drop))?;
        for &(pointer, value) in &known.stores {
            self.store_unaligned(&arguments[pointer][0], &call.contract.parameters[value].shape, &arguments[value])?;
        }
        let mut result = Value::new();
        for output in &known.outputs {
            match *output {
                AssemblyValue::Argument(index) => result.extend(arguments[index].iter().cloned()),
                AssemblyValue::Processor { leaf, register } => {
                    let [a, b, c, d] =
                        processor(self.require_number(&arguments[leaf][0], Ub::Noundef)?.low_u64() & 0xffff_ffff);
                    let value = match register {
                        Register86::A => a,
                        Register86::B => b,
                        Register86::C => c,
                        Register86::D => d,
                    };
                    result.push(Lane::constant(op.shape.lanes[result.len()].width, value.into()));
                }
            }
        }
        result.extend((!call.labels.is_empty()).then(|| Lane::constant(Call::LABEL_WIDTH, known.label as u64)));
        Ok(result)
    }

    /// LangRef, `callbr`: takes from `value` the lane that says where it goes. Any value of that means some label.
    pub(super) fn take_label<'c>(&mut self, labels: &'c [Edge], value: &mut Value) -> Step<Option<&'c Edge>> {
        let Some((fallthrough, others)) = labels.split_first() else { return Ok(None) };
        let lane = value.pop().expect("the result of a `callbr` has a lane for its label");
        let (varies, bits) = self.variation(&lane.bits)?;
        let choice = bits.urem(&bits.like(labels.len() as u128));
        for (index, edge) in (1..).zip(others) {
            if self
                .decide(&choice.equals(&Term::constant(Call::LABEL_WIDTH, index)).and(&lane.poison.or(&varies).not()))?
            {
                return Ok(Some(edge));
            }
        }
        Ok(Some(fallthrough))
    }
}
