//! Code for a formula. Its operands lie on a stack of registers, each with no bits above its width, and `rcx` is spare.

use super::compiler::{Compiler, Flag, SPILL};
use super::formula::{Formula, Node, Primitive, REGISTERS};
use crate::domain::{Bits, FloatOp, Op, Word};

/// `rax`, `rsi`, and `r8` to `r11`.
const STACK: [u8; REGISTERS] = [0, 6, 8, 9, 10, 11];

/// An instruction on the register at `$depth` and a second operand, in 32 bits if that is the width.
macro_rules! combine {
    ($compiler:ident, $name:ident, $depth:expr, $other:expr) => {{
        let (own, other): (u8, &Formula) = (STACK[$depth], $other);
        match (other.width == 32, other.as_constant().map(|value| (value as i32, i32::try_from(value as i64)))) {
            (true, Some((value, _))) => emit!($compiler; $name Rd(own), value),
            (false, Some((_, Ok(value)))) => emit!($compiler; $name Rq(own), value),
            (true, _) => {
                let other = $compiler.value(other, $depth + 1);
                emit!($compiler; $name Rd(own), Rd(other));
            }
            (false, _) => {
                let other = $compiler.value(other, $depth + 1);
                emit!($compiler; $name Rq(own), Rq(other));
            }
        }
    }};
}

