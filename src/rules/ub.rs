//! The kinds of undefined behavior, each with a stable name.

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::EnumIter, strum::EnumMessage,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Ub {
    /// The divisor of a division or remainder is zero.
    DivisionByZero,
    /// A signed division or remainder of the least integer by -1.
    DivisionOverflow,
    /// The divisor of a division or remainder is poison.
    PoisonDivisor,
    /// Floating-point arithmetic on a signaling NaN, under `snan=ub`.
    SignalingNan,
    /// A constrained operation names another rounding mode than the one in force, or the mode is set to poison or undef.
    RoundingMode,
    /// The result of a fixed-point operation that does not saturate is out of range.
    FixedPointOverflow,
    /// The explicit vector length of a `vp.*` intrinsic is poison or out of range.
    VectorLength,
    /// A branch or a `switch` on poison, or on undef that can have more than one value.
    BranchOnUndefined,
    /// An `unreachable` instruction is executed.
    Unreachable,
    /// An `indirectbr` to an address that is not one of its labels.
    BadIndirectBranch,
    /// The condition or a bundle of `llvm.assume` does not hold.
    FalseAssumption,
    /// An endless loop under `mustprogress`, as an attribute or as loop metadata.
    NoProgress,
    /// An access or a call through a pointer that is poison or undef.
    UndefinedAddress,
    /// A size, a length or a mask that is poison or undef.
    UndefinedSize,
    /// An access through the null pointer.
    NullAccess,
    /// An access through a pointer that is based on no object.
    NoProvenance,
    /// An access outside the object that the pointer is based on.
    OutOfBounds,
    /// An access at an address with less alignment than it states.
    Misaligned,
    /// An access to heap memory that has been freed.
    UseAfterFree,
    /// An access to an `alloca` whose function has returned, or whose stack was restored.
    UseAfterReturn,
    /// A store to an `alloca` outside its lifetime markers.
    OutsideLifetime,
    /// A store to a constant, a function or memory that is marked invariant.
    WriteToConstant,
    /// The two ranges of `memcpy` or a like function overlap.
    OverlappingCopy,
    /// Heap memory is freed twice.
    DoubleFree,
    /// What is freed is not the start of an object from the matching allocator.
    InvalidFree,
    /// `llvm.stackrestore` is given a pointer that is not a valid result of `llvm.stacksave`.
    BadStackRestore,
    /// A call through a pointer that is not to a function.
    NotAFunction,
    /// A call to a function that its `!callees` does not list.
    Callees,
    /// A call whose type does not fit its callee's.
    SignatureMismatch,
    /// A call whose calling convention is not its callee's.
    ConventionMismatch,
    /// A call does not name, in a `funclet` bundle, the pad that it runs within.
    FuncletMismatch,
    /// A `tail` call accesses its caller's allocas.
    TailCallUsesStack,
    /// A `noundef` value is poison or undef.
    Noundef,
    /// A `nopoison` value is poison.
    Nopoison,
    /// A `nonnull` value is null, under `nonnull=ub`.
    Nonnull,
    /// A `dereferenceable` or `writable` pointer does not point to that many such bytes.
    Dereferenceable,
    /// A function returns something other than its `returned` argument.
    Returned,
    /// A `noreturn` call returns.
    Noreturn,
    /// A `nounwind` call unwinds.
    Nounwind,
    /// A `willreturn` call never comes back.
    Willreturn,
    /// A `norecurse` function is called while it is running.
    Norecurse,
    /// A `nofree` call frees memory that it promised to leave.
    Nofree,
    /// An access that `memory(...)` rules out.
    MemoryEffects,
    /// An access that `readonly` or `readnone` on an argument rules out.
    ArgumentAccess,
    /// A pointer is kept or used after a call that promised not to capture it.
    Captures,
    /// A volatile or atomic store is the first to write a byte under `initializes`.
    Initializes,
    /// Modified memory is accessed both through a `noalias` pointer and through another.
    Noalias,
    /// Two accesses overlap although `!alias.scope` and `!noalias` set them apart.
    AliasScope,
    /// Memory that an `!invariant.load` reads is changed.
    InvariantLoad,
    /// Unknown code does what its attributes rule out, or is itself UB.
    UnknownCallee,
    /// A library function is called against its specification.
    LibraryMisuse,
    /// `longjmp` to a function that has returned.
    InvalidLongJump,
    /// A load reads bytes that were last stored as a type that `!tbaa` sets apart from its own.
    Tbaa,
    /// Two threads access the same bytes at once, under `data-race=ub`.
    DataRace,
}
