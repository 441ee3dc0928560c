//! Machine code for the functions that a plain run spends its time in, on x86-64.
//!
//! It stands to the handlers as they stand to the general path: it does the commonest case of an instruction, or else
//! jumps to the instruction's handler before any effect that could not be had twice. Arithmetic is made of what its
//! rule does on a [`formula::Formula`]. A piece of this code is itself a handler, so control passes freely both ways.
//! Every result is written to its slot, as the search for leaks and the watch for repeats read dead ones too.
//!
//! Its safety rests on these invariants:
//!
//! 1. It keeps a handler's convention. The machine stays in `rdi` and the frame in `rdx`, only registers that a callee
//!    may overwrite are written, and the stack is left as it was. It ends by jumping to the handler of an instruction
//!    of the innermost frame, or by returning such an instruction. It has no unwind tables, so a panic in the body of a
//!    handler that it calls ends the process.
//! 2. It touches only the slots that the instruction's handler would. It makes a frame only where the thread's `Room`
//!    has one, with the callee's slots.
//! 3. It tests each index against the length of its table. The exceptions are those that `Contents` allows: `data` is
//!    as long as `plain`, and where a stamp is `MIXED` each byte has one. And a frame with a part of the `ScopeLog` has
//!    room there for all the members of its function's scopes, and an entry for each that is marked as having one.
//!    An object's access log, if it has one, is among the machine's.
//! 4. It neither moves nor frees a table, and takes no address from before a handler or a body ran as still good. The
//!    exception is that of an object, across the body of a load, a store or a visit of scopes.

#![allow(clippy::useless_conversion, reason = "`dynasm` converts each register that it is given")]

/// Assembly, in the syntax of `dynasm`.
macro_rules! emit {
    ($compiler:ident; $($code:tt)*) => {{
        #[allow(unused_imports)]
        use dynasmrt::{DynasmApi as _, DynasmLabelApi as _};
        dynasmrt::dynasm!($compiler.assembler; .arch x64; $($code)*);
    }};
}

mod arithmetic;
mod calls;
mod compiler;
mod contents;
mod control;
mod facts;
mod formula;
mod layout;
mod logs;
mod memory;
mod objects;
mod parts;
mod scopes;
mod values;

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use dynasmrt::ExecutableBuffer;
use dynasmrt::mmap::MutableBuffer;

use self::compiler::{Callees, Compiler};
use super::cursor::Threaded;
use super::types::Agreements;
use crate::lower::Scopes;
use crate::rules::Semantics;

/// A function is compiled once it has been seen to take this many steps for each of its instructions.
const STEPS_PER_INSTRUCTION: u64 = 128;
/// What mapping the code costs, in instructions.
const OVERHEAD: u64 = 64;
/// Larger code could have jumps that are too far, or frames whose slots are.
const MAX_INSTRUCTIONS: usize = 1 << 18;

/// It has to last as long as the threaded code that it is given.
#[derive(Default)]
pub struct Native {
    steps: AtomicU64,
    /// With nothing in it if the system runs no generated code. The handlers then go on as they were.
    code: OnceLock<Option<ExecutableBuffer>>,
}

impl Native {
    /// Counts the steps that the function has taken, and gives whether they call for compiling it.
    pub fn is_due(&self, threaded: &Threaded, steps: u64) -> bool {
        let due = (threaded.len() as u64 + OVERHEAD) * STEPS_PER_INSTRUCTION;
        self.code.get().is_none() && self.steps.fetch_add(steps, Relaxed).saturating_add(steps) >= due
    }

    /// # Safety
    /// `scopes` are those of the function. None of this, `agreements` and the callees is dropped while `threaded` can still be run.
    pub unsafe fn compile<'r>(
        &self,
        threaded: &'r Threaded,
        scopes: &'r Scopes,
        semantics: &'r Semantics,
        agreements: &'r Agreements,
        callees: Callees<'r>,
    ) {
        self.code.get_or_init(|| {
            if threaded.len() > MAX_INSTRUCTIONS || threaded.at(0).extent.index() > MAX_INSTRUCTIONS {
                return None;
            }
            let (bytes, entries) = Compiler::compile(threaded, scopes, semantics, agreements, callees);
            let mut buffer = MutableBuffer::new(bytes.len()).ok()?;
            buffer.set_len(bytes.len());
            buffer.copy_from_slice(&bytes);
            let buffer = buffer.make_exec().ok()?;

            for (index, start) in entries {
                // SAFETY: it is a handler by the invariants above, and lasts as the caller has promised.
                unsafe { threaded.at(index).redirect(buffer.ptr(start)) };
            }
            Some(buffer)
        });
    }
}
