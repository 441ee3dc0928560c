//! Instructions.

use smallvec::{SmallVec, smallvec};
use thin_vec::ThinVec;

use super::{
    AtomicOrdering, Attachment, Attributes, BinaryOp, BlockId, CallingConvention, CastOp, DebugRecord, Flags,
    FloatPredicate, IntPredicate, LocalId, Metadata, MetadataKind, Name, Operand, RmwOp, Span, TailCall, TypeId,
};

#[derive(Clone, Debug)]
pub struct Instruction {
    /// Present whenever `ty` is not void.
    pub result: Option<LocalId>,
    pub ty: TypeId,
    pub operation: Operation,
    pub flags: Flags,
    pub metadata: ThinVec<Attachment>,
    /// Those written just before it.
    pub debug_records: ThinVec<DebugRecord>,
    /// Without its metadata attachments.
    pub span: Span,
}

impl Instruction {
    /// Visits the values that its debug records and its `metadata` arguments describe.
    pub fn for_each_described(&self, visit: &mut impl FnMut(&Operand)) {
        for argument in self.operation.call().into_iter().flat_map(|call| &call.arguments) {
            if let Some(super::Constant::Metadata(metadata)) = argument.operand.as_constant() {
                metadata.for_each_value(visit);
            }
        }
        self.debug_records
            .iter()
            .flat_map(|record| &record.arguments)
            .for_each(|argument| argument.for_each_value(visit));
    }

    pub fn attachment(&self, kind: MetadataKind) -> Option<&Metadata> {
        self.metadata.iter().find(|attachment| attachment.kind == kind).map(|attachment| &attachment.node)
    }
}

/// What an instruction or a constant expression does.
///
/// The type that a cast or a load gives is the instruction's. Where the text leaves an alignment
/// out, `align` is the data layout's.
#[derive(Clone, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Operation {
    Binary {
        op: BinaryOp,
        left: Operand,
        right: Operand,
    },
    FNeg(Operand),
    Freeze(Operand),
    Cast {
        op: CastOp,
        value: Operand,
    },
    ICmp {
        predicate: IntPredicate,
        left: Operand,
        right: Operand,
    },
    FCmp {
        predicate: FloatPredicate,
        left: Operand,
        right: Operand,
    },
    Select {
        condition: Operand,
        then: Operand,
        otherwise: Operand,
    },
    Phi(Vec<(Operand, BlockId)>),

    ExtractElement {
        vector: Operand,
        index: Operand,
    },
    InsertElement {
        vector: Operand,
        element: Operand,
        index: Operand,
    },
    ShuffleVector {
        left: Operand,
        right: Operand,
        mask: Operand,
    },
    ExtractValue {
        aggregate: Operand,
        indices: Vec<u32>,
    },
    InsertValue {
        aggregate: Operand,
        element: Operand,
        indices: Vec<u32>,
    },

    /// `marker` is `inalloca`, `swifterror` or both.
    Alloca {
        allocated: TypeId,
        count: Option<Operand>,
        align: u64,
        marker: Option<&'static str>,
    },
    Load {
        pointer: Operand,
        access: MemoryAccess,
    },
    Store {
        value: Operand,
        pointer: Operand,
        access: MemoryAccess,
    },
    /// `in_range` is the byte offsets from the result that a constant expression may access.
    GetElementPtr {
        source: TypeId,
        base: Operand,
        indices: Vec<Operand>,
        in_range: Option<(i64, i64)>,
    },
    Fence {
        ordering: AtomicOrdering,
        scope: Option<Name>,
    },
    /// Without the boxes it would make every instruction larger.
    CmpXchg {
        pointer: Operand,
        expected: Box<Operand>,
        new: Box<Operand>,
        access: MemoryAccess,
        failure: AtomicOrdering,
        weak: bool,
    },
    AtomicRmw {
        op: RmwOp,
        pointer: Operand,
        value: Operand,
        access: MemoryAccess,
    },

    Call(Box<Call>),
    VaArg(Operand),
    LandingPad {
        cleanup: bool,
        clauses: Vec<Clause>,
    },
    CatchPad {
        parent: Operand,
        arguments: Vec<Operand>,
    },
    CleanupPad {
        parent: Operand,
        arguments: Vec<Operand>,
    },

    Ret(Option<Operand>),
    Br(BlockId),
    CondBr {
        condition: Operand,
        then: BlockId,
        otherwise: BlockId,
    },
    Switch {
        value: Operand,
        default: BlockId,
        cases: Vec<(Operand, BlockId)>,
    },
    IndirectBr {
        address: Operand,
        targets: Vec<BlockId>,
    },
    Invoke {
        call: Box<Call>,
        normal: BlockId,
        unwind: BlockId,
    },
    CallBr {
        call: Box<Call>,
        fallthrough: BlockId,
        targets: Vec<BlockId>,
    },
    Resume(Operand),
    CatchSwitch {
        parent: Operand,
        handlers: Vec<BlockId>,
        unwind: Option<BlockId>,
    },
    CatchRet {
        pad: Operand,
        target: BlockId,
    },
    CleanupRet {
        pad: Operand,
        unwind: Option<BlockId>,
    },
    Unreachable,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct MemoryAccess {
    pub align: u64,
    pub volatile: bool,
    /// Present if it is atomic.
    pub ordering: Option<AtomicOrdering>,
    pub scope: Option<Name>,
    /// Whether each lane is atomic by itself.
    pub elementwise: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub callee: Operand,
    /// The function type as the call sees it, which need not be the callee's.
    pub signature: TypeId,
    pub arguments: Vec<Argument>,
    pub convention: CallingConvention,
    pub tail: Option<TailCall>,
    pub attributes: Attributes,
    pub result_attributes: Attributes,
    pub bundles: Vec<Bundle>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Argument {
    pub operand: Operand,
    pub attributes: Attributes,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub tag: Name,
    pub operands: Vec<Operand>,
}

/// A `catch` or a `filter` of a `landingpad`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Clause {
    pub filter: bool,
    pub value: Operand,
}

