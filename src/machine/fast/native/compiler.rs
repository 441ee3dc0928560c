//! The walk over a function's instructions: labels, exits, and the tests of slots that all kinds share.

use dynasmrt::x64::X64Relocation;
use dynasmrt::{AssemblyOffset, DynamicLabel, DynasmApi, VecAssembler};
use rustc_hash::FxHashMap;

use super::control::Place;
use super::facts::{Facts, Known, OBJECTS};
use super::formula::Formula;
use super::layout::{HANDLER, Tables};
use super::parts::Part;
use crate::lower::{Scopes, SymbolId};
use crate::machine::fast::call::Callee;
use crate::machine::fast::cursor::Threaded;
use crate::machine::fast::gist::Gist;
use crate::machine::fast::handler::Body;
use crate::machine::fast::instruction::{Instruction, Local};
use crate::machine::fast::types::Agreements;
use crate::rules::Semantics;

pub const RAX: u8 = 0;
pub const RCX: u8 = 1;

/// Below the stack pointer lie the return address of a part, one spare word, and the objects at hand.
pub const SPILL: i32 = -16;
const RED_ZONE: usize = 128;
const _: () = assert!(16 + 8 * OBJECTS <= RED_ZONE);

pub fn at_hand(object: u8) -> i8 {
    SPILL as i8 - 8 - 8 * object as i8
}

macro_rules! flags {
    ($($flag:ident $jump:ident $set:ident / $opposite:ident $other_jump:ident $other_set:ident;)*) => {
        /// A condition on the processor's flags.
        #[derive(Clone, Copy)]
        pub enum Flag {
            $($flag, $opposite,)*
        }

        impl Flag {
            pub fn opposite(self) -> Self {
                match self {
                    $(Self::$flag => Self::$opposite, Self::$opposite => Self::$flag,)*
                }
            }
        }

        impl Compiler<'_> {
            pub fn jump_if(&mut self, flag: Flag, label: DynamicLabel) {
                match flag {
                    $(Flag::$flag => emit!(self; $jump =>label), Flag::$opposite => emit!(self; $other_jump =>label),)*
                }
            }

            /// The flags stay.
            pub fn set_if(&mut self, flag: Flag, register: u8) {
                match flag {
                    $(Flag::$flag => emit!(self; $set cl), Flag::$opposite => emit!(self; $other_set cl),)*
                }
                emit!(self; movzx Rd(register), cl);
            }
        }
    };
}

flags! {
    Equal je sete / Differs jne setne;
    Below jb setb / NotBelow jae setae;
    Less jl setl / NotLess jge setge;
    Overflow jo seto / NoOverflow jno setno;
}

/// Gives the functions that have threaded code by now.
pub type Callees<'r> = &'r dyn Fn(SymbolId) -> Option<Callee<'r>>;
type Later<'r> = Box<dyn FnOnce(&mut Compiler<'r>) + 'r>;

pub struct Compiler<'r> {
    pub assembler: VecAssembler<X64Relocation>,
    pub code: &'r Threaded,
    pub scopes: &'r Scopes,
    pub semantics: &'r Semantics,
    pub agreements: &'r Agreements,
    pub callees: Callees<'r>,
    pub tables: Tables,
    /// By instruction.
    pub places: Vec<Place>,
    /// The current instruction, and the way to its handler.
    pub index: usize,
    exit: Option<DynamicLabel>,
    /// Whether its handler's body may run in its place, and come back. It then adds no fact.
    pub is_irregular: bool,
    pub facts: Facts,
    /// Whether the code so far runs on into the next instruction.
    pub runs_on: bool,
    pub parts: FxHashMap<Part, DynamicLabel>,
    rare: Vec<Later<'r>>,
}

/// Machine code, and where in it some instructions can be entered.
pub type Compiled = (Vec<u8>, Vec<(usize, AssemblyOffset)>);

