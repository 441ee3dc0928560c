//! Operands, and the operations that only give a value. The machine says what each gives and when it is UB.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::caveat::{Caveat, Caveats};
use crate::compare::pair::Side;
use crate::compare::proof::simulation::Simulation;
use crate::compare::proof::simulation::facts::conjuncts;
use crate::compare::proof::simulation::failure::{Obstacle, Proving, unsupported};
use crate::compare::proof::simulation::memory::objects::{Surroundings, WILD, from_lane, id, to_lane};
use crate::compare::proof::simulation::memory::place::Place;
use crate::compare::proof::simulation::reasoner::Effort;
use crate::compare::proof::simulation::state::{Choice, State};
use crate::compare::proof::simulation::values::{Data, Datum};
use crate::domain::{Bits, Term};
use crate::ir::{Access as Mode, BinaryOp, Flags, Global, GlobalKind, Linkage};
use crate::lower::{Callee, Computation, LaneKind, Op, OpKind, Program, Promises, Shape, Source};
use crate::machine::piece::{Action, apply};
use crate::stop::Cut;

/// How many of BEFORE's results a result of AFTER is held against.
const RECENT_RESULTS: usize = 120;

/// What an action of the machine gave.
pub struct Outcome {
    pub value: Data,
    pub requires: Vec<Term>,
    choices: Vec<Term>,
    caveats: Caveats,
}

/// An action is applied once to the same operands, whichever side asks.
#[derive(Default)]
pub struct Results {
    numbers: FxHashMap<String, u32>,
    by_op: FxHashMap<*const Op, u32>,
    outcomes: FxHashMap<(u32, Vec<Data>), Rc<Outcome>>,
}

impl Results {
    /// The same number for the same text.
    pub fn number(&mut self, text: String) -> u32 {
        let next = self.numbers.len() as u32;
        *self.numbers.entry(text).or_insert(next)
    }

    /// The same number for operations that do the same.
    fn number_of(&mut self, op: &Op, name: &str) -> u32 {
        if !self.by_op.contains_key(&std::ptr::from_ref(op)) {
            let what = match &op.kind {
                OpKind::Call(call) => {
                    let tags: Vec<_> = call.bundles.iter().map(|(tag, operands)| (tag, operands.len())).collect();
                    format!("{name} {:?} {tags:?}", call.callee)
                }
                kind => format!("{kind:?}"),
            };
            let number = self.number(format!("{what} {} {:?}", op.flags.bits(), op.shape.lanes));
            self.by_op.insert(op, number);
        }
        self.by_op[&std::ptr::from_ref(op)]
    }
}

/// Whether it is there, and is no other global.
fn is_an_object(global: &Global) -> bool {
    global.linkage != Linkage::ExternWeak && matches!(global.kind, GlobalKind::Variable(_) | GlobalKind::Function(_))
}

