//! Makes small changes to the functions of a user's module.
//!
//! Only instructions on numbers are changed, as those are written alike in every version of LLVM.

use std::ops::Range;

use bstr::ByteSlice;
use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};

use super::Random;
use super::generate::{integer_constant, pick};
use crate::ir::{
    BinaryOp, CastOp, Constant, Flags, FloatPredicate, Function, Global, Instruction, IntPredicate, Integer, Local,
    LocalId, MetadataKind, Module, Operand, Operation, TypeId, Value,
};
use crate::syntax::{print_instruction, print_name};
use crate::workflow::excerpt;

/// The functions that have something to change.
pub fn candidates(module: &Module) -> Vec<&Global> {
    let can_change = |function: &Function| function.instructions().any(|instruction| is_mutable(module, instruction));
    module.defined_functions().filter(|(.., function)| can_change(function)).map(|(_, global, _)| global).collect()
}

fn is_mutable(module: &Module, instruction: &Instruction) -> bool {
    use Operation::{Binary, Cast, FCmp, FNeg, Freeze, ICmp, Select};
    let is_number = |ty| module.types.int_width(ty).is_some() || module.types.float_format(ty).is_some();
    let is_plain = |operand: &&Operand| !matches!(operand.as_constant(), Some(Constant::Expression(_)));
    let operation = &instruction.operation;
    matches!(operation, Binary { .. } | Cast { .. } | FCmp { .. } | FNeg(_) | Freeze(_) | ICmp { .. } | Select { .. })
        && is_number(instruction.ty)
        && operation.operands().iter().all(|operand| is_number(operand.ty) && is_plain(operand))
        && instruction.metadata.iter().all(|attachment| attachment.kind == MetadataKind::Dbg)
}

/// The text of a copy of one of the [`candidates`], with a few changes, under a new name.
pub fn mutant(module: &Module, global: &Global, name: &str, random: &mut Random) -> Vec<u8> {
    let original = global.as_function().expect("a candidate is a function");
    let places = original.blocks.iter().flat_map(|block| {
        (0..block.instructions.len()).map(|index| (&block.instructions[..index], &block.instructions[index]))
    });
    let count = pick(random, &[1, 1, 2, 2, 3]);
    let mut places = places.filter(|(_, instruction)| is_mutable(module, instruction)).choose_multiple(random, count);
    places.sort_by_key(|(_, instruction)| instruction.span.start);

    let mut edits = vec![header(module, global, name)];
    edits.extend(own_comdat(module, global, original).map(|word| (word, String::new())));
    let mut mutator = Mutator { module, function: original.clone(), earlier: &[], random };
    for (earlier, instruction) in places {
        mutator.earlier = earlier;
        let changed = mutator.change(Instruction { metadata: Default::default(), ..instruction.clone() });
        let lines: Vec<_> = changed.iter().map(|one| print_instruction(module, &mutator.function, one)).collect();
        edits.push((instruction.span.start as usize..instruction.span.end as usize, lines.join("\n  ")));
    }
    excerpt::splice(&module.source.text, excerpt::extent(module, global), edits.into_iter())
}

/// The edit that renames a function and makes it external, so that the optimizer keeps it.
fn header(module: &Module, global: &Global, name: &str) -> (Range<usize>, String) {
    let (text, start) = (module.source.bytes(global.span), global.span.start as usize);
    let at = text.find_byte(b'@').unwrap_or_default();
    let name_end = if text[at + 1] == b'"' { at + 2 + text[at + 2..].find_byte(b'"').unwrap_or_default() } else { at };
    let end = name_end + text[name_end..].find_byte(b'(').unwrap_or_default();
    let words = text[..at].fields().filter(|word| *word != <&str>::from(global.linkage).as_bytes());
    (start..start + end, format!("{} {}", bstr::join(" ", words).as_bstr(), print_name("@", name)))
}

/// Where the header says `comdat` with no name, which stands for the function's name and so cannot be copied.
fn own_comdat(module: &Module, global: &Global, function: &Function) -> Option<Range<usize>> {
    const WORD: &str = "comdat";
    global.comdat.as_ref()?;
    let (start, body) = (global.span.start as usize, function.instructions().next()?.span.start as usize);
    let header = &module.source.text[start..body];
    let is_bare = |at: &usize| {
        let rest = &header[at + WORD.len()..];
        header[at - 1].is_ascii_whitespace()
            && rest.first().is_some_and(|next| next.is_ascii_whitespace() || *next == b'{')
            && !rest.trim_start().starts_with(b"(")
    };
    header.find_iter(WORD).find(is_bare).map(|at| start + at..start + at + WORD.len())
}

struct Mutator<'a> {
    module: &'a Module,
    /// A copy, which gains locals.
    function: Function,
    /// The instructions before the one at hand in its block.
    earlier: &'a [Instruction],
    random: &'a mut Random,
}

