//! Vector clocks. Time is the machine's count of steps, so a step also names what was done in it.

use smallvec::SmallVec;

use crate::host::ThreadId;

/// One step of one thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub thread: ThreadId,
    pub step: u64,
}

/// For each thread, the last of its steps that come before some moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Clock(SmallVec<[u64; 5]>);

impl Clock {
    pub fn get(&self, thread: ThreadId) -> u64 {
        self.0.get(thread).copied().unwrap_or(0)
    }

    pub fn covers(&self, stamp: Stamp) -> bool {
        stamp.step <= self.get(stamp.thread)
    }

    pub fn include(&mut self, stamp: Stamp) {
        if self.0.len() <= stamp.thread {
            self.0.resize(stamp.thread + 1, 0);
        }
        self.0[stamp.thread] = self.0[stamp.thread].max(stamp.step);
    }

    pub fn join(&mut self, other: &Self) {
        if self.0.len() < other.0.len() {
            self.0.resize(other.0.len(), 0);
        }
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own = (*own).max(*other));
    }
}