impl Simulation<'_> {
    /// It is UB unless the condition holds for all elements: a fact for BEFORE, and a debt for AFTER.
    pub fn require(&mut self, state: &mut State, side: Side, condition: &Term) {
        if state.facts.has(condition) {
            return;
        }
        match side {
            Side::Before => self.assume(state, condition),
            Side::After => {
                let mut parts = conjuncts(condition);
                parts.retain(|part| !state.facts.has(part) && !state.debts.contains(part));
                state.debts.extend(parts);
            }
        }
    }

    pub fn assume(&mut self, state: &mut State, condition: &Term) {
        state.facts.add(condition);
        state.facts.add(&self.names.witness_of(condition));
    }

    /// The one value that it has, or else UB.
    pub fn define(&mut self, state: &mut State, side: Side, datum: &Datum) -> Datum {
        self.require(state, side, &datum.poison.not());
        if !datum.bits.has_element() && !datum.object.has_element() {
            return Datum::pointer(datum.bits.clone(), datum.object.clone());
        }
        let is_single = self.names.is_single(datum);
        self.require(state, side, &is_single);
        Datum::pointer(self.names.witness_of(&datum.bits), self.names.witness_of(&datum.object))
    }

    /// Its witness, if it is known to have no other member.
    pub fn settled(&mut self, state: &State, datum: &Datum) -> Datum {
        let is_single = self.names.is_single(datum);
        match self.reasoner.follows_by_form(&state.facts, &is_single) {
            true if state.facts.has(&datum.poison.not()) => {
                Datum { poison: Term::truth(false), ..self.names.witness(datum) }
            }
            true => Datum { poison: datum.poison.clone(), ..self.names.witness(datum) },
            false => datum.clone(),
        }
    }

    pub fn address_of(&mut self, object: &Term) -> Term {
        self.objects.extent(&mut self.names, &mut self.reasoner.axioms, object).0
    }

    pub fn operands(&mut self, state: &mut State, side: Side, sources: &[Source]) -> Proving<Vec<Data>> {
        sources.iter().map(|source| self.operand(state, side, source)).collect()
    }

    pub fn operand(&mut self, state: &mut State, side: Side, source: &Source) -> Proving<Data> {
        let graph = &self.graphs[side as usize];
        let datum = match source {
            Source::Register(register) if register.count == 0 => return Ok(Data::new()),
            Source::Register(register) => {
                let register = graph.frame(state[side].at.position).register(*register);
                self.settle_count_in(state, register);
                return state[side].registers.get(&register).cloned().ok_or_else(|| Obstacle::Loops.failure());
            }
            Source::Bits(bits) => Datum::number(bits.clone().into()),
            Source::Undef(width) => Datum::number(self.names.undef(*width)),
            Source::Poison(width) => Datum::poison(*width),
            Source::Symbol(symbol, 64) if is_an_object(graph.program.global(*symbol)) => {
                let object = id(self.objects.global_id(&graph.program.global(*symbol).name));
                Datum::pointer(self.address_of(&object), object)
            }
            Source::Aggregate(parts) => {
                let mut parts = self.operands(state, side, parts)?;
                self.names.separate(&mut parts);
                return Ok(parts.into_iter().flatten().collect());
            }
            Source::Expression(op) => {
                let operands = self.operands(state, side, &op.operands)?;
                return self.compute(state, side, op, operands);
            }
            Source::Symbol(..) | Source::Label(..) => {
                return Err(unsupported("the address of a block, an alias or a weak symbol"));
            }
        };
        Ok(Data::from_iter([datum]))
    }

    /// `number` names the action.
    pub fn apply(
        &mut self,
        program: &Program,
        number: u32,
        action: Action,
        operands: Vec<Data>,
    ) -> Proving<Rc<Outcome>> {
        let key = (number, operands);
        if let Some(known) = self.results.outcomes.get(&key) {
            return Ok(known.clone());
        }
        let values = key.1.iter().map(|value| value.iter().map(to_lane).collect()).collect();
        let mut world =
            Surroundings { objects: &mut self.objects, names: &mut self.names, axioms: &mut self.reasoner.axioms };
        let applied = apply(program, &self.options, &mut world, action, values).map_err(|cut| match cut {
            Cut::Limit(limit) => limit.into(),
            Cut::Unsupported(construct) => unsupported(construct),
            other => unsupported(other.to_string()),
        })?;
        let (requires, choices, caveats) = (applied.requires, applied.choices, applied.caveats);
        let outcome =
            Rc::new(Outcome { value: applied.value.iter().map(from_lane).collect(), requires, choices, caveats });
        self.results.outcomes.insert(key, outcome.clone());
        Ok(outcome)
    }

    /// Takes over the UB and the caveats of an outcome, and gives its value.
    pub fn adopt(&mut self, state: &mut State, side: Side, outcome: &Outcome, shape: &Shape) -> Proving<Data> {
        if outcome.value.iter().flat_map(Datum::terms).any(Term::has_loose) {
            return Err(unsupported("an operation that makes undef"));
        }
        outcome.requires.iter().for_each(|condition| self.require(state, side, condition));
        // What BEFORE computes is one of the results that it allows, and `choose` sees to AFTER's last bits.
        let is_excused =
            |caveat: &Caveat| *caveat == Caveat::LastBit || side == Side::Before && *caveat == Caveat::FastMath;
        self.caveats.extend(outcome.caveats.iter().filter(|caveat| !is_excused(caveat)));
        let always_ub = || shape.lanes.iter().map(|lane| Datum::poison(lane.width)).collect();
        Ok(if outcome.value.is_empty() { always_ub() } else { outcome.value.clone() })
    }

    pub fn compute(&mut self, state: &mut State, side: Side, op: &Op, mut operands: Vec<Data>) -> Proving<Data> {
        let graph = &self.graphs[side as usize];
        let callee =
            graph.instruction(state[side].at.position).operation.call().and_then(|call| call.callee.as_global());
        let name = callee.map_or("", |callee| &graph.program.main_module().global(callee).name);
        if name.starts_with("llvm.experimental.constrained.") {
            return Err(unsupported("an operation on the floating-point environment"));
        }
        let number = self.results.number_of(op, name);
        let computation = if let OpKind::Compute(computation) = &op.kind { Some(computation) } else { None };
        let mut base = None;
        match computation {
            Some(Computation::Freeze) if operands[0].iter().all(|lane| lane.poison.is_false() && !lane.is_set()) => {
                return Ok(operands.remove(0));
            }
            Some(Computation::Freeze) => {
                let value = operands.remove(0);
                return Ok(self.choose(state, side, number, value.clone(), |this| this.names.frozen(&value)).0);
            }
            // Only one arm is used, so the two may share elements.
            Some(Computation::Select(_)) if op.shape.lanes.len() == 1 => {
                operands[0][0] = self.settled(state, &operands[0][0]);
                let mut uses = [operands.drain(1..).flatten().collect(), operands.remove(0)];
                self.names.separate(&mut uses);
                let [arms, condition] = uses;
                operands =
                    std::iter::once(condition).chain(arms.into_iter().map(|arm| Data::from_iter([arm]))).collect();
            }
            Some(Computation::PointerToInt { exposes: false } | Computation::AddressSpaceCast) => {
                return Err(unsupported("`ptrtoaddr` or `addrspacecast`"));
            }
            Some(Computation::Offset { null_is_valid, .. }) if *null_is_valid || op.shape.lanes.len() > 1 => {
                return Err(unsupported("`getelementptr` on vectors, or where null is valid"));
            }
            Some(Computation::Offset { .. }) => {
                self.names.separate(&mut operands);
                base = Some(operands[0][0].object.clone());
                operands[0][0] = self.objects.tamed(&mut self.names, &self.objects.plain_datum(&operands[0][0]));
            }
            Some(Computation::PointerToInt { .. } | Computation::Bitcast(_)) => self.publish(state, &operands[0])?,
            Some(Computation::ComparePointers(_)) => {
                operands.iter_mut().for_each(|operand| *operand = self.objects.plain_data(operand));
                self.names.separate(&mut operands);
            }
            _ => self.names.separate(&mut operands),
        }
        let outcome = self.apply(graph.program, number, Action::Compute(op), operands.clone())?;
        let mut value = self.adopt(state, side, &outcome, &op.shape)?;
        if !outcome.choices.is_empty() || outcome.caveats.has(Caveat::LastBit) {
            if outcome.requires.iter().any(|condition| self.mentions_choice(condition, &outcome)) {
                return Err(unsupported("UB that depends on a choice"));
            }
            let lanes: Data = operands.iter().flatten().cloned().collect();
            let may_be_on_set = lanes.iter().any(|lane| self.settled(state, lane).bits.has_element());
            let (chosen, is_tied) = self.choose(state, side, number, lanes, |this| {
                this.names.choose_anew(&value, &outcome.choices, may_be_on_set)
            });
            self.caveats.extend(
                (side == Side::After && !is_tied && outcome.caveats.has(Caveat::LastBit)).then_some(Caveat::LastBit),
            );
            value = chosen;
        }
        match (computation, &op.kind) {
            // Unless it is poison, it is the shift that an optimizer makes of it.
            (Some(Computation::Integer(BinaryOp::SDiv)), _) if op.flags.contains(Flags::EXACT) && value.len() == 1 => {
                let divisor = operands[1][0].bits.as_constant().and_then(|own| own.to_i64());
                if let Some(divisor) = divisor.filter(|own| *own > 0 && own.count_ones() == 1) {
                    let dividend = &operands[0][0].bits;
                    value[0].bits = dividend.ashr(&dividend.like(divisor.trailing_zeros().into()));
                }
            }
            (Some(Computation::Offset { .. }), _) => value[0].object = base.unwrap_or_else(|| id(WILD)),
            // Each copy of a lane is a use of its own.
            (Some(Computation::Rearrange(picks)), _) => self.separate_copies(&mut value, picks),
            (_, OpKind::Call(call)) => {
                if let Callee::Rearrange(picks) = &call.callee {
                    self.separate_copies(&mut value, picks)
                }
            }
            _ => {}
        }
        if let [lane] = &mut value[..] {
            self.respell(state, side, lane);
        }
        Ok(value)
    }

    /// The alignment of a pointer that is within a stack object or a global, and so is not null.
    fn known_alignment(&mut self, pointer: &Datum) -> Option<u64> {
        let pointer = &self.objects.plain_datum(pointer);
        let ((size, align), place) = (self.objects.layout(&pointer.object)?, Place::new(pointer, 0));
        let is_inside =
            place.base == self.address_of(&pointer.object) && place.offset >= 0 && place.offset as u64 <= size;
        is_inside.then(|| 1 << (align | place.offset as u64).trailing_zeros())
    }

    /// Where a result of AFTER has the bits of one of BEFORE's, it takes that term. All that is made of it then agrees.
    fn respell(&mut self, state: &State, side: Side, lane: &mut Datum) {
        if lane.bits.width() == 1 || lane.bits.depth() < 2 {
            return;
        }
        if side == Side::Before {
            let (index, _) = self.spellings.insert_full(lane.bits.clone());
            return self.spellings.move_index(index, self.spellings.len() - 1);
        }
        if self.spellings.contains(&lane.bits) {
            return;
        }
        let (sample, width) = (self.names.sample(&lane.bits), lane.bits.width());
        let recent = self.spellings.iter().rev().take(RECENT_RESULTS).filter(|other| other.width() == width);
        let alike: Vec<Term> = recent.filter(|other| self.names.sample(other) == sample).take(2).cloned().collect();
        let is_same = |other: &Term| self.proves(state, &lane.poison.or(&lane.bits.equals(other)), Effort::Light);
        if let Some(other) = alike.into_iter().find(is_same) {
            lane.bits = other;
        }
    }

    fn mentions_choice(&mut self, term: &Term, outcome: &Outcome) -> bool {
        self.names.variables(term).iter().any(|own| outcome.choices.contains(&Term::variable(*own)))
    }

    fn separate_copies(&mut self, value: &mut Data, picks: &[Option<(usize, usize)>]) {
        if picks.iter().enumerate().any(|(index, pick)| pick.is_some() && picks[..index].contains(pick)) {
            let mut lanes: Vec<Data> = value.drain(..).map(|lane| Data::from_iter([lane])).collect();
            self.names.separate(&mut lanes);
            *value = lanes.into_iter().flatten().collect();
        }
    }

    /// The result of an operation that has a choice, and whether it is that of the other side's like operation.
    ///
    /// BEFORE may choose whatever AFTER does. Each choice of AFTER is free, so no two of them take the same one.
    pub fn choose(
        &mut self,
        state: &mut State,
        side: Side,
        operation: u32,
        operands: Data,
        make: impl FnOnce(&mut Self) -> Data,
    ) -> (Data, bool) {
        let is_open = |choice: &Choice| choice.operation == operation && !choice.is_taken[side as usize];
        let mut found = state.choices.iter().position(|choice| is_open(choice) && choice.operands == operands);
        if found.is_none() && side == Side::After {
            found = state
                .choices
                .iter()
                .position(|choice| is_open(choice) && self.allows(state, &choice.operands, &operands, Effort::Light));
        }
        if let Some(index) = found {
            state.choices[index].is_taken[side as usize] = true;
            return (state.choices[index].result.clone(), true);
        }
        let result = make(self);
        state.choices.push(Choice {
            operation,
            operands,
            result: result.clone(),
            is_taken: Side::BOTH.map(|own| own == side),
        });
        (result, false)
    }

    /// LangRef, "Parameter Attributes". Being dereferenceable is like an access.
    pub fn promise(
        &mut self,
        state: &mut State,
        side: Side,
        mut value: Data,
        shape: &Shape,
        promises: &Promises,
    ) -> Proving<Data> {
        // The metadata of a call is held against that of the other side's.
        self.caveats.extend(promises.caveat.filter(|caveat| *caveat != Caveat::AliasingOnCall));
        let mut of_value = Promises {
            noundef: false,
            fresh: false,
            dereferenceable: 0,
            dereferenceable_or_null: 0,
            caveat: None,
            ..promises.clone()
        };
        if let Some(align) =
            value.first().filter(|_| value.len() == 1).and_then(|pointer| self.known_alignment(pointer))
        {
            (of_value.nonnull, of_value.align) = (false, if of_value.align <= align { 0 } else { of_value.align });
        }
        if of_value != Promises::default() {
            let number = self.results.number(format!("{of_value:?} {:?}", shape.lanes));
            let (action, plain) = (Action::Promise(shape, &of_value), self.objects.plain_data(&value));
            let outcome = self.apply(self.graphs[side as usize].program, number, action, vec![plain])?;
            let kept = self.adopt(state, side, &outcome, shape)?;
            value = kept.into_iter().zip(value).map(|(kept, own)| Datum { object: own.object, ..kept }).collect();
        }
        for (lane, ty) in value.iter_mut().zip(&shape.lanes).filter(|_| promises.needs_defined()) {
            *lane = self.define(state, side, lane);
            if matches!(ty.kind, LaneKind::Pointer(_)) && promises.dereferenceable > 0 {
                self.reach(state, side, lane, (promises.dereferenceable, 1), Mode::empty(), None)?;
            }
        }
        Ok(value)
    }
}
