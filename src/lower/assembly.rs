//! The inline assembly whose meaning is known: barriers, values that only pass through, `cpuid` and a plain jump.

use rustc_hash::FxHashMap;

use super::constant::Constants;
use super::{Assembly, AssemblyValue, Callee, Register86};
use crate::ir::{self, InlineAsm, Instruction};
use crate::rules::intrinsic::Effect;
use crate::syntax::name_bytes;

/// The first words of the instructions that only order, or delay, what one thread does.
const BARRIERS: [&str; 13] =
    ["nop", "pause", "rep", "lfence", "mfence", "sfence", "dmb", "dsb", "isb", "yield", "fence", "sync", "lwsync"];

/// Where assembly keeps a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Named(Register86),
    /// Whatever the compiler picks for the constraint with this number.
    Operand(usize),
}

struct Constraint<'a> {
    text: &'a str,
    place: Place,
    /// Every input has one, and so has an output to memory.
    argument: Option<usize>,
}

impl Constraint<'_> {
    fn is_output(&self) -> bool {
        self.text.starts_with('=')
    }
}

/// The intrinsics that stand for one such instruction.
pub fn barrier_intrinsic(name: &str) -> Option<Callee> {
    let effect = match name {
        "llvm.x86.sse2.mfence" => Effect::Fence,
        "llvm.x86.sse2.lfence" | "llvm.x86.sse.sfence" | "llvm.x86.avx.vzeroupper" => Effect::SideEffect,
        _ => return None,
    };
    Some(Callee::Assembly(Box::new(Assembly { effects: vec![effect], ..Assembly::default() })))
}

impl Constants<'_> {
    /// To an optimizer, all but a trap or an exit is opaque, so where functions are compared it is unknown code.
    pub fn assembly(&self, assembly: &InlineAsm, instruction: &Instruction, call: &ir::Call) -> Callee {
        let only_stops = |known: &Assembly| {
            let stops = |effect: &Effect| matches!(effect, Effect::Trap | Effect::Exit);
            instruction.result.is_none() && !known.effects.is_empty() && known.effects.iter().all(stops)
        };
        let known = interpret(assembly).filter(|known| self.fits(known, instruction, call));
        match known.filter(|known| !self.program.target.watches_types || only_stops(known)) {
            Some(known) => Callee::Assembly(Box::new(known)),
            None => Callee::UnknownAssembly(format!("asm \"{}\", \"{}\"", assembly.text, assembly.constraints).into()),
        }
    }

    /// Whether each value that passes through has the same type at both ends, and each other one is an integer.
    fn fits(&self, known: &Assembly, instruction: &Instruction, call: &ir::Call) -> bool {
        let types = &self.module.types;
        let argument = |index: usize| call.arguments.get(index).map(|argument| argument.operand.ty);
        let is_number = |index| argument(index).is_some_and(|ty| types.int_width(ty).is_some());
        let result =
            |index| if known.outputs.len() == 1 { Some(instruction.ty) } else { types.member(instruction.ty, index) };
        let outputs_fit = (0..).zip(&known.outputs).all(|(index, value)| match *value {
            AssemblyValue::Argument(source) => result(index).is_some() && argument(source) == result(index),
            AssemblyValue::Processor { leaf, .. } => {
                is_number(leaf) && result(index).is_some_and(|ty| types.int_width(ty).is_some())
            }
        });
        let stores_fit = known.stores.iter().all(|&(pointer, value)| {
            argument(value).is_some() && argument(pointer).is_some_and(|ty| types.address_space(ty).is_some())
        });
        let is_whole = types.member(instruction.ty, known.outputs.len() as u64).is_none() || known.outputs.len() == 1;
        outputs_fit && stores_fit && is_whole && known.outputs.is_empty() == instruction.result.is_none()
    }
}

fn register(name: &str) -> Option<Register86> {
    let name = name.trim_start_matches('%');
    match name.strip_prefix(['e', 'r']).unwrap_or(name) {
        "ax" => Some(Register86::A),
        "bx" => Some(Register86::B),
        "cx" => Some(Register86::C),
        "dx" => Some(Register86::D),
        _ => None,
    }
}

/// LangRef, "Inline Asm Constraint String". The clobbers are left out.
fn constraints(list: &str) -> Vec<Constraint<'_>> {
    let (mut all, mut arguments) = (Vec::<Constraint>::new(), 0..);
    for text in list.split(',').filter(|text| !text.is_empty() && !text.starts_with('~')) {
        let code = text.trim_start_matches(['=', '&', '*', '%']);
        let tied = code.split('|').next().and_then(|first| all.get(first.parse::<usize>().ok()?));
        let named = code.strip_prefix('{').and_then(|code| register(code.strip_suffix('}')?));
        let place = tied.map(|output| output.place).or(named.map(Place::Named)).unwrap_or(Place::Operand(all.len()));
        let has_argument = !text.starts_with(['=', '!']) || text.contains('*');
        all.push(Constraint { text, place, argument: if has_argument { arguments.next() } else { None } });
    }
    all
}

