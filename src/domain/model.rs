//! Values for variables and inputs, and the evaluation of terms under them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::inverse::Evaluated;
use super::walk::{Listing, rewrite};
use super::{BitVec, Bits, Op, Term, Variable};

/// Whatever is absent is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Model {
    pub variables: FxHashMap<Variable, BitVec>,
    /// By name and arguments.
    pub inputs: FxHashMap<(u64, Vec<BitVec>), BitVec>,
}

impl Model {
    pub fn evaluate(&self, term: &Term) -> BitVec {
        match term.as_constant() {
            Some(value) => value.clone(),
            None if term.operands().is_empty() => self.value_of(term, &[]),
            None => self.evaluate_all(std::slice::from_ref(term)).swap_remove(0),
        }
    }

    pub fn evaluate_all(&self, terms: &[Term]) -> Vec<BitVec> {
        if terms.iter().all(|term| term.operands().is_empty()) {
            return terms.iter().map(|term| self.evaluate(term)).collect();
        }
        Tape::new(terms).run(|leaf, arguments| self.value_of(leaf, arguments)).cloned().collect()
    }

    /// Of a variable, or of an input with these arguments.
    pub fn value_of(&self, leaf: &Term, arguments: &[&BitVec]) -> BitVec {
        let value = match leaf.op() {
            Op::Variable(variable) => self.variables.get(&variable),
            Op::Input(name) => self.inputs.get(&(name, arguments.iter().copied().cloned().collect())),
            _ => None,
        };
        value.cloned().unwrap_or_else(|| BitVec::zero(leaf.width()))
    }

    /// The value of a variable, or of an input with these arguments. One that has none yet gets `value`.
    pub fn assign(&mut self, leaf: &Term, arguments: &[&BitVec], value: impl FnOnce() -> BitVec) -> BitVec {
        match leaf.op() {
            Op::Variable(variable) => self.variables.entry(variable).or_insert_with(value),
            Op::Input(name) => {
                self.inputs.entry((name, arguments.iter().copied().cloned().collect())).or_insert_with(value)
            }
            _ => unreachable!("only variables and inputs are assigned"),
        }
        .clone()
    }

    /// The terms with every input, and every variable but those to keep, replaced by its value.
    pub fn specialize(&self, terms: &[Term], keep: &dyn Fn(Variable) -> bool) -> Vec<Term> {
        let rebuild = |term: &Term, operands: &[&Term]| match term.op() {
            Op::Variable(variable) if !keep(variable) => self.value_of(term, &[]).into(),
            Op::Input(name) => match operands.iter().map(|operand| operand.as_constant()).collect::<Option<Vec<_>>>() {
                Some(arguments) => self.value_of(term, &arguments).into(),
                None => self.lookup(name, term.width(), operands),
            },
            _ => term.with_operands(operands),
        };
        rewrite(terms, |_| true, rebuild)
    }

    /// An input's table as a chain of selects.
    fn lookup(&self, name: u64, width: u32, arguments: &[&Term]) -> Term {
        let mut rows: Vec<_> = self.inputs.iter().filter(|((own, _), value)| *own == name && value.is_true()).collect();
        rows.sort();
        rows.into_iter().fold(Term::zero(width), |otherwise, ((_, key), value)| {
            let equal = arguments.iter().zip(key).map(|(argument, key)| argument.equals(&key.clone().into()));
            equal.fold(Term::truth(true), |all, next| all.and(&next)).select(&value.clone().into(), &otherwise)
        })
    }
}

/// Terms laid out in a line, to be evaluated many times.
pub struct Tape<'a> {
    /// Each subterm with the slots of its operands. Its own slot is its position.
    steps: Vec<(&'a Term, SmallVec<[u32; 4]>)>,
    /// The steps' values, then the constants.
    slots: Vec<BitVec>,
    roots: Vec<u32>,
}

