//! What a finished execution did.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::caveat::Caveats;
use crate::domain::{BitVec, Bits, Term};
use crate::host::Stream;
use crate::ir::Name;
use crate::lower::Site;
use crate::machine::ChoicePoint;
use crate::memory::{Allocator, Byte, FIRST_ESCAPED, Lane, Outside, Question, Reach, Trait, Value, World};
use crate::rules::Ub;
use crate::rules::float::exception::EXCEPTIONS;
use crate::stop::Cut;

/// Where choices were left open, it stands for all those that satisfy `path`.
#[derive(Clone, Debug)]
pub struct Execution {
    pub ending: Ending,
    /// The last operation, and the calls that led to it, outermost first.
    pub stack: Vec<Site>,
    pub record: Record,
    /// What the caller is left with, after a return or an unwind where there is a world.
    pub memory: Option<View>,
    pub steps: u64,
}

impl Execution {
    /// What it has returned, if that is known numbers or poison, and there is nothing else to tell it by.
    pub fn bare_result(&self) -> Option<&Value> {
        let (Ending::Return(value), Some(View { bytes, escaped, freed, freeing_calls })) = (&self.ending, &self.memory)
        else {
            return None;
        };
        let is_number = |lane: &Lane| lane.bits.is_constant() && lane.poison.is_constant() && lane.provenance.is_none();
        let leaves_nothing = bytes.is_untouched() && escaped.is_empty() && freed.is_empty() && freeing_calls.is_empty();
        (leaves_nothing && self.record.has_only_choices() && value.iter().all(is_number)).then_some(value)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Return(Value),
    /// With the exception.
    Unwind(Value),
    Exit(i32),
    Trap,
    Diverge,
    Ub(Ub),
    Cut(Cut),
}

/// What builds up while the machine runs.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Conditions on fixed variables and inputs. They have not been shown to be satisfiable.
    pub path: Vec<Term>,
    /// The ways off `path` that end in UB. They have not been shown to be possible.
    pub hazards: Vec<Hazard>,
    pub events: Vec<Event>,
    pub traffic: crate::machine::Traffic,
    /// The name, arguments and liberty of the unknown call in which the execution ended before it became an event.
    pub attempted: Option<(Name, Vec<Value>, Liberty)>,
    /// The unknown functions that were called as ones that write nothing, each with a bit for each thing that the
    /// attributes of the call allowed.
    pub pure_calls: Vec<(Name, u64)>,
    /// Each choice point with its answer, if the options ask for them.
    pub choices: Vec<(ChoicePoint, Term)>,
    pub choice_count: u64,
    /// The local objects whose addresses were observed.
    pub observed: Vec<Observed>,
    /// The library functions that were called and are not modelled.
    pub known_callees: Vec<Name>,
    /// Where the first address was observed.
    pub first_observation: Option<Site>,
    /// The ways in which it may be other than exact.
    pub caveats: Caveats,
    /// The first results whose last bits LLVM leaves open.
    pub last_bits: Vec<Term>,
    /// In the order of their epochs.
    pub float_changes: Vec<FloatChanges>,
    /// The conditions under which `Caveat::BrokenPromise` applies.
    pub doubts: Vec<Term>,
    /// The sizes and alignments that `delete` was told, which only the real allocator can check.
    pub deleted_as: IndexSet<Vec<Term>, FxBuildHasher>,
    /// With how often each was passed.
    pub flagged_arguments: FxHashMap<FlaggedArgument, u64>,
}

/// A lane of an argument on which the `nnan`, `ninf` or `nsz` of its call bears.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FlaggedArgument {
    pub callee: Name,
    pub position: usize,
    /// Unless they are open.
    pub bits: Option<BitVec>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observed {
    pub address: Term,
    pub size: u64,
    /// The addresses of the world's objects that had been freed when it was allocated. It may lie where they did.
    pub reusable: Vec<Term>,
}

/// An instruction of the outermost function that is UB where its last operand points to an object.
#[derive(Clone, Copy, Debug)]
pub struct BrokenPromise {
    pub block: crate::ir::BlockId,
    pub index: u32,
    pub rule: Ub,
}

impl Record {
    pub const MAX_LAST_BITS: usize = 256;

    fn has_only_choices(&self) -> bool {
        let Self {
            path,
            hazards,
            events,
            traffic,
            attempted: None,
            pure_calls,
            choices: _,
            choice_count: _,
            observed: _,
            known_callees,
            first_observation: None,
            caveats,
            last_bits,
            float_changes,
            doubts,
            deleted_as,
            // They come with a caveat.
            flagged_arguments: _,
        } = self
        else {
            return false;
        };
        let lists = [path.len(), hazards.len(), events.len(), pure_calls.len(), known_callees.len(), last_bits.len()];
        lists == [0; _]
            && [float_changes.len(), doubts.len(), deleted_as.len(), traffic.operations.len(), traffic.accesses.len()]
                == [0; _]
            && caveats.iter().next().is_none()
    }
}

