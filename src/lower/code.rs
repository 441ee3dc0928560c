//! Register code. There is one operation for each instruction other than a phi.

use std::sync::{Arc, OnceLock};

use super::{Contract, LaneType, Promises, Scopes, Shape, SymbolId};
use crate::domain::{BitVec, Bits};
use crate::ir::{BinaryOp, BlockId, CastOp, Flags, FloatPredicate, IntPredicate, LocalId, Name, RmwOp};
use crate::rules::Ub;
use crate::rules::atomic::Order;
use crate::rules::float;
use crate::rules::intrinsic::{Effect, Pure};
use crate::support::Marks;

#[derive(Debug)]
pub struct Code {
    pub symbol: SymbolId,
    pub ops: Vec<Op>,
    /// The type of each slot of a frame.
    pub slots: Vec<LaneType>,
    /// By `LocalId`, so the parameters come first. Those of the variables follow.
    pub registers: Vec<Register>,
    /// The slots that a frame takes up, with more for the memory that wide lanes need beside them.
    pub frame_size: u32,
    pub scopes: Scopes,
    /// By operation, if there are any.
    pub(super) variables: Vec<Option<Register>>,
    /// By the first slot of a register, whether any operation reads it.
    pub(super) is_read: OnceLock<Vec<bool>>,
}

impl Code {
    /// Whether an operation gives a value that nothing reads.
    pub fn discards(&self, op: &Op) -> bool {
        let is_read = self.is_read.get_or_init(|| {
            let mut is_read = vec![false; self.slots.len() + 1];
            for source in self.ops.iter().flat_map(Op::sources) {
                if let Source::Register(register) = source {
                    is_read[register.first as usize] = true;
                }
            }
            is_read
        });
        op.result.count > 0 && !is_read[op.result.first as usize]
    }

    /// The register for the variable that an operation allocates, loads or stores.
    pub fn variable(&self, op: u32) -> Option<Register> {
        self.variables.get(op as usize).copied().flatten()
    }
}

/// The slots of one value, a lane in each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Register {
    pub first: u32,
    pub count: u32,
}

impl Register {
    pub fn slots(self) -> std::ops::Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

#[derive(Clone, Debug)]
pub enum Source {
    Register(Register),
    Bits(BitVec),
    /// Each with its width.
    Undef(u32),
    Poison(u32),
    Symbol(SymbolId, u32),
    /// `blockaddress`.
    Label(SymbolId, BlockId, u32),
    /// The lanes of all the parts.
    Aggregate(Arc<[Source]>),
    Expression(Arc<Op>),
}

#[derive(Clone, Debug)]
pub struct Op {
    pub kind: OpKind,
    /// In the order of the text, except that a callee comes last.
    pub operands: Vec<Source>,
    pub result: Register,
    /// That of the result.
    pub shape: Arc<Shape>,
    pub flags: Flags,
    /// The instruction that it came from.
    pub block: BlockId,
    pub index: u32,
}

impl Op {
    /// For `llvm.memcpy.element.unordered.atomic` and its kin, whose last operand is that and no volatile flag.
    pub fn atomic_element_size(&self) -> Option<u64> {
        let OpKind::Call(call) = &self.kind else { return None };
        let is_block = matches!(call.callee, Callee::Effect(Effect::Memcpy | Effect::Memmove | Effect::Memset));
        match self.operands.get(3) {
            Some(Source::Bits(size)) if is_block && size.width() > 1 => size.to_u64(),
            _ => None,
        }
    }

    /// What a `getelementptr` adds to its pointer, if its indices are constants.
    pub fn constant_offset(&self) -> Option<i64> {
        let OpKind::Compute(Computation::Offset { strides, .. }) = &self.kind else { return None };
        self.operands[1..].iter().zip(strides).try_fold(0i64, |sum, (index, stride)| {
            let Source::Bits(index) = index else { return None };
            sum.checked_add((index.resize(64, true).low_u64() as i64).checked_mul(*stride as i64)?)
        })
    }

    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        let (cases, edges): (&[_], &[Edge]) = match &self.kind {
            OpKind::Jump(edge) => (&[], std::slice::from_ref(edge)),
            OpKind::Branch(edges) => (&[], &**edges),
            OpKind::Switch { cases, default } => (cases, std::slice::from_ref(default)),
            OpKind::IndirectBranch(edges) => (&[], edges),
            OpKind::Call(call) => (&[], call.edges.as_deref().map_or(&call.labels[..], |edges| edges)),
            OpKind::Funclet(funclet) => (&[], &funclet.edges),
            _ => (&[], &[]),
        };
        cases.iter().map(|(_, edge)| edge).chain(edges)
    }

