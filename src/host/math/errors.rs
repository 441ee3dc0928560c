//! The errors that a function of `math.h` reports, as its arguments and its result show them.

use crate::domain::{Bits, FloatFormat, Term};
use crate::host::known::may_underflow;
use crate::ir::FloatClasses as Classes;
use crate::rules::float::is_class;

/// The condition of each. At most one holds.
pub struct MathErrors {
    pub domain: Term,
    /// A pole too.
    pub overflow: Term,
    /// To zero, or for `nextafter` to a subnormal number too.
    pub underflow: Term,
}

impl MathErrors {
    /// `floats` are the arguments that have the format.
    pub fn of(name: &str, format: FloatFormat, floats: &[&Term], result: &Term) -> Self {
        let is = |bits: &Term, classes| is_class(format, bits, classes);
        let none = Self { domain: Term::truth(false), overflow: Term::truth(false), underflow: Term::truth(false) };
        match *floats {
            [x] if name.starts_with("ilogb") => {
                return Self { domain: is(x, Classes::NAN | Classes::INF | Classes::ZERO), ..none };
            }
            [x] if name.starts_with("sincos") => return Self { domain: is(x, Classes::INF), ..none },
            [x, goal] if name.starts_with("nextafter") => {
                let moves = x.float_equals(format, goal).or(&is(x, Classes::ZERO)).not();
                let reaches = |classes| moves.and(&is(result, classes));
                return Self {
                    overflow: reaches(Classes::INF),
                    underflow: reaches(Classes::ZERO | Classes::SUB),
                    ..none
                };
            }
            _ => {}
        }
        let gives = |class, excuses| {
            let unless = |holds: Term, float: &&Term| {
                if holds.is_false() { holds } else { holds.and(&is(float, excuses).not()) }
            };
            floats.iter().fold(is(result, class), unless)
        };
        let vanishes = gives(Classes::ZERO, Classes::NAN | Classes::INF | Classes::ZERO);
        Self {
            domain: gives(Classes::NAN, Classes::NAN),
            overflow: gives(Classes::INF, Classes::NAN | Classes::INF),
            underflow: vanishes.and(&Term::truth(!vanishes.is_false() && may_underflow(name))),
        }
    }
}