/// The body of both `operands` and `operands_mut`.
macro_rules! operands {
    ($operation:expr, $iter:ident, $($borrow:tt)+) => {
        match $operation {
            Self::Br(_) | Self::Unreachable | Self::Fence { .. } => SmallVec::new(),
            Self::Ret(operand) | Self::Alloca { count: operand, .. } => operand.$iter().collect(),
            Self::FNeg(a)
            | Self::Freeze(a)
            | Self::VaArg(a)
            | Self::Resume(a)
            | Self::Cast { value: a, .. }
            | Self::ExtractValue { aggregate: a, .. }
            | Self::Load { pointer: a, .. }
            | Self::CondBr { condition: a, .. }
            | Self::IndirectBr { address: a, .. }
            | Self::CatchSwitch { parent: a, .. }
            | Self::CatchRet { pad: a, .. }
            | Self::CleanupRet { pad: a, .. } => smallvec![a],
            Self::Binary { left: a, right: b, .. }
            | Self::ICmp { left: a, right: b, .. }
            | Self::FCmp { left: a, right: b, .. }
            | Self::ExtractElement { vector: a, index: b }
            | Self::InsertValue { aggregate: a, element: b, .. }
            | Self::Store { value: a, pointer: b, .. }
            | Self::AtomicRmw { pointer: a, value: b, .. } => smallvec![a, b],
            Self::Select { condition: a, then: b, otherwise: c }
            | Self::InsertElement { vector: a, element: b, index: c }
            | Self::ShuffleVector { left: a, right: b, mask: c } => smallvec![a, b, c],
            Self::CmpXchg { pointer, expected, new, .. } => smallvec![pointer, $($borrow)+ **expected, $($borrow)+ **new],
            Self::GetElementPtr { base: first, indices: rest, .. }
            | Self::CatchPad { parent: first, arguments: rest }
            | Self::CleanupPad { parent: first, arguments: rest } => [first].into_iter().chain(rest).collect(),
            Self::Phi(incoming) => incoming.$iter().map(|(value, _)| value).collect(),
            Self::Switch { value, cases, .. } => {
                [value].into_iter().chain(cases.$iter().map(|(case, _)| case)).collect()
            }
            Self::LandingPad { clauses, .. } => clauses.$iter().map(|Clause { value, .. }| value).collect(),
            Self::Call(call) | Self::Invoke { call, .. } | Self::CallBr { call, .. } => {
                let Call { callee, arguments, bundles, .. } = $($borrow)+ **call;
                let arguments = arguments.$iter().map(|Argument { operand, .. }| operand);
                let bundled = bundles.$iter().flat_map(|Bundle { operands, .. }| operands);
                [callee].into_iter().chain(arguments).chain(bundled).collect()
            }
        }
    };
}

