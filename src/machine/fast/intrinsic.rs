//! Calls to intrinsics.

use smallvec::SmallVec;

use super::builder::{Builder, Operand, Operands};
use super::cursor::{Cursor, Position};
use super::float::usual;
use super::gist::{Change, Gist};
use super::guard::Guards;
use super::handler::{Handler, require};
use super::instruction::{Argument, Detail, Local, PureCall};
use super::words::{Form, Words, scalar};
use crate::domain::{FloatFormat, Word};
use crate::ir::Flags;
use crate::lower::{Call, Callee, Op};
use crate::machine::Machine;
use crate::machine::intrinsics::effects::is_manifest;
use crate::machine::state::registers::Slot;
use crate::memory::Life;
use crate::rules::Scalar;
use crate::rules::float::library;
use crate::rules::integer::{Arithmetic, Sign, bitwise, bounded};
use crate::rules::intrinsic::{Effect, LaneRule, Operation, Pure};

impl Builder<'_> {
    pub fn intrinsic(&mut self, op: &Op, call: &Call) -> Option<()> {
        let is_pure = matches!(call.callee, Callee::Pure(_));
        require(call.edges.is_none() && !call.contract.noreturn && (is_pure || call.float_flags.is_none()))?;
        let arguments = op.operands.iter().map(|operand| self.lanes(operand)).collect::<Option<Vec<_>>>()?;
        let (lanes, result) = (arguments.iter().flatten().copied().collect::<Vec<_>>(), Local::first_of(op.result));
        let mut guards = Guards::of_arguments(&call.contract)?;
        if let (Callee::Effect(Effect::LifetimeStart | Effect::LifetimeEnd), &[Operand::Slot(pointer)]) =
            (&call.callee, &lanes[..])
            && self.allocas.contains_key(&(pointer.index() as u32))
        {
            guards.trust_variable();
        }
        self.guard(guards, &lanes);
        match &call.callee {
            Callee::Pure(rule) => self.pure(op, call, rule, &arguments, result)?,
            Callee::Rearrange(picks) => self.rearrange(picks, &arguments, result)?,
            Callee::DeclareScopes(_) => {
                if let Some(row) = self.code.scopes.row_number(self.op) {
                    let instruction = self.emit(declare_scopes, &[]).with_body(declare_scopes::body);
                    instruction.does(Gist::DeclareScopes).detail = Detail::Declaration(row);
                }
            }
            Callee::Effect(Effect::Identity) if op.result.count == 1 => self.put(result, *lanes.first()?),
            Callee::Effect(Effect::IsConstant) if self.is_plain() && op.result.count == 1 => {
                self.put(result, Operand::Number(op.operands.first().is_some_and(is_manifest).into()));
            }
            Callee::Effect(effect) if op.result.count == 0 => self.effect(*effect, call, &lanes)?,
            _ => return None,
        }
        self.guard_value(Guards::of_value(&op.shape, &call.contract.result)?, result, false);
        Some(())
    }

    fn effect(&mut self, effect: Effect, call: &Call, arguments: &[Operand]) -> Option<()> {
        match effect {
            Effect::Memcpy | Effect::Memmove | Effect::Memset => self.block(effect, call, arguments)?,
            Effect::LifetimeStart => self.lifetime(Life::Alive, *arguments.first()?),
            Effect::LifetimeEnd => self.lifetime(Life::Dormant, *arguments.first()?),
            Effect::Assume => self.assume(call, *arguments.first()?)?,
            Effect::Nothing => {}
            _ => return None,
        }
        Some(())
    }

    fn assume(&mut self, call: &Call, condition: Operand) -> Option<()> {
        if condition != Operand::Number(1) {
            let condition = self.slot(condition);
            self.emit(quick!(|machine, at| require(at.get(0) == Slot::number(1))), &[condition])
                .does(Change::RequireTrue);
        }
        for (tag, operands) in &call.bundles {
            let lanes = operands.iter().map(|operand| self.lane(operand)).collect::<Option<Vec<_>>>()?;
            match (&**tag, &lanes[..]) {
                ("nonnull", &[pointer]) => self.guard_pointer(pointer, true, 1),
                ("align", &[pointer, Operand::Number(align)]) if align.is_power_of_two() => {
                    self.guard_pointer(pointer, false, align)
                }
                _ => return None,
            }
        }
        Some(())
    }

    fn pure(&mut self, op: &Op, call: &Call, rule: &Pure, arguments: &[Operands], result: Local) -> Option<()> {
        require(rule.fits_word() && rule.pointers.is_empty())?;
        let mut placed = Vec::new();
        for (lanes, source) in arguments.iter().zip(&op.operands) {
            placed.push(Argument {
                first: self.slots(lanes),
                lanes: lanes.len(),
                width: self.width_of(source).unwrap_or(1),
            });
        }
        let (count, width) = placed.first().map_or((0, 1), |first| (first.lanes, first.width));
        let quick = rule.lane_rule().and_then(|rule| quick_handler(rule, width));
        let multiplies = rule.lane_rule().is_some_and(|rule| rule.operation == Operation::MultiplyAdd);
        let mut emit = |handler, result, arguments: Vec<Argument>, may_choose| {
            let slots: SmallVec<[_; 4]> =
                [result].into_iter().chain(arguments.iter().take(3).map(|own| own.first)).collect();
            self.emit(handler, &slots).does(Gist::Rule).detail =
                Detail::Pure(Box::new(PureCall { rule: rule.clone(), arguments, may_choose }));
        };
        // A promise that makes the result poison would decline after the choice, and so might a later instruction.
        let may_choose = call.contract.result.ask_only_definedness();
        match quick {
            Some(handler) if count == 1 => emit(handler, result, placed, may_choose),
            Some(_) if multiplies => emit(any_multiply_add, result, placed, may_choose),
            Some(handler) if op.result.count as usize == count => {
                for lane in 0..count {
                    let own = |whole: &Argument| Argument {
                        first: whole.first.plus(lane % whole.lanes.max(1)),
                        lanes: whole.lanes.min(1),
                        ..*whole
                    };
                    emit(handler, result.plus(lane), placed.iter().map(own).collect(), false);
                }
            }
            _ => emit(any_pure, result, placed, may_choose),
        }
        Some(())
    }
}

