//! How a report calls the objects of an input, and writes values that point into them.

use crate::compare::evidence::{Local, Setting, Span};
use crate::compare::{Given, Side};
use crate::domain::{BitVec, Bits, Term};
use crate::explore::Pointee;
use crate::ir::TypeId;
use crate::lower::{LaneKind, LaneType, Program, SymbolId};
use crate::memory::{FIRST_ESCAPED, ID_WIDTH, Provenance};
use crate::report::{shorten, value};

const VALUE_CHARACTERS: usize = 320;

/// As one side sees them at one moment.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub setting: &'a Setting<'a>,
    pub side: Side,
    /// Numbered from [`FIRST_ESCAPED`].
    pub locals: &'a [Local],
}

impl<'a> Names<'a> {
    pub fn program(&self) -> &'a Program {
        self.setting.pair.program(self.side)
    }

    fn pointee(&self, id: u32) -> (&'a Program, Pointee) {
        let pair = self.setting.pair;
        let global = pair.globals.name(id).and_then(|name| {
            let mut programs = [self.side, Side::Before, Side::After].into_iter().map(|side| pair.program(side));
            programs.find_map(|program| Some((program, Pointee::Global(program.named(name)?))))
        });
        let pointee = match id.checked_sub(FIRST_ESCAPED) {
            _ if id == 0 => Pointee::Nothing,
            Some(index) => self.locals.get(index as usize).map_or(Pointee::Nothing, |local| local.pointee),
            None => Pointee::Outside(self.setting.number(id)),
        };
        global.unwrap_or((self.program(), pointee))
    }

    /// Such as `@g`, `object 1` or `the stack object %a of @f`.
    pub fn object(&self, id: u32) -> String {
        let (program, pointee) = self.pointee(id);
        let site = |local: &Local| if let Pointee::Local { site, .. } = local.pointee { Some(site) } else { None };
        let (earlier, own) = self.locals.split_at(self.locals.len().min(id.saturating_sub(FIRST_ESCAPED) as usize));
        match earlier.iter().filter(|other| own.first().is_some_and(|own| site(own) == site(other))).count() {
            0 => value::object(program, pointee),
            namesakes => format!("{} (number {})", value::object(program, pointee), namesakes + 1),
        }
    }

    /// Such as `object 1 at offset 4`.
    pub fn place(&self, span: Span) -> String {
        format!("{} at offset {}", self.object(span.object), span.offset)
    }

    /// Without its type.
    pub fn pointer(&self, id: u32, width: u32, offset: &str) -> String {
        match self.pointee(id) {
            (program, pointee @ (Pointee::Nothing | Pointee::Global(_))) => {
                value::pointer(program, pointee, width, offset)
            }
            _ if offset == "0" => format!("to {}", self.object(id)),
            _ => format!("to {} at offset {offset}", self.object(id)),
        }
    }

    /// The object that a pointer is based on, which may be none, and the address of that.
    pub fn target(&self, provenance: &Provenance) -> (Term, Term) {
        let target = |leaf: &Provenance| {
            let tag = leaf.as_tag().unwrap_or_default().with_loan(0);
            match (FIRST_ESCAPED..).zip(self.locals).find(|(_, local)| local.tag == tag) {
                Some((id, local)) => (id, local.address.clone()),
                None => {
                    let id = leaf.outside_id().and_then(|id| id.as_u64()).unwrap_or(0) as u32;
                    let id = if self.setting.is_object(id) { id } else { 0 };
                    let local = id.checked_sub(FIRST_ESCAPED).and_then(|index| self.locals.get(index as usize));
                    (id, local.map_or(Term::constant(64, self.setting.address(id).into()), |own| own.address.clone()))
                }
            }
        };
        let id = provenance.fold(&mut |leaf| Term::constant(ID_WIDTH, target(leaf).0.into()));
        (id, provenance.fold(&mut |leaf| target(leaf).1))
    }

    /// Without its type.
    pub fn given(&self, ty: LaneType, given: &Given) -> String {
        match *given {
            Given::Poison => "poison".into(),
            Given::Undef => "undef".into(),
            Given::Among(ref members) => {
                format!(
                    "undef among {{{}}}",
                    members.iter().map(|bits| value::bits(ty, bits)).collect::<Vec<_>>().join(", ")
                )
            }
            Given::AmongOffsets { object, offsets: [first, second] } => {
                format!("undef among offsets {{{first}, {second}}} of {}", self.object(object))
            }
            Given::Bits(ref bits) => value::bits(ty, bits),
            Given::Pointer { object: 0, offset } => value::bits(ty, &BitVec::constant(ty.width, offset as u128)),
            Given::Pointer { object, offset } => self.pointer(object, ty.width, &offset.to_string()),
        }
    }

    /// A value of a type of `symbol`'s module.
    pub fn givens(&self, symbol: SymbolId, ty: TypeId, value: &[Given]) -> String {
        let types = self.program().shape(symbol, ty).unwrap_or_default().lanes;
        self.compose(symbol, ty, types.iter().zip(value).map(|(ty, given)| self.given(*ty, given)))
    }

    pub fn compose(&self, symbol: SymbolId, ty: TypeId, scalars: impl IntoIterator<Item = String>) -> String {
        let program = self.program();
        shorten(&value::compose(program.module(symbol), ty, program.target.vscale, scalars), VALUE_CHARACTERS)
    }
}

pub fn type_name(ty: LaneType) -> String {
    match ty.kind {
        LaneKind::Int | LaneKind::Byte => format!("i{}", ty.width),
        LaneKind::Float(format) => format.to_string(),
        LaneKind::Pointer(0) => "ptr".into(),
        LaneKind::Pointer(space) => format!("ptr addrspace({space})"),
    }
}

/// What a float is, to go after a spelling that hides it. It is empty for any other value.
pub fn meaning(types: &[LaneType], bits: Option<&BitVec>) -> String {
    let ([LaneType { kind: LaneKind::Float(format), .. }], Some(bits)) = (types, bits) else { return String::new() };
    value::float_meaning(*format, bits).map(|meaning| format!(" ({meaning})")).unwrap_or_default()
}

/// A scalar with its type.
pub fn typed(ty: LaneType, text: &str) -> String {
    let name = type_name(ty);
    if text == value::ANY { format!("{text} {name}") } else { format!("{name} {}", shorten(text, VALUE_CHARACTERS)) }
}
