//! Condition variables, barriers and semaphores. No thread wakes without a reason.

use super::locks::{unlock, until_last_argument};
use super::{Operation, Patience, Resource, TIMED_OUT, Wait};
use crate::host::call::Call;
use crate::host::errno;
use crate::host::function::{Function, function};
use crate::stop::Step;

/// What one of the threads at a barrier gets.
const SERIAL_THREAD: i64 = -1;

pub static FUNCTIONS: &[Function] = &[
    function!(
        Program,
        "i pthread_cond_init(pp); i pthread_cond_destroy|pthread_condattr_init|pthread_condattr_destroy|cnd_init(p);
         i pthread_condattr_setclock(pi);
         v cnd_destroy|_ZNSt18condition_variableC1Ev|_ZNSt18condition_variableC2Ev(p);
         v _ZNSt18condition_variableD1Ev|_ZNSt18condition_variableD2Ev(p)",
        |c| c.guest.resource(c.lane(0)).map(drop)
    ),
    function!(Program, "i __mayhap_join_queue(pp)", |c| {
        let (condition, error) = (c.guest.resource(c.lane(0))?, unlock(c, 1)?);
        if error == 0 {
            enqueue(c, condition);
        }
        Ok(error)
    }),
    function!(Program, "i __mayhap_await_signal(pp)", |c| {
        let (condition, patience) = (c.guest.resource(c.lane(0))?, Patience::of(c, 1)?);
        Ok(if await_signal(c, condition, "a condition variable", patience)? { 0 } else { TIMED_OUT })
    }),
    function!(Program, "i pthread_cond_signal|cnd_signal(p); v _ZNSt18condition_variable10notify_oneEv(p)", |c| {
        c.guest.resource(c.lane(0)).and_then(|condition| signal(c, condition, 1, false)).map(drop)
    }),
    function!(
        Program,
        "i pthread_cond_broadcast|cnd_broadcast(p); v _ZNSt18condition_variable10notify_allEv(p)",
        |c| c.guest.resource(c.lane(0)).and_then(|condition| signal(c, condition, usize::MAX, false)).map(drop)
    ),
    function!(Program, "i pthread_barrier_init(ppu); i sem_init(piu)", |c| {
        let (resource, count) = (c.guest.resource(c.lane(0))?, c.unsigned(2)?);
        c.guest.library().counts.insert(resource, count);
        Ok(())
    }),
    function!(Program, "i pthread_barrier_destroy|sem_destroy(p)", |c| {
        let (resource, _) = counted(c)?;
        c.guest.library().counts.remove(&resource);
        c.guest.forget(resource);
        Ok(())
    }),
    function!(Program, "i pthread_barrier_wait(p)", reach_barrier),
    function!(Program, "i sem_post(p)", |c| {
        let (semaphore, count) = counted(c)?;
        c.guest.library().counts.insert(semaphore, count + 1);
        c.guest.release(semaphore);
        c.guest.operate(semaphore, Operation::Change);
        Ok(())
    }),
    function!(Program, "i sem_wait(p)", |c| lower_semaphore(c, Patience::Endless)),
    function!(Program, "i sem_trywait(p)", |c| lower_semaphore(c, Patience::None)),
    function!(Program, "i sem_timedwait(pp); i sem_clockwait(pip)", |c| {
        until_last_argument(c).and_then(|patience| lower_semaphore(c, patience))
    }),
    function!(Program, "i sem_getvalue(pp)", |c| {
        let (semaphore, count) = counted(c)?;
        c.guest.operate(semaphore, Operation::VainTry);
        c.store_int(c.lane(1), c.int_width(), count)
    }),
];

pub(super) fn enqueue(c: &mut Call, queue: Resource) {
    let thread = c.guest.current_thread();
    c.guest.library().queues.entry(queue).or_default().push(thread);
    c.guest.operate(queue, Operation::Change);
}

/// Whether the call has joined the queue already, and is being made again.
pub(super) fn is_enqueued(c: &mut Call, queue: Resource) -> bool {
    let (thread, library) = (c.guest.current_thread(), c.guest.library());
    library.woken.contains(&thread) || library.queues.get(&queue).is_some_and(|threads| threads.contains(&thread))
}

/// For a thread in the queue. It says whether the signal came in time.
pub(super) fn await_signal(c: &mut Call, resource: Resource, purpose: &'static str, patience: Patience) -> Step<bool> {
    let thread = c.guest.current_thread();
    if c.guest.library().woken.remove(&thread) {
        c.guest.operate(resource, if patience == Patience::Endless { Operation::Resume } else { Operation::Change });
        c.guest.acquire(Resource::Thread(thread));
        return Ok(true);
    }
    c.guest.wait(Wait { resource, purpose, holder: None, deadline: patience.deadline() })?;
    let queues = &mut c.guest.library().queues;
    queues.entry(resource).or_default().retain(|other| *other != thread);
    queues.retain(|_, threads| !threads.is_empty());
    c.guest.operate(resource, Operation::Change);
    Ok(false)
}

/// Wakes up to `most` threads, and gives their number. If it `synchronizes`, it happens before they go on.
pub(super) fn signal(c: &mut Call, queue: Resource, most: usize, synchronizes: bool) -> Step<usize> {
    c.guest.operate(queue, Operation::Change);
    let mut threads = c.guest.library().queues.remove(&queue).unwrap_or_default();
    let (count, wakes_all) = (most.min(threads.len()), most >= threads.len());
    for _ in 0..count {
        let thread = threads.remove(if wakes_all { 0 } else { c.guest.pick_waiter(threads.len())? });
        c.guest.library().woken.insert(thread);
        if synchronizes {
            c.guest.release(Resource::Thread(thread));
        }
    }
    if !threads.is_empty() {
        c.guest.library().queues.insert(queue, threads);
    }
    Ok(count)
}

/// The semaphore or the barrier that the first argument points to, with its number.
fn counted(c: &mut Call) -> Step<(Resource, u64)> {
    let resource = c.guest.resource(c.lane(0))?;
    let count = c.guest.library().counts.get(&resource).copied();
    c.require(count.is_some(), 0, "has not been initialized").map(|()| (resource, count.unwrap_or(0)))
}

fn reach_barrier(c: &mut Call) -> Step<i64> {
    let barrier = c.guest.resource(c.lane(0))?;
    if !is_enqueued(c, barrier) {
        let (_, size) = counted(c)?;
        if c.guest.library().queues.get(&barrier).map_or(0, Vec::len) as u64 + 1 >= size {
            c.guest.acquire(barrier);
            return signal(c, barrier, usize::MAX, true).map(|_| SERIAL_THREAD);
        }
        c.guest.release(barrier);
        enqueue(c, barrier);
    }
    await_signal(c, barrier, "the others at a barrier", Patience::Endless).map(|_| 0)
}

fn lower_semaphore(c: &mut Call, patience: Patience) -> Step<i64> {
    let (resource, count) = counted(c)?;
    if count == 0 {
        let wait = Wait { resource, purpose: "a semaphore", holder: None, deadline: None };
        let error = patience.compete(c, wait, errno::TRY_AGAIN)?;
        return errno::report(c, Err(error));
    }
    c.guest.library().counts.insert(resource, count - 1);
    c.guest.operate(resource, Operation::Change);
    c.guest.acquire(resource);
    Ok(0)
}
