//! Starting a thread, ending one, and going from one to another.

use super::{Member, Sharing, Status};
use crate::budget::{Cap, Limit};
use crate::host::{self, ThreadId};
use crate::lower::{Site, SymbolId};
use crate::machine::Machine;
use crate::machine::attributes::loans::Away;
use crate::machine::memory::Stack;
use crate::machine::state::registers::Frame;
use crate::machine::state::thread::Thread;
use crate::memory::Tag;
use crate::stop::{Step, Stop};

/// All that is a thread's own, while another runs.
#[derive(Clone)]
pub struct Parked<'a> {
    thread: Thread<'a>,
    loans: Away<'a>,
    /// Its copy of each `thread_local` global, or `Tag::NONE` before it has mentioned that.
    globals: Vec<Tag>,
    host: host::ThreadState,
}

impl Parked<'_> {
    pub fn stack(&self) -> Vec<Site> {
        self.thread.frames().iter().map(Frame::site).collect()
    }

    pub fn for_each_tag(&self, visit: &mut dyn FnMut(Tag)) {
        self.thread.registers().for_each_tag(visit);
        self.host.kept_pointers().for_each(|pointer| pointer.provenance.for_each_tag(visit));
    }
}

impl Machine<'_> {
    pub(super) fn switch_to(&mut self, next: ThreadId) {
        let Some(mut parked) = self.threads().members[next].parked.take() else { return };
        let state = &mut self.state;
        let loans = state.put_loans_away();
        std::mem::swap(&mut state.thread, &mut parked.thread);
        state.take_loans_back(std::mem::replace(&mut parked.loans, loans));
        state.host().swap_thread(&mut parked.host);
        let threads = state.threads.as_deref_mut().expect("there are threads");
        for (symbol, tag) in threads.thread_locals.iter().zip(&mut parked.globals) {
            state.memory.swap_global(*symbol, tag);
        }
        let last = threads.own_mut();
        last.parked = (!last.has_ended()).then_some(parked);
        threads.current = next;
    }

    /// All that the current thread has done happens before the new one starts in `entry`.
    pub(super) fn start_thread(&mut self, entry: SymbolId) -> Step<ThreadId> {
        let arena = self.state.memory.reserve_stack(self.program.pointer_width()).ok_or(Limit::Memory)?;
        let threads = self.begin_threads();
        let (parent, child) = (threads.current, threads.members.len());
        if child >= Cap::Threads.count() {
            return Err(Cap::Threads.into());
        }
        let parked = Parked {
            thread: Thread::new(Stack::new(arena)),
            loans: Away::default(),
            globals: vec![Tag::NONE; threads.thread_locals.len()],
            host: host::ThreadState::default(),
        };
        let clock = threads.own().clock.clone();
        threads.members.push(Member { parked: Some(Box::new(parked)), clock, ..Member::default() });
        threads.living.push(child);
        threads.is_eventful = true;
        threads.own_mut().rounds.note_change();
        self.share(Sharing::Spawns(child));
        self.switch_to(child);
        self.enter_first(entry, Some(&[]))?;
        self.switch_to(parent);
        Ok(child)
    }

    /// The outermost frame stays, as it does at the end of a program.
    pub(super) fn end_thread(&mut self) -> Step {
        if self.state.thread.frames().iter().any(|frame| frame.op().edges().next().is_some()) {
            return Err(Stop::unsupported("the end of a thread that has to unwind"));
        }
        self.close_scopes(0, None)?;
        while self.state.thread.depth() > 1 {
            self.state.pop_frame();
        }
        self.state.pop_stack(0);
        let threads = self.begin_threads();
        let now = threads.now();
        threads.own_mut().status = Status::Ended(now.step);
        threads.living.retain(|thread| *thread != now.thread);
        for symbol in threads.thread_locals.clone() {
            let mut tag = Tag::NONE;
            self.state.memory.swap_global(symbol, &mut tag);
            if tag != Tag::NONE {
                self.watch_free(tag)?;
                self.state.memory.destroy_global(tag);
            }
        }
        Err(Stop::Waits)
    }
}
