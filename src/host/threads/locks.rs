//! Mutexes, read-write locks, and initialization that is done once.

use std::collections::BTreeMap;

use super::{DEADLOCK, Operation, Patience, Resource, ThreadId, Wait};
use crate::host::call::{Call, at};
use crate::host::errno;
use crate::host::function::{Function, function};
use crate::memory::Lane;
use crate::stop::Step;

const RECURSIVE: i64 = 1;
const CHECKS_ERRORS: i64 = 2;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "i pthread_mutex_init(pp)", |c| {
        let kind = c.non_null(1)?.map_or(Ok(0), |attributes| c.load_int(attributes, 32))?;
        initialize_mutex(c, kind)
    }),
    function!(Program, "i mtx_init(pi)", |c| c.signed(1).and_then(|kind| initialize_mutex(c, kind & RECURSIVE))),
    function!(Program, "i pthread_mutex_lock|__mayhap_lock|mtx_lock(p)", |c| lock(c, Patience::Endless)),
    function!(Program, "i pthread_mutex_trylock|__mayhap_try_lock(p)", |c| lock(c, Patience::None)),
    function!(Program, "i pthread_mutex_timedlock|__mayhap_timed_lock(pp); i pthread_mutex_clocklock(pip)", |c| {
        until_last_argument(c).and_then(|patience| lock(c, patience))
    }),
    function!(Program, "i pthread_mutex_unlock|mtx_unlock(p)", |c| unlock(c, 0)),
    function!(
        Program,
        "i pthread_mutex_destroy|pthread_rwlock_destroy|pthread_spin_destroy(p); v mtx_destroy(p)",
        destroy
    ),
    function!(Program, "i pthread_mutexattr_init(p)", |c| c.store_int(c.lane(0), 32, 0)),
    function!(Program, "i pthread_mutexattr_settype(pi)", |c| {
        c.unsigned(1).and_then(|kind| c.store_int(c.lane(0), 32, kind))
    }),
    function!(Program, "i pthread_mutexattr_destroy|pthread_rwlockattr_init|pthread_rwlockattr_destroy(p)", |_| Ok(())),
    function!(Program, "i pthread_rwlock_init(pp); i pthread_spin_init(pi)", |c| reset(c)),
    function!(Program, "i pthread_rwlock_rdlock(p)", |c| lock_to_read(c, Patience::Endless)),
    function!(Program, "i pthread_rwlock_tryrdlock(p)", |c| lock_to_read(c, Patience::None)),
    function!(Program, "i pthread_rwlock_timedrdlock(pp); i pthread_rwlock_clockrdlock(pip)", |c| {
        until_last_argument(c).and_then(|patience| lock_to_read(c, patience))
    }),
    function!(Program, "i pthread_rwlock_wrlock|pthread_spin_lock(p)", |c| lock_to_write(c, Patience::Endless)),
    function!(Program, "i pthread_rwlock_trywrlock|pthread_spin_trylock(p)", |c| lock_to_write(c, Patience::None)),
    function!(Program, "i pthread_rwlock_timedwrlock(pp); i pthread_rwlock_clockwrlock(pip)", |c| {
        until_last_argument(c).and_then(|patience| lock_to_write(c, patience))
    }),
    function!(Program, "i pthread_rwlock_unlock|pthread_spin_unlock(p)", unlock_either),
    // The first byte of a guard says that its initialization is done.
    function!(Program, "i __cxa_guard_acquire|__mayhap_begin_once(p)", begin_once),
    function!(Program, "v __cxa_guard_release|__mayhap_end_once(p)", |c| {
        c.guest.store_releasing(c.lane(0), 1).and_then(|()| unlock_either(c))
    }),
    function!(Program, "v __cxa_guard_abort|__mayhap_abort_once(p)", unlock_either),
];

type Holders = BTreeMap<Resource, Vec<ThreadId>>;

fn holder(holders: &Holders, lock: Resource) -> Option<ThreadId> {
    holders.get(&lock).and_then(|threads| threads.first()).copied()
}

/// Whether the thread held it.
fn let_go(holders: &mut Holders, lock: Resource, thread: ThreadId) -> bool {
    let Some(threads) = holders.get_mut(&lock) else { return false };
    let held = threads.iter().position(|own| *own == thread).map(|index| threads.remove(index));
    if threads.is_empty() {
        holders.remove(&lock);
    }
    held.is_some()
}

pub(super) fn until_last_argument(c: &mut Call) -> Step<Patience> {
    Patience::of(c, c.arguments.len() - 1)
}

/// Where glibc's static initializers put the kind of a mutex.
fn kind_field(c: &Call, mutex: &Lane) -> Lane {
    at(mutex, if c.pointer_width() == 64 { 16 } else { 12 })
}

/// What readers release, which only a writer acquires.
fn of_readers(lock: Resource) -> Resource {
    if let Resource::Object(object, offset) = lock { Resource::Object(object, offset + 1) } else { lock }
}

