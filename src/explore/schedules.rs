//! Which other schedules one execution shows to be worth following.
//!
//! A thread runs for as long as it can, and a load may read any store that has been made. So the order of
//! steps matters only where a step could have seen something that came after it. When a later step turns out
//! not to depend on it, there is another execution, in which it *sleeps* until such a step has been made. A load
//! that has slept reads only the stores made since. That gives each execution graph once. A futex reads only
//! the last store, so that store in turn sleeps until the futex has been used.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::caveat::{Caveat, Caveats};
use crate::host::{Operation, Resource, ThreadId};
use crate::machine::{Candidate, Clock, Ending, Readiness, Sharing, Span, Stamp, overlap};
use crate::memory::Tag;

/// After so many steps a thread makes way, in case it counts while it waits for another.
const LONGEST_TURN: u64 = 1000;

/// What ends a sleep, when another thread changes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Alarm {
    Bytes(Span),
    Resource(Resource),
    Never,
}

/// A step that may have to sleep.
#[derive(Clone, Copy)]
struct Entry {
    stamp: Stamp,
    alarm: Alarm,
    is_unlock: bool,
}

#[derive(Clone, Default)]
struct Member {
    /// Each step at which it came to depend on more, with all that it then depends on in other threads.
    causes: Vec<(u64, Rc<Clock>)>,
    /// What it sleeps for, or has slept for until its next step is made, and since which step.
    sleep: Option<(Alarm, u64)>,
    /// The step that woke it.
    waker: Option<u64>,
}

#[derive(Default)]
pub struct Schedules {
    members: Vec<Member>,
    reads: FxHashMap<Tag, Vec<Entry>>,
    /// With what the last operation depends on.
    operations: FxHashMap<Resource, (Vec<Entry>, Clock)>,
    /// The step that is being made, and since which step its thread has run.
    now: Option<Stamp>,
    turn_start: u64,
    /// Whether another thread could have made this step.
    has_rival: bool,
    /// The steps that are to sleep in other executions.
    pub sleepers: Vec<(u64, Alarm)>,
    /// Whether a load gave a value, although a store that does not depend on it races with it.
    pub is_impossible: bool,
    pub caveats: Caveats,
}

impl Schedules {
    fn member(&mut self, thread: ThreadId) -> &mut Member {
        self.members.resize(self.members.len().max(thread + 1), Member::default());
        &mut self.members[thread]
    }

    fn is_asleep(&self, thread: ThreadId) -> bool {
        self.members.get(thread).is_some_and(|member| member.sleep.is_some() && member.waker.is_none())
    }

    /// The step that is being made, once there have been threads.
    pub fn step(&self) -> Option<u64> {
        self.now.map(|now| now.step)
    }

    /// The candidate that makes the next step, unless that sleeps.
    pub fn next(&self, candidates: &[Candidate], step: u64) -> Option<usize> {
        let is_tired = step - self.turn_start > LONGEST_TURN;
        let awake = self.awake(candidates);
        awake.min_by_key(|index| {
            let Candidate { thread, readiness } = candidates[*index];
            (is_tired && self.now.is_some_and(|now| now.thread == thread), readiness)
        })
    }

    /// A thread that would go round its loop again does so in an execution where the first round sleeps.
    fn awake<'c>(&'c self, candidates: &'c [Candidate]) -> impl Iterator<Item = usize> + 'c {
        let is_awake = |own: &Candidate| own.readiness != Readiness::Respinning && !self.is_asleep(own.thread);
        (0..candidates.len()).filter(move |index| is_awake(&candidates[*index]))
    }

    pub fn put_to_sleep(&mut self, thread: ThreadId, alarm: Alarm, step: u64) {
        let member = self.member(thread);
        (member.sleep, member.waker) = (Some((alarm, step)), None);
    }

    /// The last step is over.
    pub fn end_step(&mut self) {
        if let Some(now) = self.now {
            let member = self.member(now.thread);
            (member.sleep, member.waker) = (None, None);
        }
    }

    pub fn begin_step(&mut self, now: Stamp, candidates: &[Candidate]) {
        if self.now.is_none_or(|last| last.thread != now.thread) {
            self.turn_start = now.step;
        }
        self.has_rival = self.awake(candidates).count() > 1;
        self.now = Some(now);
    }

    /// The first step whose stores the current step may read, and the bytes for which it has slept.
    pub fn slept_since(&self) -> Option<(u64, Alarm)> {
        let (alarm, since) = self.members.get(self.now?.thread)?.sleep?;
        matches!(alarm, Alarm::Bytes(_)).then_some((since, alarm))
    }

    /// All that a step depends on, itself included.
    fn causes(&self, stamp: Stamp) -> Clock {
        let causes = self.members.get(stamp.thread).map_or(&[][..], |member| &member.causes);
        let known = causes[..causes.partition_point(|(step, _)| *step <= stamp.step)].last();
        let mut clock = known.map_or_else(Clock::default, |(_, clock)| Clock::clone(clock));
        clock.include(stamp);
        clock
    }

    fn depend(&mut self, now: Stamp, on: &Clock) {
        let mut causes = self.causes(now);
        causes.join(on);
        self.member(now.thread).causes.push((now.step, Rc::new(causes)));
    }

