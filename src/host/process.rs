//! How a program starts and ends, and `setjmp`.

use super::call::{Call, HEAP_ALIGN, at, require};
use super::function::{Function, function};
use super::guest::{Flow, Stream};
use crate::ir::GlobalId;
use crate::memory::{Lane, ObjectKind};
use crate::rules::Ub;
use crate::stop::{Step, Stop};

/// Follows the mark in a `jmp_buf`, to tell one that `setjmp` filled.
const JUMP_SEAL: i64 = 0x6a6d_7062;

pub static FUNCTIONS: &[Function] = &[
    // `exit` is embedded IR. Its handlers can read all memory, so in a comparison it is unknown code.
    function!(Anywhere, "v _exit|_Exit|quick_exit|__mayhap_halt(i)", |c| Err::<(), _>(Stop::Exit(c.signed(0)? as i32))),
    function!(Anywhere, "v abort|__mayhap_abort|__stack_chk_fail|__chk_fail()", |_| Err::<(), _>(Stop::Trap)),
    function!(Program, "v __assert_fail(ppip)", |c| assertion_failed(c, [0, 1, 2, 3])),
    function!(Program, "v _ZSt21__glibcxx_assert_failPKciS0_S0_(pipp)", |c| { assertion_failed(c, [3, 0, 1, 2]) }),
    function!(Program, "i atexit(p); i __cxa_atexit(ppp)", |c| {
        let handler = (c.lane(0).clone(), c.arguments.get(1).cloned());
        c.state().exit_handlers.push(handler);
        Ok(())
    }),
    function!(Program, "i __cxa_thread_atexit|__cxa_thread_atexit_impl(ppp)", |c| {
        let handler = (c.lane(0).clone(), Some(c.lane(1).clone()));
        c.state().thread_exit_handlers.push(handler);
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
        c.store_int(&at(c.lane(0), 8), 32, JUMP_SEAL as u64)
    }),
    function!(Program, "v longjmp|_longjmp|siglongjmp|__longjmp_chk(pi)", longjmp),
];

/// With the index of each argument.
fn assertion_failed(c: &mut Call, [condition, file, line, function]: [usize; 4]) -> Step {
    let (file, line, function) = (c.string(file)?, format!(":{}: ", c.unsigned(line)?), c.string(function)?);
    let message = [&file, line.as_bytes(), &function, b": Assertion `", &c.string(condition)?, b"' failed.\n"].concat();
    c.guest.output(Stream::Stderr, &message)?;
    Err(Stop::Trap)
}

/// Stores the newest handler and its argument, and says how many pointers that made.
fn next_exit_handler(c: &mut Call) -> Step<i64> {
    let state = c.state();
    let Some((handler, argument)) = state.thread_exit_handlers.pop().or_else(|| state.exit_handlers.pop()) else {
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
    let program = c.guest.program();
    require(program.modules.get(module).is_some_and(|module| global.index() < module.globals.len()))?;
    c.guest.symbol_address(program.symbol_of(module, global))
}

fn longjmp(c: &mut Call) -> Step<Flow> {
    c.guest.require_dereferenceable(c.lane(0), 12)?;
    match c.load_int(&at(c.lane(0), 8), 32) {
        Ok(JUMP_SEAL) => {}
        Ok(_) | Err(Stop::Ub(_)) => return Err(Ub::InvalidLongJump.into()),
        Err(other) => return Err(other),
    }
    let (mark, value) = (c.load_int(c.lane(0), 64)? as u64, c.unsigned(1)?);
    Ok(Flow::Jump { mark, value: Lane::constant(c.int_width(), value.max(1)) })
}
