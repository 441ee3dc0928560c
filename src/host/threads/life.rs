//! Starting, ending and joining threads, and their own data.

use super::{DEADLOCK, Operation, Resource, ThreadId, Wait};
use crate::host::call::{Call, at};
use crate::host::errno;
use crate::host::function::{Function, function};
use crate::host::system::PROCESS_ID;
use crate::memory::Lane;
use crate::rules::Ub;
use crate::stop::{Step, Stop};

/// Where a `pthread_attr_t` says whether the thread starts detached.
const DETACH_STATE: u64 = 8;
/// libstdc++ counts references without atomics for as long as this is set.
const SINGLE_THREADED: &str = "__libc_single_threaded";
const STACK_SIZE: u64 = 8 << 20;
/// How often the value of one key may be destroyed and set again.
const DESTRUCTOR_ROUNDS: usize = 4;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "v __mayhap_spawn(ppppp)", spawn),
    function!(Program, "p __mayhap_thread_routine()", |c| Ok(own(c)?.routine.clone())),
    function!(Program, "p __mayhap_thread_argument()", |c| Ok(own(c)?.argument.clone())),
    function!(Program, "b __mayhap_next_destructor(p)", next_destructor),
    function!(Program, "v __mayhap_finish_thread(p)", finish),
    function!(Program, "i pthread_join|__mayhap_join_thread(wp)", join),
    function!(Program, "i pthread_detach|__mayhap_detach(w)", |c| {
        joinable(c)?.1.is_detached = true;
        Ok(())
    }),
    function!(Program, "i gettid(); w pthread_self|thrd_current()", |c| Ok(number(c.guest.current_thread()))),
    function!(Program, "i pthread_equal|thrd_equal(ww)", |c| Ok(c.unsigned(0)? == c.unsigned(1)?)),
    function!(Program, "i sched_yield|pthread_yield(); v thrd_yield()", |c| {
        c.guest.make_way();
        Ok(())
    }),
    // Rust and its crates ask whether glibc has these, and do without.
    function!(Program, "p dlsym(pp)", |c| match &c.string(1)?[..] {
        b"__pthread_get_minstack" | b"getrandom" => Ok(c.null()),
        _ => Err(Stop::unsupported("`dlsym`")),
    }),
    function!(Program, "i pthread_attr_init(p)", |c| c.zero(c.lane(0), DETACH_STATE + 4)),
    function!(Program, "i pthread_attr_setdetachstate(pi)", |c| {
        c.unsigned(1).and_then(|state| c.store_int(&at(c.lane(0), DETACH_STATE), 32, state))
    }),
    function!(Program, "i pthread_attr_getstacksize(pp)", |c| c.store_size(c.lane(1), 0, STACK_SIZE)),
    function!(
        Program,
        "i pthread_attr_destroy(p); i pthread_attr_setstacksize|pthread_attr_setguardsize(pz);
         i pthread_setname_np(wp)",
        |_| Ok(())
    ),
    function!(Program, "i pthread_key_create|__mayhap_key_create(pp)", |c| {
        let (destructor, keys) = (c.lane(1).clone(), &mut c.guest.library().keys);
        keys.push(Some(destructor));
        let key = keys.len() as u64;
        c.store_int(c.lane(0), 32, key)
    }),
    function!(Program, "i pthread_key_delete(u); v tss_delete(u)", |c| {
        key(c).map(|key| c.guest.library().keys[key] = None)
    }),
    function!(Program, "p pthread_getspecific|tss_get(u)", |c| {
        key(c).map(|key| c.guest.library().own.specific.get(&key).cloned())
    }),
    function!(Program, "i pthread_setspecific|tss_set(up)", |c| {
        let (key, value) = (key(c)?, c.non_null(1)?);
        let specific = &mut c.guest.library().own.specific;
        match value {
            Some(value) => specific.insert(key, value.clone()),
            None => specific.remove(&key),
        };
        Ok(())
    }),
    function!(Program, "i __cxa_thread_atexit|__cxa_thread_atexit_impl(ppp)", |c| {
        let destructor = (c.lane(0).clone(), c.lane(1).clone());
        c.guest.library().own.destructors.push(destructor);
        Ok(())
    }),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Started {
    routine: Lane,
    argument: Lane,
    /// Once it has ended.
    result: Option<Lane>,
    is_detached: bool,
}

impl Started {
    pub fn pointers(&self) -> impl Iterator<Item = &Lane> {
        [&self.routine, &self.argument].into_iter().chain(&self.result)
    }
}

