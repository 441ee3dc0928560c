//! POSIX threads and futexes. `pthread.ll`, `c11.ll` and `cxx.ll` have what calls back, and the other interfaces.
//!
//! The state of a lock or the like is kept here and not in its bytes, so a zeroed one is ready for use.

pub mod futex;
mod interface;
pub mod life;
pub mod locks;
pub mod queues;

use std::collections::{BTreeMap, BTreeSet};

pub use self::interface::{Operation, Resource, ThreadId, Threading, Wait};
use super::call::Call;
use super::cxx::exception::Handling;
use super::time;
use crate::memory::Lane;
use crate::stop::Step;

pub const LIBRARY: &str = concat!(include_str!("pthread.ll"), include_str!("c11.ll"), include_str!("cxx.ll"));

const DEADLOCK: i64 = 35;
const TIMED_OUT: i64 = 110;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ThreadLibrary {
    /// Those that have been started and not joined.
    threads: BTreeMap<ThreadId, life::Started>,
    /// The threads that hold each lock, once for each time that they took it.
    writers: BTreeMap<Resource, Vec<ThreadId>>,
    readers: BTreeMap<Resource, Vec<ThreadId>>,
    /// The threads that wait for a signal, and those that have been given one.
    queues: BTreeMap<Resource, Vec<ThreadId>>,
    woken: BTreeSet<ThreadId>,
    /// The value of each semaphore, and the size of each barrier.
    counts: BTreeMap<Resource, u64>,
    /// By key, its destructor, which may be null. A key that was deleted has nothing.
    keys: Vec<Option<Lane>>,
    /// That of the current thread.
    pub(super) own: ThreadState,
}

/// What the library keeps for each thread.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ThreadState {
    /// The destructors of thread-local objects, each with its argument. The last runs first.
    pub(super) destructors: Vec<(Lane, Lane)>,
    /// By key, the values that are not null.
    specific: BTreeMap<usize, Lane>,
    /// How many of those have been destroyed.
    destroyed: usize,
    pub(super) handling: Handling,
}

impl ThreadLibrary {
    pub(super) fn kept_pointers(&self) -> impl Iterator<Item = &Lane> {
        let threads = self.threads.values().flat_map(life::Started::pointers);
        threads.chain(self.keys.iter().flatten()).chain(self.own.kept_pointers())
    }
}

impl ThreadState {
    pub fn kept_pointers(&self) -> impl Iterator<Item = &Lane> {
        let destructors = self.destructors.iter().flat_map(|(destructor, argument)| [destructor, argument]);
        destructors.chain(self.specific.values()).chain(&self.handling.caught)
    }
}

/// How long a call waits.
#[derive(Clone, Copy, PartialEq)]
enum Patience {
    None,
    Until(u64),
    Endless,
}

impl Patience {
    /// The argument at `index` is null, or points to a time of day.
    fn of(c: &mut Call, index: usize) -> Step<Self> {
        c.non_null(index)?
            .map_or(Ok(Self::Endless), |time| Ok(Self::Until(time::since_start(time::load_time(c, time)?))))
    }

    fn deadline(self) -> Option<u64> {
        if let Self::Until(deadline) = self { Some(deadline) } else { None }
    }

    /// For a call that finds the resource taken. It gives the error, unless it waits.
    fn compete(self, c: &mut Call, wait: Wait, busy: i64) -> Step<i64> {
        let resource = wait.resource;
        if self != Self::None {
            c.guest.operate(resource, Operation::Attempt);
            c.guest.wait(Wait { deadline: self.deadline(), ..wait })?;
        }
        c.guest.operate(resource, Operation::VainTry);
        Ok(if self == Self::None { busy } else { TIMED_OUT })
    }
}

/// Lets the other threads run for so many nanoseconds.
pub fn doze(c: &mut Call, nanoseconds: u64) -> Step {
    let (resource, deadline) = (Resource::Thread(c.guest.current_thread()), c.guest.time().saturating_add(nanoseconds));
    c.guest.wait(Wait { resource, purpose: "time to pass", holder: None, deadline: Some(deadline) })
}

/// Whether a function of the library starts a thread.
pub fn starts_thread(name: &str) -> bool {
    matches!(name, "pthread_create" | "thrd_create") || name.starts_with("_ZNSt6thread15_M_start_thread")
}