    pub fn see(&mut self, now: Stamp, sharing: Sharing) {
        match sharing {
            Sharing::Spawns(thread) => self.depend(Stamp { thread, ..now }, &self.causes(now)),
            Sharing::Reads(span) => {
                let entry = Entry { stamp: now, alarm: Alarm::Bytes(span), is_unlock: false };
                self.reads.entry(span.object).or_default().push(entry);
            }
            Sharing::Sees(store) => self.depend(now, &self.causes(store)),
            Sharing::SeesLast(store, futex) => {
                let (causes, waker) = (self.causes(Stamp { step: now.step - 1, ..now }), self.member(now.thread).waker);
                if !causes.covers(store) && Some(store.step) != waker {
                    self.sleepers.push((store.step, Alarm::Resource(futex)));
                }
            }
            Sharing::Races(store) => {
                self.postpone_all(now);
                self.depend(now, &self.causes(store));
            }
            Sharing::MayStore(span) => {
                let (causes, waker) = (self.causes(now), self.member(now.thread).waker);
                let reads =
                    self.reads_of(span).filter(|read| !causes.covers(read.stamp) && Some(read.stamp.step) != waker);
                self.sleepers.extend(reads.map(|read| (read.stamp.step, read.alarm)).collect::<Vec<_>>());
            }
            Sharing::Stores { span, settled, unable } => {
                // What the step has read itself is no reason: it could have read something else.
                let causes = self.causes(Stamp { step: now.step - 1, ..now });
                if self.reads_of(span).any(|read| {
                    causes.covers(read.stamp) && !settled.covers(read.stamp) && !unable.contains(&read.stamp)
                }) {
                    self.caveats.note(Caveat::LoadBuffering);
                }
            }
            Sharing::Writes(span) => self.wake(now, |alarm| matches!(alarm, Alarm::Bytes(own) if overlap(own, span))),
            Sharing::Overtakes { read, .. } if self.causes(now).covers(read) => {
                self.caveats.note(Caveat::LoadBuffering)
            }
            Sharing::Overtakes { read, span } => {
                self.sleepers.push((read.step, Alarm::Bytes(span)));
                self.is_impossible = true;
            }
            Sharing::Operates(resource, operation) => self.operate(now, resource, operation),
            Sharing::Forgets => self.caveats.note(Caveat::OldStores),
        }
    }

    fn reads_of(&self, span: Span) -> impl Iterator<Item = &Entry> {
        let reads = self.reads.get(&span.object).into_iter().flatten();
        reads.filter(move |read| matches!(read.alarm, Alarm::Bytes(own) if overlap(own, span)))
    }

    fn wake(&mut self, now: Stamp, rings: impl Fn(Alarm) -> bool) {
        for (_, member) in self.members.iter_mut().enumerate().filter(|(thread, _)| *thread != now.thread) {
            if member.sleep.is_some_and(|(alarm, _)| rings(alarm)) {
                member.waker.get_or_insert(now.step);
            }
        }
    }

    fn operate(&mut self, now: Stamp, resource: Resource, operation: Operation) {
        let (causes, waker) = (self.causes(now), self.member(now.thread).waker);
        let (entries, last) = self.operations.entry(resource).or_default();
        let needs_unlock = matches!(operation, Operation::Lock | Operation::Attempt);
        // The operations on one resource depend on each other, so those that this one depends on come first.
        let rivals =
            entries.iter().rev().take_while(|entry| operation != Operation::Resume && !causes.covers(entry.stamp));
        let rivals = rivals.filter(|entry| !(entry.is_unlock && needs_unlock) && Some(entry.stamp.step) != waker);
        self.sleepers.extend(rivals.map(|entry| (entry.stamp.step, entry.alarm)));
        if operation == Operation::Attempt {
            return;
        }
        let known = last.clone();
        if operation != Operation::Resume {
            last.join(&causes);
            entries.push(Entry {
                stamp: now,
                alarm: Alarm::Resource(resource),
                is_unlock: operation == Operation::Unlock,
            });
            self.wake(now, |alarm| alarm == Alarm::Resource(resource));
        }
        self.depend(now, &known);
    }

    /// What has gone wrong in this step may be owed to any step that it does not depend on. It may also have cut
    /// short the thread, whose later stores those steps could have seen.
    fn postpone_all(&mut self, now: Stamp) {
        let causes = self.causes(now);
        let entries = self.reads.values().chain(self.operations.values().map(|(entries, _)| entries)).flatten();
        let rivals =
            entries.filter(|entry| entry.stamp.step == now.step || !entry.is_unlock && !causes.covers(entry.stamp));
        self.sleepers.extend(rivals.map(|entry| (entry.stamp.step, entry.alarm)));
    }

    /// The end of the program cuts all other threads short. They could have got further first.
    pub fn finish(&mut self, ending: &Ending) {
        let Some(now) = self.now else { return };
        let alarm = match ending {
            Ending::Diverge => return,
            Ending::Ub(_) | Ending::Cut(_) => {
                self.postpone_all(now);
                Alarm::Never
            }
            Ending::Return(_) | Ending::Unwind(_) | Ending::Exit(_) | Ending::Trap => {
                self.operate(now, Resource::Process, Operation::Change);
                Alarm::Resource(Resource::Process)
            }
        };
        if self.has_rival {
            self.sleepers.push((now.step, alarm));
        }
    }
}