    /// All that it may read: its operands, and then those of its bundles and of its edges' moves.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        let bundles = if let OpKind::Call(call) = &self.kind { &call.bundles[..] } else { &[] };
        let moved = self.edges().flat_map(|edge| &edge.moves).map(|(_, source)| source);
        self.operands.iter().chain(bundles.iter().flat_map(|(_, operands)| operands)).chain(moved)
    }
}

#[derive(Clone, Debug)]
pub enum OpKind {
    Compute(Computation),
    /// With the size of one element. The operand, if any, is their number.
    Alloca {
        size: u64,
        align: u64,
        starts_dormant: bool,
    },
    Load(Box<Access>),
    Store(Box<Access>),
    CmpXchg {
        access: Box<Access>,
        weak: bool,
    },
    AtomicRmw {
        access: Box<Access>,
        op: RmwOp,
        context: Option<float::Context>,
    },
    Fence(Order),
    Call(Box<Call>),
    VaArg,
    /// For each operand, whether it is a filter.
    LandingPad {
        cleanup: bool,
        filters: Vec<bool>,
    },
    Funclet(Box<Funclet>),
    Return,
    Resume,
    Jump(Edge),
    /// Taken on true, and on false.
    Branch(Box<[Edge; 2]>),
    /// The cases are sorted.
    Switch {
        cases: Vec<(BitVec, Edge)>,
        default: Edge,
    },
    IndirectBranch(Vec<Edge>),
    Unreachable,
    /// An instruction that is UB whenever it is reached.
    Undefined(Ub),
    Unsupported(String),
}

/// An operation that only gives a value. Constant expressions are these too.
#[derive(Clone, Debug)]
pub enum Computation {
    Integer(BinaryOp),
    Float(BinaryOp, float::Context),
    Negate(float::Context),
    Compare(IntPredicate),
    ComparePointers(IntPredicate),
    /// For pointers of which only so many low bits are the address.
    CompareAddresses(IntPredicate, u32),
    CompareFloats(FloatPredicate, float::Context),
    Resize(CastOp),
    Convert(float::Conversion),
    /// `ptrtoint` exposes, and `ptrtoaddr` gives only the index bits.
    PointerToInt {
        exposes: bool,
    },
    IntToPointer,
    /// An `inttoptr` with metadata, and whether null is valid for it.
    PromisedPointer(Box<Promises>, bool),
    AddressSpaceCast,
    /// From the operand's shape.
    Bitcast(Arc<Shape>),
    /// The context is there if it has fast-math flags.
    Select(Option<float::Context>),
    /// The fast-math flags of a phi, applied after the edge's move.
    FloatFlags(float::Context),
    Freeze,
    ExtractElement,
    InsertElement,
    /// For each lane of the result, an operand and one of its lanes, or else poison.
    Rearrange(Vec<Option<(usize, usize)>>),
    /// A stride for each index. A struct's field is a constant index of bytes.
    Offset {
        strides: Vec<u64>,
        index_width: u32,
        /// The offsets from the result that may be accessed.
        in_range: Option<(i64, i64)>,
        null_is_valid: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub block: BlockId,
    pub target: u32,
    /// All are read before any is written.
    pub moves: Vec<(Register, Source)>,
}

#[derive(Clone, Debug)]
pub struct Access {
    pub shape: Arc<Shape>,
    pub align: u64,
    pub volatile: bool,
    pub atomic: bool,
    pub order: Order,
    /// That of a `cmpxchg` that does not store.
    pub on_failure: Order,
    pub null_is_valid: bool,
    /// What metadata says of the loaded value.
    pub promises: Promises,
    pub aliasing: Option<Arc<Aliasing>>,
}

impl Access {
    pub fn tag(&self) -> Option<&super::TypePath> {
        self.aliasing.as_ref()?.tag.as_ref()
    }
}

/// Stands for a `!tbaa` tag, as [`Program::stamp`](super::Program::stamp) numbers them. Zero is for no type.
pub type TypeStamp = u16;

/// What metadata says of an access's relation to others.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Aliasing {
    /// `!alias.scope`, as pairs of a domain and a scope.
    pub scopes: Vec<(u32, u32)>,
    /// The scopes of `!noalias`.
    pub excluded: Vec<u32>,
    /// The `!tbaa` tag of a load or a store, where breaking it is UB.
    pub tag: Option<super::TypePath>,
    /// In a comparison, all that `!tbaa` and `!tbaa.struct` say.
    pub typed: Vec<super::TypedPart>,
    pub invariant: bool,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    /// Those of the call site alone.
    pub contract: Contract,
    /// The operand bundles, each with its tag.
    pub bundles: Vec<(Name, Vec<Source>)>,
    /// For an `invoke`, the normal edge and the unwind edge.
    pub edges: Option<Box<[Edge; 2]>>,
    /// For a `callbr`, where it falls through to, and then its other labels. Its contract has one more lane in the
    /// result, which picks one.
    pub labels: Vec<Edge>,
    /// Whether it is a `musttail` call that passes on the variadic arguments of its caller.
    pub forwards: bool,
    /// The context of the result, if the call has fast-math flags.
    pub float_flags: Option<float::Context>,
    /// `tail` and `musttail` promise that the callee leaves the caller's stack alone.
    pub tail: bool,
    pub no_builtin: bool,
    /// What it and its callee say that no execution shows, where functions are compared.
    pub marks: Arc<Marks>,
    /// What `!callees` limits an indirect call to.
    pub callees: Option<Vec<Source>>,
    /// It holds for each access that a built-in callee makes.
    pub aliasing: Option<Arc<Aliasing>>,
    pub null_is_valid: bool,
}