/// What the program knows a thread by.
pub fn number(thread: ThreadId) -> u64 {
    PROCESS_ID as u64 + thread as u64
}

fn own<'c>(c: &'c mut Call) -> Step<&'c mut Started> {
    let thread = c.guest.current_thread();
    c.guest.library().threads.get_mut(&thread).ok_or(Ub::LibraryMisuse.into())
}

/// It takes the arguments of `pthread_create`, and the function that the thread starts in.
fn spawn(c: &mut Call) -> Step {
    let entry = c.guest.symbol_at(c.lane(4)).ok_or(Ub::NotAFunction)?;
    let is_detached = c.non_null(1)?.map_or(Ok(0), |attributes| c.load_int(&at(attributes, DETACH_STATE), 32))? != 0;
    let (routine, argument, null) = (c.lane(2).clone(), c.lane(3).clone(), c.null());
    if c.guest.program().named(SINGLE_THREADED).is_some() {
        let flag = c.global(SINGLE_THREADED)?;
        c.guest.write_own(&flag, &[0])?;
    }
    let thread = c.guest.spawn(entry)?;
    let threads = &mut c.guest.library().threads;
    if thread == 1 {
        threads.insert(0, Started { routine: null.clone(), argument: null, result: None, is_detached: false });
    }
    threads.insert(thread, Started { routine, argument, result: None, is_detached });
    c.store_size(c.lane(0), 0, number(thread))
}

/// Stores a destructor of the thread's own data and its argument, if there is one left.
fn next_destructor(c: &mut Call) -> Step<bool> {
    let library = c.guest.library();
    let (own, keys) = (&mut library.own, &library.keys);
    let destructor_of = |key: &usize| keys[*key].clone().filter(|destructor| destructor.bits.as_u64() != Some(0));
    let next = own.destructors.pop().or_else(|| {
        let (key, destructor) = own.specific.keys().find_map(|key| Some((*key, destructor_of(key)?)))?;
        own.destroyed += 1;
        Some((destructor, own.specific.remove(&key)?)).filter(|_| own.destroyed <= DESTRUCTOR_ROUNDS * keys.len())
    });
    let Some((destructor, argument)) = next else { return Ok(false) };
    c.store_pointer(c.lane(0), 0, &destructor)?;
    c.store_pointer(c.lane(0), 1, &argument).map(|()| true)
}

fn finish(c: &mut Call) -> Step {
    let (thread, result) = (c.guest.current_thread(), c.lane(0).clone());
    if let Some(started) = c.guest.library().threads.get_mut(&thread) {
        started.result = Some(result);
    }
    c.guest.release(Resource::Thread(thread));
    c.guest.operate(Resource::Thread(thread), Operation::Unlock);
    c.guest.finish_thread()
}

/// The thread that the first argument names.
fn joinable<'c>(c: &'c mut Call) -> Step<(ThreadId, &'c mut Started)> {
    let thread = c.unsigned(0)?.wrapping_sub(number(0)) as ThreadId;
    let is_joinable = c.guest.library().threads.get(&thread).is_some_and(|started| !started.is_detached);
    c.require(is_joinable, 0, "is no thread, or one that has been joined or detached")?;
    Ok((thread, c.guest.library().threads.get_mut(&thread).ok_or(Ub::LibraryMisuse)?))
}

fn join(c: &mut Call) -> Step<i64> {
    if c.unsigned(0)? == number(c.guest.current_thread()) {
        return Ok(DEADLOCK);
    }
    let (thread, started) = joinable(c)?;
    let resource = Resource::Thread(thread);
    let Some(result) = started.result.clone() else {
        let wait = Wait { resource, purpose: "the end of thread", holder: Some(thread), deadline: None };
        return c.guest.wait(wait).map(|()| errno::INVALID);
    };
    c.guest.library().threads.remove(&thread);
    c.guest.operate(resource, Operation::Resume);
    c.guest.acquire(resource);
    c.guest.forget(resource);
    c.non_null(1)?.map_or(Ok(()), |target| c.store_pointer(target, 0, &result)).map(|()| 0)
}

/// Keys count from 1, since some runtimes take 0 for none.
fn key(c: &mut Call) -> Step<usize> {
    let key = (c.unsigned(0)? as usize).wrapping_sub(1);
    let is_valid = c.guest.library().keys.get(key).is_some_and(Option::is_some);
    c.require(is_valid, 0, "is no key, or one that has been deleted").map(|()| key)
}