fn reset(c: &mut Call) -> Step {
    let lock = c.guest.resource(c.lane(0))?;
    c.guest.library().writers.remove(&lock);
    c.guest.library().readers.remove(&lock);
    [lock, of_readers(lock)].into_iter().for_each(|resource| c.guest.forget(resource));
    Ok(())
}

fn initialize_mutex(c: &mut Call, kind: i64) -> Step {
    reset(c)?;
    c.store_int(&kind_field(c, c.lane(0)), 32, kind as u64)
}

fn destroy(c: &mut Call) -> Step<i64> {
    let (lock, library) = (c.guest.resource(c.lane(0))?, c.guest.library());
    let is_held = library.writers.contains_key(&lock) || library.readers.contains_key(&lock);
    if is_held { Ok(errno::BUSY) } else { reset(c).map(|()| 0) }
}

fn take(c: &mut Call, lock: Resource, patience: Patience) {
    let thread = c.guest.current_thread();
    c.guest.library().writers.entry(lock).or_default().push(thread);
    c.guest.operate(lock, if patience == Patience::Endless { Operation::Lock } else { Operation::TryLock });
    c.guest.acquire(lock);
}

fn lock(c: &mut Call, patience: Patience) -> Step<i64> {
    let resource = c.guest.resource(c.lane(0))?;
    let holder = holder(&c.guest.library().writers, resource);
    let kind = if holder == Some(c.guest.current_thread()) { c.load_int(&kind_field(c, c.lane(0)), 32)? } else { 0 };
    if holder.is_none() || kind == RECURSIVE {
        take(c, resource, patience);
        Ok(0)
    } else if kind == CHECKS_ERRORS && patience != Patience::None {
        Ok(DEADLOCK)
    } else {
        patience.compete(c, Wait { resource, purpose: "a mutex", holder, deadline: None }, errno::BUSY)
    }
}

/// The mutex is the argument at `index`.
pub(super) fn unlock(c: &mut Call, index: usize) -> Step<i64> {
    let (mutex, thread) = (c.guest.resource(c.lane(index))?, c.guest.current_thread());
    if !let_go(&mut c.guest.library().writers, mutex, thread) {
        let is_checked = matches!(c.load_int(&kind_field(c, c.lane(index)), 32)?, RECURSIVE | CHECKS_ERRORS);
        return c
            .require(is_checked, index, "is a mutex that this thread does not hold")
            .map(|()| errno::NOT_PERMITTED);
    }
    c.guest.release(mutex);
    c.guest.operate(mutex, Operation::Unlock);
    Ok(0)
}

fn lock_to_read(c: &mut Call, patience: Patience) -> Step<i64> {
    let (resource, thread) = (c.guest.resource(c.lane(0))?, c.guest.current_thread());
    if let holder @ Some(_) = holder(&c.guest.library().writers, resource) {
        return patience.compete(c, Wait { resource, purpose: "a lock", holder, deadline: None }, errno::BUSY);
    }
    c.guest.library().readers.entry(resource).or_default().push(thread);
    c.guest.operate(resource, Operation::TryLock);
    c.guest.acquire(resource);
    Ok(0)
}

fn lock_to_write(c: &mut Call, patience: Patience) -> Step<i64> {
    let (resource, library) = (c.guest.resource(c.lane(0))?, c.guest.library());
    if let holder @ Some(_) = holder(&library.writers, resource).or(holder(&library.readers, resource)) {
        return patience.compete(c, Wait { resource, purpose: "a lock", holder, deadline: None }, errno::BUSY);
    }
    take(c, resource, patience);
    c.guest.acquire(of_readers(resource));
    Ok(0)
}

fn unlock_either(c: &mut Call) -> Step {
    let (lock, thread) = (c.guest.resource(c.lane(0))?, c.guest.current_thread());
    let has_written = let_go(&mut c.guest.library().writers, lock, thread);
    let has_held = has_written || let_go(&mut c.guest.library().readers, lock, thread);
    c.require(has_held, 0, "is a lock that this thread does not hold")?;
    c.guest.release(if has_written { lock } else { of_readers(lock) });
    c.guest.operate(lock, Operation::Unlock);
    Ok(())
}

/// Whether the caller is to do the initialization, and then holds the guard as a lock.
fn begin_once(c: &mut Call) -> Step<bool> {
    let (resource, thread) = (c.guest.resource(c.lane(0))?, c.guest.current_thread());
    if let holder @ Some(_) = holder(&c.guest.library().writers, resource) {
        c.require(holder != Some(thread), 0, "guards a static whose initializer needs the static itself")?;
        Patience::Endless.compete(
            c,
            Wait { resource, purpose: "the guard of an initialization", holder, deadline: None },
            0,
        )?;
    }
    take(c, resource, Patience::Endless);
    let is_first = c.guest.read(c.lane(0), 1)? == [0];
    if !is_first {
        let_go(&mut c.guest.library().writers, resource, thread);
        c.guest.operate(resource, Operation::Unlock);
    }
    Ok(is_first)
}