impl Call {
    pub const LABEL_WIDTH: u32 = 16;
}

#[derive(Clone, Debug)]
pub enum Callee {
    Direct(SymbolId),
    /// The last operand.
    Indirect,
    Pure(Box<Pure>),
    Rearrange(Vec<Option<(usize, usize)>>),
    Effect(Effect),
    /// `llvm.experimental.noalias.scope.decl`.
    DeclareScopes(Vec<u32>),
    Assembly(Box<Assembly>),
    /// Any other inline assembly, which is unknown code with its text for a name.
    UnknownAssembly(Name),
}

/// Inline assembly whose meaning is known.
#[derive(Clone, Debug, Default)]
pub struct Assembly {
    pub effects: Vec<Effect>,
    /// The members of the result.
    pub outputs: Vec<AssemblyValue>,
    /// For each output to memory, the argument that says where, and the one to store.
    pub stores: Vec<(usize, usize)>,
    /// Where it goes among the labels of a `callbr`.
    pub label: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum AssemblyValue {
    Argument(usize),
    /// What `cpuid` leaves in a register, when it is given the argument `leaf`.
    Processor {
        leaf: usize,
        register: Register86,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Register86 {
    A,
    B,
    C,
    D,
}

#[derive(Clone, Debug)]
pub struct Funclet {
    pub role: FuncletRole,
    /// In the order of the text. There is none for unwinding to the caller.
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug)]
pub enum FuncletRole {
    /// A `cleanuppad`, or with a handler a `catchpad`, whose operand is where the exception goes.
    Enter {
        pad: Option<LocalId>,
        parent: Option<LocalId>,
        handler: Option<Handler>,
    },
    /// A `catchswitch`.
    Dispatch(Vec<Handler>),
    EndCatch(Option<LocalId>),
    EndCleanup(Option<LocalId>),
    /// A call that does not name the pad that it runs within.
    StrayCall,
}

/// Which exceptions a `catchpad` takes.
#[derive(Clone, Debug)]
pub struct Handler {
    /// The same for any two that take the same ones, also in different modules.
    pub key: u64,
    pub takes_all: bool,
    /// For Microsoft's C++, the descriptor of a type and how that is qualified.
    pub ty: Option<Name>,
    pub qualifiers: u64,
    /// That of the variable which receives the exception.
    pub object: Option<Arc<Shape>>,
}
