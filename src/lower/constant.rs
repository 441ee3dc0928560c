//! Operands, constant expressions and the initializers of globals.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::tbaa::Descriptors;
use super::{Lowered, Op, OpKind, Program, Register, Shape, Source, SymbolId};
use crate::domain::{BitVec, Bits};
use crate::ir::{Attributes, BlockId, Constant, GlobalId, GlobalKind, Integer, Module, Operand, Type, TypeId, Value};
use crate::rules::Environment;

/// The longest chain of aliases.
const MAX_ALIASES: u32 = 64;

/// The first contents of a global. Whatever it does not mention is zero.
#[derive(Debug, Default)]
pub struct Initializer {
    pub strings: Vec<(u64, Arc<[u8]>)>,
    pub values: Vec<(u64, Arc<Shape>, Source)>,
    pub undef: Vec<std::ops::Range<u64>>,
    pub poison: Vec<std::ops::Range<u64>>,
}

pub fn bits(integer: &Integer) -> BitVec {
    match integer.width() {
        width @ ..=128 => BitVec::constant(width, integer.low_u128()),
        width => BitVec::from_bigint(width, &integer.to_bigint()),
    }
}

/// Lowers the operands of one module, and of one function if it has `registers`.
pub struct Constants<'a> {
    pub program: &'a Program,
    pub module: &'a Module,
    pub module_index: usize,
    pub environment: Environment,
    pub registers: Vec<Lowered<Register>>,
    pub null_is_valid: bool,
    /// Those of the function.
    pub attributes: Attributes,
    shapes: RefCell<FxHashMap<TypeId, Arc<Shape>>>,
    aliases_followed: Cell<u32>,
    pub descriptors: Descriptors,
}

impl<'a> Constants<'a> {
    pub fn new(program: &'a Program, module_index: usize) -> Self {
        let module = &*program.modules[module_index];
        Self {
            program,
            module,
            module_index,
            environment: Environment::new(module, &Default::default(), program.target.vscale),
            registers: Vec::new(),
            null_is_valid: false,
            attributes: Attributes::default(),
            shapes: RefCell::default(),
            aliases_followed: Cell::new(0),
            descriptors: Descriptors::default(),
        }
    }

    pub fn shape(&self, ty: TypeId) -> Lowered<Arc<Shape>> {
        if let Some(shape) = self.shapes.borrow().get(&ty) {
            return Ok(shape.clone());
        }
        if self.module.is_scalable(ty) {
            self.check_vscale()?;
        }
        let shape = Arc::new(Shape::of(self.module, ty, self.environment.vscale)?);
        self.shapes.borrow_mut().insert(ty, shape.clone());
        Ok(shape)
    }

    /// LangRef, `vscale_range`: the function is not meant for a target with another `vscale`.
    pub fn check_vscale(&self) -> Lowered<()> {
        let Environment { vscale, vscale_is_allowed, .. } = self.environment;
        vscale_is_allowed
            .then_some(())
            .ok_or_else(|| format!("--vscale {vscale} outside the function's `vscale_range`"))
    }

    pub fn symbol(&self, global: GlobalId) -> SymbolId {
        self.program.symbol_of(self.module_index, global)
    }