impl<'r> Compiler<'r> {
    pub fn compile(
        code: &'r Threaded,
        scopes: &'r Scopes,
        semantics: &'r Semantics,
        agreements: &'r Agreements,
        callees: Callees<'r>,
    ) -> Compiled {
        let mut compiler = Self {
            assembler: VecAssembler::new(0),
            code,
            scopes,
            semantics,
            agreements,
            callees,
            tables: Tables::new(),
            places: Vec::new(),
            index: 0,
            exit: None,
            is_irregular: false,
            facts: Facts::default(),
            runs_on: false,
            parts: FxHashMap::default(),
            rare: Vec::new(),
        };
        compiler.find_places();
        let mut entries = Vec::new();
        while compiler.index < code.len() {
            let index = compiler.index;
            if let Some(is_entry) = compiler.arrive() {
                let start = compiler.assembler.offset();
                let is_compiled = compiler.instruction();
                entries.extend((is_entry && is_compiled).then_some((index, start)));
            }
            compiler.index += 1;
        }
        while let Some(rare) = compiler.rare.pop() {
            rare(&mut compiler);
        }
        (compiler.assembler.finalize().expect("each label is placed, and within reach"), entries)
    }

    /// Whether it has code of its own. Else its handler does it all.
    fn instruction(&mut self) -> bool {
        let (index, at, [done]) = (self.index, self.at(self.index), self.labels());
        let is_irregular = at.is_irregular();
        (self.runs_on, self.is_irregular) = (true, is_irregular);
        self.exit = at.body.filter(|_| is_irregular).map(|body| {
            self.rarely(move |compiler| {
                compiler.call_body(index, body);
                emit!(compiler; jmp =>done);
            })
        });
        let lasting = is_irregular.then(|| self.facts.past_body(at)).flatten();
        let is_compiled = self.commonest_case(at).is_some();
        match at.body {
            _ if is_compiled => {}
            Some(body) => self.call_body(index, body),
            None => {
                self.call_handler(index);
                self.runs_on = false;
            }
        }
        emit!(self; =>done);
        if let Some(lasting) = lasting.filter(|_| is_compiled) {
            self.facts = lasting.shared_with(&self.facts);
        } else if let Some(next) = self.places.get_mut(self.index + 1).filter(|_| !is_compiled || is_irregular) {
            next.is_entry = true;
        }
        is_compiled || at.body.is_some()
    }

    /// It gives nothing only before it has made any code.
    fn commonest_case(&mut self, at: &'r Instruction) -> Option<()> {
        let (in_rax, in_flags) = (self.facts.in_rax.take(), self.facts.in_flags.take());
        match at.gist {
            Gist::Other => None,
            Gist::Rule | Gist::ComparePointers | Gist::InRange => self.rule(at, in_rax),
            Gist::Lane(change) => self.lane(at, change),
            Gist::DirectCall { .. } => self.call_function(at).or_else(|| self.change_frame(at)),
            Gist::BareReturn { norecurse } => self.leave(at, norecurse),
            Gist::IndirectCall | Gist::Return => self.change_frame(at),
            Gist::Step => self.step(at),
            Gist::Load { .. } | Gist::Store { .. } => self.transfer(at, None),
            Gist::Dereferenceable => self.dereferenceable(at),
            Gist::VisitScopes => self.visit_scopes(at),
            Gist::DeclareScopes => self.declare_scopes(at),
            Gist::Control(control) => self.control(at, control, in_flags),
        }
    }

