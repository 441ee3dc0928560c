//! The library that programs call, checked like any instruction.
//!
//! Most of it is host functions, one file to an area. What calls back into the program, or is data,
//! is embedded IR. A program reaches no real file, socket, process or clock through it.

mod allocation;
mod calendar;
mod call;
mod complex;
mod ctype;
mod cxx;
mod environment;
mod errno;
mod files;
mod function;
mod guest;
mod integer;
mod known;
mod locale;
mod mapping;
mod math;
mod memory;
mod messages;
mod number;
mod options;
mod posix;
mod prelude;
mod process;
mod random;
mod setup;
mod signal;
mod state;
mod stdio;
mod string;
mod system;
mod table;
mod target;
mod threads;
mod time;
mod walk;
mod wide;

pub use call::{HEAP_ALIGN, MALLOC};
pub use cxx::compiled::Part;
pub use cxx::exception::select_handler;
pub use cxx::microsoft::{THROW as MICROSOFT_THROW, catch_in_funclet};
pub use errno::VARIABLE as ERRNO_VARIABLE;
pub use files::folder::OutputFolder;
pub use function::{Function, Reach};
pub use guest::{Clause, Flow, Guest, Stream};
pub use known::{
    calls_back_under_nofree, certain_accesses, is_allocator_name, is_annotated, is_library, is_library_name,
    may_fail_silently, may_overflow_silently, may_report_math_error,
};
pub use math::MathErrors;
pub use prelude::{FILE_NAME, is_embedded, lacking_parts, link, start};
pub use setup::Setup;
pub use state::{Misuse, State};
pub use table::{find, prototype};
pub use threads::{Operation, Resource, ThreadId, ThreadLibrary, ThreadState, Threading, Wait, starts_thread};
