//! Threads, under LangRef's "Memory Model for Concurrent Operations".
//!
//! A machine has none of this until a thread is started or has to wait. From then until all the others have
//! been joined it takes the general path, and between any two steps the chooser says which thread goes next.

mod atomics;
mod clock;
mod history;
mod library;
mod races;
mod schedule;
mod shadow;
mod spin;
mod switch;
mod total_order;

use rustc_hash::FxHashMap;

pub(super) use self::atomics::Intent;
pub use self::clock::{Clock, Stamp};
use self::history::History;
pub use self::races::{Race, overlap};
pub use self::schedule::{Alternatives, Candidate, Crossroads, Readiness, Sharing};
use self::shadow::Shadow;
pub use self::shadow::{Deed, Touch};
use self::spin::{Loops, Rounds};
use self::switch::Parked;
use crate::domain::{Bits, Term};
use crate::host::{Operation, Resource, ThreadId, Wait};
use crate::lower::{Site, SymbolId};
use crate::machine::{Machine, Span, State};
use crate::memory::{ObjectKind, Tag};
use crate::rules::Choice;
use crate::stop::{Step, Stop};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
enum Status {
    #[default]
    Ready,
    Waiting(Wait),
    /// Its call is about to be made again, and to give up.
    TimedOut,
    /// It is at the head of a loop whose last round changed nothing.
    Spinning,
    /// At this step.
    Ended(u64),
}

#[derive(Clone, Default)]
struct Member<'a> {
    /// Nothing while it is the current thread.
    parked: Option<Box<Parked<'a>>>,
    status: Status,
    /// What happens before its next step.
    clock: Clock,
    /// That clock at its last release fence.
    fenced: Clock,
    /// What an acquire fence would add to it.
    awaiting_fence: Clock,
    rounds: Rounds,
}

impl Member<'_> {
    fn has_ended(&self) -> bool {
        matches!(self.status, Status::Ended(_))
    }

    fn readiness(&self) -> Option<Readiness> {
        match &self.status {
            Status::Ready | Status::TimedOut => Some(Readiness::Ready),
            Status::Waiting(wait) => wait.deadline.map(Readiness::Dozing),
            Status::Spinning => self.rounds.is_outdated().then_some(Readiness::Respinning),
            Status::Ended(_) => None,
        }
    }
}

#[derive(Clone, Default)]
pub struct Threads<'a> {
    members: Vec<Member<'a>>,
    /// Those that have not ended, in order.
    living: Vec<ThreadId>,
    current: ThreadId,
    /// The one that has been chosen to make the next step.
    next: Option<Candidate>,
    /// False once all but the first have been joined.
    is_running: bool,
    history: History,
    shadow: Shadow,
    loops: Loops,
    races: Vec<Race>,
    /// The last step that read undef because of one.
    last_race: u64,
    /// What happens before whoever next takes a lock or the like.
    released: FxHashMap<Resource, Clock>,
    /// The stack objects that a thread other than their own has accessed.
    visited: Vec<Span>,
    thread_locals: Vec<SymbolId>,
    /// Of the current step: the clock as it began, whether its access is atomic, whether it
    /// synchronizes, and the store that it read.
    before_step: Clock,
    is_atomic: bool,
    is_eventful: bool,
    last_source: Option<Stamp>,
}

/// A thread that cannot go on.
#[derive(Clone, Debug)]
pub struct Stuck {
    pub thread: ThreadId,
    /// Outermost first.
    pub stack: Vec<Site>,
    /// Nothing, if it is in a loop that waits for memory to change.
    pub wait: Option<Wait>,
}

impl<'a> Threads<'a> {
    fn own(&self) -> &Member<'a> {
        &self.members[self.current]
    }

    fn own_mut(&mut self) -> &mut Member<'a> {
        &mut self.members[self.current]
    }

    /// The other threads that have not ended.
    fn others(&mut self) -> impl Iterator<Item = &mut Member<'a>> {
        self.members.iter_mut().filter(|member| member.parked.is_some() && !member.has_ended())
    }

    fn now(&self) -> Stamp {
        Stamp { thread: self.current, step: self.own().clock.get(self.current) }
    }

    /// The current thread first, and then the others in turn.
    fn candidates(&self) -> Vec<Candidate> {
        let (earlier, later) = self.living.split_at(self.living.partition_point(|thread| *thread < self.current));
        let candidate = |&thread: &ThreadId| Some(Candidate { thread, readiness: self.members[thread].readiness()? });
        later.iter().chain(earlier).filter_map(candidate).collect()
    }

    /// Whether the first thread is alone, and all that the others did happens before its next step.
    fn are_joined(&self) -> bool {
        let is_joined = |(thread, member): (ThreadId, &Member)| match member.status {
            Status::Ended(step) => self.own().clock.covers(Stamp { thread, step }),
            Status::Ready => thread == 0,
            _ => false,
        };
        // Bytes that stores have raced for go on giving undef.
        self.current == 0
            && self.living == [0]
            && self.races.is_empty()
            && self.members.iter().enumerate().all(is_joined)
    }

    /// The tag of each pointer that lies neither in memory nor with the current thread.
    pub fn for_each_tag(&self, visit: &mut dyn FnMut(Tag)) {
        self.history.for_each_tag(visit);
        self.members.iter().filter_map(|member| member.parked.as_ref()).for_each(|parked| parked.for_each_tag(visit));
    }
}

