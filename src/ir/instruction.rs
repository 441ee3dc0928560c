//! Instructions.

use smallvec::SmallVec;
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

/// The body of both `for_each_operand` and `operands_mut`.
macro_rules! visit_operands {
    ($operation:expr, $visit:ident, $iter:ident, $($borrow:tt)+) => {
        match $operation {
            Self::Br(_) | Self::Unreachable | Self::Fence { .. } => {}
            Self::Ret(operand) | Self::Alloca { count: operand, .. } => operand.$iter().for_each($visit),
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
            | Self::CleanupRet { pad: a, .. } => $visit(a),
            Self::Binary { left: a, right: b, .. }
            | Self::ICmp { left: a, right: b, .. }
            | Self::FCmp { left: a, right: b, .. }
            | Self::ExtractElement { vector: a, index: b }
            | Self::InsertValue { aggregate: a, element: b, .. }
            | Self::Store { value: a, pointer: b, .. }
            | Self::AtomicRmw { pointer: a, value: b, .. } => {
                $visit(a);
                $visit(b);
            }
            Self::Select { condition: a, then: b, otherwise: c }
            | Self::InsertElement { vector: a, element: b, index: c }
            | Self::ShuffleVector { left: a, right: b, mask: c } => [a, b, c].into_iter().for_each($visit),
            Self::CmpXchg { pointer, expected, new, .. } => {
                [pointer, $($borrow)+ **expected, $($borrow)+ **new].into_iter().for_each($visit)
            }
            Self::GetElementPtr { base: first, indices: rest, .. }
            | Self::CatchPad { parent: first, arguments: rest }
            | Self::CleanupPad { parent: first, arguments: rest } => {
                $visit(first);
                rest.$iter().for_each($visit);
            }
            Self::Phi(incoming) => incoming.$iter().for_each(|(value, _)| $visit(value)),
            Self::Switch { value, cases, .. } => {
                $visit(value);
                cases.$iter().for_each(|(case, _)| $visit(case));
            }
            Self::LandingPad { clauses, .. } => clauses.$iter().for_each(|Clause { value, .. }| $visit(value)),
            Self::Call(call) | Self::Invoke { call, .. } | Self::CallBr { call, .. } => {
                let Call { callee, arguments, bundles, .. } = $($borrow)+ **call;
                $visit(callee);
                arguments.$iter().for_each(|Argument { operand, .. }| $visit(operand));
                bundles.$iter().flat_map(|Bundle { operands, .. }| operands).for_each($visit);
            }
        }
    };
}

/// The body of both `successors` and `change_successors`.
macro_rules! visit_successors {
    ($operation:expr, $visit:ident, $iter:ident) => {
        match $operation {
            Self::Br(target) | Self::CatchRet { target, .. } => $visit(target),
            Self::CondBr { then: a, otherwise: b, .. } | Self::Invoke { normal: a, unwind: b, .. } => {
                [a, b].into_iter().for_each($visit)
            }
            Self::Switch { default, cases, .. } => {
                [default].into_iter().chain(cases.$iter().map(|(_, target)| target)).for_each($visit)
            }
            Self::IndirectBr { targets, .. } => targets.$iter().for_each($visit),
            Self::CallBr { fallthrough, targets, .. } => [fallthrough].into_iter().chain(targets).for_each($visit),
            Self::CatchSwitch { handlers, unwind, .. } => handlers.$iter().chain(unwind).for_each($visit),
            Self::CleanupRet { unwind, .. } => unwind.$iter().for_each($visit),
            _ => {}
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
    #[inline]
    pub fn for_each_operand<'a>(&'a self, mut visit: impl FnMut(&'a Operand)) {
        visit_operands!(self, visit, iter, &)
    }

    pub fn operands(&self) -> SmallVec<[&Operand; 6]> {
        let mut all = SmallVec::new();
        self.for_each_operand(|operand| all.push(operand));
        all
    }

    pub fn operands_mut(&mut self) -> SmallVec<[&mut Operand; 6]> {
        let mut all = SmallVec::new();
        let mut add = |operand| all.push(operand);
        visit_operands!(self, add, iter_mut, &mut);
        all
    }

    /// One for each edge, so a block can occur twice.
    #[inline]
    pub fn successors(&self) -> SmallVec<[BlockId; 4]> {
        let mut all = SmallVec::new();
        let mut add = |target: &BlockId| all.push(*target);
        visit_successors!(self, add, iter);
        all
    }

    #[inline]
    pub fn change_successors(&mut self, mut change: impl FnMut(&mut BlockId)) {
        visit_successors!(self, change, iter_mut)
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