impl Mutator<'_> {
    fn change(&mut self, mut instruction: Instruction) -> Vec<Instruction> {
        let (operation, flags) = (instruction.operation.clone(), instruction.flags);
        // Not every change applies to every instruction.
        for _ in 0..8 {
            match self.random.random_range(0..12) {
                0..2 => self.change_opcode(&mut instruction),
                2..5 => self.toggle_flag(&mut instruction),
                5 => swap_operands(&mut instruction.operation),
                6..10 => self.replace_operand(&mut instruction.operation),
                _ => break,
            }
            if (&instruction.operation, instruction.flags) != (&operation, flags) {
                return vec![instruction];
            }
        }
        self.append(instruction)
    }

    fn binary_opcode(&mut self, ty: TypeId) -> BinaryOp {
        use BinaryOp::*;
        match self.module.types.int_width(ty) {
            Some(_) => pick(self.random, &[Add, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor]),
            None => pick(self.random, &[FAdd, FSub, FMul, FDiv]),
        }
    }

    fn change_opcode(&mut self, instruction: &mut Instruction) {
        match &mut instruction.operation {
            Operation::Binary { op, .. } => *op = self.binary_opcode(instruction.ty),
            Operation::ICmp { predicate, .. } => {
                use IntPredicate::*;
                *predicate = pick(self.random, &[Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle]);
            }
            Operation::FCmp { predicate, .. } => {
                use FloatPredicate::*;
                *predicate = pick(self.random, &[Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une]);
            }
            Operation::Cast { op, .. } => {
                use CastOp::*;
                let twins =
                    [[ZExt, SExt], [FpToUi, FpToSi], [UiToFp, SiToFp]].into_iter().find(|twins| twins.contains(op));
                *op = twins.map_or(*op, |twins| twins[usize::from(twins[0] == *op)]);
                instruction.flags = Flags::empty();
                return;
            }
            _ => {}
        }
        instruction.flags &= self.possible_flags(instruction);
    }

    /// Those that every version has, and any newer one that is there already.
    fn possible_flags(&self, instruction: &Instruction) -> Flags {
        use BinaryOp::{AShr, Add, LShr, Mul, SDiv, Shl, Sub, UDiv};
        let is_float = self.module.types.float_format(instruction.ty).is_some();
        match instruction.operation {
            Operation::Binary { op: Add | Sub | Mul | Shl, .. } => Flags::NUW | Flags::NSW,
            Operation::Binary { op: UDiv | SDiv | LShr | AShr, .. } => Flags::EXACT,
            Operation::Cast { .. } | Operation::ICmp { .. } | Operation::Freeze(_) => instruction.flags,
            Operation::Binary { op: BinaryOp::Or, .. } => instruction.flags & Flags::DISJOINT,
            Operation::FCmp { .. } => Flags::NNAN | Flags::NINF,
            _ if is_float => Flags::NNAN | Flags::NINF | Flags::NSZ,
            _ => Flags::empty(),
        }
    }

    fn toggle_flag(&mut self, instruction: &mut Instruction) {
        let flag = self.possible_flags(instruction).iter().choose(self.random);
        instruction.flags.toggle(flag.unwrap_or_default());
    }

    fn replace_operand(&mut self, operation: &mut Operation) {
        if let Some(operand) = operation.operands_mut().into_iter().choose(self.random) {
            *operand = self.other_than(operand);
        }
    }

    /// A constant mostly gives way to a constant, and a value to a value.
    fn other_than(&mut self, old: &Operand) -> Operand {
        let parameters = (0..self.function.parameters.len() as u32).map(LocalId);
        let locals = parameters.chain(self.earlier.iter().filter_map(|instruction| instruction.result));
        let locals: Vec<_> = locals.filter(|&local| self.function.local(local).ty == old.ty).collect();
        let local = locals.choose(self.random).map(|&local| Operand { ty: old.ty, value: Value::Local(local) });
        let constant = self.constant(old.ty);
        let prefers_constant = self.random.random_bool(if old.as_constant().is_some() { 0.8 } else { 0.25 });
        if prefers_constant { constant.or(local) } else { local.or(constant) }.unwrap_or_else(|| old.clone())
    }

    /// An integer near those of the function, or else one of its constants.
    fn constant(&mut self, ty: TypeId) -> Option<Operand> {
        let operands = self.function.instructions().flat_map(|instruction| instruction.operation.operands());
        let constants: Vec<_> =
            operands.filter(|operand| operand.ty == ty && operand.as_constant().is_some()).collect();
        let (types, lane) = (&self.module.types, self.module.types.scalar(ty));
        let (width, length) = (types.int_width(ty).filter(|&width| width <= 64), types.vector_length(ty));
        let (Some(width), None | Some((..=64, false))) = (width, length) else {
            return constants.choose(self.random).copied().cloned();
        };
        let earlier: Vec<_> = constants.iter().filter_map(|constant| Some(constant.uniform_u64()?.into())).collect();
        let number = Integer::from_i64(width, integer_constant(self.random, width, &earlier) as i64);
        let number = Operand::constant(lane, Constant::Int(number));
        let splat =
            |(length, _)| Operand::constant(ty, Constant::Aggregate(vec![number.clone(); length as usize].into()));
        Some(length.map(splat).unwrap_or(number))
    }

    /// Passes the result through one more instruction, which takes over its name.
    fn append(&mut self, first: Instruction) -> Vec<Instruction> {
        let (ty, local) = (first.ty, LocalId(self.function.locals.len() as u32));
        self.function.locals.push(Local { name: format!("mutant.{}", local.0).into(), ty });
        let result = Operand { ty, value: Value::Local(local) };
        let operation = if self.random.random_bool(0.15) {
            Operation::Freeze(result)
        } else {
            let mut operands = [self.other_than(&result), result];
            operands.shuffle(self.random);
            let [left, right] = operands;
            Operation::Binary { op: self.binary_opcode(ty), left, right }
        };
        let second = Instruction { operation, flags: Flags::empty(), ..first.clone() };
        vec![Instruction { result: Some(local), ..first }, second]
    }
}

fn swap_operands(operation: &mut Operation) {
    if let [.., left, right] = &mut operation.operands_mut()[..] {
        std::mem::swap(*left, *right);
    }
}
