//! The table as a whole: its page in the manual, and calls of every shape to every entry.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::site::Item;
use super::table::TABLE;
use super::*;
use crate::domain::{BitVec, Word};
use crate::ir::{Constant, Integer, LocalId, Metadata, Operand, Type, Value};
use crate::rules::testing::{Concrete, Scripted};
use crate::rules::{Semantics, Ub};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/support.md");
const MARKER: &str =
    "<!-- Generated from src/rules/intrinsic/table.rs. To rewrite it: BLESS=1 cargo test --lib support_page -->";

fn listing() -> String {
    let (mut executed, mut unsupported) = (BTreeMap::new(), BTreeMap::new());
    for (name, entry) in TABLE.iter() {
        let (section, row) = match entry {
            Entry::Plain(_) => (&mut executed, "Arithmetic"),
            Entry::Constrained(_) => (&mut executed, "Constrained floating point"),
            Entry::Target(_) if name.starts_with("x86") => (&mut executed, "x86, with all names that go on from these"),
            Entry::Target(_) => (&mut executed, "NEON, on integers"),
            Entry::Effect(_) => (&mut executed, "Memory, control and hints"),
            Entry::Unsupported(reason) => (&mut unsupported, *reason),
            _ if name.contains("vp.") => (&mut executed, "Vector predication"),
            Entry::Vector(vector::VectorOperation::Either) => (&mut executed, "Memory, control and hints"),
            _ => (&mut executed, "Vectors and matrices"),
        };
        section.entry(row).or_insert_with(Vec::new).push(format!("`{name}`"));
    }
    let mut text = String::new();
    for (title, column, rows) in [("Executed", "Kind", executed), ("Unsupported", "Reason", unsupported)] {
        let count: usize = rows.values().map(Vec::len).sum();
        write!(text, "\n\n## {title} intrinsics ({count})\n\n| {column} | Names after `llvm.` |\n|---|---|").unwrap();
        rows.iter().for_each(|(row, names)| write!(text, "\n| {row} | {} |", names.join(", ")).unwrap());
    }
    text + "\n"
}

#[test]
fn support_page_lists_the_table() {
    let page = std::fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let expected = format!("{}{MARKER}{}", page.split_once(MARKER).unwrap().0, listing());
    if std::env::var_os("BLESS").is_some() {
        return std::fs::write(PAGE, expected).unwrap();
    }
    pretty_assertions::assert_eq!(page, expected, "run with BLESS=1 to rewrite docs/support.md");
}

#[test]
fn the_longest_name_wins() {
    assert_eq!(table::find("llvm.smul.fix.sat.v4i32"), TABLE.get("smul.fix.sat").copied());
    assert_ne!(table::find("llvm.smul.fix.sat.v4i32"), table::find("llvm.smul.fix.v4i32"));
    assert!(matches!(table::find("llvm.vp.load.ff.v4i8.p0"), Some(Entry::Effect(Effect::FirstFaultingLoad))));
    assert_eq!([table::find("llvm.sinister"), table::find("sin"), table::find("llvm.")], [None; 3]);
}

#[test]
fn the_c_library_can_make_scalar_functions() {
    let call = |name, arguments: &[Word]| {
        let pure = Pure::scalar(name, FloatFormat::Double, 32, &Environment::default()).unwrap();
        let arguments: Vec<_> = arguments.iter().map(|&bits| vec![Scalar::defined(bits)]).collect();
        f64::from_bits(pure.apply(&mut Scripted::new(Semantics::default()), &arguments).unwrap()[0].bits.value())
    };
    let double = |value: f64| Word::new(64, value.to_bits());
    assert_eq!(call("trunc", &[double(-2.5)]), -2.0);
    assert_eq!(call("frem", &[double(7.0), double(4.0)]), 3.0);
    assert_eq!(call("hypot", &[double(3.0), double(4.0)]), 5.0);
    assert_eq!(call("ldexp", &[double(3.0), Word::new(32, 2)]), 12.0);
    assert!(Pure::scalar("strlen", FloatFormat::Double, 32, &Environment::default()).is_none());
}

