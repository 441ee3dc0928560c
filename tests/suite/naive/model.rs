//! The semantics by brute force: a value is the set of numbers that a use of it may see, or poison.

use std::collections::{BTreeMap, BTreeSet};

use super::program::{Block, Instruction, Operand, Operation, Program, Source};

/// Nothing is poison.
type Value = Option<BTreeSet<i32>>;

#[derive(Clone, Copy)]
pub struct Switches {
    poison_is_undef: bool,
    icmp_is_undef: bool,
    per_value: bool,
    fresh_is_poison: bool,
    branch_chooses: bool,
}

impl Switches {
    /// The default, except for a few numbers.
    pub fn numbered(number: u64) -> Self {
        Self {
            poison_is_undef: matches!(number, 1 | 2),
            icmp_is_undef: matches!(number, 2 | 3),
            per_value: number == 4,
            fresh_is_poison: matches!(number, 5 | 6),
            branch_chooses: matches!(number, 6 | 7),
        }
    }

    pub fn options(self) -> String {
        let settings = [
            (self.poison_is_undef, "--set poison=undef "),
            (self.icmp_is_undef, "--set icmp-undef=undef "),
            (self.per_value, "--set undef=per-value "),
            (self.fresh_is_poison, "--set uninitialized=poison "),
            (self.branch_chooses, "--set branch-on-undefined=choice "),
        ];
        settings.into_iter().filter_map(|(is_set, option)| is_set.then_some(option)).collect()
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Outcomes {
    pub all: BTreeSet<String>,
    /// Those that can come from a result that is not well defined.
    pub undef: BTreeSet<String>,
}

pub fn outcomes(Program(body): &Program, switches: Switches) -> Outcomes {
    let (mut model, mut found) = (Model { switches, has_ub: false }, Outcomes::default());
    let width = body.result.width;
    let text = |&number: &i32| match width {
        1 => format!("i1 {}", number == 1),
        _ => format!("i{width} {}", signed(number, width)),
    };
    for (_, result) in model.block(body, State::default()) {
        found.all.extend(result.iter().flatten().map(text));
        found.all.extend(result.is_none().then(|| format!("i{width} poison")));
        found.undef.extend(result.iter().filter(|set| set.len() > 1 && !switches.per_value).flatten().map(text));
    }
    found.all.extend(model.has_ub.then(|| "ub".into()));
    found
}

#[derive(Clone, Default)]
struct State {
    locals: BTreeMap<usize, Value>,
    /// By width and index.
    cells: BTreeMap<(u32, i32), Value>,
}

struct Model {
    switches: Switches,
    has_ub: bool,
}

impl Model {
    fn block(&mut self, block: &Block, state: State) -> Vec<(State, Value)> {
        let mut states = vec![state];
        for instruction in &block.instructions {
            let results: Vec<_> = states.into_iter().flat_map(|state| self.execute(instruction, state)).collect();
            states = Vec::new();
            for (state, result) in results {
                let result = self.weakened(result, instruction.width);
                for value in if self.switches.per_value { each(result) } else { vec![result] } {
                    states.push(state.clone());
                    states.last_mut().unwrap().locals.insert(instruction.local, value);
                }
            }
        }
        states.into_iter().map(|state| (state.clone(), self.read(&state, block.result))).collect()
    }

    fn weakened(&self, value: Value, width: u32) -> Value {
        if self.switches.poison_is_undef { value.or(any(width)) } else { value }
    }

    fn read(&self, state: &State, Operand { width, source }: Operand) -> Value {
        match source {
            Source::Number(number) => Some([number].into()),
            Source::Undef => any(width),
            Source::Poison => self.weakened(None, width),
            Source::Local(local) => state.locals[&local].clone(),
        }
    }

    /// The one number, or else UB.
    fn defined(&mut self, value: Value) -> Option<i32> {
        let number = value.filter(|set| set.len() == 1).and_then(|mut set| set.pop_first());
        self.has_ub |= number.is_none();
        number
    }

    /// An index goes through an instruction of its own.
    fn indices(&mut self, index: Value) -> Vec<i32> {
        let indices = if self.switches.per_value { each(index) } else { vec![index] };
        indices.into_iter().filter_map(|index| self.defined(index)).collect()
    }

    /// Each way that it can go, unless that is UB.
    fn execute(&mut self, instruction: &Instruction, state: State) -> Vec<(State, Value)> {
        let (width, read) = (instruction.width, |operand: &Operand| self.read(&state, *operand));
        let results = match &instruction.operation {
            Operation::Binary(name, a, b) if is_bad_division(name, width, &read(a), &read(b)) => {
                self.has_ub = true;
                Vec::new()
            }
            Operation::Binary(name, a, b) => vec![pairs(read(a), read(b), |a, b| binary(name, width, a, b))],
            Operation::Compare(predicate, a, b) => {
                let result = pairs(read(a), read(b), |x, y| Some(compare(predicate, a.width, x, y).into()));
                let is_undef = self.switches.icmp_is_undef && each(read(a)).len() + each(read(b)).len() > 2;
                vec![if is_undef { result.and(any(1)) } else { result }]
            }
            Operation::Cast(name, a) => {
                let cast = |x| if *name == "sext" { signed(x, a.width) } else { x }.rem_euclid(1 << width);
                vec![read(a).map(|set| set.into_iter().map(cast).collect())]
            }
            Operation::Select(condition, a, b) => vec![read(condition).and_then(|conditions| {
                let arms: Option<Vec<_>> = conditions.iter().map(|&one| read(if one == 1 { a } else { b })).collect();
                Some(arms?.into_iter().flatten().collect())
            })],
            Operation::Freeze(a) => each(read(a).or(any(width))),
            Operation::Load(index) => {
                let fresh = any(width).filter(|_| !self.switches.fresh_is_poison);
                let load = |index| state.cells.get(&(width, index)).unwrap_or(&fresh).clone();
                self.indices(read(index)).into_iter().map(load).collect()
            }
            Operation::Store(a, index) => {
                let value = read(a);
                let store = |index| {
                    let mut state = state.clone();
                    state.cells.insert((width, index), value.clone());
                    (state, None)
                };
                return self.indices(read(index)).into_iter().map(store).collect();
            }
            Operation::Branch(condition, blocks) => {
                let ways = match read(condition) {
                    value if self.switches.branch_chooses => value.or(any(1)).unwrap(),
                    value => self.defined(value).into_iter().collect(),
                };
                return ways.iter().flat_map(|&way| self.block(&blocks[1 - way as usize], state.clone())).collect();
            }
        };
        results.into_iter().map(|result| (state.clone(), result)).collect()
    }
}

fn any(width: u32) -> Value {
    Some((0..1 << width).collect())
}

fn each(value: Value) -> Vec<Value> {
    value.map_or(vec![None], |set| set.into_iter().map(|number| Some([number].into())).collect())
}

fn signed(number: i32, width: u32) -> i32 {
    number - (number >> (width - 1) << width)
}

/// If any pair gives poison, the result is poison.
fn pairs(a: Value, b: Value, rule: impl Fn(i32, i32) -> Option<i32>) -> Value {
    let (a, b) = (a?, b?);
    a.iter().flat_map(|&a| b.iter().map(move |&b| (a, b))).map(|(a, b)| rule(a, b)).collect()
}

fn is_bad_division(name: &str, width: u32, a: &Value, b: &Value) -> bool {
    let may_be = |value: &Value, number| value.as_ref().is_none_or(|set| set.contains(&number));
    let overflows = name.starts_with('s') && may_be(a, 1 << (width - 1)) && may_be(b, (1 << width) - 1);
    (name.contains("div") || name.contains("rem")) && (may_be(b, 0) || overflows)
}

fn binary(name: &str, width: u32, a: i32, b: i32) -> Option<i32> {
    let (name, flag) = name.split_once(' ').unwrap_or((name, ""));
    let is_signed = flag == "nsw" || ["sdiv", "srem", "ashr"].contains(&name);
    let (x, y) = if is_signed { (signed(a, width), signed(b, width)) } else { (a, b) };
    let exact = match name {
        "add" => x + y,
        "sub" => x - y,
        "mul" => x * y,
        "and" => x & y,
        "or" => x | y,
        "xor" => x ^ y,
        "udiv" | "sdiv" => x / y,
        "urem" | "srem" => x % y,
        _ if b >= width as i32 => return None,
        "shl" => x << b,
        _ => x >> b,
    };
    let result = exact.rem_euclid(1 << width);
    let keeps_promise = match flag {
        "nuw" => result == exact,
        "nsw" => signed(result, width) == exact,
        "exact" => x % y == 0,
        "disjoint" => x & y == 0,
        _ => true,
    };
    keeps_promise.then_some(result)
}

fn compare(predicate: &str, width: u32, a: i32, b: i32) -> bool {
    match predicate {
        "eq" => a == b,
        "ne" => a != b,
        "ult" => a < b,
        _ => signed(a, width) < signed(b, width),
    }
}