impl<'a> State<'a> {
    #[inline(always)]
    pub(super) fn running_threads(&self) -> Option<&Threads<'a>> {
        self.threads.as_deref().filter(|threads| threads.is_running)
    }

    #[inline(always)]
    pub(super) fn has_threads(&self) -> bool {
        self.running_threads().is_some()
    }
}

impl<'a> Machine<'a> {
    /// The thread whose frames are shown, which is that of the last step. The first is 0.
    pub fn thread(&self) -> ThreadId {
        self.state.threads.as_ref().map_or(0, |threads| threads.current)
    }

    /// How many have been started, the first included.
    pub fn thread_count(&self) -> usize {
        self.state.threads.as_ref().map_or(1, |threads| threads.members.len())
    }

    pub fn races(&self) -> &[Race] {
        self.state.threads.as_ref().map_or(&[], |threads| &threads.races)
    }

    /// The store that the last step read, if that was made while there were threads.
    pub fn last_source(&self) -> Option<Stamp> {
        self.state.running_threads()?.last_source
    }

    /// Whether some thread other than the first has been started and not joined.
    pub fn has_threads(&self) -> bool {
        self.state.has_threads()
    }

    /// Whether the last step read undef because of a race.
    pub fn has_just_raced(&self) -> bool {
        self.state.running_threads().is_some_and(|threads| threads.last_race == self.state.steps)
    }

    /// What the last step has begun to wait for.
    pub fn current_wait(&self) -> Option<&Wait> {
        if let Status::Waiting(wait) = &self.state.running_threads()?.own().status { Some(wait) } else { None }
    }

    /// Whether the last step has ended its thread, or has to be made again.
    pub fn is_thread_stopped(&self) -> bool {
        self.current_wait().is_some() || self.state.running_threads().is_some_and(|threads| threads.own().has_ended())
    }

    /// In a deadlock, these are all the threads that have not ended.
    pub fn stuck_threads(&self) -> Vec<Stuck> {
        let members = self.state.running_threads().into_iter().flat_map(|threads| threads.members.iter().enumerate());
        let stuck = members.filter(|(_, member)| member.readiness().is_none() && !member.has_ended());
        stuck
            .map(|(thread, member)| Stuck {
                thread,
                stack: member.parked.as_ref().map_or_else(|| self.stack(), |parked| parked.stack()),
                wait: if let Status::Waiting(wait) = &member.status { Some(wait.clone()) } else { None },
            })
            .collect()
    }

