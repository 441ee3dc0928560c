use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::budget::Budget;
use crate::domain::VariableKind::{Fixed, Loose};
use crate::domain::{BitVec, FloatFormat, FloatOp, Rounding, VariableKind};

/// Builds a claim, one variable at a time.
#[derive(Default)]
struct Builder {
    claim: Claim,
    count: u32,
}

impl Builder {
    fn variable(&mut self, kind: VariableKind, width: u32, list: fn(&mut Claim) -> &mut Vec<Variable>) -> Term {
        self.count += 1;
        let variable = Variable { kind, id: self.count, width };
        list(&mut self.claim).push(variable);
        Term::variable(variable)
    }

    fn before_fixed(&mut self, width: u32) -> Term {
        self.variable(Fixed, width, |claim| &mut claim.before_fixed)
    }

    fn before_loose(&mut self, width: u32) -> Term {
        self.variable(Loose, width, |claim| &mut claim.before_loose)
    }

    fn after_loose(&mut self, width: u32) -> Term {
        self.variable(Loose, width, |claim| &mut claim.after_loose)
    }

    fn after_fixed(&mut self, width: u32) -> Term {
        self.count += 1;
        Term::variable(Variable { kind: Fixed, id: self.count, width })
    }

    fn decide(&mut self, allowed: Term) -> Decision {
        self.claim.allowed = allowed;
        decide(&self.claim, &mut Solver::default(), 1, Budget::default())
    }
}

fn holds(build: impl FnOnce(&mut Builder) -> Term) -> bool {
    let mut builder = Builder::default();
    let allowed = build(&mut builder);
    match builder.decide(allowed) {
        Decision::Holds => true,
        Decision::Fails(_) => false,
        Decision::Unknown => panic!("undecided: {:?}", builder.claim.allowed),
    }
}

/// One use of a 64-bit argument that may be undef.
fn argument(number: u64, loose: Term) -> Term {
    Term::input(2 * number, 1, &[]).select(&loose, &Term::input(2 * number + 1, 64, &[]))
}

#[test]
fn two_uses_of_undef_allow_one_but_not_the_reverse() {
    assert!(holds(|b| {
        let sum = argument(0, b.before_loose(64)).add(&argument(0, b.before_loose(64)));
        sum.equals(&argument(0, b.after_loose(64)).mul(&sum.like(2)))
    }));
    assert!(!holds(|b| {
        let sum = argument(0, b.after_loose(64)).add(&argument(0, b.after_loose(64)));
        sum.equals(&argument(0, b.before_loose(64)).mul(&sum.like(2)))
    }));
}

#[test]
fn arguments_are_paired_whatever_their_order() {
    assert!(holds(|b| {
        let [x, y, z] = [0, 1, 2].map(|number| argument(number, b.before_loose(64)));
        let [z2, x2, y2] = [2, 0, 1].map(|number| argument(number, b.after_loose(64)));
        x.mul(&y).udiv(&z).equals(&y2.mul(&x2).udiv(&z2))
    }));
}

#[test]
fn a_frozen_value_allows_another_and_not_undef() {
    assert!(holds(|b| b.before_fixed(64).add(&Term::input(0, 64, &[])).equals(&b.after_fixed(64).not())));
    assert!(holds(|b| b.before_loose(64).equals(&b.after_fixed(64))));
    let mut builder = Builder::default();
    let (frozen, undef) = (builder.before_fixed(64), builder.after_loose(64));
    let Decision::Fails(models) = builder.decide(frozen.equals(&undef)) else { panic!("undef refines a frozen value") };
    assert!(models.iter().any(|model| model.evaluate(&undef) != models[0].evaluate(&undef)));
}

#[test]
fn an_odd_multiple_of_undef_is_anything() {
    let times =
        |factor| move |b: &mut Builder| b.before_loose(64).mul(&Term::constant(64, factor)).equals(&b.after_loose(64));
    assert!(holds(times(6364136223846793005)));
    assert!(!holds(times(6364136223846793006)));
}

#[test]
fn many_lanes_are_matched_one_by_one() {
    assert!(holds(|b| {
        let lanes: Vec<_> = (0..32).map(|_| b.before_loose(32)).collect();
        let matched =
            |(lane, number): (&Term, u64)| lane.xor(&Term::input(number, 32, &[])).equals(&b.after_loose(32).neg());
        let all = lanes.iter().rev().zip(1..).map(matched).fold(Term::truth(true), |all, lane| all.and(&lane));
        Term::input(0, 1, &[]).or(&all)
    }));
}