/// What an execution has done to the floating-point environment, up to the next call that can get at it.
#[derive(Clone, Debug)]
pub struct FloatChanges {
    /// The number of events up to the last such call.
    pub epoch: u32,
    /// If it has set the rounding mode, the bits in which that differs from the one that it found.
    pub rounding: Option<Term>,
    /// The exceptions of strict operations, of all that do not ignore theirs, and of all constrained ones.
    pub required: Term,
    pub visible: Term,
    pub possible: Term,
}

impl FloatChanges {
    pub const ROUNDING_WIDTH: u32 = 3;

    pub fn none(epoch: u32) -> Self {
        let none = Term::zero(EXCEPTIONS);
        Self { epoch, rounding: None, required: none.clone(), visible: none.clone(), possible: none }
    }
}

#[derive(Clone, Debug)]
pub struct Hazard {
    /// It happens where this many conditions of the path hold, and `condition` does.
    pub prefix: usize,
    pub condition: Term,
    pub rule: Ub,
    pub site: Site,
}

#[derive(Clone, Debug)]
pub enum Event {
    Call(Box<UnknownCall>),
    /// `pointer` is absent for a local object.
    Volatile {
        site: Site,
        pointer: Option<Lane>,
        size: u64,
        form: VolatileForm,
        /// For a fill, its one byte or pattern.
        stored: Option<Value>,
        /// What memory has where a load or a copy reads it.
        held: Vec<Byte>,
        escaped: Vec<Escaped>,
    },
    /// Consecutive writes to one stream are one event.
    Output(Stream, Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VolatileForm {
    Integer,
    Float,
    /// One side of `llvm.memcpy` or its kin, of which LangRef does not say what accesses it is made.
    Block {
        writes: bool,
    },
}

#[derive(Clone, Debug)]
pub struct UnknownCall {
    pub site: Site,
    pub name: Name,
    /// The pointer that was called, if the call was indirect, and then the arguments.
    pub arguments: Vec<Value>,
    /// The bytes of the `byval` arguments.
    pub copied: Vec<Byte>,
    pub reads: Reach,
    pub memory: View,
    pub liberty: Liberty,
    pub marks: std::sync::Arc<crate::support::Marks>,
    /// Whether the optimizer may know more of the callee than its attributes say.
    pub is_known: bool,
    /// Whether it is a `tail` call although a stack object of its caller has escaped.
    pub hides_stack: bool,
    pub writes: Reach,
}

/// What the attributes of a call may let the optimizer do with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Liberty {
    Fixed,
    /// Past another call, or into one like itself.
    Movable,
    Removable,
}

/// The memory that is visible from outside at one moment.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub bytes: Outside,
    /// In the order of their names.
    pub escaped: Vec<Escaped>,
    /// The objects of the world that the execution has freed.
    pub freed: Vec<Term>,
    /// The unknown calls so far that may have freed something.
    pub freeing_calls: Vec<(u32, Reach)>,
}

impl View {
    /// Whether the caller can get at the object, and it is still there.
    pub fn is_usable(&self, world: &mut dyn World, object: &Term) -> Term {
        let is_local = |(id, escaped): (u32, &Escaped)| {
            object.equals(&object.like(id.into())).and(&escaped.kept).and(&Term::truth(escaped.alive))
        };
        let outside = object.sign_bit().or(&self.is_freed(world, object)).not();
        (FIRST_ESCAPED..).zip(&self.escaped).map(is_local).fold(outside, |any, local| any.or(&local))
    }

    pub fn is_freed(&self, world: &mut dyn World, object: &Term) -> Term {
        let mut freed = self.freed.iter().fold(Term::truth(false), |any, id| any.or(&id.equals(object)));
        for (event, reach) in &self.freeing_calls {
            let reached = reach.includes(world, object).and(&world.has(object, Trait::Heap));
            if !reached.is_false() {
                freed = freed.or(&reached.and(&world.ask(
                    Question::Frees { event: *event },
                    std::slice::from_ref(object),
                    1,
                )));
            }
        }
        freed
    }
}

/// A local object that unknown code or the caller has seen.
#[derive(Clone, Debug)]
pub struct Escaped {
    pub tag: crate::memory::Tag,
    /// Where it was allocated.
    pub site: Site,
    pub address: Term,
    pub size: u64,
    pub alive: bool,
    /// Absent for a stack object.
    pub allocator: Option<Allocator>,
    /// Whether unknown code has kept a pointer to it.
    pub kept: Term,
    /// Whether it was passed only to calls that promise not to keep it.
    pub lent: bool,
}
