//! Every approximation that can weaken a verdict, and what it blocks.
//!
//! `docs/verdicts.md` has a table that is made from this one, and `tests/caveats` has their cases.

use smallvec::SmallVec;

/// What cannot rest on an execution that has a caveat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocks {
    /// Agreement may hide a difference.
    Proof,
    /// A difference may be none.
    Counterexample,
    Both,
    /// Only the claim that a list of outcomes is exact.
    ExactList,
}

macro_rules! caveats {
    ($($name:ident: $blocks:ident, $reason:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumIter, strum::IntoStaticStr)]
        #[strum(serialize_all = "kebab-case")]
        pub enum Caveat {
            $(#[doc = $reason] $name,)*
        }

        impl Caveat {
            pub fn blocks(self) -> Blocks {
                match self {
                    $(Self::$name => Blocks::$blocks,)*
                }
            }

            pub fn reason(self) -> &'static str {
                match self {
                    $(Self::$name => $reason,)*
                }
            }
        }
    };
}

caveats! {
    // Floating point
    FastMath: Both, "a fast-math flag or `!fpmath` allows results other than those computed";
    FlaggedArgument: Both, "the `nnan`, `ninf` or `nsz` of a call bears on an argument, and LangRef does not say how";
    LastBit: Both, "LLVM leaves the last bit of a library function's result open";
    OptionalErrno: Proof, "what a math call leaves in `errno` under fast-math flags, on underflow, or where `pow` overflows";

    // Undef
    TangledUndef: ExactList, "undef was too tangled to follow exactly, so an outcome may be UB or poison";
    NoCreateUndefOrPoison: Both, "`nocreateundeforpoison`";

    // Pointers
    SeveralPointerWidths: Proof, "pointers of several widths";
    AddressSpaceCast: Proof, "what a cast between address spaces does is up to the target";
    ResizingCast: Counterexample, "a cast between address spaces of different widths";
    LongDeadAddress: Counterexample, "the address of an object that is long dead was observed";
    InboundsOfInteger: Proof, "`inbounds` on a pointer from `inttoptr`";
    BlockAddress: Both, "the address of a block is used for more than a jump";
    ExposedToCaller: Proof, "the caller may reach an object whose address was exposed";
    ExposedToUnknown: Proof, "unknown code may reach an object whose address was exposed";
    IntegerPointerPassed: Both, "a pointer from `inttoptr` is passed to unknown code";
    ForeignProvenanceCall: Counterexample, "a call goes to a function's address, with other provenance";
    UnexposedObject: Counterexample, "a pointer from `inttoptr` reaches an object that need not be exposed";
    BarePointer: Counterexample, "a pointer with no object has been through memory or an integer";

    // Attributes and metadata
    UnknownLender: Proof, "the attributes of a pointer argument whose object is not known";
    IntegerPointerUnderLoan: Both, "which argument a pointer from `inttoptr` is based on";
    LargeInitializes: Both, "`initializes` on a very large range";
    UnwrittenOnUnwind: Counterexample, "LLVM also takes bytes under `dead_on_unwind` for dead that the callee has not written";
    DeadWrites: Counterexample, "what unknown code writes under `dead_on_return` or `dead_on_unwind` is poison afterwards";
    WritesThroughLoan: Both, "what unknown code writes through an argument with attributes";
    ReadBack: Both, "unknown code may read or write bytes that are poison until a call has written them";
    LoanHandedBack: Proof, "unknown code may hand back an argument that has attributes";
    PartlyCaptured: Proof, "unknown code may keep a pointer to read through it or to return it";
    UndefNotCaptured: Counterexample, "an argument that may not be captured is undef, which no loan can follow";
    FreshResult: Both, "`noalias` on a result";
    TailAfterEscape: Both, "AFTER adds `tail` to a call that may reach an escaped `alloca`";
    ManyScopes: Proof, "`!alias.scope` on very many instructions of one function";
    AliasingOnCall: Both, "aliasing metadata on a call";
    UnknownAliasing: Counterexample, "unknown code may break a promise about aliasing";
    BrokenPromise: Both, "a promise about aliasing may be broken in a way that is not checked";
    InvariantLoad: Proof, "`!invariant.load`";
    InvariantLocal: Both, "`!invariant.load` of a local object";
    InvariantCall: Both, "`!invariant.load` on a call";
    InvariantStart: Both, "what unknown code does under `llvm.invariant.start`";
    InvariantGroup: Both, "`!invariant.group`";
    NewType: Both, "AFTER gives bytes a `!tbaa` tag that BEFORE does not, and other code may access them as another type";
    ConstantTbaa: Both, "a `!tbaa` tag for constant memory";
    MissingMetadata: Both, "a promise whose metadata is missing from the text";
    CapturesMetadata: Both, "`!captures`";
    NoAliasAddressSpace: Both, "`!noalias.addrspace`";
    ParallelLoop: Both, "a loop's parallel accesses";
    AssumeBundle: Both, "a bundle of `llvm.assume`";
    OperandBundle: Proof, "a call of a defined function or an intrinsic has an operand bundle";

    // Volatile accesses
    VolatileBlock: Both, "LangRef leaves open which accesses a volatile block operation makes";
    VolatileEffects: Proof, "a volatile copy, fill or update may read anything, and change what it touches";
    UnderVolatile: Both, "memory differs where a volatile load reads it";
    SurprisingVolatile: Counterexample, "a volatile load gave what memory does not hold";

    // Threads
    LoadBuffering: Both, "a load could see a store that depends on it, and load buffering is not generated";
    OldStores: Both, "old stores are not read after many atomic operations, or by an access of another size";
    OtherThreads: Counterexample, "the two differ once another thread stores at an atomic operation or before an acquire";
    RacingLoad: Counterexample, "the two differ once a plain load races with another thread's store, and gives undef";
    WeakerOrdering: Both, "AFTER orders memory less, which other threads could see";
    OtherAtomics: Both, "an atomic operation has another address or value, which other threads could see";
    OtherRelease: Both, "memory differs at a release, which other threads could see";
    MovedAccess: Both, "an access has moved up past an acquire or down past a release, and could race with another thread";
    LessAtomic: Both, "an access is no longer atomic, and could race with another thread";
    IntroducedStore: Both, "AFTER stores where BEFORE does not, and could race with another thread";
    MuchTraffic: Proof, "too many atomic operations, or accesses to shared memory";
    OtherSchedules: Both, "not all the schedules of the threads were followed";

    // Intrinsics and the library
    ObjectSize: Both, "the optimizer decides what `llvm.objectsize` gives";
    LoadRelative: Both, "the linker keeps the target of `llvm.load.relative` within reach";
    ForeignIntrinsic: Proof, "a target's intrinsic is taken for unknown code";
    ForeignResult: Counterexample, "AFTER has UB after a target's intrinsic, which may never give that result";
    AnnotatedLibrary: Counterexample, "the optimizer adds attributes to a library function";
    KnownCallee: Counterexample, "the optimizer may know what a library function that is not modelled does";
    BusyKnownCallee: Counterexample, "a library function that is not modelled does what the optimizer may know it not to";
    MismatchedCall: Counterexample, "a call does not fit its callee's declaration, and may fit its definition or not";
    AttachedCall: Counterexample, "a bundle stands for a call of the Objective-C runtime";
    ReturnsTwice: Proof, "a call may return twice";
    PartlyUndefText: Counterexample, "a library function reads a byte that is partly undef, which it may not mind";
    LibraryVaries: Counterexample, "a library function may give other results";

    // Unknown code that writes nothing
    PureHandsBack: Proof, "unknown code that writes nothing may hand back its argument";
    PureReadsLocal: Proof, "unknown code that only reads is given a local object";
    PureReadsForbidden: Both, "unknown code that only reads may read what its caller has promised not to";
    PureUnderOtherTerms: Counterexample, "a callee has to keep the attributes of one call at another that lacks them";
    PureReadsOpenByte: Counterexample, "unknown code reads a byte that is not known";

    // The input
    IncomparableGlobal: Both, "AFTER keeps the state of an internal variable in another way";
    AlteredGlobal: Proof, "AFTER has changed the contents or the alignment of a constant";
    UnstoredValue: Counterexample, "an internal global holds a value that the module may never store in it";
    UnpassedArgument: Counterexample, "an interprocedural pass may know that no call of this internal function is like this";
    CrowdedGlobals: Counterexample, "the globals do not fit in the address space";
    ChoiceInQuestion: Counterexample, "a choice decides what is asked of the input";
    LocalOnInput: Counterexample, "a local object lay where the input has one";
    LongOutput: Proof, "any of many bytes of output may never come back";

    // Differences that the optimizer may make
    MovedCall: Both, "a call whose memory effects are limited may be moved or removed";
    RemovedCall: Both, "a call that writes through its arguments at most has been removed";
    LostPurity: Both, "a call that writes nothing has lost its attributes";
    OtherObjectLent: Both, "a call is lent another object";
    ForwardedCopy: Proof, "a call reads an original in place of its copy";
    GoneEarly: Proof, "an object is gone before a call that may use it";
    HeapToStack: Proof, "an object that a call may keep has moved from the heap to the stack";
    OtherAllocator: Proof, "`delete` is told another size or alignment, or an object is from another allocator";
    LocalForUndef: Both, "a local object gets out in place of poison or undef";
    GuessedAddress: Counterexample, "the input may guess the address of an object that is not captured";
    NarrowedProvenance: Both, "a pointer from an integer has become one to a certain object";
    WidenedProvenance: Proof, "a pointer has been through an integer";
    OpenedException: Both, "only one side takes the exception apart";
    OtherLifetimes: Proof, "the lifetimes of escaped objects differ";
    ManyStores: Proof, "too many bytes are stored";

    // Changes that no execution shows
    OpaqueChange: Proof, "AFTER changes something that no execution shows";
    OtherClauses: Proof, "the landing pads catch other exceptions";
    RetypedFraction: Proof, "a type that does not fill its bytes is stored as another";
}