thorough! {
    fn declare_scopes(machine, at) {
        let Detail::Declaration(row) = at.detail else { return None };
        machine.state.thread.declare_scopes(row);
        Some(())
    }
}

/// A quick handler for a rule with one result.
macro_rules! applying {
    ($width:expr, $otherwise:path, |$words:ident, $operands:pat_param| $result:expr) => {
        quick!(|machine, at| apply(machine, at, $width, #[inline(always)] |$words, $operands| $result), else $otherwise)
    };
}

fn quick_handler(rule: &LaneRule, width: u32) -> Option<Handler> {
    use Sign::{Signed, Unsigned};
    macro_rules! on_integers {
        ($(for $name:ident: $ty:ty = $value:expr, in $cases:tt;)* |$operands:pat_param| $result:expr) => {
            specialize! {
                $($name: $ty = $value, in $cases;)*
                WIDTH: u32 = width, in [8, 16, 32, 64];
                => applying!(WIDTH, any_pure, |_words, $operands| Some($result))
            }
        };
    }
    macro_rules! on_floats {
        ($otherwise:path, |$words:ident, $context:ident, $operands:pat_param| $result:expr) => {
            specialize! {
                FORMAT: FloatFormat = rule.context.format, in [FloatFormat::Float, FloatFormat::Double];
                => applying!(FORMAT.width(), $otherwise, |$words, $operands| {
                    let $context = usual(FORMAT);
                    $result.ok()
                })
            }
            .filter(|_| rule.context == usual(rule.context.format))
        };
    }
    let flag = rule.immediate != 0;
    match rule.operation {
        Operation::Min(sign) => {
            on_integers!(for SIGN: Sign = sign, in [Signed, Unsigned]; |[a, b]| bounded::min(SIGN, &a, &b))
        }
        Operation::Max(sign) => {
            on_integers!(for SIGN: Sign = sign, in [Signed, Unsigned]; |[a, b]| bounded::max(SIGN, &a, &b))
        }
        Operation::Abs => on_integers!(for FLAG: bool = flag, in [false, true]; |[a]| bounded::abs(&a, FLAG)),
        Operation::SaturatingSub(Unsigned) => on_integers!(|[a, b]| bounded::saturating_sub(Unsigned, &a, &b)),
        Operation::FunnelShiftLeft => on_integers!(|[a, b, c]| bitwise::funnel_shift_left(&a, &b, &c)),
        Operation::WithOverflow(op, sign) => specialize! {
            OP: Arithmetic = op, in [Arithmetic::Add, Arithmetic::Sub, Arithmetic::Mul];
            SIGN: Sign = sign, in [Signed, Unsigned];
            WIDTH: u32 = width, in [32, 64];
            => quick!(|machine, at| with_overflow(at, OP, SIGN, WIDTH), else any_pure)
        },
        Operation::FloatAbs => on_floats!(any_pure, |words, context, [a]| library::abs(words, context, &a)),
        Operation::Sqrt => on_floats!(any_pure, |words, context, [a]| library::sqrt(words, context, &a)),
        Operation::MultiplyAdd => {
            on_floats!(any_multiply_add, |words, context, [a, b, c]| library::multiply_add(
                words,
                context,
                [&a, &b, &c]
            ))
        }
        _ => None,
    }
}

#[inline(always)]
fn apply<'a, const N: usize>(
    machine: &mut Machine<'a>,
    at: Cursor<'a, '_>,
    width: u32,
    rule: impl FnOnce(&mut Words<'_, 'a>, [Scalar<Word>; N]) -> Option<Scalar<Word>>,
) -> Option<u64> {
    let form = Form::quick(width, Flags::empty(), false);
    let result = rule(&mut Words::new(machine), form.operands(at)?)?;
    form.give(&machine.fast, at, result)
}

#[inline(always)]
fn with_overflow(at: Cursor, op: Arithmetic, sign: Sign, width: u32) -> Option<()> {
    let [a, b] = Form::quick(width, Flags::empty(), false).operands(at)?;
    let [wrapped, overflowed] = bounded::with_overflow(op, sign, &a, &b);
    at.set(0, Slot::number(wrapped.bits.value()));
    at.write(at.slots[0].plus(1), Slot::number(overflowed.bits.value()));
    Some(())
}

/// Where rounding once gives another result than rounding twice, there is a choice, and that is common.
#[inline(never)]
extern "C-unwind" fn any_multiply_add<'a>(machine: &mut Machine<'a>, at: Cursor<'a, '_>) -> Position<'a> {
    #[inline(never)]
    fn on_lanes<'a, const WIDTH: u32>(machine: &mut Machine<'a>, at: Cursor<'a, '_>, call: &PureCall) -> Option<()> {
        let (count, context) =
            (call.arguments[0].lanes, usual(if WIDTH == 32 { FloatFormat::Float } else { FloatFormat::Double }));
        let slot = |place: usize, lane: usize| at.read(at.slots[place].plus(lane));
        require((0..count).all(|lane| slot(1, lane).tag | slot(2, lane).tag | slot(3, lane).tag == 0))?;
        let mut words = Words::choosing(machine, at, call.may_choose);
        for lane in 0..count {
            let operand = |place| Scalar::defined(Word::new(WIDTH, slot(place, lane).bits));
            let result = library::multiply_add(&mut words, context, [&operand(1), &operand(2), &operand(3)]).ok()?;
            at.write(at.slots[0].plus(lane), words.context().slot(result)?);
        }
        Some(())
    }
    at.note_detour();
    let done = match &at.position().instruction().detail {
        Detail::Pure(call) if call.arguments[0].width == 32 => on_lanes::<32>(machine, at, call),
        Detail::Pure(call) => on_lanes::<64>(machine, at, call),
        _ => None,
    };
    if done.is_some() { at.next().run(machine) } else { any_pure(machine, at) }
}

