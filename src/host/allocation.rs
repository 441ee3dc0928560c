//! The heap: `malloc` and its kin, and C++'s `new` and `delete`.

use super::call::{Call, HEAP_ALIGN, MALLOC, Reply};
use super::function::{Function, function};
use super::guest::Flow;
use super::{cxx, errno};
use crate::caveat::Caveat;
use crate::memory::{Allocator, Lane, ObjectKind};
use crate::stop::Step;

pub const NEW: ObjectKind = ObjectKind::Heap(Allocator::New);
const NEW_ARRAY: ObjectKind = ObjectKind::Heap(Allocator::NewArray);

pub static FUNCTIONS: &[Function] = &[
    function!(Anywhere, "p malloc(z)", |c| c.unsigned(0).and_then(|size| allocate(c, MALLOC, size.into(), 1, false))),
    function!(Anywhere, "p calloc(zz)", |c| product(c, 0).and_then(|size| allocate(c, MALLOC, size, 1, true))),
    function!(Anywhere, "p realloc(pz)", |c| c.unsigned(1).and_then(|size| reallocate(c, c.lane(0), size.into()))),
    function!(Anywhere, "p reallocarray(pzz)", |c| product(c, 1).and_then(|size| reallocate(c, c.lane(0), size))),
    function!(Anywhere, "p aligned_alloc|memalign(zz)", aligned_alloc),
    function!(Anywhere, "i posix_memalign(pzz)", posix_memalign),
    function!(Anywhere, "v free|__mayhap_free(p)", |c| c.guest.free(c.lane(0), MALLOC)),
    function!(Program, "z malloc_usable_size(p)", |c| size_or_zero(c, c.lane(0))),
    function!(Anywhere, "p _Znwm|_Znwj(z); p _ZnwmSt11align_val_t|_ZnwjSt11align_val_t(zz)", |c| new(c, NEW)),
    function!(Anywhere, "p _Znam|_Znaj(z); p _ZnamSt11align_val_t|_ZnajSt11align_val_t(zz)", |c| new(c, NEW_ARRAY)),
    function!(
        Anywhere,
        "p _ZnwmRKSt9nothrow_t|_ZnwjRKSt9nothrow_t(zp); p _ZnwmSt11align_val_tRKSt9nothrow_t(zzp)",
        |c| new_or_null(c, NEW)
    ),
    function!(
        Anywhere,
        "p _ZnamRKSt9nothrow_t|_ZnajRKSt9nothrow_t(zp); p _ZnamSt11align_val_tRKSt9nothrow_t(zzp)",
        |c| new_or_null(c, NEW_ARRAY)
    ),
    function!(Anywhere, "v _ZdlPv(p); v _ZdlPvRKSt9nothrow_t(pp)", |c| c.guest.free(c.lane(0), NEW)),
    function!(Anywhere, "v _ZdaPv(p); v _ZdaPvRKSt9nothrow_t(pp)", |c| c.guest.free(c.lane(0), NEW_ARRAY)),
    function!(Anywhere, "v _ZdlPvSt11align_val_t(pz); v _ZdlPvSt11align_val_tRKSt9nothrow_t(pzp)", |c| delete(
        c, NEW, 1
    )),
    function!(Anywhere, "v _ZdaPvSt11align_val_t(pz); v _ZdaPvSt11align_val_tRKSt9nothrow_t(pzp)", |c| delete(
        c, NEW_ARRAY, 1
    )),
    function!(Anywhere, "v _ZdlPvm|_ZdlPvj(pz); v _ZdlPvmSt11align_val_t(pzz)", |c| sized_delete(c, NEW)),
    function!(Anywhere, "v _ZdaPvm|_ZdaPvj(pz); v _ZdaPvmSt11align_val_t(pzz)", |c| sized_delete(c, NEW_ARRAY)),
];

/// Of the argument at `first` and the next.
pub fn product(c: &mut Call, first: usize) -> Step<u128> {
    Ok(u128::from(c.unsigned(first)?) * u128::from(c.unsigned(first + 1)?))
}

/// Nothing, where the allocation fails.
pub fn allocate(c: &mut Call, kind: ObjectKind, size: u128, align: u64, zeroed: bool) -> Step<Option<Lane>> {
    if fails(c, size)? {
        return Ok(None);
    }
    c.guest.allocate(kind, size as u64, align.max(HEAP_ALIGN), zeroed).map(Some)
}

