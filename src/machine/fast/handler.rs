//! The shape of a handler, and how one text becomes many specialized ones.

use super::cursor::{Cursor, Position};
use crate::machine::Machine;

/// Executes one instruction and goes on to the next. It gives the place where that ended.
///
/// It has C's convention, which machine code can keep too.
pub type Handler = for<'a> extern "C-unwind" fn(&mut Machine<'a>, Cursor<'a, '_>) -> Position<'a>;

/// Executes one instruction, or declines it and gives false.
pub type Body = for<'a> extern "C-unwind" fn(&mut Machine<'a>, Cursor<'a, '_>) -> bool;

impl<'a, const MOVED: usize> Cursor<'a, '_, MOVED> {
    /// An optimized build makes this a jump. Any other would make it a call, so it goes by way of the loop.
    #[inline(always)]
    pub fn run(self, machine: &mut Machine<'a>) -> Position<'a> {
        if cfg!(tail_calls) {
            return self.dispatch(machine);
        }
        machine.fast.goes_on = true;
        self.pause()
    }

    /// Takes one of the instruction's two ways.
    #[inline(always)]
    pub fn take(self, machine: &mut Machine<'a>, way: usize) -> Position<'a> {
        machine.fast.pay(self.costs[way]);
        self.target(way).begin(machine)
    }
}

impl<'a> Cursor<'a, '_> {
    /// Starts on a run that has just been paid for, if the fuel was enough.
    #[inline(always)]
    pub fn begin(self, machine: &mut Machine<'a>) -> Position<'a> {
        if machine.fast.fuel < 0 { decline(machine, self) } else { self.run(machine) }
    }
}

/// Leaves the instruction to the general path.
#[inline(always)]
pub extern "C-unwind" fn decline<'a>(_: &mut Machine<'a>, at: Cursor<'a, '_>) -> Position<'a> {
    rarely();
    at.position()
}

#[cold]
#[inline(always)]
pub fn rarely() {}

#[inline(always)]
pub fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// A handler that tries `body`, and calls `otherwise` if that gives nothing.
macro_rules! quick {
    (|$machine:ident, $at:ident| $body:expr) => {
        quick!(|$machine, $at| $body, else $crate::machine::fast::handler::decline)
    };
    (|$machine:ident, $at:ident| $body:expr, else $otherwise:path) => {{
        extern "C-unwind" fn quick<'a>($machine: &mut Machine<'a>, $at: Cursor<'a, '_>) -> Position<'a> {
            if $body.is_some() {
                return $at.next().run($machine);
            }
            $crate::machine::fast::handler::rarely();
            $otherwise($machine, $at)
        }
        quick as Handler
    }};
}

/// A quick handler for a `body` that gives its result, and two that also execute the branch that follows.
macro_rules! condition {
    (|$machine:ident, $at:ident| $body:expr, else $otherwise:path) => {{
        extern "C-unwind" fn branching<'a, const MOVES: bool>($machine: &mut Machine<'a>, $at: Cursor<'a, '_>) -> Position<'a> {
            if let Some(result) = $body {
                return $crate::machine::fast::control::branch_on($machine, $at.next(), result, MOVES);
            }
            $crate::machine::fast::handler::rarely();
            $otherwise($machine, $at)
        }
        (quick!(|$machine, $at| $body, else $otherwise), [branching::<false> as Handler, branching::<true>])
    }};
}

/// Defines a handler whose body has a stack frame of its own, so that going on stays a jump. That is `NAME::body`.
macro_rules! thorough {
    ($(#[$doc:meta])* $visibility:vis fn $name:ident($machine:ident, $at:ident) $body:block) => {
        $(#[$doc])*
        #[inline(never)]
        $visibility extern "C-unwind" fn $name<'a>(machine: &mut Machine<'a>, at: Cursor<'a, '_>) -> Position<'a> {
            if $name::body(machine, at) { at.next().run(machine) } else { at.position() }
        }

        $visibility mod $name {
            use super::*;

            #[inline(always)]
            fn attempt<'a>($machine: &mut Machine<'a>, $at: Cursor<'a, '_>) -> Option<()> $body

            #[inline(never)]
            pub extern "C-unwind" fn body<'a>(machine: &mut Machine<'a>, at: Cursor<'a, '_>) -> bool {
                attempt(machine, at).is_some()
            }
        }
    };
}

/// A copy of the handler for each combination of cases, with each name a constant. It gives the one
/// that matches the values, if any does.
macro_rules! specialize {
    (=> $handler:expr) => { Some($handler) };
    ($name:ident: $ty:ty = $value:expr, in [$($case:expr),+]; $($rest:tt)+) => {
        specialize!(@cases $name: $ty = $value, [$($case),+] { $($rest)+ })
    };
    (@cases $name:ident: $ty:ty = $value:expr, [$($case:expr),+] $rest:tt) => {
        match $value {
            $(value if value == $case => {
                const $name: $ty = $case;
                specialize! $rest
            })+
            _ => None,
        }
    };
}