/// The body of both `successors` and `successors_mut`.
macro_rules! successors {
    ($operation:expr, $iter:ident) => {
        match $operation {
            Self::Br(target) | Self::CatchRet { target, .. } => smallvec![target],
            Self::CondBr { then: a, otherwise: b, .. } | Self::Invoke { normal: a, unwind: b, .. } => smallvec![a, b],
            Self::Switch { default, cases, .. } => {
                [default].into_iter().chain(cases.$iter().map(|(_, target)| target)).collect()
            }
            Self::IndirectBr { targets, .. } => targets.$iter().collect(),
            Self::CallBr { fallthrough, targets, .. } => [fallthrough].into_iter().chain(targets).collect(),
            Self::CatchSwitch { handlers, unwind, .. } => handlers.$iter().chain(unwind).collect(),
            Self::CleanupRet { unwind, .. } => unwind.$iter().collect(),
            _ => SmallVec::new(),
        }
    };
}

impl Operation {
    /// Whether it gives a value from its operands alone, with no callee, memory or edge.
    pub fn only_computes(&self) -> bool {
        matches!(
            self,
            Self::Binary { .. }
                | Self::FNeg(_)
                | Self::Freeze(_)
                | Self::Cast { .. }
                | Self::ICmp { .. }
                | Self::FCmp { .. }
                | Self::Select { .. }
                | Self::ExtractElement { .. }
                | Self::InsertElement { .. }
                | Self::ShuffleVector { .. }
                | Self::ExtractValue { .. }
                | Self::InsertValue { .. }
                | Self::GetElementPtr { .. }
        )
    }

    /// In the order of the text, so a callee comes before its arguments.
    pub fn operands(&self) -> SmallVec<[&Operand; 6]> {
        operands!(self, iter, &)
    }

    pub fn operands_mut(&mut self) -> SmallVec<[&mut Operand; 6]> {
        operands!(self, iter_mut, &mut)
    }

    /// One for each edge, so a block can occur twice.
    pub fn successors(&self) -> SmallVec<[BlockId; 4]> {
        let targets: SmallVec<[&BlockId; 4]> = successors!(self, iter);
        targets.into_iter().copied().collect()
    }

    pub fn successors_mut(&mut self) -> SmallVec<[&mut BlockId; 4]> {
        successors!(self, iter_mut)
    }

    /// The call that a `call`, `invoke` or `callbr` makes.
    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::Call(call) | Self::Invoke { call, .. } | Self::CallBr { call, .. } => Some(call),
            _ => None,
        }
    }

    pub fn call_mut(&mut self) -> Option<&mut Call> {
        match self {
            Self::Call(call) | Self::Invoke { call, .. } | Self::CallBr { call, .. } => Some(call),
            _ => None,
        }
    }

    pub fn is_terminator(&self) -> bool {
        matches!(
            self,
            Self::Ret(_)
                | Self::Br(_)
                | Self::CondBr { .. }
                | Self::Switch { .. }
                | Self::IndirectBr { .. }
                | Self::Invoke { .. }
                | Self::CallBr { .. }
                | Self::Resume(_)
                | Self::CatchSwitch { .. }
                | Self::CatchRet { .. }
                | Self::CleanupRet { .. }
                | Self::Unreachable
        )
    }

    /// The keyword that it is written with.
    pub fn opcode(&self) -> &'static str {
        match self {
            Self::Binary { op, .. } => op.into(),
            Self::Cast { op, .. } => op.into(),
            Self::Br(_) | Self::CondBr { .. } => "br",
            Self::VaArg(_) => "va_arg",
            _ => self.into(),
        }
    }
}