thorough! {
    fn any_pure(machine, at) {
        let Detail::Pure(call) = &at.detail else { return None };
        let lane = |&Argument { first, lanes, width }: &Argument, index: usize| {
            scalar(at.read(first.plus(if lanes == 1 { 0 } else { index })), width)
        };
        let lanes = |argument: &Argument| (0..argument.lanes).map(|index| lane(argument, index)).collect::<Option<Vec<_>>>();
        let mut words = Words::choosing(machine, at, call.may_choose);
        let (Some(rule), Some(&Argument { lanes: count, .. })) = (call.rule.lane_rule(), call.arguments.first()) else {
            let arguments = call.arguments.iter().map(lanes).collect::<Option<Vec<_>>>()?;
            for (index, result) in call.rule.apply(&mut words, &arguments).ok()?.into_iter().enumerate() {
                at.write(at.slots[0].plus(index), words.context().slot(result)?);
            }
            return Some(());
        };
        let arguments = || call.arguments.iter().filter(|argument| argument.lanes > 0);
        // No lane may decline once an earlier one has made a choice.
        require((1..count).all(|index| arguments().all(|argument| lane(argument, index).is_some())))?;
        for index in 0..count {
            let (mut operands, mut given) = ([Scalar::poison(1); 3], 0);
            for (operand, argument) in operands.iter_mut().zip(arguments()) {
                (*operand, given) = (lane(argument, index)?, given + 1);
            }
            for (field, result) in rule.apply(&mut words, &operands[..given]).ok()?.iter().enumerate() {
                at.write(at.slots[0].plus(field * count + index), words.context().slot(*result)?);
            }
        }
        Some(())
    }
}
