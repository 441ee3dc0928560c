//! Programs on integers of 1 to 4 bits, with undef, poison, freeze, branches and memory.

use std::fmt::{self, Display, Formatter};

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const MAX_WIDTH: u32 = 4;
const BINARY: [&str; 24] = [
    "add",
    "add",
    "add nuw",
    "add nsw",
    "sub",
    "sub nsw",
    "mul",
    "mul",
    "mul nuw",
    "and",
    "and",
    "and",
    "or",
    "or",
    "or disjoint",
    "xor",
    "shl",
    "lshr",
    "ashr",
    "udiv",
    "udiv exact",
    "urem",
    "sdiv",
    "srem",
];
const PREDICATES: [&str; 4] = ["eq", "ne", "ult", "slt"];

#[derive(Clone, Copy)]
pub struct Operand {
    pub width: u32,
    pub source: Source,
}

#[derive(Clone, Copy)]
pub enum Source {
    Number(i32),
    Undef,
    Poison,
    Local(usize),
}

pub enum Operation {
    Binary(&'static str, Operand, Operand),
    Compare(&'static str, Operand, Operand),
    Cast(&'static str, Operand),
    Select(Operand, Operand, Operand),
    Freeze(Operand),
    /// There is an array of two cells for each width. The last operand is the index.
    Load(Operand),
    Store(Operand, Operand),
    /// A phi takes the result of the block that ran.
    Branch(Operand, Box<[Block; 2]>),
}

pub struct Instruction {
    pub local: usize,
    pub width: u32,
    pub operation: Operation,
}

pub struct Block {
    pub instructions: Vec<Instruction>,
    pub result: Operand,
}

pub struct Program(pub Block);

impl Program {
    pub fn random(seed: u64) -> Self {
        let mut generator = Generator { random: Xoshiro256PlusPlus::seed_from_u64(seed), scope: Vec::new(), locals: 0 };
        let (width, length) = (generator.width(), generator.random.random_range(3..10));
        Self(generator.block(width, length, 2))
    }
}

struct Generator {
    random: Xoshiro256PlusPlus,
    scope: Vec<Operand>,
    locals: usize,
}

impl Generator {
    fn width(&mut self) -> u32 {
        self.random.random_range(1..=MAX_WIDTH)
    }

    /// Likely one of the last results, so that most instructions matter.
    fn operand(&mut self, width: u32) -> Operand {
        let recent: Vec<_> = self.scope.iter().rev().filter(|local| local.width == width).take(2).collect();
        let source = match (self.random.random_range(0..24), recent.choose(&mut self.random)) {
            (0, _) => Source::Poison,
            (9.., Some(local)) => local.source,
            (1..4 | 16.., _) => Source::Undef,
            _ => Source::Number(self.random.random_range(0..1 << width)),
        };
        Operand { width, source }
    }

    /// Often frozen, or nearly every program would be UB.
    fn condition(&mut self, instructions: &mut Vec<Instruction>) -> Operand {
        let operand = self.operand(1);
        if self.random.random_ratio(1, 6) { operand } else { self.push(instructions, 1, Operation::Freeze(operand)) }
    }

    fn push(&mut self, instructions: &mut Vec<Instruction>, width: u32, operation: Operation) -> Operand {
        self.locals += 1;
        let result = Operand { width, source: Source::Local(self.locals) };
        self.scope.extend((!matches!(operation, Operation::Store(..))).then_some(result));
        instructions.push(Instruction { local: self.locals, width, operation });
        result
    }

    fn block(&mut self, width: u32, length: u32, depth: u32) -> Block {
        let (mut instructions, outer) = (Vec::new(), self.scope.len());
        for left in (0..length).rev() {
            let own = if left > 0 && self.random.random_ratio(1, 3) { self.width() } else { width };
            let operation = self.operation(&mut instructions, own, depth);
            self.push(&mut instructions, own, operation);
        }
        let last = self.scope[outer..].last().copied().filter(|last| last.width == width);
        let result = last.unwrap_or_else(|| self.operand(width));
        self.scope.truncate(outer);
        Block { instructions, result }
    }

    fn operation(&mut self, instructions: &mut Vec<Instruction>, width: u32, depth: u32) -> Operation {
        let other = self.scope.last().map_or(width, |last| last.width);
        match self.random.random_range(0..16) {
            0 | 1 => Operation::Freeze(self.operand(width)),
            2 => Operation::Select(self.operand(1), self.operand(width), self.operand(width)),
            3 | 4 => Operation::Load(self.condition(instructions)),
            5 | 6 => Operation::Store(self.operand(width), self.condition(instructions)),
            7 if depth > 0 => {
                let condition = self.condition(instructions);
                let lengths = [self.random.random_range(0..3), self.random.random_range(0..3)];
                Operation::Branch(condition, Box::new(lengths.map(|length| self.block(width, length, depth - 1))))
            }
            8..12 if width == 1 => {
                let predicate = PREDICATES.choose(&mut self.random).unwrap();
                Operation::Compare(predicate, self.operand(other), self.operand(other))
            }
            8..13 if other > width => Operation::Cast("trunc", self.operand(other)),
            8..13 if other < width => {
                Operation::Cast(["zext", "sext"].choose(&mut self.random).unwrap(), self.operand(other))
            }
            _ => Operation::Binary(BINARY.choose(&mut self.random).unwrap(), self.operand(width), self.operand(width)),
        }
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Undef => write!(f, "undef"),
            Self::Poison => write!(f, "poison"),
            Self::Local(local) => write!(f, "%v{local}"),
        }
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "i{} {}", self.width, self.source)
    }
}

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { local: n, width, operation } = self;
        let address =
            |index| format!("  %i{n} = zext {index} to i64\n  %p{n} = getelementptr i8, ptr %m{width}, i64 %i{n}\n");
        match operation {
            Operation::Binary(name, a, b) => writeln!(f, "  %v{n} = {name} {a}, {}", b.source),
            Operation::Compare(predicate, a, b) => writeln!(f, "  %v{n} = icmp {predicate} {a}, {}", b.source),
            Operation::Cast(name, a) => writeln!(f, "  %v{n} = {name} {a} to i{width}"),
            Operation::Select(condition, a, b) => writeln!(f, "  %v{n} = select {condition}, {a}, {b}"),
            Operation::Freeze(a) => writeln!(f, "  %v{n} = freeze {a}"),
            Operation::Load(index) => writeln!(f, "{}  %v{n} = load i{width}, ptr %p{n}", address(index)),
            Operation::Store(a, index) => writeln!(f, "{}  store {a}, ptr %p{n}", address(index)),
            Operation::Branch(condition, blocks) => {
                writeln!(f, "  br {condition}, label %b{n}.0, label %b{n}.1")?;
                for (side, block) in blocks.iter().enumerate() {
                    writeln!(f, "b{n}.{side}:\n{block}  br label %e{n}.{side}\ne{n}.{side}:\n  br label %j{n}")?;
                }
                let [a, b] = blocks.each_ref().map(|block| block.result.source);
                writeln!(f, "j{n}:\n  %v{n} = phi i{width} [{a}, %e{n}.0], [{b}, %e{n}.1]")
            }
        }
    }
}

impl Display for Block {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.instructions.iter().try_for_each(|instruction| instruction.fmt(f))
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "define i{} @f() {{", self.0.result.width)?;
        (1..=MAX_WIDTH).try_for_each(|width| writeln!(f, "  %m{width} = alloca [2 x i8]"))?;
        writeln!(f, "{}  ret {}\n}}", self.0, self.0.result)
    }
}
