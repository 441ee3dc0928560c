//! Functions of integers: `abs`, `ffs` and the network byte order.

use super::call::Call;
use super::table::{Function, function};
use crate::domain::{Bits, Term};
use crate::memory::Lane;
use crate::rules::Ub;
use crate::stop::Step;

pub static FUNCTIONS: &[Function] = &[
    function!(Symbolic, "i abs(i); l labs|imaxabs(l); q llabs(q)", |c| {
        unary(c, |x| x.sign_bit().select(&x.neg(), x)).map(|result| {
            let overflows = result.bits.sign_bit();
            result.poison_if(&overflows)
        })
    }),
    function!(Symbolic, "i ffs(i); i ffsl(l); i ffsll(q)", |c| {
        unary(c, |x| x.is_zero().select(x, &x.trailing_zeros().add(&x.like(1))))
    }),
    function!(Symbolic, "i fls(i); i flsl(l); i flsll(q)", |c| {
        unary(c, |x| x.like(x.width().into()).sub(&x.leading_zeros()))
    }),
    function!(Symbolic, "u htonl|ntohl(u); s htons|ntohs(s)", |c| {
        let big_endian = c.guest.program().big_endian();
        unary(c, |x| if big_endian { x.clone() } else { swap_bytes(x) })
    }),
];

/// The argument must be well defined, but may be symbolic.
fn unary(c: &mut Call, operation: impl FnOnce(&Term) -> Term) -> Step<Lane> {
    let argument = c.lane(0);
    c.guest.ub_if(&argument.poison, Ub::LibraryMisuse)?;
    if argument.has_loose() {
        c.guest.number(argument)?;
    }
    Ok(Lane::defined(operation(&argument.bits).resize(c.result_width(), false)))
}

fn swap_bytes(value: &Term) -> Term {
    (8..value.width()).step_by(8).fold(value.trunc(8), |high, low| high.concat(&value.extract(low, 8)))
}