impl Caveat {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn blocks_proof(self) -> bool {
        matches!(self.blocks(), Blocks::Proof | Blocks::Both)
    }

    pub fn blocks_counterexample(self) -> bool {
        matches!(self.blocks(), Blocks::Counterexample | Blocks::Both)
    }
}

impl std::fmt::Display for Caveat {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.reason())
    }
}

/// A set that only grows, in the order in which its members came.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Caveats(SmallVec<[Caveat; 8]>);

impl Caveats {
    pub fn note(&mut self, caveat: Caveat) {
        if !self.has(caveat) {
            self.0.push(caveat);
        }
    }

    pub fn has(&self, caveat: Caveat) -> bool {
        self.0.contains(&caveat)
    }

    pub fn iter(&self) -> impl Iterator<Item = Caveat> {
        self.0.iter().copied()
    }
}

impl Extend<Caveat> for Caveats {
    fn extend<I: IntoIterator<Item = Caveat>>(&mut self, caveats: I) {
        caveats.into_iter().for_each(|caveat| self.note(caveat));
    }
}

impl FromIterator<Caveat> for Caveats {
    fn from_iter<I: IntoIterator<Item = Caveat>>(caveats: I) -> Self {
        let mut all = Self::default();
        all.extend(caveats);
        all
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn the_manual_lists_each_caveat() {
        let row = |caveat: Caveat| {
            let blocks = match caveat.blocks() {
                Blocks::Proof => "A proof",
                Blocks::Counterexample => "A counterexample",
                Blocks::Both => "Both",
                Blocks::ExactList => "Neither",
            };
            format!("| `{}` | {blocks} | {caveat} |\n", caveat.name())
        };
        let table =
            format!("| Caveat | Blocks | Reason |\n|---|---|---|\n{}", String::from_iter(Caveat::iter().map(row)));
        crate::generated::check("docs/verdicts.md", "caveats", &table);
    }
}
