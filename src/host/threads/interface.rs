//! What the thread library asks of the machine.

use std::fmt;

use super::ThreadLibrary;
use crate::lower::SymbolId;
use crate::memory::{Lane, Tag};
use crate::stop::Step;

/// Counted from 0 in the order in which threads start.
pub type ThreadId = usize;

/// What threads synchronize on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Resource {
    /// A mutex or the like, by its object and its offset there.
    Object(Tag, u64),
    Thread(ThreadId),
    /// Output, files, the clock, and all else that the library keeps for the whole process.
    Process,
}

/// What a call does with a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// It takes a lock, and would have waited if that had been held.
    Lock,
    /// It takes a lock, and could have gone on before the last `Unlock`.
    TryLock,
    Unlock,
    /// It finds the resource taken, and gives up.
    VainTry,
    /// It finds the resource taken, and is about to wait.
    Attempt,
    /// It goes on after a wait that only the last operation could end.
    Resume,
    Change,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wait {
    pub resource: Resource,
    /// It completes "waits for".
    pub purpose: &'static str,
    /// The thread that is in the way, if there is one.
    pub holder: Option<ThreadId>,
    /// In nanoseconds since the program started.
    pub deadline: Option<u64>,
}

impl fmt::Display for Wait {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.resource, self.holder) {
            (Resource::Thread(_), Some(thread)) => write!(formatter, "{} {thread}", self.purpose),
            (_, Some(thread)) => write!(formatter, "{} that thread {thread} holds", self.purpose),
            (_, None) => formatter.write_str(self.purpose),
        }
    }
}

pub trait Threading {
    fn library(&mut self) -> &mut ThreadLibrary;
    fn current_thread(&self) -> ThreadId;
    /// Whether every other thread has been joined.
    fn is_alone(&self) -> bool;
    /// In nanoseconds since the program started.
    fn time(&self) -> u64;
    /// It is UB unless the pointer is to live memory.
    fn resource(&mut self, pointer: &Lane) -> Step<Resource>;

    /// `entry` takes no arguments, and does not return.
    fn spawn(&mut self, entry: SymbolId) -> Step<ThreadId>;
    /// It never gives `Ok`.
    fn finish_thread(&mut self) -> Step;

    /// An `Unlock` or a `Change` has those who wait for the resource make their calls again.
    fn operate(&mut self, resource: Resource, operation: Operation);
    /// Each release of a resource happens before each later acquire of it, until it is forgotten.
    fn acquire(&mut self, resource: Resource);
    fn release(&mut self, resource: Resource);
    fn forget(&mut self, resource: Resource);
    /// Gives up the call, to be made again. It gives `Ok` only in a call that is made because the time is over.
    fn wait(&mut self, wait: Wait) -> Step;
    /// A good moment for another thread to go on.
    fn make_way(&mut self);
    /// Which of so many waiting threads is woken.
    fn pick_waiter(&mut self, count: usize) -> Step<usize>;

    /// A `seq_cst` load of 32 bits that sees the last store, as Linux makes for a futex.
    fn load_last(&mut self, pointer: &Lane) -> Step<Lane>;
    fn store_releasing(&mut self, pointer: &Lane, byte: u8) -> Step;
}