impl Compiler<'_> {
    /// Gives the register that then holds it.
    pub fn value(&mut self, formula: &Formula, depth: usize) -> u8 {
        let own = STACK[depth];
        if depth == 0 && self.facts.in_rax.as_ref().is_some_and(|held| held.has_bits_of(formula)) {
            return own;
        }
        match &formula.node {
            &Node::Constant(value) => self.constant(own, value),
            Node::Slot(slot) => emit!(self; mov Rq(own), [rdx + slot.bits()]),
            _ if is_test(formula) => {
                let flag = self.test(formula, depth);
                self.set_if(flag, own);
            }
            Node::Apply(Primitive::Op(op), operands) => self.operate(*op, formula.width, operands, depth),
            Node::Apply(_, operands) => _ = self.value(&operands[0], depth),
            Node::Unknown => unreachable!("no code is made of such a formula"),
        }
        self.note_register(depth, Some(formula));
        own
    }

    fn note_register(&mut self, depth: usize, formula: Option<&Formula>) {
        if depth == 0 {
            self.facts.in_rax = formula.cloned();
        }
    }

    fn operate(&mut self, op: Op, width: u32, operands: &[Formula], depth: usize) {
        let (first, last) = (&operands[0], &operands[operands.len() - 1]);
        let own = self.value(first, depth);
        match op {
            Op::Add => combine!(self, add, depth, last),
            Op::Sub => combine!(self, sub, depth, last),
            Op::And => return combine!(self, and, depth, last),
            Op::Or => return combine!(self, or, depth, last),
            Op::Xor => return combine!(self, xor, depth, last),
            Op::Not => emit!(self; not Rq(own)),
            Op::Mul => {
                let other = self.value(last, depth + 1);
                emit!(self; imul Rq(own), Rq(other));
            }
            Op::UDiv | Op::URem | Op::SDiv | Op::SRem => self.divide(op, last, depth),
            Op::Shl | Op::LShr | Op::AShr => self.shift(op, last, depth),
            Op::SExt => self.extend_sign(own, first.width),
            Op::Extract(0) => {}
            Op::Extract(low) => emit!(self; shr Rq(own), low as i8),
            Op::Select => {
                let (then, otherwise) = (self.value(&operands[1], depth + 1), self.value(last, depth + 2));
                return emit!(self; test Rd(own), Rd(own); cmovz Rq(own), Rq(otherwise); cmovnz Rq(own), Rq(then));
            }
            Op::CountOnes => emit!(self; popcnt Rq(own), Rq(own)),
            Op::LeadingZeros => {
                let exit = self.exit();
                emit!(self; bsr Rq(own), Rq(own); jz =>exit; neg Rq(own); add Rq(own), width as i32 - 1);
            }
            Op::TrailingZeros => {
                let exit = self.exit();
                emit!(self; bsf Rq(own), Rq(own); jz =>exit);
            }
            _ => return self.operate_on_floats(op, width, operands, depth),
        }
        if width != 32 || !matches!(op, Op::Add | Op::Sub) {
            self.truncate(own, width);
        }
    }

    pub fn truncate(&mut self, register: u8, width: u32) {
        match width {
            64 => {}
            32 => emit!(self; mov Rd(register), Rd(register)),
            ..32 => emit!(self; and Rd(register), Word::ones(width).value() as i32),
            _ => emit!(self; shl Rq(register), (64 - width) as i8; shr Rq(register), (64 - width) as i8),
        }
    }

    fn extend_sign(&mut self, register: u8, width: u32) {
        match width {
            64 => {}
            32 => emit!(self; movsxd Rq(register), Rd(register)),
            16 => emit!(self; movsx Rq(register), Rw(register)),
            8 => emit!(self; movsx Rq(register), Rb(register)),
            _ => emit!(self; shl Rq(register), (64 - width) as i8; sar Rq(register), (64 - width) as i8),
        }
    }

    fn shift(&mut self, op: Op, amount: &Formula, depth: usize) {
        let own = STACK[depth];
        if op == Op::AShr {
            self.extend_sign(own, amount.width);
        }
        if amount.as_constant().is_none() {
            let (other, exit) = (self.value(amount, depth + 1), self.exit());
            emit!(self; mov rcx, Rq(other); cmp rcx, amount.width as i32; jae =>exit);
        }
        match (op, amount.as_constant().map(|amount| amount as i8)) {
            (Op::Shl, Some(amount)) => emit!(self; shl Rq(own), amount),
            (Op::LShr, Some(amount)) => emit!(self; shr Rq(own), amount),
            (_, Some(amount)) => emit!(self; sar Rq(own), amount),
            (Op::Shl, None) => emit!(self; shl Rq(own), cl),
            (Op::LShr, None) => emit!(self; shr Rq(own), cl),
            (_, None) => emit!(self; sar Rq(own), cl),
        }
    }

    /// It gives up where the processor might trap: at a divisor of zero, and at a signed one of minus one.
    fn divide(&mut self, op: Op, divisor: &Formula, depth: usize) {
        let (own, other, exit) = (STACK[depth], self.value(divisor, depth + 1), self.exit());
        let is_signed = matches!(op, Op::SDiv | Op::SRem);
        if is_signed {
            self.extend_sign(own, divisor.width);
            self.extend_sign(other, divisor.width);
            emit!(self; cmp Rq(other), -1; je =>exit);
        }
        emit!(self; test Rq(other), Rq(other); jz =>exit; mov rcx, rdx; mov [rsp + SPILL], rax; mov rax, Rq(own));
        if is_signed {
            emit!(self; cqo; idiv Rq(other));
        } else {
            emit!(self; xor edx, edx; div Rq(other));
        }
        if matches!(op, Op::UDiv | Op::SDiv) {
            emit!(self; mov rdx, rax);
        }
        emit!(self; mov rax, [rsp + SPILL]; mov Rq(own), rdx; mov rdx, rcx);
    }

    /// The first operand is in its register.
    fn operate_on_floats(&mut self, op: Op, width: u32, operands: &[Formula], depth: usize) {
        let (own, exit, is_single) = (STACK[depth], self.exit(), operands[0].width == 32);
        let other = operands.get(1).map_or(own, |other| self.value(other, depth + 1));
        if let Some(third) = operands.get(2) {
            let third = self.value(third, depth + 2);
            emit!(self; movq xmm2, Rq(third));
        }
        emit!(self; movq xmm0, Rq(own); movq xmm1, Rq(other));
        match (op, is_single) {
            (Op::Float(FloatOp::Fma, ..), true) => emit!(self; vfmadd213ss xmm0, xmm1, xmm2),
            (Op::Float(FloatOp::Fma, ..), false) => emit!(self; vfmadd213sd xmm0, xmm1, xmm2),
            (Op::Float(FloatOp::Add, ..), true) => emit!(self; addss xmm0, xmm1),
            (Op::Float(FloatOp::Add, ..), false) => emit!(self; addsd xmm0, xmm1),
            (Op::Float(FloatOp::Sub, ..), true) => emit!(self; subss xmm0, xmm1),
            (Op::Float(FloatOp::Sub, ..), false) => emit!(self; subsd xmm0, xmm1),
            (Op::Float(FloatOp::Mul, ..), true) => emit!(self; mulss xmm0, xmm1),
            (Op::Float(FloatOp::Mul, ..), false) => emit!(self; mulsd xmm0, xmm1),
            (Op::Float(FloatOp::Div, ..), true) => emit!(self; divss xmm0, xmm1),
            (Op::Float(FloatOp::Div, ..), false) => emit!(self; divsd xmm0, xmm1),
            (Op::Float(FloatOp::Sqrt, ..), true) => emit!(self; sqrtss xmm0, xmm1),
            (Op::Float(FloatOp::Sqrt, ..), false) => emit!(self; sqrtsd xmm0, xmm1),
            (Op::FloatConvert(..), true) => emit!(self; cvtss2sd xmm0, xmm1),
            (Op::FloatConvert(..), false) => emit!(self; cvtsd2ss xmm0, xmm1),
            (Op::SignedToFloat(..), _) if width == 32 => emit!(self; cvtsi2ss xmm0, Rq(own)),
            (Op::SignedToFloat(..), _) => emit!(self; cvtsi2sd xmm0, Rq(own)),
            (Op::FloatToInt { signed, .. }, _) => return self.round_to_integer(own, is_single, signed, width),
            _ => unreachable!("no formula has {op:?}"),
        }
        if width == 32 {
            emit!(self; ucomiss xmm0, xmm0; jp =>exit; movd Rd(own), xmm0);
        } else {
            emit!(self; ucomisd xmm0, xmm0; jp =>exit; movq Rq(own), xmm0);
        }
    }

    /// It gives up unless the result fits. Where it has no answer, the processor gives the least integer.
    fn round_to_integer(&mut self, own: u8, is_single: bool, signed: bool, width: u32) {
        if is_single {
            emit!(self; cvttss2si rcx, xmm0);
        } else {
            emit!(self; cvttsd2si rcx, xmm0);
        }
        let exit = self.exit();
        emit!(self; cmp rcx, 1; jo =>exit; mov Rq(own), rcx);
        if signed {
            self.extend_sign(own, width)
        } else {
            self.truncate(own, width.min(63))
        }
        emit!(self; cmp rcx, Rq(own); jne =>exit);
        self.truncate(own, width);
    }

    /// Gives the flag that then says whether a condition holds.
    pub fn test(&mut self, condition: &Formula, depth: usize) -> Flag {
        let (Node::Apply(primitive, operands), true) = (&condition.node, is_test(condition)) else {
            let own = self.value(condition, depth);
            emit!(self; test Rd(own), Rd(own));
            return Flag::Differs;
        };
        let (first, last) = (&operands[0], &operands[operands.len() - 1]);
        if *primitive == Primitive::Op(Op::Not) {
            return self.test(first, depth).opposite();
        }
        let own = self.value(first, depth);
        let Primitive::Op(op @ (Op::Equals | Op::Ult | Op::Slt | Op::FloatLess(_) | Op::FloatEquals(_))) = *primitive
        else {
            return self.test_overflow(*primitive, first, last, depth);
        };
        match op {
            Op::FloatLess(_) | Op::FloatEquals(_) => return self.compare_floats(op, last, depth),
            Op::Slt if first.width % 32 != 0 => {
                let other = self.value(last, depth + 1);
                self.extend_sign(own, first.width);
                self.extend_sign(other, first.width);
                self.note_register(depth, None);
                emit!(self; cmp Rq(own), Rq(other));
            }
            _ => combine!(self, cmp, depth, last),
        }
        match op {
            Op::Equals => Flag::Equal,
            Op::Ult => Flag::Below,
            _ => Flag::Less,
        }
    }

    /// The first operand is in its register. An odd width is moved to the top, where the processor sees it overflow.
    fn test_overflow(&mut self, primitive: Primitive, first: &Formula, last: &Formula, depth: usize) -> Flag {
        let (own, spare) = (STACK[depth], (64 - first.width) as i8);
        match primitive {
            Primitive::GivesUp => {
                emit!(self; cmp eax, eax);
                return Flag::Differs;
            }
            Primitive::SAddOverflows if spare % 32 == 0 => {
                combine!(self, add, depth, last);
                self.note_register(depth, Some(&first.add(last)));
                return Flag::Overflow;
            }
            Primitive::SSubOverflows if spare % 32 == 0 => {
                combine!(self, sub, depth, last);
                self.note_register(depth, Some(&first.sub(last)));
                return Flag::Overflow;
            }
            _ => {}
        }
        let other = self.value(last, depth + 1);
        self.note_register(depth, None);
        emit!(self; shl Rq(own), spare);
        match primitive {
            Primitive::SAddOverflows => emit!(self; shl Rq(other), spare; add Rq(own), Rq(other)),
            Primitive::SSubOverflows => emit!(self; shl Rq(other), spare; sub Rq(own), Rq(other)),
            Primitive::Op(Op::SMulOverflows) => {
                self.extend_sign(other, first.width);
                emit!(self; imul Rq(own), Rq(other));
            }
            _ => emit!(self
                ; mov rcx, rdx; mov [rsp + SPILL], rax
                ; mov rax, Rq(own); mul Rq(other)
                ; mov rdx, rcx; mov rax, [rsp + SPILL]
            ),
        }
        Flag::Overflow
    }

    fn compare_floats(&mut self, op: Op, second: &Formula, depth: usize) -> Flag {
        // The predicates of `cmpss` that are ordered and equal, and ordered and less.
        let (other, predicate) = (self.value(second, depth + 1), i8::from(matches!(op, Op::FloatLess(_))));
        emit!(self; movq xmm0, Rq(STACK[depth]); movq xmm1, Rq(other));
        if second.width == 32 {
            emit!(self; cmpss xmm0, xmm1, predicate);
        } else {
            emit!(self; cmpsd xmm0, xmm1, predicate);
        }
        emit!(self; movd ecx, xmm0; test ecx, ecx);
        Flag::Differs
    }

    pub fn exit_if(&mut self, condition: &Formula) {
        if let Some(either) = condition.operands_of(Primitive::Op(Op::Or)) {
            either.iter().for_each(|one| self.exit_if(one));
        } else if condition.as_constant() != Some(0) {
            let (flag, exit) = (self.test(condition, 0), self.exit());
            self.jump_if(flag, exit);
        }
    }
}

/// Whether the processor's flags are the natural place for its result.
pub fn is_test(formula: &Formula) -> bool {
    use Op::{Equals, FloatEquals, FloatLess, Not, SMulOverflows, Slt, UMulOverflows, Ult};
    match &formula.node {
        Node::Apply(Primitive::Op(Not), _) => formula.width == 1,
        Node::Apply(Primitive::Op(op), _) => {
            matches!(op, Equals | Ult | Slt | UMulOverflows | SMulOverflows | FloatLess(_) | FloatEquals(_))
        }
        Node::Apply(primitive, _) => *primitive != Primitive::ZExt,
        _ => false,
    }
}
