//! A host function, with the prototypes that a call must have to reach it.
//!
//! A prototype reads `RESULT NAME|ALIAS(PARAMETERS)`, with a letter for each type:
//!
//! | Letter | Type | Letter | Type |
//! |---|---|---|---|
//! | `v` | `void` | `p` | a pointer |
//! | `b`, `c`, `s` | `bool`, `char`, `short` | `w` | a pointer or an integer as wide |
//! | `i`, `l`, `q` | `int`, `long`, `long long` | `f`, `d`, `e` | `float`, `double`, `long double` |
//! | `z` | `size_t` | `F` | each of those three, as `NAMEf`, `NAME` and `NAMEl` |
//! | `u` | `uint32_t` | `.` | variable arguments |
//!
//! A result has a letter for each of its scalars. So do parameters that start with `*`, however
//! the target's ABI groups them. Mangled names are written as [`super::cxx::abbreviate`] gives them.

use super::cxx::{hash, string, tree};
use super::guest::{Flow, Guest};
use crate::lower::Shape;
use crate::memory::Lane;
use crate::stop::Step;

/// In which executions a function means what it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Also where a function is compared on generated or symbolic inputs.
    Anywhere,
    /// Only when a whole program runs.
    Program,
}

#[derive(Debug)]
pub struct Function {
    /// Separated by semicolons.
    pub(super) prototypes: &'static str,
    pub run: fn(&mut dyn Guest, arguments: &[Lane], result: &Shape) -> Step<Flow>,
    pub reach: Reach,
}

impl Function {
    /// Whether it is a part of libstdc++'s strings, maps or sets, which touch nothing but their arguments and the heap.
    pub fn serves_a_container(&self) -> bool {
        let areas = [string::FUNCTIONS, string::SEARCHES, tree::FUNCTIONS, hash::FUNCTIONS];
        areas.into_iter().flatten().any(|own| own.prototypes == self.prototypes)
    }
}

/// A [`Function`] whose body takes a [`super::call::Call`].
macro_rules! function {
    ($reach:ident, $prototypes:expr, $body:expr) => {
        $crate::host::function::Function {
            prototypes: $prototypes,
            run: |guest, arguments, result| $crate::host::call::Call { guest, arguments, result }.answer($body),
            reach: $crate::host::function::Reach::$reach,
        }
    };
}
pub(super) use function;
