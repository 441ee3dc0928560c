//! A loop that AFTER has made one `llvm.memset` of. That is executed in parts, one for each store of the loop.

use crate::compare::pair::Side;
use crate::compare::proof::simulation::Simulation;
use crate::compare::proof::simulation::failure::{Obstacle, Proving};
use crate::compare::proof::simulation::reasoner::Effort;
use crate::compare::proof::simulation::state::{FILLED, State};
use crate::compare::proof::simulation::values::{Data, Datum};
use crate::domain::{Bits, Term};
use crate::lower::Call;
use crate::rules::intrinsic::Effect;

impl<'a> Simulation<'a> {
    /// The plain fill that AFTER waits at.
    fn fill_call(&self, state: &State) -> Option<&'a Call> {
        let (graph, at) = (&self.graphs[1], state[Side::After].at);
        let call = graph.site(at.position).filter(|_| at.cut.is_none()).and_then(|_| graph.call(at.position))?;
        (graph.plain_block(at.position) == Some(Effect::Memset) && call.bundles.is_empty()).then_some(call)
    }

    fn fill_arguments(&mut self, state: &mut State) -> Proving<(&'a Call, Vec<Data>)> {
        let (call, position) = (self.fill_call(state), state[Side::After].at.position);
        let call = call.ok_or_else(|| Obstacle::Control.failure())?;
        let arguments = self.operands(state, Side::After, &self.graphs[1].op(position).operands)?;
        Ok((call, self.pass(state, Side::After, arguments, &call.contract)?))
    }

    /// Where BEFORE enters a loop that has to end, and AFTER waits.
    pub fn begin_fill(&mut self, state: &mut State) -> Proving {
        if self.fill_call(state).is_some() && !state.is_filling() && self.block_size(state, Side::After)?.is_none() {
            self.check_builtin(state[Side::After].at.position)?;
            state[Side::After].registers.insert(FILLED, Data::from_iter([Datum::number(Term::zero(64))]));
        }
        Ok(())
    }

    /// Fills the next so many bytes.
    pub fn fill_part(&mut self, state: &mut State, size: u64) -> Proving {
        let (call, mut arguments) = self.fill_arguments(state)?;
        let filled = state[Side::After].registers[&FILLED][0].clone();
        let done = self.define(state, Side::After, &filled);
        arguments[0][0].bits = arguments[0][0].bits.add(&done.bits.resize(arguments[0][0].bits.width(), false));
        self.block_of_size(state, Side::After, call, &arguments, size)?;
        state[Side::After].registers.insert(FILLED, Data::from_iter([done.advanced(size as i64)]));
        state[Side::After].moved = self.names.clock;
        Ok(())
    }

    /// The parts have to make up the whole.
    pub fn end_fill(&mut self, state: &mut State) -> Proving {
        let filled = state[Side::After].registers.remove(&FILLED).expect("it is filling").remove(0);
        if filled == Datum::number(Term::zero(64)) {
            return Ok(());
        }
        let (_, arguments) = self.fill_arguments(state)?;
        let [filled, size] = [&filled, &arguments[2][0]].map(|own| self.define(state, Side::After, own).bits);
        match size.width() <= 64 && self.proves(state, &filled.equals(&size.zext(64)), Effort::Full) {
            true => self.complete(state, Side::After, Data::new()),
            false => Obstacle::Memory.into(),
        }
    }
}
