//! Throwing and catching after Microsoft's ABI, for objects that need neither a copy constructor nor a destructor.
//!
//! The thrown object is on a stack that is about to unwind, so an exception is a copy of it, after a header
//! that points to its `ThrowInfo`. That is read as IR, since its pointers are relative to the image.

use crate::host::call::{Call, HEAP_ALIGN, at};
use crate::host::function::{Function, function};
use crate::host::guest::{Flow, Guest};
use crate::ir::{Constant, Global, Module, Operand};
use crate::lower::{Handler, Shape};
use crate::memory::{Lane, ObjectKind};
use crate::stop::{Step, Stop};

const CONST_OR_VOLATILE: u64 = 3;
const BY_REFERENCE: u64 = 8;

/// On 32-bit x86 it is `stdcall`, which clang leaves off an `invoke`. As it never returns, that makes no difference.
pub const THROW: &str = "_CxxThrowException";

pub static FUNCTIONS: &[Function] = &[function!(Program, "v _CxxThrowException(pp)", throw)];

/// A type that an exception can be caught as.
struct Catchable {
    descriptor: crate::ir::Name,
    /// A pointer is one.
    is_scalar: bool,
    /// Where in the object it is, unless that is a virtual base.
    offset: Option<u64>,
    size: u64,
}

struct ThrowInfo {
    qualifiers: u64,
    /// The type itself comes first.
    types: Vec<Catchable>,
}

fn members(operand: &Operand) -> Option<&[Operand]> {
    if let Constant::Aggregate(members) = operand.as_constant()? { Some(members) } else { None }
}

fn fields(global: &Global) -> Option<&[Operand]> {
    members(global.as_variable()?.initializer.as_ref()?)
}

/// What a pointer, perhaps a relative one, points to.
fn target<'m>(module: &'m Module, pointer: &Operand) -> Option<&'m Global> {
    let mut found = None;
    pointer.for_each_constant(&mut |_, constant| match constant {
        &Constant::Global(global) if &*module.global(global).name != "__ImageBase" => found = Some(global),
        _ => {}
    });
    found.map(|global| module.global(global))
}

fn throw_info(module: &Module, info: &Global) -> Option<ThrowInfo> {
    let [qualifiers, destructor, _, types] = fields(info)? else { return None };
    let catchable = |pointer: &Operand| {
        let [flags, descriptor, offset, base_table, _, size, constructor] = fields(target(module, pointer)?)? else {
            return None;
        };
        target(module, constructor).is_none().then_some(Catchable {
            descriptor: target(module, descriptor)?.name.clone(),
            is_scalar: flags.uniform_u64()? & 1 != 0,
            offset: offset.uniform_u64().filter(|_| base_table.as_integer().and_then(|own| own.to_i64()) == Some(-1)),
            size: size.uniform_u64()?,
        })
    };
    let types = members(fields(target(module, types)?)?.get(1)?)?.iter().map(catchable).collect::<Option<Vec<_>>>()?;
    (target(module, destructor).is_none() && !types.is_empty())
        .then_some(ThrowInfo { qualifiers: qualifiers.uniform_u64()?, types })
}

fn described_by(c: &mut Call, info: &Lane) -> Step<ThrowInfo> {
    let (symbol, program) = (c.guest.symbol_at(info), c.guest.program());
    let info = symbol.and_then(|symbol| throw_info(program.module(symbol), program.global(symbol)));
    info.ok_or_else(|| Stop::unsupported("funclets with an exception other than a plain object of Microsoft's C++"))
}

fn throw(c: &mut Call) -> Step<Flow> {
    let Some(info) = c.non_null(1)? else { return Ok(Flow::Rethrow) };
    let size = described_by(c, info)?.types[0].size;
    let exception = c.guest.allocate(ObjectKind::Static, HEAP_ALIGN + size, HEAP_ALIGN, false)?;
    c.store_pointer(&exception, 0, info)?;
    c.guest.copy(&at(&exception, HEAP_ALIGN), c.lane(0), size, false).map(|()| Flow::Unwind(exception))
}

/// Whether `handler` takes the exception. If so, it is put in `variable`.
pub fn catch_in_funclet(
    guest: &mut dyn Guest,
    exception: &Lane,
    handler: &Handler,
    variable: Option<&Lane>,
) -> Step<bool> {
    let c = &mut Call { guest, arguments: &[], result: &Shape::default() };
    let wanted = handler.ty.as_ref().ok_or_else(|| Stop::unsupported("a `catchpad` of this personality"))?;
    let info = c.load_pointer(exception, 0).and_then(|info| described_by(c, &info))?;
    let keeps_qualifiers = info.qualifiers & !handler.qualifiers & CONST_OR_VOLATILE == 0;
    let Some(ty) = info.types.iter().find(|ty| ty.descriptor == *wanted && keeps_qualifiers) else { return Ok(false) };
    let Some(variable) = variable else { return Ok(true) };
    let offset = ty.offset.filter(|&offset| offset == 0 || !ty.is_scalar);
    let offset =
        offset.ok_or_else(|| Stop::unsupported("catching by a virtual base, or by a pointer to a later base"))?;
    let object = at(exception, HEAP_ALIGN + offset);
    match handler.qualifiers & BY_REFERENCE {
        0 => c.guest.copy(variable, &object, ty.size, false)?,
        _ => c.store_pointer(variable, 0, &object)?,
    }
    Ok(true)
}
