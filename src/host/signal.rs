//! Signals. Only the program itself sends any, and `signal.ll` calls their handlers.

use std::collections::BTreeMap;

use super::call::{Call, at};
use super::errno::{self, report};
use super::function::{Function, function};
use super::messages;
use super::system::PROCESS_ID;
use crate::lower::{LaneKind, LaneType};
use crate::memory::Lane;
use crate::stop::{Step, Stop};

const ABORT: u64 = 6;
const KILL: u64 = 9;
const STOP: u64 = 19;
const UNBLOCKABLE: u64 = bit(KILL) | bit(STOP);
/// The two that glibc keeps for its threads.
const RESERVED: u64 = bit(32) | bit(33);
/// What happens to the others by default is the end of the process.
const IGNORED_BY_DEFAULT: u64 = bit(17) | bit(18) | bit(23) | bit(28);
const SUSPENDING: u64 = bit(STOP) | bit(20) | bit(21) | bit(22);

/// The handlers that are no functions.
const DEFAULT: u64 = 0;
const IGNORE: u64 = 1;

const TAKES_INFORMATION: u64 = 4;
const RESTARTS: u64 = 0x1000_0000;
const DOES_NOT_BLOCK: u64 = 0x4000_0000;
const RUNS_ONCE: u64 = 0x8000_0000;
/// Those from here on are queued, and the others wait once however often they are sent.
const FIRST_REAL_TIME: u64 = 32;
/// Of a `sigset_t`, whose first word holds all the signals, and of a `siginfo_t`.
const SET_SIZE: u64 = 128;
const INFORMATION_SIZE: u64 = 128;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "w signal|bsd_signal(iw)", |c| set_handler(c, RESTARTS)),
    function!(Program, "w __sysv_signal|sysv_signal(iw)", |c| set_handler(c, RUNS_ONCE | DOES_NOT_BLOCK)),
    function!(Program, "i sigaction(ipp)", set_action),
    function!(Program, "i sigemptyset(p)", |c| store_set(c, c.lane(0), 0)),
    function!(Program, "i sigfillset(p)", |c| store_set(c, c.lane(0), !RESERVED)),
    function!(Program, "i sigaddset(pi)", |c| change_set(c, |set, bit| set | bit)),
    function!(Program, "i sigdelset(pi)", |c| change_set(c, |set, bit| set & !bit)),
    function!(Program, "i sigismember(pi)", |c| {
        let (set, signal) = (load_set(c, c.lane(0))?, c.unsigned(1)?);
        report(c, if (1..=64).contains(&signal) { Ok((set & bit(signal) != 0).into()) } else { Err(errno::INVALID) })
    }),
    function!(Program, "i sigpending(p)", |c| {
        let pending = c.state().signals.pending.iter().fold(0, |set, (_, signal)| set | bit(*signal));
        store_set(c, c.lane(0), pending)
    }),
    function!(Program, "p strsignal(i)", |c| c
        .signed(0)
        .and_then(|own| c.own_string(messages::signal(own).as_bytes()))),
    function!(Program, "i __mayhap_block_signals(ipp)", block),
    function!(Program, "i __mayhap_raise(i)", |c| send(c, 0, Addressee::Thread)),
    function!(Program, "i __mayhap_kill(ii)", |c| match c.signed(0)? {
        0 | PROCESS_ID => send(c, 1, Addressee::Process),
        _ => report(c, Err(errno::NO_SUCH_PROCESS)),
    }),
    function!(Program, "v __mayhap_raise_abort()", |c| {
        let signals = &mut c.state().signals;
        signals.blocked &= !bit(ABORT);
        signals.add(Addressee::Thread, ABORT);
        Ok(())
    }),
    function!(Program, "u __mayhap_enter_handler(ppp)", enter_handler),
    function!(Program, "v __mayhap_leave_signal_handler(p)", |c| {
        load_set(c, c.lane(0)).map(|blocked| c.state().signals.blocked = blocked)
    }),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signals {
    actions: BTreeMap<u64, Action>,
    pub blocked: u64,
    pending: Vec<(Addressee, u64)>,
}

/// Each has its `si_code`. A thread's own signals are delivered first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Addressee {
    Thread = -6,
    Process = 0,
}

#[derive(Clone, Debug, PartialEq)]
struct Action {
    handler: Lane,
    blocks: u64,
    flags: u64,
}

impl Signals {
    pub fn handlers(&self) -> impl Iterator<Item = &Lane> {
        self.actions.values().map(|action| &action.handler)
    }

    fn add(&mut self, addressee: Addressee, signal: u64) {
        if signal >= FIRST_REAL_TIME || !self.pending.contains(&(addressee, signal)) {
            self.pending.push((addressee, signal));
        }
    }

    fn take_next(&mut self) -> Option<(Addressee, u64)> {
        let unblocked = self.pending.iter().enumerate().filter(|(_, (_, signal))| self.blocked & bit(*signal) == 0);
        let (index, _) = unblocked.min_by_key(|(_, own)| **own)?;
        Some(self.pending.remove(index))
    }
}

const fn bit(signal: u64) -> u64 {
    1 << (signal - 1)
}

fn is_usable(signal: u64) -> bool {
    (1..=64).contains(&signal) && bit(signal) & RESERVED == 0
}

fn load_set(c: &mut Call, set: &Lane) -> Step<u64> {
    Ok(c.load_int(set, 64)? as u64)
}

fn store_set(c: &mut Call, set: &Lane, signals: u64) -> Step {
    c.store_int(set, 64, signals)
}

fn change_set(c: &mut Call, change: fn(u64, u64) -> u64) -> Step<i64> {
    let signal = c.unsigned(1)?;
    if !is_usable(signal) {
        return report(c, Err(errno::INVALID));
    }
    load_set(c, c.lane(0)).and_then(|set| store_set(c, c.lane(0), change(set, bit(signal)))).map(|()| 0)
}

