//! Run-time type information: which handler takes a type, and `dynamic_cast`.

use super::c_string;
use crate::host::call::{Call, at};
use crate::host::function::{Function, function};
use crate::lower::SymbolId;
use crate::memory::Lane;
use crate::stop::{Step, Stop};

/// The most subobjects in one object, and levels in one pointer type.
const MAX_PARTS: usize = 1 << 12;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "p __dynamic_cast(pppz)", dynamic_cast),
    function!(Program, "b _ZNSt19_Sp_make_shared_tag5_S_eqERKSt9type_info(p)", |c| {
        Ok(Type::at(c, c.lane(0).clone())?.is_named(c, "_ZTISt19_Sp_make_shared_tag"))
    }),
];

/// The IR of one `type_info`. The rest of its fields and of their types each start with a comma.
pub fn type_info(name: &str, kind: &str, fields: &str, types: &str) -> String {
    let vtable = format!("ptr getelementptr (ptr, ptr @_ZTVN10__cxxabiv1{kind}_type_infoE, i32 2)");
    format!(
        "@_ZTS{name} = weak constant {}\n\
         @_ZTI{name} = weak constant {{ ptr, ptr{types} }} {{ {vtable}, ptr @_ZTS{name}{fields} }}\n",
        c_string(name)
    )
}

/// The IR for the built-in types, and for pointers to them.
pub fn fundamental_types() -> String {
    let with_pointers = |name: &str| {
        let pointer = |prefix, qualifiers| {
            type_info(
                &format!("{prefix}{name}"),
                "19__pointer",
                &format!(", i32 {qualifiers}, ptr @_ZTI{name}"),
                ", i32, ptr",
            )
        };
        [type_info(name, "23__fundamental", "", ""), pointer("P", 0), pointer("PK", 1)]
    };
    "v b c a h s t i j l m x y n o f d e w Du Ds Di Dn".split(' ').flat_map(with_pointers).collect()
}

/// A `type_info` object.
#[derive(Clone)]
struct Type {
    info: Lane,
    symbol: SymbolId,
}

/// A base class within an object, or the object itself.
#[derive(Clone)]
struct Subobject {
    ty: Type,
    /// From the start of the object.
    offset: i64,
    is_public: bool,
}

impl Type {
    fn at(c: &mut Call, info: Lane) -> Step<Self> {
        Ok(Self {
            symbol: c.guest.symbol_at(&info).ok_or_else(|| c.misuse(None, "an object's type is no `type_info`"))?,
            info,
        })
    }

    fn in_field(c: &mut Call, object: &Lane, field: i64) -> Step<Self> {
        c.load_pointer(object, field).and_then(|info| Self::at(c, info))
    }

    fn is_named(&self, c: &Call, suffix: &str) -> bool {
        c.guest.program().global(self.symbol).name.ends_with(suffix)
    }

    /// Such as `__pointer_type_info`.
    fn is_a(&self, c: &mut Call, kind: &str) -> Step<bool> {
        if !c.guest.program().global(self.symbol).is_defined() {
            return Ok(false);
        }
        Ok(Self::in_field(c, &self.info, 0)?.is_named(c, &format!("{kind}E")))
    }

    /// The qualifiers and the type of what it points to, if it is a pointer.
    fn pointee(&self, c: &mut Call) -> Step<Option<(i64, Self)>> {
        if !self.is_a(c, "__pointer_type_info")? {
            return Ok(None);
        }
        Ok(Some((c.load_int(&c.field(&self.info, 2), 32)?, Self::in_field(c, &self.info, 3)?)))
    }
}

/// `whole` and all its bases, once for each path. With no `object`, virtual bases are told apart by type.
fn subobjects(c: &mut Call, whole: Subobject, object: Option<&Lane>) -> Step<Vec<Subobject>> {
    const VIRTUAL: i64 = 1;
    const PUBLIC: i64 = 2;
    let (mut all, mut visited) = (vec![whole], 0);
    while let Some(derived) = all.get(visited).cloned() {
        visited += 1;
        let info = &derived.ty.info;
        if derived.ty.is_a(c, "__si_class_type_info")? {
            all.push(Subobject { ty: Type::in_field(c, info, 2)?, ..derived });
        } else if derived.ty.is_a(c, "__vmi_class_type_info")? {
            let (count, bases) = (c.load_int(&at(&c.field(info, 2), 4), 32)?, at(&c.field(info, 2), 8));
            for index in 0..count {
                let (ty, flags) = (Type::in_field(c, &bases, index * 2)?, c.load_size(&bases, index * 2 + 1)?);
                let offset = match (flags & VIRTUAL != 0, object) {
                    (false, _) => derived.offset.wrapping_add(flags >> 8),
                    (true, None) => -(i64::from(ty.symbol.0) << 24),
                    (true, Some(object)) => {
                        let vtable = c.load_pointer(&at(object, derived.offset as u64), 0)?;
                        derived.offset.wrapping_add(c.load_size(&at(&vtable, (flags >> 8) as u64), 0)?)
                    }
                };
                all.push(Subobject { ty, offset, is_public: derived.is_public && flags & PUBLIC != 0 });
            }
        }
        if all.len() > MAX_PARTS {
            return Err(Stop::unsupported(format!("a class with more than {MAX_PARTS} paths to its bases")));
        }
    }
    Ok(all)
}