/// A call that is near to the signatures of intrinsics, and seldom quite one of them.
fn random_call(random: &mut Random, module: &mut Module) -> (Vec<Argument>, TypeId) {
    use FloatFormat::*;
    let floats = [Half, BFloat, Float, Double, X86Fp80, Fp128, PpcFp128].map(Type::Float);
    let elements = [floats.as_slice(), &[1, 2, 8, 16, 32, 64, 128].map(Type::Int), &[Type::Pointer(0)]].concat();
    let [main, other] = [(); 2].map(|()| module.types.intern(elements.choose(random).unwrap().clone()));
    let (length, scalable) = (*[0, 0, 1, 2, 4].choose(random).unwrap(), random.random_bool(0.1));
    let mut lanes = |element, length| match length {
        0 => element,
        _ => module.types.intern(Type::Vector { element, length, scalable }),
    };
    let (vector, mask) = (lanes(main, length), lanes(TypeId::I1, length));
    let types = [vector, vector, vector, vector, main, lanes(other, length), lanes(main, length * 2), mask];
    let local = |ty| Operand { ty, value: Value::Local(LocalId(0)) };
    let text =
        |text: &str| Operand::constant(TypeId::METADATA, Constant::Metadata(Arc::new(Metadata::String(text.into()))));
    let mut operands: Vec<_> = (0..random.random_range(0..4)).map(|_| local(*types.choose(random).unwrap())).collect();
    for _ in 0..*[0, 0, 0, 0, 1, 1, 2, 3].choose(random).unwrap() {
        let number = *[-3, 0, 1, 1, 2, 2, 4, 200, i32::MAX.into()].choose(random).unwrap();
        operands.push(Operand::constant(TypeId::I32, Constant::Int(Integer::from_i64(32, number))));
    }
    operands.extend(
        ["ugt", "round.upward", "round.dynamic"]
            .choose(random)
            .filter(|_| random.random_bool(0.15))
            .map(|word| text(word)),
    );
    match random.random_range(0..12) {
        0..3 => operands.extend([mask, TypeId::I32].map(local)),
        3..5 => operands.push(text("fpexcept.strict")),
        5 => operands.extend([mask, TypeId::I32, TypeId::I32].map(local)),
        6 => operands.extend([local(mask), local(*types.choose(random).unwrap())]),
        7 => operands = [mask, vector, vector, TypeId::I32].map(local).into(),
        _ => {}
    }
    let mut result = *types.choose(random).unwrap();
    if random.random_bool(0.15) {
        let fields = [result, *types.choose(random).unwrap()].into();
        result = module.types.intern(Type::Struct { name: None, fields, packed: false });
    }
    (operands.into_iter().map(|operand| Argument { operand, attributes: Default::default() }).collect(), result)
}

/// The width of each lane of the result, and its value unless it is poison.
fn run<B: Concrete>(pure: &Pure, arguments: &[Item], seed: u64) -> Result<Vec<(u32, Option<num_bigint::BigUint>)>, Ub> {
    let mut random = Random::seed_from_u64(seed);
    let mut lane = |item: &Item| {
        let bits = *[0, 1, 2, u128::MAX, random.random(), random.random()].choose(&mut random).unwrap();
        Scalar::defined(B::constant(item.element.width(), bits)).poison_if(&B::truth(random.random_bool(0.05)))
    };
    let arguments: Vec<_> = arguments.iter().map(|item| (0..item.lanes).map(|_| lane(item)).collect()).collect();
    let lanes = pure.apply(&mut Scripted::new(Semantics::default()), &arguments)?;
    Ok(lanes.iter().map(|lane| (lane.bits.width(), (!lane.poison.holds()).then(|| lane.bits.to_number()))).collect())
}

#[test]
fn any_call_is_refused_or_gives_its_result_type_in_both_domains() {
    let (mut random, mut module) = (Random::seed_from_u64(1), Module::default());
    let environment = Environment { vscale: 2, ..Environment::default() };
    let names: Vec<_> = TABLE.keys().map(|name| format!("llvm.{name}")).collect();
    let mut accepted = BTreeSet::new();
    for seed in 0..8000 {
        let (arguments, result) = random_call(&mut random, &mut module);
        let call =
            Call { arguments: &arguments, result, flags: Flags::from_bits_truncate(random.random()) & Flags::FAST };
        let site = Site::new(&module.types, &call, environment).unwrap();
        let expected: Vec<_> = site.results.iter().flat_map(|field| vec![field.element; field.lanes]).collect();
        for name in &names {
            match resolve(&module, name, &call, &environment) {
                Resolution::Pure(pure) => {
                    let lanes = run::<BitVec>(&pure, &site.arguments, seed);
                    if let Ok(lanes) = &lanes {
                        let widths = expected.iter().map(|element| element.width());
                        assert!(lanes.iter().map(|lane| lane.0).eq(widths), "{name} at {site:?}");
                    }
                    if pure.fits_word() {
                        assert_eq!(run::<Word>(&pure, &site.arguments, seed), lanes, "{name} at {site:?}");
                    }
                }
                Resolution::Rearrange(sources) => {
                    assert_eq!(sources.len(), expected.len(), "{name} at {site:?}");
                    for (argument, lane) in sources.into_iter().flatten() {
                        let source = site.arguments[argument];
                        assert!(lane < source.lanes && source.element == expected[0], "{name} at {site:?}");
                    }
                }
                Resolution::Effect(_) | Resolution::Unsupported(_) => continue,
            }
            accepted.insert(name);
        }
    }
    assert!(accepted.len() > 250, "only {} intrinsics were reached", accepted.len());
}