    pub fn sources<'o>(&self, operands: impl IntoIterator<Item = &'o Operand>) -> Lowered<Vec<Source>> {
        operands.into_iter().map(|operand| self.source(operand)).collect()
    }

    pub fn source(&self, operand: &Operand) -> Lowered<Source> {
        let constant = match &operand.value {
            Value::Local(local) => return self.registers[local.index()].clone().map(Source::Register),
            Value::Constant(constant) => constant,
        };
        let shape = self.shape(operand.ty)?;
        let each_lane = |lane: &dyn Fn(u32) -> Source| aggregate(shape.lanes.iter().map(|ty| lane(ty.width)).collect());
        let pointer_width = || shape.lanes.first().map_or(0, |lane| lane.width);
        Ok(match constant {
            Constant::Int(value) if shape.lanes.len() > 1 => {
                let mut bytes: Vec<_> =
                    (0..value.width()).step_by(8).map(|low| Source::Bits(bits(value).extract(low, 8))).collect();
                if self.module.layout.big_endian {
                    bytes.reverse();
                }
                aggregate(bytes)
            }
            Constant::Int(value) | Constant::Float(value) => Source::Bits(bits(value)),
            Constant::Null | Constant::Zero => each_lane(&|width| Source::Bits(BitVec::zero(width))),
            Constant::Undef => each_lane(&Source::Undef),
            Constant::Poison => each_lane(&Source::Poison),
            Constant::Aggregate(members) => aggregate(self.sources(members.iter())?),
            Constant::Bytes(bytes) => {
                aggregate(bytes.iter().map(|byte| Source::Bits(BitVec::constant(8, (*byte).into()))).collect())
            }
            Constant::Splat(lane) => {
                aggregate(vec![self.source(lane)?; shape.lanes.len() / self.shape(lane.ty)?.lanes.len().max(1)])
            }
            Constant::Global(global) | Constant::DsoLocalEquivalent(global) | Constant::NoCfi(global) => {
                self.address(self.symbol(*global), pointer_width())?
            }
            Constant::BlockAddress(function, label) => {
                let block = self.module.function(*function).and_then(|function| function.block_named(label));
                Source::Label(
                    self.symbol(*function),
                    block.ok_or("the address of a block that is elsewhere")?,
                    pointer_width(),
                )
            }
            Constant::NoneToken | Constant::Metadata(_) | Constant::Label(_) => aggregate(Vec::new()),
            Constant::PtrAuth(_) => return Err("a `ptrauth` constant".into()),
            Constant::InlineAsm(_) => return Err("inline assembly as a value".into()),
            Constant::Expression(expression) => {
                let (computation, operands) = self.computation(&expression.operation, operand.ty, expression.flags)?;
                let (kind, flags, result) = (OpKind::Compute(computation), expression.flags, Register::default());
                Source::Expression(Arc::new(Op {
                    kind,
                    operands,
                    result,
                    shape,
                    flags,
                    block: BlockId::ENTRY,
                    index: 0,
                }))
            }
        })
    }

    fn address(&self, symbol: SymbolId, width: u32) -> Lowered<Source> {
        let global = self.program.global(symbol);
        match &global.kind {
            // The linker may put another definition in its place.
            GlobalKind::Alias(_) if self.program.target.watches_types && global.linkage.is_interposable() => {
                Ok(Source::Symbol(symbol, width))
            }
            GlobalKind::IFunc(_) => Err("an `ifunc`".into()),
            GlobalKind::Alias(_) if self.aliases_followed.get() == MAX_ALIASES => Err("a cycle of aliases".into()),
            GlobalKind::Alias(aliasee) => {
                let own = Constants::new(self.program, self.program.symbol(symbol).module);
                own.aliases_followed.set(self.aliases_followed.get() + 1);
                own.source(aliasee)
            }
            GlobalKind::Variable(_) | GlobalKind::Function(_) => Ok(Source::Symbol(symbol, width)),
        }
    }

    pub fn initializer(&self, symbol: SymbolId) -> Lowered<Initializer> {
        let mut initializer = Initializer::default();
        if let Some(value) =
            self.program.global(symbol).as_variable().and_then(|variable| variable.initializer.as_ref())
        {
            self.initialize(&mut initializer, 0, value)?;
        }
        Ok(initializer)
    }

    fn initialize(&self, initializer: &mut Initializer, offset: u64, value: &Operand) -> Lowered<()> {
        let size = |ty| self.module.alloc_size(ty, self.environment.vscale).ok_or("a global with no size");
        match (value.as_constant(), &self.module.types[value.ty]) {
            (Some(Constant::Zero | Constant::Null), _) => {}
            (Some(Constant::Int(integer)), _) if integer.is_zero() => {}
            (Some(Constant::Undef), _) => initializer.undef.push(offset..offset + size(value.ty)?),
            (Some(Constant::Poison), _) => initializer.poison.push(offset..offset + size(value.ty)?),
            (Some(Constant::Bytes(bytes)), _) => initializer.strings.push((offset, bytes.clone())),
            (Some(Constant::Aggregate(members)), Type::Array { element, .. }) => {
                let stride = size(*element)?;
                for (index, member) in (0..).zip(members.iter()) {
                    self.initialize(initializer, offset + index * stride, member)?;
                }
            }
            (Some(Constant::Aggregate(members)), Type::Struct { .. }) => {
                let offsets =
                    self.module.field_offsets(value.ty, self.environment.vscale).ok_or("a global with no size")?;
                for (own, member) in offsets.into_iter().zip(members.iter()) {
                    self.initialize(initializer, offset + own, member)?;
                }
            }
            _ => initializer.values.push((offset, self.shape(value.ty)?, self.source(value)?)),
        }
        Ok(())
    }
}

fn aggregate(mut parts: Vec<Source>) -> Source {
    if parts.len() == 1 { parts.remove(0) } else { Source::Aggregate(parts.into()) }
}
