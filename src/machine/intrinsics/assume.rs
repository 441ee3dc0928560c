//! LangRef, `llvm.assume` and "Assume Operand Bundles".

use crate::budget::Limit;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::lower::Call;
use crate::machine::Machine;
use crate::memory::{Lane, Provenance};
use crate::rules::{Domain, Ub};
use crate::stop::Step;

impl Machine<'_> {
    pub(in crate::machine) fn assume_true(&mut self, condition: &Lane, call: &Call) -> Step {
        self.ub_if(&condition.poison.or(&condition.bits.not()), Ub::FalseAssumption)?;
        for (tag, sources) in call.bundles.iter().filter(|(tag, _)| !matches!(&**tag, "ignore" | "cold")) {
            let operands = self.read_all(sources)?;
            let lanes = operands.iter().flatten().map(|lane| self.require_defined(lane, Ub::FalseAssumption));
            let lanes = lanes.collect::<Step<Vec<_>>>()?;
            let broken = self.breaks_bundle(tag, &lanes, call.null_is_valid)?;
            self.ub_if(&broken, Ub::FalseAssumption)?;
        }
        Ok(())
    }

    pub(in crate::machine) fn breaks_bundle(
        &mut self,
        tag: &str,
        operands: &[Lane],
        null_is_valid: bool,
    ) -> Step<Term> {
        match (tag, operands) {
            ("noundef", _) => {}
            ("nonnull", [pointer]) => return self.null_condition(pointer),
            ("align", [pointer, align, offset @ ..]) => return self.breaks_alignment(pointer, align, offset.first()),
            ("separate_storage", [a, b]) => return Ok(share_object(&a.provenance, &b.provenance)),
            ("dereferenceable" | "dereferenceable_or_null", [pointer, size]) => {
                let size = self.concretize(&size.bits)?.to_u64().ok_or(Limit::Memory)?;
                if tag == "dereferenceable" || !self.is_null(pointer, Ub::FalseAssumption)? {
                    self.require_dereferenceable(pointer, size, null_is_valid)?;
                }
            }
            _ => self.note_in_comparison(Some(Caveat::AssumeBundle)),
        }
        Ok(Term::truth(false))
    }

    /// Only null has an alignment that is no power of two.
    fn breaks_alignment(&mut self, pointer: &Lane, align: &Lane, offset: Option<&Lane>) -> Step<Term> {
        self.observe_low_bits(
            pointer,
            align.bits.as_u64().filter(|align| align.is_power_of_two()).unwrap_or(u64::MAX),
        )?;
        let align = align.bits.resize(pointer.width(), false);
        let address = offset.iter().fold(pointer.bits.clone(), |at, by| at.sub(&by.bits.resize(at.width(), true)));
        let is_power = align.count_ones().equals(&align.like(1));
        Ok(is_power.select(&address.and(&align.sub(&align.like(1))), &address).is_zero().not())
    }
}

fn share_object(a: &Provenance, b: &Provenance) -> Term {
    a.with_loan(0).fold(&mut |a| {
        b.with_loan(0).fold(&mut |b| match (a.outside_id(), b.outside_id()) {
            (Some(a), Some(b)) => a.equals(&b).and(&a.is_zero().not()),
            _ => Term::truth(a == b && a.as_tag().is_some_and(|tag| tag.is_local())),
        })
    })
}