fn action(c: &mut Call, signal: u64) -> Action {
    let handler = c.null();
    c.state().signals.actions.get(&signal).cloned().unwrap_or(Action { handler, blocks: 0, flags: 0 })
}

/// Gives the old action, unless the signal in the first argument cannot have the new one.
fn exchange(c: &mut Call, new: Option<Action>) -> Step<Option<Action>> {
    let signal = c.unsigned(0)?;
    if !is_usable(signal) || new.is_some() && bit(signal) & UNBLOCKABLE != 0 {
        return errno::set(c, errno::INVALID).map(|()| None);
    }
    let (old, signals) = (action(c, signal), &mut c.state().signals);
    if let Some(new) = new {
        if new.handler.bits.as_u64() == Some(IGNORE) {
            signals.pending.retain(|(_, own)| *own != signal);
        }
        signals.actions.insert(signal, new);
    }
    Ok(Some(old))
}

fn set_handler(c: &mut Call, flags: u64) -> Step<Lane> {
    c.guest.defined(c.lane(1))?;
    let blocks = c.unsigned(0).map(|signal| if is_usable(signal) && flags == RESTARTS { bit(signal) } else { 0 })?;
    let Some(old) = exchange(c, Some(Action { handler: c.lane(1).clone(), blocks, flags }))? else {
        return Ok(Lane::constant(c.pointer_width(), u64::MAX));
    };
    if c.result.lanes[0].kind != LaneKind::Int {
        return Ok(old.handler);
    }
    c.guest.address(&old.handler).map(|address| Lane::constant(c.pointer_width(), address))
}

/// A handler that was given as an integer is stored as one, so that loading it finds its function.
fn store_handler(c: &mut Call, target: &Lane, handler: &Lane) -> Step {
    let ty = if handler.provenance.is_none() { LaneType::int } else { LaneType::pointer };
    c.guest.store(target, ty(c.pointer_width()), handler)
}

/// A `struct sigaction` has a handler, a set and flags.
fn set_action(c: &mut Call) -> Step<i64> {
    let mut new = None;
    if let Some(given) = c.non_null(1)? {
        let (handler, set) = (c.load_pointer(given, 0)?, c.field(given, 1));
        c.guest.defined(&handler)?;
        let flags = u64::from(c.load_int(&at(&set, SET_SIZE), 32)? as u32);
        new = Some(Action { handler, blocks: load_set(c, &set)? & !UNBLOCKABLE, flags });
    }
    let Some(old) = exchange(c, new)? else { return Ok(-1) };
    if let Some(target) = c.non_null(2)? {
        let set = c.field(target, 1);
        store_handler(c, target, &old.handler)?;
        c.zero(&set, SET_SIZE).and_then(|()| store_set(c, &set, old.blocks))?;
        c.store_int(&at(&set, SET_SIZE), 32, old.flags)?;
    }
    Ok(0)
}

/// As `sigprocmask`.
fn block(c: &mut Call) -> Step<i64> {
    let old = c.state().signals.blocked;
    if let Some(set) = c.non_null(1)? {
        let new = match (c.unsigned(0)?, load_set(c, set)?) {
            (0, set) => old | set,
            (1, set) => old & !set,
            (2, set) => set,
            _ => return report(c, Err(errno::INVALID)),
        };
        c.state().signals.blocked = new & !(UNBLOCKABLE | RESERVED);
    }
    c.non_null(2)?.map_or(Ok(()), |target| store_set(c, target, old)).map(|()| 0)
}

fn send(c: &mut Call, index: usize, addressee: Addressee) -> Step<i64> {
    match c.unsigned(index)? {
        0 => {}
        signal if is_usable(signal) => c.state().signals.add(addressee, signal),
        _ => return report(c, Err(errno::INVALID)),
    }
    Ok(0)
}

/// Stores the next handler, its `siginfo_t` and the set to block after it. Gives how many arguments it takes,
/// or zero if no signal waits.
fn enter_handler(c: &mut Call) -> Step<i64> {
    loop {
        let blocked = c.state().signals.blocked;
        let Some((addressee, signal)) = c.state().signals.take_next() else { return Ok(0) };
        let Action { handler, blocks, flags } = action(c, signal);
        match handler.bits.as_u64() {
            Some(IGNORE) => continue,
            Some(DEFAULT) if bit(signal) & IGNORED_BY_DEFAULT != 0 => continue,
            Some(DEFAULT) if bit(signal) & SUSPENDING != 0 => return Err(Stop::unsupported("suspending the process")),
            Some(DEFAULT) if signal == ABORT => return Err(Stop::Trap),
            // It is the status that a shell reports.
            Some(DEFAULT) => return Err(Stop::Exit(128 + signal as i32)),
            _ => {}
        }
        let signals = &mut c.state().signals;
        signals.blocked |= blocks | if flags & DOES_NOT_BLOCK == 0 { bit(signal) } else { 0 };
        if flags & RUNS_ONCE != 0 {
            signals.actions.remove(&signal);
        }
        store_handler(c, c.lane(0), &handler)?;
        c.zero(c.lane(1), INFORMATION_SIZE)?;
        c.store_int(c.lane(1), c.int_width(), signal)?;
        c.store_int(&at(c.lane(1), 8), 32, addressee as i64 as u64)?;
        c.store_int(&at(c.lane(1), if c.pointer_width() == 64 { 16 } else { 12 }), 32, PROCESS_ID as u64)?;
        store_set(c, c.lane(2), blocked)?;
        return Ok(if flags & TAKES_INFORMATION == 0 { 1 } else { 3 });
    }
}
