//! The machine as the thread library sees it.

use super::{Intent, Sharing, Status};
use crate::host::{Operation, Resource, ThreadId, ThreadLibrary, Threading, Wait};
use crate::lower::{LaneType, Promises, Shape, SymbolId};
use crate::machine::Machine;
use crate::machine::memory::access::Demand;
use crate::memory::Lane;
use crate::rules::Choice;
use crate::rules::atomic::Order;
use crate::stop::{Step, Stop};

impl Threading for Machine<'_> {
    fn library(&mut self) -> &mut ThreadLibrary {
        &mut self.state.host().threads
    }

    fn current_thread(&self) -> ThreadId {
        self.thread()
    }

    fn is_alone(&self) -> bool {
        !self.state.has_threads()
    }

    fn time(&self) -> u64 {
        self.state.host.as_ref().map_or(0, |host| host.time())
    }

    fn resource(&mut self, pointer: &Lane) -> Step<Resource> {
        let place = self.locate(pointer, Demand::probe(1))?;
        let span = self.span_of(&place)?;
        Ok(Resource::Object(span.object, span.start))
    }

    fn spawn(&mut self, entry: SymbolId) -> Step<ThreadId> {
        self.state.path.interact();
        self.start_thread(entry)
    }

    fn finish_thread(&mut self) -> Step {
        self.end_thread()
    }

    fn operate(&mut self, resource: Resource, operation: Operation) {
        self.state.path.interact();
        if self.is_alone() {
            return;
        }
        self.share(Sharing::Operates(resource, operation));
        let threads = self.threads();
        threads.is_eventful = true;
        let rounds = &mut threads.own_mut().rounds;
        match operation {
            Operation::Lock | Operation::TryLock => rounds.note_lock(resource),
            Operation::Unlock => rounds.note_unlock(resource),
            Operation::VainTry => rounds.note_vain_try(resource),
            Operation::Change | Operation::Resume => rounds.note_change(),
            Operation::Attempt => {}
        }
        for other in threads.others().filter(|_| !matches!(operation, Operation::Attempt | Operation::Resume)) {
            if operation == Operation::VainTry {
                other.rounds.see_vain_try(resource);
                continue;
            }
            other.rounds.see_operation(resource);
            let frees = matches!(operation, Operation::Unlock | Operation::Change);
            if frees && matches!(&other.status, Status::Waiting(wait) if wait.resource == resource) {
                other.status = Status::Ready;
            }
        }
    }

    fn acquire(&mut self, resource: Resource) {
        if let Some(threads) = self.state.threads.as_deref_mut()
            && let Some(released) = threads.released.get(&resource)
        {
            threads.members[threads.current].clock.join(released);
        }
    }

    fn release(&mut self, resource: Resource) {
        if let Some(threads) = self.state.threads.as_deref_mut().filter(|threads| threads.is_running) {
            threads.released.entry(resource).or_default().join(&threads.members[threads.current].clock);
        }
    }

    fn forget(&mut self, resource: Resource) {
        if let Some(threads) = &mut self.state.threads {
            threads.released.remove(&resource);
        }
    }

    fn wait(&mut self, wait: Wait) -> Step {
        self.state.path.interact();
        let threads = self.begin_threads();
        threads.is_eventful = true;
        let own = threads.own_mut();
        if own.status == Status::TimedOut {
            own.status = Status::Ready;
            return Ok(());
        }
        own.status = Status::Waiting(wait);
        Err(Stop::Waits)
    }

    fn make_way(&mut self) {
        self.state.path.interact();
        self.state.threads.iter_mut().for_each(|threads| threads.is_eventful = true);
    }

    fn pick_waiter(&mut self, count: usize) -> Step<usize> {
        if count < 2 { Ok(0) } else { self.pick(Choice::Waiter, count, |_, _| Some(0)) }
    }

    fn load_last(&mut self, pointer: &Lane) -> Step<Lane> {
        let shape = Shape::scalar(LaneType::int(32));
        let place = self.locate(pointer, Demand { align: shape.size, ..Demand::read(shape.size) })?;
        let load = |machine: &mut Self, _| Ok(machine.read_value(&place, &shape, &Promises::default())?.remove(0));
        if self.is_alone() {
            return load(self, false);
        }
        let (value, futex) =
            (self.among_threads(&place, &Order::SEQ_CST, Intent::LoadLast, load)?, self.resource(pointer)?);
        if let Some(store) = self.threads().last_source {
            self.share(Sharing::SeesLast(store, futex));
        }
        Ok(value)
    }

    fn store_releasing(&mut self, pointer: &Lane, byte: u8) -> Step {
        let place = self.locate(pointer, Demand::write(1))?;
        let store = |machine: &mut Self, _| machine.write_plain(&place, &[byte]);
        if self.is_alone() {
            store(self, true)
        } else {
            self.among_threads(&place, &Order::RELEASE, Intent::Store, store)
        }
    }
}
