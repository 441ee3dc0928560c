//! What a chooser is asked, and told, once there are threads.

use super::{Clock, Stamp};
use crate::host::{Operation, Resource, ThreadId};
use crate::machine::Span;
use crate::memory::Tag;

/// The moment between two steps, at which any of these threads may go next.
#[derive(Clone, Copy, Debug)]
pub struct Crossroads<'c> {
    /// Never empty. The first is the thread of the last step, if that can go on.
    pub candidates: &'c [Candidate],
    /// Whether the last step was an atomic operation or one of the thread library.
    pub is_eventful: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub thread: ThreadId,
    pub readiness: Readiness,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Readiness {
    Ready,
    /// It has been round a loop that changed nothing, and the next round may go otherwise.
    Respinning,
    /// It waits until this time at most. To let it go next is to let its time run out.
    Dozing(u64),
}

/// For each alternative of a choice, the step since which it is there, or nothing if it is not allowed.
/// The first is always allowed.
pub type Alternatives<'c> = &'c dyn Fn(usize) -> Option<u64>;

/// What the current step does that another thread could tell, for a chooser that explores schedules.
#[derive(Clone, Copy, Debug)]
pub enum Sharing<'c> {
    Spawns(ThreadId),
    /// An atomic read is about to choose its store.
    Reads(Span),
    /// What is read is what this step wrote.
    Sees(Stamp),
    /// A futex has compared what this step wrote, and could have seen an older store only by coming first.
    SeesLast(Stamp, Resource),
    /// What is read is what this step wrote, where a race makes undef of it.
    Races(Stamp),
    /// An atomic operation that may write is about to read or to take its place.
    MayStore(Span),
    /// An atomic store. No read that `settled` covers, or that is `unable`, could see it even with load buffering.
    Stores {
        span: Span,
        settled: &'c Clock,
        unable: &'c [Stamp],
    },
    /// Any write.
    Writes(Span),
    /// The write races with an earlier read, which gave a value and would have given undef if it came later.
    Overtakes {
        read: Stamp,
        span: Span,
    },
    Operates(Resource, Operation),
    /// Old stores are given up that some thread could still have read.
    Forgets,
}

impl Sharing<'_> {
    pub(super) fn with_objects(mut self, name: impl FnOnce(Tag) -> Tag) -> Self {
        match &mut self {
            Self::Reads(Span { object, .. })
            | Self::MayStore(Span { object, .. })
            | Self::Stores { span: Span { object, .. }, .. }
            | Self::Writes(Span { object, .. })
            | Self::Overtakes { span: Span { object, .. }, .. }
            | Self::SeesLast(_, Resource::Object(object, _))
            | Self::Operates(Resource::Object(object, _), _) => *object = name(*object),
            Self::Spawns(_)
            | Self::Sees(_)
            | Self::SeesLast(..)
            | Self::Races(_)
            | Self::Operates(..)
            | Self::Forgets => {}
        }
        self
    }
}