impl<'a> Tape<'a> {
    pub fn new(roots: &'a [Term]) -> Self {
        let listing = Listing::of(roots, |_| true);
        let mut slots = Vec::with_capacity(2 * listing.order.len());
        slots.resize(listing.order.len(), BitVec::truth(false));
        let mut slot = |term: &Term| match term.as_constant() {
            Some(value) => {
                slots.push(value.clone());
                slots.len() as u32 - 1
            }
            None => listing.position(term).expect("all but constants are listed") as u32,
        };
        let steps = listing.order.iter().map(|&term| (term, term.operands().iter().map(&mut slot).collect())).collect();
        let roots = roots.iter().map(slot).collect();
        Self { steps, slots, roots }
    }

    /// The subterms that are not constants, operands first.
    pub fn terms(&self) -> impl ExactSizeIterator<Item = &'a Term> {
        self.steps.iter().map(|(term, _)| *term)
    }

    /// The roots' values, given that of each variable, and of each input for its arguments.
    pub fn run(&mut self, mut leaf: impl FnMut(&Term, &[&BitVec]) -> BitVec) -> impl Iterator<Item = &BitVec> {
        for position in 0..self.steps.len() {
            self.slots[position] = self.evaluate(position, &mut leaf);
        }
        self.roots.iter().map(|&slot| &self.slots[slot as usize])
    }

    #[inline]
    fn evaluate(&self, position: usize, leaf: &mut impl FnMut(&Term, &[&BitVec]) -> BitVec) -> BitVec {
        let (term, operands) = &self.steps[position];
        let value = |slot: &u32| &self.slots[*slot as usize];
        let mut apply = |operands: &[&BitVec]| match term.op() {
            Op::Variable(_) | Op::Input(_) => leaf(term, operands),
            op => op.evaluate(term.width(), operands),
        };
        match &operands[..] {
            [] => apply(&[]),
            [a] => apply(&[value(a)]),
            [a, b] => apply(&[value(a), value(b)]),
            [a, b, c] => apply(&[value(a), value(b), value(c)]),
            all => apply(&all.iter().map(value).collect::<SmallVec<[_; 8]>>()),
        }
    }

    /// After a run: gives the variable or the input in a slot another value, in the model too, and evaluates what depends
    /// on that. It says how many operations those were.
    pub fn change(&mut self, slot: usize, value: BitVec, model: &mut Model) -> usize {
        let (symbol, mut count) = (self.steps[slot].0.op(), 0);
        let first = match symbol {
            Op::Input(name) => {
                model.inputs.insert((name, self.operation(slot).operands.into_iter().cloned().collect()), value);
                0
            }
            _ => {
                model.variables.extend(self.steps[slot].0.as_variable().map(|variable| (variable, value)));
                slot
            }
        };
        let mut has_changed = vec![false; self.slots.len()];
        for position in first..self.steps.len() {
            let (term, operands) = &self.steps[position];
            let is_source = position == slot || first == 0 && term.op() == symbol;
            if is_source || operands.iter().any(|own| has_changed[*own as usize]) {
                let value = self.evaluate(position, &mut |leaf, arguments| model.value_of(leaf, arguments));
                has_changed[position] = std::mem::replace(&mut self.slots[position], value) != self.slots[position];
                count += 1;
            }
        }
        count
    }

    /// The slots of the roots that were zero in the last run.
    pub fn false_roots(&self) -> impl Iterator<Item = usize> {
        self.roots.iter().map(|slot| *slot as usize).filter(|slot| !self.slots[*slot].is_true())
    }

    /// That in a slot, as of the last run.
    pub fn operation(&self, slot: usize) -> Evaluated<'_> {
        let (op, operands) = self.steps.get(slot).map_or((Op::Constant, &[][..]), |(term, own)| (term.op(), own));
        Evaluated {
            op,
            now: &self.slots[slot],
            operands: operands.iter().map(|own| &self.slots[*own as usize]).collect(),
            are_free: operands.iter().map(|own| (*own as usize) < self.steps.len()).collect(),
        }
    }

    pub fn operand_slot(&self, slot: usize, index: usize) -> usize {
        self.steps[slot].1[index] as usize
    }
}