fn fails(c: &mut Call, size: u128) -> Step<bool> {
    // No object takes half of the address space, but the optimizer may drop the call and assume success.
    // It may not where the size is a product that overflows.
    if size >> (c.pointer_width() - 1) == 1 && c.guest.has_world() {
        c.guest.note(Caveat::LibraryVaries);
    }
    let fails = c.guest.allocation_fails(size)?;
    if fails {
        errno::set(c, errno::NO_MEMORY)?;
    }
    Ok(fails)
}

fn size_or_zero(c: &mut Call, pointer: &Lane) -> Step<u64> {
    if c.guest.is_null(pointer)? { Ok(0) } else { c.guest.allocation_size(pointer, MALLOC) }
}

/// The new object is always another one, if at the same address. As in glibc, a size of zero frees.
pub fn reallocate(c: &mut Call, old: &Lane, size: u128) -> Step<Option<Lane>> {
    let old_size = size_or_zero(c, old)?;
    if size == 0 && !c.guest.is_null(old)? {
        return c.guest.free(old, MALLOC).map(|()| None);
    }
    if c.guest.is_null(old)? {
        return allocate(c, MALLOC, size, 1, false);
    }
    if fails(c, size)? { Ok(None) } else { c.guest.reallocate(old, old_size.min(size as u64), size as u64).map(Some) }
}

fn aligned_alloc(c: &mut Call) -> Step<Option<Lane>> {
    let (align, size) = (c.unsigned(0)?, c.unsigned(1)?);
    // Libraries differ on a size that is no multiple of the alignment, and on an alignment that is none.
    if c.guest.has_world() && !(align.is_power_of_two() && size.is_multiple_of(align)) {
        c.guest.note(Caveat::LibraryVaries);
    }
    if align.is_power_of_two() { allocate(c, MALLOC, size.into(), align, false) } else { Ok(None) }
}

fn posix_memalign(c: &mut Call) -> Step<i64> {
    let (align, size) = (c.unsigned(1)?, c.unsigned(2)?);
    if !align.is_power_of_two() || align < u64::from(c.pointer_width() / 8) {
        return Ok(errno::INVALID);
    }
    let Some(object) = allocate(c, MALLOC, size.into(), align, false)? else { return Ok(errno::NO_MEMORY) };
    c.store_pointer(c.lane(0), 0, &object).map(|()| 0)
}

fn new_alignment(c: &mut Call, is_given: bool) -> Step<u64> {
    let align = if is_given { c.unsigned(1)? } else { HEAP_ALIGN };
    c.require(align.is_power_of_two(), 1, format_args!("is {align}, which is no alignment")).map(|()| align)
}

fn new_or_null(c: &mut Call, kind: ObjectKind) -> Step<Option<Lane>> {
    let (size, align) = (c.unsigned(0)?, new_alignment(c, c.arguments.len() == 3)?);
    allocate(c, kind, size.into(), align, false)
}

fn new(c: &mut Call, kind: ObjectKind) -> Step<Flow> {
    let (size, align) = (c.unsigned(0)?, new_alignment(c, c.arguments.len() == 2)?);
    match allocate(c, kind, size.into(), align, false)? {
        Some(object) => Ok(object.into_flow(c.result_width())),
        // Outside a whole program there is no `bad_alloc`, so the exception is the world's.
        None if c.guest.program().named("_ZTVSt9bad_alloc").is_none() => Ok(Flow::Unwind(c.null())),
        None => cxx::exception::throw_standard(c, "St9bad_alloc", None),
    }
}

fn sized_delete(c: &mut Call, kind: ObjectKind) -> Step {
    if !c.guest.has_world() && c.non_null(0)?.is_some() {
        let (size, given) = (c.guest.allocation_size(c.lane(0), kind)?, c.unsigned(1)?);
        c.require(size == given, 1, format_args!("is {given}, and the object has {size} bytes"))?;
    }
    delete(c, kind, c.arguments.len() - 1)
}

/// The `told` arguments after the pointer are a size, an alignment or both.
fn delete(c: &mut Call, kind: ObjectKind, told: usize) -> Step {
    c.guest.free(c.lane(0), kind)?;
    if c.guest.has_world() && !c.guest.is_null(c.lane(0))? {
        c.guest.note_deletion(c.arguments[1..=told].iter().map(|lane| lane.bits.clone()).collect());
    }
    Ok(())
}