    pub fn at(&self, index: usize) -> &'r Instruction {
        self.code.at(index).instruction()
    }

    pub fn labels<const N: usize>(&mut self) -> [DynamicLabel; N] {
        std::array::from_fn(|_| self.assembler.new_dynamic_label())
    }

    /// Gives the label of code that is kept out of the way.
    pub fn rarely(&mut self, code: impl FnOnce(&mut Self) + 'r) -> DynamicLabel {
        let [label] = self.labels();
        self.rare.push(Box::new(move |compiler| {
            emit!(compiler; =>label);
            code(compiler);
        }));
        label
    }

    /// Leaves the current instruction to its handler.
    pub fn exit(&mut self) -> DynamicLabel {
        let index = self.index;
        let exit = self.exit.unwrap_or_else(|| self.rarely(move |compiler| compiler.call_handler(index)));
        *self.exit.insert(exit)
    }

    fn call_handler(&mut self, index: usize) {
        emit!(self; mov rsi, QWORD self.code.at(index).address() as i64; jmp QWORD [rsi + HANDLER]);
    }

    /// Unlike a handler, it comes back, and the processor knows where to. The objects at hand stay.
    fn call_body(&mut self, index: usize, body: Body) {
        let position = self.code.at(index).address() as i64;
        let declined = self.rarely(move |compiler| emit!(compiler; mov rax, QWORD position; ret));
        emit!(self; sub rsp, RED_ZONE as i32);
        self.call_out(index, body as usize);
        emit!(self; add rsp, RED_ZONE as i32; mov rdx, rcx; test al, al; jz =>declined);
    }

    /// Calls a function that takes what a handler does, and leaves the frame in `rcx`. One push is for alignment.
    pub fn call_out(&mut self, index: usize, function: usize) {
        emit!(self
            ; push rdi; push rdx; push rdx
            ; mov rsi, QWORD self.code.at(index).address() as i64; mov rax, QWORD function as i64; call rax
            ; pop rcx; pop rcx; pop rdi
        );
    }

    /// The flags stay.
    pub fn constant(&mut self, register: u8, value: u64) {
        match u32::try_from(value) {
            Ok(value) => emit!(self; mov Rd(register), value as i32),
            Err(_) => emit!(self; mov Rq(register), QWORD value as i64),
        }
    }

    pub fn require_number(&mut self, slot: Local) {
        if !self.facts.of(slot).is_number {
            let exit = self.exit();
            emit!(self; cmp QWORD [rdx + slot.tag()], 0; jne =>exit);
            self.facts.set(slot, Known::NUMBER);
        }
    }

    pub fn require_defined(&mut self, slot: Local) {
        if !self.facts.of(slot).is_defined {
            let exit = self.exit();
            emit!(self; cmp QWORD [rdx + slot.tag()], 0; jl =>exit);
            self.facts.set(slot, Known::DEFINED);
        }
    }

    /// Turns away the tag of a boxed lane, and that of poison with it: from those two alone, 2 cannot be subtracted.
    pub fn require_in_place(&mut self, slot: Local) {
        if !self.facts.of(slot).is_defined {
            let exit = self.exit();
            emit!(self; cmp QWORD [rdx + slot.tag()], 2; jo =>exit);
        }
    }

    /// Writes the bits in `rax`, and unless it is a number the tag in another register. The flags stay.
    pub fn give(&mut self, slot: Local, known: Known, tag: u8) {
        emit!(self; mov [rdx + slot.bits()], rax);
        if !known.is_number {
            emit!(self; mov [rdx + slot.tag()], Rq(tag));
        } else if !self.facts.of(slot).is_number {
            emit!(self; mov QWORD [rdx + slot.tag()], 0);
        }
        self.facts.set(slot, known);
        self.facts.in_rax = Some(Formula::slot(64, slot));
    }

    pub fn give_number(&mut self, slot: Local) {
        self.give(slot, Known::NUMBER, RAX);
    }

    /// Reads the bits of a slot into one register, and unless it is a number its tag into another.
    pub fn fetch(&mut self, slot: Local, [bits, tag]: [u8; 2]) -> Known {
        let known = self.facts.of(slot);
        emit!(self; mov Rq(bits), [rdx + slot.bits()]);
        if !known.is_number {
            emit!(self; mov Rq(tag), [rdx + slot.tag()]);
        }
        known
    }

    pub fn copy(&mut self, target: Local, source: Local) {
        let known = self.fetch(source, [RAX, RCX]);
        self.give(target, known, RCX);
    }
}
