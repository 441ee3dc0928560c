//! What a host function may ask of the machine. Every request is checked as an instruction would be.

use std::fmt;

use super::{Setup, State};
use crate::budget::Budget;
use crate::caveat::Caveat;
use crate::domain::{BitVec, Term};
use crate::lower::{LaneType, Program, SymbolId};
use crate::memory::{Lane, ObjectKind, Value};
use crate::rules::Choice;
use crate::rules::float::Context;
use crate::rules::intrinsic::Pure;
use crate::stop::Step;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Stream {
    Stdout,
    Stderr,
    /// A `FILE` that a function under comparison was given, by its address.
    File(u64),
}

impl fmt::Display for Stream {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stdout => formatter.write_str("stdout"),
            Self::Stderr => formatter.write_str("stderr"),
            Self::File(address) => write!(formatter, "the stream at {address:#x}"),
        }
    }
}

/// How a host function ends, other than by stopping the program.
pub enum Flow {
    Return(Value),
    /// With the exception pointer that landing pads receive.
    Unwind(Lane),
    /// With the exception of the innermost `catchpad`.
    Rethrow,
    /// Makes the call that took `mark` return again, with `value`.
    Jump {
        mark: u64,
        value: Lane,
    },
}

/// A `catch` with its one type, or a `filter` with its list. A null type matches everything.
pub struct Clause {
    pub filter: bool,
    pub types: Value,
}

pub trait Guest: super::Threading {
    fn state(&mut self) -> &mut State;
    fn setup(&self) -> &Setup;
    fn program(&self) -> &Program;
    /// Whether a function is being compared on generated inputs, as opposed to a program being run.
    fn has_world(&self) -> bool;
    fn budget(&self) -> Budget;

    /// The bits of a lane, which may be symbolic. Poison and undef are UB.
    fn defined(&mut self, lane: &Lane) -> Step<Term>;
    /// Forks on a condition that has no undef in it.
    fn decide(&mut self, condition: &Term) -> Step<bool>;
    /// Like [`Guest::defined`], but an open choice forks, and a symbolic input has too many paths.
    fn number(&mut self, lane: &Lane) -> Step<BitVec>;
    /// Like [`Guest::number`], and the address counts as observed.
    fn address(&mut self, pointer: &Lane) -> Step<u64>;
    fn is_null(&mut self, pointer: &Lane) -> Step<bool>;
    /// For a result that comes of `operands`. If one is a set of several values, each use chooses again.
    fn choose(&mut self, operands: &[Lane], choice: Choice, width: u32) -> Step<Term>;
    /// The fast-math flags and the accuracy of the call, if it has any.
    fn float_context(&self) -> Option<Context>;
    fn apply(&mut self, rule: &Pure, arguments: &[Lane]) -> Step<Value>;

    /// Neither of these asks for alignment.
    fn load(&mut self, pointer: &Lane, ty: LaneType) -> Step<Lane>;
    fn store(&mut self, pointer: &Lane, ty: LaneType, value: &Lane) -> Step;
    /// Bytes that decide something, so that poison and undef are UB.
    fn read(&mut self, pointer: &Lane, size: u64) -> Step<Vec<u8>>;
    /// Like [`Guest::read`], up to but without the first `terminator`, or `limit` bytes.
    fn read_until(&mut self, pointer: &Lane, terminator: u8, limit: u64) -> Step<Vec<u8>>;
    /// Some of the next `most` bytes, as far as they are plainly known. This is a look, and no read.
    fn look_ahead(&mut self, pointer: &Lane, most: u64) -> Step<Vec<u8>>;
    /// Whether the size of the object is the same on all inputs.
    fn has_fixed_size(&mut self, pointer: &Lane) -> Step<bool>;
    /// Bytes that are only passed on, so that poison and undef become choices.
    fn read_any(&mut self, pointer: &Lane, size: u64) -> Step<Vec<u8>>;
    fn write(&mut self, pointer: &Lane, bytes: &[u8]) -> Step;
    /// A write to the library's own memory, which the promises of the calls in progress do not cover.
    fn write_own(&mut self, pointer: &Lane, bytes: &[u8]) -> Step;
    fn copy(&mut self, target: &Lane, source: &Lane, size: u64, may_overlap: bool) -> Step;
    /// `byte` is 8 bits wide.
    fn fill(&mut self, target: &Lane, byte: &Lane, size: u64) -> Step;
    /// It is UB unless `size` bytes can be accessed.
    fn require_dereferenceable(&mut self, pointer: &Lane, size: u64) -> Step;

    /// Whether an allocation that is allowed to fail does so.
    fn allocation_fails(&mut self, size: u128) -> Step<bool>;
    fn allocate(&mut self, kind: ObjectKind, size: u64, align: u64, zeroed: bool) -> Step<Lane>;
    /// The size of the object that `pointer` starts. It is UB unless [`Guest::free`] would take it.
    fn allocation_size(&mut self, pointer: &Lane, kind: ObjectKind) -> Step<u64>;
    /// Frees an object of `malloc`, and makes one of `size` bytes that has its first `kept`.
    fn reallocate(&mut self, old: &Lane, kept: u64, size: u64) -> Step<Lane>;
    /// Null is allowed, and nothing happens.
    fn free(&mut self, pointer: &Lane, kind: ObjectKind) -> Step;
    /// Frees what the library keeps for a stream. LLVM takes `fclose` and its kin for `nofree`, so that is no obstacle.
    fn free_own(&mut self, pointer: &Lane) -> Step;

    /// Where there is a world: the size, the alignment or both that `delete` is told.
    fn note_deletion(&mut self, told: Vec<Term>);

    /// Says whether the mappings in the [`State`] forbid any access to the object.
    fn guard(&mut self, pointer: &Lane, is_guarded: bool);

    fn symbol_address(&mut self, symbol: SymbolId) -> Step<Lane>;
    /// The global that `pointer` is based on.
    fn symbol_at(&mut self, pointer: &Lane) -> Option<SymbolId>;
    /// `va_arg` on the list that a function such as `vprintf` was passed.
    fn next_argument(&mut self, list: &mut Lane, ty: LaneType) -> Step<Lane>;
    /// A name for the call in progress, valid until its caller returns.
    fn mark(&mut self) -> u64;
    fn output(&mut self, stream: Stream, bytes: &[u8]) -> Step;
    /// Writing to a `FILE` of the world changes it in ways that are not known.
    fn touch_stream(&mut self, file: &Lane);
    /// Whether the attributes of this call and its callee let it write `errno`. The library does in any case.
    fn expects_errno(&self) -> bool;
    /// Whether the program's own code makes such a call, under a promise not to write `errno`.
    fn forbids_errno(&self) -> bool;
    /// Where there is a world, `errno` is one of its objects.
    fn set_callers_errno(&mut self, code: i64) -> Step;
    /// Removes the output so far from the record.
    fn take_output(&mut self) -> Vec<(Stream, Vec<u8>)>;
    /// The condition under which output reports an error.
    fn output_fails(&mut self) -> Term;
    /// Declares that the result is one of several that the library may give.
    fn note(&mut self, caveat: Caveat);
}
