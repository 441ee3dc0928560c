//! The objects that are on show, and what each step does to them.
//!
//! An object is shown in rows of bytes: its first few, and those that were last pointed into.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::picture::{Painter, byte};
use crate::compare::evidence::Watcher;
use crate::domain::{Bits, Term, Variable, VariableKind};
use crate::host::is_embedded;
use crate::lower::{Computation, Op, OpKind, Source, SymbolId};
use crate::machine::Machine;
use crate::memory::{FIRST_ESCAPED, ID_WIDTH, Lane, Life, Object, ObjectKind, Tag, World};

const MAX_OBJECTS: usize = 24;
/// Those that no register has pointed to are looked for among this many.
const FIRST_OBJECTS: usize = 256;
pub const ROW_BYTES: u64 = 16;
const FIRST_ROWS: u64 = 4;
const LATER_ROWS: usize = 8;

/// By offset. A byte is two hexadecimal digits, after `*` in a pointer, or else eight bits.
type Rows = BTreeMap<u64, Vec<String>>;

#[derive(Clone, Debug, Serialize)]
pub struct ObjectPicture {
    id: String,
    pub name: String,
    pub size: u64,
    pub alive: bool,
    pub rows: Rows,
    /// The first row that the step wrote. What it only brings into view, it did not change.
    pub written: Option<u64>,
}

#[derive(Default)]
struct Shown {
    /// The offsets of rows past the first few, the one that was used last at the end.
    later: IndexSet<u64>,
    /// As they were last seen.
    rows: Rows,
    /// Whether it was alive in the last picture of it, unless that no longer serves.
    drawn: Option<bool>,
    stored_to: Option<u64>,
}

/// What is the same of the execution's own objects and the world's.
struct Outline {
    name: String,
    size: u64,
    life: Life,
}

pub struct Memory<'a> {
    painter: &'a Painter<'a>,
    /// In a comparison, it has the bytes that the execution has not written.
    world: Option<Watcher<'a>>,
    shown: IndexMap<Tag, Shown>,
}

impl<'a> Memory<'a> {
    pub fn new(painter: &'a Painter<'a>) -> Self {
        let given = painter.names.iter().flat_map(|names| &names.setting.objects).take(MAX_OBJECTS);
        let shown = given.map(|object| (Tag::outside(object.id.into()), Shown::default())).collect();
        Self { painter, world: painter.names.map(|names| names.setting.world()), shown }
    }

    /// After steps that nobody watched, everything is drawn anew.
    pub fn catch_up(&mut self, machine: &Machine) {
        let is_there = |tag: Tag| machine.objects().get(tag).is_some_and(|object| object.life != Life::Freed);
        self.shown.retain(|&tag, _| tag.is_outside() || is_there(tag));
        self.shown.values_mut().for_each(|shown| (shown.drawn, shown.rows) = (None, Rows::new()));
        self.watch_own(machine, |object| object.kind != ObjectKind::Static);
    }

    fn watch_own(&mut self, machine: &Machine, is_wanted: impl Fn(&Object) -> bool) {
        for object in machine.objects().live().take(FIRST_OBJECTS) {
            if is_wanted(object) && !is_embedded(self.painter.program, object.site.symbol) {
                self.watch(machine, object.tag);
            }
        }
    }

    /// Puts an object on show, if it holds data and there is room.
    pub fn watch(&mut self, machine: &Machine, tag: Tag) {
        let tag = tag.with_loan(0);
        if self.shown.len() < MAX_OBJECTS && !self.shown.contains_key(&tag) && self.is_data(machine, tag) {
            self.shown.insert(tag, Shown::default());
        }
    }

    fn is_data(&self, machine: &Machine, tag: Tag) -> bool {
        let program = self.painter.program;
        let is_variable = |symbol: SymbolId| program.function(symbol).is_none();
        match (machine.objects().get(tag).filter(|_| tag.is_local()), &self.world) {
            (Some(Object { life: Life::Freed, .. }), _) => false,
            (Some(Object { kind: ObjectKind::Global(symbol), .. }), _) => is_variable(*symbol),
            (Some(_), _) => true,
            (None, Some(world)) if tag.is_outside() => {
                let id = tag.index() as u32;
                let global = world.global_name(id).and_then(|name| program.named(name));
                let is_given = self.painter.names.is_some_and(|names| names.setting.is_object(id));
                global.map_or(is_given && (1..FIRST_ESCAPED).contains(&id), is_variable)
            }
            (None, _) => false,
        }
    }

    /// Brings into view the bytes that an operation of the innermost frame is about to access.
    pub fn before(&mut self, machine: &Machine, op: &Op) {
        let (pointers, size) = match &op.kind {
            OpKind::Store(access) => (&op.operands[1..], access.shape.size),
            OpKind::Load(access) | OpKind::CmpXchg { access, .. } | OpKind::AtomicRmw { access, .. } => {
                (&op.operands[..1], access.shape.size)
            }
            OpKind::Call(_) => (&op.operands[..], 2 * ROW_BYTES),
            _ => return,
        };
        for pointer in pointers {
            if let Some((tag, offset)) = self.place(machine, pointer) {
                self.reveal(machine, tag, offset, size);
            }
        }
    }

    /// The same once a store has gone well. A global does not exist before it is first mentioned.
    pub fn after(&mut self, machine: &Machine, op: &Op) {
        if matches!(op.kind, OpKind::Store(_) | OpKind::Load(_)) {
            self.before(machine, op);
        }
        if let OpKind::Store(_) = op.kind
            && let Some((tag, offset)) = self.place(machine, &op.operands[1])
            && let Some(shown) = self.shown.get_mut(&tag)
        {
            shown.stored_to = Some(offset - offset % ROW_BYTES);
        }
    }

