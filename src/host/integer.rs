//! Functions of integers: `abs`, `div`, `ffs` and the network byte order.

use super::call::Call;
use super::function::{Function, function};
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::memory::Lane;
use crate::stop::Step;

pub static FUNCTIONS: &[Function] = &[
    function!(Anywhere, "i abs(i); l labs|imaxabs(l); q llabs(q)", |c| {
        let overflows = c.lane(0).bits.equals(&Term::signed_min(c.lane(0).width()));
        Ok(unary(c, |x| x.sign_bit().select(&x.neg(), x))?.poison_if(&overflows))
    }),
    function!(Program, "q div(uu)", |c| {
        let [quotient, remainder] = divide(c)?;
        Ok(if c.guest.program().big_endian() { quotient.concat(&remainder) } else { remainder.concat(&quotient) })
    }),
    function!(Program, "qq ldiv|lldiv|imaxdiv(qq)", |c| Ok(divide(c)?.map(Lane::defined))),
    function!(Anywhere, "i ffs(i); i ffsl(l); i ffsll(q)", |c| {
        // The optimizer's form of it uses the argument twice.
        if c.lane(0).has_loose() && c.guest.has_world() {
            c.guest.note(Caveat::LibraryVaries);
        }
        unary(c, |x| x.is_zero().select(x, &x.trailing_zeros().add(&x.like(1))))
    }),
    function!(Anywhere, "i fls(i); i flsl(l); i flsll(q)", |c| {
        unary(c, |x| x.like(x.width().into()).sub(&x.leading_zeros()))
    }),
    function!(Anywhere, "u htonl|ntohl(u); s htons|ntohs(s)", |c| {
        let big_endian = c.guest.program().big_endian();
        unary(c, |x| if big_endian { x.clone() } else { swap_bytes(x) })
    }),
];

fn unary(c: &mut Call, operation: impl FnOnce(&Term) -> Term) -> Step<Lane> {
    let argument = c.lane(0);
    Ok(Lane::defined(operation(&argument.bits).resize(c.result_width(), false)).poison_if(&argument.poison))
}

/// The quotient and the remainder.
fn divide(c: &mut Call) -> Step<[Term; 2]> {
    let (dividend, divisor) = (c.signed(0)?, c.signed(1)?);
    let width = c.lane(0).width();
    c.require(divisor != 0, 1, "is zero")?;
    c.require((divisor, dividend) != (-1, i64::MIN >> (64 - width)), 1, "is -1, and the quotient overflows")?;
    Ok([dividend / divisor, dividend % divisor].map(|part| Term::constant(width, part as u128)))
}

fn swap_bytes(value: &Term) -> Term {
    (8..value.width()).step_by(8).fold(value.trunc(8), |high, low| high.concat(&value.extract(low, 8)))
}
