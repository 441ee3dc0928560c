//! The library that programs call, checked like any instruction.
//!
//! Most of it is host functions, one file to an area. What calls back into the program, or is data,
//! is embedded IR. Nothing here reaches a real file, socket, process or clock.

mod allocation;
mod calendar;
mod call;
mod complex;
mod ctype;
mod cxx;
mod errno;
mod function;
mod guest;
mod integer;
mod known;
mod math;
mod memory;
mod number;
mod posix;
mod prelude;
mod process;
mod stdio;
mod string;
mod table;
mod target;
mod time;
mod walk;

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::OnceLock;

pub use cxx::exception::select_handler;
pub use function::{Function, Reach};
pub use guest::{Clause, Flow, Guest, Stream};
pub use known::{is_annotated, is_library};
pub use prelude::{is_embedded, link, start};
pub use table::find;

use crate::memory::Lane;

/// What the library remembers between calls.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    files: stdio::files::Files,
    exceptions: cxx::exception::Exceptions,
    /// Each with its argument, if it takes one. The last runs first.
    exit_handlers: Vec<(Lane, Option<Lane>)>,
    /// The destructors of thread-local objects, which run before those.
    thread_exit_handlers: Vec<(Lane, Option<Lane>)>,
    /// By name, the strings `NAME=VALUE`.
    environment: BTreeMap<Vec<u8>, Lane>,
    error_messages: BTreeMap<i64, Lane>,
    /// Where `strtok` goes on.
    next_token: Option<Lane>,
    random: Option<time::Random>,
    nanoseconds: u64,
}

impl State {
    /// Every pointer of the program that the library holds.
    pub fn kept_pointers(&self) -> impl Iterator<Item = &Lane> {
        let handlers = self
            .exit_handlers
            .iter()
            .chain(&self.thread_exit_handlers)
            .flat_map(|(handler, argument)| [handler].into_iter().chain(argument));
        let strings = self.environment.values().chain(self.error_messages.values()).chain(&self.next_token);
        handlers.chain(strings).chain(self.exceptions.pointers())
    }
}

/// What a program is started with, the same for all its executions.
#[derive(Debug)]
pub struct Setup {
    arguments: Vec<Vec<u8>>,
    stdin: OnceLock<Vec<u8>>,
}

impl Setup {
    /// `arguments` is all of `argv`, so it starts with the program's name. Where `stdin` is not
    /// given, ours is read to its end when the program first wants some of it.
    pub fn new(arguments: Vec<Vec<u8>>, stdin: Option<Vec<u8>>) -> Self {
        Self { arguments, stdin: stdin.map_or_else(OnceLock::new, OnceLock::from) }
    }

    fn stdin(&self) -> &[u8] {
        self.stdin.get_or_init(|| {
            let mut bytes = Vec::new();
            // An error ends the input, as it would for a native program.
            std::io::stdin().take(stdio::files::MAX_BYTES).read_to_end(&mut bytes).ok();
            bytes
        })
    }
}

impl Default for Setup {
    fn default() -> Self {
        Self::new(vec![b"main".to_vec()], Some(Vec::new()))
    }
}