    fn reveal(&mut self, machine: &Machine, tag: Tag, offset: u64, size: u64) {
        self.watch(machine, tag);
        let Some(outline) = self.outline(machine, tag).filter(|_| self.shown.contains_key(&tag)) else { return };
        let end = offset.saturating_add(size).min(outline.size);
        let rows = (offset - offset % ROW_BYTES..end).step_by(ROW_BYTES as usize).take(FIRST_ROWS as usize);
        for row in rows.filter(|row| *row >= FIRST_ROWS * ROW_BYTES) {
            let bytes = self.row(machine, tag, &outline, row);
            let shown = &mut self.shown[&tag];
            if !shown.later.shift_remove(&row) {
                shown.rows.insert(row, bytes);
                shown.drawn = None;
            }
            shown.later.insert(row);
            shown.later.drain(..shown.later.len().saturating_sub(LATER_ROWS));
        }
    }

    /// The object and the offset that an operand points to.
    fn place(&self, machine: &Machine, source: &Source) -> Option<(Tag, u64)> {
        match source {
            Source::Register(register) => {
                self.target(machine, machine.register(machine.depth() - 1, *register).first()?)
            }
            &Source::Symbol(symbol, _) => {
                let own = machine.objects().live().find(|object| object.kind == ObjectKind::Global(symbol));
                let name = &self.painter.program.global(symbol).name;
                let given = || Some(Tag::outside(self.world.as_ref()?.global(name).into()));
                Some((own.map(|object| object.tag).or_else(given)?, 0))
            }
            Source::Expression(op) => {
                let OpKind::Compute(Computation::Offset { strides, .. }) = &op.kind else { return None };
                let (tag, mut offset) = self.place(machine, &op.operands[0])?;
                for (index, stride) in op.operands[1..].iter().zip(strides) {
                    let Source::Bits(index) = index else { return None };
                    offset = offset.wrapping_add((index.to_i64()? as u64).wrapping_mul(*stride));
                }
                Some((tag, offset))
            }
            _ => None,
        }
    }

    fn target(&self, machine: &Machine, pointer: &Lane) -> Option<(Tag, u64)> {
        let tag = pointer.provenance.as_tag().filter(|_| pointer.poison.is_false())?.with_loan(0);
        let base = match tag.is_outside() {
            true => Term::constant(64, self.painter.names?.setting.address(tag.index() as u32).into()),
            false => machine.objects().get(tag).filter(|_| tag.is_local())?.address(),
        };
        Some((tag, pointer.bits.resize(64, false).sub(&base).as_u64()?))
    }

    fn outline(&mut self, machine: &Machine, tag: Tag) -> Option<Outline> {
        if tag.is_local() {
            let object = machine.objects().get(tag)?;
            let size = if object.missing { 0 } else { object.size };
            return Some(Outline { name: self.painter.name(object), size, life: object.life });
        }
        let (id, world): (_, &mut dyn World) = (tag.index() as u32, self.world.as_mut()?);
        let number = Term::constant(ID_WIDTH, id.into());
        let life = if machine.view().is_freed(world, &number).is_true() { Life::Freed } else { Life::Alive };
        Some(Outline { name: self.painter.names?.object(id), size: world.size(&number).as_u64()?, life })
    }

    fn row(&mut self, machine: &Machine, tag: Tag, outline: &Outline, start: u64) -> Vec<String> {
        let offsets = (start..outline.size.min(start + ROW_BYTES)).filter(|_| outline.life == Life::Alive);
        let own = machine.objects().get(tag).filter(|_| tag.is_local());
        match (own.map_or(Some(tag.index() as u32), |object| object.escaped), own, &mut self.world) {
            (Some(id), _, Some(world)) => {
                let (view, id) = (machine.view(), Term::constant(ID_WIDTH, id.into()));
                let undef = &mut |width| Term::variable(Variable { kind: VariableKind::Loose, id: u32::MAX, width });
                offsets.map(|at| byte(&view.bytes.read(world, &id, &Term::constant(64, at.into()), undef))).collect()
            }
            (_, Some(Object { contents, .. }), _) => offsets
                .take_while(|&at| at < contents.len() as u64)
                .map(|at| byte(&contents.get(at as usize)))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Those that differ from their last pictures.
    pub fn changed(&mut self, machine: &Machine) -> Vec<ObjectPicture> {
        self.watch_own(machine, |object| matches!(object.kind, ObjectKind::Global(_)));
        let mut changed = Vec::new();
        for (tag, mut shown) in std::mem::take(&mut self.shown) {
            let Some(outline) = self.outline(machine, tag) else { continue };
            let starts = (0..FIRST_ROWS).map(|row| row * ROW_BYTES).chain(shown.later.iter().copied());
            let rows = starts
                .filter(|&start| start < outline.size)
                .map(|start| (start, self.row(machine, tag, &outline, start)));
            let (rows, alive): (Rows, _) = (rows.collect(), outline.life == Life::Alive);
            let differs = |start: &u64| shown.rows.get(start).is_some_and(|old| *old != rows[start]);
            let written = shown.stored_to.take().filter(|row| rows.contains_key(row));
            let written = written.or_else(|| rows.keys().copied().find(differs));
            if shown.drawn.replace(alive) != Some(alive) || written.is_some() {
                let Outline { name, size, .. } = outline;
                changed.push(ObjectPicture {
                    id: format!("{:x}", tag.0),
                    name,
                    size,
                    alive,
                    rows: rows.clone(),
                    written,
                });
            }
            if outline.life != Life::Freed {
                self.shown.insert(tag, Shown { rows, ..shown });
            }
        }
        changed
    }
}