#[test]
fn nan_choices_follow_the_other_side() {
    let sum = |operands: [&Term; 2], choice: Term, sign: u32| {
        let payload = choice.extract(1 - sign, 1).select(&operands[0].trunc(22), &Term::zero(22));
        let nan = choice.extract(sign, 1).concat(&Term::ones(9)).concat(&payload);
        Term::float_op(FloatOp::Add, FloatFormat::Float, Rounding::default(), &operands)
            .replace_nan(FloatFormat::Float, &nan)
    };
    let (x, y) = (Term::input(0, 32, &[]), Term::input(1, 32, &[]));
    assert!(holds(|b| sum([&x, &y], b.before_fixed(2), 0).equals(&sum([&x, &y], b.after_fixed(2), 1))));
    assert!(!holds(|b| sum([&x, &y], b.before_fixed(2), 0).equals(&sum([&y, &x], b.after_fixed(2), 1))));
}

#[test]
fn a_branch_on_undef_excuses_another() {
    let differs = |first: Term, second: Term| {
        let bound = Term::input(9, 64, &[]);
        argument(0, first).ult(&bound).differs(&argument(0, second).ult(&bound))
    };
    assert!(holds(
        |b| differs(b.after_fixed(64), b.after_fixed(64)).implies(&differs(b.before_fixed(64), b.before_fixed(64)))
    ));
}

#[test]
fn axioms_rule_inputs_out() {
    let mut builder = Builder::default();
    let input = Term::input(0, 32, &[]);
    let allowed = builder.before_loose(32).or(&input.like(1)).equals(&input);
    assert!(matches!(builder.decide(allowed.clone()), Decision::Fails(_)));
    builder.claim.axioms.push(input.trunc(1));
    assert!(matches!(builder.decide(allowed), Decision::Holds));
}

fn random_term(leaves: &[Term], depth: u32, random: &mut impl Rng) -> Term {
    if depth == 0 || random.random_ratio(1, 5) {
        let leaf = leaves.choose(random).unwrap();
        return if random.random_ratio(1, 6) { leaf.like(random.random()) } else { leaf.clone() };
    }
    let [a, b] = [(); 2].map(|()| random_term(leaves, depth - 1, random));
    let operations = [Term::add, Term::sub, Term::mul, Term::and, Term::or, Term::xor, Term::udiv, Term::lshr];
    operations.choose(random).map_or(a.clone(), |operation| operation(&a, &b))
}

/// Every way to give the variables values on top of `model`.
fn extensions(model: &Model, variables: &[Variable]) -> Vec<Model> {
    variables.iter().fold(vec![model.clone()], |models, &variable| {
        let values = || (0..1 << variable.width).map(|value| BitVec::constant(variable.width, value));
        let extend = |(model, value): (&Model, BitVec)| {
            let mut model = model.clone();
            model.variables.insert(variable, value);
            model
        };
        models.iter().flat_map(|model| values().map(move |value| (model, value))).map(extend).collect()
    })
}

#[test]
fn decisions_agree_with_brute_force() {
    let mut counts = [0; 2];
    for seed in 0..600 {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let (mut builder, width) = (Builder::default(), random.random_range(1..=2));
        let outer = [builder.after_fixed(width), builder.after_fixed(width)];
        let after = [outer[0].clone(), outer[1].clone(), builder.after_loose(width)];
        let before =
            [outer[0].clone(), builder.before_fixed(width), builder.before_loose(width), builder.before_loose(width)];
        let mut agree = || random_term(&before, 2, random).equals(&random_term(&after, 2, random));
        let allowed = [agree(), agree().and(&agree()), agree().or(&agree().and(&agree()))][seed as usize % 3].clone();
        let premise = random_term(&outer, 1, random).is_zero().not();
        builder.claim.premises.push(premise.clone());
        let decision = builder.decide(allowed.clone());

        let Claim { before_fixed, after_loose, before_loose, .. } = &builder.claim;
        let allows = |model: &Model| extensions(model, before_loose).iter().any(|all| all.evaluate(&allowed).is_true());
        let is_matched = |model: &Model| {
            extensions(model, before_fixed).iter().any(|chosen| extensions(chosen, after_loose).iter().all(allows))
        };
        let points = extensions(&Model::default(), &variables(&outer));
        let expected = points.iter().filter(|point| point.evaluate(&premise).is_true()).all(is_matched);
        counts[usize::from(expected)] += 1;
        match decision {
            Decision::Holds => assert!(expected, "seed {seed}: a false proof"),
            Decision::Unknown => panic!("seed {seed}: undecided"),
            Decision::Fails(models) => {
                assert!(models.iter().all(|model| model.evaluate(&premise).is_true()), "seed {seed}");
                assert!(models.iter().all(|model| model.evaluate_all(&outer) == models[0].evaluate_all(&outer)));
                let choices: Vec<_> = models.iter().map(|model| extensions(model, before_fixed)).collect();
                let fits_all = |choice: usize| choices.iter().all(|sample| allows(&sample[choice]));
                assert!(!(0..choices[0].len()).any(fits_all), "seed {seed}: the models show no failure");
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
}