/// The number of the constraint in `$1` or `${1:q}`.
fn operand_number(operand: &str) -> Option<usize> {
    operand.strip_prefix('$')?.trim_matches(['{', '}']).split(':').next()?.parse().ok()
}

/// LangRef, "Inline Assembler Expressions": of `$(a$|b$)`, each dialect takes its own part.
fn in_dialect(text: &str, dialect: usize) -> String {
    let choose = |part: &str| match part.split_once("$)") {
        Some((variants, rest)) => [variants.split("$|").nth(dialect).unwrap_or_default(), rest].concat(),
        None => part.into(),
    };
    text.split("$(").map(choose).collect()
}

/// The words of each statement.
fn statements(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let is_comment = |line: &str| {
        line.starts_with(['#', '@'])
            || line.starts_with("//")
            || line.starts_with("/*") && line.find("*/") == Some(line.len() - 2)
    };
    let statements = text.lines().map(str::trim).filter(move |line| !is_comment(line)).flat_map(|line| line.split(';'));
    statements.map(|own| own.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect())
}

/// Follows what each place holds from the inputs to the outputs. Nothing, if any of that is not known.
fn interpret(assembly: &InlineAsm) -> Option<Assembly> {
    let is_intel = assembly.keywords.iter().any(|keyword| &**keyword == "inteldialect");
    let text = in_dialect(&String::from_utf8_lossy(&name_bytes(assembly.text.as_bytes())), is_intel.into());
    // The prefix belongs to the next instruction.
    let text = text.replace("lock;", "lock ");
    let constraints = constraints(&assembly.constraints);
    let inputs = constraints.iter().filter(|own| !own.is_output() && !own.text.contains('*'));
    let mut held: FxHashMap<Place, Option<AssemblyValue>> =
        inputs.map(|input| (input.place, input.argument.map(AssemblyValue::Argument))).collect();
    let place = |operand: &str| match operand_number(operand) {
        Some(number) => constraints.get(number).filter(|own| !own.text.contains(['*', 'm'])).map(|own| own.place),
        None => register(operand).map(Place::Named),
    };
    // Only there are moves known to be of whole values: they keep `rbx` out of its way.
    let asks_processor = text.contains("cpuid");
    let mut known = Assembly::default();
    for words in statements(&text) {
        match words[..] {
            [] => {}
            ["trap"] => known.effects.push(Effect::Trap),
            ["exit"] => known.effects.push(Effect::Exit),
            ["rep", other, ..] if other != "nop" => return None,
            ["mfence" | "sync" | "fence"] | ["dmb" | "dsb", "ish" | "sy"] | ["fence", "rw", "rw"] => {
                known.effects.push(Effect::Fence);
            }
            ["lock", "addl" | "addq" | "orl" | "orq", "$$0", top] if top.ends_with("sp)") => {
                known.effects.push(Effect::Fence);
            }
            [first, ..] if BARRIERS.contains(&first) => known.effects.push(Effect::SideEffect),
            ["jmp" | "b", label] => {
                let mut labels = (0..constraints.len()).filter(|&number| constraints[number].text.starts_with('!'));
                known.label = 1 + labels.position(|number| Some(number) == operand_number(label))?;
                break;
            }
            ["cpuid"] => {
                let AssemblyValue::Argument(leaf) = (*held.get(&Place::Named(Register86::A))?)? else { return None };
                for register in [Register86::A, Register86::B, Register86::C, Register86::D] {
                    held.insert(Place::Named(register), Some(AssemblyValue::Processor { leaf, register }));
                }
            }
            [mnemonic, first, second] if asks_processor => {
                let (source, target) =
                    if is_intel { (place(second)?, place(first)?) } else { (place(first)?, place(second)?) };
                let replaced = held.insert(target, held.get(&source).copied().flatten()).flatten();
                match mnemonic.trim_end_matches(['l', 'q']) {
                    "mov" => {}
                    "xchg" => _ = held.insert(source, replaced),
                    _ => return None,
                }
            }
            _ => return None,
        }
    }
    for output in constraints.iter().filter(|own| own.is_output()) {
        match (output.argument, held.get(&output.place).copied().flatten()) {
            (None, value) => known.outputs.push(value?),
            (Some(pointer), Some(AssemblyValue::Argument(value))) => known.stores.push((pointer, value)),
            (Some(_), Some(AssemblyValue::Processor { .. })) => return None,
            // The memory stays as it is.
            (Some(_), None) => {}
        }
    }
    Some(known)
}
