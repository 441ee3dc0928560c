//! The names that are local to the function that is being read.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::cursor::fitted_from;
use crate::ir::{BlockId, Function, Local, LocalId, Name, NumberMap, Operation, TypeId};
use crate::syntax::names::{as_number, canonical_name};

/// A name without its sigil, in its one spelling.
pub(super) enum LocalName<'a> {
    Number(u32),
    Text(Cow<'a, str>),
}

impl<'a> LocalName<'a> {
    #[inline]
    pub fn of(written: &'a [u8]) -> Self {
        as_number(written).map_or_else(|| Self::Text(canonical_name(written)), Self::Number)
    }
}

struct Ids<'a, T> {
    numbered: NumberMap<T>,
    named: FxHashMap<Cow<'a, str>, T>,
}

impl<T> Default for Ids<'_, T> {
    fn default() -> Self {
        Self { numbered: NumberMap::default(), named: FxHashMap::default() }
    }
}

impl<'a, T: Copy> Ids<'a, T> {
    /// `add` is given a name that is new.
    #[inline]
    fn get_or_add(&mut self, name: LocalName<'a>, numerals: &mut Numerals, add: impl FnOnce(Name) -> T) -> T {
        match name {
            LocalName::Number(number) => *self.numbered.get_or_insert_with(number, || add(numerals.name(number))),
            LocalName::Text(text) => *self.named.entry(text).or_insert_with_key(|text| add(Name::from(&**text))),
        }
    }
}

/// Every function counts from zero, so they share these names.
#[derive(Default)]
struct Numerals(NumberMap<Name>);

impl Numerals {
    fn name(&mut self, number: u32) -> Name {
        self.0.get_or_insert_with(number, || number.to_string().into()).clone()
    }
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    pub is_open: bool,
    /// The block and the instruction that is being read.
    pub position: (usize, usize),
    pub next_number: u64,
    locals: Vec<Local>,
    local_ids: Ids<'a, LocalId>,
    /// In the order of first mention, with each one's block once that is known.
    labels: Vec<(Name, Option<BlockId>)>,
    label_ids: Ids<'a, BlockId>,
    numerals: Numerals,
}

impl<'a> Scope<'a> {
    pub fn reset(&mut self) {
        let (mut locals, mut labels) = (std::mem::take(&mut self.locals), std::mem::take(&mut self.labels));
        locals.clear();
        labels.clear();
        *self = Self { locals, labels, numerals: std::mem::take(&mut self.numerals), ..Self::default() };
    }

    pub fn local(&mut self, name: LocalName<'a>) -> LocalId {
        self.local_ids.get_or_add(name, &mut self.numerals, |name| {
            self.locals.push(Local { name, ty: TypeId::VOID });
            LocalId(self.locals.len() as u32 - 1)
        })
    }

    /// The first definition gives it its type.
    pub fn define(&mut self, name: LocalName<'a>, ty: TypeId) -> LocalId {
        let local = self.local(name);
        let defined = &mut self.locals[local.index()].ty;
        *defined = if *defined == TypeId::VOID { ty } else { *defined };
        local
    }

    /// Each parameter has a local of its own, even where two share a name.
    pub fn define_parameter(&mut self, name: LocalName<'a>, ty: TypeId) {
        let count = self.locals.len();
        let local = self.define(name, ty);
        if self.locals.len() == count {
            self.locals.push(Local { name: self.locals[local.index()].name.clone(), ty });
        }
    }

    pub fn defines(&self, number: u32) -> bool {
        self.local_ids.numbered.get(number).is_some_and(|id| self.locals[id.index()].ty != TypeId::VOID)
    }

    /// An index into `labels`, which stands for the block until the function ends.
    pub fn label(&mut self, name: LocalName<'a>) -> BlockId {
        self.label_ids.get_or_add(name, &mut self.numerals, |name| {
            self.labels.push((name, None));
            BlockId(self.labels.len() as u32 - 1)
        })
    }

    /// The label means the first block that has it.
    pub fn define_label(&mut self, name: LocalName<'a>, block: BlockId) -> Name {
        let label = self.label(name);
        let (name, first) = &mut self.labels[label.index()];
        first.get_or_insert(block);
        name.clone()
    }

    pub fn close(&mut self, function: &mut Function) {
        function.locals = fitted_from(&mut self.locals);
        let mut missing = |name| {
            function.missing_labels.push(name);
            BlockId((function.blocks.len() + function.missing_labels.len() - 1) as u32)
        };
        let blocks: Vec<_> =
            self.labels.drain(..).map(|(name, block)| block.unwrap_or_else(|| missing(name))).collect();
        let resolve = |label: &mut BlockId| *label = blocks[label.index()];
        for instruction in function.instructions_mut() {
            match &mut instruction.operation {
                Operation::Phi(incoming) => incoming.iter_mut().for_each(|(_, label)| resolve(label)),
                operation => operation.change_successors(resolve),
            }
        }
    }
}
