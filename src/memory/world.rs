//! Everything outside the function under test: its arguments, the caller's memory, unknown code.
//!
//! The machine learns all of it by asking questions. A concrete input answers with constants and a
//! symbolic one with uninterpreted terms, so that one machine serves testing and proof.

use serde::{Deserialize, Serialize};

use super::{Byte, Provenance};
use crate::domain::{Bits, Rounding, Term};
use crate::ir::{Access, Captures, Denormals, MemoryEffects};
use crate::lower::{LaneType, LoanTerms, Promises, Shape};

/// The width of the world's names for objects. Zero is no object, and the globals come next.
pub const ID_WIDTH: u32 = 16;
/// From here up, names go to local objects in the order in which unknown code first sees them.
pub const FIRST_ESCAPED: u32 = 1 << (ID_WIDTH - 1);
/// Stands for the provenance of `inttoptr` in an outcome.
pub const WILDCARD_ID: u32 = (1 << ID_WIDTH) - 1;

/// The name of the global that stands for `errno`.
pub const ERRNO: &str = "errno";

/// Where a lane comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Place {
    Argument {
        index: u32,
        lane: u32,
    },
    /// A byte, given its object and offset: at first (epoch 0), or as event `epoch - 1` wrote it.
    Memory {
        epoch: u32,
    },
    /// What an event gives back.
    Answer {
        event: u32,
        lane: u32,
    },
    /// What a call that writes nothing gives back, given its arguments.
    Pure {
        callee: u64,
        lane: u32,
    },
    /// An argument of the call that an event makes back into the module.
    Callback {
        event: u32,
        index: u32,
        lane: u32,
    },
}

