use std::collections::BTreeSet;

use super::recipe::{Recipe, assignments, fixed, loose, model, random};
use crate::domain::{BitVec, Bits, Term, VariableKind, collapse, variables};

fn collapsed(term: &Term) -> Term {
    let mut id = 100;
    let mut fresh = |width| {
        id += 1;
        loose(id, width)
    };
    collapse(term, &mut fresh).unwrap_or_else(|| term.clone())
}

/// Each value of the fixed variable with each value that the term then has.
fn values(term: &Term, other: &Term) -> BTreeSet<(BitVec, BitVec)> {
    let own = variables(std::slice::from_ref(term)).into_iter().filter(|variable| variable.kind == VariableKind::Loose);
    let leaves: Vec<_> = [other.clone()].into_iter().chain(own.map(Term::variable)).collect();
    assignments(&leaves).map(|point| (point[0].clone(), model(&leaves, &point).evaluate(term))).collect()
}

#[test]
fn collapsing_keeps_the_set_of_values() {
    for seed in 0..1500 {
        let width = seed as u32 % 3 + 1;
        let leaves = [loose(0, width), loose(1, width), fixed(2, width.min(2))];
        let terms = Recipe::integers(&mut random(seed), &leaves, 10).run(&leaves);
        for term in terms.iter().filter(|term| term.depth() > 1) {
            let expected = values(term, &leaves[2]);
            assert_eq!(values(&collapsed(term), &leaves[2]), expected, "{term:?}");
            if let Some((bits, mask)) = term.undef_mask() {
                assert!(expected.iter().all(|(_, value)| value.and(&mask.not()) == bits), "{term:?}");
                assert_eq!(expected.len(), 1 << (leaves[2].width() as u64 + mask.count_ones().low_u64()), "{term:?}");
            }
        }
    }
}

#[test]
fn common_shapes_stay_closed() {
    let (undef, other, x) = (loose(0, 32), loose(1, 32), fixed(2, 32));
    let k = |value| x.like(value);
    let shapes = [
        (undef.add(&x), 0, 0xffff_ffff),
        (undef.mul(&k(7)), 0, 0xffff_ffff),
        (undef.add(&undef), 0, 0xffff_fffe),
        (undef.equals(&x), 0, 1),
        (undef.and(&k(0x5555)).or(&k(3)).xor(&other.shl(&k(24))).lshr(&k(1)), 1, 0x7f80_2aaa),
        (undef.trunc(8).concat(&undef.extract(8, 8)).zext(32), 0, 0xffff),
    ];
    for (term, bits, mask) in shapes {
        let expected = Some((BitVec::constant(term.width(), bits), BitVec::constant(term.width(), mask)));
        assert_eq!(term.undef_mask(), expected);
        assert_eq!(collapsed(&term).undef_mask(), expected);
    }
    assert!(collapsed(&undef.add(&x)).as_variable().is_some());
    assert_eq!(undef.mul(&undef).undef_mask(), None);
    let small = loose(3, 3);
    assert!(collapsed(&small.mul(&small).extract(1, 1)).is_false());
}
