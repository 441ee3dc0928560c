//! When the loans of a callee's `noalias` arguments begin and end.

use crate::compare::pair::Side;
use crate::compare::proof::simulation::Simulation;
use crate::compare::proof::simulation::graph::Position;
use crate::compare::proof::simulation::state::State;
use crate::compare::proof::simulation::values::members::without_members;
use crate::compare::proof::simulation::values::{Data, Datum};
use crate::domain::{Term, Variable, substitute};
use crate::lower::Call;
use crate::memory::ID_WIDTH;

/// The registers from here hold the loans of each frame.
const FIRST_LOANS: u32 = 3 << 30;

impl Simulation<'_> {
    /// For each callee that the side is within, its frame and the loans of it that are still known.
    pub(super) fn running_loans(&self, state: &State, side: Side) -> Vec<(u32, Vec<Term>)> {
        let graph = &self.graphs[side as usize];
        let of_call = |call: Position| {
            let frame = graph.frame_number(graph.entered(call)?.first);
            let all = state[side].registers.get(&(FIRST_LOANS + frame))?.iter().map(|own| own.bits.clone());
            Some((frame, all.filter(|own| self.objects.loans.contains_key(own)).collect()))
        };
        graph.calls_around(state[side].at.position).filter_map(of_call).collect()
    }

    /// For the call that BEFORE is about to execute in place.
    pub fn lend_arguments(&mut self, state: &mut State, call: &Call, arguments: &mut [Data]) {
        let graph = &self.graphs[0];
        let callee = graph.entered(state[Side::Before].at.position).expect("the call is laid out");
        let running: Vec<Term> = self.running_loans(state, Side::Before).into_iter().flat_map(|(_, own)| own).collect();
        let mut loans = Data::new();
        for (index, argument) in arguments.iter_mut().enumerate().filter(|_| self.scopes.has_inlined) {
            let is_noalias = [&call.contract, callee.contract].iter().any(|own| own.parameters[index].loan.noalias);
            let ([pointer], true) = (&mut argument[..], is_noalias) else { continue };
            let is_set = pointer.object.has_element();
            let origin = if is_set { without_members(&pointer.object) } else { pointer.object.clone() };
            if is_set && origin.as_variable().is_none_or(Variable::is_element) {
                continue;
            }
            let (function, own) = (&graph.program.global(callee.symbol).name, &callee.function.locals[index].name);
            let name = match own.parse::<u32>() {
                Ok(_) => format!("{function}: argument {index}"),
                Err(_) => format!("{function}: %{own}"),
            };
            let loan = self.names.fresh(ID_WIDTH);
            self.objects.lend(&loan, name, &origin, &running, &state.captured);
            let lent = &mut |own| (Some(own) == origin.as_variable()).then(|| loan.clone());
            let object = std::slice::from_ref(&pointer.object);
            pointer.object = if is_set { substitute(object, lent).remove(0) } else { loan.clone() };
            loans.push(Datum::number(loan));
        }
        if !loans.is_empty() {
            state[Side::Before].registers.insert(FIRST_LOANS + graph.frame_number(callee.first), loans);
        }
    }

    pub fn end_loans(&self, state: &mut State, side: Side, frame: u32) {
        state[side].registers.remove(&(FIRST_LOANS + frame));
    }
}