impl Place {
    /// Only unknown code knows local objects, so what was there before it ran has a bit less.
    pub fn object_width(self) -> u32 {
        ID_WIDTH - u32::from(matches!(self, Self::Argument { .. } | Self::Memory { epoch: 0 }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Part {
    /// For a pointer outside memory, its offset.
    Bits,
    Poison,
    /// Whether it is a set of two or more values, of which each use takes one.
    Undef,
    /// With one more argument, that of a member of the set.
    Object,
    /// How a member of that set differs from its bits, by exclusive or. A last argument says which member.
    Member,
}

/// A yes or no about an object. No is the ordinary answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Trait {
    ReadOnly,
    /// It came from `malloc`.
    Heap,
    /// Unknown code reaches it only when it is passed.
    Hidden,
    /// The family of deallocation functions with this number may not free it.
    Refuses(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Question {
    Lane(Place, Part),
    /// These three are given an object.
    Base,
    Size,
    Has(Trait),
    /// The exposed object at an address.
    ObjectAt,
    /// The [`Behaviour`] of an event.
    Behaviour {
        event: u32,
    },
    /// The [`Behaviour`] of an event toward one pointer among its arguments.
    Treatment {
        event: u32,
        lane: u32,
    },
    /// The [`Behaviour`] of a call that writes nothing, given its arguments.
    PureBehaviour {
        callee: u64,
    },
    /// Whether an event overwrites a byte that it may, given the object and offset.
    Overwrites {
        event: u32,
    },
    /// Whether an event frees a heap object that it may.
    Frees {
        event: u32,
    },
    HeapIsShort,
    /// Whether the functions that write output report an error.
    OutputFails,
    /// The number, from 1, of the byte of output that never comes back. Zero for none.
    OutputStall,
    /// The start of a stretch of addresses that no object of the world uses.
    SpareAddress,
    /// The exported function that an event calls, by the name of its object. Zero for none.
    Callback {
        event: u32,
    },
    /// Whether an event that does not come back goes on at the last `returns_twice` call.
    JumpsBack {
        event: u32,
    },
    /// Whether a weak symbol, given by its object, is null.
    IsAbsent,
    /// Whether a callee with limited effects is a mere function of what it reads, and so makes no event.
    IsQuiet {
        callee: u64,
    },
    /// Whether a callee that writes nothing picks a value for undef, where another would give poison.
    Freezes {
        callee: u64,
    },
    /// Which of [`ROUNDING_MODES`] is in force: at first (epoch 0), or as event `epoch - 1` left it.
    RoundingMode {
        epoch: u32,
    },
    /// Which of [`DENORMAL_MODES`] the mode `dynamic` is, for operands or for results.
    DenormalMode {
        of_results: bool,
    },
    /// Whether other threads run beside the function.
    OtherThreads,
    /// Whether those store anything at one atomic operation or fence.
    Interferes {
        event: u32,
    },
    /// Where a race with the function's plain and `unordered` loads starts, and where it ends. Zero for nowhere.
    RaceStart,
    RaceEnd,
}

/// An answer past the end of either stands for its last.
pub const ROUNDING_MODES: [Rounding; 5] =
    [Rounding::NearestEven, Rounding::Down, Rounding::Up, Rounding::TowardZero, Rounding::NearestAway];
pub const DENORMAL_MODES: [Denormals; 3] = [Denormals::Ieee, Denormals::PreserveSign, Denormals::PositiveZero];

impl Question {
    /// Of the answer, if that is a yes or a no, a mode or a moment.
    pub fn fact_width(self) -> u32 {
        match self {
            Self::RoundingMode { .. } => 3,
            Self::DenormalMode { .. } => 2,
            Self::RaceStart | Self::RaceEnd => 32,
            _ => 1,
        }
    }
}

bitflags::bitflags! {
    /// What unknown code does. Reading, writing and freeing are of the memory that is in question.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Behaviour: u16 {
        const READS = 1 << 0;
        const WRITES = 1 << 1;
        const FREES = 1 << 2;
        const KEEPS_POINTER = 1 << 3;
        const KEEPS_ADDRESS = 1 << 4;
        const READS_OWN_STATE = 1 << 5;
        const WRITES_OWN_STATE = 1 << 6;
        const UNWINDS = 1 << 7;
        const NEVER_RETURNS = 1 << 8;
        const IS_UB = 1 << 9;
        const WRITES_ERRNO = 1 << 10;
    }
}

impl Behaviour {
    pub const WIDTH: u32 = 11;

    /// What is left out of `allowed`. Freeing is a write.
    pub fn ruled_out(allowed: Access, nofree: bool) -> Self {
        let mut forbidden = Self::empty();
        // What a callee that only writes has read, it has written first.
        forbidden.set(Self::READS, !allowed.contains(Access::READ));
        forbidden.set(Self::WRITES, !allowed.contains(Access::WRITE));
        forbidden.set(Self::FREES, nofree || !allowed.contains(Access::WRITE));
        forbidden
    }

    pub fn ruled_out_by(terms: &LoanTerms) -> Self {
        let mut forbidden = Self::ruled_out(terms.access, terms.nofree);
        forbidden.set(Self::KEEPS_POINTER, !terms.captures.contains(Captures::PROVENANCE));
        forbidden.set(Self::KEEPS_ADDRESS, !terms.captures.contains(Captures::ADDRESS));
        forbidden
    }

    /// What `memory` rules out, other than through arguments.
    pub fn ruled_out_elsewhere(memory: MemoryEffects, nofree: bool) -> Self {
        let mut forbidden = Self::ruled_out(memory.other, nofree);
        forbidden.set(Self::READS_OWN_STATE, !memory.inaccessible.contains(Access::READ));
        forbidden.set(Self::WRITES_OWN_STATE, !memory.inaccessible.contains(Access::WRITE));
        forbidden.set(Self::WRITES_ERRNO, !memory.errno.contains(Access::WRITE));
        forbidden
    }

    /// Whether `behaviour` includes any of these.
    pub fn within(self, behaviour: &Term) -> Term {
        behaviour.and(&behaviour.like(self.bits().into())).is_zero().not()
    }
}

/// What the questions that follow are for, so that a generator can make up useful answers.
pub enum Preparation<'a> {
    Lane {
        place: Place,
        arguments: &'a [Term],
        ty: LaneType,
        promises: &'a Promises,
        escaped: u32,
    },
    Load {
        epoch: u32,
        object: &'a Term,
        offset: &'a Term,
        shape: &'a Shape,
        promises: &'a Promises,
    },
    Behaviour {
        question: Question,
        required: Behaviour,
        forbidden: Behaviour,
    },
    /// The bytes of an object that an access or `inbounds` needs.
    Extent {
        object: &'a Term,
        offset: &'a Term,
        size: u64,
    },
    Free {
        object: &'a Term,
    },
    /// A callee whose attributes do not limit its effects.
    Loud {
        callee: u64,
    },
}

pub trait World {
    fn ask(&mut self, question: Question, arguments: &[Term], width: u32) -> Term;
    fn prepare(&mut self, preparation: Preparation);
    /// If not, questions take constant arguments only.
    fn is_symbolic(&self) -> bool;
    /// The name of the object that a global is.
    fn global(&self, name: &str) -> u32;
    fn global_name(&self, id: u32) -> Option<&str>;

    /// Whether a mutable global holds its initializer at first.
    fn starts_initialized(&self, _id: u32) -> bool {
        false
    }

    /// The constants that this one may have been merged with.
    fn twins(&self, _id: u32) -> &[u32] {
        &[]
    }
}

/// What one use takes of a lane that may be a set.
pub struct Member {
    is_undef: Term,
    /// Those of the lane, and then the variable that picks the member.
    arguments: Vec<Term>,
}

impl dyn World + '_ {
    pub fn base(&mut self, object: &Term) -> Term {
        self.geometry(Question::Base, object)
    }

    pub fn size(&mut self, object: &Term) -> Term {
        self.geometry(Question::Size, object)
    }

    fn geometry(&mut self, question: Question, object: &Term) -> Term {
        match object.as_select().filter(|_| object.has_loose()) {
            Some((condition, then, otherwise)) => {
                condition.select(&self.geometry(question, &then), &self.geometry(question, &otherwise))
            }
            None if object.as_u64() == Some(0) => Term::zero(64),
            None => self.ask(question, std::slice::from_ref(object), 64),
        }
    }

    pub fn has(&mut self, object: &Term, question: Trait) -> Term {
        let local = object.sign_bit();
        if local.is_true() {
            return Term::truth(false);
        }
        local.not().and(&self.ask(Question::Has(question), std::slice::from_ref(object), 1))
    }

    /// The object that a pointer from `place` is based on.
    pub fn object(&mut self, place: Place, arguments: &[Term]) -> Term {
        self.ask(Question::Lane(place, Part::Object), arguments, place.object_width()).resize(ID_WIDTH, false)
    }

    /// The bits of a lane, which depend on a variable from `fresh` where the lane is undef.
    pub fn bits(
        &mut self,
        place: Place,
        arguments: &[Term],
        width: u32,
        fresh: &mut dyn FnMut(u32) -> Term,
    ) -> (Term, Option<Member>) {
        let bits = self.ask(Question::Lane(place, Part::Bits), arguments, width);
        let is_undef = self.ask(Question::Lane(place, Part::Undef), arguments, 1);
        if is_undef.is_false() {
            return (bits, None);
        }
        let arguments = [arguments, &[fresh(width)]].concat();
        let difference = self.ask(Question::Lane(place, Part::Member), &arguments, width);
        (is_undef.select(&bits.xor(&difference), &bits), Some(Member { is_undef, arguments }))
    }

    /// For a pointer with this object where it is well defined. Each member of a set may have its own, though all those
    /// of a concrete input have the same.
    pub fn provenance(&mut self, place: Place, object: Term, member: Option<Member>) -> Provenance {
        Provenance::outside(match member.filter(|_| self.is_symbolic()) {
            Some(Member { is_undef, arguments }) => is_undef.select(&self.object(place, &arguments), &object),
            None => object,
        })
    }

    pub fn byte(&mut self, epoch: u32, object: &Term, offset: &Term, fresh: &mut dyn FnMut(u32) -> Term) -> Byte {
        let (place, arguments) = (Place::Memory { epoch }, [object.clone(), offset.clone()]);
        let (bits, member) = self.bits(place, &arguments, 8, fresh);
        if bits.has_loose() && bits.as_variable().is_some() {
            return Byte::Undef;
        }
        let poison = self.ask(Question::Lane(place, Part::Poison), &arguments, 1);
        let object = self.object(place, &arguments);
        Byte::new(bits, poison.sext(8), self.provenance(place, object, member))
    }
}
