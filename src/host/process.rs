//! How a program starts and ends, and `setjmp`.

use super::call::{Call, HEAP_ALIGN, at};
use super::files::transfer;
use super::function::{Function, function};
use super::guest::Flow;
use crate::ir::GlobalId;
use crate::memory::{Lane, ObjectKind};
use crate::rules::Ub;
use crate::stop::{Step, Stop};

/// Follows the mark in a `jmp_buf`, to tell one that `setjmp` filled.
const JUMP_SEAL: i64 = 0x6a6d_7062;
/// After this one come the signals that were blocked.
const SIGNAL_JUMP_SEAL: i64 = 0x7369_6762;

pub static FUNCTIONS: &[Function] = &[
    // `exit` is embedded IR. Its handlers can read all memory, so in a comparison it is unknown code.
    function!(Anywhere, "v _exit|_Exit|__mayhap_halt(i)", |c| Err::<(), _>(Stop::Exit(c.signed(0)? as i32))),
    function!(Anywhere, "v abort|__mayhap_abort|__stack_chk_fail|__chk_fail()", |_| Err::<(), _>(Stop::Trap)),
    function!(Program, "v __assert_fail(ppip)", |c| report_assertion(c, [0, 1, 2, 3]).and(Err::<(), _>(Stop::Trap))),
    function!(Program, "v __mayhap_report_assertion(ppip)", |c| report_assertion(c, [0, 1, 2, 3])),
    function!(Program, "v _ZSt21__glibcxx_assert_failPKciS0_S0_(pipp)", |c| report_assertion(c, [3, 0, 1, 2])
        .and(Err::<(), _>(Stop::Trap))),
    function!(Program, "i atexit(p); i __cxa_atexit(ppp)", |c| {
        let handler = (c.lane(0).clone(), c.arguments.get(1).cloned());
        c.state().exit_handlers.push(handler);
        Ok(())
    }),
    function!(Program, "i at_quick_exit(p)", |c| {
        let handler = (c.lane(0).clone(), None);
        c.state().quick_exit_handlers.push(handler);
        Ok(())
    }),
    function!(Program, "v __mayhap_keep_quick_exit_handlers()", |c| {
        let state = c.state();
        state.exit_handlers = std::mem::take(&mut state.quick_exit_handlers);
        state.threads.own.destructors.clear();
        Ok(())
    }),
    function!(Program, "v __mayhap_at_exit(p)", |c| {
        let destructor = c.lane(0).clone();
        c.state().exit_handlers.push((destructor, None));
        Ok(())
    }),
    function!(Program, "u __mayhap_next_exit_handler(p)", next_exit_handler),
    function!(Program, "u __mayhap_argc()", |c| Ok(c.guest.setup().arguments.len())),
    function!(Program, "p __mayhap_argv()", argv),
    function!(Program, "p __mayhap_global(uu)", global),
    function!(Program, "i setjmp|_setjmp(p); i sigsetjmp|__sigsetjmp(pi)", |c| {
        let mark = c.guest.mark();
        c.store_int(c.lane(0), 64, mark)?;
        if c.optional(1)?.is_none_or(|keeps_signals| keeps_signals == 0) {
            return c.store_int(&at(c.lane(0), 8), 32, JUMP_SEAL as u64);
        }
        let blocked = c.state().signals.blocked;
        c.store_int(&at(c.lane(0), 8), 32, SIGNAL_JUMP_SEAL as u64)?;
        c.store_int(&at(c.lane(0), 16), 64, blocked)
    }),
    function!(Program, "v longjmp|_longjmp|siglongjmp|__longjmp_chk(pi)", longjmp),
];

/// With the index of each argument.
fn report_assertion(c: &mut Call, [condition, file, line, function]: [usize; 4]) -> Step {
    let (file, line, function) = (c.string(file)?, format!(":{}: ", c.unsigned(line)?), c.string(function)?);
    let message = [&file, line.as_bytes(), &function, b": Assertion `", &c.string(condition)?, b"' failed.\n"].concat();
    transfer::write(c, 2, &message).map(drop)
}

/// Stores the newest handler and its argument, and says how many pointers that made.
fn next_exit_handler(c: &mut Call) -> Step<i64> {
    let state = c.state();
    let own = state.threads.own.destructors.pop().map(|(destructor, argument)| (destructor, Some(argument)));
    let Some((handler, argument)) = own.or_else(|| state.exit_handlers.pop()) else {
        return Ok(0);
    };
    c.store_pointer(c.lane(0), 0, &handler)?;
    argument.map_or(Ok(1), |argument| c.store_pointer(c.lane(0), 1, &argument).map(|()| 2))
}

/// A new array of pointers that ends in null.
pub fn string_array(c: &mut Call, strings: &[Lane]) -> Step<Lane> {
    let size = (strings.len() as u64 + 1) * u64::from(c.pointer_width() / 8);
    let array = c.guest.allocate(ObjectKind::Static, size, HEAP_ALIGN, true)?;
    (0..).zip(strings).try_for_each(|(index, string)| c.store_pointer(&array, index, string)).map(|()| array)
}

fn argv(c: &mut Call) -> Step<Lane> {
    let arguments = c.guest.setup().arguments.clone();
    let strings: Step<Vec<_>> = arguments.iter().map(|text| c.new_string(ObjectKind::Static, text)).collect();
    string_array(c, &strings?)
}

/// How the embedded IR reaches what another module keeps private.
fn global(c: &mut Call) -> Step<Lane> {
    let (module, global) = (c.unsigned(0)? as usize, GlobalId(c.unsigned(1)? as u32));
    let exists = c.guest.program().modules.get(module).is_some_and(|module| global.index() < module.globals.len());
    c.require(exists, 1, "is the number of no global")?;
    c.guest.symbol_address(c.guest.program().symbol_of(module, global))
}

fn longjmp(c: &mut Call) -> Step<Flow> {
    c.guest.require_dereferenceable(c.lane(0), 12)?;
    match c.load_int(&at(c.lane(0), 8), 32) {
        Ok(JUMP_SEAL) => {}
        Ok(SIGNAL_JUMP_SEAL) => c.state().signals.blocked = c.load_int(&at(c.lane(0), 16), 64)? as u64,
        Ok(_) | Err(Stop::Ub(_)) => return Err(Ub::InvalidLongJump.into()),
        Err(other) => return Err(other),
    }
    let (mark, value) = (c.load_int(c.lane(0), 64)? as u64, c.unsigned(1)?);
    Ok(Flow::Jump { mark, value: Lane::constant(c.int_width(), value.max(1)) })
}