/// The offset of the one `wanted` among `all`, if some path to it is public.
fn unique_public(all: &[Subobject], wanted: &Type) -> Option<i64> {
    let candidates = || all.iter().filter(|part| part.ty.symbol == wanted.symbol);
    let offset = candidates().find(|part| part.is_public)?.offset;
    candidates().all(|part| part.offset == offset).then_some(offset)
}

/// The `base` within `object`, whose type is `derived`. Null stays null.
fn upcast(c: &mut Call, object: &Lane, derived: Type, base: &Type) -> Step<Option<Lane>> {
    let present = (!c.guest.is_null(object)?).then_some(object);
    let all = subobjects(c, Subobject { ty: derived, offset: 0, is_public: true }, present)?;
    Ok(unique_public(&all, base).map(|offset| at(object, if present.is_some() { offset as u64 } else { 0 })))
}

/// What a handler for the type `handler` receives of `object`, if it takes it: the pointer itself
/// where a pointer was thrown, and otherwise the address of the right base.
pub fn catch_as(c: &mut Call, object: &Lane, thrown: &Lane, handler: &Lane) -> Step<Option<Lane>> {
    let (mut thrown, mut handler) = (Type::at(c, thrown.clone())?, Type::at(c, handler.clone())?);
    if handler.pointee(c)?.is_none() {
        return upcast(c, object, thrown, &handler);
    }
    if thrown.is_named(c, "_ZTIDn") {
        return Ok(Some(c.null()));
    }
    // A qualifier may be added where each level above it is const.
    let mut may_qualify = true;
    for level in 0..MAX_PARTS {
        let (Some(from), Some(to)) = (thrown.pointee(c)?, handler.pointee(c)?) else { break };
        if from.0 & !to.0 & 7 != 0 || (to.0 & !from.0 != 0 && !may_qualify) {
            break;
        }
        may_qualify &= to.0 & 1 != 0;
        (thrown, handler) = (from.1, to.1);
        let pointer = c.load_pointer(object, 0)?;
        let is_void = level == 0 && handler.is_named(c, "_ZTIv") && !thrown.is_a(c, "__function_type_info")?;
        if thrown.symbol == handler.symbol || is_void {
            return Ok(Some(pointer));
        }
        if level == 0 && handler.pointee(c)?.is_none() {
            return upcast(c, &pointer, thrown, &handler);
        }
    }
    Ok(None)
}

fn dynamic_cast(c: &mut Call) -> Step<Option<Lane>> {
    let (source, target) = (Type::at(c, c.lane(1).clone())?, Type::at(c, c.lane(2).clone())?);
    let vtable = c.load_pointer(c.lane(0), 0)?;
    let to_top = c.load_size(&vtable, -2)?;
    let (object, ty) = (at(c.lane(0), to_top as u64), Type::in_field(c, &vtable, -1)?);
    let all = subobjects(c, Subobject { ty, offset: 0, is_public: true }, Some(&object))?;
    let shows_source = |parts: &[Subobject]| {
        parts
            .iter()
            .any(|part| part.is_public && part.ty.symbol == source.symbol && part.offset == to_top.wrapping_neg())
    };

    // Down to the one target that derives from the source, or else across, through the whole object.
    let mut below = Vec::new();
    for candidate in all.iter().filter(|part| part.ty.symbol == target.symbol) {
        let candidate = Subobject { is_public: true, ..candidate.clone() };
        if shows_source(&subobjects(c, candidate.clone(), Some(&object))?) {
            below.push(candidate);
        }
    }
    let offset = unique_public(&below, &target).or_else(|| unique_public(&all, &target).filter(|_| shows_source(&all)));
    Ok(offset.map(|offset| at(&object, offset as u64)))
}