    fn threads(&mut self) -> &mut Threads<'a> {
        self.state.threads.as_deref_mut().expect("there are threads")
    }

    /// Starts to keep track of threads, in the midst of a step, unless it does already.
    fn begin_threads(&mut self) -> &mut Threads<'a> {
        let (program, step) = (self.program, self.state.steps);
        let threads = self.state.threads.get_or_insert_with(|| {
            let symbols = (0..program.symbols.len() as u32).map(SymbolId);
            let thread_locals = symbols.filter(|symbol| program.global(*symbol).thread_local.is_some()).collect();
            Box::new(Threads { members: vec![Member::default()], living: vec![0], thread_locals, ..Threads::default() })
        });
        threads.is_running = true;
        threads.members[threads.current].clock.include(Stamp { thread: threads.current, step });
        threads
    }

    fn share(&mut self, sharing: Sharing) {
        // A global gets its tag when it is first mentioned, and so another in each schedule.
        let lasting_name = |object: Tag| match self.state.memory.objects().kind(object) {
            ObjectKind::Global(symbol) if self.program.global(symbol).thread_local.is_none() => {
                Tag::outside(u64::from(symbol.0) + 1)
            }
            _ => object,
        };
        if let Some(threads) = self.state.running_threads().filter(|_| self.chooser.explores_schedules()) {
            self.chooser.see(threads.now(), sharing.with_objects(lasting_name));
        }
    }

    /// For output, and for whatever else the library keeps for the whole process.
    pub(super) fn use_process(&mut self) {
        if self.state.has_threads() {
            self.share(Sharing::Operates(Resource::Process, Operation::Change));
            self.threads().own_mut().rounds.note_change();
        }
    }

    /// One of `count` alternatives. An answer that is not allowed stands for the first.
    fn pick(&mut self, choice: Choice, count: usize, since: impl Fn(&Threads, usize) -> Option<u64>) -> Step<usize> {
        let point = self.next_point(choice, width_for(count));
        let threads = self.state.threads.as_deref().expect("there are threads");
        let answer = self.chooser.pick(&point, count, &|index| since(threads, index))?;
        let index = if answer < count && since(threads, answer).is_some() { answer } else { 0 };
        if count > 1 {
            self.record_choice(point, &Term::constant(point.width, index as u128));
        }
        Ok(index)
    }

    /// Executes one instruction of the current thread, and finds the thread for the next.
    pub(super) fn step_among_threads(&mut self) -> Step {
        self.switch_thread();
        self.check_limits()?;
        let (step, site, path) = (self.state.steps + 1, self.site(), &self.state.path);
        let (interactions, choices) = (path.interactions(), path.record().choice_count);
        let threads = self.threads();
        threads.members[threads.current].clock.include(Stamp { thread: threads.current, step });
        (threads.before_step, threads.is_eventful, threads.last_source) = (threads.own().clock.clone(), false, None);
        let objects = self.state.thread.stack().len();

        let executed = self.execute_next();
        if executed != Err(Stop::Waits) {
            executed.clone()?;
        }
        self.spread_writes();
        if self.state.thread.stack().len() < objects {
            self.end_visited_objects(site)?;
        }
        let has_interacted = self.state.path.interactions() != interactions;
        let has_chosen = self.state.path.record().choice_count != choices;
        let threads = self.threads();
        if has_chosen && !threads.is_eventful {
            threads.own_mut().rounds.note_change();
        } else if has_interacted {
            threads.own_mut().rounds.note_interaction();
        }
        if executed.is_ok() {
            self.watch_for_spin()?;
        }
        self.schedule()
    }

    /// Finds the thread for the next step.
    pub(super) fn schedule(&mut self) -> Step {
        let (program, threads) = (self.program, self.threads());
        // An `unordered` load goes on choosing between the stores that raced, so those have to be kept.
        if threads.are_joined() && !program.has_unordered_loads() {
            let (members, thread_locals) =
                (std::mem::take(&mut threads.members), std::mem::take(&mut threads.thread_locals));
            *threads = Threads { members, thread_locals, living: vec![0], ..Threads::default() };
            threads.own_mut().rounds = Rounds::default();
            return Ok(());
        }
        let (candidates, is_eventful) = (threads.candidates(), threads.is_eventful);
        if candidates.is_empty() {
            return Err(match threads.own().status {
                _ if threads.living.is_empty() => Stop::Exit(0),
                Status::Spinning => Stop::Repeats,
                _ => Stop::Diverge,
            });
        }
        let point = self.next_point(Choice::Thread, width_for(candidates.len()));
        let answer = self.chooser.schedule(&point, Crossroads { candidates: &candidates, is_eventful })?;
        let index = if answer < candidates.len() { answer } else { 0 };
        // A first choice shows that there were some. Of the others, the record needs only those that are not zero.
        if index > 0 || candidates.len() > 1 && self.state.path.record().choice_count == 0 {
            self.record_choice(point, &Term::constant(point.width, index as u128));
        }
        self.threads().next = Some(candidates[index]);
        Ok(())
    }

    /// Goes over to the thread of the next step, as that step otherwise begins by doing.
    pub fn switch_thread(&mut self) {
        let Some(Candidate { thread, readiness }) = self.state.threads.as_mut().and_then(|threads| threads.next.take())
        else {
            return;
        };
        self.switch_to(thread);
        self.threads().own_mut().status = match readiness {
            Readiness::Dozing(deadline) => {
                self.state.host().wait_until(deadline);
                Status::TimedOut
            }
            Readiness::Ready | Readiness::Respinning => Status::Ready,
        };
    }
}

/// That of an answer which picks one of `count`.
fn width_for(count: usize) -> u32 {
    count.next_power_of_two().ilog2().max(1)
}
